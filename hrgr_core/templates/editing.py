"""What a radiologist can do to a library."""

import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from hrgr_core.errors import HrgrError
from hrgr_core.nlp.languages import all_languages
from hrgr_core.templates import meaning
from hrgr_core.templates.library import ANATOMY_ORDER, Template, TemplateLibrary, stock_templates
from hrgr_core.templates.mining import anatomy_of
from hrgr_core.templates.multilingual import plain_id, wording_language
from hrgr_core.templates.patches import LibraryEdit, Patch, check_no_clash
from hrgr_core.templates.wordings import (
    clean_shortcut,
    clean_wording,
    quoted,
    without_fields,
    wording_key,
)
from hrgr_core.translation import mark, tr


# MERGED editing: What a radiologist can do to a library.
class LibraryEditor:
    """Collects any number of steps into one `LibraryEdit`, and leaves the library as it is."""

    def __init__(self, library: TemplateLibrary) -> None:
        self.library = library
        self.warnings: list[str] = []
        self._changed: dict[str, Template] = {}
        self._order: tuple[str, ...] | None = None

    def finish(self, summary: str) -> LibraryEdit:
        changed = {id_: t for id_, t in self._changed.items() if t != self.library.get(id_)}
        patch = Patch({**changed}, self._order)
        check_no_clash(patch, self.library)
        warnings = [*self.warnings, *meaning.lost_finding_warnings(self.library, patch)]
        return LibraryEdit(summary, patch, tuple(dict.fromkeys(warnings)))

    def __getitem__(self, template_id: str) -> Template:
        template = self._changed.get(template_id) or self.library.get(template_id)
        if template is None:
            raise HrgrError(tr("That template is no longer in the library."))
        return template

    def merge_target(self, template_id: str) -> str:
        merged_into = self[template_id].merged_into
        return self.merge_target(merged_into) if merged_into else template_id

    def put(self, template: Template) -> None:
        self._changed[template.id] = template

    def create(self, wording: str, *, language: str = "") -> str:
        template = self.fresh(f"site-{uuid.uuid4().hex[:12]}", clean_wording(wording), language)
        self.warnings += meaning.duplicate_warnings(self.library, template)
        self.put(template)
        return template.id

    def fresh(self, template_id: str, wording: str, language: str) -> Template:
        language = wording_language(wording, language or self.library.language.code)
        stock = self._stocks.get(language, self._stocks[self.library.language.code])
        if twin := stock.get(plain_id(template_id)):
            return replace(twin, id=template_id, wording=wording, language=language)
        return Template(
            template_id,
            wording,
            anatomy_of(without_fields(wording)[0], stock),
            # The model retrieves one sentence at a time.
            manual=len(stock.language.sentences(wording)) > 1,
            language=language,
        )

    def reword(self, template_id: str, wording: str) -> None:
        """The old wording stays in the group if it says the same, or if the two swap places."""
        template, wording = self._group(template_id), clean_wording(wording)
        if wording != template.wording and (
            wording_language(wording, template.language) != template.language
        ):
            message = tr("{} is in another language than this group, and needs one of its own.")
            raise HrgrError(message.format(quoted(wording)))
        warnings = meaning.rewording_warnings(self.library, template, wording)
        keeps_old = not warnings or wording in template.variants
        others = _without(template.wordings if keeps_old else template.variants, [wording])
        if wording != template.wording:
            self.warnings += warnings
            self.put(replace(template, wording=wording, variants=others))

    def add_wordings(self, template_id: str, wordings: Iterable[str]) -> None:
        template = self._group(template_id)
        added = _without(map(clean_wording, wordings), template.wordings)
        for wording in added:
            self.warnings += meaning.variant_warnings(self.library, template, wording)
        self.put(replace(template, variants=(*template.variants, *added)))

    def remove_wordings(self, template_id: str, wordings: Sequence[str]) -> None:
        template = self._group(template_id)
        left = _without(template.wordings, wordings)
        if not left:
            raise HrgrError(tr("A group needs one wording; retire or merge the group instead."))
        self.warnings += meaning.rewording_warnings(self.library, template, left[0])
        self.put(replace(template, wording=left[0], variants=left[1:]))

    def move_wordings(self, source_id: str, wordings: Sequence[str], target_id: str) -> None:
        """Moving all of them merges the groups."""
        if not _without(self._group(source_id).wordings, wordings):
            self.merge([source_id], target_id)
        elif source_id != target_id:
            self._check_can_join(self[source_id], self[target_id])
            self.remove_wordings(source_id, wordings)
            self.add_wordings(target_id, wordings)

    def split(self, template_id: str, wordings: Sequence[str]) -> str:
        """The wordings become a new group. What the model has learned stays with the old one."""
        source = self._group(template_id)
        self.remove_wordings(template_id, wordings)
        warnings = list(self.warnings)
        new = self[self.create(wordings[0], language=source.language)]
        self.warnings = warnings  # That it says the same as its source is no news.
        self.put(replace(new, anatomy=source.anatomy, variants=tuple(wordings[1:])))
        return new.id

    def merge(self, source_ids: Iterable[str], target_id: str) -> None:
        for source in [self._group(id_) for id_ in source_ids if id_ != target_id]:
            target = self._group(target_id)
            self._check_can_join(source, target)
            self.warnings += meaning.merge_warnings(self.library, source, target)
            self.put(replace(source, merged_into=target.id))
            self.put(
                replace(
                    target,
                    variants=(*target.variants, *_without(source.wordings, target.wordings)),
                    shortcut=target.shortcut or ("" if source.retired else source.shortcut),
                    # Else the source's probability would be masked instead of added.
                    manual=target.manual and (source.manual or source.retired),
                )
            )

    def retire(self, template_id: str) -> None:
        self.put(replace(self._group(template_id), retired=True))

    def restore(self, template_id: str) -> None:
        """A merged group takes its wordings back, but not a shortcut that has gone to another."""
        template = self[template_id]
        others = [self[t.id] for t in self.library if t.id != template_id]
        others = [t for t in others if t.language == template.language and not t.merged_into]
        if template.merged_into:
            for other in others:
                if any(not _without([v], template.wordings) for v in other.variants):
                    self.put(replace(other, variants=_without(other.variants, template.wordings)))
            wordings = _without(template.wordings, [other.wording for other in others])
            if not wordings or wordings[0] != template.wording:
                raise HrgrError(tr("{} now leads another group.").format(quoted(template.wording)))
            template = replace(template, variants=wordings[1:])
        taken = {other.shortcut.casefold() for other in others if not other.retired}
        shortcut = "" if template.shortcut.casefold() in taken else template.shortcut
        self.put(replace(template, retired=False, merged_into=None, shortcut=shortcut))

    def set_anatomy(self, template_id: str, anatomy: str) -> None:
        if anatomy not in ANATOMY_ORDER:
            raise HrgrError(tr("The anatomy must be one of: {}.").format(", ".join(ANATOMY_ORDER)))
        self.put(replace(self[template_id], anatomy=anatomy))

    def set_shortcut(self, template_id: str, shortcut: str) -> None:
        self.put(replace(self[template_id], shortcut=clean_shortcut(shortcut)))

    def set_manual(self, template_id: str, manual: bool) -> None:
        """A group that is taken out of drafts is no longer added for a topic left out."""
        if manual and not self[template_id].manual:
            for member in self.library:
                heir = self.library.merge_target(member.id)
                if member.default_rank is not None and heir and heir.id == template_id:
                    self.put(replace(self[member.id], default_rank=None))
        self.put(replace(self[template_id], manual=manual))

    def order_anatomy(self, order: Sequence[str]) -> None:
        """An empty order hands it back to the model."""
        if order and sorted(order) != sorted(ANATOMY_ORDER):
            raise HrgrError(
                tr("The order must name each of these once: {}.").format(", ".join(ANATOMY_ORDER))
            )
        self._order = None if tuple(order) == (self.library.anatomy_order or ()) else tuple(order)

    def _group(self, template_id: str) -> Template:
        template = self[template_id]
        if template.merged_into:
            raise HrgrError(
                tr("{} has been merged into another group.").format(quoted(template.wording))
            )
        return template

    def _check_can_join(self, source: Template, target: Template) -> None:
        if target.retired or source.language != target.language:
            raise HrgrError(
                tr("Wordings can only go to a group that is in use, in their language.")
            )

    @cached_property
    def _stocks(self) -> dict[str, TemplateLibrary]:
        return {each.code: TemplateLibrary(stock_templates(each), each) for each in all_languages()}


