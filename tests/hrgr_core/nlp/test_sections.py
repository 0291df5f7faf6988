import pytest

from hrgr_core.nlp.languages import language
from hrgr_core.nlp.sections import split_report

ENGLISH = language("en")


@pytest.mark.parametrize(
    "text",
    [
        "CHEST PA\nHISTORY: cough\nFINDINGS:\nLungs clear\n\nIMPRESSION: Normal",
        "Clinical details\r\ncough\r\nReport\r\nLungs clear\r\nConclusion\r\nNormal\r\n",
        "INDICATION: cough   FINDINGS: Lungs clear   IMPRESSION: Normal",
        "History: cough Findings: Lungs clear Impression: Normal",
        "**History:** cough\n## Findings\nLungs clear\nImpression - Normal",
    ],
)
def test_sections_however_they_are_laid_out(text):
    report = split_report(text, ENGLISH)
    assert report.sections == {
        "indication": "cough",
        "findings": "Lungs clear",
        "impression": "Normal",
    }
    assert report.unknown_headings == ()


@pytest.mark.parametrize(
    "text",
    [
        "Pneumothorax: none.",
        "LUNGS: clear\nHEART/MEDIASTINUM: enlarged\nLines and tubes: none\nOther: none",
        "PA and lateral views: lungs clear. Left shoulder: fracture.",
        "Patchy opacity: likely pneumonia. Differential includes: atelectasis.",
        "There are two findings: a mass and an effusion. Called at 3:15.",
        "NO PNEUMOTHORAX\nSMALL EFFUSION",
    ],
)
def test_a_colon_inside_the_findings_is_no_heading(text):
    assert split_report(text, ENGLISH).sections == {"findings": text}
    assert split_report(f"FINDINGS: {text}", ENGLISH).sections == {"findings": text}


@pytest.mark.parametrize(
    ("heading", "after"),
    [
        ("IMPRESION", ": "),
        ("IMPRESION", "\n"),
        ("Findngs", ": "),
        ("Clinical question", ": "),
        ("FAMILY HISTORY", ": "),
        ("PNEUMONIA SCREEN", ": "),
        ("Prior CT report", ":\nLungs: "),
        ("Addendum", "\n"),
    ],
)
def test_text_under_an_unknown_or_misspelt_heading_is_in_no_section(heading, after):
    report = split_report(f"Findings: Clear.\n{heading}{after}mass.\nImpression: Normal.", ENGLISH)
    assert report.sections == {"findings": "Clear.", "impression": "Normal."}
    assert report.unknown_headings == (heading,)


def test_text_before_the_impression_is_the_findings():
    sections = split_report("Lungs clear. Impression: Normal.", ENGLISH).sections
    assert sections == {"findings": "Lungs clear.", "impression": "Normal."}
