"""What the viewer is given to show, and the order in which it hangs it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from hrgr_core.imaging.views import View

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


def hang(views: Iterable[ShownView]) -> list[ShownView]:
    return sorted(views, key=lambda shown: _HANGING_ORDER.index(shown.view))


def swapped(views: list[ShownView], chosen: ShownView) -> dict[int, View]:
    """The new view by image id: a lone pair changes places, and otherwise the chosen one turns."""
    if len(views) == 2 and {shown.view for shown in views} == {View.FRONTAL, View.LATERAL}:
        return {views[0].image_id: views[1].view, views[1].image_id: views[0].view}
    return {chosen.image_id: View.LATERAL if chosen.view is View.FRONTAL else View.FRONTAL}
