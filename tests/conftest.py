"""Fixtures for all tests."""

pytest_plugins = ["tests.fixtures.web", "tests.fixtures.browser"]
