"""Stores a student's attempt: the one way by which work gets into submitted/.

The newest attempt is submitted/<student>/<id>/. Every other one is kept, with a record of them
all, in .goodfit/attempts/<id>/<student>/.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Any, Literal

from goodfit.files import write_atomically
from goodfit_teach.errors import CourseError
from goodfit_teach.files import regular_files, write_files
from goodfit_teach.notebooks.reading import TIMESTAMP
from goodfit_teach.store.course import Course
from goodfit_teach.store.formats import known_fields, read_json, write_json
from goodfit_teach.store.limits import MAX_DEPTH
from goodfit_teach.text.times import as_timestamp

RECORD = "attempts.json"
IN_UTC = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)? UTC")
MAX_NAME_BYTES = 200
UNSAFE_IN_NAMES = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"|?*\\\ud800-\udfff]')
# On Windows these name devices, whatever the extension.
DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[1-9¹²³]|conin\$|conout\$) *(\.|$)", re.IGNORECASE)
# An id names a folder, and nbgrader puts it into glob patterns and URLs.
STUDENT_ID = re.compile(r"\w[\w.@+'-]{0,79}")

Stored = Literal["new", "replaced", "unchanged", "older"]


@dataclass(frozen=True)
class Attempt:
    """What is known about an attempt. All times carry a zone."""

    time: datetime | None = None  # when it was handed in
    origin: str = "exchange"  # or "folder", or the name of an LMS
    late: bool | None = None  # the LMS's own verdict, if it gives one
    number: int | None = None  # grows from attempt to attempt, like Canvas's attachment id
    seen: datetime | None = None  # when the download was made: orders attempts that have no time
    label: str = ""  # what the LMS called it, which feedback needs to find its way back
    wall_clock: bool = False  # the LMS gave `time` without a zone: it follows the course's
    chosen: bool = False  # by the instructor, over the attempts that were known then
    digest: str = ""  # of its files; filled in when it is stored


@dataclass
class History:
    current: Attempt | None = None
    earlier: dict[str, Attempt] = field(default_factory=dict)  # by the name of their folders
    # Each time that the instructor gave the current attempt: when, and the time that it replaced.
    corrections: list[dict[str, Any]] = field(default_factory=list)


def store_attempt(
    course: Course,
    assignment: str,
    student: str,
    files: Mapping[str, bytes],
    attempt: Attempt,
    *,
    force: bool = False,
) -> Stored:
    """Makes `files` (by relative path) the student's submission, unless a newer one is there.

    Nothing is ever deleted, and storing the same attempt again changes nothing, even if the
    instructor has mended the submission since. A timestamp.txt among the files is dropped: the
    time is `attempt.time`. Hold `course.lock()` around the call.
    """
    if not STUDENT_ID.fullmatch(student):
        raise CourseError(f"{student!r} cannot be a student's id.")
    if not can_name_folder(student):
        raise CourseError(f"Windows allows no folder named {student!r}. Collect on Linux.")
    content = _safely_named(files)
    attempt = replace(attempt, digest=_digest(content), chosen=force)
    folder, archive = course.submitted(student, assignment), _archive(course, assignment, student)
    history = read_history(course, assignment, student)
    current = (history.current or _placed_by_hand(folder)) if folder.is_dir() else None
    known = any(_same(attempt, earlier) for earlier in history.earlier.values())

    if current and _same(attempt, current) and not (force and _mended(folder, current)):
        history.current = _with_news(current, attempt)
        if attempt.time and not (folder / TIMESTAMP).exists():
            _write_timestamp(folder, attempt.time)
        if history.current != current:
            _save(archive, history)
        return "unchanged"
    if current and not force and not _supersedes(attempt, current, known):
        if not known:
            history.earlier[_put_away(_stage(archive, content, attempt), archive)] = attempt
            _save(archive, history)
        return "older"

    staged = _stage(archive, content, attempt)
    if current:
        history.earlier[_put_away(folder, archive)] = current
    folder.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(staged, folder)
    history.current, history.corrections = attempt, []
    _save(archive, history)
    return "replaced" if current else "new"


def can_name_folder(student: str) -> bool:
    """Windows drops a final dot, so it would file the work of "j.r." under "j.r"."""
    return os.name != "nt" or not (DEVICE.match(student) or student.endswith("."))


def read_history(course: Course, assignment: str, student: str) -> History:
    def attempt(saved: dict[str, Any]) -> Attempt:
        times = {key: datetime.fromisoformat(saved[key]) for key in ("time", "seen") if saved[key]}
        return known_fields(Attempt, saved | times)

    saved = read_json(_archive(course, assignment, student) / RECORD)
    current = attempt(saved["current"]) if saved.get("current") else None
    earlier = {name: attempt(fields) for name, fields in saved.get("earlier", {}).items()}
    return History(current, earlier, saved.get("corrections", []))


def read_timestamp(folder: Path) -> datetime | None:
    """Returns the time in a folder's timestamp.txt, read as nbgrader reads it, if it has one."""
    path = folder / TIMESTAMP
    try:
        text = "" if path.is_symlink() else path.read_text("utf-8").strip()
        if IN_UTC.fullmatch(text):
            return datetime.fromisoformat(text.removesuffix(" UTC")).replace(tzinfo=UTC)
        from nbgrader.utils import parse_utc  # slow to import, and only for a file made by hand

        return parse_utc(text).replace(tzinfo=UTC)
    except (OSError, ValueError, OverflowError):
        return None


