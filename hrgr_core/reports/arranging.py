"""Laying out whole findings under a layout's headings, and keeping them so as they are edited.

A layout's default text is the house wording of what is normal, so it takes the place of the model's
own normal sentences. It is never written against a finding that is stated, open or suspected.
"""

from collections.abc import Collection, Iterable, Sequence

from hrgr_core.drafts import Draft, DraftSentence, Source
from hrgr_core.nlp import languages
from hrgr_core.nlp.findings import FINDINGS, all_findings
from hrgr_core.nlp.headings import headed_parts
from hrgr_core.nlp.labeller import with_heading_as_subject
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.mentions import ParsedSentence
from hrgr_core.reports.editing import Edit, Sentence, edited, parse_wording, removal, sentences_of
from hrgr_core.reports.layouts import PROSE, Heading, Layout, stock_layouts
from hrgr_core.reports.placement import (
    BLANK,
    heading_for,
    heading_label,
    is_default_text,
    overruled_default_edits,
    overrules,
)
from hrgr_core.reports.provenance import DEFAULT_TEXT, STRUCTURE, Drafts, Origin, SourcedText
from hrgr_core.reports.questions import draft_with_questions, is_finished
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.templates.wordings import FIELD, with_fields_masked

DraftLines = list[tuple[str, list[DraftSentence]]]
"""For each line of a draft, its heading with the colon, and its sentences."""
_CLOSING_MARKS = tuple(".;!?。；！？，]”\"')）")


def arranged(
    sentences: Sequence[Sentence],
    library: TemplateLibrary,
    layout: Layout,
    still_open: Collection[str] = (),
) -> SourcedText:
    """Return the sentences under the layout's headings, one heading a line, with its default text.

    No default text denies a finding in `still_open`. A heading with nothing to say gets a blank.
    """
    language = library.language
    if not layout.headings:
        return _joined(sentences, language)
    under: dict[Heading, list[Sentence]] = {heading: [] for heading in layout.headings}
    for sentence in sentences:
        heading = heading_for(sentence, layout.headings, library)
        # A normal sentence of the model's is not worth a heading that the layout does not have.
        if heading in under or not _is_models_normal(sentence):
            under.setdefault(heading, []).append(_moved(sentence, heading, language))
    abnormal = [(s, h) for h, own in under.items() for s in own if not s.parsed.is_normal]
    defaults = {
        heading: []
        if any(each.parsed.is_normal and not _is_models_normal(each) for each in own)
        else _standing(heading, abnormal, still_open, language)
        for heading, own in under.items()
    }
    said = frozenset().union(*(_subjects(s.parsed) for own in defaults.values() for s in own))
    vouched_for = frozenset().union(*(each.parsed.denied for each in sentences))
    lines: list[tuple[str, Origin]] = []
    for heading, own in under.items():
        kept = [s for s in own if not (_is_models_normal(s) and _subjects(s.parsed) & said)]
        if defaults[heading]:
            first = [each for each in kept if not each.parsed.is_normal]
            kept = [*first, *defaults[heading], *(each for each in kept if each.parsed.is_normal)]
        if not kept:  # One sentence of the model's may have spoken for two headings.
            spare = _stock_defaults(heading, layout, library)
            vouched = [
                each for each in spare if each.parsed.denied and each.parsed.denied <= vouched_for
            ]
            kept = own or _not_overruled(vouched, heading, abnormal, still_open)
        label = heading_label(heading, language)
        body = _joined(kept, language) if kept else _blank()
        lines += [("\n" * bool(lines), Origin()), (label, STRUCTURE), *body.pieces()]
    return SourcedText.from_pieces(lines)


def arranged_draft(
    draft: Draft, library: TemplateLibrary, layout: Layout, *, asks: bool = True
) -> SourcedText:
    """Return a draft as a layout shows it. Without `asks`, its questions are left out."""
    text = draft_with_questions(draft) if asks else SourcedText.from_draft(draft)
    if draft.declined or not layout.headings:
        return text
    language, sentences = languages.language(draft.language), []
    # A span is one whole drafted sentence, even one that a template has split with a full stop.
    for span in text.spans:
        if span.origin.question or span.origin.sentence is not None:
            content = text.part(span.start, span.end)
            parsed = parse_wording("" if span.origin.question else content.text, language)
            sentences.append(Sentence(span.start, span.end, content, parsed))
    return arranged(sentences, library, layout, draft.undeniable)


