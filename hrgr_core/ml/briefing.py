"""From the classifier's probabilities to what the agent is asked to write."""

from collections.abc import Sequence, Set

from hrgr_core.ml.agent.rules import Brief
from hrgr_core.ml.manifest import FindingRecord


def make_brief(
    records: Sequence[FindingRecord],
    probabilities: Sequence[float],
    *,
    conditioned: bool,
    findings: Set[str] | None = None,
) -> Brief:
    """`findings`, a radiologist's own choice, replace the likely ones."""
    pairs = zip(records, probabilities, strict=True)
    likely = frozenset(record.name for record, chance in pairs if chance >= record.threshold)
    blind = frozenset(record.name for record in records if not record.assessed)
    if findings is not None:
        suspected = (likely & blind).difference(findings)
        return Brief(frozenset(findings), suspected, likely, templates_only=blind)
    if not conditioned:
        return Brief(likely=likely)
    # A high score for something that it cannot assess is no ground to report it, nor to deny it.
    return Brief(likely - blind, suspected=likely & blind, likely=likely, templates_only=blind)
