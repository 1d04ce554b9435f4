"""Reads and runs saved lectures, so that tests examine the very code that students see."""

import re
from functools import cache
from pathlib import Path

import nbformat

COURSE = Path(__file__).parents[2] / "course"


@cache
def cells(name, kind=None):
    notebook = nbformat.read(COURSE / f"{name}.ipynb", as_version=4)
    return [cell for cell in notebook.cells if kind in (None, cell.cell_type)]


def shows_a_widget(cell):
    """Say whether the cell saved a widget's still picture. Practice has a still with no picture."""
    pages = [output.get("data", {}).get("text/html", "") for output in cell.get("outputs", [])]
    return any("goodfit-still" in page and "<img" in page for page in pages)


def run(name, *markers, seed_shift=0):
    """Run the first code cell, then the one that holds each marker; return their variables.

    Every `default_rng(seed)` in them becomes `default_rng(seed + seed_shift)`.
    """
    code = [cell.source for cell in cells(name, "code")]
    chosen = [code[0]]
    for marker in markers:
        matches = [source for source in code if marker in source]
        assert len(matches) == 1, f"{marker!r} is in {len(matches)} cells of {name}"
        chosen += matches
    variables = {}
    for source in chosen:
        source = source.replace("default_rng(", f"default_rng({seed_shift} + ")
        exec(re.sub(r"\bplots\.show\(", "(lambda *_, **__: None)(", source), variables)
    return variables
