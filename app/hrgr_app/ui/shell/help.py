"""The Help menu. Its list of shortcuts is made from the same commands that make the keys work."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from html import escape
from importlib.metadata import version

from PySide6.QtWidgets import (
    QLineEdit,
    QTextBrowser,
    QWidget,
)

from hrgr_app.ui.common.boxes import hbox, vbox
from hrgr_app.ui.common.commands import Command, Menu, key_names, without_mnemonic
from hrgr_app.ui.common.dialogs import Dialog, message_box
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import text_label
from hrgr_app.ui.viewer.actions import ACTIONS, IMAGE_KEYS
from hrgr_core.translation import tr

_COLUMNS = 3


@dataclass(frozen=True)
class KeyGroup:
    """A heading, and the shortcuts under it."""

    title: str
    rows: tuple[tuple[str, str], ...]
    """Each shortcut as this platform writes it, and what it does."""


def help_commands(window: QWidget, groups: Callable[[], Sequence[KeyGroup]]) -> list[Command]:
    """Return the Help menu's commands."""

    def show_shortcuts() -> None:
        ShortcutsDialog(groups(), window).open()

    return [
        Command("keys", tr("&Keyboard shortcuts"), show_shortcuts, ("F1",)),
        Command("about", tr("&About"), lambda: _show_about(window)),
    ]


def key_groups(menus: Collection[Menu], report_keys: tuple[tuple[str, str], ...]) -> list[KeyGroup]:
    """Return every shortcut by heading, beginning with the menus of the page that is showing."""
    in_list = (
        (key_names("Up", "Down"), tr("Move through the studies")),
        (key_names("Return"), tr("Open the study; from the search box, go to the results")),
        (key_names("Esc"), tr("Clear the search")),
    )
    on_images = tuple((each.keys, each.title) for each in ACTIONS if each.shortcut)
    of_page = [menu for menu in menus if menu.page and menu.is_live]
    return [
        *_menu_keys(of_page),
        KeyGroup(tr("In the report"), report_keys),
        KeyGroup(tr("In the worklist"), in_list),
        KeyGroup(tr("On the images, after {}").format(key_names(IMAGE_KEYS)), on_images),
        *_menu_keys(menu for menu in menus if menu not in of_page),
    ]


class ShortcutsDialog(Dialog):
    """A searchable list of every keyboard shortcut."""

    def __init__(self, groups: Sequence[KeyGroup], parent: QWidget) -> None:
        super().__init__(tr("Keyboard shortcuts"), parent)
        self.resize(min(parent.width() - 60, 1280), min(parent.height() - 60, 960))
        self._groups = groups
        self.search = QLineEdit(placeholderText=tr("Find a key or a command"))
        self.search.setAccessibleName(self.search.placeholderText())
        self.search.textChanged.connect(self._show)
        self.sheet = QTextBrowser()
        self.sheet.setAccessibleName(tr("Keyboard shortcuts"))
        heading = hbox(
            text_label(tr("Keyboard shortcuts"), "heading"),
            (self.search, 1),
            text_label(tr("Esc closes this list"), "muted"),
            spacing=18,
        )
        vbox(heading, self.sheet, parent=self, margins=(16, 14, 16, 16))
        self._show("")

    def _show(self, search: str) -> None:
        words = search.casefold().split()
        found = [
            (group.title, rows)
            for group in self._groups
            if (rows := [row for row in group.rows if _has_all(words, group.title, *row)])
        ]
        total, placed = sum(len(rows) + 2 for _, rows in found), 0
        columns = [""] * _COLUMNS
        for title, rows in found:
            middle = placed + (len(rows) + 2) // 2 if placed else 0
            columns[middle * _COLUMNS // total] += _section(title, rows)
            placed += len(rows) + 2
        cells = "".join(
            f"<td width='{100 // _COLUMNS}%'><table cellpadding='2'>{rows}</table></td>"
            for rows in columns
        )
        self.sheet.setHtml(f"<table width='100%' cellpadding='6'><tr>{cells}</tr></table>")


def _menu_keys(menus: Iterable[Menu]) -> list[KeyGroup]:
    """Return a group for each menu, with those of its commands that have a shortcut."""

    def plain(title: str) -> str:
        return without_mnemonic(title).rstrip("…")

    return [
        KeyGroup(
            plain(menu.title),
            tuple(
                (key_names(*each.keys), plain(each.title)) for each in menu.commands if each.keys
            ),
        )
        for menu in menus
    ]


def _has_all(words: Sequence[str], *texts: str) -> bool:
    return all(word in " ".join(texts).casefold() for word in words)


def _section(title: str, rows: Sequence[tuple[str, str]]) -> str:
    key_style = f"color: {colour('info').name()}; white-space: nowrap; padding-right: 12px"
    title_style = f"color: {colour('bright').name()}; padding-top: 10px"
    lines = (
        f"<tr><td style='{key_style}'>{escape(keys)}</td><td>{escape(what)}</td></tr>"
        for keys, what in rows
    )
    return f"<tr><td colspan='2' style='{title_style}'><b>{escape(title)}</b></td></tr>" + "".join(
        lines
    )


def _show_about(window: QWidget) -> None:
    text = tr(
        "HRGR {}\n\nChest X-ray reporting with drafts from HRGR-Agent (Li, Liang, Hu and Xing, "
        "NeurIPS 2018).\n\nDrafts can be wrong, and need a radiologist's review. "
        "This is not a certified medical device."
    ).format(version("hrgr"))
    message_box(window, tr("About"), text).open()
