import pytest
import torch

from benchmarks.captioners.networks import CAPTIONERS
from benchmarks.captioners.training import captioner_drafts
from hrgr_core.ml.agent.rules import Brief
from hrgr_core.ml.training.agent_stages import ReportedStudy
from hrgr_core.progress import ignore_progress
from tests.support.toy_collection import quick_settings


@pytest.mark.parametrize("name", CAPTIONERS)
def test_a_baseline_learns_to_tell_two_images_apart(name, tmp_path):
    torch.manual_seed(0)
    reports = ["Heart normal. No effusion.", "Large heart."]
    studies = [ReportedStudy(torch.rand(4, 256), report, Brief()) for report in reports]
    drafts = captioner_drafts(
        CAPTIONERS[name],
        *(studies * 16, studies, studies),
        quick_settings(),
        tmp_path / "checkpoint",
        ignore_progress,
    )
    assert drafts == reports
