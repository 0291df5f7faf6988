"""What the window offers for the impression: the normal one, and the site's recommendations."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QMenu,
    QPushButton,
    QTableWidget,
    QVBoxLayout,
    QWidget,
)

from hrgr_app.jobs.settings import Settings
from hrgr_app.services.recommendations import SiteRecommendations, recommendations_setting
from hrgr_app.ui.common.commands import key_names
from hrgr_app.ui.common.notices import Notifier
from hrgr_app.ui.common.widgets import text_label
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.reading.writing import WritingController
from hrgr_core.errors import HrgrError
from hrgr_core.nlp.language import Language
from hrgr_core.reports.changes import Change
from hrgr_core.reports.normal_study import default_impression
from hrgr_core.reports.problems import Problem, ProblemKind
from hrgr_core.reports.recommendations import (
    SUBJECTS,
    Recommendation,
    add_recommendation,
    checked_recommendations,
    offered_in,
    stock_recommendations,
)
from hrgr_core.reports.report import Section
from hrgr_core.reports.rules import subject_in_words
from hrgr_core.translation import tr

RECOMMEND_KEY = "Ctrl+Shift+I"
_PAUSE_MS = 250
_MOST_NUMBERED = 9


class ImpressionController(QObject):
    """Shows the normal impression that signing would use, and offers the recommendations."""

    def __init__(
        self,
        settings: Settings,
        notifier: Notifier,
        session: ReadingSession,
        panel: ReportPanel,
        writing: WritingController,
    ) -> None:
        super().__init__(panel)
        self._settings = settings
        self._notifier = notifier
        self._session = session
        self._panel = panel
        self._writing = writing
        self._document = session.document
        self._button = panel.form.recommend_button
        self._button.hide()
        self._after_typing = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._after_typing.timeout.connect(self._show_button)
        session.changed.connect(self._on_changed)
        session.ready.connect(self._show_normal)
        for cause in (session.ready, settings.changed):
            cause.connect(self._show_button)
        panel.confirmation.chosen.connect(self._fix)

    def offer_recommendations(self) -> None:
        """List the recommendations for the report's findings. A digit or Enter adds one."""
        self._document.settle()
        if not (offered := self._offered()):
            self._notifier.show_status(tr("There is no recommendation for these findings."))
            return
        menu = QMenu(self._panel)
        menu.setObjectName("recommendations")
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session.opened.connect(menu.close)
        for number, each in enumerate(offered, 1):
            key = f"&{number}" if number <= _MOST_NUMBERED else str(number)
            text = f"{key}   {each.wording.replace('&', '&&')}\t{subject_in_words(each.subject)}"
            menu.addAction(text).triggered.connect(lambda _=False, chosen=each: self._add(chosen))
        menu.setActiveAction(menu.actions()[0])
        editor = self._panel.form.impression
        menu.popup(editor.mapToGlobal(editor.rect().bottomLeft()))

    def edit_recommendations(self) -> None:
        """Open the dialog for the site's recommendations in the report's language."""
        language = self._document.language
        dialog = RecommendationsDialog(self._known(), language, self._panel.window())

        def keep() -> None:
            is_stock = dialog.recommendations == stock_recommendations(language)
            own = SiteRecommendations(None if is_stock else dialog.recommendations)
            self._settings.set(recommendations_setting(language), own)

        dialog.accepted.connect(keep)
        dialog.open()

    def _known(self) -> Sequence[Recommendation]:
        language = self._document.language
        return self._settings.get(recommendations_setting(language)).in_use(language)

    def _offered(self) -> list[Recommendation]:
        return offered_in(self._document, self._known())

    def _add(self, chosen: Recommendation) -> None:
        """Add a recommendation, below a suggested impression if there is none yet."""
        if self._is_empty():
            self._writing.suggest_impression()
        if not self._is_empty() and (place := add_recommendation(self._document, chosen).selection):
            self._panel.go_to(place)

    def _is_empty(self) -> bool:
        return not self._document.text(Section.IMPRESSION).text.strip()

    def _fix(self, problem: Problem) -> None:
        if problem.kind is ProblemKind.EMPTY_IMPRESSION:
            self._writing.suggest_impression()

    def _on_changed(self, change: Change) -> None:
        matters = change.aspects or change.touches(Section.FINDINGS, Section.IMPRESSION)
        if self._session.is_opening or not matters:
            return
        self._show_normal()
        if change.edits:
            self._after_typing.start()
        else:
            self._show_button()

    def _show_normal(self) -> None:
        normal = default_impression(self._document)
        hint = tr("{} (Signed as the impression, unless you write another.)")
        self._panel.form.impression.setPlaceholderText(normal and hint.format(normal))

    def _show_button(self) -> None:
        self._button.setVisible(bool(self._offered()))


class RecommendationsDialog(QDialog):
    """Lets a site word its recommendations, and choose the finding that each is offered for."""

    def __init__(
        self, recommendations: Sequence[Recommendation], language: Language, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Recommendations"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(860, 560)
        self.recommendations = tuple(recommendations)
        self.rows: list[tuple[QComboBox, QLineEdit]] = []
        self.error = text_label(role="error", wraps=True)
        self._table = QTableWidget(0, 2)
        self._table.setAccessibleName(tr("Recommendations"))
        self._table.setHorizontalHeaderLabels([tr("Offered for"), tr("Wording")])
        self._table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self._table.setTabKeyNavigation(False)
        header = self._table.horizontalHeader()
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        header.setStretchLastSection(True)
        self._show(recommendations)
        self.add_button = QPushButton(tr("Add a recommendation"), autoDefault=False)
        self.add_button.clicked.connect(self._add_blank)
        self.reset_button = QPushButton(tr("Restore the standard ones"), autoDefault=False)
        self.reset_button.clicked.connect(lambda: self._show(stock_recommendations(language)))
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        footer = QHBoxLayout()
        for part in (self.add_button, self.reset_button, buttons):
            footer.addWidget(part)
        advice = tr(
            "These are for everyone in the workspace. {} offers those that fit a report. "
            "Write [left|right] for a choice, and clear a wording to remove it."
        )
        column = QVBoxLayout(self)
        column.addWidget(text_label(advice.format(key_names(RECOMMEND_KEY)), wraps=True))
        column.addWidget(self._table)
        column.addWidget(self.error)
        column.addLayout(footer)

    def accept(self) -> None:
        entered = [Recommendation(box.currentData(), line.text()) for box, line in self.rows]
        try:
            self.recommendations = checked_recommendations(entered)
        except HrgrError as error:
            self.error.setText(str(error))
        else:
            super().accept()

    def _show(self, recommendations: Sequence[Recommendation]) -> None:
        self._table.setRowCount(0)
        self.rows = []
        for each in recommendations:
            self._add_row(each)

    def _add_blank(self) -> None:
        self._add_row(Recommendation(SUBJECTS[0], ""))
        self._table.scrollToBottom()
        self.rows[-1][0].setFocus()

    def _add_row(self, recommendation: Recommendation) -> None:
        subject, wording = QComboBox(), QLineEdit(recommendation.wording)
        for name in dict.fromkeys([*SUBJECTS, recommendation.subject]):
            subject.addItem(subject_in_words(name), name)
        subject.setCurrentIndex(subject.findData(recommendation.subject))
        subject.setAccessibleName(tr("Offered for"))
        wording.setAccessibleName(tr("Wording"))
        wording.setCursorPosition(0)
        row = self._table.rowCount()
        self._table.insertRow(row)
        self._table.setCellWidget(row, 0, subject)
        self._table.setCellWidget(row, 1, wording)
        self.rows.append((subject, wording))
