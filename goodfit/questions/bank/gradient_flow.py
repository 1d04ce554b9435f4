"""Questions on vanishing and exploding gradients, and on clipping."""

from dataclasses import replace

import numpy as np

from goodfit import plots
from goodfit.network import Network
from goodfit.questions.question import Option, Question, asks_about
from goodfit.questions.writing import among, fixed, number, numeric, pick, table

LECTURE = "08_gradient_flow"


@asks_about(LECTURE, "One matrix")
def fate_of_a_signal(rng: np.random.Generator) -> Question | None:
    fates: dict[str, list[float]] = {
        "It grows without limit, and the signs of its entries settle.": [1.1, 1.2, 1.3, 1.4],
        "It grows without limit, and its signs flip at every layer.": [-1.1, -1.2, -1.3, -1.4],
        "It shrinks towards the zero vector as the layers go by.": [-0.9, -0.8, 0.7, 0.8, 0.9],
        "It settles at a fixed vector that is not the zero vector.": [1],
    }
    fate = pick(rng, list(fates))
    ruling, pure = pick(rng, fates[fate]), rng.random() < 0.4
    # An input that lies along one eigenvector never meets the other eigenvalue, however large.
    idle = pick(rng, [-1.6, -1.5, 1.5, 1.6] if pure else [-0.6, -0.4, -0.2, 0.2, 0.4, 0.6])
    amounts = np.array([rng.integers(1, 4), 0 if pure else pick(rng, [-4, -2, -1, 1, 2, 4])])
    order = rng.permutation(2)
    (along, across), (p, q) = np.array([ruling, idle])[order], amounts[order]
    a, b = number((along + across) / 2), number((along - across) / 2)
    prompt = (
        "Every layer of a very deep network multiplies its input by the matrix $W$, whose rows are "
        f"$({a}, {b})$ and $({b}, {a})$. There are no biases or activation functions. The "
        "eigenvectors of $W$ are $(1, 1)$ and $(1, -1)$. In exact arithmetic, what becomes of the "
        f"input $({p + q}, {p - q})$ as it passes through more and more layers?"
    )
    facts = (
        f"The eigenvalues are {number(along)} along $(1, 1)$ and {number(across)} along $(1, -1)$. "
        + (
            f"The input is itself an eigenvector, so {idle} plays no part"
            if pure
            else f"The input has a part along each. The part with eigenvalue {idle} dies away"
        )
        + f", and what is left is multiplied by {ruling} at each layer."
    )
    needs = ["above 1", "below −1", "between −1 and 1", "of exactly 1"]
    options = {
        text: Option(
            text,
            facts
            if text == fate
            else f"This would need the input's leading part to have an eigenvalue {need}.",
        )
        for text, need in zip(fates, needs, strict=True)
    }
    return among(rng, prompt, options, fate)


@asks_about(LECTURE, "ReLU alone does not prevent vanishing")
def factor_over_many_layers(rng: np.random.Generator) -> Question | None:
    # Everything is a power of 2, and is held as its exponent.
    root, gain, layers = (
        pick(rng, [3, 4]),
        pick(rng, [-2, -1, 0, 1, 2]),
        2 * int(rng.integers(3, 13)),
    )
    sigma, each = gain - root, gain - 0.5
    prompt = (
        f"A gradient passes back through {layers} ReLU layers of a new network. Each has "
        f"{4**root} inputs and {4**root} units, zero biases, and random weights with mean 0 and "
        f"standard deviation 1/{2**-sigma}. By about what factor is the gradient's size (the root "
        "of the mean of its squared entries) multiplied?"
    )
    facts = (
        f"The weights' gain is $\\sqrt{{{4**root}}}/{2**-sigma} = {number(2.0**gain)}$. ReLU "
        "zeroes about half of the entries, which divides the size by $\\sqrt{2}$. So each layer "
        f"multiplies it by $2^{{{each}}}$, and {layers} layers by $2^{{{layers * each:.0f}}}$."
    )
    slips = [
        (gain, "This takes ReLU's slope to be 1 everywhere, but it is 0 for inactive units."),
        (gain - 1, "This has ReLU halve the size, but it halves the mean square."),
        (sigma - 0.5, "This takes the standard deviation for the gain, and ignores the width."),
        (sigma - 1, "This ignores the layer's width, and also has ReLU halve the size."),
        (-0.5, "This counts ReLU's effect, and takes the weights to keep the size as it is."),
        (each + root, f"This has {4**root} random terms add up in full, but they mostly cancel."),
        (2 * each, "This is the factor for the mean square, and the size is its root."),
        (gain + 0.5, "This multiplies by the root of 2, which is the cure and not ReLU's effect."),
    ]
    mistakes = [(layers * exponent, text) for exponent, text in slips]
    return numeric(rng, prompt, (layers * each, facts), mistakes, "$2^{{{:.0f}}}$".format)


