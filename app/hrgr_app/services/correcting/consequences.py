"""What a person must know before a study is removed or moved, a sentence for each thing."""

from collections.abc import Iterator

from hrgr_core.translation import tr
from hrgr_db import audit, outbox_corrections, patients, studies
from hrgr_db.audit_records import Act
from hrgr_db.database import Transaction
from hrgr_db.records import Status, Study

_COPYING = (Act.EXPORTED, Act.PRINTED, Act.COPIED)


def of_removal(tx: Transaction, study: Study) -> Iterator[str]:
    yield tr(
        "The study leaves every list, and nothing learns from it any more. "
        "Its images and reports are kept, and it can be brought back."
    )
    if study.status is Status.SIGNED:
        yield tr("It has a signed report.")
    elif study.status.has_report:
        yield tr("It has a report that is not signed.")
    if outbox_corrections.has_unsent(tx, study.id):
        yield tr("Its report is withdrawn from the outbox.")
    yield from _beyond_reach(tx, study)


def of_move(
    tx: Transaction, study: Study, outcome: Study, *, is_text_dropped: bool
) -> Iterator[str]:
    if study.status is Status.SIGNED:
        yield tr(
            "The signed report stays as it is, and will say that it was signed under another "
            "identity. Check its indication and comparison, and add an addendum."
        )
    elif is_text_dropped:
        yield tr(
            "The unsigned report was begun from a draft for an adult. "
            "It goes into the history, and the study is unread again."
        )
    elif study.status.has_report:
        yield tr(
            "The unsigned findings and impression are kept, and the comparison is cleared. "
            "The whole text as it is now goes into the history."
        )
    if study.status is Status.PRELIMINARY:
        yield tr("The report is no longer preliminary. Tell whoever has acted on it.")
    receivers = outbox_corrections.receivers(tx, study.id)
    if receivers or outbox_corrections.has_unsent(tx, study.id):
        yield tr("The report is held in the outbox until you send it under the new identity.")
    if _shares_id(tx, study, outcome):
        yield tr("This patient ID is also in use with another name or birth date.")
    yield from _beyond_reach(tx, study)
    yield tr("The image files are not changed. Correct the study in the PACS too.")


def _beyond_reach(tx: Transaction, study: Study) -> Iterator[str]:
    for name in outbox_corrections.receivers(tx, study.id):
        yield tr("{} has already received the report. Correct it there.").format(name)
    # What went to a peer has been named above.
    copies = [
        entry
        for entry in audit.entries(tx, study.id)
        if entry.act in _COPYING and "outbox" not in entry.facts
    ]
    if copies:
        message = tr(
            "Times that the report was exported, printed or copied: {}, last on {}. "
            "Recall those copies; the audit trail lists them."
        )
        yield message.format(len(copies), f"{copies[-1].at.astimezone():%Y-%m-%d %H:%M}")
    if days := _later_reports(tx, study):
        message = tr("The former patient's later reports may compare with this study: {}.")
        yield message.format(", ".join(days))


def _later_reports(tx: Transaction, study: Study) -> list[str]:
    day = study.exam.performed_on
    others = (each for each in studies.of_patient(tx, study.patient.id) if each.id != study.id)
    days = (each.exam.performed_on for each in others if each.status.has_report)
    return sorted({str(later) for later in days if day and later and later >= day})


def _shares_id(tx: Transaction, study: Study, outcome: Study) -> bool:
    who = outcome.patient.identity
    namesakes = patients.with_id(tx, who.patient_id, who.issuer) if who.patient_id else []
    others = (each for each in namesakes if each.identity.key != who.key)
    return any(own.id != study.id for each in others for own in studies.of_patient(tx, each.id))
