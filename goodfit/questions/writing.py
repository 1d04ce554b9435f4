"""What the generators share in writing a question."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations, product
from typing import TypeVar

import numpy as np

from goodfit.questions.question import Option, Question
from goodfit.questions.tells import standing_out

T = TypeVar("T")
WRONG_OPTIONS = 3
BETWEEN_SENTENCES = re.compile(r"(?<=\.) ")


def pick(rng: np.random.Generator, choices: Sequence[T]) -> T:
    """Return one of the choices, as it is: `rng.choice` would make it a NumPy value."""
    return choices[int(rng.integers(len(choices)))]


def some(rng: np.random.Generator, choices: Sequence[T], count: int = WRONG_OPTIONS) -> list[T]:
    """Return `count` of the choices, in a random order."""
    return [choices[i] for i in rng.permutation(len(choices))[:count]]


def around(
    rng: np.random.Generator,
    right: float,
    mistakes: Iterable[tuple[float, Option]],
    cost: Callable[[Sequence[float]], float] = lambda values: 0,
) -> list[Option] | None:
    """Choose wrong options, each given with its value, so that size does not give the answer away.

    How many lie below the right value is drawn first, and then the values with the lowest cost are
    taken. Returns None if the mistakes allow no choice with a finite cost.
    """
    apart = {
        option.text: (value, option) for value, option in mistakes if not _close(value, right, 0.02)
    }
    below = [mistake for mistake in apart.values() if mistake[0] < right]
    above = [mistake for mistake in apart.values() if mistake[0] > right]
    count = int(rng.integers(WRONG_OPTIONS + 1))
    chosen, lowest = None, math.inf
    ways = [*product(combinations(below, count), combinations(above, WRONG_OPTIONS - count))]
    for smaller, larger in some(rng, ways, len(ways)):
        values, options = zip(*smaller, *larger, strict=True)
        if (price := cost(values)) < lowest:
            chosen, lowest = list(options), price
    return chosen


def number(value: float, digits: int = 3) -> str:
    """Write a number to so many significant digits, with no exponent and no trailing zeros."""
    return np.format_float_positional(value + 0.0, digits, fractional=False, trim="-")


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """Write a Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def numeric(
    rng: np.random.Generator,
    prompt: str,
    right: tuple[float, str],
    mistakes: Sequence[tuple[float, str]],
    write: Callable[[float], str] = number,
    apart: float = 0.02,
    trap: tuple[float, str] | None = None,
) -> Question | None:
    """Make a question whose options are numbers. Each is given with its explanation.

    `trap` is the mistake that the question is about, which is always on offer. Options differ by
    at least the share `apart`. Returns None if a mistake happens to give the right answer, or if
    the answer lies half way between two roundings.
    """
    answer, why = right
    offered = [(float(value), text) for value, text in [*mistakes, *([trap] if trap else [])]]
    if write(answer * (1 - 1e-9)) != write(answer * (1 + 1e-9)) or any(
        write(value) == write(answer) or _close(answer, value, apart) for value, _ in offered
    ):
        return None
    distance = standing_out(rng, prompt, float(answer), write)
    # A trap keeps the answer from one end of the range, so the other end must come up for both.
    at_an_end = trap is not None and rng.random() < 0.5

    def cost(values: Sequence[float]) -> float:
        if at_an_end and min(values) < answer < max(values):
            return math.inf
        crowded = any(_close(a, b, apart) for a, b in combinations(values, 2))
        return math.inf if crowded or (trap and trap[0] not in values) else distance(values)

    options = [(value, Option(write(value), text)) for value, text in offered]
    wrong = around(rng, answer, options, cost)
    return Question(prompt, Option(write(answer), why), wrong) if wrong else None


def _close(a: float, b: float, share: float) -> bool:
    return math.isclose(a, b, rel_tol=share, abs_tol=1e-12)


def terms(values: Iterable[float], sign: str = "+") -> str:
    """Write numbers with a sign between them, and the negative ones in brackets."""
    return f" {sign} ".join(f"({number(v)})" if v < 0 else number(v) for v in values)


def one_of(prompt: str, options: Sequence[Option], answer: int) -> Question:
    """Make a question from all four of its options and the position of the right one.

    A wrong option's explanation is read just before the right one's, so it loses any sentence
    that the two have in common.
    """
    right, wrong = options[answer], []
    said = BETWEEN_SENTENCES.split(right.why)
    for option in [*options[:answer], *options[answer + 1 :]]:
        own = [sentence for sentence in BETWEEN_SENTENCES.split(option.why) if sentence not in said]
        wrong.append(Option(option.text, " ".join(own)))
    return Question(prompt, right, wrong)


def python(*lines: str) -> str:
    """Write lines of code as a fenced block, with a blank line before it and after it."""
    return "\n".join(["\n\n```python", *lines, "```\n\n"])


def crossed(
    prompt: str, form: str, firsts: Sequence[Option], seconds: Sequence[Option]
) -> Question:
    """Make a question whose answer has two parts, each given as its right and a wrong choice.

    All four pairs are offered, so that no part gives itself away by occurring more often. A
    wrong pair explains only its wrong parts.
    """
    pairs = [
        Option(form.format(first.text, second.text), f"{first.why} {second.why}")
        for first, second in product(firsts, seconds)
    ]
    return one_of(prompt, pairs, 0)


def among(rng: np.random.Generator, prompt: str, options: Mapping[T, Option], right: T) -> Question:
    """Make a question from the option of the right case, and those of three other cases."""
    others = [option for case, option in options.items() if case != right]
    return one_of(prompt, [options[right], *some(rng, others)], 0)


def fixed(decimals: int, unit: str = "") -> Callable[[float], str]:
    """Return a function that writes a number with so many decimals, and never as minus zero."""
    return lambda value: f"{round(value, decimals) + 0.0:,.{decimals}f}{unit}"
