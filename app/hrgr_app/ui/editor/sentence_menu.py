"""The context menu of the findings."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from hrgr_app.ui.common.template_store import TemplateStore
from hrgr_app.ui.editor.checklist import percent
from hrgr_app.ui.editor.completion import TemplateSuggestions
from hrgr_app.ui.editor.fields import FieldController
from hrgr_app.ui.editor.form import ReportForm
from hrgr_core.drafts import Source
from hrgr_core.names import finding_label, join_list
from hrgr_core.reports.arranging import unassessed_in_default
from hrgr_core.reports.completion import Replacement, replacements_for
from hrgr_core.reports.editing import Sentence, removal, swap_edits
from hrgr_core.reports.provenance import Fate, SourcedText, retained_sentences
from hrgr_core.translation import join_clauses, tr

_MAX_WIDTH = 520
DELETE_KEY, EARLIER_KEY, LATER_KEY = "Ctrl+Shift+K", "Alt+Up", "Alt+Down"


class SentenceMenu(QObject):
    """Says where the sentence at the cursor came from, and replaces, deletes or moves it."""

    def __init__(
        self,
        form: ReportForm,
        fields: FieldController,
        suggestions: TemplateSuggestions,
        templates: TemplateStore,
    ) -> None:
        super().__init__(form)
        self.menu = QMenu(form)
        self._form = form
        self._document = form.document
        self._editor = form.findings
        self._fields = fields
        self._suggestions = suggestions
        self._templates = templates
        self._editor.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._editor.customContextMenuRequested.connect(self._on_requested)
        self._editor.textChanged.connect(self._withdraw)
        self.menu.aboutToHide.connect(lambda: self._editor.highlight_ranges([]))

    def open(self, at: QPoint | None = None) -> None:
        self.menu.clear()
        sentence, is_editable = self._form.sentence_at_cursor(), not self._editor.isReadOnly()
        if sentence:
            self._editor.highlight_ranges([(sentence.start, sentence.end)])
            self._add(self._describe(sentence))
            if is_editable:
                self._add_replacements(sentence)
                self.menu.addSeparator()
                self._add(tr("Delete sentence"), self.delete, DELETE_KEY)
                self._add(tr("Move earlier"), partial(self.move, -1), EARLIER_KEY)
                self._add(tr("Move later"), partial(self.move, 1), LATER_KEY)
            if not sentence.origin.question:
                self._add(tr("Save as template…"), self.save_as_template)
            self.menu.addSeparator()
        self._add(tr("Copy"), self._editor.copy)
        if is_editable:
            self._add(tr("Cut"), self._editor.cut)
            self._add(tr("Paste"), self._editor.paste)
        # Under the sentence's last line, so that all of it can be compared with its alternatives.
        place = at or self._editor.cursorRect().bottomLeft()
        place.setY(self._editor.line_bottom(sentence.end) if sentence else place.y())
        self.menu.popup(self._editor.viewport().mapToGlobal(place))

    def delete(self) -> None:
        if (sentence := self._form.sentence_at_cursor()) and not self._editor.isReadOnly():
            self._editor.apply([removal(self._editor.sourced_text(), sentence.start, sentence.end)])

    def move(self, places: int) -> None:
        sentence, sentences = self._form.sentence_at_cursor(), self._document.sentences()
        if sentence is None or self._editor.isReadOnly():
            return
        index = sentences.index(sentence)
        if 0 <= index + places < len(sentences):
            first = min(index, index + places)
            self._editor.apply(
                swap_edits(sentences[first], sentences[first + 1], self._document.language)
            )
            moved = self._document.sentences()
            start = moved[min(index + places, len(moved) - 1)].start
            self._editor.select(start, start)

    def save_as_template(self) -> None:
        if text := self._form.current_sentence():
            self._templates.save_as_template(text, self._form)

    def _on_requested(self, point: QPoint) -> None:
        selected, clicked = self._editor.textCursor(), self._editor.cursorForPosition(point)
        if not selected.selectionStart() <= clicked.position() <= selected.selectionEnd():
            self._editor.setTextCursor(clicked)
        self.open(point)

    def _withdraw(self) -> None:
        """Close the menu, whose entries were for earlier text that may be another patient's."""
        self.menu.close()

    def _describe(self, sentence: Sentence) -> str:
        origin, library = sentence.origin, self._document.library
        if origin.question:
            return tr("An open question: the model can neither state this nor rule it out")
        kinds = {
            Source.TEMPLATE: tr("Template"),
            Source.GENERATED: tr("Generated by the model"),
            Source.DEFAULT: tr("Standard normal"),
            Source.READER: tr("Drafted in the reader's usual wording"),
            Source.USER: tr("Your text"),
        }
        words = [tr("Default text of the layout") if origin.from_layout else kinds[origin.source]]
        template = library.get(origin.template or "")
        if template and origin.source is Source.USER:
            words = [tr("Your choice of template")]
        if template:
            words[0] += f" “{template.wording}”"
        elif alike := library.match(sentence.text):
            words.append(tr("means the same as “{}”").format(alike.wording))
        retained = retained_sentences(self._document.drafts, self._editor.sourced_text()).get(
            origin
        )
        if retained and retained.fate is Fate.EDITED:
            words.append(tr("edited"))
        in_default = unassessed_in_default(sentence, self._document.drafts)
        if not_assessed := retained.not_assessed if retained else in_default:
            names = join_list(map(finding_label, not_assessed))
            caveat = tr("Not assessed by the model: {}").format(names)
            return join_clauses(words) + "\n" + caveat
        return join_clauses(words)

    def _add_replacements(self, sentence: Sentence) -> None:
        found = replacements_for(
            sentence, self._document.drafts, self._document.library, self._suggestions.probabilities
        )
        said = {each.text for each in self._document.sentences()}
        found = [replacement for replacement in found if replacement.wording not in said]
        if found:
            self.menu.addSeparator()
        for replacement in found:
            action = self._add(replacement.wording, partial(self._replace, sentence, replacement))
            note = (
                tr("as drafted") if replacement.is_as_drafted else percent(replacement.probability)
            )
            action.setText(f"{action.text()}\t{note}")

    def _replace(self, sentence: Sentence, replacement: Replacement) -> None:
        if sentence in self._document.sentences() and not self._editor.isReadOnly():
            new = SourcedText.from_pieces([(replacement.wording, replacement.origin)])
            self._editor.replace(sentence.start, sentence.end, new)
            self._editor.select(sentence.start, sentence.start)
            self._fields.go_to_next(sentence.start, sentence.start + len(new.text))

    def _add(self, text: str, run: Callable[[], object] | None = None, key: str = "") -> QAction:
        """Add an entry. Without `run` it is a caption, with an entry for each line."""
        for line in text.split("\n") if run is None else [text]:
            fitted = self.menu.fontMetrics().elidedText(
                " ".join(line.split()), Qt.TextElideMode.ElideRight, _MAX_WIDTH
            )
            shown = QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)
            action = self.menu.addAction(fitted.replace("&", "&&") + (f"\t{shown}" if key else ""))
            action.setEnabled(run is not None)
        if run:
            action.triggered.connect(lambda: run())
        return action
