"""The window's templates, ready to be completed from and ranked for the open study."""

from collections.abc import Mapping

from PySide6.QtCore import QObject

from hrgr_app.ui.templates.store import TemplateStore
from hrgr_core.editing.completion import Completer


class Suggestions(QObject):
    def __init__(self, store: TemplateStore, parent: QObject) -> None:
        super().__init__(parent)
        self.store = store
        self.chances: Mapping[str, float] = {}
        """The policy's, for the open study. Empty while its draft is hidden."""
        self._completer: Completer | None = None
        store.changed.connect(self._forget)

    @property
    def completer(self) -> Completer:
        self._completer = self._completer or Completer(self.store.library)
        return self._completer

    def _forget(self) -> None:
        self._completer = None
