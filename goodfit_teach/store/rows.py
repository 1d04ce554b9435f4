"""nbgrader's rows for the submissions of one assignment, read and written in bulk.

nbgrader's own calls take a query for each row, and a commit or several for each cell.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Select, TableClause, bindparam, func, select

from goodfit_teach.store.entries import CellKey, Kind
from goodfit_teach.store.schema import (
    ASSIGNMENT,
    CELL,
    CELL_TYPES,
    COMMENT,
    GRADE,
    NOTEBOOK,
    STUDENT,
    SUBMISSION,
    SUBMITTED_NOTEBOOK,
    Row,
    new_id,
)

TABLES: dict[Kind, TableClause] = {"mark": GRADE, "comment": COMMENT}


def among(query: Any, column: Any, students: Collection[str] | None) -> Any:
    """Narrows a query to these students. None stands for the whole class."""
    return query if students is None else query.where(column.in_(list(students)))


class Layout:
    """An assignment's notebooks and cells, each with its id in the gradebook."""

    def __init__(self, db: Connection, assignment: str) -> None:
        self.id = db.scalar(select(ASSIGNMENT.c.id).filter_by(name=assignment))
        found = db.execute(select(NOTEBOOK).filter_by(assignment_id=self.id))
        self.notebooks: dict[str, str] = {row.name: row.id for row in found}
        self.points: dict[CellKey, float] = {}
        self.cells: dict[Kind, dict[CellKey, str]] = {"mark": {}, "comment": {}}
        test, task = CELL_TYPES["GradeCell"], CELL_TYPES["TaskCell"]
        worth = func.coalesce(test.c.max_score, task.c.max_score)
        for cell_id, cell_type, notebook, name, points in db.execute(
            select(CELL.c.id, CELL.c.type, NOTEBOOK.c.name, CELL.c.name, worth)
            .join_from(CELL, NOTEBOOK, CELL.c.notebook_id == NOTEBOOK.c.id)
            .outerjoin(test, test.c.id == CELL.c.id)
            .outerjoin(task, task.c.id == CELL.c.id)
            .where(NOTEBOOK.c.assignment_id == self.id)
            .order_by(NOTEBOOK.c.name, CELL.c.name)
        ):
            if points is not None:
                self.points[notebook, name] = points
                self.cells["mark"][notebook, name] = cell_id
            if cell_type != "GradeCell":
                self.cells["comment"][notebook, name] = cell_id


class Rows:
    """Read in five queries, whatever the class's size. Changes wait in memory until `flush`."""

    def __init__(self, db: Connection, layout: Layout, students: Collection[str] | None) -> None:
        def read(query: Select) -> list[Row]:
            found = db.execute(query)
            columns = list(found.keys())
            return [dict(zip(columns, row, strict=True)) for row in found.all()]

        def of_submissions(query: Select) -> list[Row]:
            ours = query.where(SUBMISSION.c.assignment_id == layout.id)
            return read(among(ours, SUBMISSION.c.student_id, students))

        self.layout = layout
        self.students = {r["id"]: r for r in read(among(select(STUDENT), STUDENT.c.id, students))}
        self.submissions = {row["student_id"]: row for row in of_submissions(select(SUBMISSION))}
        notebook, student = SUBMITTED_NOTEBOOK, SUBMISSION.c.student_id
        joined = notebook.join(SUBMISSION, notebook.c.assignment_id == SUBMISSION.c.id)
        found = of_submissions(select(notebook, student).select_from(joined))
        self._notebooks = {(row["student_id"], row["notebook_id"]): row for row in found}
        self._cells: dict[tuple[Kind, str, str], Row] = {}
        for kind, table in TABLES.items():
            rows = joined.join(table, table.c.notebook_id == notebook.c.id)
            for row in of_submissions(select(table, student).select_from(rows)):
                self._cells[kind, row["student_id"], row["cell_id"]] = row
        self._new: dict[TableClause, dict[str, Row]] = defaultdict(dict)
        self._changed: dict[tuple[Any, ...], list[Row]] = defaultdict(list)

    def notebook(self, student: str, name: str) -> Row | None:
        return self._notebooks.get((student, self.layout.notebooks[name]))

    def cell(self, kind: Kind, student: str, cell: CellKey) -> Row | None:
        return self._cells.get((kind, student, self.layout.cells[kind].get(cell, "")))

    def complete(self, student: str) -> None:
        """Adds whichever rows the student's submission lacks."""
        layout = self.layout
        self._add(STUDENT, self.students, student, id=student)
        whose = {"assignment_id": layout.id, "student_id": student}
        submission = self._add(SUBMISSION, self.submissions, student, **whose)
        notebooks = {}
        for name, key in layout.notebooks.items():
            columns = {"assignment_id": submission, "notebook_id": key, "flagged": False}
            notebooks[name] = self._add(
                SUBMITTED_NOTEBOOK, self._notebooks, (student, key), **columns
            )
        for kind, table in TABLES.items():
            for (name, _), key in layout.cells[kind].items():
                columns = {"notebook_id": notebooks[name], "cell_id": key}
                self._add(table, self._cells, (kind, student, key), **columns)

    def set(self, table: TableClause, row: Row | None, **columns: Any) -> None:
        """Gives a row these values, if there is such a row."""
        if row is not None and not columns.items() <= row.items():
            row |= columns
            if row["id"] not in self._new[table]:
                self._changed[table, *columns].append({"row": row["id"], **columns})

    def flush(self, db: Connection) -> None:
        for table in (STUDENT, SUBMISSION, SUBMITTED_NOTEBOOK, GRADE, COMMENT):  # parents first
            if rows := self._new.pop(table, None):
                db.execute(table.insert(), list(rows.values()))
        for (table, *_), changes in self._changed.items():
            db.execute(table.update().where(table.c.id == bindparam("row")), changes)
        self._changed.clear()

    def _add(self, table: TableClause, rows: dict[Any, Row], key: Any, **columns: Any) -> str:
        if key not in rows:
            rows[key] = {**dict.fromkeys(table.c.keys()), "id": new_id(), **columns}
            self._new[table][rows[key]["id"]] = rows[key]
        return rows[key]["id"]
