"""`deepcstrd-fast`: a U-Net reads the unrolled disc, and the spider web closes its rings."""

from dataclasses import dataclass
from functools import partial

from rings.detection.assembly import assemble
from rings.detection.evidence import Evidence, gather_evidence
from rings.detection.result import Detection
from rings.detection.runtime import Runtime
from rings.detection.spider_web import trace_rings
from rings.images.photo import Photo
from rings.preprocessing.locating import LocatedDisc, OnStage


@dataclass(frozen=True)
class FastMethod:
    runtime: Runtime

    def examine(self, photo: Photo, disc: LocatedDisc) -> Evidence:
        """What the network sees, before any ring is traced."""
        return gather_evidence(partial(self.runtime.run, "rings"), photo, disc)

    def find_rings(self, photo: Photo, disc: LocatedDisc, on_stage: OnStage) -> Detection:
        on_stage("boundaries")
        evidence = self.examine(photo, disc)
        on_stage("rings")
        card = self.runtime.card
        tracing = trace_rings(evidence.probability, evidence.seen, card.threshold)
        return assemble(evidence, tracing, disc.outline_xy, card.method, self.runtime.label)
