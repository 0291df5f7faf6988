"""The worklist's rows. Only the pages that are looked at are ever read."""

from functools import partial

from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
    Signal,
)

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.triage import by_severity
from hrgr_app.services.worklist import worklist_page
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.study_text import StudyWords, is_urgent_and_waiting
from hrgr_app.ui.common.widgets import plain_tooltip
from hrgr_core.names import finding_label, findings_in_words
from hrgr_core.translation import tr
from hrgr_db.worklist import SearchCache, WorklistEntry, WorklistPage, WorklistQuery

# MERGED model: The worklist's rows. Only the pages that are looked at are ever read.
Index = QModelIndex | QPersistentModelIndex
PAGE_SIZE = 50
_PAGES_KEPT = 20
_PAGES_DUE = 3
_ROOT = QModelIndex()
_ROLES = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole)


class WorklistModel(QAbstractListModel):
    loaded = Signal()

    def __init__(self, workspace: Workspace, lister: TaskQueue) -> None:
        super().__init__(lister)
        self.query = WorklistQuery()
        """The one that the rows answer."""
        self.waiting = 0
        self.urgent = 0
        self.hidden_urgent = 0
        self.ratings = FindingLabels(self)
        self._workspace = workspace
        self._lister = lister
        self._words = StudyWords(self)
        self._rows = 0
        self._pages: dict[int, tuple[WorklistEntry, ...]] = {}
        self._fresh: set[int] = set()
        """Pages asked for since the last refresh; the others stay on show until they are."""
        self.asked = self.query
        self._is_reading = False
        self._due: list[int] = []
        self._matches = SearchCache()
        """Only the lister's thread touches it."""

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._rows

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        """For screen readers and tooltips; the delegate paints from `entry`."""
        if role not in _ROLES or (entry := self.entry(index.row())) is None:
            return None
        findings = self.ratings.in_full(entry)
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tooltip("\n".join([self._words.details(entry), *findings]))
        study = entry.study
        patient_id = study.patient.identity.patient_id
        urgent = tr("Urgent") if is_urgent_and_waiting(study) else ""
        parts = (urgent, self._words.title(study), patient_id, self._words.entry_status(entry))
        holder = self._words.holder(entry.lease) if entry.lease else ""
        return ", ".join(filter(None, (*parts, holder, *findings)))

    def entry(self, row: int) -> WorklistEntry | None:
        """None until its page has arrived."""
        if not 0 <= row < self._rows:
            return None
        number, offset = divmod(row, PAGE_SIZE)
        self._ask_for(number)
        page = self._pages.get(number, ())
        return page[offset] if offset < len(page) else None

    def row_of(self, study_id: int) -> int | None:
        """Among the pages that have been read, the latest first."""
        for number, page in reversed(self._pages.items()):
            for offset, entry in enumerate(page):
                if entry.study.id == study_id:
                    return number * PAGE_SIZE + offset
        return None

    def set_query(self, query: WorklistQuery) -> None:
        self.asked = query
        self.refresh()

    def refresh(self) -> None:
        self._fresh.clear()
        self._due.clear()
        self._ask_for(0)

    def _ask_for(self, number: int) -> None:
        if number not in self._fresh:
            self._fresh.add(number)
            self._due.append(number)
            self._read_next()

    def _read_next(self) -> None:
        """One at a time and the latest first, so that typing or scrolling builds no backlog."""
        if self._is_reading or not self._due:
            return
        self._is_reading = True
        number, query = self._due.pop(), self.asked
        self._fresh.difference_update(self._due[:-_PAGES_DUE])
        del self._due[:-_PAGES_DUE]
        workspace, offset = self._workspace, number * PAGE_SIZE
        self._lister.submit(
            partial(worklist_page, workspace, query, offset, PAGE_SIZE, self._matches),
            partial(self._on_page, query, number),
            self._on_failed,
        )

    def _on_failed(self, error: Exception) -> None:
        self._is_reading = False
        self._lister.failed.emit(describe_failure(error))
        self._read_next()

    def _on_page(self, query: WorklistQuery, number: int, page: WorklistPage) -> None:
        self._is_reading = False
        if query == self.asked:
            self._show(query, number, page)
        self._read_next()

    def _show(self, query: WorklistQuery, number: int, page: WorklistPage) -> None:
        if query != self.query:
            self.query = query
            self._pages.clear()
        self._pages.pop(number, None)
        self._pages[number] = page.entries
        if len(self._pages) > _PAGES_KEPT:
            oldest = next(iter(self._pages))
            del self._pages[oldest]
            self._fresh.discard(oldest)
        self.waiting, self.urgent = page.waiting, page.urgent
        self.hidden_urgent = page.hidden_urgent
        self._resize(page.waiting + page.signed + page.priors)
        if self._rows:
            self.dataChanged.emit(self.index(0), self.index(self._rows - 1))
        self.loaded.emit()

    def _resize(self, rows: int) -> None:
        """Without a reset, which would lose the place that the list is scrolled to."""
        if rows > self._rows:
            self.beginInsertRows(_ROOT, self._rows, rows - 1)
            self._rows = rows
            self.endInsertRows()
        elif rows < self._rows:
            self.beginRemoveRows(_ROOT, rows, self._rows - 1)
            self._rows = rows
            self.endRemoveRows()


# MERGED ratings: What the model found in a waiting study, in the worklist's words.
class FindingLabels(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.are_shown = True
        """False while the radiologist reads first."""

    def brief(self, entry: WorklistEntry) -> tuple[str, str]:
        """Return the gravest finding, with "?" if it is open, and the theme's colour for it."""
        if not self._is_shown(entry):
            return "", "muted"
        if entry.abnormality is None:
            return tr("Not rated"), "muted"
        if entry.findings is None:
            percent = min(max(round(100 * entry.abnormality), 1), 99)
            return tr("Model {}%").format(percent), "text"
        flags = by_severity(entry.findings)
        if not flags:
            return tr("No flag"), "muted"  # Never "normal": there is much that it cannot see.
        gravest = flags[0]
        name = finding_label(gravest.finding)
        words = tr("{}?").format(name) if gravest.is_open else name
        pen = "warning" if gravest.is_open else "error" if gravest.is_grave else "text"
        return f"{words} +{len(flags) - 1}" if flags[1:] else words, pen

    def in_full(self, entry: WorklistEntry) -> list[str]:
        """Return the lines for a tooltip and for a screen reader."""
        if not self._is_shown(entry) or entry.findings is None:
            return []
        lines = {
            tr("The model states: {}"): entry.findings.stated,
            tr("The model cannot rule out: {}"): entry.findings.open,
        }
        return [line.format(findings_in_words(names)) for line, names in lines.items() if names]

    def _is_shown(self, entry: WorklistEntry) -> bool:
        has_rating = entry.is_rated or entry.abnormality is not None
        return self.are_shown and has_rating and entry.study.status.is_waiting
