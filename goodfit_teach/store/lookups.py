"""Things that one transaction reads or writes whole."""

from collections.abc import Collection, Mapping

from sqlalchemy import select

from goodfit_teach.store.course import Course
from goodfit_teach.store.deadlines import Deadline
from goodfit_teach.store.entries import CellKey, Kind
from goodfit_teach.store.gradebook import transaction
from goodfit_teach.store.markbook import Markbook
from goodfit_teach.store.partners import Partners, read_partners, write_partners
from goodfit_teach.store.people import People, Person, dropped_students
from goodfit_teach.store.rows import TABLES
from goodfit_teach.store.schema import ASSIGNMENT, CELL, NOTEBOOK, SUBMISSION, SUBMITTED_NOTEBOOK

NOTEBOOKS = (
    SUBMITTED_NOTEBOOK.join(SUBMISSION, SUBMITTED_NOTEBOOK.c.assignment_id == SUBMISSION.c.id)
    .join(NOTEBOOK, SUBMITTED_NOTEBOOK.c.notebook_id == NOTEBOOK.c.id)
    .join(ASSIGNMENT, NOTEBOOK.c.assignment_id == ASSIGNMENT.c.id)
)


def load_markbook(
    course: Course, assignment: str, students: Collection[str] | None = None
) -> Markbook:
    with transaction(course) as db:
        return Markbook(course, db, assignment, students)


def load_deadline(course: Course, assignment: str) -> Deadline:
    with transaction(course) as db:
        return Deadline.read(course, db, assignment)


def load_partners(course: Course, assignment: str) -> dict[str, Partners]:
    with transaction(course) as db:
        return read_partners(db, assignment)


def save_partners(course: Course, assignment: str, partners: Mapping[str, Partners]) -> None:
    with transaction(course, write=True) as db:
        write_partners(db, assignment, partners)


def load_people(course: Course, *assignments: str) -> People:
    """Reads the roster, and adds those who handed in these assignments without being on it."""
    with transaction(course) as db:
        people = People.read(db)
    for assignment in assignments:
        for student in set(course.submitters(assignment)) - people.dropped:
            people.add(Person(student))
    return people


def load_dropped(course: Course) -> set[str]:
    with transaction(course) as db:
        return dropped_students(db)


def registered_assignments(course: Course) -> list[str]:
    with transaction(course) as db:
        return sorted(db.scalars(select(ASSIGNMENT.c.name)))


def submitted_notebooks(course: Course, assignment: str) -> dict[str, tuple[str, str]]:
    """Returns the student and the name of each graded notebook, in order of nbgrader's id."""
    columns = SUBMITTED_NOTEBOOK.c.id, SUBMISSION.c.student_id, NOTEBOOK.c.name
    query = select(*columns).select_from(NOTEBOOKS).where(ASSIGNMENT.c.name == assignment)
    with transaction(course) as db:
        return {key: (student, name) for key, student, name in sorted(db.execute(query))}


def locate(course: Course, kind: Kind, row_id: str) -> tuple[str, str, CellKey] | None:
    """Returns the assignment, student and cell of one of nbgrader's grades or comments."""
    table = TABLES[kind]
    rows = NOTEBOOKS.join(table, table.c.notebook_id == SUBMITTED_NOTEBOOK.c.id)
    query = (
        select(ASSIGNMENT.c.name, SUBMISSION.c.student_id, NOTEBOOK.c.name, CELL.c.name)
        .select_from(rows.join(CELL, table.c.cell_id == CELL.c.id))
        .where(table.c.id == row_id)
    )
    with transaction(course) as db:
        found = db.execute(query).first()
    return (found[0], found[1], (found[2], found[3])) if found else None
