"""`deepcstrd-fast`: a U-Net reads the unrolled disc, and the spider web closes its rings."""

from dataclasses import dataclass
from functools import partial

from rings.detection.assembly import assemble
from rings.detection.evidence import Evidence
from rings.detection.reading import gather_evidence
from rings.detection.result import Detection
from rings.detection.runtime import Runtime
from rings.detection.spider_web import Tracing, trace_rings
from rings.errors import NoDiscError
from rings.images.photo import Photo
from rings.preprocessing.locating import LocatedDisc, OnStage

CONVINCING_SUPPORT, CLEAR_SUPPORT = 0.65, 0.85
NO_RINGS = (
    "No wood cross-section with visible rings was found in this picture. If there is one, "
    "give its pith or outline, or sand the face and photograph it again."
)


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
        if not (disc.outline_given or disc.pith_given or _looks_like_wood(tracing)):
            raise NoDiscError(NO_RINGS)
        return assemble(evidence, tracing, disc.outline_xy, card.method, self.runtime.label)


def _looks_like_wood(tracing: Tracing) -> bool:
    """Anything round has an edge. A stem also has a ring or, if it is one year old, a pith."""
    if tracing.rings:
        return max(ring.support for ring in tracing.rings) >= CONVINCING_SUPPORT
    return min(tracing.pith.support, tracing.edge.support) >= CLEAR_SUPPORT
