from dataclasses import replace
from datetime import date

import pytest

from hrgr_core.drafts import Draft, DraftSentence, Source
from hrgr_core.nlp.languages import language
from hrgr_core.reports.changes import State
from hrgr_core.reports.devices import DEVICE_CATALOGUE
from hrgr_core.reports.editing import Edit, parse_wording
from hrgr_core.reports.follow_up import (
    carried_sentences,
    carry_forward,
    confirm_the_rest,
    mark_progress,
    write_device,
)
from hrgr_core.reports.layouts import Heading, Layout
from hrgr_core.reports.prior_findings import PriorReport, device_in, prior_findings, unmentioned
from hrgr_core.reports.problems import ProblemKind
from hrgr_core.reports.provenance import IntervalChange, SourcedText
from hrgr_core.reports.redrafting import Ticks
from hrgr_core.reports.report import Section, StoredDraft
from hrgr_core.reports.rules import critical_in
from hrgr_core.reports.signing import StudyContext
from hrgr_core.templates.library import TemplateLibrary
from tests.support.drafts import a_document, asking_draft, draft_of, guessing_draft

EN, ZH = language("en"), language("zh")
UNCHANGED, BETTER, WORSE, GONE = IntervalChange


def prior(findings, *addenda, impression=""):
    return PriorReport(7, date(2024, 3, 1), findings, impression, addenda)


def wordings(report, own=EN):
    return " ".join(each.wording for each in prior_findings(report, own))


def begun(report, draft=None):
    document = a_document()
    if not report.findings.isascii():
        document = a_document(lambda _: TemplateLibrary([], ZH))
        document.set_default_language(ZH)
    document.apply_draft(draft and StoredDraft(1, 0, draft))
    carry_forward(document, report)
    return document


def problems(document, report):
    return [each.kind for each in document.sign(StudyContext(1, 0, True, priors=[report])).problems]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The ETT ends 4.2 cm above the carina.", "The ETT ends above the carina."),
        ("The ETT ends 1 cm above the carina.", "The ETT ends [# cm] above the carina."),
        (
            "Stable 8 mm nodule in the right lung, previously 6 mm on 2023-01-02.",
            "[# mm] nodule in the right lung.",
        ),
        (
            "Compared to 03/02/2024, the left effusion has slightly increased in size.",
            "Left effusion.",
        ),
        ("Interval removal of the right chest tube, with a new left effusion.", "A left effusion."),
        ("Endotracheal tube and left PICC are unchanged.", "Endotracheal tube. Left PICC."),
        ("Left basilar opacity is less dense.", "Left airspace opacity."),
        ("The cardiothoracic ratio measures 0.58.", "Cardiomegaly."),
        ("The effusion has resolved. No significant change. The patient is rotated.", ""),
        ("Large left pneumothorax. Discussed with Dr. Lee at 10:15.", "Large left pneumothorax."),
        (
            "LUNGS: Left lung mass.\nHEART: Enlarged.\nLINES AND TUBES: None.",
            "Left lung mass. Heart enlarged.",
        ),
        ("与2024-03-02前片比较，右侧胸腔积液较前增多。原胃管已拔除。", "右侧胸腔积液。"),
        ("右肺上叶见结节影，直径约8mm，较前无明显变化。", "右肺上叶见结节影，直径[# mm]。"),
    ],
)
def test_nothing_of_the_priors_day_is_carried(old, new):
    assert wordings(prior(old), EN if old.isascii() else ZH) == new


@pytest.mark.parametrize(
    ("addendum", "carried"),
    [
        ("Correction: small left effusion.", "No pneumothorax. Small left effusion."),
        ("Also a left effusion.", "Right effusion. No pneumothorax. A left effusion."),
        ("There is a left pneumothorax.", "Right effusion. There is a left pneumothorax."),
        ("No effusion.", "No pneumothorax. No effusion."),
        ("Right should read left.", "[left|right] effusion. No pneumothorax."),
        ("Discussed with Dr. Lee.", "Right effusion. No pneumothorax."),
        ("This report is of the wrong patient.", ""),
    ],
)
def test_an_addendum_overturns_the_report(addendum, carried):
    assert wordings(prior("Right effusion. No pneumothorax.", addendum)) == carried


