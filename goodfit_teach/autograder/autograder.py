"""Takes one submission from its files to its marks. It writes nothing outside its scratch space."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from goodfit.checks.verdict import Finding
from goodfit_teach.autograder.autograded import autograded_notebook, placeholder
from goodfit_teach.autograder.copies import better_copy
from goodfit_teach.autograder.marks import marks_of, unmarked
from goodfit_teach.autograder.notebook_run import NotebookRun
from goodfit_teach.autograder.reference import Judged
from goodfit_teach.autograder.referrals import referrals
from goodfit_teach.autograder.result import Mark, Result
from goodfit_teach.autograder.scratch_files import (
    Files,
    given_files,
    scratch_folder,
    students_files,
)
from goodfit_teach.autograder.session import Session
from goodfit_teach.autograder.settings import Settings
from goodfit_teach.autograder.time_limits import TimeLimits
from goodfit_teach.errors import CourseError
from goodfit_teach.notebooks.master import Json, Master, MasterCell, MasterNotebook, Role
from goodfit_teach.notebooks.reading import Unreadable, submitted_files
from goodfit_teach.repair.candidates import Choice, Chooser
from goodfit_teach.repair.cells import Rebuilt
from goodfit_teach.sandbox.host.worker import GaveUp
from goodfit_teach.sandbox.host.workers import Workers
from goodfit_teach.text.wording import some

HELD = "The autograder could not judge this fairly, so a person will mark it."


@dataclass
class Marked:
    result: Result
    notebooks: dict[str, Json] = field(default_factory=dict)  # for Formgrader
    files: Files = field(default_factory=dict)


class Autograder:
    def __init__(
        self, master: Master, judged: dict[str, Judged], workers: Workers, settings: Settings
    ) -> None:
        self.master, self.judged, self.workers, self.settings = master, judged, workers, settings
        self.choose = Chooser(master)
        self.limits = TimeLimits(settings.timeout)
        self.given = given_files(master)
        named = {n.name for n in master.notebooks if fnmatchcase(n.name, settings.notebook)}
        if not named:
            raise CourseError(f"{master.assignment} has no notebook named {settings.notebook!r}.")
        self.to_run = named if settings.execute else set()

    def grade_folder(self, folder: Path, current: Result | None = None) -> Marked:
        """Grades a submitted folder. Of two copies of a notebook, the better counts.

        A notebook that the settings say not to run keeps its marks in `current`, if it has them.
        """
        try:
            submitted = submitted_files(folder)
            candidates = self.choose(folder, submitted)
        except Unreadable as error:
            return self.refuse(Choice(status="unreadable", problems=[f"The folder {error}."]))

        def grade(choices: dict[str, Choice]) -> Marked:
            paths = {name: choice.path for name, choice in choices.items() if choice.path}
            return self.grade(choices, students_files(paths, submitted), self.to_run)

        chosen = {name: choices[0] for name, choices in candidates.items()}
        best = grade(chosen)
        for name, (first, *others) in candidates.items():
            if others:
                tried = {first: best} | {other: grade(chosen | {name: other}) for other in others}
                chosen[name] = better_copy({c: tried[c].result for c in tried}, folder)
                best = tried[chosen[name]]
        for name in [name for name in chosen if chosen[name].rebuilt and name not in self.to_run]:
            _keep_or_wait(best, name, current)
        return best

    def refuse(self, choice: Choice) -> Marked:
        """Returns a result with no marks, and the status and the problems of `choice`."""
        return self.grade({notebook.name: choice for notebook in self.master.notebooks}, {}, set())

    def grade(self, choices: dict[str, Choice], files: Files, to_run: set[str]) -> Marked:
        """Grades one choice for each of the master's notebooks. Only those in `to_run` are run."""
        marked = Marked(result := Result(), files=files | self.given)
        tainted = False
        with self._scratch(files) as folder:  # shared, as one notebook may write for the next
            for master in self.master.notebooks:
                choice, run = choices[master.name], None
                if choice.rebuilt and master.name in to_run:
                    run = NotebookRun(choice.rebuilt, self.judged, partial(self._session, files))
                    try:
                        with self._session_in(folder) as session:
                            run.run(session, tainted)
                    except GaveUp as cause:
                        choice = Choice(status="failed", problems=[str(cause)])
                    tainted |= bool(master.having(Role.TEST, Role.CHECK))
                if choice.rebuilt:
                    _add_notebook(marked, choice.rebuilt, run)
                else:
                    _add_placeholder(marked, master, choice)
                result.problems = list(dict.fromkeys(result.problems + choice.problems))
                result.status = choice.status if result.status == "graded" else result.status
        return marked

    def _session_in(self, folder: Path) -> closing[Session]:
        guarded = any(notebook.having(Role.TEST) for notebook in self.master.notebooks)
        return closing(Session(self.workers, folder, self.limits, guarded))

    @contextmanager
    def _session(self, files: Files) -> Iterator[Session]:
        with self._scratch(files) as folder, self._session_in(folder) as session:
            yield session

    def _scratch(self, files: Files) -> AbstractContextManager[Path]:
        return scratch_folder(self.workers.scratch, self.given, files, self.settings.editable)


def _add_notebook(marked: Marked, rebuilt: Rebuilt, run: NotebookRun | None) -> None:
    result, name = marked.result, rebuilt.master.name
    marks = marks_of(rebuilt, run)
    result.marks += marks.values()
    result.repairs += rebuilt.repairs
    if run:
        _note_run(marked, run, marks)
    ran = run.ran if run else {}
    marked.notebooks[name] = autograded_notebook(rebuilt, ran, list(marks.values()))


def _note_run(marked: Marked, run: NotebookRun, marks: dict[MasterCell, Mark]) -> None:
    result, modules = marked.result, {name.parts[0].removesuffix(".py") for name in marked.files}
    if gained := ", ".join(dict.fromkeys(run.gained)):
        result.repairs.append(f"Earned more when run as in the student's own kernel: {gained}.")
    for mark in marks.values():
        if mark.kind == "test" and mark.earned is None:
            result.problems.append(f"{mark.cell} gave more points than it has.")
    concerned = defaultdict(list)
    for graded, referral in referrals(run, modules).items():
        concerned[referral.problem].append(graded.exercise)
        result.provisional |= referral.provisional
        if referral.hold:
            marks[graded].earned, marks[graded].findings = None, [Finding(HELD)]
    result.problems += [problem.format(some(names)) for problem, names in concerned.items()]


def _keep_or_wait(marked: Marked, name: str, current: Result | None) -> None:
    """Gives a notebook that was not run the marks that it has, or leaves it for the next run."""
    result = marked.result
    kept = {m.cell: m for m in current.marks if m.notebook == name} if current else {}
    if current and all(mark.earned is not None or mark.kind == "manual" for mark in kept.values()):
        result.marks = [kept[m.cell] if m.notebook == name else m for m in result.marks]
        new = [p for p in current.problems if p not in result.problems]
        result.problems += [] if current.provisional else new
        del marked.notebooks[name]
    else:
        result.provisional = True
        result.problems.append(f"{name}.ipynb was not run, as asked. Grade again to run it.")


def _add_placeholder(marked: Marked, master: MasterNotebook, choice: Choice) -> None:
    for mark in unmarked(master).values():
        mark.earned = 0 if choice.status == "graded" else None
        marked.result.marks.append(mark)
    marked.notebooks[master.name] = placeholder(master, choice.problems)
