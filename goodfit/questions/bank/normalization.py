"""Questions on standardizing features, and on the curvature that it changes."""

from dataclasses import replace

import numpy as np

from goodfit import plots
from goodfit.layers import Array
from goodfit.questions.question import Option, Question, asks_about
from goodfit.questions.writing import among, fixed, number, numeric, pick, some, table, terms

LECTURE = "07_normalization"


@asks_about(LECTURE, "Reuse the training statistics")
def value_that_the_network_gets(rng: np.random.Generator) -> Question | None:
    std, new_std = some(rng, [2, 4, 5, 8, 10, 20], 2)
    mean = 5 * int(rng.integers(6, 17))
    x, new_mean = mean + 2 * rng.permutation(np.arange(-10, 11))[:2]
    if abs(x - new_mean) > 2.5 * new_std or abs(x - mean) > 4 * std:
        return None
    rows = [["Training set", mean, std**2], ["New batch", new_mean, new_std**2]]
    prompt = (
        "A network was trained on standardized features. Now it is to classify a new batch. The "
        "table describes one feature, before any standardizing.\n\n"
        f"{table(['Examples', 'Mean', 'Variance'], rows)}\n\n"
        f"In one of the new examples, this feature is {x}. What should the network be given?"
    )
    facts = (
        f"The training set's mean and standard deviation are part of the model, so the network "
        f"must get ({x} − {mean}) / {std} = {(x - mean) / std:.2f}."
    )
    slips = [
        ((x - mean) / std**2, f"This divides by the variance, and not by its root, {std}."),
        ((x - new_mean) / std, "This centres the batch on itself, as if it were average."),
        (
            (x - mean) / new_std,
            "This scales by the batch's own spread, which the network has never met.",
        ),
        (x - mean, "This centres the value, but does not scale it."),
        ((x - new_mean) / new_std**2, "This uses the batch's own mean, and its variance."),
        ((mean - x) / std, "This subtracts the value from the mean, which flips its sign."),
        (x / std, "This scales the value, but does not centre it."),
    ]
    own = (
        (x - new_mean) / new_std,
        "This uses the batch's own statistics, which hides how it differs from training.",
    )
    return numeric(rng, prompt, ((x - mean) / std, facts), slips, fixed(2), trap=own)


@asks_about(LECTURE, "Two weights and one rate")
def limit_of_the_rate(rng: np.random.Generator) -> Question | None:
    spreads = some(rng, [0.2, 0.25, 0.4, 0.5, 0.8, 2, 2.5, 4, 5], 3)
    wide, narrow = max(spreads), min(spreads)
    h = wide**2
    prompt = (
        "A linear model has three centred, uncorrelated features, whose standard deviations are "
        "{}, {} and {}. Its loss is half the mean squared error. Plain gradient descent on the "
        "whole training set converges for every learning rate below some limit, and diverges "
        "above it. What is that limit?"
    ).format(*spreads)
    facts = (
        f"The widest feature has the largest curvature, {wide}² = {number(h)}. Each step "
        f"multiplies its weight's error by $1 - {number(h)}\\,\\alpha$, which passes −1 at "
        f"$\\alpha = 2/{number(h)}$."
    )
    slips = [
        (2 / wide, "This takes the standard deviation for the curvature, which is its square."),
        (2 / narrow**2, "The narrowest feature sets the pace, but it is not the first to diverge."),
        (
            1 / h,
            "This rate brings the steepest weight home in one step, but some overshoot is safe.",
        ),
        (
            2 / np.mean(np.square(spreads)),
            "This uses the mean curvature, but one weight that diverges is enough to ruin a run.",
        ),
        (
            2 / np.sum(np.square(spreads)),
            "This adds the curvatures, but with uncorrelated features each weight moves alone.",
        ),
        (
            2 * narrow**2 / h,
            "This is 2 over the condition number, which bounds the slowest weight's progress.",
        ),
    ]
    return numeric(rng, prompt, (2 / h, facts), slips, fixed(3))


