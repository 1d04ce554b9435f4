"""What the dropout exercises must do, and the mistakes that students are known to make."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from goodfit.network import softmax
from goodfit_teach.spec import AGAIN, EARLIER, EXACT, LIBRARIES, RESULT, Case, Draw, Exercise

Array = np.ndarray
Rng = np.random.Generator
Pair = tuple[Any, Any]

# One layer, forward

dropout_forward = Exercise(
    "dropout_forward", lecture="06_dropout.ipynb#The-forward-pass", forbids=LIBRARIES
)
OUT, MASK = RESULT[0], RESULT[1]
RARE = 0.002


def layer(draw: Draw) -> tuple[Array, float, float]:
    """At least 10,000 activations, of both signs and zero, with a low and a high keep_prob.

    Near 0.5 swapped probabilities would pass, and near 0.8 a normal distribution.
    """
    values = [0, *(sign * draw.uniform(1, 2) for sign in (1, -1, 1, 1, -1, 1))]
    A = np.resize(values, draw.pick((100, 125), (120, 103)))
    return A, draw.pick(0.3, draw.uniform(0.29, 0.35)), draw.pick(0.9, draw.uniform(0.89, 0.92))


def kept_in(A: Array) -> Any:
    return np.broadcast_to(MASK, A.shape) != 0


@dropout_forward.holds("The mask holds 0 and 1, and keeps a share keep_prob", points=3)
def keeps_its_share(draw: Draw) -> Iterator[Case]:
    A, low, high = layer(draw)
    kept = kept_in(A)
    # One row or column of draws, repeated, is too small a sample. The next property judges it.
    repeated = np.all(kept == kept[:1]) ^ np.all(kept == kept[:, :1])
    for p, options in [(low, {}), (high, {"training": True})]:
        case = Case(A, p, draw.generator(), **options)
        case.expect("the share of units kept", np.where(repeated, p, np.mean(kept)), p, atol=0.035)
        case.expect("the number of things returned", RESULT.length())
        case.expect("the mask's shape", np.shape(MASK))
        yield case.expect("whether the mask holds only 0 and 1", np.all(np.equal(MASK, MASK != 0)))
    # A bias of one point is lost in the noise above. Here chance keeps about 25, and never 75.
    rare = np.where(repeated, 0, np.mean(kept)) < 0.006
    what = "whether a keep_prob of 0.002 keeps under 0.6% of the units"
    yield Case(A, RARE, draw.generator()).expect(what, rare, True)
    case = Case(A[:40, :25].copy(), 1.0, draw.generator())
    yield case.expect("whether keep_prob 1 keeps every unit", np.all(MASK == 1))


@dropout_forward.holds("Each entry is drawn on its own, afresh at each call", points=1.5)
def draws_independently(draw: Draw) -> Iterator[Case]:
    A, low, high = layer(draw)
    kept, case = kept_in(A), Case(A, low, draw.generator())
    for axis, name in enumerate(["unit", "example"]):
        # Chi-squared over its degrees of freedom, which are at least 99.
        spread = np.var(np.sum(kept, axis=axis)) / (A.shape[axis] * np.var(kept))
        what = f"the variance of the number kept from {name} to {name} (chance alone gives 1)"
        case.at_least(what, spread, 0.3, noise=0.05).at_most(what, spread, 2.5, noise=0.5)
    same = np.mean(np.equal(MASK, AGAIN[1]))
    yield case.at_most("the share of the mask that a second call repeats", same, 0.9, noise=0.02)
    # The first three calls and three more all come within 1 of their share once in 1e9 tries.
    small = A[:40, :40]
    yield Case(small, 0.3, draw.generator()).expect("the mask's shape", np.shape(MASK))
    masks = [EARLIER[0][1], EARLIER[1][1], EARLIER[2][1], EARLIER[-1][1], MASK, AGAIN[1]]
    shares = [low * A.size, high * A.size, RARE * A.size, 480, 480, 480]
    misses = np.abs(np.stack([np.count_nonzero(mask) for mask in masks]) - np.array(shares))
    what = "whether the number of units kept varies by chance, over six calls"
    yield Case(small, 0.3, draw.generator()).expect(what, np.max(misses) >= 1, True)


@dropout_forward.holds("Silences what the mask drops, and scales what it keeps", points=4)
def applies_the_mask(draw: Draw) -> Iterator[Case]:
    A, low, high = layer(draw)
    kept = kept_in(A)
    # Rough figures name the mistake, whatever the draws. The exact comparison decides.
    gain = np.sum(OUT * A, where=kept) / np.sum(A**2 * kept)
    leak = np.sum(OUT * A, where=~kept) / np.maximum(np.sum(A**2 * ~kept), 1)
    case = Case(A, low, draw.generator()).expect("the output's shape", np.shape(OUT))
    case.expect("the factor on kept activations", gain, 1 / low, atol=0.12)
    case.expect("the factor on dropped activations", leak, 0, atol=0.12)
    what = "whether each output is what the returned mask and keep_prob give"
    yield case.expect(what, np.allclose(OUT, kept * A / low))
    yield Case(A, high, draw.generator(), training=True).expect(
        what, np.allclose(OUT, kept * A / high)
    )
    A = A[:40, :25].copy()
    yield Case(A, 1.0, draw.generator()).expect(what, np.allclose(OUT, kept_in(A) * A))


@dropout_forward.holds("Changes nothing outside training", points=1.5)
def rests_at_test_time(draw: Draw) -> Iterator[Case]:
    A, low, _ = layer(draw)
    case = Case(A, low, draw.generator(), training=False)
    case.expect("the output's shape", np.shape(OUT)).expect("the mask's shape", np.shape(MASK))
    case.expect("the share of ones in the mask", np.mean(MASK == 1), atol=0.035)
    case.expect("the factor on the activations", np.sum(OUT * A) / np.sum(A**2), atol=0.12)
    case.expect("whether the output equals A", np.allclose(OUT, A))
    yield case.expect("whether the mask is all ones", np.all(MASK == 1))


@dropout_forward.holds(EXACT, points=1)
def exact_at_any_size(draw: Draw) -> Iterator[Case]:
    A, p = np.resize([1e-24, -1e12, 1], (1, 300)) * draw.uniform(1, 2), draw.uniform(0.3, 0.4)
    case = Case(A, p, draw.generator()).expect("the output's shape", np.shape(OUT))
    exact = np.allclose(OUT, kept_in(A) * A / p, rtol=1e-9, atol=0)
    yield case.expect("whether each output, however small or large, is exact", exact)


def with_mask(A: Array, mask: Array, factor: float, training: bool) -> Pair:
    return (A * mask * factor, mask) if training else (A, np.ones(A.shape))


@dropout_forward.mistake(
    "Your mask keeps about {got:.0%} of the units at keep_prob {keep_prob}: did you draw it from a "
    "normal distribution? Only a uniform number from 0 to 1 is below p with probability p."
)
def normal_draw(A: Array, p: float, rng: Rng, training: bool = True) -> Pair:
    return with_mask(A, rng.standard_normal(A.shape) < p, 1 / p, training)


@dropout_forward.mistake(
    "Your mask keeps about {got:.0%} of the units at keep_prob {keep_prob}, which is the share "
    "that it should drop. Look at the direction of your comparison."
)
def keeps_the_wrong_side(A: Array, p: float, rng: Rng, training: bool = True) -> Pair:
    return with_mask(A, rng.random(A.shape) > p, 1 / p, training)


@dropout_forward.mistake(
    "You treat keep_prob as the chance of dropping, as Keras and PyTorch do with their rate. "
    "Here it is the chance of keeping, both in the mask and in the scale."
)
def drop_rate(A: Array, p: float, rng: Rng, training: bool = True) -> Pair:
    return with_mask(A, rng.random(A.shape) > p, 1 / np.float64(1 - p), training)


@dropout_forward.mistake(
    "Your mask keeps slightly too many units, which shows at a tiny keep_prob. Do you draw whole "
    "percentages? keep_prob may be any number above 0 and up to 1."
)
def whole_percentages(A: Array, p: float, rng: Rng, training: bool = True) -> Pair:
    return with_mask(A, rng.integers(0, 100, A.shape) < 100 * p, 1 / p, training)


@dropout_forward.mistake(
    "Your mask always keeps the same number of units, so its entries depend on one another. "
    "Each needs a draw of its own."
)
def exact_count(A: Array, p: float, rng: Rng, training: bool = True) -> Pair:
    mask = rng.permutation(A.size).reshape(A.shape) < round(p * A.size)
    return with_mask(A, mask, 1 / p, training)


@dropout_forward.mistake("Your mask keeps half of the units, whatever keep_prob is.")
def fair_coin(A: Array, p: float, rng: Rng, training: bool = True) -> Pair:
    return with_mask(A, rng.integers(0, 2, A.shape), 1 / p, training)


@dropout_forward.mistake(
    "Kept activations pass unchanged, so the next layer gets less in training than at test time. "
    "Inverted dropout makes up for the units that are missing."
)
def not_rescaled(A: Array, p: float, rng: Rng, training: bool = True) -> Pair:
    return with_mask(A, rng.random(A.shape) < p, 1, training)


@dropout_forward.mistake(
    "Kept activations shrink by keep_prob. They stand in for the dropped ones, so they must grow."
)
def shrinks(A: Array, p: float, rng: Rng, training: bool = True) -> Pair:
    return with_mask(A, rng.random(A.shape) < p, p, training)


@dropout_forward.mistake(
    "You scale by the chance of dropping. Which share of the signal is left after the mask?"
)
def scales_by_drop_rate(A: Array, p: float, rng: Rng, training: bool = True) -> Pair:
    return with_mask(A, rng.random(A.shape) < p, 1 / np.float64(1 - p), training)


@dropout_forward.mistake(
    "The mask that you return holds other numbers than 0 and 1. Keep the scale out of it, "
    "or the backward pass will apply it twice."
)
def scaled_mask(A: Array, p: float, rng: Rng, training: bool = True) -> Pair:
    return with_mask(A, (rng.random(A.shape) < p) / p, 1, training)


@dropout_forward.mistake("You draw a mask but never apply it: dropped units still get through.")
def mask_unused(A: Array, p: float, rng: Rng, training: bool = True) -> Pair:
    return (A / p, rng.random(A.shape) < p) if training else (A, np.ones(A.shape))


@dropout_forward.mistake(
    "The mask that you return is not the one that you applied. Draw once, and use it for both."
)
def two_masks(A: Array, p: float, rng: Rng, training: bool = True) -> Pair:
    out, _ = with_mask(A, rng.random(A.shape) < p, 1 / p, training)
    return out, with_mask(A, rng.random(A.shape) < p, 1 / p, training)[1]


@dropout_forward.mistake("All examples share one mask. Each row needs draws of its own.")
def one_mask_for_all_examples(A: Array, p: float, rng: Rng, training: bool = True) -> Pair:
    return with_mask(A, np.ones(A.shape) * (rng.random(A.shape[1]) < p), 1 / p, training)


@dropout_forward.mistake("You drop whole examples. Each unit of a row needs a draw of its own.")
def drops_examples(A: Array, p: float, rng: Rng, training: bool = True) -> Pair:
    return with_mask(A, np.ones(A.shape) * (rng.random((len(A), 1)) < p), 1 / p, training)


@dropout_forward.mistake(
    "Every call gives the same mask, so only one thinned network would ever train. "
    "Set no seed inside the function: draw from the rng that you are given."
)
def reseeded(A: Array, p: float, rng: Rng, training: bool = True) -> Pair:
    return with_mask(A, np.random.default_rng(1).random(A.shape) < p, 1 / p, training)


@dropout_forward.mistake("Units are still dropped when training is False.")
def always_training(A: Array, p: float, rng: Rng, training: bool = True) -> Pair:
    return with_mask(A, rng.random(A.shape) < p, 1 / p, True)


@dropout_forward.mistake(
    "You multiply by keep_prob at test time, as the original dropout did. "
    "Inverted dropout has already made that correction in training."
)
def shrinks_at_test_time(A: Array, p: float, rng: Rng, training: bool = True) -> Pair:
    return with_mask(A if training else A * p, rng.random(A.shape) < p, 1 / p, training)


@dropout_forward.mistake("You rescale at test time too, where no unit is missing.")
def grows_at_test_time(A: Array, p: float, rng: Rng, training: bool = True) -> Pair:
    return with_mask(A / p, rng.random(A.shape) < p, 1, training)


@dropout_forward.mistake("Outside training, return a mask too: all ones, in the shape of A.")
def no_mask_at_test_time(A: Array, p: float, rng: Rng, training: bool = True) -> Pair:
    return with_mask(A, rng.random(A.shape) < p, 1 / p, True) if training else (A, None)


# One layer, backward

dropout_backward = Exercise(
    "dropout_backward", lecture="06_dropout.ipynb#The-backward-pass", forbids=LIBRARIES
)


def arriving(draw: Draw) -> Iterator[Case]:
    for shape, low in draw.pick([((2, 3), 0.6), ((4, 4), 0.2)], [((5, 7), 0.7), ((6, 6), 0.25)]):
        dout = draw.normal(*shape)
        dout[0, :2] = np.abs(dout[0, :2]) * [1, -1]
        mask = draw.rng.random(shape) < 0.5
        mask[0, :3] = True, True, False
        yield Case(dout, mask, draw.uniform(low, low + 0.15))


@dropout_backward.holds("The gradient reaches the kept units, and no others", points=1)
def follows_the_mask(draw: Draw) -> Iterator[Case]:
    for case in arriving(draw):
        yield case.expect("the sign of the gradient", np.sign(RESULT))


@dropout_backward.holds("The gradient is scaled as the forward pass was", points=1)
def scales_the_gradient(draw: Draw) -> Iterator[Case]:
    for case in arriving(draw):
        yield case.expect("the gradient of the kept units", RESULT * case.args[1])
    yield Case(draw.normal(1, 3), np.full((1, 3), True), 1.0)


@dropout_backward.mistake(
    "The gradient is masked but not scaled. The forward pass scaled each kept unit, "
    "and the chain rule brings the same factor back."
)
def gradient_not_rescaled(dout: Array, mask: Array, p: float) -> Array:
    return dout * mask


@dropout_backward.mistake(
    "You multiply by keep_prob. The backward pass does not undo the forward pass: "
    "it applies the same factor."
)
def undoes_the_scale(dout: Array, mask: Array, p: float) -> Array:
    return dout * mask * p


@dropout_backward.mistake("You scale by the chance of dropping, and the forward pass did not.")
def gradient_by_drop_rate(dout: Array, mask: Array, p: float) -> Array:
    return dout * mask / (1 - p)


@dropout_backward.mistake("Dropped units get a gradient, though they had no effect on the loss.")
def gradient_not_masked(dout: Array, mask: Array, p: float) -> Array:
    return dout / p


@dropout_backward.mistake("The gradient goes to the dropped units. True in the mask means kept.")
def mask_inverted(dout: Array, mask: Array, p: float) -> Array:
    return dout * (1 - mask) / p


@dropout_backward.mistake(
    "That is the slope of dropout alone. The chain rule multiplies it by the gradient that arrives."
)
def ignores_dout(dout: Array, mask: Array, p: float) -> Array:
    return mask / p


@dropout_backward.mistake(
    "You scale by the share that this mask happens to keep. The forward pass used keep_prob."
)
def observed_share(dout: Array, mask: Array, p: float) -> Array:
    return dout * mask / mask.mean()


# A whole network, forward

network_forward = Exercise(
    "network_forward", lecture="06_dropout.ipynb#Rates-by-layer", forbids=LIBRARIES
)
Z, MASKS = RESULT[0], RESULT[1]


def network(draw: Draw, m: int, sizes: list[int]) -> tuple[Array, list[Array], list[Array]]:
    """(X, weights, biases), with values of both signs in every Z and none on a ReLU's kink."""
    while True:
        weights = [draw.normal(n_out, n_in) for n_in, n_out in pairwise(sizes)]
        weights = [W if W.shape[1] < 3 else W / 2 for W in weights]
        biases = [draw.normal(n) for n in sizes[1:]]
        A = X = draw.normal(m, sizes[0])
        for W, b in zip(weights, biases, strict=True):
            A = A @ W.T + b
            if not 0.3 < np.mean(A > 0) < 0.8 or np.abs(A).min() < 1e-3:
                break
            A = np.maximum(A, 0)
        else:
            return X, weights, biases


