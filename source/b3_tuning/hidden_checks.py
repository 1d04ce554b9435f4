"""Every statistical tolerance here is at least 6.2 standard errors."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

from goodfit.network import cross_entropy
from goodfit_teach.spec import AGAIN, LIBRARIES, RESULT, Case, Draw, Exercise

ADAM, TUNING = "18_adam_and_schedules.ipynb#", "19_tuning.ipynb#"
Plan = list[tuple[int, int]]


def is_integer(formula: Any) -> Any:
    return np.can_cast(np.result_type(np.ravel(formula)), "int64", "same_kind")


adamw = Exercise("adamw_step", ADAM + "AdamW-against-an-L2-penalty", forbids=LIBRARIES)


def step(draw: Draw, t: int, decay: float, scale: float = 1, eps: float = 1e-14) -> Case:
    """The default eps is too small to matter, so a misplaced one costs only its own marks."""
    shape = draw.pick((2,), (3, 1, 4))
    w, grad = draw.normal(*shape), scale * draw.normal(*shape)
    m, v = (t > 1) * scale * draw.normal(*shape), (t > 1) * (scale * draw.normal(*shape)) ** 2
    betas = draw.pick((0.9, 0.99), (draw.uniform(0.7, 0.85), draw.uniform(0.95, 0.98)))
    return Case(w, grad, m, v, t, draw.uniform(0.1, 0.3), *betas, eps, decay)


@adamw.holds("Updates the two running means", points=2)
def means(draw: Draw) -> Iterator[Case]:
    for t in (1, 3):
        yield step(draw, t, 0.0).expect("m", RESULT[1]).expect("v", RESULT[2])
    *arrays, t, lr, _, _, eps, decay = step(draw, 2, 0.0).args
    forgetful = Case(*arrays, t, lr, 0.0, 0.3, eps, decay)
    yield forgetful.expect("m", RESULT[1]).expect("v", RESULT[2])


@adamw.holds("Steps by the corrected means", points=3)
def corrected(draw: Draw) -> Iterator[Case]:
    for t in (1, 3, 40, 150):
        yield step(draw, t, 0.0).expect("w", RESULT[0])


@adamw.holds("Decays the old weights, apart from the gradient", points=3)
def decays(draw: Draw) -> Iterator[Case]:
    yield step(draw, 5, draw.uniform(0.3, 0.8))
    w, _, m, v, *settings = step(draw, 1, 0.5).args  # a vector whose gradient is 0 decays too
    yield Case(w.ravel(), np.zeros(w.size), m.ravel(), v.ravel(), *settings)


@adamw.holds("Adds eps after the correction and the root", points=1)
def tiny_gradients(draw: Draw) -> Iterator[Case]:
    yield step(draw, 2, 0.0, scale=1e-4, eps=1e-3).expect("w", RESULT[0])


@adamw.mistake("The step uses the means as they are. Correct their bias first.")
def no_correction(w: Array, grad: Array, m: Array, v: Array, t: int, *settings: float) -> Any:
    return adamw.reference(w, grad, m, v, 10**6, *settings)


@adamw.mistake("You return the corrected means, so the next step would correct them twice.")
def returns_corrected_means(*args: Any) -> Any:
    (w, m, v), (t, _, beta1, beta2) = adamw.reference(*args), args[4:8]
    return w, m / (1 - beta1**t), v / (1 - beta2**t)


@adamw.mistake("The decay is added to the gradient. That is Adam with an L2 penalty, not AdamW.")
def l2_penalty(w: Array, grad: Array, *others: Any) -> Any:
    return adamw.reference(w, grad + others[-1] * w, *others[:-1], 0)


@adamw.mistake("You decay the weights after the step. The decay uses w as it was before.")
def decays_afterwards(*args: Any) -> Any:
    w, m, v = adamw.reference(*args[:-1], 0)
    return w * (1 - args[5] * args[-1]), m, v


@adamw.mistake("You add eps to the root of the uncorrected v. Correct v first.")
def eps_before_the_correction(*args: Any) -> Any:
    t, _, _, beta2, eps, decay = args[4:]
    return adamw.reference(*args[:-2], eps / math.sqrt(1 - beta2**t), decay)


@adamw.mistake("eps is inside the square root. In Adam it is added after the root.")
def eps_inside(*args: Any) -> Any:
    (_, m, v), (t, lr, beta1, beta2, eps, decay) = adamw.reference(*args), args[4:]
    move = m / (1 - beta1**t) / np.sqrt(v / (1 - beta2**t) + eps)
    return args[0] * (1 - lr * decay) - lr * move, m, v


schedule = Exercise("warmup_cosine", ADAM + "Warm-up-and-cosine-decay", forbids=LIBRARIES)


def run(draw: Draw) -> tuple[int, int, float]:
    return *draw.pick((4, 10), (draw.integer(5, 9), draw.integer(40, 90))), draw.uniform(0.1, 0.9)


@schedule.holds("Climbs in a straight line to the peak", points=2)
def climbs(draw: Draw) -> Iterator[Case]:
    warmup, total, peak = run(draw)
    return (Case(at, warmup, total, peak) for at in (0, 1, 2, warmup - 1))


@schedule.holds("Then falls along a cosine to 0", points=3)
def falls(draw: Draw) -> Iterator[Case]:
    warmup, total, peak = run(draw)
    return (Case(at, warmup, total, peak) for at in (warmup, warmup + 1, total - 2, total))


@schedule.holds("Works with no warm-up, or a very short one", points=1)
def no_warmup(draw: Draw) -> Iterator[Case]:
    _, total, peak = run(draw)
    yield from (Case(at, 0, total, peak) for at in (0, 3, total))
    yield from (Case(at, 1, 2, peak) for at in (0, 1, 2))


@schedule.mistake("Your first step has a rate of 0, and so is wasted. Steps count from 0.")
def starts_at_zero(step: int, warmup: int, total: int, peak: float) -> float:
    return schedule.reference(step - (step < warmup), warmup, total, peak)


@schedule.mistake("Your cosine starts at step 0. It should start when the warm-up ends.")
def cosine_from_the_start(step: int, warmup: int, total: int, peak: float) -> float:
    return schedule.reference(step, warmup * (step < warmup), total, peak)


@schedule.mistake("Your cosine lasts for `total` steps, but the warm-up has used some of those.")
def cosine_too_long(step: int, warmup: int, total: int, peak: float) -> float:
    return schedule.reference(step, warmup, total + warmup, peak)


@schedule.mistake("After the warm-up your rate is twice too large. 1 + cos runs from 2 to 0.")
def not_halved(step: int, warmup: int, total: int, peak: float) -> float:
    return schedule.reference(step, warmup, total, peak * (1 + (step >= warmup)))


sample = Exercise("sample_log_uniform", TUNING + "Search-on-a-logarithmic-scale", forbids=LIBRARIES)


def sampled(draw: Draw) -> tuple[Case, Callable[[Any], Any]]:
    """A case, and the function that puts a right answer's draws evenly between 0 and 1."""
    low, high = draw.pick((0.003, 0.5), (draw.uniform(2e-9, 4e-9), draw.uniform(20, 50)))
    case = Case(low, high, draw.pick(20_000, 24_000), draw.generator())
    return case, lambda draws: np.log(np.divide(draws, low)) / math.log(high / low)


