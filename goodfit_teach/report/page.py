"""Renders the report: one HTML file with no script, that needs no network."""

from datetime import UTC, datetime
from pathlib import Path

from goodfit.files import write_atomically
from goodfit_teach.errors import CourseError
from goodfit_teach.grades.totals import load_grades
from goodfit_teach.report import figures
from goodfit_teach.report.similarity import alike_work
from goodfit_teach.store.course import Course
from goodfit_teach.store.lookups import load_deadline
from goodfit_teach.store.marking_log import load_flags
from goodfit_teach.store.masters import load_master
from goodfit_teach.store.releases import require_private
from goodfit_teach.text.pages import templates
from goodfit_teach.text.terminal import printable
from goodfit_teach.text.wording import count

REPORTS = "reports"


def write_report(course: Course, assignment: str, path: Path | None = None) -> Path:
    if path is not None:
        if path.suffix.lower() not in (".html", ".htm"):
            raise CourseError(f"{path} must end in .html.")
        require_private(course, path, "a report, which names students,", f"{REPORTS}/{path.name}")
    everyone = list(load_grades(course, assignment).values())
    if not everyone:
        raise CourseError(f"There is nothing to report on {assignment}: no roster and no work.")
    jinja = templates("goodfit_teach.report", course.root / "course")
    jinja.filters["counted"] = count
    graded, mistakes = figures.graded(everyone), figures.mistakes(everyone)
    page = jinja.get_template("report.html").render(
        assignment=assignment,
        deadline=load_deadline(course, assignment),
        now=datetime.now(UTC),
        everyone=everyone,
        graded=len(graded),
        distribution=figures.distribution(everyone),
        exercises=figures.exercises(everyone),
        mistakes=mistakes,
        alike=alike_work(everyone, load_master(course, assignment)) if graded else [],
        sections=figures.sections_to_teach(mistakes),
        rubrics=figures.rubric_items(everyone),
        tasks=figures.tasks(everyone, load_flags(course, assignment)),
        task_titles=figures.TASKS,
    )
    if path is None:
        path = course.root / REPORTS / f"{assignment}.html"
        write_atomically(path.with_name(".gitignore"), b"# Reports name students.\n*\n")
    write_atomically(path, printable(page).encode())
    return path
