"""What a version holds and who made it: for its page, its exports and the models trained on it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from rings.formats.datasets.listing import DISC_TABLE, LAYOUTS
from webapp.accounts.models import User
from webapp.datasets.models import Basis, Dataset, DatasetItem, DatasetVersion, Part

NOT_STATED = "Not stated"
TALLIES = {
    "basis": "Review",
    "lines": "Lines",
    "species": "Species",
    "sites": "Site",
    "projects": "Project",
    "traced_by": "Traced by",
    "approved_by": "Approved by",
}
LINES = {True: "Traced or corrected by a person", False: "As the model drew them"}
SPLIT_RULE = (
    "The split is by tree: all discs of a tree are in one part, and a tree keeps its part in later "
    "versions. Discs with no tree named count as one tree each."
)


def summarise(dataset: Dataset, items: Sequence[DatasetItem], user: User) -> dict[str, Any]:
    """Each of `TALLIES` is a list of [name, discs], the most frequent first."""
    by_people = [item for item in items if item.basis != Basis.DETECTED]
    return {
        "description": dataset.description,
        "lab": dataset.lab.name,
        "frozen_by": str(user),
        **_counts(items),
        "discs_without_tree": sum(not item.tree for item in items),
        "discs_with_scale": sum(item.revision.mm_per_px is not None for item in items),
        "parts": [
            {"part": part.value, **_counts([item for item in items if item.part == part])}
            for part in Part
        ],
        "basis": _tally(str(Basis(item.basis).label) for item in items),
        "not_approved": sum(item.basis != Basis.APPROVED for item in items),
        "lines": _tally(LINES[item.revision.corrected] for item in items),
        "species": _tally(item.species for item in items),
        "sites": _tally(item.site for item in items),
        "projects": _tally(item.revision.disc.project.name for item in items),
        "traced_by": _tally(name for item in by_people for name in item.traced_by or [""]),
        "approved_by": _tally(name for item in items for name in item.approved_by),
    }


def as_markdown(version: DatasetVersion, layout: str, left_out: Sequence[Sequence[str]]) -> str:
    summary = version.summary
    parts = [
        [each[key] for key in ("part", "trees", "discs", "rings")] for each in summary["parts"]
    ]
    sections = [
        f"# {_plain(version)}",
        _plain(summary["description"]),
        f"Frozen in Latewood on {version.frozen_at:%Y-%m-%d} by {_plain(summary['frozen_by'])}, "
        f"{_plain(summary['lab'])}. Content hash (SHA-256): `{version.content_hash}`",
        f"Discs: {summary['discs']}, of which {summary['discs_with_scale']} have a scale and "
        f"{summary['not_approved']} were not approved by a second person. Trees: "
        f"{summary['trees']}. Rings: {summary['rings']}.",
        "## Split",
        f"{SPLIT_RULE} There are {summary['discs_without_tree']} such discs.",
        _table(["Part", "Trees", "Discs", "Rings"], parts),
    ]
    for key, heading in TALLIES.items():
        sections += [f"## {heading}", _table([heading, "Discs"], summary[key]) or "Nobody."]
    sections += [
        "## Files",
        f"The layout is {LAYOUTS[layout]}. `{DISC_TABLE}` lists each disc with its tree, part, "
        "scale, model and review. Coordinates are x and y in pixels, after EXIF rotation. The "
        "images carry no GPS tags or other metadata of the camera.",
    ]
    if left_out:
        sections += [
            "These discs are counted above but left out:",
            _table(["Disc", "Why"], left_out),
        ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _counts(items: Sequence[DatasetItem]) -> dict[str, int]:
    return {
        "discs": len(items),
        "trees": len({item.tree_group for item in items}),
        "rings": sum(item.revision.year_count for item in items),
    }


def _tally(names: Iterable[str]) -> list[list[str | int]]:
    return [[name or NOT_STATED, count] for name, count in Counter(names).most_common()]


def _table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([_plain(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if rows else ""


def _plain(value: object) -> str:
    """On one line, with nothing that Markdown would take for a link, a tag or a table."""
    return re.sub(r"([\\`*_\[\]<>|#&])", r"\\\1", " ".join(str(value).split()))
