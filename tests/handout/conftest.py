import pytest

from goodfit_teach.notebooks.first_cell import FOLDER


@pytest.fixture
def home(tmp_path):
    """Where a student unpacks the handout."""
    return tmp_path / "student" / FOLDER
