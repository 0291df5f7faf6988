"""Making and reversing changes to the library, while other windows may be doing the same."""

from collections.abc import Set

from hrgr_app.services.templates.loading import (
    Curation,
    as_stored,
    from_stored,
    open_library,
    read_for_writing,
)
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.templates.describing import describe
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.templates.patch import Edit, Patch, check_fits
from hrgr_core.templates.wordings import quoted
from hrgr_core.translation import tr
from hrgr_db import template_history, templates


class StaleTemplateError(HrgrError):
    """What a change is about is no longer as its author saw it."""


def make_change(workspace: Workspace, seen: TemplateLibrary, edit: Edit, author: str) -> Curation:
    """All or nothing. `seen` is the library that the edit was made on."""
    after, before = edit.patch, edit.patch.reverse(seen)
    if after != Patch():
        with workspace.db.write() as tx:
            now = read_for_writing(tx, workspace, seen.language)
            if changed := _first_difference(before, now):
                message = tr(
                    "{} has just been changed elsewhere, so your change was not made; "
                    "look at it and try again."
                )
                raise StaleTemplateError(message.format(changed))
            check_fits(after, now.library)
            before, after = as_stored(before, seen), as_stored(after, seen)
            templates.apply(tx, after)
            template_history.record(tx, edit.summary, author, before, after, follows=now.revision)
    return open_library(workspace)


def reverse_change(workspace: Workspace, change_id: int, author: str) -> Curation:
    """Undoes any change that no later one builds on. Reversing an undo is a redo."""
    with workspace.db.write() as tx:
        now = read_for_writing(tx, workspace)
        change = next(change for change in now.history if change.id == change_id)
        if change.is_reversed:
            raise StaleTemplateError(tr("That change has been reversed already."))
        before, after = template_history.patches(tx, change_id)
        undoing, done = from_stored(before, now.library), from_stored(after, now.library)
        if changed := _first_difference(done, now) or _orphan(undoing, now.library, now.curated):
            message = tr("{} has been changed since; undo that change first.")
            raise StaleTemplateError(message.format(changed))
        check_fits(undoing, now.library)
        templates.apply(tx, before)
        template_history.record(
            tx, change.summary, author, after, before, follows=now.revision, reverses=change
        )
    return open_library(workspace)


def describe_change(workspace: Workspace, change_id: int) -> list[str]:
    with workspace.db.read() as tx:
        return describe(*template_history.patches(tx, change_id))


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
    lost = (t for t in merged if not after.heir(t.id) and library.heir(t.id))
    return next((tr("The group {}").format(quoted(t.wording)) for t in lost), "")
