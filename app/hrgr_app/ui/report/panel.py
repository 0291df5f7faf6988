"""The column beside the images: notices, the report, and the way to sign it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from hrgr_app.ui.notices import NoticeList
from hrgr_app.ui.report.confirmation import Confirmation
from hrgr_app.ui.report.form import ReportForm
from hrgr_app.ui.widgets import ElidedLabel, text_label
from hrgr_db.report_records import Signature


class ReportPanel(QFrame):
    findings_in_focus = Signal(tuple)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setObjectName("reportPanel")
        self.draft_status = ElidedLabel(role="muted")
        self.save_status = text_label(role="muted")
        self.notices = NoticeList()
        self.form = ReportForm()
        self.confirmation = Confirmation()
        self.sign_button = QPushButton()
        self.sign_button.setProperty("role", "primary")
        self.signature = text_label(role="signature", wraps=True)

        heading = QHBoxLayout()
        heading.setSpacing(12)
        heading.addWidget(text_label(self.tr("Report"), "heading"))
        heading.addWidget(self.draft_status, 1)
        self._sign_row = QWidget()
        sign_row = QHBoxLayout(self._sign_row)
        sign_row.setContentsMargins(0, 0, 0, 0)
        sign_row.addWidget(self.save_status, 1)
        sign_row.addWidget(self.sign_button)
        column = QVBoxLayout(self)
        column.setContentsMargins(14, 12, 14, 12)
        column.setSpacing(10)
        column.addLayout(heading)
        column.addWidget(self.notices)
        column.addWidget(self.form, 1)
        for footer in (self.confirmation, self._sign_row, self.signature):
            column.addWidget(footer)

    def show_signature(self, signature: Signature | None) -> None:
        self._sign_row.setVisible(signature is None)
        self.signature.setVisible(signature is not None)
        if self.property("signed") != (signature is not None):
            self.setProperty("signed", signature is not None)
            for editor in self.form.editors:
                editor.style().polish(editor)
        if signature is None:
            return
        when = f"{signature.signed_at.astimezone():%Y-%m-%d %H:%M}"
        if signature.signer is None:
            self.signature.setText(self.tr("Imported as signed on {}").format(when))
        else:
            self.signature.setText(self.tr("Signed by {} on {}").format(signature.signer, when))

    def ask_to_confirm(self, findings: tuple[str, ...]) -> None:
        self.confirmation.ask(findings)
        self._sign_row.hide()

    def withdraw_question(self) -> None:
        if self.confirmation.isHidden():
            return
        if self.confirmation.hasFocus():
            self.form.findings.setFocus()
        self.confirmation.hide()
        self._sign_row.show()
