"""Questions on zero weights, and on the scale of random ones."""

from dataclasses import replace
from itertools import product

import numpy as np

from goodfit import plots
from goodfit.network import Network
from goodfit.questions.question import Option, Question, asks_about
from goodfit.questions.writing import among, fixed, number, numeric, pick, some

LECTURE = "09_initialization"


@asks_about(LECTURE, "Zeros and symmetry")
def layers_that_move(rng: np.random.Generator) -> Question | None:
    depth, activation = int(rng.integers(5, 8)), pick(rng, ["tanh", "sigmoid"])
    zero = int(rng.integers(2, depth))
    sizes = [pick(rng, [20, 40, 64]), *[pick(rng, [16, 32])] * (depth - 1), 10]
    verb = pick(rng, ["change", "leave as they were"])
    prompt = (
        f"A {'-'.join(map(str, sizes))} network has {depth} layers of weights, with {activation} "
        "hidden units. All its biases start at 0. Its weights start random, except that every "
        f"weight of layer {zero} starts at 0. There is no penalty. Which weight matrices does the "
        f"first step of gradient descent {verb}?"
    )
    parts = [range(1, zero), range(zero, zero + 1), range(zero + 1, depth + 1)]
    facts = [
        f"Nothing comes back through the zeros of layer {zero}, so all earlier weights stay put.",
        f"Layer {zero} gets both inputs and a gradient, whatever its own weights are, so it moves.",
        f"Layer {zero} puts out tanh(0) = 0, so later layers have inputs of 0, and stay put."
        if activation == "tanh"
        else f"Layer {zero} puts out sigmoid(0) = ½, so later layers have inputs, and they move.",
    ]
    rule = "A weight's gradient is the input that comes in, times the gradient that comes back."
    truth = (False, True, activation == "sigmoid")
    slips = [
        f"This has a gradient come back through layer {zero}, whose weights are all zero.",
        f"This takes layer {zero}'s zeros to stop its own gradient, which does not contain them.",
        f"This overlooks that the later layers' inputs are {activation}(0), which is "
        f"{'0' if activation == 'tanh' else 'not 0'}.",
    ]
    options: dict[tuple[bool, ...], Option] = {}
    for moves in product([False, True], repeat=3):
        named = [i for i in range(3) if moves[i] == (verb == "change")]
        missed = [slips[i] for i in range(3) if moves[i] != truth[i]]
        if named:
            text = ", ".join(f"$W^{{[{layer}]}}$" for i in named for layer in parts[i])
            options[moves] = Option(text, " ".join(missed or [rule, *facts]))
    return among(rng, prompt, options, truth)


@asks_about(LECTURE, "One over n")
def size_of_a_weighted_sum(rng: np.random.Generator) -> Question | None:
    n, units = some(rng, [16, 25, 36, 64, 100, 144, 400], 2)
    mean, spread = some(rng, pick(rng, [(3, 4), (6, 8), (5, 12), (1.5, 2), (8, 15)]), 2)
    sigma, size = pick(rng, [0.1, 0.2, 0.3, 0.4, 0.5]), np.hypot(mean, spread)
    prompt = (
        f"A layer has {n} inputs and {units} units. Nobody has standardized its inputs: each has "
        f"mean {mean} and standard deviation {spread}. Its biases are 0, and its weights are drawn "
        f"independently, with mean 0 and standard deviation {sigma}. What is the size of a "
        "weighted sum $z$, that is, the root of its mean square over inputs and random weights?"
    )
    gain = sigma * np.sqrt(n)
    facts = (
        f"An input's mean square is {mean}² + {spread}² = {number(size**2)}, so its size is "
        f"{number(size)}. The squares of the {n} terms add, so the size of $z$ is "
        f"$\\sqrt{{{n}}}$ × {sigma} × {number(size)} = {gain * size:.1f}."
    )
    slips = [
        (gain * spread, "This ignores the inputs' mean, which random weights turn into spread."),
        (gain, "This is the layer's gain, which must still multiply the size of the inputs."),
        (sigma * size, "This is the size of a single term of the sum."),
        (n * sigma * size, f"This adds the sizes of {n} terms, but random terms mostly cancel."),
        (gain * (mean + spread), "This adds the mean to the spread, but their squares add."),
        ((gain * size) ** 2, "This is the mean square, and the size is its root."),
        (sigma * np.sqrt(units) * size, "This counts the units, but $z$ sums over the inputs."),
    ]
    return numeric(rng, prompt, (gain * size, facts), slips, fixed(1))


