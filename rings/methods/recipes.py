"""What training needs to know of each method that learns."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from rings.detection.card import Card, deepcstrd_card
from rings.detection.methods import COMPACT, DEEPCSTRD, INBD, NETWORKS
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
COMPACT_DENSITY = PAPER_DENSITY / 4
INBD_INPUT = "levelled RGB; the disc on white at 1504 px"


def new_model(method: str, name: str, imagenet: bool = True) -> Model:
    """An untrained model on the CPU, as in its paper. ImageNet encoders are downloaded once."""
    if method not in NETWORKS:
        raise ModelError(f"{method} has no model to train.")
    card = deepcstrd_card(name) if method == DEEPCSTRD else Card(name)
    if method == INBD:
        architecture = "two U-Nets on MobileNetV3-small, the second circular"
        card = Card(name, INBD, architecture, INBD_INPUT, settings={DENSITY: PAPER_DENSITY})
    return Model(build_networks(card, imagenet), card)


def compact_inbd(name: str, default: Model) -> Model:
    """An `inbd` model that a CPU can train. It segments as the `default` method's model does."""
    card = Card(
        name,
        INBD,
        "unrolled U-Net 16-32-48-64-96; circular U-Net 12-24-32-48-64",
        INBD_INPUT,
        training=default.card.training,
        settings={DENSITY: COMPACT_DENSITY, COMPACT: 1},
    )
    networks = build_networks(card)
    networks["segments"].load_state_dict(default.networks["rings"].state_dict())
    return Model(networks, card)


def courses_for(model: Model, recipe: Recipe = "short") -> dict[str, Course[Any]]:
    """The course for each of `model.networks`. Train them in this order.

    The default method has no paper, and so one recipe.
    """
    if model.card.method == DEEPCSTRD:
        return {
            "boundaries": deepcstrd.PAPER_COURSE if recipe == "paper" else deepcstrd.SHORT_COURSE
        }
    if model.card.method == INBD:
        density = model.card.settings.get(DENSITY, PAPER_DENSITY)
        return inbd.courses(model.networks, density, paper=recipe == "paper")
    return dict(COURSES)


def epoch_steps(course: Course[Any], discs: Sequence[LabelledDisc]) -> int:
    """The steps in which each of `discs` is used once on average, judged from the first eight.

    A paper's recipe is `PAPER_EPOCHS` of these with `real_share=1`, validated after each.
    """
    rng = np.random.default_rng(0)
    counts = [sum(1 for _ in course.lessons(rng, disc, True)) for disc in discs[:8]]
    return math.ceil(np.mean(counts) * len(discs) / course.batch_size)
