"""Goh's result, and each conclusion of the lecture on seeds other than those it shows."""

import numpy as np
import pytest

from goodfit.optimizers import SCHEDULES
from goodfit.widgets.momentum_and_decay import Ravine, steps_to_arrive
from tests.lectures.lecture import run

pytestmark = pytest.mark.sweep

LECTURE = "13_momentum_and_decay"


def descend(**changes):
    """The distances in the widget, for any setting, whether its sliders offer it or not."""
    return Ravine.compute(**Ravine().start | changes).distance


def test_goh_momentum_takes_93_steps_where_plain_descent_takes_691():
    found = run(LECTURE, "kappa = 100")["found"]
    assert found["plain"] == (691, pytest.approx(99 / 101))
    assert found["momentum"] == (93, pytest.approx(9 / 11, rel=2e-3))


@pytest.mark.parametrize("kappa", [4, 25, 100])
def test_goh_the_rates_are_the_best_there_are_and_our_optimizer_reaches_them(kappa):
    root = np.sqrt(kappa)
    plain, fast = (kappa - 1) / (kappa + 1), (root - 1) / (root + 1)
    lr, beta, h = np.ix_(np.linspace(0, 4 / kappa, 801), np.linspace(0, 1, 101), [1, kappa])
    half = (1 + beta - lr * h) / 2
    factor = np.abs(np.abs(half) + np.emath.sqrt(half**2 - beta)).max(axis=2)  # the larger root
    assert plain - 1e-9 <= factor[:, 0].min() < plain + 0.01
    assert fast - 1e-9 <= factor.min() < fast + 0.02
    for lr, beta, expected in [(2 / (kappa + 1), 0, plain), (4 / (root + 1) ** 2, fast**2, fast)]:
        distance = descend(lr=lr, beta=beta, kappa=kappa)
        assert np.sqrt(distance[-1] / distance[-3]) == pytest.approx(expected, rel=0.01)


def test_the_widgets_folded_answers():
    widget = Ravine()

    def final(preset, **changes):
        return widget.result(**widget.presets[preset] | changes).distance[-20:].mean()

    assert steps_to_arrive(widget.result().distance) == 89
    assert steps_to_arrive(widget.result(turned=True).distance) == 89
    assert steps_to_arrive(widget.result(lr=0.1, beta=0.5).distance) == 19
    assert widget.result(lr=0.085).distance[-1] > 10 > widget.result(lr=0.08).distance[-1] > 0.2
    assert final("Too much momentum") > 0.001
    assert [name for name in SCHEDULES if final("Noisy", schedule=name) > 0.03] == ["constant"]
    noisy = final("Noisy"), final("Noisy", schedule="linear")
    assert noisy == pytest.approx((0.074, 0.024), abs=5e-4)
    assert (final("Adam"), final("Adam", turned=True)) == pytest.approx((0.002, 0.5), rel=0.25)


def test_noise_leaves_the_derived_variance_and_decay_shrinks_it():
    def mean_square(schedule):
        setting = {"lr": 0.1, "kappa": 1, "noise": 1, "schedule": schedule}
        paths = [Ravine.compute(**Ravine().start | setting, seed=s).path for s in range(100, 140)]
        return np.mean(np.square(paths)[:, -50:])

    assert mean_square("constant") == pytest.approx(0.1 / 2, rel=0.2)
    assert mean_square("linear") < mean_square("constant") / 2


def test_momentum_ignores_a_turn():
    assert np.allclose(descend(beta=0.5), descend(beta=0.5, turned=True))


def test_a_falling_rate_travels_like_a_high_one_and_settles_like_a_low_one():
    runs = [run(LECTURE, "plans = {", seed_shift=shift)["paths"] for shift in range(100, 110)]
    high, low, falling = np.abs([[*paths.values()] for paths in runs]).mean(axis=0)
    assert max(high[20], falling[20]) < 1 < 3 < low[20]
    assert falling[-30:].mean() < high[-100:].mean() / 2


def test_the_schedules_drawn_are_those_of_the_library():
    for name, rates in run(LECTURE, "schedules = {")["schedules"].items():
        assert np.allclose(rates, [0.2 * SCHEDULES[name](epoch / 100) for epoch in range(100)])


def test_tuned_momentum_and_adam_beat_tuned_plain_descent_only_with_large_batches():
    losses = run(LECTURE, "def fit", "losses = {}", seed_shift=100)["losses"]
    assert all(0 < means.argmin() < len(means) - 1 for means in losses.values())
    best = {key: means.min() for key, means in losses.items()}
    assert 5 * max(best[500, "momentum"], best[500, "Adam"]) < best[500, "plain"]
    noisy = [loss for (batch_size, _), loss in best.items() if batch_size == 20]
    assert max(noisy) < 1.15 * min(noisy)


def test_decay_halves_the_training_loss_and_gains_little_on_dev():
    cell = run(LECTURE, "def fit", "ends, on_dev =", seed_shift=100)
    constant, linear = np.mean([*cell["ends"].values()], axis=1)
    assert linear.min() / constant.min() == pytest.approx(0.5, abs=0.12)
    assert linear[0] > constant[0] and all(0 < means.argmin() < 5 for means in (constant, linear))
    constant, linear = np.mean([*cell["on_dev"].values()], axis=1)
    assert linear.max() == pytest.approx(constant.max(), abs=5)


def test_every_optimizer_overfits_and_only_a_regularizer_helps():
    cell = run(LECTURE, "def fit", "setups = {", seed_shift=100)
    on_train, on_dev = (
        np.mean([*cell[s].values()], axis=1) for s in ("train_scores", "dev_scores")
    )
    assert on_train[:3].min() > 98 and (on_train - on_dev)[:3].min() > 50
    assert on_train[3] < 95 and on_dev[3] > on_dev[:3].max() + 10
    assert all(cell["chosen"][name] in rates[1:-1] for name, (_, rates) in cell["setups"].items())


def test_adams_beta1_is_momentum_and_decays_no_rate():
    moves = run(LECTURE, "moves = {}")["moves"]
    assert all(np.allclose(steps[:30], 0.1) for steps in moves.values())
    assert moves[0][30] == pytest.approx(-0.1) and (moves[0.9][30:35] > 0).all()
