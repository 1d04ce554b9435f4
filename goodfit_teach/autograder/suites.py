"""Draws a check suite from an exercise's specification, with public inputs or with hidden ones."""

import hashlib
import inspect
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from goodfit.checks.assess import diagnose
from goodfit.checks.checks_file import RECORDS, ChecksFile, load_checks
from goodfit.checks.compare import agrees
from goodfit.checks.form import form_of
from goodfit.checks.formula import Formula, mentions
from goodfit.checks.observe import FROM_RNG, NO_BAN, copied, observe
from goodfit.checks.serialization import NotPlain, decode, encode, to_plain
from goodfit.checks.suite import (
    FROM_REFERENCE,
    Ban,
    Case,
    CheckSuite,
    Expectation,
    Fault,
    KnownMistake,
    Property,
)
from goodfit.checks.trial import Trial, measure, try_out
from goodfit_teach.errors import CourseError
from goodfit_teach.spec import Draw, Exercise, Mistake

RULE_COST = 0.1  # the share of an exercise's marks that breaking a rule costs
MOST_DRAWS = 5  # of one exercise's hidden inputs
KEEPS_ARGUMENTS = "Leaves its arguments unchanged"
USES_RNG = "Draws from rng alone"


def draw_suites(
    exercise: Exercise, points: float, ban: Ban, seed: int
) -> tuple[CheckSuite, CheckSuite]:
    """Draws the public suite and the hidden one. Hints quote public inputs only, in both.

    Random inputs now and then hide a known mistake by chance, and are then drawn again.
    """
    public = _draw(exercise, points, ban, None)
    trials = [try_trusted(public, mistake.function) for mistake in exercise.mistakes]
    hints = list(map(_fill_in, exercise.mistakes, trials))

    def learn(suite: CheckSuite, trials: list[Trial]) -> None:
        for mistake, hint, trial in zip(exercise.mistakes, hints, trials, strict=True):
            readings = [(index, _plain(trial.readings[index])) for index in sorted(trial.failed)]
            name = mistake.function.__name__
            suite.mistakes.append(KnownMistake(name, hint, readings, trial.malformed[0]))

    learn(public, trials)
    unlucky = []
    for attempt in range(MOST_DRAWS):
        hidden = _draw(exercise, points, ban, seed + attempt)
        trials = [try_trusted(hidden, mistake.function) for mistake in exercise.mistakes]
        learn(hidden, trials)
        if not any(map(overlooked, exercise.mistakes, trials)):
            return public, hidden
        unlucky.append(hidden)
    return public, unlucky[0]  # The fault is in the specification, and a build will name it.


def overlooked(mistake: Mistake, trial: Trial) -> str:
    """Says how a suite fails to charge or to name a known mistake. It is empty if it does both."""
    if trial.earned >= trial.suite.points > 0:
        return "earns full marks. Add a case that exposes it."
    found = [finding.mistake for finding in diagnose(trial)[0]]
    if mistake.function.__name__ in found:
        return ""
    other = f"is taken for {found[0]}" if found else "gives other values each time"
    return f"{other}. Add or change a measurement."


def equivalent(saved: bytes, checks: ChecksFile) -> bool:
    """Whether a saved file holds these checks, but for rounding and what its version lacks."""
    try:
        old = load_checks(saved)
    except NotPlain:
        return False
    lacking = {"form", "malformed", "seconds", "given", "other_marks", "version"}
    ignored = lacking if old.version == 1 else set()

    def fields(**record: Any) -> dict[str, Any]:
        return {name: value for name, value in record.items() if name not in ignored}

    builders = dict.fromkeys([*RECORDS, "rng"], fields)
    return agrees(decode(encode(old), builders), decode(encode(checks), builders), 1e-8, 1e-7)


