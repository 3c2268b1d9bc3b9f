"""From a photo to rings."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rings.detection.card import SHIPPED_MODEL
from rings.detection.fast import FastMethod
from rings.detection.result import Detection
from rings.detection.runtime import load_runtime
from rings.geometry.ringset import Points
from rings.images.photo import Box, Photo
from rings.preprocessing.disc_finder import Locator
from rings.preprocessing.locating import OnStage, locate_disc


@dataclass(frozen=True)
class Detector:
    locator: Locator
    method: FastMethod

    @classmethod
    def load(cls, model_path: Path | None = None, device: str = "auto") -> "Detector":
        """Load a model file, by default the shipped one, onto "cpu", "cuda" or "auto"."""
        runtime = load_runtime(model_path or SHIPPED_MODEL, device)
        return cls(partial(runtime.run, "locator"), FastMethod(runtime))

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
