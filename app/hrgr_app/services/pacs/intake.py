"""Filing what arrives over the network, and telling its sender the truth about it."""

from collections.abc import Callable, Collection

from hrgr_app.services.failures import describe_failure
from hrgr_app.services.importing.receiving import receive_instance
from hrgr_app.services.settings import fallback_encoding
from hrgr_app.services.workspace import DATABASE_NAME, Workspace
from hrgr_core.errors import FileError
from hrgr_core.interop.network.storage import Receipt
from hrgr_core.translation import tr
from hrgr_db import studies, triage
from hrgr_db.records import Status


def take_in(
    workspace: Workspace,
    on_problem: Callable[[str], object],
    content: bytes,
    *,
    is_asked_for: bool = False,
) -> Receipt:
    """Store one file. With `is_asked_for`, the retrieval itself tells of a removed study."""
    try:
        result = receive_instance(workspace, content, encoding=fallback_encoding(workspace))
        if not (result.new_studies or result.new_reports):
            _put_on_worklist(workspace, result.studies)
    except Exception as error:
        if isinstance(error, FileError) and error.path.name != DATABASE_NAME:
            on_problem(tr("A file that arrived was refused: {}.").format(error.cause))
            return Receipt.NOT_UNDERSTOOD
        words = tr("A file that arrived could not be stored, and its sender was told so. {}")
        on_problem(words.format(describe_failure(error)))
        return Receipt.OUT_OF_RESOURCES
    for alert in result.alerts:
        on_problem(tr("A file that arrived needs attention: {}.").format(alert))
    for uid in () if is_asked_for else result.removed.values():
        words = tr("The study {} was sent again. It was removed here, and can be brought back.")
        on_problem(words.format(uid))
    return Receipt.STORED


def _put_on_worklist(workspace: Workspace, study_ids: Collection[int]) -> None:
    """A prior whose images are now sent here is sent to be read."""
    with workspace.db.read() as tx:
        priors = [each for each in study_ids if studies.get(tx, each).status is Status.PRIOR]
    if priors:
        with workspace.db.write() as tx:
            triage.change_status(tx, priors, Status.PRIOR, Status.UNREAD)
