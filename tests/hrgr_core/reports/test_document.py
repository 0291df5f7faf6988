import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hrgr_core.drafts import Source
from hrgr_core.errors import HrgrError
from hrgr_core.reports.changes import Aspect, State
from hrgr_core.reports.editing import Edit, edited
from hrgr_core.reports.problems import ProblemKind
from hrgr_core.reports.provenance import TYPED, SourcedText
from hrgr_core.reports.redrafting import Ticks
from hrgr_core.reports.report import Communication, NormalReport, Report, Section, StoredDraft
from hrgr_core.reports.signing import StudyContext
from tests.support.drafts import a_document, asking_draft, draft_of, guessing_draft

FINDINGS, IMPRESSION, ADDENDUM = Section.FINDINGS, Section.IMPRESSION, Section.ADDENDUM
NORMAL_DRAFT = StoredDraft(1, 1, draft_of("heart", "clear", "no-fluid"))
ASKING_DRAFT = StoredDraft(2, 1, asking_draft())
MY_NORMAL = NormalReport("Heart size is normal. Lungs are clear.", "Normal chest.")
BIG_HEART = Ticks({"cardiomegaly": True})
STUDY = StudyContext(views_shown=1)
TOLD = Communication("Dr. Lee", datetime(2026, 5, 3, tzinfo=UTC))


def drafted(draft=NORMAL_DRAFT):
    document = a_document()
    document.set_offer(draft)
    document.apply_draft(draft)
    return document


def append(document, text, section=FINDINGS):
    end = len(document.text(section).text)
    return document.edit(section, [Edit(end, end, SourcedText.typed(text))])


def kinds(change):
    return [problem.kind for problem in change.problems]


class InputMethod:
    """Holds back some text until it is told to commit it."""

    def __init__(self, document, text):
        self.document, self.text = document, text
        document.add_input(self, FINDINGS)

    def composition(self):
        return self.text

    def commit_composition(self):
        text, self.text = self.text, ""
        if text:
            append(self.document, text)


OPERATIONS = {
    "type": lambda d: d.record_typing(FINDINGS, SourcedText.typed("Cardiomegaly.")),
    "edit": lambda d: append(d, "See above.", IMPRESSION),
    "insert": lambda d: d.insert_sentence("There is a nodule."),
    "prefill": lambda d: d.prefill(Section.TECHNIQUE, "PA view."),
    "draft": lambda d: d.apply_draft(ASKING_DRAFT),
    "append draft": lambda d: d.append_draft(StoredDraft(3, 1, guessing_draft())),
    "tick": lambda d: d.tick(BIG_HEART),
    "hold": lambda d: d.hold_ticks(BIG_HEART),
    "normal": lambda d: d.use_normal(MY_NORMAL),
    "impression": lambda d: d.make_impression(),
}


