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
    device: str
    reason: str


class Advanced(msgspec.Struct, frozen=True, tag=True):
    stage: str
    done: int
    total: int
    loss: float | None = None
    """Of this step, for one report."""
    reward: float | None = None
    note: str = ""


class Finished(msgspec.Struct, frozen=True, tag=True):
    outcome: Outcome


class Failed(msgspec.Struct, frozen=True, tag=True):
    message: str


Event = Started | Advanced | Finished | Failed
OnAdvance = Callable[[Advanced], None]

EXAMINING = "Looking at the images"
TUNING_ENCODER = "Teaching the encoder"
IMITATING = "Learning the wording"
REINFORCING = "Reinforcement learning"
COMPARING = "Comparing with the active model"
STAGES = (EXAMINING, TUNING_ENCODER, IMITATING, REINFORCING, COMPARING)
"""In their order. The encoder's is skipped unless a finding has enough cases."""


def encode(event: Event) -> bytes:
    return msgspec.json.encode(event) + b"\n"


def decode(line: bytes) -> Event:
    """Raises ValueError on a line that is no event."""
    event: Event = msgspec.json.decode(line, type=Event)
    return event
