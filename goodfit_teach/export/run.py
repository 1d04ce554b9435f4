"""`goodfit export`: the marks as a table of their own, or inside the LMS's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from goodfit.files import write_atomically
from goodfit_teach.errors import CourseError
from goodfit_teach.export.grade_sheet import (
    FillOptions,
    choose_columns,
    fill,
    read_grade_sheet,
    strangers,
)
from goodfit_teach.export.marks import Marks, check_destination, write_marks
from goodfit_teach.grades.term import TERM_TOTAL, load_categories, term_grades
from goodfit_teach.grades.totals import StudentGrade, final_mark, load_grades
from goodfit_teach.store.categories import EXAMPLE
from goodfit_teach.store.course import Course
from goodfit_teach.store.lookups import load_deadline
from goodfit_teach.store.releases import require_private
from goodfit_teach.store.uploads import Uploads
from goodfit_teach.text.wording import count, points, some


def export_table(
    course: Course, path: Path, chosen: Sequence[str], missing_as_zero: bool
) -> list[str]:
    require_private(course, path, "the class's marks", path.name)
    check_destination(path)
    marks = _load(course, chosen or _everything(course), missing_as_zero)
    write_marks(path, marks, missing_as_zero)
    lines = []
    for assignment, everyone in marks.items():
        marked = sum(grade.status == "marked" for grade in everyone.values())
        lines.append(f"{assignment}: {marked:,} of {count(len(everyone), 'student')} marked.")
        lines += _without_mark(everyone, missing_as_zero)
    return [*lines, *_weights(course, marks), f"Wrote {path}."]


def export_into(
    course: Course,
    path: Path,
    sheet: Path,
    chosen: Sequence[str],
    heading: str | None,
    options: FillOptions,
) -> list[str]:
    require_private(course, path, "the class's marks", path.name)
    if path.suffix.lower() not in (".csv", sheet.suffix.lower()):
        raise CourseError(f"{path} must end in .csv, like the sheet that it is filled from.")
    assignments = chosen or _under_way(course)
    grades = read_grade_sheet(course, sheet, assignments)
    columns = choose_columns(course, grades, assignments, heading)
    lines, marks = [], _load(course, list(columns), options.missing_as_zero)
    uploads = {assignment: Uploads(course, assignment, sheet) for assignment in columns}
    for assignment, column in columns.items():
        lines += fill(grades, column, assignment, marks[assignment], uploads[assignment], options)
        lines += _without_mark(marks[assignment], options.missing_as_zero)
    if heading is None and grades.listed.lms != "Moodle":
        lines += [
            f"{name}: NOT FILLED IN, as no column has its name. Use -a {name} --column NAME."
            for name in assignments
            if name not in columns
        ]
    write_atomically(path, grades.content())
    for upload in uploads.values():
        upload.save()
    return [*lines, *_weights(course, marks), *strangers(grades), f"Wrote {path}."]


def _everything(course: Course) -> list[str]:
    return _under_way(course) + ([TERM_TOTAL] if load_categories(course) else [])


def _load(course: Course, names: Sequence[str], missing_as_zero: bool) -> Marks:
    """Reads the grades of these assignments, one of which may be the term total."""
    marks = {name: load_grades(course, name) for name in names if name != TERM_TOTAL}
    if TERM_TOTAL in names:
        if not (categories := load_categories(course)):
            raise CourseError(f"There is no term total, as term.toml has no weights. {EXAMPLE}")
        under_way = {a: marks.get(a) or load_grades(course, a) for a in _under_way(course)}
        marks[TERM_TOTAL] = term_grades(categories, under_way, missing_as_zero)
    return marks


def _weights(course: Course, marks: Marks) -> list[str]:
    """Spells out how the term total was made, so that a slip in term.toml is seen."""
    if TERM_TOTAL not in marks:
        return []
    categories, lines = load_categories(course), ["The term total is made of:"]
    for category in categories:
        share = points(round(100 * category.weight / sum(c.weight for c in categories), 2))
        drop = f", without the lowest {category.drop_lowest}" if category.drop_lowest else ""
        lines.append(f"  {share}% {category.name}{drop}: {', '.join(category.assignments)}")
    counted = {assignment for category in categories for assignment in category.assignments}
    if others := [assignment for assignment in _under_way(course) if assignment not in counted]:
        lines.append(f"  In no category, so NOT COUNTED: {', '.join(others)}")
    return lines


def _under_way(course: Course) -> list[str]:
    """Lists the assignments that have submissions or a due date."""
    names = [
        a for a in course.assignments() if course.submitters(a) or load_deadline(course, a).due
    ]
    if not names:
        raise CourseError("There are no marks to export: nothing has been collected yet.")
    return names


def _without_mark(everyone: Mapping[str, StudentGrade], missing_as_zero: bool) -> list[str]:
    by_status = defaultdict(list)
    for student, grade in everyone.items():
        if grade.status != "marked":
            given = "no mark" if final_mark(grade, missing_as_zero) is None else "0"
            by_status[f"{grade.status}, so {given}"].append(student)
    return [f"  {len(who):,} {status}: {some(who, 5)}" for status, who in sorted(by_status.items())]
