"""The build backend of a stand-in project, which pip installs in a moment and with no network.

Its `hrgr` and its `pytest` print their arguments. Each build adds a line to builds.log, and fails
while a file named `broken` exists.
"""

import zipfile
from pathlib import Path

_PROGRAM = "import sys\ndef main():\n    print({!r}, *sys.argv[1:])\n    return 3\n"
_INFO = "tiny-1.dist-info"
_FILES = {
    "tiny.py": _PROGRAM.format("hrgr"),
    "pytest.py": _PROGRAM.format("pytest") + "sys.exit(main())\n",
    f"{_INFO}/METADATA": "Metadata-Version: 2.1\nName: tiny\nVersion: 1\nProvides-Extra: test\n",
    f"{_INFO}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    f"{_INFO}/entry_points.txt": "[console_scripts]\nhrgr = tiny:main\n",
    f"{_INFO}/RECORD": "",
}


def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    if Path("broken").exists():
        raise RuntimeError("the build was cut short")
    with Path("builds.log").open("a") as log:
        log.write("built\n")
    name = "tiny-1-py3-none-any.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
        for file, text in _FILES.items():
            wheel.writestr(file, text)
    return name
