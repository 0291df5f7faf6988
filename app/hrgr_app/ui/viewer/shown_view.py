"""What the viewer is given to show, and the order in which it hangs it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from hrgr_core.imaging.views import ImageKind, View

if TYPE_CHECKING:
    from hrgr_core.imaging.radiograph import Radiograph

_HANGING_ORDER = (View.FRONTAL, View.LATERAL, View.UNKNOWN)


@dataclass(frozen=True)
class ShownView:
    image_id: int
    radiograph: Radiograph | None
    problem: str = ""  # Why there is no radiograph.
    view: View = View.UNKNOWN
    is_guess: bool = False
    earlier: date | None = None  # Its study's date, if that is not the study being reported.

    @property
    def kind(self) -> ImageKind:
        return self.radiograph.header.kind if self.radiograph else ImageKind.ORDINARY


def hang(views: Iterable[ShownView]) -> list[ShownView]:
    """Order the views frontal first, with the derived images after them and the raw ones last."""
    return sorted(
        views,
        key=lambda shown: (
            shown.kind is ImageKind.FOR_PROCESSING,
            shown.kind is not ImageKind.ORDINARY,
            _HANGING_ORDER.index(shown.view),
        ),
    )


def swapped(views: list[ShownView], chosen: ShownView) -> dict[int, View]:
    """The new view by image id: a lone pair changes places, and otherwise the chosen one turns."""
    if len(views) == 2 and {shown.view for shown in views} == {View.FRONTAL, View.LATERAL}:
        return {views[0].image_id: views[1].view, views[1].image_id: views[0].view}
    return {chosen.image_id: View.LATERAL if chosen.view is View.FRONTAL else View.FRONTAL}