@sample.holds("Spreads the logarithms evenly from low to high", points=2)
def evenly(draw: Draw) -> Iterator[Case]:
    case, place = sampled(draw)
    u = place(RESULT)
    shares = np.stack([np.mean(u < tenth / 10) for tenth in range(1, 10)])
    what = "the share of draws below each tenth of the logarithmic range"
    case.expect(what, shares, np.arange(1, 10) / 10, atol=0.023)
    ends = np.stack([np.min(u), np.max(u)])
    yield case.expect("where in that range the draws start and end", ends, [0, 1], atol=0.0012)
    for low, high in [(2e-25, 3e-25), (40.0, 7e12)]:
        u = np.log(np.divide(RESULT, low)) / math.log(high / low)
        fills = (np.abs(np.min(u) - 0.02) < 0.020001) & (np.abs(np.max(u) - 0.98) < 0.020001)
        case = Case(low, high, 1000, draw.generator())
        yield case.expect("whether the draws reach both ends, and go no further", fills, True)


@sample.holds("Gives n independent draws", points=1)
def independent(draw: Draw) -> Iterator[Case]:
    case, place = sampled(draw)
    u = place(RESULT)
    case.expect("the shape", np.shape(RESULT))
    case.expect("the share of draws above the one before", np.mean(np.diff(u) > 0), 0.5, atol=0.02)
    distinct = np.mean(np.diff(np.sort(u)) > 0)
    case.expect("the share of draws that are distinct", distinct, 1, atol=0.01)
    wide = np.mean(np.diff(np.sort(u)) > 2 / case.args[2])
    case.expect("the share of gaps that are over twice the mean gap", wide, math.exp(-2), atol=0.02)
    repeated = np.mean(np.isin(AGAIN, RESULT))
    yield case.expect("the share that a second call repeats", repeated, 0, atol=0.01)
    yield Case(0.2, 7.0, 1, draw.generator()).expect("the shape", np.shape(RESULT))


