"""The dialog that shows a study's audit trail."""

from functools import partial

from PySide6.QtWidgets import QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.audit import study_trail
from hrgr_app.services.history import problem_in_words
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.dialogs import TaskDialog, button
from hrgr_app.ui.common.study_text import performed_text, study_title
from hrgr_app.ui.common.widgets import Table, text_label
from hrgr_core.translation import tr
from hrgr_db.audit import AuditAction, AuditEntry
from hrgr_db.corrections import SENT_AGAIN
from hrgr_db.records import Identity, Rejection, Study


class AuditTrailDialog(TaskDialog):
    """Lists who did what with a study, where and when."""

    def __init__(
        self, workspace: Workspace, database: TaskQueue, study: Study, parent: QWidget
    ) -> None:
        super().__init__(database, tr("Audit trail"), parent)
        self.resize(1060, 520)
        facts = (study_title(study), study.patient.identity.patient_id, performed_text(study))
        self.table = Table()
        columns = {
            tr("When"): 17,
            tr("What"): 17,
            tr("Who"): 18,
            tr("Station"): 12,
            tr("Details"): 0,
        }
        self.table.set_columns(tr("Audit trail"), columns)
        self.column.addWidget(text_label(" · ".join(filter(None, facts)), "heading", wraps=True))
        self.column.addWidget(self.table, 1)
        self.column.addWidget(self.outcome)
        self.add_buttons([], [button(tr("Close"), self.reject, is_default=True)])
        self.ask_database(partial(study_trail, workspace, study.id), self._show)

    def _show(self, entries: list[tuple[AuditEntry, Identity | None]]) -> None:
        for entry, former in entries:
            reason = tr(SENT_AGAIN) if entry.reason == SENT_AGAIN else entry.reason
            details = reason or self._details(entry)
            if former:
                who = " ".join(filter(None, (former.name, former.patient_id)))
                details = tr("From {patient}: {reason}").format(
                    patient=who or tr("an unnamed patient"), reason=details
                )
            self.table.add_row(
                f"{entry.at.astimezone():%Y-%m-%d %H:%M:%S}",
                self._action_name(entry.act),
                entry.who,
                entry.station,
                details,
            )
        self.table.scrollToBottom()
        self.tell("" if entries else tr("Nothing is on record yet."))

    def _action_name(self, act: AuditAction) -> str:
        return {
            AuditAction.IMPORTED: tr("Imported"),
            AuditAction.IMPORTED_REPORT: tr("Imported as signed"),
            AuditAction.VIEWED: tr("Viewed"),
            AuditAction.TOOK_OVER: tr("Taken over"),
            AuditAction.ACKNOWLEDGED: tr("Problem acknowledged"),
            AuditAction.MARKED_PRELIMINARY: tr("Marked preliminary"),
            AuditAction.SIGNED: tr("Signed"),
            AuditAction.REOPENED: tr("Reopened"),
            AuditAction.ADDED_ADDENDUM: tr("Addendum signed"),
            AuditAction.EXPORTED: tr("Exported"),
            AuditAction.PRINTED: tr("Opened for printing"),
            AuditAction.COPIED: tr("Copied"),
            AuditAction.SENT: tr("Sent"),
            AuditAction.REMOVED: tr("Removed"),
            AuditAction.BROUGHT_BACK: tr("Brought back"),
            AuditAction.MOVED: tr("Moved"),
            AuditAction.REJECTED: tr("Image rejected"),
        }.get(act, act.value)

    def _details(self, entry: AuditEntry) -> str:
        if entry.act is AuditAction.ACKNOWLEDGED:
            return problem_in_words(entry)
        patterns = {
            "images": tr("Images: {}"),
            "outside_report": tr("Outside report"),
            "for_comparison": tr("For comparison"),
            "to": tr("To {}"),
            "format": tr("Format: {}"),
            "version": tr("Version {}"),
            "draft": tr("Not signed"),
            "preliminary": tr("Preliminary"),
            "identity_checked": tr("Identity checked"),
            "unchecked": tr("The PACS did not confirm the patient"),
            Rejection.SAFETY: tr("For patient safety reasons"),
            Rejection.WRONG_ORDER: tr("Taken under the wrong order"),
            Rejection.QUALITY: tr("Poor quality"),
            "outbox": tr("From the outbox"),
        }
        facts = entry.facts
        return " · ".join(patterns[name].format(facts[name]) for name in patterns if name in facts)
