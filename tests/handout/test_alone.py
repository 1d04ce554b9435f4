"""The real course's handout, installed in an environment that has nothing else."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest

from goodfit_teach.notebooks.first_cell import FOLDER
from goodfit_teach.store.course import Course
from tests.browser import jupyterlab

pytestmark = pytest.mark.sweep

ID = "a3_dropout"
SCRIPTS = "Scripts" if os.name == "nt" else "bin"


def run(*command, cwd):
    # No kernel or setting of this user's may stand in for one that the handout should bring.
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "VIRTUAL"))}
    environment |= {"JUPYTER_DATA_DIR": str(cwd / ".data"), "JUPYTER_CONFIG_DIR": str(cwd / ".etc")}
    environment["PATH"] = f"{Path(command[0]).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def goodfit(*arguments, cwd):
    return run(Path(sys.executable).with_name("goodfit"), *arguments, cwd=cwd)


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    base = tmp_path_factory.mktemp("handout")
    goodfit("init", "teaching", cwd=base)
    goodfit("handout", base / "handout.zip", cwd=base / "teaching")
    with zipfile.ZipFile(base / "handout.zip") as archive:
        archive.extractall(base)
    folder, uv = base / FOLDER, [sys.executable, "-m", "uv"]
    run(*uv, "venv", "--python", sys.executable, base / "env", cwd=base)
    run(*uv, "pip", "install", "--python", base / "env", "--editable", ".", cwd=folder)
    python = base / "env" / SCRIPTS / "python"
    with jupyterlab(folder, [python, "-m", "jupyterlab"]):
        pass  # As it starts, it lays out the notebooks.
    return SimpleNamespace(folder=folder, python=python, course=Course.open(base / "teaching"))


def run_all(student, *notebooks):
    """Fails on the first cell that raises, as a failed check does."""
    command = "from nbclient.cli import main; main()"
    run(student.python, "-c", command, "--inplace", *notebooks, cwd=student.folder.parent)


def for_a_class(path):
    if path.suffix != ".ipynb":
        return path.read_bytes()
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.id != "find-files"]
    return [c for c in cells if not {"self-study", "exchange"} & set(c.metadata.get("tags", []))]


def test_it_holds_every_lecture_and_assignment_and_no_answer(student):
    course, folder = student.course, student.folder
    for name in ("course", "assignments"):
        theirs, ours = (sorted((root / name).rglob("*.*")) for root in (folder, course.root))
        assert [for_a_class(path) for path in theirs] == [for_a_class(path) for path in ours]
    assert {path.name for path in folder.iterdir() if not path.name.startswith(".")} == {
        *("course", "assignments", "goodfit"),
        *(
            "README.md",
            "environment.yml",
            "pyproject.toml",
            "originals.zip",
            "start.py",
            "colab.py",
        ),
    }
    everything = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert b"BEGIN SOLUTION" in (course.source(ID) / f"{ID}.ipynb").read_bytes()
    assert b"BEGIN SOLUTION" not in everything
    assert not list(folder.rglob("hidden_checks*"))
    notebooks = b"".join(path.read_bytes() for path in folder.rglob("*.ipynb"))
    assert b"solutions/" not in notebooks
    assert b"Assignment List" not in notebooks
    code = "from importlib.util import find_spec; print(find_spec('goodfit_teach'))"
    assert run(student.python, "-c", code, cwd=folder.parent).strip() == "None"


def test_lectures_run_there(student):
    lectures = [student.folder / f"course/{name}.ipynb" for name in ("00_networks", "01_splits")]
    for path in lectures:
        notebook = nbformat.read(path, 4)
        for cell in notebook.cells:
            cell.get("outputs", []).clear()
        nbformat.write(notebook, path)
    run_all(student, *lectures)
    assert all(b'"image/' in path.read_bytes() for path in lectures)


def test_an_assignment_done_there_passes_its_checks_and_earns_every_automatic_mark(student):
    course, path = student.course, student.folder / f"assignments/{ID}/{ID}.ipynb"
    worked = nbformat.read(course.solution(ID) / path.name, 4)
    answers = {cell.id: cell.source for cell in worked.cells}
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        if cell.metadata.get("nbgrader", {}).get("solution"):
            cell.source = answers[cell.id]
    nbformat.write(notebook, path)
    run_all(student, path)

    course.submitted("sample", ID).mkdir(parents=True)
    (course.submitted("sample", ID) / path.name).write_bytes(path.read_bytes())
    goodfit("grade", ID, cwd=course.root)
    with course.gradebook() as gradebook:
        submission = gradebook.find_submission(ID, "sample")
        assert submission.code_score == submission.max_code_score > 0
