"""The column beside the images."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QEvent, QObject, QSizeF, Qt, Signal
from PySide6.QtGui import QTextCharFormat, QTextCursor
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QPushButton,
    QTextEdit,
    QVBoxLayout,
    QWidget,
)

from hrgr_app.ui.common.boxes import vbox
from hrgr_app.ui.common.notices import Level, Notice, NoticeList
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import Splitter, paragraph, restyle, text_label
from hrgr_app.ui.editor.checklist import Checklist
from hrgr_app.ui.editor.confirmation import Confirmation
from hrgr_app.ui.editor.editor import ReportEditor, report_style
from hrgr_app.ui.editor.follow_up import FollowUpList
from hrgr_app.ui.editor.form import ReportForm
from hrgr_app.ui.editor.history import ChangesView
from hrgr_app.ui.editor.review import ReviewBox
from hrgr_core.reports.changes import Aspect, Change
from hrgr_core.reports.document import ReportDocument
from hrgr_core.reports.problems import Place, Problem
from hrgr_core.reports.report import Section
from hrgr_core.translation import tr
from hrgr_db.reports import Addendum, Signature


class ReportPanel(QFrame):
    """Holds the report's form, its checklist, its notices, and the means to sign it."""

    findings_in_focus = Signal(tuple)
    """Emitted with the findings of the sentence, question or chip that the keys are on."""
    findings_hovered = Signal(tuple)
    """Emitted with the findings of the one that the mouse is on, or none."""

    def __init__(self, document: ReportDocument, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setObjectName("reportPanel")
        self.setStyleSheet(report_style())
        self.draft_status = paragraph("caption")
        # A narrow column needs two lines for it. It always has them, so that nothing moves.
        self.draft_status.setFixedHeight(2 * self.fontMetrics().lineSpacing())
        self.save_status = text_label(role="muted")
        self.notices = NoticeList()
        self.form = ReportForm(document)
        self.changes = ChangesView(document)
        self.shows_changes = False
        self.review = ReviewBox()
        self.checklist = Checklist()
        self.follow_up = FollowUpList()
        self._is_following_up = False
        self._below = QWidget()
        self._notice_area = QWidget()
        self._review_area = QWidget()
        self.form.communication.toggled.connect(self._make_room)
        self.checklist.left.connect(self._leave_checklist)
        self.checklist.clicked_on.connect(self.focus_text)
        self.confirmation = Confirmation()
        self.confirmation.dismissed.connect(self.withdraw_confirmation)
        self.confirmation.pointed_at.connect(self._point_at)
        self.confirmation.chosen.connect(self._fix)
        self.addenda = AddendaBox(document)
        self.editors: dict[str, ReportEditor] = {
            each.section: each for each in (*self.form.editors, self.addenda.editor)
        }
        for editor in self.editors.values():
            editor.refused.connect(self._say_too_long)
            editor.textChanged.connect(self._withdraw_too_long)
        self._last_section = self.form.findings
        for editor in self.form.editors:
            editor.installEventFilter(self)
        for follow in (self.addenda.editor.follow, self.changes.follow, self._follow):
            self.form.changed.connect(follow)
        self.more_button = QPushButton(tr("More"))
        self.more_button.setProperty("role", "flat")
        self.more_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.sign_button = QPushButton()
        self.sign_button.setProperty("role", "primary")
        self.signature = text_label(role="signature", wraps=True)
        self._sign_row = QWidget()
        self._is_signed = False
        self._lay_out()

    def show_signature(self, signature: Signature | None, resident: str = "") -> None:
        """Show who signed the report, and for whom, or with None the controls for writing it."""
        self._is_signed = signature is not None
        self._show_footer()
        if self.property("signed") != self._is_signed:
            self.setProperty("signed", self._is_signed)
            for editor in self.form.editors:
                editor.style().polish(editor)
        if signature is None:
            return
        when = f"{signature.signed_at.astimezone():%Y-%m-%d %H:%M}"
        if signature.signer is None:
            is_dated, name = signature.elsewhere.at, signature.elsewhere.signer
            text = tr("Signed elsewhere on {}") if is_dated else tr("Imported as signed on {}")
            self.signature.setText(" · ".join(filter(None, (text.format(when), name))))
        elif resident:
            text = tr("Reported by {}, and co-signed by {} on {}")
            self.signature.setText(text.format(resident, signature.signer, when))
        else:
            self.signature.setText(tr("Signed by {} on {}").format(signature.signer, when))

    def ask_to_confirm(self, problems: Sequence[Problem], *, is_final: bool = True) -> None:
        self._point_at(None)
        self.confirmation.ask(problems, is_final=is_final)
        self._show_footer()

    @property
    def text_in_progress(self) -> ReportEditor | None:
        """Return the box that the reader last wrote in, if the report or an addendum is open."""
        editor = self.addenda.editor if self._is_signed else self._last_section
        return editor if editor.isVisible() and not editor.isReadOnly() else None

    def host_notices(self, notices: QWidget) -> None:
        """Show the study's notices here, while the images are in a window of their own."""
        self._notice_column.addWidget(notices)

    def add_to_heading(self, control: QWidget) -> None:
        self._heading.insertWidget(self._heading.indexOf(self.more_button), control)

    def go_to(self, place: Place) -> None:
        """Select a range of a section, and give its editor the focus."""
        editor = self.editors[place.section]
        editor.setFocus()
        editor.select(place.start, place.end)

    def focus_text(self) -> None:
        (self.text_in_progress or self.form.findings).setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn and isinstance(watched, ReportEditor):
            self._last_section = watched
        return False

    def withdraw_confirmation(self) -> None:
        if self.confirmation.isHidden():
            return
        if self.confirmation.hasFocus():
            self.focus_text()
        self.confirmation.hide()
        self._show_footer()
        self._point_at(None)

    def show_follow_up(self, is_shown: bool) -> None:
        """Show the list of carried sentences in the checklist's place, or else the checklist."""
        if is_shown != self._is_following_up:
            self._is_following_up = is_shown
            self._show_footer()

    def toggle_changes(self) -> None:
        self.shows_changes = not self.shows_changes
        self.withdraw_confirmation()
        self._show_footer()

    def toggle_checklist_focus(self) -> None:
        self.withdraw_confirmation()
        if self.shows_changes:
            self.toggle_changes()
        if self.checklist.hasFocus():
            self._leave_checklist()
        else:
            self.show_follow_up(False)
            self.checklist.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _follow(self, change: Change) -> None:
        if Aspect.REPORT in change.aspects:
            self._last_section = self.form.findings
        if change.filled or change.edits or change.needs_saving:
            self.withdraw_confirmation()  # Its problems were those of the text as it was.

    def _point_at(self, problem: Problem | None) -> None:
        places = [problem, problem.other] if problem else []
        for section, editor in self.editors.items():
            editor.point_at([(p.start, p.end) for p in places if p and p.section == section])

    def _fix(self, problem: Problem) -> None:
        """Go to where a problem can be fixed."""
        self.withdraw_confirmation()
        if problem.needs_call:
            self.form.communication.ask()
        else:
            self.go_to(Place(problem.section, *problem.span))

    def _say_too_long(self, message: str) -> None:
        self.notices.put("length", Notice(Level.ERROR, message))

    def _withdraw_too_long(self) -> None:
        self.notices.put("length")

    def _leave_checklist(self) -> None:
        """Return to the findings as Tab would, which selects the first open field."""
        self.form.document.settle()  # The next keys are for the fields of what was just ticked.
        self.form.findings.setFocus(Qt.FocusReason.TabFocusReason)

    def _show_footer(self) -> None:
        """Show what belongs under the form. It takes the checklist's room, not the text's."""
        is_working = not self._is_signed and self.confirmation.isHidden()
        has_changes = self.shows_changes and self.confirmation.isHidden()
        has_checklist = is_working and not (has_changes or self._is_following_up)
        if self.checklist.hasFocus() and not has_checklist:
            self.form.findings.setFocus()
        self._sign_row.setVisible(is_working)
        self.checklist.setVisible(has_checklist)
        self.follow_up.setVisible(is_working and not (has_changes or has_checklist))
        self.changes.setVisible(has_changes)
        self._below.setVisible(is_working or has_changes)
        # Notices take the checklist's room too, so that the text does not move as they come and go.
        if is_working and self._notice_area.parent() is not self._below:
            self._below_column.insertWidget(0, self._notice_area)
        elif not is_working and self._notice_area.parent() is not self:
            # Below the signature, which would otherwise seem to be a waiting addendum's.
            self._column.insertWidget(self._column.indexOf(self.addenda), self._notice_area)
        for button in (self.form.normal_button, self.form.impression_button):
            button.setVisible(not self._is_signed)
        for signed in (self.signature, self.addenda):
            signed.setVisible(self._is_signed)
        self.addenda.button.setVisible(self.confirmation.isHidden())
        self._make_room()

    def _make_room(self) -> None:
        """Give the review's room to the problems or to a call, or a small screen has no text."""
        is_needed = self.form.communication.is_asking or not self.confirmation.isHidden()
        self._review_area.setVisible(not is_needed)

    def _lay_out(self) -> None:
        heading = self._heading = QHBoxLayout()
        heading.setSpacing(8)
        heading.addWidget(text_label(tr("Report"), "heading"))
        heading.addWidget(self.draft_status, 1)
        heading.addWidget(self.more_button)
        body = Splitter("ReportPanel", Qt.Orientation.Vertical, handle=5)
        self._notice_column = QVBoxLayout(self._notice_area)
        self._notice_column.setContentsMargins(0, 0, 0, 0)
        self._notice_column.addWidget(self.notices)
        vbox(self.review, parent=self._review_area, margins=0)
        self._notice_column.addWidget(self._review_area)
        self.notices.setContentsMargins(0, 0, 0, 3)
        below = self._below_column = QVBoxLayout(self._below)
        below.setContentsMargins(0, 0, 0, 0)
        below.setSpacing(0)
        for list_below in (self.checklist, self.changes):
            list_below.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
            below.addWidget(list_below, 1)
        below.addWidget(self.follow_up, 1)
        for part, share in ((self.form, 72), (self._below, 28)):
            body.addWidget(part)
            body.setStretchFactor(body.indexOf(part), share)
        body.setSizes([7200, 2800])
        sign_row = QHBoxLayout(self._sign_row)
        sign_row.setContentsMargins(0, 0, 0, 0)
        sign_row.addWidget(self.save_status, 1)
        sign_row.addWidget(self.sign_button)
        column = self._column = QVBoxLayout(self)
        column.setContentsMargins(12, 6, 12, 8)
        column.setSpacing(5)
        column.addLayout(heading)
        column.addWidget(body, 1)
        for footer in (self.signature, self.addenda, self.confirmation, self._sign_row):
            column.addWidget(footer)
        self._show_footer()


class AddendaBox(QWidget):
    """Shows a signed report's addenda, and the editor for writing another."""

    def __init__(self, document: ReportDocument) -> None:
        super().__init__()
        self.signed = QTextEdit(readOnly=True, tabChangesFocus=True)
        self.signed.setAccessibleName(tr("Addenda"))
        self.signed.document().setDocumentMargin(7)
        self.signed.setObjectName("addenda")
        self.signed.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.editor = ReportEditor(document, Section.ADDENDUM, tr("New addendum"))
        self.editor.setPlaceholderText(tr("New addendum"))
        self.editor.setMaximumHeight(6 * self.fontMetrics().lineSpacing())
        self.button = QPushButton()
        buttons = QHBoxLayout()
        buttons.addStretch()
        buttons.addWidget(self.button)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.signed)
        column.addWidget(self.editor)
        column.addLayout(buttons)
        self._shown: Sequence[Addendum] = ()
        self._verb = ""
        self.signed.hide()
        self.set_writing(False)

    def show_addenda(self, addenda: Sequence[Addendum], residents: Mapping[int, str]) -> None:
        """Show the addenda, the newest first. `residents` has the names by the report's version."""
        if addenda == self._shown:
            return  # Or it would scroll back under someone who is reading it.
        self._shown = addenda
        heading = QTextCharFormat()
        heading.setForeground(colour("warning"))
        self.signed.clear()
        cursor = QTextCursor(self.signed.document())
        for version, addendum in reversed(list(enumerate(addenda, 2))):
            when = f"{addendum.written_at.astimezone():%Y-%m-%d %H:%M}"
            title = tr("Addendum by {}, {}").format(addendum.author, when)
            if version in residents:
                title = tr("Addendum by {}, co-signed by {}, {}")
                title = title.format(residents[version], addendum.author, when)
            cursor.insertText(("" if cursor.atStart() else "\n") + title + "\n", heading)
            cursor.insertText(addendum.text, QTextCharFormat())
        self.signed.moveCursor(QTextCursor.MoveOperation.Start)
        self.signed.setVisible(bool(addenda))

    def _fit(self, text_size: QSizeF) -> None:
        most = 8 * self.fontMetrics().lineSpacing()
        self.signed.setFixedHeight(min(int(text_size.height()) + 2, most))

    def name_signature(self, verb: str) -> None:
        """Say on the button what signing does, where that is not the usual."""
        if verb != self._verb:
            self._verb = verb
            self.set_writing(not self.editor.isHidden())

    def set_writing(self, is_writing: bool) -> None:
        self.editor.setVisible(is_writing)
        sign = self._verb or tr("Sign the addendum")
        self.button.setText(sign if is_writing else tr("Add an addendum"))
        restyle(self.button, "role", "primary" if is_writing else "")
