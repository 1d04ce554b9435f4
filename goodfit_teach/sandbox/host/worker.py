"""The judge's end of one worker. Nothing that comes back is trusted."""

import os
import select
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from goodfit.checks.observe import Outcome
from goodfit.checks.serialization import NotPlain
from goodfit.checks.suite import CheckSuite, Fault
from goodfit_teach.errors import CourseError
from goodfit_teach.sandbox.guest.channel import Channel, Part, Ran
from goodfit_teach.sandbox.guest.confinement import OWN_PROCESS
from goodfit_teach.sandbox.host.callbacks import Callbacks
from goodfit_teach.sandbox.host.replies import RECORDS
from goodfit_teach.sandbox.host.watchdog import TICK, OutOfTime, Stopped, Watchdog
from goodfit_teach.sandbox.host.workers import Workers

GRACE = 0.5  # seconds in which to obey an interrupt


class GaveUp(Exception):
    """No fair mark can be given now. The submission goes to a person, and the next run retries."""


class Worker:
    def __init__(self, workers: Workers, folder: Path) -> None:
        self.workers = workers
        self.connection, self.report = workers.fork(folder)
        self.channel = Channel(self.connection)
        try:
            (self.pid,) = self.channel.receive()  # sent before any of the student's code runs
        except (EOFError, OSError) as error:
            raise CourseError("A worker could not start, so nothing more was graded.") from error
        self.connection.settimeout(TICK)
        # Landlock knows a file by its inode, and /proc keeps one only while it is open somewhere.
        self.pinned = []
        for name in OWN_PROCESS if workers.confined else ():
            with suppress(OSError):
                self.pinned.append(os.open(f"/proc/{self.pid}/{name}", os.O_PATH))
        self.watchdog = self.channel.waiting = Watchdog(self.pid, folder)
        self.alive = True

    def run(self, source: str, seconds: float, part: Part = "student") -> Ran:
        return self._ask(Ran, seconds, Callbacks(), "run", source, part)

    def call(
        self, suite: CheckSuite, seconds: float, stand_ins: dict[str, Callable[..., Any]]
    ) -> Iterator[Outcome]:
        """Yields the outcome of each case. Take them all, or as far as one that was stopped."""
        cases = self.workers.cases_of(suite)
        callbacks = Callbacks(cases.functions)
        lent = {other: callbacks.lend(function) for other, function in stand_ins.items()}
        request = "call", suite.function, suite.ban, lent
        for size, batch in cases.batches:
            yield self._ask(Outcome, seconds, callbacks, *request, cases=batch)
            for _ in range(size - 1):
                yield self._ask(Outcome, seconds, callbacks)

    def close(self) -> None:
        if self.alive:
            self.alive = False
            with suppress(OSError):
                os.killpg(self.pid, signal.SIGKILL)
            self.connection.close()
            for descriptor in (self.report, *self.pinned):
                os.close(descriptor)

    def _ask(
        self, kind: type, seconds: float, callbacks: Callbacks, *request: Any, cases: bytes = b""
    ) -> Any:
        """Sends any request and returns the next reply. If none comes, its fault says why."""
        self.watchdog.allow(seconds)
        try:
            if request:
                self.channel.send(*request)
                self.channel.write(cases)
            return self._reply(kind, callbacks)
        except Stopped as stop:
            cause = str(stop)
            if isinstance(stop, OutOfTime) and self._obeys_interrupt(kind):
                return kind(fault=Fault("stopped", f"The code {cause}."))
        except NotPlain:
            cause = "interfered with the grader's connection"
        except (EOFError, OSError):
            cause = self._cause_of_death()
        self.close()
        return kind(fault=Fault("stopped", f"The code {cause}."))

    def _reply(self, kind: type, callbacks: Callbacks) -> Any:
        while True:
            match self.channel.receive({**RECORDS, "Callback": callbacks.find}):
                case ["done", reply] if type(reply) is kind:
                    return reply
                case ["callback", int(handle), list(args), dict(kwargs)]:
                    start = time.process_time()
                    self.channel.send(*callbacks.answer(handle, args, kwargs))
                    self.watchdog.used += time.process_time() - start
                case _:
                    raise NotPlain("an unexpected message")

    def _obeys_interrupt(self, kind: type) -> bool:
        """Interrupts a cell, which as in Jupyter keeps what it has defined, if it then stops."""
        if kind is not Ran or self.watchdog.has_children:
            return False
        self.watchdog.allow(GRACE)
        try:
            os.kill(self.pid, signal.SIGINT)
            self._reply(kind, Callbacks())
        except (Stopped, NotPlain, EOFError, OSError):
            return False
        return True

    def _cause_of_death(self) -> str:
        ended = select.select([self.report], [], [], 2)[0]
        if not ended:
            return "closed the grader's connection"
        if not (report := os.read(self.report, 16)):
            raise CourseError("The process that starts workers has stopped. Run the command again.")
        if (code := int(report)) >= 0:
            return f"ended Python itself, with exit code {code}"
        if code == -signal.SIGKILL:
            raise GaveUp("Something outside killed its worker, perhaps for want of memory.")
        return f"crashed Python ({signal.strsignal(-code)})"
