import cv2
import numpy as np
import pytest

from rings.detection.methods import Settings
from rings.methods.chains.connection import connect
from rings.methods.chains.likeness import UNLIKE, Rules, blocked, difference_px
from rings.methods.chains.rings import rings_from
from rings.methods.chains.web import CENTRE, FORWARD, RAYS, shared_rays, web_of
from rings.methods.cstrd.edges import Gradient, edge_chains
from rings.methods.deepcstrd.method import skeleton_chains

BORDER_PX = np.full(RAYS, 600.0)
SHAPE = (
    1 + 0.15 * np.cos(np.radians(np.arange(RAYS))) + 0.03 * np.sin(np.radians(np.arange(RAYS)) * 5)
)


def arc(radius_px, first, size, shape=SHAPE):
    return first % RAYS, radius_px * shape[(first + np.arange(size)) % RAYS]


def mean_radii(curves):
    return [round(curve.radii_px.mean()) for curve in curves]


@pytest.mark.parametrize("seed", range(8))
def test_broken_rings_are_put_together_again_and_stray_pieces_are_not(seed):
    rng, radii_px, chains = np.random.default_rng(seed), [60, 130, 180, 220, 250, 275], []
    for radius_px in radii_px:
        first = start = rng.integers(RAYS)
        while first < start + RAYS - 12:
            size = min(rng.integers(25, 90), start + RAYS - 4 - first)
            chains.append(arc(radius_px, first, size))
            first += size + rng.integers(0, 9)
    chains += [arc(radius_px, rng.integers(RAYS), 15) for radius_px in (95, 155, 400)]

    rings, _ = rings_from(chains, BORDER_PX)

    found_px = np.array([ring.radii_px for ring in rings])
    assert found_px == pytest.approx(np.outer(radii_px, SHAPE), rel=0.015)


def test_a_wide_gap_follows_the_rings_on_both_sides_and_is_marked_as_unsure():
    rings, _ = rings_from([arc(100, 0, 360), arc(150, 300, 280), arc(200, 0, 360)], BORDER_PX)
    assert rings[1].radii_px == pytest.approx(150 * SHAPE)
    assert np.flatnonzero(rings[1].confidence < 0.5).tolist() == list(range(220, 300))


@pytest.mark.parametrize(
    ("pieces", "rings", "rejected"),
    [
        ([(0, 190)], [150], []),
        ([(0, 170)], [], [150]),
        ([(0, 100), (180, 100)], [150], []),
        ([(0, 60)], [], []),
    ],
)
def test_a_ring_needs_more_than_half_the_circle(pieces, rings, rejected):
    chains = [arc(100, 0, 360), arc(200, 0, 360), *(arc(150, *piece) for piece in pieces)]
    found, candidates = rings_from(chains, BORDER_PX)
    assert (mean_radii(found[1:-1]), mean_radii(candidates)) == (rings, rejected)


def test_pieces_that_overlap_at_their_ends_are_cut_back_and_joined():
    rings, _ = rings_from([arc(100, 0, 360), arc(150, 0, 170), arc(150.5, 150, 170)], BORDER_PX)
    assert (rings[1].confidence == 1).sum() == 320


@pytest.mark.parametrize(("gap", "joined"), [(43, True), (44, False)])
def test_connection_reaches_less_than_45_degrees(gap, joined):
    web = connect(web_of([arc(100, 0, 360), arc(150, 350, 50), arc(150, 40 + gap, 50)], BORDER_PX))
    assert sorted(web.size[web.size < RAYS]) == ([100 + gap] if joined else [50, 50])


@pytest.mark.parametrize(
    ("other_px", "steepness", "alike"), [(109, 99, True), (111, 99, False), (109, 1.5, False)]
)
def test_likeness_needs_close_distances_and_a_smooth_joint(other_px, steepness, alike):
    ripple = 1 + 0.001 * np.sin(np.arange(RAYS) / 2)
    web = web_of([arc(100, 0, 30, ripple), arc(other_px, 32, 30, ripple)], BORDER_PX)
    rules = Rules(10, 0.1, 2.0, float(steepness), False)
    assert (difference_px(web, 2, FORWARD, 3, 2, 30, CENTRE, rules) < UNLIKE) == alike


@pytest.mark.parametrize(
    ("third_px", "in_the_way"), [([103, 103], True), ([90, 110], True), ([110, 110], False)]
)
def test_a_bridge_may_not_pass_near_or_across_a_third_chain(third_px, in_the_way):
    even = np.ones(RAYS)
    chains = [arc(100, 0, 30, even), arc(100, 40, 30, even), (34, np.array(third_px, float))]
    assert blocked(web_of(chains, BORDER_PX), 2, FORWARD, 3, 10, CENTRE) == in_the_way


def test_shared_rays_are_counted_round_the_circle():
    spans = np.random.default_rng(0).integers((0, 2), (RAYS, RAYS), (12, 2))
    web = web_of([arc(100, *span) for span in spans], BORDER_PX)
    present = (~np.isnan(web.radii_px)).astype(int)
    counted = [[shared_rays(web, one, other) for other in range(14)] for one in range(14)]
    assert counted == (present.T @ present).tolist()


def test_edges_are_found_between_pixels_and_only_where_dark_turns_to_light_outward():
    pith_xy = 150.3, 149.6
    radius = np.hypot(*(np.indices((300, 300))[::-1] - np.reshape(pith_xy, (2, 1, 1))))
    latewood = np.clip(radius - 69.5, 0, 1) * np.clip(100.9 - radius, 0, 1)
    grey = np.uint8(200 - 120 * latewood)

    chains = edge_chains(Gradient.of(grey), np.ones_like(grey), pith_xy)

    radii_px = np.concatenate([nodes for _, nodes in chains])
    assert len(radii_px) == pytest.approx(RAYS, abs=4)
    assert radii_px == pytest.approx(100.4, abs=0.15)


@pytest.mark.parametrize(("angle", "chains"), [(45, 1), (89, 2)])
def test_a_skeleton_is_sampled_once_and_lines_along_the_rays_are_dropped(angle, chains):
    probability = np.zeros((400, 400), np.uint8)
    cv2.ellipse(probability, (200, 200), (80, 80), 0, 100, 160, 3, 2)
    cv2.line(probability, (280, 215), (390, 215), 3, 2)
    cv2.circle(probability, (200, 200), 50, 1, 2)

    found = skeleton_chains(probability / np.float32(10), (200, 200), Settings(angle=angle))

    assert len(found) == chains
    first, radii_px = max(found, key=lambda chain: len(chain[1]))
    assert (first, len(radii_px)) == pytest.approx((100, 60), abs=3)
    assert radii_px == pytest.approx(80, abs=1.5)