def crowd(draw: Draw) -> tuple[Array, list[Array], list[Array], list[float]]:
    """One example 400 times through positive weights, so that only the masks make Z vary."""
    sizes = draw.pick([2, 10, 9, 12, 2], [3, 11, 13, 10, 3])
    weights = [(np.abs(draw.normal(n_out, n_in)) + 1) / n_in for n_in, n_out in pairwise(sizes)]
    biases = [np.abs(draw.normal(n)) / 10 + 0.01 for n in sizes[1:]]
    keep_probs = [draw.uniform(p, p + 0.04) for p in draw.pick((0.4, 0.6, 0.85), (0.85, 0.4, 0.62))]
    return np.ones((400, sizes[0])), weights, biases, keep_probs


def replayed(X: Array, weights: list[Array], biases: list[Array], keep_probs: list[float]) -> Any:
    """The Z that belongs to the masks that the answer returned."""
    for index, p in enumerate(keep_probs):
        X = np.maximum(X @ weights[index].T + biases[index], 0) * (MASKS[index] != 0) / p
    return X @ weights[-1].T + biases[-1]


@network_forward.holds("With every keep_prob at 1, it is the ordinary network", points=2)
def ordinary(draw: Draw) -> Iterator[Case]:
    for m, sizes in draw.pick([(2, [2, 3, 2]), (3, [3] * 4)], [(5, [4, 6, 3]), (4, [4] * 6)]):
        case = Case(*network(draw, m, sizes), [1.0] * (len(sizes) - 2), draw.generator())
        yield case.expect("Z", Z)


