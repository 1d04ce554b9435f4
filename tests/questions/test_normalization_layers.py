import re

import numpy as np

from goodfit.layers import BatchNorm, Dense, Sequential
from goodfit.questions.bank import normalization_layers
from tests.questions.reading import after, code, grid, near
from tests.questions.solving import numbers, solved_by


def output_of_the_engine(question):
    text, norm = question.prompt, BatchNorm(4, eps=1e-12)
    unit, example = (int(n) - 1 for n in numbers(text)[-2:])
    norm.gamma.value[:], norm.beta.value[:] = after("gamma =", text), after("beta =", text)
    norm.running_mean[:], norm.running_var[:] = after("mean is", text), after("variance is", text)
    if "layer norm" in text:
        return near(norm.forward(grid(text).T, True)[unit, example], 0.0051)
    return near(norm.forward(grid(text), "training mode" in text)[example, unit], 0.0051)


def parameters_that_map_bar_to_bar(question):
    before, wanted = (np.array(ax.lines[0].get_xdata())[[0, 2]] for ax in question.figure.axes)

    def is_right(text):
        norm = BatchNorm(1)
        norm.gamma.value[:], norm.beta.value[:] = numbers(text)
        return np.allclose(norm.forward(before[:, None], True).ravel(), wanted, atol=0.1)

    return is_right


def run_the_batches(question):
    exec(code(question.prompt), names := {"np": np, "BatchNorm": BatchNorm})
    return near(names["norm"].running_mean.item(), 0.0051)


def step_of_a_real_layer(question):
    ratio = after("weights by", question.prompt)
    c, k = map(
        float, re.search(r"by ([\d.]+) and the .* by ([\d.]+)\. By", question.prompt).groups()
    )
    W, X, upstream = np.random.default_rng(0).standard_normal((3, 6, 6))

    def relative_step(weights, lr):
        block = Sequential(dense := Dense(weights, np.zeros(6)), BatchNorm(6, eps=0))
        block.forward(X, True)
        block.backward(upstream)
        return lr * np.linalg.norm(dense.W.grad) / np.linalg.norm(weights)

    return near(relative_step(c * W, k * ratio / relative_step(W, 1)), 5.1e-7)


test_solved = solved_by(
    {
        normalization_layers.one_normalized_value: output_of_the_engine,
        normalization_layers.scale_and_shift_from_histograms: parameters_that_map_bar_to_bar,
        normalization_layers.running_mean_after_a_dev_batch: run_the_batches,
        normalization_layers.step_after_rescaling: step_of_a_real_layer,
    }
)
