"""A report's text as a RIS exports it, divided into its sections and addenda."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hrgr_core.datasets.assembly import text_before_headings
from hrgr_core.nlp.chinese.script import HAN
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.mentions import ParsedSentence
from hrgr_core.nlp.sections import split_report
from hrgr_core.ris.dates import DATE
from hrgr_core.ris.signatures import RULE, SENTENCE_START, TIME_ZONE, SignedText, without_signatures

_LINE_BREAK = re.compile(r"\\\.br\\|_x000[AD]_|\\r\\n|\\n|<br ?/?>|</(?:p|div|li)>|[\r\v\f]", re.I)
_TAG = re.compile(r"</?(?:html|body|p|div|span|font|b|i|u|em|strong|ul|ol|li)(?: [^<>]*)?>", re.I)
_ENTITY = re.compile(r"&(?:[a-z]{2,6}|#\d{2,5});")
_ORIGINAL_WORD = r"(?i:(?:original|final) report|end (?:of )?addendum|addendum ends)|原始?报告"
_ADDENDUM_WORD = (
    r"(?i:(?:begin(?:ning)? (?:of )?|report )?addend(?:um|a)(?: report| begins)?"
    r"|supplement(?:ary|al) report)|补充(?:报告|说明|意见|诊断)|追加报告"
    # These are also ordinary words, and so need a colon.
    r"|(?:Correction|CORRECTION|Amendment|AMENDMENT|补充|更正)(?=[^\n.。]{0,40}[:：])"
)
_REVISION_WORD = r"(?i:(?:amended|corrected|revised) report)|更正报告"
# What may follow the word in an addendum's heading: "#2 to the report of 3/14/24, by Ann Lee".
_NUMBER = r" ?#? ?\d\d?(?![\d/.-]| ?[cm]m)"
_TO_THE_REPORT = r"(?i: to (?:the )?(?:\w+ )?report(?: of)?)"
_WRITTEN = r"(?i:(?:electronically )?(?:signed|added|created|entered|dictated|issued) )"
_WHEN = rf"{_WRITTEN}?(?i:(?:on|dated) )?(?P<date>{DATE})(?: {TIME_ZONE})?"
_BY_WHOM = (
    rf"(?:{_WRITTEN}?(?i:by) |(?=Dr\b)|(?<=\d[, ])|(?<=\d, )|(?<=[(（])(?=[{HAN}]))"
    rf"(?P<name>(?:(?!(?i:on|at)\b)[A-Z][\w.'’-]*,? ?){{1,5}}?|[{HAN}]{{2,4}})"
    r"(?=[ ,]*(?:[:：()）\d]|(?i:on)\b|$))"
)
_RULE_OR_LINE_END = rf"(?={RULE}*$)|(?= ?(?:[*=#-]{{2}}|】))"
_BEFORE_A_SENTENCE = r"(?<=[\dMm)])(?= [A-Z][a-z]+ [a-z])"
_DIVIDER = re.compile(
    rf"(?:{SENTENCE_START}|(?=[*=#]{{2}}|【)|(?= ADDENDUM ?:) ){RULE}*(?:"
    rf"(?P<original>{_ORIGINAL_WORD})(?: ?[:：.]|{_RULE_OR_LINE_END})"
    rf"|(?:(?P<revision>{_REVISION_WORD})|{_ADDENDUM_WORD})(?:{_NUMBER})?{_TO_THE_REPORT}?"
    rf"(?:[ ,(（\-]*(?:{_WHEN}|{_BY_WHOM}))*[)）]?"
    rf"(?: ?[:：]|\.(?= )| [-–—] |{_RULE_OR_LINE_END}|{_BEFORE_A_SENTENCE})"
    rf"){RULE}*[:：]?",
    re.MULTILINE,
)
_PRELIMINARY = re.compile(
    rf"^{RULE}*(?:this is an? )?(?:(?:preliminary|provisional|unverified|unsigned|draft|wet)"
    rf"(?: (?:report|result|interpretation|read(?:ing)?))?|初步报告|临时报告|未审核(?:报告)?)"
    rf"(?:{RULE}*$| ?[:：.。]| [-–—] | ?[*=#】]+)",
    re.IGNORECASE | re.MULTILINE,
)
# Searching takes a time that grows with the square of a rule's length.
_LONG_RULE = re.compile(rf"({RULE}{{20}})[*=#_~\-— \t]+")
_NOTHING = re.compile(r"\W*(?:none|nil|n/?a|no|无)?\W*", re.IGNORECASE)
_BLANK_LINE, _LINE_AFTER_A_STOP = re.compile(r"\n\s*\n"), re.compile(r"[.?。？]\s*\n")
_BEFORE_THE_FINDINGS = ("indication", "technique", "comparison")
_OPENING_SECTIONS = (*_BEFORE_THE_FINDINGS, "findings")


@dataclass(frozen=True)
class DividedText:
    """The report and the addenda that one text holds."""

    report: SignedText
    addenda: tuple[SignedText, ...]
    is_preliminary: bool
    """Whether it calls itself, or a part of itself, preliminary."""
    has_preliminary_title: bool
    """Whether its first line says only that, which counts before a status column."""


def divide(exported: str) -> DividedText:
    """Divide a text into the report and its addenda, which may come before it or after."""
    text = _LONG_RULE.sub(r"\1", plain_text(exported))
    # "Amended report" above everything else is the whole report's title.
    dividers = [
        each
        for each in _DIVIDER.finditer(text)
        if not each["revision"] or without_signatures(text[: each.start()]).text
    ]
    ends = [*(each.start() for each in dividers), len(text)]
    own, added, is_final = text[: ends[0]], [], False
    for divider, end in zip(dividers, ends[1:], strict=True):
        part = text[divider.end() : end]
        if not divider["original"]:
            added.append((divider, part))
        elif "final" in divider["original"].lower():
            own, is_final = _with_final_part(own, divider[0], part), True
        else:
            own += f"\n{part}"
    if added and not own.strip():
        divider, last = added.pop()
        start = _start_of_report(last)
        added.append((divider, last[:start]))
        own = last[start:]
    report, addenda = without_signatures(own), _addenda(added)
    if is_final or not (label := _PRELIMINARY.search(report.text)):
        return DividedText(report, addenda, is_preliminary=False, has_preliminary_title=False)
    # Further down, the label is all that tells an earlier reading from the report.
    rest = report.text if label.start() else report.text[label.end() :]
    is_title = not (label.start() or rest.partition("\n")[0].strip())
    report = replace(report, text=rest.strip())
    return DividedText(report, addenda, is_preliminary=True, has_preliminary_title=is_title)


def _with_final_part(before: str, heading: str, final: str) -> str:
    """Add what is headed "Final report". If it is whole, it replaces a preliminary one above."""
    if not (label := _PRELIMINARY.search(before)):
        return f"{before}\n{final}"
    if {"findings", "impression"} <= into_sections(final).keys():
        return f"{before[: label.start()]}\n{final}"
    return f"{before}{heading}{final}"


def _addenda(added: Sequence[tuple[re.Match[str], str]]) -> tuple[SignedText, ...]:
    """Return the addenda, given each heading and the text under it."""
    addenda, heading = [], SignedText("")
    for divider, written in added:
        signed = without_signatures(written)
        # A heading with nothing under it may be followed by another, as by "Addendum: ...".
        heading = SignedText(
            signed.text,
            signed.signer or (divider["name"] or "").strip(" ,") or heading.signer,
            signed.date or divider["date"] or heading.date,
        )
        if not _NOTHING.fullmatch(signed.text):
            addenda.append(heading)
            heading = SignedText("")
    return tuple(addenda)


def plain_text(cell: str) -> str:
    """Return a cell's text without the markup in which a RIS stores it."""
    if cell.startswith("{\\rtf"):
        from striprtf.striprtf import rtf_to_text

        return str(rtf_to_text(cell, errors="replace")).strip()  # type: ignore[no-untyped-call]
    text = _TAG.sub("", _LINE_BREAK.sub("\n", cell.replace("_x000D_\n", "\n")))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).replace("\xa0", " ").strip()


