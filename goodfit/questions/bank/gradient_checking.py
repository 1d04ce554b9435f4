"""Questions on finite differences, the relative error, and tracing a bug."""

from dataclasses import replace

import numpy as np

from goodfit import plots
from goodfit.layers import Array, Tanh
from goodfit.network import Network
from goodfit.questions.question import Option, Question, asks_about
from goodfit.questions.writing import crossed, fixed, number, numeric, pick, some

LECTURE = "10_gradient_checking"


@asks_about(LECTURE, "Why two sides are better")
def error_at_another_step(rng: np.random.Generator) -> Question | None:
    factor, small = pick(rng, [2, 3, 4, 5, 10]), pick(rng, [0.001, 0.002, 0.003, 0.005])
    old, new = some(rng, [small, small * factor], 2)
    sides, power = pick(rng, [("one", 1), ("two", 2), ("two", 2), ("two", 2)])
    error = int(rng.integers(2, 10)) * 10.0 ** (-2 * power - 1)
    write = "{:.1e}".format
    prompt = (
        f"You estimate the slope of a smooth function by a {sides}-sided difference, in `float64`. "
        f"With $\\varepsilon = {number(old)}$, the estimate is off by {write(error)}. About how "
        f"far off will it be with $\\varepsilon = {number(new)}$?"
    )
    ratio, verb = new / old, "multiplied" if new > old else "divided"
    facts = (
        f"A {sides}-sided difference's error is in proportion to the step"
        f"{'' if power == 1 else ' squared'}. The step is {verb} by {factor}, so the error is "
        f"{verb} by {factor**power}."
    )
    exponents = [
        (3 - power, f"This is how a {'two' if power == 1 else 'one'}-sided difference behaves."),
        (0, "The slope stays the same, but the chord that stands in for it does not."),
        (-2, "This has the error grow as the step shrinks, but a shorter chord fits better."),
        (-1, "This is how rounding errors behave, but at such steps `float64` hardly has any."),
    ]
    if power == 2:
        exponents.append((3, "The rise is off by a cubic term, but we then divide it by the run."))
    mistakes = [(error * ratio**exponent, text) for exponent, text in exponents]
    return numeric(rng, prompt, (error * ratio**power, facts), mistakes, write)


@asks_about(LECTURE, "The relative error")
def error_of_a_known_bug(rng: np.random.Generator) -> Question | None:
    m, p = int(rng.integers(3, 11)), pick(rng, [0.2, 0.25, 0.4, 0.6, 0.75, 0.8])
    bug, k = pick(
        rng,
        [
            (f"sums over the batch's {m} examples, where the cost takes their mean", m),
            (f"divides by the batch's {m} examples twice, where the cost does so once", 1 / m),
            (f"applies a later layer's frozen dropout mask, but does not divide by $p = {p}$", p),
        ],
    )
    norm = pick(rng, [0.2, 0.3, 0.4, 3, 4, 5])
    claimed, distance = k * norm, abs(k - 1) * norm
    prompt = (
        f"In finding one layer's `dW`, a backward pass {bug}. It is otherwise right, and there is "
        f"no penalty. Finite differences give that `dW` a norm of {norm}. What relative error, as "
        "this course defines it, does a gradient check report for the array?"
    )
    answer = distance / (claimed + norm)
    facts = (
        f"The claimed gradient is {number(k)} times the true one. Its norm is {number(claimed)}, "
        f"and the distance between them is {number(distance)}. Dividing that by the sum of the "
        f"norms, {number(claimed + norm)}, gives {answer:.2f}."
    )
    slips = [
        (0, "The direction is right, but the check compares lengths as well."),
        (distance, "This is the distance alone, which depends on the gradient's scale."),
        (distance / norm, "This divides by the measured norm alone, and not by the sum of both."),
        (distance / claimed, "This divides by the claimed norm alone, and not by the sum of both."),
        (distance**2 / (claimed**2 + norm**2), "This uses the squares of the norms."),
        (2 * answer, "This divides by the mean of the two norms, and not by their sum."),
        (
            min(claimed, norm) / (claimed + norm),
            "This has the smaller norm on top, where the distance between the gradients belongs.",
        ),
    ]
    return numeric(rng, prompt, (answer, facts), slips, fixed(2))


class _SlopeLeftOut(Tanh):
    def backward(self, dout: Array) -> Array:
        return dout


def _errors_with_a_bug(rng: np.random.Generator, depth: int, bug: str, layer: int) -> Array:
    """Return the relative errors of a small network's dW and db, as (2, depth)."""
    net = Network.random([3] * (depth + 1), rng, "lecun", "tanh")
    X, y = rng.normal(size=(5, 3)), rng.integers(3, size=5)
    if bug == "slope":
        net.layers[2 * layer - 1] = _SlopeLeftOut()
    net.backward(net.forward(X), y)
    if bug != "slope":
        getattr(net, bug)[layer - 1][:] *= len(y)

    def error(values: Array, claimed: Array) -> float:
        measured = np.zeros_like(values)
        for i, value in np.ndenumerate(values):
            for step in (1e-5, -1e-5):
                values[i] = value + step
                measured[i] += net.loss(X, y) / (2 * step)
            values[i] = value
        norm = np.linalg.norm
        return float(norm(claimed - measured) / (norm(claimed) + norm(measured)))

    return np.array([[*map(error, net.weights, net.dW)], [*map(error, net.biases, net.db)]])


