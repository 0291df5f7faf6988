"""A change to a library as data, so that it can be previewed, stored, described and reversed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from hrgr_core.errors import HrgrError
from hrgr_core.names import anatomy_label, join_list
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.templates.wordings import abridged, quoted, wording_key
from hrgr_core.translation import Message, mark, tr

_MACRO_TITLE_LENGTH = 60
_SETTING_LINES = {
    "shortcut": mark("shortcut: {}"),
    "language": mark("language: {}"),
    "frequency": mark("frequency: {}"),
    "default_rank": mark("default rank: {}"),
}


@dataclass(frozen=True)
class Patch:
    """The new values of whatever changes in a library. The history stores it by its field names."""

    templates: dict[str, Template | None] = field(default_factory=dict)
    """The new templates by id. None takes a template out, as undoing its creation does."""
    anatomy_order: tuple[str, ...] | None = None
    """The new order of anatomy. None leaves the order alone, and an empty one clears it."""
    rejected: dict[str, bool] = field(default_factory=dict)
    """Whether each suggestion is now rejected, by its key."""

    @property
    def changes_library(self) -> bool:
        return bool(self.templates) or self.anatomy_order is not None

    def applied_to(self, library: TemplateLibrary) -> TemplateLibrary:
        """Return the library with this change made."""
        templates = {template.id: template for template in library} | self.templates
        order = library.anatomy_order if self.anatomy_order is None else self.anatomy_order
        return TemplateLibrary(filter(None, templates.values()), library.language, order or None)

    def reverse(self, library: TemplateLibrary) -> "Patch":
        """Return the patch that leads back to `library` once this one has been applied to it."""
        return Patch(
            {template_id: library.get(template_id) for template_id in self.templates},
            None if self.anatomy_order is None else library.anatomy_order or (),
            {key: not is_rejected for key, is_rejected in self.rejected.items()},
        )


@dataclass(frozen=True)
class LibraryEdit:
    """A change that a user asked for, which has yet to be stored."""

    summary: Message
    """The line that the history shows for it."""
    patch: Patch
    warnings: tuple[str, ...] = ()
    """What the user should read before it is made."""


class ClashError(HrgrError):
    """A change would give one wording or shortcut to two templates."""

    def __init__(self, message: str, template_id: str) -> None:
        super().__init__(message)
        self.template_id = template_id


def check_no_clash(patch: Patch, library: TemplateLibrary) -> None:
    """Raise `ClashError` if the patch gives one wording or shortcut to two templates."""
    after = patch.applied_to(library)
    for claims, message in (
        (_wordings, tr("The wording {} is already in the template {}")),
        (_shortcuts, tr("The shortcut {} already stands for {}")),
    ):
        if clash := _new_clash(claims, patch, library, after):
            claim, claimant, holder = clash
            if holder.retired:  # It has given up its shortcut, but not its wordings.
                message = tr(
                    "The wording {} is already in the template {}, which is retired; restore that."
                )
            raise ClashError(message.format(quoted(claim), quoted(holder.wording)), claimant)


def describe_patch(before: Patch, after: Patch) -> list[str]:
    """Describe a patch in lines of text, for the preview of an import and for the history.

    Each template has a line, with what happens to it in indented lines below.
    """
    lines: list[str] = []
    for template_id, new in after.templates.items():
        old = before.templates[template_id]
        if new:
            title = (old or new).wording
            if new.is_macro:
                title = new.shortcut or abridged(title, _MACRO_TITLE_LENGTH)
            lines.append((tr("Changed: {}") if old else tr("New: {}")).format(title))
            lines += [
                f"    {line}"
                for line in (
                    _describe_macro(old, new)
                    if new.is_macro
                    else _describe_template(old or Template("", new.wording, ""), new)
                )
            ]
        elif old:
            lines.append(tr("Removed: {}").format(abridged(old.wording)))
    if after.anatomy_order is not None:
        order = join_list(map(_anatomy, after.anatomy_order)) or tr("left to the model")
        lines.append(tr("Order of anatomy: {}").format(order))
    return lines


def _new_clash(
    claims: Callable[[Template], dict[str, str]],
    patch: Patch,
    before: TemplateLibrary,
    after: TemplateLibrary,
) -> tuple[str, str, Template] | None:
    """Return the first clash that the patch adds: the text, its claimant's id, and its holder."""
    holders: dict[tuple[str, str], Template] = {}
    new: list[tuple[str, str, Template]] = []
    for template in after:
        old = before.get(template.id) if template.id in patch.templates else template
        held = claims(old) if old else {}
        holders |= {(template.language, key): template for key in claims(template) if key in held}
        if old is not template:
            new += [
                (key, text, template) for key, text in claims(template).items() if key not in held
            ]
    for key, text, template in new:
        holder = holders.setdefault((template.language, key), template)
        if holder is not template:
            return text, template.id, holder
    return None


def _wordings(template: Template) -> dict[str, str]:
    if template.merged_into or template.is_macro:
        return {}
    return {wording_key(w): w for w in template.wordings}


def _shortcuts(template: Template) -> dict[str, str]:
    answers = template.shortcut and template.is_in_use
    return {template.shortcut.casefold(): template.shortcut} if answers else {}


def _describe_macro(old: Template | None, new: Template) -> Iterator[str]:
    """Yield a new macro's lines, or the lines and settings that have changed."""
    if old is None:
        yield from new.wording.split("\n")
        return
    before, after = old.wording.split("\n"), new.wording.split("\n")
    yield from (f"− {line}" for line in before if line not in after)
    yield from (f"+ {line}" for line in after if line not in before)
    yield from _describe_template(replace(old, wording=new.wording), new)


def _describe_template(old: Template, new: Template) -> Iterator[str]:
    if old.wording != new.wording:
        yield tr("wording for drafts: {}").format(new.wording)
    yield from (f"+ {wording}" for wording in new.variants if wording not in old.wordings)
    yield from (f"− {wording}" for wording in old.wordings if wording not in new.wordings)
    if old.anatomy != new.anatomy:
        yield tr("anatomy: {}").format(_anatomy(new.anatomy))
    for name, line in _SETTING_LINES.items():
        if (value := getattr(new, name)) != getattr(old, name):
            yield tr(line).format(tr("none") if value in ("", None) else value)
    if old.manual != new.manual:
        yield tr("kept out of drafts") if new.manual else tr("open to drafts")
    if old.retired != new.retired:
        yield tr("retired") if new.retired else tr("restored")
    if old.merged_into != new.merged_into:
        yield (
            tr("merged into another template")
            if new.merged_into
            else tr("a template of its own again")
        )


def _anatomy(anatomy: str) -> str:
    return anatomy_label(anatomy).lower()
