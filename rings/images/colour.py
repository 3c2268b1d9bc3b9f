"""From the samples that a file stores to 8-bit sRGB, as lazy libvips images."""

import pyvips

# Cameras on microscopes put 10, 12 or 14 bits in a 16-bit file, and float files run to 1.
_WHITE_LEVELS = (1, 255, 1023, 4095, 16383, 65535)


def white_level(image: pyvips.Image) -> float:
    """The sample value that stands for white. Beyond 8 bits this reads every pixel."""
    if image.format == "uchar" or image.interpretation in ("lab", "labq", "labs"):
        return 255
    brightest = _colour_bands(image).max()
    return next((level for level in _WHITE_LEVELS if brightest <= level), brightest)


def opaque(image: pyvips.Image, white: float) -> pyvips.Image:
    """Grey, RGB or CMYK that spans its 8 or 16 bits, with transparency flattened on white."""
    if image.interpretation in ("lab", "labq", "labs"):
        image = image.colourspace("srgb")
    colour = _colour_bands(image)
    cmyk = image.interpretation == "cmyk"
    full = 255 if image.format == "uchar" else 65535
    if white != full or image.format not in ("uchar", "ushort"):
        colour = colour.linear(full / white, 0.5).cast("ushort")
    if image.bands > colour.bands:
        opacity = image[colour.bands]
        if image.format in ("float", "double"):
            opacity = (opacity * full).cast("ushort")
        paper = [0 if cmyk else full] * colour.bands
        colour = colour.bandjoin(opacity).flatten(background=paper, max_alpha=full)
    if cmyk:
        return colour.copy(interpretation="cmyk")
    spaces = ("b-w", "srgb") if full == 255 else ("grey16", "rgb16")
    return colour.copy(interpretation=spaces[colour.bands == 3])


def to_srgb(image: pyvips.Image) -> pyvips.Image:
    """Three 8-bit bands, through the embedded colour profile where there is one."""
    if _has_other_profile(image):
        return image.icc_transform("srgb", embedded=True, depth=8, intent="relative")
    if image.interpretation == "cmyk":
        # With no profile, the inks came from the plain formula, as Pillow and ImageJ write them.
        full = 255 if image.format == "uchar" else 65535
        blank = full - image
        rgb = (blank[0:3] * blank[3]).linear(255 / full**2, 0.5, uchar=True)
        return rgb.copy(interpretation="srgb")
    return image.colourspace("srgb")


def _colour_bands(image: pyvips.Image) -> pyvips.Image:
    count = 4 if image.interpretation == "cmyk" else 3 if image.bands >= 3 else 1
    return image if image.bands == count else image.extract_band(0, n=count)


def _has_other_profile(image: pyvips.Image) -> bool:
    """Whether a profile is embedded that fits the bands and is not sRGB already."""
    if not image.get_typeof("icc-profile-data"):
        return False
    profile = image.get("icc-profile-data")
    if profile[16:20] != {1: b"GRAY", 3: b"RGB ", 4: b"CMYK"}[image.bands]:
        return False
    # By far the most common profile, and applying it would take longer than decoding.
    return b"sRGB IEC61966-2.1" not in profile or b"linear" in profile.lower()
