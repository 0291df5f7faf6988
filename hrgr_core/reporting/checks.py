"""The checks before signing."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from hrgr_core.editing.fields import fields_in
from hrgr_core.reporting.contradictions import contradictions
from hrgr_core.reporting.critical import critical_in
from hrgr_core.reporting.opposites import opposites
from hrgr_core.reporting.problems import (
    COMPARISON_SECTION,
    Problem,
    ProblemKind,
    Sentence,
    read_sentences,
)
from hrgr_core.reporting.sides import side_errors
from hrgr_core.text.catalogue import FINDINGS
from hrgr_core.text.language import Language

_WORDS_OF_OTHER_SEX = {"M": ("female_only", "male"), "F": ("male_only", "female")}


def check_report(
    sections: Mapping[str, str],
    language: Language,
    *,
    has_prior: bool = False,
    sex: str = "",
    likely: Collection[str] = (),
) -> list[Problem]:
    """The report's problems, the gravest first.

    `sections` holds the text of "findings" and "impression". Any others, such as "comparison",
    are searched for unfilled fields and for a record of who was told. `sex` is "F", "M" or
    anything else for unknown; `likely` is the draft's likely findings.
    """
    sentences = read_sentences(sections, language)
    problems = [
        *_unfilled_fields(sections),
        *_contradictions(sentences, language),
        *side_errors(sentences),
        *_impossible_places(sentences, language),
        *_likely_denied(sentences, likely, language),
        *_other_sex(sentences, sex, language),
    ]
    if not _records_telling(sections, language):
        problems += _critical(sentences)
    if not (has_prior or _names_a_prior(sections.get(COMPARISON_SECTION, ""), language)):
        problems += _comparisons(sentences, language)
    return sorted(problems, key=lambda problem: list(ProblemKind).index(problem.kind))


def contradictions_in(sections: Mapping[str, str], language: Language) -> list[Problem]:
    """That check alone, which is quick enough to run after every key."""
    return list(_contradictions(read_sentences(sections, language), language))


def _unfilled_fields(sections: Mapping[str, str]) -> Iterator[Problem]:
    for section, text in sections.items():
        for field in fields_in(text):
            message = f"The field {text[field.start : field.end]} is not filled in."
            yield Problem(ProblemKind.UNFILLED_FIELD, section, field.start, field.end, message)


def _contradictions(sentences: Sequence[Sentence], language: Language) -> Iterable[Problem]:
    """One for each sentence and finding, in the order of the report."""
    found: dict[tuple[str, int, str | None], Problem] = {}
    for problem in (*contradictions(sentences, language), *opposites(sentences)):
        found.setdefault((problem.section, problem.start, problem.finding), problem)
    return sorted(found.values(), key=lambda problem: (problem.section, problem.start))


def _impossible_places(sentences: Sequence[Sentence], language: Language) -> Iterator[Problem]:
    for sentence in sentences:
        if match := language.phrasebook.search("impossible_place", sentence.text):
            yield sentence.problem(ProblemKind.SIDE, f"There is no “{match[0]}”.")


def _likely_denied(
    sentences: Sequence[Sentence], likely: Collection[str], language: Language
) -> Iterator[Problem]:
    stated = {finding for sentence in sentences for finding in sentence.reading.stated}
    for finding in dict.fromkeys(likely):
        vouching = [s for s in sentences if finding in s.reading.vouched_for]
        if vouching and finding not in stated:
            sentence = max(vouching, key=lambda s: finding in s.reading.denied)
            name = language.finding_name(finding)
            message = f"{name} is likely by the model's reading, but this sentence denies it."
            yield sentence.problem(ProblemKind.LIKELY_DENIED, message, finding)


def _other_sex(sentences: Sequence[Sentence], sex: str, language: Language) -> Iterator[Problem]:
    if sex not in _WORDS_OF_OTHER_SEX:
        return
    pattern, recorded = _WORDS_OF_OTHER_SEX[sex]
    for sentence in sentences:
        match = language.phrasebook.search(pattern, sentence.text)
        # In "Dr. Lee was told at her desk" the word is not about the patient.
        if match and not language.phrasebook.search("told", sentence.text):
            message = f"“{match[0]}” does not fit a patient who is recorded as {recorded}."
            yield sentence.problem(ProblemKind.SEX, message)


def _records_telling(sections: Mapping[str, str], language: Language) -> bool:
    search = language.phrasebook.search
    return any(
        search("told", sentence) and not search("not_told", sentence)
        for text in sections.values()
        for sentence in language.sentences(text)
    )


def _critical(sentences: Sequence[Sentence]) -> Iterator[Problem]:
    """One problem for each critical finding, at its first sentence."""
    raised: set[str] = set()
    for sentence in sentences:
        if new := [name for name in critical_in(sentence.reading) if name not in raised]:
            raised.update(new)
            message = f"Critical finding ({', '.join(new)}): the report does not say who was told."
            finding = next((f for f in FINDINGS if f in sentence.reading.stated), None)
            yield sentence.problem(ProblemKind.CRITICAL_NOT_COMMUNICATED, message, finding)


def _names_a_prior(comparison: str, language: Language) -> bool:
    """The radiologist may have compared with a study that the workspace does not hold."""
    return bool(language.words(comparison)) and not language.phrasebook.search(
        "no_prior", comparison
    )


def _comparisons(sentences: Sequence[Sentence], language: Language) -> Iterator[Problem]:
    search = language.phrasebook.search
    for sentence in sentences:
        match = search("comparison", language.phrasebook.remove("advice", sentence.text))
        if match and not search("no_prior", sentence.text):
            message = f"“{match[0]}” compares with an earlier study, but there is none."
            yield sentence.problem(ProblemKind.NO_PRIOR, message)
