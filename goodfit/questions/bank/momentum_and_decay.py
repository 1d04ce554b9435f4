"""Questions on ravines, on momentum, and on comparing optimizers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from goodfit import plots
from goodfit.layers import Array, Parameter
from goodfit.optimizers import Momentum
from goodfit.questions.question import Option, Question, asks_about
from goodfit.questions.writing import around, fixed, number, numeric, one_of, pick, some, table

LECTURE = "13_momentum_and_decay"
VELOCITY = "The velocity is a running sum of the gradients, in which old ones fade, as in PyTorch."


@asks_about(LECTURE, "Descent in a ravine")
def settings_from_a_path(rng: np.random.Generator) -> Question | None:
    h = pick(rng, [10, 20, 25, 40, 50])
    reaches = [pick(rng, each) for each in ([0.3, 0.4, 0.5], [1.7, 1.8, 1.85], [2.05, 2.1])]
    settings = [(round(reach / h, 3), 0.0) for reach in reaches]
    settings.append((pick(rng, settings)[0], pick(rng, [0.8, 0.9])))
    answer, start = int(rng.integers(4)), [-10, pick(rng, [-1, 1])]
    paths = [_descent(h, start, lr, beta) for lr, beta in settings]
    if paths[3][:, 0].max() < 1.5:  # momentum must plainly overshoot
        return None
    path = paths[answer]

    fig, ax = plots.figure(size=(6, 2.8))
    height = 1.15 * max(abs(path[:, 1]).max(), 1.5)
    w1, w2 = np.meshgrid(np.linspace(-11, 7, 60), np.linspace(-height, height, 40))
    ax.contour(w1, w2, np.sqrt(w1**2 + h * w2**2), 6, colors="#C8C8C8", linewidths=0.8)
    ax.plot(*path.T, "o-", color=plots.INK, lw=1, ms=3)
    ax.plot(0, 0, "x", color=plots.RED, ms=10, mew=2)
    box = {"color": "white", "pad": 1}
    ax.annotate("start", path[0], (-33, -3), textcoords="offset points", bbox=box)
    ax.set(xlabel="$w_1$", ylabel="$w_2$", xlim=(-12, 7), xticks=[-10, -5, 0, 5])
    prompt = (
        f"The figure shows {len(path) - 1} steps of descent on the loss "
        f"$\\frac{{1}}{{2}}(w_1^2 + {h}\\,w_2^2)$, whose minimum is at the cross. Which learning "
        "rate α and momentum β made this path? With β = 0, the method is plain descent."
    )
    looks = [
        "drops to the floor of the ravine without crossing it, and then creeps",
        "zigzags across the floor, less widely at each step",
        "zigzags across the floor, more widely at each step",
        "swings from side to side, and shoots past the minimum along the floor",
    ]
    options = []
    for i, (lr, beta) in enumerate(settings):
        cause = (
            f"With β = {beta}, the steady gradient along the floor builds up a large velocity."
            if beta
            else f"Each plain step multiplies $w_2$ by 1 − {lr} × {h} = {number(1 - lr * h)}."
        )
        verdict = "as in the figure" if i == answer else "but the one shown does not"
        options.append(
            Option(f"α = {lr:.3f}, β = {beta}", f"{cause} Such a path {looks[i]}, {verdict}.")
        )
    alt = f"A path across the contours of a ravine. It {looks[answer]}."
    return replace(one_of(prompt, options, answer), figure=fig, alt=alt)


def _descent(h: float, start: Sequence[float], lr: float, beta: float) -> Array:
    """Return the weights at the start and after each of 20 steps down a ravine."""
    w, optimizer = Parameter(start), Momentum(beta)
    path = [w.value.copy()]
    for _ in range(20):
        w.grad[:] = w.value * [1, h]
        optimizer.step([w], lr)
        path.append(w.value.copy())
    return np.array(path)


@asks_about(LECTURE, "Momentum")
def three_steps_of_momentum(rng: np.random.Generator) -> Question | None:
    g = rng.choice([-10, -8, -6, -4, -2, 2, 4, 6, 8, 10], 3)
    beta, lr, start = pick(rng, [0.5, 0.8, 0.9]), pick(rng, [0.1, 0.5]), int(rng.integers(1, 6))
    z = np.array([g[0], beta * g[0] + g[1], beta**2 * g[0] + beta * g[1] + g[2]])
    prompt = (
        f"A weight starts at {start}, and takes three steps with the learning rate {lr} and the "
        f"momentum β = {beta}. {VELOCITY} The velocity starts at 0, and the gradients are "
        f"{g[0]}, then {g[1]}, and then {g[2]}. Where does the weight end?"
    )
    why = (
        f"Each step keeps {beta} of the old velocity, and adds the new gradient. The three "
        f"velocities are {number(z[0], 4)}, {number(z[1], 4)} and {number(z[2], 4)}. They add up "
        f"to {number(z.sum(), 4)}, so the weight ends at {start} − {lr} × ({number(z.sum(), 4)}) "
        f"= {start - lr * z.sum():.2f}."
    )
    totals = [
        (g.sum(), "This is plain descent, in which each gradient is used only once."),
        (
            g.cumsum().sum(),
            f"This never lets the velocity fade. Only {beta} of it survives a step.",
        ),
        (z[2], "This takes only the last step, but the weight moves at all three."),
        (
            z[:2].sum(),
            "This steps along the old velocity. The new gradient is added first, so that even "
            "the first step moves the weight.",
        ),
        (
            (1 - beta) * z.sum(),
            f"This keeps a running mean, as Adam does, which takes only {number(1 - beta)} of "
            "each gradient. A running sum takes all of it.",
        ),
        (-z.sum(), "This steps along the velocity, which leads uphill. Descent steps against it."),
    ]
    mistakes = [(start - lr * total, text) for total, text in totals]
    return numeric(rng, prompt, (start - lr * z.sum(), why), mistakes, fixed(2))


@asks_about(LECTURE, "Momentum")
def rate_for_a_new_momentum(rng: np.random.Generator) -> Question | None:
    old, new = some(rng, [0.5, 0.6, 0.75, 0.8, 0.9, 0.95, 0.98], 2)
    lr = pick(rng, [0.01, 0.02, 0.04, 0.05, 0.1, 0.2, 0.4])
    before, after = 1 / (1 - old), 1 / (1 - new)
    prompt = (
        f"A network trains well with the learning rate {lr} and the momentum β = {old}. "
        f"{VELOCITY} You change β to {new}. Along the floor of a ravine, where the gradient is "
        "steady, you want the steps to settle at the same length as before. Which rate does that?"
    )
    why = (
        f"Momentum multiplies a steady gradient by 1 / (1 − β), which was {number(before)} and is "
        f"now {number(after)}. The rate must make up for that, so it becomes {lr} × "
        f"{number(before)} / {number(after)} = {number(lr * before / after)}."
    )
    mistakes = [
        (lr, "Momentum changes the length of the steps, and not only their direction."),
        (
            lr * after / before,
            "This moves the rate the wrong way. More momentum needs a lower rate.",
        ),
        (lr * old / new, "This takes the steps to be in proportion to β, and not to 1 / (1 − β)."),
        (lr / after, "This forgets that the old run had momentum too."),
        (lr * before, "This is the rate for plain descent, with no momentum at all."),
        (
            lr * (1 + new) / (1 + old),
            "This matches the steps across the ravine, where the gradient alternates and is "
            "multiplied by 1 / (1 + β).",
        ),
    ]
    return numeric(rng, prompt, (lr * before / after, why), mistakes)


@asks_about(LECTURE, "Four optimizers")
def fair_comparison(rng: np.random.Generator) -> Question | None:
    rates, names = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3], ["Plain descent", "Adam"]
    peaks = [pick(rng, [5, 6]), pick(rng, [1, 2])]
    if rng.random() < 0.5:
        names[0], peaks[0] = "Momentum", pick(rng, [3, 4])
    offsets = np.arange(len(rates)) - np.array(peaks)[:, None]
    widths = np.where(offsets < 0, 3.5, 2.2) * rng.uniform(0.8, 1.2, (2, 1))
    floors = rng.uniform(0.2, 1.2, (2, 1))
    losses = (2.3 - (2.3 - floors) * np.exp(-((offsets / widths) ** 2))).round(2)
    first, second = losses
    gaps = first - second
    lead = first.min() - second.min()
    rows = [[rate, f"{first[i]:.2f}", f"{second[i]:.2f}"] for i, rate in enumerate(rates)]
    prompt = (
        "The table gives a network's training loss after 200 steps, at each of eight learning "
        f"rates. Each is a mean over many seeds.\n\n{table(['Rate', *names], rows)}"
        "\n\nWhat does a fair comparison of the two optimizers find?"
    )
    why = (
        f"A rate means something different to each optimizer, so tune each one first. At their "
        f"own best rates, {rates[peaks[0]]} and {rates[peaks[1]]}, the losses are "
        f"{first.min():.2f} and {second.min():.2f}."
    )
    mistakes = [
        *(
            (
                gaps[i],
                f"This compares both at the rate {rates[i]}, which sounds fair. But whoever "
                f"chooses the shared rate chooses the result.",
            )
            for i in range(min(peaks) - 1, max(peaks) + 2)
        ),
        (gaps.mean(), "This averages over rates that nobody would use."),
    ]
    if sum(0.03 <= abs(gap) < abs(lead) for gap, _ in mistakes) < 2:  # or the smallest would win
        return None
    rival = names[0].lower()
    sized = [
        (abs(gap), Option(_verdict(rival, gap), text))
        for gap, text in mistakes
        if min(abs(gap), abs(abs(gap) - abs(lead))) >= 0.03
    ]
    wrong = around(rng, abs(lead), sized)
    return Question(prompt, Option(_verdict(rival, lead), why), wrong) if wrong else None


def _verdict(rival: str, gap: float) -> str:
    return f"Adam's loss is {abs(gap):.2f} {'below' if gap > 0 else 'above'} that of {rival}."
