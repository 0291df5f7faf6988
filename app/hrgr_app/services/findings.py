"""Adding, changing and retiring a site's own findings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hrgr_app.services.roles import Permission, require
from hrgr_app.services.workspace import Workspace, has_workspace, workspace_folder
from hrgr_core.errors import HrgrError
from hrgr_core.nlp.findings import FINDINGS, SiteFinding, use_site_findings
from hrgr_core.templates.site_findings import check_finding, define_finding, finding_key
from hrgr_core.templates.wordings import quoted
from hrgr_core.translation import tr
from hrgr_db import audit, site_findings
from hrgr_db.audit import AuditAction
from hrgr_db.database import Transaction
from hrgr_db.records import User


@dataclass(frozen=True)
class FindingForm:
    """A finding as someone has typed it."""

    name: str
    sentences: Sequence[str]
    words: Sequence[str] = ()
    anatomy: str = ""
    """Empty leaves it to the sentences."""


def add_finding(workspace: Workspace, form: FindingForm) -> SiteFinding:
    """Add a finding for every station. One that was retired under this name comes back."""
    with workspace.db.write() as tx:
        require(tx, workspace.reader, Permission.CURATE)
        known, key = site_findings.defined(tx), finding_key(form.name)
        if same := next((each for each in known if each.key == key and not each.retired), None):
            if finding_key(same.name) == key:
                raise HrgrError(tr("There is already a finding {}.").format(quoted(same.name)))
            # The key stays with the renamed finding, whose annotations and models refer to it.
            numbered = [f"{key}_{number}" for number in range(2, len(known) + 2)]
            key = next(each for each in numbered if _is_free(each, known))
        finding = _defined(form, known, key)
        stored = _store(tx, workspace.reader, known, finding)
    use_site_findings(stored)
    return finding


def edit_finding(workspace: Workspace, seen: SiteFinding, form: FindingForm) -> SiteFinding:
    """Change a finding, unless someone else has since `seen` was loaded. It keeps its key."""
    with workspace.db.write() as tx:
        require(tx, workspace.reader, Permission.CURATE)
        known = site_findings.defined(tx)
        if seen not in known:
            message = tr(
                "{} has just been changed elsewhere, so your change was not made; "
                "look at it and try again."
            )
            raise HrgrError(message.format(quoted(seen.name)))
        finding = replace(_defined(form, known, seen.key), retired=seen.retired)
        stored = _store(tx, workspace.reader, known, finding)
    use_site_findings(stored)
    return finding


def set_retired(workspace: Workspace, name: str, retired: bool) -> SiteFinding:
    """Retire a finding, or bring it back. Its annotations are kept either way."""
    with workspace.db.write() as tx:
        require(tx, workspace.reader, Permission.CURATE)
        known = site_findings.defined(tx)
        finding = replace(_named(name, known), retired=retired)
        if not retired:  # Another finding may have taken one of its words.
            check_finding(finding, known)
        stored = _store(tx, workspace.reader, known, finding)
    use_site_findings(stored)
    return finding


def adopt_findings(workspace: Workspace, of_model: Iterable[SiteFinding]) -> None:
    """Add an imported model's findings that the site lacks.

    One whose words mean something else here is added as retired.
    """
    with workspace.db.write() as tx:
        known = site_findings.defined(tx)
        for finding in (each for each in of_model if _is_free(each.key, known)):
            try:
                check_finding(finding, known)
            except HrgrError:
                known = _store(tx, workspace.reader, known, replace(finding, retired=True))
            else:
                known = _store(tx, workspace.reader, known, finding)
    use_site_findings(known)


def finding_named(workspace: Workspace, name: str) -> SiteFinding:
    """Return the site's finding that has this name or key, or raise HrgrError."""
    with workspace.db.read() as tx:
        return _named(name, site_findings.defined(tx))


def use_findings_of(chosen: Path | None) -> None:
    """Give a workspace's findings to the labeller. If there is no workspace, none is created."""
    if has_workspace(folder := workspace_folder(chosen)):
        Workspace(folder).close()


def _defined(form: FindingForm, known: Sequence[SiteFinding], key: str) -> SiteFinding:
    return define_finding(
        form.name, form.sentences, form.words, form.anatomy, others=known, key=key
    )


def _is_free(key: str, known: Sequence[SiteFinding]) -> bool:
    return all(each.key != key for each in known)


def _named(name: str, known: Sequence[SiteFinding]) -> SiteFinding:
    key = finding_key(name)
    by_name = (each for each in known if finding_key(each.name) == key)
    if found := next(by_name, None) or next((each for each in known if each.key == key), None):
        return found
    if key in FINDINGS:
        raise HrgrError(tr("{} is built in, and cannot be changed.").format(quoted(name)))
    raise HrgrError(tr("There is no finding {!r}; see `hrgr findings list`.").format(name))


def _store(
    tx: Transaction, by: User | None, known: Sequence[SiteFinding], finding: SiteFinding
) -> tuple[SiteFinding, ...]:
    """Store one finding among the known ones, with its audit entry, and return them all."""
    by_key = {each.key: each for each in known}
    changed = tuple((by_key | {finding.key: finding}).values())
    if (before := by_key.get(finding.key)) == finding:
        return changed
    if before is None or before.retired != finding.retired:
        act = AuditAction.RETIRED_FINDING if finding.retired else AuditAction.ADDED_FINDING
    else:
        act = AuditAction.CHANGED_FINDING
    site_findings.store(tx, changed)
    audit.record(tx, act, by, detail=f"finding={finding.key}")
    return changed
