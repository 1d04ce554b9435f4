"""`goodfit mark`."""

import getpass
import os
import tempfile
import threading
import webbrowser
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Literal
from urllib.parse import quote

import click

from goodfit_teach.cli.arguments import FOLDER, assignment_id, class_data, open_course
from goodfit_teach.errors import CourseError
from goodfit_teach.text.terminal import say

if TYPE_CHECKING:
    from goodfit_teach.store.course import Course


@click.command()
@assignment_id
@click.argument(
    "files", metavar="[FILE]...", nargs=-1, type=click.Path(dir_okay=False, path_type=Path)
)
@click.option("--split", metavar="N", type=click.IntRange(min=1), help="Write packs for N markers.")
@click.option("--out", type=FOLDER, help="The packs' folder.")
@click.option(
    "--by", type=click.Choice(["question", "student"]), help="How to split. [default: question]"
)
@click.option("--import", "importing", is_flag=True, help="Take in the markers' FILEs.")
@click.option("--overwrite", is_flag=True, help="Let those files win over marks given meanwhile.")
@click.option("--as", "who", metavar="NAME", help="Who is marking. [default: your login]")
@click.option("--port", type=click.IntRange(0, 65535), help="Listen here. [default: 8877 if free]")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
def mark(
    assignment: str,
    files: tuple[Path, ...],
    split: int | None,
    out: Path | None,
    by: Literal["question", "student"] | None,
    importing: bool,
    overwrite: bool,
    who: str | None,
    port: int | None,
    no_browser: bool,
) -> None:
    """Mark written answers in your browser, or share them out.

    With --split N --out DIR, each marker gets one file that opens offline. They send back a small
    file, which --import takes in. If it holds any mark back, the exit code is 1.
    """
    from goodfit_teach.marking.importing import import_marks
    from goodfit_teach.marking.packs import write_packs
    from goodfit_teach.marking.session import Session
    from goodfit_teach.text.wording import count

    splitting = bool(split or out or by)
    if splitting + importing + bool(who or port is not None or no_browser) > 1:
        raise CourseError("Split, import, or open the page: give the options of only one.")
    if splitting and not (split and out):
        raise CourseError("To write packs, give both --split N and --out DIR.")
    if importing != bool(files) or (overwrite and not importing):
        raise CourseError("To take in marks, give --import and at least one FILE.")
    course = open_course()
    assignment = course.require(assignment)
    if split and out:
        with course.lock():
            say(*write_packs(Session(course, assignment), split, by or "question", out))
    elif importing:
        paths = [class_data(course, file) for file in files]
        with course.lock():
            lines, held = import_marks(Session(course, assignment), paths, overwrite)
        say(*lines)
        if held:
            raise CourseError(f"Held back {count(held, 'change')}. The rest is saved.")
    elif (prefix := os.environ.get("JUPYTERHUB_SERVICE_PREFIX")) and port is None:
        say("Your hub serves the marking page. Put this after the hub's host name in your browser:")
        say(f"  {prefix}formgrader/mark/{quote(assignment)}/")
    else:
        _serve(course, assignment, who or getpass.getuser(), port, not no_browser)


def _serve(course: "Course", assignment: str, who: str, port: int | None, browse: bool) -> None:
    import asyncio

    from goodfit_teach.marking.server import MarkingApi, serve

    if not course.submitters(assignment):
        raise CourseError(f"There is no work to mark. Run `goodfit collect {assignment}` first.")
    with tempfile.TemporaryDirectory() as private, suppress(KeyboardInterrupt):

        def ready(address: str) -> None:
            say(f"Marking {assignment} as {who}. Press Ctrl-C here when the page says “Saved”.")
            say(f"  {address}")
            if browse:  # through a file, as other users can read a browser's arguments
                page = Path(private) / "open.html"
                page.write_text(f'<meta http-equiv="refresh" content="0;url={escape(address)}">')
                threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()

        asyncio.run(serve(MarkingApi(course, assignment), who, port, ready))
