"""What the penalty exercises must do, and the mistakes that students are known to make."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from goodfit.network import cross_entropy, softmax
from goodfit_teach.spec import LIBRARIES, RESULT, Case, Draw, Exercise

Array = np.ndarray
Layers = list[np.ndarray]
Pair = tuple[Any, Any]


def matrix(draw: Draw, *shape: int) -> Array:
    """Entries of both signs, none of them near 0."""
    W = draw.normal(*shape)
    W.flat[:2] = np.abs(W.flat[:2]) * [1, -1]
    return W + np.sign(W) / 10


def strength(draw: Draw) -> tuple[float, int]:
    """(lam, m), such that no two ways of combining them agree."""
    return draw.uniform(2.3, 3.7), draw.pick(10, draw.integer(12, 40))


# The two penalties

l2_penalty = Exercise("l2_penalty", lecture="05_penalties.ipynb#The-L2-penalty", forbids=LIBRARIES)
l1_penalty = Exercise("l1_penalty", lecture="05_penalties.ipynb#The-L1-penalty", forbids=LIBRARIES)


@l2_penalty.holds("Halves the sum of one matrix's squares, when lam and m are 1", points=1)
@l1_penalty.holds("Adds one matrix's absolute values, when lam and m are 1", points=1)
def one_matrix(draw: Draw) -> Iterator[Case]:
    W = matrix(draw, *draw.pick((2, 2), (3, 5)))
    yield Case([-W if W.sum() > 0 else W], 1.0, 1)  # a sum that differs from its absolute value


@l2_penalty.holds("Covers every matrix in the list", points=1)
@l1_penalty.holds("Covers every matrix in the list", points=1)
def many_matrices(draw: Draw) -> Iterator[Case]:
    for sizes in draw.pick([[2, 3, 1], [2, 2, 3, 2, 1]], [[4, 4, 4], [3, 5, 2, 4, 3, 1]]):
        yield Case([matrix(draw, n_out, n_in) for n_in, n_out in pairwise(sizes)], 1.0, 1)


@l2_penalty.holds("Scales with lam and m", points=1)
@l1_penalty.holds("Scales with lam and m", points=1)
def scales(draw: Draw) -> Iterator[Case]:
    weights = [matrix(draw, *draw.pick((2, 2), (4, 3)))]
    lam, m = strength(draw)
    for each in (0.0, 5, lam):
        yield Case(weights, each, m)


@l2_penalty.mistake("The penalty is twice too large. The formula divides by 2m, not m.")
def no_half(weights: Layers, lam: float, m: int) -> float:
    return 2 * l2_penalty.reference(weights, lam, m)


@l2_penalty.mistake("You multiply by m. Python reads a / 2 * m as (a / 2) * m.")
def missing_brackets(weights: Layers, lam: float, m: int) -> float:
    return l2_penalty.reference(weights, lam, m) * m**2


@l2_penalty.mistake("The penalty is not divided by the number of examples.")
def l2_without_m(weights: Layers, lam: float, m: int) -> float:
    return l2_penalty.reference(weights, lam, 1)


@l2_penalty.mistake("You add up the matrices' norms. The penalty needs their squares.")
def norm_not_squared(weights: Layers, lam: float, m: int) -> float:
    return lam / (2 * m) * sum(np.linalg.norm(W) for W in weights)


@l2_penalty.mistake("You square a sum, in which weights of opposite sign cancel. Square first.")
def square_of_the_sum(weights: Layers, lam: float, m: int) -> float:
    return lam / (2 * m) * sum(W.sum() ** 2 for W in weights)


@l2_penalty.mistake(
    "NumPy's 2-norm of a matrix is its largest singular value. You need all its squared entries."
)
def spectral_norm(weights: Layers, lam: float, m: int) -> float:
    return lam / (2 * m) * sum(np.linalg.norm(W, 2) ** 2 for W in weights)


@l2_penalty.mistake("You average each matrix's squares. The penalty adds them up.")
def mean_of_squares(weights: Layers, lam: float, m: int) -> float:
    return lam / (2 * m) * sum(np.mean(W**2) for W in weights)


@l2_penalty.mistake("Only the last matrix counts. Does your loop overwrite its total?")
def l2_last_only(weights: Layers, lam: float, m: int) -> float:
    return l2_penalty.reference(weights[-1:], lam, m)


@l2_penalty.mistake("Only the first matrix counts. Do you return from inside the loop?")
def l2_first_only(weights: Layers, lam: float, m: int) -> float:
    return l2_penalty.reference(weights[:1], lam, m)


@l2_penalty.mistake("Matrices of different shapes do not make one array. Take them one at a time.")
def stacked(weights: Layers, lam: float, m: int) -> float:
    return lam / (2 * m) * np.sum(np.square(weights))


@l1_penalty.mistake(
    "Negative weights lower your penalty, so training would drive them down without end. "
    "The penalty is on each weight's size."
)
def no_absolute_values(weights: Layers, lam: float, m: int) -> float:
    return lam / m * sum(W.sum() for W in weights)


@l1_penalty.mistake("You take the size of a sum, in which weights of opposite sign cancel.")
def size_of_the_sum(weights: Layers, lam: float, m: int) -> float:
    return lam / m * sum(abs(W.sum()) for W in weights)


@l1_penalty.mistake("The penalty is half what it should be. Only L2 has a 2 under the line.")
def l1_halved(weights: Layers, lam: float, m: int) -> float:
    return l1_penalty.reference(weights, lam, m) / 2


@l1_penalty.mistake("NumPy's 1-norm of a matrix is its largest column sum. You need every entry.")
def column_norm(weights: Layers, lam: float, m: int) -> float:
    return lam / m * sum(np.linalg.norm(W, 1) for W in weights)


@l1_penalty.mistake("The penalty is not divided by the number of examples.")
def l1_without_m(weights: Layers, lam: float, m: int) -> float:
    return l1_penalty.reference(weights, lam, 1)


@l1_penalty.mistake("Only the last matrix counts. Does your loop overwrite its total?")
def l1_last_only(weights: Layers, lam: float, m: int) -> float:
    return l1_penalty.reference(weights[-1:], lam, m)


# Their gradients

l2_gradient = Exercise(
    "l2_gradient", lecture="05_penalties.ipynb#The-L2-penalty", forbids=LIBRARIES
)
l1_gradient = Exercise(
    "l1_gradient", lecture="05_penalties.ipynb#The-L1-penalty", forbids=LIBRARIES
)


def matrices(draw: Draw) -> Iterator[Case]:
    yield Case(matrix(draw, *draw.pick((2, 3), (5, 4))), *strength(draw))
    yield Case(matrix(draw, *draw.pick((1, 2), (1, 6))), 5, draw.pick(20, 300))


@l2_gradient.holds("Each entry is in proportion to its weight", points=1)
@l1_gradient.holds("Each entry has its weight's sign, and all have one size", points=1)
def direction(draw: Draw) -> Iterator[Case]:
    for case in matrices(draw):
        yield case.expect("the gradient over its largest entry", RESULT / np.max(np.abs(RESULT)))


@l2_gradient.holds("Is the derivative of the penalty", points=4)
@l1_gradient.holds("Is the derivative of the penalty", points=3)
def derivative(draw: Draw) -> Iterator[Case]:
    yield from matrices(draw)
    yield Case(matrix(draw, 2, 2), 0.0, 10)
    yield Case(matrix(draw, 3, 3), *strength(draw))
    yield Case(matrix(draw, 3, 1), *strength(draw))


@l1_gradient.holds("Is 0 at a weight of 0, and only there", points=1)
def corner(draw: Draw) -> Iterator[Case]:
    W = matrix(draw, *draw.pick((1, 4), (3, 3)))
    W.flat[1:4] = 0, 1e-10, -1e-10
    what = "the gradient over its first entry"
    yield Case(W, *strength(draw)).expect(what, RESULT / RESULT[0, 0], rtol=1e-3)
    # np.vectorize takes its type from the first entry, so a plain 0 there makes all of them 0.
    what = "whether any entry is not 0, when the first weight is 0"
    yield Case(np.roll(W, -1), 0.5, 10).expect(what, np.any(RESULT))


@l2_gradient.mistake("The gradient is half what it should be. What is the derivative of w squared?")
def half_kept(W: Array, lam: float, m: int) -> Array:
    return lam / (2 * m) * W


@l2_gradient.mistake("The gradient is twice too large. The penalty's half cancels the square's 2.")
def half_forgotten(W: Array, lam: float, m: int) -> Array:
    return 2 * lam / m * W


@l2_gradient.mistake("The penalty is divided by m, so its gradient is too.")
def l2_gradient_without_m(W: Array, lam: float, m: int) -> Array:
    return lam * W


@l2_gradient.mistake(
    "You return one number. Each weight has its own derivative, which depends on it alone."
)
def sum_kept(W: Array, lam: float, m: int) -> float:
    return lam / m * W.sum()


@l2_gradient.mistake("The sign is reversed. A gradient points uphill: the step brings the minus.")
def downhill(W: Array, lam: float, m: int) -> Array:
    return -lam / m * W


@l2_gradient.mistake("The weights are still squared: that is the penalty, not its slope.")
def not_differentiated(W: Array, lam: float, m: int) -> Array:
    return lam / (2 * m) * W**2


@l1_gradient.mistake("A weight of exactly 0 gets a push. At the corner the gradient is to be 0.")
def zero_is_positive(W: Array, lam: float, m: int) -> Array:
    return lam / m * np.where(W >= 0, 1, -1)


@l1_gradient.mistake("A weight of exactly 0 is treated as negative. Its gradient is to be 0.")
def zero_is_negative(W: Array, lam: float, m: int) -> Array:
    return lam / m * np.where(W > 0, 1, -1)


@l1_gradient.mistake("At a weight of 0 you divide 0 by 0, and one nan spoils a whole network.")
def zero_over_zero(W: Array, lam: float, m: int) -> Array:
    return lam / m * W / np.abs(W)


@l1_gradient.mistake(
    "A tiny weight gets too weak a pull. Do you add a small number to its size, or take it for "
    "zero? The slope is the same however close to 0 a weight is."
)
def tiny_is_zero(W: Array, lam: float, m: int) -> Array:
    return lam / m * np.sign(W) * (np.abs(W) > 1e-8)


@l1_gradient.mistake("Your gradient grows with the weight, as L2's does. How steep is |w|?")
def l2_instead(W: Array, lam: float, m: int) -> Array:
    return lam / m * W


@l1_gradient.mistake("Negative weights get the slope of positive ones. Left of 0, |w| falls.")
def always_one(W: Array, lam: float, m: int) -> Array:
    return np.full(W.shape, lam / m)


@l1_gradient.mistake("Negative weights get no gradient, as in a ReLU. Left of 0, |w| is not flat.")
def relu_slope(W: Array, lam: float, m: int) -> Array:
    return lam / m * (W > 0)


@l1_gradient.mistake("The penalty is divided by m, so its gradient is too.")
def l1_gradient_without_m(W: Array, lam: float, m: int) -> Array:
    return lam * np.sign(W)


# One step

regularized_step = Exercise(
    "regularized_step", lecture="05_penalties.ipynb#The-L2-penalty", forbids=LIBRARIES
)


def before_a_step(draw: Draw) -> tuple[Array, Array, float, float, int]:
    shape = draw.pick((1, 2), (4, 3))
    return matrix(draw, *shape), matrix(draw, *shape), draw.uniform(0.1, 0.4), *strength(draw)


@regularized_step.holds("With lam at 0, it is a step of plain gradient descent", points=1)
def descends(draw: Draw) -> Iterator[Case]:
    W, dW, lr, _, m = before_a_step(draw)
    yield Case(W, dW, lr, 0.0, m)


@regularized_step.holds("With dW at 0, the weights decay by the right factor", points=1)
def decays(draw: Draw) -> Iterator[Case]:
    W, _, lr, lam, m = before_a_step(draw)
    yield Case(W, np.zeros_like(W), lr, lam, m)


@regularized_step.holds("Does both in one step", points=1)
def does_both(draw: Draw) -> Iterator[Case]:
    yield Case(*before_a_step(draw))
    yield Case(matrix(draw, 2, 1), matrix(draw, 2, 1), *before_a_step(draw)[2:])
    yield Case(matrix(draw, 2, 2), matrix(draw, 2, 2), 0.5, 30, draw.pick(10, 7))


@regularized_step.mistake("The penalty has no effect. dW does not include its gradient.")
def no_decay(W: Array, dW: Array, lr: float, lam: float, m: int) -> Array:
    return W - lr * dW


@regularized_step.mistake("The learning rate applies to the penalty's gradient too.")
def decay_without_rate(W: Array, dW: Array, lr: float, lam: float, m: int) -> Array:
    return W - lr * dW - lam / m * W


@regularized_step.mistake("Your penalty makes the weights grow. Both gradients are subtracted.")
def weights_grow(W: Array, dW: Array, lr: float, lam: float, m: int) -> Array:
    return W - lr * (dW - lam / m * W)


@regularized_step.mistake("The step goes uphill. Descent moves against the gradient.")
def uphill(W: Array, dW: Array, lr: float, lam: float, m: int) -> Array:
    return W + lr * (dW + lam / m * W)


@regularized_step.mistake(
    "The weights decay half as fast as they should. Differentiate the square."
)
def half_decay(W: Array, dW: Array, lr: float, lam: float, m: int) -> Array:
    return W - lr * (dW + lam / (2 * m) * W)


@regularized_step.mistake("The decay is m times too strong: the penalty is divided by m.")
def decay_without_m(W: Array, dW: Array, lr: float, lam: float, m: int) -> Array:
    return W - lr * (dW + lam * W)


@regularized_step.mistake("You divide dW by m. It is already a mean over the examples.")
def data_gradient_over_m(W: Array, dW: Array, lr: float, lam: float, m: int) -> Array:
    return W - lr * (dW + lam * W) / m


@regularized_step.mistake(
    "You decay the weights after moving them. Both gradients are at the old W."
)
def decay_afterwards(W: Array, dW: Array, lr: float, lam: float, m: int) -> Array:
    return (W - lr * dW) * (1 - lr * lam / m)


@regularized_step.mistake(
    "The values are right, but you overwrite the caller's W, as -= does. Make a new array."
)
def in_place(W: Array, dW: Array, lr: float, lam: float, m: int) -> Array:
    W -= lr * (dW + lam / m * W)
    return W


# A whole network

network_cost = Exercise(
    "network_cost", lecture="05_penalties.ipynb#Why-biases-are-left-out", forbids=LIBRARIES
)
network_gradients = Exercise(
    "network_gradients", lecture="05_penalties.ipynb#The-L2-penalty", forbids=LIBRARIES
)


def received(X: Array, weights: Layers, biases: Layers) -> tuple[Layers, Layers]:
    """What each layer receives, and its Z."""
    inputs, Zs = [X], []
    for W, b in zip(weights, biases, strict=True):
        Zs.append(inputs[-1] @ W.T + b)
        inputs.append(np.maximum(Zs[-1], 0))
    return inputs[:-1], Zs


def batch(draw: Draw, rows: int, sizes: list[int]) -> tuple[Array, Array, Layers, Layers]:
    """(X, y, weights, biases), with units on and off in every layer and none on a ReLU's kink."""
    while True:
        X, y = draw.normal(rows, sizes[0]), draw.rng.integers(sizes[-1], size=rows)
        weights = [matrix(draw, n_out, n_in) / 2 for n_in, n_out in pairwise(sizes)]
        biases = [matrix(draw, n) / 2 for n in sizes[1:]]
        _, Zs = received(X, weights, biases)
        if all(0.4 < np.mean(Z > 0) < 0.8 and np.abs(Z).min() > 1e-3 for Z in Zs):
            return X, y, weights, biases


