"""Installing the system libraries that Qt needs on Linux."""

from hrgr_core.system_libraries import as_shell_line, install_commands, missing_libraries
from launcher.console import SetupError, say, succeeds

__all__ = ["install_libraries", "missing_libraries"]


def install_libraries(libraries: list[str]) -> None:
    """Installs them where that needs no password, and otherwise raises with the line to run."""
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
