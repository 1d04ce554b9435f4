"""What Formgrader saves goes through goodfit's store, and what is refused says why."""

import getpass
import json
import math
import os
from collections.abc import Callable
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, ClassVar

from nbgrader.api import MissingEntry
from nbgrader.server_extensions.formgrader import apihandlers as stock
from nbgrader.server_extensions.formgrader.base import (
    BaseApiHandler,
    check_notebook_dir,
    check_xsrf,
)
from tornado import web

from goodfit_teach.errors import CourseError
from goodfit_teach.grades.editing import editing, reconcile
from goodfit_teach.grades.schedule import read_due_date, set_due_date
from goodfit_teach.store.attempts import STUDENT_ID
from goodfit_teach.store.course import Course
from goodfit_teach.store.entries import Given, Held, Kind
from goodfit_teach.store.lookups import load_deadline, load_markbook, load_people, locate
from goodfit_teach.store.markbook import Markbook
from goodfit_teach.store.schema import Row


def endpoint(method: Callable[..., Any]) -> Callable[..., Any]:
    """Guards a request as nbgrader does, and replies with the result or with a refusal's cause."""

    @wraps(method)
    def reply(handler: "Handler", *arguments: str) -> None:
        handler.gradebook.db.rollback()  # Its session would remember rows from earlier requests.
        try:
            if (result := method(handler, *arguments)) is not None:
                handler.write(json.dumps(result))
        except MissingEntry:
            raise web.HTTPError(404) from None
        except CourseError as error:
            handler.set_status(409)
            handler.write({"message": str(error)})

    return web.authenticated(check_xsrf(check_notebook_dir(reply)))


class Handler(BaseApiHandler):
    @cached_property
    def course(self) -> Course:
        formgrader = self.coursedir.parent
        formgrader.load_config_file()  # as nbgrader does for each request
        return Course.of(self.coursedir, formgrader.config)

    @property
    def who(self) -> str:
        # Without a hub, Jupyter makes up a name for whoever has the token.
        return self.current_user.username if "JUPYTERHUB_USER" in os.environ else getpass.getuser()

    def is_new(self, key: str) -> bool:
        """Tells a form that adds a row from one that edits it, which sends the whole row back."""
        sent = self.get_json_body()
        return key in sent and "max_score" not in sent


class EntryHandler(Handler):
    """Marks and comments. Each goes to the page with its answer's digest, and must come back so."""

    kind: ClassVar[Kind]

    def described(self, book: Markbook, row: Any) -> Row:
        fields = row.to_dict()
        student, cell = fields["student"], (fields["notebook"], fields["name"])
        held = book.settled(student, self.kind, cell)
        note = f"Held, as {held.cause}: {held.entry}." if isinstance(held, Held) else ""
        shown = book.given(student, self.kind, cell)
        return fields | {"answer": book.answer(student, cell), "shown": shown, "held": note}

    def listed(self) -> list[Row]:
        notebook = self.gradebook.find_submission_notebook_by_id(self.get_argument("submission_id"))
        book = load_markbook(self.course, notebook.assignment.name, [notebook.student.id])
        rows = notebook.grades if self.kind == "mark" else notebook.comments
        return [self.described(book, row) for row in rows]

    def enter(self, row_id: str, given: Given) -> Markbook:
        if (found := locate(self.course, self.kind, row_id)) is None:
            raise CourseError("This submission is no longer in the gradebook. Reload the page.")
        (assignment, student, cell), sent = found, self.get_json_body()
        with editing(self.course, assignment, [student]) as edit:
            # Leaving a box saves it, even unchanged. That must not undo another marker's work.
            if list(given.tidied()) != sent.get("shown"):
                answer = sent.get("answer")
                edit.book.enter(student, self.kind, cell, given, who=self.who, answer=answer)
            else:
                edit.book.require_answer(student, cell, sent.get("answer"))
        return edit.book


class GradeCollectionHandler(EntryHandler, stock.GradeCollectionHandler):
    kind = "mark"
    get = endpoint(EntryHandler.listed)


class CommentCollectionHandler(EntryHandler, stock.CommentCollectionHandler):
    kind = "comment"
    get = endpoint(EntryHandler.listed)


class GradeHandler(EntryHandler, stock.GradeHandler):
    kind = "mark"

    @endpoint
    def put(self, row_id: str) -> Row:
        sent = self.get_json_body()
        given = Given(_number(sent.get("manual_score")), _number(sent.get("extra_credit")))
        return self.described(self.enter(row_id, given), self.gradebook.find_grade_by_id(row_id))


class CommentHandler(EntryHandler, stock.CommentHandler):
    kind = "comment"

    @endpoint
    def put(self, row_id: str) -> Row:
        given = Given(comment=str(self.get_json_body().get("manual_comment") or ""))
        return self.described(self.enter(row_id, given), self.gradebook.find_comment_by_id(row_id))


class AssignmentHandler(Handler, stock.AssignmentHandler):
    @endpoint
    def put(self, assignment: str) -> Row:
        course, assignment, sent = self.course, assignment.strip(), self.get_json_body()
        time, zone = sent.get("duedate_notimezone"), sent.get("duedate_timezone") or ""
        if self.is_new("name") and not time and course.source(assignment).is_dir():
            raise CourseError(f"There is an assignment {assignment} already.")
        if assignment != Path(assignment).name or assignment.startswith("."):
            raise CourseError(f"{assignment!r} cannot be an assignment's name.")
        when = f"{time.replace('T', ' ')} {zone}".strip() if time else "none"
        deadline = load_deadline(course, assignment)
        if deadline.due is None or read_due_date(when, deadline) != deadline.due:
            set_due_date(course, assignment, when)
        course.source(assignment).mkdir(parents=True, exist_ok=True)
        return self.api.get_assignment(assignment)


class StudentHandler(Handler, stock.StudentHandler):
    @endpoint
    def put(self, student: str) -> Row:
        student, sent, people = student.strip(), self.get_json_body(), load_people(self.course)
        if self.is_new("id") and (same := people.with_key([("id", student.casefold())])):
            raise CourseError(f"There is a student {min(same)} already. Edit their row instead.")
        if student not in people.by_id and not STUDENT_ID.fullmatch(student):
            raise CourseError(f"{student!r} cannot be an id. Use letters, digits and . _ - @.")
        details = {name: sent.get(name) for name in ("first_name", "last_name", "email")}
        self.gradebook.update_or_create_student(student, **details)
        reconcile(self.course, [student])
        return self.api.get_student(student)


def _number(sent: Any) -> float | None:
    """Reads a box. What is no number becomes NaN, which the store refuses."""
    try:
        return None if sent in (None, "") else float(sent)
    except (TypeError, ValueError):
        return math.nan


HANDLERS = [
    GradeCollectionHandler,
    CommentCollectionHandler,
    GradeHandler,
    CommentHandler,
    AssignmentHandler,
    StudentHandler,
]
