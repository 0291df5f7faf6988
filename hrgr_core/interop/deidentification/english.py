"""Masking of English and other alphabetic text: unlisted words, and listed ones used as names."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from rapidfuzz.distance import OSA

from hrgr_core.nlp.chinese.script import HAN
from hrgr_resources import RESOURCES

# A word includes combining accents, and the invisible characters that pasted text brings along.
WORD = re.compile(rf"[^\W\d_{HAN}](?:[^\W\d_{HAN}]|[\u0300-\u036f\xad\u200b-\u200d])*")
_INVISIBLE = dict.fromkeys(map(ord, "\xad\u200b\u200c\u200d"))
_PREFIX = re.compile(
    "non|un|re|pre|post|sub|para|peri|intra|extra|infra|supra|retro|hyper|hypo|mid|multi|semi"
    "|inter|trans|over|under|bi|anti|mal|micro|pseudo|juxta"
)
_SHORTEST_STEM = 5  # Shorter ones would let Harding and Manning through.
_LONGEST_NAME = 4
_CONTEXT_LENGTH = 80

_ROLES = (
    "doctor|nurse|sister|professor|radiologist|radiographer|technologist|physician|surgeon"
    "|resident|registrar|consultant|attending|clinician"
)
# In capitals, MR, MS and DR are also a scan, a disease and a kind of radiograph.
_TITLE = re.compile(r"(?<![\w.])(?<!the )(?<!\d )(?:mrs?|ms|mx|miss|drs?|prof)(?:\. ?| )$", re.I)
_ROLE = re.compile(
    rf"\b(?:{_ROLES}|rn|named?|dear|wife|husband|son|daughter|mother|father) $", re.I
)
_CUE = re.compile(
    r"\b(?:(?:discuss|communicat|convey|relay|(?:tele)?phon|call|page|spok|speak|talk|hand|sign"
    r"|dictat|transcrib|refer|request|verif|approv|acknowledg|report|review|read|agree)\w*"
    r"(?: [\w-]+){0,3}? (?:with|to|by)|seen by|d/w|informed|notified|told|paged|alerted|attn)"
    rf":? $|\b(?:{_ROLES}|patient|pt|name|signed|signature|author|referr\w+|cc|by"
    r"|dictated|transcribed|reported|reviewe[dr]|approved|verified|requested|provider): ?$",
    re.IGNORECASE,
)
_CREDENTIAL = re.compile(r",? (?:M\.?D|D\.O|R\.?N|NP|PA-C|Ph\.?D|FRCR|MBBS|MBChB|Jr|Sr)\b")
_PERSON_VERB = re.compile(
    r"['’]s\b|,? (?:is|was|has|had|will|agree[sd]|sa(?:ys|id)|called|reviewed|report(?:s|ed)|aware"
    r"|informed|notified|present(?:s|ed)|complain(?:s|ed)|denies|states|signed|and I|et al"
    r"|aged?|recommend(?:s|ed)|advise[sd]|request(?:s|ed)|asked|saw|thinks|confirmed)\b",
    re.IGNORECASE,
)
_PLACE = re.compile(
    r"hospital|clinic|infirmary|hospice|institute|university|college|trust|cent(?:er|re)|health"
    r"|street|road|avenue|lane|drive|county|city|house|home|general"
)
_STARTS_SENTENCE = re.compile(r"(?:^|[.!?:;\n。；：]|\d\))[\s\"'“‘(\[*•>-]*$|[\[|/]$")
_INSIDE_NAME = re.compile(r"[ \xa0^'’-]|, ?")
# These end a name, and are no part of it.
_GRAMMAR = frozenset(
    """a about after aged and another are as at aware by for from had has her his if imaging in is
    local no not of on or other our outside referring regarding same that the their this to via was
    were who with xxxx""".split()  # noqa: SIM905
)
_TITLES = frozenset(["mr", "mrs", "ms", "mx", "miss", "dr", "drs", "prof", "md", "rn", "np", "phd"])


class EnglishMasker:
    """Finds the words to mask, given the words that the site has approved."""

    def __init__(self, approved: Iterable[str]) -> None:
        self._approved = frozenset(approved)

    def masked_words(
        self, text: str, names: Sequence[str]
    ) -> Iterator[tuple[tuple[int, int], bool]]:
        """Yield each masked word's span, and whether it is masked for being a name."""
        in_phrase = {at for m in _word_lists().phrases.finditer(text) for at in range(*m.span())}
        tokens = [_Token(*m.span(), m[0], fold_case(m[0])) for m in WORD.finditer(text)]
        for token in tokens:
            is_known = token.word in self._approved or token.start in in_phrase
            token.is_listed = is_known or _is_built_in(token.word)
        _NameFinder(text, tokens, in_phrase).mark([_name_words(name) for name in names])
        return (((t.start, t.end), t.is_name) for t in tokens if t.is_name or not t.is_listed)

    def allows_word(self, word: str) -> bool:
        """Return whether a word is listed, alone or as part of a phrase."""
        return word in self._approved or word in _word_lists().in_phrases or _is_built_in(word)


