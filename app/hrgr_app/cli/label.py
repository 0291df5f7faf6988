"""`hrgr label`: the findings that a text states, suspects or denies."""

import json
import sys
from typing import Annotated

import typer

from hrgr_app.cli.options import JsonOption, WorkspaceOption
from hrgr_app.cli.printing import tell
from hrgr_core.errors import HrgrError
from hrgr_core.nlp.sections import MAX_REPORT_CHARACTERS

_MOST_BYTES = 4 * (MAX_REPORT_CHARACTERS + 2)  # In any encoding, enough to be over the limit.

LanguageOption = Annotated[
    str | None,
    typer.Option(
        "--language",
        metavar="en|zh",
        show_default="that of the text",
        help="The language of the text and its headings.",
    ),
]


def label(
    text: Annotated[str, typer.Argument(help="A report's text, or - for standard input.")],
    as_json: JsonOption = False,
    workspace: WorkspaceOption = None,
    code: LanguageOption = None,
) -> None:
    """Split a text into sentences, and say which findings are present, absent or uncertain."""
    from hrgr_core.nlp import labeller
    from hrgr_core.nlp.languages import language, language_of, sentences_by_language
    from hrgr_core.nlp.sections import split_report

    if text == "-":
        text = standard_input()
    check_length(text, "The text")
    chosen = language(code) if code else language_of(text)
    report = split_report(text, chosen)
    for heading in report.unknown_headings:
        tell(f"The text under “{heading}” is neither findings nor impression.")
    sections = [report.sections.get(name, "") for name in ("findings", "impression")]
    findings = labeller.label_sections(sections, chosen)
    if as_json:
        sentences = [
            section[start:end]
            for section in sections
            for start, end, _ in sentences_by_language(section, chosen)
        ]
        print(json.dumps({"sentences": sentences, "findings": findings}, ensure_ascii=False))
        return
    for finding, status in findings.items():
        print(f"{finding:22}{status}")


def standard_input() -> str:
    """Read a report from the pipe, or enough of it to be over the limit."""
    from hrgr_core.text_files import decode_text

    return decode_text(sys.stdin.buffer.read(_MOST_BYTES))


def check_length(text: str, source: str) -> None:
    if len(text) > MAX_REPORT_CHARACTERS:
        raise HrgrError(
            f"{source} is longer than the limit of {MAX_REPORT_CHARACTERS:,} characters; "
            "give one report at a time."
        )
