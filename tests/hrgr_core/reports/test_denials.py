"""Typing a finding takes the untouched drafted denial out, and keeps what else it denied."""

import pytest

from hrgr_core.drafts import Draft, DraftSentence, Source
from hrgr_core.reports.denials import DenialRemover
from hrgr_core.reports.document import ReportDocument
from hrgr_core.reports.editing import Edit
from hrgr_core.reports.layouts import stock_layouts
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Report, Section, StoredDraft
from hrgr_core.templates.library import TemplateLibrary, stock_templates


class Reader:
    def __init__(self, drafted):
        self.document = ReportDocument(lambda own: TemplateLibrary(stock_templates(own), own))
        self.remover = DenialRemover(self.document)
        self.document.load(Report())
        code = "en" if drafted.isascii() else "zh"
        draft = Draft("scripted-1", (DraftSentence(drafted, Source.GENERATED),), language=code)
        self.document.apply_draft(StoredDraft(1, 1, draft))

    def type(self, text, at=None):
        for offset, character in enumerate(text):
            cursor = len(self.document.findings.text) if at is None else at + offset
            edit = Edit(cursor, cursor, SourcedText.typed(character))
            self.document.edit(Section.FINDINGS, [edit])
            self.remover.remove(cursor + 1)
        return self.document.findings.text


AIR, FLUID = " Small left pneumothorax.", " Small right pleural effusion."
LIST = "No focal consolidation, suspicious nodule or pleural effusion is seen."


@pytest.mark.parametrize(
    ("drafted", "typed", "left"),
    [
        ("No pneumothorax.", AIR, ""),
        ("No pneumothorax or pleural effusion.", AIR, "There is no pleural effusion."),
        ("No pneumothorax or large effusion.", AIR, "There is no large pleural effusion."),
        ("No pneumothorax or pleural effusion.", AIR + FLUID, ""),
        ("The pleural spaces are clear.", FLUID, "There is no pneumothorax."),
        ("The lungs are clear.", " Right lower lobe opacity.", "The lungs are otherwise clear."),
        (
            "The cardiomediastinal silhouette is normal.",
            " The heart is enlarged.",
            "The mediastinal contours are within normal limits.",
        ),
        (LIST, FLUID, "No focal consolidation or suspicious nodule."),
        (LIST, " Left base consolidation.", "No suspicious nodule or pleural effusion is seen."),
        (LIST, FLUID + " Left base consolidation.", "No suspicious nodule."),
        ("未见气胸及胸腔积液。", "左侧少量气胸。", "未见胸腔积液。"),
        ("两肺纹理清晰，未见气胸及可疑结节。", "左侧少量气胸。", "两肺纹理清晰，未见可疑结节。"),
    ],
)
def test_the_denial_goes_and_the_rest_is_kept(drafted, typed, left):
    assert Reader(drafted).type(typed) == (left + typed).strip()


@pytest.mark.parametrize(
    ("drafted", "typed"),
    [
        ("No pneumothorax.", " Small left pneumothorax"),
        ("No pneumothorax.", " Pneumothorax is not seen."),
        ("No pneumothorax.", " Pneumothorax of 1.5 cm has resolved."),
        ("No large pleural effusion.", FLUID),
        ("No right pneumothorax.", AIR),
        ("The heart is enlarged, with no pneumothorax.", AIR),
    ],
)
def test_what_is_not_overruled_or_says_more_stays(drafted, typed):
    assert Reader(drafted).type(typed) == drafted + typed


def test_a_denial_that_the_reader_has_touched_stays():
    reader = Reader("No pneumothorax.")
    reader.type(" visible", at=2)
    assert reader.type(AIR) == "No visible pneumothorax." + AIR


def test_a_denial_that_was_brought_back_stays_even_after_loading():
    reader = Reader("No pneumothorax.")
    document = reader.document
    reader.type(AIR[:-1])
    before = Edit(99, 99, SourcedText.typed(".")).applied_to(document.findings)
    reader.type(".")
    document.record_typing(Section.FINDINGS, before)
    assert reader.type(" Rotated.").startswith("No pneumothorax.")
    document.load(document.report(), document.draft)
    assert reader.type(" Supine.").startswith("No pneumothorax.")


def test_under_headings_only_the_denial_goes():
    reader = Reader("No pneumothorax or pleural effusion.")
    reader.document.set_layouts(lambda own: stock_layouts(own)[1])
    text = reader.document.findings.text
    typed = reader.type(AIR, at=text.index("effusion.") + len("effusion."))
    assert typed == text.replace(" There is no pneumothorax.", AIR) != text
