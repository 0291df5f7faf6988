"""Critical results: what in a report needs a call, and whether the call has been made.

The subject of a call is a string, which is stored. It is the name of a critical finding, such as
"pneumothorax"; a change from a preliminary report, such as "added:effusion"; or one of the
constants below.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from hrgr_core.names import join_list
from hrgr_core.nlp.findings import importance
from hrgr_core.nlp.languages import language_of, sentences_by_language
from hrgr_core.nlp.mentions import Mention
from hrgr_core.nlp.statements import Assertion
from hrgr_core.reports.fields import fields_in
from hrgr_core.reports.problems import CheckedSentence, Problem, ProblemKind, parse_sections
from hrgr_core.reports.questions import without_questions
from hrgr_core.reports.report import Report, Section
from hrgr_core.reports.rules import CRITICAL, OLD, SIGNIFICANT, critical_in, subject_in_words
from hrgr_core.translation import mark, tr

Sections = Mapping[str, str]
UNNAMED = "unnamed"
"""The subject of a call that a reader tried to make although the checks found nothing."""
MAJOR_DISCREPANCY = "major_discrepancy"
"""The subject for a preliminary report that has gone out, and that its attending graded so."""

_WORDS = {
    UNNAMED: mark("a result that the reader marked as critical"),
    MAJOR_DISCREPANCY: mark("a major discrepancy with the preliminary report"),
    "added": mark("{} (not in the preliminary report)"),
    "withdrawn": mark("{} (now withdrawn)"),
    "side": mark("{} on another side than in the preliminary report"),
}
_FINDING_OF = {rule.critical: finding for finding, rule in SIGNIFICANT.items() if rule.critical}


class Method(StrEnum):
    """How somebody was told. The values are stored."""

    TELEPHONE = "telephone"
    IN_PERSON = "in_person"
    PAGER = "pager"
    MESSAGE = "message"
    IN_REPORT = "in_report"
    """A sentence of the report says who was told, and how."""


class Outcome(StrEnum):
    """What came of a call. The values are stored."""

    REACHED = "reached"
    NOT_REACHED = "not_reached"
    NOT_NEEDED = "not_needed"
    """An attending closed the result without a call, as when the check was a false alarm."""


@dataclass(frozen=True)
class Call:
    """One attempt to tell somebody of a critical result."""

    person: str
    """Who was called; or the report's sentence; or why no call was needed."""
    at: datetime
    method: Method | None
    """None where no call was needed, and for a call that an earlier release recorded."""
    outcome: Outcome
    subjects: tuple[str, ...] = ()


@dataclass(frozen=True)
class CriticalRecord:
    """What is on record that bears on the text being written, be it a report or an addendum."""

    outstanding: tuple[str, ...] = ()
    """The subjects that stay open even if the text drops them: they were signed or called about."""
    closed: frozenset[str] = frozenset()
    earlier_texts: tuple[str, ...] = ()
    """The text of each preliminary version, and the text as it was under another patient."""
    preliminary: Report | None = None
    """The last preliminary report."""
    gone_out: Report | None = None
    """The last preliminary report that was sent, exported, printed or copied."""
    told: frozenset[str] = frozenset()
    """The subjects that somebody was told of, which the text cannot drop without another call."""
    is_major: bool = False
    """Whether the attending grades their changes as a major discrepancy."""


def checked_sections(report: Report) -> dict[str, str]:
    """Return a report's sections without the model's open questions, which state nothing."""
    return {**report.sections, Section.FINDINGS: without_questions(report.findings)}


def critical_findings(sections: Sections) -> list[str]:
    """Return the critical findings that a text states or suspects."""
    return _critical_names(_sentences(sections))


def unconfirmed(report: Report) -> set[str]:
    """Return the critical findings that only unfinished sentences state, as a draft's do.

    A sentence is unfinished while it has an empty field, unless the reader has ticked its finding.
    """
    unfinished: set[str] = set()
    confirmed: set[str] = set()
    for each in _sentences(checked_sections(report)):
        is_finished = not fields_in(each.text) or any(map(report.ticks.get, each.parsed.stated))
        (confirmed if is_finished else unfinished).update(critical_in(each.parsed))
    return unfinished - confirmed


def subjects_of(sections: Sections, record: CriticalRecord) -> list[str]:
    """Return all that somebody must be told about this text, whether or not they have been."""
    sentences = _sentences(sections)
    return [*_critical_names(sentences), *_changes(sentences, record)]


def untold(sections: Sections, record: CriticalRecord) -> list[str]:
    """Return the text's subjects that neither a call nor a sentence of its own has closed."""
    subjects = [each for each in subjects_of(sections, record) if each not in record.closed]
    return [] if subjects and told_sentence(sections, record) else subjects


