"""The default method, from a photo to rings."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rings.detection.assembly import assemble
from rings.detection.channels import LocatorChannel
from rings.detection.evidence import Evidence, gather_evidence
from rings.detection.model import SHIPPED_MODEL, Model
from rings.detection.result import Detection
from rings.detection.spider_web import trace_rings
from rings.geometry.ringset import Points
from rings.images.photo import Photo
from rings.preprocessing.disc_finder import Box, box_around, find_disc, find_pith, look_at
from rings.preprocessing.extent import measure_extent

OnStage = Callable[[str], None]


@dataclass(frozen=True)
class Detector:
    model: Model

    @classmethod
    def load(cls, model_path: Path | None = None, device: str = "auto") -> "Detector":
        """Load a model file, by default the shipped one, onto "cpu", "cuda" or "auto"."""
        return cls(Model.load(model_path or SHIPPED_MODEL, device))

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
        evidence, outline_xy = self.examine(photo, pith_xy, outline_xy, box_xyxy, on_stage)
        on_stage("rings")
        card = self.model.card
        tracing = trace_rings(evidence.probability, evidence.seen, card.threshold)
        return assemble(evidence, tracing, outline_xy, card.method, self.model.label)

    def examine(
        self,
        photo: Photo,
        pith_xy: tuple[float, float] | None = None,
        outline_xy: Points | None = None,
        box_xyxy: Box | None = None,
        on_stage: OnStage = lambda _: None,
    ) -> tuple[Evidence, Points]:
        """Return what the networks see, before any ring is traced, and the disc's outline."""
        frame = box_xyxy or (0, 0, photo.width, photo.height)
        locator = partial(self.model.run, "locator")
        on_stage("outline")
        if outline_xy is None:
            look = find_disc(locator, photo, frame)
            wood_xy = look.outline_xy(LocatorChannel.WOOD)
            outline_xy = look.outline_xy(LocatorChannel.WOOD, LocatorChannel.DISC)[::8]
        else:
            look, wood_xy = look_at(locator, photo, box_around(outline_xy, 0.07, frame)), outline_xy
        on_stage("pith")
        pith_xy = pith_xy or find_pith(locator, photo, look, frame)
        on_stage("boundaries")
        extent = measure_extent(wood_xy, pith_xy, frame)
        network = partial(self.model.run, "rings")
        return gather_evidence(network, photo, frame, pith_xy, extent), outline_xy
