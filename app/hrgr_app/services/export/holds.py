"""The reasons to doubt that a report would reach the right patient's record.

Whoever releases a held report waives the doubts that there were, and no later one.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from hrgr_core.interop.identifiers import short_id
from hrgr_core.translation import tr
from hrgr_db import corrections, studies
from hrgr_db.database import Transaction
from hrgr_db.records import Conflict, ConflictKind, Identity, Study


@dataclass(frozen=True)
class HoldReason:
    key: str
    """The same for the same doubt, at any station and in any language."""
    text: str


def local_hold_reasons(tx: Transaction, study: Study) -> list[HoldReason]:
    """Return those that the workspace itself gives. The outbox also asks the PACS."""
    clashes = studies.conflicts_of(tx, study.id)
    return hold_reasons(study, clashes, corrections.signed_under(tx, study))


def hold_reasons(
    study: Study, clashes: Iterable[Conflict], signed_under: Identity | None
) -> list[HoldReason]:
    doubts = []
    if study.is_signed_on_rejected:
        text = tr("An image was rejected after this report was signed.")
        doubts.append(HoldReason(f"rejected {study.image_revision}", text))
    if signed_under:
        text = tr("The study was moved to another patient after its report was signed.")
        doubts.append(HoldReason("moved", text))
    for conflict in clashes:
        if conflict.kind is ConflictKind.ACCESSION:
            text = tr(
                "Another study has the same accession number, "
                "so another system could file the report under that one."
            )
        else:
            text = tr(
                "An identifier of this study is also in use with another name or birth date, "
                "so another system could file the report under the wrong patient."
            )
        if conflict.puts_in_doubt(study):
            doubts.append(
                HoldReason(f"{conflict.kind} {short_id(*map(str, conflict.other.key))}", text)
            )
    return doubts


def describe_hold_reasons(doubts: Iterable[HoldReason]) -> str:
    return " ".join(dict.fromkeys(doubt.text for doubt in doubts))