def fold_case(word: str) -> str:
    """Return a word as the lists spell it: normalised, case-folded, with nothing invisible."""
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFKC", word.translate(_INVISIBLE)).casefold()


def listed_words() -> frozenset[str]:
    """Return the built-in words of report language, without their regular forms."""
    return _word_lists().words | _word_lists().in_phrases


def is_listed(word: str) -> bool:
    """Return whether a word in lower case is built in, or is a regular form of one that is."""
    lists = _word_lists()
    if word in lists.words or word in lists.in_phrases or word == "xxxx":
        return True
    return not lists.words.isdisjoint(_stems(word))


@dataclass(frozen=True)
class _WordLists:
    words: frozenset[str]
    also_names: frozenset[str]
    given_names: frozenset[str]
    never: frozenset[str]
    often_misspelt: tuple[str, ...]
    phrases: re.Pattern[str]
    in_phrases: frozenset[str]


@dataclass
class _Token:
    start: int
    end: int
    text: str
    word: str
    """The text case-folded, as the lists spell it."""
    is_listed: bool = False
    is_name: bool = False

    @property
    def is_title_case(self) -> bool:
        return self.text[0].isupper() and not self.text.isupper()

    @property
    def is_initial(self) -> bool:
        return len(self.text) == 1 and self.text.isupper()

    @property
    def may_be_name(self) -> bool:
        also_names = _word_lists().also_names
        return self.word in also_names or self.word.removesuffix("s") in also_names


