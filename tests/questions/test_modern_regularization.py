import numpy as np

from goodfit.network import softmax
from goodfit.questions.bank import modern_regularization
from goodfit.techniques import LabelSmoothing
from tests.questions.reading import near
from tests.questions.solving import numbers, solved_by


def variance_from_the_covariance_matrix(question):
    members, _, variance, rho = numbers(question.prompt)
    covariance = variance * np.where(np.eye(int(members)), 1, rho)
    return near(covariance.mean(), 0.0051)


def gap_with_the_lowest_loss(question):
    classes, share = numbers(question.prompt)
    one_hot = np.eye(int(classes))[:1]
    _, target = LabelSmoothing(share)(None, one_hot, None)
    gaps = np.arange(0, 8, 0.002)
    losses = -np.log(softmax(gaps[:, None] * one_hot)) @ target[0]
    return near(gaps[losses.argmin()], 0.007)


def temperature_that_helps(question):
    confidence, accuracy = question.figure.axes[0].lines[0].get_data()
    under = np.mean(accuracy - confidence) > 0

    def is_right(text):
        T, percent = numbers(text)
        change = softmax(np.array([[1, 0]]) / T).max() - softmax(np.array([[1, 0]])).max()
        helps = (change > 0) == under
        return helps and percent == (max if under else min)(numbers(question.prompt))

    return is_right


def end_of_real_descent(question):
    x1, x2, y, w1, w2 = numbers(question.prompt)
    x, w = np.array([x1, x2]), np.array([w1, w2])
    for _ in range(400):
        w -= 0.03 * (w @ x - y) * x
    return lambda text: np.allclose(numbers(text), w, atol=0.0051)


test_solved = solved_by(
    {
        modern_regularization.variance_of_an_ensemble: variance_from_the_covariance_matrix,
        modern_regularization.best_gap_between_logits: gap_with_the_lowest_loss,
        modern_regularization.temperature_from_a_diagram: temperature_that_helps,
        modern_regularization.fit_that_descent_finds: end_of_real_descent,
    }
)
