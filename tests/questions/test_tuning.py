import re

import numpy as np

from goodfit.questions.bank import tuning
from tests.questions.reading import near
from tests.questions.solving import numbers, solved_by


def share_of_simulated_searches(question):
    low, high, start, end, n = numbers(question.prompt)
    spacing = np.geomspace if "log-uniformly" in question.prompt else np.linspace
    rates = np.random.default_rng(0).choice(spacing(low, high, 20_000), (60_000, int(n)))
    return near(((start < rates) & (rates < end)).any(axis=1).mean(), 0.007)


def range_that_surrounds_the_best_trial(question):
    rates, scores = question.figure.axes[0].lines[0].get_data()
    best = np.log10(rates[scores.argmax()])

    def is_right(text):
        low, high = map(int, re.findall(r"\{(.*?)\}", text))
        return abs(best - (low + high) / 2) < (0.3 if at_an_edge else 0.65)

    at_an_edge = scores.argmax() in (0, len(scores) - 1)
    return is_right


def epochs_counted_one_by_one(question):
    trials, _, *ends = numbers(question.prompt)
    keep_one_in = {"half": 2, "third": 3, "quarter": 4}[
        re.search(r"best (\w+)", question.prompt)[1]
    ]
    running, cost = range(int(trials)), 0
    for epoch in range(1, int(ends[-1]) + 1):
        cost += len(running)
        if epoch in ends:
            running = running[::keep_one_in]
    return near(cost)


def spread_of_simulated_differences(question):
    sigma, n, _ = numbers(question.prompt)
    baseline, idea = np.random.default_rng(0).normal(0, sigma, (2, 10_000, int(n))).mean(axis=2)
    return near(2 * np.std(idea - baseline), 0.005, 0.02)


test_solved = solved_by(
    {
        tuning.chance_of_a_good_trial: share_of_simulated_searches,
        tuning.range_for_the_next_search: range_that_surrounds_the_best_trial,
        tuning.cost_of_halving: epochs_counted_one_by_one,
        tuning.smallest_believable_gain: spread_of_simulated_differences,
    }
)