@asks_about(LECTURE, "Variance is not standard deviation")
def scale_for_a_layer(rng: np.random.Generator) -> Question | None:
    sizes = some(rng, [10, 20, 32, 50, 64, 100, 128, 200, 300, 400], 4)
    layer = int(rng.integers(1, 3))
    n_in, n_out = sizes[layer - 1 : layer + 1]
    rules = {"LeCun": (1, n_in), "He": (2, n_in), "Xavier": (2, n_in + n_out)}
    scheme = pick(rng, ["LeCun", "He", "He", "Xavier"])
    top, bottom = rules.pop(scheme)
    prompt = (
        f"You give a {'-'.join(map(str, sizes))} network {scheme} initialization, and draw the "
        f"weights of its {['first', 'second'][layer - 1]} hidden layer with "
        "`rng.normal(0, scale, shape)`. What must `scale` be?"
    )
    facts = (
        f"This layer has {n_in} inputs and {n_out} units, so {scheme} initialization asks for the "
        f"variance {top}/{bottom}. NumPy takes a standard deviation, which is the root of that, "
        f"{np.sqrt(top / bottom):.3f}."
    )
    slips = [
        (top / bottom, "This is the variance, but `rng.normal` takes a standard deviation."),
        *(
            (np.sqrt(a / b), f"This is {name}'s scale, and not {scheme}'s.")
            for name, (a, b) in rules.items()
        ),
        (np.sqrt(top / n_out), "This counts only the layer's units, which are its fan-out."),
        (np.sqrt(top / (n_in * n_out)), "This divides by the number of weights in the layer."),
    ]
    slips.append((np.sqrt(3 * top / bottom), "This is the limit of a uniform draw, not a spread."))
    slips.append(((top / bottom) ** 0.25, "This takes the root twice, but once gives a spread."))
    other = sizes[2 - layer] + sizes[3 - layer] * (scheme == "Xavier")
    slips.append((np.sqrt(top / other), "This is the scale for the other hidden layer."))
    if top == 2:
        slips.append((top / np.sqrt(bottom), "This leaves the 2 outside the root."))
    return numeric(rng, prompt, (np.sqrt(top / bottom), facts), slips, fixed(3), apart=0.08)


@asks_about(LECTURE, "Watching the layers")
def variance_from_layer_sizes(rng: np.random.Generator) -> Question | None:
    c, n, depth = pick(rng, [0.25, 0.5, 1, 4, 8, 16]), pick(rng, [100, 150, 200]), pick(rng, [7, 9])
    net = Network.random([n] * (depth + 1), rng, np.sqrt(c / n))
    X = rng.normal(0, pick(rng, [0.5, 1, 2, 4]), (20, n))
    sizes = np.array([np.sqrt(np.mean(Z**2)) for Z in net.outputs(X)[::2]])
    r, measured = np.sqrt(c / 2), (sizes[-1] / sizes[0]) ** (1 / (depth - 1))
    if abs(measured / r - 1) > 0.03:
        return None
    prompt = (
        "In a new ReLU network, every layer has $n$ inputs and $n$ units, zero biases, and random "
        "weights with mean 0 and one common variance. The figure shows the size of $z$ (the root "
        "of its mean square) in each layer. What is the variance of the weights, roughly?"
    )
    facts = (
        f"In {depth - 1} steps the size goes from {number(sizes[0], 2)} to {number(sizes[-1], 2)}, "
        f"so each layer multiplies it by about {number(r, 2)}, and the mean square by "
        f"{number(c / 2)}. ReLU halves the mean square, so the weights must multiply it by {c}, "
        f"which takes the variance ${c}/n$."
    )
    slips = [
        (2 * r, "This uses the factor for the size, where that for the mean square belongs."),
        (c / 2, "This forgets that ReLU wipes out half of the mean square."),
        (2 * c, "This has ReLU halve the size, but it halves the mean square."),
        (4 / c, "This reads the factor from the last layer to the first."),
        (2, "This is He's variance, which would keep the line level."),
    ]
    question = numeric(rng, prompt, (c, facts), slips, "${:.2f}/n$".format)
    if question is None:
        return None
    fig, ax = plots.figure(size=(5.5, 3))
    ax.plot(range(1, depth + 1), sizes, "o-", color=plots.INK, ms=4)
    ax.set(yscale="log", xlabel="layer", ylabel="size of z", xticks=range(1, depth + 1))
    clear_side = "left" if r < 1 else "right"
    for layer, size in enumerate(sizes, start=1):
        label = number(size, 2)
        ax.annotate(label, (layer, size), (0, 6), textcoords="offset points", ha=clear_side)
    ax.minorticks_off()
    ax.margins(0.16, 0.12)
    alt = f"The size of z, layer by layer: {', '.join(number(size, 2) for size in sizes)}."
    return replace(question, figure=fig, alt=alt)
