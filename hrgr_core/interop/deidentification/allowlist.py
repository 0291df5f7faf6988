"""The allowlist of report language, which masks everything else in text that leaves a workspace.

A list of names can never be complete, so this keeps what is known to be report language instead. Of
numbers it keeps only measurements, small counts, ages under 90 and vertebral or rib levels.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise

from hrgr_core.interop.deidentification import chinese, english
from hrgr_core.nlp.chinese.script import HAN

MASK = "XXXX"
"""What replaces masked text. The public collections use it too, so training understands it."""

Span = tuple[int, int]

_ADDRESS = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}[@＠][\w.-]+\w|\b(?:https?://|www\.)[!-~]+(?<![.,;)])"
    r"|(?<![\w.-])[\w.-]{1,64}\.(?:com|org|net|edu|gov|uk|cn)\b(?:/[!-~]*)?",
    re.ASCII | re.IGNORECASE,
)
# Circled letters, flags and the like are neither words nor punctuation.
_ODD_SIGNS = re.compile(
    r"[^\w\s!-~\xa1-\xff\u0300-\u036f\u2000-\u206f\u2103\u2190-\u22ff\u25a0-\u25ff"
    r"\u3000-\u303f\uff01-\uff65]+"
)
_CODE = re.compile(rf"[^\W_{HAN}]+")
_HAN = re.compile(f"[{HAN}]")
_WITHIN_ONE_MASK = re.compile(r"(?:,? )?|[-^'’/:·]")
# A Chinese comma is never a decimal one.
_TO_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) != "，"}


_MAX_STATED_AGE = 89  # Few are older, so a greater age would point to a person.
_CONTEXT_LENGTH = 40

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|(?:Nov|Dec)(?:ember)?)(?![a-z])"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_ZH = "[〇零一二两兩三四五六七八九十百廿]"
_ZH_NUMBER = rf"(?:\d{{1,4}}|{_ZH}{{1,4}})"
_SPELT = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)"
_DATES_AND_IDS = re.compile(
    "|".join(
        [
            rf"(?<![\d.]){_DAY}(?: of |[ -])?(?!(?-i:may) [a-z]){_MONTH}(?:\.?,?[ -]?\d\d\b)?",
            rf"\b{_MONTH}\.?[ -]?{_DAY}\b(?:, ?\d\d\b)?|\b(?:in|since|last|early|late) (?-i:MAY)\b",
            r"\b(?:on|since) the \d\d?(?:st|nd|rd|th)\b(?! ?[a-z-]*(?:rib|and|to|left|right|"
            r"posterior|anterior|lateral|thoracic|day|view|image))",
            r"(?<![\d.])\d\d?(?:[.:]\d\d)? ?[ap]\.?m\b|\b\d\d?h\d\d\b",
            rf"(?:{_ZH_NUMBER} ?年 ?)?{_ZH_NUMBER} ?月 ?(?:{_ZH_NUMBER} ?[日号號]|[份初底])",
            rf"{_ZH_NUMBER} ?年 ?{_ZH_NUMBER} ?月|{_ZH}{{4,}}",
            rf"(?:九十|一?百){_ZH}*(?=多?周?[岁歲])",
            rf"九旬|(?<=生[于於]){_ZH}+",
            rf"{_ZH_NUMBER} ?[时時点點] ?{_ZH_NUMBER} ?分",
            rf"{_ZH_NUMBER}(?= ?(?:[床号號]|病[房区區]))",
            rf"\b(?:ninety|hundred)(?:(?: and)?[ -]{_SPELT})?\b",
            rf"(?:周|星期)[一二三四五六日](?![个枚处次])|\b{_SPELT}(?:[ -]{_SPELT}){{3,}}\b",
        ]
    ),
    re.IGNORECASE,
)
# Digits with the signs between them, or three groups and more with spaces.
_NUMBER = re.compile(r"\d+(?: \d+(?![.,]\d)){2,}|\d+(?:[-–.,:/]\d+)*")
_VALUE = r"\d{1,4}(?:[.,]\d{1,3})?"
_MEASUREMENT = re.compile(rf"{_VALUE}(?:[-–]{_VALUE})?")
_UNIT = re.compile(
    rf"(?: ?(?:[x×*~]|to|by) ?{_VALUE}){{0,2}}[ -]?"
    r"(?:(?:[cm]m|ml|cc|[mk]?g|lbs?|pounds?|hu|fr|french|kvp?|mmhg|degrees?|percent|lit(?:er|re)s?"
    r"|(?:centi|milli)met(?:er|re)s?)(?![a-wyz])|[%°℃]|[厘毫][米升]|公分)",
    re.IGNORECASE,
)
_STARTS_A_CODE = re.compile(r"(?<![a-zA-Z])[A-WYZ]{1,4}$")
_DURATION = re.compile(r"[ -]?(?:(?:day|week|wk|month|year|yr|view|time)s?\b|[天周年]|个月)", re.I)
_AFTER_A_LABEL = re.compile(
    r"(?:\b(?:bed|room|ward|bay|floor|apt|suite|ext|extension|bleep|pager|tel|phone|mrn|id|number"
    r"|accession|dob|born(?: in| on)?)|\bno\.|[号號]|电话|生于)[.:# ]*['’]?$|(?<!\w)['’]$",
    re.IGNORECASE,
)
_BEFORE_A_STREET = re.compile(r"(?: [A-Z]\w+){1,3} (?i:street|st|road|rd|avenue|ave|lane|drive)\b")
_INTRODUCES_A_DATE = re.compile(
    r"(?:\b(?:on|at|since|from|dated?|of|until|prior)|[@于]):? ?$", re.I
)
_LEVEL = re.compile(r"(?<![a-z])[ctls]$|[第胸腰颈]$|\bribs? $", re.IGNORECASE)
_BEFORE_RIBS = re.compile(
    r"(?:th)? ?(?:(?:left|right|anterior|posterior) )*ribs?\b|[前后]?肋", re.I
)
_OF_A_RATIO = re.compile(r"\b(?:ctr|ratio)(?: is| of| ?=|:)? ?$", re.IGNORECASE)
_FRACTIONS = frozenset(["1/2", "1/3", "2/3", "1/4", "3/4"])


class Allowlist:
    """The built-in English and Chinese report language, with the words that a site has approved.

    Its methods take `names`: those of the people whom the text may mention. They stay masked even
    if approved, and where one is also a listed word, it is masked wherever it reads as a name.
    """

    def __init__(self, approved: Iterable[str] = (), of_findings: Iterable[str] = ()) -> None:
        """`of_findings` are the names and sentences of the site's own findings."""
        self.approved = frozenset(word for each in approved for word in words_in(each))
        known = self.approved.union(*map(words_in, of_findings))
        self._english = english.EnglishMasker(word for word in known if not _HAN.match(word))
        self._chinese = chinese.ChineseMasker(word for word in known if _HAN.match(word))

    def mask(
        self,
        text: str,
        names: Iterable[str] = (),
        replace: Callable[[Span], str] = lambda span: MASK,
    ) -> str:
        """Return the text with XXXX for each name, date, identifier and unlisted word."""
        pieces, position = [], 0
        for start, end in self.masked_spans(text, names):
            pieces += [text[position:start], replace((start, end))]
            position = end
        return "".join(pieces) + text[position:]

    def allows(self, text: str, names: Iterable[str] = ()) -> bool:
        """Return whether a word, a sentence or a report is report language throughout."""
        return not self.masked_spans(text, names)

    def masked_spans(self, text: str, names: Iterable[str] = ()) -> list[Span]:
        """Return the spans to mask, in order, with neighbours joined to hide a name's length."""
        text, names = text.translate(_TO_HALF_WIDTH), tuple(names)
        found = [
            *_identifier_spans(text),
            *(span for span, _ in self._english.masked_words(text, names)),
            *(span for span, _ in self._chinese.masked_words(text, names)),
        ]
        return _join_spans(text, _with_whole_codes(text, found)) if found else []

    def unlisted_words(self, text: str, names: Iterable[str] = ()) -> list[tuple[str, Span]]:
        """Return the words that are masked only for not being listed, which a user may approve."""
        text, names = text.translate(_TO_HALF_WIDTH), tuple(names)
        words = chain(
            self._english.masked_words(text, names), self._chinese.masked_words(text, names)
        )
        spans = [span for span, is_name in words if not is_name]
        hidden = {at for span in _identifier_spans(text) for at in range(*span)} if spans else set()
        return [
            (word, (start, end))
            for start, end in spans
            if start not in hidden
            for word in words_in(text[start:end])
        ]

    def allows_token(self, token: str) -> bool:
        """Return whether a model's vocabulary may hold a token, judged without context."""
        return not re.search(r"\d{5}|@", token) and all(
            self._chinese.allows_word(word) if _HAN.match(word) else self._english.allows_word(word)
            for word in words_in(token)
        )


