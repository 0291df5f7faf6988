"""What is written beside an annotation, and in the line below the images."""

from PySide6.QtCore import QObject

from hrgr_app.ui.viewer.actions import BY_ID
from hrgr_app.ui.viewer.sheet import Sheet
from hrgr_core.annotations import Annotation, AnnotationKind, Proposal
from hrgr_core.measurements import Measurement, RatioCaveat, Unit
from hrgr_core.names import finding_label
from hrgr_core.translation import tr

_NEED_NO_LABEL = (AnnotationKind.ARROW, AnnotationKind.CARDIOTHORACIC)


class AnnotationWords(QObject):
    def caption(self, annotation: Annotation, measurement: Measurement | None) -> list[str]:
        lines = [annotation.label] if annotation.label else []
        if measurement is None:
            return lines
        if measurement.unit is Unit.RATIO:
            return [*lines, tr("CTR {}").format(measurement.figure)]
        if measurement.at_detector:
            return [*lines, tr("{} at detector").format(measurement.figure)]
        return [*lines, measurement.figure]

    def proposed(self, proposal: Proposal, measurement: Measurement | None) -> str:
        """Return the caption of a model's mark. A region is too rough to be given a size."""
        if proposal.finding:
            words = tr("Model: {}?") if proposal.is_open else tr("Model: {}")
            return words.format(finding_label(proposal.finding))
        return tr("Model: CTR {}").format(measurement.figure if measurement else "?")

    def about_proposals(self, sheet: Sheet) -> str:
        if any(each.finding for each in sheet.proposals):
            words = tr("{} makes the model's region your annotation.")
            return words.format(BY_ID["take_region"].keys)
        if sheet.proposals:
            words = tr("{} takes the model's calipers; or drag an end to correct them.")
            return words.format(BY_ID["take_ratio"].keys)
        return ""

    def warnings(self, measurement: Measurement | None, *, is_temporary: bool) -> list[str]:
        doubts = {
            RatioCaveat.AP: tr("AP view: the heart is magnified"),
            RatioCaveat.PROJECTION_UNKNOWN: tr("Valid only if this view is PA"),
            RatioCaveat.NOT_FRONTAL: tr("Not a frontal view"),
            RatioCaveat.HEART_WIDER_THAN_CHEST: tr("The heart is wider than the chest"),
        }
        warnings = [doubts[measurement.caveat]] if measurement and measurement.caveat else []
        return [*warnings, tr("Not saved")] if is_temporary else warnings

    def next_step(self, kind: AnnotationKind, placed: int) -> str:
        if kind is AnnotationKind.CARDIOTHORACIC and placed >= 2:
            return tr("Now drag from one border of the heart to the other, at their widest.")
        if kind is AnnotationKind.ANGLE and placed >= 2:
            return tr("Now click the end of the second arm.")
        return {
            AnnotationKind.LENGTH: tr("Drag from one end to the other. Esc cancels."),
            AnnotationKind.ANGLE: tr("Drag from the end of one arm to the vertex. Esc cancels."),
            AnnotationKind.ARROW: tr("Drag towards what the arrow points at. Esc cancels."),
            AnnotationKind.CARDIOTHORACIC: tr("Drag across the chest's widest, inside the ribs."),
        }.get(kind, tr("Drag from corner to corner. Esc cancels."))

    def about(self, sheet: Sheet, annotation: Annotation) -> str:
        if sheet.is_locked(annotation):
            state = tr("Locked with its report.")
        elif sheet.is_fixed:
            state = tr("Temporary: not stored with this study.")
        elif annotation.kind not in _NEED_NO_LABEL and not (
            annotation.label or annotation.reported
        ):
            state = tr("F2 names it, and Enter puts it in the report.")
        elif annotation.kind is AnnotationKind.ARROW and not annotation.label:
            state = tr("F2 names it.")
        elif annotation.kind is not AnnotationKind.ARROW and not annotation.reported:
            state = tr("Enter puts the measurement in the report.")
        else:
            state = ""
        link = tr("Linked to “{}”").format(annotation.sentence) if annotation.sentence else ""
        return "  ".join(filter(None, (state, link, sheet.credits.get(annotation.uid))))
