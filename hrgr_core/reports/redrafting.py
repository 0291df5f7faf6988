"""Merging new sentences into findings: for a tick, an answer, a draft or a normal report.

A redraft does not replace the report. Only the sentences that the tick concerns change, so what
has been read need not be read again, and what was deleted does not come back. A tick never makes
the report call anything normal that it did not call normal before.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from hrgr_core.drafts import Draft, Source
from hrgr_core.names import finding_label
from hrgr_core.nlp.headings import headed_parts
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.mentions import ParsedSentence
from hrgr_core.reports.arranging import arranged
from hrgr_core.reports.editing import (
    Edit,
    Sentence,
    insertion,
    parse_wording,
    removal,
    sentences_of,
)
from hrgr_core.reports.fields import is_filled_from
from hrgr_core.reports.layouts import PROSE, Heading, Layout
from hrgr_core.reports.placement import (
    heading_for,
    is_default_text,
    is_headed,
    overrules,
    place_sentences,
)
from hrgr_core.reports.provenance import TYPED, Drafts, Origin, SourcedText, offered_wording
from hrgr_core.templates.library import Template, TemplateLibrary, anatomy_in_order, stock_templates
from hrgr_core.translation import tr


@dataclass(frozen=True)
class Ticks:
    """Choices in the checklist: True for each item that was ticked, False for each cleared."""

    findings: Mapping[str, bool] = field(default_factory=dict)
    templates: Mapping[str, bool] = field(default_factory=dict)
    """By id, the site's own templates, which the checklist offers beside the findings."""

    def __or__(self, later: "Ticks") -> "Ticks":
        return Ticks({**self.findings, **later.findings}, {**self.templates, **later.templates})


