"""The project's budget holds, its tiers need what they claim to, and its pictures stay hidden."""

import numpy as np
import pytest

from goodfit.checks.assess import assess
from goodfit.data import fashion_mnist
from goodfit.project import BUDGET, DEFAULTS, MOST_LAYERS, WIDEST, cost, fit, marked_score, pictures
from goodfit_teach.authoring.handout import assignment_files
from goodfit_teach.autograder.scratch_files import given_files
from goodfit_teach.autograder.suites import try_trusted
from tests.assignments.assignment import COURSE, SEED, all_judged, master

ID = "b5_project"
TUNED = {"hidden": [512], "batch_size": 100, "centre": True, "schedule": "cosine", "lr": 0.3}


def judged():
    return all_judged(ID, SEED)["recipe"]


def spending(settings):
    """An answer that trains for as long as its settings and the budget allow."""
    recipe = DEFAULTS | settings
    one_epoch = cost(recipe | {"epochs": 1})
    return lambda budget: recipe | {"epochs": min(recipe["epochs"], budget // one_epoch)}


@pytest.mark.parametrize(
    ("settings", "earned"),
    [
        ({}, 5),
        ({"keep_prob": 0.8, "shift": 0.2, "lam": 0.6}, 5),  # regularized, but not tuned
        (TUNED | {"epochs": 10}, 40),  # the best of 60 trials without regularization
    ],
)
def test_the_top_tier_needs_both_tuning_and_regularization(settings, earned):
    for suite in (judged().public, judged().hidden):
        assert try_trusted(suite, spending(settings)).earned == earned


def test_too_many_epochs_are_not_trained_and_cost_only_the_budgets_marks():
    recipe = judged().exercise.reference(BUDGET)
    within = marked_score(recipe)
    recipe["epochs"] += 1
    assert marked_score(recipe) == within
    assert try_trusted(judged().hidden, lambda budget: recipe).earned == 55
    with pytest.raises(ValueError, match="the budget is 4,000,000,000"):
        fit(recipe, seed=0)


def test_the_dearest_network_can_afford_an_epoch():
    assert cost(DEFAULTS | {"hidden": [WIDEST] * MOST_LAYERS, "epochs": 1}) <= BUDGET


def test_a_rounding_that_overspends_only_some_budgets_loses_marks():
    best = judged().exercise.reference(BUDGET)
    one_epoch = cost(best | {"epochs": 1})

    def recipe(budget):
        return best | {"epochs": min(best["epochs"], int(budget / one_epoch + 0.25))}

    assert try_trusted(judged().hidden, recipe).earned == 55


def test_the_cost_is_weights_times_examples_seen():
    recipe = DEFAULTS | {"hidden": [5, 7], "epochs": 2}
    net, history = fit(recipe, seed=0)
    assert cost(recipe) == net.n_weights * len(pictures().train.y) * (history.epoch[-1] + 1)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"train_on_dev": True}, "has the unknown key 'train_on_dev'"),
        ({"epochs": -5}, "epochs is -5"),
        ({"epochs": 2.5}, "give a whole number"),
        ({"hidden": [10**9]}, "hidden is"),
        ({"hidden": [64, -64]}, "hidden is"),
        ({"lr": -0.1}, "lr is -0.1"),
        ({"optimizer": "lion"}, "choose from"),
    ],
)
def test_a_recipe_outside_the_rules_earns_nothing_and_is_told_why(settings, cause):
    with pytest.raises(ValueError, match=cause):
        fit(DEFAULTS | settings, seed=0)
    verdict = assess(try_trusted(judged().public, lambda budget: DEFAULTS | settings))
    assert verdict.earned == 0
    assert cause in verdict.findings[0].message


def test_no_hidden_picture_is_in_the_library():
    hidden = np.load(COURSE.source(ID) / "hidden_checks_data" / "pictures.npz")["X"]
    library = fashion_mnist(np.random.default_rng(0), train=12_000, dev=0, test=0).train.X
    A, B = hidden.astype(np.float32), (255 * library).astype(np.float32)
    nearest = ((B**2).sum(axis=1) - 2 * A @ B.T).min(axis=1) + (A**2).sum(axis=1)
    assert nearest.min() > 196  # the same picture, rounded, would be within 196 / 4


def test_the_hidden_pictures_reach_neither_students_nor_their_code():
    assert given_files(master(ID)) == {}
    assert all(case.args[0] <= BUDGET and len(case.args) == 1 for case in judged().hidden.cases)
    for folder in (COURSE.released(ID), COURSE.solution(ID)):
        assert {path.name for path in folder.glob("[!.]*")} == {f"{ID}.ipynb", f"{ID}.checks"}
        assert (folder / f"{ID}.checks").stat().st_size < 5000
    handed_out = set(assignment_files(COURSE, ID))
    assert handed_out == {f"assignments/{ID}/{ID}.ipynb", f"assignments/{ID}/{ID}.checks"}
