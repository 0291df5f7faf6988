"""Which of the viewer's actions stand switched on."""

from hrgr_app.ui.viewer.comparison import Comparison
from hrgr_app.ui.viewer.mode import Mode, Tool


def checked_actions(mode: Mode, comparison: Comparison) -> set[str]:
    canvas = comparison.side.active.canvas if comparison.side.active else None
    states = {
        "corner_text": mode.shows_text,
        "hide_annotations": not mode.shows_annotations,
        "enlarge": comparison.current.enlarged or comparison.earlier.enlarged,
        "together": comparison.moves_together and comparison.earlier.tiles,
        "invert": canvas and canvas.viewport.inverted,
        "flip": canvas and canvas.viewport.is_flipped,
    }
    tool = "pan_tool" if mode.tool is Tool.PAN else "window_tool"
    in_hand = mode.drawing.value if mode.drawing else tool
    return {in_hand, *(action_id for action_id, is_on in states.items() if is_on)}
