"""Questions on diagnosing a model, the parts of its error, and learning curves."""

from dataclasses import replace

import numpy as np

from goodfit import plots
from goodfit.layers import Array
from goodfit.questions.question import Option, Question, asks_about
from goodfit.questions.writing import among, fixed, number, numeric, pick, some, table

LECTURE = "03_bias_variance"


@asks_about(LECTURE, "When the gaps mislead")
def next_move(rng: np.random.Generator) -> Question | None:
    fault, bayes = int(rng.integers(4)), int(rng.integers(2, 16))
    gaps = rng.integers(0, 2, 3) + (np.arange(3) == fault) * rng.integers(7, 14)
    train, held, dev = bayes + np.cumsum(gaps)
    if fault > 0 and rng.random() < 0.5:
        train = rng.integers(bayes)  # a model can memorize its way below the Bayes error
    floor = max(bayes, train)
    rows = [
        ["One careful person", f"{bayes + rng.integers(4, 12)}%"],
        ["A panel of experts", f"{bayes}%"],
        ["The model, on its training set", f"{train}%"],
        ["The model, on a training-dev set", f"{held}%"],
        ["The model, on the dev set", f"{dev}%"],
    ]
    prompt = (
        "A classifier is trained on studio pictures. The training-dev set holds more studio "
        "pictures, never trained on, and the dev set holds users' photos. People do equally well "
        f"on both kinds.\n\n{table(['Who', 'Error'], rows)}\n\n"
        "A gain of 3 points or less is not worth the work. Judging by the table, what should you "
        "do next?"
    )
    known = f"The best human error, {bayes}%, is our estimate of the Bayes error."
    facts = (
        f"{known} In points, the avoidable bias is {floor - bayes}, the variance to win is "
        f"{held} − {floor} = {held - floor}, and data mismatch costs {dev} − {held} = {dev - held}."
    )
    if train < bayes:
        facts += f" The {train}% in training is memorizing, which new examples cannot match."
    moves = {
        "Use a bigger network, or train for longer.": "cures avoidable bias",
        "Regularize, or get more studio pictures.": "cures variance",
        "Train on pictures more like the users' photos.": "cures data mismatch",
        "Stop here, and score the model on the test set.": "suits a model with no large gap",
    }
    gains = [floor - bayes, held - floor, dev - held]
    objections = [
        *(f"which here makes up {gain} of the dev error's {dev} points" for gain in gains),
        f"but here one gap is {max(gains)} points",
    ]
    options = {
        i: Option(
            move,
            f"{facts} This {purpose}, as is needed."
            if i == fault
            else f"This {purpose}, {objections[i]}.",
        )
        for i, (move, purpose) in enumerate(moves.items())
    }
    return among(rng, prompt, options, fault)


@asks_about(LECTURE, "The three parts of the squared error")
def expected_squared_error(rng: np.random.Generator) -> Question | None:
    signal, bias = int(rng.integers(8, 20)), pick(rng, [-4, -3, -2, 2, 3, 4])
    offsets = np.array(pick(rng, [[-3, -1, 1, 3], [-2, -2, 2, 2], [-1, -1, -1, 3], [-2, 0, 0, 2]]))
    sigma, variance = pick(rng, [0.5, 2, 3]), offsets.var()
    predictions = signal + bias + rng.permutation(offsets) * pick(rng, [-1, 1])
    prompt = (
        f"At one input the signal is {signal}, and targets have noise with a standard deviation "
        f"of {sigma}. Depending on its training set, a model predicts "
        f"{', '.join(map(str, predictions[:3]))} or {predictions[3]} there, and these four cases "
        "are equally likely. What is its expected squared error on a new target at that input?"
    )
    total = bias**2 + variance + sigma**2
    parts = f"The parts are bias² {bias**2}, variance {number(variance)} and noise {sigma**2}."
    why = (
        f"The mean prediction is {signal + bias}, so the bias is {bias}. The variance is the mean "
        f"squared distance from {signal + bias}. {parts} They add up to {number(total, 4)}."
    )
    mistakes = [
        (total - sigma**2, "This is the error against the signal, but targets are noisy."),
        (total - variance, "This scores the mean prediction, but you get only one fit."),
        (total - bias**2 + abs(bias), "This adds the bias without squaring it."),
        (
            total - sigma**2 + sigma,
            "This adds the noise's standard deviation, where its variance belongs.",
        ),
        (
            total + bias**2,
            f"This measures the variance from the signal, {signal}, and so counts the bias twice. "
            f"Measure it from the mean prediction, {signal + bias}.",
        ),
        (
            (abs(bias) + np.sqrt(variance) + sigma) ** 2,
            "This adds the three typical misses and then squares. The cross terms average to "
            "zero, so square each first.",
        ),
        (
            total + 3 * variance,
            "This sums the four squared distances, but a variance is their mean.",
        ),
    ]
    return numeric(rng, prompt, (total, why), mistakes, fixed(2))


