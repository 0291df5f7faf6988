"""Python loads this into each child process that has this folder on its path."""

import os
import sys
from pathlib import Path

from observed_events import describe

_records = Path(os.environ["HRGR_OBSERVED"])
_record = (_records / f"{os.getpid()}.events").open("a", encoding="utf-8", buffering=1)
_record.write(f"started {sys.orig_argv}\n")
# The app throws its children's standard error away. This shows what it would have held.
os.dup2(os.open(_records / f"{os.getpid()}.stderr", os.O_WRONLY | os.O_CREAT), 2)
sys.addaudithook(lambda event, details: _record.write(describe(event, details)))
