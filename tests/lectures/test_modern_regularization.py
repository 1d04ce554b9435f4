"""The conclusions of the lecture on modern regularization, on other seeds, and its widget's."""

import numpy as np
import pytest

from goodfit.calibration import calibration_error
from goodfit.network import cross_entropy, softmax
from goodfit.widgets.modern_regularization import TEMPERATURES, EnsembleAndTemperature
from tests.lectures.lecture import run

pytestmark = pytest.mark.sweep

NAME = "20_modern_regularization"


@pytest.fixture(scope="module")
def lecture():
    markers = ["def fit(", "lr = best_rate()", "by_count = []", "def snapshots", "accuracy_of = {}"]
    markers += ["soft = {", "temperatures = np", "wrong_T ="]
    return run(NAME, *markers, seed_shift=100)


def test_predictions_can_be_averaged_across_runs_and_weights_only_within_one(lecture):
    assert np.mean(lecture["by_count"][-1]) > np.mean(lecture["by_count"][0]) + 5
    across, last, along = lecture["accuracy_of"].values()
    assert across < 0.3 and along > last + 0.03


def test_soft_targets_lower_the_loss_and_do_little_for_accuracy(lecture):
    accuracies, losses = lecture["accuracies"], lecture["test_losses"]
    for name in ("smoothing", "mixup"):
        assert max(losses[name]) < 0.8 * min(losses["one-hot"])
        assert np.mean(accuracies[name]) < np.mean(accuracies["one-hot"]) + 2


def test_guo_one_temperature_lowers_calibration_error_and_changes_no_prediction(lecture):
    y = lecture["y_test"]
    for net in lecture["members"]:  # chosen on the first one's dev logits, it suits them all
        Z = net.forward(lecture["X_test"])
        before, after = softmax(Z), softmax(Z / lecture["T"])
        assert np.array_equal(before.argmax(axis=1), after.argmax(axis=1))
        assert calibration_error(after, y, bins=15) < calibration_error(before, y, bins=15) / 4
    assert lecture["wrong_error"] > calibration_error(lecture["before"], y)


def test_a_temperature_lowers_the_loss_as_far_as_soft_targets_do(lecture):
    scaled = cross_entropy(lecture["Z_test"] / lecture["T"], lecture["y_test"])
    assert scaled < min(np.mean(losses) for losses in lecture["test_losses"].values())


def test_averaging_calibrated_members_makes_them_underconfident(lecture):
    members = [softmax(net.forward(lecture["X_test"]) / lecture["T"]) for net in lecture["members"]]
    P = np.mean(members, axis=0)
    assert P.max(axis=1).mean() < np.mean(P.argmax(axis=1) == lecture["y_test"]) - 0.05


def test_the_worked_calibration_error():
    confidence = np.repeat([0.95, 0.55], [60, 40])
    y = np.repeat([0, 1, 0, 1], [48, 12, 20, 20])
    assert calibration_error(np.column_stack([confidence, 1 - confidence]), y) == pytest.approx(
        0.11
    )
    assert calibration_error(np.eye(2), np.array([0, 0])) == 0.5  # a confidence of exactly 1


def test_a_higher_rate_fits_as_well_and_generalizes_better():
    by_rate = run(NAME, "def fit(", "by_rate = {}", seed_shift=100)["by_rate"]
    (low_train, low_test), (high_train, high_test) = by_rate.values()
    assert min(low_train + high_train) > 0.995 and min(high_test) > max(low_test)


def test_the_loss_peaks_at_the_interpolation_threshold_and_l2_flattens_it():
    measured = run(NAME, "noisy = ", seed_shift=100)["measured"]
    train_error, _, loss = measured[0].mean(axis=0).T
    assert abs(loss.argmax() - np.argmax(train_error < 0.5)) <= 1 and loss[-1] < 0.6 * loss.max()
    assert measured[2][:, :, 2].max() < 0.4 * loss.max()


def test_pretraining_helps():
    transfer = run(NAME, "def only", "def tuned", "transfer = {}", seed_shift=100)["transfer"]
    assert min(transfer["pretrained"]) > max(transfer["from scratch"]) + 0.08


def test_the_widgets_answers():
    widget = EnsembleAndTemperature()
    one, eight = (
        {T: widget.result(members=M, temperature=T) for T in TEMPERATURES} for M in (1, 8)
    )
    assert min(one, key=lambda T: one[T].error) == 4
    assert [one[1].error, one[4].error] == pytest.approx([0.35, 0.04], abs=0.006)
    assert {round(verdict.accuracies[-1], 2) for verdict in one.values()} == {0.43}
    assert one[10].confidence < 0.3 and eight[4].confidence < 0.3
    assert round(eight[1].accuracies[-1], 2) == 0.48 and eight[1].error < one[1].error / 3
    assert [one[1].confidence, eight[1].confidence] == pytest.approx([0.77, 0.57], abs=0.006)
    assert 1 < min(eight, key=lambda T: eight[T].error) < 2
