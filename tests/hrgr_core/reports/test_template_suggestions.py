import pytest

from hrgr_core.interop.deidentification.allowlist import Allowlist
from hrgr_core.reports.provenance import TYPED, Fate, SourcedText
from hrgr_core.reports.report_terms import ReportIndex
from hrgr_core.reports.template_suggestions import (
    SuggestionKind,
    accept_suggestions,
    reject_suggestions,
    suggest,
)
from hrgr_core.reports.template_usage import search_templates, template_stats
from hrgr_core.templates import editing as op
from tests.support.templates import ENGLISH, STOCK, after, corrected, draft_of

DRAFT = draft_of("heart-normal", "lungs-clear", "no-acute-bone")
SHARP = ["The costophrenic angles are sharp."] * 3 + ["Sharp costophrenic angles."] * 2


def survey_of(reports, draft=None):
    survey = ReportIndex(ENGLISH)
    for study, report in enumerate(reports, 1):
        text = SourcedText.typed(report) if isinstance(report, str) else report
        survey.add(study, text, {None: draft} if draft else {})
    return survey


def entry(survey, template_id, library=STOCK):
    return next(e for e in template_stats(library, survey) if e.template.id == template_id)


def test_a_frequent_sentence_is_suggested_as_one_group_from_the_threshold_on():
    survey = survey_of(SHARP)
    assert suggest(STOCK, survey, 6, set()) == []
    (found,) = suggest(STOCK, survey, 5, set())
    assert (found.kind, tuple(found.studies)) == (SuggestionKind.NEW, (1, 2, 3, 4, 5))
    assert found.wordings == ((SHARP[0], 3), (SHARP[-1], 2))
    library = after(STOCK, (accept_suggestions, [found]))
    assert library.match(SHARP[-1]).wordings == (SHARP[0], SHARP[-1])
    assert suggest(library, survey, 1, set()) == []


def test_a_wording_with_a_groups_meaning_is_suggested_for_that_group():
    (found,) = suggest(STOCK, survey_of(["No pleural effusion or pneumothorax."] * 2), 2, set())
    assert (found.kind, found.template.id) == (SuggestionKind.WORDINGS, "no-effusion-pneumothorax")
    assert found.text in after(STOCK, (accept_suggestions, [found])).get(found.template.id).variants


def test_a_filled_field_and_a_retired_meaning_are_nothing_new():
    library = after(STOCK, (op.retire, ["trachea-midline"]))
    survey = survey_of(["There is left pleural effusion. Midline trachea."] * 3)
    assert suggest(library, survey, 1, set()) == []


@pytest.mark.parametrize(
    "sentence",
    [
        "Findings were discussed with Dr. Lee.",
        "The lungs were imaged on 03/04/2021.",
        "Accession 20210304117 shows an azygos lobe.",
        "The XXXX are intact.",
    ],
)
def test_names_dates_and_ids_are_not_suggested(sentence):
    assert suggest(STOCK, survey_of([sentence] * 5), 1, set()) == []


def test_text_under_another_heading_is_not_suggested():
    report = f"HISTORY: Known left pneumothorax.\nFINDINGS: {SHARP[0]}\nOUTSIDE CT: Large mass."
    assert [s.text for s in suggest(STOCK, survey_of([report] * 2), 2, set())] == SHARP[:1]


@pytest.mark.parametrize("signed", ["The heart size is stable.", "The heart is mildly enlarged."])
def test_a_comparison_or_a_missed_finding_is_no_usual_rewrite(signed):
    rewritten = corrected(DRAFT, {"heart-normal": signed})
    assert suggest(STOCK, survey_of([rewritten] * 3, DRAFT), 9, set()) == []


def test_a_sentence_that_is_both_a_rewrite_and_new_can_be_accepted_as_both():
    rewritten = corrected(DRAFT, {"heart-normal": "The heart is normal in size and position."})
    found = suggest(STOCK, survey_of([rewritten] * 3, DRAFT), 3, set())
    assert [suggestion.kind for suggestion in found] == [SuggestionKind.REWRITE, SuggestionKind.NEW]
    library = after(STOCK, (accept_suggestions, found))
    assert (len(library), library.get("heart-normal").wording) == (len(STOCK), found[0].text)


def test_a_rejected_sentence_does_not_return_in_another_wording():
    rejected = reject_suggestions(suggest(STOCK, survey_of(SHARP), 2, set())).patch.rejected.keys()
    later = survey_of(SHARP + ["Costophrenic angles are sharp."] * 9)
    assert suggest(STOCK, later, 2, rejected) == []


def test_a_duplicate_is_merged_into_its_elder():
    library = after(STOCK, (op.create, op.TemplateForm("Clear lungs.")))
    (found,) = suggest(library, survey_of([]), 1, set())
    assert found.kind is SuggestionKind.DUPLICATE
    assert (
        after(library, (accept_suggestions, [found])).resolve(found.duplicate.id).id
        == "lungs-clear"
    )


