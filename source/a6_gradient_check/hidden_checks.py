"""What the gradient checking exercises must do, and the mistakes students are known to make."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from goodfit.network import cross_entropy, softmax
from goodfit_teach.spec import ARGUMENT, LIBRARIES, RESULT, Case, Draw, Exercise

Array = np.ndarray
Layers = list[np.ndarray]
Shapes = list[tuple[int, ...]]
Function = Callable[[Array], float]
Pair = tuple[Any, Any]
LECTURE = "10_gradient_checking.ipynb#"

# Measuring a gradient

numerical_gradient = Exercise(
    "numerical_gradient", lecture=LECTURE + "Measuring-a-slope", forbids=LIBRARIES, keeps_order=True
)


def curved(draw: Draw, *shape: int) -> tuple[Any, Array]:
    """(f, theta), where each entry's slope depends on all the others and none is near 0."""
    theta, rates = draw.normal(*shape), draw.normal(*shape)
    rates += np.sign(rates)
    return np.exp(np.sum(rates * (ARGUMENT - theta))) + np.sum(ARGUMENT**2) / 20, theta


def long_step(draw: Draw) -> Iterator[Case]:
    """The entries are large, small and 0, and each must get the same step."""
    theta = np.array([draw.uniform(3, 5), -draw.uniform(0.01, 0.02), 0])
    f = np.exp(np.sum(np.array([1.5, -1, 2]) * (ARGUMENT - theta)))
    yield Case(f, theta, eps=draw.uniform(0.1, 0.3))


@numerical_gradient.holds("Comes close to the gradient of a vector", points=2)
def on_a_vector(draw: Draw) -> Iterator[Case]:
    yield Case(*curved(draw, draw.pick(2, 3))).expect(rtol=1e-3)


@numerical_gradient.holds("Works on any shape", points=2)
def on_any_shape(draw: Draw) -> Iterator[Case]:
    for shape in draw.pick([(2, 3), (1, 2, 1)], [(3, 2), (2, 1, 2)]):
        yield Case(*curved(draw, *shape)).expect(rtol=1e-3)
    f, theta = curved(draw, *draw.pick((2, 2), (2, 3)))
    yield Case(f, np.asfortranarray(theta)).expect(rtol=1e-3)


@numerical_gradient.holds("Takes two-sided differences, with the given eps", points=2)
def two_sided(draw: Draw) -> Iterator[Case]:
    yield from long_step(draw)
    at = draw.normal(1)
    yield Case(np.sum(np.sin(5e4 * (ARGUMENT - at))) / 5e4, at)  # so sharp that the default shows
    yield Case(np.sum(np.sin(1e20 * ARGUMENT)) / 1e20, np.zeros(2), eps=1e-20)


def each_entry(theta: Array, eps: float, slope: Callable[[Array], float]) -> Array:
    steps = eps * np.eye(theta.size).reshape(-1, *theta.shape)
    return np.reshape([slope(step) for step in steps], theta.shape)


@numerical_gradient.mistake(
    "You step to one side only. That error shrinks like eps, and the two-sided one like its square."
)
def one_sided(f: Function, theta: Array, eps: float = 1e-5) -> Array:
    return each_entry(theta, eps, lambda step: (f(theta + step) - f(theta)) / eps)


@numerical_gradient.mistake("The slopes are twice too large. How far apart are your two points?")
def over_one_step(f: Function, theta: Array, eps: float = 1e-5) -> Array:
    return 2 * numerical_gradient.reference(f, theta, eps)


@numerical_gradient.mistake("You multiply by eps. Python reads a / 2 * eps as (a / 2) * eps.")
def missing_brackets(f: Function, theta: Array, eps: float = 1e-5) -> Array:
    return numerical_gradient.reference(f, theta, eps) * eps**2


@numerical_gradient.mistake("The signs are reversed. Which of the two values do you subtract?")
def subtracted_backwards(f: Function, theta: Array, eps: float = 1e-5) -> Array:
    return -numerical_gradient.reference(f, theta, eps)


@numerical_gradient.mistake("The step is always the default, whatever eps is passed.")
def eps_ignored(f: Function, theta: Array, eps: float = 1e-5) -> Array:
    return numerical_gradient.reference(f, theta)


@numerical_gradient.mistake(
    "The slopes are about half what they should be: your lower point is theta itself. "
    "Going up by eps and then down by eps only brings you back."
)
def back_to_the_middle(f: Function, theta: Array, eps: float = 1e-5) -> Array:
    return each_entry(theta, eps, lambda step: (f(theta + step) - f(theta)) / (2 * eps))


@numerical_gradient.mistake(
    "Every slope is 0, so f gets the same point twice. Are your two points names for one array?"
)
def one_array_twice(f: Function, theta: Array, eps: float = 1e-5) -> Array:
    return np.zeros(theta.shape)


