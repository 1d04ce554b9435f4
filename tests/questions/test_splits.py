import numpy as np
from scipy.stats import binom
from sklearn import metrics

from goodfit.questions.bank import splits
from tests.questions.reading import code, grid, near
from tests.questions.solving import numbers, solved_by


def size_by_the_binomial(question):
    _, percent, points = numbers(question.prompt)

    def is_right(text):
        count = int(numbers(text)[0])
        return np.isclose(200 * binom.std(count, percent / 100) / count, points, rtol=0.007)

    return is_right


def measure_by_scikit_learn(question):
    total, positives, alarms, missed = map(int, numbers(question.prompt))
    rows = np.arange(total)
    name = question.prompt.split("What is its ")[1].rstrip("?").replace(" ", "_")
    score = getattr(metrics, f"{name}_score")
    return near(100 * score(rows < positives, (missed <= rows) & (rows < missed + alarms)), 0.5)


def choose_on_dev_and_report_on_test(question):
    _, dev, test = grid(question.prompt).T
    _, best, score = max(zip(dev, "PQRS", test, strict=True))
    return lambda text: f"model {best}," in text and numbers(text) == [score]


def leak_by_changing_the_dev_rows(question):
    total, _, _, _, cut = map(int, numbers(question.prompt)[:5])
    lines, rng = code(question.prompt).splitlines(), np.random.default_rng(0)
    X, y = rng.normal(size=(2, total, 50)), rng.choice([-1, 1], (2, total))
    X[1, :cut], y[1, :cut] = X[0, :cut], y[0, :cut]

    def training_rows(line, version):
        names = {"np": np, "X": X[version], "y": y[version]}
        exec(line, names)
        return names["X"][:cut]

    def is_right(text):
        (line,) = [line for line in lines if line.endswith(text.lower())]
        return not np.array_equal(training_rows(line, 0), training_rows(line, 1))

    return is_right


test_solved = solved_by(
    {
        splits.size_of_a_dev_set: size_by_the_binomial,
        splits.measure_of_a_detector: measure_by_scikit_learn,
        splits.model_and_score_to_report: choose_on_dev_and_report_on_test,
        splits.line_that_leaks: leak_by_changing_the_dev_rows,
    }
)
