"""Each conclusion of the lecture on gradient flow, on seeds other than those it shows."""

import math

import numpy as np
import pytest

from goodfit.widgets.gradient_flow import CHAIN, SOLVED, Cliff, GradientFlow
from tests.lectures.lecture import run

pytestmark = pytest.mark.sweep

LECTURE = "08_gradient_flow"
SHIFTS = [100, 200]


def factor_per_layer(gain, activation, seed):
    gradients = GradientFlow.compute(gain, 50, activation, seed).gradients
    return (gradients[0] / gradients[-1]) ** (1 / 50)


def cliff_losses(**setting):
    return (Cliff().result(**setting).clip(-100, 100) ** CHAIN - 1) ** 2 / 2


def test_a_deep_sigmoid_network_stalls_at_every_rate_where_a_shallow_one_learns():
    cell = run(LECTURE, "histories = {}", "sigmoid_norms =", seed_shift=100)
    shallow, deep = np.reshape([h.train_loss[-1] for h in cell["histories"].values()], (2, -1))
    assert shallow.min() < 0.7 and shallow.max() < 2 and deep.min() > 2.28
    assert cell["sigmoid_norms"][-1] > 100_000 * cell["sigmoid_norms"][0]


def test_each_eigenvector_is_stretched_by_a_power_of_its_eigenvalue():
    cell = run(LECTURE, "circle =", "by_parts =")
    lengths = np.linalg.norm(cell["direct"] @ cell["V"], axis=0)
    assert lengths == pytest.approx([1.2**50, 0.8**50], rel=1e-6)
    assert np.allclose(cell["direct"], cell["by_parts"])


@pytest.mark.parametrize("shift", SHIFTS)
def test_depth_raises_the_gain_to_a_power(shift):
    for gain, size in run(LECTURE, "n, survives =", seed_shift=shift)["survives"].items():
        assert size ** (1 / 30) == pytest.approx(gain, rel=0.02)


@pytest.mark.parametrize("seed", SHIFTS)
def test_each_activation_has_its_own_factor(seed):
    assert factor_per_layer(1.1, "linear", seed) == pytest.approx(1.1, rel=0.03)
    assert factor_per_layer(1, "relu", seed) == pytest.approx(math.sqrt(0.5), rel=0.06)
    assert factor_per_layer(1, "sigmoid", seed) < 0.25 < 0.9 < factor_per_layer(1, "tanh", seed)
    assert max(factor_per_layer(gain, "sigmoid", seed) for gain in (2, 3, 4)) < 0.7


def test_the_folded_answers_name_the_gains_that_keep_the_gradient_in_the_band():
    def healthy(activation, depth):
        gains = GradientFlow.controls["gain"].values
        flows = {gain: GradientFlow.compute(gain, depth, activation) for gain in gains}
        return [gain for gain, flow in flows.items() if np.abs(np.log10(flow.gradients)).max() < 1]

    assert healthy("linear", 50) == [1, 1.05] and healthy("relu", 50) == [1.4, 1.45]
    assert healthy("linear", 10) == pytest.approx(np.arange(0.85, 1.26, 0.05))
    assert healthy("sigmoid", 50) == []
    assert GradientFlow.compute(4, 50, "sigmoid").gradients[0] < 1e-10


def test_no_setting_draws_a_point_outside_its_panel():
    widget = GradientFlow()
    for gain in (0.5, 4):
        for ax in widget.figure(widget.result(gain=gain, depth=50)).axes:
            low, high = ax.get_ylim()
            assert low < min(ax.lines[0].get_ydata()) and max(ax.lines[0].get_ydata()) < high


def test_only_clipping_gets_down_the_cliff_and_it_does_not_help_on_the_plateau():
    assert all(cliff_losses(lr=lr).min() > SOLVED for lr in Cliff.controls["lr"].values)
    assert cliff_losses(lr=0.01, max_norm=5)[6:].max() < SOLVED
    stuck = cliff_losses(lr=0.01, max_norm=5, start=0.5)
    assert stuck[-1] > 0.49 and np.array_equal(stuck, cliff_losses(lr=0.01, start=0.5))


def test_clipping_keeps_the_direction():
    cell = run(LECTURE, "gradient, c =")
    assert cell["clipped"] / 5 == pytest.approx(cell["gradient"] / cell["length"])


def test_the_right_gain_wins_and_clipping_rescues_only_an_explosion():
    scores = run(LECTURE, "def dev_accuracy", "scores = {}", seed_shift=100)["scores"]
    small, small_clipped, right, right_clipped, large, large_clipped = map(max, scores.values())
    assert max(small, small_clipped) < 13
    assert large + 5 < large_clipped < right - 2
    assert right > 32 and right_clipped == pytest.approx(right, abs=5)
    assert all(0 < means.argmax() < 5 for (gain, _), means in scores.items() if gain > 1)


@pytest.mark.parametrize("shift", SHIFTS)
def test_relu_at_gain_one_vanishes_in_every_layer_alike(shift):
    small, right = map(
        np.array, run(LECTURE, "relu_norms = {}", seed_shift=shift)["relu_norms"].values()
    )
    assert np.log10(right / small) == pytest.approx(6, abs=1)
    assert small.max() < 20 * small.min()
