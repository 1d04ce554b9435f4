"""Prepares the process of the `goodfit` command, and shortens its start and its end."""

import atexit
import gc
import io
import sys


def collect_garbage_seldom() -> None:
    """Holds the garbage collector back while imports run, and when the process ends."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def print_any_name() -> None:
    """Escapes what the output's encoding lacks, as stderr does. On Windows a pipe is not UTF-8."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def skip_unused_imports() -> None:
    # jsonschema builds this URI grammar at import time if it can. Notebook schemas have no URIs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
