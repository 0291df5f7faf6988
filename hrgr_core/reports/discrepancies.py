"""What an attending has changed in a resident's report, word by word."""

from collections.abc import Iterator

from hrgr_core.reports.provenance import DiffKind, word_diff
from hrgr_core.reports.report import Report

Run = tuple[DiffKind, str]
_CONTEXT = 30
"""How many unchanged characters stay on each side of a change, at most."""


def changed_sections(before: Report, after: Report, *, whole: bool = False) -> dict[str, list[Run]]:
    """Return the runs of words of each section that differs, with long unchanged ones cut short.

    With `whole`, it returns every section that has text, uncut.
    """
    found = {}
    for section, old in before.sections.items():
        new = after.sections[section]
        runs = word_diff(old, new) if whole or old != new else []
        if whole and runs:
            found[section] = runs
        elif any(kind is not DiffKind.SAME for kind, _ in runs):
            found[section] = list(_shortened(runs))
    return found


def _shortened(runs: list[Run]) -> Iterator[Run]:
    for place, (kind, text) in enumerate(runs):
        text = text.replace("\n", " ")
        head = _leading(text) if place else ""
        tail = _leading(text[::-1])[::-1] if place < len(runs) - 1 else ""
        is_long = kind is DiffKind.SAME and len(head) + len(tail) < len(text)
        yield kind, f"{head} … {tail}" if is_long else text


def _leading(text: str) -> str:
    """Return the start of a text, in whole words if it has spaces."""
    start = text[:_CONTEXT]
    return text if start == text else start.rpartition(" ")[0] or start
