"""Which files of a built assignment may go to students, by the exchange or in a handout."""

from collections.abc import Sequence
from pathlib import Path

from goodfit_teach.errors import CourseError
from goodfit_teach.files import regular_files
from goodfit_teach.notebooks.master import NEVER_RELEASED
from goodfit_teach.notebooks.reading import LITTER


def publishable(folder: Path, ignore: Sequence[str]) -> list[Path]:
    """Leaves out hidden checks, checkpoints and links, and refuses a notebook with work in it."""
    from goodfit_teach.notebooks.stamp import worked_in  # Not needed on a student's side.

    never = [NEVER_RELEASED, *LITTER]
    files = list(regular_files(folder, [*ignore, *never]))
    notebooks = [file for file in files if file.suffix == ".ipynb"]
    if not notebooks:
        raise CourseError(f"{folder} has no notebook. Run `goodfit build {folder.name}`.")
    for notebook in notebooks:
        if worked_in(notebook):
            raise CourseError(
                f"Someone has worked in {notebook}, so it may hold answers and is not given out. "
                f"Move it elsewhere and run `goodfit build {folder.name}`."
            )
    return files
