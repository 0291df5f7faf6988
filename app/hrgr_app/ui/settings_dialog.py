"""The reader's own settings, and the site's."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from hrgr_app.jobs.settings import Settings
from hrgr_app.ui.widgets import text_label
from hrgr_app.workflows.settings import FALLBACK_ENCODING, PREPARE_DRAFTS, READ_FIRST


class SettingsDialog(QDialog):
    def __init__(self, settings: Settings, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Settings"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(500)
        self._settings = settings
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(22, 20, 22, 18)
        self._column.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)

        self._column.addWidget(text_label(self.tr("For you"), "heading"))
        self.read_first = QCheckBox(self.tr("&Read first"))
        self.read_first.setChecked(settings.get(READ_FIRST))
        self._add(
            self.read_first,
            self.tr(
                "Hides each draft and its probabilities until you ask for them. "
                "The worklist neither shows likelihoods nor sorts by them."
            ),
        )
        self.prepare = QCheckBox(self.tr("&Prepare drafts in the background"))
        self.prepare.setChecked(settings.get(PREPARE_DRAFTS))
        self._add(
            self.prepare,
            self.tr(
                "Drafts and rates the studies that wait, on idle processor time. "
                "It runs a second copy of the model while there is work."
            ),
        )

        self._column.addWidget(text_label(self.tr("For everyone in this workspace"), "heading"))
        self.encoding = self._encodings(settings.get(FALLBACK_ENCODING))
        label = text_label(self.tr("Fallback &character set"))
        label.setBuddy(self.encoding)
        self._column.addWidget(label)
        self._add(
            self.encoding,
            self.tr(
                "For DICOM files that declare no character set, or the wrong one. "
                "Names that are already here are read again; reports do not change."
            ),
        )

        choices = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(choices.Save | choices.Cancel)
        buttons.button(choices.Save).setProperty("role", "primary")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._column.addWidget(buttons)
        self.accepted.connect(self._save)

    def _add(self, control: QWidget, explanation: str) -> None:
        control.setAccessibleDescription(explanation)
        label = text_label(explanation, "muted", wraps=True)
        label.setFixedWidth(64 * label.fontMetrics().averageCharWidth())
        self._column.addWidget(control)
        self._column.addWidget(label)
        self._column.addSpacing(10)

    def _encodings(self, chosen: str) -> QComboBox:
        names = {
            "": self.tr("None (Western European)"),
            "gb18030": self.tr("Simplified Chinese (GBK, GB18030)"),
            "cp950": self.tr("Traditional Chinese (Big5)"),
            "cp932": self.tr("Japanese (Shift JIS)"),
            "cp949": self.tr("Korean (EUC-KR)"),
            "cp1251": self.tr("Cyrillic (Windows-1251)"),
            "cp1253": self.tr("Greek (Windows-1253)"),
            "cp1255": self.tr("Hebrew (Windows-1255)"),
            "cp1256": self.tr("Arabic (Windows-1256)"),
            "cp874": self.tr("Thai (TIS-620)"),
        }
        names.setdefault(chosen, chosen)
        combo = QComboBox()
        for codec, name in names.items():
            combo.addItem(name, codec)
        combo.setCurrentIndex(combo.findData(chosen))
        return combo

    def _save(self) -> None:
        self._settings.set(READ_FIRST, self.read_first.isChecked())
        self._settings.set(PREPARE_DRAFTS, self.prepare.isChecked())
        self._settings.set(FALLBACK_ENCODING, self.encoding.currentData())
