"""The operations by which a radiologist edits a library.

Each takes the library and returns a `LibraryEdit`, which becomes one entry of the history. They are
built from the steps of `LibraryEditor`, as are imports and accepted suggestions.
"""

import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from hrgr_core.errors import HrgrError
from hrgr_core.nlp.languages import all_languages
from hrgr_core.templates import meaning
from hrgr_core.templates.library import (
    ANATOMY_ORDER,
    MACRO_ID_PREFIX,
    Template,
    TemplateLibrary,
    stock_templates,
)
from hrgr_core.templates.multilingual import plain_id, wording_language
from hrgr_core.templates.patches import LibraryEdit, Patch, check_no_clash
from hrgr_core.templates.wordings import (
    clean_shortcut,
    clean_wording,
    quoted,
    without_fields,
    wording_key,
)
from hrgr_core.translation import Message, mark, tr


class LibraryEditor:
    """Collects any number of steps into one `LibraryEdit`, and leaves the library as it is."""

    def __init__(self, library: TemplateLibrary) -> None:
        self.library = library
        self.warnings: list[str] = []
        self._changed: dict[str, Template] = {}
        self._order: tuple[str, ...] | None = None

    def finish(self, summary: str, *arguments: str | Message) -> LibraryEdit:
        """Return the steps as one edit, or raise if it would make two templates clash.

        `summary` is the marked text of its line in the history, whose fields the arguments fill.
        """
        changed = {id_: t for id_, t in self._changed.items() if t != self.library.get(id_)}
        patch = Patch({**changed}, self._order)
        check_no_clash(patch, self.library)
        warnings = [*self.warnings, *meaning.lost_finding_warnings(self.library, patch)]
        return LibraryEdit(Message(summary, arguments), patch, tuple(dict.fromkeys(warnings)))

    def __getitem__(self, template_id: str) -> Template:
        template = self._changed.get(template_id) or self.library.get(template_id)
        if template is None:
            raise HrgrError(tr("That template is no longer in the library."))
        return template

    def merge_target(self, template_id: str) -> str:
        """Return the id that the template's merges end in, counting the steps so far."""
        merged_into = self[template_id].merged_into
        return self.merge_target(merged_into) if merged_into else template_id

    def put(self, template: Template) -> None:
        is_manual = template.manual or template.is_macro
        self._changed[template.id] = replace(template, manual=is_manual)

    def create(self, wording: str, *, language: str = "", is_macro: bool = False) -> str:
        """Add a template, and return its id."""
        template_id = (MACRO_ID_PREFIX if is_macro else "site-") + uuid.uuid4().hex[:12]
        template = self.new_template(template_id, clean_wording(wording), language)
        if not template.is_macro:
            self.warnings += meaning.duplicate_warnings(self.library, template)
        self.put(template)
        return template.id

    def new_template(self, template_id: str, wording: str, language: str) -> Template:
        """Return a template with the settings that its wording suggests, without adding it."""
        language = wording_language(wording, language or self.library.language.code)
        stock = self._stocks.get(language, self._stocks[self.library.language.code])
        if counterpart := stock.get(plain_id(template_id)):
            return replace(counterpart, id=template_id, wording=wording, language=language)
        return Template(
            template_id,
            wording,
            "general" if "\n" in wording else stock.anatomy_of(without_fields(wording)[0]),
            # The model retrieves one sentence at a time.
            manual=len(stock.language.sentences(wording)) > 1,
            language=language,
        )

    def reword(self, template_id: str, wording: str) -> None:
        """Set the leading wording.

        The old one stays if it says the same, or the two swap places.
        """
        template, wording = self._unmerged(template_id), clean_wording(wording)
        if wording != template.wording and (
            wording_language(wording, template.language) != template.language
        ):
            message = tr("{} is in another language than this template, and needs one of its own.")
            raise HrgrError(message.format(quoted(wording)))
        if template.is_macro:  # No model is tied to its meaning, and it keeps no old wordings.
            variants = _without(template.variants, [wording])
            self.put(replace(template, wording=wording, variants=variants))
            return
        warnings = meaning.rewording_warnings(self.library, template, wording)
        keeps_old = not warnings or wording in template.variants
        others = _without(template.wordings if keeps_old else template.variants, [wording])
        if wording != template.wording:
            self.warnings += warnings
            self.put(replace(template, wording=wording, variants=others))

    def add_wordings(self, template_id: str, wordings: Iterable[str]) -> None:
        template = self._unmerged(template_id)
        added = _without(map(clean_wording, wordings), template.wordings)
        for wording in added:
            self.warnings += meaning.variant_warnings(self.library, template, wording)
        self.put(replace(template, variants=(*template.variants, *added)))

    def remove_wordings(self, template_id: str, wordings: Sequence[str]) -> None:
        template = self._unmerged(template_id)
        left = _without(template.wordings, wordings)
        if not left:
            raise HrgrError(
                tr("A template needs one wording; retire or merge the template instead.")
            )
        self.warnings += meaning.rewording_warnings(self.library, template, left[0])
        self.put(replace(template, wording=left[0], variants=left[1:]))

    def move_wordings(self, source_id: str, wordings: Sequence[str], target_id: str) -> None:
        """Move wordings to another template. Moving all of them merges the two."""
        if not _without(self._unmerged(source_id).wordings, wordings):
            self.merge([source_id], target_id)
        elif source_id != target_id:
            self._check_can_join(self[source_id], self[target_id])
            self.remove_wordings(source_id, wordings)
            self.add_wordings(target_id, wordings)

    def split(self, template_id: str, wordings: Sequence[str]) -> str:
        """Move wordings to a new template, and return its id.

        What the model has learned stays with the old one.
        """
        source = self._unmerged(template_id)
        self.remove_wordings(template_id, wordings)
        warnings = list(self.warnings)
        new = self[self.create(wordings[0], language=source.language)]
        self.warnings = warnings  # That it says the same as its source is no news.
        self.put(replace(new, anatomy=source.anatomy, variants=tuple(wordings[1:])))
        return new.id

    def merge(self, source_ids: Iterable[str], target_id: str) -> None:
        for source in [self._unmerged(id_) for id_ in source_ids if id_ != target_id]:
            target = self._unmerged(target_id)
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
        self.put(replace(self._unmerged(template_id), retired=True))

    def restore(self, template_id: str) -> None:
        """Put a retired or merged template back in use.

        A merged one takes its wordings back, but not a shortcut that has gone to another.
        """
        template = self[template_id]
        others = [self[t.id] for t in self.library if t.id != template_id]
        others = [t for t in others if t.language == template.language and not t.merged_into]
        if template.merged_into:
            for other in others:
                if any(not _without([v], template.wordings) for v in other.variants):
                    self.put(replace(other, variants=_without(other.variants, template.wordings)))
            wordings = _without(template.wordings, [other.wording for other in others])
            if not wordings or wordings[0] != template.wording:
                raise HrgrError(
                    tr("{} is now the wording that drafts use for another template.").format(
                        quoted(template.wording)
                    )
                )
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
        """Set whether the model may not choose it. If so, it also stops being a default."""
        if manual and not self[template_id].manual:
            for member in self.library:
                target = self.library.merge_target(member.id)
                if member.default_rank is not None and target and target.id == template_id:
                    self.put(replace(self[member.id], default_rank=None))
        self.put(replace(self[template_id], manual=manual))

    def order_anatomy(self, order: Sequence[str]) -> None:
        """Set the order of anatomy. An empty order leaves it to the model."""
        if order and sorted(order) != sorted(ANATOMY_ORDER):
            raise HrgrError(
                tr("The order must name each of these once: {}.").format(", ".join(ANATOMY_ORDER))
            )
        self._order = None if tuple(order) == (self.library.anatomy_order or ()) else tuple(order)

    def _unmerged(self, template_id: str) -> Template:
        template = self[template_id]
        if template.merged_into:
            raise HrgrError(
                tr("{} has been merged into another template.").format(quoted(template.wording))
            )
        return template

    def _check_can_join(self, source: Template, target: Template) -> None:
        if source.is_macro or target.is_macro:
            raise HrgrError(tr("A macro cannot be joined with another template."))
        if target.retired or source.language != target.language:
            raise HrgrError(
                tr("Wordings can only go to a template that is in use, in their language.")
            )

    @cached_property
    def _stocks(self) -> dict[str, TemplateLibrary]:
        return {each.code: TemplateLibrary(stock_templates(each), each) for each in all_languages()}


