"""A workspace's templates: the model's own, under whatever radiologists have changed."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from hrgr_app.workflows.models import active_folder, active_model
from hrgr_app.workflows.workspace import DATABASE_NAME, Workspace, workspace_folder
from hrgr_core.errors import FileError
from hrgr_core.ml.manifest import TEMPLATES, read_manifest
from hrgr_core.templates.layering import giving_way
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.templates.wordings import CLOSING_MARKS
from hrgr_core.text.languages import language
from hrgr_db import template_history, templates
from hrgr_db.database import Transaction
from hrgr_db.template_history import Change


@dataclass(frozen=True)
class Curation:
    """The library and all that belongs to it, read at one moment."""

    library: TemplateLibrary
    """In every language, and as it was typed."""
    model_ids: frozenset[str] = frozenset()
    """The templates that the model's policy has an output for."""
    rejected: frozenset[str] = frozenset()
    history: tuple[Change, ...] = ()
    """The latest first."""
    model: Path | None = None
    """The folder of the model whose templates these are."""

    @property
    def revision(self) -> int:
        return self.history[0].id if self.history else 0

    @cached_property
    def for_reports(self) -> TemplateLibrary:
        """In the model's language alone, each leading wording closed as a sentence."""
        written_in = self.library.language
        closed = (
            t if t.wording[-1] in CLOSING_MARKS else replace(t, wording=written_in.tidy(t.wording))
            for t in self.library
            if t.language == written_in.code
        )
        return TemplateLibrary(closed, written_in, self.library.anatomy_order)

    @cached_property
    def learned(self) -> frozenset[str]:
        """The groups that the model can choose, by their own output or by one merged into them."""
        heirs = (self.library.heir(template_id) for template_id in self.model_ids)
        return self.model_ids | {heir.id for heir in heirs if heir}

    def next_undo(self, author: str) -> Change | None:
        own = (change for change in self.history if change.author == author)
        return next((c for c in own if not (c.is_undo or c.is_reversed)), None)

    def next_redo(self, author: str) -> Change | None:
        for change in self.history:
            if change.author == author and change.reverses is None:
                break
            if change.author == author and change.is_undo and not change.is_reversed:
                return change
        return None


def open_library(workspace: Workspace) -> Curation:
    """Also stores the active model's templates, where they are new to the workspace."""
    with workspace.db.read() as tx:
        model = _of_model(active_folder(tx, workspace.folder))
        if not _arrivals(tx, model):
            return _read(tx, model)
    with workspace.db.write() as tx:
        return read_for_writing(tx, workspace)


def read_for_writing(tx: Transaction, workspace: Workspace) -> Curation:
    model = _of_model(active_folder(tx, workspace.folder))
    templates.adopt(tx, _arrivals(tx, model))
    return _read(tx, model)


def peek_at_library(chosen: Path | None, model_folder: Path | None = None) -> Curation:
    """Creates no workspace and stores nothing. Without a workspace, it is the model's own."""
    folder = workspace_folder(chosen)
    model = _of_model(model_folder or active_model(chosen))
    if not (folder / DATABASE_NAME).exists():
        return model
    with Workspace(folder) as workspace, workspace.db.read() as tx:
        return _read(tx, model)


def read_library(tx: Transaction, model_folder: Path) -> Curation:
    """As it would be under that model. It stores nothing."""
    return _read(tx, _of_model(model_folder))


def library_mark(workspace: Workspace) -> tuple[int, Path]:
    """The revision and the model: while both stay, so does the library."""
    with workspace.db.read() as tx:
        return template_history.revision(tx), active_folder(tx, workspace.folder)


def _read(tx: Transaction, model: Curation) -> Curation:
    stored, curated = templates.every(tx), templates.curated_ids(tx)
    following = TemplateLibrary(_following(tx, model), model.library.language)
    # What only another model brought goes with that model, so that a roll back undoes it.
    wanted = curated | {t.merged_into for t in stored if t.id in curated}
    kept = [t for t in stored if t.id in wanted and not following.get(t.id)]
    by_id = {t.id: t for t in (*kept, *giving_way(following, kept))}
    eldest_first = [*(by_id[t.id] for t in stored if t.id in by_id), *by_id.values()]
    library = TemplateLibrary(eldest_first, following.language, templates.anatomy_order(tx))
    history = tuple(template_history.changes(tx))
    return Curation(library, model.model_ids, templates.rejected(tx), history, model.model)


def _following(tx: Transaction, model: Curation) -> list[Template]:
    curated = templates.curated_ids(tx)
    return [template for template in model.library if template.id not in curated]


def _arrivals(tx: Transaction, model: Curation) -> list[Template]:
    stored = set(templates.every(tx))
    return [template for template in _following(tx, model) if template not in stored]


def _of_model(folder: Path) -> Curation:
    manifest, path = read_manifest(folder), folder / TEMPLATES
    try:
        own = msgspec.json.decode(path.read_bytes(), type=list[Template])
    except OSError as error:
        raise FileError(path, f"the file cannot be read ({error.strerror})") from error
    except msgspec.DecodeError as error:
        raise FileError(path, f"the file is damaged ({error})") from error
    library = TemplateLibrary(own, language(manifest.settings.language))
    return Curation(library, frozenset(manifest.template_ids), model=folder)
