"""Finds the checks of the notebook that is running, and never another assignment's."""

import json
import sys
from pathlib import Path

from goodfit.checks.checks_file import SUFFIX

_named: list[Path] | None = None  # what the notebook's first cell named, once it has run


def use_checks(file: Path | None) -> None:
    """From now on, reads this file of checks and no other."""
    global _named
    _named = [file] if file else []


def find_checks() -> list[Path]:
    """Returns the files that the notebook named, or that lie beside it, or that belong to it."""
    if _named:
        return _named
    if _named is not None:
        raise FileNotFoundError("The first code cell found no checks. Do what its error says.")
    here = Path.cwd()
    built = here.parent.parent / "assignments" / here.name  # for the master, run in source/
    for folder in (here, built):
        if paths := _checks_in(folder):
            return paths
    # A master that is not built yet may have begun as a copy of another assignment.
    if here.parent.name != "source" and (home := _recognized(here)):
        return _checks_in(home)
    raise FileNotFoundError(
        f"The assignment's {SUFFIX} file is not in {here}. Keep it beside the notebook, and run "
        "the notebook from its first cell."
    )


def _checks_in(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"[!.]*{SUFFIX}"))


def _recognized(here: Path) -> Path | None:
    """Returns the folder of the one assignment whose own cells this kernel has been running.

    It looks in the nearest course: at or above `here`, or else the one with this library.
    """
    ran = {source.strip() for source in vars(sys.modules["__main__"]).get("In", [])}
    for place in [here, *here.parents, Path(__file__).parents[2]] if ran else []:
        if folders := {path.parent for path in place.glob(f"assignments/*/*{SUFFIX}")}:
            found = [f for f in folders if any(_was_run(n, ran) for n in f.glob("*.ipynb"))]
            return found[0] if len(found) == 1 else None
    return None


def _was_run(notebook: Path, ran: set[str]) -> bool:
    """Whether its set-up cell has run, word for word, and one of its checks."""
    try:
        cells = [c for c in json.loads(notebook.read_bytes())["cells"] if c["cell_type"] == "code"]
        marked = [(c["metadata"].get("nbgrader", {}), "".join(c["source"]).strip()) for c in cells]
        set_up = next(source for marks, source in marked if marks.get("locked"))
        return set_up in ran and any(marks.get("grade") and s in ran for marks, s in marked)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, StopIteration):
        return False  # A damaged notebook is nobody's.
