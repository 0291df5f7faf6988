"""torchvision's CNNs, cut into the stages that a feature pyramid taps."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn
from torchvision import models

from hrgr_core.errors import FileError, HrgrError

# The channels at strides 8, 16 and 32.
PYRAMID_CHANNELS = {
    "resnet18": (128, 256, 512),
    "resnet34": (128, 256, 512),
    "resnet50": (512, 1024, 2048),
    "resnet101": (512, 1024, 2048),
    "densenet121": (512, 1024, 1024),
    "vgg19": (256, 512, 512),
}


def backbone_stages(name: str, weights: str = "random") -> nn.ModuleList:
    """The network as four stages that end at strides 4, 8, 16 and 32."""
    if name not in PYRAMID_CHANNELS:
        raise HrgrError(f"There is no backbone {name!r}; choose {', '.join(PYRAMID_CHANNELS)}.")
    if name.startswith("resnet"):
        net = _network(name, weights)
        layers = [net.conv1, net.bn1, net.relu, net.maxpool]
        layers += [net.layer1, net.layer2, net.layer3, net.layer4]
        ends = (5, 6, 7, 8)
    elif name == "densenet121":
        layers = [*_network(name, weights).features, nn.ReLU()]
        ends = (5, 7, 9, 13)
    else:
        layers = list(_network(name, weights).features)
        ends = (10, 19, 28, 37)
    starts = (0, *ends[:-1])
    return nn.ModuleList(nn.Sequential(*layers[a:b]) for a, b in zip(starts, ends, strict=True))


def _network(name: str, weights: str) -> models.ResNet | models.DenseNet | models.VGG:
    # VGG would initialise its classifier twice: 120 million weights that are thrown away.
    options = {"init_weights": False} if name == "vgg19" else {}
    if weights == "torchvision":
        try:
            return models.get_model(name, weights="DEFAULT")
        except OSError as error:
            raise HrgrError(
                f"torchvision's {name} weights could not be downloaded; "
                "name a local safetensors file instead."
            ) from error
    network = models.get_model(name, **options)
    if weights != "random":
        _load_weights(network, name, _weights_file(weights))
    elif name == "vgg19":
        for layer in network.features:
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
    return network


def _weights_file(weights: str) -> Path:
    path = Path(weights)
    if path.is_file():
        return path
    if path.suffix in (".safetensors", ".pt", ".pth", ".bin") or weights.count("/") != 1:
        raise FileError(path, "there is no such weights file.")
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(weights, "model.safetensors"))
    except Exception as error:  # The hub's client raises its HTTP library's own errors too.
        raise HrgrError(
            f"The weights {weights} could not be downloaded from huggingface.co; "
            "name a local safetensors file instead."
        ) from error


def _load_weights(network: nn.Module, name: str, path: Path) -> None:
    try:
        stored: dict[str, torch.Tensor] = load_file(path)
    except (SafetensorError, OSError) as error:
        raise FileError(path, "it is not a safetensors file; pickles are never loaded.") from error
    heads = ("fc.", "classifier.")
    wanted = {
        key: value.shape
        for key, value in network.state_dict().items()
        if not key.startswith(heads) and not key.endswith("num_batches_tracked")
    }
    if any(key not in stored or stored[key].shape != shape for key, shape in wanted.items()):
        raise FileError(path, f"these are not weights of torchvision's {name}.")
    network.load_state_dict({key: stored[key] for key in wanted}, strict=False)
