"""Reading and writing a course's files so that a crash or a planted link does no harm."""

import fnmatch
import io
import os
import posixpath
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    """Writes a file so that a reader sees the old one or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        error.filename = str(path)  # the name that the user knows
        raise
    finally:
        partial.unlink(missing_ok=True)


def regular_files(folder: Path, ignore: Sequence[str], *, links: bool = False) -> Iterator[Path]:
    """Yields the files below `folder` in a fixed order. It follows links only if asked."""
    with os.scandir(folder) as found:
        entries = sorted(found, key=lambda entry: entry.name)
    for entry in entries:
        if any(fnmatch.fnmatchcase(entry.name, pattern) for pattern in ignore):
            continue
        if entry.is_dir(follow_symlinks=links):
            yield from regular_files(Path(entry.path), ignore, links=links)
        elif entry.is_file(follow_symlinks=links):
            yield Path(entry.path)


def zipped(folder: str, files: Mapping[str, bytes]) -> bytes:
    """Returns a zip that holds `files` in `folder`, or at its top if that is empty."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            # A fixed date, so that the same files give the same bytes.
            entry = zipfile.ZipInfo(posixpath.join(folder, name), date_time=(2000, 1, 1, 0, 0, 0))
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
