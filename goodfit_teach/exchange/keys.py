"""Who can read which feedback on a shared exchange.

A student's side draws a random key and leaves a folder of that name where only the instructor can
list. Its Unix owner says whose key it is, and that student's feedback goes into a box of the same
name. So it needs no access lists, and does not depend on what was submitted or how it came.
"""

import os
import re
import secrets
import stat
from pathlib import Path

from goodfit.files import write_atomically

KEY = re.compile(r"[0-9a-f]{48}")


def user_name(uid: int) -> str | None:
    import pwd  # Windows has none, and nbgrader's configuration imports this module there too.

    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return None


def own_box(course_folder: Path, cache: Path, student: str) -> Path:
    """Returns where this user's feedback arrives, and leaves their key with the instructor."""
    keys, feedback = course_folder / "keys", course_folder / "feedback"
    if not keys.is_dir() or keys.stat().st_uid == os.geteuid():
        return feedback / student
    kept = cache / "key"
    key = kept.read_text(encoding="utf-8") if kept.exists() else ""
    if not KEY.fullmatch(key):
        key = secrets.token_hex(24)
        write_atomically(kept, key.encode())
    (keys / key).mkdir(mode=0o700, exist_ok=True)
    return feedback / key


def keys_by_student(course_folder: Path) -> dict[str, str]:
    """Returns each user's newest key."""
    found = []
    with os.scandir(course_folder / "keys") as entries:
        for entry in entries:
            status = entry.stat(follow_symlinks=False)
            # A file, or a folder that others can write, may have been put here by a classmate.
            if (
                KEY.fullmatch(entry.name)
                and stat.S_ISDIR(status.st_mode)
                and not status.st_mode & 0o022
            ):
                found.append((status.st_mtime_ns, entry.name, status.st_uid))
    newest = {uid: key for _, key, uid in sorted(found)}
    return {name: key for uid, key in newest.items() if (name := user_name(uid))}
