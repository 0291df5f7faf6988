"""Placing sentences under their headings, and taking out the default text that they overrule.

Placement follows the headings that stand in the text, so it also works in a report that was headed
by hand. The layout says what its own headings are for, and supplies those that are missing.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from hrgr_core.drafts import Source
from hrgr_core.nlp.findings import (
    ANATOMY,
    DEVICES,
    FINDINGS,
    QUALIFIERS,
    findings_named,
    site_catalogue,
)
from hrgr_core.nlp.headings import headed_parts
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.mentions import ParsedSentence, is_normal
from hrgr_core.reports.editing import (
    Edit,
    Sentence,
    edited,
    insertion,
    parse_wording,
    removal,
    sentences_of,
)
from hrgr_core.reports.fields import Field, fields_in
from hrgr_core.reports.layouts import GENERAL, PROSE, Heading, Layout, spare_heading
from hrgr_core.reports.provenance import DEFAULT_TEXT, STRUCTURE, SourcedText
from hrgr_core.templates.library import TemplateLibrary

BLANK = "[…]"
"""The field that stands under a heading with nothing else to say. It must be filled in."""
_SUBJECTS = {
    "heart": "heart heart_position cardiomegaly pericardial_effusion",
    "mediastinum": "mediastinum mediastinum_position hilum aorta trachea vessels lymph_node "
    "mediastinal_widening hiatal_hernia pneumomediastinum",
    "lungs": "lung lung_marking lung_lucency bronchi expanded mass edema opacity nodule "
    "atelectasis interstitial hyperinflation low_volumes scarring granuloma bulla cavity "
    "bronchiectasis",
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
_DISTINCT = frozenset({"heart", "aorta", "trachea", "soft_tissue"})
"""Parts of which an abnormality says nothing against their neighbours under the same heading."""
_SIDES = frozenset({"left", "right"})


def place_sentence(
    findings: SourcedText, sentence: SourcedText, library: TemplateLibrary, layout: Layout = PROSE
) -> list[Edit]:
    """Return the edits that write a sentence under its heading, or at the end of prose.

    They also remove the default text that it overrules, and add the heading if that is missing.
    """
    language = library.language
    said = "" if sentence.spans[0].origin.question else sentence.text
    new = Sentence(0, len(sentence.text), sentence, parse_wording(said, language))
    edits = overruled_default_edits(findings, [new], library, layout)
    findings = edited(findings, edits)
    parts = headed_parts(findings.text)
    if not is_headed(findings, layout):
        return [*edits, insertion(findings, len(findings.text), sentence, language)]
    if not parts:
        titles = (heading_label(each, language) + BLANK for each in layout.headings)
        edits.append(Edit(0, len(findings.text), _structure("\n".join(titles))))
        findings = edits[-1].applied_to(findings)
        parts = headed_parts(findings.text)
    written = [layout.heading(part.title) for part in parts]
    heading = heading_for(new, [*written, *layout.headings], library)
    if heading not in written:
        return [*edits, _new_line(findings, heading, sentence, layout, language)]
    part = parts[written.index(heading)]
    if findings.text[part.body_start : part.end] == BLANK:
        return [*edits, Edit(part.body_start, part.end, sentence)]
    # What is abnormal goes before the open questions, and the normal sentences that the app wrote.
    own = (s for s in sentences_of(findings, language) if part.start <= s.start < part.end)
    later = (
        s.start
        for s in own
        if (s.origin.question and said)
        or (s.parsed.is_normal and s.origin.source is not Source.USER)
    )
    position = part.end if new.parsed.is_normal else next(later, part.end)
    return [*edits, insertion(findings, position, sentence, language)]


def place_sentences(
    findings: SourcedText, sentences: Iterable[Sentence], library: TemplateLibrary, layout: Layout
) -> list[Edit]:
    """Return the edits that place each of the sentences in turn."""
    edits: list[Edit] = []
    for sentence in sentences:
        placing = place_sentence(findings, sentence.content, library, layout)
        findings, edits = edited(findings, placing), edits + placing
    return edits


def fields_to_fill(findings: SourcedText, layout: Layout) -> list[Field]:
    """Return the fields of the findings. The blank for lines and tubes offers its default text.

    No model can rule out a device, so on most abnormal films it is the reader who says "None."
    """
    offered = {
        (part.body_start, part.end): heading.default
        for part in headed_parts(findings.text)
        if findings.text[part.body_start : part.end] == BLANK
        and (heading := layout.heading(part.title)).anatomy == ("devices",)
    }
    return [
        replace(each, choices=(text,)) if (text := offered.get((each.start, each.end))) else each
        for each in fields_in(findings.text)
    ]


def is_headed(findings: SourcedText, layout: Layout) -> bool:
    """Return whether the findings have headings, or are empty and will be given some."""
    return bool(headed_parts(findings.text)) or (layout.is_headed and not findings.text.strip())


def heading_for(
    sentence: Sentence, headings: Sequence[Heading], library: TemplateLibrary
) -> Heading:
    """Return the heading that a sentence stands or belongs under, which may be the spare one."""
    for heading in headings:
        if heading.title.casefold() == sentence.heading.casefold() or not heading.title:
            return heading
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


def may_follow(sentence: str, after: Sentence, library: TemplateLibrary, layout: Layout) -> bool:
    """Return whether a sentence can stand after another, as it belongs under no other heading."""
    new = Sentence(0, 0, SourcedText.typed(sentence), parse_wording(sentence, library.language))
    fitting = (GENERAL, *layout.heading(after.heading).anatomy)
    return not after.heading or anatomy_of(new, library) in fitting


def anatomy_of(sentence: Sentence, library: TemplateLibrary) -> str:
    """Return the anatomy of the sentence's template, or else of what it is chiefly about."""
    template, parsed = library.get(sentence.origin.template or ""), sentence.parsed
    if template and template.anatomy != GENERAL:
        return template.anatomy
    if own := next((each for each in site_catalogue().in_use if each.key in parsed.topics), None):
        return own.anatomy
    stated = [name for name in ("device", *FINDINGS) if name in parsed.stated]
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
    titles = [part.title for part in headed_parts(findings.text)] or [""]
    headings = list(map(layout.heading, titles))
    abnormal = [each for each in others if not (each.parsed.is_normal or is_default_text(each))]
    placed = [(each, heading_for(each, headings, library)) for each in abnormal]
    edits = []
    for default in reversed(defaults):
        heading = layout.heading(default.heading)
        if overrules([(s, own == heading) for s, own in placed], still_open, default, heading):
            edits.append(removal(findings, default.start, default.end))
            findings = edits[-1].applied_to(findings)
    return edits


