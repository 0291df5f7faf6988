"""All about the selected group: what it says, its wordings, how it fares, and its reports."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.templates import Curation, ExcerptQuery
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.controls import ButtonRow, Table, paragraph
from hrgr_app.ui.notices import Level, Notice, NoticeList
from hrgr_app.ui.templates.report_table import ReportTable
from hrgr_app.ui.templates.wording_table import WordingTable
from hrgr_app.ui.templates.words import TemplateWords, shortened
from hrgr_core.templates.usage import TemplateStats
from hrgr_core.translation import tr

_MOST_REWRITES = 50


class GroupDetail(QWidget):
    def __init__(self, workspace: Workspace, lister: TaskQueue) -> None:
        super().__init__()
        self._words = TemplateWords(self)
        self.heading = paragraph("heading")
        self.facts = paragraph("muted")
        self.state = NoticeList()
        self.wordings = WordingTable()
        self.buttons = ButtonRow()
        self.usage = paragraph()
        self.rewrites = Table()
        columns = {tr("Changed to"): 0, tr("Times"): 7}
        self.rewrites.set_columns(tr("What it was changed to"), columns, [1])
        self.reports_title = paragraph("muted")
        self.reports = ReportTable(workspace, lister)
        self._body = QWidget()
        body = QVBoxLayout(self._body)
        body.setContentsMargins(0, 0, 0, 0)
        body.addWidget(self.state)
        body.addWidget(self.wordings, 4)
        body.addWidget(self.buttons)
        body.addSpacing(6)
        body.addWidget(self.usage)
        body.addWidget(self.rewrites, 3)
        body.addWidget(self.reports_title)
        body.addWidget(self.reports, 4)
        column = QVBoxLayout(self)
        column.setContentsMargins(12, 12, 12, 10)
        column.addWidget(self.heading)
        column.addWidget(self.facts)
        column.addWidget(self._body, 1)
        column.addStretch()
        self._body.hide()

    def show_entries(self, entries: list[TemplateStats], curation: Curation) -> None:
        self._body.setVisible(len(entries) == 1)
        if len(entries) == 1:
            self._show_entry(entries[0], curation)
        elif entries:
            self.heading.setText(tr("{} groups").format(len(entries)))
            self.facts.setText(tr("Merge, retire, restore or refile them together."))
        else:
            self.heading.clear()
            self.facts.setText(tr("Select a group to see its wordings and how it fares."))

    def _show_entry(self, entry: TemplateStats, curation: Curation) -> None:
        template, language, words = entry.template, curation.library.language, self._words
        self.heading.setText(shortened(template.wording))
        self.facts.setText(f"{words.facts(template)}\n{words.findings(entry)}".strip())
        state = words.state(template, curation)
        self.state.put("state", *([Notice(Level.INFO, state.text)] if state else []))
        self.wordings.show_entry(entry)
        self.usage.setText(words.usage(entry))
        self.rewrites.clear()
        for text, times in entry.usage.rewrites.most_common(_MOST_REWRITES):
            self.rewrites.add_row(text, times)
        self.rewrites.shrink_to_rows()
        self.rewrites.setVisible(bool(entry.usage.rewrites))
        self.reports_title.setText(words.reports(len(entry.studies)))
        subject = ExcerptQuery(entry.studies, template.wordings, entry.members)
        self.reports.show_subject(subject, language)
