"""A scripted corrector who knows the true rings, and may only click, delete and drag one point."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.optimize import linear_sum_assignment

from rings.geometry.rays import even_angles, points_on_rays, radii_on_rays

ERROR_PX = 3.0
GROSS_LOSS = 2.0
RETRY = 0.05
ANGLES = even_angles(360)


@dataclass(frozen=True)
class Gesture:
    """A `click` at `to_xy`, or a `delete` or `drag` of boundary `position`, held at `from_xy`."""

    kind: str
    position: int | None = None
    from_xy: tuple[float, float] | None = None
    to_xy: tuple[float, float] | None = None


class Corrector:
    def __init__(self, true_curves, pith_xy, seed):
        self.pith_xy = pith_xy
        self.true = self._radii(true_curves)
        widths = np.diff(self.true, axis=0, prepend=0)
        # An error smaller than the hand's own is not worth a gesture, however narrow the ring.
        narrower = np.minimum(widths, np.vstack([widths[1:], widths[-1:]]))
        self.room = np.maximum(narrower, 2 * ERROR_PX)
        self.tried = np.zeros(self.true.shape)
        self.rng = np.random.default_rng(seed)

    def next_gesture(self, curves):
        """Delete what is no ring, mend gross errors, add what is missing, then mend the rest."""
        radii = self._radii(curves)
        pairs = self._pairs(radii)
        for position in range(len(radii)):
            if position not in pairs.values():
                ray = int(np.argmax(self._clearance(radii, position)))
                return Gesture("delete", position, self._aim(radii[position], ray))
        missing = [ring for ring in range(len(self.true)) if ring not in pairs]
        losses = {ring: self._loss(radii, ring, position) for ring, position in pairs.items()}
        fresh = {ring: (loss * RETRY ** self.tried[ring]).max() for ring, loss in losses.items()}
        worst = max(fresh, key=fresh.get, default=None)
        if missing and (worst is None or fresh[worst] < GROSS_LOSS):
            return self._click(radii, min(missing, key=lambda ring: self.tried[ring].sum()))
        ray = self._fresh_ray(worst, losses[worst])
        held_xy, to_xy = (self._aim(each, ray) for each in (radii[pairs[worst]], self.true[worst]))
        return Gesture("drag", pairs[worst], held_xy, to_xy)

    def _pairs(self, radii):
        """For each true ring, the boundary that follows it for at least half of the way."""
        apart = np.abs(radii[:, None] - self.true)
        follows = (apart < np.maximum(self.room / 3, 2)).mean(axis=2)
        positions, rings = linear_sum_assignment(follows, maximize=True)
        pairs = zip(rings.tolist(), positions.tolist(), strict=True)
        return {ring: position for ring, position in pairs if follows[position, ring] > 0.4}

    def _click(self, radii, ring):
        clear = np.vstack([np.abs(radii - self.true[ring]), self.room[ring]]).min(axis=0)
        ray = self._fresh_ray(ring, uniform_filter1d(clear, 15, mode="wrap"))
        return Gesture("click", to_xy=self._aim(self.true[ring], ray))

    def _loss(self, radii, ring, position):
        """How much a drag on each ray could mend: 0 where a neighbour is in the way."""
        error = np.minimum(np.abs(radii[position] - self.true[ring]) / self.room[ring], 1)
        inner = radii[position - 1] if position else 0
        outer = radii[position + 1] if position + 1 < len(radii) else np.inf
        free = (self.true[ring] > inner + 1) & (self.true[ring] < outer - 1)
        far = np.abs(radii[position] - self.true[ring]) > np.maximum(
            self.room[ring] / 2, 2 * ERROR_PX
        )
        on_another_ring = far.mean() > 0.1
        stretch = uniform_filter1d(error, 41, mode="wrap")
        return stretch * np.sqrt(error) * free * (10 if on_another_ring else 1)

    def _fresh_ray(self, ring, merit):
        """The best ray, unless a gesture has been tried near it already."""
        ray = int(np.argmax(merit * RETRY ** self.tried[ring]))
        self.tried[ring, np.arange(ray - 10, ray + 11) % len(ANGLES)] += 1
        return ray

    def _clearance(self, radii, position):
        others = np.vstack([np.delete(radii, position, axis=0), np.zeros(len(ANGLES))])
        return np.abs(others - radii[position]).min(axis=0)

    def _aim(self, radii, ray):
        miss = ERROR_PX * np.exp(2j * np.pi * self.rng.random())
        x, y = points_on_rays(radii[ray], self.pith_xy, ANGLES[ray])
        return float(x + miss.real), float(y + miss.imag)

    def _radii(self, curves):
        radii = [radii_on_rays(np.asarray(each), self.pith_xy, ANGLES) for each in curves]
        return np.nan_to_num(radii).reshape(-1, len(ANGLES))
