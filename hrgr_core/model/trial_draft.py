"""Loads a model and drafts one image, and prints what torch found, as one line of JSON.

`hrgr doctor` runs it as a process of its own, since a broken torch can crash.
"""

import json
import sys
from pathlib import Path

import torch

from hrgr_core.errors import HrgrError
from hrgr_core.model.bundle import load_model
from hrgr_core.model.devices import choose_device, device_reason
from hrgr_core.model.drafter import Drafter


def try_drafting(model: Path, images: list[Path]) -> dict[str, object]:
    device = choose_device()
    found = {"torch": str(torch.__version__), "device": device.type, "why": device_reason(device)}
    try:
        drafter = Drafter(load_model(model))
        sentences = len(drafter.draft(images).sentences) if images else 0
    except HrgrError as error:
        return {**found, "problem": str(error)}
    return {**found, "version": drafter.model.manifest.version, "sentences": sentences}


if __name__ == "__main__":
    print(json.dumps(try_drafting(Path(sys.argv[1]), [Path(each) for each in sys.argv[2:]])))
