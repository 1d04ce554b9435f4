"""Each conclusion of the lecture on augmentation, on seeds other than those it shows."""

import numpy as np
import pytest

from goodfit.widgets.augmentation import AugmentationStrength, Gallery, changed
from tests.lectures.lecture import run

pytestmark = pytest.mark.sweep

LECTURE = "12_augmentation"


@pytest.mark.parametrize("shift", [100, 200])
def test_noise_adds_an_l2_penalty(shift):
    shown = run(LECTURE, "on_copies =", seed_shift=shift)
    assert shown["on_copies"] == pytest.approx(shown["with_penalty"], rel=0.01)


def test_one_pixel_ruins_a_network_that_saw_only_centred_pictures():
    share = run(LECTURE, "widened =", "right_share = {}", seed_shift=100)["right_share"]
    assert share["centred"] > 0.78 and share["moved"] < 0.65


def test_small_moves_gain_much_on_signals_and_large_ones_underfit():
    cells = run(LECTURE, "def tuned", "on_train, on_test, losses =", seed_shift=100)
    on_train, on_test, losses = cells["on_train"], cells["on_test"], cells["losses"]
    assert min(on_test[3]) > max(on_test[0]) + 8 and max(losses[3]) < min(losses[0]) / 2
    assert max(on_test[15]) < min(on_test[3]) - 5 and max(on_train[15]) < 65


def test_shifts_help_shifted_pictures_and_a_longer_run_shrinks_their_cost():
    markers = ["def tuned", "def fit_pictures", "pictures, rates ="]
    pictures = run(LECTURE, *markers, seed_shift=100)["pictures"]
    short, long = (pictures[epochs, 1] - pictures[epochs, 0] for epochs in (30, 120))
    assert short[1] < -2 and long[1] > short[1] + 1 and abs(long[1]) < 2.5
    assert min(short[2], long[2]) > 15


def test_turning_digits_over_mixes_up_6_and_9():
    mistakes = run(LECTURE, "def half_upside", "mistakes = {}", seed_shift=100)["mistakes"]
    (wrong, swaps), turned = mistakes.values()
    assert turned[0] > 1.3 * wrong and turned[1] > swaps + 5


def test_augmenting_before_splitting_flatters_the_dev_score():
    markers = ["original = np.repeat", "splits = {"]
    runs = [run(LECTURE, *markers, seed_shift=shift)["gaps"] for shift in (100, 200, 300)]
    leaky, honest = np.array([list(gaps.values()) for gaps in runs]).T
    assert leaky.min() > 0.08 and abs(honest.mean()) < leaky.mean() / 2


@pytest.mark.parametrize("change", Gallery.controls["change"].values)
def test_a_change_of_strength_zero_changes_nothing(change):
    rng = np.random.default_rng(0)
    for image in (rng.random((8, 8)), rng.random((9, 9, 3))):
        assert np.array_equal(changed(image, change, 0, rng), image)
        strong = changed(image, change, 1, rng)
        assert strong.shape == image.shape and not np.array_equal(strong, image)


@pytest.mark.parametrize(
    "setting, centred, shifted",
    [
        ({}, 82, 55),
        ({"pixels": 1}, 75, 74),
        ({"pixels": 1, "share": 0.5}, 81, 73),
        ({"noise": 0.2}, 80, 58),
    ],
)
def test_the_answers_to_the_strength_widget(setting, centred, shifted):
    scores = AugmentationStrength().result(**setting)
    assert (scores.centred[-1], scores.shifted[-1]) == pytest.approx((centred, shifted), abs=0.51)
