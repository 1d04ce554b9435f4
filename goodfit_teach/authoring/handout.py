"""One zip with all that a student needs to take the course on their own machine."""

import re
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import metadata, resources
from pathlib import Path, PurePosixPath

from goodfit.checks.checks_file import SUFFIX
from goodfit.files import write_atomically
from goodfit.handout.rule import fingerprint
from goodfit.handout.unpack import ORIGINALS
from goodfit_teach.authoring.audience import EXCHANGE, SELF_STUDY, without_tagged
from goodfit_teach.authoring.build import build_if_stale
from goodfit_teach.authoring.course_order import START_PAGE, lecture_name, listed, open_through
from goodfit_teach.authoring.due_cell import showing_due_date
from goodfit_teach.authoring.publishable import publishable
from goodfit_teach.authoring.starter import starter
from goodfit_teach.errors import CourseError
from goodfit_teach.files import regular_files, zipped
from goodfit_teach.notebooks.first_cell import FOLDER, with_first_cell
from goodfit_teach.notebooks.master import HIDDEN_CHECKS
from goodfit_teach.notebooks.reading import LITTER
from goodfit_teach.store.course import Course
from goodfit_teach.store.lookups import load_deadline
from goodfit_teach.store.releases import note_handed_out

LEFT_OUT = [".*", *LITTER, HIDDEN_CHECKS]
GRADED_CELL = re.compile(rb'"grade_id"\s*:')


@dataclass
class Packed:
    lectures: list[str]
    assignments: list[str]
    rebuilt: list[str]
    unlisted: list[str]  # left out, as their place in the course is not known


def write_handout(course: Course, path: Path, through: str | None = None) -> Packed:
    """Writes the zip whole or not at all, with the course up to `through` or all of it."""
    if path.suffix.lower() != ".zip" or path.is_dir():
        raise CourseError(f"{path} cannot be the handout. Name a file that ends in .zip.")
    with course.lock():
        material = course_files(course)
        notebooks = [name for name in material if name.endswith(".ipynb") and name != START_PAGE]
        lectures = {lecture_name(name): name for name in notebooks}
        names = [*lectures, *course.assignments()]
        is_open = set(names) if through is None else open_through(course, through)
        assignments = [name for name in course.assignments() if name in is_open]
        rebuilt = [name for name in assignments if build_if_stale(course, name)]
        for name in assignments:
            material |= assignment_files(course, name)

        files = library() | set_up_files()
        closed = {file for name, file in lectures.items() if name not in is_open}
        originals = {name: as_handed_out(name, material) for name in material.keys() - closed}
        files[f"{ORIGINALS}.zip"] = zipped(ORIGINALS, originals)
        write_atomically(path, zipped(FOLDER, files))
        note_handed_out(course, assignments)
    unlisted = sorted(set(names) - is_open - set(listed(course))) if through else []
    return Packed([name for name in lectures if name in is_open], assignments, rebuilt, unlisted)


def as_handed_out(name: str, material: Mapping[str, bytes]) -> bytes:
    """Returns a file. A notebook loses what is not for this class, and gains its first cell."""
    if not name.endswith(".ipynb"):
        return material[name]
    content = without_tagged(name, material[name], [SELF_STUDY, EXCHANGE])
    place = PurePosixPath(name).parent
    checks = f"{place}/{place.name}{SUFFIX}"
    version = fingerprint(checks, material[checks]) if checks in material else ""
    return with_first_cell(content, str(place), version)


def is_handout(file: Path) -> bool:
    if file.suffix.lower() != ".zip" or not zipfile.is_zipfile(file):
        return False
    with zipfile.ZipFile(file) as archive:
        return f"{FOLDER}/README.md" in archive.namelist()


def placed(files: Iterable[Path], origin: Path, folder: str) -> dict[str, Path]:
    return {f"{folder}/{file.relative_to(origin).as_posix()}": file for file in files}


def course_files(course: Course) -> dict[str, bytes]:
    """Reads the lectures and what lies beside them, but for earlier handouts."""
    folder = course.root / "course"
    files = regular_files(folder, LEFT_OUT) if folder.is_dir() else []
    paths = placed((file for file in files if not is_handout(file)), folder, "course")
    contents = {name: file.read_bytes() for name, file in paths.items()}
    for name, content in contents.items():
        if name.endswith(".ipynb") and GRADED_CELL.search(content):
            raise CourseError(
                f"{paths[name]} has graded cells, so it may hold answers. Move it out of course/."
            )
    return contents


def assignment_files(course: Course, assignment: str) -> dict[str, bytes]:
    files = publishable(course.released(assignment), [*course.ignore, *LEFT_OUT])
    deadline = load_deadline(course, assignment)
    paths = placed(files, course.released(), "assignments")
    return {name: showing_due_date(file, deadline) for name, file in paths.items()}


def library() -> dict[str, bytes]:
    package = Path(str(resources.files("goodfit")))
    paths = placed(regular_files(package, LEFT_OUT, links=True), package, "goodfit")
    return {name: file.read_bytes() for name, file in paths.items()}


def set_up_files() -> dict[str, bytes]:
    """Reads the README, the start scripts and the package's declaration, and gives its version."""
    files = {
        file.name: file.read_bytes()
        for file in regular_files(starter() / "student", LEFT_OUT, links=True)
    }
    version = f'version = "{metadata.version("goodfit")}"'.encode()
    return files | {"pyproject.toml": files["pyproject.toml"].replace(b'version = "0"', version)}
