"""Releasing feedback through nbgrader."""

from nbgrader.exchange import default

from goodfit_teach.exchange.base import Exchange
from goodfit_teach.exchange.boxes import UNREACHED, fill_boxes
from goodfit_teach.store.course import Course


class ReleaseFeedback(Exchange, default.ExchangeReleaseFeedback):
    """After `start`, `released` lists the students, and `unreached` those who cannot fetch it."""

    def init_dest(self) -> None:
        self.folders.lay_out()

    def copy_files(self) -> None:
        from goodfit_teach.feedback.run import write_feedback  # Not needed on a student's side.

        course, assignment = Course.of(self.coursedir, self.config), self.coursedir.assignment_id
        students = [s for s in self.students(course) if course.feedback(s, assignment).is_dir()]
        # Marks may have changed since the pages were generated.
        for student, reason in write_feedback(course, assignment, students).left_out.items():
            self.log.warning("No page for %s. %s", student, reason)
        self.released, self.unreached = fill_boxes(self.folders, course, assignment, students)
        self.log.info("Released feedback to %d students.", len(self.released))
        if self.unreached:
            self.log.warning("%s", UNREACHED.format(", ".join(self.unreached)))

    def students(self, course: Course) -> list[str]:
        named = self.coursedir.student_id
        if named not in ("", "*"):
            students = {named}
        else:
            students = {entry.name for entry in course.feedback().glob("*")}
        return sorted(students - set(self.coursedir.student_id_exclude.split(",")))
