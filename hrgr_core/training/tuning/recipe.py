"""A whole fine-tuning run, from a snapshot to a candidate model and its verdict."""

import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import torch

from hrgr_core.errors import HrgrError, system_cause
from hrgr_core.evaluation.finding_results import FindingChange
from hrgr_core.evaluation.promotion import CANDIDATE, MIN_REPORTS_TO_JUDGE, Outcome, decide_verdict
from hrgr_core.model.bundle import Model, load_model, save_model
from hrgr_core.model.conditioning import Conditioning
from hrgr_core.model.devices import round_as_stored
from hrgr_core.model.drafter import Drafter
from hrgr_core.model.memory import explaining_lack_of_memory
from hrgr_core.nlp import languages
from hrgr_core.nlp.findings import site_findings, use_site_findings
from hrgr_core.nlp.ngrams import DocumentFrequencies
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.training.agent_training import ReportedStudy, examples
from hrgr_core.training.checkpoint import checkpoint_name, locked
from hrgr_core.training.device_choice import choose_device
from hrgr_core.training.tuning import events
from hrgr_core.training.tuning.agent_tuning import (
    replayed_reports,
    resized_action_space,
    resized_agent,
    resized_settings,
    tune_agent,
)
from hrgr_core.training.tuning.detection import TunedDetection, studies_to_see, tune_detection
from hrgr_core.training.tuning.events import OnAdvance
from hrgr_core.training.tuning.judging import (
    Contender,
    DraftedStudy,
    draft_with_both,
    in_signers_wording,
    lost_descriptions,
    score_drafts,
    unlearned_findings,
)
from hrgr_core.training.tuning.site_library import reusable_text, site_library
from hrgr_core.training.tuning.snapshot import (
    FOLDS,
    MIN_REPORTS,
    Snapshot,
    check_enough_reports,
    read_snapshot,
)
from hrgr_core.training.tuning.studies import ExaminedStudy, examine_studies
from hrgr_core.translation import tr

_MOST_HELD_OUT = 1000
_PATIENTS_TO_CROSS_VALIDATE = 8
_TAUGHT = (FindingChange.TRAINED, FindingChange.PROMOTED, FindingChange.DEMOTED)


def run_to_end(
    run: Path, root: Path, cache: Path | None, device: str, send: Callable[[events.Event], None]
) -> int:
    """Fine-tune in a run's folder, send each event, and return the exit status."""
    try:
        chosen = choose_device(device)
        send(events.Started(chosen.device.type, chosen.reason))
        snapshot = read_snapshot(run)
        with _writing_privately(), locked(run), explaining_lack_of_memory():
            outcome = fine_tune(
                snapshot, run, root, cache=cache, device=chosen.device, on_advance=send
            )
    except HrgrError as error:
        send(events.Failed(str(error)))
    except OSError as error:
        message = tr("Fine-tuning could not write to {} ({}).")
        send(events.Failed(message.format(run, system_cause(error))))
    except Exception as error:
        # The error's own text could quote a report.
        send(events.Failed(tr("Fine-tuning failed ({}).").format(type(error).__name__)))
    else:
        send(events.Finished(outcome))
        return 0
    return 1


