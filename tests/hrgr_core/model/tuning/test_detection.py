import pytest
import torch

from hrgr_core.model.format1 import Encoder, ImageModel
from hrgr_core.model.manifest import FindingRecord
from hrgr_core.training.tuning.detection import correct_classifier

STUDIES = 400
RECORDS = tuple(
    FindingRecord(name, 0.3, False, 0, None, 0, 0) for name in ("plain", "random", "rare")
)


@pytest.fixture
def site():
    """The first finding shows in the features, the second does not, and the third is rare."""
    torch.manual_seed(0)
    truth = torch.rand(STUDIES, 3) < torch.tensor([0.2, 0.2, 0.02])
    vectors = torch.rand(STUDIES, 1408)
    vectors[:, :300] += truth[:, :1]
    vectors[:, 300:600] += truth[:, 2:]
    return ImageModel(Encoder("resnet18"), 3, 64), vectors, truth


def teach(image, vectors, truth):
    logits = image.correction(vectors).detach() - 2
    return correct_classifier(
        image, RECORDS, vectors, logits, truth, list(map(str, range(STUDIES)))
    )


def test_only_a_finding_that_is_frequent_and_shows_in_the_image_is_taught(site):
    image, vectors, truth = site
    records = teach(*site)
    assert [record.assessed for record in records] == [True, False, False]
    assert records[1:] == RECORDS[1:]
    stated = image.probabilities(image.correction(vectors) - 2) >= 0.3
    assert stated[:, 0].equal(truth[:, 0])
    assert not image.correction.weight[1:].any()


def test_a_finding_that_shows_only_faintly_stays_not_assessed(site):
    image, vectors, truth = site
    vectors[:, :300] += torch.randn(STUDIES, 1) * 0.7
    assert teach(image, vectors, truth) == RECORDS


def test_teaching_the_same_again_changes_nothing(site):
    teach(*site)
    first = site[0].correction.weight.clone()
    teach(*site)
    assert torch.allclose(site[0].correction.weight, first, atol=1e-3)
