import numpy as np

from goodfit.network import cross_entropy
from goodfit.questions.bank import playground
from tests.questions.reading import cells, curves, grid, near
from tests.questions.solving import solved_by


def remedy_by_the_three_questions(train, dev):
    if train.min() > 0.66:
        return "He initialization"
    if np.diff(train[10:]).clip(min=0).sum() > 0.4:
        return "decay"
    if train[-1] > 0.35:
        return "more hidden units"
    assert dev[-1] > train[-1] + 0.4
    return "L2"


def run_whose_curves_ask_for_it(question):
    remedies = [remedy_by_the_three_questions(**curves(ax)) for ax in question.figure.axes]
    return lambda text: remedies[int(text[-1]) - 1] in question.prompt


def run_at_the_loss_of_equal_logits(question):
    def is_right(text):
        classes, loss = grid(question.prompt)[int(text[-1]) - 1]
        return loss > cross_entropy(np.zeros((1, int(classes))), np.array([0])) - 0.2

    return is_right


def best_on_dev(question):
    column = cells(question.prompt)[0].index("Dev") - 1
    return near(grid(question.prompt)[:, column].argmax() + 1)


test_solved = solved_by(
    {
        playground.run_for_a_remedy: run_whose_curves_ask_for_it,
        playground.run_that_learned_nothing: run_at_the_loss_of_equal_logits,
        playground.setup_to_keep: best_on_dev,
    }
)
