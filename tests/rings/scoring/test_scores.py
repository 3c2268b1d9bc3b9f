import math
import runpy

import numpy as np
import pytest

from rings.formats.labelme import LabelmeFile, read_labelme, write_labelme
from rings.geometry.ringset import Boundary, BoundaryKind, RingSet
from rings.scoring import pith_error_share, score
from tests.rings.shapes import CENTRE, SIZE_WH, circle, random_ring_set

SHAPE_HW = SIZE_WH[::-1]


def score_circles(truth, detected):
    return score([*map(circle, truth)], [*map(circle, detected)], SHAPE_HW)


def test_the_truth_scores_perfectly_in_any_order():
    result = score_circles([10, 40, 80, 120], [120, 10, 80, 40])
    assert (result.mar, result.arand, result.f1, result.right_year_share) == (1, 0, 1, 1)
    assert (result.radial_error_px, result.count_error) == (0, 0)


def test_a_missed_ring_puts_all_years_inside_it_wrong():
    result = score_circles([10, 30, 60, 90, 120], [10, 32, 92, 122])
    assert (result.precision, result.recall, result.count_error) == (1, 0.8, -1)
    assert result.radial_error_px == pytest.approx(1.5)
    assert result.right_year_share == 0.5


def test_nothing_detected_scores_nothing():
    result = score_circles([10, 40, 80], [])
    assert (result.mar, result.f1, result.precision, result.right_year_share) == (0, 0, 0, 0)
    assert math.isnan(result.radial_error_px)


def test_pith_error_is_a_share_of_the_diameter():
    assert pith_error_share((0, 0), (3, 4), circle(100)) == pytest.approx(0.025, rel=1e-3)


@pytest.mark.parametrize("case", [*range(6), "C13C"])
def test_scores_agree_with_the_independent_script(reference_scorer, real_discs, tmp_path, case):
    if case == "C13C":
        truth = read_labelme(real_discs / "traced/C13C.json")
    else:
        truth = LabelmeFile(random_ring_set(case), image_size_wh=SIZE_WH)
    rng = np.random.default_rng(0 if case == "C13C" else case)
    true_curves = truth.ring_set.curves_xy()
    curves = [each + rng.normal(0, 1.2, 2) for each in true_curves if rng.random() < 0.85]
    curves.append(true_curves[-1] * 1.02 - 0.02 * true_curves[0].mean(axis=0))
    boundaries = [Boundary.certain(BoundaryKind.YEAR_END, each) for each in curves]
    write_labelme(tmp_path / "truth.json", truth)
    write_labelme(tmp_path / "found.json", LabelmeFile(RingSet.from_boundaries(CENTRE, boundaries)))

    script = runpy.run_path(str(reference_scorer))
    theirs = script["score"](tmp_path / "truth.json", tmp_path / "found.json")
    ours = score(true_curves, curves, truth.image_size_wh[::-1])
    assert (ours.mar, ours.f1) == pytest.approx((theirs["mAR"], theirs["F1"]))
    assert ours.arand == pytest.approx(theirs["ARAND"], abs=1e-5)
    assert ours.radial_error_px == pytest.approx(theirs["px"], abs=0.01)
