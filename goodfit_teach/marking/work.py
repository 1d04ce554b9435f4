"""A student's work as HTML in which all that they wrote stays text."""

import base64
import mimetypes
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any, TypedDict
from urllib.parse import unquote

from goodfit_teach.autograder.result import Result
from goodfit_teach.files import composed, name_in, regular_files
from goodfit_teach.notebooks.master import Json, Master
from goodfit_teach.notebooks.reading import (
    Unreadable,
    markup_of,
    part,
    read_notebook,
    submitted_files,
    text,
)
from goodfit_teach.store.answers import is_own, surroundings
from goodfit_teach.store.course import Course
from goodfit_teach.store.digests import pictures_meaning
from goodfit_teach.store.entries import CellKey
from goodfit_teach.store.formats import read_json_if_whole
from goodfit_teach.store.results import PICTURES
from goodfit_teach.text.pages import sentence
from goodfit_teach.text.prose import BASE64, course_prose, users_prose

LONGEST_OUTPUT = 5_000  # characters


class Shown(TypedDict):
    """One answer, and the student's own figures and tables that it discusses."""

    answer: str
    figures: list[str]


class Work:
    """One graded submission."""

    def __init__(self, course: Course, assignment: str, student: str, result: Result) -> None:
        self.submitted = course.submitted(student, assignment)
        self.folder, self.result = course.autograded(student, assignment), result
        self._notebooks: dict[str, Json] = {}

    def answer(self, cell: CellKey) -> Shown:
        """Returns what `store.answers` hashes for this cell, so a mark is for what was read."""
        mark = next((m for m in self.result.marks if (m.notebook, m.cell) == cell), None)
        if mark is None or self.result.status != "graded":
            return Shown(answer=_remark("Open the whole notebook to see what came."), figures=[])
        notebook = self._notebook(mark.notebook)
        around = surroundings(notebook)
        group = [found for name in mark.answer_cells for found in around[name]]
        if mark.kind != "manual":
            faults = [f"<p class=fault>{sentence(f.message)}</p>" for f in mark.findings]
            added = [c for c in group if is_own(c) and text(c, "source") not in mark.answer]
            code = _verbatim(mark.answer) if mark.answer else _remark("No answer.")
            return Shown(answer="".join([*faults, code, *map(self._cell, added)]), figures=[])
        cells = [c for c in group if is_own(c) or (mark.answer and markup_of(c).get("solution"))]
        remark = ""
        if not cells and mark.earned is None:
            cells = [c for c in part(notebook, "cells", list) if is_own(c)]
            remark = _remark("The answer's cell is blank. Here is all that the student added.")
        answer = remark + "".join(map(self._cell, cells)) or _remark("No answer.")
        return Shown(answer=answer, figures=_figures_above(notebook, mark.cell))

    def whole(self, master: Master) -> str:
        """Returns the notebooks as they were graded, or as they came if they could not be."""
        if self.result.status != "graded":
            return self._as_submitted()
        pages = []
        for notebook in master.notebooks:
            authors = {cell.released["source"] for cell in notebook.cells if cell.prose}
            pages.append(f"<h2 class=file>{escape(notebook.name)}.ipynb</h2>")
            for cell in part(self._notebook(notebook.name), "cells", list):
                source, name = text(cell, "source"), part(markup_of(cell), "grade_id", str)
                theirs = is_own(cell) or markup_of(cell).get("solution")
                trusted = not theirs and source in authors
                html = course_prose(source) if trusted else self._cell(cell)
                place = escape(f"{notebook.name}/{name}")
                kind = "theirs" if theirs else "given"
                pages.append(f'<div class={kind} data-cell="{place}">{html}</div>')
        return "".join(pages)

    def _as_submitted(self) -> str:
        pages = []
        try:
            files = submitted_files(self.submitted)
        except Unreadable as error:
            return _remark(f"The folder {error}.")
        for path in files:
            name = escape(path.relative_to(self.submitted).as_posix())
            pages.append(f"<h2 class=file>{name}</h2>")
            with suppress(Unreadable):  # The page gives the cause.
                for cell in read_notebook(path).cells:
                    shown = self._source(cell.source, cell.code, cell.attachments)
                    pages.append(
                        f"<div class=theirs>{shown}{''.join(_outputs(cell.outputs))}</div>"
                    )
        return "".join(pages)

    def _notebook(self, name: str) -> Json:
        if name not in self._notebooks:
            self._notebooks[name] = read_json_if_whole(self.folder / f"{name}.ipynb")
        return self._notebooks[name]

    def _cell(self, cell: Json) -> str:
        is_code = part(cell, "cell_type", str) == "code"
        source = self._source(text(cell, "source"), is_code, part(cell, "attachments", dict))
        return source + "".join(_outputs(part(cell, "outputs", list)))

    def _source(self, source: str, is_code: bool, attachments: dict[str, Any]) -> str:
        if is_code:
            return _verbatim(source)
        attached = {name: pictures_meaning(bundle) for name, bundle in attachments.items()}
        for name, path in self._pictures.items() if "![" in source else ():
            if name in composed(unquote(source)):
                data = {mimetypes.guess_type(name)[0] or "": _encoded(path)}
                for spelt in (name, unicodedata.normalize("NFD", name)):
                    attached = {spelt: data, f"./{spelt}": data} | attached
        return users_prose(source, attached)

    @cached_property
    def _pictures(self) -> dict[str, Path]:
        """The pictures that came as files beside the notebook."""
        files = (p for p in regular_files(self.folder, []) if p.suffix.lower() in PICTURES)
        return {name_in(self.folder, path): path for path in files}


def _figures_above(notebook: Json, name: str) -> list[str]:
    """Returns the output of the experiment above an answer, which other answers may share."""
    cells = part(notebook, "cells", list)
    place = next((n for n, c in enumerate(cells) if markup_of(c).get("grade_id") == name), 0)
    found: list[str] = []
    for cell in reversed(cells[:place]):
        if markup_of(cell).get("grade") and (found or cell.get("cell_type") == "code"):
            break
        found[:0] = _outputs(part(cell, "outputs", list))
    return found


def _outputs(outputs: Iterable[Any]) -> list[str]:
    shown = []
    for output in outputs:
        data = part(output, "data", dict)
        for kind in ("image/png", "image/jpeg"):
            if BASE64.fullmatch(encoded := text(data, kind)):
                shown.append(f'<img src="data:{kind};base64,{encoded}" alt="A figure">')
                break
        else:
            if printed := (text(data, "text/plain") or text(output, "text")).rstrip():
                shown.append(f"<pre class=output>{escape(printed[:LONGEST_OUTPUT])}</pre>")
    return shown


def _encoded(path: Path) -> str:
    return base64.b64encode(path.read_bytes()).decode()


def _verbatim(source: str) -> str:
    return f"<pre>{escape(source)}</pre>"


def _remark(words: str) -> str:
    return f"<p class=remark>{escape(words)}</p>"
