"""Lays out a new course folder from the files that come with the package."""

import os
import shutil
from pathlib import Path

from goodfit.files import write_atomically
from goodfit_teach.authoring.starter import (
    FILES,
    FOLDERS,
    RECORD,
    fingerprints,
    starter_files,
    write_record,
)
from goodfit_teach.errors import CourseError
from goodfit_teach.grades.editing import register
from goodfit_teach.store.course import Course
from goodfit_teach.store.masters import load_master

MATERIAL = [*FOLDERS, *FILES, "README.md", RECORD]
EVERYTHING = [*MATERIAL, "gradebook.db", ".goodfit"]


def lay_out(folder: Path) -> Course:
    """Makes the whole course in `folder` or, if anything fails, none of it."""
    folder = folder.resolve()
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file. Name a folder for the course.")
    if taken := [name for name in EVERYTHING if os.path.lexists(folder / name)]:
        raise CourseError(
            f"{folder} already has {', '.join(taken)}, so nothing was changed. Name a new folder."
        )
    try:
        files = starter_files()
        for name, content in files.items():
            write_atomically(folder / name, content)
        write_record(folder, fingerprints(files))
        course = Course.open(folder)
        register_all(course)
    except BaseException:
        for made in (folder / name for name in EVERYTHING):
            if made.is_dir():
                shutil.rmtree(made)
            elif made.exists():
                made.unlink()
        raise
    return course


def register_all(course: Course) -> None:
    for assignment in course.assignments():
        register(course, load_master(course, assignment))
