"""A model as a folder of safetensors and JSON. No pickle is ever loaded."""

import hashlib
import shutil
import uuid
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save

from hrgr_core.errors import FileError
from hrgr_core.evaluation.frequencies import DocumentFrequencies
from hrgr_core.model.action_space import ActionSpace, Vocabulary
from hrgr_core.model.agent import HrgrAgent
from hrgr_core.model.card import model_card
from hrgr_core.model.format1 import Encoder, ImageModel
from hrgr_core.model.manifest import (
    AGENT,
    CARD,
    FREQUENCIES,
    IMAGE,
    MANIFEST,
    TEMPLATES,
    VOCABULARY,
    Manifest,
    read_manifest,
)
from hrgr_core.model.model_files import checked_content
from hrgr_core.model.weights import stored_weights
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.text.languages import language
from hrgr_core.translation import tr
from hrgr_core.whole_files import rename, sync_folder, write_whole


@dataclass(frozen=True)
class Model:
    manifest: Manifest
    image: ImageModel
    agent: HrgrAgent
    action_space: ActionSpace
    frequencies_json: bytes

    @cached_property
    def frequencies(self) -> DocumentFrequencies:
        """Of the training reports, for CIDEr. Drafting does not need them, so they wait."""
        return DocumentFrequencies.from_json(self.frequencies_json)


def check_destination(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FileError(folder, tr("it already exists, and a model is never written over anything"))


def save_model(model: Model, folder: Path) -> Manifest:
    """Writes the folder whole and then renames it, so that half a model is never seen."""
    check_destination(folder)
    files = {
        IMAGE: save(stored_weights(model.image)),
        AGENT: save(stored_weights(model.agent)),
        VOCABULARY: msgspec.json.encode(model.action_space.vocabulary),
        TEMPLATES: msgspec.json.format(msgspec.json.encode(list(model.action_space.library))),
        FREQUENCIES: model.frequencies_json,
    }
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    manifest = replace(model.manifest, version="", checksums=checksums)
    version = hashlib.sha256(msgspec.json.encode(manifest)).hexdigest()[:12]
    manifest = replace(manifest, version=version)
    files[MANIFEST] = msgspec.json.format(msgspec.json.encode(manifest))
    files[CARD] = model_card(manifest).encode()

    partial = folder.absolute().with_name(f".{folder.name}.{uuid.uuid4().hex}")
    partial.mkdir(parents=True)
    try:
        for name, content in files.items():
            write_whole(partial / name, content)
        if folder.exists():
            folder.rmdir()
        rename(partial, folder)
        sync_folder(partial.parent)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    return manifest


def load_model(folder: Path, device: torch.device | str = "cpu") -> Model:
    manifest = read_manifest(folder)
    settings, findings = manifest.settings, [record.name for record in manifest.findings]

    def content(name: str) -> bytes:
        return checked_content(folder / name, manifest)

    try:
        vocabulary = msgspec.json.decode(content(VOCABULARY), type=Vocabulary)
        templates = msgspec.json.decode(content(TEMPLATES), type=list[Template])
        side = settings.encoder.epoch_sizes[-1]
        image = ImageModel(Encoder(settings.encoder.backbone), len(findings), side)
        image.load_state_dict(load(content(IMAGE)))
        agent = HrgrAgent(
            settings.agent, len(manifest.template_ids), len(vocabulary), len(findings)
        )
        agent.load_state_dict(load(content(AGENT)))
    except (msgspec.DecodeError, SafetensorError, RuntimeError) as error:
        raise FileError(
            folder, tr("the model's files do not fit its {}").format(MANIFEST)
        ) from error
    library = TemplateLibrary(templates, language(settings.language))
    return Model(
        manifest,
        image.to(device).eval(),
        agent.to(device).eval(),
        ActionSpace(manifest.template_ids, vocabulary, findings, library),
        content(FREQUENCIES),
    )
