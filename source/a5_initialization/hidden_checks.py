"""What the initialization exercises must do, and the mistakes that students are known to make."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise
from typing import Any

import numpy as np

from goodfit_teach.spec import AGAIN, ARGUMENT, LIBRARIES, RESULT, Case, Draw, Exercise, Formula

Array = np.ndarray
Layers = list[np.ndarray]
Rng = np.random.Generator
Pair = tuple[Any, Any]
WEIGHTS, BIASES = RESULT[0], RESULT[1]
SIGMAS = 7.1  # a right answer strays further less than once in 1e10 measurements

# Zeros

init_zeros = Exercise(
    "init_zeros", lecture="09_initialization.ipynb#Zeros-and-symmetry", forbids=LIBRARIES
)


def small_sizes(draw: Draw) -> list[list[int]]:
    return draw.pick([[4, 3, 2], [3, 1], [2, 5, 5, 1, 3]], [[5, 7, 3], [1, 4], [6, 2, 2, 5, 3, 1]])


def joined(arrays: Any) -> Any:
    return Formula("concatenate", [arrays], {"axis": None})


def are_floats(arrays: Any) -> Any:
    """Gradient descent cannot move an integer."""
    return np.logical_not(np.can_cast(np.result_type(joined(arrays)), "int64", "same_kind"))


@init_zeros.holds("A zero matrix of shape (n_out, n_in) for each layer", points=1)
def zero_weights(draw: Draw) -> Iterator[Case]:
    for sizes in small_sizes(draw):
        case = Case(sizes).expect("the list of weights", WEIGHTS, atol=0)
        yield case.expect("whether the weights are floats", are_floats(WEIGHTS))


@init_zeros.holds("A zero vector of shape (n_out,) for each layer", points=1)
def zero_biases(draw: Draw) -> Iterator[Case]:
    for sizes in small_sizes(draw):
        case = Case(sizes).expect("the list of biases", BIASES, atol=0)
        case.expect("whether the biases are floats", are_floats(BIASES))
        yield case.expect("the number of things returned", RESULT.length())


TRANSPOSED = "Your matrices are (n_in, n_out). In this course each unit has a row."
COLUMNS = "Your biases are columns, of shape (n_out, 1). Examples are rows here, so b is a vector."


@init_zeros.mistake(TRANSPOSED)
def zeros_transposed(sizes: list[int]) -> Pair:
    weights, biases = init_zeros.reference(sizes)
    return [W.T for W in weights], biases


@init_zeros.mistake(COLUMNS)
def zeros_with_columns(sizes: list[int]) -> Pair:
    weights, biases = init_zeros.reference(sizes)
    return weights, [b[:, None] for b in biases]


@init_zeros.mistake("You make a bias for each input of a layer. There is one for each unit.")
def a_bias_an_input(sizes: list[int]) -> Pair:
    return init_zeros.reference(sizes)[0], [np.zeros(n) for n in sizes[:-1]]


@init_zeros.mistake("The last layer is missing. Does your loop stop one short?")
def one_layer_short(sizes: list[int]) -> Pair:
    return init_zeros.reference(sizes[:-1])


@init_zeros.mistake("There is an extra layer in front. The first entry of sizes is the input.")
def input_as_a_layer(sizes: list[int]) -> Pair:
    return init_zeros.reference([sizes[-1], *sizes])


@init_zeros.mistake("np.zeros takes the shape as one tuple. It read your second number as a type.")
def shape_not_a_tuple(sizes: list[int]) -> Pair:
    return [np.zeros(n_out, n_in) for n_in, n_out in pairwise(sizes)], []


# The three random schemes, which are judged alike

init_normal = Exercise(
    "init_normal", lecture="09_initialization.ipynb#Too-large-and-too-small", forbids=LIBRARIES
)
init_he = Exercise("init_he", lecture="09_initialization.ipynb#He", forbids=LIBRARIES)
init_xavier = Exercise("init_xavier", lecture="09_initialization.ipynb#Xavier", forbids=LIBRARIES)
VARIANCES: dict[str, Callable[..., float]] = {
    "init_normal": lambda n_in, n_out, scale: scale**2,
    "init_he": lambda n_in, n_out: 2 / n_in,
    "init_xavier": lambda n_in, n_out: 2 / (n_in + n_out),
}


def call(name: str, draw: Draw, sizes: list[int], scale: float) -> Case:
    given = [draw.uniform(scale, 1.5 * scale)] if name == "init_normal" else []
    return Case(sizes, *given, draw.generator())


def wide(name: str, draw: Draw) -> Case:
    """Far from square, since a square layer cannot tell n_in from n_out."""
    return call(name, draw, draw.pick([400, 100, 560], [96, 420, 150]), 0.02)


def shaped(name: str, draw: Draw) -> Iterator[Case]:
    for sizes in small_sizes(draw):
        case = call(name, draw, sizes, 0.2)
        case.expect("the number of things returned", RESULT.length())
        case.expect("the number of weight matrices", WEIGHTS.length())
        case.expect("the number of bias vectors", BIASES.length())
        for k in range(len(sizes) - 1):
            case.expect(f"the shape of weights[{k}]", np.shape(WEIGHTS[k]))
            case.expect(f"the shape of biases[{k}]", np.shape(BIASES[k]))
        floats = are_floats(WEIGHTS) & are_floats(BIASES)
        case.expect("whether the arrays hold floats", floats)
        yield case.expect("whether any bias is not 0", np.any(joined(BIASES)))


def normal(name: str, draw: Draw) -> Iterator[Case]:
    case = wide(name, draw)
    for k in range(2):
        W = WEIGHTS[k]
        power = np.vdot(W, W) / np.size(W)
        what = f"the mean of weights[{k}], as a share of their typical size"
        case.expect(what, np.mean(W) / np.sqrt(power), 0, atol=0.035)
        what = f"the kurtosis of weights[{k}] (3 if normal, 1.8 if uniform)"
        case.expect(what, np.var(np.square(W)) / power**2 + 1, 3, atol=0.2)
        # Of 40,000 draws about 27 lie this far out. Even in float32, few are of the same size.
        sizes = np.sort(np.abs(W), axis=None)
        whole = (sizes[-1] > 3.4 * np.sqrt(power)) & (sizes[-1] > sizes[-3])
        whole = whole & (np.mean(np.diff(sizes) == 0) < 0.02)
        case.expect(f"whether weights[{k}] is free of clipping and rounding", whole, True)
    # Chance leaves the mean or the mean square this near its target once in 1e10 tries.
    W, (widths, *scale, _) = WEIGHTS[0], case.args
    unit = W / np.sqrt(VARIANCES[name](*widths[:2], *scale))
    chance = (np.abs(np.mean(unit)) > 2e-13) & (np.abs(np.mean(np.square(unit)) - 1) > 2e-13)
    case.expect("whether the draws keep the mean and spread that chance gave them", chance, True)
    # Corners are sample enough: a repeated row, column or seed gives a correlation of 1.
    block, first, second = WEIGHTS[0][:40, :40], WEIGHTS[0][0, :90], WEIGHTS[1][0, :90]
    for what, a, b, atol in [
        ("neighbouring rows", block[1:], block[:-1], 0.2),
        ("neighbouring columns", block[:, 1:], block[:, :-1], 0.2),
        ("two layers", first, second, 0.7),
    ]:
        correlation = np.corrcoef(np.ravel(a), np.ravel(b))[0, 1]
        case.expect(f"the correlation of {what}", correlation, 0, atol=atol)
    yield case
    repeats = np.mean(np.equal(WEIGHTS[0], AGAIN[0][0]))
    yield call(name, draw, [6, 5], 0.2).at_most(
        "the share that a second call repeats", repeats, 0.5
    )
    twins = np.mean(np.equal(WEIGHTS[0], WEIGHTS[1]))
    yield call(name, draw, [5, 5, 5], 0.2).at_most(
        "the share that two layers of one shape have in common", twins, 0.5
    )


def spread(name: str, draw: Draw) -> Iterator[Case]:
    deep = draw.pick([3, 800, 4, 600, 5], [900, 3, 1200, 2, 1500])
    tiny = [call(name, draw, [60, 70], 1e-24)] if name == "init_normal" else []
    for case in wide(name, draw), call(name, draw, deep, 4), *tiny:
        sizes, *scale, _ = case.args
        for k, (n_in, n_out) in enumerate(pairwise(sizes)):
            case.expect(
                f"the mean square of weights[{k}]",
                np.vdot(WEIGHTS[k], WEIGHTS[k]) / np.size(WEIGHTS[k]),
                VARIANCES[name](n_in, n_out, *scale),
                atol=0,
                rtol=SIGMAS * np.sqrt(2 / (n_in * n_out)),
            )
        yield case
    if name == "init_xavier":  # only where both widths are small does an error of 1 in them show
        case, weights = call(name, draw, [1, 2] * 250 + [1], 1), joined(WEIGHTS)
        what = "the mean square of the weights, in layers of one and two units"
        # Layers that share their draws are too small a sample. The property before judges them.
        power = np.where(np.allclose(WEIGHTS[0], WEIGHTS[2]), 2 / 3, np.mean(np.square(weights)))
        yield case.expect(what, power, 2 / 3, atol=0, rtol=SIGMAS * np.sqrt(2 / 1000))


def drawn(sizes: list[int], weights: Callable[[int, int], Array]) -> Pair:
    return [weights(*pair) for pair in pairwise(sizes)], [np.zeros(n) for n in sizes[1:]]


def with_std(sizes: list[int], rng: Rng, std: Callable[[int, int], float]) -> Pair:
    return drawn(sizes, lambda n_in, n_out: rng.normal(0, std(n_in, n_out), (n_out, n_in)))


def add_common_mistakes(exercise: Exercise) -> None:
    def with_unit(args: tuple[Any, ...], unit: Callable[[tuple[int, int]], Array]) -> Pair:
        sizes, *scale, _ = args
        variance = VARIANCES[exercise.function]
        return drawn(sizes, lambda i, o: unit((o, i)) * np.sqrt(variance(i, o, *scale)))

    @exercise.mistake(
        "All your weights are positive: did you draw them uniformly from 0 to 1? "
        "They should be normal, and centred on 0."
    )
    def uniform_from_zero(*args: Any) -> Pair:
        return with_unit(args, args[-1].random)

    @exercise.mistake("The variance is right, but the weights are uniform. They should be normal.")
    def uniform_with_that_variance(*args: Any) -> Pair:
        return with_unit(args, partial(args[-1].uniform, -(3**0.5), 3**0.5))

    @exercise.mistake("Every call gives the same weights. Set no seed: draw from the given rng.")
    def reseeded(*args: Any) -> Pair:
        return with_unit(args, np.random.default_rng(3).standard_normal)

    @exercise.mistake("Layers of one shape get the same weights. Draw anew for each layer.")
    def one_draw_for_each_shape(*args: Any) -> Pair:
        return with_unit(args, cache(args[-1].standard_normal))

    @exercise.mistake("The biases are not 0. Random weights are enough to break the symmetry.")
    def random_biases(*args: Any) -> Pair:
        weights, biases = exercise.reference(*args)
        return weights, [args[-1].normal(size=len(b)) for b in biases]

    @exercise.mistake(TRANSPOSED)
    def transposed(*args: Any) -> Pair:
        weights, biases = exercise.reference(*args)
        return [W.T for W in weights], biases

    @exercise.mistake(COLUMNS)
    def biases_as_columns(*args: Any) -> Pair:
        weights, biases = exercise.reference(*args)
        return weights, [b[:, None] for b in biases]


for each in init_normal, init_he, init_xavier:
    each.holds("The shapes are right, and the biases are 0", 2)(partial(shaped, each.function))
    each.holds("Weights are normal, centred and independent", 3)(partial(normal, each.function))
    each.holds("Every layer's weights have the right spread", 5)(partial(spread, each.function))
    add_common_mistakes(each)


@init_normal.mistake("You treat scale as a variance. It is the standard deviation itself.")
def scale_as_variance(sizes: list[int], scale: float, rng: Rng) -> Pair:
    return with_std(sizes, rng, lambda n_in, n_out: np.sqrt(scale))


@init_normal.mistake("You square the scale. NumPy asks for a standard deviation, not a variance.")
def scale_squared(sizes: list[int], scale: float, rng: Rng) -> Pair:
    return with_std(sizes, rng, lambda n_in, n_out: scale**2)


@init_normal.mistake("The standard deviation is 1, whatever scale is.")
def scale_ignored(sizes: list[int], scale: float, rng: Rng) -> Pair:
    return with_std(sizes, rng, lambda n_in, n_out: 1)


@init_normal.mistake("The spread depends on the layer's width. Here it is scale in every layer.")
def scale_over_width(sizes: list[int], scale: float, rng: Rng) -> Pair:
    return with_std(sizes, rng, lambda n_in, n_out: scale / np.sqrt(n_in))


@init_he.mistake("You use 2 / n_in as the standard deviation. It is the variance.")
def he_without_root(sizes: list[int], rng: Rng) -> Pair:
    return with_std(sizes, rng, lambda n_in, n_out: 2 / n_in)


@init_he.mistake("The variance follows the number of units. It should follow that of the inputs.")
def fan_out(sizes: list[int], rng: Rng) -> Pair:
    return with_std(sizes, rng, lambda n_in, n_out: np.sqrt(2 / n_out))


@init_he.mistake("The variance is 1 / n_in, LeCun's. A ReLU loses half, which He makes up for.")
def he_without_two(sizes: list[int], rng: Rng) -> Pair:
    return with_std(sizes, rng, lambda n_in, n_out: np.sqrt(1 / n_in))


@init_he.mistake("The variance is twice too large. Is the 2 outside your square root?")
def two_outside_the_root(sizes: list[int], rng: Rng) -> Pair:
    return with_std(sizes, rng, lambda n_in, n_out: 2 / np.sqrt(n_in))


@init_he.mistake("Every layer is scaled for the network's inputs. Each has its own n_in.")
def first_width_throughout(sizes: list[int], rng: Rng) -> Pair:
    return with_std(sizes, rng, lambda n_in, n_out: np.sqrt(2 / sizes[0]))


@init_he.mistake("Wider layers get larger weights. They add up more terms, so need smaller ones.")
def upside_down(sizes: list[int], rng: Rng) -> Pair:
    return with_std(sizes, rng, lambda n_in, n_out: np.sqrt(n_in / 2))


@init_xavier.mistake("You use the formula as the standard deviation. It is the variance.")
def xavier_without_root(sizes: list[int], rng: Rng) -> Pair:
    return with_std(sizes, rng, lambda n_in, n_out: 2 / (n_in + n_out))


@init_xavier.mistake("The variance is 1 / n_in, which some call Xavier too. Ours uses both widths.")
def lecun(sizes: list[int], rng: Rng) -> Pair:
    return with_std(sizes, rng, lambda n_in, n_out: np.sqrt(1 / n_in))


@init_xavier.mistake("The variance is 3 times too large. The 6 belongs to a uniform bound.")
def uniform_bound(sizes: list[int], rng: Rng) -> Pair:
    return with_std(sizes, rng, lambda n_in, n_out: np.sqrt(6 / (n_in + n_out)))


@init_xavier.mistake("The variance is half what it should be: it is 1 over the mean of the widths.")
def xavier_without_two(sizes: list[int], rng: Rng) -> Pair:
    return with_std(sizes, rng, lambda n_in, n_out: np.sqrt(1 / (n_in + n_out)))


@init_xavier.mistake("The weights are huge. Python reads 2 / a + b as (2 / a) + b.")
def missing_brackets(sizes: list[int], rng: Rng) -> Pair:
    return with_std(sizes, rng, lambda n_in, n_out: np.sqrt(2 / n_in + n_out))


# Measuring and mending a whole network

second_moments = Exercise(
    "second_moments", lecture="09_initialization.ipynb#Watching-the-layers", forbids=LIBRARIES
)
calibrate = Exercise(
    "calibrate", lecture="09_initialization.ipynb#Keeping-the-variance", forbids=LIBRARIES
)


def relu(Z: Array) -> Array:
    return Z * (Z > 0)


def signals(X: Array, weights: Layers, biases: Any, g: Callable[..., Array] = relu) -> Layers:
    Zs = []
    for W, b in zip(weights, biases, strict=True):
        Zs.append(X @ W.T + b)
        X = g(Zs[-1])
    return Zs


def networks(draw: Draw, biased: bool) -> Iterator[tuple[Array, Layers, Layers]]:
    """Every layer has units on and off, and a mean that is not 0."""
    public = [(2, [2, 3, 2]), (3, [2, 2]), (4, [3] * 5)]
    for m, sizes in draw.pick(public, [(6, [3, 5, 4]), (5, [4, 1]), (7, [4] * 7)]):
        while True:
            X = draw.normal(m, sizes[0])
            weights = [draw.normal(n_out, n_in) for n_in, n_out in pairwise(sizes)]
            biases = [draw.normal(n) * biased for n in sizes[1:]]
            Zs = signals(X, weights, biases)
            if all(np.mean(Z > 0) > 0.3 and Z.min() < -0.1 and abs(Z.mean()) > 0.05 for Z in Zs):
                break
        yield X, weights, biases


@second_moments.holds("The first layer's second moment is right", points=1)
def first_moment(draw: Draw) -> Iterator[Case]:
    for network in networks(draw, biased=True):
        yield Case(*network).expect("the first number", RESULT[0])


@second_moments.holds("Every layer's is right", points=3)
def all_moments(draw: Draw) -> Iterator[Case]:
    for network in networks(draw, biased=True):
        yield Case(*network)
    X, weights, biases = next(networks(draw, biased=False))
    yield Case(X * 1e-9, weights, biases).expect(atol=0)  # a signal that has all but vanished


@second_moments.mistake("That is the variance, which subtracts the mean. A second moment does not.")
def variance(*network: Any) -> list[float]:
    return [Z.var() for Z in signals(*network)]


@second_moments.mistake("You measure after the ReLU. Measure Z, before it.")
def after_the_relu(*network: Any) -> list[float]:
    return [np.mean(relu(Z) ** 2) for Z in signals(*network)]


@second_moments.mistake("Each layer receives the previous Z itself. It should pass a ReLU first.")
def no_relu(*network: Any) -> list[float]:
    return [np.mean(Z**2) for Z in signals(*network, np.array)]


@second_moments.mistake("The biases are never added.")
def no_biases(X: Array, weights: Layers, biases: Layers) -> list[float]:
    return second_moments.reference(X, weights, [0 * b for b in biases])


@second_moments.mistake("You square the mean. Square each entry, and then take the mean.")
def square_of_the_mean(*network: Any) -> list[float]:
    return [Z.mean() ** 2 for Z in signals(*network)]


@second_moments.mistake(
    "You add over a layer's units. Take the mean over units and examples alike."
)
def summed_over_units(*network: Any) -> list[float]:
    return [np.sum(Z**2) / len(Z) for Z in signals(*network)]


@calibrate.holds("The first layer gets a second moment of 1", points=1)
def first_matrix(draw: Draw) -> Iterator[Case]:
    for X, weights, _ in networks(draw, biased=False):
        yield Case(X, weights).expect("the first matrix", RESULT[0], rtol=1e-5)


@calibrate.holds("So does every later layer of the new network", points=2)
def all_matrices(draw: Draw) -> Iterator[Case]:
    for X, weights, _ in networks(draw, biased=False):
        yield Case(X, weights).expect(rtol=1e-5)
    X, weights, _ = next(networks(draw, biased=False))
    yield Case(X, [W * 1e-8 for W in weights]).expect(rtol=1e-2)  # a signal in need of rescue


def divided(
    X: Array, weights: Layers, size: Callable[[Array], Any], g: Callable[..., Array] = relu
) -> Layers:
    new = []
    for W in weights:
        new.append(W / size(X @ W.T))
        X = g(X @ new[-1].T)
    return new


@calibrate.mistake(
    "Later layers are measured on what the old network sent them. "
    "Once a layer is rescaled, the next one receives something else."
)
def measured_once(X: Array, weights: Layers) -> Layers:
    Zs = signals(X, weights, [0] * len(weights))
    return [W / np.sqrt(np.mean(Z**2)) for W, Z in zip(weights, Zs, strict=True)]


@calibrate.mistake("You divide by the second moment. Doubling W makes that four times as large.")
def no_root(X: Array, weights: Layers) -> Layers:
    return divided(X, weights, lambda Z: np.mean(Z**2))


@calibrate.mistake("You set the variance to 1. The second moment includes the squared mean too.")
def unit_variance(X: Array, weights: Layers) -> Layers:
    return divided(X, weights, np.std)


@calibrate.mistake("You set the second moment to 1 after the ReLU. It is Z's that should be 1.")
def unit_activations(X: Array, weights: Layers) -> Layers:
    return divided(X, weights, lambda Z: np.sqrt(np.mean(relu(Z) ** 2)))


@calibrate.mistake("Later layers are measured with no ReLU between them.")
def linear_network(X: Array, weights: Layers) -> Layers:
    return divided(X, weights, lambda Z: np.sqrt(np.mean(Z**2)), np.array)


@calibrate.mistake("The values are right, but you overwrite the caller's matrices. Make new ones.")
def in_place(X: Array, weights: Layers) -> Layers:
    for W, new in zip(weights, calibrate.reference(X, weights), strict=True):
        W[:] = new
    return weights


@calibrate.mistake("A small constant in your division outweighs a signal that has nearly vanished.")
def guarded(X: Array, weights: Layers) -> Layers:
    return divided(X, weights, lambda Z: np.sqrt(np.mean(Z**2)) + 1e-8)


@calibrate.mistake("A small constant under your root outweighs a signal that has nearly vanished.")
def guarded_under_the_root(X: Array, weights: Layers) -> Layers:
    return divided(X, weights, lambda Z: np.sqrt(np.mean(Z**2) + 1e-12))


# A variance for any activation

steady_variance = Exercise(
    "steady_variance",
    lecture="09_initialization.ipynb#Keeping-the-variance",
    must_vary=False,
    forbids=LIBRARIES,
)
Activation = Callable[[Array], Array]


def steady(draw: Draw, activation: Any, q: float) -> Case:
    """With 500,000 draws, 3% is over 7 standard errors for each activation used here."""
    n_in = draw.pick(10, draw.integer(3, 9))
    return Case(activation, n_in, q, draw.generator()).expect(atol=0, rtol=0.03)


@steady_variance.holds("Is right for a second moment of 1", points=1)
def at_one(draw: Draw) -> Iterator[Case]:
    yield steady(draw, np.maximum(ARGUMENT, draw.pick(0, 0.1) * ARGUMENT), 1.0)
    yield steady(draw, 1 / (1 + np.exp(-draw.pick(1, 1.5) * ARGUMENT)), 1.0)
    for slope in 0.01, 0.02, 0.05:  # too small a sample can be lucky once or twice
        yield steady(draw, np.maximum(ARGUMENT, slope * ARGUMENT), 1.0)


@steady_variance.holds("Is right for other second moments, large and tiny", points=1)
def at_others(draw: Draw) -> Iterator[Case]:
    yield steady(draw, np.tanh(ARGUMENT), draw.uniform(4, 6))
    yield steady(draw, ARGUMENT / (1 + np.exp(-ARGUMENT)), draw.pick(1e-10, 1.05e-10))
    yield steady(draw, np.where(ARGUMENT > 0, ARGUMENT, np.tanh(ARGUMENT)), draw.uniform(3e3, 4e3))


def normal_values(q: float) -> Array:
    """A stand-in for a large normal sample, so that a mistake gives the same value each time."""
    grid = np.linspace(-5, 5, 401)
    below = np.cumsum(density := np.exp(-(grid**2) / 2)) - density / 2
    return np.sqrt(q) * np.interp(np.arange(0.5, 4000) / 4000, below / density.sum(), grid)


@steady_variance.mistake("That is the weights' standard deviation. Return their variance.")
def returns_the_std(g: Activation, n_in: int, q: float, rng: Rng) -> float:
    return np.sqrt(steady_variance.reference(g, n_in, q, rng))


@steady_variance.mistake(
    "You use the variance of the activations. Their mean reaches the next layer too."
)
def centred_activations(g: Activation, n_in: int, q: float, rng: Rng) -> float:
    return q / (n_in * np.var(g(normal_values(q))))


@steady_variance.mistake("Your z has a standard deviation of q. It is its mean square that is q.")
def q_as_the_std(g: Activation, n_in: int, q: float, rng: Rng) -> float:
    return steady_variance.reference(g, n_in, q**2, rng) / q


@steady_variance.mistake(
    "Your result is the same for every q. An activation may treat large and small z differently."
)
def q_ignored(g: Activation, n_in: int, q: float, rng: Rng) -> float:
    return steady_variance.reference(g, n_in, 1, rng)


@steady_variance.mistake("Your weights give the next layer a second moment of 1. It should be q.")
def aims_at_one(g: Activation, n_in: int, q: float, rng: Rng) -> float:
    return steady_variance.reference(g, n_in, q, rng) / q


@steady_variance.mistake("The result is n_in times too large. A unit adds up n_in terms.")
def fan_in_ignored(g: Activation, n_in: int, q: float, rng: Rng) -> float:
    return steady_variance.reference(g, 1, q, rng)


@steady_variance.mistake("A small constant in your division outweighs a tiny second moment.")
def padded_moment(g: Activation, n_in: int, q: float, rng: Rng) -> float:
    return q / (n_in * (np.mean(g(normal_values(q)) ** 2) + 1e-8))


# Orthogonal weights

orthogonal_matrix = Exercise(
    "orthogonal_matrix",
    lecture="09_initialization.ipynb#How-much-a-layer-stretches",
    forbids=LIBRARIES,
)


def matrices(draw: Draw) -> Iterator[Case]:
    public = [(2, 4), (5, 3), (3, 3), (1, 3), (2, 1), (1, 1)]
    shapes = draw.pick(public, [(3, 7), (9, 4), (6, 6), (1, 5), (4, 1), (1, 1)])
    for shape, scale in zip(shapes, [1, 0.1, 1e12, 1e-24, 1, 1], strict=True):
        case = Case(*shape, scale * draw.uniform(0.3, 0.8), draw.generator())
        yield case.expect("the shape", np.shape(RESULT))


@orthogonal_matrix.holds("The rows, or the columns, are orthogonal and of one length", points=3)
def perpendicular(draw: Draw) -> Iterator[Case]:
    for case in matrices(draw):
        n_out, n_in = case.args[:2]
        kind, vectors = ("rows", RESULT) if n_out <= n_in else ("columns", np.transpose(RESULT))
        products = np.inner(vectors, vectors)
        even = np.allclose(products / products[0, 0], np.eye(min(n_out, n_in)), atol=1e-5)
        yield case.expect(f"whether the {kind} are orthogonal and equally long", even, True)


@orthogonal_matrix.holds("The mean square is the given variance", points=3)
def scaled(draw: Draw) -> Iterator[Case]:
    for case in matrices(draw):
        power = np.mean(np.square(RESULT))
        yield case.expect("the mean square", power, case.args[2], atol=0, rtol=1e-5)


@orthogonal_matrix.holds("Each call gives a new matrix, of both signs and with no zeros", points=1)
def dense_and_new(draw: Draw) -> Iterator[Case]:
    case = Case(*draw.pick((6, 8), (9, 7)), 0.5, draw.generator())
    case.expect("whether no entry is 0", np.all(RESULT), True)
    yield case.expect("whether a second call repeats it", np.allclose(RESULT, AGAIN), False)
    balanced = np.abs(np.mean(np.sign(RESULT))) < SIGMAS / np.sqrt(400)
    kurtosis = np.mean(np.power(RESULT, 4)) / np.mean(np.square(RESULT)) ** 2
    case = Case(1, 400, 0.5, draw.generator())
    case.expect("whether one long row looks like normal draws", kurtosis > 2, True)
    yield case.expect("whether both signs are common", balanced, True)


def unit_vectors(n_out: int, n_in: int, rng: Rng) -> Array:
    return orthogonal_matrix.reference(n_out, n_in, 1 / max(n_out, n_in), rng)


@orthogonal_matrix.mistake("Your vectors have length 1, whatever the variance is. Scale them.")
def left_at_length_one(n_out: int, n_in: int, variance: float, rng: Rng) -> Array:
    return unit_vectors(n_out, n_in, rng)


@orthogonal_matrix.mistake(
    "Each vector's squares add up to the variance. It is their mean that should equal it."
)
def variance_as_squared_length(n_out: int, n_in: int, variance: float, rng: Rng) -> Array:
    return unit_vectors(n_out, n_in, rng) * np.sqrt(variance)


@orthogonal_matrix.mistake(
    "The scale is right only if the rows are orthogonal. How many entries has a column?"
)
def scaled_for_rows(n_out: int, n_in: int, variance: float, rng: Rng) -> Array:
    return unit_vectors(n_out, n_in, rng) * np.sqrt(n_in * variance)


@orthogonal_matrix.mistake(
    "A wide matrix comes out square. QR makes no more columns than there are rows."
)
def qr_of_a_wide_matrix(n_out: int, n_in: int, variance: float, rng: Rng) -> Array:
    return orthogonal_matrix.reference(n_out, min(n_out, n_in), variance, rng)


@orthogonal_matrix.mistake("The scale is right, but your vectors are not orthogonal.")
def only_rescaled(n_out: int, n_in: int, variance: float, rng: Rng) -> Array:
    W = rng.normal(size=(n_out, n_in))
    return W * np.sqrt(variance / np.mean(W**2))


@orthogonal_matrix.mistake(
    "Your matrix has zeros and never changes, like the identity. Start from normal draws."
)
def identity(n_out: int, n_in: int, variance: float, rng: Rng) -> Array:
    return np.eye(n_out, n_in) * np.sqrt(max(n_out, n_in) * variance)


# The last layer's bias

output_bias = Exercise(
    "output_bias", lecture="09_initialization.ipynb#Zeros-and-symmetry", forbids=LIBRARIES
)


def labels(draw: Draw, *counts: int) -> Array:
    """A count of 0 stays 0 among the hidden labels, and the others grow."""
    factor = draw.pick(1, draw.integer(2, 9))
    return draw.rng.permutation(np.repeat(np.arange(len(counts)), np.multiply(counts, factor)))


@output_bias.holds("Gives a softmax the smoothed frequencies, and adds up to 0", points=2)
def for_a_softmax(draw: Draw) -> Iterator[Case]:
    yield Case(labels(draw, 1, 4, 2), 3)
    yield Case(labels(draw, 5, 1), 2)
    yield Case(labels(draw, 600, 1, 3, 9), 4)  # so rare a class that a padded logarithm shows


@output_bias.holds("Allows for classes that are missing from y", points=1)
def with_missing_classes(draw: Draw) -> Iterator[Case]:
    yield Case(labels(draw, 3, 0, 1, 0), 4)
    yield Case(labels(draw, 0, 2, 0, 0, 0), 5)
    yield Case(labels(draw, 3, 1), 3)
    yield Case(labels(draw, 0, 2), 2)


@output_bias.holds("Gives a sigmoid the smoothed frequency of label 1", points=2)
def for_a_sigmoid(draw: Draw) -> Iterator[Case]:
    for counts in (4, 1), (2, 7), (3, 0), (0, 2):
        yield Case(labels(draw, *counts), 1)


def smoothed(y: Array, outputs: int, added: float = 1) -> Array:
    counts = np.bincount(y, minlength=max(outputs, 2)) + added
    return counts / counts.sum()


def as_bias(logits: Array, outputs: int) -> Array:
    return np.diff(logits) if outputs == 1 else logits - logits.mean()


@output_bias.mistake("Your softmax gives the right probabilities, but the biases must add up to 0.")
def not_centred(y: Array, outputs: int) -> Array:
    return np.log(smoothed(y, outputs)) if outputs > 1 else output_bias.reference(y, 1)


@output_bias.mistake("You use the counts as they are. Add 1 to each, as the formula for p does.")
def not_smoothed(y: Array, outputs: int) -> Array:
    return as_bias(np.log(smoothed(y, outputs, added=0)), outputs)


@output_bias.mistake("The classes after the largest label in y are missing from your result.")
def classes_from_the_labels(y: Array, outputs: int) -> Array:
    return output_bias.reference(y, y.max() + 1 if outputs > 1 else 1)


@output_bias.mistake("For one output you return log p. The sigmoid of log p is not p.")
def log_for_the_sigmoid(y: Array, outputs: int) -> Array:
    return output_bias.reference(y, outputs) if outputs > 1 else np.log(smoothed(y, 1)[1:])


@output_bias.mistake("Your sigmoid gives the probability of label 0. It should give that of 1.")
def odds_of_zero(y: Array, outputs: int) -> Array:
    return output_bias.reference(y if outputs > 1 else 1 - y, outputs)


@output_bias.mistake("You use the log of the odds for a softmax too. That inverts only a sigmoid.")
def odds_for_the_softmax(y: Array, outputs: int) -> Array:
    p = smoothed(y, outputs)
    return as_bias(np.log(p / (1 - p) if outputs > 1 else p), outputs)


# Nine digits, at any scale


def rare_label(draw: Draw) -> Iterator[Case]:
    yield Case(labels(draw, 2000, 0), 1)


second_moments.stays_exact(first_moment, any_size=["X biases"])
calibrate.stays_exact(first_matrix, any_size=["X"])
output_bias.stays_exact(rare_label)
