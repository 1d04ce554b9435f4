"""What makes one number stand out among four, for someone who does not understand the question."""

import math
import re
from collections.abc import Callable, Sequence

import numpy as np

NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")


def standing_out(
    rng: np.random.Generator, prompt: str, right: float, write: Callable[[float], str]
) -> Callable[[Sequence[float]], float]:
    """Return a measure of how badly some wrong values would hide the right one.

    A guesser can rank the options by any tell. The right value's place in each ranking is drawn at
    random, and the measure is how far the wrong values leave it from those places.
    """
    printed, places = set(_sizes(prompt)), rng.integers(4, size=5).tolist()

    def tells(value: float, others: Sequence[float]) -> tuple[float, ...]:
        """Return its digits, whether the prompt has it, its kin, and how far off the rest lie."""
        text = write(value)
        return (
            len(re.sub(r"\D", "", text).strip("0")),
            printed.issuperset(_sizes(text)),
            sum(_akin(value, other) for other in others),
            min(abs(value - other) for other in others),
            abs(value - sum(others) / len(others)),
        )

    def distance(wrong: Sequence[float]) -> float:
        values = [right, *wrong]
        table = [tells(value, values[:i] + values[i + 1 :]) for i, value in enumerate(values)]
        return sum(
            (sum((other < own) + (other == own) / 2 for other in others) - place) ** 2
            for place, (own, *others) in zip(places, zip(*table, strict=True), strict=True)
        )

    return distance


def _sizes(text: str) -> list[float]:
    return [float(digits.replace(",", "")) for digits in NUMBER.findall(text)]


def _akin(a: float, b: float) -> bool:
    """Say whether one looks like a slip from the other: a small multiple, or its complement."""
    small, large = sorted([abs(a), abs(b)])
    multiple = 0 < large < 10.5 * small and math.isclose(
        large / small, round(large / small), rel_tol=0.01
    )
    return multiple or round(a + b, 6) in (1, 100)
