"""`hrgr doctor`: whether this computer can run the app, and what to do if not."""

import json
from dataclasses import asdict

import typer

from hrgr_app.cli.options import JsonOption, WorkspaceOption


def doctor(
    as_json: JsonOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Report on Qt, fonts, decoders, the GPU, the model and the workspace. It changes nothing."""
    from hrgr_app.services.doctor.examination import examine
    from hrgr_app.services.doctor.observations import Level

    seen = []
    for each in examine(workspace):
        seen.append(each)
        if not as_json:
            level = each.level.upper() if each.level is Level.FAILED else each.level
            remedy = f"\n{'':19}{each.remedy}" if each.remedy else ""
            print(f"{level:8}{each.topic:11}{each.text}{remedy}", flush=True)
    works = all(each.level is not Level.FAILED for each in seen)
    if as_json:
        report = {"works": works, "checks": [asdict(each) for each in seen]}
        print(json.dumps(report, ensure_ascii=False))
    else:
        print(
            "HRGR can run here." if works else "HRGR cannot run here until the failures are mended."
        )
    if not works:
        raise typer.Exit(1)
