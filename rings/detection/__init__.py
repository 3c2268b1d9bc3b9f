"""From a photo to rings."""
