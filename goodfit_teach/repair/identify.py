"""Which cell of the master each cell of a student's notebook is, if any."""

import bisect
from collections import defaultdict
from functools import lru_cache

from rapidfuzz import fuzz

from goodfit_teach.notebooks import names
from goodfit_teach.notebooks.master import MasterCell, MasterNotebook, Role
from goodfit_teach.notebooks.reading import SubmittedCell

ALIKE = 80  # percent, for an edited course cell that has lost its metadata


@lru_cache(maxsize=256)
def squeezed(source: str) -> str:
    return "".join(source.split())


def is_blank(cell: SubmittedCell, original: MasterCell) -> bool:
    """Whether the cell is as released. Comments count only if a person is to read it."""
    stub = original.released["source"]
    if squeezed(cell.source) in ("", squeezed(stub)):
        return True
    return not original.graded and "" != names.skeleton(cell.source) == names.skeleton(stub)


class Identifier:
    def __init__(self, master: MasterNotebook) -> None:
        self.master = master
        self.by_name = {original.name: original for original in master.cells if original.name}
        self.by_id = {original.released["id"]: original for original in master.cells}
        self.by_text: dict[str, list[MasterCell]] = defaultdict(list)
        for original in master.cells:
            self.by_text[squeezed(original.released["source"])].append(original)
        self.by_text.pop("", None)
        stubs = [s for s in master.having(Role.ANSWER) if names.functions(s.released["source"])]
        self.by_stub = {
            names.skeleton(original.released["source"]): [original] for original in stubs
        }
        self.by_stub.pop("", None)

    def __call__(self, cells: list[SubmittedCell]) -> dict[SubmittedCell, MasterCell]:
        """Matches cells by grade_id, id, text and likeness, in turn. The rest are the student's."""
        found: dict[SubmittedCell, MasterCell] = {}
        for cell in cells:
            if original := self.by_name.get(cell.grade_id) or self.by_id.get(cell.id):
                found[cell] = original
        taken, last = set(found.values()), -1
        for cell in cells:
            if cell not in found and (same := self._with_the_text_of(cell)):
                original = min(same, key=lambda s: (s in taken, s.index <= last))
                # Set-up code that the student runs a second time is theirs to run.
                if original not in taken or original.role not in (Role.SETUP, Role.GIVEN):
                    found[cell] = original
                    taken.add(original)
            last = found[cell].index if cell in found else last
        for original in [
            s for s in self.master.cells if s not in taken and s.role is not Role.ANSWER
        ]:
            if alike := _most_alike(original, [cell for cell in cells if cell not in found]):
                found[alike] = original
        return _without_reused_copies(cells, found)

    def _with_the_text_of(self, cell: SubmittedCell) -> list[MasterCell] | None:
        exact = self.by_text.get(squeezed(cell.source))
        return exact or self.by_stub.get(names.skeleton(cell.source))


def _most_alike(original: MasterCell, cells: list[SubmittedCell]) -> SubmittedCell | None:
    def likeness(cell: SubmittedCell) -> float:
        return fuzz.ratio(cell.source, original.released["source"], score_cutoff=ALIKE)

    best = max((cell for cell in cells if cell.code != original.prose), key=likeness, default=None)
    return best if best and likeness(best) else None


def _without_reused_copies(
    cells: list[SubmittedCell], found: dict[SubmittedCell, MasterCell]
) -> dict[SubmittedCell, MasterCell]:
    """Forgets pasted copies of a cell that kept its metadata and now hold something else."""
    copies: dict[MasterCell, list[SubmittedCell]] = defaultdict(list)
    for cell in cells:
        if cell in found:
            copies[found[cell]].append(cell)
    for original, group in copies.items():
        if len(group) == 1 or original.prose:
            continue
        changed = [cell for cell in group if not is_blank(cell, original)]
        if original.role is Role.ANSWER:
            reused = [cell for cell in changed if not original.defines & names.defines(cell.source)]
        else:
            reused = [cell for cell in changed if not _most_alike(original, [cell])]
        if len(reused) == len(group):  # one of them must be the cell itself
            reused = reused[1:]
        for cell in reused:
            del found[cell]
    return found


def set_aside(
    master: MasterNotebook, cells: list[SubmittedCell], found: dict[SubmittedCell, MasterCell]
) -> set[SubmittedCell]:
    """Returns the earlier tries that are kept as Markdown or Raw cells, beside a live answer."""
    asked = {name for answer in master.having(Role.ANSWER) for name in answer.defines}
    idle = [c for c in cells if not c.code and not (c in found and found[c].prose)]
    live = [c for c in cells if idle and c.code and not (c in found and is_blank(c, found[c]))]

    def replaces(other: SubmittedCell, cell: SubmittedCell) -> bool:
        # Answers may reuse a variable, so only a function is replaced from another answer's cell.
        same_place = cell not in found or found.get(other) in (None, found[cell])
        defined = names.defines if same_place else names.functions
        return bool(asked & defined(cell.source) & defined(other.source))

    return {cell for cell in idle if any(replaces(other, cell) for other in live)}


def in_place(
    cells: list[SubmittedCell], found: dict[SubmittedCell, MasterCell]
) -> set[SubmittedCell]:
    """Returns the longest run of cells that is in the master's order. The others were moved."""
    ends: list[int] = []
    runs: list[tuple[SubmittedCell, tuple | None]] = []  # linked lists, last cell first
    for cell in cells:
        if cell in found:
            place = bisect.bisect_left(ends, found[cell].index)
            if ends[place : place + 1] != [found[cell].index]:
                ends[place : place + 1] = [found[cell].index]
                runs[place : place + 1] = [(cell, runs[place - 1] if place else None)]
    kept, run = set(), runs[-1] if runs else None
    while run:
        kept.add(run[0])
        run = run[1]
    return kept
