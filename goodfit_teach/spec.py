"""What an author writes in hidden_checks.py: one `Exercise` for each function to be marked.

See docs/authors.md. The same specification gives the visible check and the hidden one.
"""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from goodfit.checks.formula import AGAIN, ARGUMENT, EARLIER, RESULT, Formula
from goodfit.checks.observe import copied
from goodfit.checks.suite import Case

__all__ = [
    "AGAIN",
    "ARGUMENT",
    "EARLIER",
    "EXACT",
    "LIBRARIES",
    "RESULT",
    "Case",
    "Draw",
    "Exercise",
    "Formula",
]

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., Any])
# For `forbids`: the numerical libraries, beyond NumPy, that have the course's functions ready-made.
LIBRARIES = ("scipy", "sklearn", "torch", "keras", "tensorflow", "jax", "autograd")
# For `stays_exact`. Powers of 2 scale a float without rounding it, so a tie stays a tie.
TINY, HUGE = 2.0**-80, 2.0**40
NINE_DIGITS = 1e-9
EXACT = "Is right to nine digits, with no added constant, rounding or clipping"


@dataclass
class Draw:
    """Where a property gets its inputs. Each property of an exercise starts from the same state."""

    rng: np.random.Generator
    hidden: bool

    def pick(self, public: T, hidden: T) -> T:
        return hidden if self.hidden else public

    def normal(self, *shape: int) -> np.ndarray:
        """Draws normal numbers. Public ones have one decimal and are never 0, to read well."""
        values = self.rng.normal(size=shape)
        return values if self.hidden else np.copysign(np.ceil(np.abs(values) * 10) / 10, values)

    def uniform(self, low: float, high: float) -> float:
        value = float(self.rng.uniform(low, high))
        return value if self.hidden else float(f"{value:.2g}")

    def integer(self, low: int, high: int) -> int:
        """Draws a whole number from `low` to `high`, both included."""
        return int(self.rng.integers(low, high, endpoint=True))

    def generator(self) -> np.random.Generator:
        """Makes a generator to pass to the function. It reveals nothing of the other draws."""
        return np.random.default_rng(self.rng.integers(2**63))


Cases = Callable[[Draw], Iterable[Case]]


@dataclass
class Requirement:
    text: str
    points: float
    cases: Cases


@dataclass
class Mistake:
    function: Callable[..., Any]
    hint: str


@dataclass
class Exercise:
    """One function to be marked, by a test cell that holds `check(<function>)`."""

    function: str
    lecture: str = ""  # such as "06_dropout.ipynb#Inverted-dropout"
    seconds: float = 10  # the least time that one call is allowed
    must_vary: bool = True  # False if a right answer may take `rng` and never use it
    library: bool = False  # whether an answer may use all of goodfit, beyond what it is given
    forbids: Sequence[str] = ()  # other packages whose code an answer may not run
    keeps_order: bool = False  # whether arguments in Fortran order reach the answer in that order
    requirements: list[Requirement] = field(default_factory=list, init=False)
    mistakes: list[Mistake] = field(default_factory=list, init=False)
    # The notebook's own solution. Set once the file is loaded: call it inside cases and mistakes.
    reference: Callable[..., Any] = field(init=False, repr=False)

    def holds(self, text: str, points: float) -> Callable[[Cases], Cases]:
        """Decorates a generator of cases. Points are scaled to add up to the test cell's."""

        def add(cases: Cases) -> Cases:
            self.requirements.append(Requirement(text, points, cases))
            return cases

        return add

    def tiers(self, case: Callable[[Draw, T], Case], *tiers: tuple[str, float, T]) -> None:
        """Adds a numbered property for each (text, points, level). `case` takes the level."""

        def at(level: T) -> Cases:
            return lambda draw: [case(draw, level)]

        for number, (text, points, level) in enumerate(tiers, start=1):
            self.holds(f"Tier {number}: {text}", points)(at(level))

    def stays_exact(
        self, cases: Cases, *, any_size: Sequence[str] = (), tiny: Sequence[str] = ()
    ) -> None:
        """Adds a last property, worth a tenth of the marks: nine digits on the last of `cases`.

        Each entry of `any_size` names parameters, such as "W dW", that are also made tiny
        together, and then huge. Those of `tiny` are only made tiny.
        """
        factors = [("", 1.0), *((names, TINY) for names in [*any_size, *tiny])]
        factors += [(names, HUGE) for names in any_size]

        def rescaled(draw: Draw) -> Iterator[Case]:
            *_, case = cases(draw)
            for names, factor in factors:
                call = inspect.signature(self.reference).bind(*case.args, **case.kwargs)
                for name in names.split():
                    call.arguments[name] = _times(call.arguments[name], factor)
                by_name = {name: call.arguments[name] for name in case.kwargs}
                yield self.to_nine_digits(Case(*call.args[: len(case.args)], **by_name))

        self.holds(EXACT, sum(each.points for each in self.requirements) / 9)(rescaled)

    def to_nine_digits(self, case: Case) -> Case:
        """Requires each part of the result to be the reference's, to nine digits of its size."""
        right = self.reference(*copied(case.args), **copied(case.kwargs))
        parts = {"the result": (RESULT, right)}
        if isinstance(right, tuple):
            parts = {f"result[{n}]": (RESULT[n], part) for n, part in enumerate(right)}
        for what, (formula, part) in parts.items():
            case.expect(what, formula, atol=NINE_DIGITS * _largest(part), rtol=0)
        return case

    def mistake(self, hint: str) -> Callable[[Function], Function]:
        """Decorates a small wrong implementation, whose name names the mistake in reports.

        `hint` may use `{got}`, `{expected}` and any parameter, such as `{keep_prob}`. They are
        filled from the first public case that the mistake fails. Write a literal brace twice.
        """

        def add(function: Function) -> Function:
            self.mistakes.append(Mistake(function, hint))
            return function

        return add


def _times(value: Any, factor: float) -> Any:
    """Scales the floats in an argument. Python's integers are counts, and stay as they are."""
    if isinstance(value, list | tuple):
        return type(value)(_times(entry, factor) for entry in value)
    return value if isinstance(value, int) else value * factor


def _largest(value: Any) -> float:
    if isinstance(value, list | tuple):
        return max(map(_largest, value), default=0)
    sizes = np.abs(np.asarray(value, dtype=float))
    return float(sizes.max(where=np.isfinite(sizes), initial=0))
