"""Detect a drawn disc at set-up, so that the first real one does not wait for compilation."""

from rings.detection.detector import Detector
from rings.images.photo import Photo
from rings.training.drawing.example import example_disc

if __name__ == "__main__":
    Detector.load().detect(Photo.from_array(example_disc().rgb))
