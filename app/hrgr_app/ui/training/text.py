"""The Training page's facts, in words."""

from collections.abc import Mapping

from PySide6.QtCore import QObject

from hrgr_app.services.models import ModelRegistry
from hrgr_app.services.training.overview import Advice, Overview, Period
from hrgr_app.services.training.results import VoteTally
from hrgr_core.evaluation.promotion import MIN_REPORTS_TO_JUDGE, Outcome, Verdict
from hrgr_core.names import findings_in_words, join_list
from hrgr_core.training.tuning.events import Started
from hrgr_core.training.tuning.snapshot import MIN_REPORTS
from hrgr_core.translation import Message, tr
from hrgr_db.models import ModelRecord
from hrgr_db.records import ModelOrigin


class TrainingWords(QObject):
    def advice(self, overview: Overview) -> str:
        if plan := overview.unfinished:
            text = tr("A run on {} reports stopped before its end, and can go on from there.")
            return text.format(plan.reports)
        material, new = overview.examples, overview.untried_reports
        return {
            Advice.TOO_FEW: tr(
                "Too few reports: fine-tuning needs {} signed ones with findings and images."
            ).format(MIN_REPORTS),
            Advice.TOO_FEW_PATIENTS: tr("Fine-tuning needs reports of more patients."),
            Advice.TOO_FEW_TO_JUDGE: tr(
                "A run could not be judged yet. About one patient in four is held out for the "
                "verdict, which takes {} reports and has {}."
            ).format(MIN_REPORTS_TO_JUDGE, material.held_out),
            Advice.CANDIDATE_WAITS: tr("A better model is waiting to be activated."),
            Advice.LITTLE_NEW: tr(
                "A run is hardly worth it yet. Reports signed since the last one: {}."
            ).format(new),
            Advice.LITTLE_TO_GAIN: tr(
                "A run is hardly worth it: the drafts need little correcting."
            ),
            Advice.WORTH_IT: tr(
                "A run is worth it: {} reports are new. Drafts change only if you activate it."
            ).format(new),
        }[overview.advice]

    def left_out(self, counts: Mapping[str, int]) -> str:
        reasons = join_list(
            tr("{count} {reason}").format(count=count, reason=tr(reason))
            for reason, count in counts.items()
        )
        return tr("Left out: {}.").format(reasons) if counts else ""

    def device(self, device: Started | None) -> str:
        if device is None:
            return tr("Looking for a GPU…")
        has_gpu = device.device in ("cuda", "mps")
        place = tr("Trains on the GPU.") if has_gpu else tr("Trains on the CPU.")
        return f"{place} {device.reason}"

    def effort_title(self, period: Period) -> str:
        return {
            Period.DAY: tr("Corrections in 100 words, by day"),
            Period.WEEK: tr("Corrections in 100 words, by week"),
            Period.MONTH: tr("Corrections in 100 words, by month"),
        }[period]

    def origin(self, model: ModelRecord) -> str:
        return {
            ModelOrigin.STARTER: tr("Starter"),
            ModelOrigin.IMPORTED: tr("Imported by {}").format(model.author),
            ModelOrigin.TUNED: tr("Fine-tuned by {}").format(model.author),
        }[model.origin]

    def verdict(self, verdict: Verdict | None) -> str:
        return {
            None: "",
            Verdict.BETTER: tr("Better"),
            Verdict.WORSE: tr("Worse"),
            Verdict.UNDECIDED: tr("Too few to tell"),
        }[verdict]

    def headline(self, model: ModelRecord) -> str:
        return {
            None: tr("Model {0}"),
            Verdict.BETTER: tr("Model {0} is better than {1}"),
            Verdict.WORSE: tr("Model {0} is worse than {1}"),
            Verdict.UNDECIDED: tr("Too few reports to tell whether {0} is better than {1}"),
        }[model.verdict].format(model.version, model.parent)

    def standing(self, model: ModelRecord, shelf: ModelRegistry) -> str:
        """Why it is or is not to be used, and whether it is."""
        reason = str(Message.decode(model.reason)) or {
            ModelOrigin.STARTER: tr("It came with the app, and has seen none of your reports."),
        }.get(model.origin, tr("It was trained elsewhere, and has no verdict on your reports."))
        if model != shelf.active:
            use = tr("Model {} stays in use.").format(shelf.active.version)
        elif shelf.activations:
            last = shelf.activations[-1]
            use = tr("It is in use, activated by {} on {:%Y-%m-%d %H:%M}.").format(
                last.author, last.at.astimezone()
            )
        else:
            use = tr("It is in use.")
        return f"{reason} {use}"

    def data(self, model: ModelRecord, outcome: Outcome) -> str:
        taught = findings_in_words(outcome.taught_findings)
        parts = (
            tr("Learned from {} reports; judged on {} of other patients.").format(
                len(outcome.learned_from), len(outcome.drafts)
            ),
            model.signer and tr("All signed by {}.").format(model.signer),
            self.left_out(outcome.skipped),
            tr("New templates: {}. Reworded: {}.").format(
                len(outcome.new_templates), len(outcome.reworded_templates)
            ),
            taught and tr("Detection changed for: {}.").format(taught),
        )
        return " ".join(part for part in parts if part)

    def preference(self, tally: VoteTally) -> str:
        ties = tr("No preference: {}.").format(tally.neither) if tally.neither else ""
        if (rate := tally.rate) is None:
            return ties
        text = tr("The new model was preferred in {} of {}: {:.0%} ({:.0%} to {:.0%}). {}")
        chosen = tally.candidate + tally.parent
        return text.format(tally.candidate, chosen, rate.value, rate.low, rate.high, ties).strip()
