"""The texts that the source marks for translation.

Qt's lupdate cannot do this: it knows no `mark`, files a plain `tr` under the class around it, and
passes over an f-string in silence.
"""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from hrgr_core.translation import CONTEXT

PROJECT = Path(__file__).resolve().parents[2]
_PACKAGES = ("app/hrgr_app", "db/hrgr_db", "hrgr_core")


class Message(NamedTuple):
    context: str
    source: str


@dataclass
class Marked:
    messages: set[Message] = field(default_factory=set)
    faults: list[str] = field(default_factory=list)
    """Marks that cannot work, each with its place."""


def source_files() -> Iterator[Path]:
    for package in _PACKAGES:
        yield from sorted((PROJECT / package).rglob("*.py"))


def marked_in_project() -> Marked:
    marked = Marked()
    for file in source_files():
        name = file.relative_to(PROJECT).as_posix()
        found = marked_in(file.read_text(encoding="utf-8"), name)
        marked.messages |= found.messages
        marked.faults += found.faults
    return marked


def marked_in(code: str, file_name: str) -> Marked:
    finder = _Finder(file_name)
    finder.visit(ast.parse(code))
    return finder.marked


class _Finder(ast.NodeVisitor):
    def __init__(self, file_name: str) -> None:
        self.marked = Marked()
        self._file_name = file_name
        self._class = ""
        self._runs_on_import = True

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        # PySide looks `self.tr` up under each class of the object in turn, so subclasses find it.
        outer, self._class = self._class, node.name
        self.generic_visit(node)
        self._class = outer

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        self._visit_function(node.args, node.body)

    def visit_Lambda(self, node: ast.Lambda) -> None:
        self._visit_function(node.args, [node.body])

    def visit_Call(self, node: ast.Call) -> None:
        name = ast.unparse(node.func) if isinstance(node.func, ast.Name | ast.Attribute) else ""
        if name == "self.tr":
            self._enter(self._class, node.args[0])
        elif name == "mark":
            self._enter(CONTEXT, node.args[0])
        elif name == "tr":
            if self._runs_on_import:
                self._fault(node, "`tr` runs before the language is known; use `mark`")
            self._enter(CONTEXT, node.args[0], may_be_marked=True)
        elif name in ("QT_TRANSLATE_NOOP", "QCoreApplication.translate"):
            self._enter(ast.literal_eval(node.args[0]), node.args[1], may_be_marked=True)
        elif name.endswith(".tr"):
            self._fault(node, "only `self.tr` has a context that is known")
        self.generic_visit(node)

    def _visit_function(self, arguments: ast.arguments, body: Iterable[ast.AST]) -> None:
        self.visit(arguments)
        outer, self._runs_on_import = self._runs_on_import, False
        for statement in body:
            self.visit(statement)
        self._runs_on_import = outer

    def _enter(self, context: str, text: ast.expr, *, may_be_marked: bool = False) -> None:
        if isinstance(text, ast.Constant) and isinstance(text.value, str):
            self.marked.messages.add(Message(context, text.value))
        elif isinstance(text, ast.IfExp):
            for branch in (text.body, text.orelse):
                self._enter(context, branch, may_be_marked=may_be_marked)
        elif not may_be_marked or _is_assembled(text):
            self._fault(text, "a text to translate must be a literal; fill its fields afterwards")

    def _fault(self, node: ast.expr, what: str) -> None:
        self.marked.faults.append(f"{self._file_name}:{node.lineno}: {what}")


def _is_assembled(text: ast.expr) -> bool:
    called = text.func if isinstance(text, ast.Call) else None
    is_filled = isinstance(called, ast.Attribute) and called.attr == "format"
    return is_filled or isinstance(text, ast.JoinedStr | ast.BinOp)
