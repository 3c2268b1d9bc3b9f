"""Unroll a disc about its pith, so that rings run straight down the picture."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from rings.geometry.rays import even_angles, points_on_rays

SAMPLES_PER_ANGLE = 2
"""Neighbouring rays lie several pixels apart; averaging between them keeps grain from aliasing."""
LEAST_CONTRAST = 0.05
REACH = 1.1
"""How far rays run, as a share of the rough edge, which may fall short of the true one."""


def ray_directions(count: int) -> NDArray[np.float64]:
    """Unit vectors (count, 2) as (x, y), evenly spaced, turning from +x towards +y."""
    return points_on_rays(np.ones(count), (0, 0), even_angles(count))


def resample_closed(
    values: NDArray[np.floating], turns: NDArray[np.floating]
) -> NDArray[np.float64]:
    """Read `values`, evenly spaced round the circle, at `turns` (1 is a whole turn)."""
    return np.interp(turns % 1 * len(values), np.arange(len(values) + 1), np.r_[values, values[0]])


def smooth_closed(values: NDArray[np.floating], sigma_turns: float) -> NDArray[np.float64]:
    """Blur `values` along their last axis, which runs once round the circle."""
    spectrum = np.fft.rfft(values)
    damping = np.exp(-2 * (np.pi * sigma_turns * np.arange(spectrum.shape[-1])) ** 2)
    return np.fft.irfft(spectrum * damping, values.shape[-1])


@dataclass(frozen=True, eq=False)
class Web:
    """Rays from the pith, each cut into `steps` equal steps up to the wood's rough edge.

    Steps are longer where the stem is wider, which straightens the rings of an uneven stem.
    """

    pith_xy: tuple[float, float]
    edge_px: NDArray[np.float64]
    """The rough edge's radius on evenly spaced rays."""
    steps: int

    def rim_xy(self, share: float = 1) -> NDArray[np.float64]:
        """The polygon at `share` of the way to the rough edge."""
        return np.asarray(
            self.pith_xy + share * self.edge_px[:, None] * ray_directions(len(self.edge_px))
        )

    def step_px(self, turns: NDArray[np.floating]) -> NDArray[np.float64]:
        return resample_closed(self.edge_px, turns) / self.steps

    def to_image(
        self, turns: NDArray[np.floating], steps: NDArray[np.floating]
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Return x and y of the places `steps` out along the rays at `turns`; they broadcast."""
        stride = self.step_px(turns) * np.exp(2j * np.pi * turns)
        steps = steps.astype(np.float32)
        return (
            steps * stride.real.astype(np.float32) + np.float32(self.pith_xy[0]),
            steps * stride.imag.astype(np.float32) + np.float32(self.pith_xy[1]),
        )

    def unroll(
        self, rgb: NDArray[np.uint8], turns: NDArray[np.floating], steps: NDArray[np.floating]
    ) -> NDArray[np.uint8]:
        """Return (turns, steps, 3). `turns` are evenly spaced. Outside the picture is black."""
        between = (np.arange(SAMPLES_PER_ANGLE) + 0.5) / SAMPLES_PER_ANGLE - 0.5
        fine_turns = (turns[:, None] + between * (turns[1] - turns[0])).reshape(-1, 1)
        fine = cv2.remap(rgb, *self.to_image(fine_turns, steps), cv2.INTER_CUBIC)
        size = len(steps), len(turns)
        return np.asarray(cv2.resize(fine, size, interpolation=cv2.INTER_AREA), np.uint8)


def wood_levels(
    rgb: NDArray[np.uint8], web: Web, colour_change: NDArray[np.float64] | None = None
) -> NDArray[np.float32]:
    """A table (256, 1, 3) that takes this wood's colour to 0 and its contrast to about 1.

    Training passes the `colour_change` matrix that it will apply to the pixels.
    """
    turns, steps = np.linspace(0, 1, 32, endpoint=False), np.linspace(0.1, 0.9, 64) * web.steps
    samples = web.unroll(rgb, turns, steps)
    in_frame = samples.any(axis=2) | (not samples.any())
    if colour_change is not None:
        samples = np.asarray(cv2.transform(samples, colour_change), np.uint8)
    # The offset keeps noise in a dark channel from outweighing the others.
    brightness = np.log(np.arange(256, dtype=np.float32) + 24)
    low, middle, high = np.percentile(brightness[samples[in_frame]], [16, 50, 84], axis=0)
    contrast = max(float(np.mean(high - low)) / 2, LEAST_CONTRAST)
    return np.asarray(np.arcsinh((brightness[:, None, None] - middle) / contrast), np.float32)


def network_input(
    unrolled: NDArray[np.uint8], levels: NDArray[np.float32], outward: NDArray[np.floating]
) -> NDArray[np.float32]:
    """Return (angles, steps, 4): levelled colour, and how far `outward` (0 to 1) each step lies.

    Unrolling stretches grain near the pith into streaks, so the network must know where it is.
    """
    stacked = np.empty((*unrolled.shape[:2], 4), np.float32)
    stacked[..., :3] = cv2.LUT(unrolled, levels)
    stacked[..., 3] = 3 * np.sqrt(outward) - 2
    return stacked
