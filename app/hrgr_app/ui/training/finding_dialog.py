"""The dialog in which a site's own finding is added or changed."""

import re
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.findings import FindingForm
from hrgr_app.ui.common.dialogs import TaskDialog, button, choice
from hrgr_app.ui.common.widgets import paragraph, text_label
from hrgr_core.names import anatomy_label, join_list
from hrgr_core.nlp.findings import SITE_ANATOMY, SiteFinding
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import all_languages, language_of
from hrgr_core.templates.library import ANATOMY_ORDER
from hrgr_core.templates.site_findings import MAX_NAME_LENGTH, suggested_sentence
from hrgr_core.translation import tr

_BETWEEN_WORDS = re.compile("[,;，；、]")


class FindingDialog(TaskDialog):
    """Asks for a finding's name, words and sentences. It stays open until they are accepted."""

    saved = Signal(object)
    """Emitted with the `SiteFinding` once it is stored."""

    def __init__(
        self,
        database: TaskQueue,
        save: Callable[[FindingForm], SiteFinding],
        report_language: Language,
        parent: QWidget,
        finding: SiteFinding | None = None,
    ) -> None:
        """`save` runs on the database's thread. Without a `finding` the dialog adds one."""
        super().__init__(database, tr("Edit finding") if finding else tr("New finding"), parent)
        self._save = save
        self.name = QLineEdit(finding.name if finding else "", maxLength=MAX_NAME_LENGTH)
        self.words = QLineEdit(join_list(finding.words) if finding else "")
        self.words.setPlaceholderText(tr("What else reports call it, with commas between"))
        titles = {each: anatomy_label(each) for each in ANATOMY_ORDER if each in SITE_ANATOMY}
        self.anatomy = choice(titles, finding.anatomy if finding else "lungs")
        written = finding.sentences if finding else {}
        in_order = sorted(all_languages(), key=lambda each: each is not report_language)
        self.sentences = {each: QLineEdit(written.get(each.code, "")) for each in in_order}
        self._suggested = dict.fromkeys(self.sentences, "")
        self.save_button = button(tr("Save"), self._submit, is_default=True)
        self._lay_out()
        if finding is None:
            for changed in (self.name.textChanged, self.words.textChanged):
                changed.connect(self._suggest_sentences)
            self.anatomy.currentIndexChanged.connect(self._suggest_sentences)

    def _lay_out(self) -> None:
        form = QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.setVerticalSpacing(10)
        form.addRow(tr("Finding's &name"), self.name)
        form.addRow(tr("Other &words"), self.words)
        form.addRow(tr("&Anatomy"), self.anatomy)
        for language, field in self.sentences.items():
            form.addRow(tr("Sentence in {}").format(tr(language.name)), field)
        hint = tr("The image fills fields such as [left|right] and [upper|middle|lower].")
        form.addRow("", text_label(hint, "caption"))
        advice = tr(
            "It appears in the checklist at once. Reports that use these words count as cases, "
            "even if they were signed before, and fine-tuning teaches it to the model."
        )
        self.column.addWidget(text_label(self.windowTitle(), "heading"))
        self.column.addWidget(paragraph("muted", advice))
        self.column.addLayout(form)
        self.column.addWidget(self.outcome, 1)
        self.add_buttons([], [button(tr("Cancel"), self.reject), self.save_button])
        self.resize(720, self.sizeHint().height())

    def _other_words(self) -> list[str]:
        return [word.strip() for word in _BETWEEN_WORDS.split(self.words.text()) if word.strip()]

    def _suggest_sentences(self) -> None:
        """Word a sentence for each language that has a name, unless the user has worded it."""
        names = list(filter(None, [self.name.text().strip(), *self._other_words()]))
        for language, field in self.sentences.items():
            name = next((each for each in names if language_of(each) is language), "")
            sentence = name and suggested_sentence(name, self.anatomy.currentData(), language)
            if field.text() == self._suggested[language]:
                field.setText(sentence)
            self._suggested[language] = sentence

    def _submit(self) -> None:
        sentences = [field.text() for field in self.sentences.values()]
        form = FindingForm(
            self.name.text(), sentences, self._other_words(), self.anatomy.currentData()
        )
        self.ask_database(partial(self._save, form), self._on_saved)

    def _on_saved(self, finding: SiteFinding) -> None:
        self.saved.emit(finding)
        self.accept()