@network_forward.holds("Each hidden layer gets a new mask, at its own keep_prob", points=3)
def a_mask_a_layer(draw: Draw) -> Iterator[Case]:
    *model, keep_probs = crowd(draw)
    case = Case(*model, keep_probs, draw.generator()).expect("the number of masks", MASKS.length())
    for index, p in enumerate(keep_probs):
        mask = MASKS[index]
        case.expect(f"the shape of masks[{index}]", np.shape(mask))
        case.expect(f"the share of ones in masks[{index}]", np.mean(mask == 1), p, atol=0.055)
    # The covariance of 3,600 independent pairs has a standard deviation below 0.0042.
    first, second = draw.pick((0, 1), (1, 2))
    one, other = (np.ravel(MASKS[index])[:3600] != 0 for index in (first, second))
    covariance = np.mean(one & other) - np.mean(one) * np.mean(other)
    what = "whether each layer's mask is independent of the one before"
    case.expect(what, np.abs(covariance) < 0.04)
    same = np.mean(np.equal(MASKS[1], AGAIN[1][1]))
    yield case.at_most("the share of masks[1] that a second call repeats", same, 0.9, noise=0.02)
    X, weights, biases = model
    silent = Case(-100 * X, weights, biases, keep_probs, draw.generator())
    what = "the share of ones in masks[0], when the ReLU silences that layer"
    yield silent.expect(what, np.mean(MASKS[0] == 1), keep_probs[0], atol=0.055)
    # Layers that are alike in width and rate. Over 4,000 entries the standard error is 0.008.
    n = draw.pick(10, 11)
    alike = Case(np.ones((400, n)), [np.eye(n)] * 4, [np.ones(n)] * 4, [0.5] * 3, draw.generator())
    for first, second in [(0, 1), (1, 2), (0, 2)]:
        what = f"the share of entries in which masks[{first}] and masks[{second}] agree"
        agree = np.equal(MASKS[first] != 0, MASKS[second] != 0)
        alike.expect(what, np.mean(agree), 0.5, atol=0.06)
    yield alike


