"""Starts the warm process, and asks it for workers."""

import json
import os
import socket
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from jupyter_core.paths import jupyter_data_dir
from platformdirs import user_cache_path

from goodfit.checks.suite import CheckSuite
from goodfit_teach.errors import CourseError
from goodfit_teach.sandbox.guest.confinement import unavailable
from goodfit_teach.sandbox.host.cases import PackedCases

FONT_LIST = user_cache_path("goodfit") / "matplotlib"  # which takes seconds to make afresh
USE_LINUX = (
    "Copy the course folder to a Linux machine, run the command there, and copy it back, as "
    "docs/systems.md shows. On Windows, use WSL 2 if you have no such machine."
)


@dataclass
class Workers:
    requests: socket.socket
    scratch: Path
    confined: bool
    _cases: dict[int, PackedCases] = field(default_factory=dict)

    def cases_of(self, suite: CheckSuite) -> PackedCases:
        if id(suite) not in self._cases:
            self._cases[id(suite)] = PackedCases(suite)
        return self._cases[id(suite)]

    def fork(self, folder: Path) -> tuple[socket.socket, int]:
        """Starts a worker in `folder`. Returns a connection, and a pipe for its exit code."""
        ours, theirs = socket.socketpair()
        report, reporter = os.pipe()
        try:
            socket.send_fds(self.requests, [os.fsencode(folder)], [theirs.fileno(), reporter])
        except OSError as error:
            raise CourseError("The process that starts workers has stopped.") from error
        finally:
            theirs.close()
            os.close(reporter)
        return ours, report


def can_fork() -> bool:
    return hasattr(os, "fork") and find_spec("resource") is not None


@contextmanager
def warm_workers(
    secrets: Sequence[Path], modules: list[str], confined: bool, readable: Sequence[Path] = ()
) -> Iterator[Workers]:
    """Starts the warm process. No worker can read `secrets`, even among Python's libraries."""
    if not can_fork():
        raise CourseError(f"Building and grading do not run on Windows. {USE_LINUX}")
    if confined and (cause := unavailable()):
        raise CourseError(
            f"Students' code cannot be confined here: {cause}. {USE_LINUX} "
            "Or, if you trust every submission with your files, pass --unconfined "
            "(for nbgrader and Formgrader, set c.Autograde.confined = False)."
        )
    scratch = Path(tempfile.mkdtemp(prefix="goodfit-")).resolve()
    ours, theirs = socket.socketpair(type=socket.SOCK_DGRAM)
    watched, alive = os.pipe()  # the warm process ends when the last copy of `alive` closes
    settings = {
        "requests": theirs.fileno(),
        "alive": watched,
        "modules": modules,
        "confined": confined,
        "readable": list(map(str, [*readable, FONT_LIST])),
        "secrets": list(map(str, [*secrets, jupyter_data_dir()])),
    }
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "goodfit_teach.sandbox.guest", json.dumps(settings)],
        cwd=scratch,
        env=_environment(scratch),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        pass_fds=[theirs.fileno(), watched],
        start_new_session=True,  # it outlives a Ctrl-C or a kill just long enough to clear up
    )
    theirs.close()
    os.close(watched)
    try:
        yield Workers(ours, scratch, confined)
    finally:
        ours.close()
        os.close(alive)
        process.wait()


def _environment(scratch: Path) -> dict[str, str]:
    """Builds a worker's environment from nothing, so no secret of the instructor's is in it."""
    threads = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
    libraries = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    return {
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), "/usr/bin", "/bin"]),
        "HOME": str(scratch),
        "LANG": "C.UTF-8",
        "USER": "student",  # or getpass would look in /etc/passwd
        # A worker has one core and no shared memory, so scikit-learn's `n_jobs` runs in sequence.
        "JOBLIB_MULTIPROCESSING": "0",
        # glibc would hand freed arrays back to the kernel, and fault them in again for the next.
        "MALLOC_MMAP_THRESHOLD_": str(16 << 20),
        "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
        "MPLBACKEND": "agg",
        "MPLCONFIGDIR": str(FONT_LIST),
        "NBGRADER_EXECUTION": "autograde",
        "PYTHONHASHSEED": "0",
        "PYTHONUSERBASE": sysconfig.get_config_var("userbase") or "",
        **dict.fromkeys(threads, "1"),
        **{name: os.environ[name] for name in libraries if name in os.environ},
    }
