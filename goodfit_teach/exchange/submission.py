"""Reading a folder that a student controls, and may be changing while it is read."""

import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from goodfit_teach.errors import CourseError
from goodfit_teach.files import any_of
from goodfit_teach.store.limits import past_limit


@dataclass
class Contents:
    owner: int = -1
    files: dict[str, bytes] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    # The last change to any part, by the status-change time, which a user cannot set.
    changed: float = 0


class Reader:
    """Opens each name relative to its open folder, so a link swapped in is never followed."""

    def __init__(self, ignore: Sequence[str], max_bytes: int) -> None:
        self.ignore, self.max_bytes = ignore, max_bytes
        self.found = Contents()
        self.entries = self.size = 0

    def read(self, folder: Path) -> Contents:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            self.found.owner = os.fstat(descriptor).st_uid
            self.read_folder(descriptor, "")
        finally:
            os.close(descriptor)
        return self.found

    def read_folder(self, folder: int, prefix: str) -> None:
        with os.scandir(folder) as entries:
            for entry in entries:
                self.entries += 1
                self.check_limits(prefix)
                if any_of(*self.ignore).match(entry.name):
                    continue
                if entry.is_file(follow_symlinks=False) or entry.is_dir(follow_symlinks=False):
                    self.read_entry(folder, entry.name, prefix + entry.name)
                else:
                    self.found.left_out.append(f"{prefix}{entry.name} (a link or special file)")
        self.note_change(folder)

    def read_entry(self, folder: int, name: str, path: str) -> None:
        descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
        try:
            status = os.fstat(descriptor)
            if status.st_uid != self.found.owner:  # Such as a hard link to the solution.
                self.found.left_out.append(f"{path} (belongs to another user)")
            elif stat.S_ISDIR(status.st_mode):
                self.read_folder(descriptor, f"{path}/")
            elif stat.S_ISREG(status.st_mode):
                self.size += status.st_size
                self.check_limits(path)
                with os.fdopen(descriptor, "rb", closefd=False) as file:
                    self.found.files[path] = file.read(status.st_size)
                self.note_change(descriptor)
        finally:
            os.close(descriptor)

    def check_limits(self, path: str) -> None:
        if cause := past_limit(self.entries, self.size, path.count("/"), self.max_bytes):
            raise CourseError(f"it {cause}")

    def note_change(self, descriptor: int) -> None:
        self.found.changed = max(self.found.changed, os.fstat(descriptor).st_ctime)


def read_submission(folder: Path, ignore: Sequence[str], max_kilobytes: int) -> Contents:
    """Reads a folder's files. An empty or oversized one is a CourseError, worded as a clause."""
    try:
        found = Reader(ignore, 1000 * max_kilobytes).read(folder)
    except OSError as error:
        raise CourseError(f"it cannot be read ({error.strerror})") from error
    if not found.files:
        raise CourseError("it has no files")
    return found
