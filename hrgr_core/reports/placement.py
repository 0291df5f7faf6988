"""Placing sentences under their headings, and taking out the default text that they overrule.

Placement follows the headings that stand in the text, so it also works in a report that was headed
by hand. The layout says what its own headings are for, and supplies those that are missing.
"""

from collections.abc import Collection, Iterable, Sequence

from hrgr_core.nlp.findings import ANATOMY, DEVICES, FINDINGS
from hrgr_core.nlp.headings import HeadedPart, headed_parts
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.mentions import ParsedSentence
from hrgr_core.reports.editing import (
    Edit,
    Sentence,
    edited,
    insertion,
    parse_wording,
    removal,
    sentences_of,
)
from hrgr_core.reports.layouts import GENERAL, PROSE, Heading, Layout, spare_heading
from hrgr_core.reports.provenance import DEFAULT_TEXT, SourcedText
from hrgr_core.templates.library import TemplateLibrary

BLANK = "[…]"
"""The field that stands under a heading with nothing else to say. It must be filled in."""
_SUBJECTS = {
    "heart": "heart heart_position cardiomegaly pericardial_effusion",
    "mediastinum": "mediastinum mediastinum_position hilum aorta trachea vessels lymph_node "
    "mediastinal_widening hiatal_hernia pneumomediastinum",
    "lungs": "lung lung_marking lung_lucency bronchi expanded mass edema opacity nodule atelectasis "
    "interstitial hyperinflation low_volumes scarring granuloma bulla cavity bronchiectasis",
    "pleura": "pleura costophrenic_angle pneumothorax effusion pleural_thickening",
    "abdomen": "abdomen diaphragm pneumoperitoneum elevated_diaphragm",
    "bones": "bone spine rib thoracic_cage soft_tissue clavicle sternum shoulder chest_wall "
    "fracture scoliosis degenerative subcutaneous_gas",
    "devices": " ".join(["surgical_changes", *DEVICES]),
}
_ANATOMY_OF = {word: anatomy for anatomy, words in _SUBJECTS.items() for word in words.split()}
"""By a finding or a concept, the anatomy that it is written under."""
_NEIGHBOURS = {"pleura": "lungs", "heart": "mediastinum", "mediastinum": "heart"}
"""Where an anatomy is written when it has no heading of its own."""
_SIDES = frozenset({"left", "right"})


def place_sentence(
    findings: SourcedText, sentence: SourcedText, library: TemplateLibrary, layout: Layout = PROSE
) -> list[Edit]:
    """Return the edits that write a sentence under its heading, or at the end of prose.

    They also remove the default text that it overrules, and add the heading if that is missing.
    """
    language = library.language
    new = Sentence(0, len(sentence.text), sentence, parse_wording(sentence.text, language))
    edits = overruled_default_edits(findings, [new], library, layout)
    findings = edited(findings, edits)
    parts = headed_parts(findings.text)
    if not parts and (findings.text.strip() or not layout.is_headed):
        return [*edits, insertion(findings, len(findings.text), sentence, language)]
    if not parts:
        titles = (heading_label(each, language) + BLANK for each in layout.headings)
        edits.append(Edit(0, len(findings.text), SourcedText.typed("\n".join(titles))))
        findings = edits[-1].applied_to(findings)
        parts = headed_parts(findings.text)
    written = [layout.heading(part.title) for part in parts]
    heading = heading_for(new, [*written, *layout.headings], library)
    if heading not in written:
        return [*edits, _new_line(findings, heading, sentence, layout, language)]
    part = parts[written.index(heading)]
    if findings.text[part.body_start : part.end] == BLANK:
        return [*edits, Edit(part.body_start, part.end, sentence)]
    return [*edits, insertion(findings, part.end, sentence, language)]


def heading_for(
    sentence: Sentence, headings: Sequence[Heading], library: TemplateLibrary
) -> Heading:
    """Return the heading that a sentence belongs under, which may be the spare one."""
    anatomy, language = anatomy_of(sentence, library), library.language
    words = _concepts(sentence.parsed) | {sentence.origin.question}

    def fit(heading: Heading) -> tuple[int, int]:
        """Of "Hila" and "Mediastinum", or of the two lungs, prefer what the sentence names."""
        named = set(language.lexicon.concepts(heading.title))
        return len(named & words), -len(named & _SIDES - words)

    for wanted in (anatomy, _NEIGHBOURS.get(anatomy), GENERAL):
        if fitting := [each for each in headings if wanted in each.anatomy]:
            return max(fitting, key=fit)
    return spare_heading(language)


