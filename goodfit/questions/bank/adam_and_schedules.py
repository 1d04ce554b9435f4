"""Questions on Adam's steps, on weight decay, and on choosing a learning rate."""

from dataclasses import replace

import numpy as np

from goodfit import plots
from goodfit.data import mnist1d
from goodfit.layers import Array
from goodfit.network import Network, cross_entropy
from goodfit.optimizers import SGD, Momentum, Optimizer
from goodfit.questions.question import Option, Question, asks_about
from goodfit.questions.writing import crossed, fixed, number, numeric, pick, some

LECTURE = "18_adam_and_schedules"


@asks_about(LECTURE, "Bias correction")
def first_step_of_adam(rng: np.random.Generator) -> Question | None:
    beta1, beta2 = pick(rng, [0.5, 0.8, 0.9]), pick(rng, [0.96, 0.99, 0.9975, 0.9996])
    lr, g = pick(rng, [0.01, 0.02, 0.03, 0.05]), pick(rng, [0.2, 0.5, 3, 4, 6, 30])
    v, root = (1 - beta1) * g, np.sqrt(1 - beta2) * g
    # For each version of Adam, the top and the bottom of its fraction.
    versions = {
        "corrects the bias of both running means": (g, g),
        "has no bias correction at all": (v, root),
        "corrects the bias of $v$, but not of $s$": (g, root),
        "corrects the bias of $s$, but not of $v$": (v, g),
    }
    version = pick(rng, list(versions))
    top, bottom = versions.pop(version)
    prompt = (
        "Adam keeps $v$, a running mean of the gradient, and $s$, a running mean of its square. "
        f"Both start at 0. Your version {version}. It has $\\beta_1 = {beta1}$, "
        f"$\\beta_2 = {beta2}$ and the learning rate {lr}. A weight's first gradient is {g}. "
        "Ignoring $\\epsilon$, how long is that weight's first step?"
    )
    step = lr * top / bottom
    why = (
        f"After one step $v$ is {number(v)} and $\\sqrt{{s}}$ is {number(root)}, and correction "
        f"would restore each to {g}. So this step is {lr} × {number(top)} / {number(bottom)} = "
        f"{number(step)}."
    )
    mistakes = [
        *(
            (lr * above / below, f"This is the step of an Adam that {other}.")
            for other, (above, below) in versions.items()
        ),
        (lr * g, "This is plain SGD's step. Adam divides the gradient's size out."),
        (lr * top / bottom**2, "This divides by $s$, and not by its square root."),
        (lr * top, "This leaves out the division by the recent size of the gradient."),
    ]
    return numeric(rng, prompt, (step, why), mistakes, fixed(4))


@asks_about(LECTURE, "AdamW against an L2 penalty")
def pull_on_two_weights(rng: np.random.Generator) -> Question | None:
    size_p, size_q = some(rng, [1, 2, 4, 5, 10, 20], 2)
    w_p, w_q = some(rng, [0.1, 0.2, 0.3, 0.4, 0.6, 0.8], 2)
    decoupled, d = bool(rng.integers(2)), pick(rng, [0.001, 0.005, 0.01])
    method = (
        f"AdamW, with the weight decay {d}"
        if decoupled
        else f"Adam, with an L2 penalty that adds {d} times each weight to its gradient"
    )
    prompt = (
        f"A network trains with {method}. Weight P is now {w_p}, and weight Q is {w_q}. The loss "
        "gives both of them gradients that are pure noise, with mean 0. Their typical size is "
        f"{size_p} for P, and {size_q} for Q. On average, each step pulls both towards zero. "
        "What is the pull on P, divided by the pull on Q?"
    )
    weights, sizes = w_p / w_q, size_p / size_q
    if decoupled:
        facts = "AdamW shrinks every weight by the same share, whatever the size of its gradients."
        why = f"{facts} So the pulls are in the ratio of the weights: {w_p} / {w_q}"
        other = weights / sizes, "This is what an L2 penalty inside Adam would do."
    else:
        facts = (
            "The penalty's term is in proportion to the weight, and Adam divides it, like the "
            "rest of the gradient, by the gradient's typical size."
        )
        why = f"{facts} So the ratio is ({w_p} / {size_p}) / ({w_q} / {size_q})"
        other = weights, "This is what AdamW or plain SGD would do."
    ratio = weights if decoupled else weights / sizes
    mistakes = [
        (1, "The pull is not the same for all: it grows with the weight."),
        (weights * sizes, "This lets larger gradients strengthen the pull, but they never do."),
        (weights / sizes**2, "This divides by the square of the gradient's size."),
        (1 / sizes, "This leaves out the weights, but a larger one is pulled harder."),
    ]
    shown = [(value, text) for value, text in mistakes if value >= 0.01]
    return numeric(rng, prompt, (ratio, f"{why} = {ratio:.3f}."), shown, fixed(3), trap=other)


