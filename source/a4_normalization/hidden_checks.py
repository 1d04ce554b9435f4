"""What the exercises on scaling must do, and the mistakes that students are known to make."""

from collections.abc import Iterator

import numpy as np
from numpy import ndarray as Array

from goodfit_teach.spec import AGAIN, EXACT, LIBRARIES, RESULT, Case, Draw, Exercise

Arrays = tuple[Array, ...]
Summary = tuple[int, Array, Array]


def features(draw: Draw, m: int, n: int) -> Array:
    """Columns of different centres and scales, none of them nearly constant."""
    spread = draw.normal(m, n) + 6 * np.arange(m)[:, None] / m
    return np.round(spread * np.arange(2, n + 2) + 3 * draw.normal(n), draw.pick(1, 12))


# ------------------------------------------------------------------------------- fit_standardizer

fit = Exercise(
    "fit_standardizer", lecture="07_normalization.ipynb#Centre-and-scale", forbids=LIBRARIES
)


def tables(draw: Draw) -> Iterator[Case]:
    """The square one gives a mix-up of the axes a value to be known by."""
    for shape in draw.pick([(3, 2), (3, 3), (2, 1)], [(9, 4), (5, 5), (3, 1)]):
        yield Case(features(draw, *shape))


@fit.holds("Gives each feature's mean", points=1.5)
def means(draw: Draw) -> Iterator[Case]:
    for case in tables(draw):
        yield case.expect("the mean", RESULT[0]).expect("the number of values", RESULT.length())


@fit.holds("Gives each feature's standard deviation, however small", points=2)
def deviations(draw: Draw) -> Iterator[Case]:
    for case in tables(draw):
        yield case.expect("the std", RESULT[1])
    # The last column repeats some values, and a few at its ends, but is not constant.
    small = features(draw, *draw.pick((4, 2), (7, 3))) * 1e-5
    small[:, -1] = 0
    # The first varies too little for np.isclose to notice, though as much as the text allows.
    small[:, 0] = 8 + 1.5e-5 * (-1) ** np.arange(len(small))
    small[2, -1] = draw.uniform(0.5, 0.9)
    yield Case(small).expect("the std", RESULT[1], atol=2e-8)
    yield Case(1e9 + features(draw, draw.pick(3, 6), 2)).expect("the std", RESULT[1], rtol=1e-5)


@fit.holds("Gives a constant feature a std of 1", points=1.5)
def constant(draw: Draw) -> Iterator[Case]:
    X = features(draw, *draw.pick((2, 3), (8, 5)))
    X[:, 1], X[:, 2] = draw.pick(7, draw.integer(2, 9)), 0
    yield Case(X).expect("the std", RESULT[1]).expect("the mean", RESULT[0])
    yield Case(-X).expect("the std", RESULT[1])
    yield Case(X[:1]).expect("the std", RESULT[1])


def guarded(X: Array, scale: Array, instead: float = 1.0) -> Array:
    return np.where(np.ptp(X, axis=0) > 0, scale, instead)


@fit.mistake("You return the variance. The scale of a feature is its square root.")
def returns_variance(X: Array) -> Arrays:
    return X.mean(0), guarded(X, X.var(0))


@fit.mistake("Your std divides by m − 1, as pandas and PyTorch do by default. Divide by m.")
def sample_std(X: Array) -> Arrays:
    return X.mean(0), guarded(X, X.std(0, ddof=1))


@fit.mistake("You measure each example. Features are columns, so average down the rows.")
def along_rows(X: Array) -> Arrays:
    return fit.reference(X.T)


@fit.mistake("You take one mean and one std of the whole table. Each feature needs its own.")
def whole_table(X: Array) -> Arrays:
    return X.mean(), X.std()


@fit.mistake("Your statistics have shape (1, n). They should have shape (n,).")
def keeps_dimensions(X: Array) -> Arrays:
    return tuple(statistic[None] for statistic in fit.reference(X))


@fit.mistake("A constant feature gets a std of 0, and dividing by it will give nan. Give it 1.")
def leaves_zero(X: Array) -> Arrays:
    return X.mean(0), X.std(0)


