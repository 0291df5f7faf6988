"""Where each finding stands in training, and the signed studies on which a box would teach most."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from pathlib import Path

from hrgr_app.services import report_labels
from hrgr_app.services.indexing import catch_up
from hrgr_app.services.models import ModelRegistry, model_folder, read_registry
from hrgr_app.services.training.counts import ExampleCounts, count_examples
from hrgr_app.services.workspace import Workspace
from hrgr_core.drafts import Draft
from hrgr_core.evaluation.finding_results import BOXES_TO_PLACE, FindingResult, cases_needed
from hrgr_core.model.manifest import Manifest, read_manifest
from hrgr_core.nlp.findings import FINDINGS, SiteFinding
from hrgr_core.nlp.labeller import passages
from hrgr_core.nlp.languages import language_of
from hrgr_core.progress import OnProgress, ignore_progress
from hrgr_db import example_counts, models, site_findings, studies
from hrgr_db.database import Transaction
from hrgr_db.drafts import drafts_by_id
from hrgr_db.example_counts import UnmarkedCase
from hrgr_db.records import ModelOrigin, Study

_WORTHWHILE_GROWTH = 1.5
_CANDIDATES = 150
_STUDIES_TO_BOX = 30


@dataclass(frozen=True)
class FindingStatus:
    """One finding: what the active model does with it, and what there is to teach it with."""

    key: str
    own: SiteFinding | None
    """Its definition, unless it is built in."""
    assessed: bool
    has_places: bool
    cases: int = 0
    boxed: int = 0
    last_run: FindingResult | None = None
    """None if the workspace has no run that knew the finding."""

    @property
    def cases_needed(self) -> int:
        return cases_needed(self.key, assessed=self.assessed)

    @property
    def is_ready_to_learn(self) -> bool:
        """Whether the model lacks it or its places, and there is now more to teach it with."""
        cases, boxes = (self.last_run.cases, self.last_run.boxes) if self.last_run else (0, 0)
        if self.is_retired or self.cases < self.cases_needed:
            return False
        has_more_cases = cases < self.cases_needed or self.cases >= _WORTHWHILE_GROWTH * cases
        has_more_boxes = self.boxed >= max(BOXES_TO_PLACE, _WORTHWHILE_GROWTH * boxes)
        return (has_more_cases and not self.assessed) or (has_more_boxes and not self.has_places)

    @property
    def is_retired(self) -> bool:
        return self.own is not None and self.own.retired


class BoxReason(IntEnum):
    """Why a box on a study would teach something, the strongest reason first."""

    MISSED = auto()
    """The study's draft neither stated the finding nor asked about it."""
    UNKNOWN = auto()
    """The model that drafted the study could not assess the finding, or there was no draft."""
    UNSURE = auto()
    NOT_PLACED = auto()
    FOUND = auto()


@dataclass(frozen=True)
class StudyToBox:
    """A signed study whose report states a finding that nobody has marked on its images."""

    study: Study
    finding: str
    sentence: str
    reason: BoxReason


def finding_statuses(
    tx: Transaction, registry: ModelRegistry, counts: ExampleCounts
) -> tuple[FindingStatus, ...]:
    """Return the site's own findings, then the built-in ones, and the retired ones last."""
    manifest = models.manifest(tx, registry.active.version) or _starter_manifest()
    tuned = next((each for each in registry.models if each.origin is ModelOrigin.TUNED), None)
    results = models.finding_results(tx, tuned.version) if tuned else ()
    return _statuses(site_findings.defined(tx), manifest, counts, results)


def list_findings(
    workspace: Workspace, on_progress: OnProgress = ignore_progress
) -> tuple[FindingStatus, ...]:
    """Return where each finding stands, once every signed report has been labelled."""
    catch_up(workspace, report_labels.INDEX, on_progress=on_progress)
    with workspace.db.read() as tx:
        registry = read_registry(tx)
        return finding_statuses(tx, registry, count_examples(tx, registry))


def starter_findings() -> tuple[FindingStatus, ...]:
    """Return where each finding would stand in a new workspace."""
    return _statuses((), _starter_manifest(), None, ())


def studies_to_box(
    workspace: Workspace, finding: str, language: str, signer: str | None = None
) -> list[StudyToBox]:
    """Return the recent studies on which a box of the finding would teach most, the best first.

    Those are the ones that their drafts did worst on. A patient's second study comes after
    everyone's first, since it shows the model little that is new.
    """
    with workspace.db.read() as tx:
        cases = example_counts.unmarked_cases(tx, finding, language, signer, _CANDIDATES)
        drafts = drafts_by_id(tx, [case.draft_id for case in cases if case.draft_id])
        need = {case: _need(finding, drafts.get(case.draft_id or 0)) for case in cases}
        ranked = sorted(cases, key=need.__getitem__)
        firsts = {case.patient: case for case in reversed(ranked)}
        ranked.sort(key=lambda case: firsts[case.patient] is not case)
        chosen = [(case, studies.get_study(tx, case.study)) for case in ranked[:_STUDIES_TO_BOX]]
    return [
        StudyToBox(study, finding, _sentence_on(finding, case), need[case][0])
        for case, study in chosen
    ]


def _statuses(
    own: Sequence[SiteFinding],
    manifest: Manifest,
    counts: ExampleCounts | None,
    results: Sequence[FindingResult],
) -> tuple[FindingStatus, ...]:
    records = {record.name: record for record in manifest.findings if record.assessed}
    last_run, definitions = {each.name: each for each in results}, {each.key: each for each in own}
    found = (
        FindingStatus(
            key,
            definitions.get(key),
            assessed=key in records,
            has_places=key in records and records[key].has_places,
            cases=counts.cases[key] if counts else 0,
            boxed=counts.boxed[key] if counts else 0,
            last_run=last_run.get(key),
        )
        for key in (*definitions, *FINDINGS)
    )
    return tuple(sorted(found, key=lambda status: status.is_retired))


def _starter_manifest() -> Manifest:
    return read_manifest(model_folder(None, Path()))


def _need(finding: str, draft: Draft | None) -> tuple[BoxReason, float]:
    """Return why a box would help, and the draft's probability, of which the lowest goes first."""
    if draft is None or finding not in draft.probabilities or finding in draft.not_assessed:
        return BoxReason.UNKNOWN, 0
    if finding in draft.described:
        is_placed = any(region.finding == finding for region in draft.regions)
        reason = BoxReason.FOUND if is_placed else BoxReason.NOT_PLACED
    else:
        reason = BoxReason.UNSURE if finding in draft.open else BoxReason.MISSED
    return reason, draft.probabilities[finding]


def _sentence_on(finding: str, case: UnmarkedCase) -> str:
    stating = (
        text[passage.start : passage.end]
        for text in (case.findings, case.impression)
        for passage in passages(text, language_of(text))
        if finding in passage.parsed.stated
    )
    return " ".join(next(stating, "").split())