@numerical_gradient.mistake("You move all the entries at once, which gives the sum of the slopes.")
def all_at_once(f: Function, theta: Array, eps: float = 1e-5) -> float:
    return (f(theta + eps) - f(theta - eps)) / (2 * eps)


@numerical_gradient.mistake("You move a whole row at a time. Each entry needs a step of its own.")
def a_row_at_a_time(f: Function, theta: Array, eps: float = 1e-5) -> Array:
    slopes = np.zeros(theta.shape)
    for row in range(len(theta)):
        step = np.zeros(theta.shape)
        step[row] = eps
        slopes[row] = (f(theta + step) - f(theta - step)) / (2 * eps)
    return slopes


@numerical_gradient.mistake("An entry stays moved while you measure the next. Put it back first.")
def not_put_back(f: Function, theta: Array, eps: float = 1e-5) -> Array:
    moved, slopes = theta.copy(), np.zeros(theta.shape)
    for index in np.ndindex(theta.shape):
        moved[index] += eps
        above = f(moved)
        moved[index] -= 2 * eps
        slopes[index] = (above - f(moved)) / (2 * eps)
    return slopes


@numerical_gradient.mistake("The slopes are right, but flat. Give them the shape of theta.")
def left_flat(f: Function, theta: Array, eps: float = 1e-5) -> Array:
    return numerical_gradient.reference(f, theta, eps).ravel()


@numerical_gradient.mistake(
    "When theta is a transposed array, every slope is 0. Do you write into the result of ravel "
    "or reshape? For such an array that is a copy, so what you write is lost."
)
def writes_into_a_copy(f: Function, theta: Array, eps: float = 1e-5) -> Array:
    slopes = np.zeros_like(theta)
    slopes.ravel()[:] = numerical_gradient.reference(f, theta, eps).ravel()
    return slopes


# Comparing two gradients

relative_error = Exercise(
    "relative_error", lecture=LECTURE + "The-relative-error", forbids=LIBRARIES
)
norm = np.linalg.norm


def unlike(draw: Draw, *shape: int) -> tuple[Array, Array]:
    """Two arrays that differ in length and in direction, with an entry of opposite sign."""
    a, b = draw.normal(*shape), draw.normal(*shape)
    a.flat[:2], b.flat[:2] = (draw.uniform(1, 2), 2.5), (-draw.uniform(0.2, 0.6), 0.9)
    return a, b


@relative_error.holds("Is right for vectors", points=2)
def of_vectors(draw: Draw) -> Iterator[Case]:
    a, b = unlike(draw, draw.pick(2, 7))
    yield Case(a, b)
    yield Case(0 * a, b)
    yield Case(b, 0 * a)
    yield Case(a, -a)
    yield Case(a[:1], b[:1])
    # Each adds up to 0 and holds a 0, but is not all zero.
    yield Case(np.array([1, -1, 0]) * a[0], np.array([0, 1, -1]) * b[0])


@relative_error.holds("Takes all the entries of any shape", points=1)
def of_arrays(draw: Draw) -> Iterator[Case]:
    for shape in draw.pick([(2, 2), (2, 1, 3)], [(4, 3), (3, 2, 2)]):
        yield Case(*unlike(draw, *shape))


@relative_error.holds("Is 0 for two zeros, and still right for tiny values", points=1)
def near_zero(draw: Draw) -> Iterator[Case]:
    a, b = unlike(draw, draw.pick(2, 4))
    yield Case(np.zeros(a.shape), np.zeros(a.shape))
    yield Case(a * 2e-9, b * 2e-9).expect(rtol=1e-3)
    yield Case(a * 1e-40, b * 1e-40).expect(rtol=1e-3)  # below any constant added for safety
    yield Case(a, a + b * 1e-9).expect(atol=0, rtol=1e-3)
    yield Case(np.append(a, 1e-40), np.append(a, 0)).expect(atol=0, rtol=1e-3)


def share(top: float, bottom: float) -> float:
    return top / bottom if bottom else 0.0


@relative_error.mistake("For two zero arrays you divide 0 by 0. The result there is to be 0.")
def zero_over_zero(a: Array, b: Array) -> float:
    return norm(a - b) / (norm(a) + norm(b))


@relative_error.mistake(
    "A constant in your denominator swamps tiny gradients, so wrong ones would seem to agree."
)
def padded(a: Array, b: Array) -> float:
    return norm(a - b) / (norm(a) + norm(b) + 1e-8)


@relative_error.mistake(
    "You return 0 for arrays that are merely close. np.allclose finds all tiny arrays equal."
)
def close_enough(a: Array, b: Array) -> float:
    return 0.0 if np.allclose(a, b) else relative_error.reference(a, b)


