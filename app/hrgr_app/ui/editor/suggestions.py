"""The window's templates, ready to be completed from and ranked for the open study."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QObject

from hrgr_app.ui.templates.store import TemplateStore
from hrgr_core.editing.completion import Completer
from hrgr_core.nlp.language import Language
from hrgr_core.templates.library import TemplateLibrary


class Suggestions(QObject):
    def __init__(
        self, store: TemplateStore, parent: QObject, language: Callable[[], Language] | None = None
    ) -> None:
        """`language` gives the open report's; without it, all are in the workspace's."""
        super().__init__(parent)
        self._language = language or (lambda: store.library.language)
        self.store = store
        self.chances: Mapping[str, float] = {}
        """The policy's, for the open study. Empty while its draft is hidden."""
        self._completers: dict[Language, Completer] = {}
        store.changed.connect(self._forget)

    @property
    def library(self) -> TemplateLibrary:
        return self.store.library_in(self._language())

    @property
    def completer(self) -> Completer:
        library = self.library
        if library.language not in self._completers:
            self._completers[library.language] = Completer(library)
        return self._completers[library.language]

    def _forget(self) -> None:
        self._completers = {}
