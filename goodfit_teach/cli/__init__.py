"""The `goodfit` command. Each command imports what it needs when it runs, so --help is instant."""

from typing import Any

import click

from goodfit_teach.cli import grading, marking, materials, partners, setup, term
from goodfit_teach.cli.startup import collect_garbage_seldom, print_any_name, skip_unused_imports
from goodfit_teach.errors import CourseError
from goodfit_teach.text.terminal import printable

COMMANDS = [
    command
    for module in (grading, marking, materials, partners, setup, term)
    for command in vars(module).values()
    if isinstance(command, click.Command)
]


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CourseError as error:
            raise click.ClickException(printable(str(error))) from error
        except OSError as error:
            said = f"{error.filename}: {error.strerror}." if error.filename else str(error)
            raise click.ClickException(printable(said)) from error


@click.group(cls=Commands, commands=COMMANDS)
@click.version_option(package_name="goodfit")
def goodfit() -> None:
    """Learn and teach how to make neural networks train and generalize.

    Commands work on the course folder that they are run in. The usual order is:

    \b
      Once a term        init, roster
      To set work        release, handout
      When it is in      collect, grade, mark
      To give it back    feedback, export, report
    """


def main() -> None:
    collect_garbage_seldom()
    skip_unused_imports()
    print_any_name()
    goodfit()
