import re
from functools import cache

import numpy as np

from goodfit.layers import VARIANCES
from goodfit.network import Network
from goodfit.questions.bank import initialization
from tests.questions.reading import after, near
from tests.questions.solving import numbers, solved_by


def sizes_in(prompt):
    return [int(size) for size in re.search(r"\d+(-\d+)+", prompt)[0].split("-")]


def layers_by_the_engine(question):
    rng, sizes = np.random.default_rng(0), sizes_in(question.prompt)
    net = Network.random(sizes, rng, activation=re.search(r"(\w+) hidden", question.prompt)[1])
    net.weights[int(after("weight of layer", question.prompt)) - 1][:] = 0
    net.backward(net.forward(rng.normal(size=(7, sizes[0]))), rng.integers(10, size=7))
    moving = question.prompt.endswith("change?")
    asked = [i + 1 for i, dW in enumerate(net.dW) if dW.any() == moving]
    return lambda text: numbers(text) == asked


@cache
def standard_normals():
    return np.random.default_rng(0).standard_normal((2, 4000, 400), dtype=np.float32)


def size_by_simulation(question):
    n, _, mean, spread, _, _, sigma = numbers(question.prompt)
    inputs, weights = standard_normals()[:, :, : int(n)]
    z = np.sum((mean + spread * inputs) * sigma * weights, axis=1)
    return near(np.sqrt(np.mean(z**2)), 0.05, 0.035)


def scale_by_the_engine(question):
    sizes, layer = sizes_in(question.prompt), "second" in question.prompt
    scheme = re.search(r"(\w+) initialization", question.prompt)[1].lower()
    return near(np.sqrt(VARIANCES[scheme](sizes[layer], sizes[layer + 1])), 0.0005)


def variance_by_simulating_a_layer(question):
    sizes = question.figure.axes[0].lines[0].get_ydata()
    factor = np.exp(np.polyfit(range(len(sizes)), np.log(sizes), 1)[0])
    Z, W = np.random.default_rng(0).normal(size=(2, 200, 200))

    def is_right(text):
        following = np.maximum(Z, 0) @ W.T * np.sqrt(numbers(text)[0] / 200)
        return np.isclose(following.std() / Z.std(), factor, rtol=0.08)

    return is_right


test_solved = solved_by(
    {
        initialization.layers_that_move: layers_by_the_engine,
        initialization.size_of_a_weighted_sum: size_by_simulation,
        initialization.scale_for_a_layer: scale_by_the_engine,
        initialization.variance_from_layer_sizes: variance_by_simulating_a_layer,
    }
)
