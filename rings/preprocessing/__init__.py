"""Finding the disc and its pith, and unrolling it."""
