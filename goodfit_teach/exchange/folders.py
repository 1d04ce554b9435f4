"""A course's folders in the exchange, and their permissions."""

import os
from dataclasses import dataclass
from pathlib import Path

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


@dataclass
class Folders:
    root: Path
    course_id: str
    groupshared: bool

    @property
    def course(self) -> Path:
        return self.root / self.course_id

    def ensure_root(self) -> None:
        """Creates the root closed to others. In nbgrader's, anyone can replace the course."""
        if self.groupshared:  # An administrator makes it.
            return
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            cause = f"The exchange {self.root} cannot be created: {error.strerror}."
            raise CourseError(cause) from error
        if not os.access(self.root, os.X_OK):
            raise CourseError(f"The exchange {self.root} is closed to you. Tell your instructor.")

    def ensure(self, folder: Path, mode: int) -> None:
        try:
            folder.mkdir(mode=0o700, exist_ok=True)
        except PermissionError as error:
            cause = f"You may not write to {folder.parent}. It must belong to the instructor."
            raise CourseError(cause) from error
        if not SERVES_STUDENTS or folder.lstat().st_uid == os.geteuid():
            folder.chmod(mode | 0o2070 if self.groupshared else mode)
        elif not self.groupshared:
            raise CourseError(
                f"{folder} belongs to another user. It must belong to the instructor."
            )

    def lay_out(self) -> None:
        """Makes the course's folders. Only the instructor can."""
        if not self.course_id:
            raise CourseError("No course id specified. Re-run with --course flag.")
        self.ensure_root()
        self.ensure(self.course, READABLE)
        for name, mode in FOLDERS.items():
            self.ensure(self.course / name, mode)
