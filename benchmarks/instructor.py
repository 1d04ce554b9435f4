"""What an instructor waits for: each command, and each page that it writes or serves."""

import json
import time
from datetime import datetime
from pathlib import Path

from benchmarks import pages
from benchmarks.commands import SCRIPTS, seconds
from benchmarks.tables import Times
from goodfit_teach.demo import blackboard
from goodfit_teach.demo.run import SETTINGS
from goodfit_teach.demo.submissions import made_up_submissions
from goodfit_teach.marking.session import Session
from goodfit_teach.store.course import Course
from goodfit_teach.store.term_settings import SETTINGS_FILE
from tests.browser import jupyterlab

DUE = datetime(2026, 3, 2, 23, 59)


def setting_up(folder: Path, assignment: str) -> Times:
    """The commands that no class's size affects. They leave a course in `folder`/course."""
    course = folder / "course"
    yield "`init`", seconds((folder, "goodfit init course"))
    yield from _each(
        course,
        {
            "`build ID`": f"build {assignment}",
            "`handout`": "handout ../handout.zip",
            "`slides`": "slides ../slides",
            "`quiz`": "quiz ../exam",
            "`update`": "update",
            "`update --new-term`": "update --new-term ../next",
        },
    )
    written = {"A lecture's slides": "slides/*.html", "An exam's key": "exam/key.html"}
    yield from pages.files(folder, written)
    began = time.perf_counter()
    with jupyterlab(course, [SCRIPTS / "goodfit", "lab"]):
        yield "`lab`, until it serves", time.perf_counter() - began
    yield "`demo`", seconds((folder, "goodfit demo demo"))


def commands(course: Course, assignment: str, size: int, seed: int) -> Times:
    """Takes a made-up class, whose work comes as an LMS's download, from roster to report."""
    submissions = list(made_up_submissions(course, assignment, size, seed))
    students = [submission.student for submission in submissions]
    (course.root / SETTINGS_FILE).write_text(SETTINGS, encoding="utf-8")
    (course.root / "lms.csv").write_bytes(blackboard.grade_sheet(students, assignment))
    (course.root / "lms.zip").write_bytes(blackboard.download(submissions, assignment, DUE))
    yield from _each(
        course.root,
        {
            "`roster`": "roster lms.csv",
            "`release`": f"release {assignment}",
            "`due`": f"due {assignment} {DUE:%Y-%m-%d %H:%M}",
            "`extend`": f"extend {assignment} {students[8]} --days 2",
            "`collect`, from a zip": f"collect {assignment} lms.zip",
            "`received`": f"received {assignment} {DUE:%Y-%m-%dT%H:%M} {students[7]}",
            "`grade`": f"grade {assignment}",
            "`grade`, nothing changed": f"grade {assignment}",
            "`partners`": f"partners {assignment} {students[10]} {students[11]}",
            "`mark --split`": f"mark {assignment} --split 4 --out packs",
        },
    )
    yield from pages.marking(course, assignment)
    (course.root / "marks.json").write_text(_all_marks(course, assignment), encoding="utf-8")
    yield from _each(
        course.root,
        {
            "`mark --import`": f"mark {assignment} --import marks.json",
            "`review`": f"review {assignment}",
            "`feedback`": f"feedback {assignment}",
            "`export`": "export marks.csv",
            "`export --into`": "export upload.csv --into lms.csv",
            "`report`": f"report {assignment}",
        },
    )
    written = {
        "A marker's pack": "packs/*.html",
        "The report": "reports/*.html",
        "A student's feedback": "feedback/*/*/*.html",
    }
    yield from pages.files(course.root, written)


def _each(folder: Path, commands: dict[str, str]) -> Times:
    for name, words in commands.items():
        yield name, seconds((folder, f"goodfit {words}"))


def _all_marks(course: Course, assignment: str) -> str:
    """Returns a marker's file that gives one point to each written answer."""
    session = Session(course, assignment)
    mark = {"kind": "mark", "before": None, "after": {"applied": None, "adjust": 1}}
    changes = [
        {"question": question["id"], "subject": alias, "points": question["points"]}
        | {"answer": question["rows"][alias]["answer"], "origin": "benchmark", "serial": 1, **mark}
        for question in session.overview()["questions"]
        for alias in (question["order"] if question["byHand"] else ())
    ]
    return json.dumps({"course": session.id, "assignment": assignment, "changes": changes})
