"""Loads, changes and mines a workspace's template library.

The library is the active model's own templates, under whatever radiologists have changed. Other
windows may be changing it at the same time. Throughout, `language` is by default the workspace's,
or else the model's.
"""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import msgspec

from hrgr_app.services.approved_words import read_allowlist
from hrgr_app.services.indexing import catch_up, catch_up_briefly
from hrgr_app.services.models import active_folder, checked_active_folder
from hrgr_app.services.roles import Permission, require
from hrgr_app.services.settings import (
    Setting,
    chosen_report_language,
    language_to_learn,
    stored_settings,
)
from hrgr_app.services.workspace import Workspace, has_workspace, workspace_folder
from hrgr_core.errors import FileError, HrgrError, unreadable
from hrgr_core.interop.deidentification.allowlist import Allowlist
from hrgr_core.model.manifest import TEMPLATES, read_manifest
from hrgr_core.nlp.findings import SiteFinding, site_catalogue, use_model_findings
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import all_languages, language
from hrgr_core.nlp.mentions import Meaning
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report_terms import StudyIds
from hrgr_core.reports.template_suggestions import DEFAULT_THRESHOLD, Suggestion, suggest
from hrgr_core.reports.template_usage import TemplateStats, possible_meanings, template_stats
from hrgr_core.templates.library import Template, TemplateLibrary, defer_to_curated
from hrgr_core.templates.mining import without_names
from hrgr_core.templates.multilingual import (
    IdMapping,
    is_stock,
    library_in_language,
    wording_language,
)
from hrgr_core.templates.patches import LibraryEdit, Patch, check_no_clash, describe_patch
from hrgr_core.templates.wordings import CLOSING_MARKS, quoted
from hrgr_core.translation import tr
from hrgr_db import indexing, report_terms, reports, site_findings, studies, templates
from hrgr_db.database import Transaction
from hrgr_db.indexing import Position
from hrgr_db.records import Status, Study
from hrgr_db.templates import TemplateChange

_STORED_AS = "en"
"""The database stores each template under the id that a library in this language gives it."""
THRESHOLD = Setting("template_threshold", DEFAULT_THRESHOLD, for_site=True, needs=Permission.CURATE)
MOST_NEW_SENTENCES = 500
"""The page suggests the commonest new sentences, and others as those are accepted or rejected."""


@dataclass(frozen=True)
class Curation:
    """A workspace's library with its history and its model, all loaded at one moment."""

    library: TemplateLibrary
    """The templates as they were typed. Of other languages it has those that someone changed."""
    model_ids: frozenset[str] = frozenset()
    """The templates that the model's policy has an output for."""
    rejected: frozenset[str] = frozenset()
    """The keys of the rejected suggestions."""
    history: tuple[TemplateChange, ...] = ()
    """Every change, the latest first."""
    model: Path | None = None
    """The folder of the model whose templates these are."""
    curated: frozenset[str] = frozenset()
    """The templates that someone has changed."""
    others: tuple[TemplateLibrary, ...] = ()
    """The libraries for reports that are written in another language."""
    findings: tuple[SiteFinding, ...] = ()
    """The site's own findings, with which the templates are parsed."""

    @property
    def revision(self) -> int:
        return self.history[0].id if self.history else 0

    @cached_property
    def for_reports(self) -> TemplateLibrary:
        """The templates in the library's own language, each closed as a sentence."""
        written_in = self.library.language
        retired = {finding.key for finding in self.findings if finding.retired}

        def is_own(wording: str) -> bool:
            return wording_language(wording, written_in.code) == written_in.code

        closed = (
            replace(
                t,
                wording=t.wording
                if t.wording[-1] in CLOSING_MARKS or t.is_macro
                else written_in.normalise(t.wording),
                variants=tuple(filter(is_own, t.variants)),
                retired=t.retired or t.site_finding in retired,
            )
            for t in self.library
            if t.language == written_in.code and is_own(t.wording)
        )
        return TemplateLibrary(closed, written_in, self.library.anatomy_order)

    def for_reports_in(self, language: Language) -> TemplateLibrary:
        """Return the library for a report that is written in the language."""
        return next((each for each in self.others if each.language is language), self.for_reports)

    @cached_property
    def learned(self) -> frozenset[str]:
        """The templates that the model can choose, by their own output or one merged into them."""
        targets = (self.library.merge_target(template_id) for template_id in self.model_ids)
        return self.model_ids | {target.id for target in targets if target}

    def for_export(self, allowlist: Allowlist) -> TemplateLibrary:
        """Return the library without names in what a model has mined. What people typed stays."""
        library = self.library
        kept = (t if t.id in self.curated else without_names(t, allowlist) for t in library)
        return TemplateLibrary(kept, library.language, library.anatomy_order)

    def next_undo(self, author: str) -> TemplateChange | None:
        """Return the author's latest change that still stands, if there is one."""
        own = (change for change in self.history if change.author == author)
        return next((c for c in own if not (c.is_undo or c.is_reversed)), None)

    def next_redo(self, author: str) -> TemplateChange | None:
        """Return the author's latest undo that still stands, unless they made a change since."""
        for change in self.history:
            if change.author == author and change.reverses is None:
                break
            if change.author == author and change.is_undo and not change.is_reversed:
                return change
        return None


