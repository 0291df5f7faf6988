import pytest

from hrgr_core.torch_builds import Gpu, best_gpu, build_for, can_use, why_no_build_suits
from tests.support.nvidia import GTX_1080, OLD_DRIVER, RTX_4070, Card, fit_cards


@pytest.mark.parametrize(
    ("driver", "capability", "build"),
    [
        (580, (7, 5), "cu130"),
        (615, (12, 0), "cu130"),
        (615, (), "cu130"),
        (579, (8, 9), "cu126"),
        (525, (9, 0), "cu126"),
        (580, (7, 0), "cu126"),
        (580, (5, 0), "cu126"),
        (570, (12, 0), "cu128"),
        (575, (10, 0), "cu128"),
        (522, (8, 6), None),
        (580, (3, 7), None),
    ],
)
def test_the_build_goes_by_the_driver_and_the_card(driver, capability, build):
    assert build_for(Gpu("A card", driver, capability)) == build


@pytest.mark.parametrize(
    ("cuda", "usable"),
    [("", []), ("11.8", []), ("12.6", [6, 8]), ("12.9", [8, 12]), ("13.2", [8, 12])],
)
def test_an_installed_torch_is_judged_by_its_cuda(cuda, usable):
    assert [each for each in (6, 8, 12) if can_use(cuda, Gpu("", 580, (each, 0)))] == usable


def test_it_is_told_whether_the_card_or_the_driver_is_too_old():
    assert "card is too old" in why_no_build_suits(Gpu("Tesla K80", 470, (3, 7)))
    assert "Update it to 525" in why_no_build_suits(Gpu("Quadro P620", 470, ()))


@pytest.mark.parametrize(
    ("cards", "best"),
    [
        ([], None),
        ([GTX_1080, RTX_4070], Gpu(RTX_4070.name, 581, (8, 9))),
        ([OLD_DRIVER], Gpu(OLD_DRIVER.name, 470, ())),
        ([Card("GRID A16, 2Q", "550.54", "[N/A]")], Gpu("GRID A16, 2Q", 550, ())),
    ],
)
def test_the_driver_is_asked_for_its_newest_card(tmp_path, monkeypatch, cards, best):
    fit_cards(tmp_path, monkeypatch, *cards)
    assert best_gpu() == best


def test_a_computer_without_a_driver_has_no_card(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert best_gpu() is None
