"""Installing HRGR in its environment, with the build of torch that suits this computer."""

import hashlib
import os
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Protocol

from hrgr_core.torch_builds import (
    CPU_BUILD,
    Gpu,
    best_gpu,
    build_for,
    can_use,
    why_no_build_suits,
)
from launcher.downloads import Downloader, name_of
from launcher.environment import Environment, SetupError, say

_EXTRAS = {"dictation", "test"}


class Source(Protocol):
    """Where HRGR and its libraries come from."""

    environment: Environment
    definition: Path
    """A file that changes whenever HRGR must be installed again."""

    def check(self) -> None:
        """Raise SetupError if nothing can be installed from here."""

    def torch_requirements(self) -> list[str]:
        """Return what HRGR requires of torch and torchvision."""

    def torch_wheels(self, build: str) -> AbstractContextManager[list[Path]]:
        """Provide the wheels of torch and torchvision in a build, or raise SetupError."""

    def install_hrgr(self, extras: set[str]) -> bool:
        """Install HRGR and each library that is missing, and return whether that succeeded."""


class Checkout:
    """The project's own folder, whose libraries are downloaded."""

    def __init__(self, folder: Path, torch_index: str = "") -> None:
        self.folder = folder
        self.environment = Environment(folder)
        self.definition = folder / "pyproject.toml"
        self.torch_index = torch_index

    def check(self) -> None:
        pass

    def requirements(self, *names: str) -> list[str]:
        """Return what HRGR requires of these libraries."""
        project = tomllib.loads(self.definition.read_text("utf-8"))["project"]
        return [each for each in project["dependencies"] if name_of(each) in names]

    def torch_requirements(self) -> list[str]:
        return self.requirements("torch", "torchvision")

    @contextmanager
    def torch_wheels(self, build: str) -> Iterator[list[Path]]:
        downloader = Downloader(self.environment, self.torch_index)
        with tempfile.TemporaryDirectory(dir=self.environment.folder) as scratch:
            yield downloader.download_torch(Path(scratch), build, self.torch_requirements())

    def install_hrgr(self, extras: set[str]) -> bool:
        project = with_extras(self.folder, extras)
        is_installed = self.environment.pip("install", "--editable", project)
        self._keep_paths_in_ascii()
        return is_installed

    def _keep_paths_in_ascii(self) -> None:
        """Make the editable install's paths relative, if the folder's name is not ASCII.

        They are written in UTF-8, but Python before 3.12.4 reads them in the system's code page.
        """
        packages = "Lib/site-packages" if os.name == "nt" else "lib/*/site-packages"
        for file in self.environment.folder.glob(f"{packages}/*hrgr.pth"):
            if not (paths := file.read_text("utf-8")).isascii():
                relative = (os.path.relpath(path, file.parent) for path in paths.splitlines())
                file.write_text("\n".join(relative), "utf-8")


def with_extras(project: str | Path, extras: set[str]) -> str:
    """Return a project with its extras, as pip takes them."""
    return f"{project}[{','.join(sorted(extras))}]" if extras else str(project)


def install(source: Source, extras: set[str], *, again: bool = False) -> None:
    """Install HRGR with these extras and its earlier ones, unless that has already been done."""
    environment = source.environment
    record = environment.folder / "installed.txt"
    recorded = record.read_text("ascii", "replace").split() if record.exists() else []
    # An installation points at its own folder, so moving that needs a new one.
    fingerprint = hashlib.sha256(os.fsencode(source.definition) + source.definition.read_bytes())
    wanted = [fingerprint.hexdigest(), *sorted(extras | _EXTRAS.intersection(recorded))]
    if recorded == wanted and not again and environment.exists():
        return
    source.check()
    environment.create()
    # The record is absent while pip runs, so an install that is cut short is done again.
    record.unlink(missing_ok=True)
    say("Installing HRGR and its libraries. The first time, this takes some minutes.")
    gpu = best_gpu()
    obstacle = _install_torch(source, gpu)
    is_installed = source.install_hrgr(set(wanted[1:]))
    if gpu and not can_use(_cuda_of_torch(environment) or "", gpu):
        say(f"\nTraining will use the CPU, and not the {gpu.name}. {obstacle}\n")
    if is_installed:
        record.write_text("\n".join(wanted), "ascii")
        return
    if recorded and environment.has("hrgr"):
        record.write_text("\n".join(recorded), "ascii", "replace")  # It can still start.
    raise SetupError(
        "The installation did not finish; pip shows the cause above. "
        "Run the same command to try again."
    )


def _install_torch(source: Source, gpu: Gpu | None) -> str:
    """Install the build that suits the GPU, or else keep the present one, or else the CPU's.

    Return why the GPU cannot be used, in case it cannot. If no build could be installed here,
    pip takes its usual one along with HRGR.
    """
    environment = source.environment
    cuda = _cuda_of_torch(environment)
    is_current = cuda is not None and environment.has(*source.torch_requirements())
    obstacle = ""
    if gpu and not (is_current and can_use(cuda or "", gpu)):
        if build := build_for(gpu):
            say(f"The {gpu.name} needs torch's {build} build, which takes several GB.")
            if not (obstacle := _try_build(source, build)):
                return f"What pip was given is not torch's {build} build."
        else:
            obstacle = why_no_build_suits(gpu)
    is_kept = is_current and (not obstacle or _cuda_of_torch(environment) is not None)
    if not is_kept and (failure := _try_build(source, CPU_BUILD)):
        say(f"{failure} Going on with pip's usual build, which needs no GPU but may be larger.")
    return obstacle


def _try_build(source: Source, build: str) -> str:
    """Install a build of torch, and return why that failed, or "" if it did not."""
    environment = source.environment
    try:
        with source.torch_wheels(build) as wheels:
            # NVIDIA's libraries for CUDA 12 and 13 overwrite each other, so none may be kept.
            if not environment.pip("install", "--force-reinstall", *wheels):
                return f"torch's {build} build could not be installed; pip shows the cause above."
    except SetupError as error:
        return str(error)
    if _cuda_of_torch(environment) is None:
        environment.pip("uninstall", "--yes", "torch", "torchvision")
        return f"torch's {build} build does not start on this computer."
    return ""


def _cuda_of_torch(environment: Environment) -> str | None:
    """Return the installed torch's version of CUDA, "" for none, or None if it does not start."""
    code = "import torch, torchvision; print(torch.version.cuda or '')"
    return environment.output_of("-P", "-c", code)
