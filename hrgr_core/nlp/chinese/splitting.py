"""Chinese text cut into sentences, and a sentence into the clauses that can stand alone."""

import re
from collections.abc import Iterator

from hrgr_core.nlp.chinese.script import HAN
from hrgr_core.nlp.phrasebook import Phrasebook

Span = tuple[int, int]

_BOUNDARY = re.compile(r"""[。｡；;！!？?.．]+[”’"'）)】]*|[\n\u2028\u2029]""")
_LIST_MARK = re.compile(
    r"\s*(?:\d{1,2}[.．](?!\d)|\d{1,2}[)）]|\d{1,2}、(?!\d)|[(（][\d一二三四五六七八九十]{1,2}[)）]"
    r"|[一二三四五六七八九十]、|[①-⑳⒈-⒛]|[-•*·●](?!\d))?\s*"
)
_NEXT_ITEM = re.compile(rf"(?<=[\s，,])\d{{1,2}}[.．、](?=\s*[{HAN}])")
_ABBREVIATION = re.compile(r"(?<![a-z])(?:dr|vs|no|[a-z]\.[a-z]|[a-z](?=\.[a-z]\.))\.", re.I)
_UNFINISHED = re.compile(r"(?:[，,、及和与或伴]|未见|未见明显|可见|考虑|考虑为)[ \t\r]*$")
_WRAPPED_LENGTH = 30
_COMMA = re.compile(r"[（(][^（()）]*[)）]|(?P<comma>，|(?<!\d),|,(?!\d))\s*")
_WORD = re.compile(r"[^\W_]")
_LOOK_BACK = 8
_LONGEST_CONTEXT = 200  # Of a line or a clause, so that the work on a long one stays in proportion.


def sentence_spans(text: str) -> list[Span]:
    return [(start, end) for start, end in _spans(text) if _WORD.search(text, start, end)]


def unit_spans(text: str, phrasebook: Phrasebook) -> list[Span]:
    """A comma ends a unit only where the next clause has a subject of its own."""
    found = []
    for start, stop in sentence_spans(text):
        commas = [match for match in _COMMA.finditer(text, start, stop) if match["comma"]]
        for comma, end in zip(commas, [*(c.start() for c in commas[1:]), stop], strict=False):
            before = text[max(start, comma.start() - _LONGEST_CONTEXT) : comma.start()]
            if _stands_alone(before, text[comma.end() : end], phrasebook):
                found.append((start, comma.end("comma")))
                start = comma.end()
        found.append((start, stop))
    return found


def _stands_alone(before: str, clause: str, phrasebook: Phrasebook) -> bool:
    search = phrasebook.search
    if not _WORD.search(before) or search("leads_in", before) or search("leans_back", clause):
        return False
    if search("own_subject", clause):
        return True
    # After "右肺纹理清晰", "肺内未见实变" is still about the right.
    return bool(search("paired_subject", clause)) and not search("one_side", before)


def _spans(text: str) -> Iterator[Span]:
    start, is_listed = _after_list_mark(text, 0)
    searched = 0
    for boundary in _BOUNDARY.finditer(text + "\n"):
        # In "1.肺炎 2.积液" the number starts the next item.
        while is_listed and (
            item := _NEXT_ITEM.search(text, max(start, searched), boundary.end() + 2)
        ):
            if item.start() >= boundary.start():
                break
            yield start, start + len(text[start : item.start()].rstrip())
            start, is_listed = _after_list_mark(text, item.start())
        searched = boundary.start() - _LOOK_BACK
        if boundary.start() >= start and _ends_sentence(text, boundary):
            yield start, start + len(text[start : boundary.end()].rstrip())
            start, is_listed = _after_list_mark(text, min(boundary.end(), len(text)))


def _after_list_mark(text: str, position: int) -> tuple[int, bool]:
    mark = _LIST_MARK.match(text, position)
    assert mark is not None  # Every part of the pattern is optional.
    return mark.end(), bool(mark[0].strip())


def _ends_sentence(text: str, boundary: re.Match[str]) -> bool:
    start, end = boundary.span()
    before, after = text[max(start - _LOOK_BACK, 0) : start], text[end : end + _LOOK_BACK]
    if end >= len(text):
        return True
    if boundary[0].isspace():
        return not _is_wrapping(text, start)
    if boundary[0][0] in "?？":  # Not in "结节（炎性？）" or "炎症？，建议复查".
        return not (boundary[0][-1] in ")）" or after.lstrip()[:1] in "，,、")
    if boundary[0] in ".．":
        is_decimal = before[-1:].isdigit() and after[:1].isdigit()
        near = _ABBREVIATION.finditer(text, max(start - _LOOK_BACK, 0), end + _LOOK_BACK)
        return not is_decimal and not any(m.start() <= start < m.end() for m in near)
    return True


def _is_wrapping(text: str, position: int) -> bool:
    """A line break inside a sentence, as an export with lines of fixed width leaves."""
    line = text[max(position - _LONGEST_CONTEXT, 0) : position].rpartition("\n")[2].rstrip()
    following = text[position + 1 : position + _LONGEST_CONTEXT].partition("\n")[0]
    if not following.strip() or _after_list_mark(following, 0)[1]:
        return False
    if line.endswith(("，", ",")) or not line:
        return len(line) > _WRAPPED_LENGTH
    is_heading_answered = re.search(r"[:：]\s*未见$", line)
    return bool(_UNFINISHED.search(line)) and not is_heading_answered
