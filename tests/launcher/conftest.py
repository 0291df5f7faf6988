"""A stand-in project, and stand-ins on loopback for a site's mirror and for PyTorch's index."""

import os
import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from types import SimpleNamespace

import pytest

from hrgr_core.system_libraries import missing_libraries
from launcher import downloads, offline
from tests.support.nvidia import fit_cards
from tests.support.tiny_backend import write_wheel

ROOT = Path(__file__).resolve().parents[2]
PYPROJECT = """\
[build-system]
requires = []
build-backend = "tiny_backend"
backend-path = ["."]

[project]
name = "hrgr"
version = "1"
dependencies = ["torch>=2.11,<3", "torchvision>=0.26", "for_windows; os_name == 'nt'"]
"""
BUILDS = {"cpu": None, "cu126": "12.6", "cu130": "13.0"}


def publish_torch(index, version, cuda, *, starts=True):
    code = f"import types\nversion = types.SimpleNamespace(cuda={cuda!r})\nassert {starts}\n"
    requires = ["for_linux; sys_platform == 'linux'"]
    write_wheel(index / "torch", "torch", version, {"torch.py": code}, requires)
    own = version.replace("2.14", "0.29").replace("2.16", "0.31")
    files, requires = {"torchvision.py": ""}, [f"torch (=={version.partition('+')[0]})"]
    write_wheel(index / "torchvision", "torchvision", own, files, requires)


@pytest.fixture
def indexes(tmp_path, monkeypatch):
    """pip is set to use the mirror. As on PyPI, its torch is for CUDA on Linux alone."""
    folder, asked = tmp_path / "served", []
    mirror = folder / "mirror"
    publish_torch(mirror, "2.16.0", "13.2" if sys.platform == "linux" else None)
    write_wheel(mirror / "for-windows", "for_windows", "1", {}, tag="py3-none-win_amd64")
    write_wheel(mirror / "for-linux", "for_linux", "1", {})
    for build, cuda in BUILDS.items():
        publish_torch(folder / "whl" / build, f"2.14.1+{build}", cuda)
        # This one has no torchvision yet.
        write_wheel(folder / "whl" / build / "torch", "torch", f"2.15.0+{build}", {})

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        for name in [name for name in os.environ if name.startswith("PIP_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
        monkeypatch.setenv("PIP_INDEX_URL", f"{url}/mirror")
        monkeypatch.setenv("HRGR_TORCH_INDEX", f"{url}/whl")
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr(downloads, "PYTORCH_INDEX", f"{url}/whl")
        monkeypatch.setattr(offline, "VISUAL_CPP_URL", f"{url}/vc_redist.x64.exe")
        (thread := Thread(target=server.serve_forever, args=(0.01,))).start()
        yield SimpleNamespace(url=url, folder=folder, asked=asked, publish_torch=publish_torch)
        server.shutdown()
        thread.join()


@pytest.fixture
def project(tmp_path, monkeypatch, indexes):
    if sys.platform == "linux" and missing_libraries(x11=False):
        pytest.skip("the launcher would install Qt's system libraries")
    fit_cards(tmp_path, monkeypatch)
    folder = tmp_path / "my 项目"
    shutil.copytree(ROOT / "launcher", folder / "launcher")
    for name in ("hrgr_core", "docs"):
        (folder / name).mkdir()
    for name in (*offline._COPIED, "install.bat"):
        if (ROOT / name).is_file():
            shutil.copy(ROOT / name, folder / name)
    shutil.copy(ROOT / "tests" / "support" / "tiny_backend.py", folder)
    (folder / "pyproject.toml").write_text(PYPROJECT)
    return folder


@pytest.fixture
def launch(monkeypatch):
    """Runs a folder's run.py, and returns the finished process."""
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("PYTHONUTF8", "1")

    def launch(folder, *arguments):
        command = [sys.executable, folder / "run.py", *arguments]
        return subprocess.run(command, cwd=folder.parent, capture_output=True, encoding="utf-8")

    return launch
