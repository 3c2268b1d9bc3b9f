"""Options that several commands share."""

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rings.detection.detector import Detector


def add_model_options(parser: argparse.ArgumentParser, *, several_methods: bool = False) -> None:
    from rings.detection.methods import DEFAULT_METHOD, METHODS

    parser.add_argument(
        "--method",
        choices=METHODS,
        action="append" if several_methods else "store",
        help=f"default: {DEFAULT_METHOD}",
    )
    parser.add_argument("--model", type=Path, metavar="FILE", help="default: the shipped weights")
    parser.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")


def load_detector(arguments: argparse.Namespace) -> "Detector":
    from rings.detection.detector import Detector

    return Detector.load(arguments.model, arguments.device)


def add_scale_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--mm-per-px",
        type=positive_number,
        metavar="S",
        help="the scale; without one, sizes are in pixels",
    )
    parser.add_argument(
        "--last-year", type=int, metavar="Y", help="the year of the outermost ring (0 is 1 BC)"
    )


def add_innermost_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--innermost",
        choices=("pith", "year"),
        help="whether the smallest curve of another tool's file is the pith's outline or the "
        "first year's end; default: judged by its size",
    )


def positive_number(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number such as 0.17")
    return number


def point(text: str) -> tuple[float, float]:
    try:
        x, y = map(float, text.split(","))
    except ValueError:
        x = y = math.nan
    if not math.isfinite(x + y):
        raise argparse.ArgumentTypeError(f"{text!r} is not X,Y in pixels, such as 1204,1264")
    return x, y
