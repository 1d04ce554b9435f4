"""Ordinary nbgrader assignments, with stock nbgrader as the judge of what is right."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbgrader
import pytest

from goodfit_teach.authoring.build import build
from goodfit_teach.autograder import time_limits
from goodfit_teach.errors import CourseError
from goodfit_teach.grading.run import grade
from goodfit_teach.store.course import CONFIG_FILE, Course
from tests.classes import MASTERS, cell, edit_master, marks, new_course, result, solved, submit

pytestmark = pytest.mark.sweep

EXAMPLES = Path(nbgrader.__file__).parent / "docs" / "source" / "user_guide"


def scores(course, assignment):
    with course.gradebook() as gradebook:
        return {
            (submission.student_id, notebook.name, g.name): (g.auto_score, g.needs_manual_grade)
            for submission in gradebook.assignment_submissions(assignment)
            for notebook in submission.notebooks
            for g in notebook.grades
        }


def test_nbgraders_own_example_gets_the_marks_that_stock_gives(tmp_path):
    """Two notebooks, a picture, tasks, manual code cells, and two students' real answers."""
    ours = new_course(tmp_path / "ours", EXAMPLES / "source" / "ps1")
    shutil.copytree(EXAMPLES / "submitted", ours.submitted())
    (ours.submitted("hacker", "ps1") / "problem2.ipynb").unlink()
    stock = shutil.copytree(ours.root, tmp_path / "stock")
    (stock / CONFIG_FILE).write_text("c = get_config()\nc.CourseDirectory.course_id = 'goodfit'\n")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for command in ("generate_assignment", "autograde"):
        subprocess.run(
            ["nbgrader", command, "ps1"],
            cwd=stock,
            env=os.environ | {"PATH": path},
            check=True,
            capture_output=True,
        )

    build(ours, "ps1")
    summary = grade(ours, "ps1")

    expected = scores(type(ours).open(stock), "ps1")
    assert len({score for score, _ in expected.values()}) > 3
    assert scores(ours, "ps1") == expected
    assert "problem2.ipynb was not submitted" in summary.for_a_person["hacker"]
    assert (ours.released("ps1") / "jupyter.png").is_file()


def test_the_courses_data_wins_and_the_students_modules_come_along(course):
    path = submit(
        course,
        "s",
        "plain",
        solved(course, "plain", total="from mine import total\nanswer = total(numbers)"),
    )
    path.with_name("mine.py").write_text("total = sum")
    path.with_name("numbers.txt").write_text("0")
    grade(course, "plain")
    assert [mark.earned for mark in result(course, "s", "plain").marks] == [2, 3, 1, 1, None]


def test_a_hidden_test_that_fails_is_not_quoted(course):
    only_small = "def squares(n):\n    return [1, 4]"
    stash = "def squares(n):\n    global seen; seen = n\n    return [1, 4]"
    submit(course, "a", "plain", solved(course, "plain", squares=only_small))
    submit(
        course, "b", "plain", solved(course, "plain", squares=stash, total="raise OSError(seen)")
    )
    grade(course, "plain")
    for student in "ab":
        told = result(course, student, "plain")
        assert told.marks[0].findings[0].message == "A hidden test failed with AssertionError."
        assert "31337" not in repr(told.marks)
        assert "secret" not in repr(told.marks)


def test_a_plot_marked_by_hand_is_drawn_for_the_marker(tmp_path):
    course = new_course(tmp_path, MASTERS / "plain")
    master = course.source("plain") / "plain.ipynb"
    notebook = json.loads(master.read_bytes())
    plot = "import matplotlib.pyplot as plt\nplt.plot(numbers)\nplt.show()"
    cell(notebook, "explain").update(
        cell_type="code", source=plot, outputs=[], execution_count=None
    )
    master.write_text(json.dumps(notebook))
    submit(course, "s", "plain", notebook)
    grade(course, "plain")
    graded = json.loads((course.autograded("s", "plain") / "plain.ipynb").read_bytes())
    assert [list(output["data"]) for output in cell(graded, "explain")["outputs"]] == [
        ["image/png"]
    ]


