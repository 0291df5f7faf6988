"""Looking up the study that somebody names on the command line."""

from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.interop.plain_text import one_line
from hrgr_db import studies
from hrgr_db.records import Status, Study, StudyKind


def studies_named(workspace: Workspace, name: str, *, with_removed: bool = False) -> list[Study]:
    """Return the studies with the name that `hrgr list` prints, in its order.

    There can be several, since two pictures can have one file name.
    """
    storable = name.encode("utf-8", "replace").decode()
    with workspace.db.read() as tx:
        found = [study for kind in StudyKind for study in studies.with_uid(tx, storable, kind)]
    if not found:
        raise HrgrError(f"There is no study {name!r}; `hrgr list` shows those that there are.")
    listed = [study for study in found if with_removed or study.status is not Status.REMOVED]
    if not listed:
        raise HrgrError(f"The study {name!r} was removed; see `hrgr correct bring-back --help`.")
    return sorted(listed, key=lambda study: study.id)


def find_study(workspace: Workspace, name: str, match: int | None = None) -> Study:
    """Return the one study with this name. `match` counts from 1 among those that share it."""
    return choose_match(studies_named(workspace, name), name, match)


def choose_match(found: list[Study], name: str, match: int | None) -> Study:
    """Return the study that `match` selects, or raise an error that lists the choices."""
    if match is None and len(found) == 1:
        return found[0]
    if match is not None and 1 <= match <= len(found):
        return found[match - 1]
    choices = "; ".join(f"{n} for {_described(study)}" for n, study in enumerate(found, 1))
    raise HrgrError(f"Choose which study {name!r} is meant, with --match {choices}.")


def _described(study: Study) -> str:
    who = study.patient.identity
    return one_line(f"{who.name or 'no name'} (ID {who.patient_id or 'none'}, {study.status})")
