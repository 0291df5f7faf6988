"""Saving and loading a model, which is a folder of safetensors and JSON and never a pickle."""

import hashlib
import shutil
import uuid
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn

from hrgr_core.errors import FileError
from hrgr_core.io.atomic import atomic_write, rename, sync_folder
from hrgr_core.model.action_space import ActionSpace, Vocabulary
from hrgr_core.model.agent import HrgrAgent
from hrgr_core.model.devices import copy_on_cpu, on_device, stored_weights
from hrgr_core.model.encoders import Encoder
from hrgr_core.model.examination import Examiner, MapExaminer
from hrgr_core.model.format1 import Format1Examiner, Format1ImageModel
from hrgr_core.model.image_model import ImageModel, TunedMaps
from hrgr_core.model.input_check import InputCheck
from hrgr_core.model.manifest import (
    AGENT,
    CARD,
    FREQUENCIES,
    IMAGE,
    MANIFEST,
    TEMPLATES,
    VOCABULARY,
    Manifest,
    model_card,
    read_manifest,
)
from hrgr_core.model.memory import is_out_of_memory, release_memory
from hrgr_core.model.model_files import checked_content
from hrgr_core.nlp.findings import use_model_findings
from hrgr_core.nlp.languages import language
from hrgr_core.nlp.ngrams import DocumentFrequencies
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.translation import tr

_INPUT_CHECK = "input_check."
_Network = TypeVar("_Network", bound=nn.Module)


@dataclass(frozen=True)
class Model:
    """A loaded model: its networks, its action space and its manifest."""

    manifest: Manifest
    image: ImageModel | Format1ImageModel
    agent: HrgrAgent
    action_space: ActionSpace
    frequencies_json: bytes
    input_check: InputCheck | None = None
    """None in format 1, whose image model has its own."""

    @property
    def device(self) -> torch.device:
        return self.image.slope.device

    def examiner(self, cache: Path | None = None) -> Examiner:
        """Return what looks at a study's images for this model."""
        if isinstance(self.image, Format1ImageModel):
            return Format1Examiner(self.image)
        assert self.input_check is not None
        return MapExaminer(self.image, self.input_check, cache)

    def on_cpu(self) -> "Model":
        """Return a copy of a GPU's model on the CPU."""
        return replace(
            self,
            image=copy_on_cpu(self.image),
            agent=copy_on_cpu(self.agent),
            input_check=self.input_check and copy_on_cpu(self.input_check),
        )

    @cached_property
    def frequencies(self) -> DocumentFrequencies:
        """The training reports' n-gram counts for CIDEr, parsed only when they are needed."""
        return DocumentFrequencies.from_json(self.frequencies_json)


def check_destination(folder: Path) -> None:
    """Raise an error unless a model may be saved in this folder."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FileError(folder, tr("it already exists, and a model is never written over anything"))


def save_model(model: Model, folder: Path) -> Manifest:
    """Save the model, and return its manifest with the new version.

    The folder is written whole and then renamed, so that half a model is never seen.
    """
    check_destination(folder)
    checking = stored_weights(model.input_check) if model.input_check else {}
    seeing = stored_weights(model.image) | {_INPUT_CHECK + k: v for k, v in checking.items()}
    files = {
        IMAGE: save(seeing),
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
            atomic_write(partial / name, content)
        if folder.exists():
            folder.rmdir()
        rename(partial, folder)
        sync_folder(partial.parent)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    return manifest


def load_model(folder: Path, device: torch.device | str = "cpu") -> Model:
    """Load a model of any format, and check each file against its checksum."""
    manifest = read_manifest(folder)
    use_model_findings(manifest.site_findings)
    settings, findings = manifest.settings, [record.name for record in manifest.findings]

    def content(name: str) -> bytes:
        return checked_content(folder / name, manifest)

    try:
        vocabulary = msgspec.json.decode(content(VOCABULARY), type=Vocabulary)
        templates = msgspec.json.decode(content(TEMPLATES), type=list[Template])
        image, input_check = _image_networks(manifest, load(content(IMAGE)))
        agent = HrgrAgent(
            settings.agent, len(manifest.template_ids), len(vocabulary), len(findings)
        )
        agent.load_state_dict(load(content(AGENT)))
    except (msgspec.DecodeError, SafetensorError, RuntimeError) as error:
        if is_out_of_memory(error):
            raise MemoryError from error
        raise FileError(
            folder, tr("the model's files do not fit its {}").format(MANIFEST)
        ) from error
    library = TemplateLibrary(templates, language(settings.language))
    return Model(
        manifest,
        _ready(image, device),
        agent.to(device).eval(),
        ActionSpace(manifest.template_ids, vocabulary, findings, library),
        content(FREQUENCIES),
        input_check and _ready(input_check, device),
    )


def load_to_draft(folder: Path, device: torch.device) -> Model:
    """Load a model on the device, or on the CPU if the device has no room for it."""
    try:
        return load_model(folder, device)
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
    release_memory()
    return load_model(folder)


def input_check_weights(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """Return the input check's part of the weights in a model's image file."""
    own = {name: value for name, value in weights.items() if name.startswith(_INPUT_CHECK)}
    return {name.removeprefix(_INPUT_CHECK): value for name, value in own.items()}


def _image_networks(
    manifest: Manifest, weights: dict[str, Tensor]
) -> tuple[ImageModel | Format1ImageModel, InputCheck | None]:
    settings, findings = manifest.settings, [record.name for record in manifest.findings]
    backbone, side = settings.encoder.backbone, settings.encoder.epoch_sizes[-1]
    if manifest.format == 1:
        old = Format1ImageModel(backbone, len(findings), side)
        old.load_state_dict(weights)
        return old, None
    image = ImageModel(Encoder(backbone, side), findings, side)
    while f"tuned.{len(image.tuned)}.shares" in weights:
        image.tuned.append(TunedMaps(image))
    image.load_state_dict({k: v for k, v in weights.items() if not k.startswith(_INPUT_CHECK)})
    input_check = InputCheck(settings.input_check.side)
    input_check.load_state_dict(input_check_weights(weights))
    return image, input_check


def _ready(network: _Network, device: torch.device | str) -> _Network:
    return on_device(network, torch.device(device)).eval()
