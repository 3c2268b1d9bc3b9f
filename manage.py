#!/usr/bin/env python
"""Django's commands, on the checkout's own data folder unless LATEWOOD_DATA names another."""

import os
import sys
from pathlib import Path

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("LATEWOOD_DATA", str(Path(__file__).resolve().parent / "data"))
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
    execute_from_command_line(sys.argv)
