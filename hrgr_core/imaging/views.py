"""The directions from which a chest is imaged."""

from enum import StrEnum


class View(StrEnum):
    FRONTAL = "frontal"
    LATERAL = "lateral"
    UNKNOWN = "unknown"


class ViewSource(StrEnum):
    """What in a header told the view, from the most trusted to the least."""

    TAG = "tag"
    VIEW_CODE = "view_code"
    DESCRIPTION = "description"
    NONE = "none"