@dataclass(frozen=True)
class TemplateForm:
    """What a user enters to create or revise a template."""

    wording: str
    shortcut: str = ""
    anatomy: str = ""
    """If empty, the anatomy stays as it is, or is what a new wording suggests."""
    manual: bool = False


def create(library: TemplateLibrary, form: TemplateForm) -> LibraryEdit:
    """Create a template."""
    editor = LibraryEditor(library)
    template_id = editor.create(form.wording)
    _apply_form(editor, template_id, form)
    if form.manual:
        editor.set_manual(template_id, True)
    return editor.finish(mark("Created {}"), quoted(editor[template_id].wording))


def revise(library: TemplateLibrary, template_id: str, form: TemplateForm) -> LibraryEdit:
    """Change a template's leading wording and settings."""
    editor = LibraryEditor(library)
    old = editor[template_id].wording
    editor.set_manual(template_id, form.manual)
    editor.reword(template_id, form.wording)
    _apply_form(editor, template_id, form)
    new = editor[template_id].wording
    if new == old:
        return editor.finish(mark("Changed {}"), quoted(new))
    return editor.finish(mark("Reworded {} as {}"), quoted(old), quoted(new))


def set_leading_wording(library: TemplateLibrary, template_id: str, wording: str) -> LibraryEdit:
    """Choose the wording that drafts use."""
    editor = LibraryEditor(library)
    editor.reword(template_id, wording)
    return editor.finish(mark("Chose {} as the wording for drafts"), quoted(wording))


