"""The command that says who hands in together."""

from pathlib import Path

import click

from goodfit_teach.cli.arguments import PATH, assignment_id, class_data, locked_course
from goodfit_teach.errors import CourseError
from goodfit_teach.text.terminal import say


@click.command()
@assignment_id
@click.argument("students", nargs=-1)
@click.option("--file", type=PATH, help="Read partners from this file, one set on each line.")
@click.option("--use", is_flag=True, help="Let these students' submissions count for their sets.")
@click.option("--remove", is_flag=True, help="Let these students work alone again.")
def partners(
    assignment: str, students: tuple[str, ...], file: Path | None, use: bool, remove: bool
) -> None:
    """Make STUDENTS partners, or list the partners.

    Partners hand in once, are marked once, and all get the mark and the feedback.
    """
    from goodfit_teach.grades import partners as change

    if use + remove + bool(file) > 1 or (file and students):
        raise CourseError("Give --file alone, or students with at most one of --use and --remove.")
    if (use or remove) and not students:
        raise CourseError("Name the students whom --use or --remove is for.")
    with locked_course() as course:
        assignment = course.require(assignment)
        if file:
            change.import_partners(course, assignment, class_data(course, file))
        elif use:
            change.use_work_of(course, assignment, students)
        elif remove:
            change.remove_partners(course, assignment, students)
        elif students:
            change.add_partners(course, assignment, students)
        say(*change.describe_partners(course, assignment))
