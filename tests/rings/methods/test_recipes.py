from dataclasses import replace

import numpy as np
import pytest
import torch

from rings.detection.card import SHIPPED_MODEL
from rings.detection.detector import Detector
from rings.detection.model import Model
from rings.errors import ModelError
from rings.methods.recipes import compact_inbd, courses_for, epoch_steps, new_model
from rings.training.course import Course, cosine_rate, unchanged
from rings.training.drawing.example import example_disc
from rings.training.labelled import LabelledDisc
from rings.training.loop import train


@pytest.fixture(scope="module")
def disc():
    drawn = example_disc(size_px=300, years=3)
    return LabelledDisc(
        drawn.rgb, drawn.pith_xy, drawn.radii_px, drawn.outline_px, drawn.radii_px[:0]
    )


@pytest.mark.parametrize(
    ("method", "recipe"),
    [("deepcstrd", "paper"), ("deepcstrd", "short"), ("inbd", "paper"), ("inbd", "short")],
)
def test_each_recipe_changes_each_network_and_the_file_loads(disc, tmp_path, method, recipe):
    torch.manual_seed(0)
    if (method, recipe) == ("inbd", "short"):
        model = compact_inbd("ours", Model.load(SHIPPED_MODEL, "cpu"))
    else:
        model = new_model(method, "ours", imagenet=False)
    for name, course in courses_for(model, recipe).items():
        network = model.networks[name]
        before = next(network.parameters()).clone()
        losses = list(train(network, replace(course, batch_size=1), 1, [disc], real_share=1))
        assert np.isfinite(losses).all()
        assert not torch.equal(before, next(network.parameters()))
    model.save(tmp_path / "ours.safetensors")
    loaded = Model.load(tmp_path / "ours.safetensors", "cpu")
    assert loaded.card == model.card
    with pytest.raises(ModelError, match=f"a model for {method}, not for cstrd"):
        Detector.load(tmp_path / "ours.safetensors", method="cstrd")


@pytest.mark.parametrize(("method", "kind"), [("deepcstrd", "Adam"), ("inbd", "AdamW")])
def test_the_papers_recipes_anneal_from_a_thousandth(method, kind):
    model = new_model(method, "ours", imagenet=False)
    for name, course in courses_for(model, "paper").items():
        (optimiser,) = course.optimisers(model.networks[name], 1)
        assert (type(optimiser).__name__, optimiser.defaults["lr"]) == (kind, 1e-3)
        assert [course.rate(step, 6) for step in (0, 2, 6)] == pytest.approx([1, 0.75, 0])


def test_training_ends_with_the_weights_of_lowest_validation_loss(disc):
    """Training pulls the weight from 0 to 1, past the validation disc's 0.4."""
    other = replace(disc)
    course = Course(
        lambda rng, given, real: iter([0.4 if given is other else 1.0] * 3),
        lambda network, goals: (network.weight.sum() - goals[0]) ** 2,
        (100, 101),
        batch_size=2,
        optimisers=lambda network, pace: [torch.optim.SGD(network.parameters(), lr=0.05)],
        rate=cosine_rate,
        retake=unchanged,
    )
    network, heard = torch.nn.Linear(1, 1, bias=False), []
    torch.nn.init.zeros_(network.weight)
    options = {"validation_discs": [other], "validate_every": 1, "on_validation": heard.append}

    losses = list(train(network, course, 40, [disc], real_share=1, **options))

    assert losses[-1] < 0.05 < heard[-1]
    assert network.weight.item() == pytest.approx(0.4, abs=0.04)
    assert epoch_steps(course, [disc] * 5) == 8
