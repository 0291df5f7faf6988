import pytest
import torch

from hrgr_core.imaging.views import View
from hrgr_core.model.encoders import Encoder
from hrgr_core.model.image_model import ImageModel, pooled
from hrgr_core.model.manifest import FindingRecord
from hrgr_core.model.settings import TuningSettings
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.training.tuning.detection import tune_head
from hrgr_core.training.tuning.snapshot import SignedStudy
from hrgr_core.training.tuning.studies import ExaminedStudy

STUDIES = 200
PLAIN, RANDOM, RARE = "effusion", "scoliosis", "mass"
RECORDS = tuple(FindingRecord(name, 0.3, False, 0, None, 0, 0) for name in FINDINGS)


@pytest.fixture
def site():
    """One finding shows in a corner of the features, one does not show, and one is rare."""
    torch.manual_seed(0)
    truth = torch.rand(STUDIES, 3) < torch.tensor([0.2, 0.2, 0.02])
    features = torch.rand(STUDIES, 1, 256, 3, 3)
    features[:, 0, :40, 2, 0] += 1.5 * truth[:, :1]
    features[:, 0, 40:80, 0, 0] += 1.5 * truth[:, 2:]
    image = ImageModel(Encoder("resnet18", 64), FINDINGS, 64)
    image.finding_head.bias.data.fill_(-2)
    return image, features, truth


@torch.no_grad()
def probabilities(image, features):
    return image.calibrated(pooled(image.finding_head(features[:, 0]))).sigmoid()


def teach(image, features, truth, path, records=RECORDS):
    studies = [
        ExaminedStudy(
            SignedStudy(str(n), str(n), (), ""),
            (),
            (View.FRONTAL,),
            (),
            features[n],
            torch.empty(0),
            tuple(row.tolist()),
            None,
            frozenset(
                name for name, has in zip((PLAIN, RANDOM, RARE), truth[n], strict=True) if has
            ),
        )
        for n, row in enumerate(probabilities(image, features))
    ]
    return tune_head(image, records, studies, TuningSettings(), path, lambda event: None)


def test_only_a_finding_that_is_frequent_and_shows_is_taught_and_its_map_shows_where(
    site, tmp_path
):
    image, features, truth = site
    records, plain = teach(*site, tmp_path / "a"), FINDINGS.index(PLAIN)
    assert [r.name for r, old in zip(records, RECORDS, strict=True) if r != old] == [PLAIN]
    assert records[plain].assessed
    assert 0 < records[plain].rule_out < records[plain].threshold
    assert (probabilities(image, features)[:, plain] >= 0.3).equal(truth[:, 0])
    assert image.finding_head.weight.flatten(1).any(1).nonzero().tolist() == [[plain]]
    peaks = image.finding_head(features[truth[:, 0], 0])[:, plain].flatten(1).argmax(1)
    assert {(row // 2, column // 2) for row, column in (divmod(int(p), 6) for p in peaks)} == {
        (2, 0)
    }

    taught = image.finding_head.weight.clone()
    assert teach(*site, tmp_path / "b", records) == records
    assert image.finding_head.weight.equal(taught)


def test_a_finding_that_shows_only_faintly_stays_not_assessed(site, tmp_path):
    image, features, truth = site
    features[:, 0, :40, 2, 0] += torch.randn(STUDIES, 1) * 1.5
    assert teach(image, features, truth, tmp_path / "a") == RECORDS
