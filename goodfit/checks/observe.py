"""Calls an answer and notes what it did. The visible check and the sandbox both do this."""

import io
import linecache
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from goodfit.checks.libraries import call_without
from goodfit.checks.serialization import to_plain
from goodfit.checks.suite import Ban, Case, Fault

FROM_RNG, FROM_ELSEWHERE, FIXED = "from rng", "from elsewhere", "fixed"
NO_BAN = Ban()


@dataclass
class Outcome:
    result: Any = None
    again: Any = None
    changed: list[str] = field(default_factory=list)  # the arguments that the call altered
    randomness: str = FROM_RNG
    fault: Fault | None = None


class Printed(io.StringIO):
    """Keeps the start of what is written to it, and lets the rest go."""

    encoding = "utf-8"

    def __init__(self, most: int) -> None:
        super().__init__()
        self.most = most

    def write(self, text: str) -> int:
        if (room := self.most - self.tell()) > 0:
            super().write(text[:room])
        return len(text)


def observe(function: Callable[..., Any], case: Case, ban: Ban) -> Outcome:
    """Calls `function` on copies of the case's arguments, as often as the case needs."""
    given = {**dict(zip(case.names, case.args, strict=True)), **case.kwargs}

    def call(lent: dict[str, Any]) -> Any:
        args = [lent[name] for name in case.names]
        return function(*args, **{name: lent[name] for name in case.kwargs})

    def run(
        generators: dict[str, np.random.Generator], ban: Ban = NO_BAN
    ) -> tuple[Any, dict[str, Any]]:
        lent = {name: generators.get(name) or copied(value) for name, value in given.items()}
        return call_without(ban, lambda: to_plain(call(lent))), lent

    def after_overwriting() -> Any:
        """A result that is an argument, a view of one or a stored array spoils the next call."""
        if isinstance(first := call(lent := copied(given)), np.ndarray) and first.flags.writeable:
            first.fill(1)
        return to_plain(call(lent))

    def fresh() -> dict[str, np.random.Generator]:
        return {n: _clone(v) for n, v in given.items() if isinstance(v, np.random.Generator)}

    try:
        generators = fresh()
        result, lent = run(generators, ban)  # watching is slow, and once for each case is enough
        changed = [n for n in given if n not in generators and not identical(given[n], lent[n])]
        outcome = Outcome(result, changed=changed)
        if case.twice:
            outcome.again = run(generators)[0] if generators else after_overwriting()
        if case.audit_rng:
            others = {n: np.random.default_rng(v.integers(2**62)) for n, v in fresh().items()}
            if not identical(result, run(fresh())[0]):
                outcome.randomness = FROM_ELSEWHERE
            elif case.must_vary and identical(result, run(others)[0]):
                outcome.randomness = FIXED
    except (Exception, SystemExit) as error:
        return Outcome(fault=fault_of(error))
    return outcome


def _clone(rng: np.random.Generator) -> np.random.Generator:
    """Copies a generator, seeded from its state so that rng.spawn() is repeatable too."""
    state: Any = rng.bit_generator.state
    bits = np.random.PCG64(state["state"]["state"])
    bits.state = state
    return np.random.Generator(bits)


def copied(value: Any, keep_order: bool = True) -> Any:
    """Copies plain data. Arrays come out in C order, unless `keep_order` keeps Fortran order."""
    if isinstance(value, np.ndarray):
        return value.copy("A" if keep_order else "C")
    if isinstance(value, list | tuple):
        return type(value)(copied(entry, keep_order) for entry in value)
    if isinstance(value, dict):
        return {key: copied(entry, keep_order) for key, entry in value.items()}
    return value


def identical(a: Any, b: Any) -> bool:
    if type(a) is not type(b):
        return False
    if isinstance(a, np.ndarray):
        return (a.shape, a.dtype) == (b.shape, b.dtype) and a.tobytes() == b.tobytes()
    if isinstance(a, list | tuple):
        return len(a) == len(b) and all(map(identical, a, b))
    if isinstance(a, dict):
        return a.keys() == b.keys() and all(identical(a[key], b[key]) for key in a)
    return a is b or a == b or (a != a and b != b)


def fault_of(error: BaseException) -> Fault:
    """Puts an exception in words, with the innermost line that comes from a notebook's cell."""
    if isinstance(error, NotImplementedError):
        return Fault("blank", "NotImplementedError")
    lines = [
        linecache.getline(frame.f_code.co_filename, number or 0).strip()
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == "__main__"
    ]
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    return Fault("raised", text[:500], lines[-1][:200] if lines else "")
