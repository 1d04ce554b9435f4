"""One rule repairs every notebook: rebuild it from the master and what the student wrote.

The master gives the course's cells and their order. The student gives answers, and cells of their
own, which stay where they were written.
"""

import re
from collections import Counter
from dataclasses import replace

from goodfit_teach.notebooks import names
from goodfit_teach.notebooks.first_cell import without_first_cell
from goodfit_teach.notebooks.master import MasterCell, MasterNotebook, Role
from goodfit_teach.notebooks.reading import SubmittedCell
from goodfit_teach.repair.additions import added_lines, added_names
from goodfit_teach.repair.cells import Rebuilt, RebuiltCell
from goodfit_teach.repair.identify import Identifier, in_place, is_blank, set_aside, squeezed
from goodfit_teach.repair.merged import cut
from goodfit_teach.repair.placement import adopt, lift_helpers, written_under

Found = dict[SubmittedCell, MasterCell]
DUE_DATE = re.compile(r"> \*\*Due .*\s*")  # the cell that is added on release


def rebuild(identify: Identifier, submitted: list[SubmittedCell]) -> Rebuilt:
    """Returns the master's notebook, filled in with the student's work."""
    master = identify.master
    submitted = _without_what_was_added(submitted)
    found = identify(submitted)
    notes = set_aside(master, submitted, found)
    found = {cell: original for cell, original in found.items() if cell not in notes}
    anchors = in_place(submitted, found)
    cells = _written(master, submitted, found, anchors)
    repairs = _describe(master, submitted, found, anchors) + _respace(cells)

    answers: dict[MasterCell, list[RebuiltCell]] = {c: [] for c in master.having(Role.ANSWER)}
    at_home = {
        n for c in cells if c.original for n in c.original.defines & names.functions(c.source)
    }
    cells = [part for cell in cells for part in _apart(cell, list(answers), at_home)]
    for cell in cells:
        if cell.original in answers:
            answers[cell.original].append(cell)
    empty = [original for original in answers if not answers[original]]
    adopt([cell for cell in cells if cell.saved not in notes], answers, set(found.values()))
    for original in [c for c in empty if c.prose and not answers[c]]:
        if text := written_under(original, [c for c in submitted if c not in notes], found):
            answers[original].append(RebuiltCell(text, False, original.index, 0, original))
            cells += answers[original]
    repairs += [f"The answer to {c.name} was found in another cell." for c in empty if answers[c]]
    lift_helpers(cells, master)

    cells += _given(master, cells, answers, found, last=len(submitted))
    cells.sort(key=lambda cell: (cell.place, cell.order))
    return Rebuilt(master, cells, answers, repairs, submitted, found)


def _without_what_was_added(submitted: list[SubmittedCell]) -> list[SubmittedCell]:
    """Leaves out what was put in as the notebook was given out: the master has none of it."""
    cells = []
    for cell in submitted:
        if (source := without_first_cell(cell.source)) != cell.source:
            cells += [replace(cell, source=source)] if source else []
        elif not DUE_DATE.fullmatch(source):
            cells.append(cell)
    return cells


def _written(
    master: MasterNotebook,
    submitted: list[SubmittedCell],
    found: Found,
    anchors: set[SubmittedCell],
) -> list[RebuiltCell]:
    """Returns what the student wrote, in their order."""
    stops = {*(found[cell] for cell in anchors), *master.having(Role.ANSWER, Role.TEST)}
    cells: list[RebuiltCell] = []
    previous: MasterCell | None = None

    def own(source: str, code: bool, order: int, saved: SubmittedCell | None) -> None:
        ahead = master.cells[previous.index + 1 if previous else 0 :]
        place = next((cell.index for cell in ahead if cell in stops), len(master.cells))
        if source.strip():
            cells.append(RebuiltCell(source, code, place, order, None, saved, after=previous))

    for order, cell in enumerate(submitted):
        original = found.get(cell)
        # What is typed into a test goes before it. What is typed into another cell goes after.
        if cell in anchors and original and original.role is not Role.TEST:
            previous = original
        if original is None:
            own(cell.source, cell.code, order, cell)
        elif is_blank(cell, original):
            pass
        elif original.role in (Role.ANSWER, Role.GIVEN):
            code = not original.prose
            cells.append(RebuiltCell(cell.source, code, original.index, order, original, cell))
        elif original.prose:
            own(added_lines(original, cell), cell.code, order, None)
        else:
            own(added_names(original, cell), True, order, None)
        if cell in anchors:
            previous = original
    return cells


