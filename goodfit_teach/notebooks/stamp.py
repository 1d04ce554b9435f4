"""A mark in each generated notebook, by which to tell that someone has worked in it since."""

import hashlib
import json
from pathlib import Path
from typing import Any

from goodfit_teach.notebooks.reading import Unreadable, read_notebook, text


def _digest(sources: list[str]) -> str:
    written = [source for source in sources if source.strip()]  # Jupyter adds empty cells itself
    return hashlib.sha256(json.dumps(written).encode()).hexdigest()[:16]


def stamp(notebook: dict[str, Any], assignment: str, name: str) -> None:
    cells = _digest([cell["source"] for cell in notebook["cells"]])
    notebook["metadata"]["goodfit"] = {"assignment": assignment, "notebook": name, "cells": cells}


def with_cells(notebook: dict[str, Any], cells: list[dict[str, Any]]) -> bytes:
    """Returns the notebook's file with other cells, which are not to count as someone's work."""
    notebook = notebook | {"cells": [cell | {"source": text(cell, "source")} for cell in cells]}
    if old := notebook["metadata"].get("goodfit"):
        stamp(notebook, old["assignment"], old["notebook"])
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode() + b"\n"


def worked_in(path: Path) -> bool:
    """Whether the notebook has changed since a build wrote it, or no build did."""
    try:
        notebook = read_notebook(path)
    except Unreadable:
        return True
    return notebook.stamp.get("cells") != _digest([cell.source for cell in notebook.cells])
