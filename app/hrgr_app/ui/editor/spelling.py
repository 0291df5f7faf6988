"""Underlining misspelt words in the report, and the menu that corrects one."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from PySide6.QtCore import QEvent, QObject, QPoint, QTimer
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QMenu, QWidget

from hrgr_app.jobs.settings import Settings
from hrgr_app.services.settings import Setting
from hrgr_app.ui.editor.editor import ReportEditor
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.translation import tr

CHECKS_SPELLING = Setting("checks_spelling", True)
OWN_WORDS: Setting[tuple[str, ...]] = Setting("spelling_words", ())
"""Kept apart from the approved words, since a word that is spelt rightly may still be a name."""
_PAUSE_MS = 300
_MAX_UNDERLINED = 100


class SpellingController(QObject):
    """Checks the editors' spelling in each pause of the typing. It never holds up a signature."""

    def __init__(
        self, editors: Sequence[ReportEditor], settings: Settings, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.menu = QMenu(parent)
        self._editors = editors
        self._settings = settings
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(self._underline)
        settings.changed.connect(lambda _: self._timer.start())
        for editor in editors:
            editor.cursorPositionChanged.connect(self._timer.start)
            editor.viewport().installEventFilter(self)

    def follow(self) -> None:
        """Check again soon, and close a menu that was for earlier text."""
        self.menu.close()
        self._timer.start()

    def correct_next(self) -> bool:
        """Open the menu of the next misspelt word, and return whether there is one.

        The search begins with the word at the cursor, and goes round all the editors.
        """
        first = next((n for n, each in enumerate(self._editors) if each.hasFocus()), 0)
        editors = [*self._editors[first:], *self._editors[: first + 1]]
        for number, editor in enumerate(editors):
            after = 0 if number else editor.selection()[0]
            for start, end in self._misspelt(editor):
                if end >= after:
                    editor.setFocus()
                    self._open_menu(editor, start, end)
                    return True
        return False

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QContextMenuEvent):
            return False
        editor = next(each for each in self._editors if each.viewport() is watched)
        position = editor.position_at(event.pos())
        for start, end in self._misspelt(editor):
            if position is not None and start <= position <= end:
                self._open_menu(editor, start, end)
                return True
        return False

    def _misspelt(self, editor: ReportEditor) -> Iterator[tuple[int, int]]:
        text = editor.sourced_text().text
        if text and not editor.isReadOnly() and self._settings.get(CHECKS_SPELLING):
            from hrgr_core.reports.spelling import misspelt_spans

            yield from misspelt_spans(text, self._settings.get(OWN_WORDS))

    def _underline(self) -> None:
        for editor in self._editors:
            being_typed = editor.selection()[1] if editor.hasFocus() else None
            finished = (span for span in self._misspelt(editor) if span[1] != being_typed)
            editor.underline_ranges(list(islice(finished, _MAX_UNDERLINED)))

    def _open_menu(self, editor: ReportEditor, start: int, end: int) -> None:
        from hrgr_core.reports.spelling import suggestions

        word = editor.sourced_text().text[start:end]
        editor.select(start, end)
        self.menu.clear()
        for each in suggestions(word):
            self.menu.addAction(each, partial(self._replace, editor, start, word, each))
        self.menu.addSeparator()
        self.menu.addAction(tr("Add “{}” to my words").format(word), partial(self._learn, word))
        place = QPoint(editor.cursorRect().left(), editor.line_bottom(end))
        self.menu.popup(editor.viewport().mapToGlobal(place))
        self.menu.setActiveAction(self.menu.actions()[0])

    def _replace(self, editor: ReportEditor, start: int, old: str, new: str) -> None:
        if editor.sourced_text().text.startswith(old, start):
            editor.replace(start, start + len(old), SourcedText.typed(new))

    def _learn(self, word: str) -> None:
        self._settings.set(OWN_WORDS, (*self._settings.get(OWN_WORDS), word.lower()))
