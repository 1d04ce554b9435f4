"""An assignment's master notebooks, and the part that each cell plays in grading."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from goodfit_teach.files import regular_files
from goodfit_teach.notebooks import names
from goodfit_teach.notebooks.reading import LITTER

HIDDEN_CHECKS = "hidden_checks.py"
NEVER_RELEASED = "hidden_checks*"  # that file, its copies, and a folder such as hidden_checks_data
Json = dict[str, Any]
# A section's title, or a question's number, as in "**Question 1 (10 marks).**"
HEADING = re.compile(r"^(?:#+ +(.+)|\*\*(Question \d+)\b)", re.MULTILINE)
CHECK = re.compile(r"check\((\w+)\)")

SOLUTION = re.compile(rb"^([ \t]*)#.*BEGIN SOLUTION(?s:.*?)END SOLUTION[^\r\n]*", re.MULTILINE)


class Role(Enum):
    TEXT = auto()
    SETUP = auto()  # locked code
    GIVEN = auto()  # code that the student may change
    EXPERIMENT = auto()  # tagged "experiment"; it is run only if a mark may depend on it
    ANSWER = auto()
    TEST = auto()  # plain asserts
    CHECK = auto()  # `check(f)`, marked by the judge


@dataclass(eq=False)
class MasterCell:
    """One cell of the master."""

    index: int
    full: Json  # with its reference or hidden tests
    released: Json  # as students get it
    role: Role = field(init=False)
    exercise: str = ""
    heading: str = ""
    earlier_lines: Sequence[str] = ()  # of the master's text, in versions that students may have

    @property
    def markup(self) -> Json:
        return self.released["metadata"].get("nbgrader", {})

    @property
    def name(self) -> str:
        return self.markup.get("grade_id", "")

    @property
    def prose(self) -> bool:
        return self.released["cell_type"] != "code"

    @property
    def graded(self) -> bool:
        return bool(self.markup.get("grade") or self.markup.get("task"))

    @property
    def points(self) -> float:
        return float(self.markup.get("points", 0))

    @cached_property
    def defines(self) -> frozenset[str]:
        """The names by which an answer to this cell can be known elsewhere in a notebook."""
        source = "" if self.prose else self.full["source"]
        code = [s for s in names.statements(source) if not isinstance(s, names.Import)]
        return names.functions(source) or frozenset(n for s in code for n in names.bound_by(s))


def _role(cell: MasterCell, judged: bool) -> Role:
    if cell.markup.get("solution"):
        return Role.ANSWER
    if cell.prose:
        return Role.TEXT
    if cell.markup.get("grade"):
        code = re.sub(r"#.*", "", cell.full["source"]).strip()
        if judged and (call := CHECK.fullmatch(code)):
            cell.exercise = call[1]
            return Role.CHECK
        return Role.TEST
    if "experiment" in cell.full["metadata"].get("tags", []):
        return Role.EXPERIMENT
    return Role.SETUP if cell.markup.get("locked") else Role.GIVEN


class MasterNotebook:
    def __init__(self, name: str, full: Json, released: Json, judged: bool) -> None:
        self.name, self.full, self.released = name, full, released
        pairs = zip(full["cells"], released["cells"], strict=True)
        self.cells = [MasterCell(index, *pair) for index, pair in enumerate(pairs)]
        heading = ""
        for cell in self.cells:
            cell.role = _role(cell, judged)
            if cell.role is Role.TEXT:
                found = HEADING.findall(cell.released["source"])
                heading = "".join(found[-1]).strip() if found else heading
            cell.heading = heading

    def having(self, *roles: Role) -> list[MasterCell]:
        return [cell for cell in self.cells if cell.role in roles]

    def code(self, *roles: Role) -> list[str]:
        return [cell.full["source"] for cell in self.having(*roles) if not cell.prose]


@dataclass
class Master:
    assignment: str
    folder: Path
    notebooks: list[MasterNotebook]
    files: list[Path]  # what is released beside the notebooks

    @classmethod
    def of(
        cls, folder: Path, prepared: Mapping[str, tuple[Json, Json]], ignore: Sequence[str] = ()
    ) -> Self:
        """Returns the master in `folder`, from what `prepare` made of each of its notebooks."""
        judged = (folder / HIDDEN_CHECKS).is_file()
        notebooks = [MasterNotebook(name, *prepared[name], judged) for name in sorted(prepared)]
        files = regular_files(folder, [*ignore, *LITTER, NEVER_RELEASED, "*.ipynb"], links=True)
        return cls(folder.name, folder, notebooks, list(files))

    def modules(self) -> list[str]:
        """Lists what the cells of a first run import, for the warm process to import first."""
        roles = (Role.SETUP, Role.GIVEN, Role.ANSWER, Role.TEST)
        cells = [source for notebook in self.notebooks for source in notebook.code(*roles)]
        return sorted({module for source in cells for module in names.imported(source)})


def without_solutions(content: bytes) -> bytes:
    """Returns a file that students edit, with a stub in place of each solution region."""
    return SOLUTION.sub(rb"\1# YOUR CODE HERE\n\1raise NotImplementedError()", content)