def networks(draw: Draw, penalized: bool) -> Iterator[Case]:
    """The second has layers of one width, where a matrix in the wrong place raises no error."""
    shapes = draw.pick([(3, [2, 3, 2]), (5, [3] * 5)], [(7, [3, 5, 4]), (6, [4] * 6)])
    for rows, sizes in shapes:
        yield Case(*batch(draw, rows, sizes), strength(draw)[0] * penalized, rows)


def minibatch(draw: Draw) -> Case:
    return Case(*batch(draw, *draw.pick((2, [3, 2]), (4, [5, 3]))), *strength(draw))


def one_example(draw: Draw) -> Case:
    """A batch of one, on which the network is confidently wrong."""
    X, _, weights, biases = batch(draw, 3, draw.pick([2, 3, 3], [3, 5, 4]))
    biases[-1][0] -= 60
    return Case(X[:1], np.array([0]), weights, biases, *strength(draw))


@network_cost.holds("With lam at 0, it is the mean cross-entropy", points=1)
def data_loss(draw: Draw) -> Iterator[Case]:
    yield from networks(draw, penalized=False)
    X, y, weights, biases, _, m = minibatch(draw).args
    biases[-1][y[0]] -= 40  # a confident mistake, whose probability is far below any usual guard
    yield Case(X, y, weights, biases, 0.0, m)
    yield Case(X, y, weights, [biases[-1] - 800 * (np.arange(len(biases[-1])) == y[0])], 0.0, m)


