"""Writes the `Started` event that a run would begin with, for a window that has no torch."""

import sys

from hrgr_core.model.devices import choose_device, device_reason
from hrgr_core.training.tuning import events

if __name__ == "__main__":
    device = choose_device()
    sys.stdout.buffer.write(events.encode(events.Started(device.type, device_reason(device))))
