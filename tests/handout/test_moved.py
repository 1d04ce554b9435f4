"""A notebook away from its folder finds its own checks and data, and no others."""

import json
import os
import shutil
import subprocess
import sys

from goodfit_teach.notebooks.first_cell import without_first_cell
from tests.classes import ROOT, blank, code, marks, solved, submit
from tests.cycle.commands import run
from tests.handout.student import hand_out

TOY = "assignments/toy/toy.ipynb"
RIGHT = ["def scale(W, factor):\n    return factor * W", "check(scale)"]
SHELL = """
import json, sys
from IPython import InteractiveShell
from traitlets.config import Config
shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
for cell in json.load(sys.stdin):
    shell.run_cell(cell, store_history=True)
"""


def code_of(path):
    cells = json.loads(path.read_bytes())["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def said(cells, where, library):
    """Runs cells one by one, carrying on after an error as a student might."""
    where.mkdir(parents=True, exist_ok=True)
    return subprocess.check_output(
        [sys.executable, "-c", SHELL],
        input=json.dumps(cells),
        cwd=where,
        env=os.environ | {"PYTHONPATH": str(library), "PYTHONUTF8": "1"},
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def test_it_finds_its_own_files_beside_another_assignments(course, home, tmp_path):
    hand_out(course, home)
    (desktop := tmp_path / "desktop").mkdir()
    shutil.copy(ROOT / "assignments/a2_l2/a2_l2.checks", desktop / "toy.checks")
    printed = said([*code_of(home / TOY)[:2], *RIGHT, "open('mine', 'x')"], desktop, home)
    assert "✓ scale" in printed
    assert (desktop / "mine").exists()  # It has no data, so it works where it is.

    reads = [code_of(home / "assignments/plain/plain.ipynb")[0], "print(*open('numbers.txt'))"]
    numbers = (course.source("plain") / "numbers.txt").read_text(encoding="utf-8").split()
    assert said(reads, desktop, home).split()[-len(numbers) :] == numbers
    (desktop / "numbers.txt").write_text("edited", encoding="utf-8")
    assert said(reads, desktop, home) == "edited\n"


def test_it_takes_later_checks_and_refuses_earlier_ones(course, home, tmp_path):
    hand_out(course, home)
    behind, early = shutil.copytree(home, tmp_path / "behind"), code_of(home / TOY)[:2]
    checks = course.source("toy") / "hidden_checks.py"
    text = checks.read_text(encoding="utf-8")
    checks.write_text(text.replace("Multiplies every", "Now scales each"), encoding="utf-8")
    hand_out(course, home)

    desktop = shutil.copytree(behind / "assignments/toy", tmp_path / "desktop")
    printed = said([*early, *RIGHT], desktop, home)
    assert "was corrected" in printed
    assert "Now scales each" in printed

    printed = said([*code_of(home / TOY)[:2], *RIGHT], desktop, behind)
    assert "from different handouts. Take in the latest" in printed
    assert "✓" not in printed

    shutil.copy(behind / "originals.zip", home)
    again = [sys.executable, "-m", "goodfit.handout"]
    assert b"Is this the latest handout?" in subprocess.check_output(again, cwd=home)


def test_one_from_the_repository_is_known_by_its_cells(tmp_path):
    set_up, stub, check, *_ = code_of(ROOT / "assignments/a2_l2/a2_l2.ipynb")
    assert "l2_penalty is still to do" in said([set_up, stub, check], tmp_path, ROOT)
    stranger = ["from goodfit import check", stub, check]
    assert "Keep it beside the notebook" in said(stranger, tmp_path, ROOT)


def test_the_set_up_cell_and_any_check_tell_the_assignments_apart():
    pairs = []
    for path in ROOT.glob("assignments/*/*.ipynb"):
        set_up, *cells = code_of(path)
        pairs += [(set_up, cell) for cell in cells if cell.startswith("check(")]
    assert len(set(pairs)) == len(pairs) > 0


def test_the_first_cell_changes_no_mark_whatever_is_done_to_it(course, home):
    hand_out(course, home)
    first = code_of(home / TOY)[0]
    assert without_first_cell(first.replace("MyDrive", "MyDrive/Year 2") + "\n") == ""
    helper = "def times(a, b):\n    return a * b"
    answer = "def scale(W, factor):\n    return times(W, factor)"
    versions = {
        "written_in": f"{first}\n\n{helper}",
        "edited": first.replace('drive")', 'drive", force_remount=True)') + f"\n{helper}",
        "no_drive": f"!unzip -oq week1.zip\n%run /content/goodfit-course/colab.py\n{helper}",
    }
    for student, source in versions.items():
        notebook = solved(course, "toy", scale=answer)
        notebook["cells"].insert(1, code(source))
        submit(course, student, "toy", notebook)
    submit(course, "model", "toy", solved(course, "toy"))
    submit(course, "untouched", "toy", (home / TOY).read_bytes())
    submit(course, "blank", "toy", blank(course, "toy"))
    run(course.root, "goodfit", "grade", "toy")
    for student in versions:
        assert marks(course, student, "toy") == marks(course, "model", "toy")
    graded = [course.autograded(s, "toy") / "toy.ipynb" for s in ("untouched", "blank")]
    assert code_of(graded[0]) == code_of(graded[1])
