"""A mark on one image."""

from dataclasses import dataclass, field
from enum import StrEnum
from uuid import uuid4

Point = tuple[float, float]
"""A column and a row of the image as stored, with (0, 0) at the first pixel's outer corner."""

LONGEST_LABEL = 80


class Kind(StrEnum):
    LENGTH = "length"
    ANGLE = "angle"
    """One arm's end, the vertex, the other arm's end."""
    ARROW = "arrow"
    """The tail, then the tip."""
    ELLIPSE = "ellipse"
    """Opposite corners of the box around it."""
    BOX = "box"
    CARDIOTHORACIC = "cardiothoracic"
    """The two sides of the chest, then the two borders of the heart."""

    @property
    def point_count(self) -> int:
        return {Kind.ANGLE: 3, Kind.CARDIOTHORACIC: 4}.get(self, 2)


@dataclass(frozen=True)
class Annotation:
    image_id: int
    kind: Kind
    points: tuple[Point, ...]
    label: str = ""
    sentence: str = ""
    """The sentence of the report that it is linked to."""
    reported: str = ""
    """The figure that it put in that sentence, such as "12 mm"."""
    uid: str = field(default_factory=lambda: uuid4().hex)

    @property
    def is_complete(self) -> bool:
        """False while it is being drawn."""
        return len(self.points) == self.kind.point_count
