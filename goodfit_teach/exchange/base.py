"""What every exchange action shares: the folders, and the way to refuse."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from nbgrader.exchange import ExchangeError, default
from nbgrader.utils import get_username
from traitlets import default as default_of

from goodfit_teach.errors import CourseError
from goodfit_teach.exchange.folders import SERVES_STUDENTS, Folders


class Refusal(ExchangeError, CourseError):
    """One line for the user, whether nbgrader or goodfit runs the action."""


class Exchange(default.Exchange):
    @property
    def folders(self) -> Folders:
        return Folders(Path(self.root), self.coursedir.course_id, self.coursedir.groupshared)

    @property
    def student(self) -> str:
        """Whom a student's action is for: the --student option, or else the user."""
        named = self.coursedir.student_id
        return get_username() if named in ("", "*") else named

    @default_of("cache")
    def _cache_default(self) -> str:
        # Every course folder has the same course id, so a cache in the home folder would mix them.
        if not os.path.lexists(self.root) or Path(self.root).stat().st_mode & 0o077 == 0:
            return str(Path(self.root, ".cache"))
        return super()._cache_default()

    def start(self) -> Any:
        if not SERVES_STUDENTS:
            self.fail(
                "The exchange does not run on Windows. Give out `goodfit handout FILE.zip`, and "
                "take work in from your LMS's download: `goodfit collect ID ZIP`."
            )
        with self.refusing():
            return super().start()

    def ensure_root(self) -> None:
        self.folders.ensure_root()

    @contextmanager
    def refusing(self) -> Iterator[None]:
        """Turns each of goodfit's errors into one that nbgrader reports as a line."""
        try:
            yield
        except Refusal:
            raise
        except CourseError as error:
            self.fail(str(error))

    def fail(self, msg: str) -> NoReturn:
        self.log.fatal(msg)
        raise Refusal(msg)

    def own_cache(self, course_id: str) -> Path:
        """Returns the private folder of the user's key and their copies of what they sent."""
        folder = Path(self.cache, course_id)
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
        return folder

    def work_folder(self, course_id: str, assignment: str) -> Path:
        prefix = course_id if self.path_includes_course else ""
        return Path(self.assignment_dir, prefix, assignment).absolute()