@sample.mistake("Your values are spread evenly. It is their logarithms that should be.")
def uniform(low: float, high: float, n: int, rng: Generator) -> Array:
    return low + (high - low) * rng.random(n)


@sample.mistake("You take logarithms in one base, and undo them in another.")
def mixes_bases(low: float, high: float, n: int, rng: Generator) -> Array:
    return sample.reference(low, high, n, rng) ** (1 / math.log(10))


@sample.mistake("Your values are a regular grid. Each should be drawn on its own.")
def shuffled_grid(low: float, high: float, n: int, rng: Generator) -> Array:
    return rng.permutation(np.geomspace(low, high, n))


@sample.mistake("Your draws are in order, so any first few of them would all be small.")
def in_order(low: float, high: float, n: int, rng: Generator) -> Array:
    return np.sort(sample.reference(low, high, n, rng))


plan = Exercise("halving_plan", TUNING + "Successive-halving", forbids=LIBRARIES)


@plan.holds("Plans for a number of trials that is a power of the factor", points=5)
def powers(draw: Draw) -> Iterator[Case]:
    yield Case(*draw.pick((9, 3, 50), (16, 2, draw.integer(200, 900))))
    # In floating point, the logarithm of each of these is a little above 3.
    case = Case(*draw.pick((216, 6, 2500), (125, 5, draw.integer(900, 3000))))
    yield case.expect().expect("whether it holds integers", is_integer(RESULT), True)


@plan.holds("Rounds the number of survivors up", points=5)
def uneven(draw: Draw) -> Iterator[Case]:
    hidden = [(37, 3), (21, 2), (50, 7), (3, 5), (2, 2), (244, 3), (1000, 10)]
    for n, factor in draw.pick([(10, 3), (5, 2), (2, 4), (1000, 10)], hidden):
        yield Case(n, factor, draw.integer(30, 40) * n)