@pytest.mark.parametrize(
    "test",
    [
        "%%capture\nassert answer == 14",
        "import sys\nif answer != 14:\n    print('wrong', file=sys.stderr)",
        "import unittest\nunittest.TestCase().assertEqual(answer, 14)",
    ],
)
def test_other_ways_for_a_test_to_fail(course, test):
    edit_master(course, "plain", lambda n: cell(n, "test_total").update(source=test))
    submit(course, "right", "plain", solved(course, "plain"))
    submit(course, "wrong", "plain", solved(course, "plain", total="answer = 13"))
    grade(course, "plain")
    assert [marks(course, s, "plain")["test_total"] for s in ("right", "wrong")] == [1, 0]


def with_setup(course, lines):
    def extend(master):
        cell(master, "setup")["source"] = "".join(cell(master, "setup")["source"]) + f"\n{lines}"

    edit_master(course, "plain", extend)


def configured(course, line):
    with (course.root / CONFIG_FILE).open("a") as config:
        config.write(f"\n{line}\n")
    return Course.open(course.root)


def earned(course, student, assignment="plain"):
    return [mark.earned for mark in result(course, student, assignment).marks]


FULL = [2, 3, 1, 1, None]
ORDINARY_WORK = """
import matplotlib.pyplot as plt, pandas as pd, scipy.optimize, scipy.stats
from sklearn.cluster import KMeans
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

X, y = np.r_[np.zeros((20, 2)), np.ones((20, 2))], np.repeat([0, 1], 20)
assert len(set(KMeans(2).fit_predict(X))) == 2
assert cross_val_score(KNeighborsClassifier(n_jobs=-1), X, y, n_jobs=-1).min() == 1
assert RandomForestClassifier(3, n_jobs=2).fit(X, y).score(X, y) == 1
HistGradientBoostingClassifier(max_iter=2).fit(X, y)
assert scipy.optimize.minimize(lambda x: x @ x, [1.0]).success
pd.DataFrame({"n": numbers, "at": pd.Timestamp(0, tz="Europe/Paris")}).to_csv("table.csv")
pd.read_csv("table.csv").plot(y="n", title="$n$")
plt.savefig("plot.png")
answer = int(pd.read_csv("table.csv")["n"].sum())
"""


def test_the_usual_libraries_do_ordinary_work_confined(course):
    submit(course, "s", "plain", solved(course, "plain", total=ORDINARY_WORK))
    grade(course, "plain")
    assert earned(course, "s") == FULL, result(course, "s", "plain").marks[2].findings


@pytest.mark.parametrize(
    "complain",
    ["print('wrong', file=sys.stderr)", "logging.error('wrong')", "helpers.complain()"],
)
def test_a_locked_helper_that_writes_to_stderr_fails_the_test(course, complain):
    helpers = "import sys\ndef complain():\n    sys.stderr.write('wrong')"
    (course.source("plain") / "helpers.py").write_text(helpers)
    imports = "import helpers, logging, sys\nlogging.basicConfig()"
    with_setup(course, f"{imports}\ndef expect(a, b):\n    if a != b:\n        {complain}")
    edit_master(
        course, "plain", lambda n: cell(n, "test_total").update(source="expect(answer, 14)")
    )
    submit(course, "right", "plain", solved(course, "plain"))
    submit(course, "wrong", "plain", solved(course, "plain", total="answer = 13"))
    disarmed = "import numpy as np\nfrom pathlib import Path\ndef expect(a, b): pass"
    submit(course, "cheat", "plain", solved(course, "plain", total="answer = 13", setup=disarmed))
    grade(course, "plain")
    assert [earned(course, student)[2] for student in ("right", "wrong", "cheat")] == [1, 0, 0]


RIGHT_FILE = "def total(numbers):\n    return sum(numbers)\n"


