"""Each student's status and total on an assignment. All that shows a mark takes it from here."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Literal

from goodfit_teach.autograder.result import Mark, Result
from goodfit_teach.notebooks.reading import TIMESTAMP, Status
from goodfit_teach.store.attempts import handed_in
from goodfit_teach.store.course import Course
from goodfit_teach.store.deadlines import Deadline
from goodfit_teach.store.digests import checks_digest, files_digest, work_digest
from goodfit_teach.store.entries import CellKey, Held
from goodfit_teach.store.lookups import load_deadline, load_markbook
from goodfit_teach.store.markbook import Markbook, Place
from goodfit_teach.store.rubrics import Rubric, RubricItem, rubric_score
from goodfit_teach.store.term_settings import whole_minutes

GradeStatus = Literal[
    "missing",
    "not graded",
    "stale",  # the submission, the checks or the reference changed since it was graded
    Status,  # but never "graded": why the autograder could not mark it
    "needs review",  # a person's mark no longer fits the answer or the points
    "needs marking",
    "time unknown",  # the late policy needs to know when it was handed in
    "partners unsettled",  # the instructor must say which submission counts
    "incomplete",  # of a term total, until every assignment in it has a mark
    "marked",
]
PERSONAL = ("student", "first_name", "last_name", "email")  # all else is shared by partners


@dataclass(frozen=True)
class CellScore:
    points: float
    score: float | None  # with extra credit; None while it waits for a person
    by_hand: bool = False
    applied: tuple[RubricItem, ...] = ()  # the rubric items that the marker gave it
    missed: tuple[RubricItem, ...] = ()  # the master's other items, if it lost points by the rubric
    adjustment: float = 0  # what the marker added to the items' points, or took from them

    @property
    def outcome(self) -> Literal["full", "part", "none", "waiting"]:
        if self.score is None:
            return "waiting"
        return "full" if self.score >= self.points else "part" if self.score > 0 else "none"


@dataclass
class StudentGrade:
    student: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    status: GradeStatus = "missing"
    reason: str = ""  # for any status but "marked": why, in a sentence for the instructor
    result: Result | None = None  # only if it is up to date
    problems: list[str] = field(default_factory=list)  # why a person should look at it
    cells: dict[CellKey, CellScore] = field(default_factory=dict)  # empty without a result
    comments: dict[CellKey, str] = field(default_factory=dict)  # by people, on answer cells
    held: dict[Place, Held] = field(default_factory=dict)
    points: float = 0  # the most that the assignment can earn
    submitted: datetime | None = None  # in the course's zone, as is `due`
    due: datetime | None = None  # with this student's extension
    extended: bool = False
    late: bool = False  # beyond the grace period, or so flagged by the LMS
    late_by: timedelta | None = None  # None if it is not late, or nobody knows by how much
    percent_off: float = 0
    needs_time: bool = False  # the late policy cannot decide without it
    partners: dict[str, str] = field(default_factory=dict)  # the others' names, by id
    work_of: str = ""  # with partners: whose submission this is the grade of

    @property
    def from_partner(self) -> bool:
        """Whether the work to grade and mark is under another student's id."""
        return self.work_of not in ("", self.student)

    @property
    def marks(self) -> list[Mark]:
        """What the autograder found in each cell, if its result is up to date."""
        return self.result.marks if self.result else []

    @property
    def autograded(self) -> bool:
        """Whether the result is up to date, and the autograder could mark the work."""
        return self.result is not None and self.result.status == "graded"

    @property
    def overdue(self) -> bool:
        return self.due is None or self.due < datetime.now(UTC)

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip() or self.student

    @property
    def earned(self) -> float:
        """The points so far, before the late policy."""
        return round(sum(cell.score or 0 for cell in self.cells.values()), 4)

    @property
    def penalty(self) -> float:
        """What the late policy takes from the points so far."""
        earned = max(self.earned, 0)
        share = min(earned, round(earned * self.percent_off / 100, 2))
        return earned if self.percent_off == 100 else share

    @property
    def total(self) -> float | None:
        """The final mark. Work that is not fully marked has none: it is not a zero."""
        return round(self.earned - self.penalty, 4) if self.status == "marked" else None

    def penalty_by_notebook(self) -> dict[str, float]:
        """Shares out the penalty, as nbgrader keeps it, in proportion to the points earned."""
        earned: dict[str, float] = defaultdict(float)
        if self.penalty:
            for (notebook, _), cell in self.cells.items():
                earned[notebook] += cell.score or 0
        return {name: self.penalty * (score / self.earned) for name, score in earned.items()}


