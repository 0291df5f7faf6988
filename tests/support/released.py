"""The workspaces that the releases wrote, and what must be found in each."""

import shutil
from pathlib import Path

from hrgr_app.services.annotations import annotations_of
from hrgr_app.services.image_store import read_stored_image
from hrgr_app.services.reading import open_case
from hrgr_app.services.settings import stored_settings
from hrgr_app.services.templates import open_library
from hrgr_app.services.worklist import all_readers, worklist_page
from hrgr_core.reports.provenance import SourcedText
from hrgr_db.worklist import WorklistQuery
from tests.support.drafts import a_draft

CHINESE = "右肺见1.2cm结节，边缘清。𠮷\0≥"
"""What `write_workspace.py` signed. That script runs only in the release that it names."""


def unpack_released(folder, name="workspace-0006"):
    shutil.unpack_archive(Path(__file__).parents[1] / "released" / f"{name}.zip", folder)
    return folder


def check_whole(workspace):
    def found(search):
        entries = worklist_page(workspace, WorklistQuery(search), 0, 10).entries
        return [entry.study.id for entry in entries]

    (reader,) = all_readers(workspace)
    cases = first, second, third, _ = [open_case(workspace, number) for number in (1, 2, 3, 4)]
    assert [case.study.status for case in cases] == ["signed", "signed", "in_progress", "unread"]
    assert [case.study.patient.identity.patient_id for case in cases] == ["P1", "P2", "P3", "P4"]
    for case in cases:
        (image,) = case.images
        assert read_stored_image(workspace, image, None).pixel_hash == image.instance.pixel_hash

    assert (first.signature.signer, first.signature.confirmed) == ("王 Reader", ("pneumothorax",))
    assert first.report.findings == SourcedText.from_draft(a_draft())
    assert (first.report.impression, first.draft.draft) == ("Tortuous aorta.", a_draft())
    assert [each.text for each in first.addenda] == ["A rib fracture is seen too."]
    assert first.working_addenda == {reader.id: "Not yet signed"}
    (mark,) = annotations_of(workspace, 1)
    assert (mark.annotation.points, mark.author) == (((4.0, 5.0), (20.5, 30.0)), "王 Reader")
    assert (second.report.findings.text, third.report.impression) == (CHINESE, "Half done.")

    searches = {"fracture": [1], "muller": [1], "结节": [2], "测试甲": [2], "half": [3]}
    assert {search: found(search) for search in searches} == searches
    curation = open_library(workspace)
    assert [change.author for change in curation.history] == ["王 Reader"] * 2
    assert curation.library.get("lungs-clear").wording == "Both lungs look clear."
    assert "An azygos lobe is present." in [template.wording for template in curation.library]
    assert stored_settings(workspace, None)["fallback_encoding"] == "gbk"
    assert stored_settings(workspace, reader) == {"read_first": True}
