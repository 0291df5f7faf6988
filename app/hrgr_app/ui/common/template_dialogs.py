"""The dialogs of the Templates page."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import (
    QAbstractItemView,
    QCheckBox,
    QComboBox,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)

from hrgr_app.ui.common.boxes import vbox
from hrgr_app.ui.common.dialogs import Dialog
from hrgr_app.ui.common.notices import Level, Notice, NoticeList
from hrgr_app.ui.common.widgets import named, text_label
from hrgr_core.errors import HrgrError
from hrgr_core.names import anatomy_label
from hrgr_core.templates import editing
from hrgr_core.templates.library import ANATOMY_ORDER, Template, TemplateLibrary
from hrgr_core.templates.patches import LibraryEdit
from hrgr_core.translation import tr

_Commit = Callable[[TemplateLibrary, LibraryEdit, Callable[[str], object]], None]
_PAUSE_MS = 300
_MOST_NOTICES = 3
_ANATOMY_ROLE = Qt.ItemDataRole.UserRole


class _Dialog(Dialog):
    """A dialog that is one column under a heading, and is deleted when it closes."""

    def __init__(self, parent: QWidget, title: str, heading: str = "") -> None:
        super().__init__(title, parent)
        self._column = vbox(
            text_label(heading or title, "heading", wraps=True), parent=self, margins=16, spacing=12
        )

    def _add_buttons(self, accept: QPushButton | None, cancel_text: str = "") -> QPushButton:
        """End the column with the buttons, and return the one that cancels."""
        buttons, cancel = QDialogButtonBox(), QPushButton(cancel_text or tr("Cancel"))
        buttons.addButton(cancel, QDialogButtonBox.ButtonRole.RejectRole)
        if accept:
            buttons.addButton(accept, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self._submit)
        buttons.rejected.connect(self.reject)
        self._column.addWidget(buttons)
        return cancel

    def _submit(self) -> None:
        self.accept()


class _WordingEdit(QPlainTextEdit):
    """A box of several lines in which Enter still saves, and Shift+Enter begins a line."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            event.ignore()
        else:
            super().keyPressEvent(event)


