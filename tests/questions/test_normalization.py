import numpy as np
from sklearn.preprocessing import StandardScaler

from goodfit.questions.bank import normalization
from tests.questions.reading import after, grid, near
from tests.questions.solving import numbers, solved_by


def value_by_scikit_learn(question):
    mean, variance = grid(question.prompt)[0]
    scaler = StandardScaler().fit(mean + np.sqrt(variance) * np.array([[-1], [1]]))
    return near(scaler.transform([[after("this feature is", question.prompt)]]).item(), 0.005)


def limit_by_descending(question):
    X = np.diag(numbers(question.prompt))
    X = np.sqrt(3) * np.vstack([X, -X])

    def converges(lr):
        step = np.eye(3) - lr * X.T @ X / len(X)
        return np.abs(np.linalg.matrix_power(step, 16)).max() < 1

    return lambda text: converges(numbers(text)[0] - 0.0006) != converges(numbers(text)[0] + 0.0006)


def condition_from_data(question):
    first, second, rho = numbers(question.prompt)
    u, v = np.array([[1, 1, -1, -1], [1, -1, 1, -1]])
    X = np.column_stack([first * u, second * (rho * u + np.sqrt(1 - rho**2) * v)])
    X = StandardScaler().fit_transform(X)
    return near(np.linalg.cond(X.T @ X), 0.05)


def step_by_trying_each(question):
    before, result = (ax.lines[0].get_xydata() for ax in question.figure.axes)
    centred = StandardScaler(with_std=False).fit_transform(before)
    matches = {
        "nothing more": np.allclose(result, centred),
        "only divided": np.allclose(result, StandardScaler(with_mean=False).fit_transform(before)),
        "standardized": np.allclose(result, StandardScaler().fit_transform(before)),
        "variance": np.allclose(result, centred / before.var(axis=0)),
        "whitened": np.allclose(result.T @ result / len(result), np.eye(2)),
    }
    return lambda text: any(words in text and match for words, match in matches.items())


test_solved = solved_by(
    {
        normalization.value_that_the_network_gets: value_by_scikit_learn,
        normalization.limit_of_the_rate: limit_by_descending,
        normalization.condition_after_standardizing: condition_from_data,
        normalization.step_from_two_clouds: step_by_trying_each,
    }
)
