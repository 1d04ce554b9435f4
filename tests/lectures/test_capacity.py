"""Each conclusion of the lecture on capacity, on seeds other than those it shows."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goodfit.widgets.capacity import DepthAndWidth, PolynomialFit
from goodfit.widgets.polynomials import DEGREES, GRID, SIZES, fit_waves
from goodfit.widgets.shared.panel import Panel
from tests.lectures.lecture import run

pytestmark = pytest.mark.sweep

LECTURE = "02_capacity"
SHIFTS = [100, 200]
FITS = ["349486", "def powers"]


def test_bishop_s_table_1_1():
    weights = run(LECTURE, *FITS)["weights"]
    assert weights[0].round(2).tolist() == [0.19]
    assert weights[1].round(2).tolist() == [0.82, -1.27]
    assert weights[3].round(2).tolist() == [0.31, 7.99, -25.43, 17.37]
    assert weights[9][:3].round(2).tolist() == [0.35, 232.37, -5321.83]
    # The targets have six decimals, which fixes the largest weights to about seven digits.
    rest = [48568.31, -231639.30, 640042.26, -1061800.52, 1042400.18, -557682.99, 125201.43]
    np.testing.assert_allclose(weights[9][3:], rest, rtol=1e-6)


@pytest.mark.parametrize("shift", SHIFTS)
def test_degree_3_beats_the_rigid_and_the_flexible(shift):
    found = run(LECTURE, *FITS, "train_rms, dev_rms", seed_shift=shift)
    train, dev = np.array(found["train_rms"]), np.array(found["dev_rms"])
    assert np.all(np.diff(train) < 0) and train[9] < 1e-6
    assert np.all((dev[3:9] > 0.3) & (dev[3:9] < 0.43)) and min(dev[[0, 1, 2, 9]]) > 0.55


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.sampled_from(SIZES), st.sampled_from(DEGREES), st.integers(0, 1000))
def test_the_widgets_fits_are_least_squares(m, degree, seed):
    x, (y,), fitted, curves = fit_waves(m, 0.3, 1, np.random.default_rng(seed))
    polynomial = np.polynomial.Polynomial.fit(x, y, degree)
    np.testing.assert_allclose(fitted[degree, 0], polynomial(x), atol=1e-6)
    np.testing.assert_allclose(curves[degree, 0], polynomial(GRID), atol=1e-6)


@pytest.mark.parametrize("sample", [1, *SHIFTS])
def test_overfitting_needs_both_noise_and_few_examples(sample):
    def dev_error(m, noise):
        return PolynomialFit.compute(14, m, noise, sample).dev_error

    assert dev_error(15, 0.3)[14] > 0.5 > 0.35 > dev_error(300, 0.3)[14]
    assert dev_error(15, 0)[14] < 0.001
    assert dev_error(15, 0.3).min() < (0.35 if sample == 1 else 0.4)


def test_the_answers_about_the_polynomials():
    widget = PolynomialFit()
    assert np.flatnonzero(widget.result().dev_error < 0.35).tolist() == list(range(3, 11))
    errors = np.array([widget.result(sample=sample).dev_error for sample in range(1, 11)])
    assert errors[:, 3].max() < 0.43 and errors[:, 14].min() > 0.9 and errors[:, 14].max() > 16
    assert min(m for m in SIZES if widget.result(m=m).dev_error[14] < 0.35) == 40


@pytest.mark.parametrize(
    ("kind", "preset"), [(PolynomialFit, "Overfit"), (DepthAndWidth, "1 × 64")]
)
def test_a_preset_leaves_the_data_sample_alone(kind, preset):
    panel = Panel(kind())
    panel.inputs["sample"].value = 4
    panel.buttons[preset].click()
    assert panel.setting == kind(sample=4, **kind.presets[preset]).start
    panel.close()


def test_each_weight_costs_what_the_formula_says_but_only_at_the_same_inputs():
    found = run(LECTURE, *FITS, "costs = {", seed_shift=100)
    train, same, other = np.array([*found["costs"].values()])
    np.testing.assert_allclose(train, 1 - found["qs"] / 20, atol=0.02)
    np.testing.assert_allclose(same, 1 + found["qs"] / 20, atol=0.04)
    np.testing.assert_allclose(other[:10], same[:10], atol=0.1)
    assert other[-1] > 3 * same[-1]


def test_lines_shatter_three_corners_but_not_four():
    found, rng = run(LECTURE, "labellings ="), np.random.default_rng(0)
    sides = found["points"] @ rng.normal(size=(2, 20_000)) + rng.normal(size=20_000) > 0
    assert np.unique(sides[:3], axis=1).shape[1] == 8
    assert found["labellings"][-1] not in np.unique(sides, axis=1).T.tolist()


def test_the_answers_about_depth_and_width():
    widget = DepthAndWidth()
    losses = [widget.result(width=width).dev_loss[-1] for width in (1, 8, 16)]
    assert losses == pytest.approx([0.42, 0.30, 0.27], abs=0.01)
    for sample in (1, 2, 3):
        runs = [widget.result(width=64, depth=depth, sample=sample) for depth in (1, 2, 3)]
        assert np.all(np.diff([design.train_loss[-1] for design in runs]) < 0)
        assert np.all(np.diff([design.dev_loss[-1] for design in runs]) > 0)


def test_depth_overfits_at_a_high_rate_and_far_less_at_its_best_rate():
    found = run(LECTURE, "def losses", seed_shift=100)
    means = np.mean([*found["designs"].values()], axis=2)  # (depths, rates, train or dev)
    train, dev = means[:, found["rates"].index(0.1)].T
    assert np.all(np.diff(train) < 0) and np.all(np.diff(dev) > 0) and dev[2] > 1.5 * dev[0]
    assert np.ptp(means[:, :, 1].min(axis=1)) < np.ptp(dev) / 4


def test_generalizing_is_not_being_robust():
    clean, noisy, moved = np.array([*run(LECTURE, "moved =", seed_shift=100)["accuracy"].values()])
    assert clean.min() > 92 and np.all(noisy < clean - 5) and moved.mean() < clean.mean() / 2


def test_the_dev_error_descends_twice_and_the_weights_peak_with_it():
    found = run(LECTURE, "W_out =", seed_shift=100)
    peak, dev = found["widths"].index(100), found["dev_error"].mean(axis=0)
    assert dev.argmax() == peak == found["size"].mean(axis=0).argmax()
    assert not found["train_error"][:, peak:].any()
    assert dev[-1] < dev[:peak].min() < dev[0] - 20