def load_grades(
    course: Course, assignment: str, students: Collection[str] | None = None
) -> dict[str, StudentGrade]:
    """Reads the grades of the whole class, or of `students`, in order of id. Writes nothing."""
    grades = grades_in(load_markbook(course, assignment, students))
    asked = set(grades if students is None else students)
    return {student: grade for student, grade in grades.items() if student in asked}


def load_penalized(
    course: Course, assignment: str, students: Collection[str] | None = None
) -> dict[str, StudentGrade]:
    """Reads only the grades that the late policy lowers, which is quicker in a large class."""
    deadline = load_deadline(course, assignment)
    if not (deadline.due and deadline.policy.deducts):
        return {}
    grades = [StudentGrade(student) for student in students or course.submitters(assignment)]
    for grade in grades:
        grade.due = deadline.due_for(grade.student)
        _add_lateness(grade, course, deadline, [grade.student])
    late = [grade.student for grade in grades if grade.percent_off]
    return load_grades(course, assignment, late) if late else {}


def grades_in(book: Markbook) -> dict[str, StudentGrade]:
    """Computes the grade of everyone who is on the roster or has submitted, and is not dropped."""
    course, assignment, deadline = book.course, book.assignment, book.deadline
    students = book.students
    if students is None:
        students = book.rows.students.keys() | course.submitters(assignment)
    checks = cache(lambda: checks_digest(course, assignment))
    everyone = {}
    for student in sorted(set(students) - book.dropped):
        row = book.rows.students.get(student, {})
        details = (row.get(column) or "" for column in ("first_name", "last_name", "email"))
        grade = everyone[student] = StudentGrade(student)
        grade.first_name, grade.last_name, grade.email = details
        grade.points = round(sum(book.points.values()), 4)
        together = book.partners[student].students if student in book.partners else (student,)
        if deadline.due:  # One piece of work has one due date, which is the latest.
            grade.due = deadline.local(max(filter(None, map(deadline.due_for, together))))
        grade.extended = any(map(deadline.extra_time, together))
        if student not in book.partners:
            _add_work(grade, book, checks, [student])
    for partners in {book.partners[student] for student in everyone.keys() & book.partners.keys()}:
        _share(book, checks, [everyone[s] for s in partners.students if s in everyone])
    return everyone


def final_mark(grade: StudentGrade, missing_as_zero: bool) -> float | None:
    """Returns the mark to export: the total, or 0 if asked for work that is absent and overdue."""
    return 0 if missing_as_zero and grade.status == "missing" and grade.overdue else grade.total


def _share(book: Markbook, checks: Callable[[], str], grades: list[StudentGrade]) -> None:
    """Gives all partners the grade of the one submission that counts."""
    assignment, work = book.assignment, book.shared_work(grades[0].student)
    shared = replace(grades[0], student=work.owner or "", work_of=work.owner or "")
    if work.owner:
        _add_work(shared, book, checks, work.copies)
    elif work.rivals:
        shared.status = "partners unsettled"
        shared.reason = (
            f"The submissions of the partners {' and '.join(work.rivals)} differ, or were marked "
            f"separately. Choose one with `goodfit partners {assignment} STUDENT --use`."
        )
    elif work.dropped:
        old, new = (book.course.submitted(s, assignment) for s in (work.dropped, grades[0].student))
        shared.status = "partners unsettled"
        shared.reason = (
            f"{work.dropped} handed in for the partners, and was dropped. "
            f"Copy the folder `{old}` to `{new}`, and grade and mark it there."
        )
    else:
        shared.reason = "Nothing was collected."
    for grade in grades:
        own = {name: getattr(grade, name) for name in PERSONAL}
        vars(grade).update(vars(shared) | own)
        grade.held = shared.held if grade.student == work.owner else {}  # to be reviewed once
    for grade in grades:
        grade.partners = {other.student: other.name for other in grades if other is not grade}


def _add_work(
    grade: StudentGrade, book: Markbook, checks: Callable[[], str], copies: Sequence[str]
) -> None:
    """Fills in the grade of the student's own submission, which each of `copies` handed in."""
    course, assignment, student = book.course, book.assignment, grade.student
    graded = student in book.rows.submissions
    if course.submitted(student, assignment).is_dir():
        _add_lateness(grade, course, book.deadline, copies)
        grade.result = _current_result(book, student, checks()) if graded else None
        if grade.result:
            _add_marks(grade, grade.result, book)
        else:
            cause = "The submission or the checks changed since grading. " if graded else ""
            grade.status = "stale" if graded else "not graded"
            grade.reason = f"{cause}Run `goodfit grade {assignment}`."
    elif graded:
        grade.status = "stale"
        grade.reason = "It was graded, but its folder in submitted/ is gone."
    else:
        grade.reason = "Nothing was collected."


