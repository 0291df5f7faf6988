"""What must be true of a whole report, in its study, before it is signed.

`checks` looks at the text alone. This module adds what only the open study knows: its unanswered
questions, its annotations and its prior, the views that could not be shown, and an impression that
has become outdated.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from hrgr_core.drafts import Draft, Source
from hrgr_core.errors import HrgrError
from hrgr_core.names import finding_label, findings_in_words
from hrgr_core.nlp import languages
from hrgr_core.nlp.language import Language
from hrgr_core.reports.checks import check_report, unfilled_fields
from hrgr_core.reports.critical import CriticalRecord
from hrgr_core.reports.editing import sentences_of, stated_in
from hrgr_core.reports.fields import fields_in
from hrgr_core.reports.impression import suggest_impression
from hrgr_core.reports.omissions import empty_headings, empty_impression, unanswered_prior
from hrgr_core.reports.prior_findings import PriorReport
from hrgr_core.reports.problems import Problem, ProblemKind, parse_sections
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.questions import (
    open_questions,
    questions_in,
    questions_of,
    without_questions,
)
from hrgr_core.reports.report import Report, Section, SuggestedImpression
from hrgr_core.reports.sides import AnnotatedSide, annotation_errors
from hrgr_core.translation import tr


@dataclass(frozen=True)
class StudyContext:
    """The facts about a study that the checks need beside its report."""

    views_shown: int
    views_not_shown: int = 0
    has_prior: bool = False
    sex: str = ""
    referral: str = ""
    """The indication as the referrer wrote it."""
    former_prior_dates: Collection[str] = ()
    """The dates of studies that have since been moved to another patient, or removed."""
    priors: Sequence[PriorReport] = ()
    """The signed reports of the chest studies that are surely this patient's, the newest first."""
    performed_on: date | None = None
    annotated_sides: Sequence[AnnotatedSide] = ()
    critical: CriticalRecord = field(default_factory=CriticalRecord)


def report_problems(
    report: Report,
    language: Language,
    study: StudyContext,
    *,
    unanswered: Sequence[str] = (),
    likely: Collection[str] = (),
) -> list[Problem]:
    """Return every problem that the signer must fix or acknowledge.

    `unanswered` and `likely` are the findings that the model left open, and that it finds likely.
    """
    sections = _without_referral_brackets(report.sections, study.referral)
    sections[Section.FINDINGS] = without_questions(report.findings)
    problems = _check_text(sections, language, study, likely)
    if not any(problem.section == Section.IMPRESSION for problem in problems):
        problems += _outdated_impression(report, language)
    sentences = parse_sections(sections, language)
    problems += annotation_errors(sentences, study.annotated_sides)
    problems += empty_headings(report.findings.text)  # With its questions, which fill a heading.
    if study.priors:
        end = len(report.findings.text)
        problems += unanswered_prior(study.priors[0], study.performed_on, sentences, end, language)
    problems = [
        *_views_not_shown(report.findings, language, study),
        *question_problems(report.findings, language, unanswered),
        *_carried_problems(report.findings, language, study.priors),
        *problems,
        *_former_priors(report, study),
    ]
    # No impression can be suggested while a field or a question is open.
    is_blocked = any(problem.blocks for problem in problems)
    return problems if is_blocked else [*problems, *empty_impression(sections)]


def addendum_problems(
    addendum: str,
    report: Report,
    language: Language,
    study: StudyContext,
    *,
    likely: Collection[str] = (),
) -> list[Problem]:
    """Check an addendum as a report of its own, since it may well contradict the signed one."""
    sections: dict[str, str] = {Section.FINDINGS: addendum, Section.COMPARISON: report.comparison}
    problems = _check_text(sections, language, study, likely)
    return [
        replace(
            problem,
            section=Section.ADDENDUM,
            other=problem.other and replace(problem.other, section=Section.ADDENDUM),
        )
        for problem in problems
        if problem.section == Section.FINDINGS
    ]


def question_problems(
    findings: SourcedText, language: Language, unanswered: Sequence[str]
) -> Iterator[Problem]:
    """Yield a problem for each open question, at its field or else at the end of the findings."""
    places = {s.origin.question: (s.start, s.end) for s in sentences_of(findings, language)}
    end = len(findings.text)
    for finding in dict.fromkeys([*filter(None, places), *unanswered]):
        text = tr("{}? This question is not answered.").format(finding_label(finding))
        place = places.get(finding, (end, end))
        yield Problem(ProblemKind.UNFILLED_FIELD, Section.FINDINGS, *place, text, finding)


def require_complete(report: Report, first_draft: Draft | None, referral: str) -> None:
    """Raise an error if the report is empty, or has an open question or an unfilled field."""
    require_text(report)
    unanswered = questions_in(report.findings)
    if first_draft and not unanswered:
        asked, language = (
            questions_of({None: first_draft}),
            languages.language(first_draft.language),
        )
        still_open = open_questions(asked, report.findings, report.ticks, language)
        unanswered = [each.finding for each in still_open]
    if unanswered:
        message = tr("Answer the report's open questions first: {}.")
        raise HrgrError(message.format(findings_in_words(unanswered)))
    if any(at.is_unconfirmed and text.strip(" .。") for text, at in report.findings.pieces()):
        raise HrgrError(tr("Mark each sentence that was carried from the prior first."))
    require_filled(_without_referral_brackets(report.sections, referral))