def test_a_finding_that_only_the_impression_has_is_carried_once():
    report = prior("Left effusion.", impression="1. Left effusion.\n2. Right lung mass.")
    assert wordings(report) == "Left effusion. Right lung mass."


@pytest.mark.parametrize(
    ("old", "progress", "new"),
    [
        (
            "There is a small left effusion.",
            UNCHANGED,
            "There is a small left effusion, unchanged.",
        ),
        ("There is a small left effusion.", WORSE, "There is a left effusion, worsened."),
        ("Moderate pulmonary edema.", BETTER, "Pulmonary edema, improved."),
        ("There is a small left effusion.", GONE, "Interval resolution of the left effusion."),
        ("A left PICC ends in the SVC.", GONE, "Interval removal of the left PICC."),
        ("The heart is enlarged.", GONE, "Interval resolution of the cardiomegaly."),
        ("No pneumothorax.", UNCHANGED, "No pneumothorax."),
        ("No pneumothorax.", WORSE, ""),
        ("右侧少量胸腔积液。", WORSE, "右侧胸腔积液，较前加重。"),
        ("右侧少量胸腔积液。", GONE, "原右侧胸腔积液已消失。"),
        ("胃管末端位于胃内。", GONE, "原胃管已拔除。"),
    ],
)
def test_the_sentence_follows_its_last_mark(old, progress, new):
    document = begun(prior(old))
    if "No" not in old:
        mark_progress(document, 0, GONE)
    mark_progress(document, 0, progress)
    assert document.findings.text == new


def test_an_edit_is_kept_by_a_mark_but_confirms_nothing():
    report = prior("There is an 8 mm left lung nodule.")
    document = begun(report)
    start = document.findings.text.index("[")
    document.edit(Section.FINDINGS, [Edit(start, start + 6, SourcedText.typed("11 mm"))])
    assert ProblemKind.UNFILLED_FIELD in problems(document, report)
    mark_progress(document, 0, WORSE)
    assert document.findings.text == "There is an 11 mm left lung nodule, worsened."


def test_the_priors_normals_silence_nothing_that_the_model_states_or_asks():
    normal = prior("No pleural effusion. No pneumothorax. The pleural spaces are clear.")
    stating = begun(normal, guessing_draft())
    assert not carried_sentences(stating)
    assert "effusion" in stating.sentences()[1].parsed.stated

    asking = begun(normal, asking_draft())
    assert not carried_sentences(asking)
    assert len(asking.open_questions()) == 2


def test_a_carried_denial_does_not_answer_a_draft_that_comes_later():
    document = begun(prior("No pleural effusion. No pneumothorax."))
    confirm_the_rest(document)
    document.set_offer(StoredDraft(1, 0, asking_draft()))
    assert len(document.open_questions()) == 2
    document.tick(Ticks({"pneumothorax": True}))
    assert "No pneumothorax" not in document.findings.text


def test_a_carried_finding_answers_a_question_only_once_confirmed_and_on_its_side():
    document = begun(prior("Left pneumothorax. Left effusion."), asking_draft())
    assert len(document.open_questions()) == 2
    for index in (0, 1):
        mark_progress(document, index, UNCHANGED)
    assert [each.finding for each in document.open_questions()] == ["pneumothorax"]
    document.answer("pneumothorax", True)
    assert not document.open_questions()
    assert "[right|left] pneumothorax" in document.findings.text


def test_the_models_finding_gives_way_only_to_the_same_one_and_is_not_lost_if_that_is_gone():
    draft = replace(
        guessing_draft(), regions=[replace(asking_draft().regions[0], finding="effusion")]
    )
    assert begun(prior("Left effusion."), draft).findings.text.count("effusion") == 2
    assert begun(prior("Right basal effusion."), draft).findings.text.count("effusion") == 2

    report = prior("Right effusion.")
    document = begun(report, draft)
    assert document.findings.text.count("effusion") == 1
    mark_progress(document, 0, GONE)
    assert ProblemKind.LIKELY_DENIED in problems(document, report)