def cell_scores(book: Markbook, student: str) -> dict[CellKey, CellScore]:
    """Returns the score that counts in each cell, as of the last grading."""
    scores = {}
    for cell, points in book.points.items():
        by_hand, extra, _ = book.given(student, "mark", cell)
        score = book.automatic(student, cell) if by_hand is None else by_hand
        if score is None or isinstance(book.settled(student, "mark", cell), Held):
            scores[cell] = CellScore(round(points, 4), None)
        else:
            score = round(score + (extra or 0), 4)
            scores[cell] = CellScore(round(points, 4), score, by_hand is not None)
        if (applied := book.applied(student, cell)) is not None:
            scores[cell] = _itemized(scores[cell], book.rubrics.get(cell, []), applied)
    return scores


def _current_result(book: Markbook, student: str, checks: str) -> Result | None:
    """Returns the student's result, unless their work or the checks changed since."""
    result = book.result(student)
    if result is None or (grading := book.gradings[student]).checks != checks:
        return None
    if {(mark.notebook, mark.cell): mark.points for mark in result.marks} != book.points:
        return None  # The gradebook has the points of another version of the master.
    folder = book.course.submitted(student, book.assignment)
    same = grading.files == files_digest(folder) or grading.work == work_digest(folder)
    return result if same else None


def _add_marks(grade: StudentGrade, result: Result, book: Markbook) -> None:
    student, assignment = grade.student, book.assignment
    grade.problems = result.problems + grade.problems
    grade.held = book.held(student)
    grade.cells = cell_scores(book, student)
    for kind, cell in book.history[student]:
        if comment := book.given(student, kind, cell).comment:
            grade.comments[cell] = comment

    waiting = [name for (_, name), cell in grade.cells.items() if cell.score is None]
    wholly_by_hand = bool(grade.cells) and all(cell.by_hand for cell in grade.cells.values())
    if held := [name for kind, (_, name) in grade.held if kind == "mark"]:
        grade.status = "needs review"
        grade.reason = f"Held for review: {', '.join(held)}. See `goodfit review {assignment}`."
    elif result.status != "graded" and not wholly_by_hand:
        grade.status, grade.reason = result.status, " ".join(result.problems)
    elif waiting:
        grade.status = "needs marking"
        grade.reason = f"To mark with `goodfit mark {assignment}`: {', '.join(waiting)}."
    elif grade.needs_time:
        grade.status = "time unknown"
        grade.reason = (
            "The late policy needs the time at which it was handed in. "
            f"Give it with `goodfit received {assignment} WHEN {student}`."
            if grade.due
            else "It is flagged late, but there is no due date. Set one with "
            f"`goodfit due {assignment} WHEN`."
        )
    else:
        grade.status = "marked"


def _itemized(cell: CellScore, rubric: Rubric, applied: list[str]) -> CellScore:
    items = [item for item in rubric if not item.removed]
    others = [item for item in items if item.id not in applied and item.stated and item.points > 0]
    return replace(
        cell,
        applied=tuple(item for item in items if item.id in applied),
        missed=() if cell.outcome == "full" else tuple(others),
        adjustment=round((cell.score or 0) - rubric_score(rubric, applied, cell.points), 4),
    )


def _add_lateness(
    grade: StudentGrade, course: Course, deadline: Deadline, copies: Sequence[str]
) -> None:
    """Judges the work by the first of `copies` to hand it in."""
    student, assignment, due = grade.student, deadline.assignment, grade.due
    arrivals = [handed_in(course, assignment, each, deadline.zone) for each in copies]
    time, flagged = min(arrivals, key=lambda arrival: _earliest(*arrival))
    grade.submitted = deadline.local(time)
    if not time and (course.submitted(student, assignment) / TIMESTAMP).exists():
        grade.problems.append(f"{TIMESTAMP} holds no date, so lateness is unknown.")
    if time and due:
        late_by = time.astimezone(UTC) - due
        if not deadline.policy.forgives(late_by):
            grade.late, grade.late_by = True, whole_minutes(late_by)
            grade.percent_off = deadline.policy.percent_off(late_by)
    else:
        grade.late = bool(flagged)
        undecided = flagged or (flagged is None and due is not None)
        grade.needs_time = undecided and deadline.policy.deducts


def _earliest(time: datetime | None, flagged: bool | None) -> tuple[bool, float]:
    """Orders arrivals: one that the LMS called on time without saying when, and then by time."""
    return time is not None or flagged is not False, time.timestamp() if time else math.inf
