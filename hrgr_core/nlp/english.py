"""English sentence splitting, tokenising and stemming."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from hrgr_core.nlp.findings import ANATOMY, IMPLYING, findings_named, site_catalogue
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.lexicon import CUES, Cue
from hrgr_core.translation import mark

_CONTRACTIONS = ("there's", "it's", "patient's")
_BOUNDARY = re.compile(r"""[.!?]+["'”’)\]]*|[\n\u2028\u2029]""")
_UNFINISHED = re.compile(
    r"\b(?:an?|the|no|or|and|of|in|with|without|to|for|is|are|was|were)[ \t\r]*$", re.I
)
_WRAPPED_LENGTH = 50
_LIST_MARK = re.compile(r"\s*(?:\(?\d{1,2}[.)](?!\d)|[-•*](?=\s))?\s*")
_LIST_NUMBER_BEFORE = re.compile(r"\s(\d{1,2})$")
_NEVER_ENDS = re.compile(
    r"(?:\b(?:drs?|mrs?|ms|prof|st|vs|approx|cf|fig|e\.g|i\.e)|\b(?:drs?|prof)\.? [a-z])$", re.I
)
# A person's initial. "L" and "R" are more often sides.
_INITIAL = re.compile(r"\b(?:to|with|by) [A-KM-QS-Z]$")
_MAY_END = re.compile(r"\b(?:[a-z]\.[a-z]|etc|cm|mm)$", re.I)
_INSIDE_INITIALS = re.compile(r"(?<![^\W_])[a-z]\.[a-z](?![^\W_])", re.I)
_LOOK_BACK = 16
_AFTER_A_LABEL = re.compile(r":[ \t\r]*\n[ \t]*")
_STARTS_AFRESH = re.compile(r":|^there\b", re.I)

_TOKEN = re.compile(r"[^\W_]+(?:(?:[-'/]|(?<=\d)\.(?=\d))[^\W_]+)*|[,;:]")
_WORD = re.compile(r"\d+\.\d+|[^\W_]+")
# Not "CT", "cm" or "T11", which reports in any language hold.
_PROSE_WORD = re.compile(r"[A-Za-z][a-z]{2,}|[A-Z]{5,}|\b(?i:no|is|of|in|or)\b", re.ASCII)
_STEM = re.compile(
    r"\[[-+]\]|\+/-|(?<!\w)[-+]ve\b|\d*\.\d+|\d+(?=[cm]m\b)|[^\W_]+(?:'[a-z]+)?"
    r"|[,;:/&?<>≤≥–—±+\[\]]|(?<!\S)-+(?!\S)"
)
# Round brackets are taken in the lexicon's patterns.
_PLAIN_SIGNS = str.maketrans("()’−", "[]'-")
_ADJECTIVE = re.compile(
    r"\d.*|(?:post|peri|para|retro|intra|multi|non).{4,}"
    r"|.{3,}(?:al|ic|ar|ous|ed|ing|ive|ble|ly|[ae]nt|ry|oid|ior|ile|ate)"
)
_DROPPABLE_COMPARISON = re.compile(
    r"\bagain\b,? ?|,? (?:is |are )?(?<=, )(?:stable|unchanged)(?=\.?$)"
    r"|(?:^|(?<=\bis )|(?<=\bare )|(?<=\bwith )|(?<=\ba ))(?:stable|unchanged|persistent),? "
    r"(?!in\b|from\b|since\b|and\b|compared\b|with\b|as\b|when\b|appear|position)",
    re.I,
)


