import re

import numpy as np

from goodfit.questions.bank import capacity
from tests.questions.reading import cells, near
from tests.questions.solving import numbers, solved_by


def errors_from_the_plotted_fits(question):
    """Stand a sine wave, fitted to the dots, in for the smooth curve."""
    train, new = {}, {}
    for ax in question.figure.axes:
        (dense, fit), (x, y) = (line.get_data() for line in ax.lines)
        waves = [np.column_stack([np.sin(6 * v), np.cos(6 * v)]) for v in (x, dense)]
        train[ax.get_title()[-1]] = np.mean((np.interp(x, dense, fit) - y) ** 2)
        new[ax.get_title()[-1]] = np.mean((waves[1] @ np.linalg.lstsq(waves[0], y)[0] - fit) ** 2)
    best = [min(train, key=train.get), min(new, key=new.get)]
    return lambda text: re.findall("[PQR]", text) == best


def beaten_by_a_lower_degree(question):
    train = {float(degree): float(error) for degree, error, _ in cells(question.prompt)[1:]}

    def is_right(text):
        (degree,) = numbers(text)
        return any(d < degree and error < train[degree] for d, error in train.items())

    return is_right


def errors_by_fitting_each_direction_of_noise(question):
    degree, m, given = numbers(question.prompt)
    noise, powers = np.eye(int(m)), np.vander(np.linspace(-1, 1, int(m)), int(degree) + 1)
    fitted = powers @ np.linalg.lstsq(powers, noise)[0]
    ratio = (np.sum(fitted**2) + np.sum(noise**2)) / np.sum((fitted - noise) ** 2)
    return near(given / ratio if question.prompt.endswith("set?") else given * ratio, 0.005)


test_solved = solved_by(
    {
        capacity.errors_of_three_fits: errors_from_the_plotted_fits,
        capacity.fit_that_went_wrong: beaten_by_a_lower_degree,
        capacity.error_on_the_other_set: errors_by_fitting_each_direction_of_noise,
    }
)
