"""Each conclusion of the lecture on dropout, on seeds other than those it shows."""

import numpy as np
import pytest
from scipy.stats import norm

from goodfit.widgets.dropout import ACTIVITY, DropoutGap, DropoutMasks, DropoutRescaling
from tests.lectures.lecture import run

pytestmark = pytest.mark.sweep

LECTURE = "06_dropout"
SHIFTS = [100, 200]


def test_tuned_dropout_gains_a_little_accuracy_and_a_lot_of_loss():
    cells = run(LECTURE, "def fit", "ranked =", seed_shift=100)
    without, dropped = (rows.mean(axis=0) for rows in cells["scores"].values())
    assert 0.01 < dropped[1] - without[1] < 0.08 and dropped[1] < dropped[0] - 0.2
    assert dropped[2] < 0.65 * without[2]
    rates, accuracy = cells["rates"], cells["dev_accuracy"]
    assert {cells["without"][0][1], cells["with_dropout"][0][1]} <= set(rates[1:-1])
    assert max(accuracy[0.5, lr] for lr in rates) < max(accuracy[1, lr] for lr in rates)


def test_dropout_delays_memorizing_but_does_not_prevent_it():
    runs = run(LECTURE, "histories = {}", seed_shift=100)["histories"].values()
    intact, thinned = (history.dev_accuracy for history in runs)
    assert np.argmax(intact) < np.argmax(thinned) and abs(max(intact) - max(thinned)) < 0.04
    assert intact[-1] < thinned[-1] < max(intact) - 0.03


@pytest.mark.parametrize("shift", SHIFTS)
def test_the_backward_pass_is_the_derivative_of_the_forward_pass(shift):
    cell = run(LECTURE, "4. make up", "d_thinned =", seed_shift=shift)
    assert np.array_equal(cell["dA"], cell["thinned"] / cell["A"])
    assert set(cell["dA"].ravel()) == {0, 2}


def test_a_connection_is_used_with_the_square_of_keep_prob():
    widget = DropoutMasks(step=40)
    widget.png()
    assert "50% of the connections" in widget.draw(widget.result(keep_prob=0.7))


def test_masks_change_at_each_step_unless_reseeded_and_are_off_at_test_time():
    widget = DropoutMasks(step=40)
    assert len(np.unique(widget.result(), axis=0)) > 35
    assert len(np.unique(widget.result(reseed=True), axis=0)) == 1
    assert widget.result(testing=True, keep_inputs=0.1).all()


@pytest.mark.parametrize("p", [0.2, 0.5, 0.8])
def test_rescaling_keeps_the_mean_and_adds_the_derived_variance(p):
    plain, rescaled = DropoutRescaling().result(keep_prob=p)
    assert (plain.means.mean(), rescaled.means.mean()) == pytest.approx((p, 1), abs=0.02)
    variance = (1 - p) / p * np.sum(ACTIVITY**2) / len(ACTIVITY) ** 2
    assert rescaled.means.var() == pytest.approx(variance, rel=0.1)


@pytest.mark.parametrize("shift", SHIFTS)
def test_srivastava_dropout_on_linear_regression_is_ridge_regression(shift):
    cell = run(LECTURE, "expected = 0", "fits = {", seed_shift=shift)
    assert cell["expected"] == pytest.approx(cell["ridge"], rel=1e-12)
    plain, dropped, ridge = cell["fits"].values()
    assert plain == pytest.approx([3, 0, 0, 0, 0])
    assert dropped == pytest.approx(ridge, abs=0.03)
    assert np.all((dropped[:3] > 0.5) & (dropped[:3] < 1.5))


def test_the_rescaling_widget_says_what_does_not_fit_in_it():
    widget = DropoutRescaling()
    widget.png()
    assert "An arrow marks" in widget.draw(widget.result(keep_prob=0.1))
    assert "100% of the masks" in widget.draw(widget.result(keep_prob=0.1, source="normal"))
    assert widget.draw(widget.result(keep_prob=0.8)).endswith("0.10 from mask to mask.")
    assert widget.draw(widget.result(keep_prob=0.75)).endswith("0.11 from mask to mask.")


def test_the_answers_to_the_gap_widget():
    widget = DropoutGap()
    runs = [widget.result(keep_prob=p) for p in (1.0, 0.9, 0.8, 0.7, 0.5)]
    dev = np.array([history.dev_accuracy[-1] for history in runs])
    gaps = [history.train_accuracy[-1] for history in runs] - dev
    assert dev.argmax() == 2 and (np.diff(gaps) < 0).all()
    assert [dev[0], dev[2], gaps[2]] == pytest.approx([0.53, 0.57, 0.21], abs=0.01)
    assert [runs[0].dev_loss[-1], runs[2].dev_loss[-1]] == pytest.approx([1.94, 1.19], abs=0.005)
    too_much = widget.result(**widget.presets["Too much"])
    assert 0.2 < too_much.dev_accuracy[-1] < 0.4 and too_much.train_accuracy[-1] < 0.4


def test_reseeding_is_worse_than_no_dropout_only_at_full_batch():
    means = run(LECTURE, "class Reseeded", "arms = {", seed_shift=100)["means"]
    assert means[300, "reseeded"] < min(means[300, "none"], means[300, "correct"]) - 1
    assert means[50, "reseeded"] > means[50, "none"] - 0.5


def test_only_dropout_makes_the_cost_rise():
    rises = run(LECTURE, "rises = {}", seed_shift=100)["rises"]
    assert rises[1] == 0 and rises[0.5] > 30


def test_a_normal_mask_keeps_phi_of_p():
    normal = run(LECTURE, "normal, uniform =", seed_shift=100)["normal"]
    kept = [np.mean(normal < p) for p in (0.5, 0.8)]
    assert kept == pytest.approx(norm.cdf([0.5, 0.8]), abs=0.002)
    assert np.round(kept, 2).tolist() == [0.69, 0.79]
    assert DropoutRescaling().result(source="normal")[1].means.mean() == pytest.approx(
        1.38, abs=0.01
    )


def test_masking_weights_silences_no_unit():
    silent = run(LECTURE, "silent = {}", seed_shift=100)["silent"]
    assert silent == pytest.approx({"weights": 0, "units": 0.5}, abs=0.05)
