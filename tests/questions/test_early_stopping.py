import numpy as np

from goodfit.questions.bank import early_stopping
from goodfit.techniques import EarlyStopping
from tests.questions.reading import after, cells, curves, grid, near
from tests.questions.solving import numbers, solved_by


def replayed(losses, rule):
    """Return the last epoch that the library's rule allows, and its best epoch."""
    rule.start()
    for epoch in range(len(losses)):
        if rule.improved(losses[: epoch + 1]):
            best = epoch
        if epoch - best == rule.patience:
            break
    return [epoch, best]


def ending_by_the_engine(question):
    ending = replayed(grid(question.prompt)[0], EarlyStopping(*numbers(question.prompt)[:2]))
    return lambda text: numbers(text) == ending


def epoch_by_the_engine(question):
    monitor, mode, patience, restore = cells(question.prompt)[1]
    losses = curves(question.figure.axes[0])["dev" if "dev" in monitor else "train"]
    last, best = replayed(losses if mode == "min" else -losses, EarlyStopping(int(patience)))
    return near(best if restore == "yes" else last)


def bottom_by_rolling_down_a_slope(question):
    def travel_in_an_epoch(lr, beta, batch):
        step = 0
        for _ in range(200):
            step = beta * step + lr
        return step * len(range(0, 2000, int(batch)))

    a, b = (travel_in_an_epoch(*run) for run in grid(question.prompt))
    return near(after("lowest after", question.prompt) * a / b, 0.5)


def weight_by_descending(question):
    w, _, _, h, wanted, _, lr, steps = numbers(question.prompt)
    for _ in range(int(steps)):
        below, above = h / 2 * (w + np.array([-0.5, 0.5]) - wanted) ** 2
        w -= lr * (above - below)
    return near(w, 0.005)


test_solved = solved_by(
    {
        early_stopping.where_the_rule_stops: ending_by_the_engine,
        early_stopping.epoch_that_is_left: epoch_by_the_engine,
        early_stopping.bottom_of_the_next_run: bottom_by_rolling_down_a_slope,
        early_stopping.weight_after_stopping: weight_by_descending,
    }
)
