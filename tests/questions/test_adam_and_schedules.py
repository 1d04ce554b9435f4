import re

import numpy as np

from goodfit.layers import Parameter
from goodfit.optimizers import Adam
from goodfit.questions.bank import adam_and_schedules
from tests.questions.reading import after, near
from tests.questions.solving import numbers, solved_by


def step_from_the_engines_means(question):
    text = question.prompt
    w, adam = Parameter([0]), Adam(after("beta_1 =", text), after("beta_2 =", text))
    w.grad[0] = g = after("first gradient is", text)
    adam.step([w], after("learning rate", text))
    step = -w.value[0]
    if "not of $v$" in text or "no bias" in text:
        step *= adam.v[w][0] / g
    if "not of $s$" in text or "no bias" in text:
        step /= np.sqrt(adam.s[w][0]) / g
    return near(step, 5.1e-5)


def mean_pull_in_a_real_run(question):
    d, w_a, w_b, _, size_a, size_b = numbers(question.prompt.replace("L2", ""))
    decoupled, start = "AdamW" in question.prompt, np.array([w_a, w_b])
    moves = 0
    for sign in (1, -1):  # two runs with opposite noise, which cancels in their sum
        w, adam = Parameter(start, is_weight=True), Adam(0.9, 0.9, weight_decay=d * decoupled)
        for step in range(200):
            noise = sign * (-1) ** step * np.array([size_a, size_b])
            w.value[:], w.grad[:] = start, noise + (0 if decoupled else d * start)
            adam.step([w], 0.01)
        moves += start - w.value
    return near(moves[0] / moves[1], 0.0006, 0.01)


def rate_in_the_valley(question):
    rates, losses = question.figure.axes[0].lines[0].get_data()

    def is_right(text):
        digit, power = map(int, re.fullmatch(r"\$(\d) .*\{(.*)\}\$", text).groups())
        nearest = np.abs(np.log10(rates / digit) - power).argmin()
        return nearest < losses.argmin() and losses[nearest] < (losses[20] + losses.min()) / 2

    return is_right


def same_distance_and_examples(question):
    steps, old, lr, new = numbers(question.prompt)
    return lambda text: np.allclose(
        [np.prod(numbers(text)), numbers(text)[1] * new], [lr * steps, steps * old], rtol=0.01
    )


test_solved = solved_by(
    {
        adam_and_schedules.first_step_of_adam: step_from_the_engines_means,
        adam_and_schedules.pull_on_two_weights: mean_pull_in_a_real_run,
        adam_and_schedules.rate_from_a_range_test: rate_in_the_valley,
        adam_and_schedules.settings_for_a_new_batch_size: same_distance_and_examples,
    }
)
