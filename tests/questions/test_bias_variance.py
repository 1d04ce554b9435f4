from itertools import product

import numpy as np

from goodfit.questions.bank import bias_variance
from tests.questions.reading import curves, grid, near
from tests.questions.solving import numbers, solved_by


def moves_by_what_each_could_win(question):
    *people, train, held, dev = grid(question.prompt)[:, 0]
    bayes = min(people)
    worthwhile = {
        "bigger": train - bayes > 3,
        "Regularize": min(held - train, held - bayes) > 3,
        "users": dev - held > 3,
        "Stop": dev - bayes <= 3,
    }
    return lambda text: any(word in text and worth for word, worth in worthwhile.items())


def error_over_every_case(question):
    signal, sigma, *predictions = numbers(question.prompt)
    cases = product(predictions, [signal - sigma, signal + sigma])
    return near(np.mean([(prediction - target) ** 2 for prediction, target in cases]), 0.005)


def average_over_every_case(question):
    total, bias2, noise, k = numbers(question.prompt)
    signs = np.array(list(product([-1, 1], repeat=int(k) + 1)))
    predictions = np.sqrt(bias2) + np.sqrt(total - bias2 - noise) * signs[:, 1:]
    return near(np.mean((predictions.mean(axis=1) - np.sqrt(noise) * signs[:, 0]) ** 2), 0.05)


def forecast_where_the_curves_meet(question):
    wanted = {
        "little to gain": (False, True),
        "needs more capacity": (False, False),
        "close to the noise": (True, True),
        "still stay": (True, False),
    }
    (asked,) = [pattern for words, pattern in wanted.items() if words in question.prompt]
    found = {}
    for ax in question.figure.axes:
        train, dev, noise = (curves(ax)[name][-1] for name in ("train", "dev", "noise"))
        meeting = (train + dev) / 2
        found[ax.get_title()] = (dev > 1.2 * meeting, meeting < 1.3 * noise)
    return lambda text: found[text] == asked


test_solved = solved_by(
    {
        bias_variance.next_move: moves_by_what_each_could_win,
        bias_variance.expected_squared_error: error_over_every_case,
        bias_variance.error_after_averaging: average_over_every_case,
        bias_variance.model_from_learning_curves: forecast_where_the_curves_meet,
    }
)
