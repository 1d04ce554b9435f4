"""Honest notebooks of the course's own assignments, which once lost the marks that they showed."""

import pytest

from goodfit_teach.autograder.run import autograde
from goodfit_teach.grading.run import grade
from tests.assignments.assignment import copy_of_course, master
from tests.classes import cell, code, result, solved, submit


def capstone_sizes_in_the_bench(notebook):
    bench = next(entry for entry in notebook["cells"] if entry["id"] == "bench")
    bench["source"] = "data = site\nSIZES = [2 * site.train.X.shape[1], 1]"
    answer = cell(notebook, "rescue")
    answer["source"] = answer["source"].replace("24, 1]", "*SIZES]")


def capstone_width_above_the_def(notebook):
    answer = cell(notebook, "rescue")
    answer["source"] = "n = site.train.X.shape[1]\n" + answer["source"].replace(" 24,", " 2 * n,")


def toy_cost_at_the_end(notebook):
    notebook["cells"].append(code("def cost(t):\n    return t**2"))


def extra_parameter_in_the_setup(notebook):
    setup, answer = cell(notebook, "setup"), cell(notebook, "cost_at")
    setup["source"] = setup["source"].replace("biases, lam):", "biases, lam, quiet=False):")
    answer["source"] = "from functools import partial\n" + answer["source"].replace(
        "return cost(", "return partial(cost, quiet=True)("
    )
    assert "quiet=True" in answer["source"]


@pytest.mark.parametrize(
    ("assignment", "edits"),
    [
        ("a8_capstone", [capstone_sizes_in_the_bench, capstone_width_above_the_def]),
        ("a6_gradient_check", [toy_cost_at_the_end, extra_parameter_in_the_setup]),
    ],
)
def test_they_earn_every_mark(assignment, edits, tmp_path):
    course = copy_of_course(tmp_path, assignment)
    for edit in edits:
        edit(notebook := solved(course, assignment))
        submit(course, edit.__name__, assignment, notebook)
    grade(course, assignment)
    for edit in edits:
        found = result(course, edit.__name__, assignment)
        assert [m.title for m in found.marks if m.kind == "exercise" and m.earned != m.points] == []
        assert "as in the student's own kernel" in " ".join(found.repairs)


@pytest.mark.parametrize("seed", range(3))
def test_a_function_in_float32_loses_a_tenth_and_costs_its_callers_nothing(seed, tmp_path):
    course = copy_of_course(tmp_path, "a2_l2")
    answer = "def l2_gradient(W, lam, m):\n    return (lam / m * W).astype(np.float32)"
    path = submit(course, "s", "a2_l2", solved(course, "a2_l2", l2_gradient=answer))
    marks = autograde(master("a2_l2"), path.parent, seed).marks
    lost = [(m.title, m.earned) for m in marks if m.kind == "exercise" and m.earned != m.points]
    assert lost == [("l2_gradient", 2.7)]
