"""Score detection against traced or counted discs.

DATASET is a folder of images with Labelme files, or in the UruDendro, DeepCS-TRD or INBD layout.
A discs.csv in it (file, years, pith_x, pith_y) adds discs of which only those are known. The
detector is given nothing but the photo. With several methods, or --method all, a table that
compares them comes last.
"""

import argparse
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING

from rings.cli import options
from rings.errors import RingsError

if TYPE_CHECKING:
    from rings.detection.detector import Detector
    from rings.formats.datasets.listing import Entry
    from rings.scoring.evaluation import DiscResult


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path, metavar="DATASET")
    parser.add_argument(
        "--only",
        action="append",
        metavar="PATTERN",
        help="keep the discs whose name or path matches, such as 'F02*'; may be repeated",
    )
    parser.add_argument("--part", choices=("train", "val", "test"), help="keep one part of a split")
    options.add_model_options(parser, several_methods=True)
    options.add_innermost_option(parser)
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--detected",
        type=Path,
        metavar="DIR",
        help="score the Labelme files in DIR, from any tool, instead of detecting",
    )
    source.add_argument("--out", type=Path, metavar="DIR", help="keep the rings and overlays here")
    parser.add_argument("--csv", action="store_true", help="print the rows as CSV")


def run(arguments: argparse.Namespace) -> int:
    from rings.scoring import report

    entries = _chosen_entries(arguments)
    if arguments.detected and not arguments.detected.is_dir():
        raise RingsError(f"{arguments.detected} is not a folder.")
    detectors = {"": None} if arguments.detected else options.load_detectors(arguments)
    by_method = {}
    for method, detector in detectors.items():
        out = arguments.out / method if arguments.out and len(detectors) > 1 else arguments.out
        by_method[method] = _results(arguments, entries, detector, out)
    if len(by_method) > 1:
        table = report.comparison_as_csv if arguments.csv else report.comparison_as_text
        sys.stdout.write(table(by_method))
    elif results := by_method[method]:
        sys.stdout.write(report.as_csv(results) if arguments.csv else report.as_text(results))
    return int(any(len(each) < len(entries) for each in by_method.values()))


def _results(
    arguments: argparse.Namespace,
    entries: list["Entry"],
    detector: "Detector | None",
    out: Path | None,
) -> list["DiscResult"]:
    from tqdm import tqdm

    from rings.formats.datasets.reading import read_disc
    from rings.scoring.evaluation import evaluate_detector, evaluate_file

    results = []
    for entry in tqdm(entries, unit="disc", disable=None, leave=False):
        try:
            with tempfile.TemporaryDirectory() as scratch:
                truth = read_disc(entry, Path(scratch), arguments.innermost)
                if detector is None:
                    result = evaluate_file(truth, arguments.detected / f"{entry.name}.json")
                else:
                    result = evaluate_detector(truth, detector, out)
        except RingsError as error:
            tqdm.write(f"{entry.name} is not scored: {error}", file=sys.stderr)
            continue
        if result.failure:
            tqdm.write(f"{entry.name} counts as no rings: {result.failure}", file=sys.stderr)
        results.append(result)
    return results


def _chosen_entries(arguments: argparse.Namespace) -> list["Entry"]:
    from rings.formats.datasets.listing import list_dataset

    listing = list_dataset(arguments.dataset)
    for skipped in listing.skipped:
        if skipped.held_rings:
            print(f"{skipped.file} is not scored: {skipped.reason}", file=sys.stderr)
    entries = [
        entry
        for entry in listing.entries
        if arguments.part in (None, entry.part)
        and any(
            fnmatch(text, pattern)
            for pattern in arguments.only or ["*"]
            for text in (entry.name, entry.file)
        )
    ]
    if not entries:
        which = "that match" if listing.entries else "with rings, a count or a pith"
        raise RingsError(f"{arguments.dataset} holds no discs {which}.")
    return entries
