"""How many gestures a scripted corrector needs, in Chromium, to reach a traced disc's rings.

    python -m benchmarks.editor.gestures ../shared/discs/traced/C14C.json [--model FILE]

The figures only count for a disc that the model was not trained on.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from benchmarks.editor.corrector import Corrector
from benchmarks.editor.harness import bench
from rings.detection.detector import Detector
from rings.formats.labelme import read_labelme
from rings.geometry.ringset import RingSet
from rings.images.photo import Photo
from rings.scoring import score
from webapp.annotations.detections import save_boundary_map, store_detection

GOAL_MAR = 0.93
GESTURES_FROM_DETECTION = 6
GESTURES_A_RING_FROM_NOTHING = 1.5


def correct(editor, true_curves, shape_hw, seed, limit):
    """The number of gestures made, and the score before the first and after the last."""
    corrector = Corrector(true_curves, tuple(true_curves[0].mean(axis=0)), seed)
    scores = []
    while True:
        curves = [each.points_xy for each in editor.ring_set.boundaries]
        scores.append(score(true_curves, curves, shape_hw))
        if reached(scores[-1]) or len(scores) > limit:
            return len(scores) - 1, scores[0], scores[-1]
        gesture = corrector.next_gesture(curves)
        editor.look_at(gesture.from_xy or gesture.to_xy, 1)
        if gesture.kind == "click":
            editor.click(gesture.to_xy)
        elif gesture.kind == "delete":
            editor.point_at(gesture.from_xy)
            editor.press("Delete")
        else:
            editor.drag(gesture.from_xy, gesture.to_xy)


def reached(result):
    return result.f1 == 1 and result.mar >= GOAL_MAR


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("truth", type=Path, help="a Labelme file, beside its .jpg")
    parser.add_argument("--model", type=Path, help="by default the shipped one")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()

    true_curves = read_labelme(arguments.truth).ring_set.curves_xy()
    image = arguments.truth.with_suffix(".jpg")
    photo = Photo.open(image)
    detection = Detector.load(arguments.model).detect(photo)
    bare = replace(detection, ring_set=RingSet(detection.ring_set.pith_xy, (), ()), candidates=())
    starts = {
        "the detection": (detection, GESTURES_FROM_DETECTION),
        "no rings": (bare, int(GESTURES_A_RING_FROM_NOTHING * len(true_curves))),
    }
    print(f"{image.stem}, {len(true_curves)} boundaries, model {detection.model}")
    with bench() as on:
        disc = on.add_disc(image, detection)
        boundary_map = save_boundary_map(disc, detection.draw_boundary_map())
        for name, (start, target) in starts.items():
            store_detection(disc, start, boundary_map=boundary_map)
            for seed in range(arguments.seeds):
                with on.editor(disc) as editor:
                    shape_hw = photo.height, photo.width
                    count, first, last = correct(editor, true_curves, shape_hw, seed, 3 * target)
                disc.drafts.all().delete()
                print(
                    f"From {name}, seed {seed}: F1 {first.f1:.2f}, mAR {first.mar:.3f} -> "
                    f"F1 {last.f1:.2f}, mAR {last.mar:.3f} in {count} gestures (target {target}"
                    f"{'' if reached(last) and count <= target else ', MISSED'})",
                    flush=True,
                )


if __name__ == "__main__":
    main()
