"""Publishing feedback, each student's into a box of their own."""

import os
import shutil
from pathlib import Path

from nbgrader.exchange import default
from traitlets import Bool

from goodfit_teach.errors import CourseError
from goodfit_teach.exchange.base import COLON, READABLE, Exchange
from goodfit_teach.exchange.keys import keys_by_student
from goodfit_teach.store.attempts import read_timestamp
from goodfit_teach.store.course import Course
from goodfit_teach.text.times import as_timestamp


class ReleaseFeedback(Exchange, default.ExchangeReleaseFeedback):
    """After `start`, `released` lists the students, and `unreached` those who cannot fetch it."""

    pages_are_current = Bool(False, help="Whether the pages were written a moment ago.")

    def init_dest(self) -> None:
        self.lay_out()
        if not self.pages_are_current:
            self.rewrite_pages()

    def rewrite_pages(self) -> None:
        """Writes the pages again, as marks may have changed since they were generated."""
        from goodfit_teach.feedback.run import write_feedback  # Not needed on a student's side.

        course = Course.of(self.coursedir, self.config)
        assignment = self.coursedir.assignment_id
        students = [s for s in self.students() if course.feedback(s, assignment).is_dir()]
        try:
            summary = write_feedback(course, assignment, students)
        except CourseError as error:
            self.fail(str(error))
        for student, reason in summary.left_out.items():
            self.log.warning("No page for %s. %s", student, reason)

    def copy_files(self) -> None:
        keys = keys_by_student(self.course_folder)
        boxes = self.course_folder / "feedback"
        shared = Path(self.root).stat().st_mode & 0o011
        self.released: list[str] = []
        self.unreached: list[str] = []
        for student in self.students():
            written = self.place(self.coursedir.feedback_directory, student)
            pages = list(written.glob("[!.]*.html"))
            if not pages:
                continue
            # A box under a student's plain name is for the exchange's owner, as on a laptop.
            box = boxes / keys.get(student, student)
            self.ensure_directory(box, READABLE if student in keys else 0o700)
            time = read_timestamp(written)
            attempt = as_timestamp(time) if time else "undated"
            # Windows allows no colon in a name, and the course folder may be copied there.
            name = f"{self.coursedir.assignment_id}+{attempt}"
            folder = box / name.replace(":", COLON)
            if (box / name).exists() and not folder.exists():  # from release 1.0.0
                (box / name).rename(folder)
            self.ensure_directory(folder, READABLE)
            for page in pages:
                publish(page, folder / page.name)
            self.released.append(student)
            if shared and student not in keys:
                self.unreached.append(student)
        self.log.info("Released feedback to %d students.", len(self.released))
        if self.unreached:
            self.log.warning(
                "These students have never opened Assignment List, so they cannot fetch their "
                "feedback until they have and you release it again: %s",
                ", ".join(self.unreached),
            )

    def students(self) -> list[str]:
        folder = Path(self.coursedir.root, self.coursedir.feedback_directory)
        named = self.coursedir.student_id
        if named not in ("", "*"):
            students = {named}
        else:
            students = {entry.name for entry in folder.iterdir()} if folder.is_dir() else set()
        return sorted(students - set(self.coursedir.student_id_exclude.split(",")))

    def place(self, step: str, student: str) -> Path:
        return Path(self.coursedir.format_path(step, student, self.coursedir.assignment_id))


def publish(page: Path, copy: Path) -> None:
    """Copies the page unless it is there already. A reader never sees a part of it."""
    status = page.stat()
    if copy.exists():
        there = copy.stat()
        if (there.st_size, there.st_mtime_ns) == (status.st_size, status.st_mtime_ns):
            return
    partial = copy.with_suffix(".partial")
    shutil.copyfile(page, partial)
    partial.chmod(0o644)
    os.utime(partial, ns=(status.st_atime_ns, status.st_mtime_ns))
    partial.replace(copy)
