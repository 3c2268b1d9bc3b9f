import zipfile
from dataclasses import replace

import cv2
import numpy as np
import pytest
import segmentation_models_pytorch as smp
import torch

from rings.detection.card import Card
from rings.detection.detector import Detector
from rings.detection.model import Model
from rings.detection.runtime import Runtime
from rings.errors import ModelError
from rings.images.photo import Photo
from rings.methods.canvas import CANVAS_PX, make_canvas
from rings.methods.deepcstrd.courses import PAPER_COURSE
from rings.methods.deepcstrd.method import DeepCsTrd
from rings.methods.deepcstrd.tiles import boundary_probability, tiled_probability
from rings.methods.views import View
from rings.training.drawing.example import example_disc
from rings.training.labelled import LabelledDisc


def blue_as_probability(pictures):
    blue = pictures[:, None, :, :, 0].clip(1e-4, 1 - 1e-4)
    return np.log(blue / (1 - blue))


def test_the_canvas_is_the_disc_on_white_with_a_margin_of_50_px():
    rgb = np.full((900, 1300, 3), 30, np.uint8)
    cv2.circle(rgb, (700, 300), 9, (250, 0, 0), -1)
    outline_xy = np.array([[20.0, 100], [1120, 100], [1120, 700], [20, 700]])

    canvas = make_canvas(Photo.from_array(rgb), outline_xy, (0, 0, 1300, 900))

    assert canvas.rgb.shape == (CANVAS_PX, CANVAS_PX, 3)
    assert canvas.image_px_per_px == pytest.approx(1200 / CANVAS_PX)
    disc_xy = canvas.to_image(np.argwhere(canvas.rgb[..., 1] < 255)[:, ::-1])
    assert [*disc_xy.min(axis=0), *disc_xy.max(axis=0)] == pytest.approx(
        [20, 100, 1120, 700], abs=1
    )
    spot = (canvas.rgb[..., 0] > 140) & (canvas.rgb[..., 1] < 99)
    assert canvas.to_image(np.argwhere(spot).mean(axis=0)[::-1]) == pytest.approx(
        (700, 300), abs=0.1
    )


def test_tiles_overlap_by_a_tenth_and_are_averaged():
    answers = iter([-99, 99])

    def network(tile):
        return np.full((1, 1, 256, 256), next(answers), np.float32)

    row = tiled_probability(network, np.zeros((256, 400, 3), np.uint8), 256)[0]
    assert row == pytest.approx([0] * 230 + [0.5] * 26 + [1] * 144)


@pytest.mark.parametrize(("tile_px", "rotations"), [(0, 1), (64, 1), (96, 5)])
def test_turning_and_tiling_put_every_pixel_back_and_the_network_gets_bgr(tile_px, rotations):
    rgb = np.zeros((224, 224, 3), np.uint8)
    rgb[..., 2] = cv2.GaussianBlur(
        cv2.circle(rgb[..., 0].copy(), (150, 90), 30, 200, -1), (0, 0), 4
    )
    found = boundary_probability(blue_as_probability, rgb, (70, 120), tile_px, rotations)
    in_all_turns = np.hypot(*(np.indices((224, 224)) - [[[90]], [[150]]])) < 25
    assert np.median(abs(found - rgb[..., 2] / 255)[in_all_turns]) < 0.01
    assert np.median(found[:40, :40]) < 0.01


def test_a_result_names_the_settings_that_are_not_the_papers():
    runtime = Runtime(Card("ours", "deepcstrd", threshold=0.2), "ours 1234", blue_as_probability)
    assert DeepCsTrd.of(runtime, {"rotations": 5}).label == "ours 1234"
    assert (
        DeepCsTrd.of(runtime, {"rotations": 3, "angle": 30}).label
        == "ours 1234, rotations 3, angle 30"
    )


def test_a_checkpoint_in_the_authors_layout_gives_what_their_network_would(tmp_path):
    torch.manual_seed(0)
    theirs = smp.Unet("resnet18", encoder_weights=None, in_channels=3, classes=1).eval()
    torch.save(theirs.state_dict(), path := tmp_path / "0_pinus_v1_1504.pth")
    rgb = np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8)
    bgr = torch.from_numpy(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)).permute(2, 0, 1)[None] / 255

    model = Model.load(path, "cpu")
    method = DeepCsTrd.of(Runtime(model.card, "", model.run), {})
    found = tiled_probability(lambda tile: model.run("boundaries", tile), rgb, 64)

    assert found == pytest.approx(theirs(bgr).sigmoid()[0, 0].detach().numpy(), abs=1e-4)
    assert (model.card.method, method.settings.tile_px) == ("deepcstrd", 0)


class WritesAFile:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize(
    ("content", "message"),
    [("code", "could run code"), ("other weights", "ResNet-18"), ("truncated", "damaged")],
)
def test_a_bad_checkpoint_is_refused_and_none_of_it_runs(tmp_path, content, message):
    path, witness = tmp_path / "model.pth", tmp_path / "ran"
    torch.save({"layer": WritesAFile(witness) if content == "code" else torch.ones(99)}, path)
    if content == "truncated":
        path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ModelError, match=message):
        Detector.load(path, "cpu")
    assert not witness.exists()


@pytest.mark.parametrize("name", ["model.pt.zip", "renamed.safetensors", "renamed.pth"])
def test_an_upstream_inbd_model_is_refused_with_the_reason(tmp_path, name):
    with zipfile.ZipFile(tmp_path / name, "w") as package:
        package.writestr("model/.data/extern_modules", "torch")
        package.writestr("model/model/model.pkl", "")
    with pytest.raises(ModelError, match="runs the code inside it"):
        Detector.load(tmp_path / name, "cpu", "inbd")


@pytest.fixture
def round_disc():
    drawn = example_disc(size_px=300, years=3)
    return LabelledDisc(
        drawn.rgb, drawn.pith_xy, drawn.radii_px, drawn.outline_px, drawn.radii_px[:0]
    )


def test_boundaries_are_taught_3_px_wide_and_estimated_ones_not_at_all(round_disc):
    radii_px = np.float32([[20], [60], [100]]).repeat(360, axis=1)
    disc = replace(round_disc, pith_xy=(150, 150), radii_px=radii_px, unsure_px=radii_px[1:2])
    truth = View.square(150 + 150j, 241, turn=1).truth(disc)
    assert truth.boundary.sum() == pytest.approx(3 * 2 * np.pi * 180, rel=0.01)
    assert (truth.boundary * truth.taught).sum() == pytest.approx(3 * 2 * np.pi * 120, rel=0.01)
    assert truth.centre.sum() == pytest.approx(np.pi * 20**2, rel=0.01)


def test_the_papers_lessons_are_tiles_with_rings_and_half_the_discs_get_three_more(round_disc):
    plain, augmented = (
        list(PAPER_COURSE.lessons(np.random.default_rng(seed), round_disc, True)) for seed in (0, 2)
    )
    assert 10 < len(plain) < 36
    assert len(augmented) == pytest.approx(4 * len(plain), rel=0.15)
    assert all(tile.shape == (256, 256, 3) and targets[0].any() for tile, targets in augmented)
    assert set(np.unique(plain[0][1][0])) == {0, 1}
