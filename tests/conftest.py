"""Fixtures and rules for the whole suite."""

import os
from pathlib import Path

import pytest

pytest_plugins = ["tests.fixtures.web", "tests.fixtures.browser"]

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared_path(name):
    if not (SHARED / name).exists():
        pytest.skip(f"needs ../shared/{name}: real data, which is not part of the repository")
    return SHARED / name


@pytest.fixture(scope="session")
def real_discs():
    """The folder of real photos: traced/, counted/, untraced/ and discs.csv."""
    return shared_path("discs")


@pytest.fixture(scope="session")
def real_formats():
    """The folder of files that other programs wrote."""
    return shared_path("formats")


@pytest.fixture(scope="session")
def reference_scorer():
    """A scoring script that was written independently of `rings.scoring`."""
    return shared_path("tools/score_rings.py")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """CI has everything but a GPU, so there any other skip is a test that went missing."""
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("gpu"):
        report.outcome = "failed"
        report.longrepr = f"Only GPU tests may skip in CI. {report.longrepr}"
    return report
