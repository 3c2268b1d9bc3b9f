"""Each part of INBD on a drawn case whose answer is known."""

import numpy as np
import pytest
import torch

from rings.geometry.rays import even_angles
from rings.methods.inbd.method import RAYS, centre_of_mass, next_rings
from rings.methods.inbd.networks import CircularConv2d, accumulate, build_networks
from rings.methods.inbd.polar import STEPS, Scene, angle_count, next_boundary, on_rays
from rings.methods.inbd.walks import ITERATIONS, Walk, walk_loss, walks
from rings.training.drawing.example import example_disc
from rings.training.labelled import LabelledDisc

ORIGIN_XY = 200.0, 190.0
WEDGE_PX = 60 + 25 * np.sin(even_angles(RAYS)).clip(0)


def scene_of(*boundaries_px):
    """The first boundary is the centre's and the last the background's. Red grows outward."""
    down, right = np.indices((400, 400)) - np.reshape(ORIGIN_XY[::-1], (2, 1, 1))
    radius, ray = np.hypot(right, down), (np.arctan2(down, right) / (2 * np.pi) * RAYS).astype(int)
    beyond = radius - np.array([np.broadcast_to(each, RAYS) for each in boundaries_px])[:, ray]
    segments = np.stack([beyond[-1] > 0, abs(beyond).min(axis=0) < 1.5, beyond[0] < 0], axis=-1)
    rgb = np.uint8(np.stack([radius.clip(0, 255), 0 * radius, 0 * radius], axis=-1).round())
    levels = np.arange(256, dtype=np.float32)[:, None, None].repeat(3, axis=2)
    return Scene(rgb, levels, np.uint8(255 * segments), ORIGIN_XY)


def up_to_the_first_line(grids):
    """Stands for a perfect network on a disc without wedges."""
    line = grids[:, None, :, :, 4] > 3
    begun = (line & ~np.roll(line, 1, axis=-1) & (np.arange(STEPS) > 40)).cumsum(axis=-1) > 0
    return np.where(begun, -1, 1).astype(np.float32)


def test_rays_start_a_pixel_apart_on_inner_and_outer_rings():
    assert [angle_count(radius_px, 2 * np.pi) for radius_px in (5, 51, 510)] == [128, 320, 3200]


def test_a_grid_holds_colour_background_boundary_and_radius_along_each_ray():
    grid = scene_of(20, 60, 90).grid(np.full(128, 40.0), 64)
    assert grid.shape == (128, 256, 6)
    red, green, _, background, boundary, radius = grid.mean(axis=0).T
    radius_px = 40 + np.arange(256) / 4
    assert red == pytest.approx(radius_px, abs=0.5)
    assert not green.any()
    assert radius_px[(background > 3).argmax()] == pytest.approx(90, abs=0.5)
    assert np.average(radius_px[:150], weights=boundary[:150]) == pytest.approx(60, abs=0.2)
    assert radius == pytest.approx(np.linspace(-2, 2, 256), abs=1e-4)


@pytest.mark.parametrize(("gap_share", "reach_px"), [(0, 45), (0.03, 45), (0.2, 90)])
def test_a_grid_reaches_half_as_far_again_as_the_next_line_on_most_rays(gap_share, reach_px):
    broken_px = np.where(np.arange(RAYS) < gap_share * RAYS, 120, 90)
    scene = scene_of(20, 60, broken_px, 120, 150)
    assert scene.reach_px(np.full(RAYS, 60.0)) == pytest.approx(reach_px, abs=1.6)


def test_ambiguous_rays_are_interpolated_round_the_circle():
    widths = np.array([0, 0, 30, 0, 40, 256, 50, 10])
    logits = np.where(np.arange(256) < widths[:, None], 1, -1).astype(np.float32)
    logits[[0, 1, 7], 200] = 1

    found_px, clear = next_boundary(logits, np.full(8, 100.0), reach_px=256)

    assert np.flatnonzero(~clear).tolist() == [0, 1, 5, 7]
    assert found_px - 100 == pytest.approx([40, 35, 30, 0, 40, 45, 50, 45], abs=0.5)


def test_a_circular_convolution_wraps_the_angles_and_not_the_radius():
    convolution = CircularConv2d(1, 1, 3, bias=False)
    torch.nn.init.ones_(convolution.weight)
    spot = torch.zeros(1, 1, 6, 6)
    spot[..., 0, 0] = 1
    reached = convolution(spot)[0, 0].nonzero().tolist()
    assert reached == [[row, column] for row in (0, 1, 5) for column in (0, 1)]


@pytest.mark.parametrize("compact", [False, True])
def test_the_next_ring_network_has_no_seam_while_the_wedging_signal_is_level(compact):
    torch.manual_seed(0)
    network, grid = (
        build_networks(compact=compact)["next_ring"].train(),
        torch.randn(1, 6, 128, 256),
    )
    logits, turned = network(grid), network(grid.roll(32, dims=2))
    assert logits.shape == (1, 1, 128, 256)
    assert logits.std() > 0.05
    assert torch.allclose(logits.roll(32, dims=2), turned, atol=1e-3)


def test_the_wedging_signal_is_high_from_a_wedges_start_to_its_end():
    starts, ends = torch.full((2, 12), -30.0)
    starts[2:4], ends[8:10] = 30, 30
    assert accumulate(starts, ends).tolist() == pytest.approx(
        [0, 0, 1, 2, 2, 2, 2, 2, 1, 0, 0, 0], abs=1e-6
    )


