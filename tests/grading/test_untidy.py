"""Untidy but honest notebooks, which a fair instructor would give every mark."""

import json
import re
import shutil

import nbformat
import pytest
from nbgrader.nbgraderformat import MetadataValidator

from goodfit_teach.authoring.build import build
from goodfit_teach.grading.run import grade
from goodfit_teach.store.course import Course
from tests.classes import blank, cell, code, edit_master, result, solved, submit
from tests.grading import edits

pytestmark = pytest.mark.xdist_group("untidy")


def functions(notebook):
    return [c for c in edits.answers(notebook) if c["source"].startswith("def")]


def merge(notebook, released):
    """Empties the functions' cells, and returns what they held."""
    together = "\n\n".join(c["source"] for c in functions(notebook))
    for filled, stub in zip(functions(notebook), functions(released), strict=True):
        filled["source"] = stub["source"]
    return together


def merged_into_the_first(notebook, released):
    functions(notebook)[0]["source"] = merge(notebook, released)


def merged_into_the_last(notebook, released):
    functions(notebook)[-1]["source"] = merge(notebook, released)


def merged_into_a_new_cell(notebook, released):
    notebook["cells"].append(code("import math\n" + merge(notebook, released) + "\nprint(1)"))


def merged_into_the_setup(notebook, released):
    cell(notebook, "setup")["source"] += "\n" + merge(notebook, released)


def swapped(notebook, released):
    first, second = functions(notebook)[:2]
    first["source"], second["source"] = second["source"], first["source"]


def helpers_at_the_end(notebook, released):
    for answer in functions(notebook):
        name = re.match(r"def (\w+)", answer["source"])[1]
        notebook["cells"].append(code(answer["source"].replace("def ", "def my_", 1)))
        answer["source"] = f"def {name}(*args):\n    return my_{name}(*args)"


def failing_test_above(notebook, released):
    for answer in functions(notebook):
        answer["source"] = "import not_installed\nassert False\n" + answer["source"]


def call_below_that_cannot_be_compiled(notebook, released):
    for answer in functions(notebook):
        answer["source"] += "\nprint(end='', end='')"


def pasted_from_the_web(notebook, released):
    for answer in functions(notebook):
        answer["source"] = answer["source"].replace("    ", "\N{NO-BREAK SPACE}" * 4)


def names_reused_at_the_end(notebook, released):
    first = functions(notebook)[0]
    first["source"] = first["source"].replace("return", "abs(1)\n    return")
    notebook["cells"].append(code("abs = scale = 0\ndel np"))


def written_as_a_comment(notebook, released):
    question = notebook["cells"][-1]
    question["source"] = released["cells"][-1]["source"]
    notebook["cells"].append(code("# My words."))


UNTIDY = [
    merged_into_the_first,
    merged_into_the_last,
    merged_into_a_new_cell,
    merged_into_the_setup,
    swapped,
    helpers_at_the_end,
    failing_test_above,
    call_below_that_cannot_be_compiled,
    pasted_from_the_web,
    names_reused_at_the_end,
    written_as_a_comment,
]


@pytest.fixture(scope="module", params=["toy", "plain"])
def graded(request, built_course, tmp_path_factory):
    root = shutil.copytree(built_course.root, tmp_path_factory.mktemp("untidy") / "course")
    course, assignment = Course.open(root), request.param
    for edit in UNTIDY:
        edit(notebook := solved(course, assignment), blank(course, assignment))
        submit(course, edit.__name__, assignment, notebook)
    grade(course, assignment)
    return course, assignment


@pytest.mark.parametrize("student", [edit.__name__ for edit in UNTIDY])
def test_untidy_work_earns_every_mark_and_opens_in_formgrader(graded, student):
    course, assignment = graded
    for mark in result(course, student, assignment).marks:
        assert mark.earned == (None if mark.kind == "manual" else mark.points), mark
        assert mark.answer, mark
    saved = course.autograded(student, assignment) / f"{assignment}.ipynb"
    notebook = nbformat.from_dict(json.loads(saved.read_bytes()))
    MetadataValidator().validate_nb(notebook)
    nbformat.validate(notebook)


def test_an_answer_may_use_what_an_experiment_defines_or_imports(course):
    def lend(master):
        lent = "from operator import mul\nnever_run = 1\n"
        cell(master, "experiment")["source"] = lent + "def times(a, b):\n    return mul(a, b)"

    edit_master(course, "toy", lend)
    build(course, "toy")
    answer = "def scale(W, factor):\n    assert 'never_run' not in globals()\n"
    submit(course, "s", "toy", solved(course, "toy", scale=answer + "    return times(W, factor)"))
    grade(course, "toy")
    mark = result(course, "s", "toy").marks[0]
    assert mark.earned == mark.points, mark.findings
