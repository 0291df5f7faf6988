"""Signed studies as a site collection for research, with their identifiers replaced."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hrgr_app.services.approved_words import read_allowlist, reader_names
from hrgr_app.services.export.releasing import check_outside
from hrgr_app.services.export.research_study import ResearchStudy
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.interop.research.folder import research_folder
from hrgr_core.interop.research.pseudonyms import Pseudonyms
from hrgr_core.progress import OnProgress, Progress, ignore_progress
from hrgr_core.translation import tr
from hrgr_db import exports, studies


@dataclass
class ResearchResult:
    studies: int = 0
    images: int = 0
    left_out: list[str] = field(default_factory=list)
    """Each names a study as the workspace knows it, so these are not written into the folder."""


def export_collection(
    workspace: Workspace,
    folder: Path,
    study_ids: Sequence[int] | None = None,
    *,
    on_progress: OnProgress = ignore_progress,
    should_stop: Callable[[], bool] = lambda: False,
) -> ResearchResult:
    """By default every signed study. If it is stopped or fails, it leaves nothing behind."""
    check_outside(workspace, folder)
    with workspace.db.read() as tx:
        chosen = exports.signed_studies(tx) if study_ids is None else study_ids
        allowlist, readers = read_allowlist(tx), reader_names(tx)
    pseudonyms, result = Pseudonyms(), ResearchResult()
    # In the order of their pseudonyms, since rows in order of arrival could be matched to a diary.
    ordered = sorted(set(chosen), key=lambda study_id: pseudonyms.name("S", study_id))
    with research_folder(folder) as written:
        for done, study_id in enumerate(ordered):
            on_progress(Progress(tr("Exporting"), done, len(ordered)))
            if should_stop():
                raise HrgrError(tr("The export was stopped, and nothing was written."))
            with workspace.db.read() as tx:
                study = studies.get(tx, study_id)
            try:
                copy = ResearchStudy(workspace, study, pseudonyms, allowlist, readers)
            except HrgrError as error:
                result.left_out.append(f"{study.exam.uid}: {error}")
                continue
            written.add(copy.report, copy.annotations, copy.files)
            result.studies += 1
            result.images += len(copy.files)
        if not result.studies:
            reason = next(iter(result.left_out), tr("No report is signed yet."))
            raise HrgrError(tr("Nothing was exported. {}").format(reason))
    return result
