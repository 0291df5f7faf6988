from dataclasses import replace

import pytest

from hrgr_core.drafts import DraftWarning, WarningKind
from hrgr_core.reports.normal_study import default_impression, write_default_impression
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Section, StoredDraft
from hrgr_core.reports.signing import StudyContext
from tests.support.drafts import a_document, asking_draft, draft_of, guessing_draft

NORMAL = "No acute cardiopulmonary abnormality."
NORMAL_DRAFT = draft_of("heart", "clear", "no-fluid")


def drafted(draft=NORMAL_DRAFT):
    document, stored = a_document(), StoredDraft(1, 1, draft)
    document.set_offer(stored)
    document.apply_draft(stored)
    return document


def test_it_enters_the_report_only_at_signing():
    document = drafted()
    assert (default_impression(document), document.report().impression) == (NORMAL, "")
    write_default_impression(document)
    assert document.report().impression == NORMAL
    assert not document.sign(StudyContext(views_shown=1)).problems


@pytest.mark.parametrize(
    "sentence",
    [
        "Small left pneumothorax.",
        "Calcified granuloma.",
        "A ball fills the apex.",
        "[ ]",
        "Rotated.",
    ],
)
def test_anything_that_is_not_normal_withdraws_it(sentence):
    document = drafted()
    document.insert_sentence(sentence)
    write_default_impression(document)
    assert (default_impression(document), document.report().impression) == ("", "")


@pytest.mark.parametrize(
    "draft",
    [
        asking_draft(),
        guessing_draft(),
        replace(NORMAL_DRAFT, likely=("nodule",)),
        replace(NORMAL_DRAFT, suspected=("cardiomegaly",)),
        replace(NORMAL_DRAFT, warnings=(DraftWarning(WarningKind.NO_FRONTAL_VIEW, ""),)),
    ],
)
def test_there_is_none_after_a_draft_that_stated_asked_or_lacked_anything(draft):
    document = drafted(draft)
    for asked in document.open_questions():
        document.answer(asked.finding, False)
    document.record_typing(Section.FINDINGS, drafted().findings)
    assert default_impression(document) == ""


def test_there_is_none_while_the_draft_is_hidden():
    document = a_document()
    document.set_offer(StoredDraft(1, 1, NORMAL_DRAFT))
    document.record_typing(Section.FINDINGS, SourcedText.typed("Clear lungs. Normal heart."))
    assert default_impression(document) == ""


def test_a_normal_impression_is_outdated_by_a_finding_in_unknown_words():
    document = drafted()
    document.make_impression()
    document.insert_sentence("A ball fills the apex.")
    (problem,) = document.sign(StudyContext(views_shown=1)).problems
    assert "findings have changed" in problem.message
