"""A whole fine-tuning run, from a snapshot to a candidate model and its verdict."""

import copy
import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import compress
from pathlib import Path

import torch

from hrgr_core.errors import HrgrError, system_cause
from hrgr_core.evaluation.promotion import CANDIDATE, MIN_FINDINGS_TO_JUDGE, Outcome, decide_verdict
from hrgr_core.model.bundle import Model, load_model, save_model
from hrgr_core.model.conditioning import Conditioning
from hrgr_core.model.devices import round_as_stored
from hrgr_core.model.drafter import Drafter
from hrgr_core.model.image_model import ImageModel
from hrgr_core.model.memory import explaining_lack_of_memory
from hrgr_core.nlp import languages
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
from hrgr_core.training.tuning.detection import teachable, tune_head, tune_pyramid
from hrgr_core.training.tuning.events import OnAdvance
from hrgr_core.training.tuning.site_library import reusable_text, site_library
from hrgr_core.training.tuning.snapshot import Snapshot, check_enough_reports, read_snapshot
from hrgr_core.training.tuning.studies import (
    ExaminedStudy,
    compare_on_held_out,
    examine_studies,
    findings_to_judge,
    label_matrix,
)
from hrgr_core.translation import tr

_MOST_HELD_OUT = 1000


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
    loaded = load_model(root / snapshot.parent, device)
    language = languages.language(snapshot.language or loaded.manifest.settings.language)
    library = TemplateLibrary(
        snapshot.templates, language.with_words(snapshot.site_words), snapshot.anatomy_order
    )
    parent = replace(loaded, action_space=loaded.action_space.with_library(library))
    is_large = (
        sum(not s.held_out for s in snapshot.studies) >= snapshot.settings.studies_for_encoder
    )
    examined, skipped = examine_studies(
        snapshot.studies, parent, root, cache, on_advance, with_features=not is_large
    )
    train = [study for study in examined if not study.source.held_out]
    held_out = [study for study in examined if study.source.held_out][-_MOST_HELD_OUT:]
    check_enough_reports(len(train), len(held_out))
    parent = replace(parent, frequencies_json=_frequencies_json(parent, train))

    def checkpoint(stage: str) -> Path:
        used = [study.source.id for study in examined]
        return run / checkpoint_name(stage, parent.manifest.version, snapshot, used)

    model, taught, encoder_tuned = parent, tuple[str, ...](), False
    # Detection that could not be tested is left alone, or the verdict would always be undecided.
    can_judge = findings_to_judge(held_out, parent.manifest.not_assessed) >= MIN_FINDINGS_TO_JUDGE
    if can_judge and isinstance(parent.image, ImageModel):
        path = checkpoint("detection")
        model, taught = _with_tuned_detection(parent, train, snapshot, is_large, path, on_advance)
        encoder_tuned = is_large
        if encoder_tuned:
            train, _ = examine_studies(
                [s.source for s in train], model, root, cache, lambda event: None
            )
    model = _with_tuned_agent(model, train, snapshot, checkpoint, on_advance)

    active = Drafter(replace(parent, action_space=loaded.action_space), cache)
    active.use_library(library)
    drafters = (active, Drafter(model, cache))
    # An agent that is not told the findings detects them itself.
    changed = bool(taught) or encoder_tuned or not parent.manifest.settings.agent.conditioned
    evidence, drafts = compare_on_held_out(*drafters, held_out, train[0], changed, on_advance)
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
        taught_findings=taught,
        encoder_tuned=encoder_tuned,
        device=torch.device(device).type,
    )


def _frequencies_json(parent: Model, train: Sequence[ExaminedStudy]) -> bytes:
    """Return the document frequencies for CIDEr.

    They are the parent's, unless those are of another language or of an earlier run on fewer
    reports.
    """
    is_outgrown = parent.manifest.tuning and parent.frequencies.documents < len(train)
    if not (parent.action_space.is_foreign or is_outgrown):
        return parent.frequencies_json
    language = parent.action_space.language
    reports = (reusable_text(study.source.findings, language) for study in train)
    return DocumentFrequencies.from_corpus(map(language.scored_tokens, reports)).to_json().encode()


def _with_tuned_detection(
    parent: Model,
    train: Sequence[ExaminedStudy],
    snapshot: Snapshot,
    tunes_pyramid: bool,
    checkpoint_path: Path,
    on_advance: OnAdvance,
) -> tuple[Model, tuple[str, ...]]:
    """Return the model with a tuned copy of its image model, and the findings that were taught."""
    image, before = copy.deepcopy(parent.image), parent.manifest.findings
    assert isinstance(image, ImageModel)
    if tunes_pyramid:
        tune_pyramid(image, train, snapshot.settings, checkpoint_path, on_advance)
        records, changed = before, teachable(label_matrix(train, image.findings)).tolist()
    else:
        records = tune_head(image, before, train, snapshot.settings, checkpoint_path, on_advance)
        changed = [new is not old for new, old in zip(records, before, strict=True)]
    round_as_stored(image)
    model = replace(parent, image=image, manifest=replace(parent.manifest, findings=records))
    return model, tuple(compress(image.findings, changed))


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
    action_space = resized_action_space(before, library, reports, shape)
    taught = [e for e in examples(signed, action_space, settings) if e.demonstration.actions]
    if not taught:
        raise HrgrError(tr("None of the signed reports has a sentence that the model could learn."))
    made_up = replayed_reports(
        model.agent, before, manifest.findings, signed, tuning.rehearsals, tuning.seed
    )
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