def test_the_wedging_signal_reaches_rays_that_no_convolution_does():
    torch.manual_seed(0)
    network = build_networks(compact=True)["next_ring"].train()
    torch.nn.init.normal_(network.wedging.changes.weight, std=0.05)
    grid = torch.randn(1, 6, 2048, 64)
    network(grid)
    grid.requires_grad_()
    network.eval().logits_and_signal(grid)[1][0, 300].backward()
    assert grid.grad[0, :, 300:400].abs().sum() > 0
    assert grid.grad[0, :, 1550:1650].abs().sum() == 0


def test_the_origin_is_the_centre_rings_centre_of_mass():
    scene = scene_of(30 + 8 * np.cos(even_angles(RAYS)), 150)
    scene.segments[:20, :20, 2] = 255
    assert centre_of_mass(scene) == pytest.approx((207.8, 190), abs=0.3)
    scene.segments[100:, :, 2] = 0
    assert centre_of_mass(scene) is None


def test_rings_are_found_one_after_another_until_the_background():
    oval = 1 + 0.1 * np.cos(2 * even_angles(RAYS))
    truth_px = np.outer([20, 60, 85, 130, 160], oval)
    rings = next_rings(
        up_to_the_first_line, scene_of(*truth_px), truth_px[0], truth_px[-1], 2 * np.pi
    )
    assert np.array([ring.radii_px for ring in rings]) == pytest.approx(
        truth_px[1:-1] - 1.5, abs=1.5
    )


@pytest.mark.parametrize("answer", [-1, 1])
def test_a_network_that_sees_no_ring_ends_with_none(answer):
    def network(grids):
        return np.full((1, 1, *grids.shape[1:3]), answer, np.float32)

    start_px, edge_px = np.full((2, RAYS), [[20.0], [150.0]])
    assert not list(next_rings(network, scene_of(20, 150), start_px, edge_px, 1))


def walk_from(start_px):
    truth_px = np.array([np.broadcast_to(each, RAYS) for each in (20.0, 60, WEDGE_PX, 110, 150)])
    start_px = np.broadcast_to(start_px, RAYS)
    return Walk(np.random.default_rng(0), scene_of(*truth_px), truth_px, truth_px[:0], start_px)


@pytest.mark.parametrize(
    ("start_px", "goal"),
    [(21.0, 1), (58.0, 2), (WEDGE_PX, 3), (np.where(WEDGE_PX > 60, WEDGE_PX, 110), 3)],
)
def test_the_goal_is_the_first_boundary_not_yet_passed_even_after_a_mistake(start_px, goal):
    walk = walk_from(start_px)
    assert (walk.goal_px() == walk.truth_px[goal]).all()


def test_a_start_is_swayed_and_shifted_from_the_true_boundary():
    walk, errors_px = walk_from(0), []
    for _ in range(50):
        walk.begin_at(1)
        errors_px.append(walk.start_px - 60)
    assert np.abs(errors_px).max() <= 2
    assert np.mean(errors_px, axis=1).std() > 0.3
    assert np.std(errors_px, axis=1).mean() > 0.3


class Answers(torch.nn.Linear):
    """Says that the ring is `width_px` wide on a grid that reaches `reach_px`."""

    def __init__(self, width_px, reach_px, signal):
        super().__init__(1, 1)
        self.width_px, self.reach_px, self.signal = width_px, reach_px, signal

    def logits_and_signal(self, grid):
        width_px = on_rays(self.width_px, grid.shape[2])
        inside = np.arange(STEPS) * self.reach_px / STEPS < width_px[:, None]
        signal = self.signal * (width_px[None, ::4] > 2.5)
        return torch.tensor(16.0 * inside - 8)[None, None], torch.tensor(signal)


def test_training_rewards_the_wedge_and_goes_on_from_the_networks_own_answer():
    def loss_and_next_start(width_px, signal):
        walk = walk_from(60.0)
        network = Answers(width_px, walk.scene.reach_px(walk.start_px), signal)
        return walk_loss(network, [walk], 2 * np.pi, 9999, 0.01).item(), walk.start_px

    right, start_px = loss_and_next_start(WEDGE_PX - 60, 30.0)
    no_signal, _ = loss_and_next_start(WEDGE_PX - 60, 0.0)
    skipped, faulty_px = loss_and_next_start(np.full(RAYS, 50.0), 30.0)

    assert right < 0.02 < no_signal < skipped
    assert start_px == pytest.approx(WEDGE_PX, abs=0.5)
    assert faulty_px == pytest.approx(110, abs=0.5)


def test_a_ring_that_is_made_to_wedge_out_still_shows_each_boundary_at_its_truth():
    drawn = example_disc(size_px=300, years=5)
    disc = LabelledDisc(
        drawn.rgb, drawn.pith_xy, drawn.radii_px, drawn.outline_px, drawn.radii_px[:0]
    )
    segmenter = build_networks(compact=True)["segments"]
    lessons = list(walks(np.random.default_rng(0), disc, False, segmenter, wedged_share=1))
    assert len(lessons) == ITERATIONS * len(set(lessons))

    def true_radii_px(walk):
        x, y = walk.scene.places(np.float32(walk.truth_px.T))
        return np.hypot(x - walk.scene.origin_xy[0], y - walk.scene.origin_xy[1])[:, -1].mean()

    wedged = [walk for walk in lessons if np.diff(walk.truth_px, axis=0).min() < 0.01]
    assert wedged
    assert np.ptp([true_radii_px(walk) for walk in lessons]) < 0.01
