"""The folder of an exam: where it may lie, and what in it may be replaced.

It keeps a record of what goodfit wrote there. A rerun may add versions to the same exam, and
replaces only files that are still as goodfit wrote them.
"""

import hashlib
import os
from pathlib import Path

from goodfit.files import write_atomically
from goodfit_teach.errors import CourseError
from goodfit_teach.quiz.documents import documents
from goodfit_teach.quiz.exam import Exam, draw_versions, plan_exam
from goodfit_teach.quiz.lectures import ranges
from goodfit_teach.store.course import Course
from goodfit_teach.store.formats import read_json, write_json
from goodfit_teach.store.releases import require_private

RECORD = ".exam.json"
NOT_IN_GIT = {".gitignore": b"# An exam and its key.\n*\n"}


def write_exam(
    course: Course, out: Path, lectures: str | None, length: int | None, how_many: int
) -> Exam:
    """Writes versions 1 to `how_many` into `out`, or changes nothing and says why."""
    require_private(course, out, "an exam", "exams/midterm")
    name = Path(os.path.relpath(out.resolve(), course.root)).as_posix()
    exam = plan_exam(name, course.seed, lectures, length)
    _earlier_record(out, exam, how_many)  # so that a refusal does not wait for the drawing
    versions = draw_versions(exam, how_many)
    codes = [version.code for version in versions]
    files = NOT_IN_GIT | documents(exam, versions, course.root / "course")
    with course.lock():
        earlier_codes, written = _earlier_record(out, exam, how_many)
        if codes[: len(earlier_codes)] != earlier_codes:
            raise CourseError(
                f"The question bank or the course's seed has changed since {out} was written, so "
                "its key would no longer fit its papers. Name a new folder."
            )
        for path in filter(Path.exists, (out / name for name in files)):
            if _digest(path.read_bytes()) not in written:
                raise CourseError(
                    f"{path} is not as goodfit wrote it, so nothing was replaced. "
                    "Rename that file, and run the command again."
                )
        out.mkdir(mode=0o700, parents=True, exist_ok=True)
        # First, and with the earlier files too, so that a run which is cut short can be repeated.
        digests = sorted({*written, *map(_digest, files.values())})
        write_json(out / RECORD, {"exam": _arguments(exam), "codes": codes, "digests": digests})
        for name, content in files.items():
            write_atomically(out / name, content)
    return exam


def _earlier_record(out: Path, exam: Exam, how_many: int) -> tuple[list[str], list[str]]:
    """Returns the codes of the versions in `out`, and the digests of all files written there."""
    record = read_json(out / RECORD)
    if not record:
        if any(out.glob("*")):
            raise CourseError(
                f"{out} holds other files. An exam needs a folder of its own, "
                f"such as {out / 'midterm'}."
            )
        return [], []
    if record.get("exam") != _arguments(exam):
        raise CourseError(
            f"{out} holds another exam ({record.get('exam')}), whose papers may be printed. "
            "Name a new folder, or delete that one if you need its key no more."
        )
    codes = record.get("codes", [])
    if how_many < len(codes):
        raise CourseError(
            f"{out} holds {len(codes)} versions, which may be printed, and its key keeps them all. "
            f"Give --versions {len(codes)} or more."
        )
    return codes, record.get("digests", [])


def _arguments(exam: Exam) -> str:
    return f"{exam.name} --lectures {ranges(exam.lectures)} --questions {exam.length}"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
