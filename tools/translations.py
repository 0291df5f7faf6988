"""`python -m tools.translations` updates each catalogue from the source, and lists its faults.

Qt's lupdate cannot do this: it does not know `mark`, and passes over an f-string in silence.
"""

import ast
import json
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from string import Formatter

from hrgr_core.names import finding_messages
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.translation import LANGUAGES, SOURCE_LANGUAGE, catalogue_file, translations

_PROJECT = Path(__file__).resolve().parents[1]
_PACKAGES = ("app/hrgr_app", "db/hrgr_db", "hrgr_core")
_MNEMONIC = re.compile(r"&[^&\s]")
_PATTERNS = re.compile(r"\*\.\w+|;;")
_SHOWING = re.compile(
    r"set(Text|ToolTip|WindowTitle|PlaceholderText|PlainText|Accessible\w+|Suffix)|add(Row|Tab)"
    r"|Q(Label|PushButton|CheckBox|RadioButton|GroupBox|Action|Menu)|Notice|Problem|Progress"
    r"|(?!(Value|Type|Key|Runtime|Assertion|ModuleNotFound|NotImplemented|Lookup)Error)\w+Error"
)
_FIRST_IS_SHOWN = ("text_label", "addItem", "addAction", "addButton", "tell")
_SHOWN_KEYWORDS = ("text", "placeholderText", "toolTip", "windowTitle")
_WORDS = re.compile(r"[a-z]{2}")
_ONLY_ON_THE_COMMAND_LINE = (
    "app/hrgr_app/cli/",
    "app/hrgr_app/services/doctor/",
    "app/hrgr_app/services/draft_paths.py",
    "app/hrgr_app/services/study_lookup.py",
    "app/hrgr_app/services/integrity.py",
    "app/hrgr_app/services/restore.py",
    "app/hrgr_app/services/sharing.py",
    "db/hrgr_db/restore.py",
    "hrgr_core/evaluation/baselines.py",
    "hrgr_core/model/settings.py",
    "hrgr_core/training/agent_training.py",
    "hrgr_core/training/calibration.py",
    "hrgr_core/training/data.py",
    "hrgr_core/training/pretraining.py",
    "hrgr_core/training/recipe.py",
    "hrgr_core/model/encoders.py",
    "hrgr_core/model/format1.py",
)


@dataclass
class Marked:
    """The texts that some code marks for translation."""

    texts: set[str] = field(default_factory=set)
    faults: list[str] = field(default_factory=list)
    """The marks that cannot work, each with its place."""


def marked_in_project() -> Marked:
    """Collect the marked texts of every source file, and the names of the findings."""
    marked = Marked({message.key for message in finding_messages(FINDINGS)})
    for name, code in _sources():
        found = marked_in(code, name)
        marked.texts |= found.texts
        marked.faults += found.faults
    return marked


def marked_in(code: str, file_name: str) -> Marked:
    """Collect the texts that the code gives to `tr`, `mark` and `Message`."""
    finder = _Finder(file_name)
    finder.visit(ast.parse(code))
    return finder.marked


def _sources() -> Iterator[tuple[str, str]]:
    for package in _PACKAGES:
        for file in sorted((_PROJECT / package).rglob("*.py")):
            yield file.relative_to(_PROJECT).as_posix(), file.read_text(encoding="utf-8")


class _Finder(ast.NodeVisitor):
    def __init__(self, file_name: str) -> None:
        self.marked = Marked()
        self._file_name = file_name
        self._runs_on_import = True

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        self._visit_function(node.args, node.body)

    def visit_Lambda(self, node: ast.Lambda) -> None:
        self._visit_function(node.args, [node.body])

    def visit_Call(self, node: ast.Call) -> None:
        name = ast.unparse(node.func) if isinstance(node.func, ast.Name | ast.Attribute) else ""
        if name == "tr" and self._runs_on_import:
            self._fault(node, "`tr` runs before the language is known; use `mark`")
        if name in ("tr", "mark", "Message") and node.args:
            self._enter(node.args[0], may_be_marked=name != "mark")
        elif name.endswith(".tr"):
            self._fault(node, "Qt's `tr` does not read the catalogue; use the function `tr`")
        self.generic_visit(node)

    def _visit_function(self, arguments: ast.arguments, body: Iterable[ast.AST]) -> None:
        self.visit(arguments)
        outer, self._runs_on_import = self._runs_on_import, False
        for statement in body:
            self.visit(statement)
        self._runs_on_import = outer

    def _enter(self, text: ast.expr, *, may_be_marked: bool) -> None:
        if isinstance(text, ast.Constant) and isinstance(text.value, str):
            self.marked.texts.add(text.value)
        elif isinstance(text, ast.IfExp):
            for branch in (text.body, text.orelse):
                self._enter(branch, may_be_marked=may_be_marked)
        elif not may_be_marked or _is_assembled(text):
            self._fault(text, "a text to translate must be a literal; fill its fields afterwards")

    def _fault(self, node: ast.expr, what: str) -> None:
        self.marked.faults.append(f"{self._file_name}:{node.lineno}: {what}")


