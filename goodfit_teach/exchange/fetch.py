"""A student's side: fetching an assignment and its feedback, and listing both."""

import filecmp
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbgrader.exchange import default

from goodfit_teach.exchange.base import Exchange
from goodfit_teach.exchange.folders import COLON
from goodfit_teach.exchange.keys import own_box


class Receiver(Exchange):
    def box(self, course_id: str) -> Path:
        return own_box(Path(self.root, course_id), self.own_cache(course_id), self.student)

    def feedback(self, course_id: str) -> Iterator[tuple[str, str, Path]]:
        """Yields the assignment, submission time and folder of each feedback in the box."""
        for folder in sorted(self.box(course_id).glob(f"{self.coursedir.assignment_id or '*'}+*")):
            assignment, _, time = folder.name.rpartition("+")
            yield assignment, time.replace(COLON, ":"), folder


class FetchAssignment(Receiver, default.ExchangeFetchAssignment):
    def init_dest(self) -> None:
        work = self.work_folder(self.coursedir.course_id, self.coursedir.assignment_id)
        # The folder may hold only feedback, or the student removed the notebook to start again.
        if not any(work.glob("*.ipynb")):
            self.replace_missing_files = True
        super().init_dest()
        self.box(self.coursedir.course_id)


class FetchFeedback(Receiver, default.ExchangeFetchFeedback):
    def init_src(self) -> None:
        if not self.coursedir.course_id:
            self.fail("No course id specified. Re-run with --course flag.")

    def copy_files(self) -> None:
        released = list(self.feedback(self.coursedir.course_id))
        if not released:
            self.log.warning("There is no feedback on %s yet.", self.coursedir.assignment_id)
        for assignment, time, folder in released:
            local = self.work_folder(self.coursedir.course_id, assignment) / "feedback" / time
            local.mkdir(parents=True, exist_ok=True)
            for page in folder.glob("*.html"):
                shutil.copyfile(page, local / page.name)
                self.log.info("Fetched feedback: %s", local / page.name)


class List(Receiver, default.ExchangeList):
    def __init__(self, coursedir: Any = None, authenticator: Any = None, **kwargs: Any) -> None:
        super().__init__(coursedir, authenticator, **kwargs)
        if coursedir is None:
            # Assignment List asks so for a folder in which to read nbgrader_config.py anew.
            # That folder must exist, and work/ has no configuration in it.
            course = self.config.CourseDirectory.get("root")
            if course and Path(course, "nbgrader_config.py").is_file():
                self.assignment_dir = course
            else:
                Path(self.assignment_dir).mkdir(parents=True, exist_ok=True)

    def parse_assignments(self) -> list[dict[str, Any]]:
        listed = super().parse_assignments()
        if self.cached and not self.remove:
            return self.with_feedback(listed)
        for assignment in listed:
            if assignment["status"] == "fetched" and not assignment["notebooks"]:
                assignment["status"] = "released"
        return listed

    def with_feedback(self, listed: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Marks the submissions that have feedback, and adds those that came another way."""
        groups = {(g["course_id"], g["student_id"], g["assignment_id"]): g for g in listed}
        for course in Path(self.root).glob(f"{self.coursedir.course_id or '*'}/outbound"):
            course_id = course.parent.name
            for assignment, time, folder in self.feedback(course_id):
                ids = (course_id, self.student, assignment)
                about = dict(zip(("course_id", "student_id", "assignment_id"), ids, strict=True))
                about["status"] = "submitted"
                submissions = groups.setdefault(ids, {**about, "submissions": []})["submissions"]
                submission = next((s for s in submissions if s["timestamp"] == time), None)
                if submission is None:
                    submission = {**about, "timestamp": time, "path": str(folder)}
                    submissions.append(submission)
                local = self.work_folder(course_id, assignment) / "feedback" / time
                submission.update(feedback_state(folder, local))
        return [groups[ids] for ids in sorted(groups)]


def feedback_state(released: Path, local: Path) -> dict[str, Any]:
    """Returns the fields that Assignment List reads, for a submission and each of its pages."""
    notebooks = []
    for page in sorted(released.glob("*.html")):
        copy = local / page.name
        fetched = copy.is_file()
        notebooks.append(
            {
                "notebook_id": page.stem,
                "has_exchange_feedback": True,
                "has_local_feedback": fetched,
                "local_feedback_path": str(copy) if fetched else None,
                "feedback_updated": fetched and not filecmp.cmp(page, copy, shallow=False),
            }
        )
    fetched = bool(notebooks) and all(notebook["has_local_feedback"] for notebook in notebooks)
    return {
        "notebooks": notebooks,
        "has_exchange_feedback": bool(notebooks),
        "has_local_feedback": fetched,
        "local_feedback_path": str(local) if fetched else None,
        "feedback_updated": any(notebook["feedback_updated"] for notebook in notebooks),
    }
