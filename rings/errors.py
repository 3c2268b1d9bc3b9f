"""Failures whose message is written for the user."""


class RingsError(Exception):
    """The input cannot be used. The message names the cause in one line."""


class UnreadableImageError(RingsError):
    """The file is not an image that can be decoded whole."""


class NoDiscError(RingsError):
    """The picture shows no wood cross-section."""


class ModelError(RingsError):
    """A model file is broken, or does not fit the method or the device."""


class InvalidRingsError(RingsError):
    """The boundaries and years do not make a ring set."""


class FormatError(RingsError):
    """A ring file or a dataset does not follow its format."""
