"""Tests for Windows and macOS. They also pass on Linux. See wine.sh and travel.py."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.systems.programs import Instructor
from tests.systems.travel import leave


@pytest.fixture(scope="session")
def trip(tmp_path_factory):
    if given := os.environ.get("GOODFIT_TRIP"):
        return Path(given).absolute()
    if sys.platform != "linux":
        pytest.skip("needs a course from Linux in GOODFIT_TRIP: see tests/systems/travel.py")
    leave(folder := tmp_path_factory.mktemp("trip"))
    return folder


@pytest.fixture
def away(trip, tmp_path):
    """A course that was graded on Linux, and copied here without its modes and dates."""
    folder = tmp_path / "Zoë's 课程"
    return Instructor(shutil.copytree(trip / "left", folder, copy_function=shutil.copyfile))
