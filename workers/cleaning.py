"""Removing the files of what was deleted for good."""

from webapp.jobs.running import Attempt
from webapp.storage import delete_folder


def delete_files(attempt: Attempt) -> None:
    folders = attempt.job.arguments["folders"]
    for index, folder in enumerate(folders):
        attempt.report("Deleting files", index / len(folders))
        delete_folder(folder)
    with attempt.finishing() as result:
        result["deleted"] = len(folders)
