import numpy as np

from goodfit.network import Network
from goodfit.questions.bank import gradient_flow
from goodfit.techniques import Clipping
from tests.questions.reading import after, grid, near
from tests.questions.solving import numbers, solved_by


def fate_by_multiplying(question):
    found = numbers(question.prompt)
    # Whole numbers of hundredths keep the arithmetic exact.
    W = np.array([round(100 * entry) for entry in found[:4]], dtype=object).reshape(2, 2)
    x = np.linalg.matrix_power(W, 200) @ np.array(
        [int(entry) for entry in found[-2:]], dtype=object
    )
    last, following = (x / 100**200).astype(float), (W @ x / 100**201).astype(float)
    size = np.linalg.norm(last)
    fates = {
        "entries settle": size > 1e3 and np.all(last * following > 0),
        "flip": size > 1e3 and np.all(last * following < 0),
        "shrinks": size < 1e-3,
        "fixed vector": size > 1e-3 and np.allclose(last, following),
    }
    return lambda text: any(words in text and true for words, true in fates.items())


def factor_by_simulating_a_layer(question):
    layers, n, _, _, _, inverse = map(int, numbers(question.prompt))
    rng = np.random.default_rng(0)
    dA, Z = rng.normal(size=(2, 100, n))
    back = (dA * (Z > 0)) @ rng.normal(0, 1 / inverse, (n, n))
    exponent = layers * np.log2(back.std() / dA.std())
    return lambda text: abs(numbers(text)[1] - exponent) < 0.1 * layers


def step_by_the_engine(question):
    net = Network.random([1, 1, 1, 1], np.random.default_rng(0))
    for dW, db, norm in zip(net.dW, net.db, grid(question.prompt)[0], strict=True):
        dW[:], db[:] = 0.6 * norm, 0.8 * norm
    Clipping(after("c =", question.prompt)).apply_to(net)
    layer = int(after("parameters of layer", question.prompt)) - 1
    length = np.hypot(net.dW[layer].item(), net.db[layer].item())
    return near(after("learning rate", question.prompt) * length, 0.0005)


def network_by_predicting_both_ends(question):
    norms = question.figure.axes[0].lines[0].get_ydata()
    depth = after("network has", question.prompt)

    def is_right(text):
        (gain,) = numbers(text)
        ends = [(gain / 4) ** depth, 1] if "Sigmoid" in text else [(gain / 2**0.5) ** depth] * 2
        return np.allclose(np.log10(norms[[0, -1]]), np.log10(ends), rtol=0, atol=1.8)

    return is_right


test_solved = solved_by(
    {
        gradient_flow.fate_of_a_signal: fate_by_multiplying,
        gradient_flow.factor_over_many_layers: factor_by_simulating_a_layer,
        gradient_flow.step_after_clipping: step_by_the_engine,
        gradient_flow.network_from_gradient_norms: network_by_predicting_both_ends,
    }
)
