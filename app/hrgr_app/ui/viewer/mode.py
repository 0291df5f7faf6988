"""The choices that hold for every image in the viewer."""

from dataclasses import dataclass
from enum import Enum, auto

from hrgr_core.annotations import AnnotationKind


class Tool(Enum):
    """What dragging with the left button does."""

    WINDOW = auto()
    PAN = auto()


@dataclass(frozen=True)
class Mode:
    tool: Tool = Tool.WINDOW
    drawing: AnnotationKind | None = None
    """Takes the tool's place for one annotation."""
    shows_text: bool = True
    shows_annotations: bool = True
    takes_letters: bool = False
    """Letters, digits and signs are commands. Otherwise they are text for the report."""