def _given(
    master: MasterNotebook,
    written: list[RebuiltCell],
    answers: dict[MasterCell, list[RebuiltCell]],
    found: Found,
    last: int,
) -> list[RebuiltCell]:
    """Returns the master's cells for which the student's work does not stand in."""
    saved = {original: cell for cell, original in found.items()}
    filled = {cell.original for cell in written}
    cells = []
    for original in master.cells:
        if original.role is Role.ANSWER:
            # A stub left beside an answer elsewhere may hold given code. It runs first.
            at_home = any(found.get(c.saved) is original for c in answers[original] if c.saved)
            left_as_stub = original in saved and not at_home and not original.prose
            if original not in filled or left_as_stub:
                cells.append(RebuiltCell.given(original, -1))
        elif original not in filled:
            cells.append(RebuiltCell.given(original, last, saved.get(original)))
    return cells


def _respace(written: list[RebuiltCell]) -> list[str]:
    """Replaces the non-breaking spaces that code from a web page brings, and Python refuses."""
    space = "\N{NO-BREAK SPACE}"
    pasted = [cell for cell in written if cell.code and space in cell.source]
    broken = [cell for cell in pasted if isinstance(names.parse(cell.source), SyntaxError)]
    for cell in broken:
        cell.source = cell.source.replace(space, " ")
    return ["Non-breaking spaces in code were read as spaces."] if broken else []


def _apart(cell: RebuiltCell, answers: list[MasterCell], at_home: set[str]) -> list[RebuiltCell]:
    """Cuts up a merged cell. Parts that answer other exercises become the student's own cells."""
    if not cell.code or cell.role is Role.GIVEN:
        return [cell]
    sources = cut(cell.source, cell.original, answers, at_home)
    if not sources:
        return [cell]
    parts = []
    for number, source in enumerate(sources):
        part = replace(cell, source=source, order=cell.order + number / len(sources))
        if not (cell.original and cell.original.defines & names.defines(source)):
            part.original = part.saved = None
        parts.append(part)
    if not any(part.saved for part in parts):
        parts[-1].saved = cell.saved
    return parts


def _describe(
    master: MasterNotebook,
    submitted: list[SubmittedCell],
    found: Found,
    anchors: set[SubmittedCell],
) -> list[str]:
    copies = Counter(found.values())
    events: dict[str, list[MasterCell]] = {
        "Missing, and restored": [
            m for m in master.cells if not copies[m] and m.role is not Role.ANSWER
        ],
        "There more than once": [m for m in master.cells if copies[m] > 1],
        "Moved, and put back": [m for c, m in found.items() if c not in anchors and copies[m] == 1],
        "Of another type, and changed back": [m for c, m in found.items() if c.code == m.prose],
        "Different from the course's, and restored": [
            original
            for cell, original in found.items()
            if original.role in (Role.SETUP, Role.TEST, Role.CHECK)
            and squeezed(cell.source) != squeezed(original.released["source"])
        ],
    }
    repairs = [
        f"{event}: {', '.join(dict.fromkeys(m.name or f'cell {m.index + 1}' for m in affected))}."
        for event, affected in events.items()
        if affected
    ]
    if found and not any(cell.grade_id for cell in submitted):
        repairs.insert(0, "The cells had lost their metadata, and were known by their content.")
    return repairs
