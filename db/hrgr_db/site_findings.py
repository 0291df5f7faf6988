"""A site's own findings, which are one value among the workspace's settings."""

from collections.abc import Sequence

import msgspec
from sqlalchemy import select

from hrgr_core.nlp.findings import SiteFinding, use_site_findings
from hrgr_db import users
from hrgr_db.database import Transaction
from hrgr_db.tables.users import SettingRow

_SETTING = "site_findings"


def defined(tx: Transaction) -> tuple[SiteFinding, ...]:
    """Return the site's findings in the order in which they were added, the retired ones too."""
    stored = tx.scalar(select(SettingRow.value).filter_by(user_id=None, name=_SETTING))
    return msgspec.convert(stored or (), tuple[SiteFinding, ...])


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
    users.store_settings(tx, None, {_SETTING: msgspec.to_builtins(list(findings))})
