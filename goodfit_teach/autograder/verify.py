"""Grades the master itself, so that a broken check is found before it costs a student anything."""

from goodfit_teach.autograder.autograder import HELD, Autograder, Marked
from goodfit_teach.autograder.parallel import in_parallel
from goodfit_teach.autograder.reference import Judged
from goodfit_teach.autograder.result import Mark
from goodfit_teach.autograder.scratch_files import students_files
from goodfit_teach.autograder.suites import overlooked, try_trusted
from goodfit_teach.autograder.time_limits import TimeLimits
from goodfit_teach.errors import CourseError
from goodfit_teach.notebooks.master import SOLUTION, MasterCell, Role
from goodfit_teach.notebooks.reading import SubmittedCell
from goodfit_teach.repair.candidates import Choice
from goodfit_teach.repair.rebuild import rebuild
from goodfit_teach.text.wording import points


def verify_reference(autograder: Autograder) -> None:
    """Requires the master to earn full marks, and sets the time limits by how long it takes."""
    marked, autograder.limits = _mark_master(autograder, solved=True)
    autograder.limits.known = True
    if marked.result.status != "graded":
        raise CourseError(f"The reference could not be graded. {' '.join(marked.result.problems)}")
    for mark in marked.result.marks:
        if _verifiable(autograder, mark) and (mark.earned != mark.points or mark.findings):
            cells = marked.notebooks[mark.notebook]["cells"]
            outputs = [output for cell in cells for output in cell.get("outputs", [])]
            errors = [output["text"] for output in outputs if output.get("name") == "stderr"]
            causes = [*errors[:1], *(f.message for f in mark.findings if f.message != HELD)]
            cause = " ".join(" ".join([*causes, *marked.result.problems]).split())
            raise CourseError(
                f"source/{autograder.master.assignment}: the reference earns "
                f"{points(mark.earned or 0)} of {points(mark.points)} in {mark.cell}. {cause}"
            )


def verify_blank(autograder: Autograder) -> None:
    """Requires the notebook as it is released to earn nothing."""
    for mark in _mark_master(autograder, solved=False)[0].result.marks:
        if _verifiable(autograder, mark) and mark.earned:
            raise CourseError(
                f"source/{autograder.master.assignment}: a blank notebook earns "
                f"{points(mark.earned)} in {mark.cell}. Add a test there that needs the answer."
            )


def verify_suites(judged: Judged) -> None:
    """Requires the reference to pass, and each known mistake to fail in a way of its own."""
    exercise = judged.exercise
    for inputs, suite in (("public", judged.public), ("hidden", judged.hidden)):
        if failed := try_trusted(suite, exercise.reference).failed:
            what = suite.expectations[min(failed)].what
            raise CourseError(
                f"The reference for {suite.function} fails on {inputs} inputs: {what}."
            )
        for mistake in exercise.mistakes:
            if fault := overlooked(mistake, try_trusted(suite, mistake.function)):
                raise CourseError(
                    f"{suite.function}: on {inputs} inputs, the mistake "
                    f"{mistake.function.__name__} {fault}"
                )


def _verifiable(autograder: Autograder, mark: Mark) -> bool:
    """Whether the master shows what this cell should earn.

    A file that students edit may lie in source/ solved or unsolved, unless it marks its solutions.
    """
    editable = [autograder.given[n] for n in autograder.settings.editable & autograder.given.keys()]
    unmarked = any(p.suffix == ".py" and not SOLUTION.search(p.read_bytes()) for p in editable)
    return mark.kind == "exercise" or (mark.kind == "test" and not unmarked)


def _mark_master(autograder: Autograder, solved: bool) -> tuple[Marked, TimeLimits]:
    def as_handed_in(cell: MasterCell) -> SubmittedCell:
        source = (cell.full if solved and cell.role is Role.ANSWER else cell.released)["source"]
        return SubmittedCell(source, not cell.prose, cell.name, cell.released["id"])

    def job(_: None) -> tuple[Marked, TimeLimits]:
        choices = {
            name: Choice(rebuild(identify, list(map(as_handed_in, identify.master.cells))))
            for name, identify in autograder.choose.identifiers.items()
        }
        notebooks = {name: autograder.master.folder / f"{name}.ipynb" for name in choices}
        files = students_files(notebooks, []) | autograder.given if solved else {}
        return autograder.grade(choices, files, set(choices)), autograder.limits

    [(_, done)] = in_parallel(job, [None], processes=1)
    if done is None:
        assignment = autograder.master.assignment
        raise CourseError(f"source/{assignment}: grading the master crashed Python.")
    return done
