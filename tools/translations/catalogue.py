"""Reading, writing, checking and compiling a Qt Linguist file."""

import re
import subprocess
from collections import Counter
from collections.abc import Iterator, Mapping, Set
from itertools import count, groupby
from pathlib import Path
from string import Formatter
from xml.etree import ElementTree

import PySide6

from tools.translations.sources import Message

_MNEMONIC = re.compile(r"&[^&\s]")
_PATTERNS = re.compile(r"\*\.\w+|;;")


def read(file: Path) -> dict[Message, str]:
    """A message that is yet to be translated has an empty text."""
    return {
        Message(context.findtext("name", ""), each.findtext("source", "")): each.findtext(
            "translation", ""
        )
        for context in ElementTree.parse(file).iterfind("context")
        for each in context.iterfind("message")
    }


def write(file: Path, language: str, translations: Mapping[Message, str]) -> None:
    """Sorted and without line numbers, so that it changes only where a text does."""
    root = ElementTree.Element("TS", version="2.1", language=language, sourcelanguage="en")
    for name, messages in groupby(sorted(translations), key=lambda message: message.context):
        context = ElementTree.SubElement(root, "context")
        ElementTree.SubElement(context, "name").text = name
        for message in messages:
            entry, text = ElementTree.SubElement(context, "message"), translations[message]
            ElementTree.SubElement(entry, "source").text = message.source
            state = {} if text else {"type": "unfinished"}
            ElementTree.SubElement(entry, "translation", state).text = text
    ElementTree.indent(root)
    body = ElementTree.tostring(root, encoding="unicode")
    heading = '<?xml version="1.0" encoding="utf-8"?>\n<!DOCTYPE TS>\n'
    file.write_text(f"{heading}{body}\n", encoding="utf-8", newline="\n")


def updated(known: Mapping[Message, str], messages: Set[Message]) -> dict[Message, str]:
    """A text that has moved to another class takes its translation along. A second use does not:
    the same English can mean something else there.
    """
    by_source = {each.source: text for each, text in known.items() if text and each not in messages}
    return {each: known.get(each) or by_source.get(each.source, "") for each in messages}


def faults(translations: Mapping[Message, str]) -> Iterator[str]:
    for (context, source), text in sorted(translations.items()):
        if what := _fault(source, text):
            yield f"{context}: {source!r} {what}"


def compile_for_qt(file: Path) -> None:
    """Writes the .qm file beside it."""
    folder = Path(PySide6.__file__).parent
    lrelease = next(each for each in folder.glob("lrelease*") if each.is_file())
    subprocess.run([lrelease, "-silent", file, "-qm", file.with_suffix(".qm")], check=True)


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
    """By number or name, so that a translation can put them in its own order."""
    fields = [field[1:] for field in Formatter().parse(text) if field[1] is not None]
    names = [name or "" for name, _, _ in fields]
    if "" in names and any(name.isdecimal() for name in names):
        raise ValueError("numbered fields beside unnumbered ones")
    numbers = count()
    return Counter(
        (name or str(next(numbers)), spec or "", conversion or "")
        for name, spec, conversion in fields
    )
