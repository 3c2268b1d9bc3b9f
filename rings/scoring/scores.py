"""All the scores of one disc."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from rings.geometry.polygon import area_px2, equivalent_radius_px
from rings.geometry.ringset import Points
from rings.scoring import regions
from rings.scoring.boundaries import match_boundaries


@dataclass(frozen=True)
class Score:
    """Counts are of boundaries, the pith's outline included. NaN means nothing to measure."""

    true_count: int
    detected_count: int
    found_count: int
    mar: float
    arand: float
    radial_error_px: float
    """The mean over the boundaries that were found."""
    right_year_share: float

    @property
    def precision(self) -> float:
        return self.found_count / max(self.detected_count, 1)

    @property
    def recall(self) -> float:
        return self.found_count / max(self.true_count, 1)

    @property
    def f1(self) -> float:
        return 2 * self.found_count / max(self.true_count + self.detected_count, 1)

    @property
    def count_error(self) -> int:
        """Positive when too many were detected."""
        return self.detected_count - self.true_count


def score(
    truth: Sequence[Points],
    detected: Sequence[Points],
    shape_hw: tuple[int, int],
    innermost_is_pith: bool = True,
) -> Score:
    """Compare two lists of the pith's outline and the years' ends, in any order."""
    truth, detected = sorted(truth, key=area_px2), sorted(detected, key=area_px2)
    overlap = regions.region_overlap(truth, detected, shape_hw)
    errors_px = [match.radial_error_px for match in match_boundaries(truth, detected)]
    return Score(
        true_count=len(truth),
        detected_count=len(detected),
        found_count=len(errors_px),
        mar=regions.mean_average_recall(overlap),
        arand=regions.adapted_rand_error(overlap),
        radial_error_px=sum(errors_px) / len(errors_px) if errors_px else math.nan,
        right_year_share=regions.right_year_share(overlap, innermost_is_pith),
    )


def pith_error_share(
    true_pith_xy: tuple[float, float], detected_pith_xy: tuple[float, float], outline_xy: Points
) -> float:
    """The distance between the piths, as a share of the outline's equivalent diameter."""
    return math.dist(true_pith_xy, detected_pith_xy) / (2 * equivalent_radius_px(outline_xy))
