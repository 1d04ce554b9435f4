"""Takes a made-up class through one assignment, by the commands that an instructor would type."""

import random
import shlex
from collections.abc import Callable, Sequence
from contextlib import chdir
from datetime import datetime, timedelta
from pathlib import Path

from goodfit.files import write_atomically
from goodfit_teach.authoring.layout import lay_out
from goodfit_teach.demo import blackboard
from goodfit_teach.demo.submissions import made_up_submissions
from goodfit_teach.errors import CourseError
from goodfit_teach.grades.editing import editing
from goodfit_teach.grades.totals import load_grades
from goodfit_teach.sandbox.guest.confinement import unavailable
from goodfit_teach.store.course import Course
from goodfit_teach.store.entries import Given
from goodfit_teach.store.term_settings import SETTINGS_FILE
from goodfit_teach.text.terminal import say

ASSIGNMENT = "a3_dropout"
LEFT_TO_MARK = 3
SETTINGS = """\
timezone = "America/Chicago"

[late]
grace_minutes = 15
percent_per_day = 10
cutoff_days = 5
"""


def demo(folder: Path, size: int, run: Callable[[Sequence[str]], object]) -> None:
    """Runs the demo in `folder`. `run` runs a goodfit command in the working directory."""

    def goodfit(*arguments: str) -> None:
        say(f"\n$ goodfit {shlex.join(arguments)}")
        run(arguments)

    if cause := unavailable():
        raise CourseError(
            f"The demo grades a class, which this system cannot do: {cause}. Run it on another, "
            "such as WSL 2 on Windows. To teach from here, run `goodfit init DIR`."
        )
    course = lay_out(folder)
    say(f"Laid out a course in {course.root}. Its {size} students and their work are made up.")
    due = (datetime.now() - timedelta(days=7)).replace(hour=23, minute=59, second=0)
    submissions = list(made_up_submissions(course, ASSIGNMENT, size))
    students = [submission.student for submission in submissions]
    for name, content in {
        SETTINGS_FILE: SETTINGS.encode(),
        "lms/grades.csv": blackboard.grade_sheet(students, ASSIGNMENT),
        "lms/download.zip": blackboard.download(submissions, ASSIGNMENT, due),
    }.items():
        write_atomically(course.root / name, content)

    with chdir(course.root):
        goodfit("roster", "lms/grades.csv")
        goodfit("release", ASSIGNMENT, "--due", f"{due:%Y-%m-%d %H:%M}")
        goodfit("extend", ASSIGNMENT, students[8], "--days", "2")
        goodfit("collect", ASSIGNMENT, "lms/download.zip")
        goodfit("grade", ASSIGNMENT)
        _mark_written_answers(course)
        say("\nYou would now mark the written answers. Most get made-up marks here.")
        goodfit("feedback", ASSIGNMENT)
        goodfit("export", "marks.csv")
        goodfit("export", "lms/upload.csv", "--into", "lms/grades.csv")
        goodfit("report", ASSIGNMENT)
    say(f"\nOpen the report: {(course.root / 'reports' / f'{ASSIGNMENT}.html').as_uri()}")
    page = course.feedback(students[0], ASSIGNMENT) / f"{ASSIGNMENT}.html"
    say(f"A student's feedback: {page.as_uri()}")
    say(f"To mark the rest, run `goodfit mark {ASSIGNMENT}` in {course.root}.")


def _mark_written_answers(course: Course) -> None:
    everyone = load_grades(course, ASSIGNMENT).values()
    waiting = [grade for grade in everyone if grade.status == "needs marking"]
    with editing(course, ASSIGNMENT) as edit:
        for grade in waiting[:-LEFT_TO_MARK]:
            for key, cell in grade.cells.items():
                if cell.score is None:
                    share = random.Random(f"{grade.student} {key[1]}").choice([0.5, 1, 1])
                    given = Given(share * cell.points)
                    edit.book.enter(grade.student, "mark", key, given, who="the demo")
