import runpy
import sys
from pathlib import Path

import pytest

from launcher import main
from launcher.environment import Environment, SetupError

ROOT = Path(__file__).resolve().parents[2]


def test_it_installs_only_when_needed_and_hands_over(project, launch):
    def check(arguments, output, installs):
        result = launch(project, *arguments)
        builds = len((project / "builds.log").read_text().split())
        assert (result.returncode, result.stdout, builds) == (3, f"{output}\n", installs)

    check([], "hrgr --sample", installs=1)
    check(["list", "--json"], "hrgr list --json", installs=1)
    # Windows would read the folder's Chinese name in another encoding.
    assert next(project.glob(".venv/**/_hrgr.pth")).read_bytes().isascii()
    paths = Environment(project).output_of("-c", "import sys; print(*sys.path)")
    assert str(project / "docs") in paths

    (project / "broken").touch()
    result = launch(project, "test")
    assert result.returncode == 1
    assert result.stderr.endswith("Run the same command to try again.\n")
    check([], "hrgr --sample", installs=1)
    (project / "broken").unlink()

    check(["test", "-k", "sign"], "pytest -k sign", installs=2)
    check([], "hrgr --sample", installs=2)

    with (project / "pyproject.toml").open("a") as settings:
        settings.write("# changed\n")
    check([], "hrgr --sample", installs=3)
    check(["test"], "pytest", installs=3)

    project = project.rename(project.with_name("moved"))
    check([], "hrgr --sample", installs=4)


@pytest.mark.parametrize(
    ("name", "value", "needs"),
    [("version_info", (3, 10, 12), r"Python 3\.11 or newer"), ("maxsize", 2**31 - 1, "a 64-bit")],
)
def test_the_wrong_python_is_told_so(monkeypatch, name, value, needs):
    with monkeypatch.context() as patch:
        patch.setattr(sys, name, value)
        with pytest.raises(SystemExit, match=f"needs {needs}"):
            runpy.run_path(str(ROOT / "run.py"))


def test_a_python_without_venv_is_told_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    with pytest.raises(SetupError, match=r"apt-get install python3\.\d+-venv"):
        Environment(tmp_path).create()
    assert not (tmp_path / ".venv").exists()


def test_the_visual_cpp_runtime_is_installed_if_it_is_at_hand(tmp_path, monkeypatch):
    installer, started = tmp_path / "vc_redist.x64.exe", []
    monkeypatch.setattr(main, "succeeds", lambda program, *_: started.append(program))
    monkeypatch.setattr(main, "lacks_visual_cpp", lambda: not started)
    with pytest.raises(SetupError, match=r"from https://\S+/vc_redist.x64.exe"):
        main.install_visual_cpp(installer)
    installer.touch()
    main.install_visual_cpp(installer)
    assert started == [installer]
