"""Right answers to a1_splits, written by a model in ways that students might."""

import heapq
import math
import statistics
from collections import Counter
from fractions import Fraction

import numpy as np


def split_indices__train_first(n, dev_fraction, test_fraction, rng):
    rows = np.arange(n)
    rng.shuffle(rows)
    n_dev, n_test = int(np.round(n * dev_fraction)), int(np.round(n * test_fraction))
    n_train = n - n_dev - n_test
    return rows[:n_train], rows[n_train : n_train + n_dev], rows[n_train + n_dev :]


def split_indices__choice_and_sorted_sets(n, dev_fraction, test_fraction, rng):
    test = rng.choice(n, round(n * test_fraction), replace=False)
    rest = np.setdiff1d(np.arange(n), test)
    dev = rng.choice(rest, round(n * dev_fraction), replace=False)
    return [np.setdiff1d(rest, dev), np.sort(dev), np.sort(test)]


def split_indices__lists_from_a_hat(n, dev_fraction, test_fraction, rng):
    hat = list(range(n))
    dev, test = (
        [hat.pop(rng.integers(len(hat))) for _ in range(int(f"{n * fraction:.0f}"))]
        for fraction in (dev_fraction, test_fraction)
    )
    print(len(hat), len(dev), len(test))
    return hat, dev, test


def split_indices__ranks_of_random_keys(n, dev_fraction, test_fraction, rng):
    rank = rng.random(n).argsort().argsort()
    in_dev, in_test = rank < round(n * dev_fraction), rank >= n - round(n * test_fraction)
    return tuple(
        np.where(mask)[0].astype(np.uint32) for mask in (~in_dev & ~in_test, in_dev, in_test)
    )


def kfold_indices__array_split(n, k):
    folds = np.array_split(np.arange(n), k)
    return [(np.concatenate(folds[:i] + folds[i + 1 :]), folds[i]) for i in range(k)]


def kfold_indices__lists_with_large_folds_last(n, k):
    pairs = []
    for i in range(k):
        dev = range(i * n // k, (i + 1) * n // k)
        pairs.append([[j for j in range(n) if j not in dev], list(dev)])
    return pairs


def kfold_indices__shuffled(n, k):
    order = np.random.default_rng().permutation(n)
    return tuple((np.setdiff1d(order, order[i::k]), order[i::k]) for i in range(k))


def diagnose__branches(bayes_error, train_error, dev_error, tolerance):
    high_bias = high_variance = False
    if train_error > bayes_error + tolerance:
        high_bias = True
    if dev_error > train_error + tolerance:
        high_variance = True
    return high_bias, high_variance


def diagnose__array(bayes_error, train_error, dev_error, tolerance):
    return np.diff([bayes_error, train_error, dev_error]) > tolerance


def diagnose__gaps_floored_at_zero(bayes_error, train_error, dev_error, tolerance):
    gaps = train_error - bayes_error, dev_error - train_error
    return [max(gap, 0) > tolerance for gap in gaps]


def bias_variance__var(predictions, truth):
    return float(np.square(predictions.mean(0) - truth).mean()), float(predictions.var(0).mean())


def bias_variance__loops(predictions, truth):
    bias = variance = 0
    for column, right in zip(predictions.T.tolist(), truth, strict=True):
        bias += (statistics.fmean(column) - right) ** 2 / len(truth)
        variance += statistics.pvariance(column) / len(truth)
    return [bias, variance]


def bias_variance__what_is_left_of_the_error(predictions, truth):
    errors = predictions - truth
    bias = np.linalg.norm(errors.mean(axis=0)) ** 2 / truth.size
    return np.array([bias, np.mean(errors**2) - bias])


def duplicate_groups__search(X, radius):
    X = X - X[0]
    squares = (X**2).sum(1)
    near = squares[:, None] + squares - 2 * X @ X.T <= radius**2
    names = [None] * len(X)
    for first in range(len(X)):
        waiting = [first]
        while waiting:
            if names[row := waiting.pop()] is None:
                names[row] = first
                waiting.extend(np.flatnonzero(near[row]))
    return names


def duplicate_groups__union_find(X, radius):
    parent = list(range(len(X)))

    def root(i):
        return i if parent[i] == i else root(parent[i])

    for i in range(len(X)):
        for j in range(i):
            if math.dist(X[i], X[j]) <= radius:
                low, high = sorted([root(i), root(j)])
                parent[high] = low
    return np.array([root(i) for i in range(len(X))], dtype=np.int32)


def duplicate_groups__until_nothing_changes(X, radius):
    near = np.sqrt(((X[:, None] - X) ** 2).sum(-1)) <= radius
    names = np.arange(len(X))
    while not np.array_equal(names, lowest := np.where(near, names, len(X)).min(1)):
        names = lowest
    return names


def group_kfold__largest_first(groups, k):
    heap, fold_of = [(0, turn) for turn in range(k)], {}
    for name, count in Counter(groups.tolist()).most_common():
        size, fold_of[name] = heapq.heappop(heap)
        heapq.heappush(heap, (size + count, fold_of[name]))
    rows = range(len(groups))
    return [
        [[i for i in rows if (fold_of[groups[i]] == turn) == held] for held in (False, True)]
        for turn in range(k)
    ]


def group_kfold__dealt_in_order_of_size(groups, k):
    names, counts = np.unique(groups, return_counts=True)
    held = [np.isin(groups, names[np.argsort(counts)][turn::k]) for turn in range(k)]
    return tuple((np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in held)


def group_kfold__in_order_of_appearance(groups, k):
    fold, sizes = np.full(len(groups), -1), np.zeros(k)
    for row in reversed(range(len(groups))):
        if fold[row] < 0:
            fold[groups == groups[row]] = sizes.argmin()
            sizes[fold[row]] += np.sum(groups == groups[row])
    rows = np.arange(len(groups))
    return [(rows[fold != turn][::-1], rows[fold == turn]) for turn in range(k)]


def paired_p_value__twice_the_tail(right_a, right_b):
    wins = Counter(zip(right_a.tolist(), right_b.tolist(), strict=True))
    a, b = wins[True, False], wins[False, True]
    tail = sum(Fraction(math.comb(a + b, j), 2 ** (a + b)) for j in range(min(a, b) + 1))
    return min(1, float(2 * tail))


def paired_p_value__convolution(right_a, right_b):
    steps, chances = right_b.astype(int) - right_a, np.ones(1)
    for _ in steps[steps != 0]:
        chances = np.convolve(chances, [0.5, 0, 0.5])
    gaps = np.arange(len(chances)) - len(chances) // 2
    return chances[np.abs(gaps) >= abs(steps.sum())].sum()


def paired_p_value__one_minus_the_middle(right_a, right_b):
    n, gap = int(np.sum(right_a ^ right_b)), abs(right_a.sum() - right_b.sum())
    return (2**n - sum(math.comb(n, j) for j in range(n + 1) if abs(n - 2 * j) < gap)) / 2**n
