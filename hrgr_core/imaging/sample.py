"""The sample study, a real chest radiograph to try the app on."""

from importlib.util import find_spec
from pathlib import Path

from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr


def sample_study() -> Path:
    """Return the path of the PA chest film RG1, one of the DICOM committee's samples."""
    # pydicom's own get_testdata_file would go to the network for a file that it misses.
    package = find_spec("data_store")
    if package and package.origin:
        path = Path(package.origin).parent / "data" / "RG1_UNCR.dcm"
        if path.is_file():
            return path
    raise HrgrError(tr("The sample study is missing: install the pydicom-data package."))
