"""A student's side: handing in."""

import os
import tempfile
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from nbgrader.exchange import default
from nbgrader.utils import get_username

from goodfit_teach.errors import CourseError
from goodfit_teach.exchange.fetch import Receiver
from goodfit_teach.exchange.submission import read_submission
from goodfit_teach.files import write_files
from goodfit_teach.text.times import as_timestamp


class Submit(Receiver, default.ExchangeSubmit):
    """Hands in all or nothing, and refuses now what collecting would refuse later."""

    def set_timestamp(self) -> None:
        # A zone's abbreviation, such as CST, does not read back as one instant.
        self.timestamp = as_timestamp(datetime.now(UTC))

    def init_dest(self) -> None:
        super().init_dest()
        by_owner = self.config.ExchangeCollect.get("check_owner", True)
        instructor = Path(self.inbound_path).stat().st_uid == os.geteuid()
        if by_owner and not instructor and self.student != get_username():
            self.fail(f"You cannot submit for {self.student}: it would count as your own work.")

    def copy_files(self) -> None:
        self.init_release()
        self.check_filename_diff()
        course_id, assignment = self.coursedir.course_id, self.coursedir.assignment_id
        try:
            work = read_submission(
                Path(self.src_path).resolve(), self.coursedir.ignore, self.coursedir.max_dir_size
            )
        except CourseError as error:
            self.fail(f"{self.src_path} was not submitted: {error}.")
        if lost := [name for name in work.left_out if ".ipynb (" in name]:
            self.fail(f"{self.src_path} was not submitted. Replace with a copy: {', '.join(lost)}.")
        for name in work.left_out:
            self.log.warning("Left out: %s", name)
        self.box(course_id)
        self.deposit(work.files, Path(self.inbound_path, self.assignment_filename))
        receipt = f"{self.student}+{assignment}+{self.timestamp}"
        self.deposit(work.files, self.own_cache(course_id) / receipt)
        self.log.info("Submitted as: %s %s %s", course_id, assignment, self.timestamp)

    def deposit(self, files: Mapping[str, bytes], destination: Path) -> None:
        """Writes the files whole, open to the instructor's group and to nobody else."""
        with tempfile.TemporaryDirectory(prefix=".", dir=destination.parent) as scratch:
            new = Path(scratch, "new")
            write_files(new, files)
            self.set_perms(os.fspath(new), 0o640, 0o770)
            new.rename(destination)