@fit.mistake(
    "A constant feature gets a tiny std, so the least change in it on the dev set will be blown up "
    "to millions. Give it 1."
)
def tiny_instead_of_one(X: Array) -> Arrays:
    return X.mean(0), X.std(0) + 1e-8


@fit.mistake("A feature that varies a little is taken for a constant. It keeps its own std.")
def small_is_constant(X: Array) -> Arrays:
    return X.mean(0), np.where(X.std(0) < 1e-3, 1, X.std(0))


# ------------------------------------------------------------------------------------ standardize

apply = Exercise(
    "standardize", lecture="07_normalization.ipynb#Centre-and-scale", forbids=LIBRARIES
)


def statistics(draw: Draw, n: int) -> Arrays:
    return 3 * draw.normal(n), 1.5 + np.abs(draw.normal(n))


@apply.holds("Centres and scales by the given statistics", points=2.5)
def uses_given(draw: Draw) -> Iterator[Case]:
    for m, n in draw.pick([(3, 2), (1, 3)], [(6, 4), (1, 5)]):
        mean, std = statistics(draw, n)
        std[-1] = draw.uniform(0.3, 0.6)
        yield Case(features(draw, m, n), mean, std)
    yield Case(1000 * features(draw, 2, 1), *statistics(draw, 1))  # far outside the usual range
    yield Case(features(draw, 3, 3), *statistics(draw, 3))


@apply.holds("Works on integers, and returns a new array", points=0.5)
def integers(draw: Draw) -> Iterator[Case]:
    m, n = draw.pick((2, 2), (5, 3))
    yield Case(draw.rng.integers(0, 256, (m, n)), *statistics(draw, n))
    pixels = draw.rng.integers(0, 256, (m, n), dtype=np.uint8)
    yield Case(pixels, 128 + draw.normal(n), statistics(draw, n)[1])
    case = Case(features(draw, m, n), np.zeros(n), np.ones(n))
    yield case.expect("whether the result is a new array", np.array_equal(RESULT, AGAIN))


@apply.holds("Works on a feature that varies very little", points=0.5)
def tiny_scale(draw: Draw) -> Iterator[Case]:
    m, n = draw.pick((2, 2), (4, 3))
    yield Case(1e-5 * features(draw, m, n), *(1e-5 * each for each in statistics(draw, n)))


@apply.mistake("You add a small number to std, which distorts a feature whose std is small too.")
def adds_a_guard(X: Array, mean: Array, std: Array) -> Array:
    return (X - mean) / (std + 1e-8)


@apply.mistake(
    "You measure this X afresh. Use the statistics that you are given: they come from the "
    "training set, and this X may be the test set."
)
def refits(X: Array, mean: Array, std: Array) -> Array:
    return (X - X.mean(0)) / X.std(0)


@apply.mistake("You divide by the variance. Dividing by the std is what gives a spread of 1.")
def divides_by_variance(X: Array, mean: Array, std: Array) -> Array:
    return (X - mean) / std**2


@apply.mistake("You take a square root, but `std` is a standard deviation already.")
def root_of_std(X: Array, mean: Array, std: Array) -> Array:
    return (X - mean) / np.sqrt(std)


@apply.mistake("Only the mean is divided by the std. Division comes before subtraction in Python.")
def missing_brackets(X: Array, mean: Array, std: Array) -> Array:
    return X - mean / std


@apply.mistake("You scale and then subtract a mean that is still in the old units. Centre first.")
def scales_first(X: Array, mean: Array, std: Array) -> Array:
    return X / std - mean


@apply.mistake("Your results are stored in an array of integers, which cuts off their fractions.")
def truncates(X: Array, mean: Array, std: Array) -> Array:
    return ((X - mean) / std).astype(X.dtype)


# ------------------------------------------------------------------------------- standardize_sets

sets = Exercise(
    "standardize_sets",
    lecture="07_normalization.ipynb#Reuse-the-training-statistics",
    forbids=LIBRARIES,
)


def three_sets(draw: Draw) -> Iterator[Case]:
    rows, n = draw.pick(((3, 2, 2), 2), ((9, 4, 5), 3))
    yield Case(*(features(draw, m, n) for m in rows))
    train, dev, test = (features(draw, m, n + 1) for m in (rows[0] + 1, 3, 1))
    train[:, 0] = 4
    test[0, -1] += 1000  # a new value may lie far outside the training range
    yield Case(train, dev, test)
    yield Case(train[:1], dev[:1], test)


