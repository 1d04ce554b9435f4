"""Lays out a handout's lectures and assignments around what a student has already written.

They travel in an archive of their own, so unpacking a handout cannot overwrite them.
"""

import json
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from goodfit.checks.checks_file import SUFFIX
from goodfit.files import write_atomically
from goodfit.handout.merge import merge
from goodfit.handout.rule import Action, decide, fingerprint, first_release

ORIGINALS = "originals"  # the archive's name, and that of the one folder in it
GIVEN = ".given"  # each file as it was last laid out
REPLACED = f"{GIVEN}/replaced"  # an empty file for each earlier version of some checks
BACKUPS = "backups"


def find_handout(start: Path) -> Path | None:
    """Returns the handout's folder: at or above `start`, or else the one with this library."""
    places = [start, *start.parents, Path(__file__).parents[2]]
    marks = (f"{ORIGINALS}.zip", "goodfit/handout")
    return next((p for p in places if all((p / mark).exists() for mark in marks)), None)


def unpack(folder: Path) -> Iterator[str]:
    """Takes in what is new, and yields a line on each change. It removes nothing."""
    added = 0
    with zipfile.ZipFile(folder / f"{ORIGINALS}.zip") as archive:
        for entry in archive.namelist():
            name, new = entry.removeprefix(f"{ORIGINALS}/"), archive.read(entry)
            if not (folder / name).exists():
                write_atomically(folder / name, new)
                added += 1
            elif said := _update(folder, name, new):
                yield said
            if _read(folder / GIVEN / name) != new:  # last, so that a killed run can be repeated
                write_atomically(folder / GIVEN / name, new)
    if added:
        yield f"New files in course/ and assignments/: {added}."


def was_replaced(folder: Path, checks: str) -> bool:
    """Whether the checks of this fingerprint were once here, and later ones took their place."""
    return (folder / REPLACED / checks).is_file()


def _update(folder: Path, name: str, new: bytes) -> str:
    present, given = (folder / name).read_bytes(), _read(folder / GIVEN / name)
    before = fingerprint(name, given) if given is not None else first_release().get(name, "")
    mine = fingerprint(name, present)
    if name.endswith(SUFFIX):  # Nobody writes in the checks, and two versions would both be read.
        before = mine
    action = decide({name: mine}, {name: before}, {name: fingerprint(name, new)})
    if action is Action.NOTHING:
        return ""
    if action is Action.REPLACE:
        if name.endswith(SUFFIX):
            write_atomically(folder / REPLACED / mine, b"")
        write_atomically(folder / name, new)
        if was_replaced(folder, fingerprint(name, new)):
            return f"{name} is back at an earlier version. Is this the latest handout?"
        return f"Updated {name}."
    backup = f"{BACKUPS}/{_labelled(name, mine[:6])}"
    kept = f"What you wrote is kept, and the notebook as it was is `{backup}`."
    if merged := _merged(name, present, given, new, f"**This notebook has been updated.** {kept}"):
        write_atomically(folder / backup, present)
        write_atomically(folder / name, merged)
        return f"Updated {name}. {kept}"
    beside = _labelled(name, f"new-{fingerprint(name, new)[:6]}")
    if not (folder / beside).exists():
        write_atomically(folder / beside, new)
    return f"You changed {name}, so it stays. Its new version is {beside}."


def _merged(name: str, present: bytes, given: bytes | None, new: bytes, notice: str) -> bytes:
    """Returns the merged notebook, or nothing if the student's cells cannot be told apart."""
    if not name.endswith(".ipynb") or (given is None and not name.startswith("assignments/")):
        return b""
    try:
        old = json.loads(given) if given else None
        notebook = merge(json.loads(present), old, json.loads(new), notice)
        return json.dumps(notebook, indent=1, ensure_ascii=False).encode() + b"\n"
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return b""  # It is damaged.


def _labelled(name: str, label: str) -> str:
    path = PurePosixPath(name)
    return str(path.with_stem(f"{path.stem}-{label}"))


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
