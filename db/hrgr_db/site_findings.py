"""A site's own findings, which are kept among the workspace's settings."""

from collections.abc import Sequence
from datetime import datetime

import msgspec
from sqlalchemy import bindparam, select

from hrgr_core.nlp.findings import SiteFinding, use_site_findings
from hrgr_db import users
from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.tables.users import SettingRow

_SETTING, _CHANGED_AT = "site_findings", "site_findings_changed_at"
_VALUE = select(SettingRow.value).filter_by(user_id=None, name=bindparam("name"))


def defined(tx: Transaction) -> tuple[SiteFinding, ...]:
    """Return the site's findings in the order in which they were added, the retired ones too."""
    return msgspec.convert(_stored(tx, _SETTING) or (), tuple[SiteFinding, ...])


def last_changed(tx: Transaction) -> datetime | None:
    """Return when a finding was last added or changed, if one ever was."""
    changed_at: datetime | None = msgspec.convert(_stored(tx, _CHANGED_AT), datetime | None)
    return changed_at


def in_use(tx: Transaction) -> tuple[SiteFinding, ...]:
    """Return the site's findings that are not retired."""
    return tuple(finding for finding in defined(tx) if not finding.retired)


def load(tx: Transaction) -> tuple[SiteFinding, ...]:
    """Give the site's findings to this process's labeller, and return them."""
    findings = defined(tx)
    use_site_findings(findings)
    return findings


def store(tx: Transaction, findings: Sequence[SiteFinding]) -> None:
    """Replace the site's findings."""
    values = {_SETTING: list(findings), _CHANGED_AT: now()}
    users.store_settings(tx, None, msgspec.to_builtins(values))


def _stored(tx: Transaction, name: str) -> object:
    return tx.scalar(_VALUE, {"name": name})
