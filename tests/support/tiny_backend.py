"""The build backend of a stand-in project, which pip installs in a moment.

Its `hrgr` and its `pytest` print their arguments. Each build adds a line to builds.log, and fails
while a file named `broken` exists.
"""

import tomllib
import zipfile
from pathlib import Path

_PROGRAM = """\
import sys
def main():
    print({!r}, *sys.argv[1:])
    return 0 if sys.argv[1:2] in (["desktop"], ["doctor"]) else 3
"""


def write_wheel(folder, name, version, files, requires=(), tag="py3-none-any"):
    """Write a wheel, and return its path."""
    info = f"{name}-{version}.dist-info"
    described = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nProvides-Extra: test\n"
    files = {file.format(info=info): text for file, text in files.items()} | {
        f"{info}/METADATA": described + "".join(f"Requires-Dist: {each}\n" for each in requires),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        f"{info}/RECORD": "",
    }
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path := folder / f"{name}-{version}-{tag}.whl", "w") as wheel:
        for file, text in files.items():
            wheel.writestr(file, text)
    return path


def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    if Path("broken").exists():
        raise RuntimeError("the build was cut short")
    with Path("builds.log").open("a") as log:
        log.write("built\n")
    files = {
        "tiny.py": _PROGRAM.format("hrgr"),
        "_hrgr.pth": str(Path("docs").resolve()),  # As hatchling writes an editable install.
        "pytest.py": _PROGRAM.format("pytest") + "sys.exit(main())\n",
        "{info}/entry_points.txt": "[console_scripts]\nhrgr = tiny:main\n",
    }
    requires = tomllib.loads(Path("pyproject.toml").read_text())["project"]["dependencies"]
    return write_wheel(Path(wheel_directory), "hrgr", "1", files, requires).name


build_editable = build_wheel