@asks_about(LECTURE, "Clipping")
def step_after_clipping(rng: np.random.Generator) -> Question | None:
    sides = pick(rng, [(1, 2, 2), (2, 3, 6), (1, 4, 8), (4, 4, 7), (2, 6, 9), (3, 4, 12)])
    norms = rng.permutation(sides) * pick(rng, [1, 2, 3, 5])
    c, lr, layer = (
        pick(rng, [2, 3, 4, 5, 6, 8, 10, 15]),
        pick(rng, [0.1, 0.2, 0.5]),
        rng.integers(3),
    )
    whole, own = np.linalg.norm(norms), norms[layer]
    if whole <= c:
        return None
    prompt = (
        "A network has three layers. The table gives the norm of each layer's gradient, over its "
        f"weights and biases.\n\n{table(['Layer', 1, 2, 3], [['Norm', *norms]])}\n\n"
        f"The whole gradient is clipped by its norm, at the threshold $c = {c}$. Then plain "
        f"gradient descent takes a step with learning rate {lr}. How long is the step that the "
        f"parameters of layer {layer + 1} take?"
    )
    clipped = own * c / whole
    facts = (
        f"The whole gradient's norm is the root of {'² + '.join(map(str, norms))}², which is "
        f"{whole:.0f}. Every layer is multiplied by {c}/{whole:.0f}, so this one's step has length "
        f"{lr} × {own} × {c}/{whole:.0f} = {lr * clipped:.3f}."
    )
    slips = [
        (own, "This is the step that the layer would take without any clipping."),
        (min(own, c), "This treats each layer on its own, which changes the gradient's direction."),
        (own * c / norms.sum(), "This adds the three norms, but it is their squares that add."),
        (own * c / whole**2, "This divides by the squared norm, and forgets the root."),
        (c, "This is the length of the whole network's step, and this layer has only a part."),
        (c / 3, "This shares the threshold equally, but all layers get the same factor."),
        (own / whole, f"This shortens the whole gradient to length 1, and not to {c}."),
        (clipped / lr, "This is the gradient's norm, before the learning rate makes it a step."),
    ]
    mistakes = [(lr * norm, text) for norm, text in slips]
    return numeric(rng, prompt, (lr * clipped, facts), mistakes, fixed(3))


@asks_about(LECTURE, "Depth in a real network")
def network_from_gradient_norms(rng: np.random.Generator) -> Question | None:
    depth, n = int(rng.integers(12, 16)), 64
    small, large = pick(rng, [0.4, 0.5, 0.6]), pick(rng, [3, 3.5, 4])
    signs = {
        ("sigmoid", 1): "The sigmoid's slope is at most ¼, while its activations stay near ½. So "
        "the last layer's gradient is healthy, and the line falls steeply towards layer 1.",
        ("relu", small): f"Each ReLU layer multiplies activations and gradients alike by about "
        f"{small / 2**0.5:.2f}. Every $dW$ is their product, so the line is level, and tiny.",
        ("relu", 1.4): "A gain of 1.4 just makes up for the inactive units. So the line is level, "
        "and within a few powers of ten of 1.",
        ("relu", large): f"Each ReLU layer multiplies activations and gradients alike by about "
        f"{large / 2**0.5:.1f}. Every $dW$ is their product, so the line is level, and huge.",
    }
    activation, gain = case = pick(rng, list(signs))
    net = Network.random([n] * (depth + 1) + [10], rng, gain / np.sqrt(n), activation)
    net.backward(net.forward(rng.normal(size=(30, n))), rng.integers(10, size=30))
    norms = np.array([np.linalg.norm(dW) for dW in net.dW])
    powers = np.log10(norms)
    plain = {
        1: powers[-1] - powers[0] > 5,
        small: powers.max() < -3.5,
        1.4: np.abs(powers).max() < 1.5,
        large: powers.min() > 3,
    }
    if not plain[gain] or np.abs(powers).max() > 9.5:
        return None
    prompt = (
        f"A new network has {depth} hidden layers of {n} units, and inputs of size 1. The figure "
        "shows the norm of each layer's weight gradient in the first backward pass. A layer's "
        "*gain* is its weights' standard deviation times the root of its number of inputs. Which "
        "network is it?"
    )
    seen = f"The norm is {norms[0]:.0e} in the first layer, and {norms[-1]:.0e} in the last."
    options = {
        (kind, g): Option(
            f"{'ReLU' if kind == 'relu' else 'Sigmoid'} units, with a gain of {g:.1f}",
            f"{sign} That {'is' if g == gain else 'is not'} what the figure shows. {seen}",
        )
        for (kind, g), sign in signs.items()
    }
    fig, ax = plots.figure(size=(5.5, 3))
    ax.semilogy(range(1, depth + 2), norms, "o-", color=plots.INK, ms=4)
    ax.set(xlabel="layer (the last is the output)", ylabel="‖dW‖", xticks=range(1, depth + 2))
    ax.set(ylim=(1e-10, 1e10), yticks=10.0 ** np.arange(-9, 10, 3))
    ax.minorticks_off()
    ax.grid(axis="y", color="0.85")
    alt = f"The gradient's norm against the layer, nearly straight on a logarithmic axis. {seen}"
    return replace(among(rng, prompt, options, case), figure=fig, alt=alt)
