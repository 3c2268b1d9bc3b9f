"""Deep Zoom tiles and thumbnails for the browser. They carry no metadata."""

import math
import shutil
import tempfile
from pathlib import Path

import pyvips

from rings.images.photo import Photo, Rgb, decoding

TILE_PX = 510
OVERLAP_PX = 1
JPEG_QUALITY = 88


def write_tiles(photo: Photo, folder: Path) -> None:
    """Write `folder/<level>/<column>_<row>.jpg`, replacing the folder only once all are made.

    Level `top_level(width, height)` is the full size; each level below halves it, down to 1 px.
    """
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch, decoding():
        photo.upright_srgb().dzsave(
            str(Path(scratch, "image")),
            tile_size=TILE_PX,
            overlap=OVERLAP_PX,
            suffix=".jpg",
            Q=JPEG_QUALITY,
            keep="none",
        )
        made = Path(scratch, "image_files")
        (made / "vips-properties.xml").unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        made.rename(folder)


def top_level(width: int, height: int) -> int:
    return math.ceil(math.log2(max(width, height)))


def thumbnail_jpeg(photo: Photo, long_side_px: int = 480) -> bytes:
    return encode_jpeg(photo.read_rgb(long_side_px))


def encode_jpeg(rgb: Rgb, quality: int = JPEG_QUALITY) -> bytes:
    image = pyvips.Image.new_from_array(rgb, interpretation="srgb")
    return image.jpegsave_buffer(Q=quality, keep="none")
