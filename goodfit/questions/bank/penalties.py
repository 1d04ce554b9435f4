"""Questions on what the L2 and L1 penalties do to weights."""

from dataclasses import replace
from itertools import product

import numpy as np

from goodfit import plots
from goodfit.layers import Array
from goodfit.questions.question import Option, Question, asks_about
from goodfit.questions.writing import among, crossed, fixed, number, numeric, pick, some, terms

LECTURE = "05_penalties"


@asks_about(LECTURE, "The gradient, and weight decay")
def change_in_one_step(rng: np.random.Generator) -> Question | None:
    m, batch = pick(rng, [(200, 20), (200, 50), (400, 100), (500, 50), (500, 100), (1000, 200)])
    strength, lr = pick(rng, [0.02, 0.04, 0.1, 0.2]), pick(rng, [0.1, 0.2, 0.5])
    w, slope = pick(rng, [-5, -4, -3, 3, 4, 5]), pick(rng, [-0.7, -0.5, -0.3, 0.3, 0.5, 0.7])
    lam, pull = round(strength * m), strength * w
    prompt = (
        f"A network trains on {m:,} examples, in batches of {batch}, by plain gradient descent "
        f"with learning rate {lr}. It has an L2 penalty, scaled as in this course, with "
        f"$\\lambda = {lam}$. One weight is {w}, and the slope of a batch's mean cross-entropy "
        f"with respect to it is {slope}. What does this batch's step add to the weight?"
    )
    facts = f"The penalty adds {lam}/{m:,} × {terms([w])} = {number(pull)} to the slope"
    change = -lr * (slope + pull)
    why = (
        f"{facts}, dividing by the size of the whole training set. The step then adds "
        f"−{lr} × ({terms([slope, pull])}) = {fixed(3)(change)}."
    )
    pulls = [
        (0, "This follows the data alone, and leaves out the penalty."),
        (lam / batch * w, f"This divides by the batch's {batch} examples, and not by all {m:,}."),
        (
            pull / 2,
            "This keeps the 2 in the penalty's denominator, but differentiating cancels it.",
        ),
        (pull / lr, "This forgets that the learning rate multiplies the penalty's slope too."),
        (-pull, "This pushes the weight away from zero, but a penalty pulls it towards zero."),
        (strength * np.sign(w), "This is L1's pull, which ignores the size of the weight."),
        (2 * pull, "This differentiates the square, but forgets the 2 in the denominator."),
    ]
    mistakes = [(-lr * (slope + each), text) for each, text in pulls]
    return numeric(rng, prompt, (change, why), mistakes, fixed(3))


@asks_about(LECTURE, "The L1 penalty")
def weights_at_rest(rng: np.random.Generator) -> Question | None:
    c, kind = pick(rng, [0.25, 0.5, 1, 1.5, 2, 3]), pick(rng, ["L1", "L2"])
    signs = rng.choice([-1, 1], 2)
    wanted = signs * (1 + c) * rng.integers(1, 25, 2) / pick(rng, [5, 10])
    small, large = sorted(wanted, key=abs)
    if not abs(small) + 0.05 < c < abs(large) - 0.05 or abs(abs(large) - 1 - c) < 0.1:
        return None
    if abs(large) > 5 or np.any(abs(wanted - wanted.round(2)) > 1e-9):
        return None
    penalty = f"{c}\\,\\lvert w\\rvert" if kind == "L1" else f"{c / 2:g}\\,w^2"
    prompt = (
        "Each of two weights has its own cost $\\frac{1}{2}(w - w^*)^2 + "
        f"{penalty}$, where $w^*$ is the value that the data alone would choose. Those values are "
        f"({', '.join(map(number, wanted))}). Which weights make the costs lowest?"
    )

    def outcomes(w: float) -> list[Option]:
        """Return where this penalty leaves a weight, and then where the other kind would."""
        name, scaled, moved = number(w), w / (1 + c), np.sign(w) * max(abs(w) - c, 0)
        if kind == "L2":
            why = f"L2's pull, ${c}\\,w$, balances the data's at {name} / {1 + c}."
            slip = f"moves {name} by {c}" if moved else f"sets {name} to zero"
            return [
                Option(fixed(2)(scaled), why),
                Option(fixed(2)(moved), f"This {slip}, as L1 would, but L2's pull fades near 0."),
            ]
        why = (
            f"L1's constant pull of {c} moves {name} that far towards zero."
            if moved
            else f"The data's pull towards {name} never beats L1's {c}, so that weight ends at 0."
        )
        slip = f"This divides {name} by {1 + c}, as L2 would, but L1's pull is constant."
        return [Option(fixed(2)(moved), why), Option(fixed(2)(scaled), slip)]

    return crossed(prompt, "({}, {})", *map(outcomes, wanted))


