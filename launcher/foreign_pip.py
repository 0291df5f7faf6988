"""Runs pip as if on another computer: `python foreign_pip.py MARKERS_AS_JSON ARGS...`.

`pip download --platform` chooses that platform's wheels, but still decides what each one needs by
this computer's environment markers (https://github.com/pypa/pip/issues/11664). For Windows it would
leave out what only Windows needs, and fail on what only Linux has.
"""

import json
import runpy
import sys
from collections.abc import Mapping
from typing import Any

from pip._vendor.packaging.markers import Marker

if __name__ == "__main__":
    markers, evaluate = json.loads(sys.argv.pop(1)), Marker.evaluate

    def evaluate_there(
        self: Marker, environment: Mapping[str, Any] | None = None, *rest: Any, **named: Any
    ) -> bool:
        return evaluate(self, {**(environment or {}), **markers}, *rest, **named)

    Marker.evaluate = evaluate_there  # type: ignore[method-assign]
    runpy.run_module("pip", run_name="__main__")