@pytest.mark.parametrize(("finding", "count"), [("opacity", 1), ("mass", 2)])
def test_a_drafted_finding_in_the_next_zone_is_the_priors_unless_it_is_a_lump(finding, count):
    region = replace(asking_draft().regions[0], finding=finding, side="left", zone="middle")
    sentence = DraftSentence(f"There is a left mid zone {finding}.", Source.GENERATED)
    document = begun(
        prior(f"Left upper zone {finding}."), Draft("1", (sentence,), regions=(region,))
    )
    assert document.findings.text.count(finding) == count


def test_a_drafted_denial_gives_way_but_keeps_its_other_half():
    draft = replace(draft_of("heart", "neither"), not_assessed=())
    assert begun(prior("Left effusion."), draft).findings.text == (
        "The heart is normal in size. Left effusion. No pneumothorax."
    )


def test_what_is_critical_or_amended_is_not_confirmed_with_the_rest():
    report = prior("The ETT ends in the right main bronchus. Left effusion.")
    document = begun(report)
    assert confirm_the_rest(document).remarks
    assert [each.carried.progress for each in carried_sentences(document)] == [None, UNCHANGED]
    mark_progress(document, 0, UNCHANGED)
    assert ProblemKind.CRITICAL_NOT_COMMUNICATED in problems(document, report)
    assert not confirm_the_rest(begun(prior("Left effusion.", "See the CT.")))


def test_nothing_is_carried_twice_or_into_a_locked_report():
    report = prior("Left effusion.")
    assert not carry_forward(begun(report), report)
    locked = a_document()
    locked.set_state(State.LEASED)
    assert not carry_forward(locked, report)


def test_carried_and_picked_sentences_go_under_their_headings():
    document = a_document()
    titles = ("LINES AND TUBES", "LUNGS", "PLEURA")
    document.set_layouts(lambda _: Layout("Ward", tuple(Heading.titled(t, "") for t in titles)))
    carry_forward(document, prior("Left effusion. Right lung mass. The ETT ends in the trachea."))
    write_device(document, DEVICE_CATALOGUE["endotracheal"], None, "at_carina")
    assert document.findings.text.splitlines() == [
        "LINES AND TUBES: The endotracheal tube is malpositioned, with its tip at the carina.",
        "LUNGS: Right lung mass.",
        "PLEURA: Left effusion.",
    ]


def test_picking_again_corrects_the_one_airway_tube_but_adds_a_second_drain():
    document = a_document()
    for position in ("trachea", "at_carina"):
        write_device(document, DEVICE_CATALOGUE["endotracheal"], None, position)
    for position in ("apex", "base", "base"):
        write_device(document, DEVICE_CATALOGUE["chest_tube"], "right", position)
    text = document.findings.text
    assert (text.count("endotracheal"), text.count("chest tube")) == (1, 2)
    assert "carina" in text


def test_a_picked_device_replaces_the_vague_sentence_but_not_another_sides_tube():
    vague = DraftSentence("A tube or catheter projects over the chest.", Source.GENERATED)
    document = begun(prior("Left chest tube."), Draft("1", (vague,)))
    write_device(document, DEVICE_CATALOGUE["chest_tube"], "right", "apex")
    assert document.findings.text == "Left chest tube. The right chest tube ends at the apex."


@pytest.mark.parametrize("device", DEVICE_CATALOGUE.values(), ids=DEVICE_CATALOGUE)
def test_each_bad_position_is_critical_in_both_languages_and_can_be_carried(device):
    for position in device.positions:
        english = device.sentence("left", position, EN)
        is_bad = any(word in english for word in ("malpositioned", "kinked", "dislodged"))
        for own in (EN, ZH):
            sentence = device.sentence("left", position, own).replace("[# cm]", "4 cm")
            (carried,) = prior_findings(prior(sentence), own)
            for parsed in (parse_wording(sentence, own), carried.parsed):
                assert (device_in(parsed), bool(critical_in(parsed))) == (device, is_bad), sentence
            document = begun(prior(sentence))
            mark_progress(document, 0, GONE)
            assert not document.sentences()[0].parsed.stated, sentence


def test_a_device_is_unmentioned_until_its_own_kind_and_side_are():
    report = prior("Left chest tube. Right chest tube. The ETT ends in the trachea.")
    missing = unmentioned(report, "The left chest tube has been removed. ETT in place.", EN)
    assert [each.name for each in missing] == ["right chest tube"]
