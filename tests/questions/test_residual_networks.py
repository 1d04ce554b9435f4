import re

import numpy as np

from goodfit.layers import Dense, Residual, Sequential, Tanh
from goodfit.network import Network
from goodfit.questions.bank import residual_networks
from tests.questions.reading import after, cells, grid, near
from tests.questions.solving import numbers, solved_by


def task_by_its_training_error(question):
    def is_right(text):
        train, dev, deep_train, deep_dev = grid(question.prompt)[int(text[-1]) - 1]
        needs_skips = deep_train > train
        return deep_dev > dev + 3 and needs_skips == ("skip" in question.prompt)

    return is_right


def backward_pass_of_the_engine(question):
    blocks = [
        (Residual if "+" in output else Sequential)(Dense([[float(slope)]], [0]))
        for _, output, slope in cells(question.prompt)[1:]
    ]
    stack = Sequential(*blocks)
    stack.forward(np.ones((1, 1)))
    dy = np.array([[after("has the gradient", question.prompt)]])
    return near(stack.backward(dy).item(), 0.0051)


def design_whose_simulation_ends_there(question):
    shown = question.figure.axes[0].lines[0].get_ydata()

    def is_right(text):
        rng, c = np.random.default_rng(0), numbers(text)[0]
        x = rng.standard_normal(20_000)
        for _ in shown[1:]:
            A = np.maximum(x if "Without" in text else (x - x.mean()) / x.std(), 0)
            # This is how a wide dense layer's outputs are distributed, given He's weights.
            x = x + c * np.sqrt(2 * np.mean(A**2)) * rng.standard_normal(len(x))
        return 1 / 1.45 < shown[-1] / x.var() < 1.45

    return is_right


def gradients_of_a_real_network(question):
    rng = np.random.default_rng(0)
    starts = [
        "zeros" if "zero" in c else "he" for row in cells(question.prompt)[1:] for c in row[1:]
    ]
    dense = [Dense.random(5, 5, rng, start) for start in ["he", *starts, "he"]]
    blocks = [Residual(dense[i], Tanh(), dense[i + 1]) for i in (1, 3, 5)]
    net = Network.of(dense[0], *blocks, dense[7])
    net.backward(net.forward(rng.standard_normal((5, 5))), np.arange(5))
    return lambda text: all(
        net.dW[int(layer)].any() == (sign == "≠") for layer, sign in re.findall(r"_(.). (.)", text)
    )


test_solved = solved_by(
    {
        residual_networks.task_that_needs_skips: task_by_its_training_error,
        residual_networks.gradient_through_blocks: backward_pass_of_the_engine,
        residual_networks.design_from_its_variance: design_whose_simulation_ends_there,
        residual_networks.matrices_that_get_a_gradient: gradients_of_a_real_network,
    }
)
