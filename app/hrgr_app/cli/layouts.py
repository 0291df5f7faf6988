"""`hrgr layouts`: the headings under which the department writes its findings."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from hrgr_app.cli.options import JsonLinesOption, WorkspaceOption, command_group
from hrgr_app.cli.output import print_warnings, printable
from hrgr_app.cli.sign_in import signed_in
from hrgr_app.services.layouts import change_layouts, load_layouts, peek_at_layouts
from hrgr_app.services.settings import report_language
from hrgr_app.services.workspace import Workspace, has_workspace, workspace_folder
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language
from hrgr_core.reports.layout_files import load_layout_file, write_layout_file
from hrgr_core.reports.layouts import PROSE, stock_layouts

layouts_app = command_group("Import, list, choose and export report layouts.")
_Name = Annotated[str, typer.Argument(metavar="NAME", help="As `hrgr layouts list` prints it.")]
_File = Annotated[Path, typer.Argument(metavar="FILE")]


@layouts_app.command("import")
def import_(
    file: _File,
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", show_default="its title, or the file's name"),
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Add a layout from an MRRT template or headed text, in place of any that has its name."""
    loaded = load_layout_file(file, name)
    layout = loaded.layout
    with signed_in(Workspace(workspace)) as opened:
        verb = "Replaced" if load_layouts(opened)[None].get(layout.name) else "Imported"
        change_layouts(opened, None, lambda layouts: layouts.saving(layout, layout.name))
    print_warnings(map(printable, loaded.notes))
    print(printable(f"{verb} the layout “{layout.name}”. `hrgr layouts use` puts it in use."))
    for heading in layout.headings:
        print(printable(f"  {heading.title or '(prose)'}: {', '.join(heading.anatomy)}"))


@layouts_app.command("list")
def list_(as_json: JsonLinesOption = False, workspace: WorkspaceOption = None) -> None:
    """List the layouts. A star marks the one in use."""
    layouts = peek_at_layouts(workspace)
    for layout in (*stock_layouts(_report_language(workspace)), *layouts.layouts):
        is_in_use = layout.name == (layouts.in_use or PROSE.name)
        if as_json:
            print(json.dumps(asdict(layout) | {"in_use": is_in_use}, ensure_ascii=False))
            continue
        titles = " | ".join(heading.title for heading in layout.headings) or "(no headings)"
        uses = f"  For: {', '.join(layout.procedures)}" if layout.procedures else ""
        star = "*" if is_in_use else " "
        print(printable(f"{star} {layout.name:20} {layout.language}  {titles}{uses}"))


@layouts_app.command()
def use(name: _Name, workspace: WorkspaceOption = None) -> None:
    """Draft in this layout, except for the procedures that have their own."""
    written_in = _report_language(workspace)
    layout = peek_at_layouts(workspace).named(name, written_in)
    with signed_in(Workspace(workspace)) as opened:
        change_layouts(opened, None, lambda layouts: layouts.using(layout.name))
    if layout.language != written_in.code:
        print_warnings([f"It serves only reports in {layout.language}. See `hrgr language`."])
    print(printable(f"New drafts follow the layout “{layout.name}”."))


@layouts_app.command()
def export(name: _Name, file: _File, workspace: WorkspaceOption = None) -> None:
    """Write a layout to a file: as an MRRT template if it ends in .html, or else as text."""
    layout = peek_at_layouts(workspace).named(name, _report_language(workspace))
    write_layout_file(layout, file)
    print(printable(f"Exported the layout “{layout.name}”."))


def _report_language(workspace: Path | None) -> Language:
    if not has_workspace(workspace_folder(workspace)):
        return language("en")
    with Workspace(workspace) as opened, opened.db.read() as tx:
        return report_language(tx)
