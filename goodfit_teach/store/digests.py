"""Digests of what a result was made from. Saving a notebook again, unchanged, changes none."""

import ast
import hashlib
import json
import re
import warnings
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from goodfit_teach.files import name_in, regular_files
from goodfit_teach.notebooks.master import HIDDEN_CHECKS
from goodfit_teach.notebooks.reading import (
    LITTER,
    TIMESTAMP,
    Unreadable,
    markup_of,
    part,
    read_notebook,
    submitted_files,
    text,
)
from goodfit_teach.store.course import Course

# Comments that nbgrader acts on.
DIRECTIVE = re.compile(r"^[ \t]*#.*(BEGIN|END|AUTOTEST).*", re.MULTILINE)


def digest(*values: Any) -> str:
    """Hashes anything that JSON can hold."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]


def bytes_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def master_files(course: Course, assignment: str) -> dict[str, Path]:
    """Lists every file that an assignment is built from, each under a name that is stable."""
    source = course.source(assignment)
    files = _named(regular_files(source, LITTER, links=True), source) if source.is_dir() else {}
    included = course.config.IncludeHeaderFooter
    shared = {name: included.get(name) for name in ("header", "footer")}
    shared["tests"] = course.config.InstantiateTests.get("autotest_filename", "autotests.yml")
    paths = {f"../{name}": course.root / path for name, path in shared.items() if path}
    return files | {name: path for name, path in paths.items() if path.is_file()}


def checks_digest(course: Course, assignment: str) -> str:
    """Hashes what decides the automatic marks: the seed, the data, the code and the points."""
    meanings = {}
    for name, path in master_files(course, assignment).items():
        if path.suffix == ".ipynb":
            meanings[name] = _master_meaning(path.read_bytes())
        elif name == HIDDEN_CHECKS:
            meanings[name] = _code_meaning(path.read_bytes())
        elif not any(piece.startswith(".") for piece in Path(name).parts if piece != ".."):
            meanings[name] = bytes_digest(path)
    return digest(course.seed, meanings)


def files_digest(folder: Path) -> str:
    """Hashes a submission's bytes. While this stays the same, so does the slower `work_digest`."""
    return _submission_digest(folder, bytes_digest)


def work_digest(folder: Path) -> str:
    """Hashes what a student wrote and what it showed, apart from when it was handed in."""
    return _submission_digest(folder, _work_meaning)


def pictures_meaning(bundle: Any) -> dict[str, str]:
    """Returns an attachment or an output by media type, however its lines were saved."""
    return {kind: text(bundle, kind).strip() for kind in bundle} if isinstance(bundle, dict) else {}


def _named(paths: Iterable[Path], folder: Path) -> dict[str, Path]:
    return {name_in(folder, path): path for path in paths}


def _submission_digest(folder: Path, meaning: Callable[[Path], Any]) -> str:
    try:
        files = _named(submitted_files(folder), folder)
    except Unreadable as error:
        return digest(str(error))
    return digest({name: meaning(path) for name, path in files.items() if name != TIMESTAMP})


def _work_meaning(path: Path) -> Any:
    try:
        cells = read_notebook(path).cells if path.suffix == ".ipynb" else None
    except Unreadable:
        cells = None
    if cells is None:
        return bytes_digest(path)
    return [
        [
            cell.code,
            cell.grade_id,
            cell.source,
            {name: pictures_meaning(bundle) for name, bundle in cell.attachments.items()},
            [[text(o, "text"), pictures_meaning(part(o, "data", dict))] for o in cell.outputs],
        ]
        for cell in cells
        if cell.source.strip()
    ]


@lru_cache(maxsize=32)
def _master_meaning(content: bytes) -> str:
    try:
        cells = json.loads(content)["cells"]
    except (ValueError, LookupError, TypeError):  # It is damaged, or older than nbformat 4.
        return hashlib.sha256(content).hexdigest()
    meanings = []
    for cell in cells:
        metadata, markup = part(cell, "metadata", dict), markup_of(cell)
        roles = [role for role in ("grade", "solution", "task") if markup.get(role)]
        is_code = part(cell, "cell_type", str) == "code"
        code = _code_meaning(text(cell, "source")) if is_code else ""
        if roles:
            points = markup.get("points") or 0
            worth = f"{points:g}" if isinstance(points, int | float) else points
            meanings.append([roles, markup.get("grade_id"), worth, is_code, code])
        elif code:
            experiment = "experiment" in part(metadata, "tags", list)
            meanings.append([bool(markup.get("locked")), experiment, code])
    return digest(meanings)


@lru_cache(maxsize=32)
def _code_meaning(source: str | bytes) -> str:
    """Hashes code without its layout, docstrings and comments, but for nbgrader's directives."""
    if isinstance(source, str):
        source = DIRECTIVE.sub(lambda found: found[0].replace("#", "_ = r'''", 1) + " '''", source)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError):  # such as a cell with a magic
        return repr(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            del node.body[0]
    if isinstance(source, bytes) and ast.get_docstring(tree):
        del tree.body[0]
    return digest(_shape(tree)) if tree.body else ""


def _shape(node: Any) -> Any:
    """Returns a syntax tree as plain data. Unlike ast.unparse, it is the same in every Python."""
    if isinstance(node, list):
        return list(map(_shape, node))
    if isinstance(node, ast.AST):
        fields = ast.iter_fields(node)  # A later Python has more, which older code leaves empty.
        return [type(node).__name__, {k: _shape(v) for k, v in fields if v not in (None, [])}]
    return ascii(node)
