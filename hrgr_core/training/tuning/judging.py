"""Drafting test patients' studies with the model in use and the candidate, and scoring both."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from hrgr_core.datasets.collection import CollectionStudy
from hrgr_core.drafts import Draft
from hrgr_core.evaluation.baselines import as_system
from hrgr_core.evaluation.comparison import compare
from hrgr_core.evaluation.finding_results import FindingChange, FindingResult
from hrgr_core.evaluation.promotion import ACTIVE, CANDIDATE, DraftPair, Evidence
from hrgr_core.model.drafter import Drafter
from hrgr_core.model.manifest import FindingRecord
from hrgr_core.model.own_wording import OwnWording, SignedFindings, learn_wording, reworded
from hrgr_core.nlp.findings import all_findings
from hrgr_core.nlp.language import Language
from hrgr_core.person_names import name_key
from hrgr_core.training.tuning.events import COMPARING, Advanced, OnAdvance
from hrgr_core.training.tuning.snapshot import SignedStudy
from hrgr_core.training.tuning.studies import ExaminedStudy


@dataclass(frozen=True)
class Contender:
    """A model that drafts as if its image model had not learned from the study."""

    drafter: Drafter
    probabilities: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    """By study, the cross-validated probabilities that stand in for its own."""

    def drafts(self, studies: Sequence[ExaminedStudy]) -> Iterator[Draft]:
        examinations = self.drafter.examine_each(study.prepared for study in studies)
        for study, examination in zip(studies, examinations, strict=True):
            probabilities = self.probabilities.get(study.source.id, examination.probabilities)
            yield self.drafter.write(replace(examination, probabilities=probabilities))

    def describes(self, finding: str, probe: ExaminedStudy) -> bool:
        return finding in self.drafter.draft(probe.images, [finding]).described


class DraftedStudy(NamedTuple):
    """A test patient's study, with both models' drafts."""

    study: ExaminedStudy
    active: Draft
    candidate: Draft


def lost_descriptions(
    active: Contender, candidate: Contender, probe: ExaminedStudy
) -> tuple[str, ...]:
    """Return the findings that only the model in use describes when it is asked to.

    The site may have seen few of them, so its own reports would not show the loss.
    """
    return tuple(
        finding
        for finding in active.drafter.model.action_space.findings
        if not candidate.describes(finding, probe) and active.describes(finding, probe)
    )


def unlearned_findings(
    active: Sequence[FindingRecord], results: Sequence[FindingResult]
) -> list[str]:
    """Return the findings that the model in use had learned, and this run had too few cases of.

    Every run starts from the base model, so it loses them, and has no cases to show the loss.
    """
    learned = {record.name for record in active if record.assessed} & {*all_findings()}
    return [
        r.name for r in results if r.change is FindingChange.TOO_FEW_CASES and r.name in learned
    ]


def draft_with_both(
    active: Contender, candidate: Contender, studies: Sequence[ExaminedStudy], on_advance: OnAdvance
) -> list[DraftedStudy]:
    """Draft each study with both models."""
    drafted = []
    each_study = zip(studies, active.drafts(studies), candidate.drafts(studies), strict=True)
    for done, (study, before, after) in enumerate(each_study, 1):
        drafted.append(DraftedStudy(study, before, after))
        on_advance(Advanced(COMPARING, done, len(studies)))
    return drafted


def in_signers_wording(
    drafted: Sequence[DraftedStudy], signed: Sequence[SignedStudy], language: Language
) -> list[DraftedStudy]:
    """Return both models' drafts as each study's signer would get them, where styles are mixed.

    An agent that leans to one reader's words would otherwise be better or worse by who happens to
    have signed the test reports. A lone reader's wording is the site's, for the agent to learn.
    """
    by_signer = defaultdict(list)
    for source in (each for each in signed if each.signer):
        by_signer[name_key(source.signer)].append(source)

    @cache
    def wording(signer: tuple[str, ...], without_fold: int | None) -> OwnWording:
        others = (each for each in by_signer.get(signer, ()) if each.fold != without_fold)
        reports = [SignedFindings(s.patient, s.findings, frozenset(s.drafted)) for s in others]
        return learn_wording(reports, language)

    if sum(bool(wording(signer, None).sentences) for signer in by_signer) < 2:
        return list(drafted)
    worded = []
    for study, active, candidate in drafted:
        own = wording(name_key(study.source.signer), study.source.fold)
        worded.append(DraftedStudy(study, reworded(active, own), reworded(candidate, own)))
    return worded


def score_drafts(
    drafted: Sequence[DraftedStudy], active: Drafter
) -> tuple[Evidence, tuple[DraftPair, ...]]:
    """Score the drafts against the signed findings, and return the evidence and their texts."""
    language, not_assessed = active.language, active.model.manifest.not_assessed
    systems = {
        ACTIVE: as_system([each.active for each in drafted], language),
        CANDIDATE: as_system([each.candidate for each in drafted], language),
    }
    studies = [each.study for each in drafted]
    signed = [study.source for study in studies]
    reports = [CollectionStudy(s.id, s.patient, "test", (), s.findings) for s in signed]
    frequencies = active.model.frequencies
    evidence = Evidence(
        compare(systems, reports, language, against=ACTIVE, frequencies=frequencies)
        if reports
        else None,
        patients=len({study.patient for study in signed}),
        abnormal_reports=sum(bool(study.findings) for study in studies),
        true_findings=sum(len(study.findings.difference(not_assessed)) for study in studies),
    )
    texts = zip(signed, systems[ACTIVE].texts, systems[CANDIDATE].texts, strict=True)
    return evidence, tuple(DraftPair(s.id, s.findings, one, other) for s, one, other in texts)
