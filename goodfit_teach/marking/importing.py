"""`goodfit mark --import`: takes in the files that markers send back from their packs."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from goodfit_teach.errors import CourseError
from goodfit_teach.marking.changes import LONGEST_ID, MOST_BYTES, Change, read_changes
from goodfit_teach.marking.session import Session
from goodfit_teach.store.formats import read_json_if_whole
from goodfit_teach.text.terminal import printable
from goodfit_teach.text.wording import count, points

NOUNS = {"mark": "mark", "comment": "comment", "flag": "flag", "item": "rubric item"}


def import_marks(session: Session, paths: Sequence[Path], overwrite: bool) -> tuple[list[str], int]:
    """Returns what to tell the instructor, and how many changes were held back.

    Every file is read before any is saved, so a wrong file changes nothing.
    """
    files = [(path, *_read(session, path)) for path in paths]
    lines, statuses = [], Counter[str]()
    for path, who, changes in files:
        done = list(zip(changes, session.save(changes, who, overwrite), strict=True))
        statuses.update(outcome.status for _, outcome in done)
        saved = Counter[str](change.kind for change, outcome in done if outcome.status == "saved")
        new = ", ".join(count(saved[kind], noun) for kind, noun in NOUNS.items() if kind in saved)
        lines.append(f"{path.name}, from {who}: {new or 'nothing new'}.")
        for change, outcome in done:
            if outcome.reason:
                lines.append(f"  Held back: {_describe(session, change)}. {outcome.reason}")
            elif outcome.status == "saved" and change.kind == "item":
                done_to = "Added" if change.before is None else "Edited for the whole class"
                lines.append(f"  {done_to}: {_describe(session, change)}.")
    if statuses["conflict"]:
        lines.append("To let a file win its conflicts, import it again with --overwrite.")
    return lines, statuses["conflict"] + statuses["refused"]


def _read(session: Session, path: Path) -> tuple[str, list[Change]]:
    if path.stat().st_size > MOST_BYTES:
        raise CourseError(f"{path} is larger than the limit of {MOST_BYTES // 10**6} MB.")
    saved = read_json_if_whole(path)
    if "changes" not in saved:
        raise CourseError(f"{path} is not a file from the page's button “Download marks”.")
    if saved.get("assignment") != session.assignment:
        raise CourseError(f"{path} is for {saved.get('assignment')}, not {session.assignment}.")
    if saved.get("course") != session.id:
        raise CourseError(f"{path} is from a pack that another course folder made.")
    try:
        changes = read_changes(saved["changes"])
    except CourseError as error:
        raise CourseError(f"{path}: {error}") from None
    who = " ".join(printable(str(saved.get("who") or path.stem)).split())
    return who[:LONGEST_ID], changes


def _describe(session: Session, change: Change) -> str:
    cell = change.question.partition("/")[2]
    if change.kind == "item" and (item := change.after):
        state = "removed" if item["removed"] else f"worth {points(item['points'])}"
        return f"the item {item['words']!r} of {cell}, {state}"
    return f"the {change.kind} for {session.students.get(change.subject, change.subject)}, {cell}"
