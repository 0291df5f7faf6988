"""Turns what Whisper heard into a phrase's steps: commands, and text as reports write it."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import groupby, pairwise

from hrgr_core.interop.deidentification.english import is_listed
from hrgr_core.nlp.chinese.script import typeset
from hrgr_core.nlp.language import Language
from hrgr_core.reports.fields import as_doubtful, fields_in
from hrgr_core.reports.report import Section
from hrgr_core.speech.numbers import NUMBER, in_digits
from hrgr_core.speech.vocabulary import SpokenForms, spoken_forms

_MARKS = ".,;:!?。，、；：！？"
_PAUSE = rf"[\s{_MARKS}]*"
_NOT_SPEECH = r"\[[^\]]*\]|\*[^*]*\*|^\W*[(（][^)）]*[)）]\W*$|\.{2,}|[…♪\"“”\[\]{}<>⟦⟧*_|]"
_WHOLE_WORD = re.compile(r"[A-Za-z\d]+(?:(?:['-]|(?<=\d)\.(?=\d))[A-Za-z\d]+)*")
_CLAUSE = re.compile(r"[\w（](?:[^，。；：？！\n]*[\w%）])?")


class Verb(StrEnum):
    """What a step of a phrase does. None signs, ticks or answers a question."""

    WRITE = auto()
    NEW_LINE = auto()
    NEW_PARAGRAPH = auto()
    NEXT_FIELD = auto()
    SCRATCH = auto()
    GO_TO = auto()
    MACRO = auto()


@dataclass(frozen=True)
class Step:
    """A run of dictated words, or a spoken command."""

    verb: Verb
    text: str = ""
    """The words with the doubtful ones marked, or the name of a section or a macro."""
    stop: str = ""
    """The full stop that Whisper put after the words. Nobody said it, so it may be left out."""


def steps_of(text: str, doubtful: Iterable[tuple[int, int]], language: Language) -> list[Step]:
    """Return the steps of what was heard. `doubtful` are ranges of the text."""
    forms, unsure = spoken_forms(language.code), {at for span in doubtful for at in range(*span)}
    heard = _Heard(text, [at in unsure for at in range(len(text))]).sub(_NOT_SPEECH, " ")
    heard = heard.sub(r"\s+", " ")
    if re.fullmatch(forms.patterns["invented"], heard.text.strip(_MARKS + " "), re.IGNORECASE):
        return []
    sections = {n: s for n, s in language.phrasebook.headings.items() if s in list(Section)}
    steps, position = [], 0
    for command in _unless_ordinary(_command_pattern(forms, sections), heard.text, forms):
        steps += _written(heard.part(position, command.start()), forms, language)
        verb, position = Verb(command.lastgroup or ""), command.end()
        name = sections[command["section"].lower()] if verb is Verb.GO_TO else command["name"]
        if verb is Verb.MACRO and forms.trusts_confidence:
            name = heard.part(*command.span("name")).marked()
        steps.append(Step(verb, (name or "").strip()))
    return [*steps, *_written(heard.part(position, len(heard.text)), forms, language)]


def with_clauses_marked(text: str) -> str:
    """Return Chinese text with each clause marked as doubtful, but for the fields in it."""
    ends = [0, *(at for field in fields_in(text) for at in (field.start, field.end)), len(text)]
    parts = [text[start:end] for start, end in pairwise(ends)]
    parts[::2] = [_CLAUSE.sub(lambda clause: as_doubtful(clause[0]), each) for each in parts[::2]]
    return "".join(parts)


@dataclass(frozen=True)
class _Heard:
    """A text that keeps, through every rewriting, which of its characters are doubtful."""

    text: str
    doubts: list[bool]

    def part(self, start: int, end: int) -> "_Heard":
        return _Heard(self.text[start:end], self.doubts[start:end])

    def sub(self, pattern: str, new: str | Callable[[re.Match[str]], str]) -> "_Heard":
        return self.replaced(re.finditer(pattern, self.text, re.IGNORECASE), new)

    def replaced(
        self, matches: Iterable[re.Match[str]], new: str | Callable[[re.Match[str]], str]
    ) -> "_Heard":
        text, position = "", 0
        doubts: list[bool] = []
        for match in matches:
            (start, end), words = match.span(), new if isinstance(new, str) else new(match)
            text += self.text[position:start] + words
            doubts += self.doubts[position:start] + [any(self.doubts[start:end])] * len(words)
            position = end
        return _Heard(text + self.text[position:], doubts + self.doubts[position:])

    def marked(self) -> str:
        """Return the text with each doubtful word in its brackets.

        Doubt about a space or a mark, where a word may be missing, falls on the word beside it.
        """
        doubts = [False] * len(self.text)
        letters = [at for at, character in enumerate(self.text) if character.isalnum()]
        for at in (at for at, is_doubtful in enumerate(self.doubts) if is_doubtful and letters):
            doubts[min(letters, key=lambda letter: abs(letter - at))] = True
        for word in _WHOLE_WORD.finditer(self.text):
            doubts[word.start() : word.end()] = [any(doubts[slice(*word.span())])] * len(word[0])
        runs = groupby(zip(self.text, doubts, strict=True), key=lambda each: each[1])
        texts = (("".join(c for c, _ in run), is_doubtful) for is_doubtful, run in runs)
        return "".join(as_doubtful(run) if is_doubtful else run for run, is_doubtful in texts)


def _alone(pattern: str) -> str:
    """Return a pattern that matches no part of a longer English word."""
    return rf"(?<![a-z])(?:{pattern})(?![a-z])"


def _command_pattern(forms: SpokenForms, sections: Iterable[str]) -> str:
    simple = (Verb.NEW_LINE, Verb.NEW_PARAGRAPH, Verb.NEXT_FIELD, Verb.SCRATCH)
    verbs = (*simple, Verb.GO_TO, Verb.MACRO)
    said: dict[Verb, str] = {verb: _alone(forms.commands[verb]) for verb in verbs}
    names = "|".join(map(re.escape, sorted(sections, key=len, reverse=True)))
    ending = "|".join([*said.values(), *map(_alone, forms.punctuation.values())])
    said[Verb.GO_TO] += rf"{_PAUSE}(?P<section>{names})s?(?![a-z])"
    said[Verb.MACRO] += rf"{_PAUSE}(?P<name>(?:(?!{ending})[^.。])+)"
    return "|".join(f"(?P<{verb}>{said[verb]})" for verb in verbs)


def _unless_ordinary(pattern: str, text: str, forms: SpokenForms) -> Iterator[re.Match[str]]:
    """Yield the pattern's matches, except where its words are used in their ordinary sense."""
    ordinary = [m.span() for m in re.finditer(forms.patterns["ordinary"], text, re.IGNORECASE)]
    for match in re.finditer(pattern, text, re.IGNORECASE):
        if not any(start < match.end() and match.start() < end for start, end in ordinary):
            yield match


