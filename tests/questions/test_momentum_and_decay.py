import numpy as np

from goodfit.layers import Parameter
from goodfit.optimizers import Momentum
from goodfit.questions.bank import momentum_and_decay
from tests.questions.reading import after, grid, near
from tests.questions.solving import numbers, solved_by


def settings_that_explain_every_move(question):
    h, path = after("w_1^2 +", question.prompt), question.figure.axes[0].lines[0].get_xydata()
    moves = np.diff(path, axis=0)

    def is_right(text):
        lr, beta = numbers(text)
        return np.allclose(moves[1:], beta * moves[:-1] - lr * path[1:-1] * [1, h])

    return is_right


def weight_after(gradients, lr, beta, start=0):
    w, optimizer = Parameter([start]), Momentum(beta)
    for w.grad[0] in gradients:
        optimizer.step([w], lr)
    return w.value[0]


def weight_by_the_engine(question):
    start, lr, beta, _, *gradients = numbers(question.prompt)
    return near(weight_after(gradients, lr, beta, start), 0.0051)


def rate_with_the_same_late_step(question):
    lr, old, new = numbers(question.prompt)

    def late_step(beta):
        return weight_after([1] * 401, 1, beta) - weight_after([1] * 400, 1, beta)

    return near(lr * late_step(old) / late_step(new), share=0.006)


def gap_between_the_best_rates(question):
    rival, adam = (sorted(column)[0] for column in grid(question.prompt).T)
    return lambda text: near(abs(rival - adam))(text) and ("below" in text) == (adam < rival)


test_solved = solved_by(
    {
        momentum_and_decay.settings_from_a_path: settings_that_explain_every_move,
        momentum_and_decay.three_steps_of_momentum: weight_by_the_engine,
        momentum_and_decay.rate_for_a_new_momentum: rate_with_the_same_late_step,
        momentum_and_decay.fair_comparison: gap_between_the_best_rates,
    }
)
