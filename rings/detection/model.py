"""A model in torch: its networks and its card, kept as one safetensors file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from torch import nn

from rings.detection.card import Card
from rings.detection.networks import build_networks
from rings.errors import ModelError


@dataclass(frozen=True, eq=False)
class Model:
    networks: nn.ModuleDict
    card: Card

    @classmethod
    def load(cls, path: Path, device: str = "auto") -> "Model":
        card, networks = Card.read(path), build_networks()
        try:
            networks.load_state_dict(load_file(path))
        except RuntimeError as error:
            raise ModelError(f"The weights in {path.name} do not fit {card.method}.") from error
        if not all(tensor.isfinite().all() for tensor in networks.state_dict().values()):
            raise ModelError(f"{path.name} is damaged: some of its weights are not numbers.")
        return cls(networks.to(choose_device(device)).eval(), card)

    def save(self, path: Path) -> None:
        """Store the kernels in half precision, which halves the file."""
        tensors = {
            name: (tensor.half() if tensor.ndim > 1 else tensor).contiguous().cpu()
            for name, tensor in self.networks.state_dict().items()
        }
        save_file(tensors, path, self.card.as_metadata())

    def run(self, network: str, pictures: NDArray[np.float32]) -> NDArray[np.float32]:
        """Take (batch, rows, columns, channels) to logits (batch, channels, rows, columns)."""
        inputs = torch.from_numpy(pictures).to(next(self.networks.parameters()).device)
        with torch.inference_mode():
            return np.asarray(self.networks[network](inputs.permute(0, 3, 1, 2)).cpu().numpy())


def choose_device(name: str) -> torch.device:
    if name == "cpu":
        return torch.device("cpu")
    if name == "cuda" and not torch.cuda.is_available():
        raise ModelError("CUDA was asked for, but this computer has no usable NVIDIA GPU.")
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
