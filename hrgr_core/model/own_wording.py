"""A reader's own wording: learned from their signed reports, and put on the model's draft.

It is applied after drafting and needs no torch, so one model serves every reader.

A sentence that states a finding is only ever replaced by one of the very same meaning. The normal
sentences become those that the reader usually writes, in their order, as far as each denies no more
than the model has ruled out or the draft denied already.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from statistics import fmean

from hrgr_core.drafts import Draft, DraftSentence, Question, Source, Unworded, WarningKind
from hrgr_core.model.conditioning import Conditioning, ReportSoFar
from hrgr_core.nlp import languages
from hrgr_core.nlp.findings import (
    ABNORMALITIES,
    ANATOMY,
    CARRIERS,
    CIRCUMSTANCES,
    DEGREES,
    FINDING_CONCEPTS,
    PLACES,
    QUALIFIERS,
    QUALITIES,
    SIDES,
    denied_by_normal,
    importance,
    reassured_by_normal,
    site_catalogue,
)
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.mentions import Meaning, ParsedSentence
from hrgr_core.nlp.sections import findings_as_sentences

LATEST_REPORTS = 60
"""How many of a reader's reports their wording is learned from."""
_FEWEST_PATIENTS = 3
"""What is written of fewer patients may be true of them alone."""
_FADING = 0.96
"""A report's weight against the next, so that a new habit replaces an old one."""
_WRITTEN_WEIGHT = 3
"""A sentence that the reader wrote says more of their taste than one that they let stand."""
_USUAL_SHARE = 0.5
_NUMBER_OR_FIELD = re.compile(r"[\d\[\]]")
_OF_ANY_CHEST = frozenset({"airspace", "noncalcified"}).union(
    ANATOMY,
    PLACES,
    DEGREES,
    QUALITIES,
    QUALIFIERS,
    FINDING_CONCEPTS,
    ABNORMALITIES,
    CARRIERS - CIRCUMSTANCES,
)
"""The concepts of a normal sentence that is about the film, and not its patient or technique."""
_ALWAYS_DESCRIBED = frozenset({"cardiomegaly", "opacity"})
"""The findings by which a draft speaks of the heart and of the lungs, whoever it is for."""
_ALSO_ELSEWHERE = frozenset({"fracture", "degenerative", "scoliosis", "device", "surgical_changes"})
"""An archive's report that mentions no other finding may be of a hand or a spine."""


@dataclass(frozen=True)
class SignedFindings:
    """The findings of one of a reader's reports."""

    patient: str
    text: str
    drafted: frozenset[str] = frozenset()
    """Its sentences that a model, a template or a layout wrote, and the reader let stand."""
    offered: frozenset[str] = frozenset()
    """Those that were offered in the reader's own wording, and let stand."""


@dataclass(frozen=True)
class OwnWording:
    """How one reader writes."""

    sentences: tuple[str, ...] = ()
    """Their usual wording of each meaning, the commonest first."""
    usual: frozenset[str] = frozenset()
    """The topics of most of their reports."""
    usually_settled: frozenset[str] = frozenset()
    """The findings that most of their reports state or deny, by name or not."""
    places: Mapping[str, float] = field(default_factory=dict)
    """Where each topic and finding comes in their reports, from 0 to 1."""


def learn_wording(reports: Sequence[SignedFindings], language: Language) -> OwnWording:
    """Learn from a reader's reports, the oldest first. With too few, there are no sentences."""
    usable = [each for each in reports if _units(each.text, language)][-LATEST_REPORTS:]
    weighted = [(report, _FADING**age) for age, report in enumerate(reversed(usable))]
    topics, settled = defaultdict[str, float](float), defaultdict[str, float](float)
    places = defaultdict[str, list[float]](list)
    for report, weight in weighted:
        parses = [language.parse(unit) for unit in _units(report.text, language)]
        for topic in {topic for each in parses for topic in each.topics}:
            topics[topic] += weight
        for finding in {finding for each in parses for finding in each.stated | each.denied}:
            settled[finding] += weight
        for index, parsed in enumerate(parses):
            for subject in _subjects(parsed) | parsed.assumed_absent:
                places[subject].append((index + 0.5) / len(parses))
    most = _USUAL_SHARE * sum(weight for _, weight in weighted)
    return OwnWording(
        _habits(weighted, language),
        frozenset(topic for topic, weight in topics.items() if weight >= most),
        frozenset(finding for finding, weight in settled.items() if weight >= most),
        {subject: fmean(each) for subject, each in places.items()},
    )


