"""Showing the open study's co-signing: whose report it is, what has changed, and the grade."""

from PySide6.QtCore import QObject

from hrgr_app.services.cosigning import grade_name
from hrgr_app.services.reading import Case
from hrgr_app.services.roles import Permission
from hrgr_app.ui.common.commands import key_names
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.addenda import AddendumController
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_core.reports.changes import Change
from hrgr_core.reports.report import Report, Section
from hrgr_core.translation import tr
from hrgr_db.cosignatures import Cosignature, Feedback
from hrgr_db.reports import ReportVersion


class CosigningController(QObject):
    """Keeps the review box and the signing buttons in step with the study and the reader's role."""

    def __init__(
        self,
        session: ReadingSession,
        panel: ReportPanel,
        addenda: AddendumController,
        reader: Reader,
    ) -> None:
        super().__init__(panel)
        self._session = session
        self._panel = panel
        self._addenda = addenda
        self._reader = reader
        self._box = panel.review
        self._feedback: dict[tuple[int, int], Feedback] = {}
        """What each attending has entered for each version, which outlasts a change of study."""
        self._key: tuple[int, int] | None = None
        self._box.graded.connect(self._on_graded)
        self._box.comment.returnPressed.connect(panel.focus_text)
        self._box.decline_button.clicked.connect(addenda.decline)
        session.changed.connect(self._on_changed)
        for cause in (session.opened, session.updated, reader.changed, addenda.loaded):
            cause.connect(self._show)
        self._show()

    def _waiting(self) -> ReportVersion | None:
        """Return the resident's version that the text on screen continues."""
        if (case := self._session.case) is None:
            return None
        return self._addenda.preliminary if case.signature else case.preliminary

    def _show(self) -> None:
        case, user, waiting = self._session.case, self._reader.user, self._waiting()
        can_sign = Permission.SIGN.allows(user)
        self._key = None
        if waiting and user and can_sign and waiting.author_id != user.id:
            self._key = waiting.id, user.id
        self._box.show_feedback(self._key and self._feedback.get(self._key, Feedback()))
        done = None if waiting else self._last_visible(case)
        self._box.setVisible(bool(waiting or done))
        if waiting:
            self._show_waiting(waiting)
        elif done:
            self._show_done(done)
        verb = tr("Co-sign") if self._key else tr("Sign") if can_sign else tr("Sign as preliminary")
        title = tr("{} ({})").format(verb, key_names("Ctrl+Return"))
        can_write = Permission.REPORT.allows(user)
        self._panel.sign_button.setText(
            title if can_write else tr("Your role cannot write reports")
        )
        self._panel.addenda.name_signature("" if can_sign and not self._key else verb)

    def _show_waiting(self, waiting: ReportVersion) -> None:
        heading = tr("Addendum by {}, {}") if waiting.is_addendum else tr("Preliminary by {}, {}")
        when = f"{waiting.written_at.astimezone():%Y-%m-%d %H:%M}"
        self._box.heading.setText(heading.format(waiting.author, when))
        attestation = tr("You attest that you reviewed the images and this text.")
        self._box.note.setText(attestation if self._key else tr("It waits for an attending."))
        self._box.decline_button.setVisible(waiting.is_addendum)
        self._compare(waiting)

    def _show_done(self, done: Cosignature) -> None:
        before, feedback = done.preliminary, done.feedback
        self._box.show_changes(before.report, done.final, is_addendum=before.is_addendum)
        is_changed = not self._box.changes.isHidden()
        heading = (
            tr("{0} changed the text of {1}") if is_changed else tr("{0} kept the text of {1}")
        )
        if done.is_declined:
            heading = tr("{0} declined an addendum by {1}")
        self._box.heading.setText(heading.format(done.attending, before.author))
        grade = grade_name(feedback.grade) if feedback.grade else ""
        self._box.note.setText(" · ".join(filter(None, (grade, feedback.comment))))

    def _last_visible(self, case: Case | None) -> Cosignature | None:
        """Return the last co-signature that is the reader's to see. No resident sees another's."""
        user = self._reader.user
        for each in reversed(case.cosignatures if case and user else ()):
            if user and (Permission.SIGN.allows(user) or each.preliminary.author_id == user.id):
                return each
        return None

    def _compare(self, waiting: ReportVersion) -> None:
        document = self._session.document
        addendum = Report.of_addendum(document.text(Section.ADDENDUM).text)
        written = addendum if waiting.is_addendum else document.report()
        self._box.show_changes(waiting.report, written, is_addendum=waiting.is_addendum)

    def _on_changed(self, change: Change) -> None:
        if change.edits and (waiting := self._waiting()):
            self._compare(waiting)

    def _on_graded(self) -> None:
        if self._key:
            self._feedback[self._key] = self._box.feedback
            self._panel.withdraw_confirmation()  # A major discrepancy can add a problem.