def open_library(workspace: Workspace, language: Language | None = None) -> Curation:
    """Load the library, and store those of the active model's templates that are new."""
    with workspace.db.read() as tx:
        model = _load_from_model(active_folder(tx, workspace.folder))
        if not _unstored_templates(tx, _model_library(tx, model, language)):
            return _load(tx, model, language)
    with workspace.db.write() as tx:
        return _load_for_writing(tx, workspace, language)


def peek_at_library(
    chosen: Path | None, model_folder: Path | None = None, language: Language | None = None
) -> Curation:
    """Load the library without creating or storing anything.

    With no workspace it is the model's.
    """
    folder = workspace_folder(chosen)
    model = _load_from_model(model_folder or checked_active_folder(chosen))
    if not has_workspace(folder):
        return replace(
            model, library=library_in_language(model.library, language or model.library.language)
        )
    with Workspace(folder) as workspace, workspace.db.read() as tx:
        return _load(tx, model, language)


def load_library(tx: Transaction, model_folder: Path, language: Language | None = None) -> Curation:
    """Load the library as it would be under that model, without storing anything."""
    return _load(tx, _load_from_model(model_folder), language)


def library_version(workspace: Workspace) -> tuple[object, ...]:
    """Return a value that stays the same for as long as the library does."""
    with workspace.db.read() as tx:
        folder = active_folder(tx, workspace.folder)
        return templates.revision(tx), folder, site_findings.defined(tx)


class StaleTemplateError(HrgrError):
    """A change is about a template that is no longer as its author saw it."""


def make_change(
    workspace: Workspace, seen: TemplateLibrary, edit: LibraryEdit, author: str
) -> Curation:
    """Store an edit whole or not at all. `seen` is the library that the edit was made on."""
    after, before = edit.patch, edit.patch.reverse(seen)
    if after != Patch():
        with workspace.db.write() as tx:
            require(tx, workspace.reader, Permission.CURATE)
            now = _load_for_writing(tx, workspace, seen.language)
            if changed := _first_difference(before, now):
                message = tr(
                    "{} has just been changed elsewhere, so your change was not made; "
                    "look at it and try again."
                )
                raise StaleTemplateError(message.format(changed))
            check_no_clash(after, now.library)
            to_stored = IdMapping(seen.language.code, _STORED_AS)
            before, after = to_stored.patch(before), to_stored.patch(after)
            templates.apply_patch(tx, after)
            summary = edit.summary.encode()
            templates.record_change(tx, summary, author, before, after, follows=now.revision)
    return open_library(workspace)


def reverse_change(workspace: Workspace, change_id: int, author: str) -> Curation:
    """Undo a change that no later one builds on. Reversing an undo is a redo."""
    with workspace.db.write() as tx:
        require(tx, workspace.reader, Permission.CURATE)
        now = _load_for_writing(tx, workspace)
        change = next(change for change in now.history if change.id == change_id)
        if change.is_reversed:
            raise StaleTemplateError(tr("That change has been reversed already."))
        before, after = templates.change_patches(tx, change_id)
        from_stored = IdMapping(_STORED_AS, now.library.language.code)
        undoing, done = from_stored.patch(before), from_stored.patch(after)
        if changed := _first_difference(done, now) or _first_orphan(
            undoing, now.library, now.curated
        ):
            message = tr("{} has been changed since; undo that change first.")
            raise StaleTemplateError(message.format(changed))
        check_no_clash(undoing, now.library)
        templates.apply_patch(tx, before)
        templates.record_change(
            tx, change.summary, author, after, before, follows=now.revision, reverses=change
        )
    return open_library(workspace)


