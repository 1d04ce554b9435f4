import shutil
import zipfile

import nbformat
import pytest

from goodfit_teach.authoring.handout import write_handout
from goodfit_teach.errors import CourseError
from goodfit_teach.notebooks.first_cell import FOLDER


@pytest.fixture
def lectures(course):
    folder = course.root / "course"
    folder.mkdir(exist_ok=True)
    return folder


def contents(course, path):
    write_handout(course, path)
    with zipfile.ZipFile(path) as archive:
        return {n.removeprefix(f"{FOLDER}/"): archive.read(n) for n in archive.namelist()}


def test_strays_and_links_change_nothing_in_it(course, lectures, tmp_path):
    clean = tmp_path / "clean.zip"
    write_handout(course, clean)
    for folder in (lectures, course.released("toy")):
        shutil.copy(course.source("toy") / "hidden_checks.py", folder)
        shutil.copytree(course.solution("toy"), folder / ".ipynb_checkpoints")
        (folder / "answers").symlink_to(course.solution())
    for _ in range(2):  # Nor does an earlier handout.
        write_handout(course, lectures / "handout.zip")
    assert (lectures / "handout.zip").read_bytes() == clean.read_bytes()


def test_what_is_not_built_is_built_first(course, tmp_path):
    built = contents(course, tmp_path / "first.zip")
    shutil.rmtree(course.released("toy"))
    assert contents(course, tmp_path / "second.zip") == built


def work_in_it(course):
    path = course.released("toy") / "toy.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells.append(nbformat.v4.new_code_cell("answer = 42"))
    nbformat.write(notebook, path)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (work_in_it, "worked in"),
        (lambda c: shutil.copy(c.solution("toy") / "toy.ipynb", c.root / "course"), "graded cells"),
        (lambda c: (c.source("toy") / "toy.ipynb").write_text("{"), "source/toy/toy.ipynb"),
    ],
)
def test_it_is_refused_and_the_earlier_one_stays(course, lectures, tmp_path, spoil, cause):
    path = tmp_path / "handout.zip"
    path.write_bytes(b"earlier")
    spoil(course)
    with pytest.raises(CourseError, match=cause):
        write_handout(course, path)
    assert path.read_bytes() == b"earlier"


def test_it_overwrites_nothing_but_a_zip(course):
    with pytest.raises(CourseError, match=r"ends in \.zip"):
        write_handout(course, course.root / "gradebook.db")
