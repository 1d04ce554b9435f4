"""Questions on underfitting, overfitting and what capacity costs."""

from dataclasses import replace

import numpy as np
from numpy.polynomial import Polynomial

from goodfit import plots
from goodfit.questions.question import Option, Question, asks_about
from goodfit.questions.writing import among, crossed, fixed, numeric, pick, table

LECTURE = "02_capacity"
LOOKS = {
    "under": "is a straight line that misses most of the points",
    "good": "follows the trend of the points smoothly, and misses each a little",
    "over": "passes through every point, and swings widely between some of them",
}


@asks_about(LECTURE, "Underfitting and overfitting")
def errors_of_three_fits(rng: np.random.Generator) -> Question | None:
    m, noise, phase = int(rng.integers(10, 13)), 0.25, rng.uniform(0, 2 * np.pi)
    x, dense = np.linspace(0, 1, m), np.linspace(0, 1, 300)
    y, signal = np.sin(6 * x + phase) + rng.normal(0, noise, m), np.sin(6 * dense + phase)
    degrees = {"under": int(rng.integers(2)), "good": int(rng.integers(3, 5)), "over": m - 1}
    fits = {kind: Polynomial.fit(x, y, degree) for kind, degree in degrees.items()}
    train = {kind: np.sqrt(np.mean((fit(x) - y) ** 2)) for kind, fit in fits.items()}
    new = {k: np.sqrt(np.mean((fit(dense) - signal) ** 2) + noise**2) for k, fit in fits.items()}
    if min(new["under"], new["over"]) < 1.8 * new["good"] or not 0.15 < train["good"] < 0.3:
        return None
    if train["under"] < 2 * train["good"] or new["over"] > 1.2:
        return None
    names = dict(zip(rng.permutation(list(fits)).tolist(), "PQR", strict=True))
    prompt = (
        f"The dots are {m} noisy measurements of a smooth curve, and the lines are three "
        "least-squares polynomials fitted to them. Which fit has the lowest training error, and "
        "which should have the lowest error on new measurements from across this range?"
    )

    def on_train(kind: str, verdict: str) -> Option:
        facts = f"{names[kind]} {LOOKS[kind]}, so its training RMS error is {train[kind]:.2f}."
        return Option(names[kind], f"{facts} {verdict}")

    def on_new(kind: str, verdict: str) -> Option:
        facts = f"On new measurements {names[kind]} has an RMS error of {new[kind]:.2f}"
        return Option(names[kind], f"{facts}, {verdict}.")

    better = f"{names['good']} gets {new['good']:.2f}"
    firsts = [
        on_train("over", "The training error always favours the most capacity."),
        on_train("good", f"It looks best, but {names['over']} hits every point and scores 0."),
    ]
    seconds = [
        on_new("good", "the lowest, because it follows the signal and ignores the noise"),
        pick(
            rng,
            [
                on_new("over", f"because it has fitted noise that will not come again; {better}"),
                on_new("under", f"because the simplest fit can miss the signal; {better}"),
            ],
        ),
    ]
    fig, axes = plots.figure(3, size=(6.5, 2.3), sharey=True)
    for ax, (kind, name) in zip(axes, names.items(), strict=True):
        ax.plot(dense, fits[kind](dense), color=plots.GREY, lw=1.5)
        ax.plot(x, y, "o", color=plots.INK, ms=4)
        ax.set(title=f"Fit {name}", xlabel="x", xticks=[0, 0.5, 1])
    axes[0].set_ylabel("y")
    alt = " ".join(f"Fit {name} {LOOKS[kind]}." for kind, name in names.items())
    question = crossed(prompt, "{} on the training set, and {} on new data", firsts, seconds)
    return replace(question, figure=fig, alt=alt)


