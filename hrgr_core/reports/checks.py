"""The checks before signing."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from hrgr_core.editing.fields import fields_in
from hrgr_core.names import finding_label, listed
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of, sentences_by_language
from hrgr_core.reports.contradictions import contradictions
from hrgr_core.reports.critical import critical_in
from hrgr_core.reports.omissions import omissions
from hrgr_core.reports.opposites import opposites
from hrgr_core.reports.other_language import other_language
from hrgr_core.reports.problems import (
    COMPARISON_SECTION,
    Problem,
    ProblemKind,
    Sentence,
    read_sentences,
)
from hrgr_core.reports.sides import side_errors
from hrgr_core.translation import mark, tr

_WORDS_OF_OTHER_SEX = {
    "M": ("female_only", mark("“{}” does not fit a patient who is recorded as male.")),
    "F": ("male_only", mark("“{}” does not fit a patient who is recorded as female.")),
}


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
    anything else for unknown; `likely` is the draft's likely findings. A sentence in another
    language than `language` is checked in its own, and pointed out.
    """
    sentences = read_sentences(sections, language)
    problems = [
        *unfilled_fields(sections),
        *_contradictions(sentences),
        *side_errors(sentences),
        *_impossible_places(sentences),
        *omissions(sentences),
        *_likely_denied(sentences, likely),
        *_other_sex(sentences, sex),
        *other_language(sentences, language),
    ]
    if not _records_telling(sections, language):
        problems += _critical(sentences)
    if not (has_prior or _names_a_prior(sections.get(COMPARISON_SECTION, ""), language)):
        problems += _comparisons(sentences)
    return sorted(problems, key=lambda problem: list(ProblemKind).index(problem.kind))


def contradictions_in(sections: Mapping[str, str], language: Language) -> list[Problem]:
    """That check alone, which is quick enough to run after every key."""
    return list(_contradictions(read_sentences(sections, language)))


def unfilled_fields(sections: Mapping[str, str]) -> Iterator[Problem]:
    for section, text in sections.items():
        for field in fields_in(text):
            message = tr("The field {} is not filled in.").format(text[field.start : field.end])
            yield Problem(ProblemKind.UNFILLED_FIELD, section, field.start, field.end, message)


def _contradictions(sentences: Sequence[Sentence]) -> Iterable[Problem]:
    """One for each sentence and finding, in the order of the report."""
    found: dict[tuple[str, int, str | None], Problem] = {}
    for problem in (*contradictions(sentences), *opposites(sentences)):
        found.setdefault((problem.section, problem.start, problem.finding), problem)
    return sorted(found.values(), key=lambda problem: (problem.section, problem.start))


def _impossible_places(sentences: Sequence[Sentence]) -> Iterator[Problem]:
    for sentence in sentences:
        if match := sentence.language.phrasebook.search("impossible_place", sentence.text):
            yield sentence.problem(ProblemKind.SIDE, tr("There is no “{}”.").format(match[0]))


def _likely_denied(sentences: Sequence[Sentence], likely: Collection[str]) -> Iterator[Problem]:
    stated = {finding for sentence in sentences for finding in sentence.reading.stated}
    for finding in dict.fromkeys(likely):
        vouching = [s for s in sentences if finding in s.reading.vouched_for]
        if vouching and finding not in stated:
            sentence = max(vouching, key=lambda s: finding in s.reading.denied)
            message = tr("{} is likely by the model's reading, but this sentence denies it.")
            message = message.format(finding_label(finding))
            yield sentence.problem(ProblemKind.LIKELY_DENIED, message, finding)


def _other_sex(sentences: Sequence[Sentence], sex: str) -> Iterator[Problem]:
    if sex not in _WORDS_OF_OTHER_SEX:
        return
    pattern, message = _WORDS_OF_OTHER_SEX[sex]
    for sentence in sentences:
        search = sentence.language.phrasebook.search
        match = search(pattern, sentence.text)
        # In "Dr. Lee was told at her desk" the word is not about the patient.
        if match and not search("told", sentence.text):
            yield sentence.problem(ProblemKind.SEX, tr(message).format(match[0]))


def _records_telling(sections: Mapping[str, str], language: Language) -> bool:
    return any(
        own.phrasebook.search("told", text[start:end])
        and not own.phrasebook.search("not_told", text[start:end])
        for text in sections.values()
        for start, end, own in sentences_by_language(text, language)
    )


def _critical(sentences: Sequence[Sentence]) -> Iterator[Problem]:
    """One problem for each critical finding, at its first sentence."""
    raised: set[str] = set()
    for sentence in sentences:
        if new := [name for name in critical_in(sentence.reading) if name not in raised]:
            raised.update(new)
            message = tr("Critical finding ({}): the report does not say who was told.")
            message = message.format(listed(map(tr, new)))
            finding = next((f for f in FINDINGS if f in sentence.reading.stated), None)
            yield sentence.problem(ProblemKind.CRITICAL_NOT_COMMUNICATED, message, finding)


def _names_a_prior(comparison: str, language: Language) -> bool:
    """The radiologist may have compared with a study that the workspace does not hold."""
    phrasebook = language_of(comparison, language).phrasebook
    return any(map(str.isalnum, comparison)) and not phrasebook.search("no_prior", comparison)


def _comparisons(sentences: Sequence[Sentence]) -> Iterator[Problem]:
    for sentence in sentences:
        phrasebook = sentence.language.phrasebook
        match = phrasebook.search("comparison", phrasebook.remove("advice", sentence.text))
        if match and not phrasebook.search("no_prior", sentence.text):
            message = tr("“{}” compares with an earlier study, but there is none.").format(match[0])
            yield sentence.problem(ProblemKind.NO_PRIOR, message)
