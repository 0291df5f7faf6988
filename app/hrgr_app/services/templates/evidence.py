"""The signed reports behind a template's figures or a suggestion."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from hrgr_app.services.workspace import Workspace
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.reading import Meaning
from hrgr_core.provenance import SourcedText
from hrgr_core.templates.survey import meanings_in
from hrgr_db import reports, studies
from hrgr_db.records import Status, Study


@dataclass(frozen=True)
class Subject:
    studies: tuple[int, ...]
    wordings: tuple[str, ...]
    template_ids: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Excerpt:
    study: Study
    sentences: str
    """As they were signed. Empty where the draft offered the template and it was deleted."""
    findings: str


def excerpts(
    workspace: Workspace, subject: Subject, study_ids: Sequence[int], language: Language
) -> list[Excerpt]:
    meanings = meanings_in(subject.wordings, language)
    with workspace.db.read() as tx:
        found = [(studies.get(tx, id_), reports.signed(tx, id_)) for id_ in study_ids]
    texts = [
        (study, signed[0].findings)
        for study, signed in found
        if signed and study.status is Status.SIGNED
    ]
    return [
        Excerpt(study, _about(text, meanings, subject.template_ids, language), text.text)
        for study, text in texts
    ]


def _about(
    findings: SourcedText, meanings: Set[Meaning], template_ids: Set[str], language: Language
) -> str:
    sentences = (findings.part(*span) for span in language.unit_spans(findings.text))
    return language.join(
        sentence.text
        for sentence in sentences
        if language.read(language.tidy(sentence.text)).meaning in meanings
        or any(span.origin.template in template_ids for span in sentence.spans)
    )