def test_groups_one_idle_word_apart_look_like_duplicates_and_near_misses_do_not():
    wordings = (
        "There are multilevel degenerative changes of the spine.",
        "There are diffuse multilevel degenerative changes of the spine.",
        "There are severe degenerative changes of the spine.",
        "There are possible degenerative changes of the spine.",
        "There are no degenerative changes of the spine.",
        "There is a left calcified granuloma.",
    )
    library = after(STOCK, *((op.create, op.TemplateForm(wording)) for wording in wordings))
    found = suggest(library, survey_of([]), 1, set())
    assert [suggestion.text for suggestion in found] == list(wordings[:2])
    assert "multilevel" in accept_suggestions(library, found[:1]).warnings[0]
    assert (
        after(library, (accept_suggestions, found)).get("degenerative-spine").variants
        == wordings[:2]
    )


def test_an_accepted_sentence_does_not_become_what_a_tick_writes():
    found = suggest(STOCK, survey_of(["There is a small left pleural effusion."] * 9), 1, set())
    library = after(STOCK, (accept_suggestions, found))
    assert (len(library), library.template_for("effusion").id) == (len(STOCK) + 1, "effusion")


def test_a_template_that_is_usually_rewritten_is_reworded():
    rewritten, kept = corrected(DRAFT, {"heart-normal": "Normal heart size."}), corrected(DRAFT)
    assert suggest(STOCK, survey_of([rewritten] * 3 + [kept] * 3, DRAFT), 9, set()) == []
    survey = survey_of([rewritten] * 3 + [kept] * 2, DRAFT)
    (found,) = suggest(STOCK, survey, 9, set())
    assert (found.kind, found.wordings, found.offered) == (
        SuggestionKind.REWRITE,
        (("Normal heart size.", 3),),
        5,
    )
    library = after(STOCK, (accept_suggestions, [found]))
    assert library.get("heart-normal").wording == "Normal heart size."
    assert suggest(library, survey, 9, set()) == []
    reworded = entry(survey, "heart-normal", library)
    assert (reworded.usage.edited_or_deleted, reworded.present_usage.retrieved) == (3, 0)


def test_one_that_is_usually_swapped_for_another_is_merged_into_it():
    swapped = corrected(DRAFT, {"lungs-clear": STOCK.get("lungs-clear-expanded").wording})
    (found,) = suggest(STOCK, survey_of([swapped] * 3, DRAFT), 9, set())
    assert (
        after(STOCK, (accept_suggestions, [found])).resolve("lungs-clear").id
        == "lungs-clear-expanded"
    )


def test_the_templates_that_cost_the_most_corrections_come_first():
    reports = [
        corrected(DRAFT, {"no-acute-bone": "", "heart-normal": "The heart is mildly enlarged."}),
        corrected(DRAFT, {"no-acute-bone": ""}),
        corrected(DRAFT),
    ]
    first, second, *_ = template_stats(STOCK, survey_of(reports, DRAFT))
    assert (first.template.id, tuple(first.studies)) == ("no-acute-bone", (1, 2, 3))
    assert first.usage.fates == {Fate.DELETED: 2, Fate.KEPT: 1}
    assert second.usage.fates == {Fate.EDITED: 1, Fate.KEPT: 2}
    assert (second.usage.rewrites, second.frequencies) == (
        {"The heart is mildly enlarged.": 1},
        (2,),
    )


def test_filling_a_field_is_no_correction_but_typing_no_before_it_is():
    draft = draft_of("effusion")
    origin = SourcedText.from_draft(draft).spans[0].origin

    def signed(typed):
        pieces = [("There is ", origin), (typed, TYPED), (" pleural effusion.", origin)]
        return SourcedText.from_pieces(pieces)

    usage = entry(survey_of([signed("left"), signed("no")], draft), "effusion").usage
    assert usage.fates == {Fate.KEPT: 1, Fate.EDITED: 1}
    assert usage.rewrites == {"There is no pleural effusion.": 1}


def test_a_merged_groups_figures_count_for_its_heir():
    library = after(STOCK, (op.merge, ["lungs-clear"], "lungs-clear-expanded"))
    heir = entry(survey_of([corrected(DRAFT)], DRAFT), "lungs-clear-expanded", library)
    assert (heir.usage.retrieved, heir.frequencies) == (1, (0, 1))


def test_search_takes_words_of_wordings_findings_and_shortcuts_as_plain_text():
    library = after(STOCK, (op.create, op.TemplateForm("气管居中 <b>100%</b>", "qg")))
    entries = template_stats(library, survey_of([]))

    def found(query):
        return {each.template.wording for each in search_templates(entries, query)}

    assert found("QG") == found("居中") == found("%") == {"气管居中 <b>100%</b>"}
    assert found("enlarged cardiomegaly") == {STOCK.get("cardiomegaly").wording}


@pytest.mark.parametrize(
    "sentence",
    ["Kowalski protocol was used.", "Small agrees with this.", "An azygos lobe, as kowalski saw."],
)
def test_a_bare_surname_is_never_suggested(sentence):
    assert suggest(STOCK, survey_of([sentence] * 9), 4, set()) == []


def test_an_approved_word_is_suggested():
    survey = survey_of(["A galaxy sign is present."] * 4)
    assert suggest(STOCK, survey, 4, set()) == []
    (found,) = suggest(STOCK, survey, 4, set(), Allowlist(["galaxy"]))
    assert found.text == "A galaxy sign is present."
