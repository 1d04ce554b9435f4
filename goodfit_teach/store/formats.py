"""The version of all that the store saves, and JSON files that carry it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from goodfit.files import write_atomically
from goodfit_teach.errors import CourseError

FORMAT = 2


class Damaged(CourseError):
    """A saved file is not what goodfit wrote."""


def require_known(version: object, what: object) -> None:
    """Refuses to read `what` if a later release saved it."""
    if version not in range(1, FORMAT + 1):
        raise CourseError(
            f"{what} was written by a newer goodfit: its format is {version}, and this one reads "
            f"up to {FORMAT}. Upgrade goodfit."
        )


def read_json(path: Path) -> dict[str, Any]:
    """Returns a saved file's fields, or none if there is no file. Format 1 has no version."""
    try:
        saved = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, RecursionError):
        saved = None
    if not isinstance(saved, dict):
        raise Damaged(f"{path} is damaged. Restore it from a backup, or delete it.")
    require_known(saved.pop("format", 1), path)
    return saved


def read_json_if_whole(path: Path) -> dict[str, Any]:
    """Returns a saved file's fields, or none if it is missing or damaged."""
    try:
        return read_json(path)
    except Damaged:
        return {}


def write_json(path: Path, fields: Mapping[str, Any]) -> None:
    """Saves `fields` with the format's version. They may hold dataclasses and times."""
    text = json.dumps({"format": FORMAT, **fields}, default=_plain)
    write_atomically(path, text.encode())


def known_fields(kind: Any, saved: Mapping[str, Any]) -> Any:
    """Builds the dataclass `kind` from those saved fields that it has."""
    known = kind.__dataclass_fields__.keys()
    return kind(**saved if saved.keys() <= known else {k: saved[k] for k in saved.keys() & known})


def _plain(value: Any) -> Any:
    return value.isoformat() if hasattr(value, "isoformat") else vars(value)
