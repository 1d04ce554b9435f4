"""Each conclusion of the lecture on early stopping, on seeds other than those it shows."""

import numpy as np
import pytest

from goodfit.data import fashion_mnist
from goodfit.network import Network
from goodfit.techniques import EarlyStopping
from goodfit.training import train
from goodfit.widgets.early_stopping import Patience
from tests.lectures.lecture import run

pytestmark = pytest.mark.sweep

LECTURE = "11_early_stopping"


@pytest.mark.parametrize("shift", [100, 200])
def test_the_dev_loss_is_a_u_while_the_accuracy_stays_level(shift):
    history = run(LECTURE, "def start", "history = full_run", seed_shift=shift)["history"]
    assert 1.2 * min(history.dev_loss) < min(history.dev_loss[0], history.dev_loss[-1])
    best = np.argmin(history.dev_loss)
    assert abs(history.dev_accuracy[best] - history.dev_accuracy[-1]) < 0.04


def test_the_written_rule_is_the_librarys_and_more_patience_is_never_worse():
    cells = run(LECTURE, "def start", "net.restore(checkpoint)", "endings = {}", seed_shift=100)
    last, kept, loss = np.array(list(cells["endings"].values())).T
    assert list(last - kept) == list(cells["endings"])
    assert (np.diff(loss) <= 0).all() and loss[-1] < loss[0]
    assert cells["best"] == pytest.approx(cells["endings"][10][2])


def test_stopping_matches_a_tuned_fixed_run_sooner_and_from_any_rate():
    results = run(LECTURE, "def start", "def outcome", seed_shift=100)["results"]
    fixed, stopped = (runs.mean(axis=0).T for runs in results.values())
    dev_loss, loss, accuracy, epochs = range(4)
    assert 0 < fixed[dev_loss].argmin() < 4
    assert stopped[loss, 1:] == pytest.approx(fixed[loss].min(), rel=0.1)
    assert fixed[loss, -1] > 1.7 * fixed[loss].min()
    gain = stopped[accuracy] - fixed[accuracy]
    assert gain.min() > -3 and gain.max() < 2
    assert stopped[epochs, -2:].max() < 70


def test_stopping_costs_accuracy_on_signals_and_gains_it_with_wrong_labels():
    accuracies = run(LECTURE, "def whole_run", "accuracies = {}", seed_shift=100)["accuracies"]
    signals, noisy = (at_star - at_end for at_star, at_end in accuracies.values())
    assert signals < -1 and noisy > 8


def test_stopping_keeps_about_the_share_that_l2_keeps():
    shown = run(LECTURE, "by_stopping =")
    assert np.abs(shown["by_stopping"] - shown["by_penalty"]).max() < 0.25
    assert shown["by_stopping"][0] == pytest.approx(shown["by_penalty"][0], rel=0.01)


def test_the_matching_penalty_must_count_the_momentum():
    losses = run(LECTURE, "def start", "test_losses = {}", seed_shift=100)["test_losses"]
    neither, stopped, with_momentum, without = losses.values()
    assert with_momentum == pytest.approx(stopped, rel=0.15) and with_momentum < neither
    assert without > 1.5 * stopped


def test_watching_the_training_loss_keeps_an_overfitted_network():
    watched = run(LECTURE, "def start", "watched = {}", seed_shift=100)["watched"]
    assert watched["train_loss"] > 1.15 * watched["dev_loss"]


@pytest.mark.parametrize("patience, min_delta, every", [(1, 0, 1), (3, 0.02, 1), (2, 0, 5)])
def test_the_widget_stops_where_real_training_does(patience, min_delta, every):
    rng = np.random.default_rng(9)
    data = fashion_mnist(rng, train=500, dev=500)
    net, rule = Network.random([196, 64, 10], rng), EarlyStopping(patience, min_delta)
    real = train(
        net, data, rng, 100, lr=0.05, batch_size=50, early_stopping=rule, check_every=every
    )
    shown = Patience().result(patience=patience, min_delta=min_delta, every=every, sample=9)
    assert (shown.checks, shown.kept) == (real.epoch, real.best_epoch)


def test_the_answers_to_the_widget():
    widget = Patience()
    loss = widget.result().curves["dev_loss"]
    assert [widget.result(patience=p).kept for p in (6, 7)] == [12, loss.argmin()] == [12, 19]
    other = widget.result(patience=10, sample=2)
    assert other.kept < other.curves["dev_loss"].argmin()
    assert widget.result(**widget.presets["No way back"]).kept == 69
    assert loss[[69, 19]] == pytest.approx([0.82, 0.65], abs=0.005)
    assert [widget.result(patience=3, every=n).checks[-1] for n in (1, 10)] == [10, 49]