def describe_change(workspace: Workspace, change_id: int) -> list[str]:
    """Return what a change of the history did, in lines of text."""
    with workspace.db.read() as tx:
        return describe_patch(*templates.change_patches(tx, change_id))


@dataclass(frozen=True)
class MiningResult:
    """A library with its figures and suggestions from the signed reports."""

    curation: Curation
    threshold: int
    reports: int
    stats: list[TemplateStats]
    suggestions: list[Suggestion]
    left_out: Counter[Language] = field(default_factory=Counter)
    """The number of reports in each other language."""
    approved_words: frozenset[str] = frozenset()
    position: Position | None = None
    """How far the index had come."""
    backlog: int = 0
    """About how many signed reports the figures lack, because they are not indexed yet."""


def mine(workspace: Workspace, curation: Curation, threshold: int | None = None) -> MiningResult:
    """Mine all signed reports in the library's language, by default at the site's threshold."""
    catch_up(workspace, report_terms.INDEX)
    threshold = threshold or THRESHOLD.read(stored_settings(workspace, None))
    with workspace.db.read() as tx:
        return _mine_indexed(tx, curation, threshold, most_new=None)


def mine_for_page(
    workspace: Workspace, curation: Curation, threshold: int, shown: MiningResult | None = None
) -> MiningResult:
    """Mine what can be indexed without a wait. The result is `shown` itself while that holds."""
    catch_up_briefly(workspace, report_terms.INDEX)
    with workspace.db.read() as tx:
        is_current = (
            shown is not None
            and shown.curation is curation
            and shown.threshold == threshold
            and shown.position == indexing.position(tx, report_terms.INDEX)
            and shown.approved_words == read_allowlist(tx).approved
            and shown.backlog == indexing.backlog(tx, report_terms.INDEX)
        )
        if shown and is_current:
            return shown
        return _mine_indexed(tx, curation, threshold, MOST_NEW_SENTENCES)


def mine_workspace(workspace: Workspace, threshold: int | None = None) -> MiningResult:
    """Mine all signed reports in the language that fine-tuning would learn."""
    result = mine(workspace, open_library(workspace), threshold)
    usual = result.curation.library.language
    with workspace.db.read() as tx:
        wanted = language_to_learn(tx, result.left_out + Counter({usual: result.reports}))
    return (
        result if wanted is usual else mine(workspace, open_library(workspace, wanted), threshold)
    )


@dataclass(frozen=True)
class ExcerptQuery:
    """Which sentences to quote from which studies, as evidence for a template or a suggestion."""

    studies: StudyIds
    wordings: tuple[str, ...]
    template_ids: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Excerpt:
    """The sentences of one signed report that match a query."""

    study: Study
    sentences: str
    """The sentences as signed. It is empty if the draft offered the template and it was deleted."""
    findings: str


def load_excerpts(
    workspace: Workspace, query: ExcerptQuery, study_ids: Sequence[int], language: Language
) -> list[Excerpt]:
    """Load the matching sentences of those of the studies that are still signed."""
    meanings = possible_meanings(query.wordings, language)
    with workspace.db.read() as tx:
        found = [(studies.get_study(tx, id_), reports.signed_report(tx, id_)) for id_ in study_ids]
    texts = [
        (study, signed[0].findings)
        for study, signed in found
        if signed and study.status is Status.SIGNED
    ]
    return [
        Excerpt(study, _matching_sentences(text, meanings, query.template_ids, language), text.text)
        for study, text in texts
    ]


def _mine_indexed(
    tx: Transaction, curation: Curation, threshold: int, most_new: int | None
) -> MiningResult:
    position, library = indexing.position(tx, report_terms.INDEX), curation.library
    index, allowlist = report_terms.StoredIndex(tx, library.language), read_allowlist(tx)
    counts = report_terms.reports_by_language(tx, all_languages())
    return MiningResult(
        curation,
        threshold,
        counts.pop(library.language, 0),
        template_stats(library, index),
        suggest(library, index, threshold, curation.rejected, allowlist, most_new),
        counts,
        allowlist.approved,
        position,
        indexing.backlog(tx, report_terms.INDEX),
    )


