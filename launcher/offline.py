"""The offline folder: a copy of the launcher, with all that it would download.

It holds `run.py` as a checkout does, so the same commands work in both.
"""

import json
import os
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, dataclass
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from hrgr_core.system_libraries import VISUAL_CPP_INSTALLER, VISUAL_CPP_URL
from hrgr_core.torch_builds import CPU_BUILD
from launcher.downloads import THIS_COMPUTER, Downloader, Target
from launcher.environment import EMPTY_LIST, Environment, SetupError, say, succeeds
from launcher.installing import Checkout, install, with_extras

MANIFEST = "offline.json"
_WHEELS = "wheels"
_SPEECH = "speech"
_COPIED = (
    *("run.py", "launcher", "README.md", "CHANGELOG.md", "docs"),
    *("hrgr_core/__init__.py", "hrgr_core/system_libraries.py", "hrgr_core/torch_builds.py"),
)
_WITHOUT_WHEELS = ("jieba",)
"""Libraries that are published only as source. They are pure Python, so they build anywhere."""
_SYSTEMS = {"win32": "Windows", "darwin": "macOS", "linux": "Linux"}
_INSTRUCTIONS = """\
This folder installs HRGR on {system}, without the internet.

1. Install Python {python} (64-bit), if the computer does not have it. No other version will do.
2. Copy this folder to the computer, to the place where it is to stay.
3. {last_step}

There is more in docs/administrator/installing.md.
"""


@dataclass(frozen=True)
class Manifest:
    """What an offline folder holds. Its paths are relative to the folder."""

    system: str
    python: str
    hrgr: str
    extras: list[str]
    torch_requirements: list[str]
    torch_wheels: dict[str, list[str]]
    """The wheels of torch and torchvision, by their build."""
    sizes: dict[str, int]
    """Each downloaded file's size in bytes, which shows a copy that was cut short."""


class OfflineFolder:
    """Installs HRGR from an offline folder, and asks no index, whatever pip is set to use."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.definition = folder / MANIFEST
        self.speech_model = next(folder.glob(f"{_SPEECH}/whisper-*"), None)
        try:
            self._manifest = Manifest(**json.loads(self.definition.read_bytes()))
        except (ValueError, TypeError):
            raise SetupError(f"{self.definition} is damaged. Copy the folder again.") from None
        only_here = {
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_INDEX": "yes",
            "PIP_FIND_LINKS": (folder / _WHEELS).as_uri(),
            "PIP_CONSTRAINT": EMPTY_LIST,
        }
        self.environment = Environment(folder, only_here)

    def check(self) -> None:
        """Raise SetupError unless the folder is whole, and is for this computer."""
        made_for = Target(self._manifest.system, self._manifest.python)
        if made_for != THIS_COMPUTER:
            raise SetupError(
                f"This folder is for {_describe(made_for)}, and it was started with "
                f"{_describe(THIS_COMPUTER)}. Start it with the right one, or make another folder."
            )
        for name, size in self._manifest.sizes.items():
            file = self._folder / name
            if not file.is_file() or file.stat().st_size != size:
                raise SetupError(f"{file} is missing or incomplete. Copy the folder again.")

    def torch_requirements(self) -> list[str]:
        return self._manifest.torch_requirements

    def torch_wheels(self, build: str) -> AbstractContextManager[list[Path]]:
        if build not in self._manifest.torch_wheels:
            raise SetupError(
                f"This folder lacks torch's {build} build. Make one with --gpu {build}."
            )
        return nullcontext([self._folder / name for name in self._manifest.torch_wheels[build]])

    def install_hrgr(self, extras: set[str]) -> bool:
        wheel = self._folder / self._manifest.hrgr
        # pip would keep an earlier HRGR that has the same version number.
        is_replaced = self.environment.pip("install", "--force-reinstall", "--no-deps", wheel)
        return is_replaced and self.environment.pip(
            "install", with_extras(wheel, set(self._manifest.extras))
        )


def make_folder(
    checkout: Checkout, folder: Path, target: Target, gpu_builds: Sequence[str], speech_model: str
) -> None:
    """Make an offline folder, with dictation if a speech model is named. A failure leaves none."""
    if not folder.parent.is_dir():
        raise SetupError(f"There is no folder {folder.parent}.")
    if folder.exists():
        raise SetupError(f"{folder} already exists. Name a new folder.")
    checkout.environment.create()
    downloader = Downloader(checkout.environment, checkout.torch_index, target)
    extras = {"dictation"} if speech_model else set()
    folder.mkdir()
    try:
        torch_wheels = _add_wheels(checkout, downloader, folder, target, gpu_builds, extras)
        if speech_model:
            _add_speech_model(checkout, folder, speech_model)
        manifest = Manifest(
            target.system,
            target.python,
            f"{_WHEELS}/{_hrgr_wheel(folder / _WHEELS).name}",
            sorted(extras),
            checkout.torch_requirements(),
            torch_wheels,
            _sizes(folder),
        )
        _add_launcher(checkout.folder, folder, target)
        (folder / MANIFEST).write_text(json.dumps(asdict(manifest), indent=1), "ascii")
        lack = _add_visual_cpp(folder, downloader) if target.system == "win32" else ""
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    gigabytes = sum(manifest.sizes.values()) / 1e9
    say(f"\n{folder} ({gigabytes:.1f} GB) installs HRGR with {_describe(target)}.")
    say(f"Its INSTALL.txt says how. {lack}")


def _add_wheels(
    checkout: Checkout,
    downloader: Downloader,
    folder: Path,
    target: Target,
    gpu_builds: Sequence[str],
    extras: set[str],
) -> dict[str, list[str]]:
    """Add HRGR's wheel and every library, and return the wheels of each build of torch."""
    torch_wheels = {}
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        built = Path(scratch, "built")
        if not downloader.build(built, checkout.folder, *checkout.requirements(*_WITHOUT_WHEELS)):
            raise SetupError("HRGR's wheel could not be built; pip shows the cause above.")
        # Unless pip really goes by the target's markers, it skips HRGR, and `_hrgr_wheel` fails.
        marker = f'sys_platform == "{target.system}" and python_version == "{target.python}"'
        hrgr = f"{with_extras('hrgr', extras)} @ {_hrgr_wheel(built).as_uri()} ; {marker}"
        for build in dict.fromkeys([*gpu_builds, CPU_BUILD]):
            pair = _download_torch(checkout, downloader, Path(scratch, build), build, target)
            if not downloader.download(folder / _WHEELS, "--find-links", built, hrgr, *pair):
                raise SetupError(
                    f"The libraries for {_describe(target)} could not be downloaded; "
                    "pip shows the cause above."
                )
            torch_wheels[build] = [f"{_WHEELS}/{wheel.name}" for wheel in pair]
    return torch_wheels


