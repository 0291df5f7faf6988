"""Reaching a report's fields with Tab and filling them in, and the list that offers the choices."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QFocusEvent,
    QInputMethodEvent,
    QKeyEvent,
    QMouseEvent,
)
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QTextEdit

from hrgr_app.ui.common.input_method import is_input
from hrgr_app.ui.editor.editor import ReportEditor, is_text, report_style
from hrgr_core.reports.editing import Edit, article_edits, field_edit
from hrgr_core.reports.fields import Field, fields_in, numbered_choices
from hrgr_core.reports.placement import fields_to_fill
from hrgr_core.reports.provenance import Origin, SourcedText, is_guessed
from hrgr_core.reports.report import Section
from hrgr_core.translation import tr

_MAX_LIST_WIDTH = 560
_Key = Qt.Key
_MEASUREMENT = re.compile(r"\d[\d.,x× -]*")
_START_OF_SIZE = re.compile(r"\d(?:\d|[.,]\d| ?[cm]m)")
_START_OF_PHRASE = re.compile(r"\d+(?:[ .,/x-]{1,2}\w|st|nd|rd|th)")
_LONGEST_START = len("120 x")
_DICTATED_GAP_MS = 50
"""Dictation software sends the keys of a phrase faster than this, and a typist seldom does."""


class FieldController(QObject):
    """Handles an editor's keys for fields. Tab only moves, so it never confirms a guess."""

    def __init__(self, editor: ReportEditor) -> None:
        super().__init__(editor)
        self.choices = ChoiceList(editor)
        self._editor = editor
        self._viewport = editor.viewport()
        self._measuring: Field | None = None
        """The field whose number is being typed, in front of any unit that was put in for it."""
        self._chosen: _DigitChoice | None = None
        self._after_key = SourcedText(), (0, 0)
        """The text and selection as the last key left them."""
        editor.installEventFilter(self)
        self._viewport.installEventFilter(self)
        editor.key_handled.connect(self._follow_number)
        editor.key_handled.connect(self._note_state)
        editor.selectionChanged.connect(self._offer)
        editor.textChanged.connect(self.choices.hide)
        editor.verticalScrollBar().valueChanged.connect(self._offer)

    def go_to_next(self, start: int, end: int | None = None) -> bool:
        """Select the first field that begins in this range, and return whether there is one."""
        for field in self._fields():
            if start <= field.start and (end is None or field.start < end):
                self._select(field)
                return True
        return False

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            is_inactive = self._editor.isReadOnly() or self._editor.composition()
            return not is_inactive and self._on_key(event)
        if isinstance(event, QInputMethodEvent) and self._takes_as_key(event):
            return True
        if isinstance(event, QFocusEvent) and event.gotFocus():
            if event.reason() == Qt.FocusReason.TabFocusReason:
                # Not a question, which has its own keys and would be typed over.
                fields = (each for each in self._fields() if not self._origin(each).question)
                if first := next(fields, None):
                    self._select(first)
            self._offer()
        elif isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonRelease:
            start, end = self._editor.selection()
            clicked = (field for field in self._fields() if field.start < start == end < field.end)
            if event.button() == Qt.MouseButton.LeftButton and (field := next(clicked, None)):
                self._select(field)
                return True
        elif event.type() in (QEvent.Type.FocusOut, QEvent.Type.Hide) or is_input(event):
            self.choices.hide()
        return False

    def _takes_as_key(self, event: QInputMethodEvent) -> bool:
        """Handle as a key a digit that an input method entered, perhaps in full width."""
        entered = event.commitString()
        is_composing = event.preeditString() or self._editor.composition()
        if is_composing or len(entered) != 1 or not entered.isdecimal() or not self._selected():
            return False
        digit = str(int(entered))
        key = QKeyEvent(QEvent.Type.KeyPress, ord(digit), Qt.KeyboardModifier.NoModifier, digit)
        return self._on_key(key)

    def _on_key(self, event: QKeyEvent) -> bool:
        key, (start, end), field = event.key(), self._editor.selection(), self._selected()
        if self._takes_back_choice(event):
            return True
        if is_text(event):
            self._make_way_for_unit(event.text())
        if key == _Key.Key_Tab and not event.modifiers():
            return self.go_to_next(end if field else start)
        if key == _Key.Key_Backtab and (earlier := [f for f in self._fields() if f.end <= start]):
            self._select(earlier[-1])
            return True
        if field and self._origin(field).question:
            return key in (_Key.Key_Return, _Key.Key_Enter)  # Enter does not answer, or erase it.
        digit = event.text() if is_text(event) and event.text().isdecimal() else ""
        if field and not field.choices and digit:
            self._editor.replace(start, end, SourcedText.typed(f"{digit} {field.unit}".rstrip()))
            self._editor.select(start + 1, start + 1)
            self._measuring = field
            self._follow_number()
            self._note_state()
            return True
        if (
            field is None
            or self.choices.isHidden()
            or (event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier and not digit)
        ):
            return False
        if key in (_Key.Key_Up, _Key.Key_Down):
            self.choices.step(1 if key == _Key.Key_Down else -1)
        elif key in (_Key.Key_Return, _Key.Key_Enter):
            if not event.isAutoRepeat():  # A held key must not confirm one guess after another.
                self.choices.choose(self.choices.currentRow())
        elif digit and int(digit) in (numbers := [*numbered_choices(field), 0]):
            before = self._editor.sourced_text()
            self.choices.choose(numbers.index(int(digit)))
            self._chosen = self._chosen or _DigitChoice(before, field, digit, event.timestamp())
            self._note_state()
        elif key == _Key.Key_Escape:
            self._editor.select(end, end)
        else:
            return False
        return True

    def _takes_back_choice(self, event: QKeyEvent) -> bool:
        """Turn a digit that chose into text if it began "2 cm", or a dictated "2 nodules"."""
        chosen, self._chosen = self._chosen, None
        is_undisturbed = self._after_key == (self._editor.sourced_text(), self._editor.selection())
        if chosen is None or not (is_text(event) and is_undisturbed):
            return False
        typed, field, now = chosen.typed + event.text(), chosen.field, event.timestamp()
        is_dictated = chosen.is_dictated and now - chosen.timestamp < _DICTATED_GAP_MS
        is_for_next_field = event.text().isdecimal() and self._selected() is not None
        is_size = _START_OF_SIZE.fullmatch(typed) and not is_for_next_field
        if not (is_size or (is_dictated and _START_OF_PHRASE.fullmatch(typed))):
            if len(typed) < _LONGEST_START and (is_dictated or not is_for_next_field):
                self._chosen = replace(chosen, typed=typed, timestamp=now, is_dictated=is_dictated)
            return False
        text = Edit(field.start, field.end, SourcedText.typed(typed)).applied_to(chosen.before)
        self._editor.replace(0, len(self._editor.sourced_text().text), text)
        self._editor.select(field.start + len(typed), field.start + len(typed))
        return True

    def _note_state(self) -> None:
        self._after_key = self._editor.sourced_text(), self._editor.selection()

    def _make_way_for_unit(self, typed: str) -> None:
        """Remove the unit that was put in, if it is being typed too, to avoid "8 mm mm"."""
        field, self._measuring = self._measuring, None
        text, (start, end) = self._editor.sourced_text().text, self._editor.selection()
        if not (field and start == end and text.startswith(f" {field.unit}".rstrip(), end)):
            return
        if _MEASUREMENT.fullmatch(text[field.start : end] + typed):
            self._measuring = field
        elif _MEASUREMENT.fullmatch(text[field.start : end]) and typed.isalpha() and field.unit:
            self._editor.replace(end, end + 1 + len(field.unit), SourcedText())

    def _follow_number(self) -> None:
        if field := self._measuring:
            self._measuring = replace(field, start=field.start + self._fix_article(field.start))

    def _fix_article(self, position: int) -> int:
        """Make "a" or "an" fit the word at a position, and return how far that moved it."""
        edits = article_edits(self._editor.sourced_text(), position)
        if edits:
            self._editor.apply(edits, joins_last=True)
        return sum(len(edit.text.text) - (edit.end - edit.start) for edit in edits)

    def _offer(self) -> None:
        field, editor = self._selected(), self._editor
        if not (field and editor.hasFocus()) or editor.isReadOnly() or self._origin(field).question:
            self.choices.hide()
            return
        numbered = numbered_choices(field)
        names, current = [f"{number}   {choice}" for number, choice in numbered.items()], None
        if names:
            hint = tr("Press a number, or type")
        else:
            hint = tr("Type the measurement") if field.unit else tr("Type what goes here")
        if is_guessed(editor.report.drafts, editor.sourced_text(), field):
            current = list(numbered.values()).index(field.choices[0])
            is_seen = bool(editor.report.drafts[self._origin(field).redraft].regions)
            seen, guessed = (
                tr("{}   (read off the image)"),
                tr("{}   (the model's guess)"),
            )
            names[current] = (seen if is_seen else guessed).format(names[current])
            hint = tr("Enter confirms, a number chooses")
        values = list(numbered.values())
        if field.heard:
            names, values = names or [field.heard], values or [field.heard]
            current = values.index(field.heard)
            names[current] = tr("{}   (as heard)").format(names[current])
            hint = tr("Enter confirms; or type, or say it again")
        names.append(tr("0   leave out") if numbered else tr("Leave out"))
        actions = [partial(self._fill, field, value) for value in (*values, "")]
        self.choices.offer(list(zip(names, actions, strict=True)), hint, current)

    def _origin(self, field: Field) -> Origin:
        return self._editor.sourced_text().origin_at(field.start)

    def _fill(self, field: Field, value: str) -> None:
        if field == self._selected() and not self._editor.isReadOnly():
            edit = field_edit(self._editor.sourced_text(), field, value)
            self._editor.apply([edit])
            end = edit.start + len(edit.text.text) + self._fix_article(edit.start)
            self._editor.select(end, end)
            self.go_to_next(end)

    def _select(self, field: Field) -> None:
        self._editor.select(field.start, field.end)
        self._offer()

    def _fields(self) -> list[Field]:
        editor = self._editor
        if editor.isReadOnly():
            return []
        if editor.section is Section.FINDINGS:
            return fields_to_fill(editor.sourced_text(), editor.report.layout)
        return fields_in(editor.sourced_text().text)

    def _selected(self) -> Field | None:
        selection = self._editor.selection()
        return next((f for f in self._fields() if (f.start, f.end) == selection), None)


