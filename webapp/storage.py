"""Stored files, wherever Django's storage keeps them."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(
        dir=settings.FILE_UPLOAD_TEMP_DIR, ignore_cleanup_errors=True
    ) as folder:
        yield Path(folder)


@contextmanager
def local_path(name: str) -> Iterator[Path]:
    """The file on this machine's disk, for libraries that need a path."""
    if isinstance(default_storage, FileSystemStorage):
        yield Path(default_storage.path(name))
        return
    with scratch_folder() as folder:
        with default_storage.open(name) as source, (folder / "file").open("wb") as copy:
            shutil.copyfileobj(source, copy)
        yield folder / "file"


def put(name: str, content: File) -> None:
    """Save under exactly this name, over what an earlier attempt left."""
    default_storage.delete(name)
    default_storage.save(name, content)


def delete_folder(folder: str) -> None:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    for name in folders:
        delete_folder(f"{folder}/{name}")
    for name in files:
        default_storage.delete(f"{folder}/{name}")
    default_storage.delete(folder)
