"""A report's text as a RIS exports it, divided into its sections and addenda."""

import html
import re
from dataclasses import dataclass

from hrgr_core.datasets.assembly import text_before_headings
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.sections import split_report
from hrgr_core.ris.dates import DATE
from hrgr_core.ris.signatures import RULE, SENTENCE_START, SignedText, without_signatures

_LINE_BREAK = re.compile(r"\\\.br\\|_x000[AD]_|\\r\\n|\\n|<br ?/?>|</(?:p|div|li)>|[\r\v\f]", re.I)
_TAG = re.compile(r"</?(?:html|body|p|div|span|font|b|i|u|em|strong|ul|ol|li)(?: [^<>]*)?>", re.I)
_ENTITY = re.compile(r"&(?:[a-z]{2,6}|#\d{2,5});")
_ADDENDUM_WORD = (
    r"(?i:(?:begin(?:ning)? (?:of )?|report )?addend(?:um|a)(?: report| begins)?)"
    r"|补充(?:报告|说明|意见|诊断)|更正报告|追加报告"
)
_DIVIDER = re.compile(
    rf"(?:{SENTENCE_START}|(?=[*=#]{{2}}|【)|(?= ADDENDUM ?:) ){RULE}*(?:"
    r"(?P<original>(?i:(?:original|final) report|end (?:of )?addendum|addendum ends)|原始?报告)"
    rf"(?: ?[:：.]|(?={RULE}*$)|(?= ?(?:[*=#-]{{2}}|】)))"
    rf"|(?:{_ADDENDUM_WORD})(?: ?#? ?\d\d?(?![\d/.-]| ?[cm]m))?"
    r"(?i: to (?:the )?(?:\w+ )?report(?: of)?)?"
    rf"(?:[ ,(（\-]*(?:(?i:on|dated) )?(?P<date>{DATE})"
    rf"|[ ,(（\-]*(?:(?i:(?:signed |added )?by) |(?=Dr\b)|(?<=\d[, ])|(?<=\d, ))"
    r"(?P<name>(?:(?!(?i:on)\b)[A-Z][\w.'’-]*,? ?){1,5}?)(?=[ ,]*(?:[:)\d]|on\b|$)))*"
    rf"[)）]?(?: ?[:：]|\.(?= )| [-–—] |(?={RULE}*$)|(?= ?(?:[*=#-]{{2}}|】)))"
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
_OPENING_SECTIONS = ("indication", "technique", "comparison", "findings")


@dataclass(frozen=True)
class DividedText:
    """The report and the addenda that one text holds."""

    report: SignedText
    addenda: tuple[SignedText, ...]
    is_preliminary: bool
    """Whether it calls itself preliminary."""


def divide(exported: str) -> DividedText:
    """Divide a text into the report and its addenda, which may come before it or after."""
    text = _LONG_RULE.sub(r"\1", plain_text(exported))
    dividers = list(_DIVIDER.finditer(text))
    ends = [*(each.start() for each in dividers), len(text)]
    own, added = [text[: ends[0]]], []
    for divider, end in zip(dividers, ends[1:], strict=True):
        if divider["original"]:
            own.append(text[divider.end() : end])
        else:
            added.append((divider, text[divider.end() : end]))
    if added and not "".join(own).strip():
        divider, last = added.pop()
        start = _start_of_report(last)
        added.append((divider, last[:start]))
        own = [last[start:]]
    report, is_preliminary = "\n".join(own), False
    if not any("final" in (each["original"] or "").lower() for each in dividers):
        is_preliminary = bool(_PRELIMINARY.search(report))
        report = _PRELIMINARY.sub("", report)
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
    return DividedText(without_signatures(report), tuple(addenda), is_preliminary)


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