def overrules(
    abnormal: Iterable[tuple[Sentence, bool]],
    still_open: Collection[str],
    default: Sentence,
    heading: Heading,
) -> bool:
    """Return whether abnormal sentences or open findings leave no room for a default sentence.

    Each sentence comes with whether it shares the default's heading. There, a default stays only if
    it is certain to be about something else.
    """
    parsed = default.parsed
    alone = parse_wording(default.text, language_of(default.text))
    # "Nil of note." and a bare "Normal." speak for all that their heading is about.
    is_sweeping = not (alone.is_understood and alone.is_normal) or alone.topics != parsed.topics
    for finding in still_open:
        if finding in parsed.assumed_absent:
            return True
        if is_sweeping and {_ANATOMY_OF.get(finding), GENERAL} & _written_under(heading):
            return True
    return any(
        (is_beside and is_sweeping) or _contradicts(other, parsed, is_beside=is_beside)
        for other, is_beside in abnormal
    )


def _written_under(heading: Heading) -> set[str]:
    """Return a titled heading's own anatomy. Untitled prose is about everything."""
    return set(heading.anatomy) - {GENERAL} if heading.title else {GENERAL}


def _contradicts(other: Sentence, default: ParsedSentence, *, is_beside: bool) -> bool:
    parsed = other.parsed
    if other.origin.question:
        return other.origin.question in default.assumed_absent
    if parsed.stated & (default.denied if default.excepts else default.assumed_absent):
        return True
    unknown = [
        each for each in parsed.statements if not (is_normal(each) or findings_named(each.concepts))
    ]
    words = frozenset().union(*(each.concepts for each in unknown))
    denied = (
        each.concepts - QUALIFIERS
        for each in default.statements
        if not findings_named(each.concepts)
    )
    if any(each and each <= words for each in denied):  # "No pneumomediastinum"
        return True
    called_normal = {t.removeprefix("part:") for t in default.topics if t.startswith("part:")}
    if parsed.stated:  # "No acute bony abnormality" leaves room for degenerative change.
        is_about_acute = any("acute" in each.concepts for each in default.statements)
        return not is_about_acute and is_beside and bool(called_normal & _concepts(parsed))
    # An abnormality that is no known finding may lie in the very part that is called normal.
    named = words & ANATOMY
    return bool(called_normal & named or (called_normal and is_beside and not named & _DISTINCT))


def _concepts(parsed: ParsedSentence) -> frozenset[str]:
    return frozenset().union(*(each.concepts for each in parsed.statements))


def _structure(text: str) -> SourcedText:
    return SourcedText.from_pieces([(text, STRUCTURE)])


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
    line = (_structure(before), body, _structure(after))
    return Edit(position, position, SourcedText.from_pieces(p for e in line for p in e.pieces()))
