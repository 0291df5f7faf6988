"""What became of each template that a draft offered."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from hrgr_core.drafts import Draft, DraftSentence
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.reading import Reading
from hrgr_core.provenance import Fate, SourcedText

_Sources = set[tuple[int | None, int]]


@dataclass(frozen=True)
class Outcome:
    template: str
    offered: str
    fate: Fate
    rewritten_as: str = ""


@dataclass
class Usage:
    fates: Counter[Fate] = field(default_factory=Counter)
    rewrites: Counter[str] = field(default_factory=Counter)

    @property
    def retrieved(self) -> int:
        return self.fates.total()

    @property
    def corrections(self) -> int:
        return self.fates[Fate.EDITED] + self.fates[Fate.DELETED]

    def count(self, outcome: Outcome) -> None:
        self.fates[outcome.fate] += 1
        if outcome.rewritten_as:
            self.rewrites[outcome.rewritten_as] += 1

    def absorb(self, other: "Usage") -> None:
        self.fates.update(other.fates)
        self.rewrites.update(other.rewrites)


def outcomes(
    drafts: Mapping[int | None, Draft], signed: SourcedText, language: Language
) -> Iterator[Outcome]:
    """`drafts` are by `Origin.redraft`. Of a redraft, only what reached the report counts."""
    written = [
        (language.tidy(signed.text[start:end]), _sources(signed, start, end))
        for start, end in (language.unit_spans(signed.text) if drafts else ())
    ]
    counted: set[str] = set()
    for redraft, draft in drafts.items():
        for index, sentence in enumerate(draft.sentences):
            heirs = [text for text, sources in written if (redraft, index) in sources]
            if sentence.template and sentence.template not in counted and (heirs or not redraft):
                counted.add(sentence.template)
                fate, rewritten_as = _fate(sentence, heirs, written, language)
                yield Outcome(sentence.template, sentence.text, fate, rewritten_as)


def _fate(
    offered: DraftSentence,
    heirs: list[str],
    written: list[tuple[str, _Sources]],
    language: Language,
) -> tuple[Fate, str]:
    """Filling in a field is no correction. Deleting a sentence to write on its topic is an edit."""
    candidates = [language.join(heirs), *(text for text, _ in written)]
    if any(_only_filled_in(offered, text, language) for text in candidates):
        return Fate.KEPT, ""
    reading = language.read(offered.text)
    own = (text for text, sources in written if not sources)
    typed = [text for text in own if _takes_the_place_of(language.read(text), reading)]
    if heirs or typed:
        return Fate.EDITED, language.join(heirs or typed)
    return Fate.DELETED, ""


def _takes_the_place_of(typed: Reading, offered: Reading) -> bool:
    reverses = typed.stated & offered.vouched_for or typed.denied & offered.stated
    return bool(reverses or typed.topics & offered.topics)


def _sources(signed: SourcedText, start: int, end: int) -> _Sources:
    """The drafts' sentences that have left words in this stretch."""
    return {
        (span.origin.redraft, span.origin.sentence)
        for span in signed.spans
        if span.origin.sentence is not None
        and any(map(str.isalnum, signed.text[max(span.start, start) : min(span.end, end)]))
    }


def _only_filled_in(offered: DraftSentence, written: str, language: Language) -> bool:
    options = " ".join(word for guess in offered.guesses for word in (*guess.choices, guess.unit))
    free = set(language.words(options))
    measures = any(not guess.choices for guess in offered.guesses)

    def fixed_words(text: str) -> list[str]:
        words = language.words(text)
        return [word for word in words if word not in free and not (measures and word[0].isdigit())]

    return fixed_words(offered.text) == fixed_words(written)