class _NameFinder:
    """Marks the tokens that are used as a name, whether they are listed or not."""

    def __init__(self, text: str, tokens: list[_Token], in_phrase: set[int]) -> None:
        self._text, self._tokens, self._in_phrase = text, tokens, in_phrase

    def mark(self, known: Sequence[frozenset[str]]) -> None:
        """Set `is_name` on the tokens. `known` holds the words of each known person's name."""
        every = frozenset[str]().union(*known)
        for index, token in enumerate(self._tokens):
            if token.word in _TITLES or token.word == "xxxx":
                continue
            is_known = bool(every) and not every.isdisjoint(_spellings(token.word))
            if self._is_used_as_name(index, is_known):
                token.is_name = True
            if index and (is_known or token.may_be_name):
                previous = self._tokens[index - 1]
                if self._is_whole_name(previous, token, known):
                    token.is_name = previous.is_name = True
            if index and token.text[0].isupper() and _PLACE.fullmatch(token.word):
                self._mark_place(index)
        for index, token in enumerate(self._tokens):
            if token.is_name or (not token.is_listed and token.text[0].isupper()):
                self._extend_name(index, 1)
                self._extend_name(index, -1)

    def _is_used_as_name(self, index: int, is_known: bool) -> bool:
        token = self._tokens[index]
        if is_known and not _is_built_in(token.word):
            return True
        before = self._before(token)
        if title := _TITLE.search(before):
            return self._follows_title(token, title[0])
        if token.word in _GRAMMAR and not is_known:
            return False
        is_suspect = is_known or token.may_be_name or not token.is_listed
        if not (is_suspect or token.text[0].isupper()):
            return False
        if _CREDENTIAL.match(self._text, token.end):
            return is_suspect or token.is_title_case
        if _CUE.search(before):
            return token.word not in _GRAMMAR and (is_suspect or token.is_title_case)
        if _ROLE.search(before) and (token.is_title_case or not token.is_listed):
            return True
        if not (token.is_listed and is_suspect and token.text[0].isupper()):
            return False
        if token.start in self._in_phrase or self._text.startswith(":", token.end):
            return False
        if token.is_title_case and not self._starts_sentence(token):
            return is_known or not self._describes_next(index)
        is_after_initial = re.search(r"(?<![\w.-])[A-KM-QS-Z]\. ?$", before) is not None
        stands_as_subject = (
            token.may_be_name and _PERSON_VERB.match(self._text, token.end) is not None
        )
        is_first = self._starts_sentence(token) or before.lower().endswith("patient ")
        return is_after_initial or (stands_as_subject and is_first)

    def _describes_next(self, index: int) -> bool:
        """Return whether it qualifies the next word: "Well-expanded", "Small Effusions"."""
        token = self._tokens[index]
        for following in self._tokens[index + 1 : index + 2]:
            gap = self._gap(token, following)
            is_term = following.is_listed and not following.may_be_name
            if is_term and following.word not in _GRAMMAR | _TITLES:
                return gap == "-" or (gap == " " and following.is_title_case)
        return False

    def _follows_title(self, token: _Token, title: str) -> bool:
        if token.word == "no":  # "Severe MR. No effusion" must keep its denial.
            return not re.match(
                r" (?!(?i:is|was|has|had|at|and|on)\b)\w", self._text[token.end :][:9]
            )
        if title.isupper() and not token.text.isupper():
            return not token.is_listed or ("." not in title and token.is_title_case)
        return token.word not in _GRAMMAR or (token.is_title_case or len(token.word) == 1)

    def _is_whole_name(
        self, first: _Token, second: _Token, known: Sequence[frozenset[str]]
    ) -> bool:
        if first.word == second.word or not self._are_joined(first, second):
            return False
        given, family = (second, first) if "," in self._gap(first, second) else (first, second)
        if given.word in _word_lists().given_names and family.may_be_name:
            return True
        pair = (_spellings(first.word), _spellings(second.word))
        return any(all(not name.isdisjoint(each) for each in pair) for name in known)

    def _mark_place(self, index: int) -> None:
        """Mark the capitalised words in front of "Hospital" or "Street"."""
        is_in_capitals = self._tokens[index].text.isupper()
        for at in range(index - 1, max(index - 1 - _LONGEST_NAME, -1), -1):
            token, following = self._tokens[at : at + 2]
            is_alike = token.text[0].isupper() and token.text.isupper() == is_in_capitals
            is_joined = self._gap(token, following) in (" ", "-", "'", "’")
            if token.word in _GRAMMAR or not is_joined or not (is_alike or token.word == "s"):
                return
            token.is_name = True

    def _extend_name(self, index: int, step: int) -> None:
        """Mark the rest of a name, as in "John Small", "Small, John" and "Dr. J. Long"."""
        origin = self._tokens[index]
        for at in range(index + step, index + step * _LONGEST_NAME, step):
            if not 0 <= at < len(self._tokens):
                return
            token, inner = self._tokens[at], self._tokens[at - step]
            pair = (inner, token) if step > 0 else (token, inner)
            if not (self._are_joined(*pair) and self._belongs_with(token, origin)):
                return
            token.is_name = True

    def _belongs_with(self, token: _Token, origin: _Token) -> bool:
        if token.is_initial and self._text.startswith((".", "'", "’"), token.end):
            return True
        if token.word in _GRAMMAR | _TITLES or token.start in self._in_phrase:
            return False
        if _PLACE.fullmatch(token.word) and not token.may_be_name:
            return False
        if token.is_title_case:
            is_proper = origin.is_title_case and not self._starts_sentence(token)
            return token.may_be_name or is_proper or (origin.is_initial and origin.is_name)
        # Where case tells nothing, only a word that is sure to be a name draws in another.
        is_alike = token.text.isupper() == origin.text.isupper() and not origin.is_title_case
        return origin.is_name and is_alike and (token.may_be_name or not token.is_listed)

    def _are_joined(self, first: _Token, second: _Token) -> bool:
        gap = self._gap(first, second)
        return bool(_INSIDE_NAME.fullmatch(gap)) or (len(first.word) == 1 and gap in (".", ". "))

    def _starts_sentence(self, token: _Token) -> bool:
        return _STARTS_SENTENCE.search(self._before(token)) is not None

    def _before(self, token: _Token) -> str:
        return re.sub(
            r"[ \t\xa0]+", " ", self._text[max(token.start - _CONTEXT_LENGTH, 0) : token.start]
        )

    def _gap(self, first: _Token, second: _Token) -> str:
        return self._text[first.end : second.start]