def _download_torch(
    checkout: Checkout, downloader: Downloader, scratch: Path, build: str, target: Target
) -> list[Path]:
    """Download a build of torch. For the CPU, pip's usual build will do instead."""
    requirements = checkout.torch_requirements()
    try:
        return downloader.download_torch(scratch, build, requirements)
    except SetupError as error:
        if build != CPU_BUILD or target.usual_torch_build == CPU_BUILD:
            raise
        say(f"{error} Going on with pip's usual build, which needs no GPU but is larger.")
    return downloader.download_torch(scratch / "usual", target.usual_torch_build, requirements)


def _hrgr_wheel(folder: Path) -> Path:
    if (wheel := next(folder.glob("hrgr-*.whl"), None)) is None:
        raise SetupError("This pip cannot download for another computer. Make the folder on one.")
    return wheel


def _add_speech_model(checkout: Checkout, folder: Path, name: str) -> None:
    install(checkout, set())  # HRGR itself knows the model's address and checksum.
    hrgr = checkout.environment.program("hrgr")
    if not succeeds(hrgr, "dictation", "download", name, "--to", folder / _SPEECH):
        raise SetupError("The speech model could not be downloaded; the cause is shown above.")


def _sizes(folder: Path) -> dict[str, int]:
    files = (
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file() and not file.name.startswith(".")
    )
    return {file.relative_to(folder).as_posix(): file.stat().st_size for file in files}


def _add_launcher(project: Path, folder: Path, target: Target) -> None:
    for name in _COPIED:
        (folder / name).parent.mkdir(exist_ok=True)
        if (project / name).is_dir():
            shutil.copytree(project / name, folder / name, ignore=shutil.ignore_patterns("*.pyc"))
        else:
            shutil.copyfile(project / name, folder / name)
    last_step = f"In a terminal in that folder, run: python{target.python} run.py install"
    if target.system == "win32":
        last_step = "Double-click install.bat."
        script = (project / "install.bat").read_bytes()
        chosen = script.replace(b"py -3 ", f"py -{target.python} ".encode())
        (folder / "install.bat").write_bytes(chosen)
    system = _SYSTEMS.get(target.system, target.system)
    text = _INSTRUCTIONS.format(system=system, python=target.python, last_step=last_step)
    (folder / "INSTALL.txt").write_text(text, "ascii")


def _add_visual_cpp(folder: Path, downloader: Downloader) -> str:
    """Add Microsoft's installer of its runtime, or else return how to add it by hand."""
    if not downloader.has_mirror:  # A site that has one does not want downloads from elsewhere.
        try:
            with urlopen(VISUAL_CPP_URL, timeout=60) as response:
                installer = response.read()
            if installer.startswith(b"MZ"):  # A proxy may answer with a page of its own.
                (folder / VISUAL_CPP_INSTALLER).write_bytes(installer)
                return ""
        except (OSError, HTTPException) as error:
            say(f"{VISUAL_CPP_URL} could not be downloaded ({error}).")
    return (
        "One file is still missing, for computers that lack Microsoft's Visual C++ runtime. "
        f"Download {VISUAL_CPP_URL} and put it in the folder."
    )


def _describe(target: Target) -> str:
    return f"Python {target.python} on {_SYSTEMS.get(target.system, target.system)}"
