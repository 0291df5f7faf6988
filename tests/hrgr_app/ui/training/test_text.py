"""The Training page's sentences."""

from dataclasses import replace

from hrgr_app.ui.training.text import run_summary_text
from hrgr_core.evaluation.finding_results import FindingChange, FindingResult
from hrgr_core.evaluation.promotion import Evidence, Outcome, Verdict
from hrgr_db.models import ModelRecord
from hrgr_db.records import ModelOrigin


def test_a_retrained_image_model_names_the_serious_findings_that_no_cases_could_test():
    cases = {"pneumothorax": 2, "effusion": 40, "granuloma": 0}
    results = tuple(
        FindingResult(name, FindingChange.RECALIBRATED, True, count, 100, 15)
        for name, count in cases.items()
    )
    model = ModelRecord("new", ModelOrigin.TUNED)
    outcome = Outcome("new", "old", Verdict.BETTER, "", Evidence(None), findings=results)
    assert "still sees" not in run_summary_text(model, outcome)
    retrained = replace(outcome, encoder_tuned=True)
    assert run_summary_text(model, retrained).endswith("still sees: pneumothorax.")