@network_forward.holds("Z comes from the thinned network that the masks describe", points=4)
def thinned(draw: Draw) -> Iterator[Case]:
    model = crowd(draw)
    right, case = replayed(*model), Case(*model, draw.generator())
    case.expect("the mean of Z over what the masks give", np.mean(Z) / np.mean(right), 1, rtol=0.1)
    varies = np.std(Z[:, 0]) > 1e-6 * np.std(right[:, 0])
    case.expect("whether copies of one example get different Z", varies)
    case.expect("the share of Z that is exactly 0", np.mean(Z == 0), 0, atol=0.08)
    what = "whether Z is what the returned masks and keep_probs give"
    yield case.expect(what, np.allclose(Z, right, rtol=1e-9, atol=0))
    model = (*network(draw, 30, draw.pick([2, 4, 5, 3], [3, 6, 4, 2])), [1.0, 0.6])
    case = Case(*model, draw.generator(), training=True)
    case.expect("the number of masks", MASKS.length())
    yield case.expect(what, np.allclose(Z, replayed(*model), atol=1e-6))


@network_forward.holds("Drops nothing outside training", points=1)
def whole_at_test_time(draw: Draw) -> Iterator[Case]:
    X, weights, biases, keep_probs = crowd(draw)
    model = X[:20], weights, biases, keep_probs
    case = Case(*model, draw.generator(), training=False)
    case.expect("the number of masks", MASKS.length())
    for index in range(len(keep_probs)):
        case.expect(f"the shape of masks[{index}]", np.shape(MASKS[index]))
        case.expect(f"whether masks[{index}] is all ones", np.all(MASKS[index] == 1))
    right, _ = network_forward.reference(*model, draw.generator(), training=False)
    yield case.expect("whether Z is the ordinary network's", np.allclose(Z, right))


