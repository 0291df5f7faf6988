"""The worklist's rows, loaded a page at a time as they come into view."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.triage import Flag, flags_to_name
from hrgr_app.services.worklist import worklist_page
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.study_text import (
    critical_text,
    entry_details,
    entry_status_text,
    holder_text,
    is_urgent_and_waiting,
    study_title,
)
from hrgr_app.ui.common.widgets import plain_tooltip
from hrgr_core.names import finding_label, findings_in_words, join_list
from hrgr_core.translation import mark, tr
from hrgr_db.worklist import SearchCache, WorklistEntry, WorklistPage, WorklistQuery

Index = QModelIndex | QPersistentModelIndex
PAGE_SIZE = 50
_MAX_CACHED_PAGES = 20
_MAX_QUEUED_PAGES = 3
_ROOT = QModelIndex()
_ROLES = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole)

_SHORT_NAMES = {
    "pneumoperitoneum": mark("Free air"),
    "edema": mark("Edema"),
    "opacity": mark("Opacity"),
    "effusion": mark("Effusion"),
    "mediastinal_widening": mark("Mediastinum or hila"),
    "interstitial": mark("Interstitial"),
    "device": mark("Device"),
    "low_volumes": mark("Low volumes"),
    "elevated_diaphragm": mark("High diaphragm"),
    "aorta": mark("Aorta"),
    "surgical_changes": mark("Postsurgical"),
    "degenerative": mark("Degenerative"),
}
"""What a row calls the findings whose whole names it has no room for."""


class WorklistModel(QAbstractListModel):
    """Holds the pages of studies that have been looked at, and loads others on demand."""

    loaded = Signal()
    """Emitted when a page has arrived."""

    def __init__(self, workspace: Workspace, lister: TaskQueue) -> None:
        super().__init__(lister)
        self.query = WorklistQuery()
        """The query whose results are showing."""
        self.waiting = 0
        self.urgent = 0
        self.hidden_urgent = 0
        self.findings = FindingLabels()
        self._workspace = workspace
        self._lister = lister
        self._rows = 0
        self._pages: dict[int, tuple[WorklistEntry, ...]] = {}
        self._fresh: set[int] = set()
        """The pages requested since the last refresh. Stale ones show until they are reloaded."""
        self.asked = self.query
        """The latest query, whose results may not have arrived yet."""
        self._is_loading = False
        self._queued: list[int] = []
        self._matches = SearchCache()
        """The search's cache. Only the lister's thread touches it."""

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._rows

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        """Return a row's text for screen readers and tooltips. The delegate paints from `entry`."""
        if role not in _ROLES or (entry := self.entry(index.row())) is None:
            return None
        findings = self.findings.in_full(entry)
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tooltip("\n".join([entry_details(entry), *findings]))
        study = entry.study
        patient_id = study.patient.identity.patient_id
        urgent = tr("Urgent") if is_urgent_and_waiting(study) else ""
        parts = (
            urgent,
            critical_text(entry),
            study_title(study),
            patient_id,
            entry_status_text(entry),
        )
        holder = holder_text(entry.lease) if entry.lease else ""
        return ", ".join(filter(None, (*parts, holder, *findings)))

    def entry(self, row: int) -> WorklistEntry | None:
        """Return a row's entry, or None until its page has arrived."""
        if not 0 <= row < self._rows:
            return None
        number, offset = divmod(row, PAGE_SIZE)
        self._request(number)
        page = self._pages.get(number, ())
        return page[offset] if offset < len(page) else None

    def row_of(self, study_id: int) -> int | None:
        """Return a study's row if it is in a loaded page, trying the newest page first."""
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
        self._queued.clear()
        self._request(0)

    def _request(self, number: int) -> None:
        if number not in self._fresh:
            self._fresh.add(number)
            self._queued.append(number)
            self._load_next()

    def _load_next(self) -> None:
        """Load one page, the latest requested, so that typing or scrolling builds no backlog."""
        if self._is_loading or not self._queued:
            return
        self._is_loading = True
        number, query = self._queued.pop(), self.asked
        self._fresh.difference_update(self._queued[:-_MAX_QUEUED_PAGES])
        del self._queued[:-_MAX_QUEUED_PAGES]
        workspace, offset = self._workspace, number * PAGE_SIZE
        self._lister.submit(
            partial(worklist_page, workspace, query, offset, PAGE_SIZE, self._matches),
            partial(self._on_page, query, number),
            self._on_failed,
        )

    def _on_failed(self, error: Exception) -> None:
        self._is_loading = False
        self._lister.failed.emit(describe_failure(error))
        self._load_next()

    def _on_page(self, query: WorklistQuery, number: int, page: WorklistPage) -> None:
        self._is_loading = False
        if query == self.asked:
            self._show(query, number, page)
        self._load_next()

    def _show(self, query: WorklistQuery, number: int, page: WorklistPage) -> None:
        if query != self.query:
            self.query = query
            self._pages.clear()
        self._pages.pop(number, None)
        self._pages[number] = page.entries
        if len(self._pages) > _MAX_CACHED_PAGES:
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
        """Change the row count without a reset, which would lose the scroll position."""
        if rows > self._rows:
            self.beginInsertRows(_ROOT, self._rows, rows - 1)
            self._rows = rows
            self.endInsertRows()
        elif rows < self._rows:
            self.beginRemoveRows(_ROOT, rows, self._rows - 1)
            self._rows = rows
            self.endRemoveRows()


