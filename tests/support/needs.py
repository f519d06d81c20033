"""Programs that a developer may lack, and that CI must have."""

import os

import pytest


def needed(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
    return found
