"""Questions on dropout's two passes, its bugs, and its likeness to a penalty."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np

from goodfit import plots
from goodfit.layers import Array
from goodfit.questions.question import Option, Question, asks_about
from goodfit.questions.writing import among, fixed, number, numeric, pick, some, table, terms

LECTURE = "06_dropout"


def _scaling_mistakes(kept: float, p: float) -> list[tuple[float, str]]:
    """Return what comes of scaling the kept units' total wrongly, in either pass."""
    return [
        (kept, f"This applies the mask, but does not divide by the keep probability, {p}."),
        (kept * p, f"This multiplies by {p}, but making up for dropped units takes a division."),
        (kept / p**2, f"This divides by {p} twice, but dropout scales each number once."),
        (kept / (1 - p), f"This divides by {number(1 - p)}, which is the chance of being dropped."),
    ]


@asks_about(LECTURE, "The forward pass")
def input_of_the_next_layer(rng: np.random.Generator) -> Question | None:
    p = pick(rng, [0.25, 0.4, 0.6, 0.75, 0.8])
    a, w = rng.integers(1, 7, 4), rng.choice([-2, -1, 1, 2, 3], 4)
    mask = rng.permutation([1, 1, 0, pick(rng, [0, 1])])
    kept = (a * mask) @ w
    if mask.mean() == p or 1000 * kept % round(100 * p) or not a @ w:
        return None
    setting = pick(rng, [f"a keep probability of {p}", f"a dropout rate of {number(1 - p)}"])
    rows = [["Activation", *a], ["Mask", *mask], ["Outgoing weight", *w]]
    prompt = (
        f"Four hidden units are followed by inverted dropout, with {setting}. They feed one unit "
        "of the next layer, whose bias is 0. The table is for one example in a training step.\n\n"
        f"{table(['Unit', 1, 2, 3, 4], rows)}\n\nWhat is that next unit's weighted sum $z$?"
    )
    products = " + ".join(terms(pair, "×") for pair in zip(a[mask == 1], w[mask == 1], strict=True))
    facts = (
        f"The kept units give {products} = {kept}. Dividing by the keep probability, {p}, gives "
        f"{kept / p:.2f}."
    )
    mistakes = [
        *_scaling_mistakes(kept, p),
        (a @ w, "This is the sum at test time. Training matches it only on average over masks."),
        (
            kept / mask.mean(),
            f"This divides by the share that this mask happens to keep, {mask.sum()}/4.",
        ),
        (a @ w / p, "This scales all four units, and forgets to apply the mask."),
        ((a @ w - kept) / p, "This keeps the units with a 0 in the mask, but a 1 means kept."),
    ]
    return numeric(rng, prompt, (kept / p, facts), mistakes, fixed(2))


@asks_about(LECTURE, "The backward pass")
def gradient_through_dropout(rng: np.random.Generator) -> Question | None:
    p, order = pick(rng, [0.25, 0.4, 0.6, 0.75, 0.8]), rng.permutation(4)
    z, mask = (
        (np.array([1, 1, 1, -1]) * rng.integers(1, 6, 4))[order],
        np.array([1, 1, 0, 1])[order],
    )
    arriving = rng.choice([-1, 1], 4) * rng.integers(1, 10, 4) / 10
    passing = arriving[(z > 0) & (mask == 1)]
    kept = passing.sum()
    rows = [["Weighted sum $z$", *z], ["Mask", *mask], ["Slope", *map(number, arriving)]]
    prompt = (
        f"A ReLU unit is followed by inverted dropout, with a keep probability of {p}. The table "
        "is for one training step on four examples. Its last row is the slope of the batch's mean "
        "loss with respect to the unit's output *after* dropout.\n\n"
        f"{table(['Example', 1, 2, 3, 4], rows)}\n\n"
        "What is the slope of that loss with respect to the unit's bias?"
    )
    dropped, off = f"example {mask.argmin() + 1}", f"example {z.argmin() + 1}"
    facts = (
        f"The mask stops the gradient of {dropped}, and ReLU stops that of {off}. The rest is "
        f"scaled as in the forward pass: ({terms(passing)}) / {p} = {kept / p:.2f}."
    )
    mistakes = [
        *_scaling_mistakes(kept, p),
        (arriving @ (z > 0), "This skips dropout on the way back, as if it acted only forward."),
        (arriving @ (z > 0) / p, "This forgets the mask, but a dropped unit gets no blame."),
        (arriving @ mask / p, "This forgets ReLU's slope, which is 0 where $z$ is negative."),
    ]
    return numeric(rng, prompt, (kept / p, facts), mistakes, fixed(2))


BUGS = {
    "normal": "The mask is drawn from normal numbers, in place of uniform ones.",
    "swapped": "Mask and scale both take `keep_prob` for the chance of dropping.",
    "unscaled": "The kept entries are not rescaled.",
    "multiplied": "The kept entries are multiplied by `keep_prob`.",
    "reseeded": "The generator is seeded again at every call.",
    "shared": "All the examples of a batch share one mask.",
}


