"""Completion from templates while typing, and shortcuts that expand."""

import re
from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent

from hrgr_app.ui.common.input_method import is_input
from hrgr_app.ui.common.template_store import TemplateStore
from hrgr_app.ui.editor.editor import ReportEditor, is_text, is_unspaced
from hrgr_app.ui.editor.fields import ChoiceList, FieldController
from hrgr_core.drafts import Source
from hrgr_core.nlp.headings import headed_parts
from hrgr_core.nlp.language import Language
from hrgr_core.reports.completion import Completer
from hrgr_core.reports.document import ReportDocument
from hrgr_core.reports.editing import Edit, insertion
from hrgr_core.reports.macros import macro_sections, write_other_sections
from hrgr_core.reports.provenance import TYPED, Origin, SourcedText
from hrgr_core.templates.library import Template
from hrgr_core.translation import tr

_FEWEST_LETTERS = 3
_FEWEST_CHARACTERS = 2
_BEFORE_SHORTCUT = re.compile(r"[\s。，；：、！？]")


class TemplateSuggestions(QObject):
    """The templates in the open report's language, indexed and ranked for the open study."""

    def __init__(self, report: ReportDocument, store: TemplateStore, parent: QObject) -> None:
        super().__init__(parent)
        self.probabilities: Mapping[str, float] = {}
        """The model's probability for each template. Empty while its draft is hidden."""
        self._report = report
        self._completers: dict[Language, Completer] = {}
        store.changed.connect(self._forget)

    @property
    def completer(self) -> Completer:
        language = self._report.language
        if language not in self._completers:
            self._completers[language] = Completer(self._report.library)
        return self._completers[language]

    def _forget(self) -> None:
        self._completers = {}