def _without(wordings: Iterable[str], unwanted: Iterable[str]) -> tuple[str, ...]:
    """Also without repeats."""
    kept: dict[str, str] = {}
    keys = set(map(wording_key, unwanted))
    for wording in wordings:
        kept.setdefault(wording_key(wording), wording)
    return tuple(wording for key, wording in kept.items() if key not in keys)


# MERGED operations: Each thing that a curator does, as one entry of the history.
@dataclass(frozen=True)
class GroupForm:
    wording: str
    shortcut: str = ""
    anatomy: str = ""
    """Empty leaves it as it is, or to what a new wording suggests."""
    manual: bool = False


def create(library: TemplateLibrary, form: GroupForm) -> LibraryEdit:
    editor = LibraryEditor(library)
    template_id = editor.create(form.wording)
    _apply_form(editor, template_id, form)
    if form.manual:
        editor.set_manual(template_id, True)
    return editor.finish(mark("Created {}").format(quoted(editor[template_id].wording)))


def revise(library: TemplateLibrary, template_id: str, form: GroupForm) -> LibraryEdit:
    editor = LibraryEditor(library)
    old = editor[template_id].wording
    editor.set_manual(template_id, form.manual)
    editor.reword(template_id, form.wording)
    _apply_form(editor, template_id, form)
    new = editor[template_id].wording
    if new == old:
        return editor.finish(mark("Changed {}").format(quoted(new)))
    return editor.finish(mark("Reworded {} as {}").format(quoted(old), quoted(new)))