@network_cost.holds("Adds the penalty on every weight, and on no bias", points=2)
def penalized_loss(draw: Draw) -> Iterator[Case]:
    yield from networks(draw, penalized=True)


@network_cost.holds("On a minibatch, the penalty still uses m", points=1)
def minibatch_loss(draw: Draw) -> Iterator[Case]:
    yield one_example(draw)
    yield minibatch(draw)


@network_cost.mistake("The cost is the cross-entropy alone. Add the penalty.")
def cost_without_penalty(X: Array, y: Array, W: Layers, b: Layers, lam: float, m: int) -> float:
    return network_cost.reference(X, y, W, b, 0, m)


@network_cost.mistake("The penalty is subtracted, which rewards large weights.")
def penalty_subtracted(X: Array, y: Array, W: Layers, b: Layers, lam: float, m: int) -> float:
    return network_cost.reference(X, y, W, b, -lam, m)


@network_cost.mistake("The biases are penalized too. Only the weights are.")
def biases_in_the_cost(X: Array, y: Array, W: Layers, b: Layers, lam: float, m: int) -> float:
    return network_cost.reference(X, y, W, b, lam, m) + l2_penalty.reference(b, lam, m)


@network_cost.mistake(
    "The penalty is divided by the size of the batch. m is the whole training set."
)
def cost_by_batch_size(X: Array, y: Array, W: Layers, b: Layers, lam: float, m: int) -> float:
    return network_cost.reference(X, y, W, b, lam, len(X))


