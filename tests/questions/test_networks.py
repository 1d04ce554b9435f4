import numpy as np

from goodfit.layers import Dense, ReLU
from goodfit.network import cross_entropy
from goodfit.questions.bank import networks
from goodfit.training import minibatches
from tests.questions.reading import after, grid, near
from tests.questions.solving import numbers, solved_by


def loss_by_the_engine(question):
    rows = grid(question.prompt)
    return near(cross_entropy(np.log(rows[:, :3]), rows[:, 3].astype(int)), 0.005)


def rate_that_retraces_the_path(question):
    c, path = after("{L} =", question.prompt), question.figure.axes[0].lines[0].get_ydata()
    slopes = c * ((path + 1e-4) ** 2 - (path - 1e-4) ** 2) / 2e-4
    return near(np.linalg.lstsq(slopes[:-1, None], -np.diff(path))[0][0], 0.0005)


def gradient_by_the_engine(question):
    x, z, da = grid(question.prompt).T
    w = after("w_1 =", question.prompt)
    dense, relu = Dense(np.array([[w, 1.0]]), np.zeros(1)), ReLU()
    relu.forward(dense.forward(np.column_stack([x, z - w * x]), True), True)
    dense.backward(relu.backward(da[:, None]))
    return near(dense.W.grad[0, 0], 0.005)


def epochs_by_counting_batches(question):
    m_a, size_a, epochs, m_b, size_b = map(int, numbers(question.prompt))

    def steps(m, size):
        return len(list(minibatches(np.zeros(m), np.zeros(m), size, np.random.default_rng(0))))

    return lambda text: numbers(text)[0] * steps(m_b, size_b) == epochs * steps(m_a, size_a)


test_solved = solved_by(
    {
        networks.loss_of_a_batch: loss_by_the_engine,
        networks.rate_from_a_path: rate_that_retraces_the_path,
        networks.gradient_of_a_weight: gradient_by_the_engine,
        networks.epochs_for_equal_steps: epochs_by_counting_batches,
    }
)
