"""A student who takes in handouts."""

import subprocess
import sys
import zipfile

from tests.cycle.commands import run


def hand_out(course, home, *options):
    """Returns what the instructor and then the student were told."""
    said = run(course.root, "goodfit", "handout", "week.zip", *options)
    with zipfile.ZipFile(course.root / "week.zip") as archive:
        archive.extractall(home.parent)
    command = [sys.executable, "-m", "goodfit.handout"]
    return said + subprocess.check_output(command, cwd=home, encoding="utf-8")
