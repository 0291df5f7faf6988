"""Chinese sentence and clause splitting, and word segmentation by jieba."""

import copy
import logging
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from typing import Any, Self

import platformdirs

from hrgr_core.nlp.chinese.grammar import Grammar, resolve_attributes
from hrgr_core.nlp.chinese.script import HAN, typeset
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.lexicon import LEXICONS, Phrasebook, chunks
from hrgr_core.translation import mark

_CLOSING_MARKS = "。｡.．；;，,、！! \t\r\n\u3000"
_CLOSED = re.compile(r"""[。｡.．；;，,！!？?][”’"'）)】]*$|\s$|^$""")
_CHARACTER = re.compile(f"[{HAN}]")
_CHARACTERS_IN_A_WORD = 2
_STEM = re.compile(rf"[{HAN}]|\d+(?:\.\d+)?|[^\W\d_{HAN}][^\W_{HAN}]*|[,;、/?<>≤≥%+-]")
_LATIN_GAP = re.compile(r"[A-Za-z]\0[A-Za-z0-9]|\d\0\d")
_MINUS = re.compile(r"\( ?[-−—] ?\)")
_PLUS = re.compile(r"\( ?\+ ?\)")
_SEPARATE_NUMBERS = re.compile(r"(?<=\d)[、,-](?=\d)|(?<=[a-z])-|-(?=[a-z0-9])")
_Span = tuple[int, int]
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
# High enough to beat everyday words that overlap a term.
_TERM_FREQUENCY = 20_000
# A run of characters, a number, a Latin term such as "T11" or "_2DS_", or any other one sign.
_PIECE = re.compile(
    rf"(?P<han>[{HAN}]+)|\d+(?:[.．]\d+)?|[^\W\d{HAN}](?:[^\W{HAN}]|-(?=[^\W{HAN}]))*|\S"
)


class Chinese(Language):
    """Reports in Simplified Chinese, whose units are the clauses that can stand alone."""

    code = "zh"
    name = mark("Chinese")
    _site_words: re.Pattern[str] | None = None

    def sentence_spans(self, text: str) -> list[tuple[int, int]]:
        return [(start, end) for start, end in _spans(text) if _WORD.search(text, start, end)]

    def unit_spans(self, text: str) -> list[tuple[int, int]]:
        """Split the sentences at each comma after which a clause has a subject of its own."""
        found = []
        for start, stop in self.sentence_spans(text):
            commas = [match for match in _COMMA.finditer(text, start, stop) if match["comma"]]
            for comma, end in zip(commas, [*(c.start() for c in commas[1:]), stop], strict=False):
                before = text[max(start, comma.start() - _LONGEST_CONTEXT) : comma.start()]
                if _stands_alone(before, text[comma.end() : end], self.phrasebook):
                    found.append((start, comma.end("comma")))
                    start = comma.end()
            found.append((start, stop))
        return found

    def join(self, sentences: Iterable[str]) -> str:
        """Join sentences, with a line break after any that has no closing mark."""
        text = ""
        for sentence in sentences:
            text += sentence if _CLOSED.search(text[-4:]) else f"\n{sentence}"
        return text

    def tokenise(self, sentence: str) -> list[str]:
        text = sentence.rstrip(_CLOSING_MARKS)
        pieces = self._site_words.split(text) if self._site_words else [text]
        return [
            token
            for index, piece in enumerate(pieces)
            for token in ([piece] if index % 2 else _segment(piece))
        ]

    def with_words(self, words: Iterable[str]) -> Self:
        longest_first = "|".join(map(re.escape, sorted(filter(None, words), key=len, reverse=True)))
        language = copy.copy(self)
        language._site_words = re.compile(f"({longest_first})") if longest_first else None
        return language

    def detokenise(self, tokens: Sequence[str]) -> str:
        text = ""
        for token in tokens:
            text += f" {token}" if _LATIN_GAP.match(f"{text[-1:]}\0{token}") else token
        return self.normalise(text)

    def normalise(self, sentence: str) -> str:
        text = typeset(sentence).rstrip(_CLOSING_MARKS)
        return text if text.endswith("？") else f"{text}。"

    def words(self, text: str) -> list[str]:
        return [word for word in _segment(_folded(text)) if any(map(str.isalnum, word))]

    def without_comparison(self, sentence: str) -> str:
        return self.phrasebook.remove("droppable_comparison", sentence).strip()

    def concept_name(self, concept: str) -> str:
        return "".join(self.lexicon.phrase_for(concept)) or super().concept_name(concept)

    def word_count(self, text: str) -> float:
        return len(_CHARACTER.findall(text)) / _CHARACTERS_IN_A_WORD

    def _stems(self, text: str) -> list[str]:
        """Split into characters, so that labels depend neither on jieba nor on a site's words."""
        plain = _folded(text).translate(self._simplified)
        plain = _PLUS.sub("阳性,", _MINUS.sub("阴性,", plain))
        return _STEM.findall(_SEPARATE_NUMBERS.sub(" ", plain))

    def _concepts(self, sentence: str) -> list[str]:
        pieces = chunks(self.lexicon.phrases(sentence), lambda phrase: phrase.concepts)
        rewritten = (
            self.lexicon.idioms.apply(resolve_attributes(piece, self.phrasebook))
            for piece in pieces
        )
        return [concept for piece in rewritten for concept in self._grammar.rearrange(piece)]

    @cached_property
    def _grammar(self) -> Grammar:
        return Grammar(self.lexicon.rewrites)

    @cached_property
    def _simplified(self) -> dict[int, str]:
        lines = (LEXICONS / "zh-traditional.txt").read_text(encoding="utf-8").splitlines()
        pairs = (pair for line in lines for pair in line.partition("#")[0].split())
        return {ord(pair[0]): pair[1] for pair in pairs}


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _stands_alone(before: str, clause: str, phrasebook: Phrasebook) -> bool:
    search = phrasebook.search
    if not _WORD.search(before) or search("leads_in", before) or search("leans_back", clause):
        return False
    if search("own_subject", clause):
        return True
    # After "右肺纹理清晰", "肺内未见实变" is still about the right.
    return bool(search("paired_subject", clause)) and not search("one_side", before)


