from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hrgr_core.drafts import Draft, DraftSentence, Source
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.nlp.headings import headed_parts
from hrgr_core.nlp.languages import language
from hrgr_core.nlp.sections import findings_as_sentences
from hrgr_core.reports.arranging import draft_lines, unassessed_in_default
from hrgr_core.reports.editing import Edit
from hrgr_core.reports.layout_files import parse_layout
from hrgr_core.reports.layouts import PROSE, stock_layouts
from hrgr_core.reports.placement import is_default_text
from hrgr_core.reports.provenance import Fate, SourcedText
from hrgr_core.reports.redrafting import Ticks
from hrgr_core.reports.report import NormalReport, Section, StoredDraft
from hrgr_core.reports.report_terms import ReportIndex
from hrgr_core.templates.library import TemplateLibrary, stock_templates
from tests.support.drafts import a_document, a_library, asking_draft, draft_of, fates_of

EN, ZH = language("en"), language("zh")
HEADED = stock_layouts(EN)[1]
TERSE = parse_layout("Heart: Normal.\nLungs: Normal.\nBones: Normal.", "Terse").layout
STOCK = {each: TemplateLibrary(stock_templates(each), each) for each in (EN, ZH)}
UNLIKELY = dict.fromkeys(FINDINGS, 0.01)
NORMAL = draft_of("heart", "clear", "neither", probabilities=UNLIKELY, is_erect_pa=True)
CHINESE = Draft("m", (DraftSentence("心影大小正常。", Source.GENERATED),), language="zh")


def drafted(draft=NORMAL, layout=HEADED, library_in=STOCK.get):
    document = a_document(library_in)
    document.set_layouts(lambda _: layout)
    document.set_offer(stored := StoredDraft(1, 1, draft))
    document.apply_draft(stored)
    return document


def under(document):
    text = document.findings.text
    return {part.title: text[part.body_start : part.end] for part in headed_parts(text)}


def type_under(document, title, text):
    end = next(p.end for p in headed_parts(document.findings.text) if p.title == title)
    typed = Edit(end, end, SourcedText.typed(text)).applied_to(document.findings)
    document.record_typing(Section.FINDINGS, typed)
    document.remove_answered_questions(is_typing=True)


def test_a_normal_draft_is_in_the_house_wording():
    document = drafted()
    assert document.findings.text.splitlines() == [
        f"{each.title}: {each.default}" for each in HEADED.headings
    ]
    assert document.has_untouched_findings()


def test_prose_is_the_draft_as_it_was_written():
    assert drafted(layout=PROSE).findings == SourcedText.from_draft(NORMAL)


def test_a_tick_goes_under_its_heading_in_place_of_the_denial():
    document = drafted()
    before = under(document)
    document.tick(Ticks({"pneumothorax": True}))
    assert under(document) == before | {
        "PLEURA": "There is a [small|moderate|large] [left|right] pneumothorax. "
        "There is no pleural effusion."
    }


def test_clearing_the_last_finding_under_a_heading_brings_back_its_default_text():
    document = drafted()
    before = document.findings
    document.tick(Ticks({"nodule": True, "device": True}))
    assert "clear" not in under(document)["LUNGS"]
    assert "None" not in under(document)["LINES AND TUBES"]
    document.tick(Ticks({"nodule": False, "device": False}))
    assert document.findings == before


def test_default_text_neither_denies_nor_answers_an_open_question():
    document = drafted(asking_draft())
    assert under(document)["PLEURA"] == "[Pneumothorax?] [Pleural effusion?]"
    document.answer("effusion", False)
    assert under(document)["PLEURA"] == "[Pneumothorax?] No pleural effusion."
    assert [each.finding for each in document.open_questions()] == ["pneumothorax"]


def test_a_finding_goes_before_the_open_questions_under_its_heading():
    document = drafted(asking_draft())
    document.insert_sentence("Left pleural thickening.")
    assert under(document)["PLEURA"].startswith("Left pleural thickening. [Pneumothorax?]")


def test_questions_that_are_left_out_leave_a_blank_and_no_denial():
    document = drafted(asking_draft())
    document.answer("effusion", None)
    document.answer("pneumothorax", None)
    assert under(document)["PLEURA"] == "[…]"


