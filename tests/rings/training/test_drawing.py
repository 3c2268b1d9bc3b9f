import numpy as np
import pytest

from rings.detection.channels import RingChannel
from rings.geometry.validation import validate
from rings.images.photo import Photo
from rings.preprocessing.unrolling import Web
from rings.training.drawing.disc import draw_disc
from rings.training.drawing.example import example_disc
from rings.training.drawing.stem import Wood
from rings.training.real_discs import traced_disc
from rings.training.ring_lessons import ring_lessons


@pytest.mark.parametrize("wood", Wood)
@pytest.mark.parametrize("years", [3, 40])
def test_every_wood_gives_valid_rings_and_repeats_for_a_seed(wood, years):
    disc, again = (draw_disc(np.random.default_rng(years), 300, wood, years) for _ in range(2))
    validate(disc.ring_set)
    assert len(disc.ring_set.years) == years
    assert (disc.rgb == again.rgb).all()


def test_a_drawn_boundary_lies_where_dark_turns_to_light():
    disc = example_disc(size_px=500, years=8)
    web = Web(disc.pith_xy, disc.radii_px[5].astype(float), 1000)
    steps = np.arange(970, 1031)
    profile = web.unroll(disc.rgb, np.linspace(0, 1, 360, endpoint=False), steps).mean(axis=(0, 2))
    rise = np.diff(profile).clip(0) ** 3
    offset_px = (np.average(steps[1:] - 0.5, weights=rise) - 1000) * web.edge_px.mean() / 1000
    assert abs(offset_px) < 0.25


def test_a_lessons_ridge_lies_on_the_brightening_in_its_input():
    drawn = example_disc(size_px=500, years=8)
    disc = traced_disc(Photo.from_array(drawn.rgb), drawn.ring_set)
    agreement = np.zeros(7)
    for inputs, targets in ring_lessons(np.random.default_rng(0), disc, real=True):
        rise = np.gradient(inputs[::2, :, 1] + inputs[1::2, :, 1], axis=1)
        inner_ridges = targets[RingChannel.BOUNDARY] * (inputs[::2, :, 3] < 0.8)
        agreement += [(np.roll(inner_ridges, shift, 1) * rise).sum() for shift in range(-3, 4)]
    assert agreement.argmax() == 3
