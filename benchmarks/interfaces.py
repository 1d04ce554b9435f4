"""Times everything that a student or an instructor waits for, in classes of several sizes."""

import argparse
import shutil
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from benchmarks import instructor, pages, student
from benchmarks.tables import duration, print_table
from goodfit_teach.authoring.layout import lay_out
from goodfit_teach.store.course import Course

TABLES = ["start-up", "checks", "commands", "formgrader"]


def by_size(times: dict[int, dict[str, float]]) -> Iterator[list[str]]:
    """Growth is from the last size but one to the last."""
    runs = list(times.values())
    for name in runs[0]:
        growth = f"{runs[-1][name] / runs[-2][name]:.1f}×" if len(runs) > 1 else ""
        yield [name, *(duration(run[name]) for run in runs), growth]


def classes(blank: Course, options: argparse.Namespace) -> None:
    commands, formgrader = {}, {}
    for size in sorted(options.sizes):
        course = Course.open(shutil.copytree(blank.root, blank.root.with_name(f"class{size}")))
        commands[size] = dict(instructor.commands(course, options.assignment, size, options.seed))
        if "formgrader" in options.only:
            formgrader[size] = dict(pages.formgrader(course, options.assignment))
        shutil.rmtree(course.root)
    columns = [*(f"{size:,} students" for size in commands), "Growth"]
    print_table("commands", ["Command or page", *columns], by_size(commands))
    if formgrader:
        print_table("formgrader", ["Formgrader", *columns], by_size(formgrader))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[30, 300, 3000])
    parser.add_argument("--assignment", default="a2_l2")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=TABLES)
    options = parser.parse_args()
    if min(options.sizes) < 12:
        parser.error("a made-up class has at least 12 students")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if "start-up" in options.only:
            setting_up = instructor.setting_up(folder, options.assignment)
            rows = ([name, duration(took)] for name, took in setting_up)
            print_table("start-up", ["What", "Time"], chain(student.start_up(folder), rows))
        course = lay_out(folder / "blank")
        if "checks" in options.only:
            print_table("checks", ["Assignment", "Check", "Time"], student.checks(course))
        if {"commands", "formgrader"} & set(options.only):
            classes(course, options)


if __name__ == "__main__":
    main()
