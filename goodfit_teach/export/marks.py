"""All marks as one table, CSV or xlsx, with a status beside each."""

import csv
import io
import re
from collections.abc import Mapping
from pathlib import Path

from goodfit.files import write_atomically
from goodfit_teach.errors import CourseError
from goodfit_teach.grades.totals import StudentGrade, final_mark
from goodfit_teach.lms.table import read_table
from goodfit_teach.text.terminal import printable
from goodfit_teach.text.times import duration
from goodfit_teach.text.wording import points

Value = str | float | None
Marks = Mapping[str, Mapping[str, StudentGrade]]  # by assignment, then by student
COLUMNS = (
    "assignment student_id last_name first_name email status score max_score "
    "points_so_far late_penalty late submitted due note"
)
# In much of Europe, Excel starts a new cell at each semicolon.
FORMULA = re.compile(r'(^|; ?)(?="?[=+\-@\uff1d\uff0b\uff0d\uff20])')


def check_destination(path: Path) -> None:
    """Refuses to replace any file but an earlier export, such as a class list or an LMS's sheet."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise CourseError(f"{path} must end in .csv or .xlsx.")
    if path.is_file() and path.stat().st_size:
        try:
            read_table(path, lambda cells: " ".join(cells).strip() == COLUMNS, "")
        except CourseError:
            raise CourseError(
                f"{path} is not an earlier export, so it is left alone. Name a new file. "
                f"To fill in an LMS's sheet, use `goodfit export upload.csv --into {path}`."
            ) from None


def write_marks(path: Path, marks: Marks, missing_as_zero: bool) -> None:
    rows: list[list[Value]] = [list(COLUMNS.split())]
    for assignment, everyone in marks.items():
        rows += [_row(assignment, grade, missing_as_zero) for grade in everyone.values()]
    write_atomically(path, _xlsx(rows) if path.suffix.lower() == ".xlsx" else _csv(rows))


def _row(assignment: str, grade: StudentGrade, missing_as_zero: bool) -> list[Value]:
    scored = any(cell.score is not None for cell in grade.cells.values())
    late = duration(grade.late_by) if grade.late_by else "yes" if grade.late else ""
    partners = [f"Partners with {', '.join(grade.partners)}."] if grade.partners else []
    return [
        assignment,
        grade.student,
        grade.last_name,
        grade.first_name,
        grade.email,
        grade.status,
        final_mark(grade, missing_as_zero),
        grade.points,
        grade.earned if scored else None,
        grade.penalty if grade.status == "marked" else None,
        late,
        *(t.isoformat(" ", "seconds") if t else "" for t in (grade.submitted, grade.due)),
        " ".join(([grade.reason] if grade.reason else grade.problems) + partners),
    ]


def _csv(rows: list[list[Value]]) -> bytes:
    def shown(cell: Value) -> str:
        if not isinstance(cell, str):
            return "" if cell is None else points(cell)
        return FORMULA.sub(r"\1'", " ".join(printable(cell).split()))

    text = io.StringIO()
    csv.writer(text).writerows(map(shown, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to read UTF-8


def _xlsx(rows: list[list[Value]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    tab = book.create_sheet("Marks")
    tab.freeze_panes = "C2"

    def typed(cell: Value) -> object:
        if not isinstance(cell, str):
            return cell
        text = WriteOnlyCell(tab, printable(cell))
        text.data_type = "s"  # never a formula
        return text

    for row in rows:
        tab.append([typed(cell) for cell in row])
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