@sets.holds("Standardizes the training set", points=1)
def training_set(draw: Draw) -> Iterator[Case]:
    for case in three_sets(draw):
        yield case.expect("the training set", RESULT[0])


@sets.holds("Uses the training statistics on dev and test", points=2)
def other_sets(draw: Draw) -> Iterator[Case]:
    for case in three_sets(draw):
        case.expect("the dev set", RESULT[1]).expect("the test set", RESULT[2])
        yield case.expect("the number of arrays", RESULT.length())


def under(fitted_on: Array, *arrays: Array) -> Arrays:
    return tuple(apply.reference(X, *fit.reference(fitted_on)) for X in arrays)


@sets.mistake(
    "Each set is measured with its own ruler, so the same patient would get different numbers in "
    "each. Fit once, on the training set."
)
def fits_each_set(train: Array, dev: Array, test: Array) -> Arrays:
    return tuple(under(X, X)[0] for X in (train, dev, test))


@sets.mistake("You fit on all three sets together, which leaks dev and test into training.")
def fits_on_everything(train: Array, dev: Array, test: Array) -> Arrays:
    return under(np.vstack([train, dev, test]), train, dev, test)


@sets.mistake(
    "A feature that is constant in training comes out as 0 in dev and test too. "
    "Treat it like the others, with a std of 1."
)
def zeroes_constant_features(train: Array, dev: Array, test: Array) -> Arrays:
    return tuple(X * (np.ptp(train, axis=0) > 0) for X in under(train, train, dev, test))


@sets.mistake("You fit on train and dev together. The dev set must stay unseen too.")
def fits_on_train_and_dev(train: Array, dev: Array, test: Array) -> Arrays:
    return under(np.vstack([train, dev]), train, dev, test)


@sets.mistake(
    "Dev and test come back in their old units. If you did standardize them, were the statistics "
    "taken from a training set that was standardized already?"
)
def leaves_dev_and_test(train: Array, dev: Array, test: Array) -> Arrays:
    [train] = under(train, train)
    return train, *under(train, dev, test)


# ---------------------------------------------------------------------------- clip_by_global_norm

clip = Exercise("clip_by_global_norm", lecture="08_gradient_flow.ipynb#Clipping", forbids=LIBRARIES)
ROOM = 1e-5  # PyTorch adds 1e-6 to the norm before it divides


def norm(grads: list[Array]) -> float:
    return float(np.sqrt(sum(np.sum(grad**2) for grad in grads)))


def gradient(draw: Draw, length: float) -> list[Array]:
    """Arrays of about equal norms, so that each is well below their joint norm."""
    shapes = draw.pick([(2, 2), (2,), (1, 2, 1)], [(4, 3), (4,), (3, 3), (2, 1, 3)])
    # The identity keeps a matrix far from rank 1, where its other norms equal this one.
    grads = [draw.normal(*s) + (4 * np.eye(*s) if len(s) == 2 else 0) for s in shapes]
    scaled = [grad * length / norm([grad]) / np.sqrt(len(grads)) for grad in grads]
    return [np.round(grad, draw.pick(2, 12)) for grad in scaled]


def clipped(grads: list[Array], max_norm: float) -> Case:
    return Case(grads, max_norm).expect(rtol=ROOM)


@clip.holds("Scales a long gradient to max_norm, keeping its direction", points=3)
def shortens(draw: Draw) -> Iterator[Case]:
    x, y = draw.pick((3.0, 4.0), (draw.uniform(3, 4), -draw.uniform(5, 6)))
    yield clipped([np.array([x, 0]), np.array([[y]])], draw.pick(2.0, draw.uniform(1.5, 2.5)))
    yield clipped(gradient(draw, 20), draw.uniform(2, 4))


