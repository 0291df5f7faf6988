"""Studies, signatures and senders for the tests of PACS and RIS."""

import os
import subprocess

from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.pacs.nodes import save_local_node
from hrgr_app.services.pacs.outbox import outbox_entries
from hrgr_app.services.reading import open_case, sign_addendum, sign_report
from hrgr_core.interop.network.nodes import AllowedCaller, LocalNode
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Report
from tests.support.accounts import reader_named
from tests.support.images import phantom, write_dicom
from tests.support.ports import free_port
from tests.support.programs import program


def film(folder, study=1, view=1, size=96, **attributes):
    """Write one view of a study. Each is a series of its own, as a CR's are."""
    uids = {
        "StudyInstanceUID": f"1.2.{study}",
        "SeriesInstanceUID": f"1.2.{study}.{view}",
        "SOPInstanceUID": f"1.2.{study}.{view}.1",
    }
    pixels = phantom(size, size, seed=100 * study + view)
    return write_dicom(folder / f"{study}-{view}.dcm", pixels, **uids | attributes)


def sign(workspace, study_id, findings="The lungs are clear."):
    report = Report(findings=SourcedText.typed(findings), impression="See the findings.")
    seen = open_case(workspace, study_id).study
    sign_report(workspace, seen, report, reader_named(workspace, "Reader One"))
    return study_id


def signed_study(workspace, folder, study=1, **attributes):
    return sign(workspace, import_paths(workspace, [film(folder, study, **attributes)]).first_study)


def add_addendum(workspace, study_id, text):
    sign_addendum(workspace, study_id, text, reader_named(workspace, "Reader One"))


def states(workspace):
    return [entry.state for entry in sorted(outbox_entries(workspace), key=lambda e: e.id)]


def switch_receiver_on(workspace, caller="MODALITY", **changes):
    own = {"receives": True, "port": free_port(), "callers": (AllowedCaller.parse(caller),)}
    save_local_node(workspace, station := LocalNode(**own | changes))
    return station


def storescu(port, *arguments, calling="MODALITY", called="HRGR"):
    """Returns what it printed, with each response's status."""
    command = [program("storescu"), "-v", "-aet", calling, "-aec", called, "127.0.0.1", str(port)]
    done = subprocess.run(
        [*command, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
        env=os.environ | {"TCP_NODELAY": "1"},
    )
    return done.stdout + done.stderr


def report_text(dataset):
    """Return every text in an SR, without using the app's own parser."""
    return [element.value for element in dataset.iterall() if element.keyword == "TextValue"]


def opened(gui, kind, command=None):
    """The dialog of that kind, once it is in sight."""

    def shown():
        return [dialog for dialog in gui.window.findChildren(kind) if dialog.isVisible()]

    if command:
        gui.wait(gui.window.commands[command].isEnabled)
        gui.window.commands[command].trigger()
    gui.wait(shown)
    return shown()[0]


def cells(table):
    rows = map(table.topLevelItem, range(table.topLevelItemCount()))
    return [[row.text(column) for column in range(table.columnCount())] for row in rows]
