"""The marks that were last put into an LMS's sheet, which tell our own from an edit made there."""

from dataclasses import dataclass
from pathlib import Path

from goodfit_teach.store.course import Course
from goodfit_teach.store.formats import known_fields, read_json, write_json


@dataclass
class UploadedMark:
    mark: float
    found: float | None  # what the sheet had in its place
    download: str  # which tells that sheet from a later download, even one with the same bytes


class Uploads:
    """One assignment's, as they bear on one downloaded sheet. Changes wait for `save`."""

    def __init__(self, course: Course, assignment: str, sheet: Path) -> None:
        self._path = course.private / "uploads" / f"{assignment}.json"
        saved = read_json(self._path).get("students", {})
        self._last = {student: known_fields(UploadedMark, saved[student]) for student in saved}
        self._download = f"{sheet.stat().st_size} {sheet.stat().st_mtime_ns}"

    def is_ours(self, student: str, found: float | None) -> bool:
        """Whether this is the mark last written, or one that was replaced in the same download."""
        if found is None or not (last := self._last.get(student)):
            return False
        again = last.download == self._download and found == last.found
        return again or round(found, 2) == round(last.mark, 2)

    def note(self, student: str, found: float | None, mark: float) -> None:
        self._last[student] = UploadedMark(mark, found, self._download)

    def save(self) -> None:
        write_json(self._path, {"students": self._last})
