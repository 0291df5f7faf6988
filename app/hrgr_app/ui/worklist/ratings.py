"""What the model found in a waiting study, in the worklist's words."""

from PySide6.QtCore import QObject

from hrgr_app.services.triage import by_gravity
from hrgr_core.names import finding_label, findings_in_words
from hrgr_core.translation import tr
from hrgr_db.worklist import WorklistEntry


class Ratings(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.are_shown = True
        """False while the radiologist reads first."""

    def brief(self, entry: WorklistEntry) -> tuple[str, str]:
        """Return the gravest finding, with "?" if it is open, and the theme's colour for it."""
        if not self._is_shown(entry):
            return "", "muted"
        if entry.abnormality is None:
            return tr("Not rated"), "muted"
        if entry.findings is None:
            percent = min(max(round(100 * entry.abnormality), 1), 99)
            return tr("Model {}%").format(percent), "text"
        flags = by_gravity(entry.findings)
        if not flags:
            return tr("No flag"), "muted"  # Never "normal": there is much that it cannot see.
        gravest = flags[0]
        name = finding_label(gravest.finding)
        words = tr("{}?").format(name) if gravest.is_open else name
        pen = "warning" if gravest.is_open else "error" if gravest.is_grave else "text"
        return f"{words} +{len(flags) - 1}" if flags[1:] else words, pen

    def in_full(self, entry: WorklistEntry) -> list[str]:
        """Return the lines for a tooltip and for a screen reader."""
        if not self._is_shown(entry) or entry.findings is None:
            return []
        lines = {
            tr("The model states: {}"): entry.findings.stated,
            tr("The model cannot rule out: {}"): entry.findings.open,
        }
        return [line.format(findings_in_words(names)) for line, names in lines.items() if names]

    def _is_shown(self, entry: WorklistEntry) -> bool:
        has_rating = entry.is_rated or entry.abnormality is not None
        return self.are_shown and has_rating and entry.study.status.is_waiting
