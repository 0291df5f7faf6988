"""`hrgr export` and `hrgr export-research`."""

from pathlib import Path
from typing import Annotated

import typer

from hrgr_app.cli.options import MatchOption, StudyArgument, WorkspaceOption
from hrgr_app.cli.output import print_err, print_warnings, progress_bar
from hrgr_app.cli.sign_in import signed_in
from hrgr_app.services.export.release import ExportFormat, ExportRequest, IdentityConflictError
from hrgr_app.services.export.reports import (
    PdfWriter,
    export_report,
    exportable_images,
    save_export,
)
from hrgr_app.services.export.research import REPORTS_FILE, RESEARCH_WARNING, export_collection
from hrgr_app.services.study_lookup import find_study, studies_named
from hrgr_app.services.workspace import Workspace, existing_workspace
from hrgr_core.errors import HrgrError
from hrgr_core.interop.hl7 import CHARACTER_SETS

FORMATS = ("pdf", "text", "sr", "dicom-pdf", "gsps", "hl7", "fhir")


def export(
    study: StudyArgument,
    kind: Annotated[
        str, typer.Option("--format", metavar="|".join(FORMATS), help="What to write.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write or replace.")],
    version: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="1 is the report as first signed.", show_default="the latest"
        ),
    ] = None,
    images: Annotated[
        str | None,
        typer.Option(
            metavar="1,2|none",
            help="A PDF's key images, by their places among the study's views.",
            show_default="those with annotations",
        ),
    ] = None,
    match: MatchOption = None,
    identity_checked: Annotated[
        bool, typer.Option("--identity-checked", help="Export although the identity is in doubt.")
    ] = False,
    characters: Annotated[
        str, typer.Option(metavar="utf-8|gb18030|latin-1", help="An HL7 message's character set.")
    ] = "utf-8",
    workspace: WorkspaceOption = None,
) -> None:
    """Write a study's report to a file.

    A report that is not signed is marked as such, and a draft goes out only as PDF or text.
    """
    if kind.lower() not in FORMATS:
        raise HrgrError(f"The format {kind!r} is not known; choose from: {', '.join(FORMATS)}.")
    chosen = ExportFormat(kind.lower())
    if images is not None and not chosen.has_pages:
        raise HrgrError("Only the formats pdf and dicom-pdf take --images.")
    if (characters := characters.lower()) not in CHARACTER_SETS:
        raise HrgrError(f"--characters takes one of: {', '.join(CHARACTER_SETS)}.")
    if characters != "utf-8" and chosen is not ExportFormat.HL7:
        raise HrgrError("Only the format hl7 takes --characters.")
    with signed_in(existing_workspace(workspace)) as opened:
        study_id = find_study(opened, study, match).id
        key_images = None if images is None else _image_ids(opened, study_id, images)
        request = ExportRequest(
            study_id,
            chosen,
            version,
            key_images=key_images,
            identity_checked=identity_checked,
            character_set=characters,
        )
        try:
            exported = export_report(
                opened, request, load_pdf_writer() if chosen.has_pages else None
            )
        except IdentityConflictError as error:
            raise HrgrError(f"{error} Check the patient, then add --identity-checked.") from error
        written = save_export(opened, exported, out)
    print_warnings(exported.warnings)
    print(*written, sep="\n")


def export_research(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    study: Annotated[
        list[str] | None,
        typer.Option(metavar="STUDY", help="Repeat it for more.", show_default="every signed one"),
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Write signed studies as a collection, with their identifiers replaced."""
    with signed_in(existing_workspace(workspace)) as opened, progress_bar() as on_progress:
        ids = [each.id for name in study for each in studies_named(opened, name)] if study else None
        result = export_collection(opened, out, ids, on_progress=on_progress)
    for reason in result.left_out:
        print_err(f"Left out {reason}")
    print_err(f"{RESEARCH_WARNING} `hrgr words list` shows the masked words.")
    print(f"Studies: {result.studies}. Images: {result.images}. Collection: {out / REPORTS_FILE}")
    if result.left_out:
        raise typer.Exit(1)


def load_pdf_writer() -> "PdfWriter":
    """Start Qt without a window, and return the function that lays out a PDF."""
    try:
        from hrgr_app.ui.export.pdf import ensure_application, write_pdf
    except ImportError as error:
        raise HrgrError(f"A PDF needs Qt, which cannot be loaded ({error}).") from error
    ensure_application()
    return write_pdf


def _image_ids(workspace: "Workspace", study_id: int, places: str) -> tuple[int, ...]:
    images = exportable_images(workspace, study_id)
    ids = {str(number): image.id for number, (image, _) in enumerate(images, 1)}
    named = [] if places.lower() == "none" else [place.strip() for place in places.split(",")]
    if not set(named) <= ids.keys():
        raise HrgrError(f"For this study, --images takes: {', '.join([*ids, 'none'])}.")
    return tuple(ids[place] for place in named)
