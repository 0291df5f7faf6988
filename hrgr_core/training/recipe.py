"""The whole of training, from a collection to a model folder."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from hrgr_core.datasets.collection import Collection
from hrgr_core.datasets.report_text import has_findings_in
from hrgr_core.errors import FileError
from hrgr_core.model.agent import study_maps
from hrgr_core.model.bundle import Model, check_destination, load_model, save_model
from hrgr_core.model.conditioning import conditioning_for
from hrgr_core.model.feature_cache import FeatureCache
from hrgr_core.model.format1 import ImageModel
from hrgr_core.model.manifest import FindingRecord, Manifest
from hrgr_core.model.settings import Settings
from hrgr_core.model.weights import fingerprint
from hrgr_core.progress import OnProgress, Progress, ignore_progress
from hrgr_core.text.languages import language
from hrgr_core.training.agent_training import ReportedStudy, train_agent
from hrgr_core.training.data import Corpus, CorpusStudy, load_corpus
from hrgr_core.training.image_stages import (
    add_gate,
    add_probe,
    calibrate,
    pretrained_image_model,
)
from hrgr_core.training.run_folder import RunFolder


def train_model(
    collection: Collection,
    out: Path,
    settings: Settings,
    *,
    pretrain_on: Collection | None = None,
    images_from: Path | None = None,
    cache: Path | None = None,
    device: torch.device | None = None,
    on_progress: OnProgress = ignore_progress,
    site_words: Sequence[str] = (),
) -> Manifest:
    """Called again after an interruption, it goes on from the last checkpoint.

    `pretrain_on` trains the encoder on another collection. `images_from` is a model whose encoder,
    classifier and gate are kept as they are. `cache` keeps image features beyond this run.
    The tokeniser keeps `site_words` whole.
    """
    check_destination(out)
    device, tongue = device or torch.device("cpu"), language(settings.language)
    for split in ("train", "val"):
        if not any(s.images and has_findings_in(tongue, s) for s in collection.split(split)):
            cause = f"no {split} study has both an image and findings in {tongue.code!r}"
            raise FileError(collection.path, cause)
    parent = load_model(images_from, device) if images_from else None

    with RunFolder(out) as run:

        def load(source: Collection) -> Corpus:
            with tempfile.TemporaryFile(dir=run.path) as scratch:
                return load_corpus(source, tongue, settings.encoder.labels, scratch, on_progress)

        corpus = load(collection)
        credits = [collection.credit]
        if parent:
            image, records = parent.image, parent.manifest.findings
            features = FeatureCache(image, cache or run.path)
            settings = replace(settings, encoder=parent.manifest.settings.encoder)
            credits.append(parent.manifest.credit)
        else:
            source = load(pretrain_on) if pretrain_on else corpus
            image = pretrained_image_model(source, settings, run, device, on_progress)
            features = FeatureCache(image, cache or run.path)
            add_gate(image, features, corpus, run, settings.seed, on_progress)
            add_probe(image, features, corpus, on_progress)
            records = calibrate(image, features, corpus)
            credits.append(source.collection.credit)

        train, val = (
            reported_studies(studies, image, features, records, settings, on_progress)
            for studies in (corpus.train, corpus.val)
        )
        if not train or not val:
            raise FileError(collection.path, "too few of its images can be read to train on")
        names = [record.name for record in records]
        trained = train_agent(
            train, val, names, settings, run, fingerprint(image), on_progress, site_words
        )
        manifest = Manifest(
            parent=parent.manifest.version if parent else None,
            credit="\n\n".join(filter(None, dict.fromkeys(credits))),
            studies={"train": len(corpus.train), "val": len(corpus.val)},
            scores={name: round(score, 4) for name, score in trained.scores.items()},
            settings=settings,
            findings=records,
            template_ids=trained.action_space.template_ids,
        )
        frequencies = trained.frequencies.to_json().encode()
        model = Model(manifest, image, trained.agent, trained.action_space, frequencies)
        return save_model(model, out)


def reported_studies(
    studies: Sequence[CorpusStudy],
    image: ImageModel,
    cache: FeatureCache,
    records: Sequence[FindingRecord],
    settings: Settings,
    on_progress: OnProgress = ignore_progress,
) -> list[ReportedStudy]:
    """Those with a findings section, as the agent sees them."""
    tongue = language(settings.language)
    studies = [study for study in studies if has_findings_in(tongue, study.source)]
    reported = []
    for done, study in enumerate(studies, 1):
        features = image.together(cache.features(list(study.pictures)))
        probabilities = image.probabilities(image.logits(features)).tolist()
        conditioning = conditioning_for(
            records, probabilities, conditioned=settings.agent.conditioned
        )
        maps = study_maps(features.maps, settings.agent.grid)
        reported.append(ReportedStudy(maps, study.source.findings, conditioning))
        on_progress(Progress(f"Encoding the {study.source.split} images", done, len(studies)))
    return reported


def assist_pretraining(
    collection: Collection, out: Path, settings: Settings, device: torch.device
) -> None:
    """Takes a share of each of the encoder's batches, and keeps nothing."""
    run, tongue = RunFolder(out), language(settings.language)
    run.path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=run.path.parent) as scratch:
        corpus = load_corpus(collection, tongue, settings.encoder.labels, scratch, ignore_progress)
    pretrained_image_model(corpus, settings, run, device, ignore_progress)
