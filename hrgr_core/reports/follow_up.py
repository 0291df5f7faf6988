"""Following up: starting from a prior's report, marking what has changed, and naming devices.

These are operations on a `ReportDocument`. Carried sentences stand in its findings, and their
origin says whether they are confirmed, so undoing, saving and reopening keep that with the text.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from hrgr_core.drafts import Region, Source
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.mentions import ParsedSentence
from hrgr_core.reports.changes import Change
from hrgr_core.reports.devices import Device, is_misplaced
from hrgr_core.reports.document import ReportDocument
from hrgr_core.reports.editing import Edit, Sentence, parse_wording, removal, sentences_of
from hrgr_core.reports.fields import fields_in, is_filled_from
from hrgr_core.reports.placement import place_sentence
from hrgr_core.reports.prior_findings import (
    PriorFinding,
    PriorReport,
    Subject,
    as_sentence,
    device_in,
    names_in,
    pattern,
    prior_findings,
    rewritten,
    subjects_of,
    wording,
)
from hrgr_core.reports.problems import Place
from hrgr_core.reports.provenance import Carried, IntervalChange, Origin, SourcedText
from hrgr_core.reports.redrafting import is_as_drafted
from hrgr_core.reports.report import Section
from hrgr_core.reports.rules import critical_in
from hrgr_core.translation import tr

_STOPS = ".。"
_BOTH_SIDES = frozenset({"left", "right"})
_ONE_AT_A_TIME = ("endotracheal", "tracheostomy")
_ZONES = {"apex": "upper", "upper": "upper", "middle": "middle", "lower": "lower", "base": "lower"}


@dataclass(frozen=True)
class CarriedSentence:
    """A sentence of the findings that was carried from a prior."""

    sentence: Sentence
    carried: Carried
    parsed: ParsedSentence
    """What it said when it was carried."""

    @property
    def is_device(self) -> bool:
        return self.parsed.stated == {"device"}

    @property
    def needs_own_look(self) -> bool:
        """Return whether it is too grave or too doubtful to be confirmed with all the others."""
        is_critical = critical_in(self.parsed) or is_misplaced(self.parsed)
        return bool(is_critical or self.carried.addenda or fields_in(self.sentence.text))


def carried_sentences(document: ReportDocument) -> list[CarriedSentence]:
    """Return the carried sentences, in the order of the text."""
    return [
        CarriedSentence(each, carried, parse_wording(carried.wording, document.language))
        for each in document.sentences()
        if (carried := each.carried)
    ]


def carry_forward(document: ReportDocument, prior: PriorReport) -> Change:
    """Write a prior's findings and devices into the report, unconfirmed, as one step to undo.

    They take the place of drafted sentences that deny them or say the same. The prior's normal
    statements only fill gaps: none is carried on anything that the model states or asks about.
    """
    if not document.can_edit():
        return Change()
    document.settle()
    if carried_sentences(document):
        return Change(remarks=[tr("This report has already been started from a prior.")])
    found, writer = prior_findings(prior, document.language), _Writer(document)
    for each in sorted(found, key=lambda each: each.is_normal):
        is_wanted = writer.fills_a_gap if each.is_normal else writer.is_news
        if each.wording and is_wanted(each):
            carried = Carried(prior.study_id, len(prior.addenda), each.wording)
            writer.write(SourcedText.from_pieces([(each.wording, Origin(carried=carried))]))
    left_out = tr("This was not carried, because it only fits the prior: “{}”")
    remarks = [left_out.format(each.original) for each in found if not each.wording]
    if not writer.edits:
        return Change(remarks=remarks or [tr("The prior's report has nothing to add.")])
    return replace(document.edit(Section.FINDINGS, writer.edits), remarks=remarks)


def mark_progress(document: ReportDocument, index: int, progress: IntervalChange) -> Change:
    """Confirm one of `carried_sentences`, and reword it to say how its finding has changed.

    A normal statement is either still true or else taken out.
    """
    document.settle()
    items = carried_sentences(document)
    if not (document.can_edit() and index < len(items)):
        return Change()
    edit = _progress_edit(document.findings, items[index], progress, document.language)
    return _apply(document, [edit], edit.text.text)


def confirm_the_rest(document: ReportDocument) -> Change:
    """Mark every unconfirmed sentence as unchanged, except those that need a look of their own."""
    document.settle()
    if not document.can_edit():
        return Change()
    waiting = [each for each in carried_sentences(document) if each.carried.progress is None]
    edits = [
        _progress_edit(document.findings, each, IntervalChange.UNCHANGED, document.language)
        for each in reversed(waiting)
        if not each.needs_own_look
    ]
    remark = tr("Mark the rest one by one: they are critical, amended or to be measured.")
    return replace(_apply(document, edits), remarks=[remark] if len(edits) < len(waiting) else [])


def write_device(
    document: ReportDocument,
    device: Device,
    side: str | None,
    position: str,
    replacing: Carried | None = None,
) -> Change:
    """Write where a device ends, in place of what the draft or the prior said of it.

    An earlier pick is replaced too if it says the same, or if a patient has only one such tube.
    """
    if not document.can_edit():
        return Change()
    document.settle()
    writer, text = _Writer(document), device.sentence(side, position, document.language)
    subjects = subjects_of(parse_wording(text, document.language))
    positions = device.positions if device.key in _ONE_AT_A_TIME else (position,)
    picks = [device.sentence(side, each, document.language) for each in positions]

    def is_replaced(old: Sentence) -> bool:
        if replacing:
            return old.carried == replacing
        if not old.carried:
            return any(is_filled_from(each, old.text) for each in picks)
        return _is_covered(subjects_of(old.parsed), subjects)

    writer.write(SourcedText.typed(text), is_replaced)
    return _apply(document, writer.edits, text)


def has_unnamed_device(document: ReportDocument) -> bool:
    """Return whether a drafted sentence says only that there is some tube, line or device."""
    return any(
        _is_unnamed_device(each) and is_as_drafted(each, document.drafts, document.library)
        for each in document.sentences()
    )


def without_carried(findings: SourcedText, language: Language) -> SourcedText:
    """Return the findings without any sentence that was carried from a prior."""
    for each in reversed(sentences_of(findings, language)):
        if each.carried:
            findings = removal(findings, each.start, each.end).applied_to(findings)
    return findings


class _Writer:
    """Collects the edits that add sentences to the findings and make room for them."""

    def __init__(self, document: ReportDocument) -> None:
        self.edits: list[Edit] = []
        self._document = document
        self._text = document.findings
        draft = self._draft = document.latest_draft
        self._suspected = {*document.questions}
        if draft:
            self._suspected |= {*draft.likely, *draft.described}
            for each in draft.sentences:
                self._suspected |= document.language.parse(each.text).stated

    def is_news(self, finding: PriorFinding) -> bool:
        """Return whether the reader has not already written on the finding."""
        own = (s for s in self._sentences() if not (s.carried or self._is_drafted(s)))
        said = [subject for s in own for subject in subjects_of(s.parsed, with_denied=True)]
        subjects = subjects_of(finding.parsed)
        return not (subjects and _is_covered(subjects, said))

    def fills_a_gap(self, normal: PriorFinding) -> bool:
        """Return whether nobody has spoken of what a normal statement is about."""
        parsed, written = normal.parsed, [each.parsed for each in self._sentences()]
        stated = self._suspected.union(*(each.stated for each in written))
        topics = frozenset[str]().union(*(each.topics for each in written))
        # It may call normal the very part that an abnormality outside the catalogue lies in.
        has_unknown = any(each.topics and not (each.is_normal or each.stated) for each in written)
        is_clear = not (parsed.assumed_absent & stated or parsed.topics & topics or parsed.excepts)
        names_a_part = any(topic.startswith("part:") for topic in parsed.topics)
        return bool(parsed.topics) and is_clear and not (has_unknown and names_a_part)

    def write(
        self, new: SourcedText, is_replaced: Callable[[Sentence], bool] = lambda _: False
    ) -> None:
        parsed, lost = parse_wording(new.text, self._document.language), set[str]()
        for old in reversed(self._sentences()):
            if is_replaced(old) or (self._is_drafted(old) and self._gives_way(old, parsed)):
                self._add([removal(self._text, old.start, old.end)])
                if old.origin.sentence is not None:
                    lost |= {m.finding for m in old.parsed.mentions if not m.implied}
                    lost -= old.parsed.stated
        self._place(new)
        self._deny_again(lost)

    def _gives_way(self, old: Sentence, new: ParsedSentence) -> bool:
        """Return whether a drafted sentence denies the new one, or says nothing beyond it."""
        if not old.parsed.stated:
            return not old.parsed.excepts and bool(old.parsed.assumed_absent & new.stated)
        if _is_unnamed_device(old):
            return "device" in new.stated
        regions = {each.finding: each for each in self._draft.regions} if self._draft else {}
        places = frozenset[str]().union(*(each.concepts for each in new.statements))
        zones = {zone for word, zone in _ZONES.items() if word in places}
        for subject in subjects_of(old.parsed):
            sides, region = subject.sides, regions.get(subject.kind)
            if region and region.side:
                sides = _BOTH_SIDES if region.side == "bilateral" else frozenset({region.side})
            if region and region.zone and zones and not _may_be_one(region, zones):
                return False
            if not any(s.kind == subject.kind and sides <= s.sides for s in subjects_of(new)):
                return False
        return True

    def _deny_again(self, findings: set[str]) -> None:
        """Keep "no pneumothorax" when "no effusion or pneumothorax" gives way to an effusion."""
        library = self._document.library
        findings = findings - self._suspected - set(self._draft.not_assessed if self._draft else ())
        for finding in sorted(findings):
            if any(finding in each.parsed.topics for each in self._sentences()):
                continue
            only = (t for t in library.in_use if library.parse(t).assumed_absent == {finding})
            if template := next((t for t in only if library.parse(t).topics == {finding}), None):
                origin = Origin(Source.TEMPLATE, template.id)
                self._place(SourcedText.from_pieces([(template.wording, origin)]))

    def _place(self, new: SourcedText) -> None:
        self._add(place_sentence(self._text, new, self._document.library, self._document.layout))

    def _add(self, edits: Sequence[Edit]) -> None:
        for edit in edits:
            self._text = edit.applied_to(self._text)
        self.edits += edits

    def _sentences(self) -> Sequence[Sentence]:
        return sentences_of(self._text, self._document.language)

    def _is_drafted(self, sentence: Sentence) -> bool:
        return is_as_drafted(sentence, self._document.drafts, self._document.library)


def _apply(document: ReportDocument, edits: Sequence[Edit], written: str = "") -> Change:
    """Apply edits, close the questions that they answer, and point at the first field `written`."""
    change = document.edit(Section.FINDINGS, edits)
    document.remove_answered_questions(is_typing=False)
    start = document.findings.text.find(written)
    if start >= 0 and (fields := fields_in(written)):
        place = Place(Section.FINDINGS, start + fields[0].start, start + fields[0].end)
        return replace(change, selection=place)
    return change


def _is_covered(subjects: Sequence[Subject], by: Sequence[Subject]) -> bool:
    return bool(subjects) and all(
        any(each.overlaps(other) and each.sides <= (other.sides or each.sides) for other in by)
        for each in subjects
    )


def _may_be_one(region: Region, zones: set[str]) -> bool:
    """Return whether the model's finding may be the one in these zones. Only a lump stays put."""
    is_beside = "middle" in (region.zone, *zones) and region.finding not in ("mass", "nodule")
    return region.zone in zones or is_beside


