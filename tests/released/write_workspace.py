"""How `workspace-0006.zip` was made: by this script, run in a checkout of commit 9cd822f.

PYTHONPATH=.:app:db:resources python write_workspace.py OUT.zip
"""

import shutil
import sys
import tempfile
from pathlib import Path

from hrgr_app.workflows import reading
from hrgr_app.workflows.annotations import save_annotation
from hrgr_app.workflows.importing.paths import import_paths
from hrgr_app.workflows.settings import store_settings
from hrgr_app.workflows.templates.changing import make_change
from hrgr_app.workflows.templates.loading import open_library
from hrgr_app.workflows.users import choose_user
from hrgr_app.workflows.worklist import update_search_index
from hrgr_app.workflows.workspace import Workspace
from hrgr_core.annotations.annotation import Annotation, Kind
from hrgr_core.provenance import SourcedText
from hrgr_db.report_records import Report

from hrgr_core.templates import operations
from tests.support.drafts import a_draft
from tests.support.images import phantom, write_dicom

NAMES = ("Müller^Jürgen", "测试^甲", "Roe^Ann", "Doe^Jane")
CHINESE = "右肺见1.2cm结节，边缘清。𠮷\0≥"


def fill(workspace, scratch):
    reader = choose_user(workspace, "王 Reader")
    for number, name in enumerate(NAMES, 1):
        tags = {"PatientID": f"P{number}", "StudyInstanceUID": f"1.2.{number}"}
        tags |= {"SpecificCharacterSet": "ISO_IR 192", "PatientName": name}
        import_paths(workspace, [write_dicom(scratch / f"{number}", phantom(seed=number), **tags)])
    first, second, third = (reading.open_case(workspace, number) for number in (1, 2, 3))

    mark = Annotation(first.images[0].id, Kind.ARROW, ((4.0, 5.0), (20.5, 30.0)), "Nodule")
    save_annotation(workspace, 1, mark, reader)
    draft = reading.record_draft(workspace, first, a_draft())
    drafted = Report("Cough.", SourcedText.from_draft(a_draft()), "Tortuous aorta.", draft.id)
    reading.sign_report(workspace, first.study, drafted, reader, ("pneumothorax",))
    reading.sign_addendum(workspace, 1, "A rib fracture is seen too.", reader)
    reading.save_addendum(workspace, 1, "Not yet signed", reader)
    update_search_index(workspace)
    reading.sign_report(workspace, second.study, Report("", SourcedText.typed(CHINESE)), reader)
    reading.park_report(workspace, third.study, Report(impression="Half done."), reader)

    for operation, *arguments in (
        (operations.create, operations.GroupForm("An azygos lobe is present.", "az")),
        (operations.revise, "lungs-clear", operations.GroupForm("Both lungs look clear.")),
    ):
        library = open_library(workspace).library
        make_change(workspace, library, operation(library, *arguments), reader.name)
    store_settings(workspace, None, {"fallback_encoding": "gbk"})
    store_settings(workspace, reader, {"read_first": True})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        with Workspace(Path(folder, "workspace")) as made:
            fill(made, Path(folder))
        shutil.make_archive(sys.argv[1].removesuffix(".zip"), "zip", made.folder)
