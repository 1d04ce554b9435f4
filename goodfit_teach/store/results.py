"""A graded submission in autograded/: the notebooks that a marker reads, and result.json.

These files are written first, and count only once the gradebook holds a `Grading` with the id that
is in result.json. So a grader that is killed at any point leaves nobody half graded.
"""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from goodfit.checks.verdict import Finding
from goodfit.files import write_atomically
from goodfit_teach.autograder.result import Mark, Result
from goodfit_teach.notebooks.master import Json
from goodfit_teach.store.digests import digest
from goodfit_teach.store.formats import Damaged, known_fields, read_json, write_json

RESULT_FILE = "result.json"
PICTURES = (".png", ".jpg", ".jpeg", ".gif")


@dataclass
class Grading:
    """What a result was made from, as digests. See digests.py and answers.py."""

    id: str = ""
    checks: str = ""
    files: str = ""
    work: str = ""
    answers: dict[str, str] = field(default_factory=dict)  # by "notebook/cell"

    def answer(self, cell: tuple[str, str]) -> str:
        """Names the answer in a cell. With none to read, a person marks the whole submission."""
        return self.answers.get("/".join(cell), self.work)


def save_result(
    folder: Path, grading: str, result: Result, notebooks: dict[str, Json], files: dict[Path, Path]
) -> None:
    """Saves a result under the id `grading`, with its notebooks and the pictures that they show."""
    # First, so that no mark is taken for the old answers while the new ones are on show.
    write_json(folder / RESULT_FILE, {"grading": grading, **vars(result)})
    for name, notebook in notebooks.items():
        write_atomically(folder / f"{name}.ipynb", json.dumps(notebook).encode())
    for picture, path in files.items():
        if picture.suffix.lower() in PICTURES and "." not in "".join(picture.parent.parts):
            with suppress(OSError):  # such as a name too long: no mark depends on it
                write_atomically(folder / picture, path.read_bytes())


def load_result(folder: Path) -> tuple[str, Result | None]:
    """Returns the id of a saved grading and its result. A damaged file counts as none."""
    try:
        saved = read_json(folder / RESULT_FILE)
        for mark in saved["marks"]:
            mark["findings"] = [known_fields(Finding, finding) for finding in mark["findings"]]
        saved["marks"] = [known_fields(Mark, mark) for mark in saved["marks"]]
        grading = saved.get("grading") or digest(saved["fingerprint"])  # the second is format 1's
        return grading, known_fields(Result, saved)
    except (Damaged, KeyError, TypeError, AttributeError):
        return "", None