def _penalized_weights(X: Array, y: Array, kind: str, strength: float) -> Array:
    """Return the weights of a linear regression, found by solving for each in turn."""
    H, target = X.T @ X / len(y), X.T @ y / len(y)
    if kind == "L2":
        return np.linalg.solve(H + strength * np.eye(len(H)), target)
    w = np.zeros(len(H))
    for _, j in product(range(30), range(len(H))):
        pull = target[j] - H[j] @ w + H[j, j] * w[j]
        w[j] = (pull - np.clip(pull, -strength, strength)) / H[j, j]
    return w


@asks_about(LECTURE, "The L1 penalty")
def penalty_from_weights(rng: np.random.Generator) -> Question | None:
    X = rng.normal(size=(60, 8))
    truth = rng.permutation([3, 2.5, 2, 0.5, 0.4, 0.4, 0.3, 0.3]) * rng.choice([-1, 1], 8)
    y = X @ truth + rng.normal(size=60)
    strengths = {("L2", "weak"): 0.1, ("L2", "strong"): 1.2, ("L1", "weak"): 0.45}
    strengths["L1", "strong"] = 1.7
    cases = some(rng, list(strengths), 4)
    fits = {case: _penalized_weights(X, y, case[0], strengths[case]) for case in cases}
    largest = {case: np.abs(w).max() for case, w in fits.items()}
    if np.sum(fits["L1", "weak"] == 0) < 2 or np.count_nonzero(fits["L1", "strong"]) < 2:
        return None
    if any(largest[kind, "strong"] > 0.65 * largest[kind, "weak"] for kind in ("L1", "L2")):
        return None
    asked = pick(rng, cases)
    prompt = (
        "One linear model is fitted to the same data four times: with a weak and a strong L2 "
        "penalty, and with a weak and a strong L1 penalty. The figure shows each fit's eight "
        f"weights, with a cross for one that is exactly zero. Which fit had the {asked[1]} "
        f"{asked[0]} penalty?"
    )
    effects = {
        "L1": "L1's constant pull sets small weights to zero",
        "L2": "L2's pull fades near zero, so it makes no zeros",
    }
    fig, axes = plots.figure(4, size=(6.5, 2.4), sharey=True)
    options, seen = {}, []
    for ax, name, (kind, strength) in zip(axes, "PQRS", cases, strict=True):
        w, features = fits[kind, strength], np.arange(1, 9)
        ax.bar(features, w, color=plots.GREY)
        ax.axhline(0, color=plots.GREY, lw=0.5)
        ax.plot(features[w == 0], w[w == 0], "x", color=plots.INK, mew=1.5)
        ax.set(title=f"Fit {name}", xlabel="feature", xticks=[1, 4, 8])
        seen.append(
            f"Fit {name} has {np.sum(w == 0) or 'no'} zeros, and its largest weight has size "
            f"{largest[kind, strength]:.1f}."
        )
        size = "larger" if strength == "weak" else "smaller"
        options[kind, strength] = Option(
            f"Fit {name}",
            f"{seen[-1]} {effects[kind]}. Of the two {kind} fits this has the {size} weights, so "
            f"it had the {strength} {kind} penalty.",
        )
    axes[0].set_ylabel("weight")
    return replace(among(rng, prompt, options, asked), figure=fig, alt=" ".join(seen))


@asks_about(LECTURE, "The L2 penalty")
def penalty_in_other_units(rng: np.random.Generator) -> Question | None:
    large, small, factor = pick(
        rng,
        [
            ("centimetres", "millimetres", 10),
            ("decades", "years", 10),
            ("years", "quarters", 4),
            ("yards", "feet", 3),
            ("weeks", "days", 7),
        ],
    )
    old, new = some(rng, [large, small], 2)
    kind, power = pick(rng, [("L2", 2), ("L1", 1)])
    charge = pick(rng, [1, 2, 3, 4, 5]) * factor**2 / 10
    scale = 1 / factor if new == small else factor
    prompt = (
        f"A feature is measured in {old}, and its weight adds {number(charge, 4)} to an {kind} "
        f"penalty. You convert the feature to {new} ({factor} {small} make one "
        f"{large[:-1]}), and change its weight so that every "
        "prediction stays the same. What does that weight now add to the penalty?"
    )
    verbs = ["multiplied", "divided"] if new == small else ["divided", "multiplied"]
    facts = (
        f"The feature's numbers are {verbs[0]} by {factor}, so its weight must be {verbs[1]} by "
        f"{factor}. {kind} charges for the weight's {'square' if power == 2 else 'size'}, "
        f"so the charge is {verbs[1]} by {factor**power}."
    )
    exponents = [
        (0, "The predictions are the same, but a penalty looks only at the weights."),
        (3 - power, f"This is what an {'L1' if power == 2 else 'L2'} penalty would do here."),
        (power + 1, "This scales the charge once more for the feature, but only weights count."),
        (-power, "This changes the weight in the same direction as the feature."),
        (power - 3, "This changes the weight in the wrong direction, and mixes up L1 and L2."),
    ]
    mistakes = [(charge * scale**exponent, text) for exponent, text in exponents]
    shown = [(value, text) for value, text in mistakes if value > 0.09]
    return numeric(rng, prompt, (charge * scale**power, facts), shown, fixed(1))