def forward_with(
    slip: str,
    X: Array,
    weights: list[Array],
    biases: list[Array],
    keep_probs: list[float],
    rng: Rng,
    training: bool = True,
) -> Pair:
    masks, seed = [], rng.integers(2**63)
    for W, b, p in zip(weights, biases, keep_probs, strict=False):
        rng = np.random.default_rng(seed) if slip == "one seed" else rng
        rng = np.random.default_rng([seed, len(W)]) if slip == "a seed a width" else rng
        A = X @ W.T + (0 if slip == "no bias" else b)
        A = A if slip == "no relu" else np.maximum(A, 0)
        p = keep_probs[0] if slip == "first rate" else p
        X, mask = with_mask(A, rng.random(A.shape) < p, 1 / p, training)
        if training:
            X = {"discarded": A, "twice": X / p, "unscaled": X * p}.get(slip, X)
        if slip != "skips ones" or p < 1:
            masks.append(mask)
    return X @ weights[-1].T + (0 if slip == "no bias" else biases[-1]), masks


@network_forward.mistake("The biases are never added.")
def no_biases(*args: Any, **options: Any) -> Pair:
    return forward_with("no bias", *args, **options)


@network_forward.mistake("The hidden layers have no ReLU, so the whole network is linear.")
def no_relu(*args: Any, **options: Any) -> Pair:
    return forward_with("no relu", *args, **options)


@network_forward.mistake("The last layer goes through a ReLU. Its Z must be free to be negative.")
def relu_on_the_output(*args: Any, **options: Any) -> Pair:
    scores, masks = network_forward.reference(*args, **options)
    return np.maximum(scores, 0), masks


@network_forward.mistake("You return probabilities. Return the last layer's Z, before any softmax.")
def softmax_on_the_output(*args: Any, **options: Any) -> Pair:
    scores, masks = network_forward.reference(*args, **options)
    return softmax(scores), masks


@network_forward.mistake(
    "The last layer goes through dropout, which wipes out the scores of whole classes. "
    "Only hidden layers are dropped."
)
def drops_the_output(*args: Any, training: bool = True) -> Pair:
    scores, masks = network_forward.reference(*args, training)
    *_, keep_probs, rng = args
    return dropout_forward.reference(scores, keep_probs[-1], rng, training)[0], masks


@network_forward.mistake("Every layer uses the same keep_prob. Each has its own.")
def one_rate(*args: Any, **options: Any) -> Pair:
    return forward_with("first rate", *args, **options)


@network_forward.mistake(
    "The masks are drawn, but the next layer still gets the activations from before dropout."
)
def dropout_discarded(*args: Any, **options: Any) -> Pair:
    return forward_with("discarded", *args, **options)


@network_forward.mistake(
    "All your layers use the same random numbers. Let each layer make new draws from rng."
)
def layers_share_draws(*args: Any, **options: Any) -> Pair:
    return forward_with("one seed", *args, **options)


@network_forward.mistake(
    "Layers of equal width get the same mask. Do you reuse a mask, or a seed? "
    "Let each layer make new draws from rng."
)
def equal_widths_share_a_mask(*args: Any, **options: Any) -> Pair:
    return forward_with("a seed a width", *args, **options)


@network_forward.mistake("The activations are rescaled twice. dropout_forward has already done it.")
def rescaled_twice(*args: Any, **options: Any) -> Pair:
    return forward_with("twice", *args, **options)


@network_forward.mistake("The masks are applied, but the kept activations are not rescaled.")
def layers_not_rescaled(*args: Any, **options: Any) -> Pair:
    return forward_with("unscaled", *args, **options)


@network_forward.mistake(
    "A layer whose keep_prob is 1 has no mask in your list, so the later masks slip out of place."
)
def mask_left_out(*args: Any, **options: Any) -> Pair:
    return forward_with("skips ones", *args, **options)


@network_forward.mistake(
    "Units are still dropped when training is False. Do you pass the flag on to each layer?"
)
def flag_not_passed(*args: Any, training: bool = True) -> Pair:
    return network_forward.reference(*args)


# A whole network, backward

network_backward = Exercise(
    "network_backward", lecture="06_dropout.ipynb#The-backward-pass", forbids=LIBRARIES
)


def batches(draw: Draw) -> Iterator[Case]:
    """The last has layers of one width, where a mask in the wrong place raises no error."""
    public = [(3, [2, 3, 2], [0.8]), (6, [3, 5, 4, 3], [1.0, 0.6]), (8, [5] * 5, [0.8, 0.5, 0.7])]
    hidden = [(7, [3, 6, 4], [0.7]), (9, [4, 7, 5, 2], [0.6, 1.0]), (9, [6] * 5, [0.5, 0.9, 0.7])]
    for m, sizes, rates in draw.pick(public, hidden):
        keep_probs = [p if p == 1 else draw.uniform(p - 0.05, p) for p in rates]
        while True:  # until the gradient reaches every layer
            X, weights, biases = network(draw, m, sizes)
            _, masks = network_forward.reference(X, weights, biases, keep_probs, draw.rng)
            args = X, draw.rng.integers(sizes[-1], size=m), weights, biases, keep_probs, masks
            if all(np.abs(dW).max() > 0.01 for dW in network_backward.reference(*args)[0]):
                break
        yield Case(*args)


@network_backward.holds("The last layer's dW is right", points=2)
def last_layer(draw: Draw) -> Iterator[Case]:
    for case in batches(draw):
        yield case.expect("the last dW", RESULT[0][-1], atol=1e-7)


@network_backward.holds("Every layer's dW is right", points=5)
def all_weights(draw: Draw) -> Iterator[Case]:
    for case in batches(draw):
        yield case.expect("dWs", RESULT[0], atol=1e-7)


@network_backward.holds("Every layer's db is right", points=2.5)
def all_biases(draw: Draw) -> Iterator[Case]:
    for case in batches(draw):
        yield case.expect("dbs", RESULT[1], atol=1e-7)


