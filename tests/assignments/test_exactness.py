"""Slips that could be made in any function cost marks in every function that forbids them."""

import numpy as np
import pytest

from goodfit_teach.autograder.suites import try_trusted
from goodfit_teach.spec import EXACT
from tests.assignments.assignment import ASSIGNMENTS, SEED, all_judged, exercises

EXACT_FUNCTIONS = [
    (assignment, name)
    for assignment in ASSIGNMENTS
    for name, exercise in exercises(assignment).items()
    if any(requirement.text == EXACT for requirement in exercise.requirements)
]
SLIPS = {
    "single precision": lambda numbers: numbers.astype(np.float32),
    "rounding": lambda numbers: numbers.round(7),
    "a factor near 1": lambda numbers: numbers / (1 + 1e-8),
}


def to_floats(slip, value):
    if isinstance(value, list | tuple):
        return type(value)(to_floats(slip, entry) for entry in value)
    return slip(np.asarray(value)) if np.asarray(value).dtype.kind == "f" else value


def returns_floats(judged):
    return judged.exercise.function not in ("early_stopping", "successive_halving")


@pytest.mark.parametrize("assignment", sorted({assignment for assignment, _ in EXACT_FUNCTIONS}))
def test_a_result_that_is_nearly_right_loses_marks(assignment):
    each = [all_judged(assignment, SEED)[name] for at, name in EXACT_FUNCTIONS if at == assignment]
    unnoticed = []
    for judged in filter(returns_floats, each):
        for name, slip in SLIPS.items():

            def answer(*args, slip=slip, right=judged.exercise.reference, **kwargs):
                return to_floats(slip, right(*args, **kwargs))

            suites = judged.public, judged.hidden
            if any(try_trusted(suite, answer).earned == suite.points for suite in suites):
                unnoticed.append((judged.exercise.function, name))
    assert unnoticed == []


@pytest.mark.parametrize(
    ("assignment", "function", "changes_nothing"),
    [
        ("a4_normalization", "standardize", lambda mean, std: not mean.any() and (std == 1).all()),
        ("a7_training", "shift_images", lambda dy, dx: dy == dx == 0),
        ("a7_training", "slide_signals", lambda shifts: not shifts.any()),
    ],
)
def test_a_view_of_the_argument_is_no_new_array(assignment, function, changes_nothing):
    judged = all_judged(assignment, SEED)[function]

    def answer(X, *others):
        return X[:] if changes_nothing(*others) else judged.exercise.reference(X, *others)

    for suite in (judged.public, judged.hidden):
        [failed] = try_trusted(suite, answer).failed
        assert suite.expectations[failed].what == "whether the result is a new array"


@pytest.mark.parametrize(
    ("function", "weights"),
    [
        ("init_he", lambda z, n_in, n_out: z.clip(-3, 3) * np.sqrt(2 / n_in)),
        ("init_he", lambda z, n_in, n_out: (z * np.sqrt(2 / n_in)).round(4)),
        ("init_he", lambda z, n_in, n_out: z * np.sqrt(2 / n_in / np.mean(z**2))),
        ("init_xavier", lambda z, n_in, n_out: z / np.sqrt((n_in + n_out) // 2)),
    ],
)
def test_weights_from_nearly_the_right_distribution_lose_marks(function, weights):
    def answer(sizes, rng):
        shapes = list(zip(sizes[1:], sizes[:-1], strict=True))
        drawn = [weights(rng.normal(size=shape), *shape[::-1]) for shape in shapes]
        return drawn, [np.zeros(n) for n in sizes[1:]]

    assert try_trusted(all_judged("a5_initialization", SEED)[function].hidden, answer).failed
