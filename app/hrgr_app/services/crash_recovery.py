"""What a crash leaves behind: report text that was never saved, and half-written files.

Unsaved text is kept as a plain file that any program can read. The app never puts it back into a
report, because after a restore a study's id may be another patient's.
"""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from hrgr_app.services.image_store import remove_abandoned_copies
from hrgr_app.services.models import remove_abandoned_model
from hrgr_app.services.shared_folder import PRIVATE_FILE, PRIVATE_FOLDER
from hrgr_app.services.training.runs import recover_run
from hrgr_app.services.workspace import Workspace
from hrgr_core.io.atomic import atomic_write
from hrgr_core.io.unpacking import ScratchFolder
from hrgr_core.translation import mark, tr
from hrgr_db.records import Study

_UNSAVED_FOLDER = "unsaved"
_HEADINGS = {
    "indication": mark("Indication"),
    "technique": mark("Technique"),
    "comparison": mark("Comparison"),
    "findings": mark("Findings"),
    "impression": mark("Impression"),
    "addendum": mark("Addendum"),
}


def unsaved_text(study: Study, sections: Mapping[str, str]) -> str:
    """Return a report's sections as plain text, whose first line identifies the study."""
    who, exam = study.patient.identity, study.exam
    details = (who.name, who.patient_id, exam.accession or exam.uid, str(exam.performed_on or ""))
    whose = " · ".join(" ".join(detail.split()) for detail in details if detail)
    parts = (f"{tr(_HEADINGS[name])}\n{text}" for name, text in sections.items() if text.strip())
    return "\n\n".join([f"{whose}\n{tr('Not saved, and not signed.')}", *parts]) + "\n"


def unsaved_file(workspace: Workspace, window: str) -> Path:
    """Return the file for a window's unsaved text. `window` is the window's lease token."""
    return (
        workspace.local
        / _UNSAVED_FOLDER
        / f"{datetime.now().astimezone():%Y-%m-%d}-{window[:8]}.txt"
    )


def write_unsaved_text(file: Path, text: str) -> None:
    """Write unsaved text to a file that only its owner can read."""
    # Without its parents: a workspace that has vanished must not come back as an empty folder.
    file.parent.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
    atomic_write(file, text.encode(errors="replace"), mode=PRIVATE_FILE)


def find_unsaved_texts(workspace: Workspace) -> dict[Path, str]:
    """Return, by file, the text of windows that closed or crashed before it was saved."""
    files = sorted((workspace.local / _UNSAVED_FOLDER).glob("*.txt"))
    return {file: file.read_text(encoding="utf-8", errors="replace") for file in files}


def clear_leftovers(workspace: Workspace) -> None:
    """Delete what a killed program left half written, some of which is patient data.

    Files that a running program is writing stay, and so does a run that can be resumed.
    """
    remove_abandoned_copies(workspace)
    remove_abandoned_model(workspace)
    ScratchFolder(workspace.cache).close()
    if (workspace.local / "run").exists():
        recover_run(workspace)
