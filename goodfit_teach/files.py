"""Naming, listing, writing and packing a course's files, so that a planted link does no harm."""

import fnmatch
import io
import os
import posixpath
import re
import unicodedata
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path


def composed(text: str) -> str:
    """Joins each accent to its letter, as people type it. A Mac parts them in a file's name."""
    return unicodedata.normalize("NFC", text)


def name_in(folder: Path, path: Path) -> str:
    """Returns a file's path below `folder`, spelt alike on every system."""
    name = path.relative_to(folder).as_posix()
    usual = composed(name)
    return name if usual == name or is_another(folder / usual, path) else usual


def is_another(respelt: Path, path: Path) -> bool:
    """Tells whether two spellings of a name are two files, as they may be on Linux."""
    return respelt.exists() and not respelt.samefile(path)


@cache
def any_of(*patterns: str) -> re.Pattern[str]:
    """Joins shell patterns, such as `*.pyc`, into one that fits a name if any of them does."""
    return re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)")


def regular_files(folder: Path, ignore: Sequence[str], *, links: bool = False) -> Iterator[Path]:
    """Yields the files below `folder` in a fixed order. It follows links only if asked."""
    with os.scandir(folder) as found:
        entries = sorted(found, key=lambda entry: entry.name)
    ignored = any_of(*ignore)
    for entry in entries:
        if ignored.match(entry.name):
            continue
        if entry.is_dir(follow_symlinks=links):
            yield from regular_files(Path(entry.path), ignore, links=links)
        elif entry.is_file(follow_symlinks=links):
            yield Path(entry.path)


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Writes files by their paths below a new folder, which nobody else sees yet."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def zipped(folder: str, files: Mapping[str, bytes]) -> bytes:
    """Returns a zip that holds `files` in `folder`, or at its top if that is empty."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            # A fixed date, so that the same files give the same bytes.
            entry = zipfile.ZipInfo(posixpath.join(folder, name), date_time=(2000, 1, 1, 0, 0, 0))
            entry.create_system, entry.external_attr = 3, 0o100644 << 16  # Unix, on any system
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