@relative_error.mistake("You divide by the length of the sum. Add the two lengths.")
def length_of_the_sum(a: Array, b: Array) -> float:
    return share(norm(a - b), norm(a + b))


@relative_error.mistake("You compare the two lengths, so opposite gradients would agree.")
def difference_of_lengths(a: Array, b: Array) -> float:
    return share(abs(norm(a) - norm(b)), norm(a) + norm(b))


@relative_error.mistake("Your lengths are squared. Each needs its square root.")
def squared_lengths(a: Array, b: Array) -> float:
    return share(norm(a - b) ** 2, norm(a) ** 2 + norm(b) ** 2)


@relative_error.mistake("You divide by the larger length. Here it is the sum of the two.")
def larger_length(a: Array, b: Array) -> float:
    return share(norm(a - b), max(norm(a), norm(b)))


@relative_error.mistake(
    "With ord=2, NumPy gives a matrix's largest singular value, and refuses more axes."
)
def spectral_norm(a: Array, b: Array) -> float:
    return share(norm(a - b, 2), norm(a, 2) + norm(b, 2))


# One long vector

flatten = Exercise(
    "flatten", lecture=LECTURE + "One-long-vector", forbids=LIBRARIES, keeps_order=True
)
unflatten = Exercise("unflatten", lecture=LECTURE + "One-long-vector", forbids=LIBRARIES)
EXACT = 1e-12  # entries are only moved, and single precision would ruin a gradient check
SINGLE = "Your entries are rounded to float32, which is too coarse for a gradient check."
MEMORY_ORDER = (
    "You read a transposed array column by column, as it lies in memory. "
    "Read every array row by row, in C order."
)


def vectors(draw: Draw) -> list[Shapes]:
    return draw.pick([[(2,), (3,), (1,)]], [[(4,), (1,), (3,), (2,)]])


def mixed(draw: Draw) -> list[Shapes]:
    public = [[(2, 3), (2,)], [(3, 2)], [(1, 3), (2, 3, 2), (1,), (3, 3), (1,)]]
    hidden = [[(3, 4), (3,)], [(2, 5)], [(4, 1), (3, 2, 2), (2,), (1, 1), (3, 3), (2,)]]
    return draw.pick(public, hidden)


@flatten.holds("Joins vectors in order", points=1)
def joins_vectors(draw: Draw) -> Iterator[Case]:
    for shapes in vectors(draw):
        yield Case([draw.normal(*shape) for shape in shapes]).expect(atol=0, rtol=EXACT)


@flatten.holds("Reads arrays of any shape, row by row", points=2)
def joins_arrays(draw: Draw) -> Iterator[Case]:
    for shapes in mixed(draw):
        yield Case([draw.normal(*shape) for shape in shapes])
    yield Case([draw.normal(*draw.pick((2, 3), (4, 3))).T])
    yield Case([draw.normal(1, 1)])


@flatten.mistake(MEMORY_ORDER)
def in_memory_order(arrays: Layers) -> Array:
    return flatten.reference([array.ravel("K") for array in arrays])


@flatten.mistake("You read column by column. C order goes along each row first.")
def by_columns(arrays: Layers) -> Array:
    return flatten.reference([array.T for array in arrays])


@flatten.mistake("The result is a column, of shape (n, 1). It should have one axis.")
def as_a_column(arrays: Layers) -> Array:
    return flatten.reference(arrays)[:, None]


@flatten.mistake("Each array is flat, but they are still apart. Join them.")
def not_joined(arrays: Layers) -> Layers:
    return [array.ravel() for array in arrays]


@flatten.mistake("You join the arrays before they are flat, which works only if their shapes fit.")
def joined_first(arrays: Layers) -> Array:
    return np.concatenate(arrays).ravel()


@flatten.mistake("The arrays come out last first. Each new one belongs at the end.")
def prepended(arrays: Layers) -> Array:
    return flatten.reference(arrays[::-1])


@flatten.mistake(SINGLE)
def joined_in_float32(arrays: Layers) -> Array:
    return flatten.reference(arrays).astype(np.float32)


@unflatten.holds("Cuts theta into vectors, in order", points=1)
def cuts_vectors(draw: Draw) -> Iterator[Case]:
    for shapes in vectors(draw):
        yield Case(draw.normal(sum(map(np.prod, shapes))), shapes).expect(atol=0, rtol=EXACT)


@unflatten.holds("Fills arrays of any shape, row by row", points=2)
def cuts_arrays(draw: Draw) -> Iterator[Case]:
    for shapes in mixed(draw):
        yield Case(draw.normal(sum(map(np.prod, shapes))), shapes)


@unflatten.mistake("Every array is cut from the start of theta. Move on after each.")
def never_moves_on(theta: Array, shapes: Shapes) -> Layers:
    return [theta[: np.prod(shape)].reshape(shape) for shape in shapes]


