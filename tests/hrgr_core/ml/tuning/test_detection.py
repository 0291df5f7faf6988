import pytest
import torch

from hrgr_core.ml.manifest import FindingRecord
from hrgr_core.ml.tuning.detection import correct_classifier
from hrgr_core.ml.vision.encoder import Encoder
from hrgr_core.ml.vision.image_model import ImageModel

STUDIES = 400
RECORDS = tuple(
    FindingRecord(name, 0.3, False, 0, None, 0, 0) for name in ("plain", "random", "rare")
)


@pytest.fixture
def site():
    """The first finding shows in the features, the second does not, and the third is rare."""
    torch.manual_seed(0)
    truth = torch.rand(STUDIES, 3) < torch.tensor([0.2, 0.2, 0.02])
    summaries = torch.rand(STUDIES, 512)
    summaries[:, :100] += truth[:, :1]
    summaries[:, 100:200] += truth[:, 2:]
    return ImageModel(Encoder("resnet18"), 3, 64), summaries, truth


def teach(image, summaries, truth):
    logits = image.correction(summaries).detach() - 2
    return correct_classifier(
        image, RECORDS, summaries, logits, truth, list(map(str, range(STUDIES)))
    )


def test_only_a_finding_that_is_frequent_and_shows_in_the_image_is_taught(site):
    image, summaries, truth = site
    records = teach(*site)
    assert [record.assessed for record in records] == [True, False, False]
    assert records[1:] == RECORDS[1:]
    stated = image.probabilities(image.correction(summaries) - 2) >= 0.3
    assert stated[:, 0].equal(truth[:, 0])
    assert not image.correction.weight[1:].any()


def test_teaching_the_same_again_changes_nothing(site):
    teach(*site)
    first = site[0].correction.weight.clone()
    teach(*site)
    assert torch.allclose(site[0].correction.weight, first, atol=1e-3)
