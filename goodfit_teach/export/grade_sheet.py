"""Fills marks into an LMS's own grade sheet. Every other byte of the sheet stays as it is."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from goodfit_teach.errors import CourseError
from goodfit_teach.grades.totals import StudentGrade, final_mark
from goodfit_teach.lms.class_list import ClassList, identify, read_class_list
from goodfit_teach.lms.table import Row
from goodfit_teach.store.attempts import read_history
from goodfit_teach.store.course import Course
from goodfit_teach.store.lookups import load_people
from goodfit_teach.store.people import squashed
from goodfit_teach.store.uploads import Uploads
from goodfit_teach.text.wording import count, points, some

NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[Ee]\+?\d\d?)?")
THOUSANDS = re.compile(r"\d[.,]000")  # one, or a thousand
# What an LMS adds to the name of a column: Canvas, Blackboard, Brightspace, Moodle's gradebook.
DECORATION = re.compile(r"(?i) ?\((\d+|Real)\)$| ?\[[^\[]*\] ?\|\d+$| Points Grade(?: ?<.*>)?$")
MAXIMUM = re.compile(r"(?i)(?:\[Total Pts|Max ?Points): ?([^\s\]>]+)")
NOT_POINTS = re.compile(r"(?i)\[Total Pts: \S+ (Percentage|Letter|Text|Complete/Incomplete)\]")
FILLER = re.compile(r"(assignment|homework|hw|lab|problemset|ps|exercise|goodfit|\d)*")
MOODLE_GRADE = {"grade", "bewertung", "note", "calificacion", "valutazione", "cijfer", "成绩"}
EXCUSED = {"ex", "excused", "exempt"}
UNMARKED = {"", "-", "needs grading", "needs marking", "in progress"}


@dataclass
class GradeSheet:
    listed: ClassList
    students: list[str | None]  # for each entry
    edits: dict[tuple[int, int], str] = field(default_factory=dict)  # by span in the text

    def content(self) -> bytes:
        text, pieces, at = self.listed.table.text, [], 0
        for (start, end), new in sorted(self.edits.items()):
            pieces += [text[at:start], new]
            at = end
        return "".join([*pieces, text[at:]]).encode()


@dataclass(frozen=True)
class FillOptions:
    missing_as_zero: bool
    scale: bool  # to the sheet's maximum
    overwrite: bool  # marks that were entered in the LMS


def read_grade_sheet(course: Course, path: Path, assignments: Sequence[str]) -> GradeSheet:
    listed = read_class_list(path)
    if not listed.table.text:
        raise CourseError(f"{path} is a workbook. Give the CSV file as the LMS downloads it.")
    students = identify(listed, load_people(course, *assignments))
    if not any(students):
        raise CourseError(
            f"No student in {path} is on the roster. Import it with `goodfit roster {path}`."
        )
    return GradeSheet(listed, students)


def choose_columns(
    course: Course, grades: GradeSheet, assignments: Sequence[str], heading: str | None
) -> dict[str, int]:
    """Finds the column of each assignment that has one, by its name and never by likeness."""
    listed = grades.listed
    path, headings = listed.table.path, listed.table.header.cells
    free = {n: text for n, text in enumerate(headings) if n not in listed.columns.values()}
    titles = {n: squashed(DECORATION.sub("", text)) for n, text in free.items()}
    choices = some([repr(t) for t in free.values() if DECORATION.search(t) or not listed.lms], 20)
    if heading is not None or listed.lms == "Moodle":
        if listed.lms == "Moodle":
            assignments = _worksheet_assignments(course, grades, assignments)
        if len(assignments) != 1:
            raise CourseError(f"Say whose marks go into {path}: add --assignment ID, once.")
        if heading is None:
            return {assignments[0]: _moodle_grade_column(listed)}
        found = [n for n, text in free.items() if text == heading]
        found = found or [n for n, title in titles.items() if title == squashed(heading)]
        if len(found) != 1:
            how = "several columns" if found else "no column"
            raise CourseError(f"{path} has {how} called {heading!r}. It has {choices or 'none'}.")
        return {assignments[0]: found[0]}

    columns = {}
    for assignment in assignments:
        own = squashed(assignment)
        named = re.compile(rf"({FILLER.pattern}){re.escape(own)}(?!\d)({FILLER.pattern})")
        found = [n for n, title in titles.items() if title == own]
        found = found or [n for n, title in titles.items() if named.fullmatch(title)]
        if len(found) > 1:
            raise CourseError(
                f"{path} has several columns for {assignment}: "
                f"{some([repr(headings[n]) for n in found])}. Choose one with --column."
            )
        if found:
            columns[assignment] = found[0]
    if not columns:
        raise CourseError(
            f"{path} has no column named after {some(list(assignments))}. Add --assignment ID "
            f"--column NAME. Its columns of marks: {choices or 'none'}."
        )
    return columns


def fill(
    grades: GradeSheet,
    column: int,
    assignment: str,
    everyone: Mapping[str, StudentGrade],
    uploads: Uploads,
    options: FillOptions,
) -> list[str]:
    """Fills a column with the final marks. It changes someone else's mark only if asked."""
    listed, sheet = grades.listed, grades.listed.table
    heading = sheet.header[column]
    if kind := NOT_POINTS.search(heading):
        raise CourseError(
            f"{sheet.path}: the column {heading!r} takes {kind[1]}, not points. "
            "In Blackboard, set its primary display to Score and download it again."
        )
    samples = [row[n] for row in sheet.rows for n in (column, column + 1)]
    comma = any(NUMBER.fullmatch(text) and re.search(r",\d\d?$", text) for text in samples)
    filled, replaced, left, excused, notes = 0, [], [], [], set()
    for entry, student in zip(listed.entries, grades.students, strict=True):
        row, grade = entry.row, everyone.get(student or "")
        mark = final_mark(grade, options.missing_as_zero) if grade else None
        if grade is None or mark is None:
            continue
        if row[column].casefold() in EXCUSED:
            excused.append(grade.student)
            continue
        most = _maximum(listed, row, column) if options.scale else None
        if options.scale and most is None:
            notes.add(f"The sheet gives no maximum. The marks are out of {points(grade.points)}.")
        if most and grade.points and most != grade.points:
            mark = round(mark * most / grade.points, 2)
            notes.add(f"Scaled from {points(grade.points)} points to the sheet's {points(most)}.")
        there = _number(row[column])
        if there is None or round(there, 2) != round(mark, 2):  # An LMS keeps two decimals.
            if row[column].casefold() not in UNMARKED:
                if not (options.overwrite or uploads.is_ours(grade.student, there)):
                    left.append(f"{student} ({row[column]} there, {points(mark)} here)")
                    continue
                replaced.append(f"{student} ({row[column]} to {points(mark)})")
            _edit(grades, row, column, points(mark).replace(".", "," if comma else "."))
        uploads.note(grade.student, there, mark)
        filled += 1

    lines = [f"{assignment}: {count(filled, 'mark')} in the column {heading!r}.", *sorted(notes)]
    listed_students = set(grades.students)
    rowless = [s for s in everyone if s not in listed_students and everyone[s].total is not None]
    for what, whose in {
        "Marks that the sheet had, now changed": replaced,
        "LEFT AS THE SHEET HAS THEM (--overwrite changes them)": left,
        "Excused in the sheet, and left so": excused,
        "MARKED, BUT NOT IN THE SHEET": rowless,
    }.items():
        if whose:
            lines.append(f"{what}: {', '.join(whose)}.")
    return lines


