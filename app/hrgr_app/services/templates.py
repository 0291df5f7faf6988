"""A workspace's templates: the model's own, under whatever radiologists have changed."""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import msgspec

from hrgr_app.services.approved_words import read_allowlist
from hrgr_app.services.models import active_folder, checked_active_folder
from hrgr_app.services.report_language import chosen_language, language_to_learn
from hrgr_app.services.settings import Setting, stored_settings
from hrgr_app.services.workspace import Workspace, has_workspace, workspace_folder
from hrgr_core.errors import FileError, HrgrError, unreadable
from hrgr_core.interop.deidentification.allowlist import Allowlist
from hrgr_core.model.manifest import TEMPLATES, read_manifest
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import all_languages, language
from hrgr_core.nlp.mentions import Meaning
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.templates.library import Template, TemplateLibrary, defer_to_curated
from hrgr_core.templates.mining import without_names
from hrgr_core.templates.multilingual import (
    IdMapping,
    is_stock,
    library_in_language,
    wording_language,
)
from hrgr_core.templates.patches import LibraryEdit, Patch, check_no_clash, describe_patch
from hrgr_core.templates.suggestions import DEFAULT_THRESHOLD, Suggestion, suggest
from hrgr_core.templates.usage import ReportIndex, TemplateStats, possible_meanings, template_stats
from hrgr_core.templates.wordings import CLOSING_MARKS, quoted
from hrgr_core.translation import tr
from hrgr_db import corrections, reports, studies, templates
from hrgr_db.database import Transaction
from hrgr_db.records import Status, Study
from hrgr_db.templates import TemplateChange

