"""The detection methods that can be chosen by name."""

DEFAULT_METHOD = "deepcstrd-fast"
METHODS = (DEFAULT_METHOD,)
