"""Questions on batch norm and layer norm."""

from dataclasses import replace

import numpy as np

from goodfit import plots
from goodfit.layers import BatchNorm
from goodfit.questions.question import Option, Question, asks_about
from goodfit.questions.writing import (
    crossed,
    fixed,
    number,
    numeric,
    pick,
    python,
    some,
    table,
    terms,
)

LECTURE = "16_normalization_layers"
# Deviations from a mean, whose standard deviation is a whole number.
DEVIATIONS = [[-7, -1, 1, 7], [-2, -2, 2, 2], [-3, -3, 3, 3], [-4, -4, 4, 4]]


@asks_about(LECTURE, "Layer norm and RMS norm")
def one_normalized_value(rng: np.random.Generator) -> Question | None:
    X, (i, j), x = rng.integers(0, 16, (4, 4)), rng.integers(4, size=2), int(rng.integers(3, 13))
    column, row = (rng.permutation(pick(rng, DEVIATIONS)) for _ in range(2))
    X[:, j], X[i] = x + column - column[i], x + row - row[j]
    column, row = X[:, j], X[i]
    gamma, beta = pick(rng, [2, 3, 5]), pick(rng, [-2, -1, 1, 2])
    running_mean, running_std = int(rng.integers(2, 14)), pick(rng, [2, 4, 5])
    # Each way to normalize: its name, what it subtracts, what it divides by, and its rule.
    ways = [
        (
            "batch norm in training mode",
            column.mean(),
            column.std(),
            f"uses the unit's values for all the examples, {', '.join(map(str, column))}",
        ),
        (
            "layer norm",
            row.mean(),
            row.std(),
            f"uses the example's values for all the units, {', '.join(map(str, row))}",
        ),
        ("batch norm in evaluation mode", running_mean, running_std, "uses the running statistics"),
    ]
    (name, mean, std, rule), *others = some(rng, ways)
    x_hat = (x - mean) / std
    rows = [[f"Example {k + 1}", *X[k]] for k in range(4)]
    prompt = (
        f"This batch enters {name}.\n\n"
        f"{table(['Input', *(f'Unit {k + 1}' for k in range(4))], rows)}\n\n"
        f"Unit {j + 1} has the scale $\\gamma = {gamma}$ and the shift $\\beta = {beta}$. Over "
        f"recent batches, its running mean is {running_mean} and its running variance is "
        f"{running_std**2}. Ignoring $\\epsilon$, what is the output of unit {j + 1} for example "
        f"{i + 1}?"
    )
    why = (
        f"{name.capitalize()} {rule}: the mean is {number(mean)}, and the standard deviation is "
        f"{number(std)}. So {x} is standardized to {number(x_hat)}, and the output is "
        f"{terms([gamma, x_hat], '×')} + {terms([beta])} = {gamma * x_hat + beta:.2f}."
    )
    trap, rival = (
        (
            gamma * (x - centre) / spread + beta,
            f"This is the output of {other}, which uses other statistics.",
        )
        for other, centre, spread, _ in others
    )
    mistakes = [
        rival,
        (gamma * x_hat / std + beta, "This divides by the variance, and not its root."),
        (x_hat, "This is the standardized value, still to be scaled and shifted."),
        (gamma * (x_hat + beta), "This shifts first, but the scale comes first."),
        (gamma * (x - mean) + beta, "This centres the value, but does not divide it."),
    ]
    return numeric(rng, prompt, (gamma * x_hat + beta, why), mistakes, fixed(2), trap=trap)


@asks_about(LECTURE, "The forward pass")
def scale_and_shift_from_histograms(rng: np.random.Generator) -> Question | None:
    mean, std = pick(rng, [-6, -4, -3, 3, 4, 6]), pick(rng, [0.5, 2, 2, 2])
    gamma, beta = pick(rng, [1, 2, 3]), pick(rng, [-4, -3, -2, 2, 3, 4])
    x = rng.standard_normal((2000, 1))
    x = mean + std * (x - x.mean()) / x.std()
    layer = BatchNorm(1)
    layer.gamma.value[:], layer.beta.value[:] = gamma, beta
    y = layer.forward(x, training=True)

    scale, on_scale = pick(
        rng,
        [
            (gamma / std, "The scale multiplies the standardized values, and not the inputs"),
            (gamma**2, "The scale sets a standard deviation, and not a variance"),
        ],
    )
    shift, on_shift = pick(
        rng,
        [
            (beta - mean, "The shift is not the distance between the two means"),
            (beta / gamma, "The shift is added after the scaling, so γ does not multiply it"),
        ],
    )
    if scale == gamma or abs(shift - beta) < 1 or shift % 0.5:
        return None
    is_scale = (
        f"standardized values have a standard deviation of 1, so γ is the outputs' own, {gamma}."
    )
    is_shift = f"standardized values have a mean of 0, so β is the outputs' mean, {beta}."
    scales = [
        Option(f"{gamma:.1f}", f"Whatever came in, {is_scale}"),
        Option(f"{scale:.1f}", f"{on_scale}."),
    ]
    shifts = [
        Option(f"{beta:+.1f}", f"The {is_shift}"),
        Option(f"{shift:+.1f}", f"{on_shift}."),
    ]
    fig, axes = plots.figure(1, 2, size=(6.5, 3), sharex=True)
    for ax, values, name in zip(axes, [x, y], ["inputs", "outputs"], strict=True):
        centre, spread = values.mean(), values.std()
        ax.hist(values, 30, histtype="stepfilled", color="#C8C8C8", label=name)
        height = 1.12 * ax.get_ylim()[1]
        ax.plot(
            [centre - spread, centre, centre + spread], [height] * 3, "|-", color=plots.INK, ms=9
        )
        ax.set(ylabel=name, yticks=[], ylim=(0, 1.15 * height), xlim=(-13, 13))
        ax.set_xticks(range(-12, 13, 2))
        ax.set_xticks(range(-13, 14), minor=True)
        ax.grid(axis="x", which="both", color="#E0E0E0")
        ax.set_axisbelow(True)
        ax.tick_params(labelbottom=True)
    prompt = (
        "The histograms show one unit's values for a large batch, as they enter batch norm in "
        "training mode and as they leave it. The line above each marks its mean, and one standard "
        "deviation to either side. What are this unit's scale γ and shift β?"
    )
    alt = (
        f"Two histograms. The inputs' line runs from {mean - std} to {mean + std}, and the "
        f"outputs' from {beta - gamma} to {beta + gamma}."
    )
    return replace(crossed(prompt, "γ = {}, β = {}", scales, shifts), figure=fig, alt=alt)