@unflatten.mistake(
    "From the third array on, you start in the wrong place. Count all the entries used so far."
)
def forgets_the_start(theta: Array, shapes: Shapes) -> Layers:
    starts = [0, *map(np.prod, shapes)]
    return [theta[at:][: np.prod(s)].reshape(s) for at, s in zip(starts, shapes, strict=False)]


@unflatten.mistake("The pieces are right, but still flat. Give each its shape.")
def pieces_left_flat(theta: Array, shapes: Shapes) -> Layers:
    return [array.ravel() for array in unflatten.reference(theta, shapes)]


@unflatten.mistake("You fill column by column. C order goes along each row first.")
def filled_by_columns(theta: Array, shapes: Shapes) -> Layers:
    return [array.T for array in unflatten.reference(theta, [shape[::-1] for shape in shapes])]


@unflatten.mistake("You assume that each shape has two axes. A bias has one, and others have more.")
def matrices_only(theta: Array, shapes: Shapes) -> Layers:
    return unflatten.reference(theta, [(shape[0], shape[1]) for shape in shapes])


@unflatten.mistake(SINGLE)
def cut_in_float32(theta: Array, shapes: Shapes) -> Layers:
    return unflatten.reference(theta.astype(np.float32), shapes)


@unflatten.mistake(
    "Arrays of the same shape get the same entries. Do you look a shape up by value?"
)
def shape_looked_up(theta: Array, shapes: Shapes) -> Layers:
    arrays = unflatten.reference(theta, shapes)
    return [arrays[shapes.index(shape)] for shape in shapes]


# The cost at a vector

cost_at = Exercise("cost_at", lecture=LECTURE + "Include-the-penalty", forbids=LIBRARIES)


def networks(draw: Draw) -> Iterator[tuple[Array, Array, Layers, Layers]]:
    """The second has layers of one width, where a matrix in the wrong place raises no error.

    The third has no example of its last class, as happens in a small batch.
    """
    public = [(3, [2, 3, 2]), (4, [3] * 4), (2, [4, 3])]
    hidden = [(5, [3, 5, 4]), (7, [4] * 5), (6, [5, 4])]
    for (m, sizes), missing in zip(draw.pick(public, hidden), [0, 0, 1], strict=True):
        weights = [draw.normal(n_out, n_in) for n_in, n_out in pairwise(sizes)]
        biases = [draw.normal(n) for n in sizes[1:]]
        y = draw.rng.permutation(np.arange(m) % (sizes[-1] - missing))
        yield draw.normal(m, sizes[0]), y, weights, biases


def one_example(draw: Draw) -> tuple[Array, Array, Layers, Layers]:
    """A network with a layer of one unit, which is confidently wrong about its only example."""
    n = draw.pick(2, 3)
    weights, biases = [draw.normal(1, n), draw.normal(n, 1)], [draw.normal(1), draw.normal(n)]
    biases[-1][0] -= 60
    return draw.normal(1, n), np.array([0]), weights, biases


def as_vectors(draw: Draw, penalized: bool) -> Iterator[Case]:
    for X, y, weights, biases in [*networks(draw), one_example(draw)]:
        theta, shapes = flatten.reference(weights + biases), [p.shape for p in weights + biases]
        yield Case(theta, shapes, X, y, draw.uniform(1.2, 3) * penalized)


@cost_at.holds("Rebuilds a network of any depth", points=1)
def rebuilds(draw: Draw) -> Iterator[Case]:
    yield from as_vectors(draw, penalized=False)


@cost_at.holds("Includes the penalty, on the weights alone", points=1)
def includes_the_penalty(draw: Draw) -> Iterator[Case]:
    yield from as_vectors(draw, penalized=True)


@cost_at.mistake("The penalty is left out, so a right backward pass would fail your check.")
def penalty_left_out(theta: Array, shapes: Shapes, X: Array, y: Array, lam: float) -> float:
    return cost_at.reference(theta, shapes, X, y, 0)


@cost_at.mistake("The penalty is counted twice. cost has already added it.")
def penalty_twice(theta: Array, shapes: Shapes, X: Array, y: Array, lam: float) -> float:
    return cost_at.reference(theta, shapes, X, y, 2 * lam)


@cost_at.mistake("All of theta is penalized, and it holds the biases too.")
def all_of_theta(theta: Array, shapes: Shapes, X: Array, y: Array, lam: float) -> float:
    return cost_at.reference(theta, shapes, X, y, 0) + lam / (2 * len(y)) * (theta @ theta)