@clip.holds("Clips when the joint norm exceeds max_norm, and only then", points=1.5)
def threshold(draw: Draw) -> Iterator[Case]:
    # Limits on both sides of 1, where squaring a norm moves it in opposite directions.
    large, small = draw.uniform(4, 6), draw.uniform(0.5, 0.7)
    yield clipped(gradient(draw, 0.9 * large), large)
    yield clipped(gradient(draw, 1.1 * small), small)
    x = np.array([[3.0, -4.0]]) * draw.pick(1, draw.integer(2, 9))
    for share in 0.9999, 1.0001:
        yield clipped([x], share * norm([x]))


@clip.holds("Copes with gradients of zero", points=0.5)
def zeros(draw: Draw) -> Iterator[Case]:
    grads = gradient(draw, 5)
    yield clipped([np.zeros_like(grad) for grad in grads], 1.0)
    yield clipped([np.zeros_like(grads[0]), grads[1]], 1.0)


def limited(grads: list[Array], length: float, max_norm: float) -> list[Array]:
    return [grad * max_norm / max(length, max_norm) for grad in grads]


@clip.mistake(
    "You clip each array by its own norm, which changes the direction of the whole step. "
    "Find one norm for the whole list."
)
def each_array_alone(grads: list[Array], max_norm: float) -> list[Array]:
    return [limited([grad], norm([grad]), max_norm)[0] for grad in grads]


@clip.mistake("You cut off single entries, which changes the direction. Scale them all alike.")
def clips_values(grads: list[Array], max_norm: float) -> list[Array]:
    return [np.clip(grad, -max_norm, max_norm) for grad in grads]


@clip.mistake("You add up the arrays' norms. Lengths do not add; their squares do.")
def adds_norms(grads: list[Array], max_norm: float) -> list[Array]:
    return limited(grads, sum(norm([grad]) for grad in grads), max_norm)


@clip.mistake("You use the sum of the squares. The norm is its square root.")
def no_square_root(grads: list[Array], max_norm: float) -> list[Array]:
    return limited(grads, norm(grads) ** 2, max_norm)


@clip.mistake("You also stretch a short gradient up to max_norm. Clipping only ever shortens.")
def always_rescales(grads: list[Array], max_norm: float) -> list[Array]:
    return [grad * max_norm / (norm(grads) or 1) for grad in grads]


@clip.mistake("A long gradient comes out with norm 1. It should have norm max_norm.")
def scales_to_one(grads: list[Array], max_norm: float) -> list[Array]:
    return [grad / norm(grads) if norm(grads) > max_norm else grad for grad in grads]


@clip.mistake("A gradient of zeros comes back as nan: you divide by its norm before you compare.")
def divides_zero_by_zero(grads: list[Array], max_norm: float) -> list[Array]:
    return [grad / norm(grads) * min(norm(grads), max_norm) for grad in grads]


@clip.mistake(
    "Nothing is clipped. Assigning to a loop's variable leaves the list as it was: "
    "collect the scaled arrays in a new list."
)
def returns_the_input(grads: list[Array], max_norm: float) -> list[Array]:
    return grads


# ------------------------------------------------------------------------------- merge_statistics

merge = Exercise(
    "merge_statistics", lecture="07_normalization.ipynb#Centre-and-scale", forbids=LIBRARIES
)


def summary_of(draw: Draw, count: int, offset: float = 0, scale: float = 1) -> Summary:
    n = draw.pick(2, 4)
    var = (np.abs(draw.normal(n)) + 0.5) * (count > 1)
    return count, offset + scale * draw.normal(n), scale**2 * var


def summaries(draw: Draw) -> Iterator[Case]:
    """The larger part comes first and second, and one part is a single row."""
    for counts in draw.pick(
        [(3, 2), (1, 4), (1, 1)], [(draw.integer(20, 40), 7), (1, 12), (1, 1), (5, 900)]
    ):
        yield Case(summary_of(draw, counts[0]), summary_of(draw, counts[1], offset=4))


def merged(case: Case) -> Case:
    case.expect("the count", RESULT[0]).expect("the mean", RESULT[1], atol=1e-13, rtol=1e-9)
    return case.expect("the variance", RESULT[2], atol=1e-20, rtol=1e-5)


@merge.holds("Gives the joint count and mean", points=1)
def joint_mean(draw: Draw) -> Iterator[Case]:
    for case in summaries(draw):
        case.expect("the count", RESULT[0]).expect("the mean", RESULT[1])
        case.expect("whether the count is an integer", np.can_cast(np.result_type(RESULT[0]), "i8"))
        yield case.expect("the number of values", RESULT.length())


