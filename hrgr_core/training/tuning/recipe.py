"""The whole of fine-tuning, from a snapshot to a candidate and its verdict."""

import copy
import shutil
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import torch

from hrgr_core.errors import HrgrError
from hrgr_core.evaluation.frequencies import DocumentFrequencies
from hrgr_core.evaluation.promotion import CANDIDATE, MIN_FINDINGS_TO_JUDGE, Outcome, judge
from hrgr_core.model.bundle import Model, load_model, save_model
from hrgr_core.model.conditioning import Conditioning
from hrgr_core.model.drafter import Drafter
from hrgr_core.model.weights import round_as_stored
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.text import languages
from hrgr_core.training.agent_training import ReportedStudy, examples
from hrgr_core.training.run_folder import checkpoint_name
from hrgr_core.training.tuning import events
from hrgr_core.training.tuning.agent_tuning import tune_agent
from hrgr_core.training.tuning.detection import correct_classifier, teachable
from hrgr_core.training.tuning.encoder_tuning import tune_encoder
from hrgr_core.training.tuning.events import OnAdvance
from hrgr_core.training.tuning.examining import SeenStudy, examine, truth_table
from hrgr_core.training.tuning.replay import replayed_reports
from hrgr_core.training.tuning.resizing import resized_action_space, resized_agent, resized_settings
from hrgr_core.training.tuning.site_library import reusable_text, site_library
from hrgr_core.training.tuning.snapshot import Snapshot, check_enough
from hrgr_core.training.tuning.trial import findings_to_judge, hold_trial
from hrgr_core.translation import tr

_MOST_HELD_OUT = 1000


def fine_tune(
    snapshot: Snapshot,
    run: Path,
    root: Path,
    *,
    cache: Path | None = None,
    device: torch.device | str = "cpu",
    on_advance: OnAdvance = lambda event: None,
) -> Outcome:
    """Writes only to `run` and `cache`. Called again, it goes on from the checkpoints in `run`."""
    loaded = load_model(root / snapshot.parent, device)
    language = languages.language(snapshot.language or loaded.manifest.settings.language)
    library = TemplateLibrary(
        snapshot.templates, language.with_words(snapshot.site_words), snapshot.anatomy_order
    )
    parent = replace(loaded, action_space=loaded.action_space.with_library(library))
    seen, skipped = examine(snapshot.studies, parent, root, cache, on_advance)
    train = [study for study in seen if not study.source.held_out]
    held_out = [study for study in seen if study.source.held_out][-_MOST_HELD_OUT:]
    check_enough(len(train), len(held_out))
    parent = replace(parent, frequencies_json=_frequencies_json(parent, train))

    def checkpoint(stage: str) -> Path:
        used = [study.source.id for study in seen]
        return run / checkpoint_name(stage, parent.manifest.version, snapshot, used)

    model, taught, encoder_tuned = parent, tuple[str, ...](), False
    # A change of detection that could not be judged would only keep the wording from its verdict.
    if findings_to_judge(held_out, parent.manifest.not_assessed) >= MIN_FINDINGS_TO_JUDGE:
        encoder_tuned = len(train) >= snapshot.settings.studies_for_encoder
        if encoder_tuned:
            model, taught = _with_tuned_encoder(parent, train, snapshot, checkpoint, on_advance)
            train, _ = examine([s.source for s in train], model, root, cache, lambda event: None)
        else:
            model, taught = _with_corrected_classifier(parent, train)
    model = _with_tuned_agent(model, train, snapshot, checkpoint, on_advance)

    active = Drafter(replace(parent, action_space=loaded.action_space), cache)
    active.use_library(library)
    drafters = (active, Drafter(model, cache))
    # An agent that is not told the findings detects them itself.
    changed = bool(taught) or encoder_tuned or not parent.manifest.settings.agent.conditioned
    evidence, drafts = hold_trial(*drafters, held_out, train[0], changed, on_advance)
    scores = evidence.comparison.systems[CANDIDATE].scores if evidence.comparison else {}
    manifest = replace(
        model.manifest,
        parent=parent.manifest.version,
        studies={"train": len(train), "held_out": len(held_out)},
        scores={name: round(interval.value, 4) for name, interval in scores.items()},
        tuning=snapshot.settings,
    )
    shutil.rmtree(run / events.CANDIDATE, ignore_errors=True)
    manifest = save_model(replace(model, manifest=manifest), run / events.CANDIDATE)
    before = {template.id: template.wording for template in library}
    after = {template.id: template.wording for template in model.action_space.library}
    return Outcome(
        manifest.version,
        parent.manifest.version,
        *judge(evidence),
        evidence,
        drafts,
        learned_from=tuple(study.source.id for study in train),
        skipped=skipped,
        new_templates=tuple(id_ for id_ in after if id_ not in before),
        reworded_templates=tuple(id_ for id_ in before if before[id_] != after[id_]),
        taught_findings=taught,
        encoder_tuned=encoder_tuned,
        device=torch.device(device).type,
    )