@cost_at.mistake("You take weights and biases to alternate. All the weights come first.")
def alternating(theta: Array, shapes: Shapes, X: Array, y: Array, lam: float) -> float:
    arrays = unflatten.reference(theta, shapes)
    for W, b in zip(arrays[::2], arrays[1::2], strict=True):
        Z = X @ W.T + b
        X = np.tanh(Z)
    return cross_entropy(Z, y) + lam / (2 * len(y)) * sum(np.vdot(W, W) for W in arrays[::2])


# An error for each array

errors_by_array = Exercise(
    "errors_by_array", lecture=LECTURE + "Locating-the-bug", forbids=LIBRARIES, keeps_order=True
)


def suspects(draw: Draw, shapes: Shapes) -> Case:
    """The first array is right, and the others are wrong, each at another scale."""
    true = [draw.normal(*shape) * 10.0**-k for k, shape in enumerate(shapes)]
    grads = [true[0], *(g + draw.normal(*g.shape) * np.abs(g).max() for g in true[1:])]
    return Case(flatten.reference(true), grads)


@errors_by_array.holds("Tells a right array from a wrong one", points=1)
def of_two(draw: Draw) -> Iterator[Case]:
    yield suspects(draw, draw.pick([(2, 2), (2,)], [(3, 4), (3,)]))
    measured, grads = suspects(draw, draw.pick([(2, 3), (2,)], [(4, 3), (3, 2)])).args
    yield Case(measured, [np.asfortranarray(grad) for grad in grads])


@errors_by_array.holds("Judges each of many arrays at its own scale", points=1)
def of_many(draw: Draw) -> Iterator[Case]:
    shapes = draw.pick([(3, 2), (2, 3), (3,), (2,)], [(4, 3), (2, 4), (3, 2), (4,), (3,)])
    case = suspects(draw, shapes)
    measured, grads = case.args
    yield case.expect(rtol=1e-4)
    yield Case(np.append([0.0, 0.0], measured), [np.zeros(2), *grads]).expect(rtol=1e-4)
    # Errors near 1e-7 are those that decide a pass, so they must not be rounded away.
    nearly = [g * (1 + 3e-7) for g in unflatten.reference(measured, shapes)]
    yield Case(measured, nearly).expect(rtol=1e-2)
    yield Case(measured * 1e-30, [g * 1e-30 for g in grads]).expect(rtol=1e-4)  # all but vanished


def paired(measured: Array, grads: Layers) -> Iterator[tuple[Array, Array]]:
    return zip(unflatten.reference(measured, [grad.shape for grad in grads]), grads, strict=True)


@errors_by_array.mistake(MEMORY_ORDER)
def compared_in_memory_order(measured: Array, grads: Layers) -> list[float]:
    return errors_by_array.reference(measured, [grad.ravel("K") for grad in grads])


@errors_by_array.mistake("You return one error for the whole vector. Give one for each array.")
def one_error(measured: Array, grads: Layers) -> float:
    return relative_error.reference(measured, flatten.reference(grads))


@errors_by_array.mistake("These are absolute errors, in which a small gradient always looks right.")
def absolute_errors(measured: Array, grads: Layers) -> list[float]:
    return [norm(a - b) for a, b in paired(measured, grads)]


@errors_by_array.mistake(
    "Each array is compared with the start of measured. Each has its own part."
)
def always_the_start(measured: Array, grads: Layers) -> list[float]:
    return [relative_error.reference(measured[: grad.size], grad.ravel()) for grad in grads]


@errors_by_array.mistake("A constant in your denominator hides errors in tiny gradients.")
def padded_lengths(measured: Array, grads: Layers) -> list[float]:
    return [norm(a - b) / (norm(a) + norm(b) + 1e-12) for a, b in paired(measured, grads)]


@errors_by_array.mistake("You divide by the lengths of the whole gradients. Use the array's own.")
def whole_lengths(measured: Array, grads: Layers) -> list[float]:
    whole = norm(measured) + norm(flatten.reference(grads))
    return [norm(a - b) / whole for a, b in paired(measured, grads)]


# The backward pass. The first three properties each depend on one planted bug alone.

mended_backward = Exercise(
    "mended_backward", lecture=LECTURE + "Locating-the-bug", forbids=LIBRARIES
)


def problems(draw: Draw, penalized: bool) -> Iterator[Case]:
    for network in [*networks(draw), one_example(draw)]:
        yield Case(*network, draw.uniform(1.2, 3) * penalized)


@mended_backward.holds("The last layer's dW is right, with a penalty", points=1)
def last_weights(draw: Draw) -> Iterator[Case]:
    for case in problems(draw, penalized=True):
        yield case.expect("the last dW", RESULT[0][-1])


@mended_backward.holds("The last layer's db is right", points=1)
def last_biases(draw: Draw) -> Iterator[Case]:
    for case in problems(draw, penalized=True):
        yield case.expect("the last db", RESULT[1][-1])


