from dataclasses import replace

import numpy as np
import pytest
import torch

from rings.detection.networks import build_networks
from rings.training.loop import COURSES, train


@pytest.mark.parametrize("name", ["rings", "locator"])
def test_an_untrained_network_learns(name):
    torch.manual_seed(0)
    course = replace(COURSES[name], batch_size=2, pile_size=12, radius_range_px=(150, 160))
    network = build_networks()[name]
    lessons = list(
        course.lessons(np.random.default_rng(9), course.draw(np.random.default_rng(9), 150), False)
    )[:6]
    before = course.loss(network, lessons).item()
    assert np.isfinite(list(train(network, course, 40))).all()
    assert course.loss(network.train(), lessons).item() < 0.9 * before
