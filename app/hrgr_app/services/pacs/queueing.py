"""Which signed reports enter the outbox."""

from hrgr_db import addenda, outbox, peers, reports, studies
from hrgr_db.database import Transaction
from hrgr_db.records import Study, StudyKind

_SAMPLE_STUDY_UID = "1.3.6.1.4.1.5962.1.2.9.20040826185059.5457"


def queue_report(tx: Transaction, study_id: int) -> int:
    """Enters its newest version for each peer that is to get it, and says for how many.

    Signing calls this in its own transaction, so no crash can come between the two.
    """
    # A peer that is switched off would otherwise keep a report that an addendum has overturned.
    holders = outbox.recipients(tx, study_id)
    takers = [key for key, peer in peers.in_use(tx).items() if peer.takes_reports or key in holders]
    if not takers or not is_the_departments(studies.get(tx, study_id)):
        return 0
    signed, added = reports.signed(tx, study_id), addenda.of_study(tx, study_id)
    # An addendum to an imported report is entered, so that someone sees that it cannot go.
    if signed is None or (signed[1].signer is None and not added):
        return 0
    return sum(outbox.add(tx, study_id, peer_id, 1 + len(added)) for peer_id in takers)


def is_the_departments(study: Study) -> bool:
    """Pictures, collections and the sample name no patient whom a PACS or a RIS knows."""
    return study.exam.kind is StudyKind.DICOM and study.exam.uid != _SAMPLE_STUDY_UID
