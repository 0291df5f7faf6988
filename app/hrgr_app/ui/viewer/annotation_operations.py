"""The viewer's actions on one study's annotations: which are possible, and doing them."""

from hrgr_app.ui.viewer.lightbox import Lightbox


def possible(lightbox: Lightbox) -> set[str]:
    sheet, selected = lightbox.sheet, lightbox.sheet.selected
    is_free = selected is not None and not sheet.is_locked(selected)
    conditions = {
        "delete": is_free,
        "label": is_free,
        "undo": bool(sheet.history.done),
        "redo": bool(sheet.history.undone),
        "next_annotation": bool(sheet.annotations),
        "take_region": any(each.finding for each in sheet.proposals),
        "take_ratio": any(not each.finding for each in sheet.proposals),
    }
    return {action_id for action_id, holds in conditions.items() if holds}


def perform(action_id: str, lightbox: Lightbox) -> None:
    sheet, selected = lightbox.sheet, lightbox.sheet.selected
    match action_id:
        case "delete" if selected:
            sheet.delete(selected)
        case "label" if selected:
            lightbox.activate(selected.image_id)
            if lightbox.active and lightbox.active.canvas:
                lightbox.active.canvas.edit_label(selected)
        case "undo" | "redo":
            change = (sheet.history.done if action_id == "undo" else sheet.history.undone)[-1]
            if touched := change.before or change.after:
                lightbox.activate(touched.image_id)  # So that what changes is seen to.
            (sheet.undo if action_id == "undo" else sheet.redo)()
        case "next_annotation":
            every = list(sheet.annotations.values())
            following = every[(every.index(selected) + 1) % len(every) if selected else 0]
            lightbox.activate(following.image_id)
            sheet.pick(following)
        case "take_region" | "take_ratio":
            for proposal in sheet.proposals:
                if bool(proposal.finding) == (action_id == "take_region"):
                    lightbox.activate(proposal.annotation.image_id)
                    sheet.take(proposal)
