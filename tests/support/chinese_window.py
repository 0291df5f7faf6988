"""Putting the tests' application into Chinese, and finding the English that is left in it."""

import re
from contextlib import contextmanager

import pytest
from PySide6.QtCore import QLocale, Qt
from PySide6.QtGui import QAction, QTextDocumentFragment
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QComboBox,
    QHeaderView,
    QTabBar,
    QWidget,
)

from hrgr_app.ui.common.commands import without_mnemonic
from hrgr_app.ui.common.language import apply_language
from hrgr_core.translation import LANGUAGE_VARIABLE

_PROPERTIES = (
    *("text", "title", "windowTitle", "toolTip", "statusTip", "placeholderText", "plainText"),
    *("accessibleName", "accessibleDescription", "prefix", "suffix", "specialValueText"),
)
_Role = Qt.ItemDataRole
_ROLES = (_Role.DisplayRole, _Role.ToolTipRole, _Role.AccessibleTextRole)
_WORD = re.compile(r"(?<![\w.*/\\-])[A-Za-z]*[a-z][A-Za-z]*(?![A-Za-z\d/\\])", re.ASCII)
_COMMAND = re.compile(r"`hrgr [a-z -]+`")
KEPT_IN_LATIN = {
    *("Ctrl", "Shift", "Alt", "Esc", "Tab", "Del", "Backspace", "PgUp", "PgDown"),
    *("mm", "cm", "Title", "English", "Windows", "Agent", "Li", "Liang", "Hu", "Xing", "NeurIPS"),
    *("Whisper", "Hugging", "Face", "DICOMweb", "http", "https"),
}
"""Keys as keyboards name them, units and proper names. Abbreviations in capitals pass anyway."""


@contextmanager
def speaking_chinese():
    application, font, locale = QApplication.instance(), QApplication.font(), QLocale()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(LANGUAGE_VARIABLE, "en")  # So that it is put back.
        apply_language(application, "zh_CN")
        try:
            yield
        finally:
            apply_language(application, "en")
            QApplication.setFont(font)
            QLocale.setDefault(locale)


def english_in(root):
    """Return each text with an English word, in the widget or in anything that it holds."""
    plain = (
        QTextDocumentFragment.fromHtml(text).toPlainText() if text.startswith("<") else text
        for text in texts_in(root)
    )
    return {text for text in plain if _words(text) - KEPT_IN_LATIN}


def _words(text):
    """A command is typed as it stands, in any language."""
    return set(_WORD.findall(_COMMAND.sub("", without_mnemonic(text))))


def texts_in(root):
    found = []
    for each in (root, *root.findChildren(QWidget), *root.findChildren(QAction)):
        found += [each.property(name) for name in _PROPERTIES]
        if isinstance(each, QTabBar):
            found += map(each.tabText, range(each.count()))
        elif isinstance(each, QComboBox):
            found += map(each.itemText, range(each.count()))
        elif isinstance(each, QHeaderView):
            found += _headings(each)
        elif isinstance(each, QAbstractItemView):
            found += _cells(each)
    return {text for text in found if isinstance(text, str)}


def _headings(header):
    if header.orientation() == Qt.Orientation.Horizontal:
        for column in range(header.count()):
            yield from (header.model().headerData(column, header.orientation(), r) for r in _ROLES)


def _cells(view):
    model = view.model()
    for row in range(model.rowCount() if model else 0):
        cell = model.index(row, 0)
        while cell.isValid():
            yield from map(cell.data, _ROLES)
            cell = cell.siblingAtColumn(cell.column() + 1)
