"""`hrgr transcribe` and `hrgr dictation`: recordings as report text, and the speech model."""

import json
from pathlib import Path
from typing import Annotated

import typer

from hrgr_app.cli.options import JsonLinesOption, WorkspaceOption, command_group, parse_language
from hrgr_app.cli.output import print_err, progress_bar
from hrgr_app.services import dictation
from hrgr_app.services.templates import peek_at_library
from hrgr_app.services.workspace import workspace_folder
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.nlp.language import load_site_words
from hrgr_core.reports.document import ReportDocument
from hrgr_core.reports.fields import fields_in, without_doubt_marks
from hrgr_core.reports.report import Report, Section
from hrgr_core.speech.audio import read_recording
from hrgr_core.speech.doubts import doubtful_ranges
from hrgr_core.speech.phrases import Step, steps_of
from hrgr_core.speech.vocabulary import Vocabulary, site_texts
from hrgr_core.speech.writer import DictationWriter
from hrgr_core.templates.library import TemplateLibrary

dictation_app = command_group("Get the speech model that dictation uses on this computer.")


def transcribe(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Recordings.")],
    language: Annotated[
        str | None, typer.Option(metavar="en|zh", show_default="the workspace's")
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A Whisper model's folder.", show_default="dictation's"),
    ] = None,
    as_json: JsonLinesOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Print what dictating each recording would write in an empty report."""
    if advice := dictation.installation_advice():
        raise HrgrError(advice)
    if not (chosen := model or dictation.load_setup().model):
        raise HrgrError("There is no speech model; run `hrgr dictation download`, or give --model.")
    folder = dictation.checked_model_folder(Path(chosen))
    library = peek_at_library(workspace, None, parse_language(language)).for_reports
    terms = site_texts(library, load_site_words(workspace_folder(workspace)))
    vocabulary = Vocabulary(library.language.code, terms)

    from hrgr_core.speech.whisper import Whisper

    whisper, is_complete = Whisper(folder), True
    for file in files:
        try:
            samples = read_recording(file)
        except FileError as error:
            print_err(f"Left out {error}")
            is_complete = False
            continue
        pieces = whisper.listen(samples, vocabulary)
        heard = "".join(piece.text for piece in pieces)
        text = written(
            steps_of(heard, doubtful_ranges(pieces, vocabulary), library.language), library
        )
        if as_json:
            doubtful = [field.heard for field in fields_in(text) if field.heard]
            result = {"text": without_doubt_marks(text), "marked": text, "doubtful": doubtful}
            print(json.dumps({"file": str(file), **result}, ensure_ascii=False), flush=True)
        else:
            print(f"{file}\n{text}" if len(files) > 1 else text, flush=True)
    if not is_complete:
        raise typer.Exit(1)


@dictation_app.command()
def download(
    name: Annotated[
        str, typer.Argument(metavar="[NAME]", help="small, base or tiny.")
    ] = dictation.DEFAULT_MODEL,
    to: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Only put it in DIR/whisper-NAME, for another computer."),
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Download a Whisper model from Hugging Face, and dictate with it."""
    if (model := dictation.SPEECH_MODELS.get(name)) is None:
        names = ", ".join(dictation.SPEECH_MODELS)
        raise typer.BadParameter(f"choose from: {names}", param_hint="NAME")
    print_err(f"Whisper {name} takes {model.megabytes} MB.")
    folder = to / model.folder.name if to else model.folder
    with progress_bar() as on_progress:
        dictation.download_model(model, on_progress, folder)
    if to:
        print(f"Wrote {folder}")
    else:
        use(folder)


@dictation_app.command()
def use(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A Whisper model's folder.")],
    workspace: WorkspaceOption = None,
) -> None:
    """Dictate with a model that is already on this computer."""
    dictation.use_model(folder)
    print(f"Dictation uses {folder}")


def written(steps: list[Step], library: TemplateLibrary) -> str:
    """Return what the steps write in an empty report, with headings if they leave the findings."""
    document = ReportDocument(lambda _: library)
    document.set_default_language(library.language)
    document.load(Report())
    writer = DictationWriter(document)
    if refusal := writer.write(steps, writer.anchor(Section.FINDINGS, 0, 0)):
        print_err(f"Warning: {refusal}")
    sections = {name: text for name, text in document.report().sections.items() if text}
    if sections.keys() <= {Section.FINDINGS}:
        return document.findings.text
    return "\n".join(f"{name.upper()}: {text}" for name, text in sections.items())
