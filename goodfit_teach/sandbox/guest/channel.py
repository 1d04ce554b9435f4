"""Messages between judge and worker: plain data, each behind its length."""

import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from goodfit.checks.serialization import MAX_BYTES, Builders, NotPlain, decode, encode
from goodfit.checks.suite import Fault

# What a cell is. "drawn" is a student's cell whose figures a person will mark.
Part = Literal["student", "drawn", "given", "setup", "test"]


@dataclass
class Callback:
    """Stands for a function that stays with the judge."""

    handle: int


@dataclass
class Ran:
    """The reply to a request to run a cell."""

    printed: str = ""
    fault: Fault | None = None
    credit: float | bool = True  # what a test cell's last expression says
    figures: list[str] = field(default_factory=list)  # PNG, in base64


def take_turns() -> None:
    """Lets this process, and all that it starts, run on when it wakes another with a message.

    Linux would switch to the reader at once, though more replies are about to follow.
    """
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def packed(*message: Any) -> bytes:
    data = encode(list(message))
    if len(data) > MAX_BYTES:
        raise NotPlain(f"the data is larger than {MAX_BYTES >> 20} MB")
    return len(data).to_bytes(4, "big") + data


class Channel:
    def __init__(self, connection: socket.socket, waiting: Callable[[], None] = lambda: None):
        """Wraps a socket. `waiting` is called before each transfer, and may raise to give up."""
        self.connection, self.waiting = connection, waiting

    def send(self, *message: Any) -> None:
        self.write(packed(*message))

    def write(self, data: bytes) -> None:
        """Sends what `packed` has made."""
        left = memoryview(data)
        while left:
            left = left[self._patiently(self.connection.send, left) :]

    def receive(self, builders: Builders | None = None) -> Any:
        size = int.from_bytes(self._read(4), "big")
        if size > MAX_BYTES:
            raise NotPlain("a message is too large")
        return decode(self._read(size), builders)

    def _read(self, size: int) -> Any:
        left = memoryview(data := bytearray(size))
        while left:
            if not (read := self._patiently(self.connection.recv_into, left)):
                raise EOFError
            left = left[read:]
        return data

    def _patiently(self, transfer: Callable[[Any], Any], argument: Any) -> Any:
        while True:
            self.waiting()
            try:
                return transfer(argument)
            except TimeoutError:
                continue
