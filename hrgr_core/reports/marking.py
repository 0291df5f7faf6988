"""Writing into the report a finding that the reader has marked on the image."""

from dataclasses import replace

from hrgr_core.drafts import Source
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.statements import Assertion
from hrgr_core.reports.changes import Change
from hrgr_core.reports.document import ReportDocument
from hrgr_core.reports.editing import Edit, Sentence, edited, field_edit, with_article
from hrgr_core.reports.fields import fields_in
from hrgr_core.reports.provenance import Origin, SourcedText
from hrgr_core.reports.report import Section

_ZONES = {"upper": "upper", "apex": "upper", "middle": "middle", "lower": "lower", "base": "lower"}


def state_marked_finding(
    document: ReportDocument, finding: str, side: str | None, zone: str | None
) -> tuple[Change, str]:
    """Make the findings state a finding at this place, as one step to undo.

    A sentence that could be about the place has its open fields filled. Otherwise the finding's
    template is added, in place of any drafted denial. Return the change and the sentence, which is
    empty if the report is locked or no template describes the finding.
    """
    if not document.can_edit():
        return Change(), ""
    document.settle()
    language = document.language
    for sentence in document.sentences():
        if _may_be_about(sentence, finding, side, zone, document):
            is_own = sentence.parsed.stated <= {finding, *document.library.broader_than([finding])}
            is_free = is_own and _drafted_side(sentence, finding, document) != "bilateral"
            text = _with_place(sentence.content, language, side, zone) if is_free else None
            if text is None or text == sentence.content:
                return Change(), sentence.text
            edit = Edit(sentence.start, sentence.end, text)
            return document.edit(Section.FINDINGS, [edit]), text.text
    if (template := document.library.template_for(finding)) is None:
        return Change(), ""
    wording = SourcedText.from_pieces([(template.wording, Origin(Source.TEMPLATE, template.id))])
    text = _with_place(wording, language, side, zone)
    return document.add_finding(finding, text), text.text


def _may_be_about(
    sentence: Sentence, finding: str, side: str | None, zone: str | None, document: ReportDocument
) -> bool:
    """Return whether the sentence states the finding, and at no other place than this."""
    drafted = _drafted_side(sentence, finding, document)
    for mention in sentence.parsed.mentions:
        if mention.finding != finding or mention.status == Assertion.ABSENT:
            continue
        sides = mention.sides or ({drafted} if drafted else set())
        # A lobe is no zone: the lower lobe reaches far above the lower zone.
        said = () if "lobe" in mention.concepts else mention.concepts & _ZONES.keys()
        zones = {_ZONES[each] for each in said}
        is_on_side = not (side and sides) or side in sides or "bilateral" in sides
        if is_on_side and (not (zone and zones) or zone in zones):
            return True
    return False


def _drafted_side(sentence: Sentence, finding: str, document: ReportDocument) -> str | None:
    """Return the side that the model offers in the sentence's field, if it wrote the sentence."""
    draft = document.drafts.get(sentence.origin.redraft)
    if draft is None or sentence.origin.sentence is None or not fields_in(sentence.text):
        return None
    return next((region.side for region in draft.regions if region.finding == finding), None)


def _with_place(
    sentence: SourcedText, language: Language, side: str | None, zone: str | None
) -> SourcedText:
    """Return the sentence with the fields filled that ask for this side or zone."""
    zone = None if "lobe" in language.lexicon.concepts(sentence.text) else zone
    for field in reversed(fields_in(sentence.text)):
        if choice := language.place_choice(field.choices, side, zone):
            edit = field_edit(sentence, field, choice)
            if not field.start:
                capital = [(choice[:1].upper() + choice[1:], sentence.origin_at(0))]
                edit = replace(edit, text=SourcedText.from_pieces(capital))
            sentence = edited(sentence, with_article(sentence, edit))
    return sentence
