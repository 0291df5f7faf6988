"""Makes an offline folder, and installs and uses it with the network off. It needs Linux.

It takes about 15 GB of the temporary folder, since the folder gets pip's usual torch. To try the
much smaller build in PyTorch's own index, name that index in HRGR_TORCH_INDEX.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from check_wheel import PROJECT, use

WITHOUT_NETWORK = ("unshare", "--map-root-user", "--net")
RECORDING = PROJECT / "tests" / "support" / "recordings" / "effusion.ogg"


def make(folder: Path) -> None:
    variables = {"HRGR_TORCH_INDEX": folder.with_name("no index").as_uri(), **os.environ}
    command = [sys.executable, PROJECT / "run.py", "offline", folder, "--dictation", "tiny"]
    subprocess.run(command, env=variables, check=True)


def install_and_dictate(folder: Path, home: Path) -> None:
    """A new account has no cache that pip could fall back on."""
    home.mkdir()
    variables = {"HOME": str(home), "PATH": os.defpath, "LANG": "C.UTF-8", "OMP_NUM_THREADS": "1"}
    variables["PIP_COMPILE"] = "no"  # It takes minutes, and most of it is never imported.

    def run(*arguments: str | Path) -> str:
        command = [*WITHOUT_NETWORK, sys.executable, folder / "run.py", *arguments]
        return subprocess.check_output(command, cwd=home, env=variables, text=True)

    run("install")
    if not (home / ".local/share/applications/hrgr.desktop").exists():
        sys.exit("The offline folder made no entry in the menu.")
    if "effusion" not in (heard := run("transcribe", RECORDING)):
        sys.exit(f"The offline folder's speech model heard: {heard}")
    if not (draft := run("draft", "--sample")).strip():
        sys.exit("The offline folder gave no draft for the sample.")
    print(f"With the network off, it installs, hears {heard.strip()!r}, and drafts:\n{draft}")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        make(made := Path(scratch, "stick"))
        folder = made.rename(made.with_name("my 100% 阅片室"))
        install_and_dictate(folder, Path(scratch, "home"))
        use("The offline folder", folder / ".venv", Path(scratch, "other home"))


if __name__ == "__main__":
    main()
