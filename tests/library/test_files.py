from concurrent.futures import ThreadPoolExecutor

import pytest

from goodfit.files import write_atomically


def test_writers_of_one_file_do_not_disturb_one_another(tmp_path):
    path, contents = tmp_path / "shared", [bytes([n]) * 100_000 * n for n in range(1, 5)]

    def write_and_read(content):
        for _ in range(30):
            write_atomically(path, content)
            assert path.read_bytes() in contents

    with ThreadPoolExecutor(len(contents)) as pool:
        list(pool.map(write_and_read, contents))
    assert list(tmp_path.iterdir()) == [path]


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (path := tmp_path / "taken").mkdir()
    with pytest.raises(OSError) as failure:
        write_atomically(path, b"new")
    assert (failure.value.filename, list(tmp_path.iterdir())) == (str(path), [path])