def into_sections(text: str) -> dict[str, str]:
    """Return a report's sections by name, without losing any of its text.

    Text under another heading keeps that heading. It joins the indication if it comes before the
    findings, and otherwise the impression, as a recommendation does.
    """
    language = language_of(text)
    text = _with_findings_heading(text, language)
    report = split_report(text, language)
    sections = dict(report.sections)
    findings, impression = sections.get("findings", ""), sections.get("impression", "")
    if not (findings or impression):
        return {"findings": text}
    start = text.rfind((findings or impression).partition("\n")[0])
    others = [("technique", text_before_headings(text, findings, language))]
    others += [
        ("indication" if text.find(e) < start else "impression", e) for e in report.set_aside
    ]
    for name, other in others:
        sections[name] = "\n".join(filter(None, (sections.get(name), other)))
    return {name: text for name, text in sections.items() if text}


def without_heading(impression: str) -> str:
    """Return an impression without the heading that its column may repeat."""
    label, *rest = re.split("[:：]", impression, maxsplit=1)
    heading = language_of(impression).phrasebook.headings.get(label.strip().lower())
    return rest[0].strip() if rest and heading == "impression" else impression


def _with_findings_heading(text: str, language: Language) -> str:
    """Give a heading to findings that follow the history or the comparison without one."""

    def parses(part: str) -> list[ParsedSentence]:
        return [each for each in map(language.parse, language.sentences(part)) if each.mentions]

    sections = split_report(text, language).sections
    title = sections.get("findings", "")
    opening = filter(None, map(sections.get, _BEFORE_THE_FINDINGS))
    last = max(opening, key=text.find, default="")
    paragraph = _BLANK_LINE.search(last)
    cut = paragraph or _LINE_AFTER_A_STOP.search(last)
    if not (cut and text.lstrip().startswith(title)) or parses(title):
        return text
    above, rest, below = text.rpartition(last[cut.end() :])
    found = parses(rest)
    # A history's second line may name a disease too, but it does not call the chest normal.
    is_report = (paragraph and found) or any(each.is_normal for each in found)
    if rest and (is_report or not (title or sections.get("impression"))):
        heading = next(n for n, of in language.phrasebook.headings.items() if of == "findings")
        return f"{above}{heading}:\n{rest}{below}"
    return text


def _start_of_report(text: str) -> int:
    """Return where a whole report begins below an addendum, or else the text's length."""
    headings = language_of(text).phrasebook.headings
    starts: dict[str | None, int] = {}
    for label in re.finditer(r"^[ \t]*([^\n:：]{2,30})[:：]", text, re.MULTILINE):
        if text[: label.start()].strip():
            starts.setdefault(headings.get(label[1].strip().lower()), label.start())
    return (
        min(starts.get(each, len(text)) for each in _OPENING_SECTIONS)
        if "findings" in starts
        else len(text)
    )
