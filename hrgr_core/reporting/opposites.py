"""Sentences that cannot stand together, though neither denies a listed finding of the other."""

from collections.abc import Iterator, Sequence

from hrgr_core.reporting.problems import Problem, ProblemKind, Sentence
from hrgr_core.reporting.rules import OPPOSITES, UNLISTED, Opposites
from hrgr_core.reporting.sides import is_other_side
from hrgr_core.text.catalogue import FINDINGS, SIDES, findings_named
from hrgr_core.text.statements import Statement, Status
from hrgr_core.translation import tr

_IDLE = SIDES | {"definite", "significant", "radiograph"}
_OLD = frozenset({"stable", "improved", "residual", "known", "chronic", "old", "healed"})


def opposites(sentences: Sequence[Sentence]) -> Iterator[Problem]:
    """Each points at the reassurance, such as "the bones are intact" beside a fracture."""
    claims = [(source, claim) for source in sentences for claim in _claims(source)]
    for sentence in sentences:
        meaning = sentence.reading.meaning
        if sentence.reading.excepts:
            continue
        if len(meaning) > 1:  # A bare "normal" is about the whole study only if it stands alone.
            meaning = frozenset(said for said in meaning if said.concepts != {"normal"})
        beside = [s for s in sentences if s.place.section == sentence.place.section]
        for source, claim in claims:
            if source is not sentence and any(
                _clash(said, claim, source, beside) for said in meaning
            ):
                message = tr("This does not fit with “{}”").format(source.text)
                finding = min(findings_named(claim), key=FINDINGS.index, default=None)
                yield sentence.problem(ProblemKind.CONTRADICTION, message, finding, source)


def _claims(sentence: Sentence) -> list[frozenset[str]]:
    said = (s.concepts for s in sentence.reading.statements if s.status == Status.PRESENT)
    return [each for each in said if each.isdisjoint({"history", "unseen"})]


def _clash(
    said: Statement, claim: frozenset[str], source: Sentence, beside: Sequence[Sentence]
) -> bool:
    if is_other_side(said.concepts, claim):
        return False
    bare = Statement(said.status, said.concepts - _IDLE)
    if bare.status == Status.ABSENT and bare.concepts & UNLISTED:
        return bare.concepts <= claim and "hypothetical" not in claim
    return any(
        bare in pair.says
        and any(rule.fits(claim) for rule in pair.against)
        and not _is_excused(pair, claim, source, beside)
        for pair in OPPOSITES
    )


def _is_excused(
    pair: Opposites, claim: frozenset[str], source: Sentence, beside: Sequence[Sentence]
) -> bool:
    naming = [sentence for sentence in beside if findings_named(claim) & sentence.reading.stated]
    if pair.unless_named_beside and naming:
        return True
    said = (s for sentence in (source, *naming) for s in sentence.reading.statements)
    return not pair.even_if_old and any(statement.concepts & _OLD for statement in said)