def _is_unnamed_device(sentence: Sentence) -> bool:
    return sentence.parsed.stated == {"device"} and device_in(sentence.parsed) is None


def _progress_edit(
    findings: SourcedText, item: CarriedSentence, progress: IntervalChange, language: Language
) -> Edit:
    sentence, carried = item.sentence, item.carried
    base = carried.wording
    is_edited = sentence.text != _followed(base, carried.progress, language)
    if is_edited and carried.progress is not IntervalChange.GONE:
        suffix = wording(carried.progress, language) if carried.progress else ""
        base = as_sentence(sentence.text.rstrip(_STOPS).removesuffix(suffix), language)
    if not (text := _followed(base, progress, language)):
        return removal(findings, sentence.start, sentence.end)
    origin = Origin(carried=replace(carried, progress=progress))
    return Edit(sentence.start, sentence.end, SourcedText.from_pieces([(text, origin)]))


def _followed(sentence: str, progress: IntervalChange | None, language: Language) -> str:
    """Return a carried sentence as it reads after a mark, or "" if it is to be taken out."""
    parsed = parse_wording(sentence, language)
    if progress is None:
        return sentence
    if parsed.is_normal:
        return sentence if progress is IntervalChange.UNCHANGED else ""
    if progress is IntervalChange.GONE:
        return _gone(sentence, parsed, language)
    if parsed.compares:  # The reader has said it in their own words.
        return sentence
    text = sentence.rstrip(_STOPS)
    if progress is not IntervalChange.UNCHANGED:  # "Small" was the prior's judgement.
        plain = rewritten(pattern("degree", language).sub("", text), language)
        text = plain if parse_wording(plain, language).stated == parsed.stated else text
    return as_sentence(text + wording(progress, language), language)


def _gone(sentence: str, parsed: ParsedSentence, language: Language) -> str:
    """Return the sentence that says that a finding has resolved, or a device has been removed."""
    phrase = sentence.rstrip(_STOPS)
    for field in reversed(fields_in(phrase)):
        phrase = phrase[: field.start] + phrase[field.end :].lstrip()
    phrase = pattern("degree", language).sub("", pattern("before_name", language).sub("", phrase))
    phrase = pattern("after_name", language).split(phrase)[0].strip()
    phrase = re.sub(r"^[A-Z](?=[a-z])", lambda first: first[0].lower(), phrase)
    is_device, subjects = "device" in parsed.stated, set(subjects_of(parsed))
    for name in (phrase, names_in(parsed, language)):
        text = wording("removed" if is_device else "resolved", language).format(name=name)
        said = language.parse(text)
        is_gone = not subjects_of(said) and set(subjects_of(said, with_denied=True)) == subjects
        if subjects and is_gone:
            return text
    return ""
