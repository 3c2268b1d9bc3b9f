"""The ring table: a row for each year, innermost first."""

import math
from dataclasses import dataclass

import numpy as np

from rings.errors import RingsError
from rings.geometry.polygon import area_px2, edge_lengths_px
from rings.geometry.ringset import Boundary, BoundaryKind, RingSet


@dataclass(frozen=True)
class RingRow:
    """Lengths are in the table's unit, areas in its square. None is unknown; 0 is no growth."""

    ring: int
    """Counted from the centre, from 1."""
    year: int | None
    """Astronomical: 0 is 1 BC."""
    area: float | None
    cumulative_area: float | None
    """All that the year's end encloses, the pith included."""
    perimeter: float | None
    width: float | None
    """The gain in equivalent radius, sqrt(cumulative area / pi)."""
    estimated_share: float
    """The share of the line that was not seen, on the worse of the ring's two boundaries."""
    confidence: float | None
    """The mean along the year's end."""
    absent: bool
    uncertain: bool
    incomplete: bool
    unmeasurable: bool
    year_id: str
    boundary_id: str | None


@dataclass(frozen=True)
class RingTable:
    rows: tuple[RingRow, ...]
    mm_per_px: float | None

    @property
    def unit(self) -> str:
        return "px" if self.mm_per_px is None else "mm"


@dataclass(frozen=True)
class _Enclosure:
    """What one boundary encloses, in the table's unit."""

    area: float = 0.0
    perimeter: float = 0.0
    estimated_share: float = 0.0
    confidence: float | None = None

    @classmethod
    def of(cls, boundary: Boundary, scale: float) -> "_Enclosure":
        lengths = edge_lengths_px(boundary.points_xy)
        return cls(
            area=area_px2(boundary.points_xy) * scale**2,
            perimeter=float(lengths.sum()) * scale,
            estimated_share=float(np.average(boundary.estimated, weights=lengths)),
            confidence=float(np.average(boundary.confidence, weights=lengths)),
        )

    @property
    def radius(self) -> float:
        return math.sqrt(self.area / math.pi)


def measure(
    ring_set: RingSet, mm_per_px: float | None = None, last_year: int | None = None
) -> RingTable:
    """Measure each year between the previous year's end and its own.

    False rings and earlywood ends bound no year. A year is unmeasurable, with no area or width,
    if it is marked so or its start is unknown: it is the first of a disc that lacks its pith, or
    it follows an unmeasurable year with no boundary. `last_year` dates the outermost row.
    """
    if mm_per_px is not None and not 0 < mm_per_px < math.inf:
        raise RingsError("The scale must be a positive number of millimetres a pixel.")
    scale = mm_per_px or 1.0
    boundaries = {each.id: each for each in ring_set.boundaries}
    start: _Enclosure | None = None
    if ring_set.pith_present:
        piths = [each for each in ring_set.boundaries if each.kind is BoundaryKind.PITH]
        start = _Enclosure.of(piths[0], scale) if piths else _Enclosure()

    rows = []
    for ring, year in enumerate(ring_set.years, 1):
        absent = year.boundary_id is None and not year.unmeasurable
        end = start if absent else None
        if year.boundary_id is not None:
            end = _Enclosure.of(boundaries[year.boundary_id], scale)
        area = width = None
        if absent:
            area = width = 0.0
        elif start and end and not year.unmeasurable:
            # Touching lines may overlap by a hair, which must not become negative growth.
            area, width = max(end.area - start.area, 0.0), max(end.radius - start.radius, 0.0)
        rows.append(
            RingRow(
                ring=ring,
                year=None if last_year is None else last_year - len(ring_set.years) + ring,
                area=area,
                cumulative_area=end.area if end else None,
                perimeter=end.perimeter if end else None,
                width=width,
                estimated_share=max(each.estimated_share if each else 0.0 for each in (start, end)),
                confidence=end.confidence if end and not absent else None,
                absent=absent,
                uncertain=year.uncertain,
                incomplete=year.incomplete,
                unmeasurable=area is None,
                year_id=year.id,
                boundary_id=year.boundary_id,
            )
        )
        start = end
    return RingTable(tuple(rows), mm_per_px)
