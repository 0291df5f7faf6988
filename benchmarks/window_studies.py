"""Full-size studies for the window's benchmark, made from the sample film."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pydicom
from PIL import Image
from pydicom.uid import generate_uid

from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.reading import open_case, record_draft
from hrgr_app.services.triage import rate_study
from hrgr_app.services.users import choose_user
from hrgr_app.services.workspace import Workspace
from hrgr_core.imaging.sample import sample_study
from hrgr_core.model.bundle import load_model
from hrgr_core.model.drafter import Drafter
from hrgr_db import studies
from hrgr_db.records import Identity
from hrgr_resources import STARTER_MODEL

SIDE = 3000


def write_studies(folder: Path, count: int, side: int, first: int) -> None:
    """Write studies of two uncompressed views. All differ, so the model's cache is no help."""
    folder.mkdir(exist_ok=True)
    file = pydicom.dcmread(sample_study())
    picture = Image.fromarray(file.pixel_array).resize((side, side), Image.Resampling.NEAREST)
    pixels = np.array(picture)
    file.Rows = file.Columns = side
    for number in range(first, first + count):
        file.PatientID, file.PatientName = f"B{number}", f"Benchmark^Study{number}"
        file.StudyInstanceUID = generate_uid()
        for view in range(2):
            pixels[0, :2] = number, view
            file.PixelData, file.SOPInstanceUID = pixels.tobytes(), generate_uid()
            file.save_as(folder / f"{number}-{view}.dcm")


def fill_workspace(folder: Path, source: Path, count: int) -> None:
    """Add studies that share one draft and, to spare 7 GB, one pair of files."""
    with Workspace(folder) as workspace:
        choose_user(workspace, "Benchmark")
        import_paths(workspace, [source])
        first = open_case(workspace, 1)
        with workspace.db.write() as tx:
            for number in range(1, count):
                patient = studies.add_patient(
                    tx, Identity(f"C{number}", name=f"Copy, Number{number}")
                )
                study = studies.add_study(
                    tx, patient, replace(first.study.exam, uid=generate_uid())
                )
                for image in first.images:
                    studies.add_image(tx, study.id, replace(image.instance, sop_uid=generate_uid()))
        drafter = Drafter(load_model(STARTER_MODEL))
        draft = drafter.draft([workspace.image_file(image) for image in first.images])
        for study_id in range(1, count + 1):
            case = open_case(workspace, study_id)
            record_draft(workspace, case, draft)
            rate_study(workspace, case, draft)
