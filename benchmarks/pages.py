"""What an instructor waits for in the browser: goodfit's pages, and Formgrader's."""

import time
from pathlib import Path

from benchmarks.commands import SCRIPTS
from benchmarks.tables import Times
from goodfit_teach.store.course import Course
from tests.browser import chromium, jupyterlab
from tests.marking.marked_class import goodfit_mark

TABLE_SHOWN = "document.querySelector('.dataTables_wrapper #main-table a')"
MARKS_SHOWN = "window.formgrader?.grades?.loaded && formgrader.comments.loaded"
ANSWER_SHOWN = "main[aria-busy=false]"


def files(folder: Path, patterns: dict[str, str]) -> Times:
    """Opens the largest file that fits each pattern, until it has loaded."""
    with chromium() as page:
        page.goto("about:blank")
        for title, pattern in patterns.items():
            path = max(folder.glob(pattern), key=lambda path: path.stat().st_size)
            began = time.perf_counter()
            page.goto(path.as_uri(), timeout=180_000)
            yield f"Page: {title}", time.perf_counter() - began


def marking(course: Course, assignment: str) -> Times:
    began = time.perf_counter()
    with goodfit_mark(course.root, assignment) as address:
        yield "`mark`, until it serves", time.perf_counter() - began
        with chromium() as page:
            began = time.perf_counter()
            page.goto(address)
            page.wait_for_selector(ANSWER_SHOWN, timeout=180_000)
            yield "Page: Marking, until the first answer", time.perf_counter() - began


def formgrader(course: Course, assignment: str) -> Times:
    """A page until its table or marks show; a button from its request to the reply."""
    with course.gradebook() as gradebook:
        name = gradebook.find_assignment(assignment).notebooks[0].name
        notebooks = sorted(gradebook.notebook_submissions(name, assignment), key=lambda n: n.id)
        # The first in Formgrader's order that could be graded, so that there is a next one.
        first = next(n for n in notebooks if n.grades and n.grades[0].auto_score is not None)
        student, key = first.student.id, first.id
        grade, comment = first.grades[0].id, first.comments[0].id
    pages = {
        "Manage Assignments": "manage_assignments",
        "Manage Submissions": f"manage_submissions/{assignment}",
        "Manual Grading": "gradebook",
        "An assignment's notebooks": f"gradebook/{assignment}",
        "A notebook's submissions": f"gradebook/{assignment}/{name}",
        "Manage Students": "manage_students",
        "A student's assignments": f"manage_students/{student}",
        "A student's notebooks": f"manage_students/{student}/{assignment}",
        "Marking a submission": f"submissions/{key}/",
        "Next submission": f"submissions/{key}/next",
        "Next incorrect submission": f"submissions/{key}/next_incorrect",
    }
    changes = {
        "Save a mark": (f"grade/{grade}", {"manual_score": 0.5}),
        "Save a comment": (f"comment/{comment}", {"manual_comment": "Why?"}),
    }
    buttons = {
        "Flag": f"submitted_notebook/{key}/flag",
        "Autograde one": f"submission/{assignment}/{student}/autograde",
        "Generate feedback for one": f"assignment/{assignment}/{student}/generate_feedback",
        "Release feedback for one": f"assignment/{assignment}/{student}/release_feedback",
        "Generate feedback for all": f"assignment/{assignment}/generate_feedback",
        "Release feedback for all": f"assignment/{assignment}/release_feedback",
        "Collect, nothing new": f"assignment/{assignment}/collect",
        "Generate": f"assignment/{assignment}/assign",
        "Unrelease": f"assignment/{assignment}/unrelease",
        "Release": f"assignment/{assignment}/release",
    }
    with chromium() as page, jupyterlab(course.root, [SCRIPTS / "goodfit", "lab"]) as lab:
        page.set_default_timeout(180_000)
        page.request.get(lab.url("api/status"))  # logs in
        for title, path in pages.items():
            began = time.perf_counter()
            page.goto(f"{lab.root}formgrader/{path}", wait_until="commit")
            page.wait_for_function(f"Boolean({TABLE_SHOWN} || {MARKS_SHOWN})", polling=20)
            yield f"Page: {title}", time.perf_counter() - began
        page.goto("about:blank")
        requests = changes | {title: (path, None) for title, path in buttons.items()}
        for title, (path, data) in requests.items():
            began = time.perf_counter()
            reply = page.request.fetch(
                f"{lab.root}formgrader/api/{path}",
                method="PUT" if data else "POST",
                headers={"Authorization": f"token {lab.token}"},
                data=data,
                timeout=600_000,
            )
            took = time.perf_counter() - began
            if not reply.ok or not reply.json().get("success", True):
                raise RuntimeError(f"{title} failed: {reply.text()[-2000:]}")
            yield f"Button: {title}", took
