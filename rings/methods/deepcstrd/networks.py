"""The paper's U-Net, under the names that the authors' checkpoints use."""

import segmentation_models_pytorch as smp
import torch
from torch import nn


def build_networks(imagenet: bool = False) -> nn.ModuleDict:
    """Untrained. It takes BGR from 0 to 1, and gives one logit for each pixel."""
    unet = smp.Unet("resnet18", encoder_weights=None, in_channels=3, classes=1)
    if imagenet:
        pretrained = smp.encoders.get_encoder("tu-resnet18", weights=True).model.state_dict()
        # ImageNet's first layer expects RGB.
        pretrained["conv1.weight"] = pretrained["conv1.weight"].flip(1)
        unet.encoder.load_state_dict(pretrained)
    nn.init.constant_(unet.segmentation_head[0].bias, -2)
    return nn.ModuleDict({"boundaries": unet.to(memory_format=torch.channels_last)})
