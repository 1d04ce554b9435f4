"""Some layers are square, so that a missing transpose gives wrong values and not only an error."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy import ndarray as Array

from goodfit_teach.spec import LIBRARIES, RESULT, Case, Draw, Exercise

LAYERS, RESIDUAL = "15_layers.ipynb#", "17_residual_networks.ipynb#"
BRANCHES = LAYERS + "Where-a-value-branches,-gradients-add"
Block = list[Array]


def logistic(Z: Array) -> Array:
    return (1 + np.tanh(Z / 2)) / 2


def swish(Z: Array) -> Array:
    return Z * logistic(Z)


def slope(Z: Array) -> Array:
    return logistic(Z) + swish(Z) * logistic(-Z)


loss = Exercise(
    "softmax_cross_entropy", LAYERS + "From-layers-to-a-trained-network", forbids=LIBRARIES
)


def labelled(draw: Draw) -> Iterator[tuple[Array, Array]]:
    """The last class has no example, so it cannot be counted from the labels."""
    for m, K in draw.pick([(2, 3), (1, 2), (4, 4)], [(7, 5), (1, 4), (6, 6)]):
        yield draw.normal(m, K), draw.rng.permutation(m) % (K - 1)


@loss.holds("Gives the mean loss", points=2)
def plain_loss(draw: Draw) -> Iterator[Case]:
    for Z, y in labelled(draw):
        yield Case(Z, y).expect("the loss", RESULT[0])


@loss.holds("Gives the gradient of the mean loss", points=3)
def plain_gradient(draw: Draw) -> Iterator[Case]:
    for Z, y in labelled(draw):
        yield Case(Z, y).expect("dZ", RESULT[1])


@loss.holds("Smooths the targets, in the loss and in its gradient", points=4)
def smoothed(draw: Draw) -> Iterator[Case]:
    for (Z, y), share in zip(labelled(draw), [draw.uniform(0.1, 0.4), 0.5, 1.0], strict=True):
        yield Case(Z, y, share).expect("the loss", RESULT[0]).expect("dZ", RESULT[1])


@loss.holds("Is right for logits as large as 1,000", points=3)
def large_logits(draw: Draw) -> Iterator[Case]:
    Z = np.array([[990.0, -990, 0], [-990, -991, -992]]) + draw.normal(2, 3)
    for smoothing in 0.0, 0.25:
        case = Case(Z, np.array([1, 2]), smoothing)
        yield case.expect("the loss", RESULT[0]).expect("dZ", RESULT[1])


def against(Z: Array, T: Array) -> tuple[float, Array]:
    below = Z - Z.max(axis=1)[:, None]
    logs = below - np.log(np.exp(below).sum(axis=1))[:, None]
    return -(T * logs).sum() / len(Z), (np.exp(logs) - T) / len(Z)


def wanted(Z: Array, y: Array, s: float) -> Array:
    return np.identity(Z.shape[1])[y] * (1 - s) + s / Z.shape[1]


@loss.mistake("dZ is m times too large. The loss is a mean, so its gradient has the 1/m too.")
def gradient_of_the_sum(Z: Array, y: Array, smoothing: float = 0.0) -> Any:
    value, dZ = loss.reference(Z, y, smoothing)
    return value, dZ * len(Z)


@loss.mistake("The smoothed share goes to all K classes, the right one included, and not to K − 1.")
def spreads_over_the_others(Z: Array, y: Array, smoothing: float = 0.0) -> Any:
    right = wanted(Z, y, 0) == 1
    return against(Z, np.where(right, 1 - smoothing, smoothing / (Z.shape[1] - 1)))


@loss.mistake("Your targets add up to less than 1. The right class also gets its share of s/K.")
def right_class_left_out(Z: Array, y: Array, smoothing: float = 0.0) -> Any:
    return against(Z, np.where(wanted(Z, y, 0) == 1, 1 - smoothing, smoothing / Z.shape[1]))


@loss.mistake("The loss uses the smoothed targets, but dZ still uses the one-hot ones.")
def gradient_not_smoothed(Z: Array, y: Array, smoothing: float = 0.0) -> Any:
    return loss.reference(Z, y, smoothing)[0], loss.reference(Z, y)[1]


@loss.mistake("dZ uses the smoothed targets, but the loss counts only the right label.")
def loss_not_smoothed(Z: Array, y: Array, smoothing: float = 0.0) -> Any:
    return loss.reference(Z, y)[0], loss.reference(Z, y, smoothing)[1]


@loss.mistake(
    "A small constant inside the logarithm caps the loss of a confident error. Work out ln p from "
    "the logits."
)
def guards_the_logarithm(Z: Array, y: Array, smoothing: float = 0.0) -> Any:
    T, dZ = wanted(Z, y, smoothing), loss.reference(Z, y, smoothing)[1]
    return -np.sum(T * np.log(np.abs(dZ * len(Z) + T) + 1e-12)) / len(Z), dZ


activation = Exercise("silu_backward", LAYERS + "A-layer-of-your-own", forbids=LIBRARIES)


@activation.holds("Multiplies dout by the slope of the SiLU", points=3)
def ordinary(draw: Draw) -> Iterator[Case]:
    for shape in draw.pick([(3,), (1, 2), (2, 2)], [(5,), (4, 6), (2, 1, 4)]):
        yield Case(draw.normal(*shape), 2 * draw.normal(*shape))


@activation.holds("Is right at 0, and as far out as 1,000", points=1)
def extremes(draw: Draw) -> Iterator[Case]:
    Z = np.array([0.0, 1000, -1000, 12, -12, 30, 1, 20.5, -20.5])
    yield Case(np.sign(draw.normal(9)) * draw.uniform(1, 2), Z).expect(atol=2e-9, rtol=0)


@activation.mistake("You follow only the first z of z·σ(z). The z inside the sigmoid counts too.")
def sigmoid_held_fixed(dout: Array, Z: Array) -> Array:
    return dout * logistic(Z)


@activation.mistake("You follow only the z inside the sigmoid. The product rule has two terms.")
def factor_held_fixed(dout: Array, Z: Array) -> Array:
    return dout * swish(Z) * logistic(-Z)


@activation.mistake("That is the slope alone. The chain rule multiplies it by dout.")
def ignores_dout(dout: Array, Z: Array) -> Array:
    return slope(Z)


@activation.mistake("dout multiplies only one of the slope's two terms. Are brackets missing?")
def missing_brackets(dout: Array, Z: Array) -> Array:
    return dout * logistic(Z) + swish(Z) * logistic(-Z)


def sizes(draw: Draw) -> list[tuple[int, int, int]]:
    """Examples, inputs and inner width."""
    return draw.pick(
        [(2, 2, 2), (1, 2, 3), (3, 1, 2)], [(4, 4, 4), (1, 5, 3), (3, 1, 1), (6, 3, 7)]
    )


def units(draw: Draw) -> Iterator[list[Array]]:
    for m, n, h in sizes(draw):
        yield [draw.normal(*shape) for shape in [(m, h), (m, n), (h, n), (h, n)]]


gate = Exercise("gated_forward", LAYERS + "The-dense-layer", forbids=LIBRARIES)


@gate.holds("Multiplies the value by the SiLU of the gate", points=1)
def gates(draw: Draw) -> Iterator[Case]:
    for _, *arguments in units(draw):
        yield Case(*arguments)
    yield Case(*next(far_gates(draw)).args[1:])


@gate.mistake("The SiLU acts on the gate, and you have put it on the value.")
def swaps_the_matrices(X: Array, W_gate: Array, W_value: Array) -> Array:
    return gate.reference(X, W_value, W_gate)


@gate.mistake("Your gate is a plain sigmoid. This unit uses a SiLU.")
def sigmoid_gate(X: Array, W_gate: Array, W_value: Array) -> Array:
    return logistic(X @ W_gate.T) * (X @ W_value.T)


@gate.mistake("The SiLU acts on the gate alone, before the product.")
def activates_the_product(X: Array, W_gate: Array, W_value: Array) -> Array:
    return swish((X @ W_gate.T) * (X @ W_value.T))


@gate.mistake("The value goes through no activation. Only the gate does.")
def activates_both(X: Array, W_gate: Array, W_value: Array) -> Array:
    return swish(X @ W_gate.T) * swish(X @ W_value.T)


gated = Exercise("gated_backward", BRANCHES, forbids=LIBRARIES)


@gated.holds("Gives the gradient of W_value", points=2)
def of_the_value(draw: Draw) -> Iterator[Case]:
    return (Case(*each).expect("dW_value", RESULT[2]) for each in units(draw))


@gated.holds("Gives the gradient of W_gate", points=3)
def of_the_gate(draw: Draw) -> Iterator[Case]:
    return (Case(*each).expect("dW_gate", RESULT[1]) for each in units(draw))


@gated.holds("Gives the gradient of X", points=3)
def of_the_input(draw: Draw) -> Iterator[Case]:
    return (Case(*each).expect("dX", RESULT[0]) for each in units(draw))


def through_dense(dgate: Array, dvalue: Array, X: Array, W_gate: Array, W_value: Array) -> Any:
    return dvalue @ W_value + dgate @ W_gate, dgate.T @ X, dvalue.T @ X


@gated.mistake("dX has only the path through the value. X also feeds the gate.")
def value_path_only(dout: Array, X: Array, W_gate: Array, W_value: Array) -> Any:
    _, *others = gated.reference(dout, X, W_gate, W_value)
    return (dout * swish(X @ W_gate.T)) @ W_value, *others


@gated.mistake(
    "The gate's gradient lacks a factor. In a product, each side is scaled by the other."
)
def forgets_the_value(dout: Array, X: Array, W_gate: Array, W_value: Array) -> Any:
    Z = X @ W_gate.T
    return through_dense(dout * slope(Z), dout * swish(Z), X, W_gate, W_value)


@gated.mistake("The SiLU's slope must be taken at its input, and you take it at its output.")
def slope_at_the_output(dout: Array, X: Array, W_gate: Array, W_value: Array) -> Any:
    A = swish(X @ W_gate.T)
    return through_dense(dout * (X @ W_value.T) * slope(A), dout * A, X, W_gate, W_value)


@gated.mistake("The weights' gradients are divided by m. dout already holds that factor.")
def averages_again(dout: Array, X: Array, W_gate: Array, W_value: Array) -> Any:
    dX, *others = gated.reference(dout, X, W_gate, W_value)
    return dX, *(dW / len(X) for dW in others)


def new_block(draw: Draw, n: int, h: int, scale: float = 1) -> Block:
    return [scale * draw.normal(*shape) for shape in [(h, n), (h, n), (n, h), (n,)]]


def residuals(draw: Draw) -> Iterator[tuple[Array, Array, Block]]:
    for m, n, h in sizes(draw):
        block = new_block(draw, n, h)
        block[3][0] *= m > 1  # a gain of exactly 0
        yield draw.normal(m, n), draw.normal(m, n), block


forward = Exercise("block_forward", RESIDUAL + "The-residual-block", forbids=LIBRARIES)


@forward.holds("Adds the scaled branch to the input", points=1)
def adds_the_branch(draw: Draw) -> Iterator[Case]:
    return (Case(X, block) for _, X, block in residuals(draw))


def branch(X: Array, block: Block) -> Array:
    return (swish(X @ block[0].T) * (X @ block[1].T)) @ block[2].T


@forward.mistake("That is the branch alone. The skip connection adds X to it.")
def no_skip(X: Array, block: Block) -> Array:
    return block[3] * branch(X, block)


@forward.mistake("The branch is not multiplied by the gain.")
def no_gain(X: Array, block: Block) -> Array:
    return X + branch(X, block)


@forward.mistake("The gain scales the branch alone. Nothing may touch the identity path.")
def gain_on_the_sum(X: Array, block: Block) -> Array:
    return block[3] * (X + branch(X, block))


@forward.mistake("The gain scales the branch, and you have put it on the skip connection.")
def gain_on_the_skip(X: Array, block: Block) -> Array:
    return block[3] * X + branch(X, block)


backward = Exercise(
    "block_backward", RESIDUAL + "The-gradient-of-the-identity-path", forbids=LIBRARIES
)


@backward.holds("Gives the gradient of the gain", points=1)
def of_the_gain(draw: Draw) -> Iterator[Case]:
    return (Case(*each).expect("dgain", RESULT[1][3]) for each in residuals(draw))


@backward.holds("Gives the gradients of the three matrices", points=2)
def of_the_matrices(draw: Draw) -> Iterator[Case]:
    for each in residuals(draw):
        case = Case(*each).expect("dW_out", RESULT[1][2])
        yield case.expect("dW_gate", RESULT[1][0]).expect("dW_value", RESULT[1][1])


@backward.holds("Gives the gradient of X", points=1)
def of_both_paths(draw: Draw) -> Iterator[Case]:
    return (Case(*each).expect("dX", RESULT[0]) for each in residuals(draw))


@backward.mistake("dX has only the path through the branch. X also goes round it.")
def forgets_the_skip(dout: Array, X: Array, block: Block) -> Any:
    dX, grads = backward.reference(dout, X, block)
    return dX - dout, grads


@backward.mistake("You add 1 for the skip connection. That is its slope, which multiplies dout.")
def adds_the_slope(dout: Array, X: Array, block: Block) -> Any:
    dX, grads = backward.reference(dout, X, block)
    return dX - dout + 1, grads


@backward.mistake("The gradient enters the branch without being scaled by the gain.")
def skips_the_gain(dout: Array, X: Array, block: Block) -> Any:
    return backward.reference(dout, X, [*block[:3], np.ones(X.shape[1])])


@backward.mistake("dgain is a mean over the examples. Each use of a gain adds to its gradient.")
def averages_the_gain(dout: Array, X: Array, block: Block) -> Any:
    dX, grads = backward.reference(dout, X, block)
    return dX, [*grads[:3], grads[3] / len(X)]


@backward.mistake("dgain has a factor of the gain in it. It needs what the gain multiplied.")
def uses_the_scaled_branch(dout: Array, X: Array, block: Block) -> Any:
    dX, grads = backward.reference(dout, X, block)
    return dX, [*grads[:3], grads[3] * block[3]]


stack = Exercise("stack_backward", BRANCHES, forbids=LIBRARIES)


def stacked(draw: Draw, count: int, order: list[int]) -> Case:
    m, n = draw.pick((2, 2), (5, 3))
    blocks = [new_block(draw, n, 2 + k, scale=0.5) for k in range(count)]
    case = Case(draw.normal(m, n), draw.normal(m, n), blocks, order)
    return case.expect("dX", RESULT[0]).expect("grads", RESULT[1])


@stack.holds("Goes back through blocks that are each used once", points=3)
def unshared(draw: Draw) -> Iterator[Case]:
    yield stacked(draw, 2, [0, 1])
    yield stacked(draw, 3, draw.pick([1, 2, 0], [2, 0, 1]))
    dout, X, *others = stacked(draw, 1, [0]).args
    yield Case(dout[:1], X[:1], *others).expect("dX", RESULT[0]).expect("grads", RESULT[1])


@stack.holds("Gives a shared block the gradient of all its uses", points=4)
def shared(draw: Draw) -> Iterator[Case]:
    yield stacked(draw, 1, [0, 0])
    yield stacked(draw, 2, [1, 1])
    yield stacked(draw, 2, draw.pick([0, 1, 0, 0], [1, 0, 1, 1, 0]))


@stack.holds("Gives an unused block gradients of zero", points=1)
def unused(draw: Draw) -> Iterator[Case]:
    yield stacked(draw, 3, [1])


def by_depth(dout: Array, X: Array, blocks: list[Block], order: list[int], lag: Any) -> Any:
    """Each depth's gradients, with `lag(depth)` choosing which signal counts as its input."""
    signals, uses = [X], [[] for _ in blocks]
    for k in order:
        signals.append(forward.reference(signals[-1], blocks[k]))
    for depth in range(len(order))[::-1]:
        dout, found = backward.reference(dout, signals[lag(depth)], blocks[order[depth]])
        uses[order[depth]].append(found)
    return dout, [each or [[0 * a for a in b]] for each, b in zip(uses, blocks, strict=True)]


