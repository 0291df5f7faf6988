"""A patch in words, for the preview of an import and for the history."""

from collections.abc import Iterator

from hrgr_core.names import anatomy_label, listed
from hrgr_core.templates.library import Template
from hrgr_core.templates.patch import Patch
from hrgr_core.translation import mark, tr

_SETTINGS = {
    "shortcut": mark("shortcut: {}"),
    "language": mark("language: {}"),
    "frequency": mark("frequency: {}"),
    "default_rank": mark("default rank: {}"),
}


def describe(before: Patch, after: Patch) -> list[str]:
    """A line for each group, with what happens to it in indented lines below."""
    lines: list[str] = []
    for template_id, new in after.templates.items():
        old = before.templates[template_id]
        if new:
            lines.append((tr("Changed: {}") if old else tr("New: {}")).format((old or new).wording))
            lines += [f"    {line}" for line in _changes(old or Template("", new.wording, ""), new)]
        elif old:
            lines.append(tr("Removed: {}").format(old.wording))
    if after.anatomy_order is not None:
        order = listed(map(_anatomy, after.anatomy_order)) or tr("left to the model")
        lines.append(tr("Order of anatomy: {}").format(order))
    return lines


def _changes(old: Template, new: Template) -> Iterator[str]:
    if old.wording != new.wording:
        yield tr("leading wording: {}").format(new.wording)
    yield from (f"+ {wording}" for wording in new.variants if wording not in old.wordings)
    yield from (f"− {wording}" for wording in old.wordings if wording not in new.wordings)
    if old.anatomy != new.anatomy:
        yield tr("anatomy: {}").format(_anatomy(new.anatomy))
    for name, line in _SETTINGS.items():
        if (value := getattr(new, name)) != getattr(old, name):
            yield tr(line).format(tr("none") if value in ("", None) else value)
    if old.manual != new.manual:
        yield tr("kept out of drafts") if new.manual else tr("open to drafts")
    if old.retired != new.retired:
        yield tr("retired") if new.retired else tr("restored")
    if old.merged_into != new.merged_into:
        yield tr("merged into another group") if new.merged_into else tr("a group of its own again")


def _anatomy(anatomy: str) -> str:
    return anatomy_label(anatomy).lower()
