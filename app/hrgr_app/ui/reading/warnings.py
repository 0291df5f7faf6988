"""What the radiologist must know about a study before trusting what is on screen."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from hrgr_app.services.reading import Case
from hrgr_app.ui.common.notices import Level, Notice, Notifier
from hrgr_app.ui.common.study_text import holder_text
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.images import ImageLoader
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_core.reports.report import Report
from hrgr_core.translation import tr
from hrgr_db.audit import AuditAction
from hrgr_db.records import Identity, Rejection, Status
from hrgr_db.studies import Conflict, ConflictKind


class StudyWarnings(QObject):
    """Warns of doubts about the patient's identity, and of missing, late or rejected views."""

    return_wanted = Signal(object)
    """Emitted with a removed `Study` that the reader wants to bring back."""

    def __init__(self, notifier: Notifier, session: ReadingSession, images: ImageLoader) -> None:
        super().__init__(session)
        self._notifier = notifier
        self._session = session
        self._images = images
        for change in (session.opened, session.updated, images.shown):
            change.connect(self._show)

    def _show(self) -> None:
        case = self._session.case
        if case is None:
            return
        if case.study.status is Status.REMOVED:
            self._notifier.put("study", self._removal(case))
            return
        texts = [self._conflict(each, case.study.patient.identity) for each in case.conflicts]
        texts += self._moves(case) + self._sent_again(case)
        if unseen := self._images.unseen:
            names = ", ".join(image.instance.file_name for image in unseen)
            texts.append(tr("A view is missing: {} could not be read.").format(names))
        if case.study.has_late_view and case.signature:
            texts.append(tr("A view arrived after this report was signed."))
        elif case.study.has_late_view:
            texts.append(tr("A view arrived after this report was begun. Read it too."))
        warnings = (Notice(Level.WARNING, text) for text in texts)
        self._notifier.put("study", *self._rejection(case), *warnings)

    def _rejection(self, case: Case) -> list[Notice]:
        if (reason := case.study.rejection) is None:
            return []
        texts = [
            {
                Rejection.SAFETY: tr(
                    "An image was rejected for patient safety reasons, and is set aside."
                ),
                Rejection.WRONG_ORDER: tr(
                    "An image was rejected as taken under the wrong order, and is set aside."
                ),
                Rejection.QUALITY: tr("An image was rejected for its quality, and is set aside."),
            }[reason]
        ]
        if case.study.is_signed_on_rejected:
            texts.append(tr("This report was signed before that. Check it, and add an addendum."))
        elif case.study.status.has_report and not case.signature:
            texts.append(tr("Check that nothing in the report rests on it."))
        is_grave = reason is not Rejection.QUALITY or case.study.is_signed_on_rejected
        return [Notice(Level.ERROR if is_grave else Level.WARNING, " ".join(texts))]

    def _sent_again(self, case: Case) -> list[str]:
        removals = [each for each in case.corrections if each.act is AuditAction.REMOVED]
        if not (case.study.is_sent_again and removals):
            return []
        text = tr(
            "This study was removed, and was then sent again with a new image. "
            "Check that every image is this patient's. {who} removed it. Reason: {reason}"
        )
        return [text.format(who=removals[-1].author, reason=removals[-1].reason)]

    def _removal(self, case: Case) -> Notice:
        last = case.corrections[-1]
        text = tr("{who} removed this study. Reason: {reason}")
        return Notice(
            Level.ERROR,
            text.format(who=last.author, reason=last.reason),
            tr("Bring it back…"),
            self._ask_for_return,
        )

    def _ask_for_return(self) -> None:
        if case := self._session.case:
            self.return_wanted.emit(case.study)

    def _moves(self, case: Case) -> list[str]:
        moves = [each for each in case.corrections if each.act is AuditAction.MOVED]
        texts = []
        if case.study.is_moved and moves[0].identity == Identity():
            text = tr("{who} filed these images under this patient. Reason: {reason}")
            texts.append(text.format(who=moves[-1].author, reason=moves[-1].reason))
        elif case.study.is_moved:
            text = tr(
                "{who} moved this study here. Its image files name {patient}. Reason: {reason}"
            )
            patient, last = self._describe(moves[0].identity), moves[-1]
            texts.append(text.format(who=last.author, patient=patient, reason=last.reason))
        if case.signed_under:
            text = tr("This report was signed while the study was filed under {}.")
            texts.append(text.format(self._describe(case.signed_under)))
        elif case.is_begun_for_another:
            text = tr("This report was begun for another patient. Read it through again.")
            texts.append(text)
        return texts

    def _conflict(self, conflict: Conflict, own: Identity) -> str:
        other = self._describe(conflict.other)
        if conflict.kind is ConflictKind.PATIENT_ID:
            text = tr("This patient ID is also in use for {}. The two were not merged.")
        elif conflict.kind is ConflictKind.STUDY_UID:
            text = tr(
                "This study's DICOM identifier (UID) is also used for {}. The two were not merged."
            )
        elif conflict.kind is ConflictKind.ACCESSION:
            text = tr("This accession number is also on another study, of {}.")
        elif conflict.kind is ConflictKind.SPLIT:
            text = tr(
                "More views of this study are in a second study of this patient. Read that too."
            )
        elif conflict.other == own:
            text = tr("Two of this patient's images have one UID. Both were kept.")
        else:
            text = tr("An image here has the same UID as an image of {}.")
        return text.format(other)

    def _describe(self, who: Identity) -> str:
        details = [tr("ID {}").format(who.patient_id) if who.patient_id else tr("no ID")]
        if who.birth_date:
            details.append(tr("born {}").format(who.birth_date))
        return f"{who.name or tr('an unnamed patient')} ({', '.join(details)})"


