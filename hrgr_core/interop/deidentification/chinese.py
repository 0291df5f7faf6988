"""Masking of Chinese text: characters outside listed words, and characters used as names."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby, pairwise, takewhile

from hrgr_core.nlp.chinese.script import HAN
from hrgr_resources import RESOURCES

_RUN = re.compile(f"[{HAN}]+")
_LONGEST_NAME = 3
_LONGEST_PLACE = 12
_TITLES = frozenset(
    ["先生", "女士", "小姐", "医生", "医师", "大夫", "主任", "教授", "护士", "技师"]
)
_BEFORE_A_PLACE = frozenset(
    [*"于在由至到从经的及与", "上级", "专科", "当地", "建议", "结合", "对比"]
)
_BEFORE_NAME = frozenset(["患者", "病人", "家属", "告知", "通知", "联系", "医生", "医师", "护士"])
_LABEL = re.compile(r"(?:姓名|医生|医师|技师|护士|签名|审核者?|报告者)\s*:\s*$|姓名\s*$")
_SOFT_LABEL = re.compile(r"(?:患者|病人)\s*:?\s*$")
# Surnames that reports use all the time, so that it takes more to read one as a name.
_EVERYDAY = frozenset("左于向时")


class ChineseMasker:
    """Finds the characters to mask, given the words that the site has approved."""

    def __init__(self, approved: Iterable[str]) -> None:
        self._approved = frozenset(approved)

    def masked_words(
        self, text: str, names: Sequence[str]
    ) -> Iterator[tuple[tuple[int, int], bool]]:
        """Yield each masked span, and whether it is masked for being a name."""
        if not _RUN.search(text):
            return
        text = text.translate(_word_lists().simplified)
        known = {at for span in _known_names(text, names) for at in range(*span)}
        for run in _RUN.finditer(text):
            tokens, start = [], run.start()
            for word, is_listed in _segment(run[0], self._approved):
                is_known = not known.isdisjoint(range(start, start + len(word)))
                tokens.append(_Token(start, word, is_known or not is_listed, is_known))
                start += len(word)
            _mark_names(tokens, text[max(run.start() - 12, 0) : run.start()])
            _extend_names(tokens)
            for is_masked, group in groupby(tokens, key=lambda token: token.is_masked):
                if is_masked and (masked := list(group)):
                    span = (masked[0].start, masked[-1].start + len(masked[-1].text))
                    yield span, any(token.is_name for token in masked)

    def allows_word(self, word: str) -> bool:
        """Return whether all of a word's characters are listed.

        Whole words cannot be compared, since a model's tokeniser segments text differently.
        """
        return all(
            c in _word_lists().characters or any(c in w for w in self._approved) for c in word
        )


def han_runs(text: str) -> list[str]:
    """Return the runs of Chinese characters, simplified."""
    return [run.translate(_word_lists().simplified) for run in _RUN.findall(text)]


@dataclass(frozen=True)
class _WordLists:
    words: frozenset[str]
    characters: frozenset[str]
    surnames: frozenset[str]
    given_names: frozenset[str]
    never_in_names: frozenset[str]
    simplified: dict[int, str]


@dataclass
class _Token:
    start: int
    text: str
    is_masked: bool
    is_name: bool = False

    def mark_as_name(self) -> None:
        self.is_masked = self.is_name = True


def _known_names(text: str, names: Sequence[str]) -> Iterator[tuple[int, int]]:
    for name in names:
        whole = "".join(han_runs(name))
        has_distinct_given_name = (
            len(whole) == _LONGEST_NAME and whole[1:] not in _word_lists().words
        )
        for form in (whole, whole[1:]) if has_distinct_given_name else (whole,):
            if len(form) > 1 and form[0] in text:
                yield from (match.span() for match in re.finditer(r"[ ^]?".join(form), text))


@lru_cache(maxsize=20_000)
def _segment(run: str, approved: frozenset[str]) -> tuple[tuple[str, bool], ...]:
    """Segment a run into words, each with whether it is listed.

    It leaves the fewest characters unlisted, and then makes the fewest words.
    """
    words = _word_lists().words
    longest = max(map(len, approved), default=0)
    # For each position: the cost of the best cut up to it, and where its last word starts.
    best = [((0, 0), 0)]
    for end in range(1, len(run) + 1):
        choices = []
        for start in range(max(end - max(longest, 4), 0), end):
            (unlisted, count), word = best[start][0], run[start:end]
            if word in words or word in approved:
                choices.append(((unlisted, count + 1), start))
            elif len(word) == 1:
                choices.append(((unlisted + 1, count + 1), start))
        best.append(min(choices))
    cuts = [len(run)]
    while cuts[-1]:
        cuts.append(best[cuts[-1]][1])
    pieces = (run[start:end] for start, end in pairwise(reversed(cuts)))
    return tuple((piece, piece in words or piece in approved) for piece in pieces)


def _mark_names(tokens: list[_Token], before: str) -> None:
    """Mark the tokens that a label, a title or a surname shows to be a name."""
    lists = _word_lists()
    if _LABEL.search(before):
        _mark(tokens, _LONGEST_NAME, frozenset())
    for index, token in enumerate(tokens):
        following = tokens[index + 1 : index + 1 + _LONGEST_NAME]
        preceding = tokens[max(index - _LONGEST_PLACE, 0) : index][::-1]
        if token.text in _TITLES:
            _mark(preceding, _LONGEST_NAME, lists.never_in_names)
        elif token.text == "医院":
            _mark(preceding, _LONGEST_PLACE, _BEFORE_A_PLACE)
        elif token.text in lists.surnames:
            is_cued = (
                tokens[index - 1].text in _BEFORE_NAME if index else _SOFT_LABEL.search(before)
            )
            given = takewhile(lambda each: each.text in lists.given_names, following)
            signs = bool(is_cued) + len(list(given))
            if signs >= (2 if token.text in _EVERYDAY else 1):
                token.mark_as_name()
                rest = takewhile(lambda each: len(each.text) == 1, following)
                _mark(rest, _LONGEST_NAME - 1, lists.never_in_names)
            elif token.is_masked and following and len(following[0].text) == 2:
                following[0].is_masked |= following[0].text not in lists.never_in_names | _TITLES


def _mark(tokens: Iterable[_Token], max_length: int, stops: frozenset[str]) -> None:
    """Mark tokens as a name up to `max_length` characters, or up to one of `stops`."""
    for token in tokens:
        if max_length <= 0 or token.text in stops or token.text in _TITLES:
            return
        token.mark_as_name()
        max_length -= len(token.text)


def _extend_names(tokens: list[_Token]) -> None:
    """Mask the listed characters beside a masked one that could be the rest of its name."""
    lists = _word_lists()
    for index in [at for at, token in enumerate(tokens) if token.is_masked]:
        for step in (1, -1):
            for at in (index + step, index + 2 * step):
                text = tokens[at].text if 0 <= at < len(tokens) else ""
                fits = text in lists.given_names or text in lists.surnames
                if not fits or text in lists.never_in_names:
                    break
                tokens[at].is_masked = True


@cache
def _word_lists() -> _WordLists:
    data = tomllib.loads((RESOURCES / "allowlists" / "zh.toml").read_text(encoding="utf-8"))
    words = frozenset(" ".join(data["words"].values()).split())
    return _WordLists(
        words=words,
        characters=frozenset("".join(words)),
        surnames=frozenset(data["surnames"].split()),
        given_names=frozenset(data["given_names"].split()),
        never_in_names=frozenset(data["never_in_names"].split()),
        simplified={ord(pair[0]): pair[1] for pair in data["traditional"].split()},
    )
