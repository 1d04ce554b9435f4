"""Questions on random search, successive halving, and the noise between seeds."""

from dataclasses import replace

import numpy as np

from goodfit import plots
from goodfit.data import fashion_mnist
from goodfit.layers import Array
from goodfit.network import Network
from goodfit.questions.question import Option, Question, asks_about
from goodfit.questions.writing import fixed, number, numeric, one_of, pick
from goodfit.training import train

LECTURE = "19_tuning"


@asks_about(LECTURE, "How many trials?")
def chance_of_a_good_trial(rng: np.random.Generator) -> Question | None:
    top, decades, n = pick(rng, [0, -1]), int(rng.integers(3, 6)), int(rng.integers(2, 9))
    good = top - pick(rng, [1, 1, 2])
    low, high, start, end = (10.0**power for power in (top - decades, top, good - 1, good))
    on_log, on_line = 1 / decades, (end - start) / (high - low)
    logarithmic = rng.random() < 0.6
    p, other = (on_log, on_line) if logarithmic else (on_line, on_log)
    prompt = (
        f"A random search draws each trial's learning rate "
        f"{'log-uniformly' if logarithmic else 'uniformly'} between {number(low)} and "
        f"{number(high)}. Only the rates from {number(start)} to {number(end)} train well. What is "
        f"the chance that at least one of {n} trials has such a rate?"
    )
    share = (
        f"are one of the range's {decades} factors of ten"
        if logarithmic
        else f"take up {number(end - start)} of a range about {number(high)} long"
    )
    miss = (1 - p) ** n
    why = (
        f"The good rates {share}, so one trial succeeds with the chance {number(p, 2)}. All {n} "
        f"miss with the chance ${number(1 - p)}^{n}$ ≈ {miss:.3f}, which leaves "
    )
    mistakes = [
        (p, f"This is the chance for a single trial, but there are {n}."),
        (n * p, "This adds the chances, and so counts a search with two hits twice."),
        (miss, "This is the chance that every trial misses."),
        (
            1 - (1 - other) ** n,
            f"This is for {'uniform' if logarithmic else 'log-uniform'} draws instead.",
        ),
        (1 - 0.95**n, "This takes 5% of the draws to be good, whatever the range."),
        (1 - p**n, "This is the chance that at least one trial misses, and not that one succeeds."),
        (1 - p, "This is the chance that a single trial misses."),
        (p**n, "This is the chance that every trial succeeds, but one is enough."),
    ]
    possible = [(v, text) for v, text in mistakes if v < 1 and abs(v + miss - 1) > 0.015]
    return numeric(rng, prompt, (1 - miss, f"{why}{1 - miss:.3f}."), possible, fixed(3))


@asks_about(LECTURE, "On real networks")
def range_for_the_next_search(rng: np.random.Generator) -> Question | None:
    answer, first = int(rng.integers(4)), int(rng.integers(-7, -2))
    found = (_plain_search(rng, answer) for _ in range(4))
    if (search := next(filter(None, found), None)) is None:
        return None
    places, accuracy = search
    exponents = first + places

    fig, ax = plots.figure(size=(5.5, 2.8))
    ax.plot(10**exponents, accuracy, "o", color=plots.INK)
    ax.set(xscale="log", xlabel="learning rate", ylabel="dev accuracy (%)", ylim=(0, 100))
    ax.set(xlim=(10.0**first, 10.0 ** (first + 4)))
    ax.grid(axis="x", color="#E0E0E0")
    prompt = (
        "Each dot is one trial of a search for the learning rate, and the horizontal axis covers "
        "the whole range that was searched. You have the budget for one more search. Which range "
        "should it cover?"
    )
    best = f"The best trial has a rate of about {number(10 ** exponents[accuracy.argmax()], 1)}"
    facts = (
        f"{best}, at the very edge of the range, so the best rate may well lie beyond it."
        if answer in (0, 3)
        else f"{best}, and the scores fall away on both sides of it."
    )
    moves = [
        (-1, "moves the search down past its lower edge, which suits scores that are best there"),
        (0, "narrows the search to its lower half, which suits a peak well inside that half"),
        (2, "narrows the search to its upper half, which suits a peak well inside that half"),
        (3, "moves the search up past its upper edge, which suits scores that are best there"),
    ]
    options = [
        Option(
            f"From $10^{{{first + move}}}$ to $10^{{{first + move + 2}}}$",
            f"This {does}." + f" {facts}" * (i == answer),
        )
        for i, (move, does) in enumerate(moves)
    ]
    alt = (
        f"Dev accuracy for rates from 1e{first} to 1e{first + 4}, about evenly spaced on a "
        f"logarithmic axis: {', '.join(f'{score:.0f}' for score in accuracy)}."
    )
    return replace(one_of(prompt, options, answer), figure=fig, alt=alt)


