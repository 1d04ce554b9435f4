"""The recipe's conclusions, on other seeds, and its widget's answers."""

import re

import numpy as np
import pytest

from goodfit.diagnostics.faults import FAULTS
from goodfit.widgets.recipe import NameTheFault
from tests.lectures.lecture import cells, run

pytestmark = pytest.mark.sweep

DATA = ("raw = fashion_mnist", "counts = np.bincount", "def fit(")


@pytest.fixture(scope="module")
def lecture():
    return run("21_recipe", *DATA, "commonest =", seed_shift=100)


def test_the_first_loss_and_one_batch_checks():
    found = run("21_recipe", *DATA, "a small last layer", "class FaultyReLU", seed_shift=100)
    last = {name: history.train_loss[-1] for name, history in found["one_batch"].items()}
    assert max(last["correct"], last["shuffled labels"]) < 0.01
    assert last["wrong backward pass"] > 10 * last["correct"]
    net = run("21_recipe", *DATA, "a small last layer", seed_shift=100)["net"]
    assert net.loss(*found["data"].train) == pytest.approx(np.log(10), abs=0.01)


def test_penalties_help_a_little_and_shifts_hurt(lecture):
    fit, dev = lecture["fit"], lecture["data"].dev
    remedies = {
        "none": (0.05, {}),
        "L2": (0.15, {"penalty": lecture["L2"](12)}),
        "dropout": (0.05, {"dropout": lecture["Dropout"](0.8)}),
        "shifts": (0.05, {"augment": lecture["RandomShift"](1)}),
    }
    accuracy, loss = {}, {}
    for name, (lr, options) in remedies.items():
        nets = [fit([128], lr, seed, **options) for seed in (1, 2)]
        accuracy[name] = np.mean([net.accuracy(*dev) for net in nets])
        loss[name] = np.mean([net.loss(*dev) for net in nets])
    assert max(loss["L2"], loss["dropout"]) < loss["none"]
    assert abs(accuracy["L2"] - accuracy["none"]) < 0.015
    assert accuracy["shifts"] < accuracy["none"] - 0.005
    assert 0.01 < accuracy["L2"] - lecture["linear"].accuracy(*dev) < 0.05


def test_errors_gather_among_tops_and_more_data_would_help(lecture):
    fit, data = lecture["fit"], lecture["data"]
    net = fit([128], 0.08, penalty=lecture["L2"](12))
    wrong = net.predict(data.dev.X) != data.dev.y
    tops = np.isin(data.dev.y, [0, 2, 4, 6]) & np.isin(net.predict(data.dev.X), [0, 2, 4, 6])
    assert tops[wrong].mean() > 0.5
    quarter = data._replace(train=lecture["Examples"](data.train.X[:1500], data.train.y[:1500]))
    fewer = fit([128], 0.08, on=quarter, penalty=lecture["L2"](12))
    assert net.accuracy(*data.dev) > fewer.accuracy(*data.dev) + 0.02


def test_the_healthy_and_the_sick_run(lecture):
    rng, data = np.random.default_rng(100), lecture["data"]
    for init, expected in [("he", []), (0.01, ["vanishing", "not learning"])]:
        net = lecture["Network"].random([196, *[64] * 5, 10], rng, init=init)
        report = lecture["examine"](net, data, rng, epochs=3, lr=0.01, batch_size=100)
        assert list(report.findings) == expected
    activations = report.run.before.activations
    assert activations[:-2] / activations[1:-1] == pytest.approx(18, rel=0.3)


def test_the_checklists_snippet_examines_a_readers_own_network(lecture):
    checklist = cells("21_recipe", "markdown")[-1].source
    (snippet,) = re.findall(r"(?s)```python\n(.*?)```", checklist)
    (X_train, y_train), (X_dev, y_dev), _ = lecture["data"]
    own = {"X_train": X_train[:1000], "y_train": y_train[:1000], "X_dev": X_dev, "y_dev": y_dev}
    rng = np.random.default_rng(100)
    own["net"] = lecture["Network"].random([196, 32, 32, 32, 32, 10], rng, init=0.01)
    *setup, last_line = snippet.splitlines()
    exec("\n".join(setup), own)
    assert "vanishing" in eval(last_line, own).findings


@pytest.mark.parametrize("series", [1, 37])
def test_nine_cases_hold_each_fault_and_show_the_signs_in_the_answers(series):
    guesses = [NameTheFault().result(series=series, case=case) for case in range(1, 10)]
    runs = {guess.fault: guess.run for guess in guesses}
    assert set(runs) == set(FAULTS)
    first = {fault: each.before.activations for fault, each in runs.items()}
    assert first["inputs not scaled"].min() > 10
    assert first["weights too large"][0] < 10 and all(np.diff(first["weights too large"]) > 0)
    assert all(np.diff(first["weights too small"]) < 0)
    for fault in ("rate too high", "rate too low"):
        assert first[fault].min() > 0.1 and first[fault].max() < 3
    assert runs["rate too low"].after.activations == pytest.approx(first["rate too low"], rel=0.3)
    assert runs["labels shuffled"].history.dev_accuracy[-1] < 0.2
    assert runs["dev set not scaled"].history.dev_loss[0] > 10
    few = runs["too few examples"].history
    assert few.train_accuracy[-1] > 0.97 and few.dev_accuracy[-1] < 0.8


def test_only_a_right_diagnosis_or_giving_up_reveals_the_fault():
    widget = NameTheFault()
    widget.png()
    guess = widget.result()
    for diagnosis in widget.controls["diagnosis"].values:
        caption = widget.draw(guess._replace(diagnosis=diagnosis))
        assert (guess.fault in caption) == (diagnosis in (guess.fault, "show the answer"))
        assert caption.startswith("Right") == (diagnosis == guess.fault)
