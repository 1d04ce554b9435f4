"""Feedback for work that came in a download, as a zip whose names the LMS matches to students."""

import io
import zipfile
from pathlib import Path

from goodfit.files import write_atomically
from goodfit_teach.store.attempts import read_history
from goodfit_teach.store.course import Course
from goodfit_teach.store.lookups import load_partners


def write_feedback_zip(course: Course, assignment: str, students: list[str]) -> Path | None:
    """Packs these students' pages into feedback/<id>.zip, if any is for downloaded work."""
    labels = {student: _label(course, assignment, student) for student in students}
    return _pack(course, assignment, labels, course.feedback() / f"{assignment}.zip")


def write_partners_zip(course: Course, assignment: str, students: list[str]) -> Path | None:
    """Packs the pages of those whose partner uploaded for them. The LMS has no name for these."""
    partners, labels = load_partners(course, assignment), {}
    for student in partners.keys() & students:
        uploads = {s for s in partners[student].students if _label(course, assignment, s)}
        if uploads and student not in uploads:
            labels[student] = f"{student}_"
    return _pack(course, assignment, labels, course.feedback() / f"{assignment}-partners.zip")


def _pack(course: Course, assignment: str, labels: dict[str, str], path: Path) -> Path | None:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for student, label in sorted(labels.items()):
            if label:
                for page in sorted(course.feedback(student, assignment).glob("[!.]*.html")):
                    archive.writestr(f"{label}{page.stem}-feedback.html", page.read_bytes())
        packed = bool(archive.namelist())
    if not packed:
        path.unlink(missing_ok=True)
        return None
    write_atomically(path, content.getvalue())
    return path


def _label(course: Course, assignment: str, student: str) -> str:
    """Returns the LMS's name for a student's last upload, even if work came by e-mail since."""
    history = read_history(course, assignment, student)
    if history.current is None or history.current.origin == "exchange":
        return ""
    attempts = [history.current, *reversed(history.earlier.values())]
    from_lms = (attempt for attempt in attempts if attempt.origin not in ("folder", "exchange"))
    return next(from_lms, history.current).label
