"""What stands in place of a study while none is open."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from hrgr_app.ui.theme import icon
from hrgr_app.ui.widgets import text_label
from hrgr_core.translation import tr


class EmptyState(QFrame):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setObjectName("emptyState")
        symbol = QLabel()
        symbol.setPixmap(icon("mdi6.lungs", "faint").pixmap(96, 96))
        self._title = text_label(role="title")
        self._advice = text_label(role="muted")
        self.sample_button = QPushButton(tr("Open the sample study"))
        self.sample_button.setProperty("role", "primary")
        self.files_button = QPushButton(tr("Import files…"))
        self.folder_button = QPushButton(tr("Import a folder…"))

        buttons = QHBoxLayout()
        buttons.setSpacing(10)
        buttons.addStretch()
        for button in (self.sample_button, self.files_button, self.folder_button):
            buttons.addWidget(button)
        buttons.addStretch()
        column = QVBoxLayout(self)
        column.setSpacing(12)
        column.addStretch(4)
        for label in (symbol, self._title, self._advice):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            column.addWidget(label)
        column.addSpacing(12)
        column.addLayout(buttons)
        column.addStretch(5)
        self.sample_button.hide()

    def describe(self, *, has_studies: bool, is_importing: bool) -> None:
        self.sample_button.setVisible(not (has_studies or is_importing))
        if is_importing:
            self._title.setText(tr("Importing…"))
            self._advice.setText(tr("Studies appear in the worklist as they arrive."))
        elif has_studies:
            self._title.setText(tr("No study is open"))
            self._advice.setText(tr("Choose one from the worklist, or import more."))
        else:
            self._title.setText(tr("No studies yet"))
            self._advice.setText(
                tr("Drop DICOM files, folders, PNG or JPEG pictures anywhere in this window.")
            )