def _is_assembled(text: ast.expr) -> bool:
    called = text.func if isinstance(text, ast.Call) else None
    is_filled = isinstance(called, ast.Attribute) and called.attr == "format"
    return is_filled or isinstance(text, ast.JoinedStr | ast.BinOp)


def unmarked_in_project() -> list[str]:
    """List the literals that the window could show untranslated."""
    return [
        fault
        for name, code in _sources()
        if not name.startswith(_ONLY_ON_THE_COMMAND_LINE)
        for fault in unmarked_in(code, name)
    ]


def unmarked_in(code: str, file_name: str) -> list[str]:
    """List the literals that go straight to a widget, an error or a progress stage."""
    calls = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call))
    return [
        f"{file_name}:{argument.lineno}: {text!r} is shown, and not marked for translation"
        for call in calls
        for argument in _shown_by(call)
        if _WORDS.search(text := "".join(_literals(argument)))
    ]


def _shown_by(call: ast.Call) -> list[ast.expr]:
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    named = [each.value for each in call.keywords if each.arg in _SHOWN_KEYWORDS]
    if _SHOWING.fullmatch(name):
        return [*call.args, *named]
    if name in _FIRST_IS_SHOWN:
        return call.args[:1]
    return named if name.startswith("Q") else []


def _literals(node: ast.expr) -> Iterator[str]:
    match node:
        case ast.Constant(value=str(text)):
            yield text
        case ast.JoinedStr(values=parts) | ast.BoolOp(values=parts):
            for part in parts:
                yield from _literals(part)
        case ast.IfExp(body=one, orelse=other) | ast.BinOp(left=one, right=other):
            yield from (*_literals(one), *_literals(other))
        case ast.Call(func=ast.Attribute(attr="format", value=pattern)):
            yield from _literals(pattern)


def catalogue_faults(catalogue: Mapping[str, str]) -> list[str]:
    """List the translations that are missing, or that do not fit their English."""
    faults = {source: _fault(source, text) for source, text in catalogue.items()}
    return [f"{source!r} {fault}" for source, fault in faults.items() if fault]


def _fault(source: str, text: str) -> str:
    if not text:
        return "is not translated"
    try:
        if _fields(text) != _fields(source):
            return "has other {} fields than its translation"
    except ValueError:
        return "has a translation whose {} fields cannot be filled"
    if len(_MNEMONIC.findall(text)) != len(_MNEMONIC.findall(source)):
        return "and its translation do not both have a mnemonic"
    if _PATTERNS.findall(text) != _PATTERNS.findall(source):
        return "has other file patterns than its translation"
    return ""


def _fields(text: str) -> Counter[tuple[str, str, str]]:
    """Count the fields by number or name, so that a translation can put them in its own order."""
    fields = [field[1:] for field in Formatter().parse(text) if field[1] is not None]
    names = [name or "" for name, _, _ in fields]
    if "" in names and any(name.isdecimal() for name in names):
        raise ValueError("numbered fields beside unnumbered ones")
    numbers = count()
    return Counter(
        (name or str(next(numbers)), spec or "", conversion or "")
        for name, spec, conversion in fields
    )


def write_catalogue(file: Path, known: Mapping[str, str], texts: Iterable[str]) -> dict[str, str]:
    """Write and return a catalogue of exactly these texts. A new one has an empty translation."""
    catalogue = {text: known.get(text, "") for text in sorted(texts)}
    content = json.dumps(catalogue, ensure_ascii=False, indent=2)
    file.write_text(f"{content}\n", encoding="utf-8", newline="\n")
    return catalogue


def main() -> None:
    """Update the catalogues, and exit with their faults if they have any."""
    marked = marked_in_project()
    faults = [*marked.faults, *unmarked_in_project()]
    for language in sorted(LANGUAGES.keys() - {SOURCE_LANGUAGE}):
        file = catalogue_file(language)
        known = translations(language) if file.exists() else {}
        catalogue = write_catalogue(file, known, marked.texts)
        faults += [f"{file.name}: {fault}" for fault in catalogue_faults(catalogue)]
    if faults:
        sys.exit("\n".join(faults))
    print(f"All {len(marked.texts)} texts are translated.")


if __name__ == "__main__":
    main()
