import re
import shutil

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from goodfit_teach.store.course import Course
from tests.classes import ROOT
from tests.colab.machine import Machine
from tests.cycle.commands import run

NEED_PYTORCH = {"22_pytorch", "b4_pytorch"}
NOTEBOOKS = {  # the usual few, and all
    "lecture": (["14_playground"], [path.stem for path in ROOT.glob("course/*.ipynb")]),
    "assignment": (["a2_l2", "a8_capstone"], [path.name for path in ROOT.glob("assignments/*")]),
}


def pytest_addoption(parser):
    parser.addoption("--every-notebook", action="store_true", help="Run the whole course.")


def pytest_generate_tests(metafunc):
    for kind in NOTEBOOKS.keys() & set(metafunc.fixturenames):
        names = NOTEBOOKS[kind][metafunc.config.getoption("every_notebook")]
        lacking = pytest.mark.skipif(
            not any(ROOT.glob(".venv-colab/lib/*/site-packages/torch")),
            reason="PyTorch is not in .venv-colab",
        )
        marked = [pytest.param(n, marks=[lacking] * (n in NEED_PYTORCH)) for n in sorted(names)]
        metafunc.parametrize(kind, marked)


@pytest.fixture(scope="session")
def teaching(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teaching")
    run(folder, "goodfit", "init", ".")
    (folder / "roster.csv").write_text("id\njupyter\ncolab\nbare\n", encoding="utf-8")
    run(folder, "goodfit", "roster", "roster.csv")
    run(folder, "goodfit", "handout", "week1.zip")
    return Course.open(folder)


@pytest.fixture(scope="session")
def drive(teaching, tmp_path_factory):
    """A student's Google Drive, after they have run the lines in the handout's README."""
    drive = tmp_path_factory.mktemp("drive")
    shutil.copy(teaching.root / "week1.zip", drive)
    readme = (ROOT / "student/README.md").read_text(encoding="utf-8")
    (lines,) = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)
    assert lines in (ROOT / "docs/colab.md").read_text(encoding="utf-8")
    Machine(tmp_path_factory.mktemp("machine"), drive).run(
        new_notebook(cells=[new_code_cell(lines)])
    )
    return drive


@pytest.fixture
def machine(drive, tmp_path):
    return Machine(tmp_path, drive)