def _written(heard: _Heard, forms: SpokenForms, language: Language) -> list[Step]:
    """Return the step that writes the words between two commands, if there are any."""
    heard = heard.sub(rf"^(?:(?!\.\d)[\s{_MARKS}])+", "")
    # A pause after "no" must not part it from what it denies.
    heard = heard.sub(f"(?:{forms.patterns['unfinished']})[.,。，](?!\\d)", lambda m: m[0][:-1])
    body = heard.text.rstrip(_MARKS + " ")
    if not any(map(str.isalnum, body)):
        return []
    is_closed = any(mark in heard.text[len(body) :] for mark in ".!?。！？")
    # A doubt about the closing mark is one about a word that may be missing there.
    doubts = [*heard.doubts[: len(body) - 1], any(heard.doubts[len(body) - 1 :])]
    heard = _Heard(body, doubts)
    for pattern, spelling in forms.spellings.items():
        heard = heard.sub(pattern, spelling)
    heard = _punctuated(_with_measurements(heard, forms, language), forms)
    heard = _cased(heard, forms)
    text = (heard.marked() if forms.trusts_confidence else heard.text).strip()
    stop = language.normalise("x")[-1] if is_closed and text[-1] not in _MARKS else ""
    text = typeset(text) if language.code == "zh" else text
    return [Step(Verb.WRITE, text if forms.trusts_confidence else with_clauses_marked(text), stop)]