class FindingLabels:
    """Puts what the model found in a waiting study into words for the worklist."""

    def __init__(self) -> None:
        self.are_shown = True
        """False under "Read first", which hides the model's findings."""

    def summary(
        self, entry: WorklistEntry, fits: Callable[[str], bool] = lambda _: True
    ) -> tuple[str, str]:
        """Return the most serious findings, with "?" after an open one, and a colour's name.

        A second finding is named only if the words then fit.
        """
        if not self._is_shown(entry):
            return "", "muted"
        if entry.abnormality is None:
            return tr("Not assessed"), "muted"
        if entry.findings is None:
            percent = min(max(round(100 * entry.abnormality), 1), 99)
            return tr("Abnormal: {}%").format(percent), "text"
        flags = flags_to_name(entry.findings)
        if not flags:
            return tr("Nothing flagged"), "muted"  # Never "normal": the model misses much.
        total = len(entry.findings.stated) + len(entry.findings.open)
        words = _flags_text(flags, total)
        pen = "warning" if flags[0].is_open else "error" if flags[0].is_grave else "text"
        return words if fits(words) else _flags_text(flags[:1], total), pen

    def in_full(self, entry: WorklistEntry) -> list[str]:
        """Return the lines for a tooltip and for a screen reader."""
        if not self._is_shown(entry) or entry.findings is None:
            return []
        lines = {
            tr("The model states: {}"): entry.findings.stated,
            tr("The model cannot rule out: {}"): entry.findings.open,
        }
        found = [line.format(findings_in_words(names)) for line, names in lines.items() if names]
        if found or entry.abnormality is None:
            return found
        return [tr("The model flagged nothing. This does not mean that the study is normal.")]

    def _is_shown(self, entry: WorklistEntry) -> bool:
        has_rating = entry.is_rated or entry.abnormality is not None
        return self.are_shown and has_rating and entry.study.status.is_waiting


def _flags_text(flags: list[Flag], total: int) -> str:
    """Name some findings, and count the rest of `total`."""

    def name(flag: Flag) -> str:
        finding = flag.finding
        label = tr(_SHORT_NAMES[finding]) if finding in _SHORT_NAMES else finding_label(finding)
        return tr("{}?").format(label) if flag.is_open else label

    words, others = join_list(map(name, flags)), total - len(flags)
    return f"{words} +{others}" if others else words
