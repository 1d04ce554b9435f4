"""What a student waits for: the import, and each visible check."""

import io
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from statistics import median

from benchmarks.commands import seconds
from benchmarks.tables import duration
from goodfit import check
from goodfit_teach.notebooks.master import Role
from goodfit_teach.store.course import Course
from goodfit_teach.store.masters import load_master

ROOT = Path(__file__).parent.parent


def start_up(folder: Path) -> Iterator[list[str]]:
    for name, command in {
        "Python, doing nothing": "python -c pass",
        "`goodfit --help`": "goodfit --help",
        "`import numpy`": "python -c __import__('numpy')",
        "`import goodfit`": "python -c __import__('goodfit')",
    }.items():
        yield [name, duration(median(seconds((folder, command)) for _ in range(3)))]


def checks(course: Course) -> Iterator[list[str]]:
    """The first call of each check, on the worked answer, in a new process for each assignment."""
    for assignment in course.assignments():
        cells = [
            (slot.exercise, slot.full["source"])
            for notebook in load_master(course, assignment).notebooks
            for slot in notebook.having(Role.SETUP, Role.GIVEN, Role.ANSWER, Role.CHECK)
            if not slot.prose
        ]
        command = [sys.executable, "-c", TIME_CHECKS]
        printed = subprocess.check_output(
            command, input=json.dumps(cells), cwd=course.solution(assignment), encoding="utf-8"
        )
        for exercise, took in json.loads(printed).items():
            yield [assignment, f"`check({exercise})`", duration(took)]


TIME_CHECKS = f"""
import sys
sys.path.insert(0, {str(ROOT)!r})
from benchmarks.student import time_checks
time_checks()
"""


def time_checks() -> None:
    notebook, times = vars(sys.modules["__main__"]), {}
    with redirect_stdout(io.StringIO()):
        for exercise, source in json.load(sys.stdin):
            if not exercise:
                exec(source, notebook)
                continue
            with redirect_stderr(io.StringIO()) as complaint:
                began = time.perf_counter()
                check(notebook[exercise])
                times[exercise] = time.perf_counter() - began
            if complaint.getvalue():
                raise RuntimeError(f"the worked answer fails: {complaint.getvalue()}")
    print(json.dumps(times))
