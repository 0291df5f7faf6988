"""The words that may leave a workspace. All else in a text is masked.

A list of names can never be complete, so this keeps what is known to be report language instead.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from hrgr_core.masking import chinese, english, numbers
from hrgr_core.nlp.chinese.script import HAN

MASK = "XXXX"
"""As in the public collections, so that training knows that a word was taken out."""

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
_PLAIN_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) != "，"}


class Allowlist:
    """The built-in English and Chinese report language, with the words that a site has approved.

    Its methods take `names`: those of the people whom the text may mention. They stay masked even
    if approved, and where one is also a listed word, it is masked wherever it reads as a name.
    """

    def __init__(self, approved: Iterable[str] = ()) -> None:
        self.approved = frozenset(word for each in approved for word in words_in(each))
        self._english = english.Words(word for word in self.approved if not _HAN.match(word))
        self._chinese = chinese.Words(word for word in self.approved if _HAN.match(word))

    def mask(
        self,
        text: str,
        names: Iterable[str] = (),
        replace: Callable[[Span], str] = lambda span: MASK,
    ) -> str:
        """Returns the text with XXXX for each name, date, identifier and unlisted word."""
        pieces, position = [], 0
        for start, end in self.masked_spans(text, names):
            pieces += [text[position:start], replace((start, end))]
            position = end
        return "".join(pieces) + text[position:]

    def allows(self, text: str, names: Iterable[str] = ()) -> bool:
        """Returns whether a word, a sentence or a report is report language throughout."""
        return not self.masked_spans(text, names)

    def masked_spans(self, text: str, names: Iterable[str] = ()) -> list[Span]:
        """Returns the spans to mask, in order, with neighbours joined to hide a name's length."""
        text, names = text.translate(_PLAIN_WIDTH), tuple(names)
        found = [
            *_identifiers(text),
            *(span for span, _ in self._english.masked(text, names)),
            *(span for span, _ in self._chinese.masked(text, names)),
        ]
        return _joined(text, _with_whole_codes(text, found)) if found else []

    def unlisted_words(self, text: str, names: Iterable[str] = ()) -> list[tuple[str, Span]]:
        """Returns the words that are masked only for not being listed, which a user may approve."""
        text, names = text.translate(_PLAIN_WIDTH), tuple(names)
        words = chain(self._english.masked(text, names), self._chinese.masked(text, names))
        spans = [span for span, is_name in words if not is_name]
        hidden = {at for span in _identifiers(text) for at in range(*span)} if spans else set()
        return [
            (word, (start, end))
            for start, end in spans
            if start not in hidden
            for word in words_in(text[start:end])
        ]

    def allows_token(self, token: str) -> bool:
        """Judges one entry of a vocabulary, which has no context and may be a part of a phrase."""
        return not re.search(r"\d{5}|@", token) and all(
            self._chinese.may_hold(word) if _HAN.match(word) else self._english.may_hold(word)
            for word in words_in(token)
        )


def words_in(text: str) -> list[str]:
    """Returns the words and runs of Chinese characters in a text, as the lists spell them."""
    plain = unicodedata.normalize("NFKC", text)
    return [*map(english.folded, english.WORD.findall(plain)), *chinese.runs(plain)]


def _identifiers(text: str) -> Iterator[Span]:
    yield from (match.span() for match in _ADDRESS.finditer(text))
    yield from (match.span() for match in _ODD_SIGNS.finditer(text))
    yield from numbers.masked(text)


def _with_whole_codes(text: str, spans: list[Span]) -> list[Span]:
    """Widens the masks so that no half of a code such as `CR2093` is left."""
    hidden = {at for span in spans for at in range(*span)}
    codes = (match.span() for match in _CODE.finditer(text))
    return spans + [span for span in codes if not hidden.isdisjoint(range(*span))]


def _joined(text: str, spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        last = joined[-1][1] if joined else None
        if last is not None and (start <= last or _WITHIN_ONE_MASK.fullmatch(text, last, start)):
            joined[-1] = (joined[-1][0], max(last, end))
        else:
            joined.append((start, end))
    return joined
