"""Dictating into the open report: from the held key to the words at the cursor."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from hrgr_app.jobs.speech_process import SpeechProcess
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services import dictation
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.commands import Command, key_names
from hrgr_app.ui.common.notices import Level, Notice, Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.dictation.dialog import DictationDialog
from hrgr_app.ui.dictation.push_to_talk import HeldKey, TalkButton
from hrgr_app.ui.editor.editor import ReportEditor
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_core.errors import HrgrError
from hrgr_core.nlp.language import Language, load_site_words
from hrgr_core.reports.changes import Aspect, Change
from hrgr_core.reports.editing import field_edit
from hrgr_core.reports.fields import fields_in
from hrgr_core.reports.problems import Place
from hrgr_core.speech import protocol
from hrgr_core.speech.anchors import Anchor
from hrgr_core.speech.phrases import steps_of
from hrgr_core.speech.vocabulary import site_texts
from hrgr_core.speech.writer import DictationWriter
from hrgr_core.translation import tr

if TYPE_CHECKING:
    from hrgr_app.jobs.microphone import Microphone

CONFIRM_KEY = "Shift+F4"
_TAIL_MS = 250
"""People let go during their last syllable, and some keyboards repeat as a release and a press."""
_LONGEST_HOLD_MS = 120_000
_SHORTEST_SECONDS = 0.5
_PRELOAD_AFTER_MS = 5000  # The first study's draft goes first.
_TOPIC, _WAITING = "dictation", "waiting for dictation"


@dataclass(frozen=True)
class _Phrase:
    """A phrase that is being spoken or transcribed, with what was so when it began."""

    number: int
    cursor: Anchor
    """Shared with the phrase before it, if it was begun where that one is still to be written."""
    language: Language
    owner: object
    """The study, its patient and the reader."""


class DictationController(QObject):
    """Records while the key is held, and writes each phrase where the cursor was when it began.

    Until then the document counts it as text on its way: no draft replaces the section, the report
    cannot be signed, and leaving the study waits.
    """

    def __init__(
        self,
        workspace: Workspace,
        events: WorkspaceEvents,
        notifier: Notifier,
        session: ReadingSession,
        panel: ReportPanel,
        reader: Reader,
    ) -> None:
        super().__init__(panel)
        self._workspace = workspace
        self._notifier = notifier
        self._session = session
        self._panel = panel
        self._reader = reader
        self._document = session.document
        self._writer = DictationWriter(session.document)
        self._numbers = count(1)
        self._microphone: Microphone | None = None
        self._spoken: _Phrase | None = None
        """The phrase that is being recorded."""
        self._sent: list[_Phrase] = []
        self._then: Callable[[], object] | None = None
        """What waits until every phrase has been written."""
        self.process = SpeechProcess(self)
        self.button = TalkButton()
        self._key = HeldKey(panel)
        self._tail = QTimer(self, singleShot=True, interval=_TAIL_MS)
        self._limit = QTimer(self, singleShot=True, interval=_LONGEST_HOLD_MS)
        self._preload = QTimer(self, singleShot=True, interval=_PRELOAD_AFTER_MS)
        self._tail.timeout.connect(self._stop_listening)
        self._limit.timeout.connect(self._cut_short)
        self._key.interrupted.connect(self._cut_short)
        self._preload.timeout.connect(self._load_model)
        for control in (self._key, self.button):
            control.pressed.connect(self._listen)
            control.released.connect(self._tail.start)
        self.process.heard.connect(self._on_heard)
        self.process.failed.connect(self._drop_all)
        session.changed.connect(self._on_changed)
        reader.locked.connect(self._stop_listening)
        reader.changed.connect(self._on_reader_changed)
        events.about_to_close.connect(self._close)
        self._document.inputs.slow = self
        panel.add_to_heading(self.button)
        self._follow_setup()

    @property
    def is_listening(self) -> bool:
        return self._spoken is not None

    def commands(self) -> list[Command]:
        """Return the commands of the Edit menu."""
        return [
            Command(
                "confirm_heard",
                tr("Confirm the &doubtful word"),
                self._confirm,
                (CONFIRM_KEY,),
                lambda: self._panel.text_in_progress is not None,
                starts_group=True,
            ),
            Command("dictation", tr("D&ictation…"), self._open_dialog),
        ]

    def key_help(self) -> tuple[str, str]:
        """Return the held key's row of the help sheet."""
        return key_names(self._setup.key), tr("Hold to dictate")

    def awaited_places(self) -> list[Place]:
        return [Place(*each.cursor.place) for each in self._phrases]

    def finish(self, then: Callable[[], object]) -> None:
        """Stop listening, and call `then` once all that was said is in the report."""
        self._then = then
        self._stop_listening()
        self._show_state()

    @property
    def _phrases(self) -> list[_Phrase]:
        return [*self._sent, self._spoken] if self._spoken else self._sent

    def _owner(self) -> object:
        case = self._session.case
        return case and (case.study.id, case.study.patient, self._reader.user)

    # Setting up

    def _follow_setup(self) -> None:
        self._setup = dictation.load_setup()
        self._key.set_key(self._setup.key)
        self.button.set_key(self._setup.key)
        if self._setup.model:
            self._preload.start()
        self._show_state()

    def _open_dialog(self) -> None:
        dialog = DictationDialog(self._panel.window())
        dialog.changed.connect(self._follow_setup)
        dialog.open()

    def _load_model(self) -> None:
        if self._setup.model and not dictation.installation_advice():
            self.process.start(Path(self._setup.model))

    # Listening

    def _listen(self) -> None:
        self._tail.stop()
        if self._spoken or self._then or self._reader.is_locked:
            return
        editor = self._panel.text_in_progress
        if not self._setup.model or dictation.installation_advice():
            self._open_dialog()
        elif editor is None:
            self._notifier.show_status(tr("There is no report open that you can write in."))
        else:
            try:
                self._begin_phrase(editor)
            except HrgrError as error:
                self._alert(describe_failure(error))

    def _begin_phrase(self, editor: ReportEditor) -> None:
        dictation.checked_model_folder(Path(self._setup.model))
        self._open_microphone().start(self._setup.microphone)
        self._load_model()
        self._notifier.clear(_TOPIC)
        self._panel.withdraw_confirmation()
        editor.commit_composition()
        start, end = editor.selection()
        # A click on an annotation selects its sentence, which the words must not replace.
        is_field = any((f.start, f.end) == (start, end) for f in fields_in(editor.toPlainText()))
        if not (editor.hasFocus() or is_field):
            editor.select(start := end, end)
        place = editor.section, start, end
        begun = (each.cursor for each in self._sent if each.cursor.place == place)
        cursor = next(begun, None) or self._writer.anchor(*place)
        self._spoken = _Phrase(next(self._numbers), cursor, self._document.language, self._owner())
        self._limit.start()
        self._key.watch(True)
        self._reader.note_activity()
        self._show_state()

    def _open_microphone(self) -> "Microphone":
        if self._microphone is None:
            try:
                from hrgr_app.jobs.microphone import Microphone
            except ImportError as error:
                message = tr("Sound cannot be recorded, since a system library is missing: {}")
                raise HrgrError(message.format(error)) from error
            self._microphone = Microphone(self)
            self._microphone.level_changed.connect(self.button.show_level)
            self._microphone.began.connect(self._show_button)
            self._microphone.lost.connect(self._on_microphone_lost)
        return self._microphone

    def _stop_listening(self) -> None:
        """Close the microphone, and have what was said transcribed."""
        phrase, sound = self._spoken, self._close_microphone()
        if not (phrase and self._microphone):
            return
        if sound is None:
            self._on_microphone_lost()
        elif len(sound) / 2 < _SHORTEST_SECONDS * self._microphone.rate:
            self._notifier.show_status(tr("Hold the key for as long as you speak."))
        elif not any(sound):
            self._alert(tr("The microphone gives no sound at all. It may be muted."))
        else:
            self._sent.append(phrase)
            rate, code = self._microphone.rate, phrase.language.code
            request = protocol.Request(phrase.number, sound, rate, code, self._site_texts())
            self.process.ask(Path(self._setup.model), request)
        self._show_state()

    def _close_microphone(self) -> bytes | None:
        self._tail.stop()
        self._limit.stop()
        self._key.watch(False)
        spoken, self._spoken = self._spoken, None
        return self._microphone.stop() if spoken and self._microphone else None

    def _site_texts(self) -> tuple[str, ...]:
        try:
            own = load_site_words(self._workspace.folder)
        except HrgrError as error:
            self._notifier.show_status(describe_failure(error))
            own = ()
        return site_texts(self._document.library, own)

    def _cut_short(self) -> None:
        if not self._tail.isActive():
            text = tr("Dictation stopped listening before you let go. Check how its text ends.")
            self._notifier.alert(_TOPIC, Level.WARNING, text)
        self._stop_listening()

    def _on_microphone_lost(self) -> None:
        # Half a phrase may say the opposite of the whole: "Pneumothorax", without "is not seen".
        self._close_microphone()
        self._alert(tr("The microphone was unplugged or stopped, so that phrase was not written."))
        self._show_state()

    # Writing

    def _on_heard(self, heard: protocol.Heard) -> None:
        if not (self._sent and self._sent[0].number == heard.number):
            return  # It was dropped.
        phrase = self._sent[0]
        try:
            if phrase.owner == self._owner():
                self._write(phrase, heard)
            else:
                self._alert(tr("What you dictated was not written, since its report was left."))
        finally:
            self._sent = [each for each in self._sent if each is not phrase]
            self._panel.withdraw_confirmation()  # It may say that this phrase is awaited.
            self._show_state()

    def _write(self, phrase: _Phrase, heard: protocol.Heard) -> None:
        if not (steps := steps_of(heard.text, heard.doubtful, phrase.language)):
            self._notifier.show_status(tr("No speech was heard."))
            return
        cursor, editor = phrase.cursor, self._panel.text_in_progress
        has_waited = editor is not None and (editor.section, *editor.selection()) == cursor.place
        self._reader.note_activity()
        if refusal := self._writer.write(steps, cursor):
            self._notifier.alert(_TOPIC, Level.WARNING, refusal)
        if has_waited and editor:  # A reader who has gone on elsewhere keeps their cursor.
            if editor.section is not cursor.section and not self._reader.is_locked:
                self._panel.go_to(Place(*cursor.place))
            else:
                self._panel.editors[cursor.section].select(cursor.start, cursor.end)
        if any(field.heard for field in fields_in(self._document.text(cursor.section).text)):
            text = tr("Check the marked words. {} confirms one.")
            self._notifier.show_status(text.format(key_names(CONFIRM_KEY)))

    def _confirm(self) -> None:
        """Confirm the doubtful word that is selected, or else the section's first."""
        current = self._panel.text_in_progress
        found = [
            (editor, field)
            for editor in sorted(self._panel.editors.values(), key=lambda each: each is not current)
            for field in fields_in(editor.sourced_text().text)
            if field.heard and not editor.isReadOnly()
        ]
        if not found:
            self._notifier.show_status(tr("No word is doubtful."))
            return
        at_cursor = (
            (editor, field)
            for editor, field in found
            if editor is current and field.start <= editor.selection()[0] < field.end
        )
        editor, field = next(at_cursor, found[0])
        if editor is current and editor.shows(field.start):
            editor.apply([field_edit(editor.sourced_text(), field, field.heard)])
            self._notifier.show_status(tr("Confirmed: {}").format(field.heard))
        else:  # Nobody confirms a word that they have not been shown.
            self._panel.go_to(Place(editor.section, field.start, field.end))

    # Giving up

    def _on_changed(self, change: Change) -> None:
        is_locked = not all(self._document.can_edit(each.cursor.section) for each in self._phrases)
        if self._phrases and (is_locked or Aspect.REPORT in change.aspects):
            self._drop_all(tr("The report was closed or changed elsewhere."))

    def _on_reader_changed(self) -> None:
        if any(each.owner != self._owner() for each in self._phrases):
            self._drop_all(tr("Another reader has taken the window."))
        self._writer.forget()

    def _drop_all(self, reason: str) -> None:
        """Give up every phrase. Whatever waited for them is given up too, so the loss is seen."""
        lost = tr("What you last dictated was not written.") if self._phrases else ""
        self._close_microphone()
        self._sent, self._then = [], None
        self._panel.withdraw_confirmation()
        self._alert(f"{lost} {reason}".strip())
        self._show_state()

    def _skip_waiting(self) -> None:
        self._sent = []
        self._show_state()

    def _close(self) -> None:
        self._preload.stop()
        self._close_microphone()
        self._sent, self._then = [], None
        self.process.stop()

    def _alert(self, text: str) -> None:
        self._notifier.alert(_TOPIC, Level.ERROR, text, (tr("Dictation…"), self._open_dialog))

    def _show_button(self) -> None:
        # Not while the device is still opening, or the reader's first word would be lost.
        is_listening = bool(self._spoken and self._microphone and self._microphone.has_begun)
        self.button.show_state(is_listening=is_listening, is_writing=bool(self._sent))

    def _show_state(self) -> None:
        """Bring the button up to date, and let go on what no longer has anything to wait for."""
        self._show_button()
        if self._then and self._phrases:
            text = tr("Waiting for your dictation to be written…")
            self._notifier.put(
                _WAITING, Notice(Level.INFO, text, tr("Drop it"), self._skip_waiting)
            )
        elif not self._phrases:
            then, self._then = self._then, None
            self._notifier.clear(_WAITING)
            if then:
                QTimer.singleShot(0, self, then)