@network_cost.mistake("The last layer's weights go unpenalized. Every matrix counts.")
def last_layer_free(X: Array, y: Array, W: Layers, b: Layers, lam: float, m: int) -> float:
    return network_cost.reference(X, y, W, b, 0, m) + l2_penalty.reference(W[:-1], lam, m)


@network_cost.mistake("You divide the cross-entropy by m. It is a mean already.")
def loss_over_m(X: Array, y: Array, W: Layers, b: Layers, lam: float, m: int) -> float:
    return network_cost.reference(X, y, W, b, 0, m) / m + l2_penalty.reference(W, lam, m)


@network_cost.mistake(
    "A confident mistake costs too little. Do you clip the probabilities, or add a small number to "
    "them? cross_entropy needs no such guard."
)
def guarded_logarithm(X: Array, y: Array, W: Layers, b: Layers, lam: float, m: int) -> float:
    chances = softmax(received(X, W, b)[1][-1])[np.arange(len(y)), y]
    return -np.log(np.maximum(chances, 1e-12)).mean() + l2_penalty.reference(W, lam, m)


@network_cost.mistake(
    "A very confident mistake costs inf: its probability rounds to 0 before you take the log. "
    "cross_entropy works from Z, and has no such trouble."
)
def log_of_the_softmax(X: Array, y: Array, W: Layers, b: Layers, lam: float, m: int) -> float:
    chances = softmax(received(X, W, b)[1][-1])[np.arange(len(y)), y]
    return -np.log(chances).mean() + l2_penalty.reference(W, lam, m)