@pytest.mark.parametrize("doubt", ["likely", "suspected"])
def test_default_text_does_not_deny_what_the_model_doubts(doubt):
    document = drafted(draft_of("clear", **{doubt: ("cardiomegaly", "fracture")}))
    assert "heart" not in under(document)["HEART AND MEDIASTINUM"]
    assert under(document)["BONES"] == "[…]"


@pytest.mark.parametrize(
    "change",
    [{"is_erect_pa": False}, {"described": ("opacity",)}, {"questions": asking_draft().questions}],
    ids=["not known to be erect PA", "states", "asks"],
)
def test_lines_and_tubes_are_denied_only_on_a_normal_erect_pa_film(change):
    draft = replace(NORMAL, **change)
    assert under(drafted(draft))["LINES AND TUBES"] == "[…]"


def test_a_bare_normal_goes_beside_any_finding_or_question():
    assert "Normal" not in under(drafted(asking_draft(), TERSE))["Lungs"]
    document = drafted(layout=TERSE)
    document.insert_sentence("There is a small left pleural effusion.")
    document.insert_sentence("An endotracheal tube ends 4 cm above the carina.")
    assert under(document)["Lungs"].startswith("There is a small left pleural effusion.")
    assert "Normal" not in under(document)["Lungs"]
    assert under(document)["OTHER"] == "An endotracheal tube ends 4 cm above the carina."
    assert under(document)["Heart"] == "Normal."


@pytest.mark.parametrize(
    ("title", "typed", "gone"),
    [
        ("LUNGS", " Right lower lobe pneumonia.", "lungs are clear"),
        ("LUNGS", " There is a cavity.", "lungs are clear"),
        ("BONES", " Small left pneumothorax.", "no pneumothorax"),
        ("BONES", " There is a lytic lesion of the left fifth rib.", "No acute bony"),
        ("HEART AND MEDIASTINUM", " There is pneumomediastinum.", "contours are within"),
    ],
)
def test_a_typed_finding_removes_the_default_text_against_it(title, typed, gone):
    document = drafted()
    type_under(document, title, typed)
    assert gone not in document.findings.text
    assert "There is no pleural effusion." in document.findings.text


def test_a_sentence_at_the_end_of_a_headed_line_is_not_yet_finished():
    document = drafted()
    type_under(document, "LUNGS", " No mass effect, but a mass")
    assert "lungs are clear" in document.findings.text
    document.settle()
    assert "lungs are clear" not in document.findings.text


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.sampled_from([(NORMAL, HEADED), (NORMAL, TERSE), (CHINESE, stock_layouts(ZH)[1])]),
    st.lists(st.tuples(st.sampled_from(FINDINGS), st.booleans()), max_size=6),
)
def test_no_ticks_leave_a_denied_finding_or_an_empty_heading(start, ticks):
    document = drafted(*start)
    for finding, is_on in ticks:
        document.tick(Ticks({finding: is_on}))
    stated = {finding for finding, is_on in dict(ticks).items() if is_on}
    assert {f for each in document.sentences() for f in each.parsed.stated} == stated
    assert not any(stated & each.parsed.assumed_absent for each in document.sentences())
    assert all(under(document).values())
    assert len(document.findings.text.splitlines()) == len(under(document))


def test_default_text_says_what_the_model_did_not_assess():
    document = drafted()
    defaults = filter(is_default_text, document.sentences())
    unseen = {each.text: unassessed_in_default(each, document.drafts) for each in defaults}
    assert unseen["There is no pneumothorax."] == ("pneumothorax",)
    assert unseen["There is no pleural effusion."] == ()
    pleura = dict(draft_lines(NORMAL, a_library(), HEADED))["PLEURA: "]
    assert pleura[1] == DraftSentence(pleura[1].text, Source.DEFAULT, None, ("pneumothorax",))


def test_a_heading_without_default_text_keeps_the_models_sentences_or_gets_a_blank():
    layout = parse_layout("Heart:\nLungs:\nPleura:\nBones:", "Bare").layout
    document = drafted(layout=layout)
    assert under(document) == {
        "Heart": "The heart is normal in size.",
        "Lungs": "The lungs are clear.",
        "Pleura": "No pleural effusion or pneumothorax.",
        "Bones": "[…]",
    }
    assert fates_of(NORMAL, document.findings) == [Fate.KEPT] * 3


