"""`hrgr proofread`: the checks before signing, on a report's text."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hrgr_app.cli.label import LanguageOption, check_length, standard_input
from hrgr_app.cli.options import JsonOption, WorkspaceOption
from hrgr_app.cli.printing import printable
from hrgr_core.errors import HrgrError

_MOST_BYTES = 2**20
_SHORT_KINDS = {"unfilled_field": "field", "critical_not_communicated": "critical"}


class Sex(StrEnum):
    FEMALE = "F"
    MALE = "M"


def proofread(
    file: Annotated[Path, typer.Argument(help="A report's text file, or - for standard input.")],
    as_json: JsonOption = False,
    workspace: WorkspaceOption = None,
    code: LanguageOption = None,
    sex: Annotated[
        Sex | None, typer.Option(help="The patient's, to check the wording against.")
    ] = None,
) -> None:
    """Run the checks before signing on a report, and suggest its impression."""
    from hrgr_core.nlp.languages import language, language_of
    from hrgr_core.reports import checks
    from hrgr_core.text_files import read_text_file

    is_piped = str(file) == "-"
    source = "Standard input" if is_piped else str(file)
    text = standard_input() if is_piped else read_text_file(file, most_bytes=_MOST_BYTES)
    check_length(text, source)
    if not text.strip():
        raise HrgrError(f"{source} is empty, so there is no report to proofread.")
    chosen = language(code) if code else language_of(text)
    result = checks.proofread(text, chosen, sex=sex or "")
    problems = [
        {
            "kind": _SHORT_KINDS.get(problem.kind, problem.kind),
            "text": problem.message,
            "quote": quote,
            "finding": problem.finding,
        }
        for problem, quote in result.problems
    ]
    if as_json:
        print(
            json.dumps({"problems": problems, "impression": result.impression}, ensure_ascii=False)
        )
        return
    for each in problems:
        print(printable(f"{each['kind']}: {each['text']}"))
        print(printable(f"    {each['quote']}"))
    if not problems:
        print("No problems found.")
    if result.impression:
        print(printable(f"Suggested impression: {result.impression}"))