@network_cost.mistake("The softmax is applied twice. cross_entropy takes Z, not probabilities.")
def softmax_twice(X: Array, y: Array, W: Layers, b: Layers, lam: float, m: int) -> float:
    return cross_entropy(softmax(received(X, W, b)[1][-1]), y) + l2_penalty.reference(W, lam, m)


@network_gradients.holds("With lam at 0, every dW is right", points=3)
def backpropagates(draw: Draw) -> Iterator[Case]:
    for case in networks(draw, penalized=False):
        yield case.expect("dWs", RESULT[0])


@network_gradients.holds("Every db is right, whatever lam is", points=2)
def bias_gradients(draw: Draw) -> Iterator[Case]:
    for case in networks(draw, penalized=True):
        yield case.expect("dbs", RESULT[1])
    narrow = batch(draw, *draw.pick((3, [2, 1, 2]), (5, [3, 1, 4])))
    yield Case(*narrow, *strength(draw)).expect("dbs", RESULT[1])
    yield one_example(draw).expect("dbs", RESULT[1])
    X, y, weights, biases = batch(draw, *draw.pick((3, [2, 3, 2]), (5, [3, 4, 3])))
    X[0], biases[0][:] = 0, 0  # a ReLU that gives exactly 0 has a slope of 0
    yield Case(X, y, weights, biases, *strength(draw)).expect("dbs", RESULT[1])


@network_gradients.holds("The last layer's dW includes the penalty's gradient", points=2)
def last_layer_penalized(draw: Draw) -> Iterator[Case]:
    for case in networks(draw, penalized=True):
        yield case.expect("the last dW", RESULT[0][-1])


@network_gradients.holds("Every layer's dW includes the penalty's gradient", points=2)
def all_layers_penalized(draw: Draw) -> Iterator[Case]:
    for case in networks(draw, penalized=True):
        yield case.expect("dWs", RESULT[0])


@network_gradients.holds("On a minibatch, the penalty still uses m", points=1)
def minibatch_gradients(draw: Draw) -> Iterator[Case]:
    yield minibatch(draw).expect("dWs", RESULT[0]).expect("the shape of db", np.shape(RESULT[1][0]))
    X, y, weights, biases, lam, m = one_example(draw).args
    weights[0][0], biases[0][0] = weights[0][0] / 10, -50  # a unit that is off still pays
    yield Case(X, y, weights, biases, lam, m).expect("dWs", RESULT[0])


def backward_with(
    slip: str, X: Array, y: Array, weights: Layers, biases: Layers, lam: float, m: int
) -> Pair:
    inputs, Zs = received(X, weights, biases)
    dZ, dWs, dbs = (softmax(Zs[-1]) - np.eye(len(biases[-1]))[y]) / len(y), [], []
    for k in reversed(range(len(weights))):
        penalized = slip != "last only" or k == len(weights) - 1
        dWs.append(dZ.T @ inputs[k] + penalized * lam / m * weights[k])
        dbs.append(dZ.mean(axis=0) if slip == "mean" else dZ.sum(axis=0))
        slope = {"no relu": 1, "value": inputs[k], "kink": Zs[k - 1] >= 0 if k else 1}
        dZ = dZ @ weights[k] * slope.get(slip, inputs[k] > 0)
    return dWs[::-1], dbs[::-1]


@network_gradients.mistake("These are the gradients of the data loss alone. J has a penalty too.")
def no_penalty_gradient(X: Array, y: Array, W: Layers, b: Layers, lam: float, m: int) -> Pair:
    return network_gradients.reference(X, y, W, b, 0, m)


@network_gradients.mistake("The penalty's gradient is half what it should be.")
def half_penalty_gradient(X: Array, y: Array, W: Layers, b: Layers, lam: float, m: int) -> Pair:
    return network_gradients.reference(X, y, W, b, lam / 2, m)


@network_gradients.mistake("The penalty's gradient is subtracted. It is added, as the penalty is.")
def negative_penalty_gradient(X: Array, y: Array, W: Layers, b: Layers, lam: float, m: int) -> Pair:
    return network_gradients.reference(X, y, W, b, -lam, m)


@network_gradients.mistake("The penalty's gradient uses the size of the batch in place of m.")
def gradient_by_batch_size(X: Array, y: Array, W: Layers, b: Layers, lam: float, m: int) -> Pair:
    return network_gradients.reference(X, y, W, b, lam, len(X))


