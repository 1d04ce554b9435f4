"""Takes a marker's changes into the gradebook, and holds back those that no longer fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from goodfit_teach.errors import CourseError
from goodfit_teach.grades.editing import Edit, editing
from goodfit_teach.marking.changes import LONGEST_TEXT, MOST_ITEMS, Change
from goodfit_teach.marking.questions import Question
from goodfit_teach.marking.values import comment_value, item_value, mark_value
from goodfit_teach.store.course import Course
from goodfit_teach.store.digests import digest
from goodfit_teach.store.entries import Entry, Given
from goodfit_teach.store.lookups import load_markbook
from goodfit_teach.store.markbook import Markbook
from goodfit_teach.store.marking_log import Flag, Receipt
from goodfit_teach.store.rubrics import RubricItem, rubric_score, within
from goodfit_teach.text.wording import points


@dataclass
class SaveResult:
    status: Literal["saved", "known", "conflict", "refused"]
    reason: str = ""  # why it was held back


@dataclass
class Saver:
    course: Course
    assignment: str
    questions: Mapping[str, Question]
    students: Mapping[str, str]  # by alias
    who: str
    overwrite: bool = False  # lets a change win a conflict

    def save(self, changes: Sequence[Change]) -> list[SaveResult]:
        """Saves all that fit in one transaction, and says what became of each change."""
        if not changes:
            return []
        subjects = {self.students.get(change.subject, "") for change in changes} - {""}
        rescores = any(self._rescores(change) for change in changes if change.kind == "item")
        outcomes = {}
        with editing(self.course, self.assignment, None if rescores else subjects) as edit:
            # Items come first, as marks refer to them.
            for place in sorted(range(len(changes)), key=lambda n: changes[n].kind != "item"):
                try:
                    outcomes[place] = self._save(edit, changes[place])
                except CourseError as error:
                    outcomes[place] = SaveResult("refused", str(error))
        return [outcomes[place] for place in range(len(changes))]

    def _rescores(self, change: Change) -> bool:
        """Tells whether a change to an item can move the marks of the whole class."""
        question = self.questions.get(change.question)
        rubrics = load_markbook(self.course, self.assignment, ()).rubrics
        return any(
            item.id == change.subject and item.worth != replace(item, **change.after or {}).worth
            for item in (rubrics.get(question.cell, []) if question else [])
        )

    def _save(self, edit: Edit, change: Change) -> SaveResult:
        target = digest(change.kind, change.question, change.subject)
        receipt = edit.log.receipt(change.origin, target)
        if receipt.serial >= change.serial if receipt else change.before == change.after:
            return SaveResult("known")  # It came before, or the marker undid it.
        words = change.after.get("words") if isinstance(change.after, dict) else change.after
        if len(words or "") > LONGEST_TEXT:
            raise CourseError(f"It is longer than the limit of {LONGEST_TEXT:,} characters.")
        question, student = self._locate(edit.book, change)
        now = self._value(edit, change, question, student)
        expected = [change.before, change.after, *([receipt.value] if receipt else [])]
        if now not in expected and not self.overwrite:
            return SaveResult("conflict", self._conflict(edit.book, change, question, student))
        if change.kind == "item":
            self._set_item(edit.book, change, question)
        elif change.kind == "flag":
            flag = None if change.after is None else Flag(change.after, self.who)
            edit.log.set_flag(student, question.cell, flag)
        elif change.kind == "mark":
            self._set_mark(edit.book, change, question, student)
        elif question.comment_cell:
            given = Given(comment=change.after)
            edit.book.enter(student, "comment", question.comment_cell, given, who=self.who)
        else:
            raise CourseError("This test has no answer cell to hold a comment.")
        saved = self._value(edit, change, question, student)
        edit.log.set_receipt(change.origin, target, Receipt(change.serial, saved))
        return SaveResult("saved")

    def _locate(self, book: Markbook, change: Change) -> tuple[Question, str]:
        """Finds what a change is about, which must still be what the marker saw."""
        question = self.questions.get(change.question)
        if question is None or question.cell not in book.points:
            raise CourseError("The assignment no longer has this question.")
        worth = round(book.points[question.cell], 4)
        if change.kind in ("mark", "item") and change.points != worth:
            raise CourseError(f"The question is now worth {points(worth)}.")
        if change.kind == "item":
            return question, ""
        student = self.students.get(change.subject, "")
        if student not in book.rows.submissions:
            raise CourseError("This student's work is no longer in the gradebook.")
        if change.kind != "flag" and change.answer != book.answer(student, question.cell):
            raise CourseError("The answer has changed since it was read.")
        return question, student

    def _value(self, edit: Edit, change: Change, question: Question, student: str) -> Any:
        if change.kind == "item":
            rubric = edit.book.rubrics.get(question.cell, [])
            return next((item_value(item) for item in rubric if item.id == change.subject), None)
        if change.kind == "flag":
            flag = edit.log.flags([student]).get((student, question.cell))
            return flag.note if flag else None
        read = mark_value if change.kind == "mark" else comment_value
        return read(edit.book, student, question)

    def _conflict(self, book: Markbook, change: Change, question: Question, student: str) -> str:
        entry = None
        if change.kind == "mark":
            entry = book.settled(student, "mark", question.cell)
        elif change.kind == "comment" and question.comment_cell:
            entry = book.settled(student, "comment", question.comment_cell)
        if isinstance(entry, Entry):
            return f"Meanwhile it was given {entry}, by {entry.who}."
        return f"Meanwhile someone changed this {change.kind}."

    def _set_item(self, book: Markbook, change: Change, question: Question) -> None:
        worth = book.points[question.cell]
        if not (change.after and change.after["words"].strip()):
            raise CourseError("A rubric item needs words.")
        if abs(change.after["points"]) > round(worth, 4):
            raise CourseError(f"An item cannot be worth more than the question's {points(worth)}.")
        rubric = {item.id: item for item in book.rubrics.get(question.cell, [])}
        old = rubric.get(change.subject, RubricItem(change.subject, 0, ""))
        rubric[old.id] = replace(old, **change.after)
        if len(rubric) > MOST_ITEMS:
            raise CourseError(f"A rubric has at most {MOST_ITEMS} items.")
        book.set_rubric(question.cell, list(rubric.values()), who=self.who)

    def _set_mark(self, book: Markbook, change: Change, question: Question, student: str) -> None:
        cell, worth = question.cell, book.points[question.cell]
        mark = change.after or {"applied": None, "adjust": None}
        score, applied = mark["adjust"], mark["applied"]
        if applied is not None:
            rubric = book.rubrics.get(cell, [])
            usable = {item.id for item in rubric if not item.removed}
            if set(applied) - usable - set(book.applied(student, cell) or ()):
                raise CourseError("One of its rubric items is not in the rubric now.")
            score = within(rubric_score(rubric, applied, worth) + score, worth)
        given = Given(score, book.given(student, "mark", cell).extra_credit)
        book.enter(student, "mark", cell, given, who=self.who, applied=applied)