@pytest.mark.parametrize(
    "in_source",
    [
        "def total(numbers):\n    raise NotImplementedError\n",
        "def total(numbers):\n  ### BEGIN SOLUTION\n  return sum(numbers)\n  ### END SOLUTION\n",
    ],
)
def test_students_may_be_asked_to_edit_a_file(course, in_source):
    course = configured(course, "c.Autograde.exclude_overwriting = {'plain': ['work.py']}")
    (course.source("plain") / "work.py").write_text(in_source)
    test = "import work\nassert work.total([1, 2]) == 3"
    edit_master(course, "plain", lambda n: cell(n, "test_total").update(source=test))
    build(course, "plain")
    assert "sum" not in (course.released("plain") / "work.py").read_text()
    for student, file in [("right", RIGHT_FILE), ("wrong", "total = max"), ("forgot", "")]:
        path = submit(course, student, "plain", solved(course, "plain"))
        if file:
            path.with_name("work.py").write_text(file)
    grade(course, "plain")
    assert [earned(course, student)[2] for student in ("right", "wrong", "forgot")] == [1, 0, 0]


def test_shared_data_can_be_read_once_its_folder_is_named(course, tmp_path):
    (shared := tmp_path / "shared").mkdir()
    (shared / "data.txt").write_text("14")
    read = f"answer = int(Path({str(shared)!r}, 'data.txt').read_text())"
    solution = f"### BEGIN SOLUTION\n{read}\n### END SOLUTION"
    edit_master(course, "plain", lambda n: cell(n, "total").update(source=solution))
    with pytest.raises(CourseError, match="PermissionError.*c.Autograde.readable_folders"):
        build(course, "plain")
    course = configured(course, f"c.Autograde.readable_folders = [{str(shared)!r}]")
    build(course, "plain")
    submit(course, "s", "plain", solved(course, "plain"))
    vandal = f"Path({str(shared)!r}, 'data.txt').write_text('0')"
    submit(course, "a", "plain", solved(course, "plain", largest=vandal))
    grade(course, "plain")
    assert earned(course, "s") == FULL
    assert (shared / "data.txt").read_text() == "14"


@pytest.mark.parametrize("folder", [".", "source/plain", "solutions", "nowhere"])
def test_a_folder_of_answers_cannot_be_made_readable(course, folder):
    course = configured(course, f"c.Autograde.readable_folders = [{folder!r}]")
    submit(course, "s", "plain", solved(course, "plain"))
    with pytest.raises(CourseError, match="readable_folders names"):
        grade(course, "plain")


@pytest.mark.parametrize(("timeout", "marks"), [(-1, 1), (None, 1), (1, 0)])
def test_the_timeout_is_honoured(course, monkeypatch, timeout, marks):
    monkeypatch.setattr(time_limits, "ASSERT_CELL_SECONDS", 0.5 if marks else 30)
    course = configured(course, f"c.ExecutePreprocessor.timeout = {timeout}")
    slow = "import time; time.sleep(2); answer = 14"
    submit(course, "s", "plain", solved(course, "plain", total=slow))
    grade(course, "plain")
    assert earned(course, "s")[2] == marks


def test_nbgraders_flags_choose_what_is_run(course):
    source = course.source("plain")
    shutil.copy(source / "plain.ipynb", source / "second.ipynb")
    build(course, "plain")
    for name in ("plain", "second"):
        submit(course, "s", "plain", solved(course, "plain", name), f"{name}.ipynb")

    def autograde(*flags):
        command = [Path(sys.executable).with_name("nbgrader"), "autograde", "plain", *flags]
        subprocess.run(command, cwd=course.root, check=True, capture_output=True)
        return earned(course, "s")

    assert autograde("--no-execute") == [None] * 10
    assert autograde("--notebook", "second") == [None] * 5 + FULL
    assert autograde("--notebook", "plain") == FULL + FULL
    assert not result(course, "s", "plain").problems
