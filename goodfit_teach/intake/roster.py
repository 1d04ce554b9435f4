"""Imports a class list into the gradebook, whole or not at all. Nobody is ever removed."""

import re
from pathlib import Path

from goodfit_teach.errors import CourseError
from goodfit_teach.grades.editing import reconcile
from goodfit_teach.lms.class_list import ClassList, ListedPerson, identify, read_class_list
from goodfit_teach.store.attempts import STUDENT_ID
from goodfit_teach.store.course import Course
from goodfit_teach.store.gradebook import transaction
from goodfit_teach.store.lookups import load_people
from goodfit_teach.store.people import DETAILS, Person
from goodfit_teach.text.terminal import printable
from goodfit_teach.text.wording import count, some

MAX_LENGTH = 128  # of nbgrader's columns
ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+|\d+[.,]0+", re.IGNORECASE)


def import_roster(course: Course, path: Path) -> list[str]:
    listed = read_class_list(path)
    if not listed.entries:
        raise CourseError(f"{path} has a header but no students.")
    people = load_people(course)
    before = set(people.by_id)
    added, changed, renamed, seen, notes = [], [], [], set(), []
    for entry, student in _checked(listed, identify(listed, people)):
        person = entry.person
        if student is None:
            if namesakes := sorted(people.with_name(person.name) & before):
                notes.append(f"{person.id} is new, and has the same name as {some(namesakes)}.")
            people.add(person)
            added.append(person)
        elif _update(people.by_id[student], person, listed):
            changed.append(people.by_id[student])
        if student not in (None, person.id) and person.id:
            renamed.append(f"{person.id} is {student}")
        seen.add(student or person.id)
        for alias in person.aliases:
            people.give_alias(student or person.id, alias)

    with transaction(course, write=True) as db:
        people.write(db, added + changed)
    if returned := sorted(people.dropped & seen):
        reconcile(course, returned)
        notes.append(f"Dropped before, and back with their marks: {some(returned)}.")

    kind = f"{listed.lms}'s grade sheet" if listed.lms else path.name
    lines = [
        f"{count(len(seen), 'student')} in {kind}: {len(added):,} new, {len(changed):,} updated, "
        f"{len(seen) - len(added) - len(changed):,} unchanged."
    ]
    if added:
        lines.append(f"New ids: {some([person.id for person in added], 5)}.")
    if renamed:
        lines.append(f"Already on the roster under another id, which stays: {some(renamed, 5)}.")
    if listed.skipped:
        left = [f"row {row.number} ({next(filter(None, row.cells))})" for row in listed.skipped]
        lines.append(f"Left out as not students: {some(left)}.")
    if absent := sorted(before - seen):
        lines.append(f"Not in this file, and kept on the roster: {some(absent)}.")
    return lines + notes


def _checked(
    listed: ClassList, students: list[str | None]
) -> list[tuple[ListedPerson, str | None]]:
    """Checks the rows, and returns each student once: a second section may repeat a row."""
    fault = listed.table.fault
    first_with: dict[tuple[str, str], ListedPerson] = {}
    distinct = []
    for entry, student in zip(listed.entries, students, strict=True):
        person, row = entry.person, entry.row
        if student is None and not person.id:
            raise fault(row, f"{person.name or 'this student'} has no id.")
        for number in (person.id, person.lms_user_id):
            if ROUNDED.fullmatch(number):
                raise fault(
                    row,
                    f"a spreadsheet has turned an id into the number {number}. "
                    "Format that column as text and fill it again.",
                )
        if student is None and not STUDENT_ID.fullmatch(person.id):
            raise fault(
                row,
                f"{person.id!r} cannot be an id. An id has up to 80 letters, digits and . _ - @, "
                "and starts with a letter or a digit.",
            )
        for text in (getattr(person, detail) for detail in DETAILS):
            if len(text) > MAX_LENGTH:
                raise fault(row, f"{text[:30]!r}... is over the limit of {MAX_LENGTH} characters.")
            if printable(text) != text or "\N{REPLACEMENT CHARACTER}" in text:
                raise fault(row, f"{text!r} holds a damaged character.")
        ids = {"id": student or person.id, "LMS id": person.lms_user_id}
        for what, value in ids.items():
            first = first_with.setdefault((what, value.casefold()), entry)
            if value and first.person != person:
                raise fault(row, f"row {first.row.number} has the same {what}, {value}.")
        if first_with["id", ids["id"].casefold()] is entry:
            distinct.append((entry, student))
    return distinct


def _update(known: Person, listed_as: Person, listed: ClassList) -> bool:
    """Takes over a row's details, and tells whether any changed.

    A blank cell erases nothing, and a name in one cell does not undo its parts.
    """
    details = list(DETAILS)
    if "last" not in listed.columns and known.spellings & listed_as.spellings:
        details = details[2:]
    news = {
        d: text for d in details if (text := getattr(listed_as, d)) not in ("", getattr(known, d))
    }
    vars(known).update(news)
    return bool(news)