@mended_backward.holds("Every dW is right, with no penalty", points=1)
def hidden_weights(draw: Draw) -> Iterator[Case]:
    for case in problems(draw, penalized=False):
        yield case.expect("dWs", RESULT[0])


@mended_backward.holds("Everything is right together", points=1)
def everything(draw: Draw) -> Iterator[Case]:
    # Yes or no, so that an answer with several bugs left still matches each of them.
    for case in problems(draw, penalized=True):
        right = mended_backward.reference(*case.args)
        for side, name in enumerate(["dWs", "dbs"]):
            case.expect(f"the length of {name}", RESULT[side].length())
            grads = [RESULT[side][k] for k in range(len(right[side]))]
            for k, grad in enumerate(grads):
                case.expect(f"the shape of {name}[{k}]", np.shape(grad))
            together = np.concatenate(grads, axis=None)
            agree = np.allclose(together, flatten.reference(right[side]))
            case.expect(f"whether every array in {name} is right", agree)
        yield case


def backward_with(
    X: Array,
    y: Array,
    weights: Layers,
    biases: Layers,
    lam: float,
    slope: Callable[[Array], Array] = lambda A: 1 - A * A,
) -> Pair:
    received = [X]
    for W, b in zip(weights, biases, strict=True):
        Z = received[-1] @ W.T + b
        received.append(np.tanh(Z))
    deltas = [(softmax(Z) - np.eye(len(b))[y]) / len(y)]
    for k in range(len(weights) - 1, 0, -1):
        deltas.insert(0, deltas[0] @ weights[k] * slope(received[k]))
    dWs = [d.T @ A + lam / len(y) * W for d, A, W in zip(deltas, received, weights, strict=False)]
    return dWs, [d.sum(axis=0) for d in deltas]


@mended_backward.mistake(
    "The penalty's part of dW is still wrong. Differentiate the penalty in cost, constant and all."
)
def penalty_still_halved(X: Array, y: Array, weights: Layers, biases: Layers, lam: float) -> Pair:
    return backward_with(X, y, weights, biases, lam / 2)


@mended_backward.mistake(
    "db is still too small. How often is it divided by the number of examples?"
)
def db_still_averaged(X: Array, *rest: Any) -> Pair:
    dWs, dbs = backward_with(X, *rest)
    return dWs, [db / len(X) for db in dbs]


@mended_backward.mistake(
    "The step back through a hidden layer is still wrong. Does inputs hold the values from before "
    "the tanh, or after it?"
)
def tanh_still_twice(*problem: Any) -> Pair:
    return backward_with(*problem, lambda A: 1 - np.tanh(A) ** 2)


@mended_backward.mistake("The penalty's gradient is gone. cost has a penalty, so mend that term.")
def penalty_removed(X: Array, y: Array, weights: Layers, biases: Layers, lam: float) -> Pair:
    return backward_with(X, y, weights, biases, 0)


@mended_backward.mistake("That is the slope of a sigmoid. The hidden layers use tanh.")
def sigmoid_slope(*problem: Any) -> Pair:
    return backward_with(*problem, lambda A: A * (1 - A))


@mended_backward.mistake(
    "db is mended, but dW is now m times too large in its data term. Both come from a mean loss."
)
def division_removed(X: Array, y: Array, weights: Layers, biases: Layers, lam: float) -> Pair:
    dWs, dbs = backward_with(X, y, weights, biases, lam / len(y))
    return [dW * len(y) for dW in dWs], dbs


# A sharper difference

sharper_gradient = Exercise(
    "sharper_gradient",
    lecture=LECTURE + "Why-two-sides-are-better",
    forbids=LIBRARIES,
    keeps_order=True,
)


@sharper_gradient.holds("Is exact for polynomials of degree 4, in any shape", points=2)
def exact_for_quartics(draw: Draw) -> Iterator[Case]:
    for shape in draw.pick([(2,), (2, 2)], [(3,), (2, 1, 3)]):
        quartic = (
            np.sum(ARGUMENT**4 + 7 * ARGUMENT**3) + np.sum(draw.normal(*shape) * ARGUMENT) ** 2
        )
        yield Case(quartic, draw.normal(*shape), eps=draw.uniform(0.3, 0.6)).expect(atol=1e-8)
    transposed = np.asfortranarray(draw.normal(*shape))
    yield Case(quartic, transposed, eps=0.5).expect(atol=1e-8)


@sharper_gradient.holds("Uses the four stated points, with the given eps", points=1)
def four_points(draw: Draw) -> Iterator[Case]:
    yield Case(*curved(draw, draw.pick(2, 3)), eps=draw.uniform(0.3, 0.5))
    yield from long_step(draw)
    at = draw.normal(1)
    yield Case(np.sum(np.sin(900 * (ARGUMENT - at))) / 900, at)  # so sharp that the default shows
    yield Case(np.sum(np.sin(1e20 * ARGUMENT)) / 1e20, np.zeros(2), eps=1e-20)


