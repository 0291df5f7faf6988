"""The stages that make the image model: pretraining, the gate, the probe, and calibration."""

import hashlib
from collections.abc import Sequence

import torch
from safetensors.torch import load_file

from hrgr_core.errors import FileError
from hrgr_core.imaging.views import View
from hrgr_core.model.feature_cache import FeatureCache
from hrgr_core.model.format1 import ImageModel
from hrgr_core.model.manifest import FindingRecord
from hrgr_core.model.settings import Settings
from hrgr_core.model.weights import fingerprint, round_as_stored
from hrgr_core.progress import OnProgress, Progress
from hrgr_core.text.catalogue import FINDINGS
from hrgr_core.training.calibration import assess_findings, fit_platt_scaling
from hrgr_core.training.checkpoint import save_tensors
from hrgr_core.training.data import Corpus, CorpusStudy
from hrgr_core.training.gate_fitting import fit_gate
from hrgr_core.training.logistic import fit_logistic
from hrgr_core.training.pretraining import LabelledStudy, pretrain_encoder
from hrgr_core.training.run_folder import RunFolder

_PROBE_PRIOR = 170.0


def pretrained_image_model(
    corpus: Corpus,
    settings: Settings,
    run: RunFolder,
    device: torch.device,
    on_progress: OnProgress,
) -> ImageModel:
    train, val = (_labelled(corpus, split) for split in (corpus.train, corpus.val))
    inputs = (settings.seed, settings.encoder, _digest(train + val))
    encoder, classifier = pretrain_encoder(
        [_for_pretraining(study) for study in train],
        [_for_pretraining(study) for study in val],
        FINDINGS,
        settings.encoder,
        seed=settings.seed,
        device=device,
        checkpoint_path=run.checkpoint("encoder", *inputs),
        on_progress=on_progress,
    )
    model = ImageModel(encoder, len(FINDINGS), settings.encoder.epoch_sizes[-1])
    model.classifier.load_state_dict(classifier.state_dict())
    round_as_stored(model)
    return model.to(device).eval()


def add_gate(
    model: ImageModel,
    cache: FeatureCache,
    corpus: Corpus,
    run: RunFolder,
    seed: int,
    on_progress: OnProgress,
) -> None:
    path = run.checkpoint(
        "gate", seed, fingerprint(model.encoder), _digest(corpus.train + corpus.val)
    )
    if not path.exists():
        train = [pair for s in corpus.train for pair in zip(s.pictures, s.views, strict=True)]
        val = [picture for study in corpus.val for picture in study.pictures]
        fit_gate(model, cache, train, val, seed=seed, on_progress=on_progress)
        save_tensors(model.gate.state_dict(), path)
    model.gate.load_state_dict(load_file(path))
    round_as_stored(model.gate)


def add_probe(
    model: ImageModel, cache: FeatureCache, corpus: Corpus, on_progress: OnProgress
) -> None:
    """The early stages have learned the training films less by heart than the classifier has."""
    train, vectors = _labelled(corpus, corpus.train), []
    for done, study in enumerate(train, 1):
        vectors.append(model.vector(model.together(cache.features(list(study.pictures)))).cpu())
        on_progress(Progress("Fitting the probe", done, len(train)))
    truth = _truth(train)
    usual = truth.float().mean(0).logit(eps=1e-3)
    weight, bias = fit_logistic(
        torch.stack(vectors), truth, usual, weight_prior=_PROBE_PRIOR, bias_prior=0.01
    )
    model.probe.load_state_dict({"weight": weight, "bias": bias + usual})
    round_as_stored(model.probe)


def calibrate(model: ImageModel, cache: FeatureCache, corpus: Corpus) -> tuple[FindingRecord, ...]:
    val = _labelled(corpus, corpus.val)
    features = (model.together(cache.features(list(study.pictures))) for study in val)
    logits = torch.stack([model.logits(each) for each in features])
    truth = _truth(val)
    model.slope, model.intercept = (v.to(model.device) for v in fit_platt_scaling(logits, truth))
    return assess_findings(FINDINGS, model.probabilities(logits).cpu().numpy(), truth.numpy())


def _truth(studies: Sequence[CorpusStudy]) -> torch.Tensor:
    return torch.tensor([[name in (s.findings or ()) for name in FINDINGS] for s in studies])


def _labelled(corpus: Corpus, studies: Sequence[CorpusStudy]) -> list[CorpusStudy]:
    labelled = [study for study in studies if study.findings is not None]
    if not labelled:
        cause = "both its train and its val split need studies with an image and a report or codes"
        raise FileError(corpus.collection.path, cause)
    return labelled


def _for_pretraining(study: CorpusStudy) -> LabelledStudy:
    lateral = tuple(view == View.LATERAL for view in study.views)
    findings = study.findings or frozenset()
    return LabelledStudy(torch.from_numpy(study.pictures), lateral, findings, study.terms)


def _digest(studies: Sequence[CorpusStudy]) -> str:
    digest = hashlib.sha256()
    for study in studies:
        labels = (
            study.source.split,
            study.views,
            sorted(study.findings or ()),
            sorted(study.terms),
        )
        digest.update(repr(labels).encode() + study.pictures.tobytes())
    return digest.hexdigest()
