"""Folders of discs with their rings: Labelme, and the UruDendro, DeepCS-TRD and INBD layouts."""
