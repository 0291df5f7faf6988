"""Several systems' drafts of the same studies, scored alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hrgr_core.datasets.collection import CollectionStudy, true_findings
from hrgr_core.evaluation.bootstrap import ALL, Interval, Sample, intervals, paired_differences
from hrgr_core.evaluation.findings import FindingCounts, FindingStatistics, TermStatistics, roc_auc
from hrgr_core.evaluation.text import TextStatistics
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.nlp.labeller import stated_findings
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.ngrams import DocumentFrequencies


@dataclass(frozen=True)
class System:
    """The drafts of one model or baseline, one for each study."""

    texts: Sequence[str]
    probabilities: Sequence[Mapping[str, float]] = ()
    retrieval_share: float | None = None
    """The share of the agent's sentences that are templates."""

    def reordered(self, order: Sequence[int]) -> "System":
        """Return the system with its drafts in another order."""
        probabilities = [self.probabilities[i] for i in order] if self.probabilities else ()
        return replace(self, texts=[self.texts[i] for i in order], probabilities=probabilities)


@dataclass(frozen=True)
class SystemScores:
    """All the scores of one system."""

    scores: dict[str, Interval]
    gains: dict[str, Interval]
    """The paired differences from the system that all are compared against."""
    distinct_drafts: int
    declined: int
    retrieval_share: float | None
    by_finding: dict[str, FindingCounts]
    auc: dict[str, float]


@dataclass(frozen=True)
class Comparison:
    """The scores of several systems on the same studies."""

    studies: int
    systems: dict[str, SystemScores]


def compare(
    systems: Mapping[str, System],
    studies: Sequence[CollectionStudy],
    language: Language,
    *,
    against: str,
    seed: int = 0,
    resamples: int = 1000,
    frequencies: DocumentFrequencies | None = None,
) -> Comparison:
    """Score each system, and its gain over the system named by `against`.

    A study's true findings are its codes, or else what its report states. Pass CIDEr's
    `frequencies` where the studies are too few to take them from.
    """
    truth = [
        true_findings(study, language, by_codes=study.coded_findings is not None) or frozenset()
        for study in studies
    ]
    scored = {
        name: _Scored(system, studies, truth, language, frequencies)
        for name, system in systems.items()
    }
    results = {
        name: SystemScores(
            scores=intervals(scored[name], resamples=resamples, seed=seed),
            gains=paired_differences(scored[name], scored[against], resamples=resamples, seed=seed),
            distinct_drafts=len({tuple(language.scored_tokens(text)) for text in system.texts}),
            declined=sum(not text for text in system.texts),
            retrieval_share=system.retrieval_share,
            by_finding=scored[name].findings.by_finding(),
            auc=_aucs(system, truth),
        )
        for name, system in systems.items()
    }
    return Comparison(len(studies), results)


class _Scored:
    def __init__(
        self,
        system: System,
        studies: Sequence[CollectionStudy],
        truth: Sequence[frozenset[str]],
        language: Language,
        frequencies: DocumentFrequencies | None,
    ) -> None:
        tokens = language.scored_tokens
        stated = [stated_findings(text, language) for text in system.texts]
        # A code for something that is no known finding still makes a study abnormal.
        normal = [not t and s.code_terms <= {"normal"} for s, t in zip(studies, truth, strict=True)]
        self.findings = FindingStatistics(stated, truth, FINDINGS, normal)
        self._terms = TermStatistics(
            stated, [stated_findings(s.findings, language) for s in studies]
        )
        self._text = TextStatistics(
            [tokens(text) for text in system.texts],
            [tokens(study.findings) for study in studies],
            frequencies,
        )

    def __len__(self) -> int:
        return len(self._text)

    def scores(self, sample: Sample = ALL) -> dict[str, float]:
        return self._text.scores(sample) | self.findings.scores(sample) | self._terms.scores(sample)


def _aucs(system: System, truth: Sequence[frozenset[str]]) -> dict[str, float]:
    if not system.probabilities:
        return {}
    probabilities = np.array(
        [[each.get(f, 0.0) for f in FINDINGS] for each in system.probabilities]
    )
    aucs = {
        f: roc_auc([f in t for t in truth], probabilities[:, i]) for i, f in enumerate(FINDINGS)
    }
    return {finding: auc for finding, auc in aucs.items() if auc is not None}