def draft_lines(draft: Draft, library: TemplateLibrary, layout: Layout) -> DraftLines:
    """Return a draft by heading as plain sentences, for use outside the editor."""
    if draft.declined or not layout.headings:
        return [] if draft.declined else [("", list(draft.sentences))]
    text, language = arranged_draft(draft, library, layout, asks=False), library.language
    labels = {p.title: text.text[p.start : p.body_start] for p in headed_parts(text.text)}
    lines: dict[str, list[DraftSentence]] = {title: [] for title in labels or [""]}
    for sentence in sentences_of(text, language):
        own, index = lines[sentence.heading], sentence.origin.sentence
        if index is None:
            unseen = unassessed_in_default(sentence, {None: draft})
            own.append(DraftSentence(sentence.text, Source.DEFAULT, not_assessed=unseen))
        elif draft.sentences[index] not in own:
            own.append(draft.sentences[index])
    return [(labels.get(title, ""), own) for title, own in lines.items()]


def example_draft(library: TemplateLibrary, finding: str = "") -> Draft:
    """Return a draft to preview a layout with: the standard normals, around any one finding."""
    templates = list(filter(None, [library.template_for(finding)] if finding else []))
    said: frozenset[str] = frozenset({finding})
    for template in library.defaults:
        parsed = library.parse(template)
        if said.isdisjoint(parsed.topics | parsed.assumed_absent):
            templates.append(template)
            said |= parsed.topics
    sentences = tuple(DraftSentence(each.wording, Source.TEMPLATE, each.id) for each in templates)
    return Draft(
        "",
        sentences,
        dict.fromkeys(FINDINGS, 0.0),
        described=(finding,) if finding else (),
        language=library.language.code,
        is_erect_pa=True,
    )


def layout_of(findings: SourcedText, language: Language, known: Iterable[Layout] = ()) -> Layout:
    """Return the layout that some findings were written in.

    That is a `known` one with their headings, or else as much of it as the findings still show.
    """
    titles = [part.title for part in headed_parts(findings.text)]
    for layout in known:
        own = [heading.title for heading in layout.headings]
        if own and own == titles[: len(own)]:
            return layout
    if not titles and not any(span.origin.from_layout for span in findings.spans):
        return PROSE
    defaults = list(filter(is_default_text, sentences_of(findings, language)))
    headings = (
        Heading.titled(title, language.join(s.text for s in defaults if s.heading == title))
        for title in dict.fromkeys(titles or [""])
    )
    return Layout("", tuple(headings), language.code)


def draft_as_offered(
    draft: Draft, findings: SourcedText, known: Iterable[Layout] = ()
) -> SourcedText:
    """Return a draft in the layout of the findings that were made of it, to compare the two."""
    language = languages.language(draft.language)
    return arranged_draft(
        draft, TemplateLibrary((), language), layout_of(findings, language, known)
    )


def tidying_edits(
    before: SourcedText,
    after: SourcedText,
    library: TemplateLibrary,
    layout: Layout,
    still_open: Collection[str] = (),
    undeniable: Collection[str] = (),
    *,
    is_typing: bool = False,
) -> list[Edit]:
    """Return the edits that put the layout right after an operation has changed the findings.

    They remove default text that denies what is stated or `still_open`. A heading that was emptied
    gets its default text back, unless that denies something `undeniable`, and otherwise a blank.
    While the reader `is_typing`, a sentence counts only once it is finished.
    """
    if not any(span.origin.from_layout for span in after.spans) and not headed_parts(after.text):
        return []
    language = library.language
    sentences = sentences_of(after, language)
    said = [each for each in sentences if not is_typing or is_finished(each, after.text)]
    edits = overruled_default_edits(after, said, library, layout, still_open)
    after = edited(after, edits)
    was_empty = {part.title for part in headed_parts(before.text) if part.is_empty}
    abnormal = [(s, layout.heading(s.heading)) for s in sentences if not s.parsed.is_normal]
    for part in reversed(headed_parts(after.text)):
        body, heading = after.text[part.body_start : part.end], layout.heading(part.title)
        if part.is_empty and part.title not in was_empty:
            standing = _standing(heading, abnormal, {*still_open, *undeniable}, language)
            text = _joined(standing, language) if standing else _blank()
            edits.append(Edit(part.end, part.end, text))
        elif body != BLANK and (at := body.find(BLANK)) >= 0:
            start = part.body_start + at
            if after.origin_at(start) != STRUCTURE:
                continue
            edits.append(removal(after, start, start + len(BLANK)))
        else:
            continue
        after = edits[-1].applied_to(after)
    return edits


