"""File names for discs."""

import re
import unicodedata
from collections.abc import Iterable

_LONGEST_NAME_BYTES = 150
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def name_key(name: str) -> str:
    """Equal for names that macOS or Windows take for the same file."""
    return unicodedata.normalize("NFC", name).casefold()


def file_stem(name: str) -> str:
    """The name, changed as little as it takes to be one file's name on every system."""
    stem = re.sub(r'[<>:"/\\|?*\x00-\x1f\x7f\x85\u2028\u2029]', "_", name)
    stem = stem.encode(errors="replace")[:_LONGEST_NAME_BYTES].decode(errors="ignore").strip(". ")
    return f"_{stem}" if _RESERVED_ON_WINDOWS.match(stem) else stem or "disc"


def unique_names(names: Iterable[str]) -> list[str]:
    """
    >>> unique_names(["a", "A", "a_2"])
    ['a', 'A_3', 'a_2']
    """
    names = list(names)
    taken = {name_key(name) for name in names}
    last_number: dict[str, int] = {}
    unique = []
    for name in names:
        key = name_key(name)
        if key in last_number:
            while f"{key}_{last_number[key]}" in taken:
                last_number[key] += 1
            name = f"{name}_{last_number[key]}"
            taken.add(name_key(name))
        else:
            last_number[key] = 2
        unique.append(name)
    return unique
