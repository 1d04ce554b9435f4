"""Questions on ensembles, soft targets, calibration and implicit bias."""

from dataclasses import replace

import numpy as np

from goodfit import plots
from goodfit.calibration import reliability
from goodfit.layers import Array
from goodfit.network import softmax
from goodfit.questions.question import Option, Question, asks_about
from goodfit.questions.writing import around, crossed, fixed, number, numeric, pick, some

LECTURE = "20_modern_regularization"


@asks_about(LECTURE, "What averaging removes")
def variance_of_an_ensemble(rng: np.random.Generator) -> Question | None:
    variance, M = pick(rng, [2, 4, 5, 8, 10, 20]), pick(rng, [2, 3, 4, 5, 8, 10])
    rho = pick(rng, [0.1, 0.2, 0.25, 0.3, 0.4, 0.6, 0.75])
    shared, own = rho * variance, (1 - rho) * variance
    prompt = (
        f"An ensemble averages the outputs of {M} networks. Each member's error has mean 0 and "
        f"variance {variance}, and the errors of any two members have the correlation {rho}. What "
        "is the variance of the ensemble's error?"
    )
    why = (
        f"The members share {number(shared)} of the variance, and that stays. The other "
        f"{number(own)} is each member's own, and averaging divides it by {M}. That leaves "
        f"{number(shared)} + {number(own / M)} = {shared + own / M:.2f}."
    )
    mistakes = [
        (variance / M, "This holds only for members whose errors are unrelated."),
        (shared, "This is the limit, which only endlessly many members would reach."),
        (own / M, "This has averaging remove the shared error, which it cannot."),
        (variance, "This holds only for members that always make the same error."),
        (own + shared / M, "This averages away the shared part, which is the part that stays."),
        (
            shared + own / M**0.5,
            f"This divides by the root of {M}, as for a standard deviation.",
        ),
    ]
    return numeric(rng, prompt, (shared + own / M, why), mistakes, fixed(2))


@asks_about(LECTURE, "Label smoothing")
def best_gap_between_logits(rng: np.random.Generator) -> Question | None:
    K, s = pick(rng, [3, 4, 5, 8, 10, 20, 25, 50]), pick(rng, [0.05, 0.1, 0.15, 0.2, 0.3, 0.4])
    other = s / K
    right = 1 - s + other
    gap = np.log(right / other)
    prompt = (
        f"A softmax network for {K} classes trains with label smoothing, which spreads a share of "
        f"{s} of each target evenly over all the classes. On one example, all the wrong classes "
        "have the same logit. How far above it is the right class's logit when the loss is lowest?"
    )
    why = (
        f"The loss is lowest when the probabilities equal the targets, {number(right, 4)} for the "
        f"right class and {number(other)} for each other. A gap between logits is the logarithm "
        f"of the ratio of the probabilities: ln {number(right / other, 4)} = {gap:.2f}."
    )
    mistakes = [
        (np.log((1 - s) / s), f"This gives each wrong class the whole share of {s}."),
        (right - other, "This is the gap between the probabilities, not the logits."),
        (-np.log(right), "This is the right class's cost, and not a gap."),
        (right / other, "This is the ratio of the probabilities. Take its logarithm."),
        (
            np.log(right / (1 - right)) - np.log(other / (1 - other)),
            "This gives each class a sigmoid of its own, but they share one softmax.",
        ),
        (
            np.log(right / other * (K - 1)),
            "This divides the wrong classes' target among them a second time.",
        ),
    ]
    return numeric(rng, prompt, (gap, why), mistakes, fixed(2))


