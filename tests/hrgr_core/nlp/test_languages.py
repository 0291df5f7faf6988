import pytest

from hrgr_core.nlp.languages import has_identifier


@pytest.mark.parametrize(
    "sentence",
    [
        "Discussed with Dr. Lee.",
        "Mr Smith has a nodule.",
        "Jane Doe has pneumonia.",
        "Reported by A. Kumar.",
        "PATIENT JOHN SMITH HAS AN EFFUSION.",
        "The film from St Mary's Hospital is similar.",
        "Compared with 12/03/2021.",
        "Compared to CT of 3 Jan 21.",
        "Unchanged since March.",
        "Stable since 2019.",
        "MRN 1234567.",
        "Call 555-1234.",
        "54yo with cough.",
    ],
)
def test_names_dates_and_numbers(sentence):
    assert has_identifier(sentence)


@pytest.mark.parametrize(
    "sentence",
    [
        "Swan-Ganz catheter in place.",
        "Edema with Kerley B lines.",
        "Consistent with Scheuermann's disease.",
        "Follow up according to Fleischner guidelines.",
        "May represent atelectasis.",
        "Heart Size is normal.",
        "A 1.5 cm nodule at T11/12 measures 10 x 12 mm.",
        "CTR 14/30.",
        "Repeat in 6/52.",
        "Consistent with COVID-19.",
    ],
)
def test_eponyms_and_measurements_are_none(sentence):
    assert not has_identifier(sentence)
