"""The Report menu."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from hrgr_app.ui.actions import Command
from hrgr_app.ui.editor.legend import LEAVE_OUT_KEY, NO_KEY, YES_KEY
from hrgr_app.ui.editor.sentence_menu import DELETE_KEY, EARLIER_KEY, LATER_KEY
from hrgr_app.ui.help_sheet import native
from hrgr_core.translation import tr

if TYPE_CHECKING:
    from hrgr_app.ui.reading.view import ReadingView


class ReportCommands(QObject):
    def __init__(self, view: "ReadingView") -> None:
        super().__init__(view)
        self._view = view

    def all(self) -> list[Command]:
        return [
            *self._answers(),
            *self._writing(),
            *self._on_sentence(),
            *self._on_draft(),
            *self._finishing(),
        ]

    def other_keys(self) -> tuple[tuple[str, str], ...]:
        """Those that no menu has, for the help sheet."""
        return (
            (native("Tab"), tr("Take a completion, or go to the next field or section")),
            ("1–9, 0", tr("In a field: choose, or leave it out")),
            (native("Return"), tr("In a field: confirm the model's choice")),
            ("A–Z", tr("In the checklist: find a finding")),
            (native("Space"), tr("In the checklist: tick or clear it")),
            (native("Return"), tr("Before signing: go to the problem")),
            (native("Shift+Return"), tr("Before signing: acknowledge the problem")),
            (native("Esc"), tr("Back to the text")),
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
                view.aids.list_templates,
                "Ctrl+Space",
                "Alt+/",  # Chinese input methods take Ctrl+Space and Ctrl+. for themselves.
            ),
            editing(
                "impression",
                tr("Suggest an &impression"),
                view.wording.suggest_impression,
                "Ctrl+I",
            ),
            editing("normal", tr("Use my &normal report"), view.wording.use_normal, "Ctrl+Shift+N"),
            Command("edit_normal", tr("&Edit my normal report…"), view.wording.edit_normal),
            editing("told", tr("Record &who was told"), view.panel.form.told.ask, "Ctrl+Shift+W"),
        ]

    def _on_sentence(self) -> list[Command]:
        sentence, findings = self._view.aids.sentence, self._view.panel.form.findings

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
                view.signing.park,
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
                lambda: view.addenda.is_writing or (self._is_ours() and not self._is_closed()),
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

    def _is_closed(self) -> bool:
        case = self._view.session.case
        return case is not None and case.is_closed

    def _is_ours(self) -> bool:
        session = self._view.session
        return self._has_case() and not (session.holding.elsewhere or session.autosave.is_displaced)

    def _has_case(self) -> bool:
        return self._view.session.case is not None