class TickEditor:
    """Works out which sentences some ticks take out of a report, and which they put in."""

    def __init__(
        self,
        report: SourcedText,
        drafts: Drafts,
        library: TemplateLibrary,
        ticks: Ticks,
        layout: Layout = PROSE,
    ) -> None:
        self._layout = layout
        self._report = report
        self._library = library
        self._sentences = sentences_of(report, library.language)
        self._untouched = {
            i for i, s in enumerate(self._sentences) if is_as_drafted(s, drafts, library)
        }
        self._dropped = {
            i for i, s in enumerate(self._sentences) if s.origin.question in ticks.findings
        }
        self._added: list[Sentence] = []
        self._cleared = {name for name, is_on in ticks.findings.items() if not is_on}
        self._ticked = {name for name, is_on in ticks.findings.items() if is_on}
        self._answered: dict[Sentence, str] = {}
        """By an added sentence, the finding whose question it answers."""
        self._apply_to_templates(ticks.templates)
        # A pacemaker's sentence also states a device, which comes and goes with it.
        others = (s.parsed.stated for s in self._standing() if not s.parsed.stated & self._cleared)
        gone = self._cleared | library.broader_than(self._cleared).difference(*others)
        self.wanted = frozenset((self._stated() - gone) | self._ticked)
        """The findings to ask a redraft for."""
        self._ticked |= library.broader_than(self._ticked)
        self._dropped |= {
            i for i in self._untouched if self._is_outdated(self._sentences[i].parsed)
        }

    def answer(self, finding: str, sentence: SourcedText) -> None:
        """Add the sentence that answers a ticked or cleared finding's question, in its place."""
        own = [each.parsed for each in self._standing() if not each.carried]
        said = (each for parsed in own for each in parsed.mentions)
        is_denied = any(m.finding == finding and not (m.sides or m.partial) for m in said)
        if not (is_denied if finding in self._cleared else any(finding in p.stated for p in own)):
            self.add(finding, sentence)

    def add(self, finding: str, sentence: SourcedText) -> None:
        """Add a sentence on a finding, in the place of its question if it has one."""
        self._added.append(self._sentence(sentence))
        self._answered[self._added[-1]] = finding

    def edits(
        self,
        redraft: Draft | None = None,
        redraft_id: int | None = None,
        *,
        keeps_normals: bool = False,
    ) -> list[Edit]:
        """Return the edits. Without a redraft, the library's templates describe the findings.

        With `keeps_normals`, they also restore what else a dropped normal sentence said.
        """
        offered = (
            [
                self._sentence(SourcedText.from_sentence(redraft, index, redraft_id))
                for index in range(len(redraft.sentences))
            ]
            if redraft
            else []
        )
        for new in offered:
            if new.parsed.stated and new.parsed.stated <= self.wanted - self._stated():
                self._added.append(new)
        for finding in sorted(self.wanted - self._stated() - set(self._answered.values())):
            if template := self._library.template_for(finding):
                self._added.append(self._from_template(template))
        offered += self._stock_sentences() if keeps_normals else []
        normal = [new for new in offered if new.parsed.is_normal]
        while fitting := next((new for new in normal if self._fills_a_gap(new.parsed)), None):
            normal.remove(fitting)
            self._dropped |= self._sharing_a_topic(fitting.parsed)
            self._added.append(fitting)
        return (
            self._as_headed_edits() if is_headed(self._report, self._layout) else self._as_edits()
        )

    def _stock_sentences(self) -> list[Sentence]:
        """Return the stock templates as the site words them: "otherwise clear", then defaults."""
        library = self._library
        stock = (library.resolve(each.id) for each in stock_templates(library.language))
        usable = (each for each in stock if each and not each.manual and "[" not in each.wording)
        found = map(self._from_template, dict.fromkeys((*library.defaults, *usable)))
        return sorted(found, key=lambda sentence: not sentence.parsed.excepts)

    def _apply_to_templates(self, ticks: Mapping[str, bool]) -> None:
        for template_id, is_on in ticks.items():
            if (template := self._library.resolve(template_id)) is None:
                continue
            parsed = self._library.parse(template)
            using = {i for i, s in enumerate(self._sentences) if s.origin.template == template_id}
            if not is_on:
                self._dropped |= using & self._untouched
                self._cleared |= parsed.stated - self._stated()
            elif not using:
                self._added.append(self._from_template(template))
                self._ticked |= parsed.stated
                self._dropped |= self._sharing_a_topic(parsed) & self._normal_untouched()

    def _is_outdated(self, parsed: ParsedSentence) -> bool:
        if parsed.stated & self._cleared:
            return True
        if parsed.excepts:  # "Otherwise clear" needs a finding to make room for.
            return (
                bool(parsed.assumed_absent & self._cleared)
                and not parsed.assumed_absent & self.wanted
            )
        return bool(parsed.assumed_absent & self._ticked)

    def _fills_a_gap(self, parsed: ParsedSentence) -> bool:
        """Return whether it restores a dropped normal statement, and contradicts nothing."""
        standing = [each.parsed for each in self._standing()]
        if not parsed.excepts and parsed.assumed_absent & self._stated():
            return False
        if any(parsed.topics & new.parsed.topics for new in self._added):
            return False
        if not self._sharing_a_topic(parsed) <= self._normal_untouched():
            return False
        # An abnormality that is no known finding may lie in the very part that it calls normal.
        has_unknown = any(r.topics and not (r.is_normal or r.stated) for r in standing)
        if has_unknown and any(topic.startswith("part:") for topic in parsed.topics):
            return False
        called_normal = frozenset().union(*(_reassures(s.parsed) for s in self._sentences))
        if not _reassures(parsed) <= called_normal:
            return False
        lost = frozenset().union(*(_reassures(self._sentences[i].parsed) for i in self._dropped))
        return bool(_covers(parsed) & lost.difference(*map(_covers, standing)))

    def _as_edits(self) -> list[Edit]:
        """Return the edits from the end backwards, so that earlier positions stay valid."""
        language, report, edits = self._library.language, self._report, []
        places = [self._place(new) for new in self._added]
        for index in range(len(self._sentences), -1, -1):
            old = self._sentences[index] if index < len(self._sentences) else None
            new = [
                s.content for s, place in zip(self._added, places, strict=True) if place == index
            ]
            joined = SourcedText.joined(new, language)
            if old and index in self._dropped:
                edits.append(
                    Edit(old.start, old.end, joined) if new else removal(report, old.start, old.end)
                )
            elif new:
                edits.append(
                    insertion(report, old.start if old else len(report.text), joined, language)
                )
            else:
                continue
            report = edits[-1].applied_to(report)
        return edits

    def _as_headed_edits(self) -> list[Edit]:
        """Return the edits that put answers in their questions' places, and the rest by heading."""
        report, edits = self._report, []
        answers = {finding: new for new, finding in self._answered.items()}
        added = list(self._added)
        for old in (self._sentences[index] for index in sorted(self._dropped, reverse=True)):
            if answer := answers.pop(old.origin.question or "", None):
                added.remove(answer)
                edits.append(Edit(old.start, old.end, answer.content))
            else:
                edits.append(removal(report, old.start, old.end))
            report = edits[-1].applied_to(report)
        return edits + place_sentences(report, added, self._library, self._layout)

    def _place(self, new: Sentence) -> int:
        """Return the index of the sentence that it replaces, or else one after its anatomy."""
        for index, old in enumerate(self._sentences):
            if old.origin.question and old.origin.question == self._answered.get(new):
                return index
        for index in sorted(self._dropped):
            if _covers(new.parsed) & _covers(self._sentences[index].parsed):
                return index
        for index, old in enumerate(self._sentences):
            if old.parsed.excepts and old.parsed.assumed_absent & new.parsed.stated:
                return index  # "Otherwise clear" must follow what it makes room for.
        rank, ranks = self._rank(new), list(map(self._rank, self._sentences))
        known = [(index, other) for index, other in enumerate(ranks) if other is not None]
        if rank is None:
            return len(ranks)
        if same := [index for index, other in known if other == rank]:
            return same[-1] + 1
        return next((index for index, other in known if other > rank), len(ranks))

    def _rank(self, sentence: Sentence) -> int | None:
        template = self._library.get(sentence.origin.template or "")
        if template is None and sentence.parsed.stated:
            template = self._library.template_for(min(sentence.parsed.stated))
        order = anatomy_in_order(self._library)
        return order.index(template.anatomy) if template and template.anatomy in order else None

    def _standing(self) -> list[Sentence]:
        return [s for i, s in enumerate(self._sentences) if i not in self._dropped] + self._added

    def _stated(self) -> set[str]:
        return {finding for each in self._standing() for finding in each.parsed.stated}

    def _sharing_a_topic(self, parsed: ParsedSentence) -> set[int]:
        return {
            i for i, s in enumerate(self._sentences) if s.parsed.topics & parsed.topics
        } - self._dropped

    def _normal_untouched(self) -> set[int]:
        return {index for index in self._untouched if self._sentences[index].parsed.is_normal}

    def _from_template(self, template: Template) -> Sentence:
        origin = Origin(Source.TEMPLATE, template.id)
        return self._sentence(SourcedText.from_pieces([(template.wording, origin)]))

    def _sentence(self, content: SourcedText) -> Sentence:
        return Sentence(
            0, len(content.text), content, parse_wording(content.text, self._library.language)
        )


