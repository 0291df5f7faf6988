"""The encoder: any backbone of timm, with its preprocessing and its pretrained weights."""

import re
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import msgspec
import timm
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from timm.models import PretrainedCfg
from torch import Tensor, nn
from torch.nn import functional

from hrgr_core.errors import FileError, HrgrError
from hrgr_core.model.devices import memory_format

_FINEST_STRIDE = 8
_TRANSFORMER_BLOCKS = (-7, -4, -1)
_WEIGHTS, _PREPROCESSOR = "model.safetensors", "preprocessor_config.json"
# DINOv2 and RAD-DINO are published under the names of Hugging Face's transformers library.
_TIMM_NAMES = {
    r"^embeddings\.cls_token": "cls_token",
    r"^embeddings\.position_embeddings": "pos_embed",
    r"^embeddings\.patch_embeddings\.projection": "patch_embed.proj",
    r"^encoder\.layer": "blocks",
    r"attention\.attention\.query": "attn.qkv",
    r"attention\.output\.dense": "attn.proj",
    r"layer_scale(\d)\.lambda1": r"ls\1.gamma",
    r"^layernorm": "norm",
}


class _Preprocessor(msgspec.Struct):
    image_mean: list[float]
    image_std: list[float]


class Encoder(nn.Module):
    """Turns grey pictures into feature maps, whose `channels` and `strides` it reports."""

    mean: Tensor
    std: Tensor

    def __init__(
        self,
        backbone: str,
        side: int,
        weights: str = "random",
        *,
        stages: Sequence[int] | None = None,
        drop_path: float = 0.0,
    ) -> None:
        """`side` is that of the pictures in use. `stages` leaves out the backbone's later ones."""
        super().__init__()
        if not timm.is_model(backbone):
            raise HrgrError(f"timm has no backbone {backbone!r}; try resnet18 or densenet121.")
        options: dict[str, Any] = {"features_only": True, "in_chans": 1}
        is_transformer = backbone.startswith("vit_")
        if is_transformer:
            options |= {"img_size": side, "dynamic_img_size": True}
            stages = _TRANSFORMER_BLOCKS
        options |= {"out_indices": stages} if stages else {}
        options |= {"drop_path_rate": drop_path} if drop_path else {}
        self.backbone = _create(backbone, weights, options)

        info = self.backbone.feature_info
        self._taps = [i for i, stride in enumerate(info.reduction()) if stride >= _FINEST_STRIDE]
        self.channels: list[int] = [info.channels()[tap] for tap in self._taps]
        self.strides: list[int] = [info.reduction()[tap] for tap in self._taps]
        self._patch = self.strides[0] if is_transformer else 1
        config = timm.get_pretrained_cfg(backbone) or PretrainedCfg()
        scaling = _preprocessor(weights) or _Preprocessor(list(config.mean), list(config.std))
        self.register_buffer("mean", torch.tensor(mean(scaling.image_mean)))
        self.register_buffer("std", torch.tensor(mean(scaling.image_std)))

    def forward(self, images: Tensor) -> list[Tensor]:
        """Return the feature maps of `images`: (views, 1, side, side), 0 to 1, bone white."""
        images = resized(images, round(images.shape[-1] / self._patch) * self._patch)
        layout = memory_format(images.device)
        features = self.backbone(((images - self.mean) / self.std).to(memory_format=layout))
        return [features[tap] for tap in self._taps]


def resized(images: Tensor, side: int) -> Tensor:
    """Resize a batch of square images, without aliasing."""
    if images.shape[-2:] == (side, side):
        return images
    return functional.interpolate(images, (side, side), mode="bilinear", antialias=True)


def _create(backbone: str, weights: str, options: dict[str, Any]) -> Any:
    if weights == "random":
        return timm.create_model(backbone, **options)
    source = f"timm/{backbone}.tv_in1k" if weights == "torchvision" else weights
    path = _file(source, _WEIGHTS)
    if path is None:
        raise HrgrError(
            f"The weights {source} could not be downloaded from huggingface.co; "
            "name a local safetensors file or its folder instead."
        )
    try:
        stored = _in_timm_names(load_file(path))
    except (SafetensorError, OSError) as error:
        raise FileError(path, "it is not a safetensors file; pickles are never loaded.") from error
    misfit = FileError(path, f"these are not weights of {backbone}; name theirs with --backbone.")
    # For some backbones timm would pass over whatever is missing, and train from random weights.
    with torch.device("meta"):
        wanted = dict(timm.create_model(backbone, num_classes=0).named_parameters())
    fitting = sum(name in stored and stored[name].shape == p.shape for name, p in wanted.items())
    if fitting < 0.85 * len(wanted):
        raise misfit
    try:
        overlay = {"state_dict": stored}
        return timm.create_model(
            backbone, pretrained=True, pretrained_cfg_overlay=overlay, num_classes=0, **options
        )
    except RuntimeError as error:
        raise misfit from error


def _file(source: str, name: str) -> Path | None:
    """Return the file `name` of a folder or of a model on the hub, or None if it has none."""
    path = Path(source)
    if path.is_dir():
        if name == _WEIGHTS and not (path / name).is_file():
            raise FileError(path, f"this folder has no {name}.")
        return path / name if (path / name).is_file() else None
    if path.is_file():
        return path if name == _WEIGHTS else None
    if path.suffix in (".safetensors", ".pt", ".pth", ".bin") or source.count("/") != 1:
        raise FileError(path, "there is no such weights file.")
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(source, name))
    except Exception:  # The hub's client raises its HTTP library's own errors too.
        return None


def _preprocessor(weights: str) -> _Preprocessor | None:
    """Return the scaling that the weights' publisher asks for. timm knows that of its own."""
    if weights in ("random", "torchvision") or weights.startswith("timm/"):
        return None
    path = _file(weights, _PREPROCESSOR)
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Preprocessor) if path else None
    except msgspec.DecodeError as error:
        raise FileError(Path(weights, _PREPROCESSOR), f"the file is damaged ({error})") from error


def _in_timm_names(stored: dict[str, Tensor]) -> dict[str, Tensor]:
    if "embeddings.cls_token" not in stored:
        return {name: v.float() if v.is_floating_point() else v for name, v in stored.items()}
    renamed = {}
    for name, value in stored.items():
        if re.search(r"mask_token|\.key\.|\.value\.", name):
            continue
        if ".query." in name:
            value = torch.cat([stored[name.replace("query", n)] for n in ("query", "key", "value")])
        for pattern, replacement in _TIMM_NAMES.items():
            name = re.sub(pattern, replacement, name)
        renamed[name] = value.float()
    return renamed
