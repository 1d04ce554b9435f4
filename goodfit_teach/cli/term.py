"""The commands that run a term: the class list, deadlines, work in, marks out."""

from pathlib import Path

import click

from goodfit_teach.cli.arguments import PATH, assignment_id, class_data, locked_course
from goodfit_teach.errors import CourseError
from goodfit_teach.text.terminal import say


@click.command()
@click.argument("file", type=PATH)
def roster(file: Path) -> None:
    """Import the class list: CSV, xlsx, or an LMS's grade sheet.

    Run it again whenever the class changes. It adds and updates students, and removes nobody.
    """
    from goodfit_teach.intake.roster import import_roster

    with locked_course() as course:
        say(*import_roster(course, class_data(course, file)))


@click.command()
@assignment_id
@click.option("--due", metavar="WHEN", help='Such as "2027-05-08 23:59 America/Chicago".')
def release(assignment: str, due: str | None) -> None:
    """Build an assignment and publish it to the exchange.

    Releasing it again replaces the published copy and keeps the due date.
    """
    from goodfit_teach.exchange.commands import release

    with locked_course() as course:
        say(*release(course, course.require(assignment), due))


@click.command()
@assignment_id
@click.argument("when", nargs=-1)
def due(assignment: str, when: tuple[str, ...]) -> None:
    """Show the due date and the extensions, or set the due date.

    WHEN is such as "2027-05-08 23:59 America/Chicago", or "none".
    """
    from goodfit_teach.grades.schedule import describe, set_due_date
    from goodfit_teach.store.lookups import load_deadline

    with locked_course() as course:
        assignment = course.require(assignment)
        if when:
            set_due_date(course, assignment, " ".join(when))
        say(*describe(load_deadline(course, assignment)))
        if when:
            say(f"Students see it in your next handout, or after `goodfit release {assignment}`.")


@click.command()
@assignment_id
@click.argument("students", nargs=-1, required=True)
@click.option("--days", type=float, help="So many days after the class's due date.")
@click.option("--until", metavar="WHEN", help="Their own due date.")
@click.option("--remove", is_flag=True, help="Take the extension back.")
def extend(
    assignment: str, students: tuple[str, ...], days: float | None, until: str | None, remove: bool
) -> None:
    """Give students more time, before or after they hand in."""
    from goodfit_teach.grades.schedule import extend

    if (days is not None) + (until is not None) + remove != 1:
        raise CourseError("Give one of --days, --until and --remove.")
    if days is not None and not 0 < days <= 366:
        raise CourseError("--days must be more than 0 and at most 366.")
    with locked_course() as course:
        say(*extend(course, course.require(assignment), students, days, until))


@click.command()
@assignment_id
@click.argument("words", metavar="WHEN [STUDENTS]...", nargs=-1)
@click.option("--undo", is_flag=True, help="Take back the last time that was set. Give no WHEN.")
def received(assignment: str, words: tuple[str, ...], undo: bool) -> None:
    """Record when work was handed in, where the download does not say.

    Without STUDENTS it applies to every submission whose mark waits for a time.
    """
    from goodfit_teach.grades.schedule import set_received, undo_received

    if not (words or undo):
        raise CourseError('Give the time, such as "2027-05-09 08:15", or --undo.')
    with locked_course() as course:
        assignment = course.require(assignment)
        if undo:
            say(*undo_received(course, assignment, words))
        else:
            say(*set_received(course, assignment, words[0], words[1:]))


@click.command()
@assignment_id
@click.argument("students", nargs=-1)
@click.option("--cell", metavar="GRADE_ID", help="Only this cell.")
@click.option("--keep", is_flag=True, help="Let the held marks and comments count as they are.")
@click.option("--rescale", is_flag=True, help="Scale marks to their cell's new points.")
@click.option("--drop", is_flag=True, help="Take the held marks and comments back.")
@click.option("--history", is_flag=True, help="List all that was ever entered, by whom and when.")
def review(assignment: str, students: tuple[str, ...], cell: str | None, **flags: bool) -> None:
    """List or settle marks whose answer or points have changed.

    Until it is settled, such a mark does not count, and the student has no final mark.
    """
    from goodfit_teach.marking.review import DONE, history, review

    if sum(flags.values()) > 1:
        raise CourseError("Give only one of --keep, --rescale, --drop and --history.")
    decision = next((name for name in DONE if flags[name]), None)
    with locked_course() as course:
        assignment = course.require(assignment)
        if flags["history"]:
            say(*history(course, assignment, students, cell))
        else:
            say(*review(course, assignment, students, cell, decision))


