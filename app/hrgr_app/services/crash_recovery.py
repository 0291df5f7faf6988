"""Text that the database has not taken, as a plain file that needs nothing else to be read.

It is never put back into a report by the app: after a restore, a study's id may be another's.
"""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from hrgr_app.services.image_store import remove_abandoned_copies
from hrgr_app.services.models import remove_abandoned_model
from hrgr_app.services.shared_folder import PRIVATE_FILE, PRIVATE_FOLDER
from hrgr_app.services.workspace import Workspace
from hrgr_core.io.atomic import atomic_write
from hrgr_core.io.unpacking import ScratchFolder
from hrgr_core.translation import mark, tr
from hrgr_db.records import Study

# MERGED unsaved: Text that the database has not taken, as a plain file that needs nothing else to be read.
# MERGED
# MERGED It is never put back into a report by the app: after a restore, a study's id may be another's.
_FOLDER = "unsaved"
_HEADINGS = {
    "indication": mark("Indication"),
    "technique": mark("Technique"),
    "comparison": mark("Comparison"),
    "findings": mark("Findings"),
    "impression": mark("Impression"),
    "addendum": mark("Addendum"),
}


def unsaved_text(study: Study, sections: Mapping[str, str]) -> str:
    """The first line says whose it is."""
    who, exam = study.patient.identity, study.exam
    details = (who.name, who.patient_id, exam.accession or exam.uid, str(exam.performed_on or ""))
    whose = " · ".join(" ".join(detail.split()) for detail in details if detail)
    parts = (f"{tr(_HEADINGS[name])}\n{text}" for name, text in sections.items() if text.strip())
    return "\n\n".join([f"{whose}\n{tr('Not saved, and not signed.')}", *parts]) + "\n"


def unsaved_file(workspace: Workspace, window: str) -> Path:
    return workspace.local / _FOLDER / f"{datetime.now().astimezone():%Y-%m-%d}-{window[:8]}.txt"


def write_unsaved_text(file: Path, text: str) -> None:
    # Without its parents: a workspace that has vanished must not come back as an empty folder.
    file.parent.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
    atomic_write(file, text.encode(errors="replace"), mode=PRIVATE_FILE)


def find_unsaved_texts(workspace: Workspace) -> dict[Path, str]:
    """By windows that closed or crashed before their text could be saved."""
    files = sorted((workspace.local / _FOLDER).glob("*.txt"))
    return {file: file.read_text(encoding="utf-8", errors="replace") for file in files}


# MERGED leftovers: Clearing away what a killed program left half written. Some of it holds patients' data.
def clear_leftovers(workspace: Workspace) -> None:
    """Whatever a running program is writing stays, and so does a run that can be taken up."""
    remove_abandoned_copies(workspace)
    remove_abandoned_model(workspace)
    ScratchFolder(workspace.cache).close()
    if (workspace.local / "run").exists():
        from hrgr_app.services.training.runs import recover_run  # Slow to load.

        recover_run(workspace)