class ChoiceList(QListWidget):
    """A short list of choices under the text cursor.

    It is a child of the window and never takes the focus, so that input methods, dead keys and
    dictation software go on reaching the editor while it is open.
    """

    def __init__(self, editor: QTextEdit) -> None:
        super().__init__(editor)
        self.setObjectName("choices")
        self.setStyleSheet(report_style())
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.was_moved_in = False
        self._editor = editor
        self._actions: list[Callable[[], object]] = []
        self.itemClicked.connect(lambda item: self.choose(self.row(item)))
        self.hide()

    def offer(
        self, choices: Sequence[tuple[str, Callable[[], object]]], hint: str, current: int | None
    ) -> None:
        """Show the choices, each with its action, above a hint."""
        self.clear()
        self._actions, self.was_moved_in = [action for _, action in choices], False
        self.addItems([text for text, _ in choices])
        footer = QListWidgetItem(hint, self)
        footer.setFlags(Qt.ItemFlag.NoItemFlags)
        self.setCurrentRow(-1 if current is None else current)
        self._place()
        self._announce()

    def texts(self) -> list[str]:
        return (
            [] if self.isHidden() else [self.item(row).text() for row in range(len(self._actions))]
        )

    def step(self, rows: int) -> None:
        self.was_moved_in = True
        self.setCurrentRow((max(self.currentRow(), min(-rows, 0)) + rows) % len(self._actions))
        self._announce()

    def choose(self, row: int) -> None:
        if 0 <= row < len(self._actions):
            self.hide()
            self._actions[row]()

    def _place(self) -> None:
        window = self._editor.window()
        if self.parent() is not window:
            self.setParent(window)
        self.ensurePolished()
        width = min(self.sizeHintForColumn(0) + 12, _MAX_LIST_WIDTH, window.width())
        height = sum(map(self.sizeHintForRow, range(self.count()))) + 2 * self.frameWidth()
        cursor = self._editor.textCursor()
        cursor.setPosition(cursor.selectionStart())
        line = self._editor.cursorRect(cursor)
        line.moveTopLeft(self._editor.viewport().mapTo(window, line.topLeft()))
        has_room_below = line.bottom() + 3 + height <= window.height()
        top = line.bottom() + 3 if has_room_below else line.top() - height - 3
        self.move(QPoint(max(min(line.left(), window.width() - width - 6), 0), top))
        self.resize(width, height)
        self.show()
        self.raise_()

    def _announce(self) -> None:
        """Read the current choice to a screen reader, whose focus stays in the editor."""
        if QAccessible.isActive() and self.currentRow() >= 0:
            event = QAccessibleAnnouncementEvent(self._editor, self.currentItem().text())
            QAccessible.updateAccessibility(event)


@dataclass(frozen=True)
class _DigitChoice:
    """A choice that a digit has just made, and the keys that were typed from that digit on."""

    before: SourcedText
    field: Field
    typed: str
    timestamp: int
    """The time of the last key."""
    is_dictated: bool = True