def fine_tune(
    snapshot: Snapshot,
    run: Path,
    root: Path,
    *,
    cache: Path | None = None,
    device: torch.device | str = "cpu",
    on_advance: OnAdvance = lambda event: None,
) -> Outcome:
    """Train a candidate, compare it with its parent, save it, and return the outcome.

    It writes only to `run` and `cache`. Called again, it resumes from the checkpoints in `run`.
    """
    use_site_findings(snapshot.site_findings)
    loaded = load_model(root / snapshot.parent, device)
    # A GPU encodes a film sooner than a disk stores its features.
    cache = cache if loaded.device.type == "cpu" else None
    language = languages.language(snapshot.language or loaded.manifest.settings.language)
    library = TemplateLibrary(
        snapshot.templates, language.with_words(snapshot.site_words), snapshot.anatomy_order
    )
    parent = base = replace(loaded, action_space=loaded.action_space.with_library(library))
    if snapshot.base:
        base = load_model(root / snapshot.base, device)
        base = replace(base, action_space=base.action_space.with_library(library))
    examined, skipped = examine_studies(snapshot.studies, base, root, cache, on_advance, run)
    held_out = sum(study.source.held_out for study in examined)
    check_enough_reports(len(examined) - held_out, held_out, skipped)
    used = checkpoint_name(
        "run", parent.manifest.version, snapshot, [s.source.id for s in examined]
    )

    def checkpoint(stage: str, *inputs: object) -> Path:
        return run / checkpoint_name(stage, used, *inputs)

    seen = studies_to_see(examined, parent.device.type)
    as_parent = _parents_probabilities(parent, base, seen, snapshot, cache)
    known = parent.action_space.findings
    further = [f.key for f in snapshot.site_findings if not f.retired and f.key not in known]
    detection = tune_detection(
        base, parent, further, seen, as_parent, snapshot.settings, checkpoint, on_advance
    )
    is_conditioned = parent.manifest.settings.agent.conditioned

    # An impression is not worded as findings are, unless the site writes nothing else.
    worded = [study for study in examined if not study.source.is_impression]
    worded = worded if len(worded) >= MIN_REPORTS else examined
    parent = replace(parent, frequencies_json=_frequencies_json(parent, worded))
    active = Contender(
        Drafter(replace(parent, action_space=loaded.action_space), cache),
        snapshot.parent_probabilities,
    )
    active.drafter.use_library(library)
    model = _with_detection(parent, detection)

    def tuned_without(fold: int | None, on_step: OnAdvance) -> Contender:
        own = [study for study in worded if study.source.fold != fold]
        tuned = _with_tuned_agent(
            model, own, snapshot, lambda stage: checkpoint(stage, fold, model.manifest), on_step
        )
        return Contender(Drafter(tuned, cache), detection.probabilities)

    candidate, drafted, kept_aside = _tune_wording(active, worded, tuned_without, on_advance)
    train = [study for study in examined if study.source.id not in kept_aside]
    drafted = in_signers_wording(drafted, [study.source for study in worded], language)
    evidence, drafts = score_drafts(drafted, active.drafter)
    compared = detection.comparison
    is_changed = bool(detection.probabilities or (compared and compared.differs))
    unlearned = unlearned_findings(parent.manifest.findings, detection.results)
    evidence = replace(
        evidence,
        # An agent that is not told the findings detects them itself.
        detection_changed=is_changed or not is_conditioned,
        indescribable=(*lost_descriptions(active, candidate, examined[0]), *unlearned),
        detection=compared if is_conditioned else None,
        is_mismatch=compared is None,
        ratios=detection.ratios,
    )
    model = candidate.drafter.model
    scores = evidence.comparison.systems[CANDIDATE].scores if evidence.comparison else {}
    manifest = replace(
        model.manifest,
        parent=parent.manifest.version,
        studies={"train": len(train), "held_out": len(drafts)},
        scores={name: round(interval.value, 4) for name, interval in scores.items()},
        tuning=snapshot.settings,
    )
    shutil.rmtree(run / events.CANDIDATE, ignore_errors=True)
    manifest = save_model(replace(model, manifest=manifest), run / events.CANDIDATE)
    before = {template.id: template.wording for template in library}
    after = {template.id: template.wording for template in model.action_space.library}
    verdict, reason = decide_verdict(evidence)
    return Outcome(
        manifest.version,
        parent.manifest.version,
        verdict,
        reason.encode(),
        evidence,
        drafts,
        learned_from=tuple(study.source.id for study in train),
        skipped=skipped,
        new_templates=tuple(id_ for id_ in after if id_ not in before),
        reworded_templates=tuple(id_ for id_ in before if before[id_] != after[id_]),
        taught_findings=tuple(each.name for each in detection.results if each.change in _TAUGHT),
        device=torch.device(device).type,
        findings=detection.results,
        probabilities=detection.probabilities,
    )


def _parents_probabilities(
    parent: Model,
    base: Model,
    studies: Sequence[ExaminedStudy],
    snapshot: Snapshot,
    cache: Path | None,
) -> list[tuple[float, ...]]:
    """Return what the parent makes of the studies, as if it had learned from none of them."""
    if base is parent:
        return [study.probabilities for study in studies]
    stored = snapshot.parent_probabilities
    unseen = parent.examiner(cache).examine_each(
        study.prepared for study in studies if not stored.get(study.source.id)
    )
    return [stored.get(study.source.id) or next(unseen).probabilities for study in studies]


def _with_detection(parent: Model, detection: TunedDetection) -> Model:
    """Return the parent with the tuned image model, and the definitions of the site's findings."""
    names = {record.name for record in detection.records}
    own = tuple(finding for finding in site_findings() if finding.key in names)
    manifest = replace(parent.manifest, findings=detection.records, site_findings=own)
    return replace(parent, image=detection.image, manifest=manifest)


