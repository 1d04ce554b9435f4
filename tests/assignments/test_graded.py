"""The published notebooks, filled in and taken through the real grader."""

import shutil

import nbformat
import pytest
from nbclient import NotebookClient

from goodfit_teach.feedback.run import write_feedback
from goodfit_teach.grading.run import grade
from goodfit_teach.notebooks.master import Role
from tests.assignments.assignment import (
    ASSIGNMENTS,
    COURSE,
    copy_of_course,
    exercises,
    master_cells,
    right_answers,
)
from tests.assignments.leaks import hidden_inputs, leaks, readable
from tests.classes import marks, result, solved, submit

pytestmark = pytest.mark.sweep


def test_the_worked_solution_earns_every_automatic_mark(graded):
    found = graded.marks("worked")
    assert found.keys() == exercises(graded.assignment).keys()
    in_gradebook = marks(graded.course, "worked", graded.assignment)
    for mark in found.values():
        assert in_gradebook[mark.cell] == mark.earned == mark.points > 0


def test_the_blank_earns_nothing(graded):
    assert {mark.earned for mark in graded.marks("blank").values()} == {0}
    assert not any(marks(graded.course, "blank", graded.assignment).values())


def test_every_right_answer_earns_every_automatic_mark(graded):
    tried = {name for answers in graded.right.values() for name in answers.values()}
    assert tried == {name for each in right_answers(graded.assignment).values() for name in each}
    unfair = [
        (answers.get(function, function), mark.findings)
        for student, answers in graded.right.items()
        for function, mark in graded.marks(student).items()
        if mark.earned != mark.points or mark.findings
    ]
    assert unfair == []


def test_every_known_mistake_loses_marks_and_is_named(graded):
    assert graded.wrong
    missed = [
        (function, answers[function], mark.earned, mark.findings)
        for student, answers in graded.wrong.items()
        for function, mark in graded.marks(student).items()
        if function in answers
        and (mark.earned == mark.points or answers[function] not in named(mark))
    ]
    assert missed == []


def named(mark):
    return [finding.mistake for finding in mark.findings if finding.message]


def test_a_mistake_costs_nothing_in_the_functions_that_call_it(graded):
    charged_twice = [
        (function, answers, mark.findings)
        for student, answers in graded.wrong.items()
        for function, mark in graded.marks(student).items()
        if function not in answers and mark.earned != mark.points
    ]
    assert charged_twice == []


def test_feedback_gives_nothing_away_even_to_code_that_prints_its_arguments(graded):
    course, assignment = graded.course, graded.assignment
    write_feedback(course, assignment, ["blank", "talkative", "worked"])
    blank, talkative, worked = (
        course.feedback(student, assignment) / f"{assignment}.html"
        for student in ("blank", "talkative", "worked")
    )
    assert leaks(assignment, [blank]) == set()
    # This student handed in the model answers to the written questions.
    written = {f"the answer to {s.name}" for s in master_cells(assignment, Role.ANSWER) if s.prose}
    assert {what for _, what in leaks(assignment, [talkative])} <= written
    assert "Markingguide" not in readable(talkative) + readable(worked)
    assert "ValueError" in readable(talkative)
    page = readable(talkative)
    assert [digits for digits in hidden_inputs(assignment) if digits in page] == []
    # A page shows the student's own code, so here the search must find every reference.
    answers = {
        f"the answer to {s.name}" for s in master_cells(assignment, Role.ANSWER) if not s.prose
    }
    assert {what for _, what in leaks(assignment, [worked])} >= answers


NORMAL_MASK = """
def dropout_forward(A, keep_prob, rng, training=True):
    if not training:
        return A, np.ones_like(A)
    D = rng.normal(size=(A.shape[1], A.shape[0])).T
    D = (D < keep_prob).astype(int)
    return A * D / keep_prob, D
"""


def test_a_mask_from_a_normal_distribution_loses_marks_once_and_is_told_why(tmp_path):
    course = copy_of_course(tmp_path, "a3_dropout")
    notebook = solved(course, "a3_dropout", dropout_forward=NORMAL_MASK)
    submit(course, "student017", "a3_dropout", notebook)
    grade(course, "a3_dropout")
    found = result(course, "student017", "a3_dropout").marks
    [lost] = [mark for mark in found if mark.kind == "exercise" and mark.earned < mark.points]
    assert lost.title == "dropout_forward"
    assert lost.earned > 0
    [finding] = lost.findings
    assert "normal distribution" in finding.message


def test_run_all_on_a_blank_assignment_says_what_is_left_and_raises_nothing(tmp_path):
    # One kernel serves them all, emptied in between, since starting one is most of the time.
    cells = {}
    for assignment in ASSIGNMENTS:
        folder = shutil.copytree(COURSE.released(assignment), tmp_path / assignment)
        reset = nbformat.v4.new_code_cell(f"%reset -f\n__import__('os').chdir({str(folder)!r})")
        cells[assignment] = [reset, *nbformat.read(folder / f"{assignment}.ipynb", 4).cells]
    notebook = nbformat.v4.new_notebook()
    notebook.cells = [cell for each in cells.values() for cell in each]
    NotebookClient(notebook, kernel_name="python3", timeout=120).execute()

    for assignment, each in cells.items():
        printed = "".join(o.get("text", "") for cell in each for o in cell.get("outputs", []))
        for function in exercises(assignment):
            assert f"{function} is still to do" in printed