def critical_problems(sections: Sections, record: CriticalRecord) -> Iterator[Problem]:
    """Yield a problem at the first sentence of each untold finding, and one for all the changes."""
    waiting = untold(sections, record)
    for sentence in _sentences(sections) if waiting else ():
        if new := [name for name in critical_in(sentence.parsed) if name in waiting]:
            waiting = [each for each in waiting if each not in new]
            message = tr("Critical finding ({}): the report does not say who was told.")
            finding = min(sentence.parsed.stated, key=importance, default=None)
            yield sentence.problem(
                ProblemKind.CRITICAL_NOT_COMMUNICATED,
                message.format(subjects_in_words(new)),
                finding,
            )
    if waiting:
        message = tr("This changes what was reported before, so somebody must be told of: {}.")
        text = message.format(subjects_in_words(waiting))
        end = len(sections.get(Section.FINDINGS, ""))
        yield Problem(ProblemKind.CHANGE_NOT_COMMUNICATED, Section.FINDINGS, end, end, text)


def told_sentence(sections: Sections, record: CriticalRecord) -> str:
    """Return the sentence which says that somebody was told, or else "".

    One that an earlier text already had is about that text. One in the indication is the
    referrer's. One that is followed by "No answer." records an attempt.
    """
    expected = language_of("\n".join(sections.values()))
    for text in (text for name, text in sections.items() if name != Section.INDICATION):
        found = [(text[a:b], own.phrasebook) for a, b, own in sentences_by_language(text, expected)]
        for (sentence, phrases), (following, _) in zip(
            found, [*found[1:], ("", None)], strict=False
        ):
            if not phrases.search("told", sentence) or phrases.search("not_told", sentence):
                continue
            has_failed = is_unanswered(sentence) or (
                is_unanswered(following) and not phrases.search("told", following)
            )
            if not (has_failed or any(sentence in each for each in record.earlier_texts)):
                return sentence
    return ""


def is_unanswered(words: str) -> bool:
    """Return whether the words say that nobody was reached, as "no answer" does."""
    return bool(language_of(words).phrasebook.search("unanswered", words))


def is_page(words: str) -> bool:
    """Return whether the words speak of paging somebody."""
    return bool(language_of(words).phrasebook.search("paged", words))


def subjects_in_words(subjects: Iterable[str]) -> str:
    """Return subjects as they stand inside a sentence."""
    unique = list(dict.fromkeys(subjects))
    named = [each for each in unique if each != UNNAMED and f"added:{each}" not in unique]
    return join_list(map(_in_words, named or unique))


def _in_words(subject: str) -> str:
    kind, _, name = subject.partition(":")
    return tr(_WORDS[kind]).format(subject_in_words(name)) if kind in _WORDS else tr(subject)


def _sentences(sections: Sections) -> list[CheckedSentence]:
    text = "\n".join(sections.get(each, "") for each in (Section.FINDINGS, Section.IMPRESSION))
    return parse_sections(sections, language_of(text))


def _critical_names(sentences: Sequence[CheckedSentence]) -> list[str]:
    return list(dict.fromkeys(name for each in sentences for name in critical_in(each.parsed)))


def _changes(now: Sequence[CheckedSentence], record: CriticalRecord) -> list[str]:
    """Return the grave changes from what has gone out, on paper or by a call."""
    if not (record.preliminary or record.gone_out or record.told):
        return []
    stated, changes = _stated(now), []
    known = [name for name in CRITICAL if name in record.told]
    if record.gone_out:
        then = _sentences(checked_sections(record.gone_out))
        known += _critical_names(then)
        before = _stated(then)
        for finding in SIGNIFICANT:
            if kind := _change(before.get(finding, []), stated.get(finding, [])):
                changes.append(f"{kind}:{finding}")
    if record.preliminary:  # Its critical findings were to be telephoned, with their sides.
        then = _sentences(checked_sections(record.preliminary))
        before = _stated(then)
        for finding in filter(None, map(_FINDING_OF.get, _critical_names(then))):
            if _change(before.get(finding, []), stated.get(finding, [])) == "side":
                changes.append(f"side:{finding}")
    still_critical = _critical_names(now)
    for name in known:
        finding = _FINDING_OF.get(name, name)
        if name not in still_critical and finding not in stated:
            changes.append(f"withdrawn:{finding if f'withdrawn:{finding}' in changes else name}")
    if record.is_major and (record.gone_out or record.told) and not changes:
        changes.append(MAJOR_DISCREPANCY)
    return list(dict.fromkeys(changes))


def _stated(sentences: Sequence[CheckedSentence]) -> dict[str, list[Mention]]:
    found: dict[str, list[Mention]] = {}
    for mention in (each for sentence in sentences for each in sentence.parsed.mentions):
        if mention.status != Assertion.ABSENT:
            found.setdefault(mention.finding, []).append(mention)
    return found


def _change(before: Sequence[Mention], after: Sequence[Mention]) -> str:
    """Return how one finding has changed, or "" unless that is grave."""
    if not any(map(_is_grave, (*before, *after))):
        return ""
    if not (before and after):
        return "added" if after else "withdrawn"
    old, new = _sides(before), _sides(after)
    return "side" if old and new and old != new else ""


def _sides(mentions: Sequence[Mention]) -> set[str]:
    sides = {side for each in mentions for side in each.sides}
    return {"left", "right"} if "bilateral" in sides else sides


def _is_grave(mention: Mention) -> bool:
    rule, concepts = SIGNIFICANT[mention.finding], mention.concepts
    is_news = concepts.isdisjoint(OLD | rule.explained_by)
    return bool(rule.critical) or (is_news and any(each.fits(concepts) for each in rule.rules))
