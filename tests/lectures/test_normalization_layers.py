"""Lecture 16: its conclusions on other seeds, Ioffe and Szegedy's, and its widget's answers."""

import numpy as np
import pytest

from goodfit.layers import BatchNorm, Dense, Sequential
from goodfit.widgets.normalization_layers import GUESSING, ScaleAndRate
from tests.lectures.lecture import run

pytestmark = pytest.mark.sweep

NAME = "16_normalization_layers"


def rerun(*cells):
    return run(NAME, "def build", *cells, seed_shift=100)


@pytest.fixture(scope="module")
def lecture():
    return rerun("on_dev, on_test = ", "easy = {}", "sizes, by_size = ", "class Jolt")


def at_rate(lecture, runs, lr):
    return np.array(runs)[:, lecture["rates"].index(lr)]


def test_the_derived_gradient_is_the_measured_one_and_the_librarys():
    found = run(NAME, "stages = ", "nudged = ")
    layer = BatchNorm(1)
    layer.forward(found["x"][:, None], training=True)
    assert found["dx"] == pytest.approx(found["measured"], abs=1e-6)
    assert found["dx"] == pytest.approx(layer.backward(found["dx_hat"][:, None])[:, 0], abs=1e-6)


@pytest.mark.parametrize("scale", [0.5, 7, 300])
def test_ioffe_and_szegedy_the_output_ignores_the_scale_of_the_weights(scale):
    """The three identities of section 3.3 of arxiv.org/abs/1502.03167."""
    A, W, dout = np.random.default_rng(1).standard_normal((3, 20, 20))

    def passes(weights):
        dense = Dense(weights, np.zeros(20))
        pair = Sequential(dense, BatchNorm(20))
        return pair.forward(A, training=True), pair.backward(dout), dense.W.grad

    (out, dA, dW), scaled = passes(W), passes(scale * W)
    for found, expected in zip(scaled, [out, dA, dW / scale], strict=True):
        assert found == pytest.approx(expected, abs=1e-4 * np.abs(expected).max())


@pytest.mark.parametrize("scale", [0.5, 1, 2])
def test_ioffe_and_szegedy_higher_rates_train(lecture, scale):
    assert at_rate(lecture, lecture["on_dev"]["plain", scale], 1).max() < 20
    assert at_rate(lecture, lecture["on_dev"]["batch norm", scale], 1).min() > 40


def test_batch_norm_forgives_the_first_weights(lecture):
    means = {key: np.mean(scores) for key, scores in lecture["on_test"].items()}
    assert np.ptp([means["batch norm", scale] for scale in (0.5, 1, 2)]) < 5
    assert all(means["batch norm", scale] > means["plain", scale] + 2 for scale in (0.5, 1, 2))
    assert means["plain", 2] < 22


def test_rates_below_the_grid_do_not_rescue_the_doubled_weights(lecture):
    for lr in (0.00003, 0.0001, 0.0003):
        assert lecture["score"](lecture["data"].dev, lr, 0, norm=None, scale=2) < 22


def test_it_changes_little_where_training_is_easy(lecture):
    assert abs(np.mean(lecture["easy"]["batch norm"]) - np.mean(lecture["easy"]["plain"])) < 3


def test_tiny_batches_turn_a_gain_into_a_loss(lecture):
    plain, normalized = (np.mean(runs, axis=1) for runs in lecture["by_size"].values())
    of_2, of_4, of_16, of_80 = normalized - plain
    assert of_2 < -12 and of_4 < -2 and of_16 > 0 and of_80 > 0


def test_high_rates_still_train_when_the_shift_is_put_back(lecture):
    assert at_rate(lecture, lecture["jolted"], 1).min() > 33


def test_weights_only_grow_without_decay_and_forget_their_start_with_it():
    lengths = rerun("lengths = {}")["lengths"]
    assert all((np.diff(lengths[0, scale]) > 0).all() for scale in (0.25, 1, 4))
    last = [lengths[20, scale][-1] for scale in (0.25, 1, 4)]
    assert max(last) < 1.15 * min(last)


def test_the_wrong_mode_hides_on_mixed_batches_and_fails_on_others():
    found = rerun("def tested")
    tested, mixed, by_label = found["tested"], found["mixed"], found["by_label"]
    right = tested(by_label, 100, False)
    assert right == tested(mixed, 4, False)
    assert abs(tested(mixed, 100, True) - right) < 4
    assert max(tested(mixed, 4, True), tested(by_label, 100, True)) < right - 15


def test_a_bias_before_batch_norm_never_moves():
    biases = rerun("largest bias")["net"].biases
    assert np.abs(biases[:2]).max() < 1e-12 and np.abs(biases[2]).max() > 0.1


def test_the_widgets_answers():
    widget = ScaleAndRate()
    (small, small_norm), (large, large_norm) = (widget.result(scale=s, lr=0.003) for s in (0.25, 4))
    assert small.first_sizes[-1] == pytest.approx(0.0003, rel=0.1)
    assert large.first_sizes[-1] == pytest.approx(5000, rel=0.1)
    assert [*small_norm.first_sizes, *large_norm.first_sizes] == pytest.approx([0.7] * 12, abs=0.05)
    assert small_norm.loss == pytest.approx(1.6, abs=0.1) and large_norm.loss > 2.2
    plain, normalized = widget.result(scale=1, lr=0.05)
    assert normalized.loss < plain.loss < 1.9
    plain, normalized = widget.result(scale=1, lr=0.5)
    assert not plain.loss < GUESSING - 0.05 and normalized.loss < 1.9
