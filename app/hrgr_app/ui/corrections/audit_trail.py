"""The dialog that shows the audit trail, of one study or of the whole workspace."""

from datetime import date
from functools import partial

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.audit import filtered_trail
from hrgr_app.services.history import method_name, outcome_name, problem_in_words
from hrgr_app.services.models import reason_in_words
from hrgr_app.services.worklist import all_readers
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.boxes import STRETCH, hbox
from hrgr_app.ui.common.dialogs import TaskDialog, button
from hrgr_app.ui.common.study_text import performed_text, study_title
from hrgr_app.ui.common.widgets import Table, date_edit, named, text_label
from hrgr_core.names import finding_label
from hrgr_core.reports.critical import Method, Outcome
from hrgr_core.translation import tr
from hrgr_db.audit import AuditAction, AuditEntry, AuditFilter
from hrgr_db.corrections import SENT_AGAIN
from hrgr_db.records import Identity, Rejection, Study, User

_MAX_ROWS = 2000


class AuditTrailDialog(TaskDialog):
    """Lists who did what, where and when, and filters that by reader and date."""

    def __init__(
        self, workspace: Workspace, database: TaskQueue, study: Study | None, parent: QWidget
    ) -> None:
        super().__init__(database, tr("Audit trail"), parent)
        self.resize(1060 if study else 1240, 560)
        self._workspace = workspace
        self._study = study
        self.reader = named(QComboBox(), tr("Reader"))
        self.reader.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.reader.addItem(tr("Any reader"), 0)
        self.is_dated = QCheckBox(tr("Between these days"))
        self.days = (date_edit(tr("From")), date_edit(tr("To")))
        self.only_overridden = QCheckBox(tr("Only overridden checks"))
        self.table = Table()
        columns = {
            tr("When"): 17,
            tr("What"): 17,
            tr("Who"): 18,
            tr("Station"): 12,
            tr("Details"): 0,
        }
        self.table.set_columns(tr("Audit trail"), columns if study else columns | {tr("Study"): 24})
        if study:
            facts = (study_title(study), study.patient.identity.patient_id, performed_text(study))
            self.column.addWidget(
                text_label(" · ".join(filter(None, facts)), "heading", wraps=True)
            )
        self.column.addLayout(
            hbox(self.reader, 12, self.is_dated, *self.days, 12, self.only_overridden, STRETCH)
        )
        self.column.addWidget(self.table, 1)
        self.column.addWidget(self.outcome)
        self.add_buttons([], [button(tr("Close"), self.reject, is_default=True)])
        self.table.setFocus()
        changes = (
            self.reader.currentIndexChanged,
            self.is_dated.toggled,
            self.only_overridden.toggled,
        )
        for change in (*changes, *(each.dateChanged for each in self.days)):
            change.connect(self._load)
        self.ask_database(partial(all_readers, workspace), self._list_readers)
        self._load()

    def _list_readers(self, readers: list[User]) -> None:
        for each in readers:
            self.reader.addItem(each.name, each.id)

    def _filter(self) -> AuditFilter:
        first, last = sorted(
            date(d.year(), d.month(), d.day()) for d in (e.date() for e in self.days)
        )
        is_dated, reader_id = self.is_dated.isChecked(), self.reader.currentData()
        return AuditFilter(
            reader_ids=(reader_id,) if reader_id else (),
            first_day=first if is_dated else None,
            last_day=last if is_dated else None,
            acts=(AuditAction.ACKNOWLEDGED,) if self.only_overridden.isChecked() else (),
        )

    def _load(self) -> None:
        for each in self.days:
            each.setEnabled(self.is_dated.isChecked())
        study_id = self._study.id if self._study else None
        read = partial(filtered_trail, self._workspace, study_id, self._filter(), _MAX_ROWS)
        self.ask_database(read, self._show)

    def _show(self, entries: list[tuple[AuditEntry, Identity | None]]) -> None:
        self.table.clear()
        for entry, former in entries:
            reason = tr(SENT_AGAIN) if entry.reason == SENT_AGAIN else entry.reason
            details = reason or self._details(entry)
            if reason and entry.study_id is None:  # A change of model also names the models.
                details = f"{reason_in_words(reason)} · {entry.detail}"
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
                *([] if self._study else [entry.study_uid]),
            )
        self.table.scrollToBottom()
        if len(entries) == _MAX_ROWS:
            text = tr("These are the newest {} entries. Choose a reader or days to see others.")
            self.tell(text.format(f"{_MAX_ROWS:,}"))
        elif not entries and self._filter() != AuditFilter():
            self.tell(tr("No entry matches."))
        else:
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
            AuditAction.COSIGNED: tr("Co-signed"),
            AuditAction.DECLINED: tr("Addendum declined"),
            AuditAction.CALLED: tr("Call recorded"),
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
            AuditAction.BEGAN: tr("Trail begun"),
            AuditAction.ALLOWED_UNCHECKED: tr("Unchecked sending allowed"),
            AuditAction.CURATED: tr("Templates changed"),
            AuditAction.EXPORTED_TEMPLATES: tr("Templates exported"),
            AuditAction.ADDED_FINDING: tr("Finding added"),
            AuditAction.CHANGED_FINDING: tr("Finding changed"),
            AuditAction.RETIRED_FINDING: tr("Finding retired"),
            AuditAction.ACTIVATED: tr("Model activated"),
            AuditAction.ROLLED_BACK: tr("Model rolled back"),
            AuditAction.IMPORTED_MODEL: tr("Model imported"),
            AuditAction.EXPORTED_MODEL: tr("Model exported"),
            AuditAction.RESTORED: tr("Backup restored"),
            AuditAction.MOVED_TO_SERVER: tr("Moved to a server"),
            AuditAction.SIGNED_IN: tr("Signed in"),
            AuditAction.SIGN_IN_FAILED: tr("Sign-in failed"),
            AuditAction.LOCKED: tr("Window locked"),
            AuditAction.ADDED_USER: tr("User added"),
            AuditAction.CHANGED_USER: tr("User changed"),
            AuditAction.RECOVERED_ADMINISTRATOR: tr("Administrator recovered"),
            AuditAction.CONFIGURED: tr("Settings changed"),
        }.get(act, act.value)

    def _subject(self, entry: AuditEntry) -> str:
        """Return the user, connection, model or finding that an entry without a study is about."""
        facts = entry.facts
        user = self.reader.findData(int(facts["user"])) if facts.get("user", "").isdigit() else -1
        finding = finding_label(facts.get("finding", ""))
        names = (self.reader.itemText(user), facts.get("to"), facts.get("model"), finding)
        return " · ".join(filter(None, names))

    def _details(self, entry: AuditEntry) -> str:
        if entry.act is AuditAction.ACKNOWLEDGED:
            return problem_in_words(entry)
        if entry.study_id is None:
            return self._subject(entry)
        if entry.act is AuditAction.CALLED:
            outcomes = [outcome_name(each) for each in Outcome if each in entry.facts]
            methods = [method_name(each) for each in Method if each == entry.facts.get("method")]
            return " · ".join([*outcomes, *methods])
        patterns = {
            "addendum": tr("Addendum"),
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