@network_backward.holds("A unit whose Z is exactly 0 passes no gradient", points=0.5)
def at_the_kink(draw: Draw) -> Iterator[Case]:
    X, y, weights, biases, keep_probs, masks = next(batches(draw)).args
    X[0], biases[0][:], masks[0][0] = 0, 0, True
    yield Case(X, y, weights, biases, keep_probs, masks).expect("dbs", RESULT[1], atol=1e-7)


def backward_with(
    slip: str,
    X: Array,
    y: Array,
    weights: list[Array],
    biases: list[Array],
    keep_probs: list[float],
    masks: list[Array],
) -> Pair:
    before, after = [X], [X]
    for W, b, p, mask in zip(weights, biases, keep_probs, masks, strict=False):
        before.append(np.maximum(after[-1] @ W.T + b, 0))
        factor = {"whole replay": 1, "unscaled replay": mask, "no scale": mask}.get(slip, mask / p)
        after.append(before[-1] * factor)
    dZ = (softmax(after[-1] @ weights[-1].T + biases[-1]) - np.eye(len(biases[-1]))[y]) / len(y)
    dWs, dbs = [], []
    for k in reversed(range(len(weights))):
        dWs.append(dZ.T @ (before if slip == "before dropout" else after)[k])
        dbs.append(dZ.sum(axis=0))
        if k:
            p, mask = keep_probs[-1 if slip == "last rate" else k - 1], masks[k - 1]
            factor = {"no mask": 1, "unscaled": mask, "no scale": mask}.get(slip, mask / p)
            slope = {"no relu": 1, "kink": after[k - 1] @ weights[k - 1].T + biases[k - 1] >= 0}
            dZ = dZ @ weights[k] * factor * slope.get(slip, before[k] > 0)
    return dWs[::-1], dbs[::-1]


@network_backward.mistake("The gradient skips dropout on its way back: dropped units get blamed.")
def no_mask_backward(*args: Any) -> Pair:
    return backward_with("no mask", *args)


@network_backward.mistake(
    "On the way back, dropped units get no gradient, but the kept ones are not rescaled."
)
def no_scale_backward(*args: Any) -> Pair:
    return backward_with("unscaled", *args)


@network_backward.mistake("Neither your replay nor your way back rescales the kept units.")
def no_scale_at_all(*args: Any) -> Pair:
    return backward_with("no scale", *args)


@network_backward.mistake("Your replay of the forward pass applies the masks but does not rescale.")
def replay_not_rescaled(*args: Any) -> Pair:
    return backward_with("unscaled replay", *args)


@network_backward.mistake(
    "Your replay of the forward pass uses the whole network. It needs the given masks too."
)
def replay_without_masks(*args: Any) -> Pair:
    return backward_with("whole replay", *args)


@network_backward.mistake(
    "dW uses the activations from before dropout. The weights multiplied the ones after it."
)
def activations_before_dropout(*args: Any) -> Pair:
    return backward_with("before dropout", *args)


@network_backward.mistake("The gradient skips the ReLU: units that were inactive get blamed.")
def no_relu_backward(*args: Any) -> Pair:
    return backward_with("no relu", *args)


@network_backward.mistake("Where Z is exactly 0, you give the ReLU a slope of 1. Use 0 there.")
def slope_at_the_kink(*args: Any) -> Pair:
    return backward_with("kink", *args)


@network_backward.mistake("On the way back, every layer is scaled by the last layer's keep_prob.")
def stale_rate(*args: Any) -> Pair:
    return backward_with("last rate", *args)


@network_backward.mistake("You divide by the number of examples, as output_gradient already has.")
def averaged_twice(X: Array, *args: Any) -> Pair:
    dWs, dbs = network_backward.reference(X, *args)
    return [dW / len(X) for dW in dWs], [db / len(X) for db in dbs]


@network_backward.mistake("Your lists run from the last layer to the first. Turn them round.")
def last_layer_first(*args: Any) -> Pair:
    dWs, dbs = network_backward.reference(*args)
    return dWs[::-1], dbs[::-1]


@network_backward.mistake("Each db is a matrix of one row. It needs the shape of b, a vector.")
def db_as_a_row(*args: Any) -> Pair:
    dWs, dbs = network_backward.reference(*args)
    return dWs, [db[None] for db in dbs]


# Many thinned networks

uncertainty = Exercise(
    "uncertainty", lecture="06_dropout.ipynb#Off-at-test-time", forbids=LIBRARIES
)
Triple = tuple[Any, Any, Any]


def opinions(draw: Draw) -> Iterator[Case]:
    """The second is a cube, where a mix-up of the axes raises no error."""
    for shape in draw.pick([(2, 1, 2), (3, 3, 3)], [(1, 1, 5), (4, 4, 4), (5, 3, 2)]):
        yield Case(2 * draw.normal(*shape))


@uncertainty.holds("Averages the opinions", points=1)
def average_opinion(draw: Draw) -> Iterator[Case]:
    for case in opinions(draw):
        yield case.expect("probabilities", RESULT[0])


@uncertainty.holds("Gives the entropy of the average", points=1.5)
def total_entropy(draw: Draw) -> Iterator[Case]:
    for case in opinions(draw):
        yield case.expect("total", RESULT[1])


@uncertainty.holds("Gives the disagreement", points=2)
def disagreement(draw: Draw) -> Iterator[Case]:
    for case in opinions(draw):
        yield case.expect("disagreement", RESULT[2])


