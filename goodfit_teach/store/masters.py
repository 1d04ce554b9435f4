"""A course's masters, as nbgrader's preprocessors prepare them."""

from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from goodfit_teach.notebooks.master import Master, Role
from goodfit_teach.store.course import Course
from goodfit_teach.store.digests import bytes_digest, digest, master_files
from goodfit_teach.store.formats import FORMAT, read_json_if_whole, write_json

# The sections of nbgrader_config.py that its preprocessors read.
SECTIONS = (
    "NbGraderPreprocessor IncludeHeaderFooter InstantiateTests LockCells ClearOutput "
    "ClearSolutions ClearHiddenTests ClearMarkScheme"
)


def load_master(course: Course, assignment: str) -> Master:
    """Reads a master. It is cached, as the preprocessors import slower than a class is graded."""
    files = {name: bytes_digest(path) for name, path in master_files(course, assignment).items()}
    settings = [repr(course.config[section]) for section in SECTIONS.split()]
    key = digest(files, settings, version("goodfit"), FORMAT)
    source, cache = course.source(assignment), _cache(course, assignment)
    saved = read_json_if_whole(cache)
    if saved.get("key") != key:
        from goodfit_teach.notebooks.prepare import prepare

        paths = source.glob("[!.]*.ipynb")
        notebooks = {path.stem: prepare(path, course.config, course.root) for path in paths}
        cache.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(cache.with_suffix(".lock")):  # two commands may both find it out of date
            earlier = sorted(course_lines(course, assignment))
            write_json(cache, {"key": key, "notebooks": notebooks, "earlier_lines": earlier})
            saved = read_json_if_whole(cache)
    master = Master.of(source, saved["notebooks"], course.ignore)
    for notebook in master.notebooks:
        for cell in notebook.having(Role.TEXT):
            cell.earlier_lines = saved.get("earlier_lines", ())
    return master


def course_lines(course: Course, assignment: str) -> set[str]:
    """Returns each line of text that students may have been given, in any version of the master."""
    saved = read_json_if_whole(_cache(course, assignment))
    cells = (cell for _, given in saved.get("notebooks", {}).values() for cell in given["cells"])
    texts = (cell["source"] for cell in cells if cell["cell_type"] != "code")
    lines = {line.strip() for text in texts for line in text.split("\n")}
    return lines.union(saved.get("earlier_lines", []))


def _cache(course: Course, assignment: str) -> Path:
    return course.private / "masters" / f"{assignment}.json"
