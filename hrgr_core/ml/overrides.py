"""Changing single settings by name, as the command line does."""

from collections.abc import Mapping
from typing import Any

import msgspec

from hrgr_core.errors import HrgrError
from hrgr_core.ml.settings import Settings


def overridden(settings: Settings, changes: Mapping[str, object]) -> Settings:
    """Names are dotted, as in `agent.hidden`. Numbers and flags may be given as text."""
    tree: dict[str, Any] = msgspec.to_builtins(settings)
    for name, value in changes.items():
        section, _, key = name.rpartition(".")
        table = tree.get(section) if section else tree
        if not isinstance(table, dict) or key not in table or isinstance(table[key], dict):
            raise HrgrError(f"There is no setting {name!r}.")
        is_list = isinstance(table[key], tuple | list) and isinstance(value, str)
        table[key] = str(value).split(",") if is_list else value
    try:
        return msgspec.convert(tree, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise HrgrError(f"A setting is not valid: {error}.") from error


def spread_sizes(sizes: tuple[int, ...], epochs: int) -> tuple[int, ...]:
    """The same rise in image size over another number of epochs, ending at the same size."""
    return tuple(sizes[((epoch + 1) * len(sizes) - 1) // epochs] for epoch in range(epochs))
