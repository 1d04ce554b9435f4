"""The course that comes with goodfit, and a course folder's record of what it took from it."""

from collections.abc import Mapping
from pathlib import Path

from goodfit.handout.rule import Fingerprints, fingerprint, first_release
from goodfit_teach.files import regular_files
from goodfit_teach.notebooks.reading import LITTER
from goodfit_teach.store.course import CONFIG_FILE, Course
from goodfit_teach.store.formats import read_json, write_json
from goodfit_teach.store.term_settings import SETTINGS_FILE

ASSIGNMENT_FOLDERS = ["source", "assignments", "solutions"]
FOLDERS = ["course", *ASSIGNMENT_FOLDERS]
FILES = [CONFIG_FILE, SETTINGS_FILE, ".gitignore", ".gitattributes"]
RECORD = ".goodfit-files.json"  # outside .goodfit/, so that git carries it with the files
NOT_CONTENT = [*LITTER, ".*"]

README = f"""\
# Making neural networks train and generalize

**Keep `source/` and `solutions/` private.** They hold the answers and the hidden checks, so this
folder must never be a public repository. Students get `goodfit handout FILE.zip`, or fetch each
assignment once you release it.

```sh
goodfit lab                  # the lectures, Formgrader and Assignment List
goodfit roster class.csv     # once a term
goodfit release a2_l2 --due "2030-03-01 23:59 UTC"
goodfit handout ../course.zip --through a2_l2
goodfit collect a2_l2        # add the zip if the work came through an LMS
goodfit grade a2_l2
goodfit mark a2_l2           # the written answers
goodfit feedback a2_l2
goodfit export marks.csv
```

| Place | Holds |
|---|---|
| `course/` | The lectures |
| `source/` | Each assignment's master and hidden checks. Edit them, then run `goodfit build` |
| `assignments/`, `solutions/` | Built from `source/`: what students get, and the worked answers |
| `{SETTINGS_FILE}` | The time zone, the late policy and the weights |
| `gradebook.db`, `submitted/`, `.goodfit/` | Marks, students' work and the secret seed. Git \
ignores them: back them up |

After you install a new goodfit, run `goodfit update`. `goodfit --help` lists every command.
"""


def starter() -> Path:
    """Finds the course that comes with goodfit: inside a wheel, or beside a checkout."""
    package = Path(__file__).parents[1]
    return package / "starter" if (package / "starter").is_dir() else package.parent


def starter_files() -> dict[str, bytes]:
    """Reads all that a new course folder holds, by its path there."""
    origin = starter()
    files = [origin / name for name in FILES]
    for name in FOLDERS:
        files += regular_files(origin / name, NOT_CONTENT, links=True)
    contents = {file.relative_to(origin).as_posix(): file.read_bytes() for file in files}
    return contents | {"README.md": README.encode()}


def place(course: Course, name: str) -> Path:
    """Returns where a course keeps one of the starter's paths: it may have renamed its folders."""
    folders = {
        "source": course.source,
        "assignments": course.released,
        "solutions": course.solution,
    }
    first, _, rest = name.partition("/")
    return folders[first](rest) if first in folders else course.root / name


def files_at(course: Course, *names: str) -> dict[str, bytes]:
    """Reads a course's files at or below these paths of the starter's."""
    found = {}
    for name in names:
        path = place(course, name)
        if path.is_dir():
            for file in regular_files(path, NOT_CONTENT, links=True):
                found[f"{name}/{file.relative_to(path).as_posix()}"] = file.read_bytes()
        elif path.is_file():
            found[name] = path.read_bytes()
    return found


def fingerprints(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: fingerprint(name, content) for name, content in files.items()}


def below(prints: Fingerprints, *names: str) -> dict[str, str]:
    """Returns the fingerprints of the files at or below these paths."""
    folders = tuple(f"{name}/" for name in names)
    return {file: value for file, value in prints.items() if f"{file}/".startswith(folders)}


def read_record(root: Path) -> dict[str, str]:
    """Returns the fingerprint that each file had when goodfit gave it to this course."""
    return read_json(root / RECORD).get("files") or first_release()


def write_record(root: Path, given: Fingerprints) -> None:
    write_json(root / RECORD, {"files": dict(sorted(given.items()))})
