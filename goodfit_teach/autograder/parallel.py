"""Runs a job on every core, so that one item which kills its process cannot stop the rest."""

import multiprocessing
import os
import signal
import threading
import warnings
from collections import deque
from collections.abc import Callable, Generator
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from goodfit_teach.sandbox.guest.channel import take_turns

Item = TypeVar("Item")
Done = TypeVar("Done")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(
    job: Callable[[Item], Done], items: list[Item], processes: int
) -> Generator[tuple[Item, Done | None], None, None]:
    """Yields each item with its result as it comes, or with None if its process died.

    The processes are forked, so `job` and all it has loaded cost nothing to hand over.
    """
    waiting = deque(items)
    started: dict[Connection, Any] = {}
    held: dict[Connection, deque[Item]] = {}

    def start() -> Connection:
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.get_context("fork").Process(target=_serve, args=(job, theirs))
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            process.start()
        theirs.close()
        started[ours], held[ours] = process, deque()
        return ours

    def feed(connection: Connection) -> None:
        # A few in hand keep it busy while the gradebook is written, but none may wait at the end.
        while waiting and len(held[connection]) < (4 if len(waiting) > 8 * processes else 1):
            held[connection].append(waiting.popleft())
            connection.send(held[connection][-1])

    try:
        while waiting or any(held.values()):
            while waiting and len(held) < processes:
                feed(start())
            ready: list[Any] = wait([connection for connection in held if held[connection]])
            for connection in ready:
                item = held[connection].popleft()
                try:
                    done = connection.recv()
                except (EOFError, OSError):
                    waiting.extendleft(held.pop(connection))
                    yield item, None
                    continue
                if isinstance(done, BaseException):
                    raise done
                feed(connection)
                yield item, done
    finally:
        for connection, process in started.items():
            process.kill()
            process.join()
            connection.close()


def _serve(job: Callable[[Any], Any], connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C ends
    signal.set_wakeup_fd(-1)
    take_turns()
    bytes(16 << 20)  # once it has freed a large block, glibc keeps smaller ones for the next item
    threading.Thread(target=_follow_parent, daemon=True).start()
    while True:
        item = connection.recv()
        try:
            connection.send(job(item))
        except Exception as error:
            connection.send(error)


def _follow_parent() -> None:
    """Ends this process when the grader ends, or it would hold the course's lock for ever."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
