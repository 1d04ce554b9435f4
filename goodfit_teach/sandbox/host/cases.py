"""A suite's cases as they are sent to a worker. Every submission gets the same bytes."""

from typing import Any

from goodfit.checks.serialization import MAX_BYTES, NotPlain
from goodfit.checks.suite import Case, CheckSuite
from goodfit_teach.errors import CourseError
from goodfit_teach.sandbox.guest.channel import packed
from goodfit_teach.sandbox.host.callbacks import Callbacks


class PackedCases:
    def __init__(self, suite: CheckSuite) -> None:
        self.suite = suite  # kept, as it is known by its id
        lend = (callbacks := Callbacks()).lend
        cases = []
        for case in suite.cases:
            kwargs = {key: lend(value) for key, value in case.kwargs.items()}
            sent: dict[str, Any] = {"args": list(map(lend, case.args)), "kwargs": kwargs}
            cases.append(Case.of(**vars(case) | sent | {"form": None}))
        self.functions = callbacks.functions
        # One request saves much waiting, unless it might be too large.
        size = _size([[case.args, case.kwargs] for case in cases])
        batches = [cases] if size < MAX_BYTES / 8 else [[case] for case in cases]
        try:
            self.batches = [(len(batch), packed(*batch)) for batch in batches]
        except NotPlain as error:
            raise CourseError(f"A case of {suite.function} cannot be sent: {error}.") from error


def _size(value: Any) -> int:
    if isinstance(value, list | tuple | dict):
        return sum(map(_size, value.values() if isinstance(value, dict) else value))
    return len(value) if isinstance(value, str) else getattr(value, "nbytes", 16)
