"""Plans what importing a file would change in a library.

Templates that the file does not mention stay as they are.
"""

import re
from dataclasses import dataclass, replace
from itertools import count

from hrgr_core.errors import HrgrError
from hrgr_core.templates import meaning
from hrgr_core.templates.editing import LibraryEditor
from hrgr_core.templates.files import GroupRecord, LibraryFile, normalise_label
from hrgr_core.templates.library import ANATOMY_ORDER, Template, TemplateLibrary
from hrgr_core.templates.macros import convert_fields
from hrgr_core.templates.multilingual import id_in_library, wording_language
from hrgr_core.templates.patches import ClashError, LibraryEdit
from hrgr_core.templates.wordings import clean_shortcut, clean_wording, quoted, wording_key
from hrgr_core.translation import mark, tr

_LARGEST_NUMBER = 2**31 - 1


@dataclass(frozen=True)
class ImportPlan:
    """What importing a file would do, for a user to look at before it is stored."""

    library: TemplateLibrary
    """The library that the plan was made for."""
    edit: LibraryEdit
    added: int
    changed: int
    unchanged: int
    reversals: tuple[str, ...]
    """The changes of meaning, which somebody must confirm before the plan is applied."""


def plan_import(file: LibraryFile, library: TemplateLibrary) -> ImportPlan:
    """Return what importing the file would do, or raise an error that names the faulty record."""
    # The file may come from a workspace in another language, or be a translated export.
    file = replace(file, groups=[_with_language(record, file, library) for record in file.groups])
    importer = _Importer(file, library)
    for record in file.groups:
        try:
            importer.add(record)
        except HrgrError as error:
            raise file.error(record.location, error) from error
    edit = importer.finish()
    added = sum(library.get(template_id) is None for template_id in edit.patch.templates)
    unchanged = len(importer.locations.keys() - edit.patch.templates.keys())
    changed = len(edit.patch.templates) - added
    reversals = tuple(meaning.meaning_changes(library, edit.patch))
    return ImportPlan(library, edit, added, changed, unchanged, reversals)


