"""Leaves out the cells that are not meant for a class, by their tags."""

import json
from collections.abc import Collection

from goodfit_teach.notebooks.reading import part
from goodfit_teach.notebooks.stamp import with_cells

SELF_STUDY = "self-study"  # for someone with no instructor, such as where the worked answers are
EXCHANGE = "exchange"  # for a class that has Assignment List


def without_tagged(name: str, content: bytes, tags: Collection[str]) -> bytes:
    """Returns a file, less the cells with one of these tags if it is a notebook."""
    if not name.endswith(".ipynb") or not any(f'"{tag}"'.encode() in content for tag in tags):
        return content
    notebook = json.loads(content)
    kept = [
        cell
        for cell in notebook["cells"]
        if not any(tag in tags for tag in part(cell["metadata"], "tags", list))
    ]
    return with_cells(notebook, kept)