@network_gradients.mistake("The biases get a penalty gradient, though J does not penalize them.")
def biases_decay(X: Array, y: Array, W: Layers, b: Layers, lam: float, m: int) -> Pair:
    dWs, dbs = network_gradients.reference(X, y, W, b, lam, m)
    return dWs, [db + lam / m * each for db, each in zip(dbs, b, strict=True)]


@network_gradients.mistake("Only the last layer gets the penalty's gradient. Every matrix does.")
def only_last_layer_decays(*args: Any) -> Pair:
    return backward_with("last only", *args)


@network_gradients.mistake(
    "The gradient passes through units that were off. Is the ReLU's slope missing? "
    "Or do you test for A >= 0, which a ReLU's output always is?"
)
def no_relu_slope(*args: Any) -> Pair:
    return backward_with("no relu", *args)


@network_gradients.mistake("Where Z is exactly 0, you give the ReLU a slope of 1. Use 0 there.")
def slope_at_the_kink(*args: Any) -> Pair:
    return backward_with("kink", *args)


@network_gradients.mistake("You multiply by the ReLU's output. The chain rule needs its slope.")
def relu_for_its_slope(*args: Any) -> Pair:
    return backward_with("value", *args)


@network_gradients.mistake("You average dZ for db, but output_gradient has already divided.")
def db_averaged_twice(*args: Any) -> Pair:
    return backward_with("mean", *args)


@network_gradients.mistake("In a layer of one unit, your db loses its axis. Its shape is (1,).")
def db_squeezed(*args: Any) -> Pair:
    dWs, dbs = network_gradients.reference(*args)
    return dWs, [db.squeeze() for db in dbs]


@network_gradients.mistake("Your lists run from the last layer to the first. Turn them round.")
def last_layer_first(*args: Any) -> Pair:
    dWs, dbs = network_gradients.reference(*args)
    return dWs[::-1], dbs[::-1]


# The group lasso

group_gradient = Exercise(
    "group_gradient", lecture="05_penalties.ipynb#The-L1-penalty", forbids=LIBRARIES
)
group_shrink = Exercise(
    "group_shrink", lecture="05_penalties.ipynb#The-L1-penalty", forbids=LIBRARIES
)


def columns(draw: Draw, rows: int, lengths: list[float]) -> Array:
    """A matrix whose columns have about these lengths, and entries of unlike sizes."""
    W = matrix(draw, len(lengths), rows).T.copy()
    W[0] *= 0.3
    return np.round(W / np.linalg.norm(W, axis=0), draw.pick(2, 12)) * lengths


@group_gradient.holds("Is the derivative of the penalty", points=4)
def group_derivative(draw: Draw) -> Iterator[Case]:
    for shape in draw.pick([(2, 2), (2, 3), (1, 2)], [(4, 4), (3, 6), (1, 5), (5, 1)]):
        yield Case(matrix(draw, *shape), *strength(draw))


@group_gradient.holds("Is 0 for a column of zeros, and right for the others", points=1)
def group_corner(draw: Draw) -> Iterator[Case]:
    W = columns(draw, draw.pick(2, 4), [0, 2, 3])
    W[0, 1] = 0
    W[:, 2] = 0
    W[:2, 2] = np.array([1, -1]) * draw.uniform(1, 2)  # adds up to 0, but is no column of zeros
    yield Case(W, *strength(draw))


@group_gradient.holds("Is right for a very short column", points=1)
def short_column(draw: Draw) -> Iterator[Case]:
    yield Case(columns(draw, draw.pick(2, 3), [2, 2e-10]), *strength(draw))


def over(W: Array, lengths: Any) -> Array:
    return W / np.where(lengths == 0, 1, lengths)


@group_gradient.mistake("Your groups are the rows. An input feeds a column.")
def gradient_of_rows(W: Array, lam: float, m: int) -> Array:
    return group_gradient.reference(W.T, lam, m).T


@group_gradient.mistake("You use one length for the whole matrix. Each column has its own.")
def gradient_of_one_group(W: Array, lam: float, m: int) -> Array:
    return lam / m * W / np.linalg.norm(W)


@group_gradient.mistake("That is L1's gradient. Here an entry's pull depends on its whole column.")
def gradient_of_entries(W: Array, lam: float, m: int) -> Array:
    return lam / m * np.sign(W)


@group_gradient.mistake("You divide by the sum of the squares. A length is its square root.")
def over_squared_length(W: Array, lam: float, m: int) -> Array:
    return lam / m * over(W, np.sum(W**2, axis=0))


@group_gradient.mistake("The gradient is half what it should be. The square brings down a 2.")
def inner_derivative_halved(W: Array, lam: float, m: int) -> Array:
    return group_gradient.reference(W, lam / 2, m)


@group_gradient.mistake("A column of zeros gives 0/0. Its gradient is to be 0.")
def corner_gives_nan(W: Array, lam: float, m: int) -> Array:
    return lam / m * W / np.linalg.norm(W, axis=0)


