"""The whole of training, from collections to a model folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from hrgr_core.datasets.collection import Collection, has_findings_in
from hrgr_core.errors import FileError
from hrgr_core.imaging.views import View
from hrgr_core.interop.deidentification.allowlist import Allowlist
from hrgr_core.model.anatomy import Anatomy
from hrgr_core.model.bundle import Model, check_destination, load_model, save_model
from hrgr_core.model.conditioning import conditioning_for
from hrgr_core.model.devices import fingerprint
from hrgr_core.model.encoders import resized
from hrgr_core.model.image_model import FeatureCache, ImageModel
from hrgr_core.model.manifest import FindingRecord, Manifest
from hrgr_core.model.memory import explaining_lack_of_memory
from hrgr_core.model.settings import Settings
from hrgr_core.nlp.languages import language
from hrgr_core.progress import OnProgress, Progress, ignore_progress
from hrgr_core.training.agent_training import ReportedStudy, train_agent
from hrgr_core.training.calibration import calibrate, logits_of, observe
from hrgr_core.training.checkpoint import RunFolder
from hrgr_core.training.data import PLANE_SIDE, Corpus, Example, load_corpus
from hrgr_core.training.input_check import train_input_check
from hrgr_core.training.pretraining import train_image_model
from hrgr_resources import STARTER_MODEL

_MOST_BORROWED_MASKS = 400


@explaining_lack_of_memory()
def train_model(
    collection: Collection,
    out: Path,
    settings: Settings,
    *,
    pretrain_on: Sequence[Collection] = (),
    images_from: Path | None = None,
    cache: Path | None = None,
    device: torch.device | None = None,
    on_progress: OnProgress = ignore_progress,
    site_words: Sequence[str] = (),
    allowlist: Allowlist | None = None,
) -> Manifest:
    """Train a model and save it. Called again after an interruption, it goes on where it stopped.

    The collections in `pretrain_on` teach the image model too. `images_from` is a model whose image
    model and input check are kept as they are. `cache` keeps image features for later runs. The
    tokeniser keeps `site_words` whole, and the agent learns no word that the `allowlist` lacks.
    """
    check_destination(out)
    device, report_language = device or torch.device("cpu"), language(settings.language)
    for split in ("train", "val"):
        if not any(
            s.images and has_findings_in(report_language, s) for s in collection.split(split)
        ):
            cause = f"no {split} study has both an image and findings in {report_language.code!r}"
            raise FileError(collection.path, cause)
    parent = load_model(images_from, device) if images_from else None
    if parent:
        kept = parent.manifest.settings
        settings = replace(settings, encoder=kept.encoder, input_check=kept.input_check)
    if images_from and parent and parent.manifest.format == 1:
        cause = "its image model is of format 1, which still drafts but cannot be built on"
        raise FileError(images_from, cause)
    collections = [collection, *pretrain_on]

    with RunFolder(out) as run:
        corpus = _load(collections, settings, run, on_progress)
        if parent and isinstance(parent.image, ImageModel):
            image, input_check, records = parent.image, parent.input_check, parent.manifest.findings
        else:
            digest = corpus.digest()
            image = _train_image_model(corpus, digest, settings, run, device, on_progress)
            input_check = train_input_check(
                corpus,
                settings.input_check,
                seed=settings.seed,
                device=device,
                checkpoint_path=run.checkpoint(
                    "check", settings.seed, settings.input_check, digest
                ),
                on_progress=on_progress,
            )
            labelled = [example for example in corpus.val if example.labels]
            seen = observe(image, labelled, grid=1, on_progress=on_progress)
            records = calibrate(image, labelled, seen, corpus.train)

        train, val = (
            reported_studies(examples, image, records, settings, cache, allowlist, on_progress)
            for examples in (corpus.train, corpus.val)
        )
        if not train or not val:
            raise FileError(collection.path, "too few of its images can be read to train on")
        names = [record.name for record in records]
        trained = train_agent(
            train, val, names, settings, run, fingerprint(image), on_progress, site_words
        )
        credits = [*(each.credit for each in collections), parent.manifest.credit if parent else ""]
        manifest = Manifest(
            parent=parent.manifest.version if parent else None,
            credit="\n\n".join(filter(None, dict.fromkeys(credits))),
            studies={"train": len(corpus.train), "val": len(corpus.val)},
            scores={name: round(score, 4) for name, score in trained.scores.items()},
            settings=settings,
            findings=records,
            site_findings=parent.manifest.site_findings if parent else (),
            template_ids=trained.action_space.template_ids,
        )
        frequencies = trained.frequencies.to_json().encode()
        model = Model(
            manifest, image, trained.agent, trained.action_space, frequencies, input_check
        )
        return save_model(model, out)


@explaining_lack_of_memory()
def assist_training(
    collections: Sequence[Collection], out: Path, settings: Settings, device: torch.device
) -> None:
    """Take a share of each of the image model's batches, as a further process of `torchrun`."""
    run = RunFolder(out)
    run.path.mkdir(mode=0o700, parents=True, exist_ok=True)
    corpus = _load(collections, settings, run, ignore_progress)
    _train_image_model(corpus, corpus.digest(), settings, run, device, ignore_progress)


