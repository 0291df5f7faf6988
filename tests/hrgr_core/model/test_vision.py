import json

import numpy as np
import pytest
import timm
import torch
from safetensors.torch import save_file
from torchvision import models

from hrgr_core.errors import FileError, HrgrError
from hrgr_core.imaging.views import View
from hrgr_core.model.encoders import Encoder
from hrgr_core.model.image_model import FeatureCache, ImageModel, pooled, study_logits
from hrgr_core.nlp.findings import FINDINGS

TRANSFORMER = "vit_small_patch14_dinov2"


@pytest.mark.parametrize(
    ("backbone", "cells"),
    [("resnet18", 8), ("densenet121", 8), ("efficientnet_b0", 8), ("vgg11", 8), (TRANSFORMER, 9)],
)
def test_every_kind_of_backbone_gives_maps_and_masks_and_learns(backbone, cells):
    torch.manual_seed(0)
    model = ImageModel(Encoder(backbone, 128), FINDINGS[:3], 128)
    features = model(torch.rand(2, 1, 128, 128))
    assert features.maps.shape == (2, 256, cells, cells)
    assert features.masks.shape == (2, 3, 4 * cells, 4 * cells)
    assert model.finding_head(features.maps).shape == (2, 3, 2 * cells, 2 * cells)
    features.maps.square().mean().backward()
    assert next(model.encoder.parameters()).grad.abs().sum() > 0


def test_weights_come_from_a_local_file(tmp_path):
    weights = models.resnet18().state_dict()
    save_file(weights, tmp_path / "own.safetensors")
    encoder = Encoder("resnet18", 64, str(tmp_path / "own.safetensors"))
    assert torch.allclose(encoder.backbone.conv1.weight[:, 0], weights["conv1.weight"].sum(1))
    for other in ("resnet34", "efficientnet_b0"):
        with pytest.raises(FileError, match=rf"own\.safetensors: .* not weights of {other}"):
            Encoder(other, 64, str(tmp_path / "own.safetensors"))


def in_transformers_names(weights):
    """As DINOv2 and RAD-DINO are published."""
    starts = {
        "cls_token": "embeddings.cls_token",
        "pos_embed": "embeddings.position_embeddings",
        "patch_embed.proj": "embeddings.patch_embeddings.projection",
        "blocks": "encoder.layer",
        "norm": "layernorm",
    }
    named = {"embeddings.mask_token": torch.zeros(1, 384)}
    for name, value in weights.items():
        name = next(new + name[len(old) :] for old, new in starts.items() if name.startswith(old))
        name = name.replace("attn.proj", "attention.output.dense").replace(".gamma", ".lambda1")
        name = name.replace(".ls", ".layer_scale")
        if "qkv" not in name:
            named[name] = value
            continue
        for part, third in zip(("query", "key", "value"), value.chunk(3), strict=True):
            named[name.replace("attn.qkv", f"attention.attention.{part}")] = third.clone()
    return named


def test_a_foundation_encoder_comes_from_a_folder_with_its_own_scaling(tmp_path):
    torch.manual_seed(0)
    published = timm.create_model(TRANSFORMER, init_values=0.5).eval()
    save_file(in_transformers_names(published.state_dict()), tmp_path / "model.safetensors")
    scaling = {"image_mean": [0.53] * 3, "image_std": [0.26] * 3, "do_resize": True}
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(scaling))
    published.set_input_size(112)
    images = torch.rand(1, 1, 112, 112)
    expected = published.forward_intermediates(
        (images.expand(1, 3, -1, -1) - 0.53) / 0.26, indices=1, intermediates_only=True
    )
    features = Encoder(TRANSFORMER, 112, str(tmp_path)).eval()(images)
    torch.testing.assert_close(features[-1], expected[0], atol=1e-3, rtol=1e-3)


def test_a_pickle_a_missing_file_and_an_unknown_backbone_are_refused(tmp_path):
    torch.save({}, tmp_path / "weights.pth")
    with pytest.raises(FileError, match="pickles are never loaded"):
        Encoder("resnet18", 64, str(tmp_path / "weights.pth"))
    with pytest.raises(FileError, match="no such weights file"):
        Encoder("resnet18", 64, str(tmp_path / "absent.safetensors"))
    with pytest.raises(FileError, match=r"has no model\.safetensors"):
        Encoder("resnet18", 64, str(tmp_path))
    with pytest.raises(HrgrError, match="no backbone 'alexnet'"):
        Encoder("alexnet", 64)


def test_one_bright_cell_carries_its_map_and_counts_only_where_it_lies():
    maps = torch.full((16, 16), -6.0)
    assert pooled(maps) == pytest.approx(-6)
    maps[3, 2] = 6
    assert pooled(maps) > 3
    assert pooled(maps, (torch.arange(16) >= 8).float()) < -6


def test_a_lateral_view_cannot_talk_down_a_pneumothorax_but_has_a_say_on_the_spine():
    by_view = torch.tensor([[2.0], [-6.0]]).expand(2, len(FINDINGS))
    logits = study_logits(by_view, [View.FRONTAL, View.LATERAL], FINDINGS)
    assert logits[FINDINGS.index("pneumothorax")] == 2
    assert -6 < logits[FINDINGS.index("degenerative")] < 2
    assert logits.equal(study_logits(by_view.flip(0), [View.LATERAL, View.FRONTAL], FINDINGS))


def test_the_cache_skips_the_encoder_and_survives_damage(tmp_path):
    torch.manual_seed(0)
    model, passes = ImageModel(Encoder("resnet18", 64), FINDINGS[:2], 64).eval(), []
    model.encoder.register_forward_hook(lambda *_: passes.append(1))
    picture = np.random.default_rng(0).integers(256, size=(64, 64), dtype=np.uint8)
    fresh, cached = (FeatureCache(model, tmp_path).features([picture]) for _ in range(2))
    assert len(passes) == 1
    assert all(map(torch.equal, fresh, cached))
    (entry,) = (path for path in tmp_path.rglob("*") if path.is_file())
    entry.write_bytes(b"cut")
    assert all(map(torch.equal, fresh, FeatureCache(model, tmp_path).features([picture])))
    assert len(passes) == 2
    cache, others = FeatureCache(model, tmp_path), [255 - picture, picture // 2]
    mixed = [others[0], picture, others[1], others[0]]
    expected = model.encode(mixed).maps.half()
    for _ in range(2):
        torch.testing.assert_close(cache.features(mixed).maps, expected, atol=1e-2, rtol=1e-2)
    assert len(passes) == 4
    model.pyramid.laterals[0][0].bias.data[0] += 1
    assert not torch.equal(FeatureCache(model, tmp_path).features([picture]).maps, fresh.maps)
