"""What the exercises on the training loop must do, and the mistakes students are known to make."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import numpy as np
from numpy import ndarray as Array

from goodfit_teach.spec import AGAIN, LIBRARIES, RESULT, Case, Draw, Exercise

# ----------------------------------------------------------------------------------- linear_decay

decay = Exercise(
    "linear_decay",
    lecture="13_momentum_and_decay.ipynb#Decaying-the-learning-rate",
    forbids=LIBRARIES,
)


def schedule(draw: Draw) -> tuple[float, int]:
    return draw.pick((0.2, 40), (draw.uniform(0.3, 0.9), draw.integer(50, 90)))


@decay.holds("Falls in a straight line", points=1.5)
def falls(draw: Draw) -> Iterator[Case]:
    lr0, epochs = schedule(draw)
    yield Case(lr0, epochs // 4, epochs)
    yield Case(lr0 / 10, 2 * epochs, 3 * epochs + 5)
    yield Case(lr0 / 1e5, epochs // 2, epochs + 1).expect(atol=0)  # so small that rounding shows


@decay.holds("Starts at lr0, and reaches 0 just after the last epoch", points=0.5)
def ends(draw: Draw) -> Iterator[Case]:
    lr0, epochs = schedule(draw)
    for epoch in (0, epochs - 1, epochs):
        yield Case(lr0, epoch, epochs)
    yield Case(lr0, 0, 1)


@decay.mistake("Your rate is one epoch ahead. Epochs count from 0, and epoch 0 gets all of lr0.")
def one_epoch_ahead(lr0: float, epoch: int, epochs: int) -> float:
    return lr0 * (epochs - epoch - 1) / epochs


@decay.mistake("Your rate is 0 in the last epoch, which wastes it. It reaches 0 one epoch later.")
def zero_in_the_last_epoch(lr0: float, epoch: int, epochs: int) -> float:
    return lr0 * (1 - epoch / (epochs - 1))


@decay.mistake("Your rate grows. Scale it by the share of the epochs that is left.")
def grows(lr0: float, epoch: int, epochs: int) -> float:
    return lr0 * epoch / epochs


@decay.mistake("Your rate is made for 100 epochs, but this run has {epochs}.")
def assumes_100_epochs(lr0: float, epoch: int, epochs: int) -> float:
    return lr0 * (100 - epoch) / 100


@decay.mistake("You subtract the share of training that is done. It should scale the rate.")
def subtracts_the_share(lr0: float, epoch: int, epochs: int) -> float:
    return lr0 - epoch / epochs


# ---------------------------------------------------------------------------------- momentum_step

momentum = Exercise(
    "momentum_step", lecture="13_momentum_and_decay.ipynb#Momentum", forbids=LIBRARIES
)
Pair = tuple[Array, Array]


def steps(draw: Draw) -> Iterator[Case]:
    """An ordinary step, a matrix, and plain descent."""
    shapes = draw.pick([(2,), (2, 3), (3, 1)], [(7,), (5, 4), (2, 1, 3)])
    for shape, beta in zip(shapes, [draw.uniform(0.6, 0.8), 0.95, 0.0], strict=True):
        yield Case(*(draw.normal(*shape) for _ in range(3)), draw.uniform(0.1, 0.4), beta)


@momentum.holds("Moves w against the new v", points=2)
def moves(draw: Draw) -> Iterator[Case]:
    for case in steps(draw):
        yield case.expect("the new w", RESULT[0]).expect("the number of values", RESULT.length())


@momentum.holds("Adds the gradient to what is left of v", points=2)
def accumulates(draw: Draw) -> Iterator[Case]:
    for case in steps(draw):
        yield case.expect("the new v", RESULT[1])


@momentum.mistake("You step along the old v, so this gradient has no effect yet. Update v first.")
def stale_velocity(w: Array, v: Array, grad: Array, lr: float, beta: float) -> Pair:
    return w - lr * v, beta * v + grad


@momentum.mistake(
    "Your v is a running average, as in Adam. Here it is a running sum: the gradient enters whole."
)
def running_average(w: Array, v: Array, grad: Array, lr: float, beta: float) -> Pair:
    return momentum.reference(w, v, (1 - beta) * grad, lr, beta)


@momentum.mistake(
    "That is Keras's form, with the rate and the minus sign inside v. "
    "Here v sums gradients alone, and the rate enters when w moves."
)
def keras_form(w: Array, v: Array, grad: Array, lr: float, beta: float) -> Pair:
    return w + beta * v - lr * grad, beta * v - lr * grad


@momentum.mistake("Your v includes the learning rate. Here the rate enters only when w moves.")
def rate_inside(w: Array, v: Array, grad: Array, lr: float, beta: float) -> Pair:
    return w - beta * v - lr * grad, beta * v + lr * grad


@momentum.mistake("Your step goes uphill. v sums gradients, so w moves against it.")
def uphill(w: Array, v: Array, grad: Array, lr: float, beta: float) -> Pair:
    return momentum.reference(w, v, grad, -lr, beta)


@momentum.mistake("You update v, but w still steps along the gradient alone.")
def ignores_velocity(w: Array, v: Array, grad: Array, lr: float, beta: float) -> Pair:
    return w - lr * grad, beta * v + grad


@momentum.mistake("Your two results are the wrong way round. Return w first.")
def velocity_first(w: Array, v: Array, grad: Array, lr: float, beta: float) -> Pair:
    return momentum.reference(w, v, grad, lr, beta)[::-1]


# --------------------------------------------------------------------------------- early_stopping

stopping = Exercise(
    "early_stopping", lecture="11_early_stopping.ipynb#The-stopping-rule", forbids=LIBRARIES
)
Epochs = tuple[int, int]


def run(draw: Draw, losses: list[float], patience: int, min_delta: float = 0) -> Case:
    """Counted in eighths or sixty-fourths, which floats hold exactly, so a tie is a tie.

    A hidden run starts with a few more epochs of steady improvement.
    """
    unit, floor = draw.pick((1 / 8, 0), (1 / 64, draw.integer(1, 60)))
    lead = range(draw.pick(0, draw.integer(1, 4)), 0, -1)
    curve = [(floor + loss) * unit for loss in [*(losses[0] + 9 * i for i in lead), *losses]]
    return Case(curve, patience, min_delta * unit) if min_delta else Case(curve, patience)


@stopping.holds("Stops after `patience` epochs in a row without improvement", points=2.5)
def stops(draw: Draw) -> Iterator[Case]:
    yield run(draw, [8, 4, 6, 7, 9, 2], patience=2)
    yield run(draw, [8, 9, 6, 7, 8, 5, 9, 8, 7, 6, 9], patience=3)
    first = draw.pick(500.0, draw.uniform(2000, 3000))
    yield Case([first + rise for rise in range(draw.pick(3, 5))], 1)
    yield Case([draw.uniform(1, 2), 0.0, 0.5, -1.0, -0.5, -2.0, 3.0, 1.0, -4.0], 2)
    # A long wait, since Python's `is` can pass for `==` on numbers up to 256.
    yield Case([first + rise for rise in range(draw.pick(262, 265))], 260)


@stopping.holds("Stops on the last epoch if patience never runs out", points=1)
def runs_out(draw: Draw) -> Iterator[Case]:
    yield run(draw, [8, 6, 4, 5], patience=3)
    yield Case([draw.uniform(0.5, 2)], draw.pick(1, 2))
    # With no min_delta given, the least improvement counts.
    yield run(draw, [8, 4, 4 - 2**-36], patience=1)


@stopping.holds("Counts only an improvement of more than min_delta on the best", points=1.5)
def margin(draw: Draw) -> Iterator[Case]:
    yield run(draw, [16, 12, 11, 10.5, 14, 15], patience=2, min_delta=2)
    yield run(draw, [20, 18, 16, 14, 12, 13, 14, 15], patience=2, min_delta=3)
    # The run ends on its lowest loss, which is not low enough to be the best.
    yield run(draw, [16, 12, 11], patience=3, min_delta=2)


@stopping.holds("Takes a tie for no improvement", points=1)
def ties(draw: Draw) -> Iterator[Case]:
    yield run(draw, [8, 4, 4, 4, 4, 4], patience=2)
    yield run(draw, [12, 8, 6, 9, 9, 9], patience=2, min_delta=2)


@stopping.holds("Returns integers, which can index a list", points=0.5)
def integers(draw: Draw) -> Iterator[Case]:
    whole = np.can_cast(np.result_type(RESULT[0], RESULT[1]), "int64")
    case = run(draw, [8, 6, 4, 5, 6], patience=2).expect()
    yield case.expect("whether both epochs are integers", whole, True)


@stopping.mistake("Your epochs are floats, which cannot index a list. Return integers.")
def float_epochs(losses: list[float], patience: int, min_delta: float = 0) -> Array:
    return np.array(stopping.reference(losses, patience, min_delta), dtype=float)


@stopping.mistake("You wait one epoch too long. Stop on the epoch that uses up the patience.")
def waits_too_long(losses: list[float], patience: int, min_delta: float = 0) -> Epochs:
    return stopping.reference(losses, patience + 1, min_delta)


@stopping.mistake("Your epochs count from 1. They should count from 0.")
def counts_from_one(losses: list[float], patience: int, min_delta: float = 0) -> Epochs:
    stop, best = stopping.reference(losses, patience, min_delta)
    return stop + 1, best + 1


@stopping.mistake("When patience never runs out, you stop one past the last epoch.")
def past_the_end(losses: list[float], patience: int, min_delta: float = 0) -> Epochs:
    stop, best = stopping.reference(losses, patience, min_delta)
    return stop if stop - best == patience else len(losses), best


@stopping.mistake(
    "Your best epoch is the lowest of the whole list. Epochs after the stop never ran, "
    "and a gain smaller than min_delta does not make an epoch the best."
)
def looks_ahead(losses: list[float], patience: int, min_delta: float = 0) -> Epochs:
    return stopping.reference(losses, patience, min_delta)[0], int(np.argmin(losses))


@stopping.mistake("You count a tie as an improvement, so a flat loss would never stop the run.")
def tie_improves(losses: list[float], patience: int, min_delta: float = 0) -> Epochs:
    bests = accumulate(losses, lambda best, loss: loss if loss <= best - min_delta else best)
    return stop_by(list(np.less_equal(losses[1:], np.array([*bests])[:-1] - min_delta)), patience)


@stopping.mistake("min_delta has no effect: any gain at all counts as an improvement.")
def ignores_min_delta(losses: list[float], patience: int, min_delta: float = 0) -> Epochs:
    return stopping.reference(losses, patience)


@stopping.mistake("min_delta works the wrong way: it should make improving harder, not easier.")
def adds_min_delta(losses: list[float], patience: int, min_delta: float = 0) -> Epochs:
    return stopping.reference(losses, patience, -min_delta)


def stop_by(improves: list[bool], patience: int, reset: bool = True) -> Epochs:
    best = waited = 0
    for epoch, better in enumerate(improves, start=1):
        best, waited = (epoch, 0 if reset else waited) if better else (best, waited + 1)
        if waited == patience:
            return epoch, best
    return len(improves), best


@stopping.mistake("You compare each loss with the one before it. Compare it with the best so far.")
def compares_with_previous(losses: list[float], patience: int, min_delta: float = 0) -> Epochs:
    return stop_by(list(np.diff(losses) < -min_delta), patience)


@stopping.mistake(
    "You lower the best loss even when the gain is too small to count, so slow and steady progress "
    "never adds up. The best changes only on an improvement."
)
def best_creeps(losses: list[float], patience: int, min_delta: float = 0) -> Epochs:
    lowest = np.minimum.accumulate(losses)
    return stop_by(list(losses[1:] < lowest[:-1] - min_delta), patience)


@stopping.mistake("You count all the bad epochs. An improvement starts the count again.")
def never_resets(losses: list[float], patience: int, min_delta: float = 0) -> Epochs:
    bests = accumulate(losses, lambda best, loss: loss if loss < best - min_delta else best)
    return stop_by(list(np.diff(list(bests)) < 0), patience, reset=False)


# ----------------------------------------------------------------------------------- shift_images

shift = Exercise(
    "shift_images", lecture="12_augmentation.ipynb#One-pixel-to-the-right", forbids=LIBRARIES
)


def pictures(draw: Draw, public: int = 1) -> Array:
    if draw.hidden:
        return draw.normal(3, 6, 8)
    return np.arange(1, 12 * public + 1).reshape(public, 3, 4) / 2


@shift.holds("Moves down and right, filling with zeros", points=2)
def down_and_right(draw: Draw) -> Iterator[Case]:
    yield Case(pictures(draw)[:1], *draw.pick((1, 2), (2, 3)))
    yield Case(pictures(draw, public=2).transpose(0, 2, 1).copy(), *draw.pick((2, 1), (7, 4)))


@shift.holds("Moves up and left for negative shifts", points=2)
def up_and_left(draw: Draw) -> Iterator[Case]:
    for dy, dx in draw.pick([(-1, -2), (1, -1), (-2, 1)], [(-3, -1), (1, -7), (-2, 4)]):
        yield Case(pictures(draw), dy, dx)


@shift.holds("Allows a shift of 0, and still returns a new array", points=1)
def no_shift(draw: Draw) -> Iterator[Case]:
    for dy, dx in draw.pick([(0, 1), (-1, 0), (0, 0)], [(0, -2), (3, 0), (0, 0)]):
        yield Case(pictures(draw), dy, dx)
    case = Case(pictures(draw), 0, 0)
    yield case.expect("whether the result is a new array", np.array_equal(RESULT, AGAIN))


@shift.holds("Loses what leaves the frame, up to the whole image", points=1)
def out_of_frame(draw: Draw) -> Iterator[Case]:
    _, h, w = (images := pictures(draw)).shape
    for dy, dx in [
        (h - 1, 1 - w),
        (h, 1),
        (-1, w + 1),
        (-h - 1, 1),
        (h + 1, -1),
        (1, -w - 1),
        (9 * h, 9 * w),
    ]:
        yield Case(images, dy, dx)


@shift.mistake("Pixels that leave one side come back on the other. They should be lost.")
def wraps_around(images: Array, dy: int, dx: int) -> Array:
    return np.roll(images, (dy, dx), axis=(1, 2))


@shift.mistake("Your images move the opposite way. Positive shifts go down and right.")
def opposite_way(images: Array, dy: int, dx: int) -> Array:
    return shift.reference(images, -dy, -dx)


@shift.mistake("A positive dy moves your images up. Row 0 is the top, so down is to higher rows.")
def up_is_positive(images: Array, dy: int, dx: int) -> Array:
    return shift.reference(images, -dy, dx)


@shift.mistake("dy moves your images sideways. The axes are example, row, column.")
def swaps_the_axes(images: Array, dy: int, dx: int) -> Array:
    return shift.reference(images, dx, dy)


@shift.mistake("A negative shift moves your images down or right. It should go up or left.")
def drops_the_sign(images: Array, dy: int, dx: int) -> Array:
    return shift.reference(images, abs(dy), abs(dx))


@shift.mistake(
    "A shift of 0 wipes your images out. A slice from 0 to the end is everything, "
    "and a slice up to -0 is nothing."
)
def zero_wipes_out(images: Array, dy: int, dx: int) -> Array:
    return shift.reference(images, dy, dx) * bool(dy and dx)


@shift.mistake("You fill the gap with copies of the edge. Fill it with zeros.")
def repeats_the_edge(images: Array, dy: int, dx: int) -> Array:
    _, h, w = images.shape
    return images.take(np.arange(h) - dy, 1, mode="clip").take(np.arange(w) - dx, 2, mode="clip")


@shift.mistake(
    "Your slices are right for moving down and right, and only for that. A negative bound counts "
    "from the end, and a slice up to -0 is empty: work out what a negative shift and 0 need."
)
def positive_shifts_only(images: Array, dy: int, dx: int) -> Array:
    out = np.zeros_like(images)
    out[:, dy:, dx:] = images[:, :-dy, :-dx]
    return out


# ------------------------------------------------------------------------------------ nesterov_step

nesterov = Exercise(
    "nesterov_step", lecture="13_momentum_and_decay.ipynb#Momentum", forbids=LIBRARIES
)


@nesterov.holds("Moves p to the next look-ahead point", points=5)
def looks_ahead_again(draw: Draw) -> Iterator[Case]:
    for case in steps(draw):
        yield case.expect("the new p", RESULT[0]).expect("the number of values", RESULT.length())


@nesterov.holds("Updates v", points=1)
def gathers_speed(draw: Draw) -> Iterator[Case]:
    for case in steps(draw):
        yield case.expect("the new v", RESULT[1])


@nesterov.mistake(
    "That comes to ordinary momentum. Do you treat p as w, or look ahead along the old v?"
)
def ordinary_momentum(p: Array, v: Array, grad: Array, lr: float, beta: float) -> Pair:
    return momentum.reference(p, v, grad, lr, beta)


@nesterov.mistake("You return the new w. The network must hold the next look-ahead point.")
def returns_w(p: Array, v: Array, grad: Array, lr: float, beta: float) -> Pair:
    return momentum.reference(p + lr * beta * v, v, grad, lr, beta)


@nesterov.mistake("You step from p as if it were w, and then look ahead. p is already ahead of w.")
def ahead_twice(p: Array, v: Array, grad: Array, lr: float, beta: float) -> Pair:
    w, v = momentum.reference(p, v, grad, lr, beta)
    return w - lr * beta * v, v


@nesterov.mistake("You go from p to w in the wrong direction. Solve the first equation for w.")
def w_on_the_wrong_side(p: Array, v: Array, grad: Array, lr: float, beta: float) -> Pair:
    return nesterov.reference(p - 2 * lr * beta * v, v, grad, lr, beta)


@nesterov.mistake("Your new p leaves out the gradient's own step. It moves by more than v carries.")
def only_the_look_ahead(p: Array, v: Array, grad: Array, lr: float, beta: float) -> Pair:
    return nesterov.reference(p + lr * grad, v, grad, lr, beta)


# ------------------------------------------------------------------------------------ plateau_rates

plateau = Exercise(
    "plateau_rates",
    lecture="13_momentum_and_decay.ipynb#Decaying-the-learning-rate",
    forbids=LIBRARIES,
)


def replay(draw: Draw, losses: list[float], patience: int, cooldown: int, floor: float = 0) -> Case:
    """`floor` is min_lr as a share of lr0."""
    lr0, factor = draw.pick((1.0, 0.5), (draw.uniform(0.01, 0.1), draw.uniform(0.4, 0.6)))
    curve = run(draw, losses, patience).args[0]
    return Case(curve, lr0, patience, factor, cooldown, floor * lr0).expect(atol=0)


@plateau.holds("Cuts after `patience` epochs in a row without a new lowest loss", points=3)
def cuts(draw: Draw) -> Iterator[Case]:
    yield replay(draw, [8, 4, 6, 5, 3], patience=2, cooldown=0)
    yield replay(draw, [8, 9, 6, 7, 7, 5, 9, 8, 7, 4], patience=3, cooldown=0)
    yield replay(draw, [8, 4, 4, 4, 4 - 2**-36, 5, 3], patience=2, cooldown=0)
    yield Case([draw.uniform(0.5, 2)], 0.1, 1, 0.5, 0, 0.0)
    yield Case([draw.uniform(1, 2), 0.0, 0.5, -1.0, -0.5, -2.0, 3.0], 0.1, 1, 0.5, 0, 0.0)
    # Large losses defeat a made-up first best, and a long wait defeats `is` in place of `==`.
    first = draw.pick(5e6, draw.uniform(2e6, 3e6))
    yield Case([first + rise for rise in range(262)], 0.1, 260, 0.5, 0, 0.0)
    yield Case([first, first - 1, first], 0.1, 1, 0.5, 0, 0.0)


@plateau.holds("Cuts again and again, down to min_lr", points=2)
def cuts_again(draw: Draw) -> Iterator[Case]:
    yield replay(draw, [4, 9, 9, 8, 7, 6, 5, 5], patience=2, cooldown=0)
    yield replay(draw, [4, 5, 6, 7, 8, 9, 3], patience=1, cooldown=0, floor=0.15)
    yield replay(draw, [4] + [5] * 40, patience=1, cooldown=0)
    yield replay(draw, [4, 5, 6], patience=1, cooldown=0, floor=1)


@plateau.holds("Does not count the cooldown, but notes its improvements", points=3)
def cools_down(draw: Draw) -> Iterator[Case]:
    yield replay(draw, [4, 5, 5, 5, 5, 5, 5, 5], patience=1, cooldown=2)
    yield replay(draw, [8, 9, 9, 4, 6, 6, 5, 5, 5, 5], patience=2, cooldown=3)
    yield replay(draw, [8, 9, 9, 9, 9, 7, 8, 8, 8, 8, 8, 8], patience=2, cooldown=1)
    # Only the length of the cooldown matters here: no later loss is below even the first.
    yield replay(draw, [8, 9, 4, 9, 9], patience=1, cooldown=2)


def rates_with(slip: str, losses: list[float], rate: float, *settings: float) -> list[float]:
    """The schedule, with the one slip that is named."""
    patience, factor, cooldown, min_lr = settings
    rates, best, count, resting = [], np.inf, 0, 0.0
    for loss in losses:
        improves = loss < best or (slip == "tie" and loss == best)
        if improves and not (slip == "blind" and resting):
            best, count = loss, 0
        if resting:
            after_improving = {"wakes": 0, "lingers": resting}.get(slip, resting - 1)
            resting = after_improving if improves else resting - 1
        elif not improves:
            count += 1
        if count == patience:
            rate, count, resting = max(min_lr, factor * rate), 0, cooldown
            best = loss if slip == "forgets" else best
        rates.append(rate)
    return rates


@plateau.mistake("You count a tie as an improvement, so a flat loss would never bring a cut.")
def tie_is_progress(*given: Any) -> list[float]:
    return rates_with("tie", *given)


@plateau.mistake("You overlook the losses of a cooldown. One of them may be the lowest so far.")
def blind_in_the_cooldown(*given: Any) -> list[float]:
    return rates_with("blind", *given)


@plateau.mistake("An improvement ends your cooldown. It should run for its whole length.")
def cooldown_cut_short(*given: Any) -> list[float]:
    return rates_with("wakes", *given)


@plateau.mistake("An improvement makes your cooldown longer. That epoch is part of it too.")
def cooldown_drawn_out(*given: Any) -> list[float]:
    return rates_with("lingers", *given)


@plateau.mistake("After a cut you forget the lowest loss. It is the lowest of the whole run.")
def forgets_the_best(*given: Any) -> list[float]:
    return rates_with("forgets", *given)


@plateau.mistake("Each cut shows one place too late. Give the rate for the epoch after each loss.")
def rate_before_the_loss(losses: list[float], lr0: float, *settings: float) -> list[float]:
    return [lr0, *plateau.reference(losses, lr0, *settings)[:-1]]


@plateau.mistake("cooldown has no effect: your count starts again straight after a cut.")
def no_cooldown(*given: Any) -> list[float]:
    return plateau.reference(*given[:4], 0, given[5])


@plateau.mistake("Your rate falls below min_lr.")
def no_floor(*given: Any) -> list[float]:
    return plateau.reference(*given[:5], 0)


# ----------------------------------------------------------------------------------- update_average

averaging = Exercise(
    "update_average", lecture="13_momentum_and_decay.ipynb#Momentum", forbids=LIBRARIES
)


def update(draw: Draw, t: int, decay: float) -> Case:
    shape = draw.pick((1, 2), (3, 1, 2))
    return Case(draw.normal(*shape), draw.normal(*shape) + 5, t, decay)


@averaging.holds("Gives the weighted mean, early and late in a run", points=4)
def weighted_mean(draw: Draw) -> Iterator[Case]:
    yield update(draw, 2, draw.uniform(0.4, 0.6))
    yield update(draw, draw.pick(3, 5), draw.uniform(0.7, 0.9))
    yield update(draw, draw.pick(500, 700), 0.999)
    yield update(draw, draw.pick(12_000, 15_000), 0.9999)
    yield update(draw, draw.pick(4, 6), 0.99999)  # so near 1 that a constant in a division shows


@averaging.holds("Starts from the first weights alone", points=1)
def first_step(draw: Draw) -> Iterator[Case]:
    for each in 0.9, 0.0, 1.0:
        yield update(draw, 1, each)
    yield update(draw, 2, 0.9)


@averaging.holds("Allows a decay of 0 and of 1", points=2)
def both_ends(draw: Draw) -> Iterator[Case]:
    yield update(draw, draw.pick(4, 7), 1.0)
    yield update(draw, draw.pick(3, 2), 0.0)
    yield update(draw, draw.pick(2000, 3000), 1.0)


@averaging.mistake(
    "The newest weights always get the share 1 - decay. That is right only after very many steps."
)
def fixed_share(average: Array, w: Array, t: int, decay: float) -> Array:
    return decay * average + (1 - decay) * w


@averaging.mistake(
    "After the first step, the newest weights always get the share 1 - decay. "
    "Their share depends on t: what is it at t = 2?"
)
def fixed_share_after_the_first(average: Array, w: Array, t: int, decay: float) -> Array:
    return w if t == 1 else fixed_share(average, w, t, decay)


@averaging.mistake("You correct the result as Adam does. But `average` is already a proper mean.")
def corrected_twice(average: Array, w: Array, t: int, decay: float) -> Array:
    return (decay * average + (1 - decay) * w) / (1 - decay**t)


@averaging.mistake("At a decay of 1 you divide 0 by 0. What does the denominator add up to there?")
def series_at_one(average: Array, w: Array, t: int, decay: float) -> Array:
    return average + (w - average) * (1 - decay) / (1 - decay**t)


@averaging.mistake("Your denominator has one term too many. After t steps it has t terms.")
def one_term_more(average: Array, w: Array, t: int, decay: float) -> Array:
    return averaging.reference(average, w, t + 1, decay)


@averaging.mistake("decay has no effect: you give every step the same weight.")
def plain_mean(average: Array, w: Array, t: int, decay: float) -> Array:
    return averaging.reference(average, w, t, 1)


# ------------------------------------------------------------------------------------ slide_signals

slide = Exercise(
    "slide_signals", lecture="12_augmentation.ipynb#A-large-gain-on-MNIST-1D", forbids=LIBRARIES
)


def sliding(draw: Draw, public: list[float], hidden: list[float]) -> Case:
    shifts = np.array(draw.pick(public, hidden), dtype=float)
    return Case(draw.normal(len(shifts), draw.pick(4, 7)), shifts)


@slide.holds("Moves each row around the ring by its own whole number, into a new array", points=1)
def whole_moves(draw: Draw) -> Iterator[Case]:
    yield sliding(draw, [1, 0, -1], [2, -3, 0, 1])
    case = sliding(draw, [0], [0, 0])
    yield case.expect("whether the result is a new array", np.array_equal(RESULT, AGAIN))


@slide.holds("Interpolates for a fraction to the right", points=2)
def fractions(draw: Draw) -> Iterator[Case]:
    yield sliding(draw, [0.25], [draw.uniform(0.1, 0.4)])
    yield sliding(
        draw, [1.75, 0.5, 0.001, 2.2, 1], [draw.uniform(2.6, 2.9), 0.5, 0.0001, 1.5, 3, 0, 4]
    )


@slide.holds("Allows negative fractions, and shifts longer than the row", points=2)
def any_shift(draw: Draw) -> Iterator[Case]:
    yield sliding(draw, [-0.25, -1.6], [-draw.uniform(0.1, 0.4), -2.5, -5.8])
    yield sliding(draw, [4, 9.25, -10.5], [7, -14, draw.uniform(15.1, 15.9), -23.3])
    yield Case(draw.normal(2, 2), np.array([0.5, -1.25]))


def between(X: Array, whole: Array, fraction: Array) -> Array:
    near, far = slide.reference(X, whole), slide.reference(X, whole + 1)
    return near + fraction[:, None] * (far - near)


@slide.mistake("Your signals move left for a positive shift. They should move right.")
def slides_left(X: Array, shifts: Array) -> Array:
    return slide.reference(X, -shifts)


@slide.mistake("You round each shift to a whole number. Blend the two nearest moves.")
def rounded(X: Array, shifts: Array) -> Array:
    return slide.reference(X, np.round(shifts))


@slide.mistake("Your two shares are the wrong way round. The nearer entry should count for more.")
def shares_swapped(X: Array, shifts: Array) -> Array:
    return between(X, np.floor(shifts), -shifts % 1)


@slide.mistake("Negative fractions go wrong. Converting to an integer rounds towards 0, not down.")
def truncated(X: Array, shifts: Array) -> Array:
    return between(X, np.trunc(shifts), shifts - np.trunc(shifts))


@slide.mistake(
    "Positions before the row's start go wrong. Converting to an integer rounds towards 0."
)
def positions_truncated(X: Array, shifts: Array) -> Array:
    positions = np.arange(X.shape[1]) - shifts[:, None]
    whole = positions.astype(int)
    near, far = (np.take_along_axis(X, (whole + k) % X.shape[1], axis=1) for k in (0, 1))
    return near + (positions - whole) * (far - near)


@slide.mistake("Your ring has a gap: no straight line joins the last entry to the first.")
def ring_left_open(X: Array, shifts: Array) -> Array:
    places = np.arange(X.shape[1])
    rows = zip(X, shifts, strict=True)
    return np.array([np.interp((places - s) % len(x), places, x) for x, s in rows])


@slide.mistake("Every row moves by the first shift. Each row has its own.")
def one_shift_for_all(X: Array, shifts: Array) -> Array:
    return slide.reference(X, np.full(len(X), shifts[0]))


@slide.mistake("Beyond its ends your row repeats the end's value. It should be a ring.")
def not_a_ring(X: Array, shifts: Array) -> Array:
    places = np.arange(X.shape[1])
    return np.array([np.interp(places - s, places, x) for x, s in zip(X, shifts, strict=True)])


# --------------------------------------------------------------------- nine digits, at any scale


def one_step(draw: Draw) -> Iterator[Case]:
    yield next(steps(draw))


def one_square(draw: Draw) -> Iterator[Case]:
    yield Case(draw.normal(*draw.pick((2, 2, 2), (4, 4, 4))), 1, -1)


def close_to_whole(draw: Draw) -> Iterator[Case]:
    yield sliding(draw, [1.0000001, -0.3], [1.0000001, -2.9999999, draw.uniform(1000.1, 1000.9)])


decay.stays_exact(lambda draw: [Case(schedule(draw)[0], 1000, 7001)], any_size=["lr0"])
momentum.stays_exact(one_step, any_size=["w v grad", "w lr"])
nesterov.stays_exact(one_step, any_size=["p v grad", "p lr"])
stopping.stays_exact(
    lambda draw: [run(draw, [20, 17.5, 16.5, 15, 14, 16, 9], patience=2, min_delta=2)],
    any_size=["dev_losses min_delta"],
)
shift.stays_exact(one_square, any_size=["images"])
plateau.stays_exact(
    lambda draw: [replay(draw, [8, 6, 7, 5, 7, 7, 7, 7], patience=1, cooldown=0, floor=0.1)],
    any_size=["dev_losses", "lr0 min_lr"],
)
averaging.stays_exact(lambda draw: [update(draw, 3, 0.99999)], any_size=["average w"])
slide.stays_exact(close_to_whole, any_size=["X"])
