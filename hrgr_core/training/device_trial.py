"""The trial of a GPU: one training step on it, compared with the same step on the CPU.

It runs as a process of its own, `python -m hrgr_core.training.device_trial DEVICE`, since a faulty
driver or kernel can crash or hang a process, or leave CUDA unusable in it. It prints one `Trial`.
"""

import copy
import sys
from contextlib import nullcontext
from typing import NamedTuple

import msgspec
import torch
from torch import Tensor, nn
from torch.nn import functional

from hrgr_core.model.agent import study_maps
from hrgr_core.model.bundle import Model, load_model
from hrgr_core.model.conditioning import Conditioning
from hrgr_core.model.decoding import write_reports
from hrgr_core.model.devices import mixed_precision, on_device, start_using, to_device
from hrgr_core.model.encoders import resized
from hrgr_core.model.image_model import ImageModel, pooled
from hrgr_core.model.memory import is_out_of_memory
from hrgr_core.training import augmentation
from hrgr_core.training.cross_entropy import AgentExample, demonstrate, imitation_loss
from hrgr_core.training.device_choice import Trial, TrialResult
from hrgr_resources import STARTER_MODEL

_CPU = torch.device("cpu")
_FILMS, _SIDE = 4, 96
_REPORT = "The heart is enlarged. There is a small left pleural effusion. No pneumothorax."
# Shares of the CPU's result. On a CPU, image noise of 1e-5 gives 0.004, and bfloat16 0.13.
_TOLERANCE, _MIXED_TOLERANCE = 0.05, 0.5


class _Batch(NamedTuple):
    images: Tensor
    framing: augmentation.Framing
    labels: Tensor


def try_device(device: torch.device) -> Trial:
    """Train the starter model for one step on the device, and compare it with the CPU's."""
    name = ""
    try:
        name = _name_of(device)
        if _lacks_kernels(device):
            return Trial(TrialResult.UNSUPPORTED, name)
        start_using(device)
        model = load_model(STARTER_MODEL)
        batch = _made_up_batch(len(model.manifest.findings))
        expected = _step(model, batch, _CPU)
        passes = {False: _TOLERANCE}
        if isinstance(mixed_precision(device), torch.autocast):
            passes[True] = _MIXED_TOLERANCE
        for mixed, tolerance in passes.items():
            error = _largest_error(_step(model, batch, device, mixed=mixed), expected)
            if not error <= tolerance:
                return Trial(TrialResult.DIFFERS, name, f"{error:.0%}")
        if not _augmented(to_device(batch.images, device)).isfinite().all():
            return Trial(TrialResult.DIFFERS, name, "NaN")
    except Exception as error:
        # Nothing here has seen a patient's data, so the error's own words are safe to show.
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:200].rstrip(".")
        may_pass = is_out_of_memory(error) or "busy" in cause or "unknown error" in cause
        return Trial(TrialResult.BUSY if may_pass else TrialResult.FAILED, name, cause)
    return Trial(TrialResult.PASSED, name)


def _name_of(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return torch.backends.mps.get_name()


def _lacks_kernels(device: torch.device) -> bool:
    """Return whether the GPU is older than all those that this build of torch was compiled for."""
    if device.type != "cuda" or torch.version.hip:
        return False
    major, minor = torch.cuda.get_device_capability(device)
    built_for = [int("".join(filter(str.isdigit, each))) for each in torch.cuda.get_arch_list()]
    return 10 * major + minor < min(built_for, default=0)


def _made_up_batch(findings: int) -> _Batch:
    """Draw everything on the CPU, since each device has random numbers of its own."""
    torch.manual_seed(0)
    clouds = (resized(torch.rand(_FILMS, 1, cells, cells), 2 * _SIDE) for cells in (4, 12, 48))
    images = torch.stack(list(clouds)).mean(0)
    labels = (torch.rand(_FILMS, findings) < 0.3).float()
    return _Batch(images, augmentation.random_framing(_FILMS, _CPU), labels)


def _step(
    model: Model, batch: _Batch, device: torch.device, *, mixed: bool = False
) -> dict[str, Tensor]:
    """Return the losses of a step, and how it changed each kind of weight in each network."""
    assert isinstance(model.image, ImageModel)
    image = on_device(copy.deepcopy(model.image), device)
    agent = on_device(copy.deepcopy(model.agent), device)
    # The agent's dropout would differ between devices.
    networks = nn.ModuleDict({"image": image.train(), "agent": agent.eval()})
    framing = augmentation.Framing(*(to_device(each, device) for each in batch.framing))
    images = framing.apply(resized(to_device(batch.images, device), _SIDE), _SIDE)
    with mixed_precision(device) if mixed else nullcontext():
        features = image(images)
        maps = image.finding_head(features.maps)
    loss_of = functional.binary_cross_entropy_with_logits
    masks = resized(images, features.masks.shape[-1]).expand_as(features.masks)
    seen = study_maps(features.maps.detach().float(), agent.settings.grid)
    report = demonstrate(_REPORT, model.action_space, agent.settings)
    example = AgentExample(seen, _REPORT, report, Conditioning(report.wanted))
    losses = {
        "findings": loss_of(pooled(maps), to_device(batch.labels, device)),
        "masks": loss_of(features.masks, masks),
        "report": imitation_loss(agent, model.action_space, [example]),
    }
    torch.stack([*losses.values()]).sum().backward()  # type: ignore[no-untyped-call]
    write_reports(agent, model.action_space, seen[None], [example.conditioning], sample=True)

    before = {name: weight.detach().clone() for name, weight in networks.named_parameters()}
    # With so large an epsilon a step follows the gradient's size, and not only its sign.
    torch.optim.AdamW(networks.parameters(), lr=1, eps=1, weight_decay=0, fused=True).step()
    changes: dict[str, list[Tensor]] = {}
    for name, weight in networks.named_parameters():
        part = name.split(".")[1] if name.startswith("image") else "agent"
        kind = f"{part} {'matrices' if weight.ndim > 1 else 'vectors'}"
        changes.setdefault(kind, []).append((weight.detach() - before[name]).flatten())
    results = losses | {kind: torch.cat(parts) for kind, parts in changes.items()}
    return {name: value.detach().cpu() for name, value in results.items()}


def _largest_error(found: dict[str, Tensor], expected: dict[str, Tensor]) -> float:
    """Return the largest relative error, which is NaN if any is."""
    errors = [(found[name] - value).norm() / value.norm() for name, value in expected.items()]
    return float(torch.stack(errors).max())


def _augmented(images: Tensor) -> Tensor:
    """Run the random augmentations, whose results cannot be compared."""
    images = augmentation.random_framing(len(images), images.device).apply(images, _SIDE)
    images, _ = augmentation.with_planted_lesions(images, images[:, 0, 0, 0] > 0.5)
    images, _ = augmentation.with_planted_pneumothoraces(images, (images > 0.5).float())
    return augmentation.reprocessed(augmentation.with_planted_tubes(images))


if __name__ == "__main__":
    print(msgspec.json.encode(try_device(torch.device(sys.argv[1]))).decode(), flush=True)
