"""Each conclusion of the lecture on initialization, on seeds other than those it shows."""

import numpy as np
import pytest

from goodfit.widgets.initialization import InitialWeights
from tests.lectures.lecture import run

pytestmark = pytest.mark.sweep

LECTURE = "09_initialization"
SHIFTS = [100, 200]


def test_equal_weights_leave_one_distinct_unit():
    cell = run(LECTURE, "kinds = {}", seed_shift=100)
    assert list(cell["kinds"].values()) == [1, 1, 16]
    assert not any(W.any() for W in cell["nets"]["All 0"].weights)
    zero, equal, random = (net.accuracy(*cell["data"].test) for net in cell["nets"].values())
    assert zero < 0.55 < equal < 0.9 < random


@pytest.mark.parametrize("shift", SHIFTS)
def test_the_first_loss_shows_large_weights_and_only_the_gradient_shows_small_ones(shift):
    small, sound, large = run(LECTURE, "first = {}", seed_shift=shift)["first"].values()
    assert (small[0], sound[0]) == pytest.approx((np.log(10), np.log(10)), abs=0.3)
    assert small[1] < 1e-5 and 0.01 < sound[1] < 10 and min(large) > 1000


@pytest.mark.parametrize("shift", SHIFTS)
def test_he_one_over_n_halves_the_second_moment_at_each_relu_layer(shift):
    moments = run(LECTURE, "n, moments =", seed_shift=shift)["moments"]
    ratios = {name: moment ** (1 / 30) for name, moment in moments.items()}
    assert ratios == pytest.approx({"1/n": 0.5, "2/n": 1}, rel=0.06)


def test_he_thirty_layers_stall_with_one_over_n_and_train_with_two_over_n():
    cell = run(LECTURE, "def thirty_layers", "losses = {}", seed_shift=100)
    assert np.array(cell["losses"]["lecun"]) == pytest.approx(np.log(10), abs=0.01)
    assert min(cell["trials"]["lecun"]) > 2.29
    assert np.array(cell["losses"]["he"])[:, -1].mean() < 1.8
    assert cell["chosen"]["he"] in cell["rates"][1:-1]


def test_a_sum_of_n_random_signs_has_size_root_n():
    sizes = run(LECTURE, "sum_sizes = {}", seed_shift=100)["sum_sizes"]
    assert sizes == pytest.approx({4: 2, 25: 5, 100: 10}, rel=0.04)


@pytest.mark.parametrize("shift", SHIFTS)
def test_glorot_and_bengio_mean_singular_values_of_the_jacobian(shift):
    stretch = run(LECTURE, "stretch = {", seed_shift=shift)["stretch"]
    assert stretch["standard"][1:] == pytest.approx([0.5] * 4, abs=0.03)
    assert stretch["normalized"][1:] == pytest.approx([0.8] * 4, abs=0.04)


def test_how_much_the_scale_matters_depends_on_the_depth_and_the_optimizer():
    cell = run(LECTURE, "def dev_accuracy", "best_rates = {}", "scores = {}", seed_shift=100)
    for title, (_, _, rates) in cell["setups"].items():
        assert set(cell["best_rates"][title]) <= {*rates[1:-1], "none"}
    shallow, deep, adam = cell["scores"].values()
    he = cell["factors"].index(1)
    assert np.ptp(shallow) < 7 and deep[he + 1] < 18
    assert max(deep[he - 1], deep[he + 1]) < deep[he] - 8
    assert all(adam[:he] > deep[:he] + 8) and adam[he + 1] < adam[he] - 10
    assert all(means[he] > means.max() - 3 for means in (shallow, deep, adam))


def test_a_variance_used_as_a_standard_deviation_stalls():
    wrong, right = run(LECTURE, "n, outcomes =", seed_shift=100)["outcomes"].values()
    assert (wrong[0], right[0]) == pytest.approx((4 / 40, 2), rel=0.1)
    assert wrong[1] > 2.25 and right[1] < 1.3


@pytest.mark.parametrize("seed", [0, 100])
def test_lecun_suits_tanh_and_shallow_networks_but_not_deep_relu(seed):
    def final_loss(activation, depth):
        *_, start = InitialWeights.compute("lecun", activation, 1, depth, seed)
        return start.losses[-1]

    assert max(final_loss("tanh", 12), final_loss("relu", 2)) < 1.8 < 2.2 < final_loss("relu", 12)


def test_only_hes_variance_keeps_the_size_and_trains():
    for init in InitialWeights.controls["init"].values:
        assert (InitialWeights().result(init=init).losses[-1] < 2) == (init == "he")
    for factor in InitialWeights.controls["factor"].values:
        sizes = next(InitialWeights().progress(factor=factor)).sizes
        assert (0.5 < sizes[-1] / sizes[0] < 2) == (factor == 1.4)


@pytest.mark.parametrize("factor", [1, 3])
def test_a_run_that_diverges_is_drawn_and_explained(factor):
    widget = InitialWeights()
    start = widget.result(init=1.0, factor=factor)
    assert start.diverged and start.sizes[-1] > 1e6
    panel = widget.figure(start).axes[-1]
    low, high = panel.get_ylim()
    drawn = panel.lines[-1].get_ydata()
    assert len(drawn) >= 2 and all(low < loss < high for loss in drawn)
    assert "blew up" in panel.texts[0].get_text()
