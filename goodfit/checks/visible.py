"""`check`, `ready`, `summary` and `example`, which students call in their notebooks."""

import sys
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from copy import deepcopy
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from goodfit.checks.assess import assess
from goodfit.checks.checks_file import ChecksFile, load_checks
from goodfit.checks.locate import find_checks
from goodfit.checks.observe import Outcome, Printed, fault_of, observe
from goodfit.checks.report import overview, report
from goodfit.checks.serialization import NotPlain
from goodfit.checks.suite import Case, CheckSuite, Fault
from goodfit.checks.time_limit import TimeUp, call_within
from goodfit.checks.trial import Trial, try_out
from goodfit.checks.verdict import Verdict

Answer = Callable[..., Any]
MAX_PRINTED = 600  # characters of the answer's own output that are shown

_verdicts: dict[str, Verdict] = {}  # from each function's latest check
_loops: dict[str, object] = {}  # the code of each function whose latest check had to stop it


def check(function: Answer) -> None:
    """Tries an answer on the public inputs and says what holds and what does not.

    A failure goes to stderr and raises nothing: Validate counts it, and Run All carries on.
    """
    suites = _suites()
    suite = _suite_for(function, suites)
    _loops.pop(suite.function, None)
    trial, printed = _try(function, suite)
    verdict = _verdicts[suite.function] = assess(trial)
    if printed:
        more = " ..." if len(printed) > MAX_PRINTED else ""
        print(f"Your code printed:\n{printed[:MAX_PRINTED].rstrip()}{more}\n", flush=True)
    if verdict.findings:
        print(report(trial, verdict, _failing_callees(function, suites)), file=sys.stderr)
    else:
        print(report(trial, verdict, []))


def ready(*functions: Answer) -> bool:
    """Returns whether an experiment can run on these answers. If not, it says which to finish."""
    suites = _suites()
    tried = [(function, _suite_for(function, suites)) for function in functions]
    waiting = [suite.function for function, suite in tried if _try(function, suite)[0].failed]
    if waiting:
        print(f"○ This runs once these pass their checks: {', '.join(waiting)}.")
    return not waiting


def summary() -> None:
    """Prints the marks that the latest checks showed, and what is left to do."""
    files = _files()  # one folder may hold several assignments
    begun = [file for file in files if any(suite.function in _verdicts for suite in file.suites)]
    print("\n\n".join(overview(file, _verdicts) for file in begun or files))


def example(function: str, number: int) -> tuple[list[Any], dict[str, Any]]:
    """Returns the positional and the keyword arguments of one of a check's cases, from 1."""
    cases = _suite_named(function, _suites()).cases
    if not 1 <= number <= len(cases):
        raise ValueError(f"The check of {function} has cases 1 to {len(cases)}.")
    return deepcopy((cases[number - 1].args, cases[number - 1].kwargs))


def _try(function: Answer, suite: CheckSuite) -> tuple[Trial, str]:
    def run(case: Case) -> Outcome:
        call = partial(observe, function, case, suite.ban)
        try:
            return call_within(suite.seconds, call, list(_loops.values()))
        except TimeUp as stop:
            _loops[suite.function] = getattr(function, "__code__", None)
            cause = (
                f"The code did not finish, and was stopped. A call may take {suite.seconds:g} "
                "seconds: is there a loop that never ends?"
            )
            return Outcome(fault=Fault("stopped", cause, fault_of(stop).line))

    # A warning is no failure, so it must not reach stderr, where Validate would count it as one.
    with redirect_stdout(Printed(MAX_PRINTED + 1)) as printed, redirect_stderr(printed):
        return try_out(suite, run), printed.getvalue()


def _failing_callees(function: Answer, suites: dict[str, CheckSuite]) -> list[str]:
    names = getattr(getattr(function, "__code__", None), "co_names", ())
    scope = getattr(function, "__globals__", {})
    called = [n for n in names if n in suites and scope.get(n, function) is not function]
    return [name for name in called if _try(scope[name], suites[name])[0].failed]


def _suite_for(function: Answer, suites: dict[str, CheckSuite]) -> CheckSuite:
    # By the name it has in the notebook, as in grading, so a lambda or a wrapper is found too.
    notebook = vars(sys.modules["__main__"])
    bound = [name for name in suites if notebook.get(name) is function]
    own = getattr(function, "__name__", repr(function))
    return _suite_named(bound[0] if bound and own not in bound else own, suites)


def _suite_named(name: str, suites: dict[str, CheckSuite]) -> CheckSuite:
    if name not in suites:
        raise ValueError(f"There is no check for {name}. There are: {', '.join(suites)}.")
    return suites[name]


def _suites() -> dict[str, CheckSuite]:
    return {suite.function: suite for file in _files() for suite in file.suites}


def _files() -> list[ChecksFile]:
    return [_load(path, path.stat().st_mtime_ns) for path in find_checks()]


@lru_cache(maxsize=16)
def _load(path: Path, modified: int) -> ChecksFile:
    try:
        return load_checks(path.read_bytes())
    except NotPlain as error:
        raise ValueError(f"{path.name} cannot be read: {error}.") from None
