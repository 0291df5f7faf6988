"""The JSON lines that a fine-tuning process writes. Free of torch.

Start it with `python -m hrgr_app.child fine-tune RUN_FOLDER --root FOLDER`, where the
run's folder holds a snapshot. It ends with `Finished` or `Failed`, and stops when its input closes.
It may be killed at any moment: started again, it goes on from its last checkpoint.
"""

from collections.abc import Callable

import msgspec

from hrgr_core.evaluation.promotion import Outcome

CANDIDATE = "candidate"
"""The new model's folder, inside the run's."""


class Started(msgspec.Struct, frozen=True, tag=True):
    """The run has begun on this device, which was chosen for this reason."""

    device: str
    reason: str
    gpus: tuple[str, ...] = ()
    """The names of the computer's GPUs. Only the probe of the device lists them."""


class Advanced(msgspec.Struct, frozen=True, tag=True):
    """A stage has finished `done` of its `total` steps."""

    stage: str
    done: int
    total: int
    loss: float | None = None
    """This step's loss, per report."""
    reward: float | None = None
    note: str = ""


class Finished(msgspec.Struct, frozen=True, tag=True):
    """The candidate is saved, and this is its outcome."""

    outcome: Outcome


class Failed(msgspec.Struct, frozen=True, tag=True):
    """The run ended without a model."""

    message: str


Event = Started | Advanced | Finished | Failed
OnAdvance = Callable[[Advanced], None]

EXAMINING = "Looking at the images"
TUNING_MAPS = "Learning the findings"
TUNING_MASKS = "Learning from the calipers"
IMITATING = "Learning the wording"
REINFORCING = "Reinforcement learning"
COMPARING = "Comparing with the active model"
IMAGE_STAGES = (TUNING_MAPS, TUNING_MASKS)
"""The first is skipped unless some finding has cases enough, and the second without calipers."""
STAGES = (EXAMINING, *IMAGE_STAGES, IMITATING, REINFORCING, COMPARING)


def encode(event: Event) -> bytes:
    """Return an event as one line of JSON."""
    return msgspec.json.encode(event) + b"\n"


def decode(line: bytes) -> Event:
    """Parse one line, and raise ValueError if it is no event."""
    event: Event = msgspec.json.decode(line, type=Event)
    return event
