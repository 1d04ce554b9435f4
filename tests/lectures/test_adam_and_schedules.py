"""Lecture 18: its conclusions on other seeds, Loshchilov and Hutter's, and its widget's answers."""

import numpy as np
import pytest

from goodfit.data import mnist1d
from goodfit.network import Network
from goodfit.optimizers import SGD, Adam
from goodfit.techniques import L2
from goodfit.training import train
from goodfit.widgets.adam_and_schedules import RATES, Race
from tests.lectures.lecture import run

pytestmark = pytest.mark.sweep

EASY, HARD = "shallow, ReLU", "deep, sigmoid"


@pytest.fixture(scope="module")
def lecture():
    adam = ["SHALLOW, DEEP = ", "range(1, 5001):", "def sweep", "on_dev, best_rate, on_test = "]
    decay = ["def mean_weight", "regularized, chosen = "]
    rates = ["def dead_share", "def range_test", "by_batch = {}", "def update_ratios"]
    return run("18_adam_and_schedules", *adam, *decay, *rates, seed_shift=100)


def trained(lr, **options):
    rng = np.random.default_rng(3)
    data, net = mnist1d(rng, train=500, dev=0, test=0), Network.random([40, 16, 10], rng)
    train(net, data, rng, 10, lr=lr, batch_size=50, **options)
    return net.theta


def distance(a, b):
    return np.linalg.norm(a - b) / np.linalg.norm(b)


def test_loshchilov_and_hutter_l2_is_weight_decay_for_sgd():
    """The first claim of arxiv.org/abs/1711.05101."""
    decaying = SGD(using=lambda W, dW, lr: (1 - lr * 0.05) * W - lr * dW)
    decayed = trained(0.1, optimizer=decaying)
    assert distance(trained(0.1, optimizer=SGD(), penalty=L2(0.05 * 500)), decayed) < 1e-12
    assert distance(trained(0.1, optimizer=SGD()), decayed) > 0.1


def test_loshchilov_and_hutter_no_l2_strength_is_weight_decay_for_adam():
    decayed = trained(0.01, optimizer=Adam(weight_decay=0.5))
    strengths = np.geomspace(0.01, 1000, 26)
    gaps = [distance(trained(0.01, optimizer=Adam(), penalty=L2(s)), decayed) for s in strengths]
    assert min(gaps) > 0.05 and 0 < np.argmin(gaps) < len(gaps) - 1


def test_only_adam_with_l2_spares_weights_with_large_gradients(lecture):
    def left(optimizer, noise, penalty):
        return lecture["mean_weight"](optimizer, noise, penalty)[-1]

    assert left(Adam(), 0.1, 0.5) < 0.02 and left(Adam(), 10, 0.5) > 0.75
    for noise in (0.1, 10):
        assert left(Adam(weight_decay=0.5), noise, 0) == pytest.approx(0.995**400, abs=0.02)
        assert left(SGD(), noise, 0.5) == pytest.approx(0.995**400, abs=0.1)


def test_both_kinds_of_decay_help_about_equally(lecture):
    alone, with_l2, adamw = map(np.mean, lecture["regularized"].values())
    assert min(with_l2, adamw) > alone + 2 and abs(with_l2 - adamw) < 2.5


def test_the_chosen_decays_lie_inside_their_grids_and_differ_hundredfold(lecture):
    _, with_l2, adamw = lecture["chosen"].values()
    assert with_l2 == (0.016, "λ = 10") and adamw == (0.016, "d = 0.5")


def test_uncorrected_steps_are_too_long(lecture):
    assert np.argmax(lecture["uncorrected"]) + 1 == 12
    assert max(lecture["uncorrected"]) == pytest.approx(6.6, abs=0.05)
    assert np.allclose(lecture["corrected"], 1)


def test_a_shared_rate_chooses_the_winner(lecture):
    for lr, winner in [(0.01, "Adam"), (0.1, "momentum"), (1, "plain SGD")]:
        column = lecture["rates"].index(lr)
        means = {n: lecture["on_dev"][EASY, n][:, column].mean() for n in lecture["optimizers"]}
        assert max(means, key=means.get) == winner


def test_tuned_optimizers_tie_unless_the_layers_gradients_differ_hugely(lecture):
    easy, hard = (
        [np.mean(lecture["on_test"][kind, name]) for name in lecture["optimizers"]]
        for kind in (EASY, HARD)
    )
    assert np.ptp(easy) < 4 and hard[2] > max(hard[:2]) + 10
    assert lecture["gradient_sizes"][-1] > 1000 * lecture["gradient_sizes"][0]


def test_a_warm_up_saves_units_at_a_high_rate_and_does_not_help_at_a_low_one(lecture):
    accuracy, dead = (
        {name: runs.mean(axis=0) for name, runs in lecture[part].items()}
        for part in ("accuracy", "dead")
    )
    high, warm = lecture["peaks"].index(0.08), "warm-up and cosine"
    assert dead["cosine"][high] > max(50, dead[warm][high] + 15)
    assert accuracy[warm][high] > accuracy["cosine"][high] + 5
    assert accuracy[warm][0] < accuracy["cosine"][0] < accuracy["constant"][0]
    assert np.ptp([means.max() for means in accuracy.values()]) < 5


def test_the_range_test_finds_the_best_rate_within_a_factor_of_ten(lecture):
    rates = np.geomspace(1e-4, 10, 200)
    for name, optimizer in lecture["optimizers"].items():
        losses = lecture["range_test"](optimizer, rates)
        assert 0.1 < rates[9 + losses.argmin()] / lecture["best_rate"][EASY, name] < 10
        assert min(losses[0], losses[-1]) > losses.min() + 0.3


def test_linear_scaling_holds_until_the_rate_is_too_high(lecture):
    small, middle, large = (runs.mean(axis=0) for runs in lecture["by_batch"].values())
    assert small[:3] == pytest.approx(middle[2:5], abs=3)  # four times the batch and the rate
    assert middle[:3] == pytest.approx(large[2:5], abs=3)
    assert large.max() < small.max() - 3
    for means in (middle, large):  # both fall furthest between the last two rates, 1.6 and 3.2
        assert means[-1] - means[-2] == np.diff(means).min() < 0


def test_update_ratios_show_the_frozen_layers(lecture):
    sgd, adam = lecture["update_ratios"](SGD(), 0.3), lecture["update_ratios"](Adam(), 0.01)
    assert sgd[-1] > 100 * sgd[0] and max(adam) < 5 * min(adam)


def test_the_widgets_answers():
    def losses(network):
        runs = [Race().result(sgd=lr, momentum=lr, adam=lr, network=network) for lr in RATES]
        return np.nan_to_num([[runner.losses[-1] for runner in row] for row in runs], nan=np.inf)

    easy = losses(EASY)
    assert easy[RATES.index(0.01)].argmin() == 2
    assert easy[RATES.index(0.3), 2] > 2.25 and easy[RATES.index(0.3), :2].max() < 1.5
    assert [RATES[i] for i in easy.argmin(axis=0)] == [1, 0.1, 0.01]
    assert easy.min(axis=0) == pytest.approx([0.7] * 3, abs=0.1)
    sgd, momentum, adam = losses(HARD).min(axis=0)
    assert min(sgd, momentum) > 2.2 and adam < 1.8
