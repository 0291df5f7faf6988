"""The directions from which a chest is imaged."""

from enum import StrEnum


class View(StrEnum):
    FRONTAL = "frontal"
    LATERAL = "lateral"
    UNKNOWN = "unknown"