@merge.holds("Gives the joint variance, however small", points=4)
def joint_variance(draw: Draw) -> Iterator[Case]:
    for case in summaries(draw):
        yield case.expect("the variance", RESULT[2])
    yield merged(Case(summary_of(draw, 4, scale=1e-5), summary_of(draw, 6, scale=1e-5)))
    _, mean, no_spread = summary_of(draw, 1)
    yield merged(Case((2, mean[:1], no_spread[:1]), (3, mean[-1:] + 9, no_spread[:1] + 2)))
    yield merged(Case((2, mean, no_spread), (6, mean.copy(), no_spread.copy())))


@merge.holds("Allows a summary of no rows, on either side", points=1)
def no_rows(draw: Draw) -> Iterator[Case]:
    full = summary_of(draw, draw.pick(3, 8))
    empty = 0, np.zeros_like(full[1]), np.zeros_like(full[2])
    yield merged(Case(empty, full))
    yield merged(Case(full, empty))


@merge.holds("Keeps its precision far from zero", points=2)
def far_from_zero(draw: Draw) -> Iterator[Case]:
    far = draw.pick(1e9, draw.uniform(1.1e9, 1.5e9))
    yield merged(Case(summary_of(draw, 3, far), summary_of(draw, draw.pick(5, 11), far + 3)))


@merge.mistake("Your mean counts both parts alike. The part with more rows has more say.")
def unweighted_mean(first: Summary, second: Summary) -> Summary:
    count, _, var = merge.reference(first, second)
    return count, (first[1] + second[1]) / 2, var


@merge.mistake(
    "You only average the two variances. Two parts that lie far apart make a wide whole, "
    "even if each is narrow."
)
def within_parts_only(first: Summary, second: Summary) -> Summary:
    count, mean, _ = merge.reference(first, second)
    return count, mean, (first[0] * first[2] + second[0] * second[2]) / count


@merge.mistake("You add the variances, as for a sum of two quantities. Here rows are pooled.")
def adds_variances(first: Summary, second: Summary) -> Summary:
    count, mean, _ = merge.reference(first, second)
    return count, mean, first[2] + second[2]


@merge.mistake("You return the standard deviation. A summary holds the variance.")
def returns_std(first: Summary, second: Summary) -> Summary:
    count, mean, var = merge.reference(first, second)
    return count, mean, np.sqrt(var)


@merge.mistake(
    "Your variance is right on paper, but far from zero it is lost in rounding. "
    "Do you subtract one huge square from another?"
)
def subtracts_squares(first: Summary, second: Summary) -> Summary:
    count, mean, _ = merge.reference(first, second)
    squares = sum(rows * (own + centre**2) for rows, centre, own in (first, second))
    return count, mean, squares / count - mean**2


@merge.mistake("You add a small number to the variance, which swamps a variance that is small.")
def padded_variance(first: Summary, second: Summary) -> Summary:
    count, mean, var = merge.reference(first, second)
    return count, mean, var + 1e-8


# ------------------------------------------------------------------------------- whitening_matrix

whiten = Exercise(
    "whitening_matrix",
    lecture="07_normalization.ipynb#Correlation-survives-standardizing",
    forbids=LIBRARIES,
)


def correlated(draw: Draw, m: int, n: int) -> Array:
    """Features that share a common part, and vary enough in every direction to be inverted."""
    while True:
        X = np.round(draw.normal(m, n) + draw.normal(m, 1) + 3, draw.pick(1, 12))
        if np.linalg.eigvalsh(np.cov(X.T, bias=True))[0] > 0.1:
            return X


def whitened(X: Array, eps: float) -> Case:
    """Entries near 0 carry the rounding errors of the largest, so the tolerance follows that."""
    return Case(X, eps).expect("M", atol=1e-7 * np.abs(whiten.reference(X, eps)).max())


@whiten.holds("With eps at 0, the new features are white", points=2)
def is_white(draw: Draw) -> Iterator[Case]:
    X = correlated(draw, *draw.pick((5, 2), (14, 4)))
    covariance = np.transpose(RESULT) @ np.cov(X.T, bias=True) @ RESULT
    yield Case(X, 0.0).expect("the new covariance matrix", covariance, np.eye(len(X.T)), atol=1e-6)


