import numpy as np
from sklearn import metrics
from sklearn.model_selection import KFold

from goodfit.questions.bank import cross_validation
from tests.questions.reading import after, cells, grid, near
from tests.questions.solving import numbers, solved_by


def folds_by_taking_turns(question):
    scans, patients, labels = (np.array(row[1:]) for row in cells(question.prompt))

    def is_right(text):
        turns = [np.isin(scans.astype(int), fold) for fold in np.reshape(numbers(text), (3, 3))]
        assert np.all(np.sum(turns, axis=0) == 1)
        leaks = any(set(patients[held]) & set(patients[~held]) for held in turns)
        return not leaks and len({tuple(sorted(labels[held])) for held in turns}) == 1

    return is_right


def measure_by_scikit_learn(question):
    outcomes = []
    for positives, found, false in grid(question.prompt).astype(int):
        outcomes += [(1, 1)] * found + [(1, 0)] * (positives - found) + [(0, 1)] * false
    score = metrics.recall_score if "recall" in question.prompt else metrics.precision_score
    return near(100 * score(*np.transpose(outcomes)), 0.5)


def sizes_by_scikit_learn(question):
    m, outer, inner = map(int, numbers(question.prompt))
    rest, _ = next(KFold(outer).split(np.zeros(m)))
    trained, scored = next(KFold(inner).split(rest))
    rows = {"retrained": rest, "trained": trained, "scored": scored}[question.prompt.split()[-2]]
    return near(len(rows))


def accuracy_by_cutting_the_file(question):
    counts = grid(question.prompt)[0].astype(int)
    labels = np.repeat(np.arange(len(counts)), counts)
    cut = round(len(labels) * (1 - after("validation_split=", question.prompt)))
    return near(100 * np.isin(labels[cut:], labels[:cut]).mean(), 0.5)


test_solved = solved_by(
    {
        cross_validation.sound_folds: folds_by_taking_turns,
        cross_validation.measure_over_all_folds: measure_by_scikit_learn,
        cross_validation.examples_in_a_nested_fit: sizes_by_scikit_learn,
        cross_validation.accuracy_on_a_sorted_file: accuracy_by_cutting_the_file,
    }
)