@asks_about(LECTURE, "The decomposition")
def error_after_averaging(rng: np.random.Generator) -> Question | None:
    k = pick(rng, [2, 3, 4, 5, 10])
    bias2, noise = some(rng, [2, 3, 4, 5, 6, 8, 10, 12], 2)
    variance = int(rng.integers(3, 16)) * (3 if k == 3 else 2)  # so that one decimal is exact
    total, answer = bias2 + variance + noise, bias2 + variance / k + noise
    prompt = (
        f"A model's expected squared error is {total}. Its squared bias is {bias2}, and the noise "
        f"in the targets has variance {noise}. You fit {k} copies of it, each to its own "
        "independent training set of the same size as before, and average their predictions. "
        "What is the expected squared error of that average?"
    )
    why = (
        f"The variance is {total} − {bias2} − {noise} = {variance}, and averaging divides it by "
        f"{k}. All the copies share the bias, and the noise is in the target, so the error is "
        f"{bias2} + {number(variance / k)} + {noise} = {answer:.1f}."
    )
    mistakes = [
        (total / k, "This divides the whole error, but the bias and the noise stay."),
        (
            (bias2 + variance) / k + noise,
            "This divides the bias² too, but the bias is the mistake that all fits share.",
        ),
        (
            bias2 + (variance + noise) / k,
            "This divides the noise too, but that is in the new target, and in no fit.",
        ),
        (total, "The copies are equally good, but their accidents partly cancel in the average."),
        (
            bias2 + variance / np.sqrt(k) + noise,
            f"This divides the variance by the root of {k}, which is right for a spread.",
        ),
        (
            bias2 + k * variance + noise,
            "Variances add up like this for a sum of predictions, but we take their mean.",
        ),
    ]
    return numeric(rng, prompt, (answer, why), mistakes, fixed(1))


SIZES = [48, 56, 64, 72, 80]
# For each pair (high bias, high variance): what to ask for, and what its learning curves show.
PATTERNS = {
    (False, False): (
        "has little to gain from either more data or more capacity",
        "The curves have met at the noise, so this is a good fit, with nothing left to win.",
    ),
    (True, False): (
        "needs more capacity, and would gain little from more data alone",
        "The curves have met far above the noise. That is high bias, and more data could only "
        "close a gap that has already closed.",
    ),
    (False, True): (
        "is clearly above the noise on dev, but could get close to the noise with more data alone",
        "A wide gap remains, with the noise inside it. That is high variance alone, and more data "
        "will bring both curves towards the noise.",
    ),
    (True, True): (
        "would gain much from more data, yet still stay well above the noise",
        "A wide gap remains, and even the train error is above the noise. That is high variance "
        "and high bias: more data will close the gap, but at a level above the train error.",
    ),
}


def _learning_curve(rng: np.random.Generator, features: int, unexplained: float) -> Array:
    """Return the train and dev RMS errors of least squares at each of SIZES, over 20 samples.

    `unexplained` is the size of what the features cannot predict: noise, and any missed signal.
    """
    X = rng.normal(size=(20, SIZES[-1] + 100, features))
    y = X.sum(axis=2, keepdims=True) + rng.normal(0, unexplained, (*X.shape[:2], 1))
    errors = []
    for m in SIZES:
        transposed = X[:, :m].transpose(0, 2, 1)
        misses = X @ np.linalg.solve(transposed @ X[:, :m], transposed @ y[:, :m]) - y
        errors.append([np.mean(misses[:, :m] ** 2), np.mean(misses[:, SIZES[-1] :] ** 2)])
    return np.sqrt(errors).T


@asks_about(LECTURE, "Learning curves")
def model_from_learning_curves(rng: np.random.Generator) -> Question | None:
    noise, kinds = pick(rng, [0.5, 1, 2, 3]), some(rng, list(PATTERNS), 4)
    curves = {}
    for biased, variable in kinds:
        features = int(rng.integers(33, 38) if variable else rng.integers(2, 5))
        unexplained = noise * (rng.uniform(1.9, 2.2) if biased else 1)
        curves[biased, variable] = _learning_curve(rng, features, unexplained)
        train, dev = curves[biased, variable][:, -1] / noise
        plain_gap = dev - train > 0.55 if variable else abs(dev - train) < 0.15
        if not plain_gap or not (train > 1.35 if biased else train < 1.05):
            return None
    asked = pick(rng, kinds)
    prompt = (
        "These are the learning curves of four models on one regression task. The dotted line "
        f"marks the noise in the targets. Which model {PATTERNS[asked][0]}?"
    )
    fig, axes = plots.figure(4, size=(6.5, 2.7), sharey=True)
    options, alt = {}, f"Four panels of RMS error against examples. The noise is {noise}."
    for ax, name, kind in zip(axes, "PQRS", kinds, strict=True):
        train, dev = curves[kind]
        ax.plot(SIZES, train, color=plots.TRAIN, label="train")
        ax.plot(SIZES, dev, "--", color=plots.DEV, label="dev")
        ax.axhline(noise, color=plots.INK, ls=":", lw=1, label="noise")
        ax.set(title=f"Model {name}", xlabel="examples", xticks=SIZES[::2], ylim=(0, 5 * noise))
        ending = f"Model {name} ends with train error {train[-1]:.2f} and dev error {dev[-1]:.2f}."
        options[kind] = Option(f"Model {name}", f"{ending} {PATTERNS[kind][1]}")
        alt += f" {ending}"
    axes[0].set_ylabel("RMS error")
    fig.legend(handles=list(axes[0].lines), loc="outside upper center", ncols=3)
    return replace(among(rng, prompt, options, asked), figure=fig, alt=alt)
