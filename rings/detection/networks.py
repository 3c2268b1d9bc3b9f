"""The two U-Nets of the default method."""

import segmentation_models_pytorch as smp
import torch
from segmentation_models_pytorch.base import SegmentationHead
from segmentation_models_pytorch.base.modules import Conv2dReLU
from segmentation_models_pytorch.decoders.unet.decoder import UnetDecoder
from torch import Tensor, nn

from rings.detection.channels import LocatorChannel, RingChannel


class RingNet(nn.Module):
    """Unrolled wood (batch, 4, angles, steps) to logits (batch, RingChannel, angles / 2, steps).

    It works at half size throughout and gives two steps from each place: a boundary needs
    precision across the ring, not along it.
    """

    def __init__(self, widths: tuple[int, ...] = (16, 32, 48, 64, 96)) -> None:
        super().__init__()
        self.stages = nn.ModuleList(
            nn.Sequential(
                Conv2dReLU(before, after, kernel_size=4, stride=2, padding=1),
                Conv2dReLU(after, after, kernel_size=3, padding=1),
            )
            for before, after in zip((4, *widths), widths, strict=False)
        )
        decoder_widths = (*widths[-2:1:-1], 24, 16)
        self.decoder = UnetDecoder((4, *widths), decoder_widths, n_blocks=len(decoder_widths))
        self.head = SegmentationHead(decoder_widths[-1], 2 * len(RingChannel))

    def forward(self, unrolled: Tensor) -> Tensor:
        features = [unrolled]
        for stage in self.stages:
            features.append(stage(features[-1]))
        pairs = self.head(self.decoder(features)).unflatten(1, (len(RingChannel), 2))
        logits: Tensor = pairs.permute(0, 1, 3, 4, 2).flatten(3)
        return logits


class Locator(nn.Module):
    """A picture (batch, 3, rows, columns), 0 to 1, to LocatorChannel logits at 1/4 size."""

    def __init__(self, imagenet: bool = False) -> None:
        super().__init__()
        self.encoder = smp.encoders.get_encoder(
            "tu-mobilenetv3_small_100", weights=True if imagenet else None
        )
        decoder_widths = (64, 40, 24)
        self.squeeze = Conv2dReLU(self.encoder.out_channels[-1], 64, kernel_size=1)
        encoder_widths = (*self.encoder.out_channels[:-1], 64)
        self.decoder = UnetDecoder(encoder_widths, decoder_widths, n_blocks=len(decoder_widths))
        self.head = SegmentationHead(decoder_widths[-1], len(LocatorChannel))

    def forward(self, rgb: Tensor) -> Tensor:
        *finer, coarsest = self.encoder((rgb - 0.45) / 0.225)
        logits: Tensor = self.head(self.decoder([*finer, self.squeeze(coarsest)]))
        return logits


def build_networks(imagenet: bool = False) -> nn.ModuleDict:
    """Untrained networks. With `imagenet`, the locator's encoder is downloaded pretrained."""
    networks = nn.ModuleDict({"locator": Locator(imagenet), "rings": RingNet()})
    return networks.to(memory_format=torch.channels_last)