@asks_about(LECTURE, "Running statistics")
def running_mean_after_a_dev_batch(rng: np.random.Generator) -> Question | None:
    means, share = some(rng, [4, 8, 10, 12, 16, 20, 30, 40]), pick(rng, [0.1, 0.2, 0.25])
    dev, forgotten = pick(rng, [1, 2]), bool(rng.integers(2))
    lines = [f"norm = BatchNorm(1, momentum={share})"]
    for i, mean in enumerate(means):
        spread = int(rng.integers(1, 4))
        batch = f"np.array([[{mean - spread}.0], [{mean + spread}.0]])"
        mode = f"training={forgotten})  # a dev batch" if i == dev else "training=True)"
        lines.append(f"norm.forward({batch}, {mode}")
    prompt = (
        "A batch norm's running mean starts at 0. Its `momentum` is the share that is replaced at "
        "each update, as in PyTorch. No backward pass or optimizer step is run."
        f"{python(*lines)}What is the running mean now?"
    )
    without_dev = means[:dev] + means[dev + 1 :]
    counted, other = (means, without_dev) if forgotten else (without_dev, means)
    rule = (
        "Every forward pass in training mode updates the running mean, even on a dev batch."
        if forgotten
        else "Evaluation mode reads the running mean, and leaves it alone."
    )
    trail, means_seen = _running(counted, share), ", then ".join(map(str, counted))
    facts = (
        f"The running mean moves {share} of the way towards {means_seen}, and so becomes "
        f"{', then '.join(f'{value:.2f}' for value in trail)}."
    )
    trap = (
        _running(other, share)[-1],
        f"This {'skips' if forgotten else 'counts'} the dev batch, but only the mode decides.",
    )
    mistakes = [
        (
            _running(counted, 1 - share)[-1],
            f"This takes {share} for the share that is kept, as in Keras.",
        ),
        (
            sum(counted) / len(counted),
            "This is a plain mean, but the running mean starts at 0.",
        ),
        (
            share * sum(counted),
            "This never lets the old value fade, but a share of it is replaced.",
        ),
        (share * counted[-1], "This starts again from 0 with each batch."),
        (0, "The running mean is not a parameter, and needs no optimizer step to move."),
    ]
    return numeric(rng, prompt, (trail[-1], f"{rule} {facts}"), mistakes, fixed(2), trap=trap)


def _running(means: list[int], share: float) -> list[float]:
    """Return the running mean after each of these batch means."""
    trail = [0.0]
    for mean in means:
        trail.append(trail[-1] + share * (mean - trail[-1]))
    return trail[1:]


@asks_about(LECTURE, "What weight decay does now")
def step_after_rescaling(rng: np.random.Generator) -> Question | None:
    c, k = pick(rng, [0.2, 0.25, 0.5, 2, 4, 5]), pick(rng, [0.5, 2, 3, 5, 10])
    ratio = pick(rng, [0.001, 0.002, 0.004, 0.008])
    if c == k or ratio * k / c**2 < 0.0001:
        return None
    prompt = (
        "A dense layer feeds a batch norm in training mode. A step of plain descent would change "
        f"the layer's weights by {ratio} of their length. Before the step, you multiply those "
        f"weights by {c} and the learning rate by {k}. By what share of their new length does the "
        "step now change them? Ignore $\\epsilon$."
    )
    why = (
        f"The output stays the same, the gradient is divided by {c}, and the length of the "
        f"weights is multiplied by {c}. The step is the rate times the gradient, so its share is "
        f"{ratio} × {k} / ({c} × {c}) = {number(ratio * k / c**2)}."
    )
    mistakes = [
        (ratio * k, "The weights' scale does not matter to the output, but it does to the step."),
        (ratio * k / c, "This allows for the new gradient or the new length, but both count."),
        (
            ratio * k * c,
            "This lets the gradient grow with the weights, but batch norm does the opposite.",
        ),
        (ratio * k * c**2, "This has both effects of the scale the wrong way round."),
        (ratio / c**2, f"This leaves out the new rate, which multiplies the step by {k}."),
        (ratio * k**2 / c**2, "This squares the rate's factor too, but that acts only once."),
        (ratio / k / c**2, "This has a higher rate shorten the step, but it lengthens it."),
        (ratio, "Batch norm does not keep the steps at a fixed size."),
    ]
    return numeric(rng, prompt, (ratio * k / c**2, why), mistakes)