@whiten.holds("With eps at 0, it is the symmetric solution, at any scale", points=3)
def is_symmetric(draw: Draw) -> Iterator[Case]:
    yield whitened(correlated(draw, *draw.pick((5, 2), (14, 4))), 0.0)
    yield whitened(1e-5 * correlated(draw, *draw.pick((7, 3), (12, 5))), 0.0)
    far = 2e6 + correlated(draw, *draw.pick((5, 2), (14, 4)))
    right = whiten.reference(far, 0.0)
    # Yes or no, because what rounding leaves of a wrong M differs from one computer to the next.
    close = np.allclose(RESULT, right, rtol=0, atol=1e-5 * np.abs(right).max())
    yield Case(far, 0.0).expect("whether M is right for data far from zero", close)


@whiten.holds("Adds eps to the variance in every direction", points=2)
def adds_eps(draw: Draw) -> Iterator[Case]:
    yield whitened(correlated(draw, *draw.pick((5, 2), (14, 4))), draw.uniform(0.3, 0.6))


@whiten.holds("Copes with directions in which the data does not vary", points=2)
def flat_directions(draw: Draw) -> Iterator[Case]:
    X = correlated(draw, *draw.pick((6, 3), (12, 5)))
    X[:, 1] = 2
    yield whitened(X, draw.uniform(0.02, 0.05))
    yield whitened(draw.normal(*draw.pick((2, 3), (3, 6))), draw.uniform(0.02, 0.05))


def spectrum(X: Array, ddof: int = 0) -> Arrays:
    values, vectors = np.linalg.eigh(np.cov(X.T, ddof=ddof))
    return np.where(values > 1e-12 * values[-1], values, 0), vectors


@whiten.mistake("Your M is diagonal, so it only standardizes. The correlations are still there.")
def only_standardizes(X: Array, eps: float) -> Array:
    return np.diag(1 / np.sqrt(X.var(axis=0) + eps))


@whiten.mistake(
    "Your features are white, but M is not symmetric: they are measured along the eigenvectors. "
    "Turn back to the original axes."
)
def never_turns_back(X: Array, eps: float) -> Array:
    values, vectors = spectrum(X)
    return vectors / np.sqrt(values + eps)


@whiten.mistake("You divide each direction by its variance. M appears twice in the equation.")
def inverts_the_covariance(X: Array, eps: float) -> Array:
    return np.linalg.inv(np.cov(X.T, bias=True) + eps * np.eye(X.shape[1]))


@whiten.mistake("You add eps to a standard deviation. The equation adds it to a variance.")
def eps_outside_the_root(X: Array, eps: float) -> Array:
    values, vectors = spectrum(X)
    return vectors / (np.sqrt(values) + eps) @ vectors.T


@whiten.mistake("Your covariance divides by m − 1, as np.cov does by default. Divide by m.")
def sample_covariance(X: Array, eps: float) -> Array:
    values, vectors = spectrum(X, ddof=1)
    return vectors / np.sqrt(values + eps) @ vectors.T


@whiten.mistake("X is not centred when you get it. Subtract each column's mean first.")
def not_centred(X: Array, eps: float) -> Array:
    return whiten.reference(np.vstack([X, -X]), eps)


@whiten.mistake(
    "Your covariance is right on paper, but far from zero it is lost in rounding. "
    "Subtract the means before you multiply."
)
def centres_afterwards(X: Array, eps: float) -> Array:
    C = np.mean(X[:, :, None] * X[:, None], axis=0) - np.outer(X.mean(axis=0), X.mean(axis=0))
    values, vectors = np.linalg.eigh(C)
    return vectors / np.sqrt(values + eps) @ vectors.T


@whiten.mistake("You add a small number of your own to eps, which matters when the data is small.")
def extra_eps(X: Array, eps: float) -> Array:
    return whiten.reference(X, eps + 1e-8)


# ------------------------------------------------------------------------------------ fold_inputs

fold = Exercise(
    "fold_inputs", lecture="07_normalization.ipynb#Reuse-the-training-statistics", forbids=LIBRARIES
)


