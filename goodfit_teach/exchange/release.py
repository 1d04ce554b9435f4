"""Publishing an assignment."""

import tempfile
from pathlib import Path

from nbgrader.exchange import abc, default

from goodfit_teach.authoring.publishable import publishable
from goodfit_teach.exchange.base import Exchange
from goodfit_teach.exchange.folders import READABLE
from goodfit_teach.files import write_files


class ReleaseAssignment(Exchange, default.ExchangeReleaseAssignment):
    """Replaces an earlier release, and leaves it in place if anything goes wrong."""

    def start(self) -> None:
        """Starts as nbgrader's does, but on Windows too."""
        with self.refusing():
            abc.Exchange.start(self)

    def init_dest(self) -> None:
        self.folders.lay_out()
        self.dest_path = str(self.folders.course / "outbound" / self.coursedir.assignment_id)

    def copy_files(self) -> None:
        # Not needed on a student's side, where nbgrader loads every plugin too.
        from goodfit_teach.authoring.audience import SELF_STUDY, without_tagged
        from goodfit_teach.authoring.due_cell import showing_due_date
        from goodfit_teach.store.course import Course
        from goodfit_teach.store.lookups import load_deadline

        source, released = Path(self.src_path), Path(self.dest_path)
        files = publishable(source, self.coursedir.ignore)
        course = Course.of(self.coursedir, self.config)
        deadline = load_deadline(course, self.coursedir.assignment_id)
        shared = self.coursedir.groupshared
        with tempfile.TemporaryDirectory(prefix=".", dir=self.folders.course) as scratch:
            new = Path(scratch, "new")
            for file in files:
                content = without_tagged(file.name, showing_due_date(file, deadline), [SELF_STUDY])
                write_files(new, {str(file.relative_to(source)): content})
            self.set_perms(new, 0o664 if shared else 0o644, 0o2775 if shared else READABLE)
            if released.exists():
                released.rename(Path(scratch, "old"))
            new.rename(released)
        self.log.info("Released as: %s %s", self.coursedir.course_id, released.name)
