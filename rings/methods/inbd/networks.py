"""INBD's two U-Nets: one segments the disc, and one finds the next ring on a polar grid.

Each comes as in the paper, on an ImageNet backbone, and in a compact form that a CPU can train.
"""

from typing import Any

import timm
import torch
from segmentation_models_pytorch.base.modules import Conv2dReLU
from segmentation_models_pytorch.decoders.unet.decoder import UnetDecoder
from torch import Tensor, nn
from torch.nn import functional

from rings.detection.networks import RingNet
from rings.methods.inbd.channels import GRID_CHANNELS, Segment

STRIDE = 4
"""The next-ring network's decoder ends at a quarter of its input's size."""


class CircularConv2d(nn.Conv2d):
    """Wraps round the rows, which are angles, and pads the columns with zeros."""

    def forward(self, features: Tensor) -> Tensor:
        rows, columns = (size // 2 for size in self.kernel_size)
        wrapped = torch.cat([features[:, :, -rows:], features, features[:, :, :rows]], dim=2)
        return functional.conv2d(
            wrapped, self.weight, self.bias, self.stride, (0, columns), groups=self.groups
        )


class Encoder(nn.Module):
    """MobileNetV3-small, giving features at 1/2 to 1/32 size.

    Its squeeze-and-excitation is left out: pooling over a whole disc differs from pooling a crop.
    """

    widths = (16, 16, 24, 48, 96)

    def __init__(self, channels: int, imagenet: bool) -> None:
        super().__init__()
        whole: Any = timm.create_model(
            "mobilenetv3_small_100", pretrained=imagenet, in_chans=channels
        )
        blocks = whole.blocks
        for stage in blocks[:5]:
            for block in stage:
                block.se = nn.Identity()
        stem = nn.Sequential(whole.conv_stem, whole.bn1)
        self.stages = nn.ModuleList([stem, blocks[0], blocks[1], blocks[2:4], blocks[4]])

    def forward(self, inputs: Tensor) -> list[Tensor]:
        features = [inputs]
        for stage in self.stages:
            features.append(stage(features[-1]))
        return features


class CompactEncoder(nn.Module):
    widths = (12, 24, 32, 48, 64)

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.stages = nn.ModuleList(
            nn.Sequential(
                Conv2dReLU(before, after, kernel_size=3, stride=2, padding=1),
                *(Conv2dReLU(after, after, kernel_size=3, padding=1) for _ in range(depth)),
            )
            for before, after, depth in zip(
                (channels, *self.widths), self.widths, (0, 1, 1, 1, 3), strict=False
            )
        )

    forward = Encoder.forward


class UnrolledSegmenter(RingNet):
    """The default method's U-Net, to logits (batch, Segment, angles / 2, steps)."""

    def forward(self, unrolled: Tensor) -> Tensor:
        boundary, wood, pith = super().forward(unrolled).unbind(1)
        return torch.stack([-wood, boundary, pith], dim=1)


class Segmenter(nn.Module):
    """Levelled colour (batch, 3, rows, columns) to logits (batch, Segment, rows, columns)."""

    def __init__(self, imagenet: bool = False) -> None:
        super().__init__()
        self.encoder = Encoder(3, imagenet)
        self.decoder = UnetDecoder((3, *Encoder.widths), (64, 48, 40, 16), n_blocks=4)
        self.head = nn.Conv2d(16, 4 * len(Segment), 3, padding=1)
        nn.init.constant_(self.head.get_parameter("bias"), -2)

    def forward(self, colour: Tensor) -> Tensor:
        return functional.pixel_shuffle(self.head(self.decoder(self.encoder(colour))), 2)


class WedgingModule(nn.Module):
    """Tells, along the angles, where the next ring exists: it rises at a wedge's start and falls
    at its end. So the answer can depend on wood that is far out of the convolutions' sight.
    """

    GAIN, BIAS = 8, -4
    """A wedge's tip fills few of a ray's cells, and most rays hold no tip."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            Conv2dReLU(width, 16, kernel_size=3, padding=1),
            Conv2dReLU(16, 16, kernel_size=3, padding=1),
        )
        self.changes = nn.Conv2d(16, 2, 1)
        for parameter in self.changes.parameters():
            nn.init.zeros_(parameter)

    def forward(self, features: Tensor) -> Tensor:
        logits = self.changes(self.layers(features)).mean(dim=3) * self.GAIN + self.BIAS
        return accumulate(logits[:, 0], logits[:, 1]) * STRIDE


def accumulate(start_logits: Tensor, end_logits: Tensor) -> Tensor:
    """The paper's recurrence along the last axis, from a starting value of 0."""
    return (start_logits.float().sigmoid() - end_logits.float().sigmoid()).cumsum(dim=-1)


class NextRing(nn.Module):
    """A polar grid (batch, 6, angles, steps) to logits (batch, 1, angles, steps).

    The wedging signal becomes the grid's seventh channel. The last layers read all seven.
    """

    def __init__(self, backbone: Encoder | CompactEncoder) -> None:
        super().__init__()
        self.backbone = backbone
        self.decoder = UnetDecoder((GRID_CHANNELS, *backbone.widths), (48, 32, 24), n_blocks=3)
        self.wedging = WedgingModule(24)
        self.mix = Conv2dReLU(24 + GRID_CHANNELS + 1, 16, kernel_size=3, padding=1)
        self.head = nn.Conv2d(16, STRIDE * 2, 3, padding=1)
        for module in self.modules():
            if isinstance(module, nn.Conv2d) and module.kernel_size[0] > 1:
                module.__class__ = CircularConv2d

    def forward(self, grid: Tensor) -> Tensor:
        return self.logits_and_signal(grid)[0]

    def logits_and_signal(self, grid: Tensor) -> tuple[Tensor, Tensor]:
        """Also return the wedging signal (batch, angles / STRIDE), not yet normalised."""
        # A ring is seldom a hundred pixels wide, so neighbouring steps show nearly the same.
        grid = functional.avg_pool2d(grid, (1, 2))
        features = self.decoder(self.backbone(grid))
        signal = self.wedging(features)
        normalised = signal - signal.amax(dim=1, keepdim=True)
        valid = (normalised / 4 + 2).sigmoid()[:, None, :, None].expand_as(features[:, :1])
        seven = [functional.avg_pool2d(grid, STRIDE), valid.to(features.dtype)]
        # A cell gives two logits for each of its angles.
        coarse = self.head(self.mix(torch.cat([features, *seven], dim=1)))
        coarse = coarse.unflatten(1, (STRIDE, 2)).permute(0, 3, 1, 4, 2).flatten(3).flatten(1, 2)
        logits = functional.interpolate(coarse[:, None], scale_factor=(1, STRIDE), mode="bilinear")
        return logits, signal


def build_networks(imagenet: bool = False, compact: bool = False) -> nn.ModuleDict:
    backbone = CompactEncoder(GRID_CHANNELS) if compact else Encoder(GRID_CHANNELS, imagenet)
    segmenter = UnrolledSegmenter() if compact else Segmenter(imagenet)
    networks = nn.ModuleDict({"segments": segmenter, "next_ring": NextRing(backbone)})
    return networks.to(memory_format=torch.channels_last)
