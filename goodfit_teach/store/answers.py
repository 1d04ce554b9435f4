"""Digests of a student's answers, which tell whether a person's mark still fits.

An answer is what a marker reads for it: its text, its pictures, and the student's own cells from
the question down to the next question. Spacing, and the course's own text, are no part of it.
"""

from collections import defaultdict
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from goodfit_teach.autograder.result import Result
from goodfit_teach.files import composed, regular_files
from goodfit_teach.notebooks.master import Json
from goodfit_teach.notebooks.reading import markup_of, part, text
from goodfit_teach.store.digests import bytes_digest, digest, pictures_meaning
from goodfit_teach.store.formats import read_json_if_whole
from goodfit_teach.store.results import PICTURES


def answer_digests(
    result: Result, folder: Path, notebooks: dict[str, Json], given: set[str]
) -> dict[str, str]:
    """Hashes each answer that is not blank, under "notebook/cell" for every cell that marks it.

    `folder` is the student's in autograded/. Notebooks that are not passed are read from there.
    `given` holds the course's lines, as one that was mended since looks like the student's own.
    """
    pictures = [path for path in regular_files(folder, []) if path.suffix.lower() in PICTURES]
    around = {
        name: surroundings(notebooks.get(name) or read_json_if_whole(folder / f"{name}.ipynb"))
        for name in {mark.notebook for mark in result.marks}
    }
    digests: dict[str, str] = {}
    for mark in result.marks:
        cells = [cell for name in mark.answer_cells for cell in around[mark.notebook][name]]
        added = [words for cell in cells if is_own(cell) and (words := _own_words(cell, given))]
        if not (mark.answer or added):
            continue
        pasted = [
            {name: pictures_meaning(bundle) for name, bundle in attachments.items()}
            for cell in cells
            if (attachments := part(cell, "attachments", dict))
        ]
        written = unquote(" ".join(text(cell, "source") for cell in cells)) if pictures else ""
        written = composed(written)
        linked = [bytes_digest(path) for path in pictures if composed(path.name) in written]
        answer = digest(_words(mark.answer, mark.prose), added, pasted, linked)
        for name in (mark.cell, *mark.answer_cells):
            digests.setdefault(f"{mark.notebook}/{name}", answer)
    return digests


def _words(source: str, prose: bool) -> list[str]:
    """Drops the spacing that changes nothing. In code, indentation does."""
    return source.split() if prose else [x.rstrip() for x in source.split("\n") if x.strip()]


def _own_words(cell: Json, given: set[str]) -> list[str]:
    lines = (line for line in text(cell, "source").split("\n") if line.strip() not in given)
    return _words("\n".join(lines), cell["cell_type"] != "code")


def is_own(cell: Any) -> bool:
    """Tells whether the student added this cell."""
    return part(cell, "id", str).startswith("own-")


def surroundings(notebook: Json) -> dict[str, list[Json]]:
    """Returns each answer cell, by grade_id, with the student's own cells above and below it.

    A cell just above an answer may continue the answer before, so it counts for both.
    """
    groups: dict[str, list[Json]] = defaultdict(list)
    answer = ""
    between: list[Json] = []  # own cells since the last of the course's
    for cell in part(notebook, "cells", list):
        markup = markup_of(cell)
        if is_own(cell):
            if text(cell, "source").strip():
                between.append(cell)
                groups[answer].append(cell)
            continue
        if markup.get("solution") or markup.get("task"):
            answer = markup.get("grade_id", "")
            groups[answer] += [*between, cell]
        between = []
    return groups