def unmet_ticks(ticks: Ticks, sentences: Sequence[Sentence]) -> list[str]:
    """Return a remark for each ticked or cleared finding that the sentences do not agree with."""
    remarks = []
    for finding, is_on in ticks.findings.items():
        name = finding_label(finding)
        stating = [s for s in sentences if finding in s.parsed.stated]
        against = [s for s in sentences if finding in s.parsed.denied] if is_on else stating
        if is_on and not stating:
            text = tr("{}: no template describes it. Write it in your own words.")
            remarks.append(text.format(name))
        elif against:
            text = tr("{}: your own sentence says otherwise, and was left: “{}”")
            remarks.append(text.format(name, against[0].text))
    return remarks


def normal_report_edits(
    findings: SourcedText,
    normal: str,
    drafts: Drafts,
    library: TemplateLibrary,
    ticks: Mapping[str, bool],
    layout: Layout = PROSE,
) -> tuple[list[Edit], list[Sentence]]:
    """Return the edits that put `normal` in place of the model's sentences, and those that stay.

    A sentence on a ticked finding stays, because that finding is the radiologist's, whoever
    worded it.
    """
    language, edits, kept, whole = library.language, [], [], len(findings.text)
    for sentence in reversed(sentences_of(findings, language)):
        is_ticked = any(ticks.get(finding) for finding in sentence.parsed.stated)
        if is_ticked or not is_as_drafted(sentence, drafts, library):
            kept.append(sentence)
        else:
            edits.append(removal(findings, sentence.start, sentence.end))
            findings = edits[-1].applied_to(findings)
    new = SourcedText.typed(normal)
    if not layout.is_headed:  # The reader may have given it headings of their own.
        layout = Layout("", tuple(Heading.titled(part.title) for part in headed_parts(normal)))
        if not kept and headed_parts(findings.text) + headed_parts(normal):
            return [Edit(0, whole, new)], kept
    if layout.is_headed:
        return [Edit(0, whole, _normal_by_heading(kept[::-1], new, library, layout))], kept
    if kept:
        clauses = SourcedText.typed(_split_chained_clauses(normal, language))
        rest = sentences_to_add(kept, sentences_of(clauses, language))
        new = SourcedText.joined((each.content for each in rest), language)
    if new.text:
        edits.append(insertion(findings, len(findings.text), new, language))
    return edits, kept


