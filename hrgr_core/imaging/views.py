"""The directions from which a chest is imaged, and the kinds of image that an exposure gives."""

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


class ImageKind(StrEnum):
    """Whether an image is the one to read, or a raw or derived companion of it."""

    ORDINARY = "ordinary"
    FOR_PROCESSING = "for_processing"
    """The detector's raw data, before the vendor's processing."""
    BONE = "bone"
    """The bone image of a dual-energy exposure."""
    SOFT_TISSUE = "soft_tissue"
    """The soft-tissue image of a dual-energy exposure, or one with the bones suppressed."""
    SUBTRACTION = "subtraction"
    """Any other difference of two images, such as today's film less an earlier one."""
