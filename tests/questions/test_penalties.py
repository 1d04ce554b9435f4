import re

import numpy as np

from goodfit.network import Network
from goodfit.optimizers import SGD
from goodfit.questions.bank import penalties
from goodfit.techniques import L2
from tests.questions.reading import after, near
from tests.questions.solving import numbers, solved_by


def step_by_the_engine(question):
    m, _, lr, lam, w, slope = numbers(question.prompt)
    net = Network([np.array([[w]])], [np.zeros(1)])
    net.dW[0][:] = slope
    L2(lam).add_to(net, m)
    optimizer = SGD()
    optimizer.reset()
    optimizer.step(net.parameters(), lr)
    return near(net.weights[0].item() - w, 0.0005)


def weights_by_trying_every_value(question):
    w, strength = np.linspace(-5, 5, 10_001), after("^2 +", question.prompt)
    charge = strength * (np.abs(w) if "lvert" in question.prompt else w**2)
    wanted = numbers(question.prompt)[-2:]
    cheapest = [w[np.argmin((w - each) ** 2 / 2 + charge)] for each in wanted]
    return lambda text: np.allclose(numbers(text), cheapest, rtol=0, atol=0.006)


def penalty_from_the_bars(question):
    strength, kind = question.prompt.split()[-3:-1]
    bars = {ax.get_title(): [b.get_height() for b in ax.patches] for ax in question.figure.axes}
    pair = [name for name, heights in bars.items() if (0 in heights) == (kind == "L1")]
    strong, weak = sorted(pair, key=lambda name: np.linalg.norm(bars[name]))
    return lambda text: text == {"strong": strong, "weak": weak}[strength]


def penalty_by_refitting(question):
    charge, factor = numbers(question.prompt)
    new, small = re.search(r"feature to (\w+) \(\d+ (\w+)", question.prompt).groups()
    x = np.array([[1.0], [2.0]])
    converted = x * factor if new == small else x / factor
    (w,) = np.linalg.lstsq(converted, x[:, 0])[0]
    return near(charge * (w**2 if "L2" in question.prompt else abs(w)), 0.05)


test_solved = solved_by(
    {
        penalties.change_in_one_step: step_by_the_engine,
        penalties.weights_at_rest: weights_by_trying_every_value,
        penalties.penalty_from_weights: penalty_from_the_bars,
        penalties.penalty_in_other_units: penalty_by_refitting,
    }
)
