"""The playground's code and challenges, and the lecture's conclusions on other seeds."""

import html
import re

import numpy as np
import pytest
from matplotlib.colors import to_rgba

from goodfit import plots
from goodfit.widgets.playground import CHALLENGES, DEEP, WIDE, Playground
from goodfit.widgets.shared.panel import Panel
from tests.lectures.lecture import cells, run

pytestmark = pytest.mark.sweep

LECTURE = "14_playground"
SOLUTIONS = {
    "1. Memorizer": [{"lam": 1}, {"patience": 30}],
    "2. Silence": [{"activation": "relu", "init": "he"}, {"activation": "tanh", "init": "xavier"}],
    "3. Explosion": [{"init": "he", "patience": 30}],
    "4. Crawl": [{"optimizer": "momentum 0.9"}, {"lr": 1}],
    "5. Jitter": [{"schedule": "linear"}, {"schedule": "exponential"}],
}


@pytest.fixture(scope="module")
def panel():
    panel = Panel(Playground(epochs=30, train=60))
    yield panel
    panel.close()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(12))
def test_the_code_on_show_reproduces_the_run_exactly(panel, seed):
    rng, controls = np.random.default_rng(seed), Playground.controls
    setting = {name: c.values[rng.integers(len(c.values))] for name, c in controls.items()}
    panel.choose(setting | {"epochs": 30, "train": min(setting["train"], 100)})
    variables = {}
    with np.errstate(all="ignore"):
        exec(html.unescape(re.sub("</?pre.*?>", "", panel.listing.value)), variables)
    np.testing.assert_array_equal(variables["net"].theta, panel.latest.net.theta)
    np.testing.assert_array_equal(variables["history"].dev_loss, panel.latest.history.dev_loss)
    if not panel.latest.history.diverged:
        assert f"Dev: loss {variables['net'].loss(*variables['data'].dev):.2f}" in panel.words
    assert not re.search(r"\b(nan|inf)\b", panel.words)


@pytest.mark.parametrize("name", [name for name in Playground.controls if name != "challenge"])
def test_every_control_changes_the_trained_weights(name):
    widget = Playground(epochs=30, train=60, lam=0.1, keep_prob=0.8, hidden=(8, 8), lr=1)
    other = next(v for v in Playground.controls[name].values if v != widget.start[name])
    assert not np.array_equal(widget.result().net.theta, widget.result(**{name: other}).net.theta)


def test_dropout_goes_after_the_widest_layers():
    for layers, expected in {1: [1, 1, 0.7, 1], 2: [1, 0.7, 0.7, 1], len(DEEP): 0.7}.items():
        frame = next(Playground().progress(hidden=WIDE, keep_prob=0.7, dropout_layers=layers))
        assert frame.recipe.options()["dropout"].keep_prob == expected


@pytest.mark.parametrize("name", CHALLENGES)
def test_a_challenge_starts_unsolved_and_its_solutions_work(panel, name):
    widget, start = panel.widget, Playground().setting(**Playground.presets[name])
    assert widget.draw(widget.result(**start)).endswith("Not yet.")
    for solution in SOLUTIONS[name]:
        assert widget.draw(widget.result(**start | solution)).endswith("Solved!"), solution
        assert widget.banner.get_bbox_patch().get_facecolor() == to_rgba(plots.GREEN)
    assert any(
        f"| {name} | {CHALLENGES[name].goal} |" in c.source for c in cells(LECTURE, "markdown")
    )


def test_silence_needs_both_remedies(panel):
    widget = panel.widget
    for half in [{"activation": "relu"}, {"init": "he"}]:
        assert widget.draw(widget.result(**Playground().preset("2. Silence") | half)).endswith(
            "Not yet."
        )


def test_a_run_that_breaks_a_challenges_rules_is_told_what_to_put_back(panel):
    widget = panel.widget
    easier = widget.preset("1. Memorizer") | {"hidden": (4,), "noise": 0}
    words = widget.draw(widget.result(**easier))
    assert "set noise to 0.3, layers to 32-32" in words and "Solved" not in words
    assert "does not count" in widget.banner.get_text()


def test_a_challenge_takes_no_remedy_over_from_the_last(panel):
    panel.choose({"lam": 1, "patience": 30, "seed": 4})
    panel.buttons["3. Explosion"].click()
    assert panel.setting == panel.widget.setting(**Playground.presets["3. Explosion"])


@pytest.mark.parametrize(
    ("preset", "changes", "dev_loss"),
    [
        ("Start over", {"hidden": ()}, 0.69),
        ("Start over", {"hidden": (2,)}, 0.46),
        ("Start over", {"hidden": (4,)}, 0.07),
        ("Start over", {"activation": "linear"}, 0.69),
        ("Start over", {"init": "zeros"}, 0.69),
        ("1. Memorizer", {}, 1.34),
        ("1. Memorizer", {"lam": 10}, 0.69),
        ("3. Explosion", {"init": "he"}, 0.29),
    ],
)
def test_the_folded_answers_give_the_right_losses(preset, changes, dev_loss):
    frame = Playground().result(**Playground().preset(preset) | changes)
    assert frame.history.dev_loss[-1] == pytest.approx(dev_loss, abs=0.02)


def test_l2_helps_only_the_run_that_overfits():
    loss = run(LECTURE, "designs = {", "dev_losses = {", seed_shift=100)["dev_losses"]
    (a, a_with_l2), (b, b_with_l2) = loss["A"], loss["B"]
    assert b_with_l2 < b / 2 and b_with_l2 < a_with_l2 and a_with_l2 > 0.8 * a
    assert loss["C"] == pytest.approx([np.log(2)] * 2, abs=0.04)


def test_each_remedy_helps_alone_and_all_three_underfit():
    shown = run(LECTURE, "remedies = {", seed_shift=100)
    train, test = (
        {name: np.mean([seed[part] for seed in seeds]) for name, seeds in shown["scores"].items()}
        for part in ("train", "test")
    )
    assert test["none"] + 1 < min(test["L2"], test["dropout"])
    assert test["shifts"] > 5 + max(test["L2"], test["dropout"], test["all three"])
    assert train["none"] > 99 and train["all three"] < 70


def test_no_saved_rate_is_at_an_end_of_its_grid():
    outputs = [output for cell in cells(LECTURE, "code") for output in cell.outputs]
    printed = "".join(output.get("text", "") for output in outputs)
    assert re.findall(r"rate ([\d.]+): train", printed) == ["0.2"] * 5


def test_dropout_on_moons_helps_only_at_a_rate_that_is_too_high():
    losses = run(LECTURE, "def final_dev_loss", seed_shift=100)["losses"]
    many, few = (np.mean(list(losses[m].values()), axis=1) for m in (1400, 60))  # set-up by rate
    assert np.ptp(many.min(axis=1)) < 0.02 and np.ptp(few.min(axis=1)) < 0.05
    assert few[2, 2] < 0.75 * few[0, 2] and few.min() > 1.2 * many.min(axis=1).max()


def test_most_of_the_winners_lead_is_luck():
    on_dev, on_test = map(np.mean, run(LECTURE, "leads = {", seed_shift=100)["leads"].values())
    assert on_dev > 1 and on_test < on_dev / 2
