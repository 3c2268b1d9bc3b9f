import random
from collections import Counter

import pytest

from rings.formats.datasets.split import split_by_tree


def tree_counts(places):
    counts = Counter(dict(places).values())
    return counts["train"], counts["val"], counts["test"]


@pytest.mark.parametrize(
    ("trees", "counts"),
    [(1, (1, 0, 0)), (2, (1, 0, 1)), (3, (1, 1, 1)), (5, (3, 1, 1)), (100, (60, 20, 20))],
)
def test_trees_are_split_60_20_20_and_no_part_stays_empty_for_long(trees, counts):
    discs = [[f"photo {disc}", disc % trees] for disc in range(3 * trees)]
    assert tree_counts(split_by_tree(discs, [])) == counts


@pytest.mark.parametrize("seed", range(20))
def test_no_disc_ever_moves_towards_the_test_part(seed):
    rng, rank = random.Random(seed), ["train", "val", "test"].index
    tree_of, history = {}, []
    for _ in range(6):
        tree_of |= {len(tree_of) + new: rng.randrange(40) for new in range(10)}
        tree_of[rng.choice(list(tree_of))] = rng.randrange(40)  # A corrected tree id.
        marks = {disc: [("photo", disc), tree] for disc, tree in tree_of.items()}
        chosen = rng.sample(list(marks), len(marks) * 3 // 4)
        earlier = [(marks[disc], part) for disc, part in history]
        places = dict(zip(chosen, split_by_tree([marks[d] for d in chosen], earlier), strict=True))
        for disc, (_, part) in places.items():
            before = [rank(old) for other, old in history if tree_of[other] == tree_of[disc]]
            assert rank(part) == min(before, default=rank(part))
        assert len({(tree_of[disc], place) for disc, place in places.items()}) == len(
            {tree_of[disc] for disc in places}
        )
        history += [(disc, part) for disc, (_, part) in places.items()]
