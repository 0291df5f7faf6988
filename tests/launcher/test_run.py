import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hrgr_core.system_libraries import missing_libraries
from launcher import main
from launcher.main import SetupError

ROOT = Path(__file__).resolve().parents[2]
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "tiny_backend"\nbackend-path = ["."]\n'


@pytest.fixture
def project(tmp_path):
    if sys.platform == "linux" and missing_libraries(x11=False):
        pytest.skip("the launcher would install Qt's system libraries")
    folder = tmp_path / "my 项目"
    shutil.copytree(ROOT / "launcher", folder / "launcher")
    (folder / "hrgr_core").mkdir()
    for name in ("run.py", "hrgr_core/__init__.py", "hrgr_core/system_libraries.py"):
        shutil.copy(ROOT / name, folder / name)
    shutil.copy(ROOT / "tests" / "support" / "tiny_backend.py", folder)
    (folder / "pyproject.toml").write_text(PYPROJECT)
    return folder


def launch(project, *arguments):
    """The finished process, and how often the project has been installed."""
    variables = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    result = subprocess.run(
        [sys.executable, project / "run.py", *arguments],
        cwd=project.parent,
        env=variables | {"PIP_NO_INDEX": "1", "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    log = project / "builds.log"
    return result, len(log.read_text().split()) if log.exists() else 0


def test_it_installs_only_when_needed_and_hands_over(project):
    def check(arguments, output, installs):
        result, builds = launch(project, *arguments)
        assert (result.returncode, result.stdout, builds) == (3, f"{output}\n", installs)

    check([], "hrgr --sample", installs=1)
    check(["list", "--json"], "hrgr list --json", installs=1)

    (project / "broken").touch()
    result, _ = launch(project, "test")
    assert result.returncode == 1
    assert result.stderr.endswith("Run the same command to try again.\n")
    (project / "broken").unlink()
    check([], "hrgr --sample", installs=2)

    check(["test", "-k", "sign"], "pytest -k sign", installs=3)
    check([], "hrgr --sample", installs=3)
    check(["test"], "pytest", installs=3)

    (project / "pyproject.toml").write_text(PYPROJECT + "# changed\n")
    check([], "hrgr --sample", installs=4)

    project = project.rename(project.with_name("moved"))
    check([], "hrgr --sample", installs=5)


def test_an_old_python_is_told_so(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", (3, 10, 12))
        with pytest.raises(SystemExit, match=r"needs Python 3\.11 or newer"):
            runpy.run_path(str(ROOT / "run.py"))


def test_a_python_without_venv_is_told_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    with pytest.raises(SetupError, match=r"apt-get install python3\.\d+-venv"):
        main.Environment(tmp_path).prepare(set())
    assert not (tmp_path / ".venv").exists()
