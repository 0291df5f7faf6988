"""torch, the GPU and the active model, tried by drafting the sample."""

from collections.abc import Iterator
from pathlib import Path

from hrgr_app.services.doctor.observations import REINSTALL, Observation, failed, ok, warning
from hrgr_app.services.doctor.probing import ProbeError, probe
from hrgr_core.errors import HrgrError
from hrgr_core.imaging.sample import sample_study
from hrgr_resources import STARTER_MODEL

_MATCHING = (
    "Install torch and torchvision together and from one source, so that their builds match."
)
_GO_BACK = "Go back with `hrgr models rollback` or `hrgr models activate starter`."


def observe_drafting(model: Path) -> Iterator[Observation]:
    images = []
    try:
        images.append(str(sample_study()))
    except HrgrError as error:
        yield warning("model", str(error))
    try:
        found = probe("hrgr_core.model.trial_draft", str(model), *images)
    except ProbeError as error:
        yield failed("torch", f"It cannot draft ({error})", _MATCHING)
        return
    yield ok("torch", found["torch"])
    has_gpu = found["device"] != "cpu"
    yield ok("gpu", found["why"] if has_gpu else f"None, so training uses the CPU. {found['why']}")
    is_starter = model == STARTER_MODEL
    if "problem" in found:
        yield failed("model", found["problem"], REINSTALL if is_starter else _GO_BACK)
        return
    name = f"{found['version']}, the starter," if is_starter else found["version"]
    if found["sentences"]:
        yield ok("model", f"{name} drafted the sample in {found['sentences']} sentences")
    else:
        yield warning("model", f"{name} loads, but did not draft the sample")
