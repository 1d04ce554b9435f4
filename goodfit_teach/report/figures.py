"""The numbers on the report, worked out from the students' grades alone."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from goodfit_teach.grades.totals import StudentGrade
from goodfit_teach.store.entries import CellKey
from goodfit_teach.store.marking_log import Flag
from goodfit_teach.text.times import duration
from goodfit_teach.text.wording import points

BINS = 10
# In the order in which an instructor would deal with them.
TASKS = {
    "unreadable": "Unreadable",
    "ambiguous": "More than one notebook",
    "no notebook": "No notebook",
    "partners unsettled": "Partners whose submission is not settled",
    "failed": "Grading failed",
    "stale": "Changed since grading",
    "not graded": "Not graded yet",
    "time unknown": "Time of handing in unknown",
    "remark": "Graded, with a remark",
    "flagged": "Flagged by a marker",
    "needs review": "Marks held for review",
    "needs marking": "Written answers to mark",
    "late": "Late",
    "missing": "Nothing handed in",
}


@dataclass
class Distribution:
    final: bool  # final marks, or only the automatic part
    values: list[float]
    out_of: float

    @property
    def bins(self) -> list[int]:
        """Students in each tenth. The last tenth includes full marks and extra credit."""
        tenths = Counter(
            max(0, min(BINS - 1, int(round(BINS * value / self.out_of, 9))))
            for value in self.values
        )
        return [tenths[tenth] for tenth in range(BINS)]

    @property
    def quartiles(self) -> list[float]:
        if len(self.values) == 1:
            return self.values * 3
        return statistics.quantiles(self.values, method="inclusive")

    @property
    def mean(self) -> float:
        return statistics.fmean(self.values)


@dataclass
class PassRate:
    title: str
    cell: str
    points: float
    written: bool
    outcomes: Counter[str] = field(default_factory=Counter)  # full, part, none, waiting

    @property
    def pass_rate(self) -> float | None:
        """The share with full marks, among those who have a mark for it."""
        marked = self.outcomes.total() - self.outcomes["waiting"]
        return self.outcomes["full"] / marked if marked else None


@dataclass
class MistakeTally:
    name: str
    exercise: str
    hint: str
    lecture: str
    students: list[StudentGrade] = field(default_factory=list)


@dataclass
class RubricTally:
    """How often each rubric item of one question was given, and each of the master's was missed."""

    title: str
    cell: str
    answers: int = 0  # marked with the rubric
    items: Counter[tuple[str, float, bool]] = field(default_factory=Counter)  # words, points, given


def graded(everyone: Sequence[StudentGrade]) -> list[StudentGrade]:
    return [s for s in everyone if s.autograded]


def distribution(everyone: Sequence[StudentGrade]) -> Distribution | None:
    """Gathers the final marks once most work has one, and before that the automatic marks."""
    finals = [s.total for s in everyone if s.total is not None]
    automatic = [(s, keys) for s in graded(everyone) if (keys := _automatic(s))]
    if finals and 2 * len(finals) > len(automatic):
        found = Distribution(True, finals, everyone[0].points)
    elif automatic:
        values = [sum(s.cells[key].score or 0 for key in keys) for s, keys in automatic]
        first, keys = automatic[0]
        found = Distribution(False, values, sum(first.cells[key].points for key in keys))
    else:
        return None
    return found if found.out_of else None


def _automatic(grade: StudentGrade) -> list[CellKey]:
    keys = ((mark.notebook, mark.cell) for mark in grade.marks if mark.kind != "manual")
    return [key for key in keys if key in grade.cells]


def exercises(everyone: Sequence[StudentGrade]) -> list[PassRate]:
    """Counts each exercise's outcomes, in all work that the autograder or a person has marked."""
    found: dict[CellKey, PassRate] = {}
    for grade in everyone:
        if all(cell.score is None for cell in grade.cells.values()) and not grade.autograded:
            continue
        for mark in grade.marks:
            key = mark.notebook, mark.cell
            if (cell := grade.cells.get(key)) is None or not cell.points:
                continue
            if key not in found:
                title, written = mark.title or mark.cell, mark.kind == "manual"
                found[key] = PassRate(title, mark.cell, cell.points, written)
            found[key].outcomes[cell.outcome] += 1
    return list(found.values())


def mistakes(everyone: Sequence[StudentGrade]) -> list[MistakeTally]:
    """Lists the known mistakes that were made, commonest first."""
    found: dict[tuple[str, str], MistakeTally] = {}
    for grade in graded(everyone):
        for mark in grade.marks:
            for name, hint in {f.mistake: f.message for f in mark.findings if f.mistake}.items():
                mistake = MistakeTally(name, mark.title or mark.cell, hint, mark.lecture)
                found.setdefault((mistake.exercise, name), mistake).students.append(grade)
    return sorted(found.values(), key=lambda mistake: -len(mistake.students))


def rubric_items(everyone: Sequence[StudentGrade]) -> list[RubricTally]:
    """Counts the rubric items of each question that was marked with them."""
    found: dict[CellKey, RubricTally] = {}
    for grade in everyone:
        for mark in grade.marks:
            key = mark.notebook, mark.cell
            if (cell := grade.cells.get(key)) and (cell.applied or cell.missed):
                tally = found.setdefault(key, RubricTally(mark.title, mark.cell))
                tally.answers += 1
                tally.items.update((item.words, item.points, True) for item in cell.applied)
                tally.items.update((item.words, item.points, False) for item in cell.missed)
    return list(found.values())


def sections_to_teach(made: Sequence[MistakeTally]) -> list[tuple[str, int]]:
    """Counts, for each lecture section, the students who made a mistake that it explains."""
    students: dict[str, set[str]] = defaultdict(set)
    for mistake in made:
        if mistake.lecture:
            students[mistake.lecture].update(grade.student for grade in mistake.students)
    return Counter({section: len(who) for section, who in students.items()}).most_common()


def tasks(
    everyone: Sequence[StudentGrade], flags: Mapping[tuple[str, CellKey], Flag]
) -> dict[str, list[tuple[StudentGrade, str]]]:
    """Lists who needs a person and why, by the keys of TASKS. A student may recur."""
    found: dict[str, list[tuple[StudentGrade, str]]] = {task: [] for task in TASKS}
    for grade in everyone:
        if grade.status == "missing":
            until = f"Extension until {grade.due:%Y-%m-%d %H:%M}" if grade.extended else ""
            found["missing"].append((grade, until))
        elif grade.status != "marked":
            found[grade.status].append((grade, grade.reason))
        if grade.autograded and grade.problems:
            found["remark"].append((grade, " ".join(grade.problems)))
        for cell in grade.cells:
            if flag := flags.get((grade.student, cell)):
                found["flagged"].append((grade, f"{cell[1]}, by {flag.who}. {flag.note}".strip()))
        if grade.late:
            how = f"By {duration(grade.late_by)}" if grade.late_by else "Flagged by the LMS"
            cost = f", {points(grade.percent_off)}% off" if grade.percent_off else ""
            found["late"].append((grade, f"{how}{cost}."))
    return {task: who for task, who in found.items() if who}