# MERGED loading: A workspace's templates: the model's own, under whatever radiologists have changed.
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
    history: tuple[TemplateChange, ...] = ()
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
            return wording_language(wording, written_in.code) == written_in.code

        closed = (
            replace(
                t,
                wording=t.wording
                if t.wording[-1] in CLOSING_MARKS
                else written_in.normalise(t.wording),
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
        heirs = (self.library.merge_target(template_id) for template_id in self.model_ids)
        return self.model_ids | {heir.id for heir in heirs if heir}

    def for_export(self, allowlist: Allowlist) -> TemplateLibrary:
        """Returns the library with no names in what a model has mined. What people typed stays."""
        library = self.library
        kept = (t if t.id in self.curated else without_names(t, allowlist) for t in library)
        return TemplateLibrary(kept, library.language, library.anatomy_order)

    def next_undo(self, author: str) -> TemplateChange | None:
        own = (change for change in self.history if change.author == author)
        return next((c for c in own if not (c.is_undo or c.is_reversed)), None)

    def next_redo(self, author: str) -> TemplateChange | None:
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
        model = _load_from_model(active_folder(tx, workspace.folder))
        if not _unstored_templates(tx, _model_library(tx, model, language)):
            return _load(tx, model, language)
    with workspace.db.write() as tx:
        return _load_for_writing(tx, workspace, language)


def _load_for_writing(
    tx: Transaction, workspace: Workspace, language: Language | None = None
) -> Curation:
    model = _load_from_model(active_folder(tx, workspace.folder))
    templates.store_model_templates(
        tx, _unstored_templates(tx, _model_library(tx, model, language))
    )
    return _load(tx, model, language)


def peek_at_library(
    chosen: Path | None, model_folder: Path | None = None, language: Language | None = None
) -> Curation:
    """Creates no workspace and stores nothing. Without a workspace, it is the model's own."""
    folder = workspace_folder(chosen)
    model = _load_from_model(model_folder or checked_active_folder(chosen))
    if not has_workspace(folder):
        return replace(
            model, library=library_in_language(model.library, language or model.library.language)
        )
    with Workspace(folder) as workspace, workspace.db.read() as tx:
        return _load(tx, model, language)


def load_library(tx: Transaction, model_folder: Path, language: Language | None = None) -> Curation:
    """As it would be under that model. It stores nothing."""
    return _load(tx, _load_from_model(model_folder), language)


def library_version(workspace: Workspace) -> tuple[int, Path]:
    """The revision and the model: while both stay, so does the library of each language."""
    with workspace.db.read() as tx:
        return templates.revision(tx), active_folder(tx, workspace.folder)


def _as_stored(patch: Patch, library: TemplateLibrary) -> Patch:
    return IdMapping(library.language.code, _STORED_AS).patch(patch)


def _from_stored(patch: Patch, library: TemplateLibrary) -> Patch:
    return IdMapping(_STORED_AS, library.language.code).patch(patch)


def _model_library(tx: Transaction, model: Curation, language: Language | None) -> TemplateLibrary:
    return library_in_language(
        model.library, language or chosen_language(tx) or model.library.language
    )


def _load(tx: Transaction, model: Curation, language: Language | None) -> Curation:
    rows = templates.list_templates(tx), templates.curated_ids(tx), templates.anatomy_order(tx)
    wanted = _layered(_model_library(tx, model, language), *rows)
    others = (each for each in all_languages() if each is not wanted.library.language)
    return replace(
        wanted,
        model_ids=model.model_ids,
        rejected=templates.rejected_suggestions(tx),
        history=tuple(templates.list_changes(tx)),
        model=model.model,
        others=tuple(
            _layered(library_in_language(model.library, o), *rows).for_reports for o in others
        ),
    )


def _layered(
    own: TemplateLibrary,
    rows: list[Template],
    curated_rows: set[str],
    order: tuple[str, ...] | None,
) -> Curation:
    renaming = IdMapping(_STORED_AS, own.language.code)
    stored, curated = list(map(renaming.template, rows)), frozenset(map(renaming.id, curated_rows))
    # A stock template that was imported under another language, and undone, is the stock's again.
    curated -= {id_ for id_ in curated.difference(t.id for t in stored) if is_stock(id_)}
    following = TemplateLibrary((t for t in own if t.id not in curated), own.language)
    # What only another model brought goes with that model, so that a roll back undoes it.
    wanted = curated | {t.merged_into for t in stored if t.id in curated}
    kept = [t for t in stored if t.id in wanted and not following.get(t.id)]
    by_id = {t.id: t for t in (*kept, *defer_to_curated(following, kept))}
    eldest_first = [*(by_id[t.id] for t in stored if t.id in by_id), *by_id.values()]
    return Curation(TemplateLibrary(eldest_first, own.language, order), curated=curated)


def _unstored_templates(tx: Transaction, own: TemplateLibrary) -> list[Template]:
    stored, curated = set(templates.list_templates(tx)), templates.curated_ids(tx)
    rows = map(IdMapping(own.language.code, _STORED_AS).template, own)
    return [row for row in rows if row.id not in curated and row not in stored]


def _load_from_model(folder: Path) -> Curation:
    manifest, path = read_manifest(folder), folder / TEMPLATES
    try:
        own = msgspec.json.decode(path.read_bytes(), type=list[Template])
    except OSError as error:
        raise unreadable(path, error) from error
    except msgspec.DecodeError as error:
        raise FileError(path, tr("the file is damaged ({})").format(error)) from error
    library = TemplateLibrary(own, language(manifest.settings.language))
    return Curation(library, frozenset(manifest.template_ids), model=folder)


# MERGED changing: Making and reversing changes to the library, while other windows may be doing the same.
class StaleTemplateError(HrgrError):
    """What a change is about is no longer as its author saw it."""


def make_change(
    workspace: Workspace, seen: TemplateLibrary, edit: LibraryEdit, author: str
) -> Curation:
    """All or nothing. `seen` is the library that the edit was made on."""
    after, before = edit.patch, edit.patch.reverse(seen)
    if after != Patch():
        with workspace.db.write() as tx:
            now = _load_for_writing(tx, workspace, seen.language)
            if changed := _first_difference(before, now):
                message = tr(
                    "{} has just been changed elsewhere, so your change was not made; "
                    "look at it and try again."
                )
                raise StaleTemplateError(message.format(changed))
            check_no_clash(after, now.library)
            before, after = _as_stored(before, seen), _as_stored(after, seen)
            templates.apply_patch(tx, after)
            templates.record_change(tx, edit.summary, author, before, after, follows=now.revision)
    return open_library(workspace)


def reverse_change(workspace: Workspace, change_id: int, author: str) -> Curation:
    """Undoes any change that no later one builds on. Reversing an undo is a redo."""
    with workspace.db.write() as tx:
        now = _load_for_writing(tx, workspace)
        change = next(change for change in now.history if change.id == change_id)
        if change.is_reversed:
            raise StaleTemplateError(tr("That change has been reversed already."))
        before, after = templates.change_patches(tx, change_id)
        undoing, done = _from_stored(before, now.library), _from_stored(after, now.library)
        if changed := _first_difference(done, now) or _orphan(undoing, now.library, now.curated):
            message = tr("{} has been changed since; undo that change first.")
            raise StaleTemplateError(message.format(changed))
        check_no_clash(undoing, now.library)
        templates.apply_patch(tx, before)
        templates.record_change(
            tx, change.summary, author, after, before, follows=now.revision, reverses=change
        )
    return open_library(workspace)


def describe_change(workspace: Workspace, change_id: int) -> list[str]:
    with workspace.db.read() as tx:
        return describe_patch(*templates.change_patches(tx, change_id))


def _first_difference(expected: Patch, now: Curation) -> str:
    """The name of something that is not as expected."""
    for template_id, template in expected.templates.items():
        present = now.library.get(template_id)
        if present != template and (named := present or template):
            return tr("The group {}").format(quoted(named.wording))
    if expected.anatomy_order not in (None, now.library.anatomy_order or ()):
        return tr("The order of anatomy")
    if any((key in now.rejected) != state for key, state in expected.rejected.items()):
        return tr("That suggestion")
    return ""


def _orphan(patch: Patch, library: TemplateLibrary, curated: Set[str]) -> str:
    """The name of a group that someone merged, and that the patch would leave with no heir."""
    after = patch.applied_to(library)
    merged = (t for t in after if t.merged_into and t.id in curated)
    lost = (t for t in merged if not after.merge_target(t.id) and library.merge_target(t.id))
    return next((tr("The group {}").format(quoted(t.wording)) for t in lost), "")


# MERGED surveying: Mining a workspace's signed reports.
THRESHOLD = Setting("template_threshold", DEFAULT_THRESHOLD, for_site=True)
_PAGE = 50
"""The worklist shares a thread with the survey, and waits for one page at most."""


@dataclass(frozen=True)
class MiningResult:
    """A library as its signed reports see it."""

    curation: Curation
    threshold: int
    reports: int
    entries: list[TemplateStats]
    suggestions: list[Suggestion]
    left_out: Counter[Language] = field(default_factory=Counter)
    """The reports in other languages."""
    approved_words: frozenset[str] = frozenset()


class TemplateMiner:
    """Keeps what it has read, so that only new reports cost time. For one thread at a time."""

    def __init__(self, workspace: Workspace, language: Language) -> None:
        self.language = language
        self._workspace = workspace
        self._survey = ReportIndex(language)
        self._last = self._corrected = 0
        self.allowlist = Allowlist()
        """As it was at the last reading."""

    @property
    def reports(self) -> int:
        return self._survey.reports

    def read_more(self) -> bool:
        """Reads a page of reports, and tells whether more are waiting."""
        with self._workspace.db.read() as tx:
            if (corrected := corrections.revision(tx)) != self._corrected:
                # A report that was read may have been removed, or one that was not brought back.
                self._survey, self._last, self._corrected = ReportIndex(self.language), 0, corrected
            self.allowlist = read_allowlist(tx)
            page = reports.signed_page(tx, self._last, _PAGE)
        for signed in page:
            self._survey.add(signed.study_id, signed.report.findings, signed.drafts)
            self._last = signed.id
        return len(page) == _PAGE

    def review(self, curation: Curation, threshold: int) -> MiningResult:
        library, survey = curation.library, self._survey
        suggestions = suggest(library, survey, threshold, curation.rejected, self.allowlist)
        entries, left_out = template_stats(library, survey), survey.left_out.copy()
        return MiningResult(
            curation,
            threshold,
            survey.reports,
            entries,
            suggestions,
            left_out,
            self.allowlist.approved,
        )


def mine(workspace: Workspace, curation: Curation, threshold: int | None = None) -> MiningResult:
    """By default at the site's threshold."""
    surveyor = TemplateMiner(workspace, curation.library.language)
    while surveyor.read_more():
        pass
    return surveyor.review(curation, threshold or THRESHOLD.read(stored_settings(workspace, None)))


def mine_workspace(workspace: Workspace, threshold: int | None = None) -> MiningResult:
    """In the language that fine-tuning would learn."""
    review = mine(workspace, open_library(workspace), threshold)
    usual = review.curation.library.language
    with workspace.db.read() as tx:
        wanted = language_to_learn(tx, review.left_out + Counter({usual: review.reports}))
    return (
        review if wanted is usual else mine(workspace, open_library(workspace, wanted), threshold)
    )


# MERGED evidence: The signed reports behind a template's figures or a suggestion.
@dataclass(frozen=True)
class ExcerptQuery:
    studies: tuple[int, ...]
    wordings: tuple[str, ...]
    template_ids: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Excerpt:
    study: Study
    sentences: str
    """As they were signed. Empty where the draft offered the template and it was deleted."""
    findings: str


def load_excerpts(
    workspace: Workspace, subject: ExcerptQuery, study_ids: Sequence[int], language: Language
) -> list[Excerpt]:
    meanings = possible_meanings(subject.wordings, language)
    with workspace.db.read() as tx:
        found = [(studies.get_study(tx, id_), reports.signed_report(tx, id_)) for id_ in study_ids]
    texts = [
        (study, signed[0].findings)
        for study, signed in found
        if signed and study.status is Status.SIGNED
    ]
    return [
        Excerpt(
            study, _matching_sentences(text, meanings, subject.template_ids, language), text.text
        )
        for study, text in texts
    ]


def _matching_sentences(
    findings: SourcedText, meanings: Set[Meaning], template_ids: Set[str], language: Language
) -> str:
    sentences = (findings.part(*span) for span in language.unit_spans(findings.text))
    return language.join(
        sentence.text
        for sentence in sentences
        if language.parse(language.normalise(sentence.text)).meaning in meanings
        or any(span.origin.template in template_ids for span in sentence.spans)
    )
