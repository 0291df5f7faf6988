"""Loads other reporting systems' macros from RTF and XML, and converts their fields to ours.

PowerScribe calls a macro an AutoText. It stores one as RTF in which each field is shown by its
name, followed by `{\\xml}` and XML that gives each field's offset, default and choices. Its export
of many macros is XML with such an RTF in each entry.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

from hrgr_core.errors import FileError
from hrgr_core.io.safe_xml import parse_xml
from hrgr_core.templates.wordings import CLOSING_MARKS
from hrgr_core.translation import tr

RTF_SIGNATURE = "{\\rtf"
_FIELDS_MARK = "{\\xml}"
_CELL_END, _ROW_END = "\ue000", "\ue001"  # For private use, so no text has them.
_RTF_CONTROL = re.compile(r"\\(?:[a-z]+|.)|[{}]", re.DOTALL)
_NAME_TAGS = ("name", "macroname", "autotextname", "shortcut", "title")
_TEXT_TAGS = ("contenttext", "text", "content", "body", "macrotext", "value")
_LINE_TAGS = ("br", "p")
_ENTRY_TAGS = ("autotext", "autotextentry", "macro", "template", "entry")
_FOREIGN_FIELD = re.compile(
    r"""
    (?P<text> ^[ ]*\*{10,}[ ]*$ | \*{3}[ ]?[A-Z][A-Z\d :!-]{3,80}\*{3} )  # A rule or a banner.
    | (?: [\[［] (?P<inside>[^\[\]［］\n]*) [\]］] | [*＊]{3,}
        | 【(?P<wide>[ ]*|[^【】\n]*[/／][^【】\n]*)】 )
      (?P<unit> [ ]?(?:[cm]m(?![a-zA-Z])|[毫厘]米) )?
    """,
    re.VERBOSE | re.MULTILINE,
)
_FIELD_NAME = re.compile(r"[^\W\d][^:：/／]*[:：]")
_DATE = re.compile(r"(?:\d{1,4}|[dmy]{1,4})(?:/(?:\d{1,4}|[dmy]{1,4})){2}", re.IGNORECASE)
# A slash between choices, and not one in an abbreviation or a unit.
_SLASH = re.compile(r"\b(?:and/or|[sn]/[pa]|[cw]/[wo]|f/u|r/o|m[gl]/[dm]?l)\b|([/／])", re.I)
_INNER_FIELD = re.compile(r"\[[^\[\]]*\]|(?<=\w) {3,}(?=\w)")


@dataclass(frozen=True)
class Macro:
    """A macro as a file holds it."""

    name: str
    text: str


def convert_fields(text: str) -> str:
    """Return a macro's text with `[]`, `***`, `[a/b]` and `[name:a/b]` written as our fields."""
    return _FOREIGN_FIELD.sub(_converted, text)


def choice_field(choices: Iterable[str], name: str = "") -> str:
    """Return the field that offers the choices, or a blank with the name if there are none.

    Fields do not nest, so one inside a choice becomes a line, which is filled in afterwards.
    """
    plain = (_without_syntax(_INNER_FIELD.sub(_as_line, choice)) for choice in choices)
    if offered := "|".join(dict.fromkeys(filter(None, plain))):
        return f"[{offered}]"
    name = _without_syntax(name).strip(":：# ")
    return f"[{name}: ]" if name else "[ ]"


def rtf_text(path: Path, rtf: str) -> str:
    """Return the text of an RTF document, with any fields that PowerScribe has described."""
    body, _, fields = rtf.partition(_FIELDS_MARK)
    text = _with_fields(path, _plain_text(path, body), fields)
    return text.replace(_CELL_END, " ").replace(_ROW_END, "\n")


def rtf_rows(path: Path, rtf: str) -> list[list[str]]:
    """Return the cells of an RTF document's tables, row by row."""
    rows = _plain_text(path, rtf.partition(_FIELDS_MARK)[0]).split(_ROW_END)[:-1]
    cells = [row.split(_CELL_END)[:-1] for row in rows]
    if cells and cells[0]:  # What stands above the table has run into its first cell.
        cells[0][0] = cells[0][0].rpartition("\n")[2]
    return cells


def xml_macros(path: Path, xml: str) -> list[Macro]:
    """Return the macros of PowerScribe's AutoText export, or of XML that is laid out like it."""
    macros = []
    for entry in parse_xml(path, xml).iter():
        if _plain_tag(entry.tag) not in _ENTRY_TAGS:
            continue
        parts = {_plain_tag(key): value for key, value in entry.attrib.items()}
        parts |= {_plain_tag(child.tag): _inner_text(child) for child in entry}
        if parts.keys() & _ENTRY_TAGS:  # It only holds the entries.
            continue
        name = next(filter(None, map(parts.get, _NAME_TAGS)), "")
        is_all_text = all(_plain_tag(child.tag) in _LINE_TAGS for child in entry)
        own = _inner_text(entry) if is_all_text else ""
        text = next(filter(None, map(parts.get, _TEXT_TAGS)), own)
        rtf = parts.get("contentrtf", "").lstrip()
        if text.lstrip().startswith(RTF_SIGNATURE):
            text, rtf = "", text.lstrip()
        if text.strip():
            text = _with_fields(path, text, rtf.partition(_FIELDS_MARK)[2])
        elif rtf:
            text = rtf_text(path, rtf)
        macros.append(Macro(name, text))
    return macros


