"""The dialogs that ask why the model is being changed, and list the changes so far."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QDialogButtonBox, QLineEdit, QWidget

from hrgr_app.services.models import ModelRegistry, model_name, reason_in_words
from hrgr_app.services.reasons import MAX_REASON_LENGTH
from hrgr_app.ui.common.boxes import hbox, vbox
from hrgr_app.ui.common.dialogs import Dialog
from hrgr_app.ui.common.template_dialogs import ConfirmDialog
from hrgr_app.ui.common.widgets import Table, named, page_style, paragraph, text_label
from hrgr_core.translation import tr


class ChangeModelDialog(ConfirmDialog):
    """Asks for the reason for an activation or a rollback, which goes on record."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        button: str,
        warnings: Sequence[str],
        on_accepted: Callable[[str], object],
    ) -> None:
        super().__init__(parent, title, button, warnings)
        self.reason = named(QLineEdit(maxLength=MAX_REASON_LENGTH), tr("Reason"))
        self.reason.setPlaceholderText(tr("It is kept in the history and the audit trail"))
        row = hbox(text_label(tr("Reason")), (self.reason, 1))
        self._column.insertLayout(self._column.count() - 1, row)
        self.accept_button.setEnabled(False)
        self.reason.textChanged.connect(
            lambda text: self.accept_button.setEnabled(bool(text.strip()))
        )
        self.accepted.connect(lambda: on_accepted(self.reason.text()))
        self.reason.setFocus()
        self.resize(self.width(), self._column.totalHeightForWidth(self.width()))


class ModelHistoryDialog(Dialog):
    """Lists every activation and rollback with its reason, the latest first."""

    def __init__(self, registry: ModelRegistry, parent: QWidget) -> None:
        super().__init__(tr("Changes of model"), parent)
        self.setStyleSheet(page_style())
        self.resize(1100, 420)
        self.table = Table()
        columns = {tr("When"): 15, tr("What"): 12, tr("Now in use"): 30, tr("Who"): 14}
        self.table.set_columns(self.windowTitle(), columns | {tr("Reason"): 0})
        for change in reversed(registry.activations):
            row = self.table.add_row(
                f"{change.at.astimezone():%Y-%m-%d %H:%M}",
                tr("Rolled back") if change.is_rollback else tr("Activated"),
                model_name(registry.find(change.model)),
                change.author,
                reason_in_words(change.reason),
            )
            row.setToolTip(
                2, tr("In place of {}").format(model_name(registry.find(change.replaced)))
            )
        note = paragraph("muted", tr("The model has never been changed."))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        vbox(note, self.table, buttons, parent=self)
        note.setVisible(not registry.activations)
