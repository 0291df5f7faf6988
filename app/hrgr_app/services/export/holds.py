"""The reasons to hold a report back, because it might reach the wrong patient's record.

Whoever releases a held report waives the reasons that there were, and no later one.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

from hrgr_core.interop.identifiers import short_id
from hrgr_core.translation import Message
from hrgr_db import corrections, studies
from hrgr_db.database import Transaction
from hrgr_db.records import Identity, Study
from hrgr_db.studies import Conflict, ConflictKind


@dataclass(frozen=True)
class HoldReason:
    """One reason for which a person must check the patient before a report goes."""

    key: str
    """A key that is the same for the same reason, at any station and in any language."""
    message: Message


def local_hold_reasons(tx: Transaction, study: Study) -> list[HoldReason]:
    """Return the reasons that the workspace itself gives. The outbox also asks the PACS."""
    study_conflicts = studies.conflicts_of(tx, study.id)
    return hold_reasons(study, study_conflicts, corrections.signed_under(tx, study))


def hold_reasons(
    study: Study, study_conflicts: Iterable[Conflict], signed_under: Identity | None
) -> list[HoldReason]:
    """Return the reasons that follow from a study's conflicts and from who it was signed under."""
    reasons = []
    if study.is_signed_on_rejected:
        message = Message("An image was rejected after this report was signed.")
        reasons.append(HoldReason(f"rejected {study.image_revision}", message))
    if signed_under:
        message = Message("The study was moved to another patient after its report was signed.")
        reasons.append(HoldReason("moved", message))
    for conflict in study_conflicts:
        if conflict.kind is ConflictKind.ACCESSION:
            message = Message(
                "Another study has the same accession number, "
                "so another system could file the report under that one."
            )
        else:
            message = Message(
                "An identifier of this study is also in use with another name or birth date, "
                "so another system could file the report under the wrong patient."
            )
        if conflict.puts_in_doubt(study):
            reasons.append(
                HoldReason(f"{conflict.kind} {short_id(*map(str, conflict.other.key))}", message)
            )
    return reasons


def describe_hold_reasons(reasons: Iterable[HoldReason]) -> Message:
    """Join the reasons' sentences into one message, without repeating any."""
    messages = list(dict.fromkeys(reason.message for reason in reasons))
    return reduce(lambda first, second: Message("{} {}", (first, second)), messages)