def reported_studies(
    examples: Sequence[Example],
    image: ImageModel,
    records: Sequence[FindingRecord],
    settings: Settings,
    cache: Path | None = None,
    allowlist: Allowlist | None = None,
    on_progress: OnProgress = ignore_progress,
) -> list[ReportedStudy]:
    """Return the first collection's studies that have findings, as the agent sees them."""
    report_language, allowlist = language(settings.language), allowlist or Allowlist()
    examples = [
        e for e in examples if not e.collection and has_findings_in(report_language, e.study)
    ]
    features = FeatureCache(image, cache) if cache else None
    seen = observe(
        image, examples, grid=settings.agent.grid, cache=features, on_progress=on_progress
    )
    reported = []
    for example, observation in zip(examples, seen, strict=True):
        logits = logits_of([example], [observation], image.findings)[0].to(image.device)
        probabilities = image.calibrated(logits, observation.ratio).sigmoid().tolist()
        asked = conditioning_for(
            records,
            probabilities,
            conditioned=settings.agent.conditioned,
            has_frontal_view=any(film.view != View.LATERAL for film in example.films),
            ratio=observation.ratio,
        )
        assert observation.maps is not None
        reported.append(
            ReportedStudy(observation.maps, allowlist.mask(example.study.findings), asked)
        )
    return reported


def _load(
    collections: Sequence[Collection],
    settings: Settings,
    run: RunFolder,
    on_progress: OnProgress,
) -> Corpus:
    encoder, report_language = settings.encoder, language(settings.language)
    side = max(encoder.epoch_sizes)
    return load_corpus(collections, report_language, encoder.labels, side, run.path, on_progress)


def _train_image_model(
    corpus: Corpus,
    digest: str,
    settings: Settings,
    run: RunFolder,
    device: torch.device,
    on_progress: OnProgress,
) -> ImageModel:
    if all(film.masks is None for example in corpus.train for film in example.films):
        corpus = replace(corpus, train=_with_borrowed_masks(corpus.train, device, on_progress))
    return train_image_model(
        corpus,
        settings.encoder,
        seed=settings.seed,
        device=device,
        checkpoint_path=run.checkpoint("encoder", settings.seed, settings.encoder, digest),
        on_progress=on_progress,
    )


def _with_borrowed_masks(
    examples: Sequence[Example], device: torch.device, on_progress: OnProgress
) -> list[Example]:
    """Let the starter draw the heart and lungs on some films, since few collections have masks."""
    starter, result = load_model(STARTER_MODEL, device), list(examples)
    assert isinstance(starter.image, ImageModel)
    assert starter.input_check is not None
    chosen = range(0, len(examples), -(-len(examples) // _MOST_BORROWED_MASKS))
    for done, index in enumerate(chosen, 1):
        film, *others = examples[index].films
        if starter.input_check.check([film.picture])[0].view == View.FRONTAL:
            logits = starter.image.encode([film.picture]).masks
            anatomy = Anatomy.from_masks(logits[0])
            if anatomy and anatomy.cardiothoracic_ratio:
                planes = (resized(logits, PLANE_SIDE)[0].sigmoid() * 255).cpu().numpy()
                drawn = replace(film, masks=planes.round().astype(np.uint8))
                result[index] = replace(examples[index], films=(drawn, *others))
        on_progress(Progress("Drawing the heart and lungs", done, len(chosen)))
    return result
