"""`goodfit build`, `goodfit grade` and `goodfit feedback`."""

import os

import click

from goodfit_teach.cli.arguments import assignment_id, open_course
from goodfit_teach.errors import CourseError, MissingPackage
from goodfit_teach.text.terminal import say


@click.command()
@click.argument("assignment", metavar="[ID]", required=False)
@click.option("--check", is_flag=True, help="Write nothing, and fail if any output is stale.")
def build(assignment: str | None, check: bool) -> None:
    """Make assignments/ and solutions/ from source/."""
    from goodfit_teach.authoring.build import build as build_assignment

    course = open_course()
    stale = []
    for name in [course.require(assignment)] if assignment is not None else course.assignments():
        try:
            changed = build_assignment(course, name, check)
        except MissingPackage as error:
            if assignment is not None:
                raise
            say(f"{name}: skipped. {error}")
            continue
        say(f"{name}: {('stale' if check else 'built') if changed else 'up to date'}")
        stale += [path.relative_to(course.root).as_posix() for path in changed if check]
    if stale:
        raise CourseError(f"Stale: {', '.join(stale)}. Run `goodfit build`.")


@click.command()
@assignment_id
@click.option("--force", is_flag=True, help="Grade every submission, changed or not.")
@click.option("--student", "students", multiple=True, help="Only this student. May be repeated.")
@click.option("--jobs", type=click.IntRange(min=1), help="How many at once. [default: every core]")
@click.option("--unconfined", is_flag=True, help="Let students' code do all that you can do.")
def grade(
    assignment: str, force: bool, students: tuple[str, ...], jobs: int | None, unconfined: bool
) -> None:
    """Grade whatever is new or changed."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # there is a judge on each core already
    from goodfit_teach.grading import run

    try:
        summary = run.grade(
            open_course(), assignment, students or None, force, not unconfined, jobs
        )
    except KeyboardInterrupt:
        raise CourseError("Stopped. Run the command again to grade the rest.") from None
    say(*summary.lines())


@click.command()
@assignment_id
@click.option("--no-release", is_flag=True, help="Only write the pages, to read them first.")
def feedback(assignment: str, no_release: bool) -> None:
    """Write each student's feedback page and release it.

    The pages go to the exchange, and into a zip for the LMS.
    """
    from goodfit_teach.exchange.boxes import UNREACHED, release_feedback
    from goodfit_teach.exchange.folders import SERVES_STUDENTS
    from goodfit_teach.export.feedback_zip import write_feedback_zip, write_partners_zip
    from goodfit_teach.feedback.run import write_feedback

    course = open_course()
    assignment = course.require(assignment)
    with course.lock():
        summary = write_feedback(course, assignment)
        say(*summary.lines())
        if no_release:
            say(f"Nothing is released. The pages are in {course.feedback('STUDENT', assignment)}.")
            return
        if not SERVES_STUDENTS:
            say(f"The pages are in {course.feedback('STUDENT', assignment)}.")
        elif summary.written:
            if unreached := release_feedback(course, assignment, summary.written):
                say(UNREACHED.format(", ".join(unreached)))
            say("Released to the exchange, for students who use Assignment List.")
        if archive := write_feedback_zip(course, assignment, summary.written):
            say(
                f"For the LMS: {archive}",
                "  Upload it as feedback. It has every student's page: never post it.",
            )
        if archive := write_partners_zip(course, assignment, summary.written):
            say(f"For partners who uploaded nothing, to attach one by one: {archive}")