def _tune_wording(
    active: Contender,
    studies: Sequence[ExaminedStudy],
    tuned_without: Callable[[int | None, OnAdvance], Contender],
    on_advance: OnAdvance,
) -> tuple[Contender, list[DraftedStudy], set[str]]:
    """Return the candidate, the test drafts, and the ids of the studies that it was not taught.

    The first fold is the test. Where that has too few patients, the candidate learns from all, and
    further agents, each without one fold, are tested in its place.
    """
    folds = [[study for study in studies if study.source.fold == fold] for fold in range(FOLDS)]
    if len({study.source.patient for study in folds[0]}) >= MIN_REPORTS_TO_JUDGE:
        candidate = tuned_without(0, on_advance)
        drafted = draft_with_both(active, candidate, folds[0][-_MOST_HELD_OUT:], on_advance)
        return candidate, drafted, {study.source.id for study in folds[0]}

    candidate, drafted = tuned_without(None, on_advance), []
    if len({study.source.patient for study in studies}) < MIN_REPORTS_TO_JUDGE:
        return candidate, drafted, set()
    for fold in sorted(range(FOLDS), key=lambda each: -len(folds[each])):
        tested = len({each.study.source.patient for each in drafted})
        if tested >= _PATIENTS_TO_CROSS_VALIDATE or not 0 < len(folds[fold]) < len(studies):
            break

        def on_step(event: events.Advanced, done: int = tested) -> None:
            on_advance(events.Advanced(events.COMPARING, done, _PATIENTS_TO_CROSS_VALIDATE))

        own = folds[fold][-_MOST_HELD_OUT:]
        drafted += draft_with_both(active, tuned_without(fold, on_step), own, on_step)
    return candidate, drafted, set()


def _frequencies_json(parent: Model, studies: Sequence[ExaminedStudy]) -> bytes:
    """Return the document frequencies for CIDEr.

    They are the parent's, unless those are of another language or of an earlier run on fewer
    reports.
    """
    train = [study for study in studies if not study.source.held_out] or studies
    is_outgrown = parent.manifest.tuning and parent.frequencies.documents < len(train)
    if not (parent.action_space.is_foreign or is_outgrown):
        return parent.frequencies_json
    language = parent.action_space.language
    reports = (reusable_text(study.source.findings, language) for study in train)
    return DocumentFrequencies.from_corpus(map(language.scored_tokens, reports)).to_json().encode()


def _with_tuned_agent(
    model: Model,
    train: Sequence[ExaminedStudy],
    snapshot: Snapshot,
    checkpoint: Callable[[str], Path],
    on_advance: OnAdvance,
) -> Model:
    """Return the model with the site's templates and an agent that is tuned on its reports."""
    manifest, before, tuning = model.manifest, model.action_space, snapshot.settings
    language = before.language
    reusable = [(study, reusable_text(study.source.findings, language)) for study in train]
    signed = [ReportedStudy(study.maps, text, Conditioning()) for study, text in reusable if text]
    reports = [study.report for study in signed]
    settings = resized_settings(manifest.settings, before, reports)
    shape = settings.agent

    by_patient = defaultdict(list)
    for study, text in reusable:
        by_patient[study.source.patient].append(text)
    joined = [language.join(texts) for texts in by_patient.values()]
    library = site_library(before.library, joined, snapshot.curated, set(manifest.not_assessed))
    records, further = (
        manifest.findings[: len(before.findings)],
        manifest.findings[len(before.findings) :],
    )
    action_space = resized_action_space(before, library, reports, shape, [r.name for r in further])
    taught = [e for e in examples(signed, action_space, settings) if e.demonstration.actions]
    if not taught:
        raise HrgrError(tr("None of the signed reports has a sentence that the model could learn."))
    made_up = replayed_reports(model.agent, before, records, signed, tuning.rehearsals, tuning.seed)
    replayed = [e for e in examples(made_up, action_space, settings) if e.demonstration.actions]
    torch.manual_seed(tuning.seed)
    agent = resized_agent(model.agent, before, action_space, shape)
    tune_agent(
        agent,
        action_space,
        taught,
        replayed,
        model.frequencies,
        tuning,
        settings.reinforce,
        checkpoint,
        on_advance,
    )
    round_as_stored(agent)
    manifest = replace(manifest, settings=settings, template_ids=action_space.template_ids)
    return replace(model, manifest=manifest, agent=agent, action_space=action_space)


@contextmanager
def _writing_privately() -> Iterator[None]:
    """Create files for their owner alone, since the weights learn from patients' reports."""
    before = os.umask(0o077)
    try:
        yield
    finally:
        os.umask(before)