def _habits(
    weighted: Sequence[tuple[SignedFindings, float]], language: Language
) -> tuple[str, ...]:
    """Return the reader's usual wording of each meaning, the commonest meaning first."""
    wordings = defaultdict[Meaning, dict[str, float]](lambda: defaultdict(float))
    patients, accepted = defaultdict[Meaning, set[str]](set), defaultdict[str, float](float)
    for report, weight in weighted:
        drafted, offered = (
            {unit for text in texts for unit in _split(text, language)}
            for texts in (report.drafted, report.offered)
        )
        for unit in _units(report.text, language):
            parsed = language.parse(unit)
            if unit in drafted:
                for topic in parsed.topics:
                    accepted[topic] += weight
            elif _is_reusable(unit, language):
                wordings[parsed.meaning][unit] += weight * (
                    1 if unit in offered else _WRITTEN_WEIGHT
                )
                patients[parsed.meaning].add(report.patient)
    habits = {
        max(own, key=own.__getitem__): sum(own.values())
        for meaning, own in wordings.items()
        if len(patients[meaning]) >= _FEWEST_PATIENTS
    }
    # A reader who mostly accepts the draft's sentence on a topic goes on getting it.
    leading = [s for s in habits if all(habits[s] > accepted[t] for t in language.parse(s).topics)]
    return tuple(sorted(leading, key=lambda sentence: -habits[sentence]))


def reworded(draft: Draft, wording: OwnWording) -> Draft:
    """Return the draft in a reader's wording, whoever's it was in before."""
    if before := draft.unworded:
        draft = replace(
            draft, sentences=before.sentences, questions=before.questions, unworded=None
        )
    if draft.declined or not wording.sentences:
        return draft
    rewriter = _Rewriter(draft, wording)
    sentences = rewriter.sentences()
    questions = tuple(rewriter.question(each, sentences) for each in draft.questions)
    if not sentences or (sentences, questions) == (draft.sentences, draft.questions):
        return draft
    unworded = Unworded(draft.sentences, draft.questions)
    return replace(draft, sentences=sentences, questions=questions, unworded=unworded)


class _Rewriter:
    def __init__(self, draft: Draft, wording: OwnWording) -> None:
        self._draft, self._wording = draft, wording
        self._language = languages.language(draft.language)
        self._parse = self._language.parse
        self._by_meaning = {self._parse(each).meaning: each for each in wording.sentences}
        self._normal = [each for each in draft.sentences if self._parse(each.text).is_normal]
        doubted = {*draft.undeniable, *draft.described, *draft.not_assessed}
        # A ticked finding that no template could state is not recorded by name.
        is_incomplete = any(each.kind is WarningKind.NOT_DESCRIBED for each in draft.warnings)
        self._ruled_out = set() if is_incomplete else draft.probabilities.keys() - doubted

    def sentences(self) -> tuple[DraftSentence, ...]:
        draft, usual = self._draft, self._wording.usual
        said = ReportSoFar(Conditioning(suspected=frozenset({*draft.open, *draft.suspected})))
        chosen = [self._in_own_words(each) for each in draft.sentences if each not in self._normal]
        settled: set[str] = set()

        def take(sentence: DraftSentence) -> None:
            said.add(parsed := self._parse(sentence.text))
            settled.update(_subjects(parsed))

        for sentence in chosen:
            take(sentence)
        for text in self._wording.sentences:
            parsed = self._parse(text)
            is_usual = parsed.is_normal and not parsed.topics.isdisjoint(usual)
            if is_usual and said.admits(parsed) and self._claims_nothing_new(parsed):
                same = (each for each in self._normal if each.text == text)
                chosen.append(next(same, None) or self._own_sentence(text))
                take(chosen[-1])
        # Where the reader has no wording, or theirs says too much, the model's stays.
        wanted = usual | self._wording.usually_settled | _ALWAYS_DESCRIBED
        for sentence in self._normal:
            parsed = self._parse(sentence.text)
            if (_subjects(parsed) & wanted) - settled and said.admits(parsed):
                chosen.append(self._in_own_words(sentence))
                take(sentence)
        return self._in_order(chosen)

    def question(self, question: Question, sentences: Sequence[DraftSentence]) -> Question:
        place = self._place(question.if_present)
        before = [at for at, each in enumerate(sentences, 1) if self._place(each) <= place]
        answers = map(self._in_own_words, (question.if_present, question.if_absent))
        return Question(question.finding, max(before, default=0), *answers)

    def _claims_nothing_new(self, parsed: ParsedSentence) -> bool:
        """Return whether all that a normal sentence says is ruled out, or is in the draft."""
        own = [self._parse(each.text) for each in self._normal]
        denied = self._ruled_out.union(*(each.denied for each in own))
        assumed = denied.union(*(each.assumed_absent for each in own))
        if parsed.excepts:
            assumed.update(self._draft.described)
        topics = frozenset[str]().union(*(each.topics for each in own))
        unchecked = (
            each for each in parsed.topics - topics if not _is_about_findings(each, parsed)
        )
        # "The mediastinum is normal" does not license "no lymphadenopathy".
        named = _named(parsed).difference(*map(_named, own))
        if any(unchecked) or not named.isdisjoint(self._draft.not_assessed):
            return False
        return parsed.denied <= denied and parsed.assumed_absent <= assumed

    def _in_own_words(self, sentence: DraftSentence) -> DraftSentence:
        """Return the sentence in the reader's words of the same meaning, if each field survives."""
        text = self._by_meaning.get(self._parse(sentence.text).meaning, sentence.text)
        fields = []
        for guess in sentence.guesses:
            value = sentence.text[guess.start : guess.end].lower()
            if not value or text.lower().count(value) != 1:
                return sentence
            start = text.lower().index(value)
            fields.append(replace(guess, start=start, end=start + len(value)))
        if text == sentence.text:
            return sentence
        in_order = tuple(sorted(fields, key=lambda each: each.start))
        return replace(
            self._own_sentence(text), guesses=in_order, alternatives=sentence.alternatives
        )

    def _own_sentence(self, text: str) -> DraftSentence:
        unseen = self._parse(text).assumed_absent.intersection(self._draft.not_assessed)
        return DraftSentence(
            text, Source.READER, not_assessed=tuple(sorted(unseen, key=importance))
        )

    def _in_order(self, sentences: Sequence[DraftSentence]) -> tuple[DraftSentence, ...]:
        """Sort as the reader does, except that "otherwise clear" follows what it excepts."""

        def key(sentence: DraftSentence) -> tuple[float, bool, bool]:
            parsed = self._parse(sentence.text)
            excepted = (
                each
                for each in sentences
                if parsed.excepts and self._parse(each.text).stated & parsed.assumed_absent
            )
            return (
                max(map(self._place, (sentence, *excepted))),
                parsed.excepts,
                not parsed.is_normal,
            )

        return tuple(sorted(sentences, key=key))

    def _place(self, sentence: DraftSentence) -> float:
        """Return where the reader has the sentence's topics. One that they never have goes last."""
        places, topics = self._wording.places, self._parse(sentence.text).topics
        return fmean([places[each] for each in topics if each in places] or [1.0])


