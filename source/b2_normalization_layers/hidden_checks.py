"""Each function with an eps also gets inputs so small that the eps decides the result."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy import ndarray as Array

from goodfit_teach.spec import LIBRARIES, RESULT, Case, Draw, Exercise

LECTURE = "16_normalization_layers.ipynb#"
BY_ROW = LECTURE + "Layer-norm-and-RMS-norm"
OUTPUTS = "out", "running_mean", "running_var"
GRADIENTS = "dX", "dgamma", "dbeta"
IGNORES_EPS = "The eps that is passed in has no effect. Do you pass it on?"


def shapes(draw: Draw) -> list[tuple[int, int]]:
    """A square one comes first, so that the wrong axis gives wrong values and not an error."""
    return draw.pick([(3, 3), (2, 4)], [(5, 5), (7, 4), (2, 6)])


def gammas(draw: Draw, n: int) -> Array:
    """The first is negative, and the last is 0."""
    return np.r_[-1, np.ones(n - 2), 0] * (0.5 + np.abs(draw.normal(n)))


def variances(draw: Draw, n: int) -> Array:
    return 0.5 + np.abs(draw.normal(n))


def named(case: Case, *names: str) -> Case:
    """Expects the whole result, and first each part under its name, for a message to use."""
    for place, name in enumerate(names):
        case.expect(name, RESULT[place])
    return case.expect()


batch = Exercise("batch_norm_forward", LECTURE + "Running-statistics", forbids=LIBRARIES)


def batch_of(draw: Draw, m: int, n: int, scale: float = 1) -> list[Array]:
    X, mean = scale * (2 + draw.normal(m, n)), scale * draw.normal(n)
    return [X, gammas(draw, n), draw.normal(n), mean, scale**2 * variances(draw, n)]


@batch.holds("In training, standardizes each column by the batch, then scales and shifts", points=3)
def in_training(draw: Draw) -> Iterator[Case]:
    for shape in shapes(draw):
        yield Case(*batch_of(draw, *shape), True).expect("out", RESULT[0])


@batch.holds("In training, updates the running statistics", points=4)
def updates(draw: Draw) -> Iterator[Case]:
    cases = [Case(*batch_of(draw, *shape), True) for shape in shapes(draw)]
    for momentum in draw.uniform(0.2, 0.4), 0.0, 1.0:
        cases.append(Case(*batch_of(draw, 4, 3), True, momentum=momentum))
    for case in cases:
        yield case.expect("running_mean", RESULT[1]).expect("running_var", RESULT[2])


@batch.holds("Otherwise, uses the running statistics and keeps them", points=3)
def in_evaluation(draw: Draw) -> Iterator[Case]:
    for shape in [shapes(draw)[0], (1, 4)]:
        yield named(Case(*batch_of(draw, *shape), False), *OUTPUTS)


@batch.holds("Puts eps inside the root, and keeps it out of the running variance", points=2)
def small_batches(draw: Draw) -> Iterator[Case]:
    yield named(Case(*batch_of(draw, 3, 3, 0.001), True), *OUTPUTS)
    yield named(Case(*batch_of(draw, 2, 3, 1e-12), False, eps=0.0), *OUTPUTS)
    X, *others = batch_of(draw, 4, 3)
    X[:, 0] = 2  # only eps keeps this column's divisor from 0
    yield named(Case(X, *others, True), *OUTPUTS)
    for training in (True, False):
        yield named(Case(*batch_of(draw, 3, 3), training, eps=draw.uniform(0.2, 0.6)), *OUTPUTS)


def standardized(X: Array, gamma: Array, beta: Array, mean: Array, spread: Array) -> Array:
    return beta + (X - mean) * gamma / spread


@batch.mistake("The running variance takes the unbiased variance, which divides by m − 1.")
def stores_the_population_variance(*args: Any, momentum: float = 0.1, eps: float = 1e-5) -> Any:
    out, mean, var = batch.reference(*args, momentum, eps)
    X, training = args[0], args[-1]
    return out, mean, var - momentum * X.var(0) / (len(X) - 1) if training else var


@batch.mistake("The batch itself is scaled by the population variance, which divides by m.")
def scales_by_the_unbiased_variance(*args: Any, momentum: float = 0.1, eps: float = 1e-5) -> Any:
    out, *running = batch.reference(*args, momentum, eps)
    X, gamma, beta, _, _, training = args
    if training:
        out = standardized(X, gamma, beta, X.mean(0), np.sqrt(X.var(0, ddof=1) + eps))
    return out, *running


@batch.mistake("Here momentum is the share that the batch gets. You give it to the old value.")
def momentum_as_in_keras(*args: Any, momentum: float = 0.1, eps: float = 1e-5) -> Any:
    return batch.reference(*args, 1 - momentum, eps)


@batch.mistake("Outside training you still use the batch's statistics, and not the running ones.")
def always_uses_the_batch(*args: Any, momentum: float = 0.1, eps: float = 1e-5) -> Any:
    _, *running = batch.reference(*args, momentum, eps)
    return batch.reference(*args[:-1], True, momentum, eps)[0], *running


@batch.mistake("You add eps to the standard deviation. It goes inside the square root.")
def eps_after_the_root(*args: Any, momentum: float = 0.1, eps: float = 1e-5) -> Any:
    X, gamma, beta, mean, var, training = args
    mean, var = (X.mean(0), X.var(0)) if training else (mean, var)
    _, *running = batch.reference(*args, momentum, eps)
    return standardized(X, gamma, beta, mean, np.sqrt(var) + eps), *running


fold = Exercise("fold_batch_norm", LECTURE + "Running-statistics", forbids=LIBRARIES)


def pair(draw: Draw, n: int, n_in: int, scale: float = 1) -> list[Array]:
    dense = [draw.normal(n, n_in), draw.normal(n)]
    return [*dense, gammas(draw, n), draw.normal(n), draw.normal(n), scale * variances(draw, n)]


def pairs(draw: Draw) -> list[list[Array]]:
    return [pair(draw, n, n_in) for n_in, n in shapes(draw)]


@fold.holds("Gives the weights", points=2)
def folded_weights(draw: Draw) -> Iterator[Case]:
    return (Case(*each).expect("W", RESULT[0]) for each in pairs(draw))


@fold.holds("Gives the bias", points=3)
def folded_bias(draw: Draw) -> Iterator[Case]:
    return (Case(*each).expect("b", RESULT[1]) for each in pairs(draw))


@fold.holds("Puts eps where batch norm does", points=1)
def small_variances(draw: Draw) -> Iterator[Case]:
    yield named(Case(*pair(draw, 3, 3, 1e-6)), "W", "b")
    yield named(Case(*(each[:1] for each in pair(draw, 2, 1, 0))), "W", "b")
    yield named(Case(*pair(draw, 3, 3), eps=draw.uniform(0.2, 0.6)), "W", "b")


@fold.mistake("You scale the columns of W. The weights of one output are a row.")
def scales_columns(W: Array, *vectors: Array, eps: float = 1e-5) -> Any:
    folded, b = fold.reference(W, *vectors, eps)
    square = W.shape[0] == W.shape[1]  # otherwise it is an error, which needs no hint
    return fold.reference(W.T, *vectors, eps)[0].T if square else folded, b


@fold.mistake("The dense layer's bias has gone missing. The running mean need not cancel it.")
def drops_the_bias(W: Array, b: Array, *vectors: Array, eps: float = 1e-5) -> Any:
    return fold.reference(W, 0 * b, *vectors, eps)


@fold.mistake("The old bias goes through the batch norm too, so it must be scaled.")
def bias_not_scaled(W: Array, b: Array, *vectors: Array, eps: float = 1e-5) -> Any:
    folded, shift = fold.reference(W, 0 * b, *vectors, eps)
    return folded, shift + b


@fold.mistake("You add eps to the standard deviation. Batch norm has it inside the square root.")
def eps_outside_the_root(*arrays: Array, eps: float = 1e-5) -> Any:
    return fold.reference(*arrays[:-1], (np.sqrt(arrays[-1]) + eps) ** 2, 0)


@fold.mistake("You leave eps out. The folded layer must divide by just what batch norm does.")
def leaves_eps_out(*arrays: Array, eps: float = 1e-5) -> Any:
    return fold.reference(*arrays, 0)


def rows(draw: Draw) -> list[list[Array]]:
    sizes = [*shapes(draw), (1, 3)]
    return [[draw.normal(m, n), 1 + draw.normal(m, n), gammas(draw, n)] for m, n in sizes]


def small_rows(draw: Draw, n: int, level: float, *groups: int) -> Iterator[Case]:
    """The last row is `level` throughout, so only eps keeps its divisor from 0."""
    dout, X, gamma = draw.normal(n, n), draw.normal(n, n), gammas(draw, n)
    X[-1] = level
    yield Case(dout, X / 500, gamma, *groups)
    yield Case(dout, X, gamma, *groups, eps=draw.uniform(0.2, 0.6))


def by_row(dout: Array, X: Array, gamma: Array, eps: float, centre: bool, fault: str) -> Array:
    """dX of RMS norm, or with `centre` of layer norm, with one fault."""
    C = X - centre * X.mean(axis=1)[:, None]
    square = (C * C).mean(axis=1)[:, None]
    root = np.sqrt(square) + eps if fault == "eps outside" else np.sqrt(square + eps)
    inside, outside = (1, gamma) if fault == "gamma outside" else (gamma, 1)
    D, N = dout * inside, C / root
    count = {"sum": X.shape[1], "direct only": 0}.get(fault, 1)
    by_spread = count * N * (D * N).mean(axis=1)[:, None]
    by_mean = count * centre * (fault != "no mean") * D.mean(axis=1)[:, None]
    return outside * (D - by_mean - by_spread) / root


rms = Exercise("rms_norm_backward", BY_ROW, forbids=LIBRARIES)


@rms.holds("Gives the gradient of gamma", points=3)
def rms_gamma(draw: Draw) -> Iterator[Case]:
    return (Case(*each).expect("dgamma", RESULT[1]) for each in rows(draw))


@rms.holds("Gives the gradient of X", points=9)
def rms_input(draw: Draw) -> Iterator[Case]:
    return (Case(*each).expect("dX", RESULT[0]) for each in rows(draw))


@rms.holds("Is right where eps matters", points=3)
def rms_eps(draw: Draw) -> Iterator[Case]:
    return (named(case, "dX", "dgamma") for case in small_rows(draw, 3, 0))


@rms.mistake("You treat r as a constant. Each x also changes r, and so every output of its row.")
def r_held_fixed(dout: Array, X: Array, gamma: Array, eps: float = 1e-5) -> Any:
    return by_row(dout, X, gamma, eps, False, "direct only"), rms.reference(dout, X, gamma, eps)[1]


@rms.mistake("Gamma differs along a row, so it cannot be taken outside a sum over that row.")
def gamma_outside_the_sum(dout: Array, X: Array, gamma: Array, eps: float = 1e-5) -> Any:
    dgamma = rms.reference(dout, X, gamma, eps)[1]
    return by_row(dout, X, gamma, eps, False, "gamma outside"), dgamma


@rms.mistake("The path through r is n times too strong. r is the root of a mean, not of a sum.")
def no_division_by_n(dout: Array, X: Array, gamma: Array, eps: float = 1e-5) -> Any:
    return by_row(dout, X, gamma, eps, False, "sum"), rms.reference(dout, X, gamma, eps)[1]


@rms.mistake("You add eps after taking the root. It goes inside.")
def eps_added_to_r(dout: Array, X: Array, gamma: Array, eps: float = 1e-5) -> Any:
    N = X / (np.sqrt((X * X).mean(axis=1)) + eps)[:, None]
    return by_row(dout, X, gamma, eps, False, "eps outside"), (dout * N).sum(0)


layer = Exercise("layer_norm_backward", BY_ROW, forbids=LIBRARIES)


@layer.holds("Gives the gradients of gamma and beta", points=3)
def layer_parameters(draw: Draw) -> Iterator[Case]:
    for each in rows(draw):
        yield Case(*each).expect("dgamma", RESULT[1]).expect("dbeta", RESULT[2])


@layer.holds("Gives the gradient of X", points=9)
def layer_input(draw: Draw) -> Iterator[Case]:
    return (Case(*each).expect("dX", RESULT[0]) for each in rows(draw))


@layer.holds("Is right where eps matters", points=3)
def layer_eps(draw: Draw) -> Iterator[Case]:
    return (named(case, *GRADIENTS) for case in small_rows(draw, 4, 2))


def layer_with(fault: str, dout: Array, X: Array, gamma: Array, eps: float) -> Any:
    _, *others = layer.reference(dout, X, gamma, eps)
    return by_row(dout, X, gamma, eps, True, fault), *others


@layer.mistake("You treat the row's mean and variance as constants. Each x moves both.")
def statistics_held_fixed(dout: Array, X: Array, gamma: Array, eps: float = 1e-5) -> Any:
    return layer_with("direct only", dout, X, gamma, eps)


@layer.mistake("The path through the mean is missing. Each row of dX should add up to 0.")
def mean_held_fixed(dout: Array, X: Array, gamma: Array, eps: float = 1e-5) -> Any:
    return layer_with("no mean", dout, X, gamma, eps)


@layer.mistake(
    "This is batch norm's formula, turned on its side. Here gamma differs along a row, so it "
    "cannot be taken outside the sums."
)
def batch_norm_transposed(dout: Array, X: Array, gamma: Array, eps: float = 1e-5) -> Any:
    return layer_with("gamma outside", dout, X, gamma, eps)


@layer.mistake("dgamma and dbeta are means over the examples. Each use of a parameter adds.")
def averages_over_examples(dout: Array, X: Array, gamma: Array, eps: float = 1e-5) -> Any:
    dX, *others = layer.reference(dout, X, gamma, eps)
    return dX, *(each / len(X) for each in others)


@layer.mistake(IGNORES_EPS)
def eps_not_passed_on(dout: Array, X: Array, gamma: Array, eps: float = 1e-5) -> Any:
    return layer.reference(dout, X, gamma)


group = Exercise("group_norm_backward", BY_ROW, forbids=LIBRARIES)


def grouped(draw: Draw) -> Iterator[list[Any]]:
    public, hidden = (
        [(2, 6, 2), (1, 9, 3), (2, 3, 1), (2, 3, 3)],
        [(5, 12, 3), (1, 12, 4), (3, 5, 1), (3, 4, 4)],
    )
    for m, n, groups in draw.pick(public, hidden):
        yield [draw.normal(m, n), draw.normal(m, n), gammas(draw, n), groups]


@group.holds("Gives the gradients of gamma and beta", points=2)
def group_parameters(draw: Draw) -> Iterator[Case]:
    for each in grouped(draw):
        yield Case(*each).expect("dgamma", RESULT[1]).expect("dbeta", RESULT[2])


@group.holds("Gives the gradient of X", points=3)
def group_input(draw: Draw) -> Iterator[Case]:
    return (Case(*each).expect("dX", RESULT[0]) for each in grouped(draw))


@group.holds("Is right where eps matters", points=1)
def group_eps(draw: Draw) -> Iterator[Case]:
    return (named(case, *GRADIENTS) for case in small_rows(draw, 6, 2, 2))


@group.mistake("You standardize each whole row. Each group has its own mean and variance.")
def one_group(dout: Array, X: Array, gamma: Array, groups: int, eps: float = 1e-5) -> Any:
    return group.reference(dout, X, gamma, 1, eps)


@group.mistake("`groups` is the number of groups, and you use it as the size of each.")
def groups_as_a_size(dout: Array, X: Array, gamma: Array, groups: int, eps: float = 1e-5) -> Any:
    return group.reference(dout, X, gamma, len(gamma) // groups, eps)


@group.mistake("Your groups take columns that lie apart. A group is a run of neighbours.")
def interleaves(dout: Array, X: Array, gamma: Array, groups: int, eps: float = 1e-5) -> Any:
    order = np.arange(len(gamma)).reshape(-1, groups).T.ravel()
    found = group.reference(dout[:, order], X[:, order], gamma[order], groups, eps)
    return [each[..., np.argsort(order)] for each in found]


@group.mistake(IGNORES_EPS)
def default_eps(dout: Array, X: Array, gamma: Array, groups: int, eps: float = 1e-5) -> Any:
    return group.reference(dout, X, gamma, groups)


weight = Exercise(
    "weight_norm_backward",
    LECTURE + "The-scale-of-the-weights-no-longer-matters",
    forbids=LIBRARIES,
)


def matrices(draw: Draw) -> list[list[Array]]:
    return [[draw.normal(n, k), draw.normal(n, k), gammas(draw, n)] for k, n in shapes(draw)]


@weight.holds("Gives the gradient of g", points=2)
def of_the_lengths(draw: Draw) -> Iterator[Case]:
    return (Case(*each).expect("dg", RESULT[1]) for each in matrices(draw))


@weight.holds("Gives the gradient of V", points=4)
def of_the_directions(draw: Draw) -> Iterator[Case]:
    return (Case(*each).expect("dV", RESULT[0]) for each in matrices(draw))


@weight.holds("Is right for very short rows", points=1)
def short_rows(draw: Draw) -> Iterator[Case]:
    dW, V, g = matrices(draw)[0]
    yield Case(dW * 1e-9, V * 1e-9, g).expect("dV", RESULT[0])
    yield named(Case(dW[:1], V[:1] * 1e-9, g[:1]), "dV", "dg")


def along(dW: Array, V: Array, g: Array, share: float) -> Any:
    """The gradients, with `share` of the path through the length."""
    dV, dg = weight.reference(dW, V, g)
    direct = dW * (g / np.sqrt((V * V).sum(axis=1)))[:, None]
    return direct + share * (dV - direct), dg


@weight.mistake(
    "You treat the length of v as a constant. Each row of dV should be at right angles to v."
)
def length_held_fixed(dW: Array, V: Array, g: Array) -> Any:
    return along(dW, V, g, 0)


@weight.mistake("The path through the length is too weak. A length comes from a sum, not a mean.")
def mean_for_sum(dW: Array, V: Array, g: Array) -> Any:
    return along(dW, V, g, 1 / V.shape[1])


@weight.mistake("dV does not depend on g, but g multiplies every change of direction.")
def forgets_g(dW: Array, V: Array, g: Array) -> Any:
    return weight.reference(dW, V, np.ones(len(g)))


@weight.mistake("dg uses v itself. What g multiplies is v divided by its length.")
def dg_from_the_raw_row(dW: Array, V: Array, g: Array) -> Any:
    return weight.reference(dW, V, g)[0], (dW * V).sum(axis=1)


# Nine digits, at any scale. With an eps of 0, any other small constant shows.


def rows_without_eps(draw: Draw, *groups: int) -> Iterator[Case]:
    m, n = draw.pick((2, 6), (3, 8))
    yield Case(draw.normal(m, n), draw.normal(m, n), gammas(draw, n), *groups, eps=0.0)


batch.stays_exact(
    lambda draw: [Case(*batch_of(draw, 4, 3), True, eps=0.0)],
    any_size=["X running_mean running_var"],
)
fold.stays_exact(
    lambda draw: [Case(*pair(draw, 3, 2), eps=0.0)], any_size=["gamma beta"], tiny=["running_var"]
)
rms.stays_exact(rows_without_eps, any_size=["X", "dout"])
layer.stays_exact(rows_without_eps, any_size=["X", "dout"])
group.stays_exact(lambda draw: rows_without_eps(draw, 2), any_size=["X", "dout"])
weight.stays_exact(lambda draw: [Case(*matrices(draw)[0])], any_size=["V", "dW", "g"])
