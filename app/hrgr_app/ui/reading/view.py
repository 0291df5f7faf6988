"""The reading page, and its Report menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton, QSplitter, QVBoxLayout, QWidget

from hrgr_app.jobs.lookahead import ImagePrefetcher
from hrgr_app.jobs.model_process import ModelProcess
from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.history import report_history
from hrgr_app.services.reading import Case
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.commands import Command, key_names
from hrgr_app.ui.common.notices import NoticeList, Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.common.template_store import TemplateStore
from hrgr_app.ui.common.widgets import Splitter
from hrgr_app.ui.editor.calls import CALL_KEY
from hrgr_app.ui.editor.history import HistoryDialog
from hrgr_app.ui.editor.marks import LEAVE_OUT_KEY, NO_KEY, YES_KEY
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.editor.review import GRADE_KEY
from hrgr_app.ui.editor.sentence_menu import DELETE_KEY, EARLIER_KEY, LATER_KEY
from hrgr_app.ui.reading.addenda import AddendumController
from hrgr_app.ui.reading.banner import PatientBanner
from hrgr_app.ui.reading.calls import CallController
from hrgr_app.ui.reading.cosigning import CosigningController
from hrgr_app.ui.reading.drafting import DraftController, PrefillController
from hrgr_app.ui.reading.findings import (
    ChecklistController,
    DenialController,
    FindingsInFocus,
    QuestionController,
)
from hrgr_app.ui.reading.follow_up import FollowUpController
from hrgr_app.ui.reading.images import ImageLoader
from hrgr_app.ui.reading.impression import RECOMMEND_KEY, ImpressionController
from hrgr_app.ui.reading.preferences import TextPreferences
from hrgr_app.ui.reading.priors import OpenPriors
from hrgr_app.ui.reading.reopening import REOPEN_KEY, ReopeningController
from hrgr_app.ui.reading.returning import StudyTrail, UndoMemory
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.reading.signing import SigningController
from hrgr_app.ui.reading.typing_router import TypingRouter
from hrgr_app.ui.reading.unsaved import SaveStatus
from hrgr_app.ui.reading.warnings import OtherReaderWarnings, StudyWarnings
from hrgr_app.ui.reading.writing import NORMAL_KEY, WritingController
from hrgr_app.ui.viewer.study_viewer import StudyViewer
from hrgr_core.reports.document import ReportDocument
from hrgr_core.translation import tr


class ReadingView(QWidget):
    """Lays out the banner, the viewer and the report, and builds the controllers behind them."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        decoder: TaskQueue,
        settings: Settings,
        events: WorkspaceEvents,
        model: ModelProcess,
        notifier: Notifier,
        prefetch: ImagePrefetcher,
        reader: Reader,
        templates: TemplateStore,
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self._database = database
        self.document = ReportDocument(templates.library_in)
        self.banner = PatientBanner()
        self.notices = NoticeList()
        self._notice_area = QWidget()
        self._notice_column = QVBoxLayout(self._notice_area)
        # They are made in place, because each change of parent restyles a whole tree of widgets.
        sides = self._lay_out()
        viewer = self.viewer = StudyViewer(sides)
        panel = self.panel = ReportPanel(self.document, sides)
        report_width = min(max(self.screen().size().width() * 3 // 10, 410), 580)
        sides.setSizes([report_width, report_width])
        sides.setStretchFactor(0, 1)
        sides.setStretchFactor(1, 0)
        self._place_notices()
        viewer.moved.connect(self._place_notices)

        in_panel = notifier.for_area(panel.notices)
        session = self.session = ReadingSession(
            workspace, database, events, notifier, self.document, reader, self
        )
        UndoMemory(session, panel)  # First, so that nothing has written in the opened report.
        self.trail = StudyTrail(session)
        self.preferences = TextPreferences(settings, notifier, session, panel)
        session.opened.connect(self._on_opened)
        session.updated.connect(lambda case: self.banner.show_study(case.study))
        images = self.images = ImageLoader(
            workspace, database, decoder, settings, events, prefetch, session, viewer
        )
        for cause in (session.opened, images.shown):
            cause.connect(lambda *_: panel.form.referral.setText(images.referral))
        drafting = self.drafting = DraftController(
            workspace, database, settings, model, in_panel, session, panel
        )
        templates.changed.connect(drafting.on_templates_changed)
        priors = self.priors = OpenPriors(self)
        PrefillController(session, images, drafting, priors)
        self.follow_up = FollowUpController(in_panel, session, panel, drafting, priors)
        self.questions = QuestionController(in_panel, session, panel, drafting)
        self.writing = WritingController(
            settings, in_panel, session, panel, drafting, self.questions, templates
        )
        self.checklist = ChecklistController(
            workspace, database, model, in_panel, session, panel, drafting, templates
        )
        calls = self.calls = CallController(
            workspace, database, events, in_panel, session, panel, images, reader
        )
        self.signing = SigningController(
            workspace,
            database,
            settings,
            events,
            in_panel,
            session,
            panel,
            images,
            drafting,
            priors,
            calls,
            reader,
        )
        self.reopening = ReopeningController(workspace, settings, events, notifier, session, reader)
        self.signing.signed.connect(self.reopening.note_signed)
        self.signing.annotated_sides = viewer.panel.grid.annotated_sides
        self.impression = ImpressionController(settings, in_panel, session, panel, self.writing)
        self.addenda = AddendumController(
            workspace, database, in_panel, session, panel, self.signing, calls, reader
        )
        CosigningController(session, panel, self.addenda, reader)
        self.save_status = SaveStatus(in_panel, session, panel)
        self.warnings = StudyWarnings(notifier.for_area(self.notices), session, images)
        OtherReaderWarnings(in_panel, session, panel, self.show_history)
        DenialController(in_panel, session, panel)
        FindingsInFocus(session, panel, drafting, self.questions)
        TypingRouter(panel, viewer.panel)

        menu = _ReportMenu(self)
        self._commands, self.other_keys = menu.commands(), menu.other_keys()
        panel.more_button.clicked.connect(self._show_more)
        self._bind(panel.form.normal_button, "normal", tr("My normal"))
        self._bind(panel.form.impression_button, "impression", tr("Suggest"))
        self._bind(panel.form.recommend_button, "recommend", tr("Recommend"))

    def commands(self) -> list[Command]:
        """Return the commands of the Report menu."""
        return self._commands

    def host_notices(self, notices: NoticeList) -> None:
        """Show the window's notices with the study's, where they cannot move the report."""
        self._notice_column.insertWidget(0, notices)

    def show_history(self) -> None:
        """Open the history of the open report. It leaves out the drafts while they are hidden."""
        if case := self.session.case:
            patient, with_drafts = self.banner.name.text(), not self.drafting.is_hidden
            read = partial(report_history, self._workspace, case.study.id, with_drafts=with_drafts)
            self._database.submit(
                read, lambda events: HistoryDialog(patient, events, self.window()).open()
            )

    def _lay_out(self) -> QSplitter:
        """Lay the page out, and return the splitter for the images and the report."""
        self.notices.setContentsMargins(6, 6, 6, 6)
        self._notice_column.setContentsMargins(0, 0, 0, 0)
        self._notice_column.setSpacing(0)
        self._notice_column.addWidget(self.notices)
        sides = Splitter("ReadingView")
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.banner)
        column.addWidget(sides, 1)
        return sides

    def _place_notices(self) -> None:
        if self.viewer.panel.isWindow():
            self.panel.host_notices(self._notice_area)
        else:
            self.viewer.put_above_images(self._notice_area)

    def _bind(self, button: QPushButton, command_id: str, title: str) -> None:
        command = next(each for each in self._commands if each.id == command_id)
        button.setText(f"{title} ({_key_of(command)})")
        button.clicked.connect(lambda: _run(command))

    def _show_more(self) -> None:
        """Show the Report menu again under the More button, where the mouse already is."""
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.session.opened.connect(menu.close)
        for command in self._commands:
            if command.starts_group:
                menu.addSeparator()
            if command.enabled_when():
                action = menu.addAction(f"{command.title}\t{_key_of(command)}")
                action.triggered.connect(lambda _=False, chosen=command: _run(chosen))
        button = self.panel.more_button
        menu.popup(button.mapToGlobal(button.rect().bottomLeft()))

    def _on_opened(self, case: Case) -> None:
        self.banner.show_study(case.study)
        self.panel.show_signature(case.signature, case.residents.get(1, ""))


class _ReportMenu:
    """Defines the Report menu's commands, with their keys and when each is enabled."""

    def __init__(self, view: ReadingView) -> None:
        self._view = view

    def commands(self) -> list[Command]:
        return [
            *self._answers(),
            *self._view.follow_up.commands(),
            *self._writing(),
            *self._on_sentence(),
            *self._on_draft(),
            *self._finishing(),
        ]

    def other_keys(self) -> tuple[tuple[str, str], ...]:
        """Return the keys that no menu has, for the help sheet."""
        return (
            (key_names("Tab"), tr("Take a completion, or go to the next field or section")),
            ("1–9, 0", tr("In a field: choose, or leave it out")),
            (key_names("Return"), tr("In a field: confirm the model's choice")),
            ("A–Z", tr("In the checklist: find a finding")),
            (key_names("Space"), tr("In the checklist: tick or clear it")),
            (key_names("Return"), tr("Before signing: go to the problem")),
            (key_names("Shift+Return"), tr("Before signing: acknowledge the problem")),
            (key_names("Esc"), tr("Back to the text")),
        )

    def _answers(self) -> list[Command]:
        view = self._view

        def answer(name: str, title: str, is_present: bool | None, *keys: str) -> Command:
            return Command(
                name,
                title,
                partial(view.questions.answer, is_present),
                keys,
                lambda: view.session.is_editable and view.questions.current is not None,
            )

        return [
            answer("answer_yes", tr("Open question: &yes"), True, YES_KEY, "Alt+Y"),
            answer("answer_no", tr("Open question: n&o"), False, NO_KEY, "Alt+N"),
            answer("leave_out", tr("Open question: leave it o&ut"), None, LEAVE_OUT_KEY),
        ]

    def _writing(self) -> list[Command]:
        view, editing = self._view, self._editing
        return [
            Command(
                "checklist",
                tr("Findings check&list"),
                view.panel.toggle_checklist_focus,
                ("Ctrl+L",),
                lambda: view.session.is_editable,
                starts_group=True,
            ),
            editing(
                "list_templates",
                tr("List &templates here"),
                view.writing.list_templates,
                "Ctrl+Space",
                "Alt+/",  # Chinese input methods take Ctrl+Space and Ctrl+. for themselves.
            ),
            editing(
                "impression",
                tr("Suggest an &impression"),
                view.writing.suggest_impression,
                "Ctrl+I",
            ),
            editing(
                "recommend",
                tr("Add a recommendation…"),
                view.impression.offer_recommendations,
                RECOMMEND_KEY,
            ),
            Command(
                "edit_recommendations",
                tr("Edit the recommendations…"),
                view.impression.edit_recommendations,
            ),
            editing("normal", tr("Use my &normal report"), view.writing.use_normal, NORMAL_KEY),
            Command("edit_normal", tr("&Edit my normal report…"), view.writing.edit_normal),
            Command(
                "told",
                tr("Record &who was told"),
                view.panel.form.communication.ask,
                (CALL_KEY,),
                lambda: view.calls.is_possible,
            ),
            Command(
                "grade",
                tr("&Grade the resident's report"),
                view.panel.review.next_grade,
                (GRADE_KEY,),
                lambda: view.panel.review.is_grading and not view.session.is_busy,
            ),
        ]

    def _on_sentence(self) -> list[Command]:
        sentence, findings = self._view.writing.sentence_menu, self._view.panel.form.findings

        def at_cursor(name: str, title: str, run: Callable[[], object], key: str) -> Command:
            return Command(
                name,
                title,
                run,
                (key,),
                lambda: self._view.session.is_editable and findings.hasFocus(),
            )

        return [
            Command(
                "sentence_menu",
                tr("This sentence, and its alternati&ves"),
                sentence.open,
                ("Ctrl+.", "Alt+."),
                self._has_case,
                starts_group=True,
            ),
            at_cursor("delete_sentence", tr("Delete the sentence"), sentence.delete, DELETE_KEY),
            at_cursor(
                "sentence_earlier",
                tr("Move the sentence earlier"),
                partial(sentence.move, -1),
                EARLIER_KEY,
            ),
            at_cursor(
                "sentence_later",
                tr("Move the sentence later"),
                partial(sentence.move, 1),
                LATER_KEY,
            ),
        ]

    def _on_draft(self) -> list[Command]:
        view = self._view
        return [
            Command(
                "insert_draft",
                tr("Show the &draft, or add it below my text"),
                view.drafting.insert,
                ("Ctrl+D",),
                view.drafting.can_insert,
                starts_group=True,
            ),
            Command(
                "changes",
                tr("Show &changes against the draft"),
                view.panel.toggle_changes,
                ("Ctrl+Shift+C",),
                checked_when=lambda: view.panel.shows_changes,
            ),
            Command(
                "history",
                tr("&History of the report"),
                view.show_history,
                ("Ctrl+Shift+H",),
                self._has_case,
            ),
        ]

    def _finishing(self) -> list[Command]:
        view = self._view
        return [
            Command(
                "park",
                tr("&Park and open the next"),
                self._park,
                ("Ctrl+Shift+P",),
                lambda: view.session.is_editable,
                starts_group=True,
            ),
            self._editing(
                "preliminary",
                tr("&Mark preliminary and open the next"),
                partial(view.signing.request, is_final=False),
                "Ctrl+Shift+Enter",
                "Ctrl+Shift+Return",
            ),
            Command(
                "sign",
                tr("&Sign and open the next"),
                lambda: view.addenda.sign() if view.addenda.is_writing else view.signing.request(),
                ("Ctrl+Enter", "Ctrl+Return"),
                self._can_sign,
            ),
            Command(
                "reopen",
                tr("&Reopen the report just signed"),
                view.reopening.reopen,
                (REOPEN_KEY,),
                lambda: view.reopening.target is not None,
            ),
            Command(
                "addendum",
                tr("Add an &addendum"),
                view.addenda.begin,
                ("Ctrl+Shift+A",),
                lambda: view.addenda.is_possible,
            ),
        ]

    def _editing(self, name: str, title: str, run: Callable[[], object], *keys: str) -> Command:
        return Command(name, title, run, keys, lambda: self._view.session.is_editable)

    def _park(self) -> None:
        if not self._view.document.inputs.puts_off(self._view.signing.park):
            self._view.signing.park()

    def _can_sign(self) -> bool:
        """Return whether the key is enabled. It stays so between studies, to say why not."""
        session = self._view.session
        is_unsigned = session.case is not None and not session.case.is_closed
        is_between = session.is_busy and is_unsigned
        return self._view.addenda.is_writing or session.is_editable or is_between

    def _has_case(self) -> bool:
        return self._view.session.case is not None


def _key_of(command: Command) -> str:
    return key_names(*command.keys[:1])


def _run(command: Command) -> None:
    if command.enabled_when():
        command.run()
