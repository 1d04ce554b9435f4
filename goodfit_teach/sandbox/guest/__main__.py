"""The warm process. It imports the libraries once and forks a worker on each request.

It is started with an empty environment and is never told a secret, only where secrets lie.
When the grader goes away, however it does, this process ends every worker and clears up.
"""

import json
import os
import random
import resource
import selectors
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from goodfit_teach.sandbox.guest import limits
from goodfit_teach.sandbox.guest.channel import Channel, take_turns
from goodfit_teach.sandbox.guest.confinement import Confinement
from goodfit_teach.sandbox.guest.scratch import remove
from goodfit_teach.sandbox.guest.serve import Server
from goodfit_teach.sandbox.guest.shell import Notebook
from goodfit_teach.sandbox.guest.warm_up import warm_up


def become_worker(
    descriptor: int, folder: str, notebook: Notebook, confinement: Confinement | None
) -> NoReturn:
    try:
        os.setsid()
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.chdir(folder)
        sys.path.insert(0, folder)
        os.environ.update(HOME=folder, TMPDIR=folder)
        sys.modules["tempfile"].tempdir = folder  # type: ignore[attr-defined]
        random.seed(0)  # here, as a fork seeds it afresh
        for kind, most in [
            (resource.RLIMIT_DATA, 2 * limits.MEMORY),  # the judge watches what is really used
            (resource.RLIMIT_FSIZE, limits.WRITTEN),
            (resource.RLIMIT_NOFILE, limits.OPEN_FILES),
            (resource.RLIMIT_CORE, 0),
        ]:
            with suppress(ValueError):  # already lower
                resource.setrlimit(kind, (most, most))
        if confinement:
            confinement.enter(folder)
        os.dup2(sys.stdout.fileno(), sys.stderr.fileno())
        os.dup2(descriptor, 3, inheritable=False)
        os.closerange(4, 2**16)  # above all the socket that would start another worker
        channel = Channel(socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, fileno=3))
        channel.send(os.getpid())
        Server(channel, notebook).serve()
    except Exception as error:
        print(f"A worker could not start: {error!r}", file=sys.__stderr__, flush=True)
    finally:
        os._exit(0)


def fork_on_request(
    requests: socket.socket, alive: int, notebook: Notebook, confinement: Confinement | None
) -> None:
    reports: dict[int, int] = {}  # for each worker, the pipe that its exit code goes to
    woken, wake = socket.socketpair()
    wake.setblocking(False)
    signal.set_wakeup_fd(wake.fileno())
    signal.signal(signal.SIGCHLD, lambda *_: None)
    selector = selectors.PollSelector()
    for source in (requests, woken, alive):
        selector.register(source, selectors.EVENT_READ)
    try:
        while alive not in (ready := [key.fileobj for key, _ in selector.select()]):
            if requests in ready:
                folder, (descriptor, report), _, _ = socket.recv_fds(requests, 4096, 2)
                if not (pid := os.fork()):
                    become_worker(descriptor, os.fsdecode(folder), notebook, confinement)
                os.close(descriptor)
                reports[pid] = report
            if woken in ready:
                woken.recv(4096)
            while reports and (ended := os.waitpid(-1, os.WNOHANG))[0]:
                with suppress(BrokenPipeError):
                    os.write(reports[ended[0]], b"%d" % os.waitstatus_to_exitcode(ended[1]))
                with suppress(OSError):
                    os.killpg(ended[0], signal.SIGKILL)
                os.close(reports.pop(ended[0]))
    finally:
        signal.set_wakeup_fd(-1)  # `wake` closes on return, before these workers' ends are told
        for pid in reports:
            with suppress(OSError):
                os.killpg(pid, signal.SIGKILL)
            os.kill(pid, signal.SIGKILL)


def main() -> None:
    settings = json.loads(sys.argv.pop())
    scratch = Path.cwd()
    take_turns()
    try:
        notebook = warm_up(settings["modules"])  # first, as it may make the list of fonts
        secrets, readable = (list(map(Path, settings[key])) for key in ("secrets", "readable"))
        confinement = Confinement(scratch, secrets, readable) if settings["confined"] else None
        requests = socket.socket(fileno=settings["requests"])
        fork_on_request(requests, settings["alive"], notebook, confinement)
    finally:
        remove(scratch)
    os._exit(0)


main()
