"""The findings that a collection's study is taken to have."""

from hrgr_core.datasets.collection import CollectionStudy
from hrgr_core.nlp.labeller import stated_findings
from hrgr_core.nlp.language import Language


def true_findings(
    study: CollectionStudy, language: Language, *, by_codes: bool
) -> frozenset[str] | None:
    """From its codes or from its report; None where it lacks them."""
    if by_codes:
        return study.coded_findings
    sections = [text for text in (study.findings, study.impression) if language.sentences(text)]
    stated = [stated_findings(text, language) for text in sections]
    return frozenset[str]().union(*stated) if stated else None
