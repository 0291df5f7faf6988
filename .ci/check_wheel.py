"""Installs the wheel, and then the git URL, outside the checkout, and uses each as a user would.

The wheel is built from the sdist, and the git URL gives the last commit. Each new environment
borrows this one's libraries, but only those that HRGR declares.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path, PurePosixPath

from packaging.requirements import Requirement

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parent
PATIENCE_SECONDS = 300


def build_wheel(folder: Path) -> Path:
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, PROJECT]
    subprocess.run(build, check=True)
    return next(folder.glob("*.whl"))


def check_contents(wheel: Path) -> None:
    """It holds each tracked file of the packages, and nothing else."""
    settings = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))
    tracked = set()
    for package in settings["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]:
        names = subprocess.check_output(["git", "ls-files", "-z"], cwd=PROJECT / package).decode()
        tracked |= {f"{PurePosixPath(package).name}/{name}" for name in names.split("\0") if name}
    with zipfile.ZipFile(wheel) as packed:
        built = {name for name in packed.namelist() if ".dist-info/" not in name}
    faults = [f"Missing from the wheel: {name}" for name in sorted(tracked - built)]
    faults += [f"In the wheel, but not in git: {name}" for name in sorted(built - tracked)]
    if faults:
        sys.exit("\n".join(faults))
    print(f"The wheel holds all {len(built)} files of the packages.")


def install(source: str | Path, environment: Path) -> None:
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    pip = [sys.executable, "-m", "pip", "--python", environment, "--quiet"]
    subprocess.run([*pip, "install", "--no-deps", "--no-compile", source], check=True)
    packages = next(environment.glob("lib/*/site-packages"))
    [own] = metadata.distributions(path=[str(packages)])
    libraries = required_by(own.requires or (), set())
    for name in {name for name, _ in libraries}:
        library = metadata.distribution(name)
        for top in {file.parts[0] for file in library.files or ()} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(str(library.locate_file(top)))


def required_by(
    requirements: Iterable[str], found: set[tuple[str, str]], extra: str = ""
) -> set[tuple[str, str]]:
    """Each library with each of its extras, down to the libraries that need no other."""
    for each in map(Requirement, requirements):
        if each.marker is None or each.marker.evaluate({"extra": extra}):
            for wanted in ("", *each.extras):
                if (each.name, wanted) not in found:
                    found.add((each.name, wanted))
                    required_by(metadata.requires(each.name) or (), found, wanted)
    return found


def use(name: str, environment: Path, home: Path, *, in_window: bool = True) -> None:
    """It drafts the sample, and reaches neither the network nor the checkout."""
    home.mkdir()
    packages = next(environment.glob("lib/*/site-packages"))
    trespasses = home.with_name("trespasses.txt")
    shutil.copy(HERE / "watch_installed.py", packages)
    (packages / "watch_installed.pth").write_text("import watch_installed\n", encoding="utf-8")
    variables = {
        "HOME": str(home),
        "PATH": os.defpath,
        "LANG": "C.UTF-8",
        "QT_QPA_PLATFORM": "offscreen",
        "OMP_NUM_THREADS": "1",
        "WATCH_LOG": str(trespasses),
        "WATCH_FORBIDDEN": os.pathsep.join([str(PROJECT), str(PROJECT.parent / "shared")]),
    }

    def run(program: str, *arguments: str | Path) -> bytes:
        command = [environment / "bin" / program, *arguments]
        return subprocess.check_output(command, cwd=home, env=variables, timeout=PATIENCE_SECONDS)

    draft = json.loads(run("hrgr", "draft", "--sample", "--json"))["findings"]
    if not draft:
        sys.exit(f"{name} gave no draft for the sample.")
    if in_window:
        run("python", shutil.copy(HERE / "see_draft.py", home), draft)
    if trespasses.exists():
        sys.exit(trespasses.read_text(encoding="utf-8"))
    print(f"{name} drafts the sample{' in its window too' if in_window else ''}: {draft}")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "my 100% 安装")
        wheel = build_wheel(Path(scratch))
        check_contents(wheel)
        install(wheel, folder / "wheel")
        use("The wheel", folder / "wheel", folder / "home")
        install(f"git+{PROJECT.as_uri()}", folder / "git")
        use("The git URL", folder / "git", folder / "other home", in_window=False)


if __name__ == "__main__":
    main()
