"""A workspace's templates: the model's own, under whatever radiologists have changed."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from hrgr_app.services.models import active_folder, active_model
from hrgr_app.services.report_language import chosen_language
from hrgr_app.services.workspace import Workspace, has_workspace, workspace_folder
from hrgr_core.errors import FileError, unreadable
from hrgr_core.masking.allowlist import Allowlist
from hrgr_core.model.manifest import TEMPLATES, read_manifest
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import all_languages, language
from hrgr_core.templates.layering import giving_way
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.templates.mining import without_names
from hrgr_core.templates.patch import Patch
from hrgr_core.templates.twins import Renaming, in_language, is_stock, true_language
from hrgr_core.templates.wordings import CLOSING_MARKS
from hrgr_core.translation import tr
from hrgr_db import template_history, templates
from hrgr_db.database import Transaction
from hrgr_db.template_history import Change

_STORED_AS = "en"
"""The database calls each template as a library in this language does."""


@dataclass(frozen=True)
class Curation:
    """The library and all that belongs to it, read at one moment."""

    library: TemplateLibrary
    """As it was typed. Of any other language, it has the groups that someone has changed."""
    model_ids: frozenset[str] = frozenset()
    """The templates that the model's policy has an output for."""
    rejected: frozenset[str] = frozenset()
    history: tuple[Change, ...] = ()
    """The latest first."""
    model: Path | None = None
    """The folder of the model whose templates these are."""
    curated: frozenset[str] = frozenset()
    """The templates that someone has changed."""
    others: tuple[TemplateLibrary, ...] = ()
    """For the reports that are written in another language."""

    @property
    def revision(self) -> int:
        return self.history[0].id if self.history else 0

    @cached_property
    def for_reports(self) -> TemplateLibrary:
        """In the library's language alone, each leading wording closed as a sentence."""
        written_in = self.library.language

        def is_own(wording: str) -> bool:
            return true_language(wording, written_in.code) == written_in.code

        closed = (
            replace(
                t,
                wording=t.wording if t.wording[-1] in CLOSING_MARKS else written_in.tidy(t.wording),
                variants=tuple(filter(is_own, t.variants)),
            )
            for t in self.library
            if t.language == written_in.code and is_own(t.wording)
        )
        return TemplateLibrary(closed, written_in, self.library.anatomy_order)

    def for_reports_in(self, language: Language) -> TemplateLibrary:
        return next((each for each in self.others if each.language is language), self.for_reports)

    @cached_property
    def learned(self) -> frozenset[str]:
        """The groups that the model can choose, by their own output or by one merged into them."""
        heirs = (self.library.heir(template_id) for template_id in self.model_ids)
        return self.model_ids | {heir.id for heir in heirs if heir}

    def for_export(self, allowlist: Allowlist) -> TemplateLibrary:
        """Returns the library with no names in what a model has mined. What people typed stays."""
        library = self.library
        kept = (t if t.id in self.curated else without_names(t, allowlist) for t in library)
        return TemplateLibrary(kept, library.language, library.anatomy_order)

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


def open_library(workspace: Workspace, language: Language | None = None) -> Curation:
    """Also stores the active model's templates, where they are new to the workspace.

    Here and below, `language` is by default the workspace's, or else the model's.
    """
    with workspace.db.read() as tx:
        model = _of_model(active_folder(tx, workspace.folder))
        if not _arrivals(tx, _speaking(tx, model, language)):
            return _read(tx, model, language)
    with workspace.db.write() as tx:
        return read_for_writing(tx, workspace, language)


def read_for_writing(
    tx: Transaction, workspace: Workspace, language: Language | None = None
) -> Curation:
    model = _of_model(active_folder(tx, workspace.folder))
    templates.adopt(tx, _arrivals(tx, _speaking(tx, model, language)))
    return _read(tx, model, language)


def peek_at_library(
    chosen: Path | None, model_folder: Path | None = None, language: Language | None = None
) -> Curation:
    """Creates no workspace and stores nothing. Without a workspace, it is the model's own."""
    folder = workspace_folder(chosen)
    model = _of_model(model_folder or active_model(chosen))
    if not has_workspace(folder):
        return replace(
            model, library=in_language(model.library, language or model.library.language)
        )
    with Workspace(folder) as workspace, workspace.db.read() as tx:
        return _read(tx, model, language)


def read_library(tx: Transaction, model_folder: Path, language: Language | None = None) -> Curation:
    """As it would be under that model. It stores nothing."""
    return _read(tx, _of_model(model_folder), language)


def library_mark(workspace: Workspace) -> tuple[int, Path]:
    """The revision and the model: while both stay, so does the library of each language."""
    with workspace.db.read() as tx:
        return template_history.revision(tx), active_folder(tx, workspace.folder)


def as_stored(patch: Patch, library: TemplateLibrary) -> Patch:
    return Renaming(library.language.code, _STORED_AS).patch(patch)


def from_stored(patch: Patch, library: TemplateLibrary) -> Patch:
    return Renaming(_STORED_AS, library.language.code).patch(patch)


def _speaking(tx: Transaction, model: Curation, language: Language | None) -> TemplateLibrary:
    return in_language(model.library, language or chosen_language(tx) or model.library.language)


def _read(tx: Transaction, model: Curation, language: Language | None) -> Curation:
    rows = templates.every(tx), templates.curated_ids(tx), templates.anatomy_order(tx)
    wanted = _layered(_speaking(tx, model, language), *rows)
    others = (each for each in all_languages() if each is not wanted.library.language)
    return replace(
        wanted,
        model_ids=model.model_ids,
        rejected=templates.rejected(tx),
        history=tuple(template_history.changes(tx)),
        model=model.model,
        others=tuple(_layered(in_language(model.library, o), *rows).for_reports for o in others),
    )


def _layered(
    own: TemplateLibrary,
    rows: list[Template],
    curated_rows: set[str],
    order: tuple[str, ...] | None,
) -> Curation:
    renaming = Renaming(_STORED_AS, own.language.code)
    stored, curated = list(map(renaming.template, rows)), frozenset(map(renaming.id, curated_rows))
    # A stock template that was imported under another language, and undone, is the stock's again.
    curated -= {id_ for id_ in curated.difference(t.id for t in stored) if is_stock(id_)}
    following = TemplateLibrary((t for t in own if t.id not in curated), own.language)
    # What only another model brought goes with that model, so that a roll back undoes it.
    wanted = curated | {t.merged_into for t in stored if t.id in curated}
    kept = [t for t in stored if t.id in wanted and not following.get(t.id)]
    by_id = {t.id: t for t in (*kept, *giving_way(following, kept))}
    eldest_first = [*(by_id[t.id] for t in stored if t.id in by_id), *by_id.values()]
    return Curation(TemplateLibrary(eldest_first, own.language, order), curated=curated)


def _arrivals(tx: Transaction, own: TemplateLibrary) -> list[Template]:
    stored, curated = set(templates.every(tx)), templates.curated_ids(tx)
    rows = map(Renaming(own.language.code, _STORED_AS).template, own)
    return [row for row in rows if row.id not in curated and row not in stored]


def _of_model(folder: Path) -> Curation:
    manifest, path = read_manifest(folder), folder / TEMPLATES
    try:
        own = msgspec.json.decode(path.read_bytes(), type=list[Template])
    except OSError as error:
        raise unreadable(path, error) from error
    except msgspec.DecodeError as error:
        raise FileError(path, tr("the file is damaged ({})").format(error)) from error
    library = TemplateLibrary(own, language(manifest.settings.language))
    return Curation(library, frozenset(manifest.template_ids), model=folder)
