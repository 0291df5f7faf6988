"""What a change would do, to be read before it is made."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QPlainTextEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from hrgr_app.ui.notices import Level, Notice, NoticeList
from hrgr_app.ui.widgets import text_label
from hrgr_core.translation import tr

_MOST_NOTICES = 3


class ConfirmDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        button: str,
        warnings: Sequence[str],
        details: Sequence[str] = (),
    ) -> None:
        """With no `button` there is nothing to accept. Enter never accepts a warning."""
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        shown, lines = list(warnings), list(details)
        if len(warnings) > _MOST_NOTICES:
            shown = [tr("There are {} warnings, listed first below.").format(len(warnings))]
            lines = [*(f"{warning}\n" for warning in warnings), *details]
        self.notices = NoticeList()
        self.notices.put("warnings", *(Notice(Level.WARNING, text) for text in shown))
        self.details = QPlainTextEdit("\n".join(lines), readOnly=True, tabChangesFocus=True)
        self.details.setAccessibleName(tr("Details"))
        self.accept_button = QPushButton(button, autoDefault=False)
        cancel = QPushButton(tr("Cancel") if button else tr("Close"))
        preferred = self.accept_button if button and not warnings else cancel
        preferred.setProperty("role", "primary")
        buttons = QDialogButtonBox()
        buttons.addButton(cancel, QDialogButtonBox.ButtonRole.RejectRole)
        if button:
            buttons.addButton(self.accept_button, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        column = self._column = QVBoxLayout(self)
        column.setContentsMargins(16, 16, 16, 16)
        column.setSpacing(12)
        column.addWidget(text_label(title, "heading", wraps=True))
        column.addWidget(self.notices)
        if lines:
            column.addWidget(self.details, 1)
        column.addWidget(buttons)
        preferred.setDefault(True)
        preferred.setFocus()
        width = 860 if lines else 640
        self.resize(width, 560 if lines else column.totalHeightForWidth(width))

    def require(self, statement: str, lines: Sequence[str]) -> None:
        """Lists `lines` by themselves, and accepts only once `statement` is ticked."""
        listed = QPlainTextEdit("\n".join(lines), readOnly=True, tabChangesFocus=True)
        listed.setAccessibleName(tr("Changes of meaning"))
        listed.setMaximumHeight(6 * self.fontMetrics().lineSpacing())
        self.confirmation = QCheckBox(statement)
        self.confirmation.toggled.connect(self.accept_button.setEnabled)
        self.accept_button.setEnabled(False)
        for widget in (listed, self.confirmation):
            self._column.insertWidget(self._column.count() - 1, widget)
