"""`hrgr label`: the findings that a text states, suspects or denies."""

import codecs
import json
import sys
from typing import Annotated

import typer

from hrgr_app.cli.options import WorkspaceOption


def label(
    text: Annotated[str, typer.Argument(help="A report's text, or - for standard input.")],
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Split a text into sentences, and say which findings are present, absent or uncertain."""
    from hrgr_core.text import labeller
    from hrgr_core.text.headings import split_report
    from hrgr_core.text.languages import language

    if text == "-":
        text = _decoded(sys.stdin.buffer.read())
    english = language("en")
    report = split_report(text, english)
    for heading in report.unknown_headings:
        print(f"The text under “{heading}” is neither findings nor impression.", file=sys.stderr)
    sentences = [
        sentence
        for section in ("findings", "impression")
        for sentence in english.sentences(report.sections.get(section, ""))
    ]
    findings = labeller.label_sentences(sentences, english)
    if as_json:
        result = {"sentences": sentences, "findings": findings}
        print(json.dumps(result, ensure_ascii=False))
        return
    for finding, status in findings.items():
        print(f"{finding:22}{status}")


def _decoded(data: bytes) -> str:
    """Windows pipes a file as it was saved, which may be UTF-16 or its own code page."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")