@asks_about(LECTURE, "Temperature scaling")
def temperature_from_a_diagram(rng: np.random.Generator) -> Question | None:
    size, over = pick(rng, [2, 2.5, 4]), bool(rng.integers(2))
    T = size if over else 1 / size
    # Labels are drawn from the softmax of Z, so Z is calibrated, and the temperature T mends T * Z.
    Z = rng.uniform(2, 3.2) * rng.standard_normal((4000, 5))
    y = (Z + rng.gumbel(size=Z.shape)).argmax(axis=1)
    confidences, accuracies, shares = reliability(softmax(T * Z), y)
    accuracy, confidence = shares @ accuracies, shares @ confidences
    if abs(accuracy - confidence) < 0.1:
        return None

    fig, ax = plots.figure(size=(4, 3))
    shown = shares > 0.01
    ax.plot(confidences[shown], accuracies[shown], "o-", color=plots.INK, clip_on=False)
    ax.plot([0, 1], [0, 1], ":", color=plots.GREY)
    ax.set(xlabel="confidence", ylabel="accuracy", xlim=(0, 1), ylim=(0, 1), aspect="equal")
    prompt = (
        "This is a network's reliability diagram on the dev set. Of its accuracy and its mean "
        f"confidence there, one is {min(accuracy, confidence):.0%} and the other is "
        f"{max(accuracy, confidence):.0%}. You divide its logits by a temperature T. Which T "
        "improves its calibration, and what is its accuracy after that change?"
    )
    side, state = ("below", "overconfident") if over else ("above", "underconfident")
    reading = f"The curve lies {side} the diagonal, so the network is {state}."

    def effect(temperature: float) -> str:
        return f"Dividing by {temperature:.2f} {'lowers' if temperature > 1 else 'raises'}"

    temperatures = [
        Option(f"{T:.2f}", f"{reading} {effect(T)} its confidence, as is needed."),
        Option(
            f"{1 / T:.2f}", f"{effect(1 / T)} the confidence of a network that is {state} already."
        ),
    ]
    order = "Dividing by a positive number keeps the logits in order, so no answer changes"
    scores = [
        Option(f"{accuracy:.0%}", f"{order}, and the accuracy stays at {accuracy:.0%}."),
        Option(
            f"{confidence:.0%}",
            f"The {confidence:.0%} is the old mean confidence, which accuracy does not follow.",
        ),
    ]
    pairs = zip(confidences[shown], accuracies[shown], strict=True)
    alt = f"Accuracy against confidence: {', '.join(f'{a:.2f} at {c:.2f}' for c, a in pairs)}."
    question = crossed(prompt, "T = {}, and the accuracy is {}", temperatures, scores)
    return replace(question, figure=fig, alt=alt)


@asks_about(LECTURE, "The implicit bias of gradient descent")
def fit_that_descent_finds(rng: np.random.Generator) -> Question | None:
    x, start = np.array(some(rng, [-2, -1, 1, 2, 3, 4], 2)), rng.integers(-4, 5, 2)
    missing = pick(rng, [-15, -12, -10, -8, -6, -4, 4, 6, 8, 10, 12, 15])
    y, c = start @ x + missing, missing / (x @ x)
    end = start + c * x
    if 10 * missing % (x @ x):  # or the answer alone would have untidy decimals
        return None
    if abs(x[0]) == abs(x[1]) or start[0] * x[1] == start[1] * x[0]:
        return None
    prompt = (
        f"A linear model $w \\cdot x$ has one training example, $x$ = {_pair(x, 0)}, with the "
        f"target {y}. Plain gradient descent minimizes the squared error, with a small rate and no "
        f"penalty, from $w$ = {_pair(start, 0)}. Many weights fit perfectly. At which does it end?"
    )
    why = (
        f"Every gradient is a multiple of $x$, so $w$ can only move along {_pair(x, 0)}. The "
        f"prediction must change by {missing}, and each whole $x$ that is added changes it by "
        f"{x @ x}. So descent adds {number(c)} times $x$, which reaches the fit nearest to its "
        f"start."
    )
    fits = [
        (x * y / (x @ x), "This is the smallest fit, which descent finds if it starts at zero."),
        (
            start + missing / 2 / x,
            "This has each weight make up half of the error, but the larger input does more.",
        ),
        (start + missing / x * [1, 0], "This moves only $w_1$, but both weights have a gradient."),
        (start + missing / x * [0, 1], "This moves only $w_2$, but both weights have a gradient."),
        (
            start + missing * np.sign(x) / abs(x).sum(),
            "This gives both weights equally long steps, but their gradients differ.",
        ),
    ]
    if start @ x:
        fits.append(
            (
                start * y / (start @ x),
                "This only rescales the starting weights, which no gradient here does.",
            )
        )
    apart = [(w[0], Option(_pair(w, 2), text)) for w, text in fits if abs(w - end).max() > 0.2]
    wrong = around(rng, end[0], apart)
    return Question(prompt, Option(_pair(end, 2), why), wrong) if wrong else None


def _pair(w: Array, decimals: int) -> str:
    return f"({', '.join(map(fixed(decimals), w))})"