def anatomy_of(sentence: Sentence, library: TemplateLibrary) -> str:
    """Return the anatomy of the sentence's template, or else of what it is chiefly about."""
    template, parsed = library.get(sentence.origin.template or ""), sentence.parsed
    if template and template.anatomy != GENERAL:
        return template.anatomy
    stated = sorted(parsed.stated, key=lambda name: (name != "device", FINDINGS.index(name)))
    said = [word for each in parsed.statements for word in sorted(each.concepts)]
    parts = [word for word in said if word in ANATOMY and word in _ANATOMY_OF]
    if stated[:1] in (["mass"], ["opacity"], ["nodule"]) and "lung" not in parts:
        stated = parts + stated  # "A mediastinal mass"
    named = [each.finding for each in parsed.mentions if not each.implied]
    subjects = [sentence.origin.question or "", *stated, *parts, *named, *said]
    return next((_ANATOMY_OF[each] for each in subjects if each in _ANATOMY_OF), GENERAL)


def heading_label(heading: Heading, language: Language) -> str:
    """Return the text that begins a heading's line."""
    if not heading.title:
        return ""
    return heading.title + (": " if language.join(["", ""]) else "：")


def part_at(parts: Sequence[HeadedPart], position: int) -> HeadedPart | None:
    """Return the part of a headed text that a position is in."""
    return next((part for part in reversed(parts) if part.start <= position), None)


def is_default_text(sentence: Sentence) -> bool:
    """Return whether a layout wrote all of the sentence, and it states no finding.

    Deleting its "no" makes it the radiologist's own.
    """
    origins = [span.origin for span in sentence.content.spans]
    return origins == [DEFAULT_TEXT] and not sentence.parsed.stated


def overruled_default_edits(
    findings: SourcedText,
    others: Iterable[Sentence],
    library: TemplateLibrary,
    layout: Layout,
    still_open: Collection[str] = (),
) -> list[Edit]:
    """Return the edits that remove the default text which other sentences or questions overrule."""
    sentences = sentences_of(findings, library.language)
    defaults = list(filter(is_default_text, sentences))
    if not defaults:
        return []
    parts = headed_parts(findings.text)
    headings = [layout.heading(part.title) for part in parts]
    abnormal = [each for each in others if not (each.parsed.is_normal or is_default_text(each))]
    placed = [(each, heading_for(each, headings, library)) for each in abnormal]
    edits = []
    for default in reversed(defaults):
        part = part_at(parts, default.start)
        heading = headings[parts.index(part)] if part else None
        if default.parsed.assumed_absent.intersection(still_open) or any(
            _overrules(other, default.parsed, is_beside=heading in (own, None))
            for other, own in placed
        ):
            edits.append(removal(findings, default.start, default.end))
            findings = edits[-1].applied_to(findings)
    return edits


def _overrules(other: Sentence, default: ParsedSentence, *, is_beside: bool) -> bool:
    """Return whether an abnormal sentence or a question leaves no room for a default sentence.

    `is_beside` says that they share a heading. There, a default stays only if it is certain to be
    about something else.
    """
    question, parsed = other.origin.question, other.parsed
    if question in default.assumed_absent:
        return True
    if parsed.stated & (default.denied if default.excepts else default.assumed_absent):
        return True
    if not (question or parsed.statements):
        return False
    if not default.is_understood or not default.is_normal:
        return is_beside or bool(default.topics & parsed.topics)
    called_normal = {t.removeprefix("part:") for t in default.topics if t.startswith("part:")}
    if question or parsed.stated:
        is_chronic = any("acute" in each.concepts for each in default.statements)
        return is_beside and not is_chronic and bool(called_normal & _concepts(parsed))
    named = _concepts(parsed) & ANATOMY
    return bool(called_normal & named or (called_normal and is_beside and not named))


def _concepts(parsed: ParsedSentence) -> frozenset[str]:
    return frozenset().union(*(each.concepts for each in parsed.statements))


def _new_line(
    findings: SourcedText, heading: Heading, body: SourcedText, layout: Layout, language: Language
) -> Edit:
    """Return the edit that adds a heading with its text, where the layout has it or else last."""
    order = list(layout.headings)
    later = order[order.index(heading) + 1 :] if heading in order else []
    parts = headed_parts(findings.text)
    label = heading_label(heading, language)
    if following := next((p for p in parts if layout.heading(p.title) in later), None):
        position, before, after = following.start, label, "\n"
    else:
        position, before, after = parts[-1].end, f"\n{label}", ""
    line = (SourcedText.typed(before), body, SourcedText.typed(after))
    return Edit(position, position, SourcedText.from_pieces(p for e in line for p in e.pieces()))
