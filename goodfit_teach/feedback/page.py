"""One student's page.

It is made from their `StudentGrade` alone. It never opens the autograded
notebook or source/, so no hidden check or reference can find its way in.
"""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from markupsafe import Markup

from goodfit_teach.autograder.result import Mark
from goodfit_teach.grades.totals import CellScore, StudentGrade
from goodfit_teach.store.entries import CellKey
from goodfit_teach.text.pages import templates
from goodfit_teach.text.prose import users_prose
from goodfit_teach.text.terminal import printable
from goodfit_teach.text.times import duration


@dataclass
class MarkedCell:
    mark: Mark
    cell: CellScore  # the score that counts
    comments: list[str] = field(default_factory=list)
    answer: str = ""  # empty if an exercise above it already shows the same answer
    shares_heading: bool = False

    @property
    def title(self) -> str:
        if self.mark.title and self.shares_heading:
            return f"{self.mark.title}: {self.mark.cell.replace('_', ' ')}"
        return self.mark.title or self.mark.cell

    @property
    def outcome(self) -> str:
        failed_for_nothing = self.mark.findings and self.cell.score == self.cell.points == 0
        return "none" if failed_for_nothing else self.cell.outcome


def exercises_of(grade: StudentGrade, comments: dict[CellKey, str]) -> list[MarkedCell]:
    """Lists the graded cells in the notebook's order, and takes their comments from `comments`."""
    marks = {(mark.notebook, mark.cell): mark for mark in grade.marks}
    for key, cell in grade.cells.items():  # work that could not be graded is marked by hand
        marks.setdefault(key, Mark(*key, "manual", cell.points, None))
    headings = Counter((mark.notebook, mark.title) for mark in marks.values())
    exercises, shown = [], set()
    for key, mark in marks.items():
        cell = grade.cells.get(key) or CellScore(mark.points, mark.earned)
        places = [(mark.notebook, name) for name in (*mark.answer_cells, mark.cell)]
        own = [comments.pop(place) for place in places if place in comments]
        answer = (mark.notebook, *mark.answer_cells, mark.answer)
        shared = headings[mark.notebook, mark.title] > 1
        exercises.append(
            MarkedCell(mark, cell, own, "" if answer in shown else mark.answer, shared)
        )
        shown.add(answer)
    return exercises


class Pages:
    """Renders the pages of one assignment."""

    def __init__(self, assignment: str, lectures: Path) -> None:
        jinja = templates("goodfit_teach.feedback", lectures)
        jinja.filters |= {
            "duration": duration,
            "moment": lambda time: f"{time.day} {time:%B %Y, %H:%M %Z}",
            "prose": lambda text: Markup(users_prose(text)),
            "question": cache(lambda text: Markup(users_prose(text))),
        }
        self.template = jinja.get_template("page.html", globals={"assignment": assignment})

    def render(self, grade: StudentGrade) -> bytes:
        comments = dict(grade.comments)
        exercises = exercises_of(grade, comments)
        page = self.template.render(
            grade=grade,
            result=grade.result,
            exercises=exercises,
            waiting=[exercise for exercise in exercises if exercise.outcome == "waiting"],
            several_notebooks=len({exercise.mark.notebook for exercise in exercises}) > 1,
            other_comments=list(comments.values()),
        )
        return printable(page.replace("\r\n", "\n")).encode()
