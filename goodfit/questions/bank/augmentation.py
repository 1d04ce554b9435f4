"""Questions on changes that keep a label, on what they teach, and on a leak."""

from dataclasses import replace
from typing import Any

import numpy as np

from goodfit import plots
from goodfit.data import fashion_mnist
from goodfit.layers import Array
from goodfit.network import Network
from goodfit.questions.question import Option, Question, asks_about
from goodfit.questions.writing import fixed, number, numeric, one_of, pick, some, terms
from goodfit.training import train

LECTURE = "12_augmentation"

# Each task's label compares two ends of one axis of a picture.
TASKS = {
    "height": ["its top half is brighter than its bottom half"],
    "width": ["its left half is brighter than its right half"],
    "colour": ["it holds more red than blue", "it holds more blue than red"],
}
FLIPS = {
    "example": "reverses the order of the examples, and so parts each picture from its label",
    "height": "exchanges the top of each picture with the bottom",
    "width": "exchanges the left of each picture with the right",
    "colour": "exchanges red with blue",
}


@asks_about(LECTURE, "Changes that keep the label")
def change_that_keeps_the_label(rng: np.random.Generator) -> Question:
    axes = pick(
        rng, [["example", "height", "width", "colour"], ["example", "colour", "height", "width"]]
    )
    compared, side = pick(rng, list(TASKS)), pick(rng, [16, 24, 32, 64])
    shape = tuple(
        {"example": pick(rng, [50, 100, 200]), "colour": 3}.get(axis, side) for axis in axes
    )
    rule, factor = pick(rng, TASKS[compared]), pick(rng, [0.6, 0.7, 0.8, 0.9])
    free = [axis for axis in axes[1:] if axis != compared]

    def flip(*names: str) -> tuple[str, str]:
        places = sorted(axes.index(name) for name in names)
        cuts = ["::-1" if i in places else ":" for i in range(4)]
        effects = [f"Reversing axis {i} {FLIPS[axes[i]]}." for i in places]
        return f"`X[{', '.join(cuts)}]`", " ".join(effects)

    def dimmed(name: str) -> tuple[str, str]:
        text, effect = flip(name)
        return f"`{factor} * {text[1:]}", f"{effect} The factor {factor} dims all pixels alike."

    text, effect = pick(rng, [flip(*free), *map(flip, free), *map(dimmed, free)])
    harmful = [
        flip(compared),
        flip("example"),
        flip(compared, pick(rng, free)),
        flip("example", pick(rng, free)),
        dimmed(compared),
        dimmed("example"),
    ]
    prompt = (
        f"A picture has the label 1 if {rule}, and otherwise 0. A batch `X` has the shape "
        f"{shape}, and its axes are ({', '.join(axes)}). The colours are red, green and blue, in "
        "that order, and brightness is their sum. You replace `X` by a changed batch, and leave "
        "the labels `y` as they are. With which change is every label sure to stay right?"
    )
    right = Option(text, f"{effect} That has no bearing on whether {rule}.")
    wrong = [
        Option(text, f"{effect} So a picture's label no longer tells us whether {rule}.")
        for text, effect in some(rng, harmful)
    ]
    return one_of(prompt, [right, *wrong], 0)


@asks_about(LECTURE, "Why it regularizes")
def cost_of_noise(rng: np.random.Generator) -> Question | None:
    w, x = np.array(some(rng, [-4, -3, -2, 1, 2, 3, 4, 5], 2)), rng.integers(1, 4, 2)
    r, sigma = pick(rng, [-2, -1, 1, 2]), pick(rng, [0.2, 0.3, 0.4, 0.5])
    squares = w @ w
    penalty = sigma**2 * squares
    prompt = (
        f"A linear model predicts $w \\cdot x$, with $w = ({w[0]}, {w[1]})$. One example has "
        f"$x = ({x[0]}, {x[1]})$ and the target $y = {w @ x - r}$. To augment it, you add "
        f"independent noise with mean 0 and standard deviation {sigma} to each input. What is the "
        "squared error $(w \\cdot x - y)^2$, on average over the noisy copies?"
    )
    why = (
        f"The clean error is {r}, and its square is {r**2}. The noise adds $\\sigma^2 \\sum_j "
        f"w_j^2$ = {sigma}² × {squares} = {number(penalty)}. That is an L2 penalty, and the total "
        f"is {r**2 + penalty:.2f}."
    )
    mistakes = [
        (r**2, "The noise averages to zero in the error, but not in the error's square."),
        (penalty, f"This is the cost of the noise alone. Add the clean squared error, {r**2}."),
        (r**2 + sigma**2, "Each input's noise is multiplied by that input's weight."),
        (
            r**2 + sigma * squares,
            "This uses the noise's standard deviation, and not its variance.",
        ),
        (
            r**2 + sigma**2 * abs(w).sum(),
            "This is an L1 penalty, but a weight multiplies a variance by its square.",
        ),
        (
            r**2 + (sigma * abs(w).sum()) ** 2,
            f"This adds the standard deviations {terms(sigma * abs(w))}. For independent noise, "
            f"it is the variances that add.",
        ),
        (
            (abs(r) + np.sqrt(penalty)) ** 2,
            "This lets the noise always make the error worse. It helps just as often, so the "
            "cross term averages to zero.",
        ),
    ]
    return numeric(rng, prompt, (r**2 + penalty, why), mistakes, fixed(2))