def handed_in(
    course: Course, assignment: str, student: str, zone: tzinfo | None
) -> tuple[datetime | None, bool | None]:
    """Returns when the submission was handed in, and whether the LMS called it late.

    timestamp.txt is the home of that time. If an LMS gave it without a zone, it is read in `zone`.
    """
    time = read_timestamp(course.submitted(student, assignment))
    history = read_history(course, assignment, student)
    if (attempt := history.current) is None:
        return time, None
    if zone and attempt.wall_clock and attempt.time and attempt.time == time:
        time = time if history.corrections else attempt.time.replace(tzinfo=zone)
    return time, attempt.late


def correct_time(course: Course, assignment: str, students: list[str], time: datetime) -> None:
    """Records the instructor's word on when work came. Collecting it again keeps this time."""
    now = as_timestamp(datetime.now(UTC))
    for student in students:
        folder = course.submitted(student, assignment)
        history, before = read_history(course, assignment, student), read_timestamp(folder)
        history.corrections.append({"at": now, "before": before and before.isoformat()})
        _save(_archive(course, assignment, student), history)
        _write_timestamp(folder, time)


def last_corrected(course: Course, assignment: str) -> list[str]:
    """Returns the students whose time was set by the latest correction that still stands."""
    latest = {
        student: corrections[-1]["at"]
        for student in course.submitters(assignment)
        if (corrections := read_history(course, assignment, student).corrections)
    }
    last = max(latest.values(), default="")
    return [student for student, at in latest.items() if at == last]


def undo_correction(course: Course, assignment: str, students: list[str]) -> None:
    """Restores each student's time to what it was before it was last corrected."""
    histories = {student: read_history(course, assignment, student) for student in students}
    for student, history in histories.items():
        if not (history.corrections or history.current):
            raise CourseError(f"The time of {student} was not set with `goodfit received`.")
    for student, history in histories.items():
        folder = course.submitted(student, assignment)
        before = history.corrections.pop()["before"] if history.corrections else None
        collected = history.current.time if history.current else None
        if time := datetime.fromisoformat(before) if before else collected:
            _write_timestamp(folder, time)
        else:
            (folder / TIMESTAMP).unlink(missing_ok=True)
        _save(_archive(course, assignment, student), history)


@contextmanager
def exchange_times(course: Course, assignment: str) -> Iterator[dict[str, str]]:
    """Opens, and saves again, the time that each deposit in the exchange was first found to have.

    Restoring the exchange from a backup, or a chown, must not make everyone late.
    """
    path = course.private / "collected" / f"{assignment}.json"
    times = read_json(path)
    try:
        yield times
    finally:
        write_json(path, times)


def _lead(new: Attempt, old: Attempt) -> float:
    """Returns more than 0 if `new` is known to be later, less if earlier, and else 0."""
    if new.time and old.time:
        if new.wall_clock and old.wall_clock:  # the course's zone may have been set in between
            return (new.time.replace(tzinfo=None) - old.time.replace(tzinfo=None)).total_seconds()
        return new.time.timestamp() - old.time.timestamp()
    if new.origin == old.origin and new.number and old.number:
        return new.number - old.number
    return 0


