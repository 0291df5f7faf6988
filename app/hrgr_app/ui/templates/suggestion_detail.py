"""What accepting a suggestion would do, and the evidence for it."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.templates import ExcerptQuery
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.controls import Table, paragraph
from hrgr_app.ui.templates.report_table import ReportTable
from hrgr_app.ui.templates.words import TemplateWords, shortened
from hrgr_core.nlp.language import Language
from hrgr_core.templates.suggestions import Suggestion, SuggestionKind
from hrgr_core.templates.wordings import quoted
from hrgr_core.translation import tr


class SuggestionDetail(QWidget):
    def __init__(self, workspace: Workspace, lister: TaskQueue) -> None:
        super().__init__()
        self._words = TemplateWords(self)
        self.heading, self.reason = paragraph("heading"), paragraph()
        self.wordings = Table()
        columns = {tr("Wordings"): 0, tr("Reports"): 7}
        self.wordings.set_columns(tr("Suggested wordings"), columns, [1])
        self.reports_title = paragraph("muted")
        self.reports = ReportTable(workspace, lister)
        self._body = QWidget()
        body = QVBoxLayout(self._body)
        body.setContentsMargins(0, 0, 0, 0)
        body.addWidget(self.wordings, 1)
        body.addWidget(self.reports_title)
        body.addWidget(self.reports, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(12, 12, 12, 10)
        column.addWidget(self.heading)
        column.addWidget(self.reason)
        column.addWidget(self._body, 1)
        column.addStretch()

    def show_message(self, heading: str, text: str) -> None:
        self.heading.setText(heading)
        self.reason.setText(text)
        self._body.hide()

    def show_suggestion(self, suggestion: Suggestion, language: Language) -> None:
        self.heading.setText(shortened(suggestion.text))
        self.reason.setText(self._reason(suggestion))
        self.wordings.clear()
        for wording, reports in suggestion.wordings:
            self.wordings.add_row(wording, reports)
        self.wordings.shrink_to_rows()
        self.reports_title.setText(self._words.reports(len(suggestion.studies)))
        groups = [group for group in (suggestion.template, suggestion.duplicate) if group]
        wordings = (suggestion.text, *(group.wording for group in groups))
        subject = ExcerptQuery(
            suggestion.studies, wordings, frozenset(group.id for group in groups)
        )
        self.reports.show_subject(subject, language)
        self._body.show()

    def _reason(self, suggestion: Suggestion) -> str:
        if suggestion.template is None:
            return tr("No template says this. Accepting makes it a new group.")
        group = quoted(suggestion.template.wording)
        if suggestion.kind is SuggestionKind.WORDINGS:
            text = tr("These say the same as {} Accepting adds them to that group.")
            return text.format(group)
        if suggestion.kind is SuggestionKind.DUPLICATE:
            return tr("It looks like a duplicate of {} Accepting merges it into that.").format(
                group
            )
        evidence = tr("In {times} of {offered} drafts, this was signed in place of {old}").format(
            times=suggestion.wordings[0][1],
            offered=suggestion.offered,
            old=quoted((suggestion.duplicate or suggestion.template).wording),
        )
        if suggestion.duplicate:
            return evidence + "\n" + tr("Accepting merges that into {}").format(group)
        return evidence + "\n" + tr("Accepting rewords the template.")
