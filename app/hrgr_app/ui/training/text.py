"""The sentences in which the Training page describes models, runs and their results."""

from dataclasses import replace

from hrgr_app.services.models import ModelRegistry, model_name, reason_given, rollback_text
from hrgr_app.services.training.findings import FindingStatus
from hrgr_app.services.training.overview import Advice, Overview
from hrgr_app.services.training.results import VoteTally, tested_on_text
from hrgr_core.evaluation.finding_results import BOXES_TO_PLACE
from hrgr_core.evaluation.promotion import Outcome, Verdict
from hrgr_core.names import finding_label, findings_in_words
from hrgr_core.training.tuning.snapshot import MIN_REPORTS, left_out_text
from hrgr_core.translation import Message, tr
from hrgr_db.models import ModelRecord
from hrgr_db.records import ModelOrigin


def advice_text(overview: Overview) -> str:
    """Say whether fine-tuning is worthwhile now, and why."""
    if plan := overview.unfinished:
        text = tr("A run on {} reports stopped before its end, and can go on from there.")
        return text.format(plan.reports)
    new = overview.examples.untried
    return {
        Advice.TOO_FEW: tr(
            "Too few reports: fine-tuning needs {} signed ones with findings and images."
        ).format(MIN_REPORTS),
        Advice.TOO_FEW_PATIENTS: tr("Fine-tuning needs reports of more patients."),
        Advice.NEW_TO_TEACH: tr(
            "Fine-tuning is worthwhile: there are new cases or boxes of {}."
        ).format(findings_in_words(overview.ready_to_learn)),
        Advice.CANDIDATE_WAITS: tr("A better model is waiting to be activated."),
        Advice.LITTLE_NEW: tr(
            "Fine-tuning is not worthwhile yet. Reports signed since the last run: {}."
        ).format(new),
        Advice.LITTLE_TO_GAIN: tr("Fine-tuning would gain little: the drafts need few edits."),
        Advice.WORTH_IT: tr(
            "Fine-tuning is worthwhile: {} reports are new. Drafts change only if you activate "
            "the new model."
        ).format(new),
    }[overview.advice]


def headline_text(model: ModelRecord, registry: ModelRegistry) -> str:
    """Say how a model compares with the one that it was tuned from, or else just name it."""
    if model.verdict is None or model.parent is None:
        return model_name(model)
    return {
        Verdict.BETTER: tr("“{}” is better than “{}”"),
        Verdict.WORSE: tr("“{}” is worse than “{}”"),
        Verdict.UNDECIDED: tr("Too few reports to tell whether “{}” is better than “{}”"),
    }[model.verdict].format(model_name(model), model_name(registry.find(model.parent)))


def reason_text(model: ModelRecord) -> str:
    """Return the reason for a model's verdict, with its findings in the window's language."""
    reason = Message.decode(model.reason)
    arguments = tuple(
        findings_in_words(name.key.replace(" ", "_") for name in each)
        if isinstance(each, tuple)
        else each
        for each in reason.arguments
    )
    return str(replace(reason, arguments=arguments))


def status_text(model: ModelRecord, registry: ModelRegistry) -> str:
    """Say why a model should or should not be used, and whether it is."""
    if model.reason:
        reason = reason_text(model)
    elif model.origin is ModelOrigin.STARTER:
        reason = tr("It came with the app, and has seen none of your reports.")
    else:
        reason = tr("It was trained elsewhere, and has not been tested on your reports.")
    if model != registry.active:
        use = tr("“{}” stays in use.").format(model_name(registry.active))
        use = f"{use} {rollback_text(model, registry)}"
    elif registry.activations:
        last = registry.activations[-1]
        use = tr("It is in use, activated by {} on {:%Y-%m-%d %H:%M}.").format(
            last.author, last.at.astimezone()
        )
        use = f"{use} {reason_given(last)}"
    else:
        use = tr("It is in use.")
    return f"{reason} {use}".strip()


def run_summary_text(model: ModelRecord, outcome: Outcome) -> str:
    """Say what a run learned from, and what it changed."""
    taught = findings_in_words(outcome.taught_findings)
    parts = (
        tested_on_text(outcome),
        model.signer and tr("All signed by {}.").format(model.signer),
        left_out_text(outcome.skipped),
        tr("New templates: {}. Reworded: {}.").format(
            len(outcome.new_templates), len(outcome.reworded_templates)
        ),
        taught and tr("Detection changed for: {}.").format(taught),
    )
    return " ".join(part for part in parts if part)


def finding_state_text(status: FindingStatus) -> str:
    """Say in a few words what the active model does about a finding."""
    if status.is_retired:
        return tr("Retired")
    if not status.assessed:
        return tr("Cannot assess it")
    return tr("Finds and places it") if status.has_places else tr("Finds it")


def last_run_text(status: FindingStatus) -> str:
    """Say what the last run made of a finding and why, or nothing if it did not know it."""
    return str(status.last_run.explanation) if status.last_run else ""


def finding_text(status: FindingStatus) -> str:
    """Say what a finding still needs before the model can learn it, and what the last run did."""
    name = finding_label(status.key)
    if status.is_retired:
        return tr("{}: retired. It is not recognised, offered or drafted.").format(name)
    if status.cases < status.cases_needed:
        cases = tr("{0}: {1} of the {2} cases that a run needs.")
    else:
        cases = tr("{0}: enough cases for a run ({1}).")
    boxes = tr("To learn where it is, the model needs boxes on {1} studies, and has {0}.")
    needs_boxes = not status.has_places and status.boxed < BOXES_TO_PLACE
    parts = (
        cases.format(name, status.cases, status.cases_needed),
        boxes.format(status.boxed, BOXES_TO_PLACE) if needs_boxes else "",
        tr("Last run: {}").format(last_run_text(status)) if status.last_run else "",
    )
    return " ".join(filter(None, parts))


def votes_text(tally: VoteTally) -> str:
    """Say how often readers preferred the new model's draft in the blind comparison."""
    ties = tr("No preference: {}.").format(tally.neither) if tally.neither else ""
    if (rate := tally.rate) is None:
        return ties
    text = tr("The new model was preferred in {} of {}: {:.0%} ({:.0%} to {:.0%}). {}")
    chosen = tally.candidate + tally.parent
    return text.format(tally.candidate, chosen, rate.value, rate.low, rate.high, ties).strip()
