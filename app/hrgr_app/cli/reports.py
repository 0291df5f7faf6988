"""`hrgr draft`, `label`, `proofread` and `language`: the commands on the text of reports."""

import json
import sys
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hrgr_app.cli.options import (
    CacheOption,
    JsonOption,
    ModelOption,
    WorkspaceOption,
    parse_language,
)
from hrgr_app.cli.output import print_err, print_warnings, printable
from hrgr_app.cli.sign_in import identify, signed_in
from hrgr_app.services.draft_paths import find_studies
from hrgr_app.services.findings import use_findings_of
from hrgr_app.services.layouts import peek_at_layouts
from hrgr_app.services.models import checked_active_folder
from hrgr_app.services.own_wording import wording_of_signer
from hrgr_app.services.recommendations import peek_at_recommendations
from hrgr_app.services.settings import choose_report_language, report_language
from hrgr_app.services.templates import peek_at_library
from hrgr_app.services.workspace import Workspace, existing_workspace
from hrgr_core.drafts import Draft, DraftSentence, WarningKind
from hrgr_core.errors import HrgrError
from hrgr_core.imaging.sample import sample_study
from hrgr_core.io.text_files import decode_text, read_text_file
from hrgr_core.model.own_wording import OwnWording, reworded
from hrgr_core.nlp import labeller
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language, language_of, sentences_by_language
from hrgr_core.nlp.sections import MAX_REPORT_CHARACTERS, split_report
from hrgr_core.reports import checks
from hrgr_core.reports.arranging import DraftLines, draft_lines
from hrgr_core.reports.layouts import choose_layout
from hrgr_core.reports.placement import BLANK
from hrgr_core.reports.recommendations import recommendations_for

_REVIEW = "Drafts need a radiologist's review. This is not a certified medical device."
_REGION_KEYS = ("finding", "x", "y", "side", "zone")
_MAX_PIPED_BYTES = 4 * (MAX_REPORT_CHARACTERS + 2)  # In any encoding, enough to be over the limit.
_LanguageOption = Annotated[
    str | None,
    typer.Option(
        "--language",
        metavar="en|zh",
        show_default="that of the text",
        help="The language of the text and its headings.",
    ),
]
_MAX_FILE_BYTES = 2**20
_SHORT_KINDS = {
    "unfilled_field": "field",
    "critical_not_communicated": "critical",
    "empty_heading": "omission",
    "empty_impression": "omission",
}
_OF_THE_MODEL = "model"


class Sex(StrEnum):
    """The patient's sex, as DICOM codes it."""

    FEMALE = "F"
    MALE = "M"


def draft(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH...", help="Images, folders or a collection."),
    ] = None,
    split: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this split of a collection.")
    ] = None,
    model: ModelOption = None,
    language: Annotated[
        str | None,
        typer.Option(
            metavar="CODE", help="en or zh.", show_default="the workspace's, or else the model's"
        ),
    ] = None,
    finding: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Describe this in place of what the model finds. Repeatable; `none` for nothing.",
        ),
    ] = None,
    reader: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="In the wording of the reports that this reader signed."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a study.")] = False,
    cache: CacheOption = None,
    workspace: WorkspaceOption = None,
    sample: Annotated[bool, typer.Option("--sample", help="Draft the sample study.")] = False,
) -> None:
    """Draft the findings without importing. Pictures named together are one study."""
    named = [*([sample_study()] if sample else []), *(paths or [])]
    if not named:
        raise typer.BadParameter("name images, or give --sample", param_hint="PATH...")

    folder = model or checked_active_folder(workspace)
    library = peek_at_library(workspace, folder, parse_language(language)).for_reports
    layouts = peek_at_layouts(workspace)
    wording = OwnWording()
    if reader is not None:
        with signed_in(existing_workspace(workspace)) as opened:
            wording = wording_of_signer(opened, reader, library.language)
    found = find_studies(named, split)
    print_warnings(found.warnings)
    for error in found.left_out:
        print_err(f"Left out {error}")
    if not found.studies:
        raise typer.Exit(1)

    from hrgr_core.model.bundle import load_model
    from hrgr_core.model.drafter import Drafter

    drafter = Drafter(load_model(folder), cache)
    drafter.use_library(library)
    findings = {name.lower() for name in finding} - {"none"} if finding else None
    complete, printed = not found.left_out, set()
    for study in found.studies:
        result = reworded(drafter.draft(study.images, findings), wording)
        layout = choose_layout([layouts], study.procedure, drafter.language)
        lines = draft_lines(result, library, layout)
        if as_json:
            print(_draft_json(study.name, lines, result, drafter.language), flush=True)
        else:
            heading = f"{study.name}\n" if len(found.studies) > 1 else ""
            print(heading + _draft_text(lines, result, drafter.language), flush=True)
        for warning in result.warnings:
            unreadable = warning.kind == WarningKind.UNREADABLE_IMAGE
            complete &= not unreadable
            # What the model cannot assess is the same for every study.
            about = "" if warning.kind == WarningKind.NOT_ASSESSED else f"{study.name}: "
            line = f"Warning: {about}{warning.message}"
            if (unreadable or not as_json) and line not in printed:
                printed.add(line)
                print_err(line)
    print_err(_REVIEW)
    if not complete:
        raise typer.Exit(1)


