"""The Study menu's commands for a wrongly imported study, and for its audit trail."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from hrgr_app.ui.actions import Command
from hrgr_app.ui.correcting.corrector import Corrector
from hrgr_core.translation import tr
from hrgr_db.records import Status, Study

_Verb = Callable[[Corrector, Study], object]


class CorrectionCommands(QObject):
    def __init__(self, corrector: Corrector, chosen: Callable[[], Study | None]) -> None:
        super().__init__(corrector)
        self._chosen = chosen
        self._corrector = corrector
        self._verbs: dict[str, tuple[str, _Verb]] = {
            "audit_trail": (tr("Audit &trail…"), lambda c, study: c.show_trail(study)),
            "move_study": (tr("&Move to another patient…"), lambda c, study: c.move(study)),
            "remove_study": (tr("&Remove the study…"), lambda c, study: c.remove(study)),
        }

    def commands(self) -> list[Command]:
        of_study = [
            Command(
                name,
                title,
                partial(self._run_on_chosen, verb),
                enabled_when=partial(self._is_possible, name),
                starts_group=name == "audit_trail",
            )
            for name, (title, verb) in self._verbs.items()
        ]
        title = tr("Remove&d studies…")
        return [
            *of_study,
            Command("removed_studies", title, lambda: self._corrector.show_removed()),
        ]

    def _is_possible(self, name: str) -> bool:
        study = self._chosen()
        return study is not None and (name == "audit_trail" or study.status is not Status.REMOVED)

    def _run_on_chosen(self, verb: _Verb) -> None:
        if study := self._chosen():
            self._run(verb, study)

    def _run(self, verb: _Verb, study: Study) -> None:
        verb(self._corrector, study)

    def extend_menu(self, menu: QMenu, study: Study) -> None:
        menu.addSeparator()
        for title, verb in self._verbs.values():
            menu.addAction(title, partial(self._run, verb, study))
