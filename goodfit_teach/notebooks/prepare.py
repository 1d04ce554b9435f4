"""One master notebook through nbgrader's own preprocessors."""

import contextlib
import copy
import hashlib
import logging
import warnings
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors as steps
from nbgrader.nbgraderformat import MetadataValidator, ValidationError
from traitlets.config import Config

from goodfit_teach.errors import CourseError
from goodfit_teach.notebooks.master import HIDDEN_CHECKS
from goodfit_teach.notebooks.reading import markup_of
from goodfit_teach.notebooks.stamp import stamp
from goodfit_teach.notebooks.stated_marks import restate_marks

# Settings of the author's own session, which would make each save look like a change.
VOLATILE = ("language_info", "widgets")
VOLATILE_IN_CELLS = ("execution", "ExecuteTime", "trusted", "scrolled", "collapsed")
# Their log quotes the cell. The exception says enough.
QUIET = logging.Logger("goodfit", logging.CRITICAL)


def prepare(path: Path, config: Config, root: Path) -> tuple[NotebookNode, NotebookNode]:
    """Returns the notebook with all that is hidden, and as students get it, cell for cell."""
    resources = {"metadata": {"path": str(path.parent)}}

    def through(notebook: NotebookNode, *classes: type) -> NotebookNode:
        for step in classes:
            notebook, _ = step(config=config, log=QUIET).preprocess(notebook, resources)
        return notebook

    try:
        with contextlib.chdir(root):  # a header's path is relative to it
            full = through(_read(path), steps.IncludeHeaderFooter, steps.InstantiateTests)
        MetadataValidator().upgrade_notebook_metadata(full)
        full = _steady(through(full, steps.LockCells, steps.ClearOutput))
        MetadataValidator().validate_nb(full)
        restate_marks(full.cells, questions=(path.parent / HIDDEN_CHECKS).is_file())
        released = through(
            copy.deepcopy(full),
            steps.ClearSolutions,
            steps.ClearHiddenTests,
            steps.ClearMarkScheme,
            steps.ComputeChecksums,
        )
    except (ValueError, RuntimeError, OSError, KeyError, ValidationError) as error:
        cause = " ".join(str(getattr(error, "message", error)).split())[:300]
        raise CourseError(f"source/{path.parent.name}/{path.name}: {cause}") from error
    for cell in released.cells:  # a picture in a model answer
        for name in [n for n in cell.get("attachments", {}) if "attachment:" not in cell.source]:
            del cell.attachments[name]
    stamp(released, path.parent.name, path.stem)
    return full, released


def _read(path: Path) -> NotebookNode:
    with warnings.catch_warnings(action="ignore"):
        notebook = nbformat.reader.reads(path.read_text(encoding="utf-8-sig"))
    if (language := notebook.metadata.get("kernelspec", {}).get("language", "python")) != "python":
        raise ValueError(f"goodfit grades Python, and this notebook is in {language}")
    if notebook.nbformat < 4:
        notebook = nbformat.convert(notebook, 4)
        for cell in notebook.cells:
            del cell["id"]  # drawn at random
    return notebook


def _steady(notebook: NotebookNode) -> NotebookNode:
    """Gives every cell an id that a rebuild gives it again."""
    notebook.nbformat_minor = max(notebook.nbformat_minor, 5)
    for key in VOLATILE:
        notebook.metadata.pop(key, None)
    taken: set[str] = set()
    for cell in notebook.cells:
        for key in VOLATILE_IN_CELLS:
            cell.metadata.pop(key, None)
        basis = cell.get("id") or markup_of(cell).get("grade_id") or cell.source
        while not cell.get("id") or cell["id"] in taken:
            basis = cell["id"] = hashlib.sha256(basis.encode()).hexdigest()[:8]
        taken.add(cell["id"])
    return notebook