def _plain_search(rng: np.random.Generator, kind: int) -> tuple[Array, Array] | None:
    """Return where 14 trials lie in four factors of ten, and their scores, if the peak is plain.

    Kinds 0 to 3 peak at the lower edge, in the lower half, in the upper half and at the upper edge.
    Scaling a loss scales its best rate, so the caller may put these four factors of ten anywhere.
    """
    lowest_rate = 10 ** [-0.65, -2.5, -4.1, -6.3][kind]
    places = 4 * (np.arange(14) + rng.uniform(0.2, 0.8, 14)) / 14
    data = fashion_mnist(rng, train=400, dev=300, test=0, side=7).transformed(lambda X: 4 * X - 1)
    start, scores = Network.random([49, 24, 10], rng), []
    for lr in lowest_rate * 10**places:
        history = train(
            start.copy(), data, rng, 6, lr=lr, batch_size=50, check_every=6, show_progress=False
        )
        scores.append(100 * history.dev_accuracy[-1])
    accuracy = np.array(scores)
    second, best = np.argsort(accuracy)[-2:]
    if kind in (0, 3):
        plain = best == (13 if kind else 0) and accuracy[best] > accuracy[second] + 6
    else:
        inside = abs(places[[second, best]] - (2 * kind - 1)).max() < 0.6
        plain = inside and accuracy[best] > accuracy[[0, -1]].max() + 10
    return (places, accuracy) if plain else None


@asks_about(LECTURE, "Successive halving")
def cost_of_halving(rng: np.random.Generator) -> Question | None:
    factor, rounds = pick(rng, [(2, 3), (2, 3), (2, 4), (3, 3), (3, 3), (4, 3)])
    finalists, first = int(rng.integers(2, 6)), int(rng.integers(1, 7))
    trials = finalists * factor ** np.arange(rounds)[::-1]
    reached = first * factor ** np.arange(rounds)
    new = np.diff(reached, prepend=0)
    share = {2: "half", 3: "third", 4: "quarter"}[factor]
    prompt = (
        f"Successive halving starts {trials[0]} trials, and runs for {rounds} rounds. The rounds "
        f"end at epochs {', '.join(map(str, reached[:-1]))} and {reached[-1]}. After each round "
        f"but the last, only the best {share} go on, from the weights that they have reached. How "
        "many epochs of training does the whole search cost?"
    )
    why = (
        f"Each round pays only for its own trials' new epochs. The rounds cost "
        f"{' + '.join(f'{n} × {e}' for n, e in zip(trials, new, strict=True))}. That is "
        f"{trials @ new}."
    )
    mistakes = [
        (trials @ reached, "This trains the survivors again from the start, but they carry on."),
        (trials[0] * reached[-1], "This is the cost of finishing every trial."),
        (trials[0] * first + trials[:-1] @ new[1:], "This stops trials one round late."),
        (trials[-1] * reached[-1], "This pays for the finalists, and not the others."),
        (trials.sum() * first, "This keeps every round as short as the first."),
        (trials[1:] @ new[1:], "This leaves out the first round, which every trial runs."),
    ]
    costs = [(int(cost), text) for cost, text in mistakes]
    return numeric(rng, prompt, (int(trials @ new), why), costs, fixed(0))


@asks_about(LECTURE, "When is a difference real?")
def smallest_believable_gain(rng: np.random.Generator) -> Question | None:
    sigma, n = int(rng.integers(4, 26)) / 10, pick(rng, [3, 5, 6, 8, 10, 12, 18])
    error = sigma * np.sqrt(2 / n)
    prompt = (
        f"Runs that differ only in their seed have dev accuracies with a standard deviation of "
        f"{sigma} points. You train a baseline on {n} seeds, and your new idea on {n} others, and "
        "subtract the two means. You will distrust a difference of less than two of its standard "
        "errors. How many points is that?"
    )
    mistakes = [
        (error, "This is one standard error, and not two."),
        (2 * sigma / n**0.5, "This treats the baseline's mean as exact, but it is noisy."),
        (2 * sigma * 2**0.5 / n, f"This divides by {n}, where its square root belongs."),
        (
            4 * sigma / n**0.5,
            "This adds the two means' standard errors, but it is variances that add.",
        ),
        (
            2 * sigma * 2**0.5,
            "This is for one run of each, but averaging calms the noise.",
        ),
        (2 * sigma, "This is the spread of single runs, and not of their means."),
    ]
    why = (
        f"Each mean has the variance {sigma}² / {n}, and the two variances add, so the standard "
        f"error of the difference is {error:.3f}. Twice that is {2 * error:.2f} points."
    )
    return numeric(rng, prompt, (2 * error, why), mistakes, fixed(2))
