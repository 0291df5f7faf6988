"""Layouts as files: IHE MRRT templates, or headed plain text.

In headed plain text, each line is a heading and its default text.

    # Procedures: portable, bedside
    LUNGS: The lungs are clear.
    CHEST WALL {bones, abdomen}: No acute abnormality.

The braces give a heading's anatomy, where its title does not.
"""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from hrgr_core.errors import FileError, unwritable
from hrgr_core.io.atomic import atomic_write
from hrgr_core.io.text_files import read_text_file
from hrgr_core.nlp import languages
from hrgr_core.nlp.headings import TITLE
from hrgr_core.nlp.language import Language
from hrgr_core.reports.layouts import (
    GENERAL,
    Heading,
    Layout,
    LayoutError,
    anatomy_named,
    split_list,
)
from hrgr_core.reports.mrrt import parse_mrrt
from hrgr_core.reports.mrrt_export import mrrt_text
from hrgr_core.translation import tr

_MAX_BYTES = 2**20
_MRRT_SUFFIXES = (".html", ".htm", ".xhtml", ".xml")
_PROCEDURES = re.compile(r"#\s*procedures?\s*[:：](.*)", re.IGNORECASE)
_HEADING = re.compile(
    r"(?:[-•*#]+|\(?\d{1,2}[.)、]|[一二三四五六七八九十]、)?\s*[*【]*"
    rf"(?P<title>{TITLE})(?:\{{(?P<anatomy>[^{{}}]*)\}})?[*\s]*(?P<colon>[:：]|】[:：]?)?\**"
    r"(?(colon)(?P<text>.*))"
)
# Dictation systems put default text in brackets. Choices and empty brackets are fields.
_BRACKETED_SENTENCE = re.compile(r"\[([^\[\]|/#]*\w[.。])\]")


@dataclass(frozen=True)
class LoadedLayout:
    """A layout from a file, with a note on each part of the file that is not in it."""

    layout: Layout
    notes: tuple[str, ...] = ()


def load_layout_file(path: Path, name: str | None = None) -> LoadedLayout:
    """Load a layout, which is named after its title or its file unless `name` is given."""
    text = read_text_file(path, most_bytes=_MAX_BYTES)
    try:
        if path.suffix.lower() in _MRRT_SUFFIXES or text.lstrip().startswith("<"):
            layout, notes = parse_mrrt(path, text)
            named = layout if name is None else replace(layout, name=" ".join(name.split()))
            loaded = LoadedLayout(named, tuple(notes))
        else:
            loaded = parse_layout(text, path.stem if name is None else name)
        loaded.layout.validate()
    except LayoutError as error:
        raise FileError(path, str(error)) from error
    return loaded


def write_layout_file(layout: Layout, path: Path) -> None:
    """Write a layout so that `load_layout_file` gives it back: as MRRT, if the suffix is HTML's."""
    is_mrrt = path.suffix.lower() in _MRRT_SUFFIXES
    text = mrrt_text(layout, datetime.now().astimezone().date()) if is_mrrt else layout_text(layout)
    try:
        atomic_write(path, text.encode())
    except OSError as error:
        raise unwritable(path, error) from error


def parse_layout(text: str, name: str) -> LoadedLayout:
    """Return the layout of a headed text, which may be a whole report with other sections."""
    language = languages.language_of(_PROCEDURES.sub("", text))
    procedures: tuple[str, ...] = ()
    headings: list[Heading] = []
    opening: list[str] = []
    left_out: list[str] = []
    lines = [(line, _match(line, language)) for line in map(str.strip, text.splitlines()) if line]
    has_findings = any(match and _section(match, language) == "findings" for _, match in lines)
    is_inside = not has_findings
    for line, match in lines:
        if listed := _PROCEDURES.fullmatch(line):
            procedures += split_list(listed[1])
            continue
        section = _section(match, language) if match else None
        if match and section == "findings" and not (is_inside and headings):
            is_inside, line = True, (match["text"] or "").strip()
            match = _match(line, language)
        elif section not in (None, "findings"):
            is_inside = False
        elif match and not has_findings and not headings:
            is_inside = True
        if not is_inside:
            left_out.append(line)
        elif match:
            headings.append(_heading(match))
        elif headings:
            default = _default(f"{headings[-1].default} {line}")
            headings[-1] = replace(headings[-1], default=default)
        elif line:
            opening.append(line)
    if headings:
        left_out += opening
    elif not has_findings:
        raise LayoutError(tr("It has no headings. Begin each line with one, as in “LUNGS:”."))
    elif opening:
        headings = [Heading("", (GENERAL,), _default(" ".join(opening)))]
    layout = Layout(" ".join(name.split()), tuple(headings), language.code, procedures)
    note = tr("Left out, since it is under no heading of the findings: {}")
    return LoadedLayout(layout, tuple(map(note.format, left_out)))


def layout_text(layout: Layout) -> str:
    """Return a layout as headed plain text."""
    is_chinese = layout.language == "zh"
    lines = [f"# Procedures: {', '.join(layout.procedures)}"] if layout.procedures else []
    if not layout.is_headed:
        lines.append("检查所见：" if is_chinese else "FINDINGS:")
    for heading in layout.headings:
        label = heading.title
        if label and heading.anatomy != anatomy_named(label):
            label += f" {{{', '.join(heading.anatomy)}}}"
        colon = ("：" if is_chinese else ": ") if label else ""
        lines.append(f"{label}{colon}{heading.default}".rstrip())
    return "\n".join(lines) + "\n"


def _match(line: str, language: Language) -> re.Match[str] | None:
    """Match a heading's line. Without a colon it must be a section, or anatomy in capitals."""
    match = _HEADING.fullmatch(line)
    if match is None or match["colon"] or _section(match, language):
        return match
    return match if line.isupper() and anatomy_named(line) != (GENERAL,) else None


def _section(match: re.Match[str], language: Language) -> str | None:
    """Return the section of a report that a heading begins, if it begins one."""
    if match["anatomy"] is not None:
        return None
    return language.phrasebook.headings.get(" ".join(match["title"].lower().split()))


def _heading(match: re.Match[str]) -> Heading:
    heading = Heading.titled(match["title"], _default(match["text"] or ""))
    if match["anatomy"] is None:
        return heading
    return replace(heading, anatomy=split_list(match["anatomy"].lower()))


def _default(text: str) -> str:
    return _BRACKETED_SENTENCE.sub(r"\1", " ".join(text.split()))
