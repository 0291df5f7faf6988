"""Creating or rewording a group, with any warning in sight before it is saved."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from hrgr_app.ui.notices import Level, Notice, NoticeList
from hrgr_app.ui.templates.words import TemplateWords
from hrgr_app.ui.widgets import text_label
from hrgr_core.errors import HrgrError
from hrgr_core.templates import editing
from hrgr_core.templates.library import ANATOMY_ORDER, Template, TemplateLibrary
from hrgr_core.templates.patches import LibraryEdit
from hrgr_core.translation import tr

Commit = Callable[[TemplateLibrary, LibraryEdit, Callable[[str], object]], None]
_PAUSE_MS = 300


class TemplateDialog(QDialog):
    def __init__(
        self,
        library: Callable[[], TemplateLibrary],
        commit: Commit,
        parent: QWidget,
        *,
        template: Template | None = None,
        wording: str = "",
    ) -> None:
        """Without a `template` it creates one, beginning with `wording`."""
        super().__init__(parent)
        self.setWindowTitle(tr("Edit template") if template else tr("New template"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._library, self._commit, self._template = library, commit, template
        self._seen = library()
        self._was_refused = False
        self._shown: tuple[str, ...] = ()
        self.wording = QLineEdit(template.wording if template else " ".join(wording.split()))
        self.anatomy = QComboBox()
        self.shortcut = QLineEdit(template.shortcut if template else "")
        self.shortcut.setPlaceholderText(tr("A word that expands to the wording as you type"))
        self.in_drafts = QCheckBox(tr("The model may choose it for a draft"))
        self.in_drafts.setChecked(not (template and template.manual))
        self.notices = NoticeList()
        self.save_button = QPushButton(tr("Save"), default=True)
        self.save_button.setProperty("role", "primary")
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._fill_anatomy()
        self._lay_out()
        self._pause.timeout.connect(self._check)
        for field in (self.wording, self.shortcut):
            field.textChanged.connect(lambda: self._pause.start())
        self.in_drafts.toggled.connect(lambda: self._pause.start())
        if wording:
            self._check()

    def _fill_anatomy(self) -> None:
        if self._template is None:
            self.anatomy.addItem(tr("As the wording suggests"), "")
        words = TemplateWords()
        for anatomy in self._seen.anatomy_order or ANATOMY_ORDER:
            self.anatomy.addItem(words.anatomy(anatomy), anatomy)
        if self._template:
            self.anatomy.setCurrentIndex(self.anatomy.findData(self._template.anatomy))

    def _lay_out(self) -> None:
        hint = tr("Fields to fill in: [left|right|bilateral] for a choice, [# mm] for a size.")
        form = QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.setVerticalSpacing(10)
        form.addRow(tr("&Wording"), self.wording)
        form.addRow("", text_label(hint, "caption"))
        form.addRow(tr("&Shortcut"), self.shortcut)
        form.addRow(tr("&Anatomy"), self.anatomy)
        form.addRow("", self.in_drafts)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton(self.save_button, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self._save)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        column.setContentsMargins(16, 16, 16, 16)
        column.setSpacing(12)
        column.addWidget(text_label(self.windowTitle(), "heading"))
        column.addLayout(form)
        column.addWidget(self.notices)
        column.addStretch()
        column.addWidget(buttons)
        self.resize(760, 380)
        self.wording.setFocus()

    def _edit(self) -> LibraryEdit:
        form = editing.GroupForm(
            self.wording.text(),
            self.shortcut.text(),
            self.anatomy.currentData(),
            manual=not self.in_drafts.isChecked(),
        )
        if self._template:
            return editing.revise(self._seen, self._template.id, form)
        return editing.create(self._seen, form)

    def _check(self) -> LibraryEdit | None:
        self._pause.stop()
        if self._was_refused:  # The refusal has named any change that was made elsewhere.
            self._seen, self._was_refused = self._library(), False
        try:
            edit = self._edit()
        except HrgrError as error:
            self._shown = ()
            self.notices.put("check", Notice(Level.ERROR, str(error)))
            return None
        self._shown = edit.warnings
        self.notices.put("check", *(Notice(Level.WARNING, warning) for warning in edit.warnings))
        self.save_button.setText(tr("Save anyway") if edit.warnings else tr("Save"))
        return edit

    def _save(self) -> None:
        """A warning that only this press brought up has to be read first."""
        if not self.save_button.isEnabled():
            return
        shown, edit = self._shown, self._check()
        if edit and edit.warnings in ((), shown):
            self.save_button.setEnabled(False)
            self._commit(self._seen, edit, self._on_outcome)

    def _on_outcome(self, failure: str) -> None:
        self.save_button.setEnabled(True)
        if not failure:
            self.accept()
            return
        self._was_refused = True
        self.notices.put("check", Notice(Level.ERROR, failure))

    def reject(self) -> None:
        if self.save_button.isEnabled():  # Else the outcome would find the dialog gone.
            super().reject()
