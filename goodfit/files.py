"""Writing a file so that a crash, a planted link or another writer does no harm."""

import os
import secrets
from contextlib import suppress
from pathlib import Path


def write_atomically(path: Path, content: bytes, mode: int | None = None) -> None:
    """Writes a file so that a reader sees the old one or a new one, never a part.

    It gets the permissions `mode`, or else those of any new file.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(6)}.goodfit-partial")
    try:
        with partial.open("xb") as file:
            file.write(content)
        if mode is not None:
            partial.chmod(mode)
        partial.replace(path)
    except BaseException as error:
        with suppress(OSError):
            partial.unlink()
        if isinstance(error, OSError):
            error.filename = str(path)  # the name that the user knows
        if os.name == "nt" and isinstance(error, PermissionError):
            error.strerror = f"{error.strerror}. If another program has it open, close it there"
        raise
