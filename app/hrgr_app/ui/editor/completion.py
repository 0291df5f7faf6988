"""The window's templates, ready to be completed from and ranked for the open study."""

import re
from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent

from hrgr_app.ui.common.input_method import is_input
from hrgr_app.ui.editor.editor import ReportEditor, is_text, is_unspaced
from hrgr_app.ui.editor.fields import ChoiceList, FieldController
from hrgr_app.ui.templates.store import TemplateStore
from hrgr_core.drafts import Source
from hrgr_core.nlp.language import Language
from hrgr_core.reports.completion import Completer
from hrgr_core.reports.editing import Edit, insertion
from hrgr_core.reports.provenance import TYPED, Origin, SourcedText
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.translation import tr


# MERGED suggestions: The window's templates, ready to be completed from and ranked for the open study.
class TemplateSuggestions(QObject):
    def __init__(
        self, store: TemplateStore, parent: QObject, language: Callable[[], Language] | None = None
    ) -> None:
        """`language` gives the open report's; without it, all are in the workspace's."""
        super().__init__(parent)
        self._language = language or (lambda: store.library.language)
        self.store = store
        self.chances: Mapping[str, float] = {}
        """The policy's, for the open study. Empty while its draft is hidden."""
        self._completers: dict[Language, Completer] = {}
        store.changed.connect(self._forget)

    @property
    def library(self) -> TemplateLibrary:
        return self.store.library_in(self._language())

    @property
    def completer(self) -> Completer:
        library = self.library
        if library.language not in self._completers:
            self._completers[library.language] = Completer(library)
        return self._completers[library.language]

    def _forget(self) -> None:
        self._completers = {}


# MERGED completing: Completion from templates while typing, and shortcuts that expand.
_CompletionKey = Qt.Key
_FEWEST_LETTERS = 3
_FEWEST_CHARACTERS = 2
_BEFORE_SHORTCUT = re.compile(r"[\s。，；：、！？]")


class CompletionController(QObject):
    """Plain keys and composed Chinese open the list. A paste or dictated English never does."""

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
        begun = self._begun()
        if begun is None or len(begun[1].strip()) < fewest_letters or self._editor.isReadOnly():
            return
        (start, typed), suggestions = begun, self._suggestions
        # The policy's likeliest are those of the draft, and Tab would say them twice.
        written = self._units_beside(start)
        fitting = suggestions.completer.complete(typed, suggestions.chances)
        found, choices = [each for each in fitting if each.wording not in written], []
        for each in found:
            text = each.wording
            if not suggestions.store.is_learned(each.template.id):
                text = tr("{}   (not learned yet)").format(text)
            choices.append((text, partial(self._accept, start, each.template.id, each.wording)))
        if choices:
            # A Tab that was meant for the next section must not reverse what was typed.
            is_safe = not found[0].opposes
            hint = tr("Tab accepts, Esc closes") if is_safe else tr("Down chooses")
            self.choices.offer(choices, hint, 0 if is_safe else None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            return not (self._editor.isReadOnly() or self._editor.composition()) and self._on_key(
                event
            )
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
        if is_plain and is_listed and self._steer(key):
            return True
        self.choices.hide()
        is_typing = is_text(event) or (is_listed and key == _CompletionKey.Key_Backspace)
        self._opens_after_key = is_typing and not self._editor.textCursor().hasSelection()
        return False

    def _after_key(self) -> None:
        if self._opens_after_key:
            self._opens_after_key = False
            self.open(_FEWEST_LETTERS)

    def _after_composing(self, entered: str) -> None:
        if is_unspaced(entered[-1]) and self._editor.hasFocus():
            self.open(_FEWEST_CHARACTERS)

    def _steer(self, key: int) -> bool:
        """Enter is a new line until the list is entered: "Pneumonia" must not become its denial."""
        is_enter = key in (_CompletionKey.Key_Return, _CompletionKey.Key_Enter)
        if key in (_CompletionKey.Key_Up, _CompletionKey.Key_Down):
            self.choices.step(1 if key == _CompletionKey.Key_Down else -1)
        elif self.choices.currentRow() >= 0 and (
            key == _CompletionKey.Key_Tab or (is_enter and self.choices.was_moved_in)
        ):
            self.choices.choose(self.choices.currentRow())
        elif key == _CompletionKey.Key_Escape:
            self.choices.hide()
        else:
            return False
        return True

    def _begun(self) -> tuple[int, str] | None:
        """Where the unit that is being typed starts, and its text. None inside another."""
        text, (start, end) = self._editor.sourced_text(), self._editor.selection()
        language = self._suggestions.library.language
        # With one more letter, a sentence that has just ended is followed by a new one.
        spans = language.unit_spans(text.text[:end] + "X")
        first = min(spans[-1][0], end) if spans else end
        rest = text.part(end, len(text.text))
        next_character = rest.text.lstrip(" ")[:1]
        opens_sentence = next_character.isalnum() and not next_character.islower()
        if start != end or not (next_character in ("", "\n") or opens_sentence):
            return None
        typed = text.part(first, end)
        return (first, typed.text) if all(s.origin == TYPED for s in typed.spans) else None

    def _units_beside(self, start: int) -> set[str]:
        """All in this section but the one that is being typed from `start`."""
        text, language = self._editor.sourced_text().text, self._suggestions.library.language
        sides = (text[:start], text[self._editor.selection()[1] :])
        return {side[a:b] for side in sides for a, b in language.unit_spans(side)}

    def _expand(self) -> bool:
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
        self._accept(end - len(word), template.id, template.wording, gap=True)
        return True

    def _accept(self, start: int, template_id: str, wording: str, *, gap: bool = False) -> None:
        if self._editor.isReadOnly():
            return
        language = self._suggestions.library.language
        without = Edit(start, self._editor.selection()[1], SourcedText())
        rest = without.applied_to(self._editor.sourced_text())
        pieces = [(wording, Origin(Source.USER, template_id))]
        if gap and rest.text[start : start + 1] != " ":
            pieces.append((language.join(["", ""]), TYPED))
        edit = insertion(rest, start, SourcedText.from_pieces(pieces), language)
        self._editor.apply([without, edit])
        end = start + len(edit.text.text)
        self._editor.select(end, end)
        self._fields.go_to_next(start, end)