@group_gradient.mistake(
    "A very short column gets too weak a pull. Do you add a small number to its length, or take "
    "it for zero? The pull is equally strong on every column that is not zero."
)
def guarded_length(W: Array, lam: float, m: int) -> Array:
    return lam / m * W / (np.linalg.norm(W, axis=0) + 1e-8)


@group_shrink.holds("Finds the best compromise for columns that survive", points=3)
def long_columns(draw: Draw) -> Iterator[Case]:
    for rows, lengths in draw.pick([(2, [5, 3]), (3, [4, 3])], [(3, [5, 3, 4]), (6, [4, 2.7])]):
        yield Case(columns(draw, rows, lengths), draw.uniform(1.5, 2.5))


@group_shrink.holds("Sets a column to exactly 0 when that is best, and only then", points=3)
def removed_columns(draw: Draw) -> Iterator[Case]:
    # Values of t on both sides of 1, where squaring a length moves it in opposite directions.
    for t in [draw.uniform(1.5, 2.5), draw.uniform(0.3, 0.6)]:
        case = Case(columns(draw, draw.pick(2, 5), [0.9 * t, 1.1 * t, 0.2 * t]), t).expect()
        yield case.expect("which entries are exactly 0", np.equal(RESULT, 0))


@group_shrink.holds("Copes with zeros, with very short columns and with t = 0", points=2)
def shrink_edges(draw: Draw) -> Iterator[Case]:
    rows = draw.pick(2, 4)
    yield Case(columns(draw, rows, [0, 3]), 1.0)
    yield Case(matrix(draw, 1, 3), 0.1)
    yield Case(3 * matrix(draw, rows, 1), 0.1)
    yield Case(columns(draw, rows, [0, 3]), 0.0)
    yield Case(np.array([[1.0, 0], [-1, 2]]) * draw.uniform(2, 3), 1.0)  # neither column is zero
    yield Case(columns(draw, rows, [3e-10, 5e-11]), 1e-10).expect(atol=1e-18)


@group_shrink.mistake(
    "You soft-threshold each entry, which solves the problem for L1 and turns the column. "
    "The group penalty sees only a column's length."
)
def shrinks_entries(W: Array, t: float) -> Array:
    return np.sign(W) * np.maximum(np.abs(W) - t, 0)


@group_shrink.mistake("You shrink the rows. The groups are the columns.")
def shrinks_rows(W: Array, t: float) -> Array:
    return group_shrink.reference(W.T, t).T


@group_shrink.mistake("A short column passes through zero and comes out reversed. It should stop.")
def overshoots(W: Array, t: float) -> Array:
    return W - t * over(W, np.linalg.norm(W, axis=0))


@group_shrink.mistake("A long column stays as it is, but it can lower its cost by moving a little.")
def hard_threshold(W: Array, t: float) -> Array:
    return W * (np.linalg.norm(W, axis=0) > t)


@group_shrink.mistake("You scale every column alike, which solves the problem for L2.")
def scales_alike(W: Array, t: float) -> Array:
    return W / (1 + t)


@group_shrink.mistake("Your columns move half as far as they should. The distance term has a ½.")
def half_as_far(W: Array, t: float) -> Array:
    return group_shrink.reference(W, t / 2)


@group_shrink.mistake("A column of zeros comes back as nan: you divide by its length.")
def zero_column_gives_nan(W: Array, t: float) -> Array:
    return W * np.maximum(1 - t / np.linalg.norm(W, axis=0), 0)


@group_shrink.mistake(
    "A very short column hardly shrinks. Do you add a small number to its length? "
    "Treat a length of 0 apart, and leave the others as they are."
)
def shrinks_by_guarded_length(W: Array, t: float) -> Array:
    return W * np.maximum(1 - t / (np.linalg.norm(W, axis=0) + 1e-8), 0)


# Rescaling hidden units

rebalance = Exercise(
    "rebalance", lecture="05_penalties.ipynb#Why-small-weights-generalize", forbids=LIBRARIES
)
Triple = tuple[Array, Array, Array]


def unbalanced(draw: Draw, n_in: int, units: int, n_out: int) -> Triple:
    """Units that need factors well above 1 and well below it, by turns."""
    W1 = columns(draw, n_in, [1 + 4 * (unit % 2) for unit in range(units)]).T.copy()
    W2 = columns(draw, n_out, [3 - unit % 2 for unit in range(units)])
    return W1, matrix(draw, units), W2


def hidden_layers(draw: Draw) -> Iterator[Case]:
    """The first is square, where a mix-up of the axes raises no error."""
    for sizes in draw.pick([(2, 2, 2), (2, 3, 1)], [(4, 4, 4), (3, 5, 2)]):
        yield Case(*unbalanced(draw, *sizes))


@rebalance.holds("Gives the weights with the lowest penalty", points=5)
def cheapest_weights(draw: Draw) -> Iterator[Case]:
    for case in hidden_layers(draw):
        yield case.expect("W1", RESULT[0]).expect("W2", RESULT[2])


