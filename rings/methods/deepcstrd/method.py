"""`deepcstrd`: a U-Net's boundary map, thinned to curves and connected as in CS-TRD."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import partial

import numpy as np
from skimage.morphology import skeletonize

from rings.detection.methods import DEEPCSTRD, Settings
from rings.detection.result import Detection
from rings.detection.runtime import Runtime
from rings.images.photo import Photo
from rings.methods.chains.contours import Contours
from rings.methods.chains.ends import with_ends, wood_edge
from rings.methods.chains.rings import rings_from
from rings.methods.chains.web import RAYS, Radii, sample_curves
from rings.methods.deepcstrd.tiles import Map, boundary_probability
from rings.methods.placed import PlacedDisc
from rings.preprocessing.locating import LocatedDisc, OnStage


@dataclass(frozen=True)
class DeepCsTrd:
    runtime: Runtime
    settings: Settings

    @classmethod
    def of(cls, runtime: Runtime, chosen: Mapping[str, float]) -> "DeepCsTrd":
        """What is not `chosen` comes from the model's card, or else from the paper."""
        card = runtime.card
        values = asdict(Settings()) | card.settings | {"threshold": card.threshold, **chosen}
        whole = int(values["tile_px"]), int(values["rotations"])
        return cls(runtime, Settings(*whole, values["threshold"], values["angle"]))

    @property
    def label(self) -> str:
        """The model, and the settings that are not the paper's, so that a result cites both."""
        paper, own = asdict(Settings()), asdict(self.settings)
        changed = [f"{name} {value:g}" for name, value in own.items() if value != paper[name]]
        return ", ".join([self.runtime.label, *changed])

    def find_rings(self, photo: Photo, disc: LocatedDisc, on_stage: OnStage) -> Detection:
        on_stage("boundaries")
        placed = PlacedDisc.of(photo, disc)
        probability = self.boundary_map(placed)
        on_stage("rings")
        return self.close(placed, probability)

    def boundary_map(self, placed: PlacedDisc) -> Map:
        network, settings = partial(self.runtime.run, "boundaries"), self.settings
        rgb, pith_xy = placed.canvas.rgb, placed.pith_xy
        return boundary_probability(network, rgb, pith_xy, settings.tile_px, settings.rotations)

    def close(self, placed: PlacedDisc, probability: Map) -> Detection:
        """Everything after the network."""
        chains = skeleton_chains(probability, placed.pith_xy, self.settings)
        rings, rejected = rings_from(chains, placed.border_px(RAYS))
        return placed.detection(
            with_ends(rings, wood_edge(placed)),
            rejected,
            (DEEPCSTRD, self.label),
            lambda: np.asarray(255 * probability, np.uint8),
        )


def skeleton_chains(
    probability: Map, pith_xy: tuple[float, float], settings: Settings
) -> list[tuple[int, Radii]]:
    contours = Contours.of(skeletonize(probability >= settings.threshold))
    kept = contours.headings(pith_xy) < settings.angle
    return sample_curves(contours.pixels_xy.astype(float), contours.ends, kept, pith_xy)