class CompletionController(QObject):
    """Offers an editor's completions after plain keys and composed Chinese, never after a paste."""

    def __init__(
        self, editor: ReportEditor, fields: FieldController, suggestions: TemplateSuggestions
    ) -> None:
        super().__init__(editor)
        self.choices = ChoiceList(editor)
        self._editor = editor
        self._fields = fields
        self._suggestions = suggestions
        self._opens_after_key = False
        editor.key_handled.connect(self._after_key)
        editor.composed.connect(self._after_composing)
        editor.installEventFilter(self)  # After the fields' filter, so it is asked first.
        editor.cursorPositionChanged.connect(self.choices.hide)
        editor.textChanged.connect(self.choices.hide)

    def open(self, fewest_letters: int = 0) -> None:
        """List the templates that fit the sentence being typed, if it has enough letters."""
        begun = self._unit_being_typed()
        if begun is None or len(begun[1].strip()) < fewest_letters or self._editor.isReadOnly():
            return
        (start, typed), suggestions = begun, self._suggestions
        # The model's likeliest are those of the draft, and Tab would say them twice.
        written = self._units_beside(start)
        fitting = suggestions.completer.complete(typed, suggestions.probabilities)
        found = [each for each in fitting if each.wording not in written]
        choices = [
            (c.template.listed_as(c.wording), partial(self._accept, start, c.template, c.wording))
            for c in found
        ]
        if choices:
            # A Tab that was meant for the next section must not reverse what was typed.
            is_safe = not found[0].opposes
            hint = tr("Tab accepts, Esc closes") if is_safe else tr("Down chooses")
            self.choices.offer(choices, hint, 0 if is_safe else None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            is_inactive = self._editor.isReadOnly() or self._editor.composition()
            return not is_inactive and self._on_key(event)
        if event.type() in (QEvent.Type.FocusOut, QEvent.Type.Hide) or is_input(event):
            self.choices.hide()
        return False

    def _on_key(self, event: QKeyEvent) -> bool:
        key, is_plain = event.key(), not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        is_listed = not self.choices.isHidden()
        if (
            is_plain
            # By its text: after a dead key, Windows sends the accent as the space key.
            and event.text() in (" ", "\t")
            and not (is_listed and self.choices.was_moved_in)
            and self._expand()
        ):
            return True
        if is_plain and is_listed and self._on_list_key(key):
            return True
        self.choices.hide()
        is_typing = is_text(event) or (is_listed and key == Qt.Key.Key_Backspace)
        self._opens_after_key = is_typing and not self._editor.textCursor().hasSelection()
        return False

    def _after_key(self) -> None:
        if self._opens_after_key:
            self._opens_after_key = False
            self.open(_FEWEST_LETTERS)

    def _after_composing(self, entered: str) -> None:
        if is_unspaced(entered[-1]) and self._editor.hasFocus():
            self.open(_FEWEST_CHARACTERS)

    def _on_list_key(self, key: int) -> bool:
        """Handle a key of the open list, and return whether it was one.

        Enter is a new line until the list is entered: "Pneumonia" must not become its denial.
        """
        is_enter = key in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.choices.step(1 if key == Qt.Key.Key_Down else -1)
        elif self.choices.currentRow() >= 0 and (
            key == Qt.Key.Key_Tab or (is_enter and self.choices.was_moved_in)
        ):
            self.choices.choose(self.choices.currentRow())
        elif key == Qt.Key.Key_Escape:
            self.choices.hide()
        else:
            return False
        return True

    def _unit_being_typed(self) -> tuple[int, str] | None:
        """Return the start and text of the sentence or clause being typed. None inside another."""
        text, (start, end) = self._editor.sourced_text(), self._editor.selection()
        language = self._editor.report.language
        # With one more letter, a sentence that has just ended is followed by a new one.
        spans = language.unit_spans(text.text[:end] + "X")
        first = min(spans[-1][0], end) if spans else end
        headings = (part.body_start for part in headed_parts(text.text) if part.start < end)
        first = min(max([first, *headings]), end)  # A heading is no part of its first sentence.
        rest = text.part(end, len(text.text))
        next_character = rest.text.lstrip(" ")[:1]
        opens_sentence = next_character.isalnum() and not next_character.islower()
        if start != end or not (next_character in ("", "\n") or opens_sentence):
            return None
        typed = text.part(first, end)
        return (first, typed.text) if all(s.origin == TYPED for s in typed.spans) else None

    def _units_beside(self, start: int) -> set[str]:
        """Return this section's sentences and clauses, except the one that begins at `start`."""
        text, language = self._editor.sourced_text().text, self._editor.report.language
        sides = (text[:start], text[self._editor.selection()[1] :])
        return {side[a:b] for side in sides for a, b in language.unit_spans(side)}

    def _expand(self) -> bool:
        """Expand the shortcut before the cursor, and return whether there was one."""
        text, (start, end) = self._editor.sourced_text(), self._editor.selection()
        if start != end or not text.text[end - 1 : end].strip():
            return False
        typed, origin = list(text.part(0, end).pieces())[-1]
        is_inside_word = text.text[end : end + 1].islower()
        if origin != TYPED or is_inside_word:
            return False
        word = _BEFORE_SHORTCUT.split(typed)[-1]
        template = self._suggestions.completer.expansion(word)
        if template is None or text.text[: end - len(word)][-1:].isalnum():
            return False
        self._accept(end - len(word), template, template.wording, gap=True)
        return True

    def _accept(self, start: int, template: Template, wording: str, *, gap: bool = False) -> None:
        if self._editor.isReadOnly():
            return
        language, section = self._editor.report.language, self._editor.section
        without = Edit(start, self._editor.selection()[1], SourcedText())
        if template.is_macro:
            others = macro_sections(wording, section, language)
            wording = others.pop(section, "")
            write_other_sections(self._editor.report, others)
        if not wording:
            self._editor.apply([without])
            return
        rest = without.applied_to(self._editor.sourced_text())
        pieces = [(wording, Origin(Source.USER, template.id))]
        if gap and rest.text[start : start + 1] != " ":
            pieces.append((language.join(["", ""]), TYPED))
        edit = insertion(rest, start, SourcedText.from_pieces(pieces), language)
        self._editor.apply([without, edit])
        end = start + len(edit.text.text)
        self._editor.select(end, end)
        self._fields.go_to_next(start, end)