@uncertainty.holds("Is right for huge logits, and for probabilities of 0", points=1.5)
def certain_opinions(draw: Draw) -> Iterator[Case]:
    logits = draw.normal(*draw.pick((2, 4, 5), (3, 4, 5)))
    logits[:, 0, 0] += 990  # all passes are certain of one class
    logits[0, 1, 1] += 990  # one pass is certain
    logits[:, 2] -= 990  # none is, though exp gives 0 for every class
    logits[:, 3, 0] += 18  # the other classes have tiny chances, which still count
    case = Case(logits)
    for index, name in enumerate(["probabilities", "total", "disagreement"]):
        case.expect(name, RESULT[index], atol=1e-9, rtol=0)
    yield case


def uncertainty_with(slip: str, logits: Array) -> Triple:
    def entropy(q: Array) -> Array:
        logs = {"log of 0": np.log(q), "guard": np.log(q + 1e-8)}
        terms = q * logs.get(slip, np.log(q + (q == 0)))
        return -terms.sum(axis=-1) / (np.log(2) if slip == "bits" else 1)

    each = np.array([softmax(scores) for scores in logits])
    mean = softmax(logits.mean(axis=0)) if slip == "logits" else each.mean(axis=0)
    single = entropy(each).mean(axis=0)
    return mean, entropy(mean), single if slip == "single" else entropy(mean) - single


@uncertainty.mistake("You average the logits. Turn each pass into probabilities first.")
def averages_the_logits(logits: Array) -> Triple:
    return uncertainty_with("logits", logits)


@uncertainty.mistake("Your entropies are in bits. Use the natural logarithm.")
def in_bits(logits: Array) -> Triple:
    return uncertainty_with("bits", logits)


@uncertainty.mistake(
    "Your third result is the average entropy of an opinion. "
    "The disagreement is what the total has beyond that."
)
def entropy_of_one_opinion(logits: Array) -> Triple:
    return uncertainty_with("single", logits)


@uncertainty.mistake("Your disagreement has the wrong sign. It is never negative.")
def negative_disagreement(logits: Array) -> Triple:
    mean, total, excess = uncertainty.reference(logits)
    return mean, total, -excess


@uncertainty.mistake("A probability of 0 makes the entropy nan. It should add nothing.")
def log_of_zero(logits: Array) -> Triple:
    return uncertainty_with("log of 0", logits)


@uncertainty.mistake(
    "Your entropies are slightly off. Do you add a small number inside every logarithm? "
    "Only a probability of 0 needs special care."
)
def guarded_logarithm(logits: Array) -> Triple:
    return uncertainty_with("guard", logits)


# Two relatives of dropout

dropconnect_backward = Exercise(
    "dropconnect_backward",
    lecture="06_dropout.ipynb#Units-are-dropped,-not-connections",
    forbids=LIBRARIES,
)
gaussian_backward = Exercise(
    "gaussian_backward", lecture="06_dropout.ipynb#Why-we-divide-by-keep_prob", forbids=LIBRARIES
)


def dense_layers(draw: Draw) -> Iterator[tuple[Array, Array, Array, float]]:
    """(dZ, A, W, keep_prob). The first is square, where a mix-up of the axes raises no error."""
    public = [(2, 2, 2, 0.6), (1, 1, 2, 0.6), (4, 2, 3, 0.2)]
    hidden = [(4, 4, 4, 0.7), (1, 1, 5, 0.6), (5, 3, 6, 0.25)]
    for m, n_out, n_in, low in draw.pick(public, hidden):
        arrays = draw.normal(m, n_out), draw.normal(m, n_in), draw.normal(n_out, n_in)
        yield *arrays, draw.uniform(low, low + 0.15)


def masked_layers(draw: Draw) -> Iterator[Case]:
    for dZ, A, W, p in dense_layers(draw):
        masks = draw.rng.random((len(A), *W.shape)) < p
        masks[:2, 0, :2] = [[True, False], [True, True]][: len(A)]
        yield Case(dZ, A, W, masks, p)


@dropconnect_backward.holds("dA is right", points=3)
def connections_to_inputs(draw: Draw) -> Iterator[Case]:
    for case in masked_layers(draw):
        yield case.expect("dA", RESULT[0])


@dropconnect_backward.holds("dW is right", points=3)
def connections_to_weights(draw: Draw) -> Iterator[Case]:
    for case in masked_layers(draw):
        yield case.expect("dW", RESULT[1])


@dropconnect_backward.holds("db is right", points=1)
def connections_to_biases(draw: Draw) -> Iterator[Case]:
    for case in masked_layers(draw):
        yield case.expect("db", RESULT[2])


@dropconnect_backward.mistake("The factor 1/p of the forward pass is missing from dA and dW.")
def connections_not_rescaled(dZ: Array, A: Array, W: Array, masks: Array, p: float) -> Triple:
    return dropconnect_backward.reference(dZ, A, W, masks, 1)


@dropconnect_backward.mistake("You scale db too, but the bias is outside the factor 1/p.")
def bias_rescaled(dZ: Array, A: Array, W: Array, masks: Array, p: float) -> Triple:
    return dropconnect_backward.reference(dZ / p, A, W, masks, 1)


@dropconnect_backward.mistake("You use the first example's mask for all. Each has its own.")
def first_mask_for_all(dZ: Array, A: Array, W: Array, masks: Array, p: float) -> Triple:
    return dropconnect_backward.reference(dZ, A, W, masks[[0] * len(A)], p)


@dropconnect_backward.mistake(
    "Your dW sums over the examples first, and then applies the average mask. "
    "Each example's mask belongs to that example's own term."
)
def average_mask(dZ: Array, A: Array, W: Array, masks: Array, p: float) -> Triple:
    dA, _, db = dropconnect_backward.reference(dZ, A, W, masks, p)
    return dA, dZ.T @ A * masks.mean(axis=0) / p, db