def standardizing_layer(draw: Draw) -> Case:
    units, n = draw.pick((1, 2), (3, 5))
    M = np.diag(np.abs(draw.normal(n)) + 1.5)
    return Case(draw.normal(units, n), draw.normal(units), draw.normal(n), M)


def mixing_layers(draw: Draw) -> Iterator[Case]:
    """The first is square throughout, where a missing transpose raises no error."""
    for units, n, k in draw.pick(
        [(2, 2, 2), (1, 2, 1), (2, 4, 3)], [(4, 4, 4), (1, 3, 1), (5, 6, 3), (2, 3, 4)]
    ):
        yield Case(draw.normal(units, k), draw.normal(units), draw.normal(n), draw.normal(n, k))


@fold.holds("Folds a diagonal M, as in standardizing", points=2)
def diagonal(draw: Draw) -> Iterator[Case]:
    yield standardizing_layer(draw)


@fold.holds("Gives the weights for any M", points=2)
def folded_weights(draw: Draw) -> Iterator[Case]:
    for case in mixing_layers(draw):
        yield case.expect("W_raw", RESULT[0])


@fold.holds("Gives the bias for any M", points=3)
def folded_bias(draw: Draw) -> Iterator[Case]:
    for case in mixing_layers(draw):
        yield case.expect("b_raw", RESULT[1])


@fold.mistake("The bias is unchanged, so nothing subtracts the mean any more.")
def keeps_the_bias(W: Array, b: Array, mean: Array, M: Array) -> Arrays:
    return fold.reference(W, b, 0 * mean, M)


@fold.mistake("Your bias adds the mean's effect. The preparation subtracts the mean.")
def adds_the_mean(W: Array, b: Array, mean: Array, M: Array) -> Arrays:
    return fold.reference(W, b, -mean, M)


@fold.mistake("The old bias is lost. The layer still has to add it.")
def loses_the_bias(W: Array, b: Array, mean: Array, M: Array) -> Arrays:
    return fold.reference(W, 0 * b, mean, M)


@fold.mistake("Your bias sends the mean through the old weights alone. It goes through M first.")
def mean_skips_the_matrix(W: Array, b: Array, mean: Array, M: Array) -> Arrays:
    return W @ M.T, b - W @ mean


@fold.mistake("That works only for a symmetric M. Write out the shapes, and mind the transposes.")
def takes_it_for_symmetric(W: Array, b: Array, mean: Array, M: Array) -> Arrays:
    return fold.reference(W, b, mean, M.T)


# --------------------------------------------------------------------- nine digits, at any scale


@fit.holds(EXACT, points=0.5)
def exact_statistics(draw: Draw) -> Iterator[Case]:
    """No std is below the 1e-5 that the text allows for."""
    for unit in 1e-4, 1e12:
        yield fit.to_nine_digits(Case(unit * features(draw, *draw.pick((3, 2), (7, 3)))))


@sets.holds(EXACT, points=0.3)
def exact_sets(draw: Draw) -> Iterator[Case]:
    m, n = draw.pick((3, 2), (5, 5))
    for unit in 1e-4, 1e12:
        yield sets.to_nine_digits(Case(*(unit * features(draw, m, n) for _ in range(3))))


@clip.holds(EXACT, points=0.5)
def exact_clipping(draw: Draw) -> Iterator[Case]:
    """At these sizes, the 1e-6 that may be added to the norm has no effect."""
    grads, max_norm = gradient(draw, 5), draw.uniform(2, 4)
    for unit, limit in [(1e-24, max_norm), (1e12, max_norm), (1e12, 1e12 * max_norm), (1e12, 1e-9)]:
        yield clip.to_nine_digits(Case([unit * grad for grad in grads], limit))


def without_eps(draw: Draw) -> Iterator[Case]:
    yield Case(correlated(draw, *draw.pick((5, 2), (14, 4))), 0.0)


apply.stays_exact(uses_given, any_size=["X mean std"])
merge.stays_exact(summaries, any_size=["first second"])
whiten.stays_exact(without_eps, any_size=["X"])
fold.stays_exact(mixing_layers, any_size=["W b", "M b"])