def require_text(report: Report) -> None:
    """Raise an error if the report has neither findings nor an impression."""
    if report.is_empty:
        raise HrgrError(tr("An empty report cannot be signed; write findings or an impression."))


def require_filled(sections: Mapping[str, str]) -> None:
    """Raise an error that names the first unfilled field, if there is one."""
    if problem := next(unfilled_fields(sections), None):
        raise HrgrError(problem.message)


def suggestion_from(findings: SourcedText, text: str, language: Language) -> SuggestedImpression:
    """Return an impression that the app writes, with what shows later that it is outdated."""
    stated = tuple(sorted(stated_in(findings, language)))
    return SuggestedImpression(text, stated, suggest_impression(findings.text, language))


def find_suggestion(
    impression: str, suggested: SuggestedImpression | None
) -> tuple[int, int] | None:
    """Return where a suggested impression is, if it still stands unedited on lines of its own."""
    if suggested is None:
        return None
    start = f"\n{impression}\n".find(f"\n{suggested.text}\n")
    return (start, start + len(suggested.text)) if start >= 0 else None


def _check_text(
    sections: Mapping[str, str], language: Language, study: StudyContext, likely: Collection[str]
) -> list[Problem]:
    return check_report(
        sections,
        language,
        has_prior=study.has_prior,
        sex=study.sex,
        likely=likely,
        calls=study.critical,
    )


def _without_referral_brackets(sections: Mapping[str, str], referral: str) -> dict[str, str]:
    """Return the sections with the referrer's brackets blanked: "Cough [R05]" is no field."""
    text = sections[Section.INDICATION]
    for each in fields_in(text):
        if text[each.start : each.end] in referral:
            text = text[: each.start].ljust(each.end) + text[each.end :]
    return {**sections, Section.INDICATION: text}


def _outdated_impression(report: Report, language: Language) -> Iterator[Problem]:
    """Yield a problem if the findings have changed under an unedited suggested impression."""
    place = find_suggestion(report.impression, report.suggestion)
    if place is None or report.suggestion is None:
        return
    basis = report.suggestion.basis
    if basis == suggest_impression(report.findings.text, language):
        return
    if changed := stated_in(report.findings, language) ^ set(report.suggestion.stated):
        message = tr("The findings have changed since this impression was made: {}.")
        message = message.format(findings_in_words(sorted(changed)))
        yield Problem(ProblemKind.CONTRADICTION, Section.IMPRESSION, *place, message)
    elif basis is not None:
        message = tr("The findings have changed since this impression was made.")
        yield Problem(ProblemKind.CONTRADICTION, Section.IMPRESSION, *place, message)


def _views_not_shown(
    findings: SourcedText, language: Language, study: StudyContext
) -> Iterator[Problem]:
    """Yield a problem if a view is missing. Without any view, only typed text can be signed."""
    shown, missing, end = study.views_shown, study.views_not_shown, len(findings.text)
    sentences = sentences_of(findings, language)
    drafted = [s for s in sentences if s.carried or s.origin.source is not Source.USER]
    if drafted and not shown:
        text = tr("No view can be shown, so drafted sentences cannot be signed.")
        place = drafted[0].start, drafted[-1].end
        yield Problem(ProblemKind.DRAFT_WITHOUT_VIEW, Section.FINDINGS, *place, text)
    elif missing or not shown:
        some = tr("Only {} of this study's {} views can be shown.").format(shown, shown + missing)
        text = some if shown else tr("No view of this study can be shown.")
        yield Problem(ProblemKind.VIEW_NOT_SHOWN, Section.FINDINGS, end, end, text)


def _carried_problems(
    findings: SourcedText, language: Language, priors: Sequence[PriorReport]
) -> Iterator[Problem]:
    """Yield a problem for each unconfirmed sentence, and one if their prior has changed since."""
    carried = [(each, each.carried) for each in sentences_of(findings, language) if each.carried]
    for each, record in carried:
        if record.progress is None:
            text = tr("Carried from the prior, and not yet marked: “{}”").format(each.text)
            yield Problem(ProblemKind.UNFILLED_FIELD, Section.FINDINGS, each.start, each.end, text)
    addenda = {prior.study_id: len(prior.addenda) for prior in priors}
    for each, record in carried:
        if addenda.get(record.study) != record.addenda:
            text = (
                tr("The prior has had an addendum since this was carried from it.")
                if record.study in addenda
                else tr("This was carried from a report that may not be this patient's.")
            )
            yield Problem(ProblemKind.NO_PRIOR, Section.FINDINGS, each.start, each.end, text)
            return


def _former_priors(report: Report, study: StudyContext) -> Iterator[Problem]:
    """Yield a problem for each date of a prior that has turned out not to be this patient's."""
    message = tr("The study of {} has been moved to another patient, or removed.")
    for day in sorted(study.former_prior_dates):
        for section, text in report.sections.items():
            if (start := text.find(day)) >= 0:
                end = start + len(day)
                yield Problem(ProblemKind.NO_PRIOR, section, start, end, message.format(day))