@dropconnect_backward.mistake("Your dW ignores the masks. A dropped weight had no effect on Z.")
def weights_unmasked(dZ: Array, A: Array, W: Array, masks: Array, p: float) -> Triple:
    dA, _, db = dropconnect_backward.reference(dZ, A, W, masks, p)
    return dA, dZ.T @ A / p, db


@dropconnect_backward.mistake("With one example, your dA loses an axis. It has the shape of A.")
def one_example_squeezed(*args: Any) -> Triple:
    dA, dW, db = dropconnect_backward.reference(*args)
    return dA.squeeze(), dW, db


@dropconnect_backward.mistake("You average over the examples, but dZ has done that. Add them up.")
def examples_averaged(dZ: Array, A: Array, W: Array, masks: Array, p: float) -> Triple:
    dA, dW, db = dropconnect_backward.reference(dZ, A, W, masks, p)
    return dA, dW / len(A), db / len(A)


def noisy_layers(draw: Draw) -> Iterator[Case]:
    for dZ, A, W, p in dense_layers(draw):
        yield Case(dZ, A, W, draw.normal(*dZ.shape), p)


@gaussian_backward.holds("dA is right", points=3)
def noise_to_inputs(draw: Draw) -> Iterator[Case]:
    for case in noisy_layers(draw):
        yield case.expect("dA", RESULT[0])


@gaussian_backward.holds("dW and db are right", points=3)
def noise_to_parameters(draw: Draw) -> Iterator[Case]:
    for case in noisy_layers(draw):
        yield case.expect("dW", RESULT[1]).expect("db", RESULT[2])


@gaussian_backward.holds("Sends nothing through an S of 0, and all through a tiny one", points=2)
def little_noise(draw: Draw) -> Iterator[Case]:
    dZ, A, W, noise, p = list(noisy_layers(draw))[-1].args
    A[0], A[1] = 0, 1e-9 * A[1]
    A[2, 1:], W[0, 0] = 0, 0  # one S is 0, although its rows of A and W are not
    for keep_prob in (p, 1.0):
        case = Case(dZ, A, W, noise, keep_prob).expect("dA", RESULT[0])
        yield case.expect("dW", RESULT[1]).expect("db", RESULT[2])


def gaussian_with(slip: str, dZ: Array, A: Array, W: Array, noise: Array, p: float) -> Triple:
    c = (1 - p) / p
    S = np.sqrt(c * np.square(A) @ np.square(W).T)
    divisor = {"zero": S, "guard": S + 1e-8}.get(slip, np.where(S == 0, np.inf, S))
    dV = dZ * noise / (2 * divisor) * (1 if slip == "factor" else c)
    return dZ @ W + 2 * A * (dV @ W**2), dZ.T @ A + 2 * W * (dV.T @ A**2), dZ.sum(axis=0)


@gaussian_backward.mistake(
    "These are an ordinary layer's gradients. A and W also change Z by changing S."
)
def spread_held_constant(dZ: Array, A: Array, W: Array, noise: Array, p: float) -> Triple:
    return gaussian_backward.reference(dZ, A, W, 0 * noise, p)


@gaussian_backward.mistake("The part through S is twice too large. Mind the square root's slope.")
def root_without_its_half(dZ: Array, A: Array, W: Array, noise: Array, p: float) -> Triple:
    return gaussian_backward.reference(dZ, A, W, 2 * noise, p)


@gaussian_backward.mistake("The part through S is half what it should be. Mind a square's slope.")
def square_without_its_two(dZ: Array, A: Array, W: Array, noise: Array, p: float) -> Triple:
    return gaussian_backward.reference(dZ, A, W, noise / 2, p)


@gaussian_backward.mistake("The noise is missing from your gradient. S reaches Z multiplied by it.")
def noise_left_out(dZ: Array, A: Array, W: Array, noise: Array, p: float) -> Triple:
    return gaussian_backward.reference(dZ, A, W, np.ones_like(noise), p)


@gaussian_backward.mistake("The chain rule also brings out the factor (1 − p)/p from inside S.")
def inner_factor_lost(*args: Any) -> Triple:
    return gaussian_with("factor", *args)


@gaussian_backward.mistake("Where S is 0 you divide by it. Send no gradient through those entries.")
def divides_by_no_spread(*args: Any) -> Triple:
    return gaussian_with("zero", *args)


@gaussian_backward.mistake(
    "Too little goes through a tiny S. Do you add a small number to it? "
    "Treat an S of 0 apart, and leave the others as they are."
)
def guarded_spread(*args: Any) -> Triple:
    return gaussian_with("guard", *args)


# Nine digits, at any scale


def one_batch(draw: Draw) -> Iterator[Case]:
    """One example, and a hidden layer of one unit, which is on and kept."""
    n = draw.pick(2, 3)
    X, W = np.abs(draw.normal(1, n)), np.abs(draw.normal(1, n))
    model = [W, draw.normal(n, 1) / 10], [np.array([0.5]), draw.normal(n)]
    yield Case(X, np.array([0]), *model, [draw.uniform(0.6, 0.8)], [np.array([[True]])])


# One more call for each, as the time that this assignment takes to grade is a benchmark.
dropout_backward.stays_exact(arriving, tiny=["dout keep_prob"])
network_forward.stays_exact(ordinary, tiny=["X biases"])
network_backward.stays_exact(one_batch, tiny=["X biases keep_probs"])
dropconnect_backward.stays_exact(masked_layers, tiny=["dZ A W keep_prob"])
gaussian_backward.stays_exact(noisy_layers, tiny=["dZ A W keep_prob"])
