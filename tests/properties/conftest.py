import tempfile
from pathlib import Path

import pytest


@pytest.fixture
def new_folder(tmp_path):
    """A fixture is made once for all of a test's examples, and each needs its own folder."""
    return lambda: Path(tempfile.mkdtemp(dir=tmp_path))
