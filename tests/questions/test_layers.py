import re

import numpy as np

from goodfit.layers import Dense
from goodfit.questions.bank import layers
from tests.questions.reading import after, code, grid, near
from tests.questions.solving import solved_by


def slope(f, x):
    return near((f(x + 1e-4) - f(x - 1e-4)) / 2e-4, 1e-5)


def nudge_the_first_weight(question):
    found = re.findall(r"weight (-?\d+) and bias (-?\d+)", question.prompt)
    (w1, b1), (w3, b3) = np.array(found, dtype=float)
    x, target = after("$x =", question.prompt), after("target,", question.prompt)
    return slope(lambda w: (w3 * max(w * x + b1, 0) + b3 - target) ** 2 / 2, w1)


def nudge_x_and_run_the_code(question):
    first, rest = code(question.prompt).split("\n", 1)

    def loss(x):
        exec(rest, names := {"x": x})
        return names["loss"]

    return slope(loss, after("=", first))


def nudge_the_slope(question):
    z, upstream = grid(question.prompt).T
    return slope(lambda a: upstream @ np.where(z > 0, z, a * z), after("$a =", question.prompt))


def run_it_on_the_engine(question):
    exec(code(question.prompt), names := {"np": np, "Dense": Dense})
    return near(names["layer"].W.grad.item())


test_solved = solved_by(
    {
        layers.gradient_through_three_layers: nudge_the_first_weight,
        layers.gradient_at_a_branch: nudge_x_and_run_the_code,
        layers.gradient_of_a_shared_slope: nudge_the_slope,
        layers.gradient_from_the_cache: run_it_on_the_engine,
    }
)
