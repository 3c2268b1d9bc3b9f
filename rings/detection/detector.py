"""From a photo to rings."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

from rings.detection.card import SHIPPED_MODEL, Card, shipped_model
from rings.detection.fast import FastMethod
from rings.detection.methods import CSTRD, DEEPCSTRD, DEFAULT_METHOD, INBD, check_settings
from rings.detection.result import Detection
from rings.detection.runtime import Runtime, load_runtime
from rings.errors import ModelError
from rings.geometry.ringset import Points
from rings.images.photo import Box, Photo
from rings.preprocessing.disc_finder import Locator
from rings.preprocessing.locating import LocatedDisc, OnStage, locate_disc


class Method(Protocol):
    def find_rings(self, photo: Photo, disc: LocatedDisc, on_stage: OnStage) -> Detection:
        """`on_stage` hears "boundaries" and "rings"."""


@dataclass(frozen=True)
class Detector:
    locator: Locator
    method: Method

    @classmethod
    def load(
        cls,
        model_path: Path | None = None,
        device: str = "auto",
        method: str | None = None,
        settings: Mapping[str, float] | None = None,
    ) -> "Detector":
        """Load a model file onto "cpu", "cuda" or "auto".

        With no file it is the method's shipped one, and with no `method` the file's own.
        """
        own_method = Card.read(model_path).method if model_path else None
        method = method or own_method or DEFAULT_METHOD
        check_settings(method, settings or {})
        if model_path and own_method != method:
            raise ModelError(f"{model_path.name} is a model for {own_method}, not for {method}.")
        if method == CSTRD:
            from rings.methods.cstrd.method import CsTrd

            return cls(_locator(load_runtime(SHIPPED_MODEL, device)), CsTrd())
        runtime = load_runtime(model_path or shipped_model(method), device)
        return cls.running(runtime, device, settings)

    @classmethod
    def running(
        cls, runtime: Runtime, device: str = "auto", settings: Mapping[str, float] | None = None
    ) -> "Detector":
        """With a model that is already loaded. Published methods borrow the shipped locator."""
        method: Method
        if runtime.card.method == DEEPCSTRD:
            from rings.methods.deepcstrd.method import DeepCsTrd

            method = DeepCsTrd.of(runtime, settings or {})
        elif runtime.card.method == INBD:
            from rings.methods.inbd.method import Inbd

            method = Inbd(runtime)
        else:
            return cls(_locator(runtime), FastMethod(runtime))
        return cls(_locator(load_runtime(SHIPPED_MODEL, device)), method)

    def detect(
        self,
        photo: Photo,
        *,
        pith_xy: tuple[float, float] | None = None,
        outline_xy: Points | None = None,
        box_xyxy: Box | None = None,
        on_stage: OnStage | None = None,
    ) -> Detection:
        """Find the rings of the largest disc in the photo, or in `box_xyxy`.

        A pith or an outline that is given is used instead of being looked for. `on_stage` hears
        "outline", "pith", "boundaries" and "rings" as each begins. Raises `NoDiscError`.
        """
        on_stage = on_stage or (lambda _: None)
        disc = locate_disc(self.locator, photo, pith_xy, outline_xy, box_xyxy, on_stage)
        return self.method.find_rings(photo, disc, on_stage)


def _locator(runtime: Runtime) -> Locator:
    return partial(runtime.run, "locator")
