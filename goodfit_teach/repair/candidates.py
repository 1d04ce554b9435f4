"""Finds the assignment's notebooks among a student's files, by content rather than by name."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from goodfit_teach.notebooks import names
from goodfit_teach.notebooks.master import Master, Role
from goodfit_teach.notebooks.reading import TIMESTAMP, Status, Submitted, Unreadable, read_notebook
from goodfit_teach.repair.cells import Rebuilt
from goodfit_teach.repair.identify import Identifier, squeezed
from goodfit_teach.repair.rebuild import rebuild

MAX_NOTEBOOKS = 50
MAX_COPIES = 5  # of one notebook, with different answers: each is graded


@dataclass(eq=False)
class Choice:
    """What was found for one of the master's notebooks."""

    rebuilt: Rebuilt | None = None
    path: Path | None = None
    status: Status = "graded"
    problems: list[str] = field(default_factory=list)
    named: bool = False  # the file has the name and the place that the master's has

    def label(self, folder: Path) -> str:
        """Returns the file's path inside the submitted folder."""
        return self.path.relative_to(folder).as_posix() if self.path else ""


class Chooser:
    def __init__(self, master: Master) -> None:
        self.master = master
        self.identifiers = {notebook.name: Identifier(notebook) for notebook in master.notebooks}
        self.given = {path.name for path in master.files}

    def __call__(self, folder: Path, files: list[Path]) -> dict[str, list[Choice]]:
        """Returns the copies to grade of each notebook, or one Choice that says why none is."""
        found: dict[str, list[Choice]] = defaultdict(list)
        broken, strangers = [], []
        for path in self._possible_notebooks(files):
            label = path.relative_to(folder).as_posix()
            try:
                notebook = read_notebook(path)
            except Unreadable as error:
                broken += [f"{label} {error}."] if ".ipynb" in path.name.lower() else []
                continue
            fit, name = max((self._fit(n, notebook, path), n) for n in self.identifiers)
            if fit:
                rebuilt = rebuild(self.identifiers[name], notebook.cells)
                found[name].append(Choice(rebuilt, path, named=label == f"{name}.ipynb"))
            else:
                other = str(notebook.stamp.get("assignment", ""))[:80]
                known = other not in ("", self.master.assignment)
                owner = f"the notebook of {other}, " if known else ""
                strangers.append(f"{label} is {owner}not one of this assignment's.")
        choices = {n: _choose(n, found[n], folder, broken, strangers) for n in self.identifiers}
        if not any(first.rebuilt for first, *_ in choices.values()):
            sent = [path.name for path in files if path.name != TIMESTAMP][:10]
            for (choice,) in choices.values():
                if choice.status == "graded":  # nothing came at all, which is no plain zero
                    choice.status = "no notebook"
                    choice.problems = [f"No notebook came. The files: {', '.join(sent) or 'none'}."]
        return choices

    def _possible_notebooks(self, files: list[Path]) -> list[Path]:
        named = [path for path in files if ".ipynb" in path.name.lower()]
        if len(named) > MAX_NOTEBOOKS:
            raise Unreadable(f"holds more than {MAX_NOTEBOOKS} notebooks")
        plain = [path for path in files if path.suffix.lower() in ("", ".json", ".txt")]
        others = [p for p in plain if p not in named and p.name not in {*self.given, TIMESTAMP}]
        return named + others[:MAX_NOTEBOOKS]

    def _fit(self, name: str, notebook: Submitted, path: Path) -> float:
        """Returns how well the notebook fits this one of the master's, and 0 if it is another."""
        identifier = self.identifiers[name]
        texts = {squeezed(cell.source) for cell in notebook.cells}
        shared = _share({text for text in identifier.by_text if "YOUR" not in text[:5]}, texts)
        asked = identifier.master.code(Role.ANSWER)
        defined = {f for cell in notebook.cells for f in names.functions(cell.source)}
        answered = _share({f for source in asked for f in names.functions(source)}, defined)
        marked = _share(set(identifier.by_name), {cell.grade_id for cell in notebook.cells})
        stamp = notebook.stamp
        ours = (stamp.get("assignment"), stamp.get("notebook")) == (self.master.assignment, name)
        if stamp and not ours:
            recognized = shared >= 0.8 or answered == 1
        else:
            recognized = shared >= 0.4 or answered > 0 or (marked >= 0.5 and (ours or shared > 0))
        return shared + answered + marked + ours / 2 + (path.stem == name) / 4 if recognized else 0


def _share(wanted: set[str], present: set[str]) -> float:
    return len(wanted & present) / len(wanted) if wanted else 0


def _choose(
    name: str, found: list[Choice], folder: Path, broken: list[str], strangers: list[str]
) -> list[Choice]:
    def work(choice: Choice) -> tuple[str, ...]:
        assert choice.rebuilt
        return tuple(source.strip() for source in choice.rebuilt.written())

    found.sort(key=lambda choice: not choice.named)  # of equals, the first counts
    distinct: dict[tuple[str, ...], Choice] = {}
    for choice in found:
        if choice.rebuilt and any(choice.rebuilt.answers.values()):
            distinct.setdefault(work(choice), choice)
    if len(distinct) > MAX_COPIES:
        problem = (
            f"{len(distinct)} notebooks hold different answers. Ask the student which is meant, "
            "and move the others out of the submitted folder."
        )
        return [Choice(status="ambiguous", problems=[problem])]
    if not distinct and broken:  # a blank copy does not make up for the file that held the work
        return [Choice(status="unreadable", problems=broken)]
    if not found and strangers:
        return [Choice(status="no notebook", problems=strangers)]
    if not found:
        return [Choice(problems=[f"{name}.ipynb was not submitted, and earns 0."])]
    chosen = list(distinct.values()) or found[:1]
    for choice in chosen:
        assert choice.rebuilt
        choice.problems = broken + ([] if distinct else strangers)
        if not choice.named:
            choice.rebuilt.repairs.insert(0, f"{choice.label(folder)} was graded as {name}.ipynb.")
    return chosen
