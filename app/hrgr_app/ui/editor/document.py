"""Provenance inside a QTextDocument.

Each character's origin is a property of its format, so Qt carries it through undo and redo.
"""

import re

import msgspec
from PySide6.QtGui import QTextBlockFormat, QTextCharFormat, QTextCursor, QTextDocument, QTextFormat

from hrgr_core.provenance import TYPED, Origin, SourcedText

_ORIGIN = QTextFormat.Property.UserProperty + 1
_LINE_BREAK = re.compile("\r\n|[\r\v\f\x85\u2028\u2029]")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ufeff\ufffc\ufdd0\ufdd1]")


def plain(text: str) -> str:
    """With one kind of line break, and none of the control characters that a paste can bring."""
    return _INVISIBLE.sub("", _LINE_BREAK.sub("\n", text))


def qt_length(text: str) -> int:
    """Qt counts UTF-16 units where Python counts code points."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def code_points(text: str, qt_position: int) -> int:
    units = text.encode("utf-16-le", "surrogatepass")[: 2 * qt_position]
    return len(units.decode("utf-16-le", "replace"))


def paragraph_format(line_percent: int) -> QTextBlockFormat:
    paragraph = QTextBlockFormat()
    paragraph.setLineHeight(line_percent, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
    return paragraph


def origin_format(origin: Origin) -> QTextCharFormat:
    text_format = QTextCharFormat()
    if origin != TYPED:
        text_format.setProperty(_ORIGIN, msgspec.json.encode(origin).decode())
    return text_format


def insert(cursor: QTextCursor, text: SourcedText) -> None:
    """In place of the cursor's selection, as one step to undo."""
    cursor.beginEditBlock()
    cursor.removeSelectedText()
    for piece, origin in text.pieces():
        cursor.insertText(piece, origin_format(origin))
    cursor.endEditBlock()


def read(document: QTextDocument) -> SourcedText:
    pieces: list[tuple[str, Origin]] = []
    block = document.begin()
    while block.isValid():
        units = block.text().encode("utf-16-le", "surrogatepass")
        for run in block.textFormats():
            text = units[2 * run.start : 2 * (run.start + run.length)].decode(
                "utf-16-le", "replace"
            )
            pieces.append((text.replace("\u2028", "\n"), _origin(run.format)))
        block = block.next()
        if block.isValid():
            pieces.append(("\n", TYPED))
    return SourcedText.from_pieces(pieces)


def _origin(text_format: QTextCharFormat) -> Origin:
    stored = text_format.stringProperty(_ORIGIN)
    return msgspec.json.decode(stored, type=Origin) if stored else TYPED
