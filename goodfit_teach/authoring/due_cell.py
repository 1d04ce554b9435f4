"""The cell that tells students the due date, added to the copy of a notebook that they get."""

import json
from pathlib import Path

from goodfit_teach.notebooks.stamp import with_cells
from goodfit_teach.store.deadlines import Deadline


def showing_due_date(file: Path, deadline: Deadline) -> bytes:
    """Returns a built file, with the due date and late policy in a notebook's first cell.

    assignments/ itself stays what source/ builds, from term to term.
    """
    built = file.read_bytes()
    if deadline.due is None or file.suffix != ".ipynb":
        return built
    policy = f" {deadline.policy}" if deadline.policy.deducts else ""
    due = {
        "cell_type": "markdown",
        "id": "due-date",
        "metadata": {"deletable": False, "editable": False},
        "source": f"> **Due {deadline.spoken(deadline.due)}.**{policy}",
    }
    notebook = json.loads(built)
    return with_cells(notebook, [due, *notebook["cells"]])
