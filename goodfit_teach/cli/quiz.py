"""The command that writes an exam."""

from pathlib import Path

import click

from goodfit_teach.text.terminal import say
from goodfit_teach.text.wording import count

MOST_VERSIONS = 500


@click.command()
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--lectures", metavar="LIST", help="Such as 1-6,9,12-14.  [default: all]")
@click.option(
    "--versions",
    metavar="N",
    type=click.IntRange(1, MOST_VERSIONS),
    default=4,
    show_default=True,
    help="How many different papers to write.",
)
@click.option(
    "--questions",
    metavar="K",
    type=click.IntRange(min=1),
    help="The length of a paper, spread evenly over the lectures.  [default: about 20]",
)
def quiz(out: Path, lectures: str | None, versions: int, questions: int | None) -> None:
    """Write an exam and its key, for paper, Canvas and Moodle.

    The folder OUT names the exam: exams/midterm and exams/resit get different questions, and the
    same command gives the same exam again. Raise --versions to add papers to it.
    """
    from goodfit_teach.quiz.folder import write_exam
    from goodfit_teach.quiz.lectures import named
    from goodfit_teach.store.course import Course

    exam = write_exam(Course.open(), out, lectures, questions, versions)
    size = f"{count(versions, 'version')} of {count(exam.length, 'question')}"
    say(f"Wrote {size} on {named(exam.lectures)}.")
    if left_out := sorted(set(exam.lectures) - {g.number for g in exam.generators}):
        say(f"With so few questions, none is on {named(left_out)}.")
    say(f"For students: {out / 'papers'}")
    say(f"With the answers: {out / 'key.html'}, {out / 'canvas.zip'}, {out / 'moodle.xml'}")


COMMANDS: list[click.Command] = [quiz]
