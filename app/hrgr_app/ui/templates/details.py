"""The panels that show the selected template or suggestion, with the signed reports behind it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.templates import Curation, Excerpt, ExcerptQuery, load_excerpts
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.boxes import STRETCH, vbox
from hrgr_app.ui.common.notices import Level, Notice, NoticeList
from hrgr_app.ui.common.study_text import study_title
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import ButtonRow, Table, paragraph, plain_tooltip
from hrgr_app.ui.templates.labels import (
    facts_text,
    findings_text,
    report_count_text,
    shortened,
    template_state,
    usage_text,
)
from hrgr_app.ui.templates.tables import WordingTable
from hrgr_core.nlp.language import Language
from hrgr_core.reports.template_suggestions import Suggestion, SuggestionKind
from hrgr_core.reports.template_usage import TemplateStats
from hrgr_core.templates.wordings import quoted
from hrgr_core.translation import tr

_PAGE = 40
_MOST_REWRITES = 50


class _ReportTable(Table):
    """The signed reports behind a figure, the latest first. Activating one opens its study."""

    study_chosen = Signal(int)

    def __init__(self, workspace: Workspace, lister: TaskQueue) -> None:
        super().__init__()
        self.set_columns(tr("Reports"), {tr("Study"): 16, tr("As signed"): 0})
        self._workspace, self._lister = workspace, lister
        self._shown: tuple[ExcerptQuery, Language] | None = None
        self._study_ids: list[int] = []
        self._unloaded: list[int] = []
        self._is_loading = False
        self.itemActivated.connect(self._choose)
        self.verticalScrollBar().valueChanged.connect(self._load_if_at_end)

    def show_query(self, query: ExcerptQuery, language: Language) -> None:
        if (query, language) != self._shown:
            self._shown, self._unloaded = (query, language), []
            self.clear()
            self._study_ids, self._unloaded = [], sorted(query.studies, reverse=True)
            self._load()

    def _load_if_at_end(self, value: int) -> None:
        if value == self.verticalScrollBar().maximum():
            self._load()

    def _load(self) -> None:
        """Load one page at a time, so that arrowing through templates builds up no queue."""
        if self._shown and self._unloaded and not self._is_loading:
            self._is_loading = True
            (query, language), page = self._shown, self._unloaded[:_PAGE]
            load = partial(load_excerpts, self._workspace, query, page, language)
            self._lister.submit(load, partial(self._add, self._shown), self._on_error)

    def _add(self, asked: object, found: list[Excerpt]) -> None:
        self._is_loading = False
        if asked is not self._shown:
            self._load()
            return
        del self._unloaded[:_PAGE]
        for excerpt in found:
            self._study_ids.append(excerpt.study.id)
            text = excerpt.sentences or tr("Taken out of the draft")
            row = self.add_row(study_title(excerpt.study), " ".join(text.split()))
            row.setToolTip(1, plain_tooltip(excerpt.findings))
            row.setForeground(0, colour("info"))
            if not excerpt.sentences:
                row.setForeground(1, colour("muted"))

    def _on_error(self, error: Exception) -> None:
        self._is_loading = False
        self._lister.failed.emit(describe_failure(error))

    def _choose(self, row: QTreeWidgetItem) -> None:
        self.study_chosen.emit(self._study_ids[self.indexOfTopLevelItem(row)])


class _DetailPanel(QWidget):
    """A heading and a caption, above a body that ends with the signed reports."""

    def __init__(self, workspace: Workspace, lister: TaskQueue, caption_role: str = "") -> None:
        super().__init__()
        self.heading, self.caption = paragraph("heading"), paragraph(caption_role)
        self.reports_title, self.reports = paragraph("muted"), _ReportTable(workspace, lister)
        self._body = QWidget()
        self._rows = vbox(parent=self._body, margins=0)
        parts = (self.heading, self.caption, (self._body, 1), STRETCH)
        vbox(*parts, parent=self, margins=(12, 12, 12, 10))
        self._body.hide()

    def show_message(self, heading: str, caption: str) -> None:
        """Show two texts in place of any details."""
        self.heading.setText(heading)
        self.caption.setText(caption)
        self._body.hide()

    def _show(self, wording: str, caption: str, query: ExcerptQuery, language: Language) -> None:
        self.heading.setText(shortened(wording))
        self.caption.setText(caption)
        self.reports_title.setText(report_count_text(len(query.studies)))
        self.reports.show_query(query, language)
        self._body.show()


class TemplateDetail(_DetailPanel):
    """Shows what the selected template says, its wordings, its usage and its reports."""

    def __init__(self, workspace: Workspace, lister: TaskQueue) -> None:
        super().__init__(workspace, lister, "muted")
        self.state = NoticeList()
        self.wordings = WordingTable()
        self.buttons = ButtonRow()
        self.usage = paragraph()
        self.rewrites = Table()
        columns = {tr("Changed to"): 0, tr("Times"): 7}
        self.rewrites.set_columns(tr("What it was changed to"), columns, [1])
        self._rows.addWidget(self.state)
        self._rows.addWidget(self.wordings, 4)
        self._rows.addWidget(self.buttons)
        self._rows.addSpacing(6)
        self._rows.addWidget(self.usage)
        self._rows.addWidget(self.rewrites, 3)
        self._rows.addWidget(self.reports_title)
        self._rows.addWidget(self.reports, 4)

    def show_selection(self, selected: list[TemplateStats], curation: Curation) -> None:
        if len(selected) == 1:
            self._show_template(selected[0], curation)
        elif selected:
            hint = tr("Merge, retire or restore them together, or change their anatomy.")
            self.show_message(tr("{} templates").format(len(selected)), hint)
        else:
            hint = tr("Select a template to see its wordings and how often readers keep it.")
            self.show_message("", hint)

    def _show_template(self, stats: TemplateStats, curation: Curation) -> None:
        template = stats.template
        caption = f"{facts_text(template)}\n{findings_text(stats)}".strip()
        query = ExcerptQuery(stats.studies, template.wordings, stats.members)
        self._show(template.wording, caption, query, curation.library.language)
        state = template_state(template, curation)
        self.state.put("state", *([Notice(Level.INFO, state.text)] if state else []))
        self.wordings.show_template(stats)
        self.usage.setText(usage_text(stats))
        self.rewrites.clear()
        for text, times in stats.usage.rewrites.most_common(_MOST_REWRITES):
            self.rewrites.add_row(text, times)
        self.rewrites.shrink_to_rows()
        self.rewrites.setVisible(bool(stats.usage.rewrites))


class SuggestionDetail(_DetailPanel):
    """Shows what accepting a suggestion would do, and the evidence for it."""

    def __init__(self, workspace: Workspace, lister: TaskQueue) -> None:
        super().__init__(workspace, lister)
        self.wordings = Table()
        columns = {tr("Wordings"): 0, tr("Reports"): 7}
        self.wordings.set_columns(tr("Suggested wordings"), columns, [1])
        self._rows.addWidget(self.wordings, 1)
        self._rows.addWidget(self.reports_title)
        self._rows.addWidget(self.reports, 1)

    def show_suggestion(self, suggestion: Suggestion, language: Language) -> None:
        self.wordings.clear()
        for wording, reports in suggestion.wordings:
            self.wordings.add_row(wording, reports)
        self.wordings.shrink_to_rows()
        groups = [group for group in (suggestion.template, suggestion.duplicate) if group]
        wordings = (suggestion.text, *(group.wording for group in groups))
        query = ExcerptQuery(suggestion.studies, wordings, frozenset(group.id for group in groups))
        self._show(suggestion.text, self._reason(suggestion), query, language)

    def _reason(self, suggestion: Suggestion) -> str:
        if suggestion.template is None:
            return tr("No template says this. Accepting makes it a new one.")
        group = quoted(suggestion.template.wording)
        if suggestion.kind is SuggestionKind.WORDINGS:
            text = tr("These say the same as {} Accepting adds them to that template.")
            return text.format(group)
        if suggestion.kind is SuggestionKind.DUPLICATE:
            text = tr("It looks like a duplicate of {} Accepting merges it into that.")
            return text.format(group)
        evidence = tr("In {times} of {offered} drafts, this was signed in place of {old}").format(
            times=suggestion.wordings[0][1],
            offered=suggestion.offered,
            old=quoted((suggestion.duplicate or suggestion.template).wording),
        )
        if suggestion.duplicate:
            return evidence + "\n" + tr("Accepting merges that into {}").format(group)
        return evidence + "\n" + tr("Accepting rewords the template.")
