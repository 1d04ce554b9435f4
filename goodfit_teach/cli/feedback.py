"""The command that tells students how they did."""

import click

from goodfit_teach.text.terminal import say


@click.command()
@click.argument("assignment", metavar="ID")
@click.option("--no-release", is_flag=True, help="Only write the pages, to read them first.")
def feedback(assignment: str, no_release: bool) -> None:
    """Write each student's feedback page and release it.

    The pages go to the exchange, and into a zip for the LMS.
    """
    from goodfit_teach.exchange.boxes import UNREACHED, release_feedback
    from goodfit_teach.exchange.folders import SERVES_STUDENTS
    from goodfit_teach.export.feedback_zip import write_feedback_zip, write_partners_zip
    from goodfit_teach.feedback.run import write_feedback
    from goodfit_teach.store.course import Course

    course = Course.open()
    assignment = course.require(assignment)
    with course.lock():
        summary = write_feedback(course, assignment)
        say("\n".join(summary.lines()))
        if no_release:
            say(f"Nothing is released. The pages are in {course.feedback('STUDENT', assignment)}.")
            return
        if not SERVES_STUDENTS:
            say(f"The pages are in {course.feedback('STUDENT', assignment)}.")
        elif summary.written:
            if unreached := release_feedback(course, assignment, summary.written):
                say(UNREACHED.format(", ".join(unreached)))
            say("Released: students can fetch it in Assignment List.")
        if archive := write_feedback_zip(course, assignment, summary.written):
            say(f"For the LMS: {archive}")
        if archive := write_partners_zip(course, assignment, summary.written):
            say(f"For partners who uploaded nothing, to attach one by one: {archive}")


COMMANDS: list[click.Command] = [feedback]