class OtherReaderWarnings(QObject):
    """Says who else has the study open, and whose typing was cut short by a take-over."""

    def __init__(
        self,
        notifier: Notifier,
        session: ReadingSession,
        panel: ReportPanel,
        show_history: Callable[[], None],
    ) -> None:
        super().__init__(panel)
        self._notifier = notifier
        self._session = session
        self._panel = panel
        self._show_history = show_history
        self._study_id: int | None = None
        self._known: list[Report] = []
        """Texts that this window began from, or that the history held before that."""
        session.lease.changed.connect(self._show_holder)
        session.opened.connect(self._on_opened)
        session.updated.connect(self._show_displaced)

    def _show_holder(self) -> None:
        if (lease := self._session.lease.elsewhere) is None:
            self._notifier.clear("holder")
            return
        self._panel.withdraw_confirmation()
        text = tr("{who} has had this study open since {time}. You can read it only.").format(
            who=holder_text(lease), time=f"{lease.opened_at.astimezone():%H:%M}"
        )
        notice = Notice(Level.WARNING, text, tr("Take over"), self._session.take_over)
        self._notifier.put("holder", notice)

    def _on_opened(self, case: Case) -> None:
        if case.study.id != self._study_id:
            self._study_id, self._known = case.study.id, []
            self._note_history(case)
        self._known.append(case.report)
        self._show_displaced(case)

    def _note_history(self, case: Case) -> None:
        self._known += [each.report for each in case.displaced if each.report not in self._known]

    def _show_displaced(self, case: Case) -> None:
        lease = self._session.lease
        if lease.elsewhere:
            self._note_history(case)
        authors = dict.fromkeys(
            each.author
            for each in case.displaced
            if each.report not in self._known and each.author != lease.holder.reader
        )
        text = tr("{} had typed more before you took over. It is in the report's history.")
        button = tr("Show it"), self._open_history
        notices = (Notice(Level.WARNING, text.format(each), *button) for each in authors)
        self._notifier.put("displaced text", *notices)

    def _open_history(self) -> None:
        if case := self._session.case:
            self._note_history(case)
            self._show_displaced(case)
            self._show_history()
