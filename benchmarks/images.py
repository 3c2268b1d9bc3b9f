"""Time reading and tiling photos and scans, each in a process of its own.

python benchmarks/images.py [--gigapixel]
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import pyvips

from rings.images.photo import Photo
from rings.images.tiles import write_tiles
from rings.training.drawing.example import example_disc

CASES = {"10 MP JPEG": ("a.jpg", 3200, 3200), "252 MP 16-bit TIFF": ("b.tif", 18_000, 14_000)}
GIGAPIXEL = {"1 gigapixel TIFF": ("c.tif", 32_000, 32_000)}


def write_case(path: Path, width: int, height: int, deep: bool) -> None:
    rgb = example_disc(size_px=1600).rgb
    image = pyvips.Image.new_from_array(np.ascontiguousarray(rgb), interpretation="srgb")
    image = image.replicate(width // image.width + 1, height // image.height + 1)
    image = image.crop(0, 0, width, height)
    image = image.colourspace("rgb16") if deep else image
    image.write_to_file(path, **({"Q": 92} if path.suffix == ".jpg" else {"bigtiff": True}))


def read_as_the_detector_does(path: Path) -> None:
    photo = Photo.open(path)
    photo.read_rgb(1024)
    photo.read_rgb(2000, (photo.width // 20, photo.height // 20, photo.width, photo.height))


def tile(path: Path) -> None:
    write_tiles(Photo.open(path), path.with_suffix(""))


def timed(work, path: Path, repeats: int) -> str:
    runs = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        work(path)
        runs.append((time.perf_counter() - wall, time.process_time() - cpu))
    wall, cpu = min(runs)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{wall:6.2f} s, {cpu:6.2f} s of CPU, {peak_mb:5.0f} MB at the peak"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigapixel", action="store_true", help="needs 4 GB of disk")
    cases = CASES | GIGAPIXEL if parser.parse_args().gigapixel else CASES
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name, (file, width, height) in cases.items():
            with tempfile.TemporaryDirectory() as scratch:
                path = Path(scratch, file)
                pool.apply(write_case, (path, width, height, "16-bit" in name))
                print(f"{name}, {path.stat().st_size / 1e6:,.0f} MB")
                for label, work in (("two reads", read_as_the_detector_does), ("tiles", tile)):
                    repeats = 5 if width < 5000 else 1
                    print(f"  {label:10}", pool.apply(timed, (work, path, repeats)), flush=True)


if __name__ == "__main__":
    main()
