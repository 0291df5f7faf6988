"""A change to a library as data, so that it can be previewed, stored and reversed."""

from collections.abc import Callable
from dataclasses import dataclass, field

from hrgr_core.errors import HrgrError
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.templates.wordings import quoted, wording_key
from hrgr_core.translation import tr


@dataclass(frozen=True)
class Patch:
    """The new values of whatever changes."""

    templates: dict[str, Template | None] = field(default_factory=dict)
    """By id. None takes a template out, as undoing its creation does."""
    anatomy_order: tuple[str, ...] | None = None
    """None leaves the order alone, and an empty one clears it."""
    rejected: dict[str, bool] = field(default_factory=dict)
    """By the key of a suggestion."""

    @property
    def changes_library(self) -> bool:
        return bool(self.templates) or self.anatomy_order is not None

    def applied_to(self, library: TemplateLibrary) -> TemplateLibrary:
        templates = {template.id: template for template in library} | self.templates
        order = library.anatomy_order if self.anatomy_order is None else self.anatomy_order
        return TemplateLibrary(filter(None, templates.values()), library.language, order or None)

    def reverse(self, library: TemplateLibrary) -> "Patch":
        """What would lead back to `library` once this patch has been applied to it."""
        return Patch(
            {template_id: library.get(template_id) for template_id in self.templates},
            None if self.anatomy_order is None else library.anatomy_order or (),
            {key: not is_rejected for key, is_rejected in self.rejected.items()},
        )


@dataclass(frozen=True)
class Edit:
    summary: str
    """For the history."""
    patch: Patch
    warnings: tuple[str, ...] = ()
    """What the author should read before it is made."""


class ClashError(HrgrError):
    def __init__(self, message: str, template_id: str) -> None:
        super().__init__(message)
        self.template_id = template_id


def check_fits(patch: Patch, library: TemplateLibrary) -> None:
    """No wording may come to be in two groups, nor a shortcut to stand for two."""
    after = patch.applied_to(library)
    for claims, message in (
        (_wordings, tr("The wording {} is already in the group {}")),
        (_shortcuts, tr("The shortcut {} already stands for {}")),
    ):
        if clash := _new_clash(claims, patch, library, after):
            claim, claimant, holder = clash
            if holder.retired:  # It has given up its shortcut, but not its wordings.
                message = tr(
                    "The wording {} is already in the group {}, which is retired; restore that."
                )
            raise ClashError(message.format(quoted(claim), quoted(holder.wording)), claimant)


def _new_clash(
    claims: Callable[[Template], dict[str, str]],
    patch: Patch,
    before: TemplateLibrary,
    after: TemplateLibrary,
) -> tuple[str, str, Template] | None:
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
    return {} if template.merged_into else {wording_key(w): w for w in template.wordings}


def _shortcuts(template: Template) -> dict[str, str]:
    answers = template.shortcut and template.is_in_use
    return {template.shortcut.casefold(): template.shortcut} if answers else {}