@asks_about(LECTURE, "Augmenting before splitting")
def error_after_a_leak(rng: np.random.Generator) -> Question | None:
    m, copies = pick(rng, [2000, 5000, 10_000]), pick(rng, [2, 3])
    share, error = pick(rng, [0.2, 0.25, 0.3, 0.4]), pick(rng, [0.15, 0.2, 0.24, 0.32, 0.36, 0.45])
    alone = share ** (copies - 1)
    prompt = (
        f"You replace each of {m:,} pictures by {copies} slightly noisy copies. Then you put a "
        f"random {share:.0%} of all the copies in the dev set, and train on the rest. The network "
        "is always right on a picture if it has trained on any copy of it. On other pictures its "
        f"error rate is {error}. About what error rate does the dev set report?"
    )
    others = "its one other copy is" if copies == 2 else "both of its other copies are"
    why = (
        f"A dev picture is new to the network only if {others} in the dev set too, which has the "
        f"chance {number(alone)}. So the dev error is {number(alone)} × {error} = "
        f"{alone * error:.3f}, although the true error is {error}. Split first, and then augment "
        f"the training set alone."
    )
    mistakes = [
        (error, "This is the honest error, which needs the split to come first."),
        (0, "Many dev pictures have a copy in the training set, but not all of them do."),
        (
            alone * share * error,
            "This counts the dev picture itself, which we know to be in the dev set.",
        ),
        (
            alone * error / copies,
            f"This also divides by the {copies} copies, but the dev set scores each one.",
        ),
        (alone, f"This has every new picture wrong, but only {error:.0%} of them are."),
        (
            (1 - alone) * error,
            "This charges the errors to the leaked pictures, which are always right.",
        ),
        (
            error / copies,
            "The copies do not simply divide the error. One copy in training is enough.",
        ),
    ]
    return numeric(rng, prompt, (alone * error, why), mistakes, fixed(3))


@asks_about(LECTURE, "Back to the clothes")
def augmentation_from_its_effect(rng: np.random.Generator) -> Question | None:
    reach, answer = pick(rng, [2, 3]), int(rng.integers(4))
    sideways, upwards = answer % 2, answer // 2
    moves = np.arange(-reach, reach + 1)

    def augment(X: Array, rng: np.random.Generator) -> Array:
        down, right = rng.choice(moves, (2, len(X)))
        return _moved(X, upwards * down, sideways * right) + 0.05 * rng.standard_normal(X.shape)

    data = fashion_mnist(rng, train=600, dev=0, test=300)
    net = Network.random([196, 32, 10], rng)
    options: dict[str, Any] = {"batch_size": 60, "check_every": 25, "show_progress": False}
    train(net, data, rng, 25, lr=0.1, schedule="linear", augment=augment, **options)
    X, y = data.test
    across = np.array([100 * net.accuracy(_moved(X, 0, move), y) for move in moves.tolist()])
    along = np.array([100 * net.accuracy(_moved(X, move, 0), y) for move in moves.tolist()])
    drops = [scores[reach] - scores[[0, -1]].mean() for scores in (across, along)]
    for trained, drop in zip((sideways, upwards), drops, strict=True):
        if drop > 9 if trained else drop < 20:
            return None

    fig, ax = plots.figure(size=(6, 2.8))
    ax.plot(moves, across, "o-", color=plots.INK, label="moved\nleft or right")
    ax.plot(moves, along, "s--", color=plots.RED, mfc="white", label="moved\nup or down")
    ax.set(xlabel="move of the test pictures (pixels)", ylabel="test accuracy (%)")
    ax.set(xticks=moves, ylim=(0, 100))
    fig.legend(loc="outside right center", handlelength=3)
    prompt = (
        "A dense network was trained on centred pictures of clothes, with data augmentation. The "
        "figure shows its accuracy on test pictures that have all been moved by the same amount. "
        "Which augmentation was it trained with?"
    )
    facts = (
        f"In the figure, the change in accuracy from a move of {reach} pixels is about "
        f"{abs(drops[0]):.0f} left or right and {abs(drops[1]):.0f} up or down, in points."
    )
    moving = f"Faint noise, and moves of up to {reach} pixels"
    kinds = {
        "Faint noise on each pixel, with no moves of any kind": "Noise would flatten no curve.",
        f"{moving} left or right": "Moves left or right would flatten only that direction's curve.",
        f"{moving} up or down": "Moves up or down would flatten only that direction's curve.",
        f"{moving} in all directions": "Moves in all directions would flatten both curves.",
    }
    lesson = "A network learns to ignore the changes that it is shown, and not others."
    choices = [
        Option(text, f"{effect} The figure does not show that.") for text, effect in kinds.items()
    ]
    choices[answer] = Option(choices[answer].text, f"{lesson} {facts}")
    alt = f"Test accuracy against the size of the move, in two directions. {facts}"
    return replace(one_of(prompt, choices, answer), figure=fig, alt=alt)


def _moved(X: Array, down: Array | int, right: Array | int) -> Array:
    """Return rows of 14 × 14 pixels, each moved by up to three pixels."""
    framed = np.pad(X.reshape(-1, 14, 14), [(0, 0), (3, 3), (3, 3)])
    windows = np.lib.stride_tricks.sliding_window_view(framed, (14, 14), axis=(1, 2))
    return windows[np.arange(len(X)), 3 - down, 3 - right].reshape(len(X), -1)