@lru_cache(maxsize=50_000)
def _spellings(word: str) -> frozenset[str]:
    """Return a name with and without its accents: Müller as Muller and Mueller."""
    apart = unicodedata.normalize("NFD", word)
    forms = (apart, apart.replace("\u0308", "e"))
    return frozenset(re.sub("[\u0300-\u036f]", "", form) for form in forms)


@lru_cache(maxsize=10_000)
def _name_words(name: str) -> frozenset[str]:
    words = (fold_case(word) for word in WORD.findall(name))
    return frozenset(s for w in words if len(w) > 1 and w not in _TITLES for s in _spellings(w))


@lru_cache(maxsize=50_000)
def _is_built_in(word: str) -> bool:
    """Return whether a word is listed, or is a regular form or a usual misspelling of one."""
    lists = _word_lists()
    if word in lists.words or word == "xxxx":
        return True
    if word in lists.never:
        return False
    return not lists.words.isdisjoint(_stems(word)) or any(
        OSA.distance(word, each, score_cutoff=1) == 1 for each in lists.often_misspelt
    )


def _stems(word: str) -> Iterator[str]:
    """Yield the words that this one may be a regular form of."""
    singular = re.sub("ies$", "y", word) if word.endswith("ies") else word.removesuffix("s")
    if len(singular) > 2:
        yield singular
    stems = []
    if ending := re.search("(?:es|ed|ing|ly)$", word):
        stems += [word[: ending.start()], word[: ending.start()] + "e"]
    if prefix := _PREFIX.match(word):
        stems += [word[prefix.end() :], singular[prefix.end() :]]
    yield from (stem for stem in stems if len(stem) >= _SHORTEST_STEM)


@cache
def _word_lists() -> _WordLists:
    data = tomllib.loads((RESOURCES / "allowlists" / "en.toml").read_text(encoding="utf-8"))
    eponym, head = ("|".join(data[key].split()) for key in ("eponyms", "eponym_heads"))
    phrases = "|".join(phrase.replace(" ", "[ -]") for phrase in data["phrases"])
    eponymous = rf"(?:(?:{eponym})(?:['’]?s)?[ -]){{1,2}}(?:[abcs] )?(?:{head})s?"
    return _WordLists(
        words=frozenset(data["words"].split()),
        also_names=frozenset(data["also_names"].split()),
        given_names=frozenset(data["given_names"].split()),
        never=frozenset(data["never"].split()),
        often_misspelt=tuple(data["often_misspelt"].split()),
        phrases=re.compile(rf"\b(?:{phrases}|{eponymous})\b", re.IGNORECASE | re.ASCII),
        in_phrases=frozenset(" ".join([data["eponyms"], *data["phrases"]]).split()),
    )
