"""Taking the identifiers that are known out of free text. Others in it cannot be recognised."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from hrgr_core.exchange.research.pseudonyms import shifted
from hrgr_core.text.catalogue import ANATOMY, DEGREES, FINDING_WORDS, PLACES, QUALITIES, SIDES
from hrgr_core.text.language import Language
from hrgr_core.text.lexicon import Cue

REMOVED = "XXXX"
"""As in the public collections, so that training knows a word was taken out."""

_SHORTEST_NUMBER = 4  # A collection's patient "12" must not take "12 mm" with it.
_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|(?:Nov|Dec)(?:ember)?)(?![a-z])"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
_DATES = re.compile(
    rf"(?<!\d)(?P<year>{_YEAR}) ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)(?!\d)[日号]?"
    r"|(?<![\d.])\d\d?(?:/\d\d?/(?:19|20)?|[-.]\d\d?[-.](?:19|20))\d\d(?!\d)"
    rf"|(?<![\d.])(?:\d\d?/{_YEAR}|{_YEAR}[-/][01]?\d)(?!\d)"
    rf"|\b(?:{_DAY}(?: of |[ -])?)?{_MONTH}\.?,?[ -]?(?:{_DAY},? )?{_YEAR}\b"
    rf"|\b{_DAY}(?:-?{_MONTH}-?\d\d\b|(?: of)? (?!(?-i:may)){_MONTH})|\b{_MONTH}\.? {_DAY}\b"
    rf"|(?<!\d)(?:{_YEAR}年\d\d?月|\d\d?月\d\d?[日号])",
    re.IGNORECASE,
)
# Record, accession, identity card and telephone numbers, and dates without separators.
_LONG_NUMBER = re.compile(
    r"(?<![a-z\d])(?:[a-z]*\d{6}[a-z\d]*|(?:\(\d{3}\) ?|\d{3}[-.])\d{3}[-.]\d{4}(?!\d))",
    re.IGNORECASE,
)
_GREAT_AGE = re.compile(
    r"(?<![\d.])(?:9\d|1[01]\d)(?=[ -]?(?:(?:years?|yrs?|y/?o[fm]?)\b|y\.o|周?岁))", re.IGNORECASE
)
_TITLE = re.compile(r"\b(?:Mr|Mrs|Ms|Miss|Dr|Prof)\.? $", re.IGNORECASE)
_TITLES = {"mr", "mrs", "ms", "miss", "dr", "prof", "md", "do", "phd"}
_WORD = re.compile(r"[^\W\d_]{2,}")
_FIRST_CJK = "\u2e80"
_OF_FINDINGS = ANATOMY | PLACES | SIDES | QUALITIES | DEGREES | FINDING_WORDS | set(Cue)


class Scrubber:
    def __init__(
        self,
        names: Iterable[str],
        numbers: Iterable[str],
        shift: timedelta,
        language: Language,
        birth_date: date | None = None,
    ) -> None:
        """`numbers` are IDs of any kind. Dates that begin with the year move; others go."""
        words = {word for name in names for word in _WORD.findall(name)}
        name = _any_of(word for word in words if word.lower() not in _TITLES)
        number = _any_of(each for each in numbers if len(each) >= _SHORTEST_NUMBER)
        self._names = re.compile(rf"{name}(?P<more>(?:,? |-|\^){name})*", re.IGNORECASE)
        self._numbers = re.compile(number, re.IGNORECASE)
        self._shift = shift
        self._birth_date = birth_date
        self._language = language

    def __call__(self, text: str) -> str:
        text = _DATES.sub(self._date, self._numbers.sub(REMOVED, text))
        text = _GREAT_AGE.sub(REMOVED, _LONG_NUMBER.sub(REMOVED, text))
        return self._names.sub(self._name, text)

    def _date(self, match: re.Match[str]) -> str:
        try:
            day = date(*(int(match[part] or 0) for part in ("year", "month", "day")))
        except ValueError:
            return REMOVED
        if day == self._birth_date:  # Whoever knew it could tell the shift.
            return REMOVED
        return str(shifted(day, self._shift) or REMOVED)

    def _name(self, match: re.Match[str]) -> str:
        """People are called No, Small and Lung. Alone and without a title, such a word stays."""
        is_whole_name = match["more"] or match[0] >= _FIRST_CJK
        if is_whole_name or _TITLE.search(match.string, 0, match.start()):
            return REMOVED
        concepts = self._language.lexicon.concepts(match[0])
        return match[0] if set(concepts) <= _OF_FINDINGS else REMOVED


def _any_of(words: Iterable[str]) -> str:
    """As whole words, in the scripts that have gaps between words."""
    longest_first = sorted(words, key=lambda word: (-len(word), word))
    choices = (
        rf"(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])" if word < _FIRST_CJK else re.escape(word)
        for word in longest_first
    )
    return f"(?:{'|'.join(choices) or '(?!)'})"
