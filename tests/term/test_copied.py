"""A course folder that has been to a Mac or to Windows and back. See also tests/systems/."""

import json
import os
import shutil
import subprocess
import sys
import unicodedata
import zipfile

import pytest

from goodfit_teach.store.attempts import Attempt, store_attempt
from goodfit_teach.store.digests import checks_digest
from tests.classes import cell, edit_master
from tests.term.classroom import Classroom

APPLE_DOUBLE = b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X"
FORBIDDEN_ON_WINDOWS = set('<>:"|?*\\')


def decomposed(name):
    return unicodedata.normalize("NFD", str(name))


def carried(room):
    """Copies a course as Finder and Explorer may: new spellings, litter, and no modes or dates."""
    copy = room.root.with_name("carried")
    for folder, _, files in os.walk(room.root):
        there = copy / decomposed(os.path.relpath(folder, room.root))
        there.mkdir()
        for name in files:
            shutil.copyfile(f"{folder}/{name}", there / decomposed(name))
            (there / f"._{decomposed(name)}").write_bytes(APPLE_DOUBLE)
        for name in (".DS_Store", "Thumbs.db", "desktop.ini"):
            (there / name).write_bytes(APPLE_DOUBLE)
    return Classroom(copy)


@pytest.fixture
def accented(marked):
    """zoë's code reads a file, and her essay shows a picture. Both have accents in their names."""
    marked.enrol("id,first_name,last_name\nzoë,Zoë,Made-Up\n")
    notebook = marked.notebook("int(open('données.txt').read())", "See ![](réponse.png)")
    files = {"hw_1.ipynb": notebook, "données.txt": b"5", "réponse.png": b"a photo"}
    store_attempt(marked.course, "hw_1", "zoë", files, Attempt(None, "folder", label="zoë/"))
    marked.grade()
    marked.mark("zoë", essay=4)
    marked.run("feedback", "hw_1")
    assert marked.state("zoë") == ("marked", 9)
    return marked


def test_every_mark_stands_and_grading_again_gives_the_same(accented):
    before, back = accented.exported(), carried(accented)
    assert back.exported() == before
    back.grade("--force")
    assert back.exported() == before
    back.run("mark", "hw_1", "--split", 1, "--out", "packs")
    assert "up to date" in back.run("build", "hw_1", "--check")


def test_litter_reaches_no_student(accented):
    back = carried(accented)
    back.run("feedback", "hw_1")
    with zipfile.ZipFile(back.root / "feedback/hw_1.zip") as archive:
        assert archive.namelist() == ["zoë/hw_1-feedback.html"]
    back.run("release", "hw_1")
    assert os.listdir(back.root / "exchange/goodfit/outbound/hw_1") == ["hw_1.ipynb"]  # noqa: PTH208


def test_two_spellings_of_one_student_are_refused(accented):
    shutil.copytree(carried(accented).root, accented.root, dirs_exist_ok=True)
    assert "zoë has two folders" in accented.refuses("export", "marks.csv")


def test_a_term_through_an_lms_makes_no_name_that_windows_forbids(marked):
    marked.run("collect", "hw_1", marked.zip({"li/aux.py": b"", "li/Nul/a:b?.txt": b""}))
    assert set(marked.files("li")) == {"_aux.py", "_Nul/a_b_.txt"}
    marked.run("feedback", "hw_1")
    assert any(marked.root.glob("exchange/goodfit/feedback/ada/*/hw_1.html"))
    assert not [path for path in marked.root.rglob("*") if FORBIDDEN_ON_WINDOWS & set(path.name)]


def test_feedback_that_the_first_release_published_is_replaced(marked):
    old = marked.write("exchange/goodfit/feedback/ada/hw_1+2026-05-01 12:00:00.000000 UTC/x", "")
    marked.run("feedback", "hw_1")
    [folder] = old.parents[1].iterdir()
    assert (folder / "hw_1.html").is_file()


def test_the_checks_digest_is_the_same_in_every_python(empty):
    """ast.unparse quotes this line in one way in Python 3.11, and in another in 3.12 and 3.13."""
    line = "def score(a):\n    return f\"{a['b']} {a:>{3}}\""
    edit_master(empty.course, "hw_1", lambda master: cell(master, "score").update(source=line))
    empty.write(".goodfit/seed", "1")
    assert checks_digest(empty.course, "hw_1") == "3e2bd819e6639ec34b3ca11e08da1f68"


def test_a_name_that_the_output_cannot_encode_stops_nothing(empty):
    empty.write("roster.csv", "id,first_name,last_name\n王,小明,王\n")
    command = [sys.executable, "-c", "from goodfit_teach.cli import main; main()"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    said = subprocess.check_output(
        [*command, "roster", "roster.csv"], cwd=empty.root, env=environment
    )
    assert json.dumps("王").strip('"').encode() in said