class _Importer:
    """Applies a file's records to a `LibraryEditor`, and collects warnings with their locations."""

    def __init__(self, file: LibraryFile, library: TemplateLibrary) -> None:
        self.locations: dict[str, str] = {}
        self._file, self._library = file, library
        self._editor = LibraryEditor(library)
        self._warnings = list(file.warnings)
        self._ids: dict[str, str] = {}
        """From the file's id to the library's, where another site made the same group."""
        self._named = {record.id for record in file.groups}
        self._holders: dict[tuple[str, str], str] = {}
        self._by_name = {_name_key(t): t.id for t in library.in_use if t.shortcut or t.is_macro}
        for template in library:
            self._index_wordings(template)

    def add(self, record: GroupRecord) -> None:
        editor, warnings_before = self._editor, len(self._editor.warnings)
        language = record.language or self._library.language.code
        # An export is already written with our fields, and must come back as it was.
        given = record.wordings if record.id else map(convert_fields, record.wordings)
        wordings = list(dict.fromkeys(map(clean_wording, given)))
        held = [self._holders.get((language, wording_key(wording))) for wording in wordings]
        if record.id in self._ids:
            raise HrgrError(tr("The id {!r} is also that of an earlier group.").format(record.id))
        if _is_macro(record, wordings[0]):
            template_id = self._add_macro(record.shortcut or "", wordings[0], language)
            record = replace(record, shortcut=None)
        elif record.id and self._is_whole(record, held[0]):
            template_id = self._replace(record.id, wordings, language)
        else:
            template_id = self._extend(record, wordings, next(filter(None, held), None), language)
        if record.id:
            self._ids[record.id] = template_id
        self._configure(template_id, record)
        old, new = self._library.get(template_id), editor[template_id]
        if new.is_in_use and (old is None or old.wording != new.wording):
            editor.warnings += meaning.content_warnings(self._library, new)
        self._index_wordings(new)
        if new.shortcut or new.is_macro:
            self._by_name[_name_key(new)] = template_id
        self.locations[template_id] = record.location
        self._warnings += [f"{record.location}: {w}" for w in editor.warnings[warnings_before:]]

    def finish(self) -> LibraryEdit:
        editor, file = self._editor, self._file
        self._give_up_moved_wordings()
        for template_id in self.locations:
            if target := editor[template_id].merged_into:
                editor.put(replace(editor[template_id], merged_into=self._ids.get(target, target)))
        try:
            if file.anatomy_order:
                rest = (anatomy for anatomy in ANATOMY_ORDER if anatomy not in file.anatomy_order)
                editor.order_anatomy([*file.anatomy_order, *rest])
            edit = editor.finish(mark("Imported {}"), file.path.name)
        except HrgrError as error:
            location = (
                self.locations[error.template_id]
                if isinstance(error, ClashError)
                else tr("the order")
            )
            raise file.error(location, error) from error
        library, result = self._library, edit.patch.applied_to(self._library)
        for template_id, location in self.locations.items():
            old, merged_into = library.get(template_id), result.merge_target(template_id)
            if merged_into is None:
                raise file.error(location, tr("It is merged into a template that does not exist."))
            if (
                old
                and merged_into.id != template_id
                and old.merged_into != editor[template_id].merged_into
            ):
                warnings = meaning.merge_warnings(library, old, merged_into)
                self._warnings += [f"{location}: {warning}" for warning in warnings]
        of_whole_file = [warning for warning in edit.warnings if warning not in editor.warnings]
        return replace(edit, warnings=(*self._warnings, *of_whole_file))

    def _is_whole(self, record: GroupRecord, holder: str | None) -> bool:
        """Return whether the record stands for itself, and is not here under another id."""
        is_known = record.id is not None and self._library.get(record.id) is not None
        is_macro = Template(record.id or "", record.wordings[0]).is_macro
        return (
            is_known
            or is_macro
            or holder is None
            or holder in self._named
            or bool(record.merged_into)
        )

    def _add_macro(self, name: str, wording: str, language: str) -> str:
        """Add a macro, or update the library's macro of that name, and return its id.

        A department's export holds many readers' macros, so a name that is taken gets a number.
        """
        editor, name = self._editor, clean_shortcut(name)
        for number in count(1):
            free = name if number == 1 else f"{name} {number}"
            holder = self._by_name.get((language, free.casefold() or wording))
            if holder is None or (
                editor[holder].is_macro
                and (holder not in self.locations or editor[holder].wording == wording)
            ):
                break
        if free != name:
            warning = tr("The name {} is taken, so this macro is named {}.")
            editor.warnings.append(warning.format(quoted(name), quoted(free)))
        template_id = holder or editor.create(wording, language=language, is_macro=True)
        editor.put(replace(editor[template_id], wording=wording, shortcut=free))
        return template_id

    def _replace(self, template_id: str, wordings: list[str], language: str) -> str:
        editor, library = self._editor, self._library
        if old := library.get(template_id):
            editor.warnings += meaning.rewording_warnings(library, old, wordings[0])
        base = old or editor.new_template(template_id, wordings[0], language)
        new = replace(base, wording=wordings[0], variants=tuple(wordings[1:]), language=language)
        for variant in new.variants:
            if variant not in base.wordings:
                editor.warnings += meaning.variant_warnings(library, new, variant)
        editor.put(new)
        return template_id

    def _extend(
        self, record: GroupRecord, wordings: list[str], holder: str | None, language: str
    ) -> str:
        editor = self._editor
        template_id = holder or editor.create(wordings[0], language=language)
        if record.is_grouped:
            # People also use `group` for a category, and a script reads no warnings.
            if meaning.would_misstate(self._library, editor[template_id], wordings[0]):
                raise HrgrError(
                    tr(
                        "{} would take the place of {} in drafts, but means something else; give "
                        "them different groups."
                    ).format(quoted(wordings[0]), quoted(editor[template_id].wording))
                )
            editor.reword(template_id, wordings[0])
        editor.add_wordings(template_id, wordings)
        if editor[template_id].retired and record.retired is None:
            editor.warnings.append(
                tr("The template {} is retired, and stays so.").format(quoted(wordings[0]))
            )
        return template_id

    def _configure(self, template_id: str, record: GroupRecord) -> None:
        editor = self._editor
        if record.shortcut is not None:
            earlier = editor[template_id].shortcut if template_id in self.locations else ""
            if earlier and earlier.casefold() != record.shortcut.casefold():
                raise HrgrError(
                    tr("{} gives this group another shortcut.").format(self.locations[template_id])
                )
            editor.set_shortcut(template_id, record.shortcut)
        if record.anatomy:
            self._set_anatomy(template_id, record.anatomy)
        if not all(
            0 <= n <= _LARGEST_NUMBER for n in (record.frequency or 0, record.default_rank or 0)
        ):
            raise HrgrError(tr("A frequency or a rank is out of range."))
        if record.manual is not None:
            editor.set_manual(template_id, record.manual)
        template = editor[template_id]
        for name in ("frequency", "retired"):
            if (value := getattr(record, name)) is not None:
                template = replace(template, **{name: value})
        if record.has_rank or record.default_rank is not None:
            template = replace(template, default_rank=record.default_rank)
        if record.merged_into is not None:
            template = replace(template, merged_into=record.merged_into or None)
        editor.put(template)

    def _set_anatomy(self, template_id: str, given: str) -> None:
        stem = normalise_label(given).removesuffix("s")
        if anatomy := next((a for a in ANATOMY_ORDER if a.removesuffix("s") == stem), None):
            self._editor.set_anatomy(template_id, anatomy)
        else:
            filed = self._editor[template_id].anatomy
            self._editor.warnings.append(
                tr("There is no anatomy {!r}; it goes under {}.").format(given, filed)
            )

    def _index_wordings(self, template: Template) -> None:
        for wording in () if template.merged_into or template.is_macro else template.wordings:
            self._holders[template.language, wording_key(wording)] = template.id

    def _give_up_moved_wordings(self) -> None:
        """Remove each wording that the file puts in one template from the one that had it."""
        for template in self._library:
            if template.id not in self.locations and not (
                template.merged_into or template.is_macro
            ):
                own = (
                    variant
                    for variant in template.variants
                    if self._holders[template.language, wording_key(variant)] not in self.locations
                )
                self._editor.put(replace(template, variants=tuple(own)))


