"""Writing an addendum to the open study's signed report."""

from functools import partial

from PySide6.QtCore import QObject

from hrgr_app.jobs.background import Background
from hrgr_app.ui.notices import Level, Notice
from hrgr_app.ui.reader import Reader
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.report.panel import ReportPanel
from hrgr_app.workflows.failures import describe_failure
from hrgr_app.workflows.reading import save_addendum, sign_addendum
from hrgr_core.provenance import SourcedText
from hrgr_db.records import User

_Place = tuple[int, User]
"""A study's id, and the author."""


class Addenda(QObject):
    """Its text is stored as it is typed, for its own study and author, until it is signed."""

    def __init__(
        self, background: Background, session: ReadingSession, panel: ReportPanel, reader: Reader
    ) -> None:
        super().__init__(panel)
        self._background = background
        self._session = session
        self._panel = panel
        self._box = panel.addenda
        self._reader = reader
        self._place: _Place | None = None
        self._latest: dict[_Place, str] = {}
        """What was last typed in this window, which outlives a save that fails."""
        self._box.editor.edited.connect(self._save)
        self._box.button.clicked.connect(self._on_clicked)
        panel.form.settling.connect(self._box.editor.commit_composition)
        for change in (session.opened, reader.changed):
            change.connect(self._load)
        session.updated.connect(self._show_signed)

    @property
    def is_possible(self) -> bool:
        return self._session.case is not None and self._session.case.signature is not None

    @property
    def is_writing(self) -> bool:
        return self.is_possible and not self._box.editor.isHidden()

    def begin(self) -> None:
        if self._reader.user is None:
            self._reader.ask()
        elif self.is_possible:
            self._box.set_writing(True)
            self._box.editor.setFocus()

    def sign(self) -> None:
        editor, place = self._box.editor, self._place
        if place is None or editor.isReadOnly():
            return
        editor.commit_composition()
        editor.setReadOnly(True)
        write = partial(
            sign_addendum,
            self._background.workspace,
            place[0],
            editor.sourced_text().text,
            place[1],
        )
        self._background.database.submit(write, lambda _: self._on_signed(place), self._on_refused)

    def _on_clicked(self) -> None:
        if self.is_writing:
            self.sign()
        else:
            self.begin()

    def _load(self) -> None:
        case, user = self._session.case, self._reader.user
        self._box.editor.commit_composition()
        self._place = (case.study.id, user) if case and case.signature and user else None
        text = ""
        if case and self._place:
            text = self._latest.get(self._place, case.working_addenda.get(self._place[1].id, ""))
        self._box.editor.load(SourcedText.typed(text))
        self._box.editor.setReadOnly(False)
        self._box.set_writing(bool(text))
        self._panel.notices.put("addendum")
        self._show_signed()

    def _show_signed(self) -> None:
        self._box.show_addenda(self._session.case.addenda if self._session.case else ())

    def _save(self) -> None:
        if (place := self._place) is None:
            return
        text = self._latest[place] = self._box.editor.sourced_text().text

        def write() -> None:
            if self._latest[place] == text:  # Otherwise a newer text is next in the queue.
                save_addendum(self._background.workspace, place[0], text, place[1])

        not_saved = partial(self._complain, self.tr("The addendum is not saved. {}"))
        self._background.database.submit(
            write, lambda _: self._panel.notices.put("addendum"), not_saved
        )

    def _on_signed(self, place: _Place) -> None:
        self._latest[place] = ""
        self._session.told.emit(self.tr("The addendum is signed."))
        if place == self._place:
            self._load()
            self._panel.form.findings.setFocus()
            self._session.refresh()

    def _on_refused(self, error: Exception) -> None:
        self._box.editor.setReadOnly(False)
        self._complain(self.tr("Not signed. {}"), error)

    def _complain(self, words: str, error: Exception) -> None:
        self._panel.notices.put(
            "addendum", Notice(Level.ERROR, words.format(describe_failure(error)))
        )