def _normal_by_heading(
    kept: Sequence[Sentence], normal: SourcedText, library: TemplateLibrary, layout: Layout
) -> SourcedText:
    """Return the kept sentences under their headings, with what they leave of a normal report."""
    language = library.language
    own = sentences_of(normal, language)
    if kept or not headed_parts(normal.text):  # The links of a chain may have different headings.
        own = tuple(link for sentence in own for link in _links(sentence, language))
    abnormal = [
        (s, heading_for(s, layout.headings, library)) for s in kept if not s.parsed.is_normal
    ]
    added = []
    for new in sentences_to_add(kept, own) if kept else own:
        heading = heading_for(new, layout.headings, library)
        if not overrules([(s, at == heading) for s, at in abnormal], (), new, heading):
            added.append(new)
    return arranged([*kept, *added], library, layout)


def _links(sentence: Sentence, language: Language) -> Sequence[Sentence]:
    text = _split_chained_clauses(sentence.text, language)
    if text == sentence.text:
        return [sentence]
    links = sentences_of(SourcedText.typed(text), language)
    return [replace(link, heading=sentence.heading) for link in links]


def appended_draft_edits(
    findings: SourcedText,
    added: Sequence[Sentence],
    library: TemplateLibrary,
    layout: Layout,
    undeniable: Collection[str],
) -> list[Edit]:
    """Return the edits that add a draft's sentences below the findings, or under their headings."""
    written, language = findings.text, library.language
    if headed_parts(written):
        return place_sentences(findings, added, library, layout)
    if layout.is_headed:
        every = [*sentences_of(findings, language), *added]
        return [Edit(0, len(written), arranged(every, library, layout, undeniable))]
    gap = "\n" if written and not written.endswith("\n") else ""
    new = SourcedText.joined((each.content for each in added), language)
    return [
        Edit(len(written), len(written), SourcedText.from_pieces([(gap, TYPED), *new.pieces()]))
    ]


def sentences_to_add(
    written: Sequence[Sentence], offered: Iterable[Sentence], still_open: Collection[str] = ()
) -> list[Sentence]:
    """Return the offered sentences that neither repeat the written ones nor deny their findings.

    A finding that the written ones deny is kept: that is a second opinion, not a stale normal. Of
    the offered questions, those on the findings in `still_open` are kept.
    """
    stated = frozenset().union(*(each.parsed.stated for each in written))
    topics = frozenset().union(*(each.parsed.topics for each in written))

    def adds(new: Sentence) -> bool:
        parsed = new.parsed
        if new.origin.question:
            return new.origin.question in still_open
        if parsed.assumed_absent & stated and not parsed.excepts:
            return False
        if parsed.stated:
            return not parsed.stated <= stated
        is_repeat = any(new.text == each.text for each in written)
        return not (is_repeat or (parsed.topics and parsed.topics <= topics))

    return list(filter(adds, offered))


def _covers(parsed: ParsedSentence) -> frozenset[str]:
    return parsed.topics | parsed.stated | parsed.assumed_absent


def _reassures(parsed: ParsedSentence) -> frozenset[str]:
    """Return the findings that a sentence vouches for, and the parts that it calls normal."""
    return parsed.assumed_absent | {topic for topic in parsed.topics if topic.startswith("part:")}


def is_as_drafted(sentence: Sentence, drafts: Drafts, library: TemplateLibrary) -> bool:
    """Return whether a draft or a tick wrote all of it, and at most its fields were filled."""
    origin = sentence.origin
    if origin.carried:  # A prior's normal statement gives way as a draft's does.
        return sentence.parsed.is_normal and sentence.text == origin.carried.wording
    if len(sentence.content.spans) > 1 or origin.source is Source.USER:
        return False
    if origin.from_layout:
        return is_default_text(sentence)
    if origin.sentence is not None:
        return is_filled_from(offered_wording(drafts, origin), sentence.text)
    template = library.get(origin.template or "")
    return template is not None and is_filled_from(template.wording, sentence.text)


def _split_chained_clauses(text: str, language: Language) -> str:
    """Make a sentence of each clause, so that one finding does not rule out a whole chain."""
    units = language.units(text)
    is_chained = len(units) > len(language.sentences(text))
    return language.join(map(language.normalise, units)) if is_chained else text
