"""What a model file says about itself. Reading it needs no torch."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open

from rings.detection.methods import DEFAULT_METHOD
from rings.errors import ModelError

WEIGHTS_FOLDER = Path(__file__).parents[1] / "weights"
SHIPPED_MODEL = WEIGHTS_FOLDER / f"{DEFAULT_METHOD}.safetensors"


@dataclass(frozen=True)
class Card:
    name: str
    method: str = DEFAULT_METHOD
    architecture: str = "MobileNetV3-small locator; unrolled U-Net 16-32-48-64-96"
    input: str = "RGB; locator: 0 to 1; rings: unrolled and levelled, and a channel for the radius"
    threshold: float = 0.5
    """The support, from 0 to 1, at which a curve is accepted as a ring."""
    training: list[dict[str, object]] = field(default_factory=list)
    """Each stage of training, with its settings and the real discs that it saw."""
    scores: dict[str, float] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Card":
        try:
            with safe_open(path, "numpy") as file:
                return cls(**json.loads((file.metadata() or {})["card"]))
        except OSError as error:
            raise ModelError(f"The model file {path} cannot be opened.") from error
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise ModelError(f"{path.name} is damaged, or is not a Latewood model.") from error

    def as_metadata(self) -> dict[str, str]:
        return {"card": json.dumps(asdict(self))}