def _frequencies_json(parent: Model, train: Sequence[SeenStudy]) -> bytes:
    """The parent's, unless they are of another language, or of an earlier run on fewer reports."""
    is_outgrown = parent.manifest.tuning and parent.frequencies.documents < len(train)
    if not (parent.action_space.is_foreign or is_outgrown):
        return parent.frequencies_json
    language = parent.action_space.language
    reports = (reusable_text(study.source.findings, language) for study in train)
    return DocumentFrequencies.from_corpus(map(language.scored_tokens, reports)).to_json().encode()


def _with_corrected_classifier(
    parent: Model, train: Sequence[SeenStudy]
) -> tuple[Model, tuple[str, ...]]:
    image, before = copy.deepcopy(parent.image), parent.manifest.findings
    records = correct_classifier(
        image,
        before,
        torch.stack([study.vector for study in train]),
        torch.stack([study.logits for study in train]),
        truth_table(train, parent.action_space.findings),
        [study.source.patient for study in train],
    )
    round_as_stored(image)
    taught = tuple(new.name for new, old in zip(records, before, strict=True) if new is not old)
    return replace(parent, image=image, manifest=replace(parent.manifest, findings=records)), taught


def _with_tuned_encoder(
    parent: Model,
    train: Sequence[SeenStudy],
    snapshot: Snapshot,
    checkpoint: Callable[[str], Path],
    on_advance: OnAdvance,
) -> tuple[Model, tuple[str, ...]]:
    image, findings = copy.deepcopy(parent.image), parent.action_space.findings
    truth = truth_table(train, findings)
    tune_encoder(
        image,
        [study.images for study in train],
        image.probabilities(torch.stack([study.logits for study in train])),
        truth,
        snapshot.settings,
        checkpoint("encoder"),
        on_advance,
    )
    round_as_stored(image)
    taught = tuple(name for name, enough in zip(findings, teachable(truth), strict=True) if enough)
    return replace(parent, image=image), taught


def _with_tuned_agent(
    model: Model,
    train: Sequence[SeenStudy],
    snapshot: Snapshot,
    checkpoint: Callable[[str], Path],
    on_advance: OnAdvance,
) -> Model:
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
    action_space = resized_action_space(before, library, reports, shape)
    taught = [e for e in examples(signed, action_space, settings) if e.demonstration.actions]
    if not taught:
        raise HrgrError(tr("None of the signed reports has a sentence that the model could learn."))
    made_up = replayed_reports(
        model.agent, before, manifest.findings, signed, tuning.rehearsals, tuning.seed
    )
    rehearsed = [e for e in examples(made_up, action_space, settings) if e.demonstration.actions]
    torch.manual_seed(tuning.seed)
    agent = resized_agent(model.agent, before, action_space, shape)
    tune_agent(
        agent,
        action_space,
        taught,
        rehearsed,
        model.frequencies,
        tuning,
        settings.reinforce,
        checkpoint,
        on_advance,
    )
    round_as_stored(agent)
    manifest = replace(manifest, settings=settings, template_ids=action_space.template_ids)
    return replace(model, manifest=manifest, agent=agent, action_space=action_space)
