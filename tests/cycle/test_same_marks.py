"""`goodfit grade`, `nbgrader autograde` and Formgrader's button are one grader."""

import json
import shutil

import pytest

from goodfit_teach.store.course import Course
from tests.classes import blank, cell, marks, result, solved, submit
from tests.cycle.commands import goodfit_lab, press, run

NORMAL = "def mask(n, keep_prob, rng):\n    return rng.normal(size=n) < keep_prob"
EXITS = "import os\ndef slope(f, x):\n    os._exit(0)"
TOTALS = {
    "right": 10,
    "blank": 0,
    "normal": 7,
    "exits": 8,
    "renamed": 10,
    "json": 10,
    "pasted": 10,
    "killed": 10,
    "truncated": None,
}


def submit_messy_class(course):
    right, pasted = solved(course, "toy"), solved(course, "toy")
    pasted["cells"].append(cell(pasted, "check_scale"))
    submit(course, "right", "toy", right)
    submit(course, "blank", "toy", blank(course, "toy"))
    submit(course, "normal", "toy", solved(course, "toy", mask=NORMAL))
    submit(course, "exits", "toy", solved(course, "toy", slope=EXITS))
    submit(course, "renamed", "toy", right, "Copy of toy (1).ipynb")
    submit(course, "json", "toy", right, "toy.ipynb.json")
    submit(course, "pasted", "toy", pasted)
    submit(course, "truncated", "toy", json.dumps(right).encode()[:500])
    # What a killed run leaves behind, which stock nbgrader takes for finished.
    submit(course, "killed", "toy", right)
    shutil.copytree(course.submitted("killed", "toy"), course.autograded("killed", "toy"))


def outcome(course):
    return {s: (result(course, s, "toy").status, marks(course, s, "toy")) for s in TOTALS}


def pages(course):
    return {s: (course.feedback(s, "toy") / "toy.html").read_bytes() for s in TOTALS}


@pytest.mark.sweep
def test_three_ways_give_the_same_marks_and_feedback(course, tmp_path):
    submit_messy_class(course)
    by_command, by_button = (
        Course.open(shutil.copytree(course.root, tmp_path / name)) for name in ("command", "button")
    )
    run(course.root, "goodfit", "grade", "toy")
    run(course.root, "goodfit", "feedback", "toy")
    expected = outcome(course)
    for student, (status, scores) in expected.items():
        assert (sum(scores.values()) if status == "graded" else None) == TOTALS[student], student

    assert "truncated" in run(by_command.root, "nbgrader", "autograde", "toy")
    run(by_command.root, "nbgrader", "generate_feedback", "toy")
    assert outcome(by_command) == expected
    assert pages(by_command) == pages(course)

    with goodfit_lab(by_button.root) as (lab, page):
        page.goto(lab.url("formgrader/manage_submissions/toy"))
        for student in TOTALS:
            press(page, student, "autograde")
        assert "needs autograding" not in page.inner_text("#main-table")
        page.goto(lab.url("formgrader/manage_assignments"))
        press(page, "toy", "generate-feedback")
    assert outcome(by_button) == expected
    assert pages(by_button) == pages(course)