def _spans(text: str) -> Iterator[_Span]:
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
    """Return whether a line break is inside a sentence, as exports of fixed width leave them."""
    line = text[max(position - _LONGEST_CONTEXT, 0) : position].rpartition("\n")[2].rstrip()
    following = text[position + 1 : position + _LONGEST_CONTEXT].partition("\n")[0]
    if not following.strip() or _after_list_mark(following, 0)[1]:
        return False
    if line.endswith(("，", ",")) or not line:
        return len(line) > _WRAPPED_LENGTH
    is_heading_answered = re.search(r"[:：]\s*未见$", line)
    return bool(_UNFINISHED.search(line)) and not is_heading_answered


def _segment(text: str) -> list[str]:
    """Split the text into words, which together are the text without its spaces."""
    return [
        word
        for piece in _PIECE.finditer(text)
        for word in (_segment_han(piece[0]) if piece["han"] else [piece[0]])
    ]


@lru_cache(maxsize=50_000)
def _segment_han(characters: str) -> tuple[str, ...]:
    # Guessing at unknown words would cut one phrase differently from report to report.
    return tuple(_jieba().cut(characters, HMM=False))


@cache
def _jieba() -> Any:
    """Return jieba's tokeniser, with the radiology dictionary added."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # It is older than today's Python and setuptools.
        import jieba

    jieba.setLogLevel(logging.CRITICAL)
    tokenizer = jieba.Tokenizer()
    # Its default is the shared temporary folder, where anyone could plant a cache for it to load.
    folder = platformdirs.user_cache_path("hrgr", appauthor=False) / f"jieba-{jieba.__version__}"
    with suppress(OSError):  # Without a cache it is only slower.
        folder.mkdir(parents=True, exist_ok=True)
    tokenizer.tmp_dir = str(folder)
    for line in (LEXICONS / "zh-words.txt").read_text(encoding="utf-8").splitlines():
        for word in line.partition("#")[0].split():
            tokenizer.add_word(word, _TERM_FREQUENCY)
    return tokenizer