@rebalance.holds("Gives the biases that keep the function the same", points=1.5)
def matching_biases(draw: Draw) -> Iterator[Case]:
    for case in hidden_layers(draw):
        yield case.expect("b1", RESULT[1])


def by_name(case: Case, atol: float = 1e-9) -> Case:
    for index, name in enumerate(["W1", "b1", "W2"]):
        case.expect(name, RESULT[index], atol=atol)
    return case


@rebalance.holds("Leaves a unit alone if one side is all zeros, and only then", points=1.5)
def unconnected_units(draw: Draw) -> Iterator[Case]:
    W1, b1, W2 = unbalanced(draw, *draw.pick((2, 3, 2), (3, 5, 4)))
    W1[0], W2[:, 1], W1[2, 0], W2[0, 2] = 0, 0, 0, 0
    yield by_name(Case(W1, b1, W2))
    yield by_name(Case(W1, b1, W2 * (np.arange(len(b1)) > 0)))  # both sides of a unit are zeros
    cancelling = np.array([[1.0, -1.0]]) * draw.uniform(2, 3)  # adds up to 0, but is not all zeros
    yield by_name(Case(cancelling, matrix(draw, 2)[:1], 4 * cancelling.T))
    W1, b1, W2 = unbalanced(draw, *draw.pick((2, 2, 2), (3, 4, 2)))
    yield by_name(Case(1e-10 * W1, b1, 1e-10 * W2), atol=1e-18)


def sides(W1: Array, W2: Array) -> tuple[Array, Array]:
    """Each unit's incoming and outgoing length, or 1 and 1 for a unit to be left alone."""
    a, d = np.linalg.norm(W1, axis=1), np.linalg.norm(W2, axis=0)
    return np.where(a * d > 0, a, 1), np.where(a * d > 0, d, 1)


def rescaled(W1: Array, b1: Array, W2: Array, c: Array) -> Triple:
    return (W1.T * c).T, b1 * c, W2 / c


@rebalance.mistake("The biases are not rescaled, so the units now switch on in other places.")
def biases_left_behind(W1: Array, b1: Array, W2: Array) -> Triple:
    new_W1, _, new_W2 = rebalance.reference(W1, b1, W2)
    return new_W1, b1, new_W2


@rebalance.mistake(
    "Your factor only swaps the two lengths, so the penalty stays the same. "
    "One side grows by c while the other shrinks by c."
)
def swaps_the_lengths(W1: Array, b1: Array, W2: Array) -> Triple:
    a, d = sides(W1, W2)
    return rescaled(W1, b1, W2, d / a)


@rebalance.mistake("Your factor is upside down: the longer side grows, and the penalty with it.")
def factor_inverted(W1: Array, b1: Array, W2: Array) -> Triple:
    a, d = sides(W1, W2)
    return rescaled(W1, b1, W2, np.sqrt(a / d))


@rebalance.mistake("You count the bias in the incoming length. It is rescaled, but costs nothing.")
def bias_is_charged(W1: Array, b1: Array, W2: Array) -> Triple:
    a, d = sides(np.column_stack([W1, b1]), W2)
    return rescaled(W1, b1, W2, np.sqrt(d / a))


@rebalance.mistake("You use one factor for the whole layer. Each unit can have its own.")
def one_factor(W1: Array, b1: Array, W2: Array) -> Triple:
    return rescaled(W1, b1, W2, np.sqrt(np.linalg.norm(W2) / np.linalg.norm(W1)))


@rebalance.mistake("A unit with only zeros on one side gives nan or inf. Leave it as it is.")
def divides_by_no_length(W1: Array, b1: Array, W2: Array) -> Triple:
    return rescaled(W1, b1, W2, np.sqrt(np.linalg.norm(W2, axis=0) / np.linalg.norm(W1, axis=1)))


@rebalance.mistake("A unit with tiny weights is left unbalanced. Only exact zeros are special.")
def tiny_units_left(W1: Array, b1: Array, W2: Array) -> Triple:
    a, d = sides(W1, W2)
    return rescaled(W1, b1, W2, np.where(np.minimum(a, d) < 1e-8, 1, np.sqrt(d / a)))


# Nine digits, at any scale


def one_gradient(draw: Draw) -> Iterator[Case]:
    yield Case(matrix(draw, *draw.pick((1, 2), (3, 4))), strength(draw)[0], draw.pick(7, 11))


for penalty in l2_penalty, l1_penalty:
    penalty.stays_exact(scales, any_size=["weights", "lam"])
for gradient in l2_gradient, l1_gradient, group_gradient:
    gradient.stays_exact(one_gradient, any_size=["W", "lam"])
regularized_step.stays_exact(does_both, any_size=["W dW"])
network_cost.stays_exact(penalized_loss, any_size=["lam"])
network_gradients.stays_exact(
    lambda draw: networks(draw, penalized=True), any_size=["lam"], tiny=["X biases lam"]
)
group_shrink.stays_exact(long_columns, any_size=["W t"])
rebalance.stays_exact(hidden_layers, any_size=["W1 b1", "W2"])
