"""Collects an assignment from a download, and accounts for every file."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from itertools import islice
from pathlib import Path
from shlex import quote

from goodfit_teach.errors import CourseError
from goodfit_teach.grades.editing import refresh
from goodfit_teach.intake.download import (
    Item,
    Refused,
    check_attempt,
    check_whole,
    open_download,
    read_attempt,
)
from goodfit_teach.intake.formats import Tag
from goodfit_teach.intake.sorting import STRAY, STUDENT_VIEW, Sorter, Sorting, Upload
from goodfit_teach.intake.summary import Collected
from goodfit_teach.lms.class_list import identify, read_class_list
from goodfit_teach.lms.clocks import Clock, read_clock
from goodfit_teach.notebooks.reading import TIMESTAMP
from goodfit_teach.store.attempts import Attempt, can_name_folder, store_attempt
from goodfit_teach.store.course import Course
from goodfit_teach.store.deadlines import Deadline
from goodfit_teach.store.gradebook import transaction
from goodfit_teach.store.lookups import load_deadline, load_people
from goodfit_teach.store.people import People
from goodfit_teach.text.terminal import track
from goodfit_teach.text.wording import count, some


@dataclass
class IncomingAttempt:
    student: str
    attempt: Attempt
    items: list[Item]
    unread: str  # what was given as its time, if that could not be read


def collect_download(
    course: Course,
    assignment: str,
    path: Path,
    *,
    sheet: Path | None = None,
    assign: Sequence[tuple[str, str]] = (),
    only: str | None = None,
    force: bool = False,
    encoding: str = "utf-8",
) -> Collected:
    if path.is_dir() and any(
        own.resolve().is_relative_to(path.resolve()) or path.resolve().is_relative_to(own.resolve())
        for own in (course.submitted(), course.source())
    ):
        raise CourseError(f"{path} is part of the course itself. Give the LMS's download.")
    people, deadline = load_people(course, assignment), load_deadline(course, assignment)
    assigned = {sender: people.require(student) for sender, student in assign}
    times = _read_times(sheet, people) if sheet else {}
    others = [other for other in course.assignments() if other != assignment]
    with open_download(path, encoding) as items:
        sorter = Sorter(people, assignment, others, assigned)
        sorting = sorter.sort(items, people.require(only) if only else None)
        if not sorting.uploads and STUDENT_VIEW not in sorting.ignored:
            names = some([item.name for item in items]) or "nothing"
            raise Refused(f"holds no student's work (it holds {names})")
        if unused := assigned.keys() - {upload.sender for upload in sorting.uploads}:
            raise Refused(f"has no sender {min(unused)!r} for --assign")
        if only and not path.is_dir():  # the student's own zip has no say on the time
            files_sent = sorting.uploads[0].files
            files_sent[:] = [file for file in files_sent if file[0].parts != (TIMESTAMP,)]
        arrivals = _arrivals(sorting, times, deadline.zone or UTC)
        check_whole(path, [item for incoming in arrivals for item in incoming.items])
        if (other := _made_for(arrivals)) in others:
            raise Refused(f"holds notebooks of {other}, not of {assignment}")

        source = f"{sorting.format.lms}'s download" if sorting.format else path.name
        collected = Collected(assignment, source)
        last = {incoming.student: incoming for incoming in arrivals}
        for incoming in track(arrivals, len(arrivals), "Collecting"):
            student = incoming.student
            files, remarks = read_attempt(incoming.items, encoding)
            insist = force and incoming is last[student]
            outcome = store_attempt(
                course, assignment, student, files, incoming.attempt, force=insist
            )
            collected.add(student, outcome)
            collected.notes += [f"{student}: {remark}." for remark in remarks]
    if sorting.format:
        for upload in sorting.uploads:
            if upload.sender in assigned and upload.files and upload.files[0][1].label:
                people.give_alias(assigned[upload.sender], sorting.format.alias(upload.sender))
    with transaction(course, write=True) as db:
        people.write(db)
    # The same work may have come with another time, and so with another penalty.
    refresh(course, assignment, list(collected.outcomes) if sheet else collected.resubmitted())

    notes = collected.notes
    if older := sorted(s for s, outcome in collected.outcomes.items() if outcome == "older"):
        notes.append(f"A newer attempt still counts (--replace overrules it) for: {some(older)}.")
    notes += _timing(list(last.values()), deadline)
    notes += _account(sorting, len(items), sum(len(incoming.items) for incoming in arrivals))
    collected.left_out = sum(len(upload.files) or 1 for upload in sorting.uploads if upload.problem)
    collected.compare_with_roster(course, people)
    return collected


def _read_times(path: Path, people: People) -> dict[str, list[str]]:
    """Reads when each student handed in. Moodle's participant numbers go into `people`."""
    listed = read_class_list(path)
    if "time" not in listed.columns and listed.lms != "Moodle":
        raise CourseError(f"{path} has no column of times. Call it 'Submitted at'.")
    times: dict[str, list[str]] = defaultdict(list)
    for entry, student in zip(listed.entries, identify(listed, people), strict=True):
        if student is None:
            continue
        for alias in entry.person.aliases:
            if alias[0] == "participant":
                people.give_alias(student, alias)
        if (text := entry.row[listed.columns.get("time")]) not in ("", "-"):
            times[student].append(text)
    return times