def _two_calls(rng: np.random.Generator, bug: str, p: float) -> Array:
    """Return what a dropout layer with this bug makes of a batch of ones, in each of two calls."""
    shape = (2, 10, 20)
    drawn = {"reseeded": (1, 10, 20), "shared": (2, 1, 20)}.get(bug, shape)
    draws = rng.standard_normal(drawn) if bug == "normal" else rng.random(drawn)
    keep = 1 - p if bug == "swapped" else p
    scale = {"unscaled": 1, "multiplied": keep}.get(bug, 1 / keep)
    return scale * np.broadcast_to(draws < keep, shape)


@asks_about(LECTURE, "Three traps")
def bug_from_two_calls(rng: np.random.Generator) -> Question | None:
    p, bug = pick(rng, [0.2, 0.25, 0.3, 0.4]), pick(rng, list(BUGS))
    expected = {"normal": NormalDist().cdf(p), "swapped": 1 - p}
    # Drawing again with the same bug keeps all the bugs equally likely.
    calls = _two_calls(rng, bug, p)
    while np.abs(np.mean(calls > 0, axis=(1, 2)) - expected.get(bug, p)).max() > 0.03:
        calls = _two_calls(rng, bug, p)
    share, value = f"{np.mean(calls > 0):.0%}", number(calls.max())
    prompt = (
        f"To test an inverted dropout layer with `keep_prob = {p}`, you call it twice in training "
        "mode, on a batch in which every entry is 1. In the figure, a dark square is an entry "
        "that was kept, and a white one is 0. The layer has one bug. Which?"
    )
    signs = {
        "normal": f"keeps about {expected['normal']:.0%} of the entries in place of {p:.0%}, and "
        f"still turns each into {number(1 / p)}",
        "swapped": f"keeps about {1 - p:.0%} of the entries, and turns each into "
        f"{number(1 / (1 - p))}",
        "unscaled": f"leaves each kept entry at 1, where it should become {number(1 / p)}",
        "multiplied": f"turns each kept entry into {p}, where it should become {number(1 / p)}",
        "reseeded": "gives the same pattern in both calls",
        "shared": "makes all the rows of a call alike, in vertical stripes",
    }
    pattern = {
        "reseeded": "The rows differ, and the two calls show the same pattern.",
        "shared": "All the rows of a call are alike, and the two calls differ.",
    }.get(bug, "The rows differ, and so do the two calls.")
    seen = f"Here {share} of the entries are kept, and each becomes {value}. {pattern}"
    options = {
        case: Option(
            text,
            f"{seen} The figure {'fits' if case == bug else 'does not fit'} this bug, which "
            f"{signs[case]}.",
        )
        for case, text in BUGS.items()
    }
    fig, axes = plots.figure(2, size=(6.5, 2.3), sharey=True)
    for ax, name, out in zip(axes, ["First", "Second"], calls, strict=True):
        ax.pcolormesh(out > 0, cmap="Greys", vmin=0, vmax=1.3, edgecolors="0.8", linewidth=0.3)
        ax.set_title(f"{name} call: {np.mean(out > 0):.0%} kept, each is {value}")
        ax.set(xlabel="units", xticks=[], yticks=[], aspect="equal")
    axes[0].set_ylabel("examples")
    alt = f"Two grids, with a row for each example. {seen}"
    return replace(among(rng, prompt, options, bug), figure=fig, alt=alt)


@asks_about(LECTURE, "Dropout is a penalty in disguise")
def error_under_dropout(rng: np.random.Generator) -> Question | None:
    p = pick(rng, [0.2, 0.25, 0.4, 0.75, 0.8])
    x, w = np.array(some(rng, [1, 2, 3], 2)), rng.choice([-2, -1, 1, 2, 3], 2)
    miss = pick(rng, [-3, -2, -1, 1, 2, 3])
    squares, noise = np.sum((w * x) ** 2), (1 - p) / p
    prompt = (
        f"A linear model with no bias has the weights $({w[0]}, {w[1]})$. One example has the "
        f"inputs $({x[0]}, {x[1]})$ and the target {w @ x + miss}. Inverted dropout acts on the "
        f"inputs, with a keep probability of {p}. What is this example's squared error, on "
        "average over all masks?"
    )
    answer = miss**2 + noise * squares
    facts = (
        f"The mean prediction is {w @ x}, whose squared error is {miss**2}. Dropout adds the "
        f"variances of the two terms, {number(1 - p)}/{p} × ({terms((w * x) ** 2)}) = "
        f"{noise * squares:.2f}, which makes {answer:.2f}."
    )
    additions = [
        (0, "Dropout keeps the mean prediction, but a squared error also pays for the variance."),
        (noise * squares - miss**2, "This is the penalty alone, without the usual loss."),
        (squares / noise, "This swaps the chances of keeping and of dropping."),
        (noise * (w @ w), "This is a plain L2 penalty, but dropout's also grows with the inputs."),
        (noise * (w @ x) ** 2, "This drops both inputs together, but each has its own draw."),
        (squares / p, "This adds each term's mean square, without taking off its squared mean."),
        (
            noise * squares / p,
            "This divides by the keep probability twice. A kept term is scaled up, but it is only "
            "kept for part of the time.",
        ),
    ]
    mistakes = [(miss**2 + extra, text) for extra, text in additions]
    return numeric(rng, prompt, (answer, facts), mistakes, fixed(2))
