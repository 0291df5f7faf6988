"""The commands that start from a prior's report, mark what has changed, and name a device."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from hrgr_app.ui.common.commands import Command, key_names
from hrgr_app.ui.common.notices import Level, Notice, Notifier
from hrgr_app.ui.editor.follow_up import PROGRESS_KEYS, REST_KEY, DevicePicker
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.drafting import DraftController
from hrgr_app.ui.reading.priors import OpenPriors
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_core.reports.changes import Aspect, Change
from hrgr_core.reports.devices import is_misplaced
from hrgr_core.reports.editing import parse_wording
from hrgr_core.reports.follow_up import (
    CarriedSentence,
    carried_sentences,
    carry_forward,
    confirm_the_rest,
    has_unnamed_device,
    mark_progress,
    write_device,
)
from hrgr_core.reports.prior_findings import device_in, subjects_of
from hrgr_core.reports.provenance import IntervalChange
from hrgr_core.reports.report import Section
from hrgr_core.translation import tr

_DEVICE_KEY = "Ctrl+T"


class FollowUpController(QObject):
    """Carries the report of the prior that is on screen, and keeps the list of carried sentences.

    The keys are no letters or digits, so nothing that is dictated can confirm a sentence.
    """

    def __init__(
        self,
        notifier: Notifier,
        session: ReadingSession,
        panel: ReportPanel,
        drafting: DraftController,
        priors: OpenPriors,
    ) -> None:
        super().__init__(panel)
        self._notifier = notifier
        self._session = session
        self._panel = panel
        self._drafting = drafting
        self._priors = priors
        self._document = session.document
        self._list = panel.follow_up
        self._items: list[CarriedSentence] = []
        self._current = -1
        """The index of the item that the keys would mark."""
        self._is_wanted = False
        """Whether a request to start from the prior is waiting for its images or the draft."""
        self._stays_open = False
        """Whether the list is shown although everything in it is marked."""
        self._list.marked.connect(self.mark)
        self._list.rest_confirmed.connect(self.confirm_rest)
        self._list.rows.clicked.connect(lambda index: self._show(index.row()))
        session.changed.connect(self._on_changed)
        panel.form.findings.cursorPositionChanged.connect(self._follow_cursor)
        # Not at once, because the draft is placed, or the prior chosen, by the same signal.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._carry_when_ready)
        for signal in (priors.changed, drafting.changed):
            signal.connect(self._soon.start)

    def commands(self) -> list[Command]:
        def is_editable() -> bool:
            return self._session.is_editable

        def can_mark() -> bool:
            return is_editable() and self._current >= 0

        titles = {
            IntervalChange.UNCHANGED: tr("Carried finding: unchanged"),
            IntervalChange.BETTER: tr("Carried finding: better"),
            IntervalChange.WORSE: tr("Carried finding: worse"),
            IntervalChange.GONE: tr("Carried finding: gone"),
        }
        start, rest = tr("Start from the prior's report"), tr("The rest are unchanged")
        return [
            Command("follow_up", start, self.start, ("F3",), is_editable, starts_group=True),
            *(
                Command(each, title, partial(self.mark, each), (PROGRESS_KEYS[each],), can_mark)
                for each, title in titles.items()
            ),
            Command("rest_unchanged", rest, self.confirm_rest, (REST_KEY,), can_mark),
            Command("device", tr("Line or tube…"), self.pick_device, (_DEVICE_KEY,), is_editable),
        ]

    def start(self) -> None:
        """Start from the prior's report. If that has been done, show or hide its list."""
        if self._items:
            self._stays_open = not self._stays_open
            self._show(max(self._next_to_mark(), 0) if self._stays_open else self._next_to_mark())
            return
        self._is_wanted = True
        self._panel.focus_text()
        if self._priors.beside is None:
            self._priors.wanted.emit()
        self._carry_when_ready()
        if self._is_wanted:
            self._notifier.show_status(tr("Waiting for the prior's images and the draft…"))

    def mark(self, progress: IntervalChange) -> None:
        """Mark the current sentence. For a device that has moved, ask where it is now."""
        if not (self._session.is_editable and (index := self._current) >= 0):
            return
        item = self._items[index]
        if item.is_device and progress in (IntervalChange.BETTER, IntervalChange.WORSE):
            self.pick_device(item)
        else:
            self._finish(mark_progress(self._document, index, progress))

    def confirm_rest(self) -> None:
        self._finish(confirm_the_rest(self._document))

    def pick_device(self, moved: CarriedSentence | None = None) -> None:
        """Open the picker, for a new device or for a carried one that has moved."""
        device = device_in(moved.parsed) if moved else None
        sides = subjects_of(moved.parsed)[0].sides if moved else frozenset()
        side = min(sides) if len(sides) == 1 else ""
        document, case = self._document, self._session.case
        picker = DevicePicker(document.language, self._panel.window(), device, side)

        def write() -> None:
            now, choice = self._session.case, picker.choice()
            if not (choice and case and now and case.study.id == now.study.id):
                return
            # A sentence on two tubes stays, to be marked, since only one of them was described.
            replacing = moved.carried if moved and len(sides) < 2 else None
            change = write_device(document, *choice, replacing)
            self._finish(change)
            text = choice[0].sentence(choice[1], choice[2], document.language)
            if change and is_misplaced(parse_wording(text, document.language)):
                self._notifier.show_status(tr("This position is a critical result."))
                self._panel.form.communication.ask()

        picker.accepted.connect(write)
        picker.open()

    def _carry_when_ready(self) -> None:
        priors, case = self._priors, self._session.case
        is_ready = priors.is_settled and not self._drafting.is_waiting
        if not (self._is_wanted and is_ready and case and case.study.id == priors.study_id):
            return
        self._is_wanted, prior = False, priors.beside
        if prior is None:
            remarks = [tr("This patient has no earlier chest film to compare with.")]
        elif prior not in priors.shown:
            remarks = [tr("The prior on screen shows no chest film, so nothing was carried.")]
        elif refusal := prior.why_not_followed():
            remarks = [refusal]
        else:
            remarks = list(carry_forward(self._document, prior.to_follow()).remarks)
            amended = tr("The prior has an addendum: “{}”")
            remarks += [amended.format(each.text) for each in prior.addenda]
            self._show(self._next_to_mark())
        self._notifier.clear("follow-up")
        if remarks:
            self._notifier.alert("follow-up", Level.WARNING, "\n".join(remarks))

    def _finish(self, change: Change) -> None:
        if change.selection:
            self._panel.go_to(change.selection)
        for remark in change.remarks:
            self._notifier.show_status(remark)
        following = self._next_to_mark()
        self._show(self._current if following < 0 and self._stays_open else following)

    def _on_changed(self, change: Change) -> None:
        if Aspect.REPORT in change.aspects:
            self._is_wanted = self._stays_open = False
            self._current = -1
            self._notifier.clear("follow-up")
        elif change.edits:
            self._is_wanted = False  # Text must not arrive under someone who has begun to write.
        if not (change.touches(Section.FINDINGS) or Aspect.STATE in change.aspects):
            return
        before, self._items = self._items, carried_sentences(self._document)
        is_same = [each.carried for each in before] == [each.carried for each in self._items]
        if before or self._items:
            self._show(self._current if is_same and self._current >= 0 else self._next_to_mark())
        is_vague = self._document.can_edit() and has_unnamed_device(self._document)
        button = tr("Name it ({})").format(key_names(_DEVICE_KEY))
        notice = Notice(Level.INFO, tr("Which line or tube?"), button, self.pick_device)
        self._notifier.put("device", *[notice] if is_vague else ())

    def _follow_cursor(self) -> None:
        position = self._panel.form.findings.selection()[0]
        for index, each in enumerate(self._items):
            if each.sentence.start < position < each.sentence.end and index != self._current:
                self._show(index)

    def _next_to_mark(self) -> int:
        return next((i for i, each in enumerate(self._items) if not each.carried.progress), -1)

    def _show(self, current: int) -> None:
        self._current = current if current < len(self._items) else -1
        self._list.show_items(self._items, self._current)
        is_needed = self._next_to_mark() >= 0 or (self._stays_open and bool(self._items))
        is_free = self._document.can_edit() and not self._panel.checklist.hasFocus()
        self._panel.show_follow_up(is_needed and is_free)
