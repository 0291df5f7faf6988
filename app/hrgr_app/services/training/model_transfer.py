"""Export and import of models as zip files."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from hrgr_app.services.approved_words import workspace_allowlist
from hrgr_app.services.audit import record_export
from hrgr_app.services.child_processes import run_child, worker_command
from hrgr_app.services.findings import adopt_findings
from hrgr_app.services.models import model_folder, open_registry, register_model, staging_folder
from hrgr_app.services.roles import Permission, require_of_reader
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError, HrgrError, unreadable
from hrgr_core.imaging.sample import sample_study
from hrgr_core.interop.deidentification.allowlist import Allowlist
from hrgr_core.model import protocol
from hrgr_core.model.manifest import (
    FREQUENCIES,
    MANIFEST,
    TEMPLATES,
    VOCABULARY,
    Manifest,
    read_manifest,
)
from hrgr_core.model.model_files import pack, unpack, verify
from hrgr_core.translation import tr
from hrgr_db import models
from hrgr_db.audit import AuditAction
from hrgr_db.models import ModelRecord
from hrgr_db.records import ModelOrigin

_MAX_WORDS_NAMED = 40
_TIMEOUT_SECONDS = 300


@dataclass(frozen=True)
class ImportedModel:
    """The result of importing a model."""

    model: ModelRecord
    was_known: bool
    declines_sample: bool
    """Whether the model runs, but does not take the sample for a chest radiograph."""


def export_model(workspace: Workspace, name: str, archive: Path) -> ModelRecord:
    """Write a model to a zip file, unless it holds words that may be names."""
    require_of_reader(workspace, Permission.CHANGE_MODEL)
    model = open_registry(workspace).find(name)
    if workspace.contains(archive):
        raise FileError(archive, tr("this is inside the workspace; export to another folder"))
    folder = model_folder(model, workspace.folder)
    if model.origin is not ModelOrigin.STARTER:
        _check_words(folder, workspace_allowlist(workspace))
    record_export(workspace, AuditAction.EXPORTED_MODEL, f"model={model.version}")
    pack(folder, archive)
    return model


def model_words(folder: Path) -> tuple[set[str], set[str]]:
    """Return the tokens of a model's vocabulary and n-grams, and its templates' wordings."""
    verify(folder)
    try:
        vocabulary, frequencies, templates = (
            msgspec.json.decode((folder / name).read_bytes())
            for name in (VOCABULARY, FREQUENCIES, TEMPLATES)
        )
    except OSError as error:
        raise unreadable(folder, error) from error
    wordings = (w for each in templates for w in (each["wording"], *each.get("variants", ())))
    return {*vocabulary["words"], *frequencies["tokens"]}, set(wordings)


def _check_words(folder: Path, allowlist: Allowlist) -> None:
    """Refuse a model that learned words other than report language, as older ones may have."""
    tokens, wordings = model_words(folder)
    foreign = {token for token in tokens if not allowlist.allows_token(token)}
    named = {each for each in wordings if not allowlist.allows(each)}
    if foreign or named:  # What the starter holds is public already.
        public_tokens, public_wordings = model_words(model_folder(None, folder))
        foreign -= public_tokens
        for wording in named - public_wordings:
            foreign.update(wording[start:end] for start, end in allowlist.masked_spans(wording))
    if foreign:
        problem = tr(
            "This model holds words that are not known as report language, and may be names: {}. "
            "Approve those that are none, or else activate the starter and fine-tune again."
        )
        shown = sorted(foreign)[:_MAX_WORDS_NAMED] + ["…"] * (len(foreign) > _MAX_WORDS_NAMED)
        raise HrgrError(problem.format(tr(", ").join(shown)))


def import_model(
    workspace: Workspace, source: Path, author: str, is_stopped: Callable[[], bool] = lambda: False
) -> ImportedModel:
    """Check and register a model without activating it.

    `source` is a zip file, a model's folder, or the manifest in such a folder.
    """
    require_of_reader(workspace, Permission.CHANGE_MODEL)
    source = source.parent if source.name == MANIFEST else source
    known = {model.version: model for model in open_registry(workspace).models}
    with staging_folder(workspace) as folder:
        manifest = unpack(source, folder)
        if manifest.version in known and manifest != _manifest_of(workspace, manifest.version):
            raise FileError(
                source, tr("it differs from the model {} kept here").format(manifest.version)
            )
        reply = _draft_sample(folder, is_stopped)
        if not isinstance(reply, protocol.Drafted):
            raise FileError(
                source, tr("the model does not load and draft with this version of HRGR")
            )
        new = ModelRecord(manifest.version, ModelOrigin.IMPORTED, author=author)
        adopt_findings(workspace, manifest.site_findings)
        model = register_model(workspace, folder, known.get(manifest.version, new))
    return ImportedModel(model, manifest.version in known, reply.draft.declined)


def _manifest_of(workspace: Workspace, version: str) -> Manifest:
    """Return the recorded manifest, as the folder may be damaged.

    Only the starter has no record.
    """
    with workspace.db.read() as tx:
        return models.manifest(tx, version) or read_manifest(model_folder(None, workspace.folder))


def _draft_sample(folder: Path, is_stopped: Callable[[], bool]) -> protocol.Reply | None:
    """Draft the sample in a child process, which a foreign model may safely crash or exhaust."""
    request = protocol.encode(protocol.DraftRequest(1, "", (str(sample_study()),)))
    command = worker_command(folder)
    if child := run_child(command, _TIMEOUT_SECONDS, stdin=request, is_stopped=is_stopped):
        # It may have said nothing, or given probabilities that are not numbers.
        with suppress(IndexError, ValueError):
            return protocol.decode_reply(child.stdout.splitlines()[-1])
    return None
