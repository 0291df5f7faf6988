"""Builds the wheel, and checks that it holds each tracked file of the packages and nothing else."""

import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path, PurePosixPath

PROJECT = Path(__file__).resolve().parent.parent


def tracked_files() -> set[str]:
    """Named as the wheel should name them: app/hrgr_app/x.py is hrgr_app/x.py."""
    settings = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))
    files = set()
    for package in settings["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]:
        names = subprocess.check_output(["git", "ls-files", "-z"], cwd=PROJECT / package).decode()
        files |= {f"{PurePosixPath(package).name}/{name}" for name in names.split("\0") if name}
    return files


def wheel_files() -> set[str]:
    with tempfile.TemporaryDirectory() as folder:
        build = ["wheel", "--quiet", "--no-deps", "--wheel-dir", folder, str(PROJECT)]
        subprocess.check_call([sys.executable, "-m", "pip", *build])
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            return {name for name in wheel.namelist() if ".dist-info/" not in name}


def main() -> None:
    tracked, built = tracked_files(), wheel_files()
    faults = [f"Missing from the wheel: {name}" for name in sorted(tracked - built)]
    faults += [f"In the wheel, but not in git: {name}" for name in sorted(built - tracked)]
    if faults:
        sys.exit("\n".join(faults))
    print(f"The wheel holds all {len(built)} files of the packages.")


if __name__ == "__main__":
    main()