def label(
    text: Annotated[str, typer.Argument(help="A report's text, or - for standard input.")],
    as_json: JsonOption = False,
    workspace: WorkspaceOption = None,
    code: _LanguageOption = None,
) -> None:
    """Split a text into sentences, and say which findings are present, absent or uncertain."""
    if text == "-":
        text = _read_standard_input()
    _check_length(text, "The text")
    use_findings_of(workspace)
    chosen = language(code) if code else language_of(text)
    report = split_report(text, chosen)
    for heading in report.unknown_headings:
        print_err(f"The text under “{heading}” is neither findings nor impression.")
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


def proofread(
    file: Annotated[Path, typer.Argument(help="A report's text file, or - for standard input.")],
    as_json: JsonOption = False,
    workspace: WorkspaceOption = None,
    code: _LanguageOption = None,
    sex: Annotated[
        Sex | None, typer.Option(help="The patient's, to check the wording against.")
    ] = None,
    prior: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The last report, whose devices and nodules to follow."),
    ] = None,
) -> None:
    """Run the checks before signing on a report, and suggest its impression."""
    is_piped = str(file) == "-"
    source = "Standard input" if is_piped else str(file)
    text = _read_standard_input() if is_piped else read_text_file(file, most_bytes=_MAX_FILE_BYTES)
    _check_length(text, source)
    if not text.strip():
        raise HrgrError(f"{source} is empty, so there is no report to proofread.")
    chosen = language(code) if code else language_of(text)
    last = read_text_file(prior, most_bytes=_MAX_FILE_BYTES) if prior else ""
    _check_length(last, str(prior))
    use_findings_of(workspace)
    result = checks.proofread(text, chosen, sex=sex or "", prior=last)
    known = peek_at_recommendations(workspace, chosen)
    offered = recommendations_for(result.written_findings, result.written_impression, known, chosen)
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
        fields = {"problems": problems, "impression": result.impression}
        if offered:
            fields["recommendations"] = [{"for": e.subject, "text": e.wording} for e in offered]
        print(json.dumps(fields, ensure_ascii=False))
        return
    for each in problems:
        print(printable(f"{each['kind']}: {each['text']}"))
        if each["quote"]:
            print(printable(f"    {each['quote']}"))
    if not problems:
        print("No problems found.")
    if lines := [printable(line) for line in result.impression.splitlines()]:
        print("Suggested impression:", *lines, sep="\n    " if lines[1:] else " ")
    for recommendation in offered:
        print(printable(f"You could add: {recommendation.wording}"))


def language_(
    code: Annotated[
        str | None,
        typer.Argument(metavar="[CODE]", help="en, zh, or `model` to follow the active model."),
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Print the language of new reports, or set it for everyone in the workspace."""
    chosen = None if code == _OF_THE_MODEL else parse_language(code)
    with Workspace(workspace) as opened:
        if code is not None:
            identify(opened)
            with opened.db.write() as tx:
                choose_report_language(tx, chosen, opened.reader)
        with opened.db.read() as tx:
            print(report_language(tx).code)


def _findings_text(
    lines: DraftLines, language: Language, shown: Callable[[DraftSentence], str]
) -> str:
    return "\n".join(label + (language.join(map(shown, own)) or BLANK) for label, own in lines)


def _with_caveat(sentence: DraftSentence) -> str:
    unseen = ", ".join(sentence.not_assessed).replace("_", " ")
    return f"{sentence.text} [Not assessed by the model: {unseen}.]" if unseen else sentence.text


def _draft_text(laid_out: DraftLines, result: Draft, language: "Language") -> str:
    """Return the draft for a person to read, with all that the model does not vouch for marked."""
    if result.declined:
        return "(no draft)"
    lines = [_findings_text(laid_out, language, _with_caveat)]
    places = {r.finding: " ".join(filter(None, (r.side, r.zone))) for r in result.regions}
    for name in result.open:
        place = f" ({places[name]})" if places.get(name) else ""
        lines.append(f"Open: {name}{place}? The model can neither state it nor rule it out.")
    if result.cardiothoracic_ratio:
        lines.append(f"Cardiothoracic ratio: {result.cardiothoracic_ratio.ratio:.2f}")
    return "\n".join(lines)


def _draft_json(study: str, lines: DraftLines, result: Draft, language: Language) -> str:
    sentences = [
        {"text": s.text, "source": s.source, "template": s.template, "not_assessed": s.not_assessed}
        for _, own in lines
        for s in own
    ]
    ratio = result.cardiothoracic_ratio
    fields = {
        "study": study,
        "findings": _findings_text(lines, language, lambda sentence: sentence.text),
        "sentences": sentences,
        "probabilities": result.probabilities,
        "warnings": [warning.message for warning in result.warnings],
        "not_assessed": result.not_assessed,
        "views": result.views,
        "model": result.model,
        "language": result.language,
        "open": result.open,
        "regions": [{key: getattr(r, key) for key in _REGION_KEYS} for r in result.regions],
        "measurements": {"cardiothoracic_ratio": ratio.ratio} if ratio else {},
    }
    return json.dumps(fields, ensure_ascii=False)


def _read_standard_input() -> str:
    """Read a report from the pipe, or enough of it to be over the limit."""
    return decode_text(sys.stdin.buffer.read(_MAX_PIPED_BYTES))


def _check_length(text: str, source: str) -> None:
    if len(text) > MAX_REPORT_CHARACTERS:
        raise HrgrError(
            f"{source} is longer than the limit of {MAX_REPORT_CHARACTERS:,} characters; "
            "give one report at a time."
        )
