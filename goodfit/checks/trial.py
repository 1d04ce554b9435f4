"""Tries an answer on a check suite: which expectations it fails, and the marks that it earns."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, combinations
from typing import Any

import numpy as np

from goodfit.checks.compare import Sequence, agrees, as_numbers, describe
from goodfit.checks.form import form_problem
from goodfit.checks.formula import evaluate
from goodfit.checks.observe import Outcome
from goodfit.checks.suite import Case, CheckSuite, Expectation, Fault


@dataclass
class Trial:
    """One answer, tried on one suite."""

    suite: CheckSuite
    outcomes: list[Outcome]  # one for each case
    readings: list[Any]  # one for each expectation
    failed: set[int]  # expectations

    @cached_property
    def broken(self) -> set[int]:
        """The properties that do not hold."""
        return {self.suite.expectations[index].property for index in self.failed}

    @cached_property
    def earned(self) -> float:
        if not self.broken:
            return self.suite.points
        properties = self.suite.properties
        held = sum(
            p.points for n, p in enumerate(properties) if not p.rule and n not in self.broken
        )
        cost = sum(properties[n].points for n in self.broken if properties[n].rule)
        return max(0, round(held - cost, 2))

    @property
    def faults(self) -> list[Fault]:
        return [outcome.fault for outcome in self.outcomes if outcome.fault]

    @property
    def stopped(self) -> Fault | None:
        return next((fault for fault in self.faults if fault.kind == "stopped"), None)

    @cached_property
    def malformed(self) -> tuple[str, int]:
        """What is wrong with the form of the results, and in which case. It is "" if nothing is."""
        cases: dict[int, bool] = {}  # for each that fails, whether a result could not be measured
        for index in sorted(self.failed):
            expectation = self.suite.expectations[index]
            rule = self.suite.properties[expectation.property].rule
            if not rule and not self.outcomes[expectation.case].fault:
                unreadable = isinstance(self.readings[index], Fault)
                cases[expectation.case] = cases.get(expectation.case, False) or unreadable
        if cases and (parts := self._swapped_parts()):
            swapped = "result[{}] and result[{}]".format(*parts)
            return f"The parts of your result are in the wrong order: swap {swapped}.", min(cases)
        for case, unreadable in cases.items():
            result, form = self.outcomes[case].result, self.suite.cases[case].form
            if problem := form_problem(result, form, exact=unreadable):
                return problem, case
        return "", 0

    def _swapped_parts(self) -> tuple[int, int] | None:
        """Finds two parts of the result that would do far better in each other's place."""
        results = [outcome.result for outcome in self.outcomes]
        length = len(results[0]) if isinstance(results[0], Sequence) else 0
        if length > 4 or any(not isinstance(r, Sequence) or len(r) != length for r in results):
            return None
        # Half of what is wrong with arrays does not come right by chance. With booleans it may.
        arrays = any(np.size(part) > 8 for part in results[0] if isinstance(part, np.ndarray))
        room = len(self.failed) // 2 if arrays else 0
        for pair in combinations(range(length), 2):
            outcomes = [
                replace(o, result=_swap(o.result, *pair), again=_swap(o.again, *pair))
                for o in self.outcomes
            ]
            if _fails_at_most(room, self.suite, outcomes):
                return pair
        return None


def try_out(suite: CheckSuite, run: Callable[[Case], Outcome]) -> Trial:
    """Runs each of the suite's cases, and compares the outcomes with its expectations."""
    outcomes: list[Outcome] = []
    for case in suite.cases:
        fault = outcomes[-1].fault if outcomes else None
        # A hang or a crash is paid for once.
        outcomes.append(outcomes[-1] if fault and fault.kind == "stopped" else run(case))
    failed = set()
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        readings = list(measure(suite.expectations, outcomes))
        for index, expectation in enumerate(suite.expectations):
            rule = suite.properties[expectation.property].rule
            excused = rule and outcomes[expectation.case].fault
            if not excused and not _passes(expectation, readings[index]):
                failed.add(index)
    return Trial(suite, outcomes, readings, failed)


def measure(expectations: list[Expectation], outcomes: list[Outcome]) -> Iterator[Any]:
    """Yields each expectation's reading, or the Fault that kept it from being taken."""
    results = [outcome.result for outcome in outcomes]
    known: list[dict[Any, Any]] = [
        dict(vars(outcome), earlier=results[:number]) for number, outcome in enumerate(outcomes)
    ]
    for expectation in expectations:
        outcome = outcomes[expectation.case]
        try:
            yield outcome.fault or evaluate(expectation.formula, known[expectation.case])
        except Exception:  # the result is not what the formula was written for
            yield Fault("form", describe(outcome.result))


def _passes(expectation: Expectation, reading: Any) -> bool:
    expected = expectation.expected
    if expectation.bound == "near":
        return agrees(reading, expected, expectation.atol, expectation.rtol)
    number = None if isinstance(reading, Fault) else as_numbers(reading)
    if number is None or number.shape:
        return False
    return bool(number >= expected if expectation.bound == "at least" else number <= expected)


def _swap(parts: Any, one: int, other: int) -> Any:
    if not isinstance(parts, Sequence) or len(parts) <= other:
        return parts
    swapped = list(parts)
    swapped[one], swapped[other] = parts[other], parts[one]
    return swapped


def _fails_at_most(most: int, suite: CheckSuite, outcomes: list[Outcome]) -> bool:
    expectations = [e for e in suite.expectations if not suite.properties[e.property].rule]
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        passed = map(_passes, expectations, measure(expectations, outcomes))
        return all(failures <= most for failures in accumulate(not each for each in passed))