def strangers(grades: GradeSheet) -> list[str]:
    rows = [
        f"{entry.row.number} ({entry.person.name or entry.person.id})"
        for entry, student in zip(grades.listed.entries, grades.students, strict=True)
        if student is None
    ]
    return [f"Rows of people who are not on the roster, left alone: {some(rows)}."] if rows else []


def _edit(grades: GradeSheet, row: Row, column: int, mark: str) -> None:
    sheet = grades.listed.table
    if column >= len(row.spans):
        raise sheet.fault(row, f"it ends before the column {sheet.header[column]!r}.")
    start, _ = span = row.spans[column]
    quoted = sheet.text[start - 1] == '"'
    grades.edits[span] = f'"{mark}"' if sheet.delimiter in mark and not quoted else mark


def _number(text: str) -> float | None:
    return float(text.replace(",", ".")) if NUMBER.fullmatch(text) else None


def _maximum(listed: ClassList, row: Row, column: int) -> float | None:
    """Reads what the sheet says that the column is out of. An unclear maximum is an error."""
    header = listed.table.header
    if listed.lms == "Moodle":
        named = (n for n, text in enumerate(header.cells) if squashed(text) == "maximumgrade")
        text = row[next(named, column + 1)] or "blank"
    elif stated := MAXIMUM.search(header[column]):
        row, text = header, stated[1]
    else:  # Canvas's rows above the students: how marks are posted, then Points Possible
        above = [
            other for other in listed.skipped[:3] if other.number < listed.entries[0].row.number
        ]
        above = [other for other in above if listed.lms and other[listed.columns.get("name", 0)]]
        row, text = (above[0], above[0][column]) if above else (row, "")
    if text and (_number(text) is None or THOUSANDS.fullmatch(text)):
        raise listed.table.fault(
            row, f"the maximum for {header[column]!r} is {text!r}, which is not a plain number."
        )
    return _number(text)


def _moodle_grade_column(listed: ClassList) -> int:
    """Finds the column of grades by its name, or as the one before the maximum grade."""
    sheet = listed.table
    for column, heading in enumerate(sheet.header.cells):
        if squashed(heading) in MOODLE_GRADE:
            return column
    for column in reversed(range(3, len(sheet.header.cells))):
        values = {entry.row[column] for entry in listed.entries}
        if len(values) == 1 and re.fullmatch(r"\d+[.,]\d+", values.pop()):
            return column - 1
    raise CourseError(f"{sheet.path} has no column called Grade. Name it with --column.")


def _worksheet_assignments(
    course: Course, grades: GradeSheet, assignments: Sequence[str]
) -> list[str]:
    """Finds the assignment of a Moodle worksheet, by its participant numbers."""
    entries = grades.listed.entries
    numbers = {value for e in entries for kind, value in e.person.aliases if kind == "participant"}
    fits, unknown = [], []
    for assignment in assignments:
        attempts = (
            read_history(course, assignment, s).current for s in course.submitters(assignment)
        )
        own = {a.label.split("_")[-4] for a in attempts if a and a.origin == "Moodle"}
        if own & numbers:
            fits.append(assignment)
        elif not own:
            unknown.append(assignment)
    if not fits and not unknown:
        raise CourseError(
            f"{grades.listed.table.path} is another assignment's worksheet: its participant "
            f"numbers are not those that {some(list(assignments))} was collected with."
        )
    return fits or list(assignments)
