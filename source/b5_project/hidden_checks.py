"""The judge trains the student's recipe itself, and scores it on pictures that stay in the judge.

So no answer can exceed the budget, train on the dev set or see a hidden picture.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from goodfit.project import BUDGET, DEFAULTS
from goodfit_teach.spec import RESULT, Case, Draw, Exercise, Formula

with np.load(Path(__file__).with_name("hidden_checks_data") / "pictures.npz") as saved:
    HIDDEN = [saved["X"] / np.float32(255), saved["y"]]
# Good recipes have a loss on the hidden pictures that is 0.01 to 0.02 above that on dev.
ALLOWANCE = 0.03
DRIFT = 0.005  # another computer rounds differently, which moves a dev loss by up to about 0.002

project = Exercise("recipe", lecture="21_recipe.ipynb#The-checklist", library=True)


@project.holds("Is a valid recipe that keeps within the budget that it is given", points=5)
def affordable(draw: Draw) -> Iterator[Case]:
    """A rounding that sometimes overspends takes many budgets to find. None of them trains."""
    smaller = [draw.integer(BUDGET // 2, BUDGET) for _ in range(draw.pick(10, 60))]
    for budget in [BUDGET, BUDGET // 2, *smaller]:
        fault = Formula("goodfit.project:fault", [RESULT, budget])
        yield Case(budget).expect("the fault in the recipe", fault, "none")


def below(draw: Draw, bar: float) -> Case:
    """The trained networks are remembered, so all three tiers share them."""
    case, loss = Case(BUDGET), Formula("goodfit.project:marked_score", [RESULT])
    case.at_most("the dev loss", loss, bar + draw.pick(0, DRIFT), noise=0.007)
    if draw.hidden:
        loss = Formula("goodfit.project:marked_score", [RESULT, HIDDEN])
        case.at_most("the loss on the hidden pictures", loss, bar + ALLOWANCE, noise=0.007)
    return case


project.tiers(
    below,
    ("a dev loss of at most 0.49, and 0.52 on the hidden pictures", 15, 0.49),
    ("at most 0.45, and 0.48 on the hidden pictures", 20, 0.45),
    ("at most 0.42, and 0.45 on the hidden pictures", 20, 0.42),
)


# These are trained whenever a suite is drawn, so each is a cheap recipe that has the symptom.


@project.mistake(
    "Your loss is about that of the default recipe. Compare the two curves on the bench. If both "
    "are high, you need more steps or better ones. If they are far apart, you are overfitting."
)
def untuned(budget: int) -> dict[str, Any]:
    return DEFAULTS | {"epochs": min(100, budget // 40_000_000)}


@project.mistake(
    "Your loss is about the best that tuning gives without regularization. If the training loss is "
    "far below the dev loss, try a remedy for variance, and then train for longer. If you have "
    "remedies already, tune their strengths: too much is as bad as too little."
)
def unregularized(budget: int) -> dict[str, Any]:
    steps = {"batch_size": 100, "lr": 0.3, "schedule": "linear", "centre": True}
    return DEFAULTS | steps | {"hidden": [256], "epochs": 10}


@project.mistake(
    "Your networks do no better than guessing. If the loss leaps up or becomes nan, the learning "
    "rate is too high. Adam needs a far lower one than momentum does."
)
def diverges(budget: int) -> dict[str, Any]:
    return DEFAULTS | {"optimizer": "adam", "lr": 10.0, "epochs": 3}


@project.mistake(
    "Your recipe costs more than its budget, so its training is cut short. A wider network can "
    "afford fewer epochs: see `cost`, and round down."
)
def overspends(budget: int) -> dict[str, Any]:
    return project.reference(budget) | {"epochs": 100}


@project.mistake("Your recipe fits the full budget only. Work out `epochs` from the argument.")
def ignores_its_argument(budget: int) -> dict[str, Any]:
    return project.reference(4_000_000_000)
