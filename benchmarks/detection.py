"""Speed, steadiness and confidence of the default method. Accuracy is `latewood evaluate`'s job.

python benchmarks/detection.py speed PHOTO
python benchmarks/detection.py large
python benchmarks/detection.py steadiness PHOTO...
python benchmarks/detection.py confidence PHOTO     (with its Labelme file beside it)
"""

import argparse
import io
import itertools
import multiprocessing
import resource
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import numpy as np
import shapely
from PIL import Image

from rings.detection.detector import Detector
from rings.errors import NoDiscError
from rings.formats.labelme import read_labelme
from rings.images.photo import Photo
from rings.scoring import score
from rings.training.drawing.disc import draw_disc
from rings.training.drawing.stem import Wood

PAPER_TILES = 245
WRONG_PX = 3


def speed(detector: Detector, photos: list[Path]) -> None:
    stages: dict[str, list[float]] = defaultdict(list)
    for _ in range(8):
        marks = [("decoding", time.perf_counter())]
        photo = Photo.open(photos[0])
        photo.read_rgb(box_xyxy=(0, 0, 1, 1))
        detector.detect(
            photo, on_stage=lambda name, to=marks: to.append((name, time.perf_counter()))
        )
        marks.append(("", time.perf_counter()))
        for (name, start), (_, end) in itertools.pairwise(marks):
            stages[name].append(end - start)
        stages["file to rings"].append(marks[-1][1] - marks[0][1])
    for name, seconds in stages.items():
        print(f"{name:14} {median(seconds[1:]):.3f} s")
    paper_seconds = _paper_network_seconds()
    ratio = paper_seconds / median(stages["file to rings"][1:])
    print(f"The paper's network alone: {paper_seconds:.1f} s, {ratio:.0f} times as long")


def _paper_network_seconds() -> float:
    import segmentation_models_pytorch as smp
    import torch

    network, tiles = smp.Unet("resnet18", encoder_weights=None).eval(), torch.rand(7, 3, 256, 256)
    with torch.inference_mode():
        network(tiles)
        start = time.perf_counter()
        for _ in range(PAPER_TILES // len(tiles)):
            network(tiles)
    return time.perf_counter() - start


def large(detector: Detector, _: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        # Drawn in another process, so that the peak memory here is detection's alone.
        drawing = multiprocessing.get_context("spawn").Process(target=_draw_large, args=[folder])
        drawing.start()
        drawing.join()
        truth, start = np.load(f"{folder}/truth.npy"), time.perf_counter()
        found = detector.detect(Photo.open(f"{folder}/disc.jpg")).ring_set.curves_xy()
    seconds = time.perf_counter() - start
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    widths_px = np.hypot(*np.diff(truth, axis=0).T).mean(axis=0)
    print(f"Drawn: 300 years, {widths_px.min():.1f} to {widths_px.max():.1f} px wide")
    f1 = score(list(truth), found, (8000, 8000)).f1
    print(f"{len(found) - 1} years, F1 {f1:.3f}, {seconds:.1f} s, {peak_gb:.2f} GB")


def _draw_large(folder: str) -> None:
    disc = draw_disc(np.random.default_rng(1), 8000, Wood.FIR, 300)
    Image.fromarray(disc.rgb).save(f"{folder}/disc.jpg", quality=90)
    np.save(f"{folder}/truth.npy", disc.ring_set.curves_xy())


def steadiness(detector: Detector, photos: list[Path]) -> None:
    print(f"{'':20} as is, turned, mirrored, halved, recompressed")
    spreads = []
    for path in photos:
        image, squeezed = Image.fromarray(Photo.open(path).read_rgb()), io.BytesIO()
        image.save(squeezed, "JPEG", quality=70)
        turned = image.transpose(Image.Transpose.ROTATE_90)
        mirrored = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        versions = image, turned, mirrored, image.reduce(2), Image.open(squeezed)
        counts = [_count(detector, np.asarray(version)) for version in versions]
        spreads.append(abs(np.subtract(counts[1:], counts[0])))
        print(f"{path.stem:20}", *counts, flush=True)
    for within in 0, 1:
        shares = (np.array(spreads) <= within).mean(axis=0)
        print(f"{f'within {within}':20}", *(f"{share:.0%}" for share in shares))


def _count(detector: Detector, rgb: np.ndarray) -> int:
    try:
        return len(detector.detect(Photo.from_array(rgb)).ring_set.years)
    except NoDiscError:
        return 0


def confidence(detector: Detector, photos: list[Path]) -> None:
    for path in photos:
        truth = read_labelme(path.with_suffix(".json")).ring_set.curves_xy()
        edges = np.concatenate([np.stack([xy, np.roll(xy, 1, axis=0)], axis=1) for xy in truth])
        tree = shapely.STRtree(shapely.linestrings(edges))
        boundaries = detector.detect(Photo.open(path)).ring_set.boundaries
        points = shapely.points(np.concatenate([each.points_xy for each in boundaries]))
        wrong = tree.query_nearest(points, all_matches=False, return_distance=True)[1] > WRONG_PX
        lengths = np.concatenate(
            [np.hypot(*(each.points_xy - np.roll(each.points_xy, -1, 0)).T) for each in boundaries]
        )
        order = np.argsort(np.concatenate([each.confidence for each in boundaries]))
        doubted = order[np.cumsum(lengths[order]) <= lengths.sum() / 10]
        wrong_px = lengths * wrong
        print(
            f"{path.stem}: {wrong_px.sum() / lengths.sum():.1%} of the length is wrong; the least "
            f"confident tenth holds {wrong_px[doubted].sum() / wrong_px.sum():.0%} of that"
        )


if __name__ == "__main__":
    benchmarks = {each.__name__: each for each in (speed, large, steadiness, confidence)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("photos", type=Path, nargs="*")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    benchmarks[arguments.benchmark](
        Detector.load(arguments.model, arguments.device), arguments.photos
    )
