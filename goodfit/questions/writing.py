"""What the generators share in writing a question."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import TypeVar

import numpy as np

from goodfit.questions.question import Option, Question

T = TypeVar("T")
WRONG_OPTIONS = 3


def pick(rng: np.random.Generator, choices: Sequence[T]) -> T:
    """Return one of the choices, as it is: `rng.choice` would make it a NumPy value."""
    return choices[int(rng.integers(len(choices)))]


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


def numeric(
    rng: np.random.Generator,
    prompt: str,
    right: tuple[float, str],
    mistakes: Sequence[tuple[float, str]],
    write: Callable[[float], str] = number,
    apart: float = 0.02,
) -> Question | None:
    """Make a question whose options are numbers. Each is given with its explanation.

    Returns None if a mistake happens to give the right answer, or if two options differ by less
    than the share `apart`.
    """
    answer, why = right
    values = {write(value): value for value, _ in mistakes}
    if write(answer) in values or any(_close(answer, value, apart) for value in values.values()):
        return None
    wrong = around(rng, answer, [(value, Option(write(value), text)) for value, text in mistakes])
    if wrong is None or any(
        _close(values[a.text], values[b.text], apart) for a, b in combinations(wrong, 2)
    ):
        return None
    return Question(prompt, Option(write(answer), why), wrong)


def _close(a: float, b: float, share: float) -> bool:
    return math.isclose(a, b, rel_tol=share, abs_tol=1e-12)


def terms(values: Iterable[float], sign: str = "+") -> str:
    """Write numbers with a sign between them, and the negative ones in brackets."""
    return f" {sign} ".join(f"({number(v)})" if v < 0 else number(v) for v in values)


def one_of(prompt: str, options: Sequence[Option], answer: int) -> Question:
    """Make a question from all four of its options and the position of the right one."""
    return Question(prompt, options[answer], [*options[:answer], *options[answer + 1 :]])


def python(*lines: str) -> str:
    """Write lines of code as a fenced block, with a blank line before it and after it."""
    return "\n".join(["\n\n```python", *lines, "```\n\n"])


def crossed(
    prompt: str, form: str, firsts: Sequence[Option], seconds: Sequence[Option]
) -> Question:
    """Make a question whose answer has two parts, each given as its right and a wrong choice.

    All four pairs are offered, so that no part gives itself away by occurring more often.
    """
    right, *wrong = (
        Option(form.format(first.text, second.text), f"{first.why} {second.why}")
        for first in firsts
        for second in seconds
    )
    return Question(prompt, right, wrong)


def among(rng: np.random.Generator, prompt: str, options: Mapping[T, Option], right: T) -> Question:
    """Make a question from the option of the right case, and those of three other cases."""
    others = [option for case, option in options.items() if case != right]
    return Question(prompt, options[right], some(rng, others))


def fixed(decimals: int, unit: str = "") -> Callable[[float], str]:
    """Return a function that writes a number with so many decimals, and never as minus zero."""
    return lambda value: f"{round(value, decimals) + 0.0:,.{decimals}f}{unit}"
