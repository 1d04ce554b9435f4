"""The final project's bench: a recipe, what it costs, and the training that it describes.

The grader runs this same code on a student's recipe, and that is what enforces the budget.
"""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

import numpy as np

from goodfit.data import Data, fashion_mnist
from goodfit.layers import Array
from goodfit.network import Network
from goodfit.optimizers import SCHEDULES, Adam, Momentum
from goodfit.techniques import L2, Dropout, LabelSmoothing, Mixup, RandomShift
from goodfit.training import History, train

Recipe = Mapping[str, Any]

BUDGET = 4_000_000_000  # weights times examples seen
PIXELS, CLASSES, PICTURES = 196, 10, 3000
SEEDS = (0, 1)
DEFAULTS: dict[str, Any] = {
    "hidden": [64],
    "epochs": 100,
    "batch_size": PICTURES,
    "centre": False,
    "optimizer": "momentum",
    "lr": 0.1,
    "schedule": "constant",
    "warmup": 0,
    "lam": 0.0,
    "keep_prob": 1.0,
    "keep_inputs": 1.0,
    "smoothing": 0.0,
    "mixup": 0.0,
    "shift": 0.0,
    "mirror": 0.0,
}
MOST_LAYERS, WIDEST = 4, 512
OPTIMIZERS = {"momentum": Momentum, "adam": Adam}
CHOICES: dict[str, list[Any]] = {
    "centre": [False, True],
    "optimizer": list(OPTIMIZERS),
    "schedule": list(SCHEDULES),
}
RANGES: dict[str, tuple[type, float, float]] = {
    "epochs": (Integral, 1, 150),
    "batch_size": (Integral, 50, PICTURES),
    "lr": (Real, 0, 100),
    "warmup": (Integral, 0, 10_000),
    "lam": (Real, 0, 1000),
    "keep_prob": (Real, 0.1, 1),
    "keep_inputs": (Real, 0.1, 1),
    "smoothing": (Real, 0, 1),
    "mixup": (Real, 0, 10),
    "shift": (Real, 0, 1),
    "mirror": (Real, 0, 1),
}


@cache
def pictures() -> Data:
    """Return the project's training and dev sets, as rows of 14×14 pixels from 0 to 1."""
    return fashion_mnist(np.random.default_rng(0), train=PICTURES, dev=8000, test=0)


def cost(recipe: Recipe) -> int:
    """Return the number of weights times the number of examples that training sees."""
    _check(recipe)
    weights = sum(n_in * n_out for n_in, n_out in pairwise(_sizes(recipe)))
    return weights * PICTURES * int(recipe["epochs"])


def fit(recipe: Recipe, seed: int, check_every: int | None = None) -> tuple[Network, History]:
    """Train a new network by the recipe. It takes pixels from 0 to 1, whatever the recipe.

    With `check_every`, the history has the training and dev curves.
    """
    if (spent := cost(recipe)) > BUDGET:
        raise ValueError(f"the recipe costs {spent:,}, and the budget is {BUDGET:,}")
    rng, data = np.random.default_rng(seed), pictures()
    mean = (data.train.X.mean(axis=0) * recipe["centre"]).astype(np.float32)
    net = Network.random(_sizes(recipe), rng, dtype=np.float32)
    history = train(
        net,
        (data if check_every else Data(data.train)).transformed(lambda X: X - mean),
        rng,
        recipe["epochs"],
        lr=float(recipe["lr"]),
        batch_size=recipe["batch_size"],
        optimizer=OPTIMIZERS[recipe["optimizer"]](),
        schedule=recipe["schedule"],
        warmup=recipe["warmup"],
        penalty=L2(recipe["lam"]) if recipe["lam"] else None,
        dropout=Dropout(recipe["keep_prob"], recipe["keep_inputs"]),
        augment=lambda X, rng: _augmented(X + mean, recipe, rng) - mean,
        soft_targets=lambda X, Y, rng: _softened(X, Y, recipe, rng),
        check_every=check_every or recipe["epochs"],
        show_progress=False,
    )
    net.biases[0][:] -= net.weights[0] @ mean  # so the first layer does the centring from now on
    return net, history


