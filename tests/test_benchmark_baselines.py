import pytest
import torch

from benchmarks.captioners.networks import CAPTIONERS
from benchmarks.captioners.training import captioner_drafts
from hrgr_core.model.conditioning import Conditioning
from hrgr_core.progress import ignore_progress
from hrgr_core.training.agent_training import ReportedStudy
from tests.support.toy_collection import quick_settings


@pytest.mark.parametrize("name", CAPTIONERS)
def test_a_baseline_learns_to_tell_two_images_apart(name, tmp_path):
    torch.manual_seed(0)
    reports = ["Heart normal. No effusion.", "Large heart."]
    studies = [ReportedStudy(torch.rand(4, 256), report, Conditioning()) for report in reports]
    drafts = captioner_drafts(
        CAPTIONERS[name],
        *(studies * 16, studies, studies),
        quick_settings(),
        tmp_path / "checkpoint",
        ignore_progress,
    )
    assert drafts == reports
