"""Each thing that a curator does, as one entry of the history."""

from collections.abc import Sequence
from dataclasses import dataclass

from hrgr_core.templates import meaning_warnings
from hrgr_core.templates.editing import LibraryEditor
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.templates.patch import Edit
from hrgr_core.templates.wordings import quoted
from hrgr_core.translation import mark


@dataclass(frozen=True)
class GroupForm:
    wording: str
    shortcut: str = ""
    anatomy: str = ""
    """Empty leaves it as it is, or to what a new wording suggests."""
    manual: bool = False


def create(library: TemplateLibrary, form: GroupForm) -> Edit:
    editor = LibraryEditor(library)
    template_id = editor.create(form.wording)
    _fill_in(editor, template_id, form)
    if form.manual:
        editor.set_manual(template_id, True)
    return editor.finish(mark("Created {}").format(quoted(editor[template_id].wording)))


def revise(library: TemplateLibrary, template_id: str, form: GroupForm) -> Edit:
    editor = LibraryEditor(library)
    old = editor[template_id].wording
    editor.set_manual(template_id, form.manual)
    editor.reword(template_id, form.wording)
    _fill_in(editor, template_id, form)
    new = editor[template_id].wording
    if new == old:
        return editor.finish(mark("Changed {}").format(quoted(new)))
    return editor.finish(mark("Reworded {} as {}").format(quoted(old), quoted(new)))


def lead_with(library: TemplateLibrary, template_id: str, wording: str) -> Edit:
    editor = LibraryEditor(library)
    editor.reword(template_id, wording)
    return editor.finish(mark("Chose {} as the leading wording").format(quoted(wording)))


def add_wordings(library: TemplateLibrary, template_id: str, wordings: Sequence[str]) -> Edit:
    editor = LibraryEditor(library)
    editor.add_wordings(template_id, wordings)
    return editor.finish(
        mark("Added {} to {}").format(_wordings(wordings), _groups(editor, [template_id]))
    )


def remove_wordings(library: TemplateLibrary, template_id: str, wordings: Sequence[str]) -> Edit:
    editor = LibraryEditor(library)
    editor.remove_wordings(template_id, wordings)
    return editor.finish(
        mark("Removed {} from {}").format(_wordings(wordings), _groups(editor, [template_id]))
    )


def move_wordings(
    library: TemplateLibrary, source_id: str, wordings: Sequence[str], target_id: str
) -> Edit:
    editor = LibraryEditor(library)
    editor.move_wordings(source_id, wordings, target_id)
    return editor.finish(
        mark("Moved {} to {}").format(_wordings(wordings), _groups(editor, [target_id]))
    )


def split(library: TemplateLibrary, template_id: str, wordings: Sequence[str]) -> Edit:
    editor = LibraryEditor(library)
    editor.split(template_id, wordings)
    return editor.finish(
        mark("Split {} from {}").format(_wordings(wordings), _groups(editor, [template_id]))
    )


def merge(library: TemplateLibrary, template_ids: Sequence[str], target_id: str) -> Edit:
    editor = LibraryEditor(library)
    sources = [template_id for template_id in template_ids if template_id != target_id]
    editor.merge(sources, target_id)
    return editor.finish(
        mark("Merged {} into {}").format(_groups(editor, sources), _groups(editor, [target_id]))
    )


def retire(library: TemplateLibrary, template_ids: Sequence[str]) -> Edit:
    editor = LibraryEditor(library)
    for template_id in template_ids:
        editor.retire(template_id)
    return editor.finish(mark("Retired {}").format(_groups(editor, template_ids)))


def restore(library: TemplateLibrary, template_ids: Sequence[str]) -> Edit:
    editor = LibraryEditor(library)
    for template_id in template_ids:
        editor.restore(template_id)
    return editor.finish(mark("Restored {}").format(_groups(editor, template_ids)))


def file_under(library: TemplateLibrary, template_ids: Sequence[str], anatomy: str) -> Edit:
    editor = LibraryEditor(library)
    for template_id in template_ids:
        editor.set_anatomy(template_id, anatomy)
    return editor.finish(mark("Filed {} under {}").format(_groups(editor, template_ids), anatomy))


def order_anatomy(library: TemplateLibrary, order: Sequence[str]) -> Edit:
    editor = LibraryEditor(library)
    editor.order_anatomy(order)
    return editor.finish(mark("Changed the order of anatomy"))


def _fill_in(editor: LibraryEditor, template_id: str, form: GroupForm) -> None:
    editor.set_shortcut(template_id, form.shortcut)
    if form.anatomy:
        editor.set_anatomy(template_id, form.anatomy)
    old, new = editor.library.get(template_id), editor[template_id]
    if old is None or old.wording != new.wording:
        editor.warnings += meaning_warnings.on_writing(editor.library, new)


def _groups(editor: LibraryEditor, ids: Sequence[str]) -> str:
    return quoted(editor[ids[0]].wording) if len(ids) == 1 else mark("{} groups").format(len(ids))


def _wordings(wordings: Sequence[str]) -> str:
    return quoted(wordings[0]) if len(wordings) == 1 else mark("{} wordings").format(len(wordings))
