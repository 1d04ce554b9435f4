"""When the first run of a notebook may have cost marks, and what to run then.

The first run is a short cut. It takes the master's order, skips experiments, and judges every
function at the end. A rerun takes the student's order, and judges each function at its check too.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from goodfit.checks.suite import Fault
from goodfit_teach.notebooks import names
from goodfit_teach.notebooks.dependencies import Statement, global_names, rested_on, statements_of
from goodfit_teach.notebooks.master import MasterCell, Role
from goodfit_teach.repair.cells import Rebuilt, RebuiltCell
from goodfit_teach.repair.own_order import in_own_order
from goodfit_teach.sandbox.guest.channel import Ran
from goodfit_teach.sandbox.host.watchdog import out_of_time

MAX_CHECKS = 2  # of one function's, from the last: each is another try at the hidden inputs
SKIPPED = (Role.EXPERIMENT, Role.CHECK)
Lost = dict[MasterCell, list[Fault]]  # checks and tests, each with the faults of its own code
Plan = tuple[list[RebuiltCell], set[MasterCell]]  # the cells to run, and what could gain by it


def short_cut(cells: list[RebuiltCell]) -> list[RebuiltCell]:
    """Returns the cells of the first run."""
    return [cell for cell in cells if cell.code and cell.role not in SKIPPED]


@dataclass
class Needs:
    """What a check or a test rests on, in the notebook as the student left it."""

    statements: list[Statement]
    names: set[str]
    faults: list[Fault]  # of the cells that were to give it these names

    @cached_property
    def looked_up(self) -> set[str]:
        return {name for statement in self.statements for name in statement.looks_up}


class Reruns:
    def __init__(self, rebuilt: Rebuilt, ran: dict[RebuiltCell, Ran]) -> None:
        self.rebuilt, self.ran = rebuilt, ran
        self._needs: dict[MasterCell, Needs] = {}

    @cached_property
    def cells(self) -> list[RebuiltCell]:
        return in_own_order(self.rebuilt)

    def needs(self, graded: MasterCell) -> Needs:
        """Returns what this check cell or test cell rests on."""
        if graded not in self._needs:
            wanted = {graded.exercise} if graded.exercise else global_names(graded.full["source"])
            statements, needed = rested_on(wanted, self._statements)
            failed = {
                cell: ran.fault
                for cell, ran in self.ran.items()
                if ran.fault and cell.role is not Role.TEST and needed & names.defines(cell.source)
            }
            if failed:  # any line of such a cell may be what kept the rest from running
                needed.update(name for cell in failed for name in global_names(cell.source))
                statements, needed = rested_on(needed, self._statements)
            self._needs[graded] = Needs(statements, needed, list(failed.values()))
        return self._needs[graded]

    def plans(self, lost: Callable[[], Lost]) -> Iterator[Plan]:
        """Yields each rerun that could gain marks, given what has been `lost` so far."""
        if not lost():
            return
        plans = [self._in_own_order, self._with_experiments]
        # Only an experiment can bring a missing file, and that run may leave nothing to gain.
        if not self._reordered and _lacks_a_file(ran.fault for ran in self.ran.values()):
            plans.reverse()
        for plan in plans:
            cells, gaining = plan(lost())
            if gaining:
                yield cells, gaining

    def judged_after(self, graded: MasterCell, cells: list[RebuiltCell]) -> list[RebuiltCell]:
        """Returns the cells after which to judge a function: its checks, its `def` and the last."""
        name = graded.exercise
        call = re.compile(rf"\bcheck\(\s*{name}\s*\)")
        checks = [cell for cell in cells if call.search(cell.source)][-MAX_CHECKS:]
        defining = [cell for cell in cells if name in names.functions(cell.source)][-1:]
        points, disturbed = [], True
        for cell in cells:
            disturbed = disturbed or self._disturbs(cell, graded)
            if disturbed and cell in (*checks, *defining, cells[-1]):
                points.append(cell)
                disturbed = False
        return points

    def _in_own_order(self, lost: Lost) -> Plan:
        gaining = {graded for graded in lost if self._may_gain_from_own_order(graded)}
        borrowed = {s for graded in gaining for s in self._borrowed(graded)}
        return [part for cell in self.cells for part in _only(borrowed, cell)], gaining

    def _with_experiments(self, lost: Lost) -> Plan:
        cells = list(self.cells)
        # The course's last experiments are the slow ones, and come too late to mend anything.
        while len(cells) > 1 and cells[-1].role is Role.EXPERIMENT and not cells[-1].written:
            cells.pop()
        return cells, {g for g, own in lost.items() if self._may_gain_from_experiments(g, own)}

    @cached_property
    def _statements(self) -> list[Statement]:
        sources = [cell.source for cell in [*self.cells, *self.ran] if cell.role is not Role.TEST]
        return [s for source in dict.fromkeys(sources) for s in statements_of(source)]

    @cached_property
    def _experiments(self) -> list[RebuiltCell]:
        return [cell for cell in self.cells if cell.role is Role.EXPERIMENT]

    @cached_property
    def _reordered(self) -> bool:
        own = [cell for cell in self.cells if cell.written and cell.role is Role.CHECK]
        return bool(own) or _sources(short_cut(self.cells)) != _sources(list(self.ran))

    def _borrowed(self, graded: MasterCell) -> list[Statement]:
        """Returns the statements of experiments that it rests on."""
        sources, statements = set(_sources(self._experiments)), self.needs(graded).statements
        imports = [s for s in statements if isinstance(s.node, names.Import)]
        at_hand = {name for s in imports if s.source not in sources for name in s.binds} - {"*"}
        repeated = [s for s in imports if s.binds & self.needs(graded).names - {"*"} <= at_hand]
        return [
            s for s in statements if s.source in sources and ("*" in s.binds or s not in repeated)
        ]

    def _may_gain_from_own_order(self, graded: MasterCell) -> bool:
        needs = self.needs(graded)
        if self._reordered or self._borrowed(graded) or "ready" in needs.names:
            return True
        if not graded.exercise:  # a test ran in its place already, and with nbgrader's time limit
            return False
        slow = any(map(out_of_time, needs.faults))
        cells = [cell for cell in self.cells if cell.role is not Role.EXPERIMENT]
        return slow or len(self.judged_after(graded, cells)) > 1

    def _may_gain_from_experiments(self, graded: MasterCell, own_faults: list[Fault]) -> bool:
        """Whether an experiment may do something for it that no reading of the code shows."""
        needs = self.needs(graded)
        raised = [fault for fault in [*own_faults, *needs.faults] if fault.kind == "raised"]
        if self._borrowed(graded) or (self._experiments and _lacks_a_file(raised)):
            return True
        edited = [cell.source for cell in self._experiments if cell.written]
        made = [s for s in needs.statements if not isinstance(s.node, names.Import)]
        own = {name for s in made for name in s.binds}
        own -= {cell.exercise for cell in self.rebuilt.master.cells}
        return any(raised or own & names.mentions(source) for source in edited)

    def _disturbs(self, cell: RebuiltCell, graded: MasterCell) -> bool:
        """Whether running the cell could change what the function does."""
        if cell.role is Role.CHECK and not cell.written:
            return False
        read = self.needs(graded).looked_up | {graded.exercise, "*"}
        if isinstance(names.parse(cell.source), SyntaxError) or names.MAGIC.search(cell.source):
            return True
        return any(not s.only_binds or read & s.binds for s in statements_of(cell.source))


def _lacks_a_file(faults: Iterable[Fault | None]) -> bool:
    return any(fault and "FileNotFoundError" in fault.text for fault in faults)


def _sources(cells: list[RebuiltCell]) -> list[str]:
    return [cell.source for cell in cells]


def _only(borrowed: set[Statement], cell: RebuiltCell) -> list[RebuiltCell]:
    """Returns the cell as it is, or if it is an experiment, whatever of it is borrowed."""
    if cell.role is not Role.EXPERIMENT:
        return [cell]
    nodes = [statement.node for statement in borrowed if statement.source == cell.source]
    return [replace(cell, source=names.text_of(cell.source, nodes))] if nodes else []
