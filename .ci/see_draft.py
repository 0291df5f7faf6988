"""Runs `hrgr --sample`, and closes its window once that shows the draft given as the argument."""

import re
import signal
import sys

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QTextEdit

from hrgr_app.cli.main import main

WORD = re.compile("[a-z]+")
DRAFT = WORD.findall(sys.argv[1].lower())
run_events = QApplication.exec
looking = QTimer(interval=200)
is_seen = False


def has_draft(editor: QTextEdit) -> bool:
    """Its words in their order; between them, the editor shows each field's other choices."""
    shown = iter(WORD.findall(editor.toPlainText().lower()))
    return editor.isVisible() and all(word in shown for word in DRAFT)


def look() -> None:
    global is_seen
    editors = (each for each in QApplication.allWidgets() if isinstance(each, QTextEdit))
    if any(map(has_draft, editors)):
        is_seen = True
        looking.stop()
        signal.raise_signal(signal.SIGTERM)  # As a logout does.


def run_events_and_look(*_: object) -> int:
    looking.timeout.connect(look)
    looking.start()
    return run_events()


QApplication.exec = run_events_and_look
try:
    main(["--sample"])
except SystemExit as ending:
    sys.exit(ending.code or (0 if is_seen else "The window closed without showing the draft."))
