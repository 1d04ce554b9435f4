from itertools import product

import numpy as np
from scipy.stats import norm

from goodfit.questions.bank import dropout
from tests.questions.reading import after, grid, near
from tests.questions.solving import numbers, solved_by


def sum_that_is_right_on_average(question):
    """Find the scale that keeps the mean over all masks, and use it with the mask given."""
    activations, mask, weights = grid(question.prompt)
    (given, *_) = numbers(question.prompt)
    chances = [1 - given, given] if "keep" in question.prompt else [given, 1 - given]
    scale = 1 / np.average([0, 1], weights=chances)
    return near(
        sum(scale * a * w for a, w, d in zip(activations, weights, mask, strict=True) if d), 0.005
    )


def slope_by_nudging_the_bias(question):
    p, (z, mask, slopes) = after("probability of", question.prompt), grid(question.prompt)
    below, above = (slopes @ (np.maximum(z + b, 0) * mask / p) for b in (-0.01, 0.01))
    return near((above - below) / 0.02, 0.005)


def bug_from_the_grids(question):
    p, axes = after("keep_prob =", question.prompt), question.figure.axes
    first, second = (np.asarray(ax.collections[0].get_array()) for ax in axes)
    value = numbers(axes[0].get_title())[-1]

    def looks_like(share, scale):
        return abs(first.mean() - share) < 0.05 and abs(value - scale) < 0.01

    signs = {
        "normal numbers": looks_like(norm.cdf(p), 1 / p),
        "chance of dropping": looks_like(1 - p, 1 / (1 - p)),
        "not rescaled": looks_like(p, 1),
        "multiplied": looks_like(p, p),
        "seeded again": np.array_equal(first, second),
        "share one mask": np.all(first == first[0]),
    }
    return lambda text: any(words in text and seen for words, seen in signs.items())


def error_over_all_masks(question):
    w1, w2, x1, x2, y, p = numbers(question.prompt)
    outcomes = product([(0, 1 - p), (1 / p, p)], repeat=2)
    errors = [c1 * c2 * (y - d1 * w1 * x1 - d2 * w2 * x2) ** 2 for (d1, c1), (d2, c2) in outcomes]
    return near(sum(errors), 0.005)


test_solved = solved_by(
    {
        dropout.input_of_the_next_layer: sum_that_is_right_on_average,
        dropout.gradient_through_dropout: slope_by_nudging_the_bias,
        dropout.bug_from_two_calls: bug_from_the_grids,
        dropout.error_under_dropout: error_over_all_masks,
    }
)
