"""One assignment's marks: the automatic ones, and all that people have entered.

The history of entries is the home of a person's marks. nbgrader's columns show those that count.
A column that shows anything else was changed through nbgrader's API, and becomes an entry too.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime

from sqlalchemy import Connection, select

from goodfit_teach.autograder.result import Result
from goodfit_teach.errors import CourseError
from goodfit_teach.store.course import Course
from goodfit_teach.store.deadlines import Deadline
from goodfit_teach.store.digests import work_digest
from goodfit_teach.store.entries import NOTHING, CellKey, Entry, Given, Held, Kind, settle
from goodfit_teach.store.partners import SharedWork, choose_work, read_partners, with_partners
from goodfit_teach.store.people import dropped_students
from goodfit_teach.store.results import Grading, load_result
from goodfit_teach.store.rows import Layout, Rows, among
from goodfit_teach.store.rubrics import Rubric, read_rubrics, rubric_score, within, write_rubrics
from goodfit_teach.store.schema import (
    COMMENT,
    ENTRY,
    GRADE,
    GRADING,
    SUBMISSION,
    SUBMITTED_NOTEBOOK,
    Row,
)
from goodfit_teach.text.times import naive_utc
from goodfit_teach.text.wording import points

Place = tuple[Kind, CellKey]
BY_HAND = ("manual_score", "extra_credit", "manual_comment")  # nbgrader's columns for a `Given`
RESCORED = ", rescored by "  # joins the marker's name to that of whoever edited a rubric item


class Markbook:
    """Read whole, for the class or for `students` and their partners. Changes wait for `save`."""

    def __init__(
        self,
        course: Course,
        db: Connection,
        assignment: str,
        students: Collection[str] | None = None,
        outsider: str = "someone unknown, through nbgrader's API",
    ) -> None:
        self.partners = read_partners(db, assignment)
        students = None if students is None else with_partners(students, self.partners)
        self.course, self.assignment, self.students = course, assignment, students
        self.rows = Rows(db, Layout(db, assignment), students)
        self.deadline = Deadline.read(course, db, assignment, students)
        self.dropped = dropped_students(db, students)
        self.gradings: dict[str, Grading] = {}
        self.history: dict[str, dict[Place, list[Entry]]] = defaultdict(dict)  # oldest first
        self.rubrics = read_rubrics(db, assignment)
        self._new_rubrics: dict[CellKey, Rubric] = {}
        self._regraded: set[str] = set()
        self._entered: list[Row] = []

        gradings = select(GRADING).filter_by(assignment=assignment)
        for row in db.execute(among(gradings, GRADING.c.student, students)):
            self.gradings[row.student] = Grading(*row[2:])
        entries = select(ENTRY).filter_by(assignment=assignment).order_by(ENTRY.c.number)
        for row in db.execute(among(entries, ENTRY.c.student, students)):
            given, at = Given(row.score, row.extra_credit, row.comment), row.at.replace(tzinfo=UTC)
            by_rubric = row.applied, row.adjustment
            entry = Entry(row.kind, given, row.answer, row.points, row.who, at, *by_rubric)
            place = (row.kind, (row.notebook, row.cell))
            self.history[row.student].setdefault(place, []).append(entry)
        for student, kind, cell, shown in self._shown():
            if shown != self.given(student, kind, cell):
                self._append(student, cell, self._entry(student, kind, cell, shown, outsider))

    @property
    def points(self) -> dict[CellKey, float]:
        return self.rows.layout.points

    def answer(self, student: str, cell: CellKey) -> str:
        """Returns the digest of the answer that was last graded."""
        grading = self.gradings.get(student)
        return grading.answer(cell) if grading else ""

    def require_answer(self, student: str, cell: CellKey, shown: str | None) -> None:
        """Refuses to go on unless `shown` is the digest of today's answer."""
        if shown != self.answer(student, cell):
            raise CourseError("This answer has changed since it was shown. Reload, and read it.")

    def result(self, student: str) -> Result | None:
        """Returns the result of the last finished grading, which may be stale by now."""
        if student not in self.gradings:
            return None
        grading, result = load_result(self.course.autograded(student, self.assignment))
        return result if grading == self.gradings[student].id else None

    def shared_work(self, student: str) -> SharedWork:
        """Returns what the student and their partners have handed in."""
        partners = self.partners[student]
        folders = {s: self.course.submitted(s, self.assignment) for s in partners.students}
        handed = [s for s in folders if folders[s].is_dir()]
        handed = handed or [s for s in folders if s in self.rows.submissions]
        present = [s for s in handed if s not in self.dropped]
        if not present:
            return SharedWork(dropped=next(iter(handed), None))
        compare = len(present) > 1 and folders[present[0]].is_dir()
        work = {s: work_digest(folders[s]) if compare else "" for s in present}
        marked = {s for s in present if any(self.settled(s, *place) for place in self.history[s])}
        return choose_work(partners, work, self.gradings, marked)

    def automatic(self, student: str, cell: CellKey) -> float | None:
        row = self.rows.cell("mark", student, cell)
        return row["auto_score"] if row else None

    def settled(self, student: str, kind: Kind, cell: CellKey) -> Entry | Held | None:
        """Returns the entry that counts on a cell, or the one that is held for review."""
        history = self.history[student].get((kind, cell))
        if not history or cell not in self.rows.layout.cells[kind]:
            return None
        return settle(history, self.answer(student, cell), self._worth(kind, cell))

    def given(self, student: str, kind: Kind, cell: CellKey) -> Given:
        entry = self.settled(student, kind, cell)
        return entry.given if isinstance(entry, Entry) else NOTHING

    def applied(self, student: str, cell: CellKey) -> list[str] | None:
        """Returns the rubric items of the mark that counts, if it was made with the rubric."""
        entry = self.settled(student, "mark", cell)
        return entry.applied if isinstance(entry, Entry) else None

    def held(self, student: str) -> dict[Place, Held]:
        found = {place: self.settled(student, *place) for place in self.history[student]}
        return {place: held for place, held in found.items() if isinstance(held, Held)}

    def enter(
        self,
        student: str,
        kind: Kind,
        cell: CellKey,
        given: Given,
        *,
        who: str,
        answer: str | None = None,
        applied: list[str] | None = None,
    ) -> None:
        """Records a person's mark or comment. It also ends the review of one that was held.

        `answer` is the digest of the answer that they read. Another than today's is refused.
        `applied` are a mark's rubric items. Unless they are given, a changed score keeps its own.
        """
        if self.rows.cell(kind, student, cell) is None:
            raise CourseError(f"{student} has no graded cell {cell[1]!r} that takes a {kind}.")
        owner = self.shared_work(student).owner if student in self.partners else None
        if owner not in (None, student):
            raise CourseError(f"This submission does not count. Mark that of the partner {owner}.")
        if answer is not None:
            self.require_answer(student, cell, answer)
        saved = load_result(self.course.autograded(student, self.assignment))[0]
        if student in self.gradings and saved not in ("", self.gradings[student].id):
            raise CourseError(
                f"The grading of this submission has not finished. If it was stopped, run "
                f"`goodfit grade {self.assignment}`."
            )
        if kind == "mark":
            _check_mark(given, self.points[cell])
        given, now = given.tidied(), self.settled(student, kind, cell)
        same_items = applied is None or applied == self.applied(student, cell)
        if isinstance(now, Held) or given != self.given(student, kind, cell) or not same_items:
            self._append(student, cell, self._entry(student, kind, cell, given, who, applied))

    def set_rubric(self, cell: CellKey, rubric: Rubric, *, who: str) -> None:
        """Replaces a rubric, and rescores each mark whose items have changed."""
        before = self.rubrics.get(cell, [])
        kept = {(i.id, i.worth) for i in before} <= {(i.id, i.worth) for i in rubric}
        if not kept and self.students is not None:  # Only the whole class's book can rescore it.
            raise CourseError("The rubric changed while this was being saved. Try again.")
        self.rubrics[cell] = self._new_rubrics[cell] = rubric
        for student, places in self.history.items():
            history = places.get(("mark", cell), [])
            # The mark of an earlier answer moves too, as it counts again if that answer returns.
            latest = {entry.answer: entry for entry in history}
            entries = [entry for entry in history if latest[entry.answer] is entry]
            moved = [self._rescored(entry, cell, who) for entry in entries]
            for entry in moved if moved != entries else ():
                self._append(student, cell, entry)

    def record(self, student: str, grading: Grading, result: Result) -> None:
        """Records a grading: its automatic marks, and the answers that entries must now fit."""
        before = self.gradings.get(student)
        if before and before.work and before.work == grading.work:
            # The same work has the same answers, even if it is now read in another way.
            for (_, cell), history in list(self.history[student].items()):
                old, new = before.answer(cell), grading.answer(cell)
                if old != new and (fitting := [e for e in history if e.answer == old]):
                    self._append(student, cell, replace(fitting[-1], answer=new))
        self.gradings[student] = grading
        self._regraded.add(student)
        self.rows.complete(student)
        blank = set()
        for mark in result.marks:
            row = self.rows.cell("mark", student, (mark.notebook, mark.cell))
            self.rows.set(GRADE, row, auto_score=mark.earned)
            if not mark.answer and mark.earned == 0:
                blank |= {(mark.notebook, name) for name in mark.answer_cells}
        for cell in self.rows.layout.cells["comment"]:
            note = "No response." if cell in blank else None
            self.rows.set(COMMENT, self.rows.cell("comment", student, cell), auto_comment=note)

    def use_layout(self, layout: Layout) -> None:
        """Takes on new cells and points. An automatic mark above its points must be made again."""
        self.rows.layout = layout
        for student, grading in self.gradings.items():
            for cell, worth in layout.points.items():
                if (self.automatic(student, cell) or 0) > worth:
                    self.rows.set(GRADE, self.rows.cell("mark", student, cell), auto_score=None)
                    grading.checks = ""
                    self._regraded.add(student)

    def restore_rows(self) -> None:
        """Gives nbgrader its rows again for students who were dropped and have come back."""
        missing = self.gradings.keys() - self.rows.submissions.keys() - self.dropped
        for student in missing if self.rows.layout.notebooks else ():
            if result := self.result(student):
                self.record(student, self.gradings[student], result)

    def show_time(self, student: str, time: datetime | None) -> None:
        """Copies the time of handing in into nbgrader's column."""
        row = self.rows.submissions.get(student)
        self.rows.set(SUBMISSION, row, timestamp=time and naive_utc(time))

    def show_penalties(self, student: str, penalties: Mapping[str, float]) -> None:
        """Copies each notebook's late penalty into nbgrader's column."""
        rows = self.rows
        for name in rows.layout.notebooks:
            row, penalty = rows.notebook(student, name), penalties.get(name) or None
            rows.set(SUBMITTED_NOTEBOOK, row, late_submission_penalty=penalty)

    def save(self, db: Connection) -> None:
        """Writes all that changed, and makes nbgrader's columns show what counts."""
        rows = self.rows
        for student, submission in rows.submissions.items():
            rows.set(SUBMISSION, submission, extension=self.deadline.extra_time(student))
            for cell in self.points:
                if row := rows.cell("mark", student, cell):
                    held = isinstance(self.settled(student, "mark", cell), Held)
                    score, extra, _ = self.given(student, "mark", cell)
                    waits = held or (score is None and row["auto_score"] is None)
                    rows.set(
                        GRADE, row, manual_score=score, extra_credit=extra, needs_manual_grade=waits
                    )
            for cell in rows.layout.cells["comment"]:
                text = self.given(student, "comment", cell).comment
                rows.set(COMMENT, rows.cell("comment", student, cell), manual_comment=text)
        rows.flush(db)
        self.deadline.write(db, self.students, rows.submissions)
        write_rubrics(db, self.assignment, self._new_rubrics)
        if self._entered:
            db.execute(ENTRY.insert(), self._entered)
        if self._regraded:
            key = {"assignment": self.assignment}
            old = GRADING.delete().filter_by(**key).where(GRADING.c.student.in_(self._regraded))
            new = [key | {"student": s} | vars(self.gradings[s]) for s in self._regraded]
            db.execute(old)
            db.execute(GRADING.insert(), new)
        self._entered, self._regraded, self._new_rubrics = [], set(), {}

    def _shown(self) -> Iterator[tuple[str, Kind, CellKey, Given]]:
        """Yields what nbgrader's rows show as a person's mark or comment, or have ceased to."""
        for student in self.rows.submissions:
            entered = self.history.get(student, {})
            for kind, cells in self.rows.layout.cells.items():
                for cell in cells:
                    row = self.rows.cell(kind, student, cell)
                    shown = row and tuple(map(row.get, BY_HAND))
                    if shown and (shown != NOTHING or (kind, cell) in entered):
                        yield student, kind, cell, Given(*shown).tidied()

    def _worth(self, kind: Kind, cell: CellKey) -> float | None:
        return self.points[cell] if kind == "mark" else None

    def _entry(
        self,
        student: str,
        kind: Kind,
        cell: CellKey,
        given: Given,
        who: str,
        applied: list[str] | None = None,
    ) -> Entry:
        answer, worth = self.answer(student, cell), self._worth(kind, cell)
        entry = Entry(kind, given, answer, worth, who, datetime.now(UTC))
        applied = self.applied(student, cell) if applied is None else applied
        if given.score is None or applied is None:
            return entry
        items = rubric_score(self.rubrics.get(cell, []), applied, self.points[cell])
        return replace(entry, applied=applied, adjustment=round(given.score - items, 4))

    def _rescored(self, entry: Entry, cell: CellKey, who: str) -> Entry:
        """Returns a mark as the cell's rubric has it now. One held for its points stays."""
        worth = self.points.get(cell, 0)
        if not entry.applied or entry.points != worth:
            return entry
        items = rubric_score(self.rubrics[cell], entry.applied, worth)
        given = entry.given._replace(score=within(items + entry.adjustment, worth))
        who = entry.who.partition(RESCORED)[0] + RESCORED + who
        rescored = replace(entry, given=given, who=who, at=datetime.now(UTC))
        return entry if given == entry.given else rescored

    def _append(self, student: str, cell: CellKey, entry: Entry) -> None:
        self.history[student].setdefault((entry.kind, cell), []).append(entry)
        row = vars(entry) | entry.given._asdict() | {"at": naive_utc(entry.at)}
        del row["given"]
        where = {"assignment": self.assignment, "student": student}
        self._entered.append(row | where | {"notebook": cell[0], "cell": cell[1]})


def _check_mark(given: Given, worth: float) -> None:
    if not 0 <= (given.score or 0) <= round(worth, 4):
        raise CourseError(f"The mark must be a number from 0 to {points(worth)}.")
    if not 0 <= (given.extra_credit or 0) < math.inf:
        raise CourseError("Extra credit must be a number, and not below 0.")
