"""The notebook that a marker sees in Formgrader. It carries no output that a browser would run."""

import re
from typing import Any

from goodfit_teach.autograder.result import Mark
from goodfit_teach.notebooks.guides import REGION_MARKER
from goodfit_teach.notebooks.master import Json, MasterCell, MasterNotebook, Role
from goodfit_teach.notebooks.reading import part, text
from goodfit_teach.repair.cells import Rebuilt, RebuiltCell
from goodfit_teach.sandbox.guest.channel import Ran
from goodfit_teach.sandbox.guest.limits import PRINTED

PICTURES = ("image/png", "image/jpeg")
BASE64 = re.compile(r"[A-Za-z0-9+/=\n]+")
MAX_OUTPUTS = 50


def autograded_notebook(rebuilt: Rebuilt, ran: dict[RebuiltCell, Ran], marks: list[Mark]) -> Json:
    """Returns the rebuilt notebook with its outputs, the findings and the model answers."""
    by_cell = {mark.cell: mark for mark in marks}
    standing = {cell.original: cell for cell in rebuilt.cells}  # the last of any copies
    cells = []
    for number, cell in enumerate(rebuilt.cells):
        original = cell.original if standing[cell.original] is cell else None
        if not (original or cell.written):
            continue
        shown = dict(original.released) if original else _own_cell(cell, number)
        shown["source"] = cell.source
        if cell.code:
            mark = by_cell.get(original.name) if original else None
            shown["outputs"] = _outputs(cell, ran.get(cell), mark)
        elif cell.written and cell.saved:
            pictures = {name: _pictures(data) for name, data in cell.saved.attachments.items()}
            shown["attachments"] = {name: data for name, data in pictures.items() if data}
        cells.append(shown)
        if original and original.role is Role.ANSWER and original.prose and original.graded:
            cells.append(_note(f"guide-{number}", _marking_guide(original)))
    return {**rebuilt.master.released, "cells": cells}


def placeholder(master: MasterNotebook, problems: list[str]) -> Json:
    """Returns the blank notebook under the cause, so that a person can still enter marks."""
    cause = "\n".join(f"    {line}" for problem in problems for line in problem.splitlines())
    note = _note("not-graded", f"**This is the blank notebook, not the student's.**\n\n{cause}")
    return {**master.released, "cells": [note, *(dict(cell.released) for cell in master.cells)]}


def _own_cell(cell: RebuiltCell, number: int) -> Json:
    if cell.code:
        return {"cell_type": "code", "id": f"own-{number}", "metadata": {}, "execution_count": None}
    return _note(f"own-{number}", "")


def _note(identifier: str, source: str) -> Json:
    return {"cell_type": "markdown", "id": identifier, "metadata": {}, "source": source}


def _marking_guide(original: MasterCell) -> str:
    lines = [x for x in original.full["source"].split("\n") if not REGION_MARKER.match(x)]
    return "\n".join(
        f"> {line}" for line in ["**Model answer (not shown to students)**", "", *lines]
    )


def _outputs(cell: RebuiltCell, ran: Ran | None, mark: Mark | None) -> list[Json]:
    outputs = [_stream(ran.printed)] if ran and ran.printed else []
    if ran and ran.fault:
        outputs.append(_stream(f"{ran.fault.text}\n{ran.fault.line}", "stderr"))
    if mark and mark.kind != "manual":
        lines = [f"✓ {held}" for held in mark.passed]
        for finding in mark.findings:
            lines += [*(f"✗ {lost}" for lost in finding.properties), f"    {finding.message}"]
        return [*outputs, _stream("\n".join(lines))] if lines else outputs
    if ran and ran.figures:
        return outputs + [_display(_pictures({"image/png": png})) for png in ran.figures]
    for output in cell.saved.outputs[:MAX_OUTPUTS] if cell.saved else []:
        data = part(output, "data", dict)
        if pictures := _pictures(data):
            outputs.append(_display(pictures))
        elif shown := text(data, "text/plain") or ("" if ran else text(output, "text")):
            outputs.append(_stream(shown[:PRINTED]))
    return outputs


def _pictures(data: Any) -> Json:
    return {kind: found for kind in PICTURES if BASE64.fullmatch(found := text(data, kind))}


def _stream(printed: str, name: str = "stdout") -> Json:
    return {"output_type": "stream", "name": name, "text": printed}


def _display(data: Json) -> Json:
    return {"output_type": "display_data", "data": data, "metadata": {}}