def blended(f: Function, theta: Array, eps: float, near: float, far: float) -> Array:
    slopes = numerical_gradient.reference
    return near * slopes(f, theta, eps) + far * slopes(f, theta, 2 * eps)


@sharper_gradient.mistake("That is still the two-sided difference. Use the outer two points too.")
def still_two_sided(f: Function, theta: Array, eps: float = 1e-3) -> Array:
    return blended(f, theta, eps, 1, 0)


@sharper_gradient.mistake(
    "You average the two differences. Their errors have the same sign, so that cannot cancel them."
)
def averaged(f: Function, theta: Array, eps: float = 1e-3) -> Array:
    return blended(f, theta, eps, 1 / 2, 1 / 2)


@sharper_gradient.mistake(
    "Your weights would cancel an error that doubles with the step. How does this one grow?"
)
def cancels_the_first_order(f: Function, theta: Array, eps: float = 1e-3) -> Array:
    return blended(f, theta, eps, 2, -1)


@sharper_gradient.mistake("The errors cancel, but your slopes are 3 times too large. Try a line.")
def not_rescaled(f: Function, theta: Array, eps: float = 1e-3) -> Array:
    return blended(f, theta, eps, 4, -1)


@sharper_gradient.mistake("You trust the outer points more. Which difference has the larger error?")
def weights_swapped(f: Function, theta: Array, eps: float = 1e-3) -> Array:
    return blended(f, theta, eps, -1 / 3, 4 / 3)


@sharper_gradient.mistake("Your points are at half of eps and at eps. Use eps and twice eps.")
def half_steps(f: Function, theta: Array, eps: float = 1e-3) -> Array:
    return blended(f, theta, eps / 2, 4 / 3, -1 / 3)


# The distance to a kink

room_to_kink = Exercise("room_to_kink", lecture=LECTURE + "ReLU-kinks", forbids=LIBRARIES)


def dense_layers(draw: Draw) -> Iterator[tuple[Array, Array, Array]]:
    """The example nearest to a kink has small inputs, so another one sets some weight's limit."""
    for m, n_in, n_out in draw.pick([(2, 2, 1), (3, 3, 3), (4, 3, 2)], [(5, 4, 4), (6, 3, 5)]):
        while True:
            X, W, b = draw.normal(m, n_in), draw.normal(n_out, n_in), draw.normal(n_out)
            Z = X @ W.T + b
            nearest = np.abs(Z[:, 0]).argmin()
            tightest = np.abs(Z[:, :1] / X).argmin(axis=0)
            if np.abs(Z).min() > 0.005 and Z.min() < 0 < Z.max() and np.any(tightest != nearest):
                break
        yield X, W, b


@room_to_kink.holds("Finds each bias's room", points=1)
def room_of_biases(draw: Draw) -> Iterator[Case]:
    for layer in dense_layers(draw):
        case = Case(*layer).expect("room_b", RESULT[1])
        yield case.expect("the number of things returned", RESULT.length())


@room_to_kink.holds("Finds each weight's room", points=3)
def room_of_weights(draw: Draw) -> Iterator[Case]:
    for layer in dense_layers(draw):
        yield Case(*layer).expect("room_W", RESULT[0])


@room_to_kink.holds("Allows for inputs that are 0 or tiny", points=1)
def room_with_zeros(draw: Draw) -> Iterator[Case]:
    X, W, b = draw.normal(draw.pick(2, 4), 3), draw.normal(2, 3), draw.normal(2) + 0.005
    X[0, 0], X[:, 1] = 0, 0
    X[:, 2] *= 1e-24
    yield Case(X, W, b).expect("room_W", RESULT[0])
    yield Case(X[:1], 0 * W[:1], b[:1])  # a weight of 0 can still move


def rooms(distance: Array, speed: Array) -> Pair:
    return np.min(distance[:, :, None] / speed[:, None], axis=0), distance.min(axis=0)


@room_to_kink.mistake("Some of your rooms are negative. A move may go up or down: give its size.")
def signed_inputs(X: Array, W: Array, b: Array) -> Pair:
    return rooms(np.abs(X @ W.T + b), X)


@room_to_kink.mistake("You look only at units that are on. A negative z can reach 0 too.")
def positive_z_only(X: Array, W: Array, b: Array) -> Pair:
    Z = X @ W.T + b
    return rooms(np.where(Z > 0, Z, np.inf), np.abs(X))


@room_to_kink.mistake(
    "A weight gets its bias's room. But how fast it moves z depends on its input."
)
def inputs_ignored(X: Array, W: Array, b: Array) -> Pair:
    return rooms(np.abs(X @ W.T + b), np.ones(X.shape))


