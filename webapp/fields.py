"""Model fields that keep NumPy arrays compactly, and one to sort names by."""

import re
from base64 import b64decode, b64encode
from typing import Any, ClassVar

import numpy as np
from django.db import models
from numpy.typing import ArrayLike, NDArray

from rings.errors import InvalidRingsError


class PackedArrayField(models.Field):
    """An array kept as little-endian whole numbers of `1 / steps`."""

    stored_dtype: ClassVar[str]
    dtype: ClassVar[type[np.generic]]
    steps: ClassVar[int]
    shape: ClassVar[tuple[int, ...]] = (-1,)
    empty_values = ()  # Arrays cannot be compared with `in`.

    @classmethod
    def pack(cls, array: ArrayLike) -> bytes:
        whole = np.rint(np.asarray(array, np.float64) * cls.steps)
        if not (np.abs(whole) <= np.iinfo(cls.stored_dtype).max).all():
            raise InvalidRingsError("A line has a point that is not a place in the image.")
        return whole.astype(cls.stored_dtype).tobytes()

    @classmethod
    def unpack(cls, packed: bytes) -> NDArray[Any]:
        whole = np.frombuffer(packed, cls.stored_dtype).reshape(cls.shape)
        return (whole / cls.steps).astype(cls.dtype, copy=False)

    @classmethod
    def as_stored(cls, array: NDArray[Any]) -> NDArray[Any]:
        """The values that will be read back."""
        return cls.unpack(cls.pack(array))

    def get_internal_type(self) -> str:
        return "BinaryField"

    def from_db_value(self, value: bytes | None, *_: Any) -> NDArray[Any] | None:
        return None if value is None else self.unpack(value)

    def get_prep_value(self, value: Any) -> bytes | None:
        return None if value is None else self.pack(value)

    def value_to_string(self, obj: models.Model) -> Any:
        packed = self.get_prep_value(self.value_from_object(obj))
        return None if packed is None else b64encode(packed).decode("ascii")

    def to_python(self, value: Any) -> NDArray[Any] | None:
        return self.unpack(b64decode(value)) if isinstance(value, str) else value


class PointsField(PackedArrayField):
    """(n, 2) points to a thousandth of a pixel, up to two million pixels out, in 8 bytes each."""

    stored_dtype = "<i4"
    dtype = np.float64
    steps = 1000
    shape = (-1, 2)


class SharesField(PackedArrayField):
    """Values from 0 to 1, to a hundredth."""

    stored_dtype = "u1"
    dtype = np.float32
    steps = 100


class FlagsField(PackedArrayField):
    stored_dtype = "u1"
    dtype = np.bool_
    steps = 1


class SortKeyField(models.CharField):
    """Follows the text field `source`, and sorts as people do: in any case, and A2 before A10."""

    def __init__(self, *args: Any, source: str, **kwargs: Any) -> None:
        self.source = source
        kwargs |= {"max_length": 255, "editable": False, "default": ""}
        super().__init__(*args, **kwargs)

    def deconstruct(self) -> Any:
        name, path, args, _ = super().deconstruct()
        return name, path, args, {"source": self.source}

    def pre_save(self, model_instance: models.Model, add: bool) -> str:
        text = getattr(model_instance, self.source).casefold()
        # Each number follows its count of digits, so that shorter ones come first.
        key = re.sub("0*([0-9]+)", lambda found: f"{len(found[1]):02}{found[1]}", text)
        setattr(model_instance, self.attname, key[: self.max_length])
        return super().pre_save(model_instance, add)
