"""A patch in words, for the preview of an import and for the history."""

from collections.abc import Iterator

from hrgr_core.templates.library import Template
from hrgr_core.templates.patch import Patch


def describe(before: Patch, after: Patch) -> list[str]:
    """A line for each group, with what happens to it in indented lines below."""
    lines: list[str] = []
    for template_id, new in after.templates.items():
        old = before.templates[template_id]
        if new:
            lines.append(f"{'Changed' if old else 'New'}: {(old or new).wording}")
            lines += [f"    {line}" for line in _changes(old or Template("", new.wording, ""), new)]
        elif old:
            lines.append(f"Removed: {old.wording}")
    if after.anatomy_order is not None:
        lines.append(f"Order of anatomy: {', '.join(after.anatomy_order) or 'left to the model'}")
    return lines


def _changes(old: Template, new: Template) -> Iterator[str]:
    if old.wording != new.wording:
        yield f"leading wording: {new.wording}"
    yield from (f"+ {wording}" for wording in new.variants if wording not in old.wordings)
    yield from (f"− {wording}" for wording in old.wordings if wording not in new.wordings)
    for name in ("anatomy", "shortcut", "language", "frequency", "default_rank"):
        if (value := getattr(new, name)) != getattr(old, name):
            yield f"{name.replace('_', ' ')}: {'none' if value in ('', None) else value}"
    if old.manual != new.manual:
        yield "kept out of drafts" if new.manual else "open to drafts"
    if old.retired != new.retired:
        yield "retired" if new.retired else "restored"
    if old.merged_into != new.merged_into:
        yield "merged into another group" if new.merged_into else "a group of its own again"