def set_leading_wording(library: TemplateLibrary, template_id: str, wording: str) -> LibraryEdit:
    editor = LibraryEditor(library)
    editor.reword(template_id, wording)
    return editor.finish(mark("Chose {} as the leading wording").format(quoted(wording)))


def add_wordings(
    library: TemplateLibrary, template_id: str, wordings: Sequence[str]
) -> LibraryEdit:
    editor = LibraryEditor(library)
    editor.add_wordings(template_id, wordings)
    return editor.finish(
        mark("Added {} to {}").format(_name_wordings(wordings), _name_groups(editor, [template_id]))
    )


def remove_wordings(
    library: TemplateLibrary, template_id: str, wordings: Sequence[str]
) -> LibraryEdit:
    editor = LibraryEditor(library)
    editor.remove_wordings(template_id, wordings)
    return editor.finish(
        mark("Removed {} from {}").format(
            _name_wordings(wordings), _name_groups(editor, [template_id])
        )
    )


def move_wordings(
    library: TemplateLibrary, source_id: str, wordings: Sequence[str], target_id: str
) -> LibraryEdit:
    editor = LibraryEditor(library)
    editor.move_wordings(source_id, wordings, target_id)
    return editor.finish(
        mark("Moved {} to {}").format(_name_wordings(wordings), _name_groups(editor, [target_id]))
    )


def split(library: TemplateLibrary, template_id: str, wordings: Sequence[str]) -> LibraryEdit:
    editor = LibraryEditor(library)
    editor.split(template_id, wordings)
    return editor.finish(
        mark("Split {} from {}").format(
            _name_wordings(wordings), _name_groups(editor, [template_id])
        )
    )


def merge(library: TemplateLibrary, template_ids: Sequence[str], target_id: str) -> LibraryEdit:
    editor = LibraryEditor(library)
    sources = [template_id for template_id in template_ids if template_id != target_id]
    editor.merge(sources, target_id)
    return editor.finish(
        mark("Merged {} into {}").format(
            _name_groups(editor, sources), _name_groups(editor, [target_id])
        )
    )


def retire(library: TemplateLibrary, template_ids: Sequence[str]) -> LibraryEdit:
    editor = LibraryEditor(library)
    for template_id in template_ids:
        editor.retire(template_id)
    return editor.finish(mark("Retired {}").format(_name_groups(editor, template_ids)))


def restore(library: TemplateLibrary, template_ids: Sequence[str]) -> LibraryEdit:
    editor = LibraryEditor(library)
    for template_id in template_ids:
        editor.restore(template_id)
    return editor.finish(mark("Restored {}").format(_name_groups(editor, template_ids)))


def set_anatomy(library: TemplateLibrary, template_ids: Sequence[str], anatomy: str) -> LibraryEdit:
    editor = LibraryEditor(library)
    for template_id in template_ids:
        editor.set_anatomy(template_id, anatomy)
    return editor.finish(
        mark("Filed {} under {}").format(_name_groups(editor, template_ids), anatomy)
    )


def order_anatomy(library: TemplateLibrary, order: Sequence[str]) -> LibraryEdit:
    editor = LibraryEditor(library)
    editor.order_anatomy(order)
    return editor.finish(mark("Changed the order of anatomy"))


def _apply_form(editor: LibraryEditor, template_id: str, form: GroupForm) -> None:
    editor.set_shortcut(template_id, form.shortcut)
    if form.anatomy:
        editor.set_anatomy(template_id, form.anatomy)
    old, new = editor.library.get(template_id), editor[template_id]
    if old is None or old.wording != new.wording:
        editor.warnings += meaning.content_warnings(editor.library, new)


def _name_groups(editor: LibraryEditor, ids: Sequence[str]) -> str:
    return quoted(editor[ids[0]].wording) if len(ids) == 1 else mark("{} groups").format(len(ids))


def _name_wordings(wordings: Sequence[str]) -> str:
    return quoted(wordings[0]) if len(wordings) == 1 else mark("{} wordings").format(len(wordings))