@asks_about(LECTURE, "Hypothesis spaces")
def fit_that_went_wrong(rng: np.random.Generator) -> Question | None:
    degrees = np.cumsum(rng.integers(1, 4, 5))
    train = (rng.integers(45, 60) - np.cumsum(rng.integers(4, 10, 5))) / 100
    dev = train + np.cumsum(rng.integers(1, 16, 5)) / 100
    faulty, noise = int(rng.integers(1, 5)), pick(rng, [0.25, 0.3])
    train[faulty] = train[faulty - 1] + rng.integers(2, 5) / 100
    rises = np.diff(dev) > 0.005
    if dev.min() < noise + 0.02 or np.any(dev < train) or not 2 <= rises.sum() <= 3:
        return None
    rows = [[d, f"{t:.2f}", f"{v:.2f}"] for d, t, v in zip(degrees, train, dev, strict=True)]
    prompt = (
        "Five polynomials are fitted to one training set, whose noise has a standard deviation of "
        f"{noise}. The RMS errors in the table are all measured correctly.\n\n"
        f"{table(['Degree', 'Train error', 'Dev error'], rows)}\n\n"
        "Which fit cannot have found the least-squares weights for its degree?"
    )

    def why(i: int) -> str:
        before = f"degree {degrees[i - 1]}"
        if i == faulty:
            return (
                f"Degree {degrees[i]} includes every polynomial of {before}, so it could have "
                f"matched that fit's train error, {train[i - 1]:.2f}. It got {train[i]:.2f}, so "
                "its weights are not the best."
            )
        text = f"Its train error, {train[i]:.2f}, is below that of every lower degree."
        if rises[i - 1]:
            text += f" Its dev error is above that of {before}, but overfitting can do that."
        if train[i] < noise - 0.005:
            text += " A train error below the noise only shows that it has fitted some noise."
        return f"{text} Look for a train error that rises with the degree."

    options = {i: Option(f"Degree {degrees[i]}", why(i)) for i in range(1, 5)}
    return among(rng, prompt, options, faulty)


@asks_about(LECTURE, "The cost of capacity")
def error_on_the_other_set(rng: np.random.Generator) -> Question | None:
    m, q = pick(rng, [10, 12, 15, 16, 20, 24, 25, 30]), int(rng.integers(3, 11))
    variance, share = pick(rng, [1, 2, 3, 4, 5, 6, 8, 10]), q / m
    if share > 0.6 or 10 * variance * q % m:
        return None
    sets = {-1: "on the training set", 1: "on new targets at the same inputs"}
    sign = pick(rng, [-1, 1])
    given, answer = variance * (1 - sign * share), variance * (1 + sign * share)
    prompt = (
        f"A polynomial of degree {q - 1} is fitted by least squares to {m} examples. That degree "
        "is enough to represent the signal exactly. Averaged over many draws of the noise, its "
        f"mean squared error {sets[-sign]} is {given:.1f}. What is it {sets[sign]}?"
    )
    facts = (
        f"With {q} weights and {m} examples, the training error lies {q}/{m} of the noise's "
        "variance below that variance, and the new error lies as far above it."
    )
    why = (
        f"{facts} So the variance is {given:.1f} / (1 {'−' if sign > 0 else '+'} {q}/{m}) = "
        f"{variance}, and the error {sets[sign]} is {answer:.1f}."
    )
    fewer = (q - 1) / m
    mistakes = [
        (given, "The errors would agree only if the fit copied none of the noise."),
        (variance, "This is the noise's variance, which lies half way between the two errors."),
        (
            given * (1 + sign * share),
            f"This takes {given:.1f} for the noise's variance, which is really {variance}.",
        ),
        (
            given * (1 + sign * fewer) / (1 - sign * fewer),
            f"This counts {q - 1} weights, and forgets the constant term.",
        ),
        (
            given * (1 - sign * share) / (1 + sign * share),
            "This swaps the two errors. The training error is the lower one.",
        ),
        (
            given * (1 + sign * share) ** 2 / (1 - sign * share) ** 2,
            "This squares the ratio of the two errors, but they are squared errors already.",
        ),
        (
            variance * (1 + sign),
            "This would hold if the fit copied all of the noise, which takes as many weights as "
            "examples.",
        ),
    ]
    return numeric(rng, prompt, (answer, why), mistakes, fixed(2))
