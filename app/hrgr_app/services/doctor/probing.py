"""Asking a child process, which may crash or hang where the doctor must not."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

PATIENCE_SECONDS = 180


class ProbeError(Exception):
    """Its text is the child's own complaint."""


def probe(module: str, *arguments: str, variables: Mapping[str, str] = {}) -> dict[str, Any]:
    """The JSON object that the module prints last."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # fontconfig and the graphics drivers would leave their caches in the user's folders.
        own = {"XDG_CACHE_HOME": scratch, "CUDA_CACHE_PATH": scratch, "PYTHONUTF8": "1"}
        try:
            child = subprocess.run(
                [sys.executable, "-P", "-m", module, *arguments],
                env={**os.environ, **own, **variables},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=PATIENCE_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise ProbeError(f"no answer came in {PATIENCE_SECONDS} s") from None
    with suppress(IndexError, ValueError):
        if isinstance(answer := json.loads(child.stdout.splitlines()[-1]), dict):
            return answer
    raise ProbeError(_complaint(child.stderr) or f"it ended with status {child.returncode}")


def _complaint(output: str) -> str:
    """A traceback has the cause last; Qt has it first, and then gives general advice."""
    lines = [line.strip().rstrip(".") for line in output.splitlines() if line.strip()]
    return lines[-1 if "Traceback" in output else 0] if lines else ""
