"""What training needs to know of each method that learns."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from rings.detection.card import Card, deepcstrd_card
from rings.detection.methods import DEEPCSTRD, INBD, NETWORKS
from rings.detection.model import Model, build_networks
from rings.errors import ModelError
from rings.methods.deepcstrd import courses as deepcstrd
from rings.methods.inbd import courses as inbd
from rings.methods.inbd.method import DENSITY, PAPER_DENSITY
from rings.training.course import Course
from rings.training.labelled import LabelledDisc
from rings.training.loop import COURSES

Recipe = Literal["short", "paper"]
PAPER_EPOCHS = 100
SHORT_DENSITY = PAPER_DENSITY / 4


def new_model(method: str, name: str, recipe: Recipe = "short", imagenet: bool = True) -> Model:
    """An untrained model on the CPU. Its ImageNet encoders are downloaded on first use."""
    if method not in NETWORKS:
        raise ModelError(f"{method} has no model to train.")
    card = Card(name)
    if method == DEEPCSTRD:
        card = deepcstrd_card(name)
    elif method == INBD:
        card = Card(
            name,
            INBD,
            architecture="two U-Nets on MobileNetV3-small; the second is circular",
            input="levelled RGB; the disc on white at 1504 px",
            settings={DENSITY: PAPER_DENSITY if recipe == "paper" else SHORT_DENSITY},
        )
    return Model(build_networks(method, imagenet), card)


def courses_for(model: Model, recipe: Recipe = "short") -> dict[str, Course[Any]]:
    """The course for each of `model.networks`. Train them in this order.

    The default method has no paper, and so one recipe.
    """
    if model.card.method == DEEPCSTRD:
        return {
            "boundaries": deepcstrd.PAPER_COURSE if recipe == "paper" else deepcstrd.SHORT_COURSE
        }
    if model.card.method == INBD:
        make = inbd.paper_courses if recipe == "paper" else inbd.short_courses
        return make(model.networks, model.card.settings.get(DENSITY, PAPER_DENSITY))
    return dict(COURSES)


def epoch_steps(course: Course[Any], discs: Sequence[LabelledDisc]) -> int:
    """The steps in which each of `discs` is used once on average, judged from the first eight.

    A paper's recipe is `PAPER_EPOCHS` of these with `real_share=1`, validated after each.
    """
    rng = np.random.default_rng(0)
    counts = [sum(1 for _ in course.lessons(rng, disc, True)) for disc in discs[:8]]
    return math.ceil(np.mean(counts) * len(discs) / course.batch_size)
