"""A course folder: its configuration, its places and its gradebook."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from filelock import FileLock, Timeout
from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config, PyFileConfigLoader

from goodfit.files import write_atomically
from goodfit_teach.errors import CourseError
from goodfit_teach.files import composed, is_another
from goodfit_teach.store.seed import load_seed
from goodfit_teach.text.terminal import say
from goodfit_teach.text.wording import did_you_mean

if TYPE_CHECKING:
    from nbgrader.api import Gradebook
    from nbgrader.coursedir import CourseDirectory

CONFIG_FILE = "nbgrader_config.py"
STUDENTS_FILES = ("submitted", "exchange", ".goodfit")
STEPS = ("source", "release", "solution", "submitted", "autograded", "feedback")
STRUCTURE = "{nbgrader_step}/{student_id}/{assignment_id}"


class Course:
    def __init__(self, root: Path, config: Config) -> None:
        self.root = root
        self.config = config
        settings = config.CourseDirectory
        self.id: str = settings.get("course_id") or "default_course"
        self.db_url: str = settings.get("db_url") or f"sqlite:///{root.absolute() / 'gradebook.db'}"
        self.ignore: list[str] = list(settings.get("ignore", []))
        self._folders = {step: root / settings.get(f"{step}_directory", step) for step in STEPS}
        if Path(settings.get("directory_structure", STRUCTURE)) != Path(STRUCTURE):
            raise CourseError(
                f"goodfit needs nbgrader's default CourseDirectory.directory_structure, "
                f"{STRUCTURE}. Take that setting out of {CONFIG_FILE}."
            )

    @classmethod
    def open(cls, folder: Path | None = None) -> Self:
        """Opens the course that `folder` (by default the working directory) lies in."""
        start = (folder or Path.cwd()).resolve()
        roots = [folder for folder in (start, *start.parents) if (folder / CONFIG_FILE).is_file()]
        # A configuration is code, and a student may have handed one in.
        holding = [r for r in roots if any(start.is_relative_to(r / d) for d in STUDENTS_FILES)]
        root = next(iter(holding[::-1] + roots), None)
        if root is None:
            raise CourseError(
                f"{start} is not a course folder (it has no {CONFIG_FILE}). "
                "Change to one, or make one with `goodfit init DIR`."
            )
        config = Config()
        for place in [*map(Path, reversed(jupyter_config_path())), root]:
            if (place / CONFIG_FILE).is_file():
                try:
                    config.merge(PyFileConfigLoader(CONFIG_FILE, str(place)).load_config())
                except Exception as error:
                    raise CourseError(f"{place / CONFIG_FILE} failed: {error!r}") from error
        course = cls(root, config)
        course._restore_ids()
        return course

    @classmethod
    def of(cls, directory: "CourseDirectory", config: Config) -> Self:
        """Returns the course that one of nbgrader's apps works on, with the app's own folders."""
        names = ["course_id", "db_url", "ignore", "directory_structure"]
        names += [f"{step}_directory" for step in STEPS]
        own = {name: getattr(directory, name) for name in names}
        section = Config({**config.CourseDirectory, **own})
        return cls(Path(directory.root), Config({**config, "CourseDirectory": section}))

    def source(self, assignment: str = "") -> Path:
        return self._folders["source"] / assignment

    def released(self, assignment: str = "") -> Path:
        return self._folders["release"] / assignment

    def solution(self, assignment: str = "") -> Path:
        return self._folders["solution"] / assignment

    def submitted(self, student: str = "", assignment: str = "") -> Path:
        return self._folders["submitted"].joinpath(student, assignment)

    def autograded(self, student: str = "", assignment: str = "") -> Path:
        return self._folders["autograded"].joinpath(student, assignment)

    def feedback(self, student: str = "", assignment: str = "") -> Path:
        return self._folders["feedback"].joinpath(student, assignment)

    @property
    def private(self) -> Path:
        """The folder of the secret seed, the lock and earlier attempts. Only the store uses it."""
        folder = self.root / ".goodfit"
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder

    def assignments(self) -> list[str]:
        notebooks = self.source().glob("[!.]*/*.ipynb")
        return sorted({notebook.parent.name for notebook in notebooks})

    def require(self, assignment: str) -> str:
        """Returns the id as source/ spells it, or raises an error that lists the ids."""
        known = self.assignments()
        if assignment.rstrip("/") in known:
            return assignment.rstrip("/")
        advice = did_you_mean(assignment, known) or f"There are: {', '.join(known) or 'none'}."
        raise CourseError(f"There is no assignment {assignment!r} in source/. {advice}")

    def submitters(self, assignment: str) -> list[str]:
        """Lists the students who have a folder for this assignment in submitted/."""
        if not self.submitted().is_dir():
            return []
        students = (folder.name for folder in self.submitted().iterdir())
        return sorted(s for s in students if self.submitted(s, assignment).is_dir())

    @cached_property
    def seed(self) -> int:
        """The secret from which hidden inputs are drawn, made on first use."""
        return load_seed(self.private / "seed")

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Makes this command the only one that changes the course. It may be nested."""
        lock = FileLock(self.private / "lock", is_singleton=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            say("Waiting for another goodfit command in this course to finish.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def _restore_ids(self) -> None:
        """Gives students' folders their ids back, where a copy through a Mac has respelt them."""
        for folder in sorted(self.submitted().glob("*")):
            name, student = folder.name, composed(folder.name)
            # Work that was collected has a record of attempts, and its id never has that spelling.
            if name == student or not (records := list(self.private.glob(f"attempts/*/{name}"))):
                continue
            places = [self.autograded(name), self.feedback(name), folder, *records]
            with self.lock():
                moves = {old: old.with_name(student) for old in places if old.exists()}
                if twice := [new for old, new in moves.items() if is_another(new, old)]:
                    raise CourseError(
                        f"{student} has two folders in {twice[0].parent}, as a Mac spells accents "
                        "in another way. Copy the course again, into an empty folder."
                    )
                for old, new in moves.items():
                    old.rename(new)

    def set_aside(self, path: Path) -> None:
        """Removes a file from the course, and keeps a copy: it may be someone's only one."""
        write_atomically(self.private / "removed" / path.relative_to(self.root), path.read_bytes())
        path.unlink()

    def gradebook(self) -> "Gradebook":
        """Opens nbgrader's own API to the gradebook, which creates it. Use it in a `with` block."""
        from nbgrader.api import Gradebook  # slow to import

        return Gradebook(self.db_url, self.id)