def unassessed_in_default(sentence: Sentence, drafts: Drafts) -> tuple[str, ...]:
    """Return the findings that a sentence of default text denies, and no model has assessed."""
    if not any(span.origin.from_layout for span in sentence.content.spans):
        return ()
    used = [draft for draft in drafts.values() if not draft.declined]
    assessed = {f for draft in used for f in draft.probabilities if f not in draft.not_assessed}
    assessed.discard("device")  # A model misses too many lines and tubes to rule them out.
    return tuple(f for f in all_findings() if f in sentence.parsed.assumed_absent - assessed)


def _blank() -> SourcedText:
    return SourcedText.from_pieces([(BLANK, STRUCTURE)])


def _is_models_normal(sentence: Sentence) -> bool:
    return sentence.parsed.is_normal and sentence.origin.sentence is not None


def _subjects(parsed: ParsedSentence) -> frozenset[str]:
    return parsed.topics | parsed.denied


def _moved(sentence: Sentence, heading: Heading, language: Language) -> Sentence:
    """Return the sentence as it must read under a heading: "Enlarged." needs its old one."""
    if sentence.heading.casefold() in ("", heading.title.casefold()) or sentence.origin.question:
        return sentence
    text = with_heading_as_subject(sentence.heading, sentence.text, language)
    if text == sentence.text:
        return sentence
    return Sentence(0, len(text), SourcedText.typed(text), parse_wording(text, language))


def _joined(sentences: Sequence[Sentence], language: Language) -> SourcedText:
    """Join sentences on one line, with a full stop after any that would run on into the next."""
    stop = SourcedText.typed(language.normalise("x")[-1])
    contents = [each.content for each in sentences]
    for index, content in enumerate(contents[:-1]):
        if not content.text.endswith(_CLOSING_MARKS):
            contents[index] = Edit(len(content.text), len(content.text), stop).applied_to(content)
    return SourcedText.joined(contents, language)


def _default_sentences(
    heading: Heading, texts: Iterable[str], language: Language
) -> list[Sentence]:
    found, label = [], heading_label(heading, language)
    for text in texts:
        content = SourcedText.from_pieces([(text, DEFAULT_TEXT)])
        parsed = parse_wording(label + text, language)
        found.append(Sentence(0, len(text), content, parsed, heading.title))
    return found


def _standing(
    heading: Heading,
    abnormal: Sequence[tuple[Sentence, Heading]],
    still_open: Collection[str],
    language: Language,
) -> list[Sentence]:
    """Return a heading's default text, without what is overruled. A chain keeps its other links."""
    found = []
    for whole in _default_sentences(heading, _sentences(heading.default, language), language):
        if _not_overruled([whole], heading, abnormal, still_open):
            found.append(whole)
        elif len(units := language.units(whole.text)) > 1 and not FIELD.search(whole.text):
            links = _default_sentences(heading, map(language.normalise, units), language)
            found += _not_overruled(links, heading, abnormal, still_open)
    return found


def _not_overruled(
    defaults: Iterable[Sentence],
    heading: Heading,
    abnormal: Sequence[tuple[Sentence, Heading]],
    still_open: Collection[str],
) -> list[Sentence]:
    return [
        default
        for default in defaults
        if not overrules([(s, own == heading) for s, own in abnormal], still_open, default, heading)
    ]


def _stock_defaults(heading: Heading, layout: Layout, library: TemplateLibrary) -> list[Sentence]:
    """Return the stock layout's default sentences that belong under a heading of this one."""
    language = library.language
    texts = (t for h in stock_layouts(language)[1].headings for t in language.sentences(h.default))
    return [
        each
        for each in _default_sentences(Heading("", ()), texts, language)
        if heading_for(each, layout.headings, library) == heading
    ]


def _sentences(text: str, language: Language) -> list[str]:
    return [text[start:end] for start, end in language.sentence_spans(with_fields_masked(text))]