def combined(uses: list[list[Block]], how: Any) -> list[Block]:
    return [[how(parts, axis=0) for parts in zip(*each, strict=True)] for each in uses]


@stack.mistake("A shared block keeps the gradient of one use only. All its uses add up.")
def overwrites(dout: Array, X: Array, blocks: list[Block], order: list[int]) -> Any:
    dX, uses = by_depth(dout, X, blocks, order, lambda depth: depth)
    return dX, [each[-1] for each in uses]


@stack.mistake("A shared block gets the mean of its uses' gradients. Paths add.")
def averages_the_uses(dout: Array, X: Array, blocks: list[Block], order: list[int]) -> Any:
    dX, uses = by_depth(dout, X, blocks, order, lambda depth: depth)
    return dX, combined(uses, np.mean)


@stack.mistake("Every depth is given the stack's input. Each needs the input that it really had.")
def same_input_everywhere(dout: Array, X: Array, blocks: list[Block], order: list[int]) -> Any:
    dX, uses = by_depth(dout, X, blocks, order, lambda depth: 0)
    return dX, combined(uses, np.sum)


@stack.mistake("You use one input for each block. A shared block has another at each depth.")
def one_input_for_each_block(dout: Array, X: Array, blocks: list[Block], order: list[int]) -> Any:
    dX, uses = by_depth(dout, X, blocks, order, lambda depth: order.index(order[depth]))
    return dX, combined(uses, np.sum)


@stack.mistake("Each depth is given its own output in place of its input. You are off by one.")
def uses_the_outputs(dout: Array, X: Array, blocks: list[Block], order: list[int]) -> Any:
    dX, uses = by_depth(dout, X, blocks, order, lambda depth: depth + 1)
    return dX, combined(uses, np.sum)


# Nine digits, at any scale


def far_gates(draw: Draw) -> Iterator[Case]:
    """Some gates are wide open and some shut, as they may be in a deep stack."""
    *_, (dout, X, W_gate, W_value) = units(draw)
    X[0] *= 100
    yield Case(dout, X, W_gate, W_value)


loss.stays_exact(lambda draw: [Case(*next(labelled(draw)), 0.001)], tiny=["Z"])
activation.stays_exact(ordinary, any_size=["dout"], tiny=["Z"])
gate.stays_exact(gates, any_size=["W_value"], tiny=["X"])
gated.stays_exact(far_gates, any_size=["dout"], tiny=["X"])
forward.stays_exact(adds_the_branch, any_size=["X"])
backward.stays_exact(of_the_gain, any_size=["dout"])
stack.stays_exact(lambda draw: [stacked(draw, 2, [1, 0, 1])], any_size=["dout"])
