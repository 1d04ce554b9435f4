import re

import numpy as np

from goodfit.questions.bank import augmentation
from tests.questions.reading import after, curves, near
from tests.questions.solving import numbers, solved_by


def labels_after_running_each_change(question):
    axes = re.search(r"axes are \((.*?)\)", question.prompt)[1].split(", ")
    X = np.random.default_rng(0).random([{"example": 40, "colour": 3}.get(a, 4) for a in axes])

    def labels(batch):
        pictures = batch.transpose(
            [axes.index(a) for a in ("example", "height", "width", "colour")]
        )
        if "top half" in question.prompt:
            difference = pictures[:, :2] - pictures[:, 2:]
        elif "left half" in question.prompt:
            difference = pictures[:, :, :2] - pictures[:, :, 2:]
        else:
            difference = pictures[..., :1] - pictures[..., 2:]
        return difference.sum(axis=(1, 2, 3)) > 0

    return lambda text: np.array_equal(labels(eval(text.strip("`"), {"X": X})), labels(X))


def mean_over_noisy_copies(question):
    w, x = (numbers(re.search(rf"\${n} = \((.*?)\)", question.prompt)[1]) for n in "wx")
    # These four copies have exactly the stated mean and spread, and no correlation.
    noise = after("deviation", question.prompt) * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    return near(np.mean(((x + noise) @ w - after("$y =", question.prompt)) ** 2), 0.005)


def error_of_a_simulated_split(question):
    _, copies, percent, error = numbers(question.prompt)
    in_dev = np.random.default_rng(0).random((100_000, int(copies))) < percent / 100
    unseen = in_dev.all(axis=1).sum() * copies
    return near(error * unseen / in_dev.sum(), 0.0005, 0.04)


def directions_with_a_level_curve(question):
    level = {
        label.split("\n")[1]
        for label, scores in curves(question.figure.axes[0]).items()
        if scores.max() - scores[[0, -1]].mean() < 15
    }
    both = {"left or right", "up or down"}
    return lambda text: level == {way for way in both if way in text or "all directions" in text}


test_solved = solved_by(
    {
        augmentation.change_that_keeps_the_label: labels_after_running_each_change,
        augmentation.cost_of_noise: mean_over_noisy_copies,
        augmentation.error_after_a_leak: error_of_a_simulated_split,
        augmentation.augmentation_from_its_effect: directions_with_a_level_curve,
    }
)
