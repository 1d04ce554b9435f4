"""`goodfit update`, on part of a folder that release 1.0.0 made, with its outputs cleared."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest

from goodfit.handout.rule import fingerprint
from goodfit_teach.authoring.starter import FOLDERS, read_record, write_record
from goodfit_teach.files import regular_files
from goodfit_teach.store.course import Course
from tests.classes import ROOT, blank, submit
from tests.cycle.commands import run

pytestmark = pytest.mark.sweep

A4, A7 = "a4_normalization", "a7_training"
OPENED, EDITED = "course/00_networks.ipynb", "course/05_penalties.ipynb"
KILLED_AT_A_WRITE = """
import os, sys
from goodfit_teach.cli import main
writes = iter(range(int(sys.argv.pop())))
sys.addaudithook(lambda event, _: event == "os.rename" and next(writes, 0.5) == 0.5 and os._exit(9))
main()
"""


@pytest.fixture
def old(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("course_1.0.0.zip")) as archive:
        archive.extractall(tmp_path / "autumn")
    return tmp_path / "autumn"


def contents(root, *names):
    folders = [root / name for name in names or FOLDERS if (root / name).is_dir()]
    files = (file for folder in folders for file in regular_files(folder, [".*", "__pycache__"]))
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}


def assignment(root, name):
    return contents(root, f"source/{name}", f"assignments/{name}", f"solutions/{name}")


def edit(path):
    notebook = nbformat.read(path, 4)
    notebook.cells[0].source += "\n\nMy own words."
    nbformat.write(notebook, path)
    return path.read_bytes()


def run_and_save(path):
    notebook = nbformat.read(path, 4)
    notebook.metadata.language_info = {"name": "python", "version": "3.13.1"}
    notebook.cells.append(nbformat.v4.new_code_cell())
    for cell in notebook.cells:
        cell.metadata = {"tags": [], "slideshow": {"slide_type": ""}, **cell.metadata}
        if cell.cell_type == "code":
            cell.update(execution_count=7, outputs=[nbformat.v4.new_output("stream", text="ran")])
    nbformat.write(notebook, path)


def test_it_adds_replaces_and_lists_what_was_edited(old):
    for name in (OPENED, f"source/{A7}/{A7}.ipynb", f"assignments/{A7}/{A7}.ipynb"):
        run_and_save(old / name)
    (old / f"assignments/{A7}/{A7}.checks").write_bytes(b"as another machine built it")
    mine = edit(old / EDITED)
    edit(old / f"source/{A4}/{A4}.ipynb")
    (old / "course/notes.md").write_text("Mine.")
    (old / "term.toml").write_text('timezone = "Europe/Paris"')
    before = assignment(old, A4)

    said = run(old, "goodfit", "update")
    for name in (OPENED, "course/start.ipynb", "course/15_layers.ipynb"):
        assert (old / name).read_bytes() == (ROOT / name).read_bytes()
    assert assignment(old, A7) == assignment(ROOT, A7)
    assert (old / EDITED).read_bytes() == mine
    assert assignment(old, A4) == before
    assert (old / "course/notes.md").read_text() == "Mine."
    assert "Paris" in (old / "term.toml").read_text()
    assert not (old / "source/a2_l2").exists()
    assert f"{EDITED}: you edited it. The new version is updates/{EDITED}" in said
    assert f"{A4}: you edited source/{A4}/{A4}.ipynb." in said
    assert "a2_l2: you deleted it." in said
    assert (old / "updates" / EDITED).read_bytes() == (ROOT / EDITED).read_bytes()
    assert contents(old / "updates", f"source/{A4}") == contents(ROOT, f"source/{A4}")
    cells = blank(Course.open(old), A7)["cells"]
    points = sum(cell["metadata"].get("nbgrader", {}).get("points", 0) for cell in cells)
    with Course.open(old).gradebook() as gradebook:
        assert gradebook.find_assignment(A7).max_score == points > 0

    merging = edit(old / "updates" / EDITED)
    shutil.copytree(old / "updates/source" / A4, old / "source" / A4, dirs_exist_ok=True)
    shutil.rmtree(old / "updates/source/a2_l2")
    run(old, "goodfit", "update")
    assert (old / "updates" / EDITED).read_bytes() == merging
    assert assignment(old, A4) == assignment(ROOT, A4)
    assert not (old / "updates/source" / A4).exists()
    assert not (old / "updates/source/a2_l2").exists()


def in_an_old_handout(course):
    with zipfile.ZipFile(course.root / "course.zip", "w") as archive:
        archive.writestr(f"goodfit-course/assignments/{A4}/{A4}.ipynb", "{}")


@pytest.mark.parametrize(
    ("use", "reason"),
    [
        (lambda c: run(c.root, "nbgrader", "release_assignment", A4), "it is released"),
        (in_an_old_handout, "it is in a handout"),
        (lambda c: edit(c.released(A4) / f"{A4}.ipynb"), f"you edited assignments/{A4}/"),
    ],
)
def test_an_assignment_that_someone_depends_on_is_not_touched(old, use, reason):
    use(Course.open(old))
    before = assignment(old, A4)
    assert f"{A4}: {reason}" in run(old, "goodfit", "update")
    assert assignment(old, A4) == before != assignment(ROOT, A4)
    assert assignment(old, A7) == assignment(ROOT, A7)


def test_work_from_outside_the_exchange_shows_that_the_class_has_every_assignment(old):
    course = Course.open(old)
    submit(course, "sample", A4, blank(course, A4))
    before = assignment(old, A4) | assignment(old, A7)
    for _ in range(2):
        said = run(old, "goodfit", "update")
        assert f"{A4}: it has submissions" in said
        assert f"{A7}: it is in a handout" in said
    assert assignment(old, A4) | assignment(old, A7) == before
    assert (old / OPENED).read_bytes() == (ROOT / OPENED).read_bytes()


def test_a_later_version_is_compared_with_what_init_recorded(tmp_path):
    run(tmp_path, "goodfit", "init", "new")
    root = tmp_path / "new"
    assert run(root, "goodfit", "update") == "There is nothing to add or replace.\n"
    (root / "course/retired.md").write_bytes(b"old")
    earlier = {OPENED: edit(root / OPENED), "course/retired.md": b"old"}
    write_record(root, read_record(root) | {n: fingerprint(n, c) for n, c in earlier.items()})
    run(root, "goodfit", "update")
    assert contents(root) == contents(ROOT)
    assert (root / ".goodfit/removed/course/retired.md").read_bytes() == b"old"


def test_a_kill_loses_nothing_and_the_next_run_finishes(old, tmp_path):
    edit(old / EDITED)
    whole = shutil.copytree(old, tmp_path / "whole")
    run(whole, "goodfit", "update")
    writes = 1
    command = [sys.executable, "-c", KILLED_AT_A_WRITE, "update"]
    while (code := subprocess.run([*command, str(writes)], cwd=old).returncode) == 9:
        assert (old / EDITED).read_bytes() == (whole / EDITED).read_bytes()
        writes *= 3
    assert code == 0
    assert writes > 9
    assert contents(old, *FOLDERS, "updates") == contents(whole, *FOLDERS, "updates")
    assert read_record(old) == read_record(whole)


def test_a_new_term_keeps_the_edits_and_leaves_the_class(old, tmp_path):
    with (old / "nbgrader_config.py").open("a") as config:
        config.write(f"c.CourseDirectory.db_url = 'sqlite:///{tmp_path}/shared.db'\n")
        config.write(f"c.Exchange.root = '{tmp_path}/exchange'\n")
    (tmp_path / "exchange/goodfit/outbound" / A4).mkdir(parents=True)
    course = Course.open(old)
    with course.gradebook() as gradebook:
        gradebook.add_student("sample")
    submit(course, "sample", A4, blank(course, A4))
    (old / "marks.csv").write_text("sample,100")
    mine, seed, before = edit(old / EDITED), course.seed, contents(old, *FOLDERS, "submitted")

    said = run(old, "goodfit", "update", "--new-term", "../spring")
    new = Course.open(tmp_path / "spring")
    assert contents(old, *FOLDERS, "submitted") == before
    assert (new.root / EDITED).read_bytes() == mine
    assert assignment(new.root, A4) == assignment(ROOT, A4)
    assert new.seed != seed == Course.open(old).seed
    with new.gradebook() as gradebook:
        assert gradebook.students == []
        assert sorted(a.name for a in gradebook.assignments) == new.assignments()
    assert not new.submitted().exists()
    assert "Not copied: marks.csv, submitted." in said
    assert "last term's gradebook and exchange" in said

    for folder, cause in (("../spring", "already exists"), ("spring", "inside this course")):
        assert cause in run(old, "goodfit", "update", "--new-term", folder, succeeds=False)
