"""A worker's life: answer the judge's requests until the channel closes."""

import os
import signal
from collections.abc import Callable, Iterable
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from typing import Any

import numpy as np

from goodfit.checks.observe import Outcome, Printed, fault_of, observe
from goodfit.checks.serialization import Builders, NotPlain, to_plain
from goodfit.checks.suite import Ban, Case, Fault
from goodfit_teach.sandbox.guest.channel import Callback, Channel
from goodfit_teach.sandbox.guest.shell import Notebook


class Server:
    def __init__(self, channel: Channel, notebook: Notebook) -> None:
        self.channel, self.notebook = channel, notebook

    def serve(self) -> None:
        builders: Builders = {
            "Case": Case.of,
            "Ban": Ban,
            "Callback": lambda handle: partial(self._call_back, handle),
        }
        pid = os.getpid()
        while True:
            # The judge's interrupt is for the student's code. One that comes late is dropped.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            request, *arguments = self.channel.receive(builders)
            cases = self.channel.receive(builders) if request == "call" else []
            signal.signal(signal.SIGINT, signal.default_int_handler)
            if request == "run":
                replies: Iterable[Any] = [self.notebook.run(*arguments)]
            else:
                replies = (self._call(case, *arguments) for case in cases)
            for reply in replies:
                if os.getpid() != pid:  # the student's code forked, and this is the copy
                    return
                try:
                    self.channel.send("done", reply)
                except NotPlain as error:
                    self.channel.send("done", type(reply)(fault=fault_of(error)))

    def _call(
        self, case: Case, name: str, ban: Ban, stand_ins: dict[str, Callable[..., Any]]
    ) -> Outcome:
        names = self.notebook.names
        if not callable(function := names.get(name)):
            return Outcome(fault=Fault("blank", "undefined"))
        own = {other: names[other] for other in stand_ins if other in names}
        names.update(stand_ins)
        try:
            with redirect_stdout(Printed(0)) as printed, redirect_stderr(printed):
                return observe(function, case, ban)
        except BaseException as error:
            return Outcome(fault=fault_of(error))
        finally:
            for other in stand_ins:
                names.pop(other, None)
            names.update(own)

    def _call_back(self, handle: int, /, *args: Any, **kwargs: Any) -> Any:
        given = [*args, *kwargs.values()]
        functions = {id(v): v.args[0] for v in given if getattr(v, "func", 0) == self._call_back}

        def portable(value: Any) -> Any:
            if id(value) in functions:
                return Callback(functions[id(value)])
            return value if isinstance(value, np.random.Generator) else to_plain(value)

        named = {name: portable(value) for name, value in kwargs.items()}
        self.channel.send("callback", handle, list(map(portable, args)), named)
        error, result, advanced = self.channel.receive()
        if error:
            raise ValueError(error)
        generators = [value for value in given if isinstance(value, np.random.Generator)]
        for ours, theirs in zip(generators, advanced, strict=True):
            ours.bit_generator.state = theirs.bit_generator.state
        return result
