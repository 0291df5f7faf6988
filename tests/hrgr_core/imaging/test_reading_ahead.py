import numpy as np
import pytest
from PIL import Image

from hrgr_core.errors import FileError
from hrgr_core.imaging.reading_ahead import reading_ahead


def test_each_study_gets_its_own_images_and_errors_and_few_are_read_ahead(tmp_path):
    paths, asked = [tmp_path / f"{number}.png" for number in range(20)], []
    for number, path in enumerate(paths):
        Image.fromarray(np.eye(64, 64 + number, dtype=np.uint8)).save(path)
    gone = tmp_path / "gone.png"
    reads = reading_ahead(asked.append(path) or [path, gone] for path in paths)
    for number, (path, read) in enumerate(zip(paths, reads, strict=True)):
        assert read(path).header.columns == 64 + number
        assert len(asked) <= number + 7
        with pytest.raises(FileError, match=r"gone\.png"):
            read(gone)
