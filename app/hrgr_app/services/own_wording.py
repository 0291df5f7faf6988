"""Putting drafts into a reader's own wording, which is read from the reports that they signed."""

from collections.abc import Collection

from hrgr_app.services.settings import OWN_WORDING
from hrgr_app.services.workspace import Workspace
from hrgr_core.drafts import Draft, Source
from hrgr_core.errors import HrgrError
from hrgr_core.model.own_wording import (
    LATEST_REPORTS,
    OwnWording,
    SignedFindings,
    learn_wording,
    reworded,
)
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language
from hrgr_core.person_names import name_key
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.translation import tr
from hrgr_db import signers, users
from hrgr_db.database import Transaction
from hrgr_db.records import User


def for_reader(tx: Transaction, reader: User | None, draft: Draft) -> Draft:
    """Return the draft as this reader is offered it."""
    if reader is None or draft.declined:
        return draft
    if not OWN_WORDING.read(users.get_settings(tx, reader.id)):
        return reworded(draft, OwnWording())
    return reworded(draft, wording_of(tx, reader.name, language(draft.language)))


def wording_of(tx: Transaction, name: str, written_in: Language) -> OwnWording:
    """Learn a reader's wording. Their reports in an archive count, however it writes their name."""
    latest = signers.latest_findings(tx, _spellings(tx, name), LATEST_REPORTS)
    reports = [
        SignedFindings(str(patient), text.text, drafted_text(text), _from(text, [Source.READER]))
        for patient, text in latest
    ]
    return learn_wording(reports, written_in)


def wording_of_signer(workspace: Workspace, name: str, written_in: Language) -> OwnWording:
    """Do as `wording_of` does, but raise HrgrError if nobody of that name has signed a report."""
    with workspace.db.read() as tx:
        if _spellings(tx, name):
            return wording_of(tx, name, written_in)
        known = signers.names(tx)
    message = (
        tr("No report is signed by {!r}; choose from: {}.")
        if known
        else tr("No report is signed by {!r}.")
    )
    raise HrgrError(message.format(name, "; ".join(known)))


def drafted_text(findings: SourcedText) -> frozenset[str]:
    """Return the pieces of the findings that are in nobody's own wording."""
    return _from(findings, (Source.TEMPLATE, Source.GENERATED, Source.DEFAULT))


def _spellings(tx: Transaction, name: str) -> list[str]:
    """Return the names on a reader's reports, without that of a namesake who is a user here."""
    key, here = name_key(name), {user.name for user in users.list_users(tx)}
    namesakes = here - {name} if name in here else set()
    return [each for each in signers.names(tx) if name_key(each) == key and each not in namesakes]


def _from(findings: SourcedText, sources: Collection[Source]) -> frozenset[str]:
    return frozenset(text for text, origin in findings.pieces() if origin.source in sources)
