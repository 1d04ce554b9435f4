"""The files in a download (a zip, a folder or one file) and in students' own zips, within limits.

Nothing is unpacked under the name that a zip gives it: files are read into memory, one attempt at
a time, and attempts.py chooses where they go.
"""

import io
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from pathlib import Path

from goodfit_teach.errors import CourseError
from goodfit_teach.files import any_of
from goodfit_teach.notebooks.reading import LITTER
from goodfit_teach.store.limits import MAX_DEPTH, past_limit

MAX_FILES = 200_000
MAX_BYTES = 20 * 10**9
MAX_EXPANSION = 100  # for a zip that unpacks to more than SMALL
SMALL = 10 * 10**6
MAX_ZIPS_DEEP = 2
MAX_FOLDERS_DEEP = MAX_DEPTH + 10  # an attempt lies inside the LMS's own folders
IS_LITTER = any_of(*LITTER, ".git", ".venv").match
ENCRYPTED = 0x1
ENCODINGS = (
    "Give --encoding with that of the computer that made the zip, such as cp437 or cp850 "
    "(Western Windows), gbk (Chinese) or cp932 (Japanese)"
)
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)


class Refused(Exception):
    """A zip or an attempt that is not taken. The message completes a sentence about it."""


@dataclass(frozen=True)
class Item:
    name: str  # its whole path in the download
    parts: tuple[str, ...]  # the part of that path that is not yet explained
    size: int
    modified: datetime | None
    read: Callable[[], bytes]
    is_link: bool = False

    @property
    def is_litter(self) -> bool:
        return any(map(IS_LITTER, self.parts))


@contextmanager
def open_download(path: Path, encoding: str) -> Iterator[list[Item]]:
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise CourseError(f"{encoding!r} is not an encoding. {ENCODINGS}.") from None
    try:
        if path.is_dir():
            yield _counted(_folder_items(path, (), encoding))
        elif path.suffix.lower() == ".zip" or zipfile.is_zipfile(path):
            with _open_zip(path, encoding) as archive:
                yield _counted(_zip_items(archive))
        else:
            yield [_file_item(path, (path.name,))]
    except Refused as cause:
        raise CourseError(f"{path} {cause}. Nothing was collected.") from None


def check_whole(path: Path, items: Sequence[Item]) -> None:
    """Reads everything once, so that a damaged download is refused before anything changes."""
    size = sum(item.size for item in items)
    if size > MAX_BYTES:
        raise Refused(f"holds more than the limit of {MAX_BYTES // 10**9} GB")
    if path.is_file():
        _check_expansion(items, path.stat().st_size)
    for item in items:
        item.read()


def _check_expansion(items: Sequence[Item], packed: int) -> None:
    if sum(item.size for item in items) > max(SMALL, MAX_EXPANSION * packed):
        raise Refused(f"unpacks to more than the limit of {MAX_EXPANSION} times its size")


def check_attempt(items: Sequence[Item], files: int = 0, size: int = 0) -> None:
    if cause := past_limit(files + len(items), size + sum(item.size for item in items)):
        raise Refused(cause)


def read_attempt(items: Sequence[Item], encoding: str) -> tuple[dict[str, bytes], list[str]]:
    """Returns an attempt's files by relative path, its zips unpacked, and why any was not."""
    files: dict[str, bytes] = {}
    notes = []
    count, size = len(items), sum(item.size for item in items)
    waiting = [(item.parts, item.read(), 0) for item in items]
    while waiting:
        parts, content, depth = waiting.pop(0)
        if parts[-1].lower().endswith(".zip"):
            try:
                if depth == MAX_ZIPS_DEEP:
                    raise Refused(f"lies deeper than the limit of {MAX_ZIPS_DEEP} zips in zips")
                with _open_zip(io.BytesIO(content), encoding) as archive:
                    inner = [i for i in _zip_items(archive) if not (i.is_litter or i.is_link)]
                    check_attempt(inner, count, size)
                    _check_expansion(inner, len(content))
                    count, size = count + len(inner), size + sum(item.size for item in inner)
                    folder = (*parts[:-1], parts[-1][:-4] or "zip")
                    waiting += [(folder + item.parts, item.read(), depth + 1) for item in inner]
                continue
            except Refused as cause:
                notes.append(f"{'/'.join(parts)} was kept but not unpacked, as it {cause}")
        name = "/".join(parts)
        while files.setdefault(name, content) != content:  # one name twice: neither is lost
            name = "/".join([*parts[:-1], f"{len(files)}-{name.rpartition('/')[2]}"])
    # The folder that a student zipped is not part of their work.
    shared = os.path.commonprefix(list(files)).rfind("/") + 1
    return {name[shared:]: content for name, content in files.items()}, notes


def _counted(items: Iterator[Item]) -> list[Item]:
    found = list(islice(items, MAX_FILES + 1))
    if len(found) > MAX_FILES:
        raise Refused(f"has more than the limit of {MAX_FILES:,} files")
    return found


def _folder_items(folder: Path, parts: tuple[str, ...], encoding: str) -> Iterator[Item]:
    if len(parts) > MAX_FOLDERS_DEEP:
        raise Refused(f"has folders deeper than the limit of {MAX_FOLDERS_DEEP}: {folder}")
    for path in sorted(folder.iterdir()):
        try:
            name = os.fsencode(path.name).decode(encoding)
        except UnicodeDecodeError as error:
            raise _undecodable(error, encoding) from None
        if path.is_dir() and not path.is_symlink() and not IS_LITTER(path.name):
            yield from _folder_items(path, (*parts, name), encoding)
        else:
            yield _file_item(path, (*parts, name))


def _file_item(path: Path, parts: tuple[str, ...]) -> Item:
    facts = path.lstat()
    modified = datetime.fromtimestamp(facts.st_mtime, UTC)
    special = not stat.S_ISREG(facts.st_mode)
    return Item("/".join(parts), parts, facts.st_size, modified, path.read_bytes, special)


def _undecodable(error: UnicodeDecodeError, encoding: str) -> Refused:
    return Refused(
        f"has a name that is not {encoding}: {repr(error.object[:200])[1:]}. {ENCODINGS}"
    )


def _open_zip(source: Path | io.BytesIO, encoding: str) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source, metadata_encoding=encoding)
    except UnicodeDecodeError as error:
        raise _undecodable(error, encoding) from None
    except DAMAGE:
        raise Refused("is not a zip file, or is cut short") from None


def _zip_items(archive: zipfile.ZipFile) -> Iterator[Item]:
    for entry in archive.infolist():
        name = entry.filename.replace("\\", "/")
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        if ".." in parts or re.match(r"/.|[A-Za-z]:/", name):
            raise Refused(f"has a path that leads out of its folder: {name!r}")
        if name.endswith("/") or not parts:
            continue
        if len(parts) > MAX_FOLDERS_DEEP:
            raise Refused(f"has folders deeper than the limit of {MAX_FOLDERS_DEEP}")
        try:
            modified = datetime(*entry.date_time).astimezone()
        except ValueError:
            modified = None
        link = stat.S_ISLNK(entry.external_attr >> 16)
        yield Item(name, parts, entry.file_size, modified, partial(_read, archive, entry), link)


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.flag_bits & ENCRYPTED:
        raise Refused("needs a password")
    # Only these two methods let zipfile stop at the size that the entry declares.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refused("is packed by an unusual method, not 'deflate'")
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size + 1)
    except (*DAMAGE, OSError):
        raise Refused(f"is damaged at {entry.filename!r}") from None