def _with_measurements(heard: _Heard, forms: SpokenForms, language: Language) -> _Heard:
    """Write "two point five by three centimeters" as "2.5 x 3 cm", and "T twelve" as "T12".

    Any other number stays as Whisper wrote it: "two views", "fifth rib".
    """
    gap, times = ("", "×") if language.code == "zh" else (" ", " x ")
    by = r" ?(?:by|x|×|乘以?) ?"
    unit = "|".join([*forms.units.values(), *forms.units])
    measured = rf"{NUMBER}(?=(?:(?:{by}| to | or |-|[至到]){NUMBER})*[ -]?(?:{unit})(?![a-z]))"
    heard = heard.sub(measured, lambda m: in_digits(m[0]))
    heard = heard.sub(NUMBER, lambda m: in_digits(m[0]) if re.search(".point", m[0]) else m[0])
    heard = heard.sub(r"(?<![\w.])\.(?=\d)", "0.")
    for symbol, spoken in forms.units.items():
        written = symbol if symbol == "%" else gap + symbol
        heard = heard.sub(rf"(?<=\d)[ -]?(?:{spoken}|{symbol})(?![a-z])", written)
    heard = heard.sub(rf"(?:(?<=\d)|(?<=[cm]m)){by}(?=\d)", times)
    level = rf"(?<![\w'])(?-i:([CTL]))[ -]({NUMBER})(?![\w.]\d)(?! [cm]m)"
    return heard.sub(level, lambda m: m[1] + in_digits(m[2]))


def _punctuated(heard: _Heard, forms: SpokenForms) -> _Heard:
    """Put each spoken mark in place of its name, and of any that Whisper put around the name."""
    marks = list(forms.punctuation)
    names = "|".join(f"({name})" for name in forms.punctuation.values())
    pattern = rf"{_PAUSE}(?<![a-z])(?:{names})(?![a-z]){_PAUSE}"

    def written(match: re.Match[str]) -> str:
        mark = marks[(match.lastindex or 1) - 1]
        return " (" if mark == "(" else f"{mark} " if mark in ".,;:?)" else mark

    found = list(_unless_ordinary(pattern, heard.text, forms))
    names_at = {at for match in found for at in range(*match.span())}
    heard = _Heard(heard.text, [d and at not in names_at for at, d in enumerate(heard.doubts)])
    return heard.replaced(found, written).sub(r" +(?=[ .,;:?)])", "")


def _cased(heard: _Heard, forms: SpokenForms) -> _Heard:
    """Give each sentence a capital, and take it from ordinary words inside one.

    The first word counts as inside, since only the report shows whether it begins a sentence.
    """

    def cased(match: re.Match[str]) -> str:
        word, before = match[0], match.string[: match.start()]
        if re.search(r"(?<!\bvs)(?<!\be\.g)(?<!\bi\.e)[.?] $", before):
            return word[0].upper() + word[1:]
        is_letter = len(word) == 1 and not (word == "A" and before[-2:] in ("", ", ", "; ", ": "))
        is_name = is_letter or re.fullmatch(forms.patterns["always_capital"], word)
        return word.lower() if word.istitle() and is_listed(word.lower()) and not is_name else word

    words = re.finditer(r"[A-Za-z][A-Za-z\d]*", heard.text)
    return heard.replaced(words, cased)
