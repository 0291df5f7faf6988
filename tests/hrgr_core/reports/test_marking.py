"""The place of a mark on the image, the sentence that it writes, and a site's finding's checks."""

from dataclasses import replace

import pytest

from hrgr_core.annotations import Annotation, AnnotationKind, marked_place
from hrgr_core.drafts import Draft, DraftWarning, LungExtent, Region, WarningKind
from hrgr_core.imaging.header import ImageHeader, Orientation
from hrgr_core.names import finding_called, findings_matching
from hrgr_core.nlp.findings import use_site_findings
from hrgr_core.nlp.languages import language
from hrgr_core.reports.changes import State
from hrgr_core.reports.checks import proofread
from hrgr_core.reports.marking import state_marked_finding
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.redrafting import Ticks
from hrgr_core.reports.report import Report, StoredDraft
from hrgr_core.reports.sides import AnnotatedSide
from hrgr_core.reports.signing import StudyContext
from hrgr_core.reports.spelling import misspelt_spans
from hrgr_core.templates.library import TemplateLibrary, stock_templates
from hrgr_core.templates.site_findings import define_finding, with_site_templates
from tests.support.drafts import a_document, asking_draft, guessing_draft
from tests.support.site_findings import ring_shadow

EN, ZH = language("en"), language("zh")
HEADER = ImageHeader(is_dicom=False, rows=100, columns=100)
UPRIGHT = LungExtent(0, (0.6, 0.1), (0.6, 0.7), (0.9, 0.1))


def box(*corners):
    return Annotation(7, AnnotationKind.BOX, corners)


def with_lungs(lungs, *warnings):
    return Draft("m", lungs=(lungs,), image_ids=(7,), warnings=warnings)


@pytest.mark.parametrize(
    ("corners", "place"),
    [
        (((70, 12), (85, 25)), ("left", "upper")),
        (((45, 55), (55, 68)), ("right", "lower")),  # In the image's middle, but not the patient's.
        (((57, 35), (64, 45)), (None, "middle")),
        (((35, 35), (80, 45)), (None, "middle")),
        (((70, 25), (80, 35)), ("left", None)),
        (((70, 12), (85, 65)), ("left", None)),
        (((70, 80), (85, 95)), ("left", None)),
    ],
)
def test_side_and_zone_are_measured_in_the_lungs_however_the_image_is_stored(corners, place):
    assert marked_place(box(*corners), HEADER, Orientation(), with_lungs(UPRIGHT)) == place
    for turn in (lambda x, y: (1 - x, y), lambda x, y: (y, x), lambda x, y: (1 - y, x)):
        lungs = LungExtent(0, *(turn(*p) for p in (UPRIGHT.top, UPRIGHT.bottom, UPRIGHT.left)))
        stored = [tuple(100 * each for each in turn(x / 100, y / 100)) for x, y in corners]
        assert marked_place(box(*stored), HEADER, Orientation(), with_lungs(lungs)) == place


def test_without_the_lungs_there_is_no_zone_and_a_mirrored_looking_film_has_no_side():
    mark = box((70, 12), (85, 25))
    assert marked_place(mark, HEADER, Orientation(), None) == ("left", None)
    assert marked_place(mark, HEADER, Orientation(mirrored=True), None) == ("right", None)
    mirrored = with_lungs(UPRIGHT, DraftWarning(WarningKind.LOOKS_MIRRORED, ""))
    assert marked_place(mark, HEADER, Orientation(), mirrored) == (None, "upper")


def stock_document(*template_ids, written_in=EN):
    """Return a report whose findings are these stock templates, as a draft would leave them."""
    library = with_site_templates(TemplateLibrary(stock_templates(written_in), written_in))
    document = a_document(lambda _: library)
    document.set_default_language(written_in)
    document.tick(Ticks(templates=dict.fromkeys(template_ids, True)))
    return document


def test_a_mark_writes_its_sentence_in_place_of_the_denial_and_keeps_the_rest_of_that():
    document = stock_document("heart-normal", "no-effusion-pneumothorax")
    change, sentence = state_marked_finding(document, "effusion", "left", "lower")
    assert sentence == "There is left pleural effusion."
    assert document.findings.text == (
        f"The heart is normal in size. {sentence} There is no pneumothorax."
    )
    assert (list(change.edits), document.report().ticks) == (["findings"], {"effusion": True})
    assert not state_marked_finding(document, "effusion", "left", None)[0]
    state_marked_finding(document, "effusion", "right", None)
    assert sentence in document.findings.text
    assert "There is right pleural effusion." in document.findings.text


@pytest.mark.parametrize(
    ("written_in", "place", "findings"),
    [
        (
            EN,
            ("right", "upper"),
            "There is a ring shadow in the right upper zone. The lungs are otherwise clear.",
        ),
        (
            EN,
            (None, None),
            "There is a ring shadow in the [left|right] [upper|middle|lower] zone. "
            "The lungs are otherwise clear.",
        ),
        (ZH, ("left", "lower"), "左肺下野见环形影。余肺野清晰。"),
    ],
)
def test_a_sites_finding_is_placed_and_leaves_fields_where_unsure(written_in, place, findings):
    use_site_findings([ring_shadow()])
    document = stock_document("lungs-clear", written_in=written_in)
    state_marked_finding(document, "ring_shadow", *place)
    assert document.findings.text == findings