@asks_about(LECTURE, "A range test for the rate")
def rate_from_a_range_test(rng: np.random.Generator) -> Question | None:
    # A loss that is summed, or in other units, multiplies every gradient by a constant. Drawing
    # that constant keeps the usual rates from being good guesses.
    shift = int(rng.integers(4))
    rates, scale = np.geomspace(1e-7, 10_000, 330) / 10.0**shift, 10 ** (shift + rng.random() / 2)
    losses = _range_test(rng, pick(rng, [SGD, Momentum])(), scale * rates)
    valley = int(losses.argmin())
    start, bottom = losses[20], losses[valley]
    best = _tidy(rates[valley] / 3)

    def loss_at(rate: float) -> float:
        return float(np.interp(np.log(rate), np.log(rates), losses))

    room_below, room_above = abs(np.log10(rates[[0, -1]] / best)) - 0.3
    low = [_tidy(best / 10**power) for power in np.linspace(2.5, room_below, 3)]
    high = [_tidy(best * 10**power) for power in np.linspace(1.5, room_above, 3)]
    below = int(rng.integers(4))
    low, high = low[:below], high[: 3 - below]
    drop = start - bottom
    if (
        drop < 0.6
        or loss_at(best) > bottom + 0.3 * drop
        or any(loss_at(rate) < start - 0.2 * drop for rate in low + high)
    ):
        return None

    fig, ax = plots.figure(size=(6.5, 2.8))
    ax.plot(rates, losses, color=plots.INK)
    ax.set(xscale="log", xlabel="learning rate", ylabel="loss on recent batches")
    ax.set(xlim=rates[[0, -1]], ylim=(max(bottom - 0.4, 0), start + 1))
    ax.set_xticks(10.0 ** np.arange(-7 - shift, 5 - shift))
    ax.minorticks_off()
    ax.grid(axis="x", color="#E0E0E0")
    prompt = (
        "In this range test, the learning rate was multiplied by the same factor after every step. "
        "Where the curve leaves the picture, the loss is higher still. You can afford a small "
        "sweep of full runs. On which rate do you centre it?"
    )
    facts = f"The loss is lowest near {_power(_tidy(rates[valley]))}."
    right = Option(
        _power(best),
        f"{facts} This rate is on the near side of that valley, where the steps are long enough "
        "to learn quickly and still short of those that make the loss climb.",
    )
    slow = "It is safe, but the loss has barely begun to fall here, so its steps are far too short."
    fast = "The loss has climbed back up by this rate, so its steps are too long to learn with."
    wrong = [Option(_power(r), slow if r < best else fast) for r in low + high]
    points = [f"{min(loss_at(10.0**p), 99):.1f} at 1e{p}" for p in range(-6 - shift, 3 - shift)]
    alt = f"The loss against the learning rate, capped at 99: {', '.join(points)}."
    return replace(Question(prompt, right, wrong), figure=fig, alt=alt)


def _range_test(rng: np.random.Generator, optimizer: Optimizer, rates: Array) -> Array:
    """Return the mean loss of the last ten batches, after one step at each of these rates."""
    X, y = mnist1d(rng, train=1000, dev=0, test=0).train
    net, losses = Network.random([40, 48, 10], rng), []
    with np.errstate(all="ignore"):
        for lr in rates:
            rows = rng.integers(len(y), size=200)
            Z = net.forward(X[rows])
            losses.append(np.fmin(cross_entropy(Z, y[rows]), 1000))
            net.backward(Z, y[rows])
            optimizer.step(net.groups, lr)
    return np.array([np.mean(losses[max(i - 9, 0) : i + 1]) for i in range(len(losses))])


def _tidy(rate: float) -> float:
    """Return the nearest rate that is 1 or 3 times a power of ten."""
    power, half = divmod(round(2 * np.log10(rate)), 2)
    return (3 if half else 1) * 10.0**power


def _power(rate: float) -> str:
    digit, power = f"{rate:.0e}".split("e")
    return f"${digit} \\times 10^{{{int(power)}}}$"


@asks_about(LECTURE, "Batch size and rate")
def settings_for_a_new_batch_size(rng: np.random.Generator) -> Question | None:
    old, new = some(rng, [16, 32, 64, 128, 256], 2)
    lr, steps = pick(rng, [0.008, 0.016, 0.02, 0.04, 0.08]), pick(rng, [1600, 3200, 4800, 6400])
    k = new / old
    if not 1 / 8 <= k <= 8:
        return None
    prompt = (
        f"Plain SGD trains a network well in {steps:,} steps, with batches of {old} and the "
        f"learning rate {lr}. The rate is far below the limit that the curvature sets. You change "
        f"to batches of {new}. Which settings come closest to repeating the old run, in the same "
        "number of epochs?"
    )
    rule = (
        f"A batch's gradient is a mean, so by the linear scaling rule the rate follows the batch "
        f"size: {lr} × {new} / {old} = {number(lr * k)}."
    )
    factor, slip = pick(
        rng,
        [
            (1, "The old rate would change how far an epoch takes the weights."),
            (1 / k, "This moves the rate the wrong way: larger batches need a higher rate."),
            (k**2, "This allows for the batch size twice, once more for the steps."),
            (k**0.5, "The square root is a first guess for Adam, and not for SGD."),
        ],
    )
    count = f"The same epochs take {steps:,} × {old} / {new} = {steps / k:,.0f} steps."
    times, miscount = pick(
        rng,
        [
            (1, "The old number of steps would now cover a different number of examples."),
            (k**-2, "This allows for the new rate too, but an epoch's steps do not depend on it."),
            (k, "Larger batches mean fewer steps in an epoch, and smaller ones mean more."),
        ],
    )
    rates = [Option(f"{lr * k:.4f}", rule), Option(f"{lr * factor:.4f}", slip)]
    lengths = [
        Option(f"{steps / k:,.0f}", count),
        Option(f"{steps * times:,.0f}", miscount),
    ]
    return crossed(prompt, "The rate {}, for {} steps", rates, lengths)
