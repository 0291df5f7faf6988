"""`hrgr draft`: drafts for files that need not be imported."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hrgr_app.cli.model_options import CacheOption, ModelOption, language_named
from hrgr_app.cli.options import WorkspaceOption
from hrgr_app.cli.printing import tell, warn
from hrgr_core.drafts import Draft, WarningKind
from hrgr_core.imaging.sample import sample_study

if TYPE_CHECKING:
    from hrgr_core.nlp.language import Language

_REVIEW = "Drafts need a radiologist's review. This is not a certified medical device."
_REGION_KEYS = ("finding", "x", "y", "side", "zone")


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
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a study.")] = False,
    cache: CacheOption = None,
    workspace: WorkspaceOption = None,
    sample: Annotated[bool, typer.Option("--sample", help="Draft the sample study.")] = False,
) -> None:
    """Draft the findings without importing. Pictures named together are one study."""
    named = [*([sample_study()] if sample else []), *(paths or [])]
    if not named:
        raise typer.BadParameter("name images, or give --sample", param_hint="PATH...")

    from hrgr_app.services.draft_paths import find_studies
    from hrgr_app.services.models import active_model
    from hrgr_app.services.templates import peek_at_library

    folder = model or active_model(workspace)
    library = peek_at_library(workspace, folder, language_named(language)).for_reports
    found = find_studies(named, split)
    warn(found.warnings)
    for error in found.left_out:
        tell(f"Left out {error}")
    if not found.studies:
        raise typer.Exit(1)

    from hrgr_core.model.bundle import load_model
    from hrgr_core.model.drafter import Drafter

    drafter = Drafter(load_model(folder), cache)
    drafter.use_library(library)
    findings = {name.lower() for name in finding} - {"none"} if finding else None
    complete, told = not found.left_out, set()
    for study in found.studies:
        result = drafter.draft(study.images, findings)
        text = drafter.language.join(s.text for s in result.sentences)
        if as_json:
            print(_json_line(study.name, text, result), flush=True)
        else:
            heading = f"{study.name}\n" if len(found.studies) > 1 else ""
            print(heading + _printed(result, drafter.language), flush=True)
        for warning in result.warnings:
            unreadable = warning.kind == WarningKind.UNREADABLE_IMAGE
            complete &= not unreadable
            # What the model cannot assess is the same for every study.
            about = "" if warning.kind == WarningKind.NOT_ASSESSED else f"{study.name}: "
            line = f"Warning: {about}{warning.message}"
            if (unreadable or not as_json) and line not in told:
                told.add(line)
                tell(line)
    tell(_REVIEW)
    if not complete:
        raise typer.Exit(1)


def _printed(result: Draft, language: "Language") -> str:
    """Return the draft for a person to read, with all that the model does not vouch for marked."""
    if result.declined:
        return "(no draft)"
    sentences = []
    for sentence in result.sentences:
        unseen = ", ".join(sentence.not_assessed).replace("_", " ")
        marked = f"{sentence.text} [Not assessed by the model: {unseen}.]"
        sentences.append(marked if unseen else sentence.text)
    lines = [language.join(sentences)]
    places = {r.finding: " ".join(filter(None, (r.side, r.zone))) for r in result.regions}
    for name in result.open:
        place = f" ({places[name]})" if places.get(name) else ""
        lines.append(f"Open: {name}{place}? The model can neither state it nor rule it out.")
    if result.cardiothoracic_ratio:
        lines.append(f"Cardiothoracic ratio: {result.cardiothoracic_ratio.ratio:.2f}")
    return "\n".join(lines)


def _json_line(study: str, text: str, result: Draft) -> str:
    sentences = [
        {"text": s.text, "source": s.source, "template": s.template, "not_assessed": s.not_assessed}
        for s in result.sentences
    ]
    ratio = result.cardiothoracic_ratio
    fields = {
        "study": study,
        "findings": text,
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
