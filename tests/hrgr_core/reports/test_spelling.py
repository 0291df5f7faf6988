"""Spelling finds slips in report language, and leaves the rest alone."""

import pytest

from hrgr_core.reports.spelling import misspelt_spans, suggestions


def misspelt(text, own_words=()):
    return [text[start:end] for start, end in misspelt_spans(text, own_words)]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("pnuemothorax", "pneumothorax"),
        ("rigth", "right"),
        ("effusons", "effusions"),
        ("Cardiomegally", "Cardiomegaly"),
        ("CONSOLODATION", "CONSOLIDATION"),
    ],
)
def test_a_slip_is_found_and_its_word_comes_first(typed, meant):
    assert misspelt(f"Supine film. {typed} is seen.") == [typed]
    assert suggestions(typed)[0] == meant
    assert misspelt(typed, {typed.lower()}) == []


@pytest.mark.parametrize(
    "text",
    [
        "Bibasal oedema with Kerley lines; the oesophagus isn't dilated.",
        "The ETT and a Hickman line end at T4. Discussed with Dr. Smyth and nurse Marta.",
        "[left|right] retrocardiac opacities, 3x4cm.",
        "右侧PICC管末端位于上腔静脉，结节约1.2 cm。",
    ],
)
def test_ordinary_reports_are_left_alone(text):
    assert misspelt(text) == []
