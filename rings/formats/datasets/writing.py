"""Write discs as a dataset in one of the layouts. No image keeps its GPS tags."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np
import pyvips

from rings.formats.csv_table import Cell, to_csv
from rings.formats.datasets.inbd import write_label_image
from rings.formats.datasets.listing import DISC_TABLE, PARTS
from rings.formats.datasets.names import file_stem, unique_names
from rings.formats.labelme import LabelmeFile, write_labelme
from rings.geometry.ringset import Points
from rings.images.photo import Photo, decoding
from rings.images.sharing import write_shareable_copy
from rings.scoring.regions import region_map

_MASK_SIDE_PX = 2000
# Wide enough that the wood's edge, which is the last boundary, stays in the picture.
_MASK_MARGIN_SHARE = 0.01


@dataclass(frozen=True)
class ExportedDisc:
    name: str
    image_path: Path
    rings: LabelmeFile
    part: str
    details: Mapping[str, Cell] = field(default_factory=dict)
    """More columns for discs.csv, such as site and tree."""


def file_names(names: Sequence[str], layout: str) -> list[str]:
    stems = map(file_stem, names)
    # UruDendro's loader cuts a name at its first hyphen.
    return unique_names(stem.replace("-", "_") if layout == "urudendro" else stem for stem in stems)


class DatasetWriter:
    """`add` each disc, under a name from `file_names`, then `finish`."""

    def __init__(self, folder: Path, layout: str) -> None:
        self._folder = folder
        self._layout = layout
        self._rows: list[dict[str, Cell]] = []

    def add(self, name: str, disc: ExportedDisc) -> None:
        """Raise RingsError, and list nothing, if the layout cannot hold the disc."""
        photo = Photo.open(disc.image_path)
        size_wh = photo.width, photo.height
        if self._layout == "labelme":
            rings_path = self._path(disc.part, f"{name}.json")
            image_path = write_shareable_copy(disc.image_path, self._path(disc.part, name))
        elif self._layout == "urudendro":
            rings_path = self._path("annotations", f"{name}.json")
            image_path = _write_png(photo, self._path("images", f"{name}.png"))
        elif self._layout == "deepcstrd":
            rings_path = self._path(disc.part, "annotations/labelme/images", f"{name}.json")
            image_path = self._path(disc.part, "images/segmented", f"{name}.png")
            _write_png(photo, image_path, disc.rings.ring_set.curves_xy()[-1:])
        else:
            rings_path = self._path("annotations", f"{name}.tiff")
            write_label_image(rings_path, disc.rings.ring_set, size_wh)
            image_path = _write_png(photo, self._path("inputimages", f"{name}.png"))
        if self._layout != "inbd":
            link = Path(os.path.relpath(image_path, rings_path.parent)).as_posix()
            write_labelme(rings_path, replace(disc.rings, image_name=link, image_size_wh=size_wh))
        x, y = disc.rings.ring_set.pith_xy
        self._rows.append(
            {
                "file": image_path.relative_to(self._folder).as_posix(),
                "disc": disc.name,
                "part": disc.part,
                "years": len(disc.rings.ring_set.years),
                "innermost": disc.rings.innermost,
                "pith_x": x,
                "pith_y": y,
                "mm_per_px": disc.rings.mm_per_px,
                "last_year": disc.rings.last_year,
                **disc.details,
            }
        )

    def finish(self) -> None:
        """Write the tables that list the discs."""
        columns = list(self._rows[0]) if self._rows else ["file"]
        self._write(DISC_TABLE, to_csv(columns, (row.values() for row in self._rows)))
        if self._layout == "urudendro":
            # Its readers expect x under cy and y under cx.
            self._write_piths("pith.csv", ["Image", "cy", "cx"], self._rows)
        for part in PARTS:
            rows = [row for row in self._rows if row["part"] == part]
            if self._layout == "deepcstrd" and rows:
                self._write_piths(f"{part}/dataset_ipol.csv", ["Imagen", "cx", "cy"], rows)
            elif self._layout == "inbd" and rows:
                images = [str(row["file"]) for row in rows]
                labels = [f"annotations/{Path(image).stem}.tiff" for image in images]
                self._write(f"{part}_inputimages.txt", "\n".join(images) + "\n")
                self._write(f"{part}_annotations.txt", "\n".join(labels) + "\n")
                self._write_piths(f"{part}_piths.csv", ["file", "cx", "cy"], rows)

    def _write_piths(self, file: str, header: list[str], rows: list[dict[str, Cell]]) -> None:
        images = [str(row["file"]) for row in rows]
        names = images if header[0] == "file" else [Path(image).stem for image in images]
        cells = (
            [name, row["pith_x"], row["pith_y"]] for name, row in zip(names, rows, strict=True)
        )
        self._write(file, to_csv(header, cells))

    def _write(self, file: str, text: str) -> None:
        self._path(file).write_bytes(text.encode())

    def _path(self, *parts: str) -> Path:
        path = self._folder.joinpath(*parts)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


def _write_png(photo: Photo, path: Path, white_outside: Sequence[Points] = ()) -> Path:
    """Upright 8-bit sRGB, which is all that the papers' loaders read."""
    with decoding():
        image = photo.upright_srgb()
        for outline_xy in white_outside:
            image = _mask(outline_xy, photo.width, photo.height).ifthenelse(image, 255)
        image.pngsave(os.fsencode(path), compression=1, filter="paeth", keep="none")
    return path


def _mask(outline_xy: Points, width: int, height: int) -> pyvips.Image:
    step = -(-max(width, height) // _MASK_SIDE_PX)
    small_xy = (outline_xy + 0.5) / step - 0.5
    mask = region_map([small_xy], (-(-height // step), -(-width // step)))
    margin_px = max(2, round(_MASK_MARGIN_SHARE * np.ptp(small_xy, axis=0).max()))
    cv2.polylines(mask, [small_xy.round().astype(np.int32)], True, (1,), 2 * margin_px)
    return pyvips.Image.new_from_array(mask).zoom(step, step).crop(0, 0, width, height)
