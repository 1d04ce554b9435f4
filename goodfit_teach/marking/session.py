"""One assignment as the marking page sees it, whether that page is served or packed."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from goodfit_teach.autograder.result import Mark
from goodfit_teach.errors import CourseError
from goodfit_teach.grades.rubrics import follow_master
from goodfit_teach.grades.totals import StudentGrade, grades_in
from goodfit_teach.marking.alike import alike_order
from goodfit_teach.marking.changes import Change
from goodfit_teach.marking.questions import Question, questions_of
from goodfit_teach.marking.saving import Saver, SaveResult
from goodfit_teach.marking.values import row_of, rubric_of
from goodfit_teach.marking.work import Work
from goodfit_teach.notebooks.guides import check_rubrics
from goodfit_teach.notebooks.master import Json
from goodfit_teach.store.course import Course
from goodfit_teach.store.digests import digest
from goodfit_teach.store.entries import CellKey
from goodfit_teach.store.lookups import load_markbook
from goodfit_teach.store.marking_log import load_flags
from goodfit_teach.store.masters import load_master
from goodfit_teach.text.wording import count


class Session:
    """It keeps no marks: each call reads them from the gradebook."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, course.require(assignment)
        # It tells this course's files and browser storage from any other's.
        self.id = digest("marking", course.seed, self.assignment)[:16]
        self.master = load_master(course, self.assignment)
        check_rubrics(self.master)
        follow_master(course, self.master)
        self.questions = questions_of(self.master)
        self.students = {self.alias(s): s for s in course.submitters(self.assignment)}

    def alias(self, student: str) -> str:
        """Returns a name that gives nothing away, and differs from one assignment to the next."""
        return digest(self.course.seed, self.assignment, student)[:12]

    def overview(self) -> Json:
        """Returns the questions, the students, and where each answer stands, but no one's work."""
        book = load_markbook(self.course, self.assignment)
        flags = load_flags(self.course, self.assignment)
        grades = {s: grade for s, grade in grades_in(book).items() if not grade.from_partner}
        by_alias = ((alias, grades.get(s)) for alias, s in sorted(self.students.items()))
        graded = {alias: grade for alias, grade in by_alias if grade and grade.result}
        marks: dict[CellKey, dict[str, Mark]] = defaultdict(dict)
        for alias, grade in graded.items():
            if grade.autograded:
                for mark in grade.marks:
                    marks[mark.notebook, mark.cell][alias] = mark
        questions = [
            {
                "id": question.id,
                "title": question.title,
                "points": round(book.points[question.cell], 4),
                "byHand": question.by_hand,
                "takesComment": question.comment_cell is not None,
                "text": question.text,
                "model": question.model_answer,
                "notes": question.notes,
                "rubric": rubric_of(book, question),
                "order": _order(question, marks[question.cell]),
                "rows": {a: row_of(book, flags, g.student, question) for a, g in graded.items()},
            }
            for question in self.questions.values()
            if question.cell in book.points
        ]
        waiting = ("stale", "not graded", "partners unsettled")
        left_out = sum(grade.status in waiting for grade in grades.values())
        advice = f"Run `goodfit grade {self.assignment}`."
        return {
            "questions": questions,
            "students": {alias: _student(grade) for alias, grade in graded.items()},
            "notice": f"Left out: {count(left_out, 'submission')} new or changed. {advice}"
            if left_out
            else "",
        }

    def save(
        self, changes: Sequence[Change], who: str, overwrite: bool = False
    ) -> list[SaveResult]:
        saver = Saver(self.course, self.assignment, self.questions, self.students, who, overwrite)
        return saver.save(changes)

    def answers(self, wanted: Sequence[tuple[str, str, Any]]) -> Json:
        """Returns today's rubrics, and each wanted (question, alias, digest) as it stands.

        The answer itself comes too, unless the digest shows that the page has it already.
        """
        wanted = [w for w in wanted if w[0] in self.questions and w[1] in self.students]
        students = {self.students[alias] for _, alias, _ in wanted}
        book = load_markbook(self.course, self.assignment, students)
        flags = load_flags(self.course, self.assignment, students)
        works: dict[str, Work] = {}
        answers = []
        for name, alias, known in wanted:
            student, question = self.students[alias], self.questions[name]
            row = row_of(book, flags, student, question)
            answers.append({"question": name, "student": alias, "row": row})
            if known != row["answer"]:
                if student not in works and (result := book.result(student)):
                    works[student] = Work(self.course, self.assignment, student, result)
                if work := works.get(student):
                    answers[-1]["work"] = work.answer(question.cell)
        rubrics = {name: rubric_of(book, question) for name, question in self.questions.items()}
        return {"answers": answers, "rubrics": rubrics}

    def notebook(self, alias: str) -> str:
        student = self.students.get(alias, "")
        result = load_markbook(self.course, self.assignment, [student]).result(student)
        if result is None:
            raise CourseError("This submission is not graded now. Reload the page.")
        return Work(self.course, self.assignment, student, result).whole(self.master)


def _student(grade: StudentGrade) -> Json:
    name = grade.name if grade.name == grade.student else f"{grade.name} ({grade.student})"
    return {
        "name": " and ".join([name, *grade.partners.values()]),
        "graded": grade.autograded,
        "problems": grade.problems,
    }


def _order(question: Question, marks: dict[str, Mark]) -> list[str]:
    """Lists the answers to one question. Code is ordered by its mark and what the checks found."""
    if question.by_hand:
        return alike_order({alias: mark.answer for alias, mark in marks.items()})
    found = {a: (m.earned or 0, [f.message for f in m.findings]) for a, m in marks.items()}
    return sorted(found, key=found.__getitem__)
