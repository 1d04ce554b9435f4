"""Shuts a process in with Landlock and seccomp. Neither needs root."""

import ctypes
import os
import signal
import site
import struct
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import goodfit
from goodfit_teach.sandbox.guest.syscalls import compile_filter

SYSTEM = """
/bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/share/zoneinfo
/etc/ld.so.cache /etc/localtime /etc/fonts /etc/mime.types /dev/urandom /dev/zero
/proc/cpuinfo /proc/meminfo /sys/devices/system/cpu
/sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu/cpu.cfs_quota_us /sys/fs/cgroup/cpu/cpu.cfs_period_us
"""
OWN_PROCESS = ("maps", "status")  # in /proc: libraries look there for their BLAS and their memory
PR_SET_PDEATHSIG, PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 1, 22, 2
CAPABILITY_VERSION_3 = 0x20080522


def unavailable() -> str | None:
    """Returns why this system cannot confine a worker, or None if it can."""
    if sys.platform != "linux":
        return "confinement needs Linux"
    from landlock import LandlockError, landlock_abi_version

    try:
        landlock_abi_version()
    except (LandlockError, OSError, ValueError):  # the last if it misreads the kernel's version
        return "this kernel does not offer Landlock (Linux 5.13 or later, with it enabled)"
    try:
        import pyseccomp  # noqa: F401
    except (RuntimeError, OSError):
        return "libseccomp is not installed (Debian and Ubuntu call it libseccomp2)"
    return None


def _programs_and_libraries() -> list[Path]:
    places = [*SYSTEM.split(), *site.getsitepackages(), site.getusersitepackages()]
    places += [sysconfig.get_path("stdlib"), *goodfit.__path__]
    for prefix in {sys.prefix, sys.base_prefix}:
        places += [f"{prefix}/{name}" for name in ("bin", "lib", "pyvenv.cfg")]
    return sorted({Path(place).resolve() for place in places if Path(place).exists()})


def _around(place: Path, secrets: list[Path]) -> Iterator[Path]:
    """Yields paths that cover `place` but none of `secrets`, as Landlock can only allow."""
    if place in secrets:
        return
    inside = [secret for secret in secrets if secret.is_relative_to(place)]
    if not inside:
        yield place
        return
    for entry in place.iterdir():
        if not entry.is_symlink():
            yield from _around(entry, inside)


class Confinement:
    """The guards, prepared once in the warm process so that entering them costs a worker little.

    Making them shuts the secrets away from this process, and so from each that it forks.
    """

    def __init__(self, scratch: Path, secrets: list[Path], readable: list[Path]) -> None:
        from landlock import FSAccess, Ruleset

        self.places = _programs_and_libraries() + [p.resolve() for p in readable if p.exists()]
        self.libc = ctypes.CDLL(None, use_errno=True)
        self.program = ctypes.create_string_buffer(program := compile_filter())
        self.header = struct.pack("HP", len(program) // 8, ctypes.addressof(self.program))
        self.everything, self.read = FSAccess.all(), FSAccess.READ_FILE | FSAccess.EXECUTE
        devices = FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK | FSAccess.MAKE_SOCK
        self.at_home, self.any_file = self.everything & ~devices, FSAccess.all_file()
        self.browse = self.read | FSAccess.READ_DIR
        self.folders = [os.fsencode(place) for place in self.places if place.is_dir()]
        self.files = [os.fsencode(place) for place in self.places if not place.is_dir()]

        # An installed goodfit_teach carries source/ for `goodfit init`.
        secrets = [*secrets, Path(__file__).parents[2]]
        for folder in self.places:
            for pattern in ("", "python3*/*-packages/"):
                secrets += folder.glob(pattern + "goodfit_teach")
        secrets = [secret.resolve() for secret in secrets]
        # A layer that does not handle REFER forbids all moves between folders.
        without_secrets = Ruleset(self.everything & (FSAccess.READ_FILE | FSAccess.REFER))
        without_secrets.allow(scratch)
        for place in [*self.places, Path(os.devnull), Path("/proc")]:  # `enter` narrows the last
            without_secrets.allow(*_around(place, secrets), rules=FSAccess.READ_FILE)
        without_secrets.apply()

    def enter(self, folder: str) -> None:
        """Confines this process: it can then write `folder`, read the libraries, and no more."""
        from landlock import FSAccess, Ruleset

        ctypes.set_errno(0)  # the landlock package takes an earlier error for its own
        own = Ruleset(self.everything)
        own.allow(folder, rules=self.at_home)
        own.allow(os.devnull, rules=self.any_file)
        own.allow(*self.folders, rules=self.browse)
        own.allow(*self.files, rules=self.read)
        for name in OWN_PROCESS:
            with suppress(FileNotFoundError):
                own.allow(f"/proc/self/{name}", rules=FSAccess.READ_FILE)
        own.apply()
        # If the grader runs as root, the worker keeps none of root's powers.
        self._call(self.libc.capset, struct.pack("Ii", CAPABILITY_VERSION_3, 0), bytes(24))
        self._call(self.libc.prctl, PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)
        self._call(self.libc.prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, self.header, 0, 0)

    @staticmethod
    def _call(function: "ctypes._NamedFuncPointer", *args: object) -> None:
        if function(*args):
            raise OSError(ctypes.get_errno(), f"{function.__name__} failed")
