"""Literals that go straight to a widget, an error or a progress stage, past translation."""

import ast
import re
from collections.abc import Iterator

from tools.translations.sources import PROJECT, source_files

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
    "app/hrgr_app/workflows/doctor/",
    "app/hrgr_app/workflows/draft_paths.py",
    "app/hrgr_app/workflows/exporting/finding.py",
    "app/hrgr_app/workflows/safekeeping/checking.py",
    "app/hrgr_app/workflows/safekeeping/restoring.py",
    "app/hrgr_app/workflows/sharing/moving.py",
    "db/hrgr_db/backups/replacing.py",
    "hrgr_core/evaluation/baselines.py",
    "hrgr_core/model/settings.py",
    "hrgr_core/training/agent_training.py",
    "hrgr_core/training/calibration.py",
    "hrgr_core/training/data.py",
    "hrgr_core/training/image_training.py",
    "hrgr_core/training/recipe.py",
    "hrgr_core/model/encoders.py",
    "hrgr_core/model/format1.py",
)


def unmarked_in_project() -> list[str]:
    names = {file.relative_to(PROJECT).as_posix(): file for file in source_files()}
    return [
        fault
        for name, file in names.items()
        if not name.startswith(_ONLY_ON_THE_COMMAND_LINE)
        for fault in unmarked_in(file.read_text(encoding="utf-8"), name)
    ]


def unmarked_in(code: str, file_name: str) -> list[str]:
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
