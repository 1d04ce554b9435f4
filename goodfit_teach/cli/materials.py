"""The commands that write material for the class: an exam, the handout and the slides."""

from pathlib import Path

import click

from goodfit_teach.cli.arguments import FOLDER, PATH, open_course
from goodfit_teach.text.terminal import say
from goodfit_teach.text.wording import count

MOST_VERSIONS = 500


@click.command()
@click.argument("out", type=FOLDER)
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

    exam = write_exam(open_course(), out, lectures, questions, versions)
    size = f"{count(versions, 'version')} of {count(exam.length, 'question')}"
    say(f"Wrote {size} on {named(exam.lectures)}.")
    if left_out := sorted(set(exam.lectures) - {g.number for g in exam.generators}):
        say(f"With so few questions, none is on {named(left_out)}.")
    say(f"For students: {out / 'papers'}")
    say(f"With the answers: {out / 'key.html'}, {out / 'canvas.zip'}, {out / 'moodle.xml'}")


@click.command()
@click.argument("file", metavar="FILE.zip", type=PATH)
@click.option("--through", metavar="ID", help="Stop after this assignment or lecture.")
def handout(file: Path, through: str | None) -> None:
    """Pack all that a student needs, and nothing hidden.

    The zip holds the lectures, the assignments, the library and how to set them up. Students can
    unpack a later one over an earlier one, and their work is kept.
    """
    from goodfit_teach.authoring.handout import write_handout

    packed = write_handout(open_course(), file, through)
    if packed.rebuilt:
        say(f"Built again from source/: {', '.join(packed.rebuilt)}.")
    say(f"Wrote {file}. Lectures: {len(packed.lectures)}. Assignments: {len(packed.assignments)}.")
    if packed.unlisted:
        say(f"Left out, as no table in course/start.ipynb has them: {', '.join(packed.unlisted)}.")


@click.command()
@click.argument("out", type=FOLDER)
def slides(out: Path) -> None:
    """Write a deck for each lecture into the folder OUT.

    Each is one file that opens offline in a browser. Press S there for the speaker's notes.
    """
    from goodfit_teach.slides.decks import write_decks

    counts = write_decks(open_course().root / "course", out)
    say(f"Wrote {out}. Decks: {len(counts)}. Slides: {sum(counts.values())}.")
