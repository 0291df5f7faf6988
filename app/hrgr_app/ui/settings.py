"""The Settings dialog."""

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialogButtonBox,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from hrgr_app.jobs.settings import Settings
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.interface_language import (
    choose_interface_language,
    chosen_interface_language,
)
from hrgr_app.services.settings import (
    FALLBACK_ENCODING,
    OWN_WORDING,
    PREPARE_DRAFTS,
    READ_FIRST,
    REOPEN_SECONDS,
    REPORT_LANGUAGE,
)
from hrgr_app.ui.common.boxes import vbox
from hrgr_app.ui.common.dialogs import Dialog, choice
from hrgr_app.ui.common.language import language_name
from hrgr_app.ui.common.notices import Level, Notice, NoticeList
from hrgr_app.ui.common.widgets import text_label
from hrgr_core.nlp.languages import all_languages
from hrgr_core.translation import LANGUAGES, tr

_MAX_REOPEN_SECONDS = 300


class SettingsDialog(Dialog):
    """Edits the reader's own settings, and those of the whole workspace."""

    def __init__(self, settings: Settings, parent: QWidget) -> None:
        super().__init__(tr("Settings"), parent)
        self.setMinimumWidth(500)
        self._settings = settings
        self._column = vbox(parent=self, margins=(22, 20, 22, 18))
        self._column.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)

        self._column.addWidget(text_label(tr("For you"), "heading"))
        self.language = choice(
            {"": tr("Same as the system"), **LANGUAGES}, chosen_interface_language()
        )
        self._add(
            self.language,
            tr("For this account on this computer. It takes effect at the next start."),
            tr("&Language of the window"),
        )
        self.read_first = QCheckBox(tr("&Read first"))
        self.read_first.setChecked(settings.get(READ_FIRST))
        self._add(
            self.read_first,
            tr(
                "Hides each draft and its probabilities until you ask for them. "
                "The worklist neither shows likelihoods nor sorts by them."
            ),
        )
        self.own_wording = QCheckBox(tr("Draft in my own &wording"))
        self.own_wording.setChecked(settings.get(OWN_WORDING))
        self._add(self.own_wording, tr("It is learned from the reports that you sign."))
        self.prepare = QCheckBox(tr("&Prepare drafts in the background"))
        self.prepare.setChecked(settings.get(PREPARE_DRAFTS))
        self._add(
            self.prepare,
            tr(
                "Drafts waiting studies while the computer is idle, so that the worklist "
                "can show their findings. It uses more memory."
            ),
        )

        self._column.addWidget(text_label(tr("For everyone in this workspace"), "heading"))
        spoken = {each.code: language_name(each.code) for each in all_languages()}
        self.report_language = choice(
            {"": tr("Same as the model"), **spoken}, settings.get(REPORT_LANGUAGE)
        )
        self._add(
            self.report_language,
            tr("For new drafts and reports. What is already written stays as it is."),
            tr("Language of rep&orts"),
        )
        self.reopen_seconds = QSpinBox(maximum=_MAX_REOPEN_SECONDS, singleStep=5)
        self.reopen_seconds.setValue(settings.get(REOPEN_SECONDS))
        self._add(
            self.reopen_seconds,
            tr("A signed report waits this long before it is sent. With 0, it goes at once."),
            tr("&Seconds in which a signed report can be reopened"),
        )
        self.encoding = self._encodings(settings.get(FALLBACK_ENCODING))
        self._add(
            self.encoding,
            tr(
                "For DICOM files that declare no character set, or the wrong one. "
                "Names that are already here are read again; reports do not change."
            ),
            tr("Fallback &character set"),
        )

        for shared in (self.report_language, self.reopen_seconds, self.encoding):
            shared.setEnabled(settings.may_set(REPORT_LANGUAGE))

        choices = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(choices.Save | choices.Cancel)
        buttons.button(choices.Save).setProperty("role", "primary")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.notices = NoticeList()
        self._column.addWidget(self.notices)
        self._column.addWidget(buttons)
        self.accepted.connect(self._save)

    def accept(self) -> None:
        try:
            if self.language.currentData() != chosen_interface_language():
                choose_interface_language(self.language.currentData())
        except OSError as error:
            self.notices.put("language", Notice(Level.ERROR, describe_failure(error)))
        else:
            super().accept()

    def _add(self, control: QWidget, explanation: str, title: str = "") -> None:
        if title:
            self._column.addWidget(caption := text_label(title))
            caption.setBuddy(control)
        control.setAccessibleDescription(explanation)
        label = text_label(explanation, "muted", wraps=True)
        label.setFixedWidth(label.fontMetrics().horizontalAdvance("x" * 64))
        self._column.addWidget(control)
        self._column.addWidget(label)
        self._column.addSpacing(10)

    def _encodings(self, chosen: str) -> QComboBox:
        names = {
            "": tr("None (Western European)"),
            "gb18030": tr("Simplified Chinese (GBK, GB18030)"),
            "cp950": tr("Traditional Chinese (Big5)"),
            "cp932": tr("Japanese (Shift JIS)"),
            "cp949": tr("Korean (EUC-KR)"),
            "cp1251": tr("Cyrillic (Windows-1251)"),
            "cp1253": tr("Greek (Windows-1253)"),
            "cp1255": tr("Hebrew (Windows-1255)"),
            "cp1256": tr("Arabic (Windows-1256)"),
            "cp874": tr("Thai (TIS-620)"),
        }
        return choice(names, chosen)

    def _save(self) -> None:
        self._settings.set(READ_FIRST, self.read_first.isChecked())
        self._settings.set(OWN_WORDING, self.own_wording.isChecked())
        self._settings.set(PREPARE_DRAFTS, self.prepare.isChecked())
        self._settings.set(REOPEN_SECONDS, self.reopen_seconds.value())
        self._settings.set(FALLBACK_ENCODING, self.encoding.currentData())
        self._settings.set(REPORT_LANGUAGE, self.report_language.currentData())