def _is_macro(record: GroupRecord, wording: str) -> bool:
    """Return whether a record is a macro from elsewhere, and not an exported or grouped row."""
    is_like_one = record.is_macro or "\n" in wording or " " in (record.shortcut or "").strip()
    return is_like_one and not (record.id or record.is_grouped)


def _name_key(template: Template) -> tuple[str, str]:
    """Return what a macro is known by in its language: its name, or else its text."""
    return template.language, template.shortcut.casefold() or template.wording


_LANGUAGE_NAMES = {"english": "en", "chinese": "zh", "中文": "zh", "英文": "en"}
_LANGUAGE_TAG = re.compile(r"([a-z]{2})(?:[-_][a-z]{2,4})*")


def _with_language(record: GroupRecord, file: LibraryFile, library: TemplateLibrary) -> GroupRecord:
    """Return the record with its language's code, and with its ids as the library has them."""
    known, usual = library.get(record.id or ""), library.language.code
    given = normalise_label(record.language or (known.language if known else "")) or usual
    tag = _LANGUAGE_TAG.fullmatch(_LANGUAGE_NAMES.get(given, given))
    if tag is None:
        cause = tr("The language {!r} is no code such as en or zh.").format(record.language)
        raise file.error(record.location, cause)
    language = wording_language(record.wordings[0], tag[1])
    return replace(
        record,
        language=language,
        id=record.id and id_in_library(usual, record.id, language),
        merged_into=record.merged_into and id_in_library(usual, record.merged_into, language),
    )
