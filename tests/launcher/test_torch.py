"""Which torch the launcher installs, and where it gets it."""

import sys

import pytest

from launcher.downloads import Downloader
from launcher.environment import Environment, SetupError
from launcher.installing import Checkout, install
from tests.support.nvidia import GTX_1080, OLD_DRIVER, fit_cards

REQUIRED = ["torch>=2.11,<3", "torchvision>=0.26"]


class TorchAlone(Checkout):
    def install_hrgr(self, extras):
        return True


def test_a_computer_gains_a_gpu_and_has_a_working_torch_throughout(
    project, indexes, tmp_path, monkeypatch, capfd
):
    def installed(*cards, index="whl"):
        """Install again, and return torch's version of CUDA and what the user was told."""
        fit_cards(tmp_path, monkeypatch, *cards)
        indexes.asked.clear()
        checkout = TorchAlone(project, f"{indexes.url}/{index}")
        install(checkout, set(), again=True)
        cuda = checkout.environment.output_of("-c", "import torch; print(torch.version.cuda)")
        return cuda, capfd.readouterr().err

    assert installed()[0] == "None"

    cuda, told = installed(OLD_DRIVER)
    assert (cuda, indexes.asked) == ("None", [])
    assert "not the Quadro P620. Its driver, 470, is too old" in told

    cuda, told = installed(GTX_1080, index="unreachable")
    assert cuda == "None"
    assert "GTX 1080. torch's cu126 build could not be downloaded" in told

    indexes.publish_torch(indexes.folder / "faulty/cu126", "2.14.1+cu126", "12.6", starts=False)
    indexes.publish_torch(indexes.folder / "faulty/cpu", "2.14.1+cpu", None)
    cuda, told = installed(GTX_1080, index="faulty")
    assert cuda == "None"
    assert "GTX 1080. torch's cu126 build does not start" in told

    cuda, told = installed(GTX_1080)
    assert (cuda, "Training will use the CPU" in told) == ("12.6", False)

    assert (installed()[0], indexes.asked) == ("12.6", [])  # The driver may be off for a day.


@pytest.fixture
def own_pip(tmp_path):
    """The tests' own Python stands in for the environment, where nothing is to be installed."""
    environment = Environment(tmp_path)
    environment.python = sys.executable
    return environment


def test_pytorchs_index_is_not_outbid_by_a_later_torch(own_pip, indexes, tmp_path, monkeypatch):
    monkeypatch.delenv("PIP_INDEX_URL")
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"{indexes.url}/mirror")
    monkeypatch.setenv("PIP_FIND_LINKS", f"{indexes.url}/mirror/torchvision/")
    wheels = Downloader(own_pip).download_torch(tmp_path / "got", "cu126", REQUIRED)
    assert [wheel.name.split("-")[1] for wheel in wheels] == ["2.14.1+cu126", "0.29.1+cu126"]


@pytest.mark.parametrize("setting", ["[install]\nindex-url = {}/mirror", "[global]\nno-index = on"])
def test_a_site_with_a_mirror_is_not_bypassed(own_pip, indexes, tmp_path, monkeypatch, setting):
    (tmp_path / "pip.ini").write_text(setting.format(indexes.url))
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.ini"))
    monkeypatch.delenv("PIP_INDEX_URL")
    with pytest.raises(SetupError, match=r"site's mirror.*--torch-index"):
        Downloader(own_pip).download_torch(tmp_path / "got", "cu126", REQUIRED)
    assert indexes.asked == []
