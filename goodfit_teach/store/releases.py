"""Which assignments are built, and what students are given by exchange or handout."""

import zipfile
from collections.abc import Iterable, Mapping
from importlib import resources
from pathlib import Path

from goodfit_teach.errors import CourseError
from goodfit_teach.store.course import Course
from goodfit_teach.store.formats import read_json, write_json

HANDOUTS = "handouts.json"


def note_built(course: Course, assignment: str, fingerprints: Mapping[str, str]) -> None:
    write_json(course.private / "built" / f"{assignment}.json", {"files": fingerprints})


def last_built(course: Course, assignment: str) -> dict[str, str]:
    """Returns the fingerprints of an assignment's files as its last build left them."""
    return read_json(course.private / "built" / f"{assignment}.json").get("files", {})


def exchange_folder(course: Course) -> Path:
    return Path(course.root, course.config.Exchange.get("root", "exchange"), course.id)


def _given_out(course: Course) -> list[Path]:
    """Lists the folders whose files a handout or a release gives to the whole class."""
    return [course.root / "course", course.source(), course.released()]


def _refuse_inside(folders: Iterable[Path], path: Path, consequence: str) -> None:
    for folder in folders:
        if path.resolve().is_relative_to(folder.resolve()):
            raise CourseError(f"What lies in {folder} may reach students, {consequence}")


def require_not_given_out(course: Course, path: Path) -> None:
    """Refuses a file about the class that was saved where the whole class would get it."""
    advice = f"Move it to {course.root}, and run this again."
    _refuse_inside(_given_out(course), path, f"and {path.name} is not for them. {advice}")


def require_private(course: Course, out: Path, what: str, example: str) -> None:
    """Refuses a place that goes into a handout, the site, the exchange or a student's feedback."""
    shared = [
        *_given_out(course),
        *(course.root / name for name in ("docs", "site", "build")),
        course.solution(),
        *(course.submitted(), course.autograded(), course.feedback(), exchange_folder(course)),
        Path(str(resources.files("goodfit"))),
    ]
    advice = f"Name another place, such as {course.root / example}."
    _refuse_inside(shared, out, f"so {what} cannot go there. {advice}")


def is_released(course: Course, assignment: str) -> bool:
    """Whether it is in the exchange, or work on it is waiting there."""
    exchange = exchange_folder(course)
    waiting = exchange.glob(f"inbound/*+{assignment}+*")
    return (exchange / "outbound" / assignment).is_dir() or any(waiting)


def note_handed_out(course: Course, assignments: Iterable[str]) -> None:
    with course.lock():
        names = sorted({*handed_out(course), *assignments})
        write_json(course.private / HANDOUTS, {"assignments": names})


def handed_out(course: Course) -> set[str]:
    """Returns the assignments that any handout has held."""
    noted = set(read_json(course.private / HANDOUTS).get("assignments", []))
    # Release 1.0.0 noted nothing, so only its zip can tell.
    for path in filter(zipfile.is_zipfile, course.root.glob("*.zip")):
        with zipfile.ZipFile(path) as archive:
            names = [n for n in archive.namelist() if n.startswith("goodfit-course/assignments/")]
        noted |= {name.split("/")[2] for name in names}
    return noted
