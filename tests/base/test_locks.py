from concurrent.futures import ThreadPoolExecutor

import pytest

from edge_agent.base.locks import locked, locked_folder


def test_a_held_lock_is_refused_once_the_wait_is_over_and_is_free_afterwards(tmp_path):
    file = tmp_path / "new" / "a.lock"
    with locked(file), pytest.raises(BlockingIOError), locked(file, wait_s=0.02):
        pass
    with locked(file, wait_s=0, shared=True), locked(file, wait_s=0, shared=True):
        assert file.stat().st_mode & 0o777 == 0o600


def test_a_folder_is_held_without_making_anything(tmp_path):
    with locked_folder(tmp_path), pytest.raises(BlockingIOError), locked_folder(tmp_path, wait_s=0):
        pass
    with pytest.raises(FileNotFoundError), locked_folder(tmp_path / "gone"):
        pass
    assert not list(tmp_path.iterdir())


def test_a_temporary_lock_admits_one_at_a_time_and_leaves_no_file(tmp_path):
    count = tmp_path / "count"
    count.write_text("0")

    def add_one(_):
        with locked(tmp_path / "a.lock", temporary=True):
            count.write_text(str(int(count.read_text()) + 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(100)))
    assert (count.read_text(), list(tmp_path.iterdir())) == ("100", [count])
