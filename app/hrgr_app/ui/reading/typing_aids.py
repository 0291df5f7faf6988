"""Fields, completion and the sentence menu, attached to the editors that have them."""

from PySide6.QtCore import QObject

from hrgr_app.ui.editor.completing import Completing
from hrgr_app.ui.editor.field_keys import FieldKeys
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.editor.sentence_menu import SentenceMenu
from hrgr_app.ui.editor.suggestions import Suggestions
from hrgr_app.ui.reading.drafting import Drafting
from hrgr_app.ui.templates.store import TemplateStore


class TypingAids(QObject):
    def __init__(self, panel: ReportPanel, drafting: Drafting, templates: TemplateStore) -> None:
        super().__init__(panel)
        form = self._form = panel.form
        self._drafting = drafting
        self._suggestions = Suggestions(templates, self, lambda: form.language)
        editors = (form.findings, form.impression, panel.addenda.editor)
        self.fields = {editor: FieldKeys(editor, lambda: form.drafts) for editor in editors}
        self.completing = {e: Completing(e, self.fields[e], self._suggestions) for e in editors}
        self.sentence = SentenceMenu(form, self.fields[form.findings], self._suggestions)
        for change in (drafting.changed, templates.changed):
            change.connect(self._follow)
        self._follow()

    def list_templates(self) -> None:
        editor = next((e for e in self.completing if e.hasFocus()), self._form.findings)
        editor.setFocus()
        self.completing[editor].open()

    def _follow(self) -> None:
        draft = self._drafting.shown
        self._suggestions.chances = draft.template_chances if draft else {}
        self._form.language = self._suggestions.store.library.language
