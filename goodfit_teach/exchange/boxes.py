"""Publishing feedback, each student's into a box of their own."""

from collections.abc import Iterable
from pathlib import Path

from goodfit.files import write_atomically
from goodfit_teach.exchange.folders import COLON, READABLE, Folders
from goodfit_teach.exchange.keys import keys_by_student
from goodfit_teach.exchange.plugins import RELEASE_FEEDBACK
from goodfit_teach.store.attempts import read_timestamp
from goodfit_teach.store.course import Course
from goodfit_teach.text.times import as_timestamp

UNREACHED = (
    "These students have never opened Assignment List, so they cannot fetch their feedback until "
    "they have and you release it again: {}"
)


def release_feedback(course: Course, assignment: str, students: list[str]) -> list[str]:
    """Releases pages that were just written. Returns the students who cannot fetch theirs."""
    config = course.config
    root, plugin = config.Exchange.get("root"), config.ExchangeFactory.get("release_feedback")
    if plugin != RELEASE_FEEDBACK or config.ReleaseFeedback or not root:
        # Only now, as importing nbgrader takes longer than writing a class's pages.
        from goodfit_teach.exchange import actions

        actions.run(course, "ReleaseFeedback", assignment)
        return []
    folders = Folders(Path(root), course.id, config.CourseDirectory.get("groupshared", False))
    excluded = config.CourseDirectory.get("student_id_exclude", "").split(",")
    return fill_boxes(folders, course, assignment, (s for s in students if s not in excluded))[1]


def fill_boxes(
    folders: Folders, course: Course, assignment: str, students: Iterable[str]
) -> tuple[list[str], list[str]]:
    """Publishes these students' pages. Returns those who have one, and who cannot fetch it."""
    folders.lay_out()
    keys, released = keys_by_student(folders.course), []
    for student in students:
        written = course.feedback(student, assignment)
        pages = list(written.glob("[!.]*.html"))
        if not pages:
            continue
        # A box under a student's plain name is for the exchange's owner, as on a laptop.
        box = folders.course / "feedback" / keys.get(student, student)
        folders.ensure(box, READABLE if student in keys else 0o700)
        time = read_timestamp(written)
        # Windows allows no colon in a name, and the course folder may be copied there.
        name = f"{assignment}+{as_timestamp(time) if time else 'undated'}"
        folder = box / name.replace(":", COLON)
        if (box / name).exists() and not folder.exists():  # from release 1.0.0
            (box / name).rename(folder)
        folders.ensure(folder, READABLE)
        for page in pages:
            copy, content = folder / page.name, page.read_bytes()
            if not (copy.exists() and copy.read_bytes() == content):
                write_atomically(copy, content, 0o644)
        released.append(student)
    shared = folders.root.stat().st_mode & 0o011
    return released, [student for student in released if shared and student not in keys]
