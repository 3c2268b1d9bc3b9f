"""Drawn discs whose rings are known exactly. Unrolled arrays are (angles, radii)."""