def _converted(match: re.Match[str]) -> str:
    inside, unit = (match["inside"] or match["wide"] or "").strip(), match["unit"] or ""
    if match["text"] or "|" in inside or inside.startswith("#"):
        return match[0]
    if not inside.strip("*_"):
        return f"[# {unit.strip()}]" if unit else "[ ]"
    if inside.startswith("<") and inside.endswith(">"):  # Older PowerScribe's default text.
        return choice_field([inside[1:-1]]) + unit
    named = _FIELD_NAME.match(inside)
    listed = inside[named.end() :].strip() if named else inside
    if not listed:
        return choice_field([], inside) + unit
    if _DATE.fullmatch(listed) and re.search(r"\d{4}|yy", listed, re.IGNORECASE):
        return match[0]
    if " / " in listed:
        choices = listed.split(" / ")
    else:
        choices = _SLASH.sub(lambda slash: "|" if slash[1] else slash[0], listed).split("|")
    return choice_field(choices) + unit if len(choices) > 1 else match[0]


def _as_line(field: re.Match[str]) -> str:
    return " ___ " if field[0].isspace() else "___"


def _without_syntax(text: str) -> str:
    return " ".join(re.sub(r"[\[\]|]", " ", text).split())


def _plain_tag(tag: str) -> str:
    return re.sub(r"[_-]", "", tag.rpartition(":")[2]).lower()


def _inner_text(element: Element) -> str:
    """Return all the text in an element, with a line break for each `br` and after each `p`."""
    text = element.text or ""
    for child in element:
        ending = "\n" if _plain_tag(child.tag) in _LINE_TAGS else ""
        text += _inner_text(child) + ending + (child.tail or "")
    return text


def _plain_text(path: Path, rtf: str) -> str:
    from striprtf.striprtf import rtf_to_text  # Not needed at launch.

    controls = _RTF_CONTROL.findall(rtf)
    if controls.count("{") > controls.count("}"):
        raise FileError(path, tr("its RTF is damaged or cut short"))
    if "\\deleted" in controls:  # A deleted "No" would be read as part of its sentence.
        raise FileError(path, tr("has tracked changes; accept them, and save it again"))
    ends = {"\\cell": f"{{}}{_CELL_END}\\plain", "\\row": f"{{}}{_ROW_END}\\plain"}
    try:
        marked = _RTF_CONTROL.sub(lambda control: ends.get(control[0], control[0]), rtf)
        text: str = rtf_to_text(marked)  # type: ignore[no-untyped-call]
        # RTF writes a character beyond U+FFFF as two halves.
        return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le")
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise FileError(path, tr("its RTF is damaged or cut short")) from error


def _with_fields(path: Path, text: str, description: str) -> str:
    """Put the fields that PowerScribe's XML describes in the places where the text names them."""
    if not description.strip():
        return text
    damaged = FileError(path, tr("the description of its fields is damaged"))
    try:
        fields = list(parse_xml(path, description).iter("field"))
    except FileError as error:  # Its line number would not be the file's.
        raise damaged from error
    if not all(f.get("start", "").isdecimal() and f.get("length", "").isdecimal() for f in fields):
        raise damaged
    pieces, position = [], 0
    for field in sorted(fields, key=lambda each: int(each.attrib["start"])):
        start, end = _field_span(path, text, position, field)
        pieces += [text[position:start], _field_text(field)]
        position = end
    return "".join(pieces) + text[position:]


def _field_span(path: Path, text: str, position: int, field: Element) -> tuple[int, int]:
    """Return where the text shows a field, at or after `position`.

    List marks and links shift the offsets, so it is the field's name that is nearest to its offset.
    """
    name, offset = field.findtext("name", ""), int(field.attrib["start"])
    labels = [choice.get("name") or choice.text or "" for choice in field.iter("choice")]
    whole = f"{name}:{'/'.join(labels)}" if labels else name
    for shown in (whole, f"{name}:" if labels else name):
        starts = [found.start() for found in re.compile(re.escape(shown)).finditer(text, position)]
        if starts:
            start = min(starts, key=lambda each: abs(each - offset))
            line = text[start : start + int(field.attrib["length"])].partition("\n")[0]
            return start, start + len(whole if name and shown == whole else line)
    raise FileError(path, tr("its text lacks the field {!r}, which it describes").format(name))


def _field_text(field: Element) -> str:
    """Return what stands for a field: its choices with the default first, its text, or a blank."""
    name, default = field.findtext("name", ""), field.findtext("defaultvalue", "").strip()
    if choices := list(field.iter("choice")):
        choices.sort(key=lambda choice: default not in (choice.get("name"), choice.text))
        texts = [choice.text or "" for choice in choices]
        return choice_field(texts if any(texts) else (c.get("name", "") for c in choices), name)
    if default == name:
        return choice_field([], name)
    # A sentence is the macro's own text. A value such as "4 mm" must be looked at each time.
    if "\n" in default or (
        default.endswith(tuple(CLOSING_MARKS)) and not re.search(r"\d", default)
    ):
        return default
    return choice_field([default], name)
