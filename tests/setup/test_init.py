"""`goodfit init`, from the checkout and from a wheel."""

import os
import subprocess
import sys
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder

from goodfit_teach.authoring import layout
from goodfit_teach.authoring.starter import FOLDERS
from goodfit_teach.errors import CourseError
from goodfit_teach.files import regular_files
from goodfit_teach.notebooks.reading import LITTER
from goodfit_teach.store.course import Course
from tests.classes import ROOT
from tests.cycle.commands import NOT_ACTIVATED, run


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in regular_files(folder, LITTER)}


def test_a_wheel_lays_out_the_whole_course(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    folder = tmp_path / "深度学习 spring"
    program = "from goodfit_teach import cli; print(cli.__file__); cli.main()"
    done = subprocess.run(
        [sys.executable, "-c", program, "init", folder],
        cwd=tmp_path / "site",
        env=os.environ | NOT_ACTIVATED,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith(str(tmp_path / "site"))

    for name in FOLDERS:
        assert contents(folder / name) == contents(ROOT / name)
    assert "/gradebook.db" in (folder / ".gitignore").read_text(encoding="utf-8")
    assert "`solutions/` private" in (folder / "README.md").read_text(encoding="utf-8")
    course = Course.open(folder)
    with course.gradebook() as gradebook:
        worth = {assignment.name: assignment.max_score for assignment in gradebook.assignments}
    assert sorted(worth) == course.assignments() != []
    assert all(worth.values())
    assert not list(folder.glob("exchange/**/*.ipynb"))


@pytest.mark.parametrize("name", ["README.md", "source/mine.txt", "gradebook.db"])
def test_it_changes_nothing_in_a_folder_that_has_one_of_its_names(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(b"mine")
    before = contents(tmp_path)
    with pytest.raises(CourseError, match=f"already has {name.partition('/')[0]}"):
        layout.lay_out(tmp_path)
    assert contents(tmp_path) == before


def test_a_failure_leaves_only_what_was_there(tmp_path, monkeypatch):
    def full_disk(course):
        raise OSError("No space left on device")

    monkeypatch.setattr(layout, "register_all", full_disk)
    (tmp_path / "notes.txt").write_bytes(b"mine")
    with pytest.raises(OSError, match="No space"):
        layout.lay_out(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_file_is_refused(tmp_path):
    (tmp_path / "notes").touch()
    assert "is a file" in run(tmp_path, "goodfit", "init", "notes", succeeds=False)


def test_a_file_that_cannot_be_written_is_named_as_it_was_typed(course):
    limited = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))"
    goodfit = f"{limited}; from goodfit_teach.cli import main; main()"
    said = run(course.root, "python", "-c", goodfit, "handout", "course.zip", succeeds=False)
    assert said == "Error: course.zip: File too large.\n"