def test_the_document_needs_neither_qt_nor_a_database():
    code = (
        "import sys, hrgr_core.reports.document;"
        "sys.exit(bool({'PySide6', 'sqlalchemy', 'torch'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)
def test_an_operation_tells_observers_what_it_returns_and_only_while_editable(operation):
    for state in State:
        document, heard = drafted(), []
        document.set_state(state)
        before = document.report()
        document.observe(heard.append)
        change = operation(document)
        if state is State.EDITABLE:
            assert heard == [change]
        else:
            assert (bool(change), heard, document.report()) == (False, [], before)
            assert document.pending_ticks is None


@given(st.lists(st.sampled_from([*OPERATIONS, "yes", "no", "settle"]), max_size=6))
def test_the_changes_alone_keep_a_view_equal_to_the_document(names):
    document = drafted()
    view = {section: document.text(section) for section in Section}

    def follow(change):
        view.update({section: document.text(section) for section in change.filled})
        view.update({at: edited(view[at], edits) for at, edits in change.edits.items()})

    document.observe(follow)
    operations = OPERATIONS | {
        "yes": lambda d: d.answer("pneumothorax", True),
        "no": lambda d: d.answer("effusion", False),
        "settle": lambda d: d.settle(),
    }
    for name in names:
        operations[name](document)
        assert all(view[each].with_plain_line_breaks() == document.text(each) for each in Section)


def test_a_loaded_report_comes_back_as_it_was_stored():
    document = drafted()
    document.tick(BIG_HEART)
    document.make_impression()
    other, stored = a_document(), replace(document.report(), told=TOLD)
    change = other.load(stored, NORMAL_DRAFT)
    assert other.report() == stored
    assert (set(change.filled), change.needs_saving) == (set(Section), False)


def test_nothing_meant_for_one_report_reaches_the_next():
    document = drafted(ASKING_DRAFT)
    document.load(replace(document.report(), told=TOLD), ASKING_DRAFT)
    document.hold_ticks(BIG_HEART)
    ticks = document.pending_ticks
    InputMethod(document, " For the first patient.")
    document.load(Report())
    assert not document.apply_redraft(ticks, StoredDraft(5, 1, draft_of("big-heart")))
    document.settle()
    assert (document.report(), document.open_questions()) == (Report(), [])


def test_every_line_break_is_one_typed_character():
    document = a_document()
    document.load(Report(impression="One.\r\nTwo.\u2029Three."))
    assert document.text(IMPRESSION) == SourcedText.typed("One.\nTwo.\nThree.")


def test_a_draft_and_a_prefill_need_saving_only_once_the_report_is_begun():
    document = a_document()
    assert not document.apply_draft(NORMAL_DRAFT).needs_saving
    assert not document.prefill(Section.TECHNIQUE, "PA view.").needs_saving
    assert append(document, " Scoliosis.").needs_saving
    assert document.prefill(Section.COMPARISON, "None.").needs_saving


def test_neither_replaces_text_that_was_typed_or_is_being_composed():
    document = drafted()
    method = InputMethod(document, "结")
    assert not document.apply_draft(ASKING_DRAFT)
    method.text = ""
    as_drafted = document.findings
    append(document, "x")
    document.record_typing(FINDINGS, as_drafted)  # An undo, which can be redone.
    assert not document.apply_draft(ASKING_DRAFT)
    append(document, "Supine.", Section.TECHNIQUE)
    assert not document.prefill(Section.TECHNIQUE, "PA view.")


def test_an_appended_draft_denies_nothing_that_was_typed():
    document = a_document()
    append(document, "Small left pleural effusion.")
    document.append_draft(NORMAL_DRAFT)
    assert document.findings.text == (
        "Small left pleural effusion.\nThe heart is normal in size. The lungs are clear."
    )
    again = document.append_draft(NORMAL_DRAFT)
    assert (bool(again), again.remarks) == (False, ["The draft has nothing to add to your text."])


def test_locking_first_brings_in_a_composition_and_a_pending_tick():
    document = drafted()
    document.hold_ticks(BIG_HEART)
    InputMethod(document, " Scoliosis.")
    document.set_state(State.CLOSING)
    assert document.findings.text == (
        "The heart is enlarged. The lungs are clear. No pleural effusion. Scoliosis."
    )
    assert document.report().ticks == {"cardiomegaly": True}


def test_a_redraft_counts_only_for_the_latest_ticks():
    document = drafted()
    redraft = StoredDraft(7, 1, draft_of("big-heart", "clear", "fluid"))
    document.hold_ticks(BIG_HEART)
    first = document.pending_ticks
    document.hold_ticks(Ticks({"effusion": True}))
    assert document.findings_to_redraft() == {"cardiomegaly", "effusion"}
    assert not document.apply_redraft(first, redraft)
    assert Aspect.TICKS in document.apply_redraft(document.pending_ticks, redraft).aspects
    assert [each.origin.redraft for each in document.sentences()] == [7, None, 7]
    assert document.report().draft_ids == {1, 7}


def test_a_tick_leaves_the_readers_own_denial_and_says_so():
    document = a_document()
    append(document, "No cardiomegaly.")
    (remark,) = document.tick(BIG_HEART).remarks
    assert "No cardiomegaly." in remark
    assert "No cardiomegaly." in document.findings.text


def test_answers_replace_their_questions_and_yes_goes_on_to_the_side():
    document = drafted(ASKING_DRAFT)
    place = document.answer("pneumothorax", True).selection
    assert document.findings.text[place.start : place.end] == "[right|left]"
    asking = document.findings
    assert document.answer("effusion", False).selection is None
    assert "No pleural effusion." in document.findings.text
    assert (document.open_questions(), bool(document.answer("effusion", True))) == ([], False)

    document.record_typing(FINDINGS, asking)  # An undo.
    assert [each.finding for each in document.open_questions()] == ["effusion"]
    assert document.ticks == {"pneumothorax": True}


def test_a_typed_answer_removes_its_question_in_the_same_undo_step():
    document = drafted(ASKING_DRAFT)
    append(document, " No pneumothorax.")
    assert document.remove_answered_questions(is_typing=True).joins_last
    assert "[Pneumothorax?]" not in document.findings.text


def test_an_open_question_cannot_be_deleted_buried_or_acknowledged():
    document = drafted(ASKING_DRAFT)
    document.record_typing(FINDINGS, SourcedText.typed("The heart is normal in size."))
    for change in (document.use_normal(MY_NORMAL), document.make_impression()):
        assert not change
        assert [each.finding for each in change.problems] == ["pneumothorax", "effusion"]
    assert not document.sign(STUDY, document.sign(STUDY).problems)
    assert document.state is State.EDITABLE


def test_an_inserted_sentence_is_the_readers_own():
    document = drafted()
    place = document.insert_sentence("Scoliosis.", document.sentences()[0]).selection
    inserted = document.sentences()[1]
    assert (inserted.text, inserted.origin, inserted.end) == ("Scoliosis.", TYPED, place.end)


def test_my_normal_replaces_the_draft_but_keeps_a_ticked_finding():
    document = drafted()
    assert set(document.use_normal(MY_NORMAL).edits) == {FINDINGS, IMPRESSION}
    assert document.findings == SourcedText.typed(MY_NORMAL.findings)
    assert document.report().impression == MY_NORMAL.impression

    document = drafted()
    document.tick(BIG_HEART)
    assert document.use_normal(MY_NORMAL).remarks
    assert document.findings.text == "The heart is enlarged. Lungs are clear."
    assert document.sentences()[0].origin.source is Source.TEMPLATE
    assert document.report().impression == ""


def test_an_impression_waits_for_the_fields():
    document = drafted(StoredDraft(1, 1, guessing_draft()))
    change = document.make_impression()
    assert not change
    assert document.findings.text[change.selection.start :].startswith("[right|")


def test_an_outdated_impression_is_noticed_and_replaced_around_typed_text():
    document = drafted()
    document.make_impression()
    append(document, "\nCall me.", IMPRESSION)
    document.tick(BIG_HEART)
    assert any(each.section == IMPRESSION for each in document.sign(STUDY).problems)
    document.make_impression()
    assert document.report().impression == "The heart is enlarged.\nCall me."


def test_the_language_follows_the_text():
    document = a_document()
    assert Aspect.LANGUAGE in append(document, "心影增大。").aspects
    assert document.language.code == "zh"


def test_an_empty_report_cannot_be_signed():
    with pytest.raises(HrgrError, match="empty report"):
        a_document().sign(STUDY)


def test_signing_needs_exactly_the_present_problems_acknowledged():
    document = a_document()
    append(document, "There is a large left pneumothorax.")
    document.make_impression()
    first = document.sign(STUDY)
    assert (bool(first), kinds(first)) == (False, [ProblemKind.CRITICAL_NOT_COMMUNICATED])
    missing_view = replace(STUDY, views_not_shown=1)
    second = document.sign(missing_view, first.problems)
    assert (document.state, len(second.problems)) == (State.EDITABLE, 2)
    assert document.sign(missing_view, second.problems).problems == second.problems
    assert document.state is State.SIGNING
    assert not document.sign(missing_view, second.problems)


def test_drafted_text_cannot_be_signed_without_a_view():
    document, blind = drafted(), StudyContext(views_shown=0)
    refusal = document.sign(blind)
    assert kinds(refusal) == [ProblemKind.DRAFT_WITHOUT_VIEW]
    assert not document.sign(blind, refusal.problems)


def test_the_checks_use_a_draft_that_was_never_applied():
    document = a_document()
    document.set_offer(StoredDraft(1, 1, guessing_draft()))
    append(document, "No pleural effusion.")
    assert kinds(document.sign(STUDY)) == [ProblemKind.LIKELY_DENIED, ProblemKind.EMPTY_IMPRESSION]


def test_only_a_signed_report_takes_an_addendum_which_is_checked_by_itself():
    document = drafted()
    assert not append(document, "Too early.", ADDENDUM)
    document.set_state(State.SIGNED)
    signed = document.report()
    change = append(document, "There is a [left|right] pleural effusion.", ADDENDUM)
    assert (bool(change), change.needs_saving, document.report()) == (True, False, signed)
    (problem,) = document.sign(STUDY).problems
    assert (problem.kind, problem.section) == (ProblemKind.UNFILLED_FIELD, ADDENDUM)
