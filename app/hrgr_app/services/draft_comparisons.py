"""Compares each signed report with its first draft, once, for the Accuracy and Training pages."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from hrgr_app.services.layouts import read_layouts
from hrgr_core.drafts import Draft
from hrgr_core.evaluation.text import word_edits
from hrgr_core.nlp.labeller import labeller_version, without_headings
from hrgr_core.nlp.languages import language
from hrgr_core.reports.arranging import draft_lines, layout_of
from hrgr_core.reports.layouts import Layout, stock_layouts
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.templates.library import TemplateLibrary
from hrgr_db import draft_comparisons, reports, site_findings
from hrgr_db.database import Transaction
from hrgr_db.draft_comparisons import DraftComparison, DraftUse
from hrgr_db.indexing import Index
from hrgr_db.reports import SignedReport

_RULES = 1
"""Raise it whenever the same report would be compared differently."""


def _read(tx: Transaction, study_ids: Collection[int]) -> list[DraftComparison]:
    signed = reports.signed_of(tx, study_ids)
    layouts = [each for own in read_layouts(tx).values() for each in own.layouts]
    unused = draft_comparisons.unused_drafts(tx, [s.study_id for s in signed if not _begun_from(s)])
    return [_compare(each, unused.get(each.study_id), layouts) for each in signed]


def _begun_from(signed: SignedReport) -> Draft | None:
    first = signed.drafts.get(None)
    return first if first and not first.declined else None


def _compare(
    signed: SignedReport, unused: Draft | None, layouts: Sequence[Layout]
) -> DraftComparison:
    study, day = signed.study_id, signed.signature.signed_at.astimezone().date()
    first = _begun_from(signed)
    draft = first or unused or signed.drafts.get(None)
    if signed.signature.signer is None:
        return DraftComparison(study, DraftUse.IMPORTED, day)
    if draft is None or draft.declined:
        return DraftComparison(study, DraftUse.DECLINED if draft else DraftUse.NO_DRAFT, day)
    # By the parser that labels the report, so that a draft signed untouched has no error.
    parse = language(draft.language).parse
    comparison = DraftComparison(
        study,
        DraftUse.UNUSED,
        day,
        signed.signature.signer,
        draft.model,
        stated=frozenset().union(*(parse(sentence.text).stated for sentence in draft.sentences)),
        asked=frozenset(draft.open),
        assessed=frozenset(draft.probabilities).difference(draft.not_assessed),
    )
    if first is None:
        return comparison
    edits, words = _count_edits(first, signed.report.findings.text, layouts)
    return replace(comparison, draft_use=DraftUse.BEGUN_FROM, edits=edits, words=words)


def _count_edits(draft: Draft, findings: str, layouts: Sequence[Layout]) -> tuple[int, int]:
    """Return the word edits and the signed words, with the draft in the report's own layout."""
    written_in = language(draft.language)
    known = (*layouts, *stock_layouts(written_in))
    layout = layout_of(SourcedText.typed(findings), written_in, known)
    lines = draft_lines(draft, TemplateLibrary((), written_in), layout)
    drafted = "\n".join(label + written_in.join(s.text for s in own) for label, own in lines)
    offered, signed = (
        written_in.scored_tokens(without_headings(text, written_in)) for text in (drafted, findings)
    )
    return (word_edits(offered, signed), len(signed)) if offered and signed else (0, 0)


def _version(tx: Transaction) -> str:
    site_findings.load(tx)
    return f"{_RULES} {labeller_version()}"


INDEX = Index("drafts", _read, draft_comparisons.replace, _version)
