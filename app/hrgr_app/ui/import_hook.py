"""Taking PySide's hook out of Python's imports."""

import builtins

import PySide6.QtCore  # noqa: F401  Loading it installs the hook.


def remove_import_hook() -> None:
    """It reads the source of every module that is loaded, which is a tenth of the window's start.

    It serves only `from __feature__ import ...`, which nothing here uses.
    """
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
