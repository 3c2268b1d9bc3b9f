"""The published methods' figures that `latewood evaluate` does not give.

python benchmarks/methods.py stages PHOTO [--method M]...    the time of each stage
python benchmarks/methods.py wedging [--method M]...         drawn microsections with wedging rings
"""

import argparse
import itertools
import time
from pathlib import Path
from statistics import fmean

import numpy as np

from rings.detection.detector import Detector
from rings.detection.methods import CSTRD, INBD, METHODS
from rings.images.photo import Photo
from rings.scoring import score
from rings.training.drawing.disc import draw_disc
from rings.training.drawing.example import example_disc
from rings.training.drawing.stem import Wood

WEDGING_SEEDS = (9007, 9022, 9043, 9044, 9045, 9047, 9065, 9068)
"""The first from 9000 on whose microsection has a ring that wedges out. None was used in tuning."""


def stages(detector: Detector, path: Path) -> None:
    # Loads the compiled code, which all three share.
    Detector.load(method=CSTRD).detect(Photo.from_array(example_disc(size_px=400).rgb))
    marks = []

    def mark(name: str) -> None:
        marks.append((name, time.perf_counter(), time.process_time()))

    detector.detect(Photo.open(path), on_stage=mark)
    mark("")
    spans = [*itertools.pairwise(marks), (("file to rings", *marks[0][1:]), marks[-1])]
    for (name, start, cpu_start), (_, end, cpu_end) in spans:
        print(f"{name:14} {end - start:6.2f} s, {cpu_end - cpu_start:6.2f} s of CPU")


def wedging(detector: Detector) -> None:
    recalls = []
    for seed in WEDGING_SEEDS:
        drawn = draw_disc(np.random.default_rng(seed), 1500, Wood.MICROSECTION)
        wedges = int((np.diff(drawn.radii_px, axis=0).min(axis=1) < 0.01).sum())
        if not wedges:
            raise SystemExit(f"Seed {seed} no longer gives a wedging ring: choose the seeds again.")
        found = detector.detect(Photo.from_array(drawn.rgb)).ring_set
        recalls.append(score(drawn.ring_set.curves_xy(), found.curves_xy(), (1500, 1500)).mar)
        years = f"{len(found.years)} of {len(drawn.radii_px) - 1} years"
        print(f"seed {seed}: {years}, {wedges} wedging, mAR {recalls[-1]:.3f}")
    print(f"mean mAR {fmean(recalls):.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("stages", "wedging"))
    parser.add_argument("photo", type=Path, nargs="?")
    parser.add_argument("--method", choices=METHODS, action="append")
    arguments = parser.parse_args()
    for method in arguments.method or [INBD]:
        print(method)
        detector = Detector.load(method=method)
        stages(detector, arguments.photo) if arguments.what == "stages" else wedging(detector)