def score(
    recipe: Recipe, seeds: Sequence[int] = SEEDS, examples: Sequence[Array] | None = None
) -> float:
    """Return the mean cross-entropy of one network for each seed, by default on the dev set.

    A network that has diverged, or does worse than guessing, scores as guessing does: ln 10.
    """
    X, y = examples or pictures().dev
    _check(recipe)
    text = json.dumps(dict(recipe), sort_keys=True, default=lambda value: value.tolist())
    with np.errstate(all="ignore"):
        losses = [_trained(text, seed).loss(X, y) for seed in seeds]
    return float(np.mean(np.fmin(losses, math.log(CLASSES))))


def fault(recipe: Any, budget: float) -> str:
    """Return why the check refuses what a student handed in, or "none"."""
    if not isinstance(recipe, Mapping):
        return "it is not a dictionary"
    try:
        return "none" if cost(recipe) <= budget else "it costs more than the budget"
    except ValueError as error:
        return str(error)


def marked_score(recipe: Any, examples: Sequence[Array] | None = None) -> float:
    """Return the score that the check compares with its tiers. An invalid recipe reaches none.

    One that costs too much gets as many epochs as the budget pays for.
    """
    if fault(recipe, math.inf) != "none":
        return math.inf
    affordable = BUDGET // cost({**recipe, "epochs": 1})
    return score({**recipe, "epochs": min(recipe["epochs"], affordable)}, SEEDS, examples)


@lru_cache(maxsize=32)
def _trained(recipe: str, seed: int) -> Network:
    return fit(json.loads(recipe), seed)[0]


def _sizes(recipe: Recipe) -> list[int]:
    return [PIXELS, *map(int, recipe["hidden"]), CLASSES]


def _augmented(X: Array, recipe: Recipe, rng: np.random.Generator) -> Array:
    """Shift and mirror the recipe's shares of the pictures, in place."""
    side = math.isqrt(PIXELS)
    if recipe["shift"] and (rows := rng.random(len(X)) < recipe["shift"]).any():
        X[rows] = RandomShift(1)(X[rows], rng)
    if recipe["mirror"]:
        rows = rng.random(len(X)) < recipe["mirror"]
        X[rows] = X[rows].reshape(-1, side, side)[:, :, ::-1].reshape(-1, PIXELS)
    return X


def _softened(X: Array, Y: Array, recipe: Recipe, rng: np.random.Generator) -> tuple[Array, Array]:
    X, Y = LabelSmoothing(recipe["smoothing"])(X, Y, rng)
    return Mixup(recipe["mixup"])(X, Y, rng) if recipe["mixup"] else (X, Y)


def _check(recipe: Recipe) -> None:
    """Raise an error that names the first setting that is missing, unknown or out of range."""
    if odd := sorted(recipe.keys() ^ DEFAULTS.keys()):
        wrong = "lacks the key" if odd[0] in DEFAULTS else "has the unknown key"
        raise ValueError(f"the recipe {wrong} {odd[0]!r}; see DEFAULTS")
    widths = recipe["hidden"]
    widths = widths.tolist() if isinstance(widths, np.ndarray) else widths
    listed = isinstance(widths, list | tuple) and len(widths) <= MOST_LAYERS
    if not listed or not all(_within(width, Integral, 1, WIDEST) for width in widths):
        raise ValueError(
            f"hidden is {widths!r}; give a list of at most {MOST_LAYERS} widths from 1 to {WIDEST}"
        )
    for name, choices in CHOICES.items():
        if not np.isscalar(recipe[name]) or recipe[name] not in choices:
            raise ValueError(f"{name} is {recipe[name]!r}; choose from {choices}")
    for name, (kind, low, high) in RANGES.items():
        if not _within(recipe[name], kind, low, high):
            number = "a whole number" if kind is Integral else "a number"
            raise ValueError(f"{name} is {recipe[name]!r}; give {number} from {low} to {high}")


def _within(value: Any, kind: type, low: float, high: float) -> bool:
    return issubclass(type(value), kind) and bool(low <= value <= high)