@asks_about(LECTURE, "Correlation survives standardizing")
def condition_after_standardizing(rng: np.random.Generator) -> Question | None:
    narrow, ratio = pick(rng, [1, 2, 5, 10]), pick(rng, [2, 3, 4, 5, 6, 10, 20])
    rho = pick(rng, [0.2, 0.25, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95])
    first, second = some(rng, [narrow, narrow * ratio], 2)
    prompt = (
        f"Two features have standard deviations of {first} and {second}, and a correlation of "
        f"{rho}. You standardize both, and fit a linear model with the squared error. What is the "
        "condition number of the loss, as a function of the two weights?"
    )
    kappa = (1 + rho) / (1 - rho)
    facts = (
        "Standardizing makes both spreads 1, and leaves the correlation as it was. The curvatures "
        f"along the two diagonals are then 1 + {rho} and 1 − {rho}, and their ratio is "
        f"{terms([1 + rho, 1 - rho], '/')} = {kappa:.1f}."
    )
    slips = [
        (1, "This would be right for uncorrelated features, or after whitening."),
        (ratio, "This is the ratio of the raw spreads, which standardizing has removed."),
        (ratio**2, "This would be right for the raw features, if they were uncorrelated."),
        (kappa * ratio**2, "This counts the unequal spreads too, but standardizing removed them."),
        (1 + rho, "This is the largest curvature, which must still be divided by the smallest."),
        (
            1 / (1 - rho),
            "This sees that one diagonal gets flatter, but the other gets steeper too.",
        ),
        (kappa**2, "This squares the curvatures, as if they were spreads."),
    ]
    return numeric(rng, prompt, (kappa, facts), slips, fixed(1))


def _describe(X: Array) -> str:
    means, spreads = (" and ".join(map(fixed(1), each)) for each in (X.mean(axis=0), X.std(axis=0)))
    return f"means {means}, spreads {spreads}, and correlation {fixed(1)(np.corrcoef(X.T)[0, 1])}"


@asks_about(LECTURE, "Three traps")
def step_from_two_clouds(rng: np.random.Generator) -> Question | None:
    rho = pick(rng, [-1, 1]) * rng.uniform(0.85, 0.92)
    spreads = rng.permutation([rng.uniform(1.9, 2.2), rng.uniform(0.42, 0.5)])
    X = rng.normal(size=(120, 2)) @ [[1, rho], [0, np.sqrt(1 - rho**2)]]
    X = spreads * ((X - X.mean(axis=0)) / X.std(axis=0))
    centred, X = X, X + rng.choice([-1, 1], 2) * np.where(spreads > 1, 3, 2)
    turned = centred / spreads @ [[1, 1], [1, -1]]
    steps = {
        "Each feature was centred, and nothing more.": (
            centred,
            "Centring moves the cloud to the origin, and keeps its shape",
        ),
        "Each feature was only divided by its standard deviation.": (
            X / spreads,
            "Scaling makes both spreads 1, but leaves the cloud away from the origin",
        ),
        "Each feature was standardized.": (
            centred / spreads,
            "Standardizing centres the cloud and makes both spreads 1, but keeps it tilted",
        ),
        "Each feature was centred, and divided by its variance.": (
            centred / spreads**2,
            "Dividing by the variance makes the wide feature narrow, and the narrow one wide",
        ),
        "The two features were whitened together.": (
            turned / turned.std(axis=0),
            "Whitening also removes the correlation, which leaves a round cloud",
        ),
    }
    done = pick(rng, list(steps))
    result = steps[done][0]
    if max(np.abs(cloud).max() for cloud, _ in steps.values()) > 7.8 or np.abs(X).max() > 8:
        return None
    prompt = (
        "The figure shows a training set before and after it was prepared. What was done to it?"
    )
    options = {
        text: Option(
            text,
            f"{effect}. That is what the figure shows: the prepared features have "
            f"{_describe(result)}."
            if text == done
            else f"{effect}. That is not what the figure shows.",
        )
        for text, (_, effect) in steps.items()
    }
    fig, axes = plots.figure(2, size=(6, 3))
    for ax, title, cloud in zip(axes, ["Before", "After"], [X, result], strict=True):
        ax.plot(*cloud.T, ".", color=plots.INK, ms=2.5)
        ax.set(title=title, xlabel="$x_1$", ylabel="$x_2$", aspect="equal")
        ax.set(xlim=(-8, 8), ylim=(-8, 8), xticks=range(-8, 9, 4), yticks=range(-8, 9, 4))
        ax.grid(color="0.85")
    alt = f"Two clouds of points. Before, they have {_describe(X)}. After, {_describe(result)}."
    return replace(among(rng, prompt, options, done), figure=fig, alt=alt)
