"""What the model's child process does: load a model, and answer the requests of `protocol`."""

from collections.abc import Callable, Iterable
from pathlib import Path

import torch

from hrgr_core.errors import HrgrError
from hrgr_core.model import protocol
from hrgr_core.model.bundle import load_model
from hrgr_core.model.drafter import Drafter
from hrgr_core.nlp.findings import use_site_findings
from hrgr_core.nlp.languages import language
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.translation import tr


def serve(
    folder: Path, cache: Path | None, lines: Iterable[bytes], send: Callable[[protocol.Reply], None]
) -> int:
    """Answer each request line until there are no more, and return the exit status."""
    try:
        drafter = Drafter(load_model(folder), cache)
    except HrgrError as error:
        send(protocol.LoadFailed(str(error)))
        return 1
    send(protocol.Ready(drafter.model.manifest.version))
    for line in lines:
        request = protocol.decode_request(line)
        if isinstance(request, protocol.UseTemplates):
            _use_templates(drafter, request)
        else:
            send(_answer(drafter, request))
    return 0


def leave_cores_free() -> None:
    """Halve torch's threads, which leaves the window and other programs cores of their own.

    The threads wait for each other at every step, so one that shares a core slows all severalfold.
    """
    torch.set_num_threads(max(torch.get_num_threads() // 2, 1))


def try_drafting(model: Path, images: list[Path]) -> dict[str, object]:
    """Load a model, draft the images, and return what `hrgr doctor` reports about it."""
    found = {"torch": str(torch.__version__)}
    try:
        drafter = Drafter(load_model(model))
        sentences = len(drafter.draft(images).sentences) if images else 0
    except HrgrError as error:
        return {**found, "problem": str(error)}
    return {**found, "version": drafter.model.manifest.version, "sentences": sentences}


def _use_templates(drafter: Drafter, request: protocol.UseTemplates) -> None:
    use_site_findings(request.site_findings)
    order = request.anatomy_order
    code = request.language or drafter.model.manifest.settings.language
    others = (TemplateLibrary(each, language(c), order) for c, each in request.others.items())
    drafter.use_library(TemplateLibrary(request.templates, language(code), order), others)


def _answer(
    drafter: Drafter, request: protocol.DraftRequest | protocol.EvidenceRequest
) -> protocol.Reply:
    images = [Path(image) for image in request.images]
    try:
        if isinstance(request, protocol.EvidenceRequest):
            maps = drafter.evidence(images, request.findings)
            return protocol.Evidence(request.request, request.study, maps)
        written_in = language(request.language) if request.language else None
        draft = drafter.draft(images, request.findings, written_in)
    except HrgrError as error:
        return protocol.RequestFailed(request.request, request.study, str(error))
    except Exception as error:
        # One bad study must not stop the next. The error's own text could quote patient data.
        message = tr("The model failed on this study ({}).").format(type(error).__name__)
        return protocol.RequestFailed(request.request, request.study, message)
    return protocol.Drafted(request.request, request.study, draft)