def _same(a: Attempt, b: Attempt) -> bool:
    """Tells whether two attempts have the same files and were handed in at the same time."""
    return a.digest == b.digest and not _lead(a, b)


def _supersedes(new: Attempt, old: Attempt, known: bool) -> bool:
    if known and old.chosen:
        return False
    if lead := _lead(new, old):
        return lead > 0
    if known:
        return False
    if new.seen and old.seen and new.origin == old.origin:
        return new.seen >= old.seen
    new_by, old_by = new.time or new.seen, old.time or old.seen
    return not (new_by and old_by) or new_by >= old_by


def _with_news(current: Attempt, again: Attempt) -> Attempt:
    """Adds what a later download says: the time, or that an extension lifted the late flag."""
    if again.time and not current.time:
        current = replace(current, time=again.time, wall_clock=again.wall_clock)
    outdated = again.seen and current.seen and again.seen < current.seen
    if again.label and not outdated and (again.origin != "folder" or not current.label):
        news = {key: getattr(again, key) for key in ("origin", "late", "number", "seen", "label")}
        current = replace(current, **news)
    return current


def _placed_by_hand(folder: Path) -> Attempt:
    paths = list(regular_files(folder, []))
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    return Attempt(read_timestamp(folder), "folder", digest=_digest(_safely_named(files)))


def _mended(folder: Path, current: Attempt) -> bool:
    return _placed_by_hand(folder).digest != current.digest


def _safely_named(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Renames files to stay inside the folder, and to differ even on a disk that ignores case."""
    safe: dict[str, bytes] = {}
    taken: set[str] = set()
    paths = {name: _safe_parts(name) for name in sorted(files) if name.lower() != TIMESTAMP}
    for parts in paths.values():
        taken.update("/".join(parts[:depth]).casefold() for depth in range(1, len(parts)))
    for copy, (name, parts) in enumerate(paths.items(), start=2):
        while "/".join(parts).casefold() in taken:
            parts[-1] = f"{copy}-{parts[-1]}"
        taken.add("/".join(parts).casefold())
        safe["/".join(parts)] = files[name]
    return safe


def _safe_parts(name: str) -> list[str]:
    parts = [UNSAFE_IN_NAMES.sub("_", part).rstrip(". ") for part in name.split("/")]
    # The end of a name is kept, because it holds the extension.
    parts = [part.encode()[-MAX_NAME_BYTES:].decode(errors="ignore") for part in parts if part]
    parts = [f"_{part}" if DEVICE.match(part) else part for part in parts[-MAX_DEPTH:]]
    parts = parts or ["unnamed"]
    while len("/".join(parts).encode()) > 3 * MAX_NAME_BYTES:
        del parts[0]
    if parts[0].lower() == TIMESTAMP:
        parts[0] = f"_{parts[0]}"
    return parts


def _digest(content: Mapping[str, bytes]) -> str:
    total = hashlib.sha256()
    for name in sorted(content):
        total.update(name.encode() + b"\0" + hashlib.sha256(content[name]).digest())
    return total.hexdigest()


def _archive(course: Course, assignment: str, student: str) -> Path:
    return course.private.joinpath("attempts", assignment, student)


def _stage(archive: Path, content: Mapping[str, bytes], attempt: Attempt) -> Path:
    """Writes an attempt aside, to be moved, so that submitted/ never holds half an attempt."""
    staged = archive / "incoming"
    if staged.exists():
        shutil.rmtree(staged)
    staged.mkdir(parents=True)
    write_files(staged, content)
    if attempt.time:
        _write_timestamp(staged, attempt.time)
    return staged


def _put_away(folder: Path, archive: Path) -> str:
    numbers = [int(path.name) for path in archive.iterdir() if path.name.isdecimal()]
    name = str(max(numbers, default=0) + 1)
    shutil.move(folder, archive / name)
    return name


def _write_timestamp(folder: Path, time: datetime) -> None:
    write_atomically(folder / TIMESTAMP, as_timestamp(time).encode())


def _save(archive: Path, history: History) -> None:
    write_json(archive / RECORD, vars(history))
