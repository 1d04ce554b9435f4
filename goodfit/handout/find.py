"""What a notebook's first cell calls, so that it works wherever the notebook is."""

import os
from pathlib import Path

from goodfit.checks.checks_file import SUFFIX
from goodfit.checks.locate import use_checks
from goodfit.handout.rule import fingerprint
from goodfit.handout.unpack import GIVEN, find_handout, was_replaced

TAKE_THE_LATEST = "Take in the latest handout, as its README.md says, and run this cell again."


def find_files(place: str, checks: str = "") -> None:
    """Gives a notebook the checks and the data of its own `place` in the handout.

    `checks` is the fingerprint of the checks that it was handed out with, if it has any.
    """
    here = Path.cwd()
    handout = find_handout(here)
    if handout is None:  # Someone else is running it, such as a marker.
        return
    folder, given = handout / place, handout / GIVEN / place
    file = folder / f"{folder.name}{SUFFIX}"
    if checks:
        use_checks(None)  # If its own are refused, no others may stand in for them.
    if not (file if checks else folder).exists():
        raise FileNotFoundError(f"This notebook's files are not in {folder}. {TAKE_THE_LATEST}")
    if checks:
        _compare(checks, file, handout)
        use_checks(file)

    # A notebook that has its data beside it stays there: the student may have edited that.
    data = [p for p in given.rglob("*") if p.is_file() and p.suffix not in (".ipynb", SUFFIX)]
    if not here.samefile(folder) and not all((here / p.relative_to(given)).exists() for p in data):
        os.chdir(folder)
        print(f"This notebook reads and writes its files in {folder}.")


def _compare(checks: str, file: Path, handout: Path) -> None:
    """Accepts the checks that the notebook came with, or later ones."""
    if checks == fingerprint(file.name, file.read_bytes()):
        return
    if not was_replaced(handout, checks):
        raise ValueError(
            f"This notebook and the checks in {file.parent} are from different handouts. "
            f"{TAKE_THE_LATEST} If you have the latest, copy your answers into the notebook there."
        )
    print(
        "This assignment was corrected after this copy of it was made. You get the new checks. "
        f"For the new text, open the notebook in {file.parent}."
    )
