"""What Formgrader's tables show: goodfit's totals and due dates, quickly in a large class."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from nbgrader.api import MissingEntry, SubmittedNotebook
from nbgrader.apps.api import NbGraderAPI

from goodfit_teach.grades.totals import load_grades, load_penalized
from goodfit_teach.store.course import Course
from goodfit_teach.store.lookups import load_deadline, load_dropped, submitted_notebooks
from goodfit_teach.store.schema import Row


class CourseAPI(NbGraderAPI):
    """nbgrader's own tables leave out the late penalty, and tell a resubmission by its time."""

    only: list[str] | None = None  # the one student whom the request is about

    @property
    def course(self) -> Course:
        return Course.of(self.coursedir, self.config)

    def get_submitted_students(self, assignment_id: str) -> set[str]:
        return super().get_submitted_students(assignment_id) - load_dropped(self.course)

    def get_autograded_students(self, assignment_id: str) -> set[str]:
        grades = load_grades(self.course, assignment_id, self.only)
        return {student for student, grade in grades.items() if grade.result}

    def get_assignment(self, assignment_id: str, released: Any = None) -> Row | None:
        row = super().get_assignment(assignment_id, released)
        deadline = load_deadline(self.course, assignment_id)
        if row and deadline.zone:
            row["duedate_timezone"] = str(deadline.zone)
        elif row and not deadline.due:  # As for `goodfit due`, nobody assumes UTC.
            row["duedate_timezone"] = ""
        if row and (due := deadline.local(deadline.due)):
            row["display_duedate"] = due.strftime(self.timestamp_format)
            row["duedate_notimezone"] = due.replace(tzinfo=None).isoformat()
            row["duedate_timezone"] = str(due.tzinfo)
        if row and row["average_score"] and (late := self.penalties(assignment_id)):
            with self.gradebook as gradebook:
                graded = gradebook.find_assignment(assignment_id).num_submissions
            row["average_score"] -= late.total() / graded
        return row

    def get_notebooks(self, assignment_id: str) -> list[Row]:
        rows, late = super().get_notebooks(assignment_id), self.penalties(assignment_id)
        for row in rows:
            row["average_score"] -= late[row["name"]] / (row["num_submissions"] or 1)
        return rows

    def penalties(self, assignment: str) -> Counter[str]:
        """Adds up what the late policy takes from the class's submissions, by notebook."""
        taken = Counter[str]()
        for grade in load_penalized(self.course, assignment).values():
            taken.update({} if grade.from_partner else grade.penalty_by_notebook())
        return taken

    def get_submissions(self, assignment_id: str) -> list[Row]:
        rows = super().get_submissions(assignment_id)
        return self.after_penalties(rows, [assignment_id], "student")

    def get_submission(
        self, assignment_id: str, student_id: str, ungraded: Any = None, students: Any = None
    ) -> Row | None:
        if students is not None:  # It is one row of get_submissions.
            return super().get_submission(assignment_id, student_id, ungraded, students)
        # For one name, nbgrader would add up the whole class's marks.
        try:
            with self.gradebook as gradebook:
                students = {student_id: gradebook.find_student(student_id).to_dict()}
        except MissingEntry:
            students = {}
        self.only = [student_id]
        try:
            row = super().get_submission(assignment_id, student_id, None, students)
        finally:
            self.only = None
        return row and self.after_penalties([row], [assignment_id], "student")[0]

    def get_students(self) -> list[Row]:
        return self.after_penalties(super().get_students(), self.course.assignments(), "id")

    def get_student(self, student_id: str, submitted: Any = None) -> Row | None:
        row = super().get_student(student_id, submitted)
        return row and self.after_penalties([row], self.course.assignments(), "id")[0]

    def get_notebook_submissions(self, assignment_id: str, notebook_id: str) -> list[Row]:
        rows = super().get_notebook_submissions(assignment_id, notebook_id)
        return self.after_penalties(rows, [assignment_id], "student", of_notebooks=True)

    def get_student_notebook_submissions(self, student_id: str, assignment_id: str) -> list[Row]:
        rows = super().get_student_notebook_submissions(student_id, assignment_id)
        return self.after_penalties(rows, [assignment_id], "student", of_notebooks=True)

    def after_penalties(
        self, rows: list[Row], assignments: list[str], key: str, of_notebooks: bool = False
    ) -> list[Row]:
        """Takes the late penalties off each row's score. The column `key` names its student."""
        students = sorted({row[key] for row in rows if row["score"]})
        for assignment in assignments if students else []:
            late = load_penalized(self.course, assignment, students)
            for row in rows:
                if grade := late.get(row[key]):
                    shares = grade.penalty_by_notebook()
                    penalty = shares.get(row["name"], 0) if of_notebooks else grade.penalty
                    row["score"] = round(row["score"] - penalty, 4)
        return rows

    # Each step from one submission to the next calls the last two, which made a query a student.

    def readable(self, assignment: str) -> dict[str, str]:
        """Returns the name of each submitted notebook that has an autograded file, by its id."""
        course = self.course
        return {
            key: name
            for key, (student, name) in submitted_notebooks(course, assignment).items()
            if (course.autograded(student, assignment) / f"{name}.ipynb").exists()
        }

    def get_notebook_submission_indices(
        self, assignment_id: str, notebook_id: str
    ) -> dict[str, int]:
        keys = (key for key, name in self.readable(assignment_id).items() if name == notebook_id)
        return {key: index for index, key in enumerate(keys)}

    def _filter_existing_notebooks(
        self, assignment_id: str, notebooks: Iterable[SubmittedNotebook]
    ) -> list[SubmittedNotebook]:
        readable = self.readable(assignment_id)
        return sorted((n for n in notebooks if n.id in readable), key=lambda n: n.id)