def try_trusted(suite: CheckSuite, function: Callable[..., Any]) -> Trial:
    """Tries one of the author's own functions, in this process."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        return try_out(suite, lambda case: observe(function, case, NO_BAN))


def _draw(exercise: Exercise, points: float, ban: Ban, seed: int | None) -> CheckSuite:
    suite = CheckSuite(exercise.function, points, exercise.lecture, exercise.seconds, ban)
    parameters = list(inspect.signature(exercise.reference).parameters)
    # Hashed, so that no generator handed to an answer leads back to the course's secret.
    entropy = int(hashlib.sha256(f"{seed} {exercise.function}".encode()).hexdigest(), 16)
    weight = sum(requirement.points for requirement in exercise.requirements)
    known: dict[bytes, int] = {}  # properties that ask for the same call share it
    for number, requirement in enumerate(exercise.requirements):
        suite.properties.append(Property(requirement.text, points * requirement.points / weight))
        for case in requirement.cases(Draw(np.random.default_rng(entropy), seed is not None)):
            args, kwargs = copied([case.args, case.kwargs], exercise.keeps_order)
            index = known.setdefault(encode([args, kwargs]), len(suite.cases))
            if index == len(suite.cases):
                suite.cases.append(shared := Case(*args, **kwargs))
                shared.names, shared.must_vary = parameters[: len(case.args)], exercise.must_vary
            for expectation in case.expectations or case.expect().expectations:
                suite.expectations.append(replace(expectation, property=number, case=index))
                suite.cases[index].twice |= mentions(expectation.formula, "again")
        if not suite.expectations or suite.expectations[-1].property != number:
            raise CourseError(f"{exercise.function}: {requirement.text!r} yields no case.")
    _ask_reference(suite, exercise)
    _add_rules(suite)
    return suite


def _ask_reference(suite: CheckSuite, exercise: Exercise) -> None:
    outcomes = []
    audited = False  # one call is enough: the first on which the reference is random
    for case in suite.cases:
        given = [*case.args, *case.kwargs.values()]
        case.audit_rng = not audited and any(isinstance(v, np.random.Generator) for v in given)
        outcome = observe(exercise.reference, case, NO_BAN)
        if outcome.fault:
            raise CourseError(f"The reference for {suite.function} raised {outcome.fault.text}")
        case.audit_rng &= outcome.randomness == FROM_RNG
        audited |= case.audit_rng
        case.form = form_of(outcome.result)
        outcomes.append(outcome)
    for expectation, reading in zip(
        suite.expectations, measure(suite.expectations, outcomes), strict=True
    ):
        if expectation.expected is FROM_REFERENCE:
            expectation.expected = reading
            if isinstance(expectation.expected, Fault):
                raise CourseError(
                    f"{suite.function}: {expectation.what!r} cannot be measured on the reference."
                )
        expectation.expected = to_plain(expectation.expected)


def _add_rules(suite: CheckSuite) -> None:
    rules: list[tuple[str, str, Any, list[int]]] = [
        (KEEPS_ARGUMENTS, "changed", [], list(range(len(suite.cases)))),
        (USES_RNG, "randomness", FROM_RNG, [i for i, c in enumerate(suite.cases) if c.audit_rng]),
    ]
    for text, noted, expected, cases in rules:
        number = len(suite.properties)
        suite.properties.append(Property(text, RULE_COST * suite.points, rule=True))
        suite.expectations += [
            Expectation(text, Formula(noted), expected, 0, 0, "near", number, case)
            for case in cases
        ]


def _plain(reading: Any) -> Any:
    return Fault(reading.kind, reading.text) if isinstance(reading, Fault) else to_plain(reading)


def _fill_in(mistake: Mistake, trial: Trial) -> str:
    name = f"{trial.suite.function}: the mistake {mistake.function.__name__}"
    if not trial.failed:
        raise CourseError(f"{name} passes every public case. Add one that exposes it.")
    index = min(trial.failed)
    expectation = trial.suite.expectations[index]
    case = trial.suite.cases[expectation.case]
    values = dict(zip(case.names, case.args, strict=True)) | case.kwargs
    try:
        return mistake.hint.format(
            **values, got=trial.readings[index], expected=expectation.expected
        )
    except (KeyError, IndexError, ValueError, TypeError) as error:
        raise CourseError(f"{name} has a hint that cannot be filled in: {error!r}") from error
