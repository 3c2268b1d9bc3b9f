"""A model: both networks and their card, kept as one safetensors file."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import nn

from rings.detection.methods import DEFAULT_METHOD
from rings.detection.networks import build_networks
from rings.errors import ModelError

SHIPPED_MODEL = Path(__file__).parents[1] / "weights" / f"{DEFAULT_METHOD}.safetensors"
ARCHITECTURE = "mobilenetv3-small locator, unrolled U-Net 16-32-48-64-96"
INPUT = "RGB; locator: 0 to 1; rings: unrolled and levelled, with a channel for the radius"


@dataclass(frozen=True)
class Card:
    """What a model file says about itself."""

    name: str
    method: str = DEFAULT_METHOD
    architecture: str = ARCHITECTURE
    input: str = INPUT
    threshold: float = 0.4
    """The support, from 0 to 1, at which a curve is accepted as a ring."""
    training: list[dict[str, object]] = field(default_factory=list)
    """Each stage of training, with its settings and the real discs that it saw."""
    scores: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Model:
    networks: nn.ModuleDict
    card: Card
    sha256: str = ""

    @classmethod
    def load(cls, path: Path, device: str = "auto") -> "Model":
        networks = build_networks()
        try:
            with safe_open(path, "pt") as file:
                card = Card(**json.loads((file.metadata() or {})["card"]))
                networks.load_state_dict({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
        except OSError as error:
            raise ModelError(f"The model file {path} cannot be opened.") from error
        except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
            raise ModelError(
                f"{path.name} is damaged, or is not a {DEFAULT_METHOD} model."
            ) from error
        sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
        return cls(networks.to(choose_device(device)).eval(), card, sha256)

    def save(self, path: Path) -> None:
        """Store in half precision, which halves the file and changes no ring."""
        tensors = {
            name: (tensor.half() if tensor.ndim > 1 else tensor).contiguous().cpu()
            for name, tensor in self.networks.state_dict().items()
        }
        save_file(tensors, path, {"card": json.dumps(asdict(self.card))})

    @property
    def label(self) -> str:
        return f"{self.card.name} {self.sha256[:8]}".strip()

    def run(self, network: str, pictures: NDArray[np.float32]) -> NDArray[np.float32]:
        """Take (batch, rows, columns, channels) to logits (batch, channels, rows, columns)."""
        device = next(self.networks.parameters()).device
        with torch.inference_mode():
            logits = self.networks[network](
                torch.from_numpy(pictures).to(device).permute(0, 3, 1, 2)
            )
        return np.asarray(logits.cpu().numpy())


def choose_device(name: str) -> torch.device:
    if name == "cpu":
        return torch.device("cpu")
    if name == "cuda" and not torch.cuda.is_available():
        raise ModelError("CUDA was asked for, but this computer has no usable NVIDIA GPU.")
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