class TemplateDialog(_Dialog):
    """Creates or edits a template, and shows any warning before it is saved."""

    def __init__(
        self,
        library: Callable[[], TemplateLibrary],
        commit: _Commit,
        parent: QWidget,
        *,
        template: Template | None = None,
        wording: str = "",
    ) -> None:
        """Without a `template` it creates one, beginning with `wording`."""
        super().__init__(parent, tr("Edit template") if template else tr("New template"))
        self._library, self._commit, self._template = library, commit, template
        self._seen = library()
        self._was_refused = False
        self._shown: tuple[str, ...] = ()
        self.wording = _WordingEdit(tabChangesFocus=True)
        self.wording.setPlainText(template.wording if template else " ".join(wording.split()))
        self.wording.moveCursor(QTextCursor.MoveOperation.End)
        self.anatomy = QComboBox()
        self.shortcut = QLineEdit(template.shortcut if template else "")
        self.shortcut.setPlaceholderText(tr("A word that expands as you type, or a longer name"))
        self.in_drafts = QCheckBox(tr("The model may choose it for a draft"))
        self.in_drafts.setChecked(not (template and template.manual))
        self.in_drafts.setEnabled(not (template and template.is_macro))
        self.notices = NoticeList()
        self.save_button = QPushButton(tr("Save"), default=True)
        self.save_button.setProperty("role", "primary")
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._fill_anatomy()
        self._lay_out()
        self._pause.timeout.connect(self._check)
        self.wording.textChanged.connect(lambda: self._pause.start())
        self.shortcut.textChanged.connect(lambda: self._pause.start())
        self.in_drafts.toggled.connect(lambda: self._pause.start())
        if wording:
            self._check()

    def _fill_anatomy(self) -> None:
        if self._template is None:
            self.anatomy.addItem(tr("As the wording suggests"), "")
        for anatomy in self._seen.anatomy_order or ANATOMY_ORDER:
            self.anatomy.addItem(anatomy_label(anatomy), anatomy)
        if self._template:
            self.anatomy.setCurrentIndex(self.anatomy.findData(self._template.anatomy))

    def _lay_out(self) -> None:
        hint = tr(
            "Fields: [left|right] for a choice, [# mm] for a size, [ ] for any text. "
            "Shift+Enter begins a new line."
        )
        form = QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.setVerticalSpacing(10)
        form.addRow(tr("&Wording"), self.wording)
        form.addRow("", text_label(hint, "caption"))
        form.addRow(tr("&Shortcut"), self.shortcut)
        form.addRow(tr("&Anatomy"), self.anatomy)
        form.addRow("", self.in_drafts)
        self._column.addLayout(form, 1)
        self._column.addWidget(self.notices)
        self._add_buttons(self.save_button)
        self.resize(760, 420)
        self.wording.setFocus()

    def _edit(self) -> LibraryEdit:
        form = editing.TemplateForm(
            self.wording.toPlainText(),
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

    def _submit(self) -> None:
        """Save the edit, unless this press brought up a warning that has yet to be read."""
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


class ConfirmDialog(_Dialog):
    """Shows what a change would do and its warnings, before it is made."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        button: str,
        warnings: Sequence[str],
        details: Sequence[str] = (),
    ) -> None:
        """With no `button` there is nothing to accept. Enter never accepts a warning."""
        super().__init__(parent, title)
        shown, lines = list(warnings), list(details)
        if len(warnings) > _MOST_NOTICES:
            shown = [tr("There are {} warnings, listed first below.").format(len(warnings))]
            lines = [*(f"{warning}\n" for warning in warnings), *details]
        self.notices = NoticeList()
        self.notices.put("warnings", *(Notice(Level.WARNING, text) for text in shown))
        self.details = QPlainTextEdit("\n".join(lines), readOnly=True, tabChangesFocus=True)
        self.details.setAccessibleName(tr("Details"))
        self.accept_button = QPushButton(button, autoDefault=False)
        self._column.addWidget(self.notices)
        if lines:
            self._column.addWidget(self.details, 1)
        cancel = (
            self._add_buttons(self.accept_button)
            if button
            else self._add_buttons(None, tr("Close"))
        )
        preferred = self.accept_button if button and not warnings else cancel
        preferred.setProperty("role", "primary")
        preferred.setDefault(True)
        preferred.setFocus()
        width = 860 if lines else 640
        self.resize(width, 560 if lines else self._column.totalHeightForWidth(width))

    def require(self, statement: str, lines: Sequence[str]) -> None:
        """List `lines` by themselves, and allow accepting only once `statement` is ticked."""
        listed = QPlainTextEdit("\n".join(lines), readOnly=True, tabChangesFocus=True)
        listed.setAccessibleName(tr("Changes of meaning"))
        listed.setMaximumHeight(6 * self.fontMetrics().lineSpacing())
        self.confirmation = QCheckBox(statement)
        self.confirmation.toggled.connect(self.accept_button.setEnabled)
        self.accept_button.setEnabled(False)
        for widget in (listed, self.confirmation):
            self._column.insertWidget(self._column.count() - 1, widget)


class PickDialog(_Dialog):
    """Picks one of many choices, by typing and Enter."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        button: str,
        choices: Mapping[str, str],
        on_picked: Callable[[str], object],
    ) -> None:
        """`choices` are texts by the key that `on_picked` gets."""
        super().__init__(parent, title)
        self._choices = choices
        self._listed: list[str] = []
        self.search = named(QLineEdit(placeholderText=tr("Search")), tr("Search"))
        self.list = named(QListWidget(), title)
        self.list.setUniformItemSizes(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._button = QPushButton(button, default=True)
        self._button.setProperty("role", "primary")
        self._column.addWidget(self.search)
        self._column.addWidget(self.list)
        self._add_buttons(self._button)
        self.resize(680, 480)
        self.list.itemDoubleClicked.connect(self.accept)
        self.search.textChanged.connect(self._filter)
        self.accepted.connect(lambda: on_picked(self._listed[self.list.currentRow()]))
        self._filter("")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.search.hasFocus():
            step = 1 if event.key() == Qt.Key.Key_Down else -1
            self.list.setCurrentRow(
                min(max(self.list.currentRow() + step, 0), self.list.count() - 1)
            )
        else:
            super().keyPressEvent(event)

    def _filter(self, query: str) -> None:
        words = query.casefold().split()
        self._listed = [
            key for key, text in self._choices.items() if all(w in text.casefold() for w in words)
        ]
        self.list.clear()
        self.list.addItems([self._choices[key] for key in self._listed])
        self.list.setCurrentRow(0)
        self._button.setEnabled(bool(self._listed))


class AnatomyOrderDialog(_Dialog):
    """Sets the order in which a draft goes through the anatomy."""

    def __init__(
        self, parent: QWidget, order: Sequence[str] | None, on_chosen: Callable[[list[str]], object]
    ) -> None:
        """`on_chosen` gets an empty list where the order is left to the model."""
        super().__init__(parent, tr("Order of anatomy"), tr("Drafts follow this order"))
        self.list = named(QListWidget(), self.windowTitle())
        self.list.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        for anatomy in order or ANATOMY_ORDER:
            QListWidgetItem(anatomy_label(anatomy), self.list).setData(_ANATOMY_ROLE, anatomy)
        self.leave_to_model = QCheckBox(tr("Leave the order to the &model"))
        self.leave_to_model.setChecked(order is None)
        self.up = QPushButton(tr("Move &up"), autoDefault=False)
        self.down = QPushButton(tr("Move &down"), autoDefault=False)
        moves = QHBoxLayout()
        for button, step in ((self.up, -1), (self.down, 1)):
            button.clicked.connect(partial(self._move, step))
            moves.addWidget(button)
        save = QPushButton(tr("Save"), default=True)
        save.setProperty("role", "primary")
        self._column.addWidget(self.list)
        self._column.addLayout(moves)
        self._column.addWidget(self.leave_to_model)
        self._add_buttons(save)
        self.resize(360, 470)
        self.ensurePolished()
        self.list.doItemsLayout()  # Else the rows keep the height that they had without the theme.
        self.list.setCurrentRow(0)
        self.list.model().rowsMoved.connect(lambda: self.leave_to_model.setChecked(False))
        self.accepted.connect(lambda: on_chosen(self._order()))

    def _order(self) -> list[str]:
        rows = range(0 if self.leave_to_model.isChecked() else self.list.count())
        return [self.list.item(row).data(_ANATOMY_ROLE) for row in rows]

    def _move(self, step: int) -> None:
        row = self.list.currentRow()
        if 0 <= row + step < self.list.count():
            self.list.insertItem(row + step, self.list.takeItem(row))
            self.list.setCurrentRow(row + step)
            self.leave_to_model.setChecked(False)
