"""Brings a course folder up to the installed version, and keeps what the instructor edited.

Each file is replaced whole and the record is written last, so a killed run can be repeated.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from goodfit.files import write_atomically
from goodfit.handout.rule import Action, decide, edited, first_release
from goodfit_teach.authoring.starter import (
    ASSIGNMENT_FOLDERS,
    RECORD,
    below,
    files_at,
    fingerprints,
    place,
    read_record,
    starter,
    starter_files,
    write_record,
)
from goodfit_teach.errors import CourseError
from goodfit_teach.grades.editing import register
from goodfit_teach.grades.rubrics import follow_master
from goodfit_teach.notebooks.stamp import worked_in
from goodfit_teach.store.course import Course
from goodfit_teach.store.lookups import submitted_notebooks
from goodfit_teach.store.masters import load_master
from goodfit_teach.store.releases import handed_out, is_released, note_handed_out

UPDATES = "updates"  # where the new version of a kept file is put


@dataclass(frozen=True, order=True)
class Item:
    """What is updated as one: a file, or an assignment with all that is built from it."""

    is_assignment: bool
    name: str

    @classmethod
    def holding(cls, file: str) -> "Item":
        folder, *rest = file.split("/")
        if folder in ASSIGNMENT_FOLDERS and len(rest) > 1:
            return cls(True, rest[0])
        return cls(False, file)

    @property
    def master(self) -> str:
        """The path that an instructor edits."""
        return f"source/{self.name}" if self.is_assignment else self.name

    @property
    def paths(self) -> list[str]:
        if self.is_assignment:
            return [f"{folder}/{self.name}" for folder in ASSIGNMENT_FOLDERS]
        return [self.name]


@dataclass
class Changes:
    added: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    to_compare: bool = False

    def lines(self) -> list[str]:
        groups = {
            "Added": self.added,
            "Replaced": self.replaced,
            "No longer in the course, and moved to .goodfit/removed/": self.removed,
            "Left as they are": self.kept,
        }
        lines = []
        if not (self.added or self.replaced or self.removed):
            lines.append("There is nothing to add or replace.")
        for heading, names in groups.items():
            if names:
                lines += [f"{heading}:", *(f"  {name}" for name in names)]
        if self.to_compare:
            lines.append(f"Take what you want from {UPDATES}/, and delete it when you have done.")
        return lines


def update_course(course: Course) -> Changes:
    """Updates the course, and returns what was done and what was left."""
    if course.root == starter().resolve():
        raise CourseError(
            "The installed goodfit takes its course from this folder, so there is nothing newer. "
            "Update a clone with git."
        )
    with course.lock():
        _note_first_handout(course)
        return Update(course).run()


def _note_first_handout(course: Course) -> None:
    """Notes a handout of release 1.0.0, which held every assignment and left no record.

    Work on an assignment that was never in the exchange shows that the class had one.
    """
    names = course.assignments()
    if not (course.root / RECORD).exists() and any(
        course.submitters(name) and not is_released(course, name) for name in names
    ):
        note_handed_out(
            course, [name for name in names if below(first_release(), f"source/{name}")]
        )


class Update:
    def __init__(self, course: Course) -> None:
        self.course = course
        self.contents = starter_files()
        self.new = fingerprints(self.contents)
        self.given = read_record(course.root)
        self.handed_out = handed_out(course)
        self.changes = Changes()

    def run(self) -> Changes:
        files = [name for name in {*self.new, *self.given} if not name.startswith(f"{UPDATES}/")]
        for item in sorted(set(map(Item.holding, files))):
            self._update(item)
        write_record(self.course.root, self.given)
        return self.changes

    def _update(self, item: Item) -> None:
        given, new = below(self.given, *item.paths), below(self.new, *item.paths)
        present = self._present(item, given)
        action, edits = decide(present, given, new), edited(present, given, new)
        reason = action is not Action.NOTHING and self._in_use(item)
        if not reason and edits:
            reason = self._describe(item, edits, present)
        if reason:
            offered = action is not Action.NOTHING and self._offer(item)
            self.changes.kept.append(f"{item.name}: {reason}. {offered or ''}".rstrip())
            return
        if action is Action.REPLACE:
            self._replace(item, new)
            done = self.changes.replaced if given else self.changes.added
            (done if new else self.changes.removed).append(item.name)
        if item.is_assignment and new and new != given and not self._in_use(item):
            master = load_master(self.course, item.name)
            register(self.course, master)
            follow_master(self.course, master)
        self._record(item.paths, new)
        self._set_copy(item, {})

    def _present(self, item: Item, given: dict[str, str]) -> dict[str, str]:
        """Fingerprints an item. What a build made, or can make again, counts as it was given."""
        present = fingerprints(files_at(self.course, item.master))
        for path in item.paths[1:]:
            present |= below(given, path)
            for name in files_at(self.course, path):
                if name.endswith(".ipynb") and worked_in(place(self.course, name)):
                    present[name] = "worked in"
        return present

    def _in_use(self, item: Item) -> str:
        """Says why students depend on an assignment as it is, if they do."""
        course, name = self.course, item.name
        if not item.is_assignment:
            return ""
        if course.submitters(name) or submitted_notebooks(course, name):
            return "it has submissions"
        if is_released(course, name):
            return "it is released"
        return "it is in a handout" if name in self.handed_out else ""

    def _describe(self, item: Item, edits: list[str], present: dict[str, str]) -> str:
        if not below(present, item.master):
            return "you deleted it"
        return f"you edited {', '.join(edits) if item.is_assignment else 'it'}"

    def _replace(self, item: Item, new: dict[str, str]) -> None:
        present = fingerprints(files_at(self.course, *item.paths))
        rebuilt = edited(present, self.given, new)  # by a build, or perhaps by a person
        for name in present:
            if name not in new or name in rebuilt:
                self.course.set_aside(place(self.course, name))
        for name in new:
            write_atomically(place(self.course, name), self.contents[name])

    def _offer(self, item: Item) -> str:
        """Puts an item's new version where it can be compared, and says where that is."""
        wanted = below(self.new, item.master)
        action, copy = self._set_copy(item, wanted), f"{UPDATES}/{item.master}"
        if not wanted:
            return "It is no longer in the course."
        if not files_at(self.course, copy):
            return ""  # The instructor has seen this version, and deleted the copy.
        self.changes.to_compare = True
        if action is Action.KEEP:
            return f"You also edited {copy}: move that away and update again for the new version."
        return f"The new version is {copy}"

    def _set_copy(self, item: Item, wanted: dict[str, str]) -> Action:
        """Makes the item's copy in updates/ hold these files, unless someone has worked in it."""
        copy = f"{UPDATES}/{item.master}"
        new = {f"{UPDATES}/{name}": value for name, value in wanted.items()}
        present, given = fingerprints(files_at(self.course, copy)), below(self.given, copy)
        if not present and given != new:
            given = {}  # To delete a copy declines only that version.
        action = decide(present, given, new)
        if action is Action.REPLACE:
            for name in wanted:
                write_atomically(self.course.root / UPDATES / name, self.contents[name])
            for name in present.keys() - new.keys():
                (path := self.course.root / name).unlink()
                with suppress(OSError):  # Folders go too, up to the first that is not empty.
                    for folder in path.parents:
                        folder.rmdir()
        if action is not Action.KEEP:
            self._record([copy], new)
        return action

    def _record(self, paths: Iterable[str], new: dict[str, str]) -> None:
        for name in below(self.given, *paths):
            del self.given[name]
        self.given |= new