def test_a_mark_goes_before_otherwise_clear():
    document = stock_document("granuloma", "lungs-otherwise-clear")
    state_marked_finding(document, "atelectasis", "left", "lower")
    assert document.findings.text.endswith("zone atelectasis. The lungs are otherwise clear.")


def test_the_words_of_a_sites_finding_are_spelt_rightly():
    text = "There are two nodulets."
    assert list(misspelt_spans(text))
    use_site_findings([define_finding("Nodulet", ["There is a nodulet."])])
    assert not list(misspelt_spans(text))


def test_a_mark_answers_an_open_question():
    document = a_document()
    document.apply_draft(StoredDraft(1, 1, asking_draft()))
    state_marked_finding(document, "pneumothorax", "left", "upper")
    assert "There is a left pneumothorax. [Pleural effusion?]" in document.findings.text
    assert [each.finding for each in document.open_questions()] == ["effusion"]


@pytest.mark.parametrize(
    ("side", "expected"),
    [
        ("right", ["There is a right pleural effusion."]),
        ("left", ["There is a [right|left|bilateral] pleural", "There is left pleural effusion."]),
    ],
)
def test_a_mark_confirms_the_drafts_side_but_never_replaces_it(side, expected):
    region = Region("effusion", 0, 0.2, 0.8, (0.1, 0.7, 0.3, 0.9), "right")
    document = a_document()
    document.apply_draft(StoredDraft(1, 1, replace(guessing_draft(), regions=(region,))))
    state_marked_finding(document, "effusion", side, None)
    assert all(each in document.findings.text for each in expected)
    assert document.findings.text.count("effusion") == len(expected)


def test_a_marked_finding_that_the_report_denies_is_raised_before_signing():
    document = a_document()
    document.load(Report(findings=SourcedText.typed("No effusion."), impression="Normal."))
    study = StudyContext(1, annotated_sides=[AnnotatedSide("", "", "effusion")])
    (problem,) = document.sign(study).problems
    assert (problem.kind, problem.finding, problem.span) == ("contradiction", "effusion", (0, 12))


def test_a_mark_changes_no_signed_report():
    document = a_document()
    document.load(Report(findings=SourcedText.typed("No effusion.")), state=State.SIGNED)
    assert state_marked_finding(document, "effusion", "left", None)[1] == ""
    assert document.findings.text == "No effusion."


def test_a_narrower_finding_is_ticked_and_cleared_together_with_its_broader_one():
    use_site_findings([define_finding("Ring opacity", ["There is a ring opacity."])])
    document = stock_document("heart-normal", "no-airspace-opacity")
    document.tick(Ticks({"ring_opacity": True}))
    assert document.findings.text == "The heart is normal in size. There is a ring opacity."
    document.tick(Ticks({"ring_opacity": False}))
    assert document.findings.text == "The heart is normal in size."


@pytest.mark.parametrize(
    ("report", "kinds"),
    [
        ("FINDINGS: Left ring shadow. IMPRESSION: Left ring shadow.", []),
        ("FINDINGS: Left ring shadow. IMPRESSION: No ring shadow.", ["contradiction"]),
        ("FINDINGS: Left ring shadow. IMPRESSION: Right ring shadow.", ["side"]),
        ("FINDINGS: Left ring shadow. IMPRESSION: No acute abnormality.", ["omission"]),
        ("The lungs are clear. There is a left ring shadow.", ["contradiction"]),
        ("There is a left ring shadow. The lungs are otherwise clear.", []),
        ("检查所见：左肺见环形影。诊断意见：心肺未见急性病变。", ["omission"]),
    ],
)
def test_the_checks_before_signing_know_a_sites_finding(report, kinds):
    use_site_findings([ring_shadow()])
    result = proofread(report, ZH if "肺" in report else EN)
    assert [problem.kind for problem, _ in result.problems] == kinds
    assert "ring shadow" in result.impression.lower() or "环形影" in result.impression


def test_findings_are_offered_by_the_beginning_of_any_of_their_words():
    use_site_findings([ring_shadow()])
    assert findings_matching("", ["mass"])[:3] == ["mass", "ring_shadow", "pneumothorax"]
    assert findings_matching("pleural") == ["effusion", "pleural_thickening"]
    firsts = [findings_matching(typed)[0] for typed in ("eff", "ANNU", "PTX", "环形", "积液")]
    assert firsts == ["effusion", "ring_shadow", "pneumothorax", "ring_shadow", "effusion"]
    assert not any(map(findings_matching, ("ETT tip", "?nodule", "可疑结节", "未见气胸")))
    assert [finding_called(text) for text in ("ring SHADOW", "ring", "")] == ["ring_shadow", "", ""]