def test_a_chain_of_chinese_clauses_keeps_the_links_that_still_hold():
    layout = parse_layout("肺及胸膜：两肺野清晰，双侧肋膈角锐利。\n心脏：心影不大。", "链").layout
    effusion = DraftSentence("左侧胸腔积液。", Source.GENERATED)
    document = drafted(replace(CHINESE, sentences=(effusion,)), layout)
    assert document.findings.text == "肺及胸膜：左侧胸腔积液。两肺野清晰。\n心脏：心影不大。"


def test_my_normal_goes_under_the_headings_around_a_ticked_finding():
    document = drafted()
    document.tick(Ticks({"cardiomegaly": True}))
    document.use_normal(NormalReport("Heart size is normal. Lungs are clear. No pneumothorax."))
    assert under(document)["LUNGS"] == "Lungs are clear."
    assert under(document)["PLEURA"] == "No pneumothorax."
    assert under(document)["HEART AND MEDIASTINUM"].startswith("The heart is enlarged.")
    assert "size is normal" not in document.findings.text


def test_headings_of_my_normal_are_followed_without_a_layout():
    document = drafted(layout=PROSE)
    document.use_normal(NormalReport("PLEURA: No effusion.\nBONES: Intact."))
    document.tick(Ticks({"pneumothorax": True}))
    assert "pneumothorax" in under(document)["PLEURA"]
    assert under(document)["BONES"] == "Intact."


def test_a_measurement_goes_under_its_heading_wherever_the_cursor_is():
    document = drafted()
    place = document.insert_sentence("There is a 9 mm nodule.", document.sentences()[-1]).selection
    assert under(document)["LUNGS"] == "There is a 9 mm nodule."
    assert document.findings.text[: place.end].endswith("9 mm nodule.")


def test_a_draft_is_added_to_typed_findings_under_the_headings():
    document = a_document(STOCK.get)
    document.set_layouts(lambda _: HEADED)
    document.record_typing(Section.FINDINGS, SourcedText.typed("Left pneumothorax"))
    document.append_draft(StoredDraft(1, 1, NORMAL))
    assert under(document)["PLEURA"] == "Left pneumothorax. There is no pleural effusion."


def test_another_layout_changes_only_a_draft_that_nobody_has_touched():
    document = drafted(layout=PROSE)
    document.set_layouts(lambda _: TERSE)
    assert under(document)["Heart"] == "Normal."
    document.tick(Ticks({"cardiomegaly": True}))
    assert not document.set_layouts(lambda _: HEADED)


def test_template_figures_count_neither_headings_nor_what_default_text_stood_in_for():
    layout = parse_layout("HEART:\nLUNGS: Both lungs are clear.", "Mixed").layout
    index = ReportIndex(EN)
    index.add(1, drafted(layout=layout).findings, {None: NORMAL})
    assert [each.fates for each in index.usage_of("heart").values()] == [{Fate.KEPT: 1}]
    assert not index.usage_of("clear")
    assert index.frequency("Both lungs are clear.") == 1


@pytest.mark.parametrize(
    ("text", "learned"),
    [
        (
            "LINES AND TUBES: None.\nAirway check: The trachea is midline.\nHEART: Enlarged.",
            "The trachea is midline. Heart enlarged.",
        ),
        (
            "FINDINGS:\nLUNGS AND PLEURA: The lungs are clear.\nBONES:\nIMPRESSION: Normal.",
            "The lungs are clear.",
        ),
        (
            "Right lung: Clear.\nLeft lung: Basal opacity.",
            "Right lung clear. Left lung basal opacity.",
        ),
        ("管路及装置：无。\n心脏及纵隔：心影增大。\n骨骼：未见骨折。", "心影增大。未见骨折。"),
        ("Note: the heart is enlarged.", "Note: the heart is enlarged."),
    ],
)
def test_the_model_learns_sentences_and_never_headings(text, learned):
    assert findings_as_sentences(text, EN if text.isascii() else ZH) == learned
