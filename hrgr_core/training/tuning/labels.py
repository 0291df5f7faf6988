"""What a signed study says about each finding, and how much that counts. Free of torch.

A draft sways its reader, so a sentence that was merely left alone is weak evidence: learned at full
weight, it would teach the model its own mistakes. Silence is weak too, since reports leave out what
is incidental.
"""

from collections.abc import Iterable, Mapping, Set
from enum import StrEnum

from hrgr_core.nlp.labeller import passages
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.mentions import ParsedSentence
from hrgr_core.nlp.sections import findings_as_sentences
from hrgr_core.nlp.statements import Assertion
from hrgr_core.reports.provenance import (
    DEFAULT_TEXT,
    STRUCTURE,
    TYPED,
    Drafts,
    Fate,
    Origin,
    retained_sentences,
)
from hrgr_core.reports.report import Report


class Label(StrEnum):
    """What is known of one finding in one study."""

    PRESENT = "present"
    """The reader wrote, ticked, confirmed or marked it."""
    SUSPECTED = "suspected"
    LEFT_STATED = "left_stated"
    """The draft stated it, and the reader left that alone."""
    ABSENT = "absent"
    """The reader denied it, cleared its tick, or deleted the draft's statement of it."""
    IMPLIED_ABSENT = "implied_absent"
    """The reader called a part normal in which it would show."""
    LEFT_DENIED = "left_denied"
    UNMENTIONED = "unmentioned"
    """It counts as absent only at a site whose reports do state this finding."""
    UNKNOWN = "unknown"

    @property
    def is_case(self) -> bool:
        return self in (Label.PRESENT, Label.SUSPECTED, Label.LEFT_STATED)

    @property
    def weight(self) -> float:
        """Its weight in the loss, from 0 to 1."""
        return _WEIGHTS[self]


_WEIGHTS = {
    Label.PRESENT: 1.0,
    Label.SUSPECTED: 0.5,
    Label.LEFT_STATED: 0.3,
    Label.ABSENT: 1.0,
    Label.IMPLIED_ABSENT: 0.7,
    Label.LEFT_DENIED: 0.3,
    Label.UNMENTIONED: 0.5,
    Label.UNKNOWN: 0.0,
}
# Of two sentences on one finding, the later in this list counts. "No large effusion" is UNKNOWN.
_PRECEDENCE = (Label.IMPLIED_ABSENT, Label.UNKNOWN, Label.ABSENT, Label.SUSPECTED, Label.PRESENT)


def text_labels(text: str, language: Language) -> dict[str, Label]:
    """Return the labels of the findings that a text speaks of, as if its reader wrote it all."""
    return _labels_of(passage.parsed for passage in passages(text, language))


def is_readable(text: str, language: Language) -> bool:
    """Return whether the labeller makes anything of the findings, if only that all is normal."""
    parses = [passage.parsed for passage in passages(text, language)]
    return bool(_labels_of(parses)) or any(parsed.is_normal for parsed in parses)


def study_labels(
    report: Report, drafts: Drafts, marked: Set[str], language: Language
) -> dict[str, Label]:
    """Return a signed study's labels, without those that are unmentioned.

    `marked` are the findings that an annotation is tied to.
    """
    labels = text_labels(findings_as_sentences(report.findings.text, language), language)
    is_typed = all(span.origin == TYPED for span in report.findings.spans)
    written = labels if is_typed else _written_labels(report, drafts, language)
    for finding, label in labels.items():
        own = written.get(finding)
        if label is not Label.UNKNOWN and (own is None or own.is_case != label.is_case):
            labels[finding] = Label.LEFT_STATED if label.is_case else Label.LEFT_DENIED
    cases = {finding for finding, label in labels.items() if label.is_case}
    first = drafts.get(None)
    labels |= dict.fromkeys(set(first.described if first else ()) - cases, Label.ABSENT)

    asked = {finding for draft in drafts.values() for finding in draft.open}
    for finding, is_ticked in report.ticks.items():
        is_unanswered = finding in asked and labels.get(finding) is not Label.ABSENT
        if not is_ticked:
            labels[finding] = Label.UNKNOWN if is_unanswered else Label.ABSENT
        elif labels.get(finding) is not Label.SUSPECTED:
            labels[finding] = Label.PRESENT
    # The app suggests the impression from the findings, so it confirms none of them.
    for finding, label in text_labels(report.impression, language).items():
        if label.is_case and finding not in cases:
            labels[finding] = label
    # A mark outweighs silence and what was left alone, but not the reader's own denial.
    for finding in marked:
        labels[finding] = Label.UNKNOWN if labels.get(finding) is Label.ABSENT else Label.PRESENT
    return labels


def _written_labels(report: Report, drafts: Drafts, language: Language) -> Mapping[str, Label]:
    """Return the labels of the sentences that the reader typed, chose, edited or answered."""
    findings, retained = report.findings, retained_sentences(drafts, report.findings)

    def is_left_alone(origin: Origin) -> bool:
        if origin.sentence is None or origin not in retained:
            return origin in (DEFAULT_TEXT, STRUCTURE)
        is_answer = origin.sentence >= len(drafts[origin.redraft].sentences)
        is_chosen = is_answer or origin.alternative is not None
        return retained[origin].fate is Fate.KEPT and not is_chosen

    return _labels_of(
        passage.parsed
        for passage in passages(findings.text, language)
        if not all(
            is_left_alone(origin)
            for text, origin in findings.part(passage.start, passage.end).pieces()
            if any(map(str.isalnum, text))
        )
    )


def _labels_of(parses: Iterable[ParsedSentence]) -> dict[str, Label]:
    labels: dict[str, Label] = {}
    for parsed in parses:
        named = [mention for mention in parsed.mentions if not mention.implied]
        said = dict.fromkeys(parsed.assumed_absent, Label.IMPLIED_ABSENT)
        for mention in named:
            if mention.status == Assertion.ABSENT:
                label = Label.UNKNOWN if mention.partial else Label.ABSENT
            else:
                label = Label.PRESENT if mention.status == Assertion.PRESENT else Label.SUSPECTED
            said[mention.finding] = _stronger(said.get(mention.finding), label)
        for finding, label in said.items():
            labels[finding] = _stronger(labels.get(finding), label)
    return labels


def _stronger(earlier: Label | None, label: Label) -> Label:
    return max(earlier or label, label, key=_PRECEDENCE.index)
