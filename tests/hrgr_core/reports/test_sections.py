from datetime import date
from types import SimpleNamespace

import pytest

from hrgr_core.imaging.views import View
from hrgr_core.reports.sections import comparison, technique


def image(view, projection="", portable=False):
    return SimpleNamespace(view=view, projection=projection, portable=portable)


@pytest.mark.parametrize(
    ("images", "text"),
    [
        ([], ""),
        ([image(View.LATERAL), image(View.FRONTAL, "PA")], "PA and lateral views of the chest."),
        ([image(View.FRONTAL)], "Frontal view of the chest."),
        ([image(View.FRONTAL, "AP", portable=True)], "Portable AP view of the chest."),
        ([image(View.FRONTAL, "PA")] * 2, "PA views of the chest."),
        ([image(View.FRONTAL, "PA"), image(View.UNKNOWN)], "2 views of the chest."),
    ],
)
def test_technique_says_only_what_the_headers_do(images, text):
    assert technique(images) == text


@pytest.mark.parametrize(
    ("dates", "text"),
    [
        ([], "None."),
        ([None], "An earlier study of unknown date."),
        ([date(2021, 3, 4), date(2021, 3, 4), None], "Chest radiograph of 2021-03-04."),
        (
            [date(year, 1, 2) for year in (2019, 2022, 2020, 2021)],
            "Chest radiographs of 2022-01-02, 2021-01-02 and 2020-01-02.",
        ),
    ],
)
def test_comparison_names_the_latest_priors(dates, text):
    assert comparison(dates) == text
