"""Functions that an answer may call, for one request, though they stay in the judge."""

import os
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, NoReturn

import numpy as np

from goodfit.checks.serialization import NotPlain, to_plain
from goodfit_teach.sandbox.guest.channel import Callback

SECONDS = 2
MEMORY = 512 * 2**20


class Callbacks:
    def __init__(self, functions: Iterable[Callable[..., Any]] = ()) -> None:
        self.functions = list(functions)

    def lend(self, value: Any) -> Any:
        if not callable(value):
            return value
        self.functions.append(value)
        return Callback(len(self.functions) - 1)

    def find(self, handle: Any) -> Callable[..., Any]:
        if type(handle) is not int or not 0 <= handle < len(self.functions):
            raise NotPlain("no such function")
        return self.functions[handle]

    def answer(self, handle: int, args: list[Any], kwargs: dict[str, Any]) -> tuple[str, Any, Any]:
        """Calls a lent function. Returns an error or a result, and the generators as they end."""
        function = self.find(handle)
        generators = [v for v in (*args, *kwargs.values()) if isinstance(v, np.random.Generator)]
        try:
            with _bounded(), np.errstate(all="ignore"):
                return "", to_plain(function(*args, **kwargs)), generators
        except Exception as error:  # its message could quote the reference
            return f"the function you called raised {type(error).__name__} on your arguments", 0, []


@cache
def _process(pid: int) -> Any:
    import psutil  # which on Linux imports `resource`

    return psutil.Process(pid)


@contextmanager
def _bounded() -> Iterator[None]:
    """Limits time and memory, as the student could ask the reference for a billion numbers."""
    import resource  # here, as a system that lacks it must get as far as the refusal to grade

    def give_up(*_: object) -> NoReturn:
        raise TimeoutError

    before = resource.getrlimit(resource.RLIMIT_AS)
    with suppress(ValueError):
        room = _process(os.getpid()).memory_info().vms + MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (room, before[1]))
    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        resource.setrlimit(resource.RLIMIT_AS, before)
