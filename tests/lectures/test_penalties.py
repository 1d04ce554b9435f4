"""Each conclusion of the lecture on penalties, on seeds other than those it shows."""

import numpy as np
import pytest

from goodfit.widgets.penalties import TINY, PenaltyGeometry, PenaltyStrength
from tests.lectures.lecture import run

pytestmark = pytest.mark.sweep

LECTURE = "05_penalties"
SHIFTS = [100, 200]


@pytest.fixture(scope="module")
def signals():
    markers = ["def fit", "def search", "def compare", "scores = compare(dev", "noisy_scores ="]
    return run(LECTURE, *markers, seed_shift=100)


def test_without_a_penalty_the_dev_loss_dips_and_climbs():
    history = run(LECTURE, "def fit", "history = fit(seed=0", seed_shift=100)["history"]
    assert history.train_accuracy[-1] > history.dev_accuracy[-1] + 0.25
    assert 1.15 * min(history.dev_loss) < min(history.dev_loss[0], history.dev_loss[-1])


def test_the_search_reaches_past_the_best_rate_and_the_best_strength(signals):
    accuracy = signals["dev_accuracy"]
    lam, lr = max(accuracy, key=accuracy.get)
    assert lam in (3, 10) and lr in (0.1, 0.3)
    assert all(accuracy[lam, 1.0] < 30 for lam in signals["lams"])
    assert accuracy[30, 0.3] < accuracy[0, 0.3]


def test_l2_trades_training_accuracy_for_test_accuracy_and_loss(signals):
    without, penalized = (rows.mean(axis=0) for rows in signals["scores"].values())
    assert penalized[0] < without[0]
    assert 0.02 < penalized[1] - without[1] < 0.08
    assert penalized[2] < 0.7 * without[2]


def test_l2_gains_more_with_wrong_labels(signals):
    without, penalized = (rows.mean(axis=0) for rows in signals["noisy_scores"].values())
    assert penalized[1] - without[1] > 0.08


@pytest.mark.parametrize("shift", SHIFTS)
def test_l2_shrinks_l1_selects_and_the_elastic_net_shares(shift):
    markers = ["chance_of_1 =", "def logistic_weights", "fits = {", "twins = {}"]
    cells = run(LECTURE, *markers, seed_shift=shift)
    free, l2, l1 = (np.abs(weights) for weights in cells["fits"].values())
    assert np.linalg.norm(l2) < np.linalg.norm(free) / 2 and np.sum(l2 < 0.001) <= 1
    assert l1[:3].min() > 0.1 and np.mean(l1[3:] < 0.001) > 0.5
    alone, elastic = (np.abs(weights) for weights in cells["twins"].values())
    assert alone[:2].min() < alone[:2].max() / 100
    assert elastic[:2].min() > elastic[:2].max() / 2 and np.mean(elastic < 0.001) > 0.5


def test_each_l1_penalty_makes_its_own_target_sparse():
    sparse = run(LECTURE, "def sparsity", "strengths = {", seed_shift=100)["sparse"]
    none, weights, activity = (runs.mean(axis=0) for runs in sparse.values())
    assert weights[0] > 60 and max(none[0], activity[0]) < 10
    assert activity[1] > 75 and max(none[1], weights[1]) < 50
    assert np.ptp([none[2], weights[2], activity[2]]) < 2


def test_the_answers_to_the_geometry_widget():
    widget = PenaltyGeometry()
    answers = [widget.result(angle=angle) for angle in widget.controls["angle"].values]
    zeros = {kind: sum(0 in a[kind].best for a in answers) for kind in ("L1", "L2")}
    assert (len(answers), zeros) == (61, {"L1": 34, "L2": 1})
    assert widget.result(budget=1.45)["L1"].best[1] == 0 < widget.result(budget=1.5)["L1"].best[1]


@pytest.mark.parametrize("sample", SHIFTS)
def test_a_moderate_penalty_beats_none_and_too_much(sample):
    def fit(lam, kind="L2"):
        return list(PenaltyStrength.compute(lam, kind, sample))[-1]

    none, moderate, strong = fit(0), fit(0.5), fit(30)
    assert moderate.dev_loss[-1] < min(none.dev_loss[-1], strong.dev_loss[-1])
    assert none.train_loss[-1] < moderate.train_loss[-1] < strong.train_loss[-1]
    assert np.mean(fit(0.2, "L1").magnitudes < TINY) > 0.9 > np.mean(fit(0.2).magnitudes < TINY)


def test_the_answers_to_the_strength_widget():
    none, weak, enough, strong = (PenaltyStrength().result(lam=lam) for lam in (0, 0.1, 0.2, 30))
    assert weak.dev_loss[-1] > 0.35
    losses = [none.dev_loss[-1], enough.dev_loss[-1], enough.train_loss[-1]]
    assert losses == pytest.approx([1.16, 0.30, 0.08], abs=0.005)
    assert [none.dev_error, enough.dev_error] == pytest.approx([0.1, 0.1], abs=0.005)
    assert [strong.train_loss[-1], strong.dev_loss[-1]] == pytest.approx([0.69, 0.69], abs=0.03)
    sparse = PenaltyStrength().result(lam=0.2, kind="L1")
    tiny = [np.mean(fit.magnitudes < TINY) for fit in (enough, sparse)]
    assert tiny == pytest.approx([0.33, 0.96], abs=0.005)


def test_both_traps_show(capsys):
    variables = run(LECTURE, "right, wrong =", "setups = {")
    assert abs(variables["right"]) < 0.05 and variables["wrong"] < -20
    assert [line.split(": ")[1] for line in capsys.readouterr().out.splitlines()[-3:]] == [
        "quiet weight 0.6, noisy weight 0.6",
        "quiet weight 0.0, noisy weight 0.8",
        "quiet weight 0.6, noisy weight 0.6",
    ]
