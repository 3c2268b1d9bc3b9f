"""The 60/20/20 split by tree, which later versions of a dataset must not undo."""

import hashlib
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence

from scipy.cluster.hierarchy import DisjointSet

SHARES = {"train": 0.6, "val": 0.2, "test": 0.2}
"""In the order in which a model learns most from a tree."""

Marks = Sequence[Hashable]
"""What tells a disc's tree, such as the tree's id and the photo's hash. Never empty."""


def split_by_tree(
    discs: Sequence[Marks], earlier: Iterable[tuple[Marks, str]]
) -> list[tuple[int, str]]:
    """Each disc's tree, as a number, and its part. Discs that share a mark are one tree.

    `earlier` gives discs that already have a part, whether or not they are still in the dataset.
    A tree with discs in several parts goes to the one that a model has learnt most from.

    >>> split_by_tree([["a"], ["b"], ["c", "a"]], [(["b"], "val"), (["c"], "test")])
    [(0, 'test'), (1, 'val'), (0, 'test')]
    """
    earlier = list(earlier)
    trees = DisjointSet()
    for marks in [*discs, *(marks for marks, _ in earlier)]:
        for mark in marks:
            trees.add(mark)
            trees.merge(marks[0], mark)
    roots = [trees[marks[0]] for marks in discs]
    numbers = {root: number for number, root in enumerate(dict.fromkeys(roots))}
    parts: dict[Hashable, str] = {}
    for marks, part in earlier:
        if (root := trees[marks[0]]) in numbers:
            parts[root] = min(part, parts.get(root, part), key=list(SHARES).index)

    counts = Counter(parts.values())
    # Shuffled, so that no site or upload lands in one part, yet the same on every run.
    for root in sorted(numbers.keys() - parts.keys(), key=_shuffled):
        parts[root] = _neediest(counts)
        counts[parts[root]] += 1
    return [(numbers[root], parts[root]) for root in roots]


def _neediest(counts: Mapping[str, int]) -> str:
    empty = [part for part in ("train", "test", "val") if not counts[part]]
    total = sum(counts.values()) + 1
    return empty[0] if empty else max(SHARES, key=lambda part: SHARES[part] * total - counts[part])


def _shuffled(mark: Hashable) -> bytes:
    return hashlib.sha256(repr(mark).encode()).digest()