@room_to_kink.mistake(
    "You pair the smallest z with the largest input. They may belong to different examples."
)
def examples_mixed(X: Array, W: Array, b: Array) -> Pair:
    return rooms(np.abs(X @ W.T + b), np.abs(X).max(axis=0, keepdims=True))


@room_to_kink.mistake(
    "One input of 0 gives a weight endless room. The other examples still set their limits."
)
def any_zero_input(X: Array, W: Array, b: Array) -> Pair:
    return rooms(np.abs(X @ W.T + b), np.abs(X) * X.all(axis=0))


@room_to_kink.mistake("Your Z leaves out the biases.")
def without_biases(X: Array, W: Array, b: Array) -> Pair:
    return rooms(np.abs(X @ W.T), np.abs(X))


@room_to_kink.mistake(
    "A small constant in your division spoils the room for inputs that are tiny or 0."
)
def padded_inputs(X: Array, W: Array, b: Array) -> Pair:
    return rooms(np.abs(X @ W.T + b), np.abs(X) + 1e-12)


# Tied weights

tied_backward = Exercise("tied_backward", lecture=LECTURE + "Locating-the-bug", forbids=LIBRARIES)
Triple = tuple[Array, Array, Array]


def tied(draw: Draw, part: int, name: str) -> Iterator[Case]:
    """In the square case a missing transpose raises no error. Differences miss the tolerance."""
    public = [(2, 3, 2), (3, 3, 3), (1, 2, 4), (2, 1, 1)]
    for m, n, h in draw.pick(public, [(5, 4, 3), (4, 4, 4), (1, 3, 6), (3, 1, 1)]):
        case = Case(draw.normal(m, n), draw.normal(m, n), draw.normal(h, n) / 2, draw.normal(h))
        case.expect("the number of things returned", RESULT.length())
        yield case.expect(name, RESULT[part], atol=1e-12, rtol=1e-12)


@tied_backward.holds("dX is right", points=1)
def tied_inputs(draw: Draw) -> Iterator[Case]:
    return tied(draw, 0, "dX")


@tied_backward.holds("dW is right", points=3)
def tied_weights(draw: Draw) -> Iterator[Case]:
    return tied(draw, 1, "dW")


@tied_backward.holds("db is right", points=1)
def tied_biases(draw: Draw) -> Iterator[Case]:
    return tied(draw, 2, "db")


@tied_backward.mistake("Your dW follows W's effect on H alone. W is used a second time.")
def first_use_only(dout: Array, X: Array, W: Array, b: Array) -> Triple:
    dX, dW, db = tied_backward.reference(dout, X, W, b)
    return dX, dW - np.tanh(X @ W.T + b).T @ dout, db


@tied_backward.mistake("Your dW treats H as fixed. But H depends on W too.")
def second_use_only(dout: Array, X: Array, W: Array, b: Array) -> Triple:
    dX, _, db = tied_backward.reference(dout, X, W, b)
    return dX, np.tanh(X @ W.T + b).T @ dout, db


@tied_backward.mistake("You average the gradients of W's two uses. Both effects happen in full.")
def uses_averaged(dout: Array, X: Array, W: Array, b: Array) -> Triple:
    dX, dW, db = tied_backward.reference(dout, X, W, b)
    return dX, dW / 2, db


@tied_backward.mistake(
    "You divide by the number of examples. Any such division is in dout already."
)
def divided_again(dout: Array, X: Array, W: Array, b: Array) -> Triple:
    dX, dW, db = tied_backward.reference(dout, X, W, b)
    return dX, dW / len(X), db / len(X)


@tied_backward.mistake("The gradient goes back through tanh unchanged. It needs tanh's slope.")
def slope_left_out(dout: Array, X: Array, W: Array, b: Array) -> Triple:
    dH = dout @ W.T
    return dH @ W, dH.T @ X + np.tanh(X @ W.T + b).T @ dout, dH.sum(axis=0)


# Nine digits, at any scale


numerical_gradient.stays_exact(long_step, any_size=["f"])
sharper_gradient.stays_exact(long_step, any_size=["f"])
relative_error.stays_exact(of_arrays, any_size=["a b"])
flatten.stays_exact(joins_vectors, any_size=["arrays"])
unflatten.stays_exact(cuts_vectors, any_size=["theta"])
cost_at.stays_exact(lambda draw: [next(as_vectors(draw, True))], any_size=["lam"])
errors_by_array.stays_exact(
    lambda draw: [suspects(draw, [(2, 2), (1,), (2, 2), (3,)])], any_size=["measured grads"]
)
mended_backward.stays_exact(lambda draw: [next(problems(draw, True))], any_size=["lam"])
room_to_kink.stays_exact(room_of_weights, any_size=["X b", "W b"])
tied_backward.stays_exact(tied_inputs, any_size=["dout"])
