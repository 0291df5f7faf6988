"""The commands of run.py, and the system libraries that they provide first."""

import os
import re
import signal
import subprocess
import sys
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from hrgr_core.system_libraries import (
    VISUAL_CPP_INSTALLER,
    VISUAL_CPP_REMEDY,
    as_shell_line,
    install_commands,
    lacks_visual_cpp,
    missing_libraries,
)
from hrgr_core.torch_builds import CUDA_BUILDS
from launcher.downloads import PYTORCH_INDEX, THIS_COMPUTER, Target
from launcher.environment import SetupError, say, succeeds
from launcher.installing import Checkout, install
from launcher.offline import MANIFEST, OfflineFolder, make_folder

HOME = Path(__file__).resolve().parent.parent
"""The checkout, or the offline folder, that holds run.py."""
_INTERRUPTED = 130
_TORCH_INDEX = "HRGR_TORCH_INDEX"


def main(arguments: list[str]) -> int:
    """Install what is missing, run the command, and return the exit status."""
    try:
        match arguments:
            case ["install", *options]:
                return _install(options)
            case ["offline", *options]:
                return _make_offline_folder(options)
            case ["test", *options]:
                return _test(options)
        source = _source(os.environ.get(_TORCH_INDEX, ""))
        _provide_system_libraries()
        install(source, set())
        return _exec(source.environment.program("hrgr"), *(arguments or ["--sample"]))
    except (SetupError, OSError) as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED


def _install(arguments: list[str]) -> int:
    parser = _parser("install", "Install HRGR, add it to the menu, and check that it works.")
    options = parser.parse_args(arguments)
    source = _source(options.torch_index)
    dictation: list[str | Path] = ["download", options.dictation] if options.dictation else []
    if isinstance(source, OfflineFolder):
        if dictation and not source.speech_model:
            raise SetupError("This folder was made without dictation. Make one with --dictation.")
        dictation = ["use", source.speech_model] if source.speech_model else []
    _provide_system_libraries()
    install(source, {"dictation"} if dictation else set(), again=True)
    hrgr = source.environment.program("hrgr")
    has_speech_model = not dictation or succeeds(hrgr, "dictation", *dictation)
    # An entry that is there may name a workspace, and must go on opening that one.
    is_in_menu = succeeds(hrgr, "desktop", "install", "--if-absent")
    if not succeeds(hrgr, "doctor"):
        return 1
    how = "from the menu of applications" if is_in_menu else "with `python run.py open`"
    say(f"\nHRGR is installed. Start it {how}, and leave {HOME} where it is.")
    if not has_speech_model:
        raise SetupError("Dictation has no speech model yet. Run the same command to try again.")
    return 0


def _make_offline_folder(arguments: list[str]) -> int:
    parser = _parser("offline", "Make a folder that installs HRGR without the internet.")
    parser.add_argument("folder", type=Path, help="the new folder")
    parser.add_argument(
        "--windows", action="store_true", help="make it for 64-bit Windows, and not for this system"
    )
    parser.add_argument(
        "--python",
        type=_python_version,
        default=THIS_COMPUTER.python,
        metavar="VERSION",
        help="the other computer's version of Python (default: %(default)s)",
    )
    builds = [build.name for build in CUDA_BUILDS]
    parser.add_argument(
        "--gpu",
        action="append",
        nargs="?",
        const=builds[0],
        default=[],
        choices=builds,
        help="add a build of torch for NVIDIA cards (default: %(const)s); may be repeated",
    )
    options = parser.parse_args(arguments)
    target = Target("win32" if options.windows else sys.platform, options.python)
    checkout = _checkout(options.torch_index)
    make_folder(checkout, options.folder.resolve(), target, options.gpu, options.dictation)
    return 0


def _test(arguments: list[str]) -> int:
    checkout = _checkout(os.environ.get(_TORCH_INDEX, ""))
    _provide_system_libraries(testing=True)
    install(checkout, {"test"})
    os.chdir(HOME)
    return _exec(checkout.environment.python, "-m", "pytest", *arguments)


def _parser(command: str, description: str) -> ArgumentParser:
    """Return a parser with the options that `install` and `offline` share."""
    parser = ArgumentParser(f"python run.py {command}", description=description)
    parser.add_argument(
        "--dictation",
        nargs="?",
        const="small",
        default="",
        choices=("small", "base", "tiny"),
        help="add dictation, with this speech model (default: %(const)s)",
    )
    parser.add_argument(
        "--torch-index",
        default=os.environ.get(_TORCH_INDEX, ""),
        metavar="URL",
        help=f"where torch's builds are (default: {_TORCH_INDEX}, or else {PYTORCH_INDEX} "
        "unless pip is set to use a mirror)",
    )
    return parser


def _python_version(text: str) -> str:
    if not (version := re.fullmatch(r"(3\.(\d+))(\.\d+)?", text)) or int(version[2]) < 11:
        raise ArgumentTypeError("give 3.11 or a later version, such as 3.13")
    return version[1]


def _source(torch_index: str) -> Checkout | OfflineFolder:
    return OfflineFolder(HOME) if (HOME / MANIFEST).exists() else Checkout(HOME, torch_index)


def _checkout(torch_index: str) -> Checkout:
    if (HOME / MANIFEST).exists():
        raise SetupError("This command needs HRGR's source, and this is an offline folder.")
    return Checkout(HOME, torch_index)


def _provide_system_libraries(*, testing: bool = False) -> None:
    if lacks_visual_cpp():
        install_visual_cpp(HOME / VISUAL_CPP_INSTALLER)
    if sys.platform != "linux":
        return
    if not (missing := missing_libraries(x11=not testing and bool(os.environ.get("DISPLAY")))):
        return
    try:
        install_libraries(missing)
    except SetupError as error:
        if testing or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
            raise
        # No window could open here anyway, and the command line may still be of use.
        say(str(error))


def install_visual_cpp(installer: Path) -> None:
    """Run Microsoft's installer if it is at hand, or else raise with its address."""
    needs = "torch needs Microsoft's Visual C++ runtime, which is missing."
    if installer.exists():
        say(f"{needs} Installing it; Windows will ask for permission.")
        succeeds(installer, "/install", "/passive", "/norestart")
    if lacks_visual_cpp():
        raise SetupError(f"{needs} {VISUAL_CPP_REMEDY} Then run this command again.")


def install_libraries(libraries: list[str]) -> None:
    """Install system libraries if that needs no password, or else raise with the line to run."""
    needs = f"Qt needs system libraries that are missing: {', '.join(libraries)}."
    commands = install_commands(libraries)
    if not commands:
        raise SetupError(f"{needs} Install them with this system's package manager.")
    if commands[0][0] != "sudo" or succeeds("sudo", "-n", "true", quiet=True):
        say(f"{needs} Installing them.")
        # One unreachable repository fails the update, and yet the install may work.
        *_, installed = (succeeds(*command) for command in commands)
        if installed:
            return
    raise SetupError(f"{needs} To install them, run:\n\n    {as_shell_line(commands)}\n")


def _exec(program: Path, *arguments: str) -> int:
    """Replace this process with the program, so that signals reach it. On Windows, wait for it."""
    if not program.exists():
        raise SetupError(f"{program} is missing. Run `python run.py install`.")
    if os.name != "nt":
        os.execv(program, [str(program), *arguments])
    # Ctrl+C reaches both. Raised here, it would kill the program before it had saved.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call([program, *arguments])