class English(Language):
    """Reports in English, whose sentences are their units."""

    code = "en"
    name = mark("English")

    def sentence_spans(self, text: str) -> list[tuple[int, int]]:
        spans: list[tuple[int, int]] = []
        for start, end in _spans_with_words(text):
            is_below_label = spans and _AFTER_A_LABEL.fullmatch(text, spans[-1][1] - 1, start)
            if is_below_label and self._answers(text[slice(*spans[-1])], text[start:end]):
                start, _ = spans.pop()
            spans.append((start, end))
        return spans

    def join(self, sentences: Iterable[str]) -> str:
        return " ".join(sentences)

    def tokenise(self, sentence: str) -> list[str]:
        return _TOKEN.findall(sentence.lower())

    def detokenise(self, tokens: Sequence[str]) -> str:
        return self.normalise(" ".join(tokens))

    def normalise(self, sentence: str) -> str:
        text = re.sub(r" ([,;:])", r"\1", " ".join(sentence.split())).rstrip(" .")
        return text[:1].upper() + text[1:] + ("" if text.endswith(("?", "!")) else ".")

    def words(self, text: str) -> list[str]:
        return _WORD.findall(text.lower())

    def without_comparison(self, sentence: str) -> str:
        text = _DROPPABLE_COMPARISON.sub("", sentence).strip()
        return text[:1].upper() + text[1:]

    def word_count(self, text: str) -> float:
        return len(_PROSE_WORD.findall(text))

    def is_language_of(self, word: str) -> bool:
        return word.isascii()

    def is_modifier(self, word: str) -> bool:
        return bool(_ADJECTIVE.fullmatch(word))

    def _stems(self, text: str) -> list[str]:
        return [_singular(word) for word in _STEM.findall(text.lower().translate(_PLAIN_SIGNS))]

    def _concepts(self, sentence: str) -> list[str]:
        found, own = [], site_catalogue().concepts
        concepts = self.lexicon.idioms.apply(self.lexicon.concepts(sentence))
        for at, concept in enumerate(concepts):
            is_known = concept in self.lexicon.vocabulary or concept in CUES or concept in own
            # A site's "spot" keeps that word, since it may imply a nodule too.
            is_known = is_known or (
                concept in IMPLYING and not own.isdisjoint(concepts[at : at + 3])
            )
            found += [concept] if is_known or self.is_modifier(concept) else [concept, Cue.UNKNOWN]
        return found

    def _answers(self, label: str, below: str) -> bool:
        """Return whether the line below a label completes it, as "None." does "Pneumothorax:".

        A sentence with its own subject stands alone.
        """
        subject = set(self.lexicon.concepts(label))
        if _STARTS_AFRESH.search(below) or not (subject & ANATOMY or findings_named(subject)):
            return False
        return ANATOMY.isdisjoint(self.lexicon.concepts(below))


@lru_cache(maxsize=10_000)
def _singular(word: str) -> str:
    word = word.removesuffix("'s") if word not in _CONTRACTIONS else word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith("s") and len(word) > 3 and not word.endswith(("ss", "us", "is", "'s")):
        return word[:-1]
    return word


@lru_cache(maxsize=256)  # The editor and its checks split the same text many times for each key.
def _spans_with_words(text: str) -> tuple[tuple[int, int], ...]:
    return tuple(span for span in _spans(text) if _WORD.search(text, *span))


def _spans(text: str) -> Iterator[tuple[int, int]]:
    start, next_number = _after_list_mark(text, 0, None)
    for boundary in _BOUNDARY.finditer(text):
        if boundary.start() < start or not _ends_sentence(text, boundary):
            continue
        end = boundary.end()
        # In "1. Effusion 2. Edema" the number belongs to the next item.
        number = _LIST_NUMBER_BEFORE.search(text, max(start, end - _LOOK_BACK), boundary.start())
        if number and int(number[1]) == next_number and text[end:].strip():
            end = number.start()
        yield start, start + len(text[start:end].rstrip())
        start, next_number = _after_list_mark(text, end, next_number)
    yield start, start + len(text[start:].rstrip())


def _after_list_mark(text: str, position: int, next_number: int | None) -> tuple[int, int | None]:
    """Return where the sentence's own text starts, and the number that the next item would have."""
    mark = _LIST_MARK.match(text, position)
    assert mark is not None  # Every part of the pattern is optional.
    digits = re.search(r"\d+", mark[0])
    return mark.end(), int(digits[0]) + 1 if digits else next_number


def _ends_sentence(text: str, boundary: re.Match[str]) -> bool:
    start, end = boundary.span()
    before, after = text[max(start - _LOOK_BACK, 0) : start], text[end : end + _LOOK_BACK]
    if boundary[0] == "?":  # "?pneumonia" is a radiologist's "possible pneumonia".
        return not after[:1].isalpha() and not after.lstrip()[:1].islower()
    if boundary[0].isspace():
        return not _is_wrapping(text, start, before, after)
    if boundary[0] != ".":
        return True
    if after[:1].isdigit() and not before[-1:].isalpha():
        return False
    if _NEVER_ENDS.search(before) or _INITIAL.search(before):
        return False
    if start and _INSIDE_INITIALS.match(text, start - 1):
        return False
    return not _MAY_END.search(before) or not re.match(r"\s*[a-z,;]", after)


def _is_wrapping(text: str, position: int, before: str, after: str) -> bool:
    """Return whether a line break is inside a sentence.

    After a short line it ends the sentence, even before lower case.
    """
    following = after.lstrip(" \t")[:1]
    if _UNFINISHED.search(before) and not re.search(r":\s*no\s*$", before, re.I):
        return following.isalpha()
    if before.rstrip().endswith((",", ":")):
        return following.islower()
    line_length = position - text.rfind("\n", 0, position)
    return following.islower() and line_length > _WRAPPED_LENGTH
