"""Writes an assignment's feedback pages."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from goodfit.files import write_atomically
from goodfit_teach.feedback.page import Pages
from goodfit_teach.grades.totals import load_grades
from goodfit_teach.notebooks.reading import TIMESTAMP
from goodfit_teach.store.course import Course
from goodfit_teach.text.terminal import track
from goodfit_teach.text.wording import count, some


@dataclass
class FeedbackSummary:
    assignment: str
    written: list[str] = field(default_factory=list)
    provisional: list[str] = field(default_factory=list)  # with a page but no final mark
    not_due: list[str] = field(default_factory=list)  # whose page lacks the missed rubric items
    left_out: dict[str, str] = field(default_factory=dict)  # student: why there is no page

    def lines(self) -> list[str]:
        lines = [f"Wrote feedback on {self.assignment} for {count(len(self.written), 'student')}."]
        if self.provisional:
            lines.append(
                f"No final mark yet, as their pages say, for "
                f"{count(len(self.provisional), 'student')}: {some(self.provisional)}"
            )
        if self.not_due:
            lines.append(
                f"Not yet due, so the rubric items that they missed are left out, for "
                f"{count(len(self.not_due), 'student')}: {some(self.not_due)}\n"
                "  Run this again after their due date."
            )
        by_reason: dict[str, list[str]] = {}
        for student, reason in self.left_out.items():
            by_reason.setdefault(reason, []).append(student)
        for reason, names in by_reason.items():
            lines.append(f"No page for {count(len(names), 'student')}: {', '.join(names)}")
            lines.append(f"  {reason}")
        return lines


def write_feedback(
    course: Course, assignment: str, only: Collection[str] | None = None
) -> FeedbackSummary:
    """Writes a page for each submission whose result is up to date, and removes any other."""
    summary, pages = FeedbackSummary(assignment), Pages(assignment, course.root / "course")
    with course.lock():
        everyone = load_grades(course, assignment, only)
        for student in (
            set(course.submitters(assignment) if only is None else only) - everyone.keys()
        ):  # dropped
            (course.feedback(student, assignment) / f"{assignment}.html").unlink(missing_ok=True)
        for student, grade in track(everyone.items(), len(everyone), "Writing feedback"):
            folder = course.feedback(student, assignment)
            page = folder / f"{assignment}.html"
            if grade.result is None:
                page.unlink(missing_ok=True)
                if grade.status != "missing":
                    summary.left_out[student] = grade.reason
                continue
            # The exchange tells by the time which of a student's attempts the page is about.
            time = course.submitted(grade.work_of or student, assignment) / TIMESTAMP
            if grade.submitted and time.exists():
                update(folder / TIMESTAMP, time.read_bytes())
            else:
                (folder / TIMESTAMP).unlink(missing_ok=True)
            update(page, pages.render(grade))
            summary.written.append(student)
            if grade.total is None:
                summary.provisional.append(student)
            if not grade.overdue and any(cell.missed for cell in grade.cells.values()):
                summary.not_due.append(student)
    return summary


def update(path: Path, content: bytes) -> None:
    """Writes a file only if it differs, so that the exchange need not copy it again."""
    if not (path.exists() and path.read_bytes() == content):
        write_atomically(path, content)
