"""The Suggestions tab, where each suggestion is accepted or rejected with one key."""

import math
from collections.abc import Set
from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QSpinBox,
    QWidget,
)

from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.templates import THRESHOLD, MiningResult
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.boxes import STRETCH, hbox, vbox
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.widgets import (
    ButtonRow,
    SideBySide,
    Table,
    named,
    offer_on_right_click,
    text_label,
)
from hrgr_app.ui.templates.controllers import EditController
from hrgr_app.ui.templates.details import SuggestionDetail
from hrgr_core.reports.template_suggestions import (
    Suggestion,
    SuggestionKind,
    accept_suggestions,
    reject_suggestions,
)
from hrgr_core.translation import tr

_Keys = tuple[str, ...]
_MOST_LISTED = 500
_HIGHEST_THRESHOLD = 100_000


class SuggestionsTab(SideBySide):
    """The list of suggestions beside the evidence for the selected one."""

    counted = Signal(int)
    """Emitted with the number of suggestions that are waiting."""

    def __init__(
        self,
        workspace: Workspace,
        lister: TaskQueue,
        settings: Settings,
        controller: EditController,
    ) -> None:
        super().__init__("Inbox")
        self.listed: list[Suggestion] = []
        self._controller = controller
        self._result: MiningResult | None = None
        self._deciding: dict[_Keys, float] = {}
        """The suggestions being decided, each hidden until the result of that revision comes.

        The next key press is then for the next suggestion.
        """
        self._kinds = {
            SuggestionKind.REWRITE: tr("Often rewritten"),
            SuggestionKind.DUPLICATE: tr("Duplicate"),
            SuggestionKind.NEW: tr("New sentence"),
            SuggestionKind.WORDINGS: tr("More wordings"),
        }
        self.threshold = QSpinBox(minimum=1, maximum=_HIGHEST_THRESHOLD)
        self.threshold.setKeyboardTracking(False)
        self.threshold.setValue(settings.get(THRESHOLD))
        self.threshold.valueChanged.connect(partial(settings.set, THRESHOLD))
        self.kind = named(QComboBox(), tr("Kind"))
        self.kind.addItem(tr("Every kind"), "")
        for kind, name in self._kinds.items():
            self.kind.addItem(name, kind.value)
        self.kind.activated.connect(lambda: self._fill())
        self.table = Table()
        columns = {tr("Kind"): 14, tr("Suggestion"): 0, tr("Reports"): 7}
        self.table.set_columns(tr("Suggestions"), columns, [2])
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.detail = SuggestionDetail(workspace, lister)
        self.buttons = ButtonRow()
        self._commands = self._make_commands()
        self.buttons.add(self._commands[0], tr("Accept (A)"), "primary")
        self.buttons.add(self._commands[1], tr("Reject (R)"))
        offer_on_right_click(self.table, self._commands)
        self.place(self._list_side(), self.detail)
        self.setFocusProxy(self.table)
        self.table.itemSelectionChanged.connect(self._show_selection)

    def commands(self) -> list[Command]:
        return self._commands

    def show_result(self, result: MiningResult) -> None:
        self._result = result
        self._fill()

    def update_enabled(self) -> None:
        self.buttons.update_enabled()

    def _make_commands(self) -> list[Command]:
        def has_selection() -> bool:
            return self.isVisible() and bool(self._selected())

        accept, reject = (partial(self._decide, accepts=each) for each in (True, False))
        titles = tr("&Accept the suggestion"), tr("Re&ject the suggestion")
        return [
            Command("accept_suggestion", titles[0], accept, ("A",), has_selection, True),
            Command("reject_suggestion", titles[1], reject, ("R",), has_selection),
        ]

    def _list_side(self) -> QWidget:
        label = text_label(tr("Fewest reports for a new sentence or wording"), "muted")
        self.threshold.setAccessibleName(label.text())
        top = hbox(self.kind, STRETCH, label, self.threshold)
        side = QWidget()
        vbox(top, (self.table, 1), self.buttons, parent=side, margins=(12, 10, 12, 10))
        return side

    def _selected(self) -> list[Suggestion]:
        return [self.listed[row] for row in self.table.selected_rows()]

    def _decide(self, *, accepts: bool) -> None:
        chosen, store = self._selected(), self._controller.store
        keys = {suggestion.keys for suggestion in chosen}

        def settle(is_made: bool) -> None:
            self._deciding |= dict.fromkeys(keys, store.curation.revision if is_made else 0)
            self._fill(keys if not is_made else None)

        self._deciding |= dict.fromkeys(keys, math.inf)
        self._fill()
        self._controller.apply(
            lambda library: (
                accept_suggestions(library, chosen) if accepts else reject_suggestions(chosen)
            ),
            settle,
        )

    def _fill(self, select: Set[_Keys] | None = None) -> None:
        """List the waiting suggestions. The selection stays, or passes to the row in its place."""
        if self._result is None:
            return
        revision = self._result.curation.revision
        self._deciding = {keys: until for keys, until in self._deciding.items() if until > revision}
        waiting = [s for s in self._result.suggestions if s.keys not in self._deciding]
        self.counted.emit(len(waiting))
        listed = [s for s in waiting if self.kind.currentData() in ("", s.kind)][:_MOST_LISTED]
        if listed != self.listed:
            self._list(listed, select or {s.keys for s in self._selected()})
        self._show_selection()

    def _list(self, suggestions: list[Suggestion], select: Set[_Keys]) -> None:
        table, scrolled = self.table, self.table.verticalScrollBar().value()
        place = next(iter(table.selected_rows()), 0)
        with QSignalBlocker(table):
            table.clear()
            self.listed = suggestions
            rows = [table.add_row(self._kinds[s.kind], s.text, len(s.studies)) for s in suggestions]
            table.doItemsLayout()
            table.verticalScrollBar().setValue(scrolled)
            kept = [number for number, s in enumerate(suggestions) if s.keys in select]
            table.go_to(kept[0] if kept else place)
            for number in kept:
                rows[number].setSelected(True)

    def _show_selection(self) -> None:
        selected = self._selected()
        if self._result and len(selected) == 1:
            self.detail.show_suggestion(selected[0], self._result.curation.library.language)
        elif self.listed:
            heading = tr("{} suggestions selected").format(len(selected))
            self.detail.show_message(heading, tr("Accept or reject them together."))
        elif self.kind.currentData():
            self.detail.show_message(tr("No suggestions of this kind"), "")
        else:
            text = tr(
                "Sentences that recur in signed reports come here, with templates that are "
                "duplicates or are often rewritten. A lower threshold may find more."
            )
            self.detail.show_message(tr("No suggestions"), text)
        self.update_enabled()