@click.command()
@assignment_id
@click.argument("download", metavar="[ZIP_OR_FOLDER]", type=PATH, required=False)
@click.option("--sheet", type=PATH, help="Moodle's grading worksheet, or a table of times.")
@click.option(
    "--assign", metavar="SENDER=STUDENT", multiple=True, help="Say whose unplaced files these are."
)
@click.option("--student", help="All of ZIP_OR_FOLDER, or one file, is this student's work.")
@click.option("--replace", is_flag=True, help="Let these attempts count even over newer ones.")
@click.option(
    "--encoding", default="utf-8", help="That of the names in a zip, such as cp437 or gbk."
)
def collect(
    assignment: str,
    download: Path | None,
    sheet: Path | None,
    assign: tuple[str, ...],
    student: str | None,
    replace: bool,
    encoding: str,
) -> None:
    """Collect work from the exchange, or from an LMS's download.

    Downloads from Canvas, Moodle, Blackboard and Brightspace are recognized, and so is a folder
    with a file or folder for each student. Collecting again is safe, and earlier attempts are
    kept. If part of a download cannot be placed, the rest is collected and the exit code is 1.
    """
    from goodfit_teach.intake.collect import collect_download
    from goodfit_teach.text.wording import count

    if download is None and (sheet or assign or student or replace):
        raise CourseError("These options go with a ZIP_OR_FOLDER.")
    if not all("=" in pair for pair in assign):
        raise CourseError("--assign takes SENDER=STUDENT, as the list of unplaced files shows it.")
    pairs = [(sender, whose) for sender, _, whose in (p.rpartition("=") for p in assign)]
    with locked_course() as course:
        assignment = course.require(assignment)
        if download is None:
            from goodfit_teach.exchange.commands import collect_exchange  # imports nbgrader

            collection = collect_exchange(course, assignment)
        else:
            collection = collect_download(
                course,
                assignment,
                class_data(course, download, folder=True),
                sheet=sheet and class_data(course, sheet),
                assign=pairs,
                only=student,
                force=replace,
                encoding=encoding,
            )
    say(*collection.lines())
    if collection.left_out:
        raise CourseError(f"{count(collection.left_out, 'file')} could not be placed: see above.")


@click.command()
@click.argument("file", type=PATH)
@click.option("--into", metavar="LMS_CSV", type=PATH, help="Fill in a copy of this grade sheet.")
@click.option("--assignment", "-a", "chosen", metavar="ID", multiple=True, help="Only this one.")
@click.option("--column", metavar="NAME", help="The sheet's column, if not named after the ID.")
@click.option("--missing-as-zero", is_flag=True, help="Give 0 for work that is overdue and absent.")
@click.option("--no-scale", is_flag=True, help="Do not scale marks to the sheet's maximum.")
@click.option("--overwrite", is_flag=True, help="Also replace marks that were entered in the LMS.")
def export(
    file: Path,
    into: Path | None,
    chosen: tuple[str, ...],
    column: str | None,
    missing_as_zero: bool,
    no_scale: bool,
    overwrite: bool,
) -> None:
    """Write the marks to FILE (.csv or .xlsx), with a status for each.

    Work that is not fully marked gets no mark, never a zero. With weights in term.toml, the table
    ends with each student's term total, which `-a term_total` chooses alone.
    """
    from goodfit_teach.export.grade_sheet import FillOptions
    from goodfit_teach.export.run import export_into, export_table
    from goodfit_teach.grades.term import TERM_TOTAL

    if into is None and (column or no_scale or overwrite):
        raise CourseError("--column, --no-scale and --overwrite go with --into.")
    with locked_course() as course:
        names = list(dict.fromkeys(a if a == TERM_TOTAL else course.require(a) for a in chosen))
        if into is None:
            lines = export_table(course, file, names, missing_as_zero)
        else:
            options = FillOptions(missing_as_zero, scale=not no_scale, overwrite=overwrite)
            lines = export_into(course, file, class_data(course, into), names, column, options)
    say(*lines)


@click.command()
@assignment_id
@click.option("--output", "-o", type=PATH, help="Where to write it, instead of reports/ID.html.")
def report(assignment: str, output: Path | None) -> None:
    """Write one HTML page on how the class did."""
    from goodfit_teach.report.page import write_report

    with locked_course() as course:
        say(f"Wrote {write_report(course, course.require(assignment), output)}")


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--students", type=click.IntRange(12, 3000), default=40, help="The class's size.")
@click.pass_context
def demo(context: click.Context, folder: Path, students: int) -> None:
    """Take a made-up class from roster to report, in DIR."""
    from goodfit_teach.demo.run import demo

    goodfit = context.find_root().command
    demo(folder, students, lambda arguments: goodfit.main(arguments, standalone_mode=False))
