"""Builds an assignment. Everything is made and verified before anything is written."""

from pathlib import Path

from goodfit.checks.checks_file import SUFFIX, ChecksFile, dump_checks
from goodfit.files import write_atomically
from goodfit_teach.authoring import solutions
from goodfit_teach.authoring.starter import below, files_at, fingerprints, read_record
from goodfit_teach.autograder.reference import Judged
from goodfit_teach.autograder.run import open_autograder
from goodfit_teach.autograder.suites import equivalent
from goodfit_teach.autograder.verify import verify_blank, verify_reference, verify_suites
from goodfit_teach.errors import CourseError
from goodfit_teach.files import regular_files
from goodfit_teach.grades.editing import register
from goodfit_teach.grades.rubrics import follow_master
from goodfit_teach.notebooks.guides import check_rubrics
from goodfit_teach.notebooks.master import Master, without_solutions
from goodfit_teach.notebooks.reading import LITTER
from goodfit_teach.notebooks.stamp import worked_in
from goodfit_teach.sandbox.guest.confinement import unavailable
from goodfit_teach.sandbox.host.workers import USE_LINUX, can_fork
from goodfit_teach.store.course import Course
from goodfit_teach.store.grading_settings import grading_settings
from goodfit_teach.store.masters import load_master
from goodfit_teach.store.releases import last_built, note_built

Files = dict[Path, bytes]


def build(course: Course, assignment: str, check: bool = False) -> list[Path]:
    """Builds an assignment and returns the files that changed. With `check`, writes none."""
    assignment = course.require(assignment)
    with course.lock():
        master = load_master(course, assignment)
        check_rubrics(master)
        judged = _verified(course, master)
        released, solved = course.released(assignment), course.solution(assignment)
        shared = {path.relative_to(master.folder): path.read_bytes() for path in master.files}
        if judged:
            name = Path(assignment + SUFFIX)
            shared[name] = _public_checks(master, judged, released / name)
        notebooks = {Path(f"{notebook.name}.ipynb"): notebook for notebook in master.notebooks}
        blank = {name: solutions.serialized(n.released) for name, n in notebooks.items()}
        worked = {
            n: solutions.serialized(solutions.worked(m, assignment)) for n, m in notebooks.items()
        }

        editable = grading_settings(course, assignment, confined=False).editable & shared.keys()
        blank |= {name: without_solutions(shared[name]) for name in editable}
        changes = _changes(released, shared | blank) | _changes(solved, shared | worked)
        rerun = any(solved / name in changes for name in shared)
        for name, content in worked.items():  # saved outputs stand while nothing else changes
            if not rerun and _same_but_for_outputs(solved / name, content):
                changes.pop(solved / name, None)
        if check:
            return sorted(changes)

        _refuse_to_overwrite_work(course, changes)
        if any(solved / name in changes for name in worked):
            ran = solutions.executed(shared | worked, list(worked))
            changes |= {solved / name: content for name, content in ran.items()}
        register(course, master)
        follow_master(course, master)
        for path, new in changes.items():
            if new is None:
                course.set_aside(path)  # It must not be released.
            else:
                write_atomically(path, new)
        note_built(course, assignment, fingerprints(files_at(course, *_paths(assignment))))
        return sorted(changes)


def build_if_stale(course: Course, assignment: str) -> bool:
    """Builds an assignment, and returns whether that changed it.

    A build verifies every check, which is slow, so one that is as goodfit gave it is skipped. A
    system that cannot grade also takes the word of the last build, which Linux may have made.
    """
    paths = _paths(assignment)
    files = files_at(course, *paths)
    built = [below(read_record(course.root), *paths)]
    built += [last_built(course, assignment)] if unavailable() else []
    if fingerprints(files) in built and all(  # Settings, such as a header, also go into a notebook.
        files.get(f"{paths[1]}/{notebook.name}.ipynb") == solutions.serialized(notebook.released)
        for notebook in load_master(course, assignment).notebooks
    ):
        return False
    if not can_fork():
        raise CourseError(
            f"{assignment} has changed since it was built, and `goodfit build` does not run on "
            f"Windows. {USE_LINUX}"
        )
    return bool(build(course, assignment))


def _paths(assignment: str) -> tuple[str, str]:
    return f"source/{assignment}", f"assignments/{assignment}"


def _verified(course: Course, master: Master) -> list[Judged]:
    # Confined as in grading where that is possible. Elsewhere the author's own code may run free.
    settings = grading_settings(course, master.assignment, confined=not unavailable())
    with open_autograder(master, course.seed, settings) as autograder:
        for exercise in autograder.judged.values():
            verify_suites(exercise)
        verify_reference(autograder)
        verify_blank(autograder)
    return list(autograder.judged.values())


def _public_checks(master: Master, judged: list[Judged], saved: Path) -> bytes:
    """Returns the `.checks` file: the saved one, if it differs only as rounding may."""
    graded = [cell for notebook in master.notebooks for cell in notebook.cells if cell.graded]
    others = [cell.points for cell in graded if not cell.exercise]
    checks = ChecksFile([exercise.public for exercise in judged], others)
    if saved.is_file() and equivalent(saved.read_bytes(), checks):
        return saved.read_bytes()
    return dump_checks(checks)


def _changes(folder: Path, wanted: Files) -> dict[Path, bytes | None]:
    """Returns each changed file's new content, and None for each that source/ does not have."""
    present = set(regular_files(folder, LITTER)) if folder.is_dir() else set()
    changes: dict[Path, bytes | None] = dict.fromkeys(present - {folder / name for name in wanted})
    for name, content in wanted.items():
        if folder / name not in present or (folder / name).read_bytes() != content:
            changes[folder / name] = content
    return changes


def _same_but_for_outputs(path: Path, content: bytes) -> bool:
    return (
        path.is_file()
        and not worked_in(path)
        and solutions.without_outputs(path.read_bytes()) == content
    )


def _refuse_to_overwrite_work(course: Course, changes: dict[Path, bytes | None]) -> None:
    for path in changes:
        if path.suffix == ".ipynb" and path.exists() and worked_in(path):
            raise CourseError(
                f"Someone has worked in {path.relative_to(course.root)}, so nothing was built. "
                "Move it elsewhere, such as work/, or delete it."
            )
