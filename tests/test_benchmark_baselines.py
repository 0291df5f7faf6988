import pytest
import torch

from benchmarks.paper.baselines import BASELINES, SeenStudy, Splits, baseline_drafts
from hrgr_core.progress import ignore_progress
from tests.support.toy_collection import quick_settings


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_learns_to_tell_two_images_apart(name, tmp_path):
    torch.manual_seed(0)
    reports = {"Large heart.": "cardiomegaly", "Heart normal. No effusion.": "normal"}
    studies = [SeenStudy(torch.rand(4, 256), r, frozenset([tag])) for r, tag in reports.items()]
    splits, checkpoint = Splits(studies * 32, studies, studies), tmp_path / "checkpoint"
    assert baseline_drafts(name, splits, quick_settings(), checkpoint, ignore_progress) == [
        *reports
    ]