def _arrivals(
    sorting: Sorting, times: Mapping[str, list[str]], zone: tzinfo
) -> list[IncomingAttempt]:
    """Returns the attempts to store, each student's oldest first."""
    by_student: dict[str, list[Upload]] = defaultdict(list)
    for upload in sorting.uploads:
        if upload.student and not upload.files:
            upload.problem = f"{upload.student} handed in no file, only what the receipt shows"
        elif upload.student:
            by_student[upload.student].append(upload)
    arrivals = []
    for student, uploads in by_student.items():
        attempts: dict[datetime | None, list[tuple[Item, Tag]]] = defaultdict(list)
        for item, tag in (file for upload in uploads for file in upload.files):
            attempts[tag.clock].append((item, tag))
        try:
            if not can_name_folder(student):
                raise Refused("must be collected on Linux, as Windows allows no such folder")
            for files in attempts.values():
                check_attempt([item for item, _ in files])
        except Refused as cause:
            for upload in uploads:
                upload.problem = f"the work of {student} {cause}"
            continue
        for clock in sorted(attempts, key=lambda clock: clock or datetime.max):
            written = times.get(student, [])
            arrivals.append(_incoming(student, attempts[clock], sorting, written, zone))
    return arrivals


def _incoming(
    student: str, files: list[tuple[Item, Tag]], sorting: Sorting, written: list[str], zone: tzinfo
) -> IncomingAttempt:
    items = [item for item, _ in files]
    tag = max((tag for _, tag in files), key=lambda tag: (bool(tag.label), tag.number or 0))
    seen = max((item.modified for item in items if item.modified), default=None)
    implied = None  # the zone of a time that names none, if it is not the course's
    if sorting.format and tag.label:
        attempt = Attempt(None, sorting.format.lms, tag.late, tag.number, seen, tag.label)
    else:
        attempt = Attempt(None, "folder", seen=seen, label=f"{student}/")
        # Only a plain folder's timestamp.txt is the instructor's; in an LMS's it is the student's.
        stamp = next((item for item in items if item.parts == (TIMESTAMP,)), None)
        if stamp and not written:
            implied = UTC  # as nbgrader reads it
            try:
                written = [stamp.read().decode("utf-8-sig")]
            except UnicodeDecodeError:
                written = [f"{stamp.name}, which is not UTF-8"]
    if tag.clock:
        clocks: set[Clock | None] = {(tag.clock, None)}
    else:
        clocks = {read_clock(text, zone) for text in written}
    if len(clocks) != 1 or not (when := clocks.pop()):
        return IncomingAttempt(student, attempt, items, " and ".join(written) or tag.unread)
    named = when[1] or implied
    attempt = replace(attempt, time=when[0].replace(tzinfo=named or zone), wall_clock=not named)
    return IncomingAttempt(student, attempt, items, "")


def _made_for(arrivals: Sequence[IncomingAttempt]) -> str | None:
    """Returns the assignment that most of the first notebooks are stamped with, if any."""
    items = (item for incoming in arrivals for item in incoming.items)
    notebooks = list(islice((item for item in items if item.name.endswith(".ipynb")), 15))
    stamps: Counter[str] = Counter()
    for item in notebooks:
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            stamps[str(json.loads(item.read())["metadata"]["goodfit"]["assignment"])] += 1
    return next((name for name, n in stamps.items() if n > max(1, len(notebooks) / 2)), None)


def _timing(arrivals: Sequence[IncomingAttempt], deadline: Deadline) -> list[str]:
    lines, late, untimed = [], [], 0
    for incoming in arrivals:
        attempt, due = incoming.attempt, deadline.due_for(incoming.student)
        overdue = attempt.late
        if attempt.time and due:
            overdue = not deadline.policy.forgives(attempt.time - due)
        if overdue:
            late.append(incoming.student)
        untimed += attempt.time is None and attempt.late is not False
    if any(incoming.attempt.wall_clock for incoming in arrivals):
        unset = "UTC, until term.toml gives the timezone"
        lines.append(f"The LMS's times have no zone and are read as {deadline.zone or unset}.")
    if unread := [f"{one.student} ({one.unread[:100]!r})" for one in arrivals if one.unread]:
        lines.append(f"No time was taken, as it is unreadable or ambiguous, for: {some(unread)}.")
    if late:
        lines.append(f"Late: {some(sorted(late))}.")
    if untimed and deadline.policy.deducts:
        lines.append(
            f"The download gives no time for {count(untimed, 'submission')}. The late policy "
            "needs one: collect again with --sheet, or use `goodfit received`."
        )
    return lines


def _account(sorting: Sorting, files: int, collected: int) -> list[str]:
    refused = [upload for upload in sorting.uploads if upload.problem]
    lines = []
    if named := sorted(p.student for p in sorting.uploads if p.by_name and not p.problem):
        lines.append(f"Matched by a name that only one student has: {some(named)}.")
    lines.append(
        f"{count(files, 'file')}: {collected:,} collected, "
        f"{sum(map(len, sorting.ignored.values())):,} ignored, "
        f"{sum(len(upload.files) for upload in refused):,} not placed."
    )
    for reason, items in sorting.ignored.items():
        shown = 20 if reason == STRAY else 1  # the others are all alike
        lines.append(f"Ignored, {reason}: {some([item.name for item in items], shown)}")
    for upload in refused:
        lines.append(f"NOT PLACED, because {upload.problem}:")
        lines += [f"    {item.name}" for item, _ in upload.files[:20]]
        if len(upload.files) > 20:
            lines.append(f"    and {len(upload.files) - 20:,} more")
        if not upload.student:
            lines.append(f"    To place it, add --assign {quote(upload.sender + '=STUDENT')}")
    if sorting.format and any(not upload.student for upload in refused):
        lines.append(f"{sorting.format.remedy} and collect again, or use --assign.")
    return lines
