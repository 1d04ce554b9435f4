"""The rescue is marked by its accuracy at a site drawn from the course's seed.

The test labels are part of the measurement, which stays in the judge, and are never an argument.
The simulator would give the faults away, so students get only its output: running this file
writes sites.npz.
"""

from pathlib import Path

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

from goodfit.data import Data, Examples
from goodfit_teach.spec import RESULT, Case, Draw, Exercise

PASS = 0.85  # a part scores about 0.5 while its fault remains, and about 0.99 once it is mended
SIGNS, CROSSED = [1, -1, 0], [1, 0, 2]


def three_sensors(rng: Generator, worn: Array) -> Array:
    """Readings of mean 0. The wear shows in a difference of two squares, along hidden axes."""
    points = rng.uniform(-(3**0.5), 3**0.5, (4 * len(worn), 3))
    ranked = points[np.argsort(points**2 @ SIGNS)]
    # Only the outer 30% at each end is used, so sound and worn pumps are well apart.
    rank = rng.permutation(int(0.3 * len(ranked)))[: len(worn)]
    while True:  # until crossing the first two sensors would leave the rule no better than a guess
        axes = np.linalg.qr(rng.normal(size=(3, 3)))[0]
        rule = axes.T * SIGNS @ axes
        if abs(np.vdot(rule, rule[np.ix_(CROSSED, CROSSED)])) < 0.1:
            return ranked[np.where(worn, -1 - rank, rank)] @ axes


def new_site(rng: Generator, train: int = 1000, dev: int = 60, test: int = 400) -> Data:
    """Thirteen sensors for each pump, and whether its motor, bearing, seal and rotor are worn."""
    halves = [np.arange(m)[:, None].repeat(4, axis=1) % 2 for m in (train, dev, test)]
    Y = np.vstack([rng.permuted(half, axis=0) for half in halves])
    motor, bearing, seal, rotor = (three_sensors(rng, worn) for worn in Y.T)

    # The logger writes -999 for a reading that it missed.
    bearing = np.where(rng.random(bearing.shape) < 0.012, -999, 4 + 0.2 * bearing)
    # In the log books one sensor was read after the repair, and shows whether the seal was new.
    repaired = np.concatenate([Y[:train, 2], rng.permutation(Y[train:, 2])])
    leak = 30 + 8 * repaired + rng.normal(0, 1, len(Y))
    # Since the log books were written, the cables of two of the rotor's sensors have been crossed.
    rotor = np.array([17, 20, 12]) + 2 * rotor
    rotor[train:] = rotor[train:, CROSSED]

    X = np.column_stack([400 + 15 * motor, bearing, 60 + 5 * seal, rotor, leak])
    X, cuts = np.round(X[:, rng.permutation(13)], 3), [train, train + dev]
    return Data(*map(Examples, np.split(X, cuts), np.split(Y, cuts)))


def practice_sites() -> dict[str, Array]:
    """What sites.npz holds: the readings and the labels of four sites, set after set."""
    sites = [new_site(np.random.default_rng(seed)) for seed in range(4)]
    return {
        "X": np.array([np.vstack([X for X, _ in site]) for site in sites], dtype=np.float32),
        "Y": np.array([np.vstack([Y for _, Y in site]) for site in sites], dtype=np.int8),
    }


rescue = Exercise(
    "rescue", lecture="03_bias_variance.ipynb#The-recipe", seconds=40, must_vary=False, library=True
)


def at_a_new_site(draw: Draw, parts: int) -> Case:
    """Every tier draws the same site, so all four share one call.

    It has no dev set. With one to train on, a network can outgrow a fault that nobody has found.
    """
    site = new_site(draw.rng, *draw.pick((1000, 0, 600), (1040, 0, 1500)))
    X, Y = site.test
    accuracy = np.sort(np.mean(RESULT == Y, axis=0))[-parts]
    rank = ["best", "second best", "third best", "worst"][parts - 1]
    case = Case(*site.train, X, draw.generator())
    return case.at_least(f"the {rank} part's accuracy", accuracy, PASS, noise=0.05)


rescue.tiers(
    at_a_new_site,
    ("one part is right for 85% of the test pumps", 8, 1),
    ("two parts are", 20, 2),
    ("three parts are", 22, 3),
    ("all four are", 26, 4),
)


# The mistakes run whenever checks are drawn, so they use least squares in place of a network.
# Their hints teach a way of looking, and name no fault.


def least_squares(X: Array, Y: Array, X_test: Array) -> Array:
    """Labels from a ridge fit to the standardized sensors and their products."""
    first, second = np.triu_indices(X.shape[1] + 1)
    scaled = (np.vstack([X, X_test]) - X.mean(axis=0)) / X.std(axis=0)
    padded = np.column_stack([scaled, np.ones(len(scaled))])
    known, asked = np.split(padded[:, first] * padded[:, second], [len(X)])
    fit = np.linalg.solve(known.T @ known + np.eye(len(first)), known.T @ (Y - 0.5))
    return (asked @ fit > 0).astype(int)


def filled(X: Array) -> Array:
    return np.where(X == -999, np.median(X, axis=0), X)


@rescue.mistake(
    "No part passes yet. Start with the training loss: can your network fit even the pumps that "
    "it is shown? If it can, and a dev score is good, see that X_test gets the same care."
)
def never_learns(X: Array, Y: Array, X_test: Array, rng: Generator) -> Array:
    return np.zeros((len(X_test), 4), dtype=int)


@rescue.mistake(
    "One part passes, so your network can learn. Compare the training and dev scores of each "
    "other part. Do they all fail in the same way? Gather evidence before you tune anything."
)
def usual_remedies_only(X: Array, Y: Array, X_test: Array, rng: Generator) -> Array:
    return least_squares(X, Y, X_test)


@rescue.mistake(
    "Two parts pass. If more do at your own site, does your cure rest on a sensor's number? If "
    "not, take one failing part, and find out which sensors its network listens to."
)
def two_faults_left(X: Array, Y: Array, X_test: Array, rng: Generator) -> Array:
    return least_squares(filled(X), Y, filled(X_test))


@rescue.mistake(
    "Three parts pass. If the fourth is near 50% on the dev set, it has a fault of its own, which "
    "tuning will not cure. If it is well above that, see how it fares at the other practice sites."
)
def one_fault_left(X: Array, Y: Array, X_test: Array, rng: Generator) -> Array:
    honest = np.corrcoef(Y[:, 2], X.T)[0, 1:] < 0.7
    return least_squares(filled(X[:, honest]), Y, filled(X_test[:, honest]))


@rescue.mistake("You return probabilities. Return a label, 0 or 1, for each part of each pump.")
def returns_probabilities(X: Array, Y: Array, X_test: Array, rng: Generator) -> Array:
    return rng.random((len(X_test), 4))


@rescue.mistake("You return a row for each part. Return a row for each pump, with four columns.")
def parts_as_rows(X: Array, Y: Array, X_test: Array, rng: Generator) -> Array:
    return np.zeros((4, len(X_test)), dtype=int)


@rescue.mistake("You return labels for the rows of X_train. It is X_test that needs them.")
def predicts_the_training_set(X: Array, Y: Array, X_test: Array, rng: Generator) -> Array:
    return Y.copy()


if __name__ == "__main__":
    sites = practice_sites()
    np.savez_compressed(Path(__file__).with_name("sites.npz"), X=sites["X"], Y=sites["Y"])
