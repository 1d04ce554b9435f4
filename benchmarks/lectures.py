"""Times Run All in each lecture."""

import argparse
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from benchmarks.tables import duration, print_table
from goodfit_teach.authoring.layout import lay_out
from goodfit_teach.store.course import Course


def lectures(course: Course, pattern: str) -> Iterator[list[str]]:
    """By the kernel's own clock, from the first cell's start to the last one's end."""
    for path in sorted(course.root.glob(f"course/{pattern}.ipynb")):
        notebook = nbformat.read(path, as_version=4)
        where = {"metadata": {"path": path.parent}}
        NotebookClient(notebook, resources=where, shutdown_kernel="immediate").execute()
        clocks = [cell.metadata.execution for cell in notebook.cells if cell.cell_type == "code"]
        starts = [datetime.fromisoformat(clock["iopub.status.busy"]) for clock in clocks]
        ends = [datetime.fromisoformat(clock["iopub.status.idle"]) for clock in clocks]
        slowest = max(end - start for start, end in zip(starts, ends, strict=True))
        yield [path.stem, *(duration(t.total_seconds()) for t in (ends[-1] - starts[0], slowest))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="*", help="such as '*dropout'")
    pattern = parser.parse_args().pattern
    with tempfile.TemporaryDirectory() as scratch:
        rows = lectures(lay_out(Path(scratch) / "course"), pattern)
        print_table("lectures", ["Lecture", "Run All", "Slowest cell"], rows)


if __name__ == "__main__":
    main()
