"""The course's secret, from which hidden inputs are drawn."""

import secrets
from pathlib import Path

from filelock import FileLock

from goodfit_teach.store.formats import Damaged, read_json, write_json


def load_seed(path: Path) -> int:
    """Reads the seed, which is made on first use and never written again."""
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            write_json(path, {"seed": str(secrets.randbits(128))})
    saved = path.read_bytes().strip()
    if not saved.isdigit():  # Format 1 is the bare number.
        saved = str(read_json(path).get("seed")).encode()
    if not saved.isdigit():
        raise Damaged(f"{path} is damaged. Restore it from a backup, or delete it.")
    return int(saved)
