"""Runs the installed programs as a user's shell does, in the system's own encodings."""

import locale
import re
import socket
import subprocess
import sysconfig
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread, Timer
from urllib.parse import urlsplit

import psutil

from tests.term.classroom import Classroom

GOODFIT = Path(sysconfig.get_path("scripts"), "goodfit")
PIPES = {
    "stdin": subprocess.PIPE,
    "stdout": subprocess.PIPE,
    "stderr": subprocess.STDOUT,
    "encoding": locale.getpreferredencoding(),
    "errors": "replace",
}
ADDRESS = re.compile(r"(http://127\.0\.0\.1:\d+)/\S*token=(\w+)")
SECONDS_TO_START = 1800  # which may include installing JupyterLab


class Instructor(Classroom):
    def run(self, *arguments, code=0):
        done = subprocess.run([GOODFIT, *map(str, arguments)], cwd=self.root, **PIPES)
        assert done.returncode == code, done.stdout
        assert "Traceback" not in done.stdout, done.stdout
        return done.stdout


def lab_options():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return ["--no-browser", "--allow-root", f"--port={free.getsockname()[1]}"]


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(command, folder):
    """Starts a server, and yields the address and the token that it prints."""
    process = subprocess.Popen(command, cwd=folder, **PIPES)

    def stop():
        with suppress(psutil.NoSuchProcess):
            for member in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.kill()
        process.wait()

    (patience := Timer(SECONDS_TO_START, stop)).start()
    try:
        said = ""
        while not (found := ADDRESS.search(said)):
            assert (line := process.stdout.readline()), said
            said += line
        Thread(target=process.stdout.read, daemon=True).start()  # A full pipe would block it.
        while not answers(urlsplit(found[1]).port):  # Jupyter gives its address first.
            assert process.poll() is None, said
            time.sleep(0.2)
        patience.cancel()
        yield found.groups()
    finally:
        patience.cancel()
        stop()
