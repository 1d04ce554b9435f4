"""What every exchange action shares: the folders, their permissions and the way to refuse."""

import os
from pathlib import Path
from typing import Any, NoReturn

from nbgrader.exchange import ExchangeError, default
from nbgrader.utils import get_username
from traitlets import default as default_of

from goodfit_teach.errors import CourseError

# Unix accounts say whose work is whose. Without them, all that is left is to release.
SERVES_STUDENTS = os.name == "posix"
READABLE = 0o755
UNLISTABLE = 0o711
# Sticky, so that nobody can remove or rename what a classmate put there. Setgid, so that what
# students put there belongs to the instructor's group.
DROP_BOX = 0o3733
COLON = "%3A"  # in the name of a folder of feedback
FOLDERS = {"outbound": READABLE, "inbound": DROP_BOX, "keys": DROP_BOX, "feedback": UNLISTABLE}


class Refusal(ExchangeError, CourseError):
    """One line for the user, whether nbgrader or goodfit runs the action."""


class Exchange(default.Exchange):
    @property
    def course_folder(self) -> Path:
        return Path(self.root, self.coursedir.course_id)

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
        return super().start()

    def fail(self, msg: str) -> NoReturn:
        self.log.fatal(msg)
        raise Refusal(msg)

    def ensure_root(self) -> None:
        """Creates the root closed to others. In nbgrader's, anyone can replace the course."""
        try:
            Path(self.root).mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            self.fail(f"The exchange {self.root} cannot be created: {error.strerror}.")
        if not os.access(self.root, os.X_OK):
            self.fail(f"The exchange {self.root} is closed to you. Tell your instructor.")

    def ensure_directory(self, path: str | Path, mode: int) -> None:
        folder = Path(path)
        if self.coursedir.groupshared:
            mode |= 0o2070
        try:
            folder.mkdir(mode=0o700, exist_ok=True)
        except PermissionError:
            self.fail(f"You may not write to {folder.parent}. It must belong to the instructor.")
        if not SERVES_STUDENTS or folder.lstat().st_uid == os.geteuid():
            folder.chmod(mode)
        elif not self.coursedir.groupshared:
            self.fail(f"{folder} belongs to another user. It must belong to the instructor.")

    def lay_out(self) -> None:
        """Makes the course's folders in the exchange. Only the instructor can."""
        if not self.coursedir.course_id:
            self.fail("No course id specified. Re-run with --course flag.")
        self.ensure_directory(self.course_folder, READABLE)
        for name, mode in FOLDERS.items():
            self.ensure_directory(self.course_folder / name, mode)

    def own_cache(self, course_id: str) -> Path:
        """Returns the private folder of the user's key and their copies of what they sent."""
        folder = Path(self.cache, course_id)
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
        return folder

    def work_folder(self, course_id: str, assignment: str) -> Path:
        prefix = course_id if self.path_includes_course else ""
        return Path(self.assignment_dir, prefix, assignment).absolute()
