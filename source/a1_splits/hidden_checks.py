"""Splits, folds, leaks and comparisons. Any right partition passes, as only counts are judged."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

from goodfit_teach.spec import LIBRARIES, RESULT, Case, Draw, Exercise, Formula

Sets = tuple[Array, ...]
Folds = list[tuple[Array, Array]]


def covered(indices: Any, n: int) -> Any:
    """How many of 0 to n - 1 occur."""
    return np.size(np.intersect1d(indices, Formula("arange", [n])))


def rows_picked(indices: Any, n: int) -> Any:
    """Cannot be measured unless the indices are whole numbers that can index n rows."""
    return np.ndim(Formula("arange", [n])[indices])


# ---------------------------------------------------------------------------------- split_indices

split = Exercise("split_indices", lecture="01_splits.ipynb#Shuffle,-then-cut", forbids=LIBRARIES)
SETS = ("train", "dev", "test")


def uneven_splits(draw: Draw) -> Iterator[Case]:
    """Sizes that round up and down in each combination, and never from an exact half."""
    for public, parts in [
        ((50, 0.214, 0.114), (0.7, 0.7)),
        ((41, 0.3, 0.2), (0.3, 0.3)),
    ]:
        n = draw.integer(120, 200)
        hidden = n, (draw.integer(25, 35) + parts[0]) / n, (draw.integer(10, 20) + parts[1]) / n
        yield Case(*draw.pick(public, hidden), draw.generator())


def with_sizes(case: Case) -> Case:
    sizes = np.stack([RESULT[i].length() for i in range(3)])
    return case.expect("the list of the sizes of train, dev and test", sizes)


@split.holds("Gives each set its size", points=1.5)
def sizes(draw: Draw) -> Iterator[Case]:
    yield from map(with_sizes, uneven_splits(draw))
    # Exact halves, of which `round` takes one down and the other up.
    yield with_sizes(
        Case(draw.pick(20, 4 + 16 * draw.integer(2, 6)), 0.125, 0.375, draw.generator())
    )


@split.holds("Puts each index in exactly one set", points=1.5)
def partition(draw: Draw) -> Iterator[Case]:
    for case in uneven_splits(draw):
        n, together = case.args[0], np.concatenate([RESULT[i] for i in range(3)])
        case.expect("the number of indices in all", np.size(together), n)
        # Yes or no, because how many are missed depends on the draw.
        case.expect("whether every index occurs", covered(together, n) == n, True)
        dimensions = np.stack([rows_picked(RESULT[i], n) for i in range(3)])
        yield case.expect("the number of dimensions of each set", dimensions)


@split.holds("Deals the examples at random", points=1.5)
def shuffled(draw: Draw) -> Iterator[Case]:
    # Each share has a standard deviation below 0.016, so 0.12 is more than seven of them.
    case = Case(draw.pick(2000, 2400), 0.3, 0.3, draw.generator())
    for i, share in enumerate([0.4, 0.3, 0.3]):
        followed = np.mean(np.isin(np.add(RESULT[i], 1), RESULT[i]))
        what = f"the share of {SETS[i]} examples whose next row is in {SETS[i]} too"
        case.expect(what, followed, share, atol=0.12)
        # A block of neighbours has failed above, wherever it lies.
        early = np.mean(np.less(RESULT[i], case.args[0] // 2))
        spread_out = (np.abs(early - 0.5) < 0.12) | (followed > 0.9)
        case.expect(f"whether {SETS[i]} draws evenly on early and late rows", spread_out, True)
    yield case


@split.holds("Allows a set to be empty", points=0.5)
def empty_sets(draw: Draw) -> Iterator[Case]:
    n = draw.pick(10, 5 * draw.integer(5, 12))
    for fractions in [(0.2, 0.0), (0.0, 0.4), (0.004, 0.003), (0.4, 0.6)]:
        case = with_sizes(Case(n, *fractions, draw.generator()))
        dimensions = np.stack([rows_picked(RESULT[i], n) for i in range(3)])
        yield case.expect("the number of dimensions of each set", dimensions)


def cut(order: Array, n_dev: int, n_test: int) -> Sets:
    return order[n_dev + n_test :], order[:n_dev], order[n_dev : n_dev + n_test]


@split.mistake("The sets are blocks of neighbouring rows. Deal the examples in a random order.")
def never_shuffles(n: int, dev: float, test: float, rng: Generator) -> Sets:
    return cut(np.arange(n), round(n * dev), round(n * test))


@split.mistake(
    "Each set is still a block of neighbouring rows. Shuffling a set after the cut changes its "
    "order, but not who is in it: shuffle first."
)
def shuffles_after_cutting(n: int, dev: float, test: float, rng: Generator) -> Sets:
    return tuple(map(rng.permutation, never_shuffles(n, dev, test, rng)))


@split.mistake("Your sizes are rounded down, as `int` and `//` do. Round to the nearest.")
def rounds_down(n: int, dev: float, test: float, rng: Generator) -> Sets:
    return cut(rng.permutation(n), int(n * dev), int(n * test))


@split.mistake("Your sizes are always rounded up. Round to the nearest whole number.")
def rounds_up(n: int, dev: float, test: float, rng: Generator) -> Sets:
    return cut(rng.permutation(n), math.ceil(n * dev), math.ceil(n * test))


@split.mistake("You take an exact half up. Python's `round` takes it to the even neighbour.")
def rounds_a_half_up(n: int, dev: float, test: float, rng: Generator) -> Sets:
    return cut(rng.permutation(n), int(n * dev + 0.5), int(n * test + 0.5))


@split.mistake(
    "You round the training share, or the two fractions together, so the test set is off by one. "
    "Round the sizes of dev and test each on its own, and give train the rest."
)
def rounds_the_training_share(n: int, dev: float, test: float, rng: Generator) -> Sets:
    return cut(rng.permutation(n), round(n * dev), round(n * (dev + test)) - round(n * dev))


@split.mistake("Dev has the size of test, and test the size of dev. Return train, dev, test.")
def swaps_dev_and_test(n: int, dev: float, test: float, rng: Generator) -> Sets:
    return cut(rng.permutation(n), round(n * test), round(n * dev))


@split.mistake(
    "Your dev set is a fraction of what is left after the test set is taken. "
    "Both fractions are of all n examples."
)
def fraction_of_the_rest(n: int, dev: float, test: float, rng: Generator) -> Sets:
    return cut(rng.permutation(n), round((n - round(n * test)) * dev), round(n * test))


@split.mistake(
    "Some examples occur twice and others never. Separate draws overlap, and so do draws with "
    "replacement: all three sets must come from one shuffle."
)
def draws_overlap(n: int, dev: float, test: float, rng: Generator) -> Sets:
    blocks = never_shuffles(n, dev, test, rng)
    return tuple(rng.choice(n, len(block), replace=False) for block in blocks)


@split.mistake(
    "With a test_fraction of 0 your test set holds everything. Counting back 0 from the end of an "
    "array lands at its start."
)
def minus_zero_slice(n: int, dev: float, test: float, rng: Generator) -> Sets:
    order, n_dev, n_test = rng.permutation(n), round(n * dev), round(n * test)
    return order[: n - n_dev - n_test], order[n - n_dev - n_test : -n_test], order[-n_test:]


@split.mistake("Your indices are floats, which cannot pick rows from an array. Keep them integers.")
def float_indices(n: int, dev: float, test: float, rng: Generator) -> Sets:
    return cut(rng.permutation(n).astype(float), round(n * dev), round(n * test))


# ---------------------------------------------------------------------------------- kfold_indices

kfold = Exercise(
    "kfold_indices", lecture="04_cross_validation.ipynb#Taking-turns-in-k-folds", forbids=LIBRARIES
)


def fold_cases(draw: Draw) -> Iterator[tuple[Case, int, int]]:
    """A large remainder, a remainder of 1, none, and leave-one-out."""
    size = draw.integer(4, 9)
    public = [(11, 4), (7, 3), (6, 2), (3, 3)]
    for n, k in draw.pick(public, [(5 * size + 3, 5), (4 * size + 1, 4), (3 * size, 3), (6, 6)]):
        yield Case(n, k), n, k


@kfold.holds("Puts each index in exactly one dev fold", points=2)
def each_once(draw: Draw) -> Iterator[Case]:
    # In floating point, 7 * (n / 7) falls just short of these n.
    awkward = draw.pick(61, 115)
    for case, n, k in [*fold_cases(draw), (Case(awkward, 7), awkward, 7), (Case(301, 2), 301, 2)]:
        together = np.concatenate([RESULT[turn][1] for turn in range(k)])
        case.expect("the number of pairs", RESULT.length(), k)
        case.expect("the number of indices in all dev folds", np.size(together), n)
        case.expect("the number of examples that get a turn in dev", covered(together, n), n)
        yield case.expect("the number of dimensions of a fold", rows_picked(together, n), 1)


@kfold.holds("Shares all n among folds whose sizes differ by at most 1", points=1.5)
def balanced(draw: Draw) -> Iterator[Case]:
    for case, _, k in fold_cases(draw):
        lengths = np.stack([RESULT[turn][1].length() for turn in range(k)])
        yield case.expect("the sorted list of the dev folds' sizes", np.sort(lengths))


@kfold.holds("Trains on all the other indices", points=1.5)
def complement(draw: Draw) -> Iterator[Case]:
    for case, n, k in fold_cases(draw):
        pairs = [np.concatenate([RESULT[turn][0], RESULT[turn][1]]) for turn in range(k)]
        lengths = np.stack([np.size(pair) for pair in pairs])
        distinct = np.stack([covered(pair, n) for pair in pairs])
        case.expect("the sorted list of len(train) + len(dev)", np.sort(lengths))
        case.expect("the fewest different examples in a pair", np.min(distinct), n)
        yield case.expect("the number of dimensions of train", rows_picked(RESULT[0][0], n), 1)


def folds_between(n: int, edges: list[int]) -> Folds:
    rows = np.arange(n)
    return [
        (np.concatenate([rows[:start], rows[stop:]]), rows[start:stop])
        for start, stop in zip(edges, edges[1:], strict=False)
    ]


@kfold.mistake(
    "When k does not divide n, the examples left over never get a turn in a dev fold. "
    "Share them out, one to a fold."
)
def drops_the_remainder(n: int, k: int) -> Folds:
    return folds_between(n, [turn * (n // k) for turn in range(k + 1)])


@kfold.mistake("One fold takes the whole remainder. Share it out, so that no fold gets two extra.")
def last_fold_takes_the_rest(n: int, k: int) -> Folds:
    return folds_between(n, [turn * (n // k) for turn in range(k)] + [n])


@kfold.mistake(
    "You round the fold size up, which leaves too little for the last fold. "
    "Only as many folds as the remainder get an extra example."
)
def rounds_the_size_up(n: int, k: int) -> Folds:
    return folds_between(n, [turn * math.ceil(n / k) for turn in range(k + 1)])


@kfold.mistake(
    "For some n and k, the last example never gets a turn. In floating point, k * (n / k) can fall "
    "just short of n. Work out the edges of the folds in whole numbers."
)
def edges_in_floats(n: int, k: int) -> Folds:
    return folds_between(n, [int(turn * (n / k)) for turn in range(k + 1)])


@kfold.mistake("Your dev folds are the large part of each pair. The order is (train, dev).")
def dev_first(n: int, k: int) -> Folds:
    return [(dev, train) for train, dev in kfold.reference(n, k)]


@kfold.mistake("Your training sets still hold the dev fold, so the model has seen its exam.")
def trains_on_everything(n: int, k: int) -> Folds:
    return [(np.arange(n), dev) for _, dev in kfold.reference(n, k)]


@kfold.mistake(
    "Your training indices are floats, which cannot pick rows from an array. "
    "Joining an empty list to an array of integers has that effect."
)
def float_training_indices(n: int, k: int) -> Folds:
    return [(train.astype(float), dev) for train, dev in kfold.reference(n, k)]


# --------------------------------------------------------------------------------------- diagnose

diagnosis = Exercise(
    "diagnose", lecture="03_bias_variance.ipynb#Three-errors-and-two-gaps", forbids=LIBRARIES
)
Verdicts = tuple[bool, bool]


def four_cases(draw: Draw) -> Iterator[Case]:
    if not draw.hidden:
        for errors in [(0.01, 0.01, 0.16), (0.01, 0.15, 0.17), (0.01, 0.15, 0.3)]:
            yield Case(*errors, 0.05)
        yield Case(0.15, 0.22, 0.29, 0.1)
        yield Case(0.1, 0.1032, 0.1064, 0.003)
        yield Case(0.1, 0.151, 0.202, 0.05)
        return
    # Tolerances on both sides of any that an answer might have built in.
    for gaps, low, high in [
        ((0.9, 1.1), 0.002, 0.004),
        ((1.1, 0.9), 0.1, 0.15),
        ((1.1, 1.1), 0.002, 0.004),
        ((0.9, 0.9), 0.1, 0.15),
    ]:
        bayes, tolerance = draw.uniform(0.2, 0.3), draw.uniform(low, high)
        yield Case(bayes, bayes + gaps[0] * tolerance, bayes + sum(gaps) * tolerance, tolerance)


@diagnosis.holds("Finds high bias", points=1.5)
def finds_bias(draw: Draw) -> Iterator[Case]:
    for case in four_cases(draw):
        yield case.expect("high_bias", RESULT[0]).expect("the number of values", RESULT.length())


@diagnosis.holds("Finds high variance", points=1.5)
def finds_variance(draw: Draw) -> Iterator[Case]:
    for case in four_cases(draw):
        yield case.expect("high_variance", RESULT[1])


@diagnosis.holds("Counts a gap only if it exceeds the tolerance", points=1)
def edges(draw: Draw) -> Iterator[Case]:
    # Sums of powers of 2 are exact, so every way of writing the comparison sees the same tie.
    bayes, tolerance = draw.pick((0.25, 0.0625), (draw.integer(20, 30) / 128, 1 / 32))
    for bias, variance in [(1, 2), (2, 1), (-2, 2), (2, -2)]:
        train = bayes + bias * tolerance
        case = Case(bayes, train, train + variance * tolerance, tolerance)
        yield case.expect("high_bias", RESULT[0]).expect("high_variance", RESULT[1])
    hair = 2.0**-50
    yield Case(bayes, bayes + tolerance + hair, bayes + 2 * (tolerance + hair), tolerance)
    yield Case(0.0, 0.0, 2.0**-80, 0.0)


@diagnosis.mistake(
    "You judge the training error by itself. No model beats the Bayes error, "
    "so only the part above it is bias."
)
def ignores_bayes(bayes: float, train: float, dev: float, tolerance: float) -> Verdicts:
    return train > tolerance, dev - train > tolerance


@diagnosis.mistake(
    "You measure variance from the Bayes error, which counts the bias again. "
    "Variance shows in the step from the training set to the dev set."
)
def variance_from_bayes(bayes: float, train: float, dev: float, tolerance: float) -> Verdicts:
    return train - bayes > tolerance, dev - bayes > tolerance


@diagnosis.mistake("A gap that equals the tolerance does not exceed it.")
def counts_a_tie(bayes: float, train: float, dev: float, tolerance: float) -> Verdicts:
    return train - bayes >= tolerance, dev - train >= tolerance


@diagnosis.mistake(
    "You take the size of a gap and lose its sign. A dev error below the training error is no sign "
    "of variance, nor is a training error below the Bayes error a sign of bias."
)
def absolute_gaps(bayes: float, train: float, dev: float, tolerance: float) -> Verdicts:
    return abs(train - bayes) > tolerance, abs(dev - train) > tolerance


@diagnosis.mistake(
    "You count only the dev error above the Bayes error, as the lecture's widget does. "
    "Here the second gap always starts from the training error."
)
def as_the_widget(bayes: float, train: float, dev: float, tolerance: float) -> Verdicts:
    return train - bayes > tolerance, dev - max(train, bayes) > tolerance


@diagnosis.mistake("Once you find bias you stop looking for variance. A model can have both.")
def never_both(bayes: float, train: float, dev: float, tolerance: float) -> Verdicts:
    return train - bayes > tolerance, train - bayes <= tolerance < dev - train


@diagnosis.mistake("Your two answers are the wrong way round. Bias comes first.")
def variance_first(bayes: float, train: float, dev: float, tolerance: float) -> Verdicts:
    return dev - train > tolerance, train - bayes > tolerance


# ---------------------------------------------------------------------------------- bias_variance

decomposition = Exercise(
    "bias_variance", lecture="03_bias_variance.ipynb#The-decomposition", forbids=LIBRARIES
)
Parts = tuple[Any, Any]


def ensembles(draw: Draw) -> Iterator[Case]:
    """The square case gives a mix-up of the axes a value to be known by, not an error."""
    for models, points in draw.pick([(2, 3), (3, 3), (1, 2)], [(7, 12), (5, 5), (1, 6)]):
        yield Case(draw.normal(models, points), draw.normal(points))


@decomposition.holds("Gives the squared bias", points=2)
def squared_bias(draw: Draw) -> Iterator[Case]:
    for case in ensembles(draw):
        yield case.expect("bias²", RESULT[0]).expect("the number of values", RESULT.length())


@decomposition.holds("Gives the variance", points=2)
def variance(draw: Draw) -> Iterator[Case]:
    for case in ensembles(draw):
        yield case.expect("the variance", RESULT[1])


@decomposition.mistake(
    "Your bias² is the whole mean squared error. Average the models first, and then compare."
)
def squares_before_averaging(predictions: Array, truth: Array) -> Parts:
    return np.mean((predictions - truth) ** 2), predictions.var(0).mean()


@decomposition.mistake(
    "You average over the points before squaring, so too high in one place cancels too low in "
    "another. Square at each point."
)
def squares_last(predictions: Array, truth: Array) -> Parts:
    return np.mean(predictions - truth) ** 2, predictions.var(0).mean()


@decomposition.mistake("Your bias is not squared.")
def bias_not_squared(predictions: Array, truth: Array) -> Parts:
    return np.mean(predictions - truth), predictions.var(0).mean()


@decomposition.mistake("Your variance divides by one less than the number of models.")
def sample_variance(predictions: Array, truth: Array) -> Parts:
    return decomposition.reference(predictions, truth)[0], predictions.var(0, ddof=1).mean()


@decomposition.mistake(
    "You take one variance of the whole table, which also counts how the curve rises and falls. "
    "Ask how much the models disagree at each point."
)
def pools_the_points(predictions: Array, truth: Array) -> Parts:
    return decomposition.reference(predictions, truth)[0], predictions.var()


@decomposition.mistake("Your variance runs along each model's row. It should run across models.")
def variance_along_points(predictions: Array, truth: Array) -> Parts:
    return decomposition.reference(predictions, truth)[0], predictions.var(1).mean()


@decomposition.mistake("You add up over the points. Both results are averages over them.")
def sums_over_points(predictions: Array, truth: Array) -> Parts:
    return np.sum((predictions.mean(0) - truth) ** 2), predictions.var(0).sum()


# ------------------------------------------------------------------------------- duplicate_groups

duplicates = Exercise("duplicate_groups", lecture="01_splits.ipynb#Leakage", forbids=LIBRARIES)


def scattered(draw: Draw, shapes: list[list[tuple[int, int]]]) -> Array:
    """Shapes far from one another, in whole numbers, so that every way to a distance is exact."""
    rows = [(x + 100 * place, y, 7) for place, shape in enumerate(shapes) for x, y in shape]
    X = np.array(rows, dtype=float)
    if draw.hidden:
        return X[:, draw.rng.permutation(3)] + draw.rng.integers(-50, 50, size=3)
    return X[:, :2].copy()


def pairs_of_rows(draw: Draw) -> Array:
    """Pairs at distances 4, 5 and 7.07. The rows of a pair are never next to one another."""
    steps = [(0, 4), (3, 4), (5, 5)] * draw.pick(1, 2)
    X = scattered(draw, [[(0, 0), step] for step in steps])
    return np.vstack([X[::2], X[1::2][::-1]])


@duplicates.holds("Names each group of neighbours by its lowest row number", points=2)
def finds_pairs(draw: Draw) -> Iterator[Case]:
    X = pairs_of_rows(draw)
    case = Case(X, draw.uniform(5.3, 6.5)).expect()
    yield case.expect("the number of dimensions of X[result, 0]", rows_picked(RESULT, len(X)), 1)
    yield Case(np.hstack([np.zeros((len(X), 2)), X]), 6.0)


@duplicates.holds("Follows chains of any length, in any order of the rows", points=4)
def follows_chains(draw: Draw) -> Iterator[Case]:
    for order in [[0, 2, 1], [0, 3, 2, 1], [0, 2, 4, 6, 5, 3, 1]]:
        yield Case(scattered(draw, [[(2 * place, 0) for place in order]]), 2.5)
    # A cross, whose lowest row is at its centre, so that the search has to branch.
    arms = [(x * far, y * far) for far in (2, 4) for x, y in [(1, 0), (-1, 0), (0, 1), (0, -1)]]
    yield Case(scattered(draw, [[(0, 0), *arms]]), 2.5)
    chain = [(2 * place, 0) for place in range(draw.pick(64, 70))]
    X = scattered(draw, [chain[:1], chain[:5], chain])[::-1]
    # Row 0 stays at one end of the long chain, so its name has the whole way to travel.
    yield Case(X[[0, *(1 + draw.rng.permutation(len(X) - 1))]], 2.5)


@duplicates.holds("Counts a distance that equals the radius, in any units", points=1)
def at_the_radius(draw: Draw) -> Iterator[Case]:
    X = pairs_of_rows(draw)
    yield Case(X, 5.0)
    yield Case(X, 4.9999)
    yield Case(np.vstack([X, X[1:3]]), 0.0)
    yield Case(X, 5 - 2.0**-36)
    yield Case(X * 2.0**-80, 6 * 2.0**-80)
    yield Case(X + draw.pick(1e9, 1e12), 6.0)
    yield Case(X[:1, :1], 1.0)


def distances(X: Array, order: float = 2) -> Array:
    return np.linalg.norm(X[:, None] - X, order, axis=2)


def linked(near: Array) -> Array:
    reach = near | np.eye(len(near), dtype=bool)
    for _ in range(len(near).bit_length()):
        reach = reach @ reach
    return reach.argmax(axis=1)


@duplicates.mistake("Each row takes the number of its lowest neighbour, but chains go further.")
def neighbours_only(X: Array, radius: float) -> Array:
    return np.argmax(distances(X) <= radius, axis=1)


@duplicates.mistake(
    "Some chains are left in pieces. When a row links two groups, every member of both needs the "
    "new name, and one pass over the neighbours does not reach them all."
)
def one_pass(X: Array, radius: float) -> Array:
    names = np.arange(len(X))
    for near in distances(X) <= radius:
        names[near] = names[near].min()
    return names


@duplicates.mistake(
    "Short chains are right, but a long one is left in pieces. Do you make a fixed number of "
    "passes? Carry on until nothing changes."
)
def ten_passes(X: Array, radius: float) -> Array:
    names = np.arange(len(X))
    for near in [*(distances(X) <= radius)] * 10:
        names[near] = names[near].min()
    return names


@duplicates.mistake("Rows that are exactly `radius` apart are neighbours too.")
def strictly_closer(X: Array, radius: float) -> Array:
    return linked(distances(X) < radius)


@duplicates.mistake("You compare the squared distance with the radius itself.")
def squared_distance(X: Array, radius: float) -> Array:
    return linked(distances(X) ** 2 <= radius)


@duplicates.mistake("You add up absolute differences. The Euclidean distance adds their squares.")
def city_blocks(X: Array, radius: float) -> Array:
    return linked(distances(X, 1) <= radius)


@duplicates.mistake("You number the groups 0, 1, 2, ... A group's name is its lowest row number.")
def counts_the_groups(X: Array, radius: float) -> Array:
    return np.unique(duplicates.reference(X, radius), return_inverse=True)[1]


@duplicates.mistake("You allow a little more than the radius, which is a lot in tiny units.")
def padded_radius(X: Array, radius: float) -> Array:
    return duplicates.reference(X, radius + 1e-8)


@duplicates.mistake(
    "Far from the origin, your distances are lost in rounding. Do you expand the square, and "
    "subtract one huge number from another? Subtract the rows first."
)
def expands_the_square(X: Array, radius: float) -> Array:
    squares = np.sum(X**2, axis=1)
    return linked(squares[:, None] + squares - 2 * X @ X.T <= radius**2)


# ------------------------------------------------------------------------------------ group_kfold

grouped = Exercise(
    "group_kfold", lecture="04_cross_validation.ipynb#Folds-when-a-class-is-rare", forbids=LIBRARIES
)


def grouped_rows(draw: Draw) -> Iterator[tuple[Case, Array, int]]:
    """Sizes, in order of name and of first appearance, that defeat methods with no guarantee."""
    big = draw.pick(3, draw.integer(4, 7))
    for counts, k in [
        ([big, 1, big, 1], 2),  # dealing in turn
        ([big] * 3 + [1] * 6, 3),  # equal runs of groups
        ([3] * 5, 4),  # filling each fold to its share
        ([1, 3 * big, 1], 3),  # cutting at equal shares of the rows
        ([big, 1, 1, big] * 2, 2),  # dealing back and forth
        (draw.rng.permutation([1, big] * draw.pick(12, 40)), draw.pick(5, 8)),  # dealing at random
    ]:
        names = np.cumsum([0, *draw.rng.integers(1, 30, len(counts) - 1)])
        others = draw.rng.permutation(np.repeat(names, np.subtract(counts, 1)))
        groups = np.concatenate([names, others])
        yield Case(groups, k), groups, k
    groups = draw.rng.permutation(np.repeat(np.arange(4), [big, 1, 2, big]))  # names with no gaps
    yield Case(groups, 2), groups, 2


def parted(groups: Array, k: int) -> Any:
    """How many times a group is on both sides of a pair."""
    name_of = Formula("asarray", [groups])
    both = [np.intersect1d(name_of[RESULT[turn][0]], name_of[RESULT[turn][1]]) for turn in range(k)]
    return np.size(np.concatenate(both))


@grouped.holds("Gives each row one turn in dev, and trains on all the others", points=1)
def grouped_partition(draw: Draw) -> Iterator[Case]:
    for case, groups, k in grouped_rows(draw):
        m, held_out = len(groups), np.concatenate([RESULT[turn][1] for turn in range(k)])
        case.expect("the number of pairs", RESULT.length(), k)
        case.expect("the number of indices in all dev folds", np.size(held_out), m)
        case.expect("the number of rows that get a turn in dev", covered(held_out, m), m)
        pairs = [np.concatenate([RESULT[turn][0], RESULT[turn][1]]) for turn in range(k)]
        whole = np.stack([(np.size(pair) == m) & (covered(pair, m) == m) for pair in pairs])
        yield case.expect("whether each pair holds every row once", np.all(whole), True)


@grouped.holds("Never parts a group", points=2)
def keeps_groups_together(draw: Draw) -> Iterator[Case]:
    for case, groups, k in grouped_rows(draw):
        yield case.expect("the number of times that a group is parted", parted(groups, k), 0)


@grouped.holds("Balances the folds with whole groups, and leaves none empty", points=4)
def grouped_balance(draw: Draw) -> Iterator[Case]:
    for case, groups, k in grouped_rows(draw):
        lengths = np.stack([RESULT[turn][1].length() for turn in range(k)])
        case.expect("the number of times that a group is parted", parted(groups, k), 0)
        case.expect("the number of indices in all dev folds", np.sum(lengths), len(groups))
        case.at_least("the size of the smallest dev fold", np.min(lengths), 1)
        what = "the difference in size between the largest dev fold and the smallest"
        yield case.at_most(what, np.ptp(lengths), int(np.bincount(groups).max()))


def folds_of(fold: Array, k: int) -> Folds:
    return [(np.where(fold != turn)[0], np.where(fold == turn)[0]) for turn in range(k)]


@grouped.mistake("These are plain folds, which put the rows of one group on both sides.")
def ignores_the_groups(groups: Array, k: int) -> Folds:
    return kfold.reference(len(groups), k)


@grouped.mistake(
    "You deal the groups out in turn, so one fold can get all the large ones. "
    "Keep count of the rows that each fold has so far."
)
def deals_in_turn(groups: Array, k: int) -> Folds:
    return folds_of(np.unique(groups, return_inverse=True)[1] % k, k)


@grouped.mistake("Your folds have equal numbers of groups. It is the rows that must be balanced.")
def equal_runs_of_groups(groups: Array, k: int) -> Folds:
    runs = np.array_split(np.unique(groups), k)
    return folds_of(sum(turn * np.isin(groups, run) for turn, run in enumerate(runs)), k)


@grouped.mistake(
    "You fill one fold to its share before you start the next. Each overshoots a little, "
    "which can leave too little for the last."
)
def fills_one_at_a_time(groups: Array, k: int) -> Folds:
    fold, turn = np.full(len(groups), -1), 0
    for name in np.unique(groups):
        fold[groups == name] = turn
        turn += turn < k - 1 and np.sum(fold == turn) >= len(groups) / k
    return folds_of(fold, k)


@grouped.mistake(
    "When the names have no gaps, some rows never get a turn in dev. Do you count the groups as "
    "groups.max()? The names start at 0, so there can be one more."
)
def one_group_short(groups: Array, k: int) -> Folds:
    counted = np.argsort(-np.bincount(groups), kind="stable")[: groups.max()]
    fold = np.full(len(groups), -1)
    for place, name in enumerate(counted):  # largest first, which does balance the folds
        fold[groups == name] = place % k
    return folds_of(fold, k)


@grouped.mistake("Your folds hold the names of groups. They should hold those groups' row numbers.")
def returns_the_names(groups: Array, k: int) -> Folds:
    return [
        tuple(np.unique(groups[rows]) for rows in pair) for pair in grouped.reference(groups, k)
    ]


# --------------------------------------------------------------------------------- paired_p_value

paired = Exercise(
    "paired_p_value", lecture="01_splits.ipynb#How-large-a-dev-set", forbids=LIBRARIES
)


def results(draw: Draw, only_a: int, only_b: int, agree: int) -> Case:
    """Two models' results. Where they agree, they are right more often than wrong."""
    counts = [only_a, only_b, agree - agree // 3, agree // 3]
    kinds = draw.rng.permutation(np.repeat(np.arange(4), counts))
    case = Case(np.isin(kinds, [0, 2]), np.isin(kinds, [1, 2]))
    return case.expect("the p-value", atol=1e-12)


@paired.holds("Gives the exact probability, whichever model is ahead", points=4)
def exact_chance(draw: Draw) -> Iterator[Case]:
    few, more = draw.pick((1, 4), (draw.integer(2, 4), draw.integer(7, 10)))
    yield results(draw, few, more, draw.pick(3, 20))
    yield results(draw, more + 1, few, draw.pick(4, 11))
    yield results(draw, 0, more, 0)


@paired.holds("Gives 1 when no gap could be smaller", points=2)
def no_gap(draw: Draw) -> Iterator[Case]:
    wins = draw.pick(2, draw.integer(3, 9))
    for only_a, only_b in [(wins, wins), (0, 0), (wins + 1, wins)]:
        yield results(draw, only_a, only_b, 3)


@paired.holds("Stays exact on a large dev set", points=2)
def large_dev_set(draw: Draw) -> Iterator[Case]:
    wins = draw.pick(100, draw.integer(170, 190))
    yield results(draw, wins, wins + draw.integer(20, 30), draw.pick(300, 1500))
    yield results(draw, wins + draw.pick(80, 110), wins, 100)
    yield paired.to_nine_digits(results(draw, 1, draw.pick(66, draw.integer(67, 75)), 4))


def chance(n: int, gap: int) -> float:
    """The probability that n fair coins give heads and tails at least `gap` apart."""
    return sum(math.comb(n, j) for j in range(n + 1) if abs(n - 2 * j) >= gap) / 2**n


def differences(a: Array, b: Array) -> tuple[int, int]:
    return int(np.sum(a != b)), abs(int(a.sum()) - int(b.sum()))


def one_tail(a: Array, b: Array) -> float:
    n, gap = differences(a, b)
    return sum(math.comb(n, j) for j in range((n - gap) // 2 + 1)) / 2**n


@paired.mistake("You count gaps in one direction only. As large a gap the other way counts too.")
def one_sided(a: Array, b: Array) -> float:
    return one_tail(a, b)


@paired.mistake("With a real gap of 0 you get more than 1: doubling counts the middle twice.")
def middle_counted_twice(a: Array, b: Array) -> float:
    return 2 * one_tail(a, b)


@paired.mistake("You leave out the outcomes whose gap is just as large as the real one.")
def strictly_further(a: Array, b: Array) -> float:
    n, gap = differences(a, b)
    return chance(n, gap + 1)


@paired.mistake("You count only gaps of exactly the real size. Larger ones count too.")
def only_this_gap(a: Array, b: Array) -> float:
    n, gap = differences(a, b)
    return chance(n, gap) - chance(n, gap + 1)


@paired.mistake("Every example moves your gap. What does a swap do where the two models agree?")
def every_example_counts(a: Array, b: Array) -> float:
    return chance(len(a), differences(a, b)[1])


@paired.mistake(
    "A tiny p-value is lost in rounding. Do you subtract from 1 a float that is nearly 1? "
    "Add up the outcomes that you want, or subtract in whole numbers."
)
def one_minus_the_rest(a: Array, b: Array) -> float:
    return 1 - (1 - paired.reference(a, b))


@paired.mistake(
    "On a large dev set your result is not finite. A power of 2 overflows if its exponent is a "
    "NumPy integer, so use Python's `int`."
)
def power_overflows(a: Array, b: Array) -> float:
    n, gap = differences(a, b)
    return chance(n, gap) * 2.0**n / 2 ** np.int64(n)


# --------------------------------------------------------------------- nine digits, at any scale


def one_ensemble(draw: Draw) -> Iterator[Case]:
    yield next(ensembles(draw))


decomposition.stays_exact(one_ensemble, any_size=["predictions truth"])
