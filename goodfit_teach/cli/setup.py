"""Commands that get a course going."""

from pathlib import Path

import click

from goodfit_teach.cli.arguments import PATH, open_course
from goodfit_teach.text.terminal import say


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
def init(folder: Path) -> None:
    """Lay out a course in DIR that is ready to teach."""
    from goodfit_teach.authoring.layout import lay_out

    course = lay_out(folder)
    say(f"{course.root} is ready, with {len(course.assignments())} assignments.")
    say("Keep source/ and solutions/ private: they hold the answers.")
    say("Next, in that folder: `goodfit lab` opens the course, and `goodfit --help` has the steps.")


@click.command()
@click.option(
    "--new-term",
    "folder",
    metavar="DIR",
    type=PATH,
    help="Leave this folder as it is, and make an updated one without its class in DIR.",
)
def update(folder: Path | None) -> None:
    """Bring in new lectures and assignments, or start a new term.

    Your edits are kept. An assignment that is released or has submissions is never touched.
    """
    from goodfit_teach.authoring.new_term import start_term
    from goodfit_teach.authoring.update import update_course

    course = open_course()
    lines = start_term(course, folder) if folder else update_course(course).lines()
    say(*lines)


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def lab(arguments: tuple[str, ...]) -> None:
    """Open the course in JupyterLab.

    ARGUMENTS go to JupyterLab, as in `goodfit lab --no-browser --port 9000`.
    """
    from goodfit_teach.cli.jupyterlab import open_lab

    open_lab(open_course(), arguments)
