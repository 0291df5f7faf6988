"""Labels each signed report once, for the pages that count findings over all of them."""

import hashlib
from collections.abc import Collection, Mapping

from hrgr_core.nlp.findings import is_site_finding
from hrgr_core.nlp.labeller import (
    built_in_version,
    label_report,
    label_sections,
    labeller_version,
    may_name_site_finding,
)
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.statements import Assertion
from hrgr_db import report_labels, site_findings
from hrgr_db.database import Transaction
from hrgr_db.indexing import Index
from hrgr_db.report_labels import ReportLabels, SignedText


def version(tx: Transaction) -> str:
    """Return a text that changes whenever a report could be labelled differently."""
    site_findings.load(tx)
    return labeller_version()


def read(tx: Transaction, study_ids: Collection[int]) -> dict[int, ReportLabels | None]:
    """Label the studies' reports, and return the labels that differ from those stored.

    After a site has added a finding, only the reports that hold its words are parsed again.
    """
    site_findings.load(tx)
    stored = report_labels.of_studies(tx, study_ids)
    texts = report_labels.signed_texts(tx, study_ids)
    changes: dict[int, ReportLabels | None] = dict.fromkeys(stored.keys() - texts.keys())
    for study_id, text in texts.items():
        whole = "\n".join((text.findings, text.impression, *text.addenda))
        digest = hashlib.sha256(f"{built_in_version()}{text}".encode(errors="replace"))
        source, old = digest.hexdigest()[:12], stored.get(study_id)
        is_current = old is not None and old.source == source and not _has_site_finding(old)
        if is_current and not may_name_site_finding(whole):
            continue
        if (new := _label(text, source)) != old:
            changes[study_id] = new
    return changes


def write(
    tx: Transaction, study_ids: Collection[int], changes: Mapping[int, ReportLabels | None]
) -> None:
    """Store what `read` returned."""
    report_labels.replace(tx, changes)


def _has_site_finding(labels: ReportLabels) -> bool:
    return any(map(is_site_finding, labels.present | labels.uncertain))


def _label(text: SignedText, source: str) -> ReportLabels:
    language = language_of(text.findings.strip() or text.impression)
    labels = label_sections((text.findings, text.impression), language)
    for addendum in text.addenda:
        labels |= label_report(addendum, language)
    present, uncertain = (
        frozenset(finding for finding, status in labels.items() if status is wanted)
        for wanted in (Assertion.PRESENT, Assertion.UNCERTAIN)
    )
    return ReportLabels(language.code, present, uncertain, source)


INDEX = Index("labels", read, write, version)
