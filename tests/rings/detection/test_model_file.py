import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from rings.detection.card import SHIPPED_MODEL, Card
from rings.detection.model import Model
from rings.detection.runtime import load_runtime
from rings.errors import ModelError


def test_the_shipped_model_is_small_and_never_saw_the_test_tree():
    assert SHIPPED_MODEL.stat().st_size <= 5_000_000
    seen = [name for stage in Card.read(SHIPPED_MODEL).training for name in stage["real_discs"]]
    assert seen
    assert not [
        name
        for name in seen
        if not name.startswith(("C1", "F08", "L0", "L11", "fir_", "micro_stem"))
    ]


@pytest.mark.parametrize(
    ("network", "shape"), [("rings", (2, 96, 160, 4)), ("locator", (1, 192, 320, 3))]
)
def test_the_translation_for_the_cpu_agrees_with_torch(network, shape):
    pictures = np.random.default_rng(0).random(shape, np.float32)
    expected = Model.load(SHIPPED_MODEL, "cpu").run(network, pictures)
    assert load_runtime(SHIPPED_MODEL, "cpu").run(network, pictures) == pytest.approx(
        expected, abs=2e-3
    )


@pytest.mark.parametrize("fault", ["truncated", "no card", "a layer missing", "not a number"])
def test_a_broken_model_is_refused(tmp_path, fault):
    path, tensors = tmp_path / "broken.safetensors", load_file(SHIPPED_MODEL)
    if fault == "a layer missing":
        del tensors["rings.head.0.bias"]
    if fault == "not a number":
        tensors["rings.head.0.bias"] = tensors["rings.head.0.bias"] * np.nan
    save_file(tensors, path, None if fault == "no card" else Card.read(SHIPPED_MODEL).as_metadata())
    if fault == "truncated":
        path.write_bytes(path.read_bytes()[:-1000])
    with pytest.raises(ModelError, match="broken"):
        load_runtime(path, "cpu")