def add_wordings(
    library: TemplateLibrary, template_id: str, wordings: Sequence[str]
) -> LibraryEdit:
    """Add variants to a template."""
    editor = LibraryEditor(library)
    editor.add_wordings(template_id, wordings)
    return editor.finish(
        mark("Added {} to {}"), _name_wordings(wordings), _name_groups(editor, [template_id])
    )


def remove_wordings(
    library: TemplateLibrary, template_id: str, wordings: Sequence[str]
) -> LibraryEdit:
    """Remove wordings from a template, which must keep one."""
    editor = LibraryEditor(library)
    editor.remove_wordings(template_id, wordings)
    return editor.finish(
        mark("Removed {} from {}"), _name_wordings(wordings), _name_groups(editor, [template_id])
    )


def move_wordings(
    library: TemplateLibrary, source_id: str, wordings: Sequence[str], target_id: str
) -> LibraryEdit:
    """Move wordings from one template to another."""
    editor = LibraryEditor(library)
    editor.move_wordings(source_id, wordings, target_id)
    return editor.finish(
        mark("Moved {} to {}"), _name_wordings(wordings), _name_groups(editor, [target_id])
    )


def split(library: TemplateLibrary, template_id: str, wordings: Sequence[str]) -> LibraryEdit:
    """Make a new template of some of a template's wordings."""
    editor = LibraryEditor(library)
    editor.split(template_id, wordings)
    return editor.finish(
        mark("Split {} from {}"), _name_wordings(wordings), _name_groups(editor, [template_id])
    )


def merge(library: TemplateLibrary, template_ids: Sequence[str], target_id: str) -> LibraryEdit:
    """Merge templates into the target, which keeps its leading wording."""
    editor = LibraryEditor(library)
    sources = [template_id for template_id in template_ids if template_id != target_id]
    editor.merge(sources, target_id)
    return editor.finish(
        mark("Merged {} into {}"), _name_groups(editor, sources), _name_groups(editor, [target_id])
    )


def retire(library: TemplateLibrary, template_ids: Sequence[str]) -> LibraryEdit:
    """Take templates out of use."""
    editor = LibraryEditor(library)
    for template_id in template_ids:
        editor.retire(template_id)
    return editor.finish(mark("Retired {}"), _name_groups(editor, template_ids))


def restore(library: TemplateLibrary, template_ids: Sequence[str]) -> LibraryEdit:
    """Put retired or merged templates back in use."""
    editor = LibraryEditor(library)
    for template_id in template_ids:
        editor.restore(template_id)
    return editor.finish(mark("Restored {}"), _name_groups(editor, template_ids))


def set_anatomy(library: TemplateLibrary, template_ids: Sequence[str], anatomy: str) -> LibraryEdit:
    """File templates under another anatomy."""
    editor = LibraryEditor(library)
    for template_id in template_ids:
        editor.set_anatomy(template_id, anatomy)
    heading = Message(anatomy.capitalize())  # The key of its label in the window.
    return editor.finish(mark("Filed {} under {}"), _name_groups(editor, template_ids), heading)


def order_anatomy(library: TemplateLibrary, order: Sequence[str]) -> LibraryEdit:
    """Set the order in which drafts go through the anatomy."""
    editor = LibraryEditor(library)
    editor.order_anatomy(order)
    return editor.finish(mark("Changed the order of anatomy"))


def _without(wordings: Iterable[str], unwanted: Iterable[str]) -> tuple[str, ...]:
    """Return the wordings without the unwanted ones, and without repeats."""
    kept: dict[str, str] = {}
    keys = set(map(wording_key, unwanted))
    for wording in wordings:
        kept.setdefault(wording_key(wording), wording)
    return tuple(wording for key, wording in kept.items() if key not in keys)


def _apply_form(editor: LibraryEditor, template_id: str, form: TemplateForm) -> None:
    editor.set_shortcut(template_id, form.shortcut)
    if form.anatomy:
        editor.set_anatomy(template_id, form.anatomy)
    old, new = editor.library.get(template_id), editor[template_id]
    if old is None or old.wording != new.wording:
        editor.warnings += meaning.content_warnings(editor.library, new)


def _name_groups(editor: LibraryEditor, ids: Sequence[str]) -> str | Message:
    if len(ids) == 1:
        return quoted(editor[ids[0]].wording)
    return Message(mark("{} templates"), (str(len(ids)),))


def _name_wordings(wordings: Sequence[str]) -> str | Message:
    if len(wordings) == 1:
        return quoted(wordings[0])
    return Message(mark("{} wordings"), (str(len(wordings)),))
