"""`python3 start.py`, a student's one step."""

import ast
import os
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest
from playwright.sync_api import expect

from goodfit_teach.notebooks.first_cell import FOLDER
from tests.browser import chromium, jupyterlab
from tests.classes import ROOT
from tests.cycle.commands import NOT_ACTIVATED, run

START = ROOT / "student/start.py"
OFFLINE = NOT_ACTIVATED | {"PIP_NO_INDEX": "1"}


def refusal(*command):
    done = subprocess.run(
        [sys.executable, *command], env=os.environ | OFFLINE, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr


def test_an_old_python_is_told_what_to_install():
    ast.parse(START.read_text(encoding="utf-8"), feature_version=(3, 6))
    as_old = f"import runpy, sys; sys.version_info = (3, 9); runpy.run_path({str(START)!r}, None, "
    assert "needs Python 3.11 or newer, and this is 3.9" in refusal("-c", as_old + "'__main__')")


def test_the_script_alone_says_to_unpack_the_handout(tmp_path):
    """Windows unpacks only the file that is double-clicked in a zip."""
    assert "Unpack the whole handout" in refusal(shutil.copy(START, tmp_path))
    assert not (tmp_path / ".venv").exists()


@pytest.mark.sweep
def test_one_step_opens_the_course_and_next_week_it_does_so_moved_and_offline(tmp_path):
    def take_handout(through, place):
        run(tmp_path / "teaching", "goodfit", "handout", "week.zip", "--through", through)
        with zipfile.ZipFile(tmp_path / "teaching/week.zip") as archive:
            archive.extractall(place)
        return place / FOLDER

    run(tmp_path, "goodfit", "init", "teaching")
    folder = take_handout("a1_splits", tmp_path / "Zoë's 课程")
    assert "needs the internet" in refusal(folder / "start.py")
    with jupyterlab(tmp_path, [sys.executable, folder / "start.py"], NOT_ACTIVATED, patience=600):
        pass
    first = folder / "assignments/a1_splits/a1_splits.ipynb"
    notebook = nbformat.read(first, 4)
    notebook.cells.append(nbformat.v4.new_markdown_cell("A note of mine."))
    nbformat.write(notebook, first)
    work = first.read_bytes()

    folder = take_handout("a2_l2", folder.parent.rename(tmp_path / "moved à côté"))
    command = [sys.executable, folder / "start.py"]
    with chromium() as page, jupyterlab(tmp_path, command, OFFLINE) as lab:
        page.goto(lab.url(""))
        expect(page.get_by_role("heading", name="Start here")).to_be_visible(timeout=90_000)
        commands = page.evaluate("window.jupyterapp.commands.listCommands()")
        assert [name for name in commands if "nbgrader" in name] == []
        expect(page.get_by_role("menuitem", name="Nbgrader")).to_have_count(0)
        expect(page.get_by_title("nbgrader Create Assignment")).to_have_count(0)

        page.get_by_role("link", name="a2_l2").click()
        page.locator(".jp-NotebookPanel:not(.lm-mod-hidden)", has_text="Assignment 2").get_by_text(
            "Validate", exact=True
        ).click()
        expect(page.locator(".jp-Dialog")).to_contain_text("l2_penalty", timeout=90_000)
        assert "ModuleNotFoundError" not in page.locator(".jp-Dialog").inner_text()
    assert (folder / "assignments/a1_splits/a1_splits.ipynb").read_bytes() == work
