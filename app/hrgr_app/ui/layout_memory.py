"""The window's size and its dividers, kept among the reader's settings."""

from collections import Counter
from functools import partial

from PySide6.QtCore import QByteArray, QObject, QTimer
from PySide6.QtWidgets import QSplitter, QWidget

from hrgr_app.jobs.settings import Settings
from hrgr_app.services.settings import Setting
from hrgr_app.ui.lazy_page import LazyPage

_GEOMETRY = Setting("layout.window", b"")
_SETTLE_MS = 400


class LayoutMemory(QObject):
    """Finds every splitter in the window, so that a page needs no code for this."""

    def __init__(self, window: QWidget, settings: Settings) -> None:
        super().__init__(window)
        self._window = window
        self._settings = settings
        self._splitters: dict[str, tuple[Setting[bytes], QSplitter]] = {}
        self._moved: set[str] = set()
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settle.timeout.connect(self._store_dividers)
        self._counts: Counter[str] = Counter()
        self._watch(window)
        for page in window.findChildren(LazyPage):
            page.built.connect(self._watch)
        settings.changed.connect(self._restore)

    def show_window(self) -> None:
        """Where it was last, which Qt keeps on a screen that is still there; or else maximised."""
        if self._window.restoreGeometry(QByteArray(self._settings.get(_GEOMETRY))):
            self._window.show()
        else:
            self._window.setGeometry(self._window.screen().availableGeometry())
            self._window.showMaximized()

    def store(self) -> None:
        self._store_dividers()
        self._settings.set(_GEOMETRY, bytes(self._window.saveGeometry().data()))

    def reset(self) -> None:
        self._moved.clear()
        for page in self._window.findChildren(LazyPage):
            page.build()
        for setting, _ in self._splitters.values():
            self._settings.set(setting, setting.default)
            self._restore(setting.name)

    def _watch(self, widget: QWidget) -> None:
        for splitter in widget.findChildren(QSplitter):
            owner = _owner(splitter)
            self._counts[owner] += 1
            name = f"layout.{owner}.{self._counts[owner]}"
            self._splitters[name] = Setting(name, bytes(splitter.saveState().data())), splitter
            splitter.splitterMoved.connect(partial(self._on_moved, name))
            self._restore(name)

    def _on_moved(self, name: str, *_position: int) -> None:
        self._moved.add(name)
        self._settle.start()

    def _store_dividers(self) -> None:
        while self._moved:
            setting, splitter = self._splitters[self._moved.pop()]
            self._settings.set(setting, bytes(splitter.saveState().data()))

    def _restore(self, name: str) -> None:
        if name in self._splitters:
            setting, splitter = self._splitters[name]
            splitter.restoreState(QByteArray(self._settings.get(setting)))


def _owner(widget: QObject) -> str:
    """The nearest class of ours above it: a name that outlives changes to other pages."""
    while type(widget).__module__.startswith("PySide6") and (parent := widget.parent()):
        widget = parent
    return type(widget).__name__
