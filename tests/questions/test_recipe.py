import numpy as np

from goodfit.questions.bank import recipe
from tests.questions.reading import cells, curves, grid, near
from tests.questions.solving import solved_by


def suspect_by_the_checklist(classes, first, last, dev):
    guessing = -np.log(1 / classes)
    if first > 3 * guessing:
        return "never scaled"
    if first < 0.8 * guessing:
        return "not new"
    if last > 0.01:
        return "backward pass"
    assert dev < 120 / classes
    return "labels"


def script_by_the_checklist(question):
    suspects = [suspect_by_the_checklist(*row) for row in grid(question.prompt)]
    return lambda text: suspects[int(text[-1]) - 1] in question.prompt.splitlines()[-1]


def fault_by_reading_the_panels(question):
    loss, accuracy = (curves(ax) for ax in question.figure.axes[:2])
    sizes, updates = (ax.lines[0].get_ydata() for ax in question.figure.axes[2:])
    # In the lecture's order of reading: the start, then the updates, then the curves.
    signs = {
        "None of the inputs": sizes[0] > 10,
        "too small": sizes[-1] < sizes[0] / 30,
        "too large": sizes[-1] > sizes[0] * 30,
        "too low": updates.max() < 1e-4,
        "too high": updates.mean() > 0.02,
        "Only the dev set": loss["dev"].min() > 10,
        "shuffled": accuracy["dev"][-1] < 0.2,
        "too few": accuracy["train"][-1] - accuracy["dev"][-1] > 0.2,
    }
    words = next(words for words, seen in signs.items() if seen)
    return lambda text: words in text


def accuracy_before_and_after(question):
    counts = grid(question.prompt).astype(int)
    named = [
        f"*{row[0].removeprefix('True ')}*" in question.prompt for row in cells(question.prompt)
    ]
    true, guess = np.divmod(np.repeat(np.arange(16), counts.ravel()), 4)
    pair = np.flatnonzero(named[1:])
    mended = np.where(np.isin(true, pair) & np.isin(guess, pair), true, guess)
    return near(100 * (np.mean(mended == true) - np.mean(guess == true)), 0.0051)


test_solved = solved_by(
    {
        recipe.script_with_the_fault: script_by_the_checklist,
        recipe.fault_from_a_run: fault_by_reading_the_panels,
        recipe.gain_from_mending_a_confusion: accuracy_before_and_after,
    }
)
