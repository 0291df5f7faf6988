"""A department's archive: a folder of films, and the RIS's sheet."""

import csv

from hrgr_app.services.importing.archive import import_archive
from hrgr_app.services.importing.archive_folder import scan_folder
from hrgr_app.services.importing.archive_plan import SheetOptions, plan_archive
from hrgr_core.ris.sheet import read_sheet
from tests.support.pacs import film


class Archive:
    def __init__(self, folder):
        self.folder, self.sheet = folder / "films", folder / "ris.csv"
        self.folder.mkdir()

    def film(self, study, **attributes):
        """Write study `study`, by default of accession 00`study` and patient P`study`."""
        usual = {
            "AccessionNumber": f"00{study}",
            "PatientID": f"P{study}",
            "PatientName": "Lee^Ann",
            "PatientBirthDate": "19600102",
            "PatientSex": "F",
            "StudyDate": "20240304",
        }
        return film(self.folder, study, size=64, **usual | attributes)

    def write(self, header, *rows):
        with self.sheet.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header.split(","), *rows])

    def plan(self, workspace=None, **options):
        folder = scan_folder(workspace, [self.folder])
        return plan_archive(workspace, folder, read_sheet(self.sheet), SheetOptions(**options))

    def import_into(self, workspace, **options):
        return import_archive(workspace, self.plan(workspace, **options))
