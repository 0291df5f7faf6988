"""Chinese sentences and words."""

import copy
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Self

from hrgr_core.nlp.chinese import splitting
from hrgr_core.nlp.chinese.attributes import concepts_of
from hrgr_core.nlp.chinese.grammar import Grammar
from hrgr_core.nlp.chinese.script import HAN, typeset
from hrgr_core.nlp.chinese.segmenting import segment
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.lexicon import LEXICONS
from hrgr_core.nlp.pieces import in_pieces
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


class Chinese(Language):
    code = "zh"
    name = mark("Chinese")
    _site_words: re.Pattern[str] | None = None

    def sentence_spans(self, text: str) -> list[tuple[int, int]]:
        return splitting.sentence_spans(text)

    def unit_spans(self, text: str) -> list[tuple[int, int]]:
        return splitting.unit_spans(text, self.phrasebook)

    def join(self, sentences: Iterable[str]) -> str:
        """Only a line break can end a sentence that has no closing mark."""
        text = ""
        for sentence in sentences:
            text += sentence if _CLOSED.search(text[-4:]) else f"\n{sentence}"
        return text

    def tokens(self, sentence: str) -> list[str]:
        text = sentence.rstrip(_CLOSING_MARKS)
        pieces = self._site_words.split(text) if self._site_words else [text]
        return [
            token
            for index, piece in enumerate(pieces)
            for token in ([piece] if index % 2 else segment(piece))
        ]

    def with_words(self, words: Iterable[str]) -> Self:
        longest_first = "|".join(map(re.escape, sorted(filter(None, words), key=len, reverse=True)))
        language = copy.copy(self)
        language._site_words = re.compile(f"({longest_first})") if longest_first else None
        return language

    def sentence(self, tokens: Sequence[str]) -> str:
        text = ""
        for token in tokens:
            text += f" {token}" if _LATIN_GAP.match(f"{text[-1:]}\0{token}") else token
        return self.tidy(text)

    def tidy(self, sentence: str) -> str:
        text = typeset(sentence).rstrip(_CLOSING_MARKS)
        return text if text.endswith("？") else f"{text}。"

    def words(self, text: str) -> list[str]:
        return [word for word in segment(_folded(text)) if any(map(str.isalnum, word))]

    def without_comparison(self, sentence: str) -> str:
        return self.phrasebook.remove("droppable_comparison", sentence).strip()

    def concept_name(self, concept: str) -> str:
        return "".join(self.lexicon.phrase_for(concept)) or super().concept_name(concept)

    def weight_in(self, text: str) -> float:
        return len(_CHARACTER.findall(text)) / _CHARACTERS_IN_A_WORD

    def _stems(self, text: str) -> list[str]:
        """Characters: the findings depend neither on jieba nor on a site's words."""
        plain = _folded(text).translate(self._simplified)
        plain = _PLUS.sub("阳性,", _MINUS.sub("阴性,", plain))
        return _STEM.findall(_SEPARATE_NUMBERS.sub(" ", plain))

    def _concepts(self, sentence: str) -> list[str]:
        pieces = in_pieces(self.lexicon.phrases(sentence), lambda phrase: phrase.concepts)
        said = (self.lexicon.idioms.apply(concepts_of(piece, self.phrasebook)) for piece in pieces)
        return [concept for piece in said for concept in self._grammar.arranged(piece)]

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
