"""What commands are given: an assignment's id, paths, and the course that they are run in."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from goodfit_teach.errors import CourseError

if TYPE_CHECKING:
    from goodfit_teach.store.course import Course

PATH = click.Path(path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
assignment_id = click.argument("assignment", metavar="ID")


def open_course() -> "Course":
    from goodfit_teach.store.course import Course

    return Course.open()


@contextmanager
def locked_course() -> Iterator["Course"]:
    course = open_course()
    with course.lock():
        yield course


def class_data(course: "Course", path: Path, *, folder: bool = False) -> Path:
    """Returns the path of a file about the class, once it is known to be fit to read."""
    from goodfit_teach.store.releases import require_not_given_out

    if not path.exists():
        raise CourseError(f"There is no {path}.")
    if path.is_dir() and not folder:
        raise CourseError(f"{path} is a folder, not a file.")
    require_not_given_out(course, path)
    return path
