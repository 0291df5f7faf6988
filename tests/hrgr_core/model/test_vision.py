import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from torchvision import models

from hrgr_core.errors import FileError, HrgrError
from hrgr_core.model.feature_cache import FeatureCache
from hrgr_core.model.format1 import (
    Encoder,
    FindingClassifier,
    ImageModel,
    ViewFeatures,
    view_owners,
)
from hrgr_core.training.calibration import assess_findings, fit_platt_scaling


@pytest.mark.parametrize("backbone", ["resnet18", "resnet50", "densenet121", "vgg19"])
def test_every_backbone_gives_the_papers_maps_and_learns(backbone):
    torch.manual_seed(0)
    encoder = Encoder(backbone)
    features = encoder(torch.rand(1, 1, 256, 256))
    assert features.maps.shape == (1, 256, 16, 16)
    assert features.summary.shape == (1, encoder.summary_channels)
    assert features.texture.shape == (1, encoder.texture_channels)
    features.maps.square().mean().backward()
    assert all(p.grad is not None and p.grad.isfinite().all() for p in encoder.parameters())


def test_weights_come_from_a_local_file(tmp_path):
    weights = models.resnet18().state_dict()
    save_file(weights, tmp_path / "own.safetensors")
    encoder = Encoder("resnet18", str(tmp_path / "own.safetensors"))
    assert torch.equal(encoder.stages[0][0].weight, weights["conv1.weight"])
    with pytest.raises(FileError, match=r"own\.safetensors: .* not weights of .* resnet34"):
        Encoder("resnet34", str(tmp_path / "own.safetensors"))


def test_a_pickle_a_missing_file_and_an_unknown_backbone_are_refused(tmp_path):
    torch.save({}, tmp_path / "weights.pth")
    with pytest.raises(FileError, match="pickles are never loaded"):
        Encoder("resnet18", str(tmp_path / "weights.pth"))
    with pytest.raises(FileError, match="no such weights file"):
        Encoder("resnet18", str(tmp_path / "absent.safetensors"))
    with pytest.raises(HrgrError, match="no backbone 'alexnet'"):
        Encoder("alexnet")


def test_a_study_is_scored_on_its_own_views_in_any_order():
    torch.manual_seed(0)
    classifier = FindingClassifier(8, 3)
    for parameter in classifier.parameters():
        parameter.data.normal_()
    views = ViewFeatures(torch.rand(3, 256, 2, 2), torch.rand(3, 8), torch.rand(3, 1))
    together, by_view = classifier(views, view_owners([2, 1], "cpu"))
    swapped = ViewFeatures(*(part[[1, 0]] for part in views))
    torch.testing.assert_close(classifier(swapped, view_owners([2], "cpu"))[0][0], together[0])
    torch.testing.assert_close(together[1], by_view[2])


def test_the_cache_skips_the_cnn_and_survives_damage(tmp_path):
    torch.manual_seed(0)
    model, passes = ImageModel(Encoder("resnet18"), 2, 64).eval(), []
    model.encoder.register_forward_hook(lambda *_: passes.append(1))
    picture = np.random.default_rng(0).integers(256, size=(256, 256), dtype=np.uint8)
    (fresh,), (cached,) = (FeatureCache(model, tmp_path).features([picture]) for _ in range(2))
    assert len(passes) == 1
    assert all(map(torch.equal, fresh, cached))

    (entry,) = (path for path in tmp_path.rglob("*") if path.is_file())
    entry.write_bytes(b"cut")
    assert torch.equal(FeatureCache(model, tmp_path).features([picture])[0].maps, fresh.maps)
    model.encoder.laterals[0].bias.data += 1
    assert not torch.equal(FeatureCache(model, tmp_path).features([picture])[0].maps, fresh.maps)


def test_calibration_undoes_overconfidence():
    torch.manual_seed(0)
    true_logits = torch.randn(4000, 2) * 2 - 1
    slope, intercept = fit_platt_scaling(3 * true_logits + 3, true_logits.sigmoid().bernoulli())
    assert slope.tolist() == pytest.approx([1 / 3] * 2, abs=0.04)
    assert intercept.tolist() == pytest.approx([-1] * 2, abs=0.15)


def test_a_finding_is_assessed_only_if_common_ranked_well_and_actually_found():
    random = np.random.default_rng(0)
    truth = random.random((400, 4)) < [0.2, 0.01, 0.2, 0.2]
    probabilities = np.where(truth, 0.8, 0.02)
    probabilities[:, 2] = random.random(400)
    probabilities[:, 3] /= 20
    records = assess_findings(["seen", "rare", "guessed", "never_likely"], probabilities, truth)
    assert [record.assessed for record in records] == [True, False, False, False]
    assert (records[0].precision, records[0].recall) == (1, 1)