@plan.holds("Spends up to the budget, however small or large, and never more", points=5)
def budgets(draw: Draw) -> Iterator[Case]:
    n, factor, least = draw.pick((9, 3, 15), (8, 2, 16))
    vast = least * (10**12 // least - draw.integer(1, 99))
    for budget in (least, least - 1, 4 * least - 1, 0, vast, vast - 1):
        case = Case(n, factor, budget).expect("the number of rounds", RESULT.length())
        yield case.expect(rtol=0)


def planned(n: int, factor: int, budget: int, fault: str) -> Plan:
    counts = [n]
    while counts[-1] > 1:
        counts.append(counts[-1] // factor if fault == "down" else -(-counts[-1] // factor))
    counts = counts if fault == "last" else counts[:-1]
    ends = [factor**k for k in range(len(counts))]
    price = int(np.dot(counts, ends if fault == "restart" else np.diff([0, *ends])))
    r = round(budget / price) if fault == "nearest" else budget // price
    return [(count, end * r) for count, end in zip(counts, ends, strict=True) if r]


@plan.mistake("You round the number of survivors down. It is rounded up.")
def rounds_down(n: int, factor: int, budget: int) -> Plan:
    return planned(n, factor, budget, "down")


@plan.mistake("Your plan ends with a round of one trial. With one left, the winner is known.")
def round_of_one(n: int, factor: int, budget: int) -> Plan:
    return planned(n, factor, budget, "last")


@plan.mistake("You charge each survivor from epoch 0 again. Only its new epochs are paid for.")
def pays_twice(n: int, factor: int, budget: int) -> Plan:
    return planned(n, factor, budget, "restart")


@plan.mistake("You round r to the nearest whole number, which can overspend the budget.")
def overspends(n: int, factor: int, budget: int) -> Plan:
    return planned(n, factor, budget, "nearest")


halving = Exercise("successive_halving", TUNING + "Halving,-replayed", forbids=LIBRARIES)


def replayed(losses: Array, rounds: Plan) -> Case:
    return Case(losses, rounds).expect("the winner", RESULT[0]).expect("epochs", RESULT[1])


def dealt(draw: Draw, table: list[list[float]]) -> Array:
    """The same ranks, with other numbers on hidden inputs."""
    return np.array(table) * draw.pick(1.0, draw.uniform(0.2, 0.9))


@halving.holds("Keeps the lowest losses of each round, and names the winner", points=7)
def ordinary(draw: Draw) -> Iterator[Case]:
    table = [[5, 6, 1, 1], [1, 7, 2, 2], [6, 4, 3, 6], [7, 5, 5, 4]]
    yield replayed(dealt(draw, table), [(4, 2), (2, 4)])
    rounds = draw.pick([(6, 1), (3, 2), (2, 3)], [(20, 2), (7, 5), (3, 9)])
    yield replayed(draw.rng.random((rounds[0][0], rounds[-1][1] + 1)).round(4), rounds)
    case = replayed(dealt(draw, [[3, 1], [2, 2], [4, 0]]), [(3, 1)])
    both = is_integer(RESULT[0]) & is_integer(RESULT[1])
    yield case.expect("whether the winner and the epochs are integers", both, True)


@halving.holds("Breaks a tie in favour of the lower index", points=3)
def ties(draw: Draw) -> Iterator[Case]:
    yield replayed(dealt(draw, [[4, 1], [3, 2], [3, 1], [1, 2]]), [(4, 1), (2, 2)])
    yield replayed(draw.rng.integers(1, 4, (40, 3)) / 2, [(40, 1), (18, 2), (3, 3)])
    yield replayed(dealt(draw, [[1 + 1e-13], [1], [2]]), [(3, 1)])  # close, but no tie
    yield replayed(dealt(draw, [[0, -1], [-1, -2], [1, -3]]), [(3, 1), (2, 2)])


@halving.holds("Ranks nan behind every number", points=3)
def diverged(draw: Draw) -> Iterator[Case]:
    nan = math.nan
    yield replayed(dealt(draw, [[nan, nan], [1, nan], [3, 1], [2, 1e12]]), [(4, 1), (2, 2)])
    yield replayed(dealt(draw, [[nan, nan], [nan, nan], [2, 5]]), [(3, 1), (2, 2)])
    yield replayed(dealt(draw, [[nan, nan], [2, nan], [1, nan]]), [(3, 1), (2, 2)])
    yield replayed(dealt(draw, [[nan], [1e15]]), [(2, 1)])


@halving.mistake("You read the wrong column. The loss after e epochs is in column e − 1.")
def one_epoch_late(losses: Array, plan: Plan) -> Any:
    return halving.reference(np.c_[losses[:, 1:], losses[:, -1]], plan)


@halving.mistake("You rank by the best loss so far. Use the loss at the round's last epoch.")
def best_so_far(losses: Array, plan: Plan) -> Any:
    return halving.reference(np.minimum.accumulate(losses, axis=1), plan)


@halving.mistake("A diverged trial beats one that has a loss. `argmin` takes nan for the lowest.")
def nan_wins(losses: Array, plan: Plan) -> Any:
    _, epochs = halving.reference(losses, plan)
    finalists = np.flatnonzero(epochs == plan[-1][1])
    return finalists[losses[finalists, plan[-1][1] - 1].argmin()], epochs


@halving.mistake(
    "A tie goes to whichever trial led in the round before, and not to the lower index."
)
def ties_by_the_last_round(losses: Array, plan: Plan) -> Any:
    alive, trained = np.arange(len(losses)), np.zeros(len(losses), int)
    for count, end in plan:
        alive = alive[:count]
        trained[alive] = end
        alive = alive[losses[alive, end - 1].argsort(kind="stable")]
    return alive[0], trained


@halving.mistake("Your winner is a place among the finalists, and not the trial's own index.")
def place_for_index(losses: Array, plan: Plan) -> Any:
    winner, epochs = halving.reference(losses, plan)
    return np.sum(epochs[:winner] == plan[-1][1]), epochs


worth = Exercise("winners_score", TUNING + "The-winner's-curse", forbids=LIBRARIES)


def scores(draw: Draw, n: int) -> tuple[Array, Array]:
    """No two dev scores are equal."""
    return draw.rng.permutation(n) - 2.0, 50 + 10 * draw.normal(n)


@worth.holds("Gives the exact expected test score", points=4)
def exact(draw: Draw) -> Iterator[Case]:
    n = draw.pick(4, 9)
    dev, test = scores(draw, n)
    return (Case(dev, test, k) for k in (2, 3, 1, n))


@worth.holds("Chooses at random among equal dev scores", points=2)
def tied(draw: Draw) -> Iterator[Case]:
    dev = np.array(draw.pick([2.0, 1, 2, 0, 2, 1], [0.7, 0.9, 0.7, 0.5, 0.9, 0.8, 0.7, 0.9]))
    test = scores(draw, len(dev))[1]
    yield from (Case(dev, test, k) for k in (2, 3, len(dev)))
    yield Case(dev + 1e-13 * np.arange(len(dev)), test, 2)  # close, but no ties
    yield Case(0 * dev, -test, 2)
    yield Case(dev[:1], test[:1], 1)


@worth.holds("Copes with 200 trials", points=2)
def many(draw: Draw) -> Iterator[Case]:
    yield Case(*scores(draw, 200), draw.integer(40, 60))


@worth.mistake("That is the expected dev score of the winner. Return its test score.")
def reports_dev(dev: Array, test: Array, k: int) -> float:
    return worth.reference(dev, dev, k)


@worth.mistake("You choose the winner by its test score. It is chosen on dev.")
def chooses_on_test(dev: Array, test: Array, k: int) -> float:
    return worth.reference(test, test, k)


@worth.mistake("Your chances let a trial be picked twice. The k trials are all different.")
def with_replacement(dev: Array, test: Array, k: int) -> float:
    chances = [(np.mean(dev <= d) ** k - np.mean(dev < d) ** k) / np.sum(dev == d) for d in dev]
    return test @ chances


@worth.mistake("Of trials with equal dev scores, one always wins. They should share the chance.")
def ties_by_position(dev: Array, test: Array, k: int) -> float:
    return worth.reference(dev.argsort(kind="stable").argsort(), test, k)


temperature = Exercise(
    "fit_temperature", "20_modern_regularization.ipynb#Temperature-scaling", forbids=LIBRARIES
)


def logits(draw: Draw, best: float) -> Case:
    """A dev set whose best temperature is `best`."""
    m, K = draw.pick((30, 3), (60, 5))
    y = draw.rng.integers(K, size=m)
    Z = draw.rng.normal(size=(m, K)) + 1.5 * np.eye(K)[y]
    Z[:4] = np.eye(K)[(y[:4] + [0, 0, 0, 1]) % K]  # so there is always a wrong answer
    Z = (Z / temperature.reference(Z, y) + 10) * best
    return Case(Z, y)


@temperature.holds("Finds the temperature to within 5%", points=1)
def roughly(draw: Draw) -> Iterator[Case]:
    yield logits(draw, draw.uniform(2, 3) + 0.0437).expect("the temperature", rtol=0.05)


@temperature.holds("Finds it to one part in 100,000", points=4)
def precisely(draw: Draw) -> Iterator[Case]:
    for low, high in [(2, 3), (0.5, 0.8)]:
        yield logits(draw, draw.uniform(low, high) + 0.0437).expect("the temperature", rtol=1.1e-5)


@temperature.holds("Does so when an example is confidently wrong", points=1)
def with_an_outlier(draw: Draw) -> Iterator[Case]:
    """Its label's probability is below 1e-16 even at the best temperature. Class 2 never occurs."""
    y = draw.rng.integers(2, size=300)
    Z = draw.rng.normal(size=(300, 3)) + 3 * np.eye(3)[y]
    Z[0, y[0]] -= 70
    yield Case((Z - 10) * draw.uniform(2, 3), y).expect("the temperature", rtol=1.1e-5)


@temperature.holds("Does so anywhere from 0.05 to 50", points=2)
def at_the_ends(draw: Draw) -> Iterator[Case]:
    """A search that stops too soon can be lucky once, so there are several low temperatures."""
    for low, high in [(0.051, 0.054), (0.055, 0.059), (0.06, 0.064), (0.065, 0.07)]:
        yield logits(draw, draw.uniform(low, high) + 0.00037).expect("the temperature", rtol=1.1e-5)
    yield logits(draw, 49 + draw.uniform(0.1, 0.4)).expect("the temperature", rtol=1.1e-5)


@temperature.mistake("That is 1/T, the number to multiply the logits by. Return T.")
def inverse(Z: Array, y: Array) -> float:
    return 1 / temperature.reference(Z, y)


@temperature.mistake(
    "Your answer is right only to about 0.1. Narrow the interval, again and again."
)
def coarse_scan(Z: Array, y: Array) -> float:
    near = round(temperature.reference(Z, y), 1) + np.array([-0.1, 0, 0.1])
    return min(near[near > 0.01], key=lambda T: cross_entropy(Z / T, y))


@temperature.mistake("You never go below 1. An underconfident network needs a temperature there.")
def only_above_one(Z: Array, y: Array) -> float:
    return max(temperature.reference(Z, y), 1)


@temperature.mistake("That is the lowest loss. Return the temperature that gives it.")
def returns_the_loss(Z: Array, y: Array) -> float:
    return cross_entropy(Z / temperature.reference(Z, y), y)


# Nine digits, at any scale

adamw.stays_exact(lambda draw: [step(draw, 3, 0.4, eps=0.0)], any_size=["w grad m v", "w lr"])
schedule.stays_exact(lambda draw: [Case(7001, 1000, 30_000, run(draw)[2])], any_size=["peak"])
halving.stays_exact(
    lambda draw: [Case(dealt(draw, [[5, 1], [3, 3], [4, 2]]), [(3, 1), (2, 2)])],
    any_size=["losses"],
)
worth.stays_exact(many, any_size=["dev", "test"])