@lru_cache(maxsize=20 * LATEST_REPORTS)
def _units(findings: str, language: Language) -> tuple[str, ...]:
    """Return the units of a report that is in this language, and is about the chest."""
    if languages.language_of(findings, language) is not language:
        return ()
    units = _split(findings_as_sentences(findings, language), language)
    mentioned = {each.finding for unit in units for each in language.parse(unit).mentions}
    return units if mentioned - _ALSO_ELSEWHERE else ()


@lru_cache(maxsize=2000)
def _split(text: str, language: Language) -> tuple[str, ...]:
    return tuple(map(language.normalise, language.units(text)))


@lru_cache(maxsize=5000)
def _is_reusable(unit: str, language: Language) -> bool:
    """Return whether a sentence could stand in another patient's report."""
    parsed = language.parse(unit)
    if parsed.is_normal and not _fits_any_chest(parsed, language):
        return False
    is_particular = (
        _NUMBER_OR_FIELD.search(unit)
        or language.phrasebook.search("of_one_patient", unit)
        or languages.has_identifier(unit, language)
    )
    return bool(parsed.meaning) and not (parsed.compares or parsed.redacted or is_particular)


def _fits_any_chest(parsed: ParsedSentence, language: Language) -> bool:
    """Return whether a normal sentence has no word such as "transplanted" or "portable"."""
    concepts = frozenset[str]().union(*(each.concepts for each in parsed.statements))
    ordinary = language.phrasebook.ordinary_words - CIRCUMSTANCES
    # One side is called normal because of what is on the other.
    is_one_sided = concepts & (SIDES - {"bilateral"})
    return not is_one_sided and concepts - site_catalogue().concepts <= _OF_ANY_CHEST | ordinary


def _named(parsed: ParsedSentence) -> frozenset[str]:
    return frozenset(each.finding for each in parsed.mentions if not each.implied)


def _subjects(parsed: ParsedSentence) -> frozenset[str]:
    return parsed.topics | parsed.stated | parsed.denied


def _is_about_findings(topic: str, parsed: ParsedSentence) -> bool:
    """Return whether a topic comes down to findings, which can be checked. The trachea does not."""
    part = topic.removeprefix("part:")
    return topic in parsed.denied or bool(denied_by_normal(part) or reassured_by_normal(part))