def _load_for_writing(
    tx: Transaction, workspace: Workspace, language: Language | None = None
) -> Curation:
    model = _load_from_model(active_folder(tx, workspace.folder))
    templates.store_model_templates(
        tx, _unstored_templates(tx, _model_library(tx, model, language))
    )
    return _load(tx, model, language)


def _model_library(tx: Transaction, model: Curation, language: Language | None) -> TemplateLibrary:
    """Return the model's own templates in the wanted language, with the site's findings'."""
    site_findings.load(tx)
    return library_in_language(
        model.library, language or chosen_report_language(tx) or model.library.language
    )


def _load(tx: Transaction, model: Curation, language: Language | None) -> Curation:
    rows = templates.list_templates(tx), templates.curated_ids(tx), templates.anatomy_order(tx)
    wanted = _overlay_curated(_model_library(tx, model, language), *rows)
    others = (each for each in all_languages() if each is not wanted.library.language)
    return replace(
        wanted,
        model_ids=model.model_ids,
        rejected=templates.rejected_suggestions(tx),
        history=tuple(templates.list_changes(tx)),
        model=model.model,
        findings=site_catalogue().own,
        others=tuple(
            _overlay_curated(library_in_language(model.library, o), *rows).for_reports
            for o in others
        ),
    )


def _overlay_curated(
    own: TemplateLibrary,
    rows: list[Template],
    curated_rows: set[str],
    order: tuple[str, ...] | None,
) -> Curation:
    """Return the model's templates, overlaid with the stored ones that someone has changed."""
    mapping = IdMapping(_STORED_AS, own.language.code)
    stored, curated = list(map(mapping.template, rows)), frozenset(map(mapping.id, curated_rows))
    # A stock template that was imported under another language, and undone, is the stock's again.
    curated -= {id_ for id_ in curated.difference(t.id for t in stored) if is_stock(id_)}
    following = TemplateLibrary((t for t in own if t.id not in curated), own.language)
    # What only another model brought goes with that model, so that a roll back undoes it.
    wanted = curated | {t.merged_into for t in stored if t.id in curated}
    kept = [t for t in stored if t.id in wanted and not following.get(t.id)]
    by_id = {t.id: t for t in (*kept, *defer_to_curated(following, kept))}
    oldest_first = [*(by_id[t.id] for t in stored if t.id in by_id), *by_id.values()]
    return Curation(TemplateLibrary(oldest_first, own.language, order), curated=curated)


def _unstored_templates(tx: Transaction, own: TemplateLibrary) -> list[Template]:
    stored, curated = set(templates.list_templates(tx)), templates.curated_ids(tx)
    rows = map(IdMapping(own.language.code, _STORED_AS).template, own)
    return [row for row in rows if row.id not in curated and row not in stored]


def _load_from_model(folder: Path) -> Curation:
    manifest, path = read_manifest(folder), folder / TEMPLATES
    use_model_findings(manifest.site_findings)
    try:
        own = msgspec.json.decode(path.read_bytes(), type=list[Template])
    except OSError as error:
        raise unreadable(path, error) from error
    except msgspec.DecodeError as error:
        raise FileError(path, tr("the file is damaged ({})").format(error)) from error
    library = TemplateLibrary(own, language(manifest.settings.language))
    return Curation(library, frozenset(manifest.template_ids), model=folder)


def _first_difference(expected: Patch, now: Curation) -> str:
    """Return the name of the first thing that is not as expected, or "" if all is."""
    for template_id, template in expected.templates.items():
        present = now.library.get(template_id)
        if present != template and (named := present or template):
            return tr("The template {}").format(quoted(named.wording))
    if expected.anatomy_order not in (None, now.library.anatomy_order or ()):
        return tr("The order of anatomy")
    if any((key in now.rejected) != state for key, state in expected.rejected.items()):
        return tr("That suggestion")
    return ""


def _first_orphan(patch: Patch, library: TemplateLibrary, curated: Set[str]) -> str:
    """Return the name of a merged template that the patch would leave without its target, or ""."""
    after = patch.applied_to(library)
    merged = (t for t in after if t.merged_into and t.id in curated)
    lost = (t for t in merged if not after.merge_target(t.id) and library.merge_target(t.id))
    return next((tr("The template {}").format(quoted(t.wording)) for t in lost), "")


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
