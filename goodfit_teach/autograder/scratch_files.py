"""The files that a worker finds in its folder: the assignment's, and the student's own."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from goodfit_teach.files import composed
from goodfit_teach.notebooks.master import Master, without_solutions
from goodfit_teach.notebooks.reading import TIMESTAMP
from goodfit_teach.sandbox.guest.scratch import remove

Files = dict[Path, Path]  # the name in the worker's folder, and where to copy it from


def students_files(notebooks: dict[str, Path], submitted: list[Path]) -> Files:
    """Returns what lies beside the student's notebooks, such as a module of their own."""
    files = {
        path.relative_to(home): path
        for home in sorted({path.parent for path in notebooks.values()})
        for path in submitted
        if path.is_relative_to(home) and path.suffix not in (".ipynb", ".checks")
    }
    files.pop(Path(TIMESTAMP), None)
    files = _as_typed_too(files)
    if len(notebooks) > 1:  # one may %run another
        files |= {Path(f"{name}.ipynb"): path for name, path in notebooks.items()}
    return files


def given_files(master: Master) -> Files:
    """Returns what is released beside the notebooks."""
    return _as_typed_too({path.relative_to(master.folder): path for path in master.files})


def _as_typed_too(files: Files) -> Files:
    """Lets code find a file whose name a Mac has respelt, as it would on that Mac."""
    return {Path(composed(str(name))): path for name, path in files.items()} | files


@contextmanager
def scratch_folder(
    inside: Path, given: Files, theirs: Files, editable: frozenset[Path]
) -> Iterator[Path]:
    """Makes a folder of these files. A given one beats the student's, unless it is `editable`."""
    folder = Path(tempfile.mkdtemp(dir=inside))
    try:
        given = {name: path for name, path in given.items() if name not in editable & theirs.keys()}
        taken = {part for name in given for part in (name, *name.parents)}
        theirs = {
            name: path
            for name, path in theirs.items()
            if name not in taken and given.keys().isdisjoint(name.parents)
        }
        for name, path in (theirs | given).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if name in given and name in editable:
                (folder / name).write_bytes(without_solutions(path.read_bytes()))
            else:
                shutil.copyfile(path, folder / name)
        yield folder
    finally:
        remove(folder)
