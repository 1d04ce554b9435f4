"""Reads a submitted folder and its notebooks, trusting nothing about their structure."""

import json
import os
import re
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from goodfit_teach.files import regular_files

MB = 2**20
MAX_FILES, MAX_FOLDER_BYTES = 2_000, 500 * MB
MAX_NOTEBOOK_BYTES, MAX_CELLS = 50 * MB, 2_000
LITTER = [".ipynb_checkpoints", "__pycache__", "*.pyc", ".*.goodfit-partial"]
LITTER += ["__MACOSX", "._*", ".DS_Store", "Thumbs.db", "desktop.ini"]  # from macOS and Windows
TIMESTAMP = "timestamp.txt"  # beside the work: when it was handed in
SURROGATE = re.compile("[\ud800-\udfff]")

Status = Literal["graded", "unreadable", "ambiguous", "no notebook", "failed"]


class Unreadable(Exception):
    """The message completes "The file ..." or "The folder ..."."""


@dataclass(eq=False)
class SubmittedCell:
    source: str
    code: bool
    grade_id: str = ""
    id: str = ""
    outputs: list[Any] = field(default_factory=list)  # as saved, not yet made safe
    attachments: dict[str, Any] = field(default_factory=dict)


@dataclass
class Submitted:
    cells: list[SubmittedCell]
    stamp: dict[str, Any] = field(default_factory=dict)


def submitted_files(folder: Path) -> list[Path]:
    try:
        files = list(islice(regular_files(folder, LITTER), MAX_FILES + 1))
        size = sum(path.stat().st_size for path in files)
    except (OSError, RecursionError) as error:
        raise Unreadable(f"cannot be listed ({type(error).__name__})") from error
    if closed := [path.name for path in files if not os.access(path, os.R_OK)]:
        raise Unreadable(f"holds {closed[0]}, which you have no permission to read")
    if len(files) > MAX_FILES or size > MAX_FOLDER_BYTES:
        raise Unreadable(f"holds more than {MAX_FILES} files or {MAX_FOLDER_BYTES // MB} MB")
    return files


def read_notebook(path: Path) -> Submitted:
    if path.stat().st_size > MAX_NOTEBOOK_BYTES:
        raise Unreadable(f"is larger than {MAX_NOTEBOOK_BYTES // MB} MB")
    content = path.read_bytes()
    try:
        notebook = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise Unreadable(_why_not_json(content, error)) from error
    # nbformat 3 kept its cells in worksheets.
    sheets = part(notebook, "worksheets", list) or [notebook]
    cells = [cell for sheet in sheets for cell in part(sheet, "cells", list)]
    if not cells:
        raise Unreadable("has no cells")
    if len(cells) > MAX_CELLS:
        raise Unreadable(f"has more than {MAX_CELLS} cells")
    return Submitted(
        list(map(_cell, cells)), part(part(notebook, "metadata", dict), "goodfit", dict)
    )


def part(container: Any, key: str, kind: type) -> Any:
    """Returns `container[key]` if it is there and of this kind, or else an empty one."""
    value = container.get(key) if isinstance(container, dict) else None
    return value if isinstance(value, kind) else kind()


def text(container: Any, key: str) -> str:
    """Returns a notebook's text, which it keeps as one string or as a list of lines."""
    lines = part(container, key, list)
    whole = part(container, key, str) or "".join(x for x in lines if isinstance(x, str))
    return whole if whole.isascii() else SURROGATE.sub("\N{REPLACEMENT CHARACTER}", whole)


def markup_of(cell: Any) -> dict[str, Any]:
    """Returns what a cell's metadata says to nbgrader, such as its grade_id and its points."""
    return part(part(cell, "metadata", dict), "nbgrader", dict)


def _cell(saved: Any) -> SubmittedCell:
    metadata = part(saved, "metadata", dict)
    source = text(saved, "source") or text(saved, "input")
    return SubmittedCell(
        source.replace("\r\n", "\n").replace("\r", "\n"),
        code=part(saved, "cell_type", str) == "code",
        grade_id=part(markup_of(saved), "grade_id", str),
        id=part(saved, "id", str) or part(metadata, "id", str),  # the second is Colab's place
        outputs=part(saved, "outputs", list),
        attachments=part(saved, "attachments", dict),
    )


def _why_not_json(content: bytes, error: Exception) -> str:
    start = content[:200].lstrip(b"\xef\xbb\xbf \t\r\n\0")
    if not start:
        return "is empty"
    for magic, kind in ((b"<", "a web page (HTML)"), (b"%PDF", "a PDF"), (b"PK", "a zip archive")):
        if start.startswith(magic):
            return f"is {kind}, not a notebook"
    if isinstance(error, UnicodeDecodeError):
        return "is not UTF-8 text"
    if start.startswith(b"{") and isinstance(error, json.JSONDecodeError):
        return f"is cut short or damaged at line {error.lineno}"
    return "is not a notebook"
