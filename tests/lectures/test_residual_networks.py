"""Lecture 17: its conclusions on other seeds, He and colleagues', and its widget's answers."""

import numpy as np
import pytest

from goodfit.optimizers import Adam
from goodfit.training import train
from goodfit.widgets.residual_networks import DeepStack
from tests.lectures.lecture import run

pytestmark = pytest.mark.sweep


@pytest.fixture(scope="module")
def lecture():
    training = ["def plain_block", "def tuned", "def residual_block"]
    at_the_start = ["def gradient_sizes", "plain_sizes = ", "def slopes", "likeness = {}"]
    designs = ["def unnormalized", "passed, variances = ", "def post_norm_block", "moved = {}"]
    return run("17_residual_networks", *training, *at_the_start, *designs, seed_shift=100)


def test_he_and_colleagues_only_the_plain_network_trains_worse_when_deeper(lecture):
    """Section 4.1 of arxiv.org/abs/1512.03385, with dense layers on MNIST-1D."""
    plain, residual = lecture["plain"], lecture["residual"]
    assert plain[32]["train"].min() > plain[2]["train"].max() + 20
    assert plain[32]["test"].min() > plain[2]["test"].max() + 15
    assert abs(residual[32]["train"].mean() - residual[2]["train"].mean()) < 5
    assert residual[32]["train"].max() < plain[32]["train"].min() - 20


def test_networks_that_learn_have_their_best_rate_inside_the_grid(lecture):
    runs = [*lecture["plain"].values(), *lecture["residual"].values()]
    runs += lecture["compared"].values()
    assert {r["rate"] for r in runs if r["train"].mean() < 80} <= set(lecture["rates"][1:-1])


def test_the_plain_gradient_explodes_and_the_residual_one_grows_tenfold(lecture):
    assert 200 < np.mean(lecture["plain_sizes"], axis=0)[0] < 1500
    assert 5 < np.mean(lecture["residual_sizes"], axis=0)[0] < 20


def test_skips_keep_gradients_from_shattering(lecture):
    shallow, plain, residual = lecture["likeness"].values()
    assert shallow > 0.9 and abs(plain) < 0.2 and residual > 0.6


def test_the_variance_grows_as_predicted(lecture):
    last = {name: variances[-1] for name, variances in lecture["variances"].items()}
    assert last["no norm"] ** (1 / 32) == pytest.approx(2, rel=0.05)
    assert last["norm before"] == pytest.approx(33, rel=0.15)
    assert last["no norm, scaled"] == pytest.approx(np.e, rel=0.15)
    assert last["no norm, zero"] == lecture["variances"]["no norm, zero"][0]


def test_pre_norm_trains_best_and_small_branches_rescue_a_network_without_norm(lecture):
    error = {name: runs["train"].mean() for name, runs in lecture["compared"].items()}
    assert min(error, key=error.get) == "norm before"
    assert error["norm after"] > error["norm before"] + 15
    assert error["no norm"] > 85 and max(error["no norm, scaled"], error["no norm, zero"]) < 78


def test_one_last_norm_closes_the_gap_between_scaled_and_zero_branches(lecture):
    error = {name: runs["train"].mean() for name, runs in lecture["compared"].items()}
    assert abs(error["last norm, scaled"] - error["last norm, zero"]) < 4
    assert error["last norm, scaled"] < error["no norm, scaled"]


@pytest.mark.parametrize("lr", [0.003, 0.03, 0.1])
def test_adam_does_not_rescue_the_deep_plain_network(lecture, lr):
    rng, data = np.random.default_rng(100), lecture["data"]
    net = lecture["build"](lecture["plain_block"], 32, rng)
    options = {"batch_size": 100, "schedule": "cosine", "check_every": 6}
    train(net, data, rng, 6, lr=lr, optimizer=Adam(), **options)
    assert 100 * (1 - net.accuracy(*data.train)) > lecture["plain"][2]["train"].max() + 20


def test_a_branch_that_is_all_zeros_never_moves(lecture):
    assert lecture["moved"]["both at zero"] == 0 < lecture["moved"]["only the last at zero"]


def test_the_widgets_answers_without_skips():
    shallow = DeepStack().result()
    assert 1.5 < shallow.gradients[0] < 2.5 and 35 < shallow.errors[-1] < 45
    for lr in DeepStack.controls["lr"].values:
        deep = DeepStack().result(depth=32, lr=lr)
        assert 700 < deep.gradients[0] < 900 and deep.errors[-1] > 80
    cut = DeepStack().result(depth=32, norm="none", scale=0, lr=0.03)
    assert cut.gradients[0] == 0 and cut.errors[-1] > 85


def test_the_widgets_answers_with_skips():
    widget = DeepStack(depth=32, skips=True)
    before = widget.result()
    assert round(before.gradients[0]) == 12 and 33 < before.errors[-1] < 46
    assert widget.result(norm="after").errors[-1] > 75
    assert 44 < widget.result(norm="after", scale=0.1).errors[-1] < 56
    large, zero = (widget.result(norm="none", lr=0.03, scale=scale) for scale in (1, 0))
    assert 5e4 < large.gradients[0] < 2e5 and large.errors[-1] > 85
    assert np.allclose(zero.gradients, 1) and 44 < zero.errors[-1] < 56