def words_in(text: str) -> list[str]:
    """Return the words and runs of Chinese characters in a text, as the lists spell them."""
    plain = unicodedata.normalize("NFKC", text)
    return [*map(english.fold_case, english.WORD.findall(plain)), *chinese.han_runs(plain)]


def _identifier_spans(text: str) -> Iterator[Span]:
    """Yield the spans of addresses, unusual symbols and identifying numbers."""
    yield from (match.span() for match in _ADDRESS.finditer(text))
    yield from (match.span() for match in _ODD_SIGNS.finditer(text))
    yield from _identifying_numbers(text)


def _with_whole_codes(text: str, spans: list[Span]) -> list[Span]:
    """Widen the masks so that no half of a code such as `CR2093` is left."""
    hidden = {at for span in spans for at in range(*span)}
    codes = (match.span() for match in _CODE.finditer(text))
    return spans + [span for span in codes if not hidden.isdisjoint(range(*span))]


def _join_spans(text: str, spans: list[Span]) -> list[Span]:
    """Sort the spans, and join those that overlap or are parts of one name."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        last = joined[-1][1] if joined else None
        if last is not None and (start <= last or _WITHIN_ONE_MASK.fullmatch(text, last, start)):
            joined[-1] = (joined[-1][0], max(last, end))
        else:
            joined.append((start, end))
    return joined


def _identifying_numbers(text: str) -> Iterator[tuple[int, int]]:
    """Yield the spans of dates, times, and numbers that could identify someone."""
    yield from (match.span() for match in _DATES_AND_IDS.finditer(text))
    for match in _NUMBER.finditer(text):
        start, end = match.span()
        if not _is_kept_number(
            match[0],
            text[max(start - _CONTEXT_LENGTH, 0) : start],
            text[end : end + _CONTEXT_LENGTH],
        ):
            yield start, end


def _is_kept_number(number: str, before: str, after: str) -> bool:
    """Return whether the text around a number shows it to be a measurement, count or level."""
    if _MEASUREMENT.fullmatch(number) and _UNIT.match(after) and not _STARTS_A_CODE.search(before):
        return True
    if (
        len(number) > _CONTEXT_LENGTH
        or _AFTER_A_LABEL.search(before)
        or _BEFORE_A_STREET.match(after)
    ):
        return False
    if re.fullmatch(r"0(?:[.,]\d{1,3})?", number):
        return True
    parts = re.split(r"[-–,:/ ]", number)
    if not all(re.fullmatch(r"(?!0\d)\d\d?(?:\.\d\d?)?", part) for part in parts):
        return False
    values = [float(part) for part in parts]
    if max(values) > _MAX_STATED_AGE + 0.99 or ":" in number:
        return False
    if number.isdigit():
        return True
    is_ascending = all(a < b for a, b in pairwise(values))
    if is_ascending and values[-1] <= 12 and (_LEVEL.search(before) or _BEFORE_RIBS.match(after)):
        return True
    if _INTRODUCES_A_DATE.search(before) and not _DURATION.match(after):
        # "A ratio of 1.5" and "collapse of 1/3 of the lung" are no dates.
        is_amount = before.lower().endswith("of ") and (
            "." in number or after.startswith(" of") or _OF_A_RATIO.search(before)
        )
        if not is_amount:
            return False
    if "/" in number:
        if len(parts) == 2 and _OF_A_RATIO.search(before):
            return True
        is_weeks = len(parts) == 2 and parts[1] == "52"
        return is_weeks or (number in _FRACTIONS and not re.match(r" (?:at|@)", after))
    return len(parts) <= 2 and is_ascending
