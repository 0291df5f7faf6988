"""Downloading wheels with pip: for this computer or another, and torch in a chosen build."""

import json
import re
import sys
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hrgr_core.torch_builds import CPU_BUILD
from launcher.environment import EMPTY_LIST, Environment, SetupError, succeeds

PYTORCH_INDEX = "https://download.pytorch.org/whl"
_ROUTE_SETTINGS = (
    *("index-url", "extra-index-url", "no-index", "find-links", "constraint"),
    *("proxy", "trusted-host", "cert", "client-cert"),
)
_WINDOWS_MARKERS = {
    "os_name": "nt",
    "platform_system": "Windows",
    "platform_machine": "AMD64",
    "sys_platform": "win32",
}
# A firewall that drops packets would otherwise keep the user waiting for minutes.
_IMPATIENT = ("--retries", "1", "--timeout", "20")


@dataclass(frozen=True)
class Target:
    """The system and the version of Python that wheels are for. By default, this computer's."""

    system: str = sys.platform
    python: str = f"{sys.version_info.major}.{sys.version_info.minor}"

    @property
    def usual_torch_build(self) -> str:
        """Return the build that pip installs by itself. Later CUDA 13s suit the same cards."""
        return "cu130" if self.system == "linux" else CPU_BUILD


THIS_COMPUTER = Target()


class Downloader:
    """Downloads wheels from where the site has told pip to get them."""

    def __init__(
        self, environment: Environment, torch_index: str = "", target: Target = THIS_COMPUTER
    ) -> None:
        """`torch_index` is PyTorch's index or a copy of it, if the user has named one."""
        self._environment = environment
        self._torch_index = torch_index
        self._target = target

    def download(
        self, folder: Path, *arguments: str | Path, variables: Mapping[str, str] = {}
    ) -> bool:
        """Run `pip download` for the target, and return whether it succeeded."""
        command: list[str | Path] = ["download", "--only-binary", ":all:", "--dest", folder]
        command += arguments
        variables = {**self._route, **variables}
        if self._target == THIS_COMPUTER:
            return self._environment.pip(*command, variables=variables)
        python = self._target.python
        markers = {"python_version": python, "python_full_version": f"{python}.0"}
        command += ["--python-version", python]
        if self._target.system != THIS_COMPUTER.system:
            markers |= _WINDOWS_MARKERS
            command += ["--platform", "win_amd64"]
        pip = (Path(__file__).with_name("foreign_pip.py"), json.dumps(markers))
        return succeeds(self._environment.python, "-P", *pip, *command, variables=variables)

    def build(self, folder: Path, *requirements: str | Path) -> bool:
        """Run `pip wheel` on projects that have no wheel, and return whether it succeeded."""
        command = ("wheel", "--no-deps", "--wheel-dir", folder, *requirements)
        return self._environment.pip(*command, variables=self._route)

    def download_torch(self, folder: Path, build: str, requirements: Sequence[str]) -> list[Path]:
        """Download a matching torch and torchvision into an empty folder, and return both.

        Only these two come from PyTorch's index. What they need comes from pip's usual one.
        """
        variables = self._route_to_torch(build)

        def fetch(name: str, *arguments: str) -> Path:
            own = [each for each in requirements if name_of(each) == name]
            if not self.download(folder, "--no-deps", *own, *arguments, variables=variables):
                raise SetupError(f"torch's {build} build could not be downloaded.")
            return next(folder.glob(f"{name}-*.whl"))

        torchvision = fetch("torchvision", *(_IMPATIENT if variables else ()))
        return [fetch("torch", *_torch_required_by(torchvision)), torchvision]

    @cached_property
    def has_mirror(self) -> bool:
        """Return whether the site has told pip to keep to a source of its own."""
        has_no_index = self._route.get("PIP_NO_INDEX", "").lower() in ("1", "true", "yes", "on")
        return has_no_index or "PIP_INDEX_URL" in self._route

    @cached_property
    def _route(self) -> dict[str, str]:
        """Return the site's way to its packages as variables, which every pip command obeys."""
        settings = self._environment.pip_settings()
        return {
            f"PIP_{name.upper().replace('-', '_')}": settings[name]
            for name in _ROUTE_SETTINGS
            if settings.get(name)
        }

    def _route_to_torch(self, build: str) -> dict[str, str]:
        if build == self._target.usual_torch_build:
            return {}
        if self.has_mirror and not self._torch_index:
            raise SetupError(
                f"torch's {build} build is in PyTorch's own index, and pip is set to use this "
                "site's mirror. To allow that index, run the command again with "
                f"`--torch-index {PYTORCH_INDEX}`, or give the address of your site's copy of it."
            )
        return {
            "PIP_INDEX_URL": f"{(self._torch_index or PYTORCH_INDEX).rstrip('/')}/{build}",
            "PIP_NO_INDEX": "no",
            # pip would prefer a later torch of another build, if any other source had one.
            "PIP_EXTRA_INDEX_URL": EMPTY_LIST,
            "PIP_FIND_LINKS": EMPTY_LIST,
        }


def name_of(requirement: str) -> str:
    """Return the name of the project that a requirement asks for."""
    return re.split(r"[^\w.-]", requirement)[0]


def _torch_required_by(wheel: Path) -> list[str]:
    with zipfile.ZipFile(wheel) as packed:
        [name] = (name for name in packed.namelist() if name.endswith(".dist-info/METADATA"))
        required = re.findall(r"^Requires-Dist: *(.*\S)", packed.read(name).decode(), re.MULTILINE)
    return [each for each in required if name_of(each) == "torch"]
