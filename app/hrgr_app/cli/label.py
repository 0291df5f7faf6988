"""`hrgr label`: the findings that a text states, suspects or denies."""

import json
import sys
from typing import Annotated

import typer

from hrgr_app.cli.options import JsonOption, WorkspaceOption
from hrgr_app.cli.printing import tell
from hrgr_core.errors import HrgrError
from hrgr_core.text.limits import MAX_REPORT_CHARACTERS

_MOST_BYTES = 4 * (MAX_REPORT_CHARACTERS + 2)  # In any encoding, enough to be over the limit.


def label(
    text: Annotated[str, typer.Argument(help="A report's text, or - for standard input.")],
    as_json: JsonOption = False,
    workspace: WorkspaceOption = None,
    code: Annotated[
        str | None,
        typer.Option(
            "--language",
            metavar="en|zh",
            show_default="that of the text",
            help="The language of the text and its headings.",
        ),
    ] = None,
) -> None:
    """Split a text into sentences, and say which findings are present, absent or uncertain."""
    from hrgr_core.text import labeller
    from hrgr_core.text.headings import split_report
    from hrgr_core.text.languages import language, language_of, sentences_by_language
    from hrgr_core.text_files import decode_text

    if text == "-":
        text = decode_text(sys.stdin.buffer.read(_MOST_BYTES))
    if len(text) > MAX_REPORT_CHARACTERS:
        raise HrgrError(
            f"The text is longer than the limit of {MAX_REPORT_CHARACTERS:,} characters; "
            "label one report at a time."
        )
    chosen = language(code) if code else language_of(text)
    report = split_report(text, chosen)
    for heading in report.unknown_headings:
        tell(f"The text under “{heading}” is neither findings nor impression.")
    sentences = [
        section[start:end]
        for section in (report.sections.get(name, "") for name in ("findings", "impression"))
        for start, end, _ in sentences_by_language(section, chosen)
    ]
    findings = labeller.label_sentences(sentences, chosen)
    if as_json:
        result = {"sentences": sentences, "findings": findings}
        print(json.dumps(result, ensure_ascii=False))
        return
    for finding, status in findings.items():
        print(f"{finding:22}{status}")
