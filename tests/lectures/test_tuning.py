"""The conclusions of the lecture on tuning, on other seeds, and its widget's answers."""

import numpy as np
import pytest

from goodfit.widgets.tuning import SpendABudget
from tests.lectures.lecture import run

pytestmark = pytest.mark.sweep


@pytest.fixture(scope="module")
def searched():
    markers = "def trial", "swings = {}", "def setting_at", "grids = {}", "def stopping_checks"
    return run("19_tuning", *markers, seed_shift=100)


def test_the_rate_matters_most(searched):
    swings = searched["swings"]
    assert swings["lr"] > 2 * max(swings["lam"], swings["gain"])


def test_bergstra_and_bengio_random_search_beats_a_grid_when_few_things_matter(searched):
    """Theirs matched the grid at a fraction of its cost. Ours comes close at half, then leads."""
    by_grid, at_random = np.mean(list(searched["grids"].values())), searched["found"].mean(axis=0)
    assert at_random[26] > by_grid + 1
    assert at_random[13] > by_grid - 1


def test_halving_beats_whole_trials_at_the_same_cost(searched):
    everything, halving, seven = (np.mean(bests) for bests in searched["outcomes"].values())
    assert seven < halving and everything - halving < 2
    reached = searched["stopping_checks"](searched["curves"][:27])
    assert np.sum(3 * (reached + 1)) == 189


def test_seeds_differ_and_the_winner_is_cursed():
    cells = run("19_tuning", "def trial", "nets = [trial", "dev_lead, test_lead", seed_shift=100)
    assert np.ptp(cells["dev"]) > 3
    assert cells["dev_lead"][-1] > cells["test_lead"][-1] + 0.5


def test_momentum_seems_vital_only_at_a_shared_rate():
    cells = run("19_tuning", "def trial", "full = {", seed_shift=100)
    kept, retuned = ({k: np.mean(v) for k, v in cells[n].items()} for n in ("kept", "retuned"))
    assert kept["full"] - kept["no momentum"] > 8
    assert abs(retuned["full"] - retuned["no momentum"]) < 4
    assert retuned["full"] - retuned["no shifts"] > 5


def test_the_averages_in_the_answers():
    def averages(**setting):
        return [round(average) for average in SpendABudget().result(**setting).averages]

    assert averages() == [87, 95]
    assert averages(budget=36)[0] < 95 < averages(budget=64)[0]
    assert abs(np.subtract(*averages(second=0.2))) <= 1
    assert averages(second=1.0) == [75, 60]


def test_a_box_on_the_star_often_wins_and_nothing_shows_before_the_reveal():
    widget, wins = SpendABudget(), 0
    aims = np.array(widget.controls["x"].values)
    for surface in widget.controls["surface"].values:
        hidden = widget.result(surface=surface)
        assert hidden.surface is None and [len(s.scores) for s in hidden.searches] == [0, 0, 8]
        points, scores = hidden.searches[2]
        x, y = (aims[np.abs(aims - place).argmin()] for place in points[scores.argmax()])
        searches = widget.result(surface=surface, x=x, y=y, reveal=True).searches
        assert [len(s.scores) for s in searches] == [16, 16, 16]
        wins += searches[2].scores.max() > max(s.scores.max() for s in searches[:2])
    assert wins > 40
