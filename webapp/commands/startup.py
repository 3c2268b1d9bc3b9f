"""What the commands that work on a data folder share."""

import argparse
import os
from pathlib import Path

from rings.errors import RingsError


def add_data_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data",
        type=Path,
        metavar="DIR",
        help="the folder for the database and images (default: LATEWOOD_DATA, or ~/latewood-data)",
    )


def start_django(arguments: argparse.Namespace) -> Path:
    """Bring the database up to date, and say where the data folder is."""
    import django
    from django.conf import settings
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import call_command
    from django.db import OperationalError, connection

    if arguments.data:
        os.environ["LATEWOOD_DATA"] = str(arguments.data.expanduser().resolve())
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    try:
        django.setup()
        call_command("migrate", verbosity=0, skip_checks=True)
    except (ImproperlyConfigured, OperationalError, OSError) as error:
        raise RingsError(f"Latewood cannot start: {str(error).splitlines()[0]}") from error
    connection.close()
    return settings.DATA_DIR