@asks_about(LECTURE, "Locating the bug")
def bug_from_a_check(rng: np.random.Generator) -> Question | None:
    depth = int(rng.integers(5, 8))
    bugs = {
        "slope": "The slope of tanh is left out",
        "dW": "The weights' gradient is too large",
        "db": "The biases' gradient is too large",
    }
    # Half of the draws have the bug that spreads, and it is always among the options.
    bug, rival = some(rng, ["slope", pick(rng, ["dW", "db"])], 2)
    layer = int(rng.integers(1, depth))
    elsewhere = pick(rng, sorted({1, layer - 1, layer + 1} - {0, layer, depth}))
    errors = _errors_with_a_bug(rng, depth, bug, layer)
    if np.any((errors > 1e-7) & (errors < 1e-2)) or errors.min() < 2e-13:
        return None
    prompt = (
        f"A network has {depth} layers, each but the last ending in tanh. Its backward pass has "
        "one bug. The figure shows a gradient check of each array, in `float64`. What is the bug?"
    )
    effects = {
        "slope": "A missing slope spoils the gradient that is passed back, and so both arrays in "
        "its own layer and in all earlier ones.",
        "dW": "Nothing else is computed from a `dW`, so a bug there spoils that one array.",
        "db": "Nothing else is computed from a `db`, so a bug there spoils that one array.",
    }
    failing = f"only `{bug}` of layer {layer} fails"
    if bug == "slope":
        failing = f"both arrays fail in {f'layers 1 to {layer}' if layer > 1 else 'layer 1'}"
    kinds = [
        Option(bugs[bug], f"{effects[bug]} That fits, since {failing}."),
        Option(bugs[rival], f"{effects[rival]} That is not the pattern here."),
    ]
    nearest = f"the failing layer nearest the output, which is layer {layer}"
    if elsewhere > layer or bug != "slope":
        excuse = f"Layer {elsewhere} passes, and this bug would spoil its own layer."
    else:
        excuse = f"A bug in layer {elsewhere} could not reach layer {layer}, which is done first."
    places = [
        Option(str(layer), f"The place to look is {nearest}."),
        Option(str(elsewhere), excuse),
    ]
    fig, ax = plots.figure(size=(6, 3))
    layers = np.arange(1, depth + 1)
    ax.semilogy(layers - 0.1, errors[0], "s", color=plots.INK, label="dW")
    ax.semilogy(layers + 0.1, errors[1], "o", color=plots.INK, mfc="white", label="db")
    ax.set(xlabel="layer (the last is the output)", ylabel="relative error", xticks=layers)
    ax.set(ylim=(1e-13, 10), yticks=10.0 ** np.arange(-12, 1, 3))
    ax.minorticks_off()
    ax.grid(axis="y", color="0.85")
    fig.legend(loc="outside right center")
    alt = " ".join(
        f"From layer 1 up, the errors of {name} are {', '.join(map('{:.0e}'.format, row))}."
        for name, row in zip(["dW", "db"], errors, strict=True)
    )
    return replace(crossed(prompt, "{} in layer {}.", kinds, places), figure=fig, alt=alt)


@asks_about(LECTURE, "ReLU kinks")
def slope_across_a_kink(rng: np.random.Generator) -> Question | None:
    c, eps = pick(rng, [2, 3, 4, 5, 6, 8]), pick(rng, [0.01, 0.001])
    z = pick(rng, [-0.8, -0.6, -0.4, -0.2, 0.2, 0.4, 0.6, 0.8]) * eps
    prompt = (
        f"For one example, the cost is $J = {c} \\cdot \\mathrm{{ReLU}}(z)$, and a unit's weighted "
        f"sum is $z = {number(z)}$. You check the gradient of its bias by a two-sided difference "
        f"with $\\varepsilon = {eps}$. What slope does the check measure?"
    )
    above, true = c * (z + eps), c * (z > 0)
    facts = (
        f"The nudges take $z$ to {number(z + eps)} and {number(z - eps)}, on opposite sides of the "
        f"kink. The costs there are {number(above)} and 0, so the check measures {number(above)} / "
        f"{2 * eps} = {above / (2 * eps):.2f}. Backpropagation rightly gives {true}, so this is a "
        "false alarm."
    )
    slips = [
        (0, "This is the slope on the flat side alone."),
        (c, "This is the slope on the rising side alone."),
        (c / 2, "This is what we would measure exactly on the kink."),
        (c * (eps - z) / (2 * eps), "This weights the rising side by the flat side's share."),
        (2 * above / eps, "This doubles the rise, where it is the run that is doubled."),
        (above / eps, "This divides the rise by one step, but the run is two steps long."),
        ((z + eps) / (2 * eps), f"This is the measured slope of ReLU, without the factor {c}."),
    ]
    return numeric(rng, prompt, (above / (2 * eps), facts), slips, fixed(2))
