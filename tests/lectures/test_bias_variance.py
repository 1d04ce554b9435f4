"""Each conclusion of the lecture on bias and variance, on seeds other than those it shows."""

from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from goodfit.widgets.bias_variance import CASES, TOLERANCE, Decomposition, Diagnosis
from goodfit.widgets.polynomials import SIZES
from tests.lectures.lecture import run

pytestmark = pytest.mark.sweep

LECTURE = "03_bias_variance"
SHIFTS = [100, 200]


def test_the_best_cut_is_at_zero_and_has_the_bayes_error():
    found = run(LECTURE, "cuts =", seed_shift=100)
    assert found["error"].min() == pytest.approx(100 * NormalDist().cdf(-1), abs=0.3)
    assert abs(found["cuts"][found["error"].argmin()]) < 0.15


def test_the_four_cases():
    regions = [Diagnosis.compute(*case).verdict for case in CASES]
    assert regions == ["high variance", "high bias", "both", "good fit"]


def test_a_gap_is_large_only_beyond_the_tolerance():
    assert [Diagnosis.compute(bayes, 15, 17).verdict for bayes in (11, 12)] == [
        "high bias",
        "good fit",
    ]


@pytest.fixture(scope="module")
def diagnosis():
    widget = Diagnosis()
    widget.picture.paint()
    return widget


@pytest.mark.parametrize(
    ("errors", "words"),
    [
        ((1, 1, 20), "High variance"),
        ((1, 10, 20), "High bias and high variance"),
        ((1, 20, 20), "High bias:"),
        ((14, 17, 20), "A good fit"),
        ((16, 0, 16), "A good fit"),
        ((10, 0, 20), "variance to win is 10"),
        ((16, 0, 5), "Suspect a leak"),
        ((1, 20, 5), "easier"),
    ],
)
def test_the_answers_about_the_diagnosis(diagnosis, errors, words):
    assert words in diagnosis.draw(Diagnosis.compute(*errors))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.tuples(*[st.integers(0, 40)] * 3))
@example((16, 0, 16))
@example((10, 14, 11))
def test_the_diagnosis_never_promises_more_than_can_be_won(diagnosis, errors):
    bayes, train, dev = errors
    caption = diagnosis.draw(Diagnosis.compute(*errors))
    _, bias, _, variance, _ = (bar.get_height() for bar in diagnosis.bars)
    impossible = dev < max(bayes, train) - TOLERANCE
    assert ("no diagnosis" in caption) == impossible == (not diagnosis.dot.get_visible())
    assert min(bias, variance) >= 0
    assert bias + variance == (0 if impossible else max(dev - bayes, 0))
    assert ("High" in caption) == (max(bias, variance) > TOLERANCE)


@pytest.mark.parametrize("shift", SHIFTS)
def test_the_three_parts_add_up_to_the_error(shift):
    parts = np.array(
        [*run(LECTURE, "predictions = {}", "parts = {}", seed_shift=shift)["parts"].values()]
    )
    np.testing.assert_allclose(parts[:, :3].sum(axis=1), parts[:, 3], rtol=0.02)
    assert parts[0, 0] > 0.2 > 0.01 > parts[1:, 0].max() and np.all(np.diff(parts[:, 1]) > 0)


@pytest.mark.parametrize("draw", [1, *SHIFTS])
def test_more_data_lowers_the_variance_and_leaves_the_bias(draw):
    few, many = (Decomposition.compute(1, m, 0.3, draw) for m in (15, 300))
    for parts in (few, many):
        np.testing.assert_allclose(parts.measured, parts.levels[-1], rtol=0.06)
    (few_bias, few_variance), (bias, variance) = (np.diff(p.levels, axis=0) for p in (few, many))
    assert bias[1] == pytest.approx(few_bias[1], rel=0.1) and few_bias[12] < 0.001
    assert np.all(variance < few_variance / 5) and variance[12] < 0.02 < few_variance[12]
    assert many.levels[-1, 1] == pytest.approx(0.3, abs=0.02)


def test_sixty_examples_tame_degree_12():
    variances = {m: np.diff(Decomposition().result(m=m).levels[:, 12])[1] for m in SIZES}
    assert min(m for m in SIZES if variances[m] < 0.02) == 60
    assert (variances[15], variances[60]) == pytest.approx((0.48, 0.018), rel=0.02)


@pytest.fixture(scope="module")
def found():
    return run(LECTURE, "def errors", "moves = {", "networks = {", seed_shift=100)


def test_each_move_of_the_recipe_answers_the_diagnosis_before_it(found):
    *steps, data_alone = (runs.mean(axis=0) for runs in found["results"].values())
    bayes, tolerance = 4, 10
    faults = [(train - bayes > tolerance, dev - train > tolerance) for train, dev in steps]
    assert faults == [(True, True), (False, True), (False, True), (True, False), (False, False)]
    dev = np.array(steps)[:, 1]
    assert np.all(np.diff(dev) < 0) and dev[1] - dev[2] > 15 and dev[-1] < dev[0] / 4
    assert data_alone[0] > 40 and data_alone[1] - data_alone[0] < 4
    assert set(found["best_rate"].values()) <= set(found["rates"][1:-1])


def test_the_small_network_s_curves_meet_and_the_larger_one_s_keep_falling(found):
    (small_train, small_dev), (large_train, large_dev) = (
        runs.mean(axis=0).T for runs in found["curves"].values()
    )
    assert small_train[-1] > small_train[0] + 20 and small_dev[-1] < small_train[-1] + 3
    assert np.all(np.diff(large_dev) < -5) and large_dev[-1] > large_train[-1] + 5
    assert large_train[-1] > large_train[0] + 5
