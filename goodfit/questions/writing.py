"""What the generators share in writing a question."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np

from goodfit.questions.question import Option

T = TypeVar("T")
WRONG_OPTIONS = 3


def pick(rng: np.random.Generator, choices: Sequence[T]) -> T:
    """Return one of the choices, as it is: `rng.choice` would make it a NumPy value."""
    return choices[rng.integers(len(choices))]


def some(rng: np.random.Generator, choices: Sequence[T], count: int = WRONG_OPTIONS) -> list[T]:
    """Return `count` of the choices, in a random order."""
    return [choices[i] for i in rng.permutation(len(choices))[:count]]


def around(
    rng: np.random.Generator, right: float, mistakes: Iterable[tuple[float, Option]]
) -> list[Option] | None:
    """Choose wrong options, each given with its value, so that size does not give the answer away.

    How many lie below the right value is drawn first. Returns None if the mistakes do not allow it.
    """
    apart = {
        option.text: (value, option)
        for value, option in mistakes
        if not np.isclose(value, right, rtol=0.02, atol=0)
    }
    below = [option for value, option in apart.values() if value < right]
    above = [option for value, option in apart.values() if value > right]
    count = int(rng.integers(WRONG_OPTIONS + 1))
    chosen = some(rng, below, count) + some(rng, above, WRONG_OPTIONS - count)
    return chosen if len(chosen) == WRONG_OPTIONS else None


def number(value: float, digits: int = 3) -> str:
    """Write a number to so many significant digits, with no exponent and no trailing zeros."""
    return np.format_float_positional(value + 0.0, digits, fractional=False, trim="-")


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """Write a Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
