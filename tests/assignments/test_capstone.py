"""The capstone takes diagnosis: each mended fault earns a tier, and the short cuts do not."""

import os
import runpy
from functools import cache

import numpy as np
import pytest

from goodfit.checks.assess import assess
from goodfit.data import Data, Examples
from goodfit.network import Network
from goodfit.techniques import L2, EarlyStopping
from goodfit.training import train
from goodfit_teach.autograder.reference import load_judged
from goodfit_teach.autograder.suites import try_trusted
from goodfit_teach.notebooks.master import HIDDEN_CHECKS
from tests.assignments.assignment import COURSE, master

SEEDS = range(int(os.environ.get("GOODFIT_SEEDS", 1)))
each_seed = pytest.mark.parametrize("seed", SEEDS)


@cache
def hidden(seed):
    return load_judged(master("a8_capstone"), seed)["rescue"].hidden


def marked(rescue, seed):
    verdict = assess(try_trusted(hidden(seed), rescue))
    return verdict.earned, [finding.mistake for finding in verdict.findings]


def fitted(X, Y, X_test, rng, init="he", epochs=20, **options):
    """Standardizes by the training set, holds back 60 pumps, and trains a network for each part."""
    A, A_test = ((B - X.mean(0)) / X.std(0) for B in (X, X_test))
    nets = [Network.random([A.shape[1], 32, 32, 1], rng, init) for _ in range(4)]
    for net, y in zip(nets, Y.T, strict=True):
        data = Data(Examples(A[60:], y[60:]), Examples(A[:60], y[:60]))
        train(net, data, rng, epochs, batch_size=100, **options)
    return np.column_stack([net.predict(A_test) for net in nets])


def filled(X):
    return np.where(X == -999, np.median(X, axis=0), X)


def mending(faults):
    def rescue(X, Y, X_test, rng):
        sets = [X, X_test.copy()]
        if "gaps" in faults:
            sets = [filled(A) for A in sets]
        if "cables" in faults:
            moved = np.abs(filled(X).mean(0) - filled(X_test).mean(0)) > filled(X).std(0)
            sets[1][:, moved] = sets[1][:, moved][:, ::-1]
        if "leak" in faults:
            leak = np.argmax(np.corrcoef(Y[:, 2], X.T)[0, 1:])
            sets = [np.delete(A, leak, axis=1) for A in sets]
        return fitted(sets[0], Y, sets[1], rng, penalty=L2(2), check_every=20)

    return rescue


@each_seed
@pytest.mark.parametrize(
    ("faults", "earned", "hints"),
    [
        (["gaps"], 28, ["two_faults_left"]),
        (["cables"], 28, ["two_faults_left"]),
        (["leak"], 28, ["two_faults_left"]),
        (["cables", "leak"], 50, ["one_fault_left"]),
        (["gaps", "cables", "leak"], 76, []),
    ],
)
def test_each_mended_fault_earns_a_tier_in_any_order(faults, earned, hints, seed):
    assert marked(mending(faults), seed) == (earned, hints)


@each_seed
def test_tiny_first_weights_earn_nothing(seed):
    assert marked(lambda *given: fitted(*given, init=1e-5, epochs=5), seed) == (0, ["never_learns"])


@each_seed
def test_defaults_standardizing_and_early_stopping_reach_only_the_first_tier(seed):
    def rescue(*given):
        return fitted(*given, epochs=40, early_stopping=EarlyStopping(20))

    assert marked(rescue, seed) == (8, ["usual_remedies_only"])


@each_seed
def test_a_preparation_that_suits_any_data_reaches_at_most_the_second_tier(seed):
    def rescue(X, Y, X_test, rng):
        ranks, test_ranks = (A.argsort(0).argsort(0) / len(A) for A in (X, X_test))
        return fitted(ranks, Y, test_ranks, rng, penalty=L2(2), check_every=20)

    assert marked(rescue, seed)[0] <= 28


def test_the_test_labels_are_not_passed_and_their_order_cannot_be_guessed():
    [call] = hidden(0).cases
    assert call.names == ["X_train", "Y_train", "X_test", "rng"]

    def counts_off(X, Y, X_test, rng):
        return np.arange(len(X_test))[:, None].repeat(4, axis=1) % 2

    assert marked(counts_off, 0)[0] == 0


def test_the_practice_sites_come_from_the_simulator_that_marks():
    simulator = runpy.run_path(str(COURSE.source("a8_capstone") / HIDDEN_CHECKS))
    with np.load(COURSE.released("a8_capstone") / "sites.npz") as saved:
        for name, array in simulator["practice_sites"]().items():
            np.testing.assert_allclose(saved[name], array, atol=2e-3)
