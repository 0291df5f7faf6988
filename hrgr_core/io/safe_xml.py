"""Parsing of untrusted XML: entities are refused, nothing is fetched, and nesting is limited."""

from collections.abc import Callable
from pathlib import Path
from typing import IO, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from hrgr_core.errors import FileError
from hrgr_core.translation import tr

MAX_DEPTH = 64


def parse_xml(path: Path, text: str) -> Element:
    """Parse decoded text, so that a wrong encoding in the declaration does no harm."""
    builder = TreeBuilder()
    parser = _guarded_parser(path, builder.start, builder.end)
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        cause = tr("is damaged or is not XML, at line {}").format(error.lineno)
        raise FileError(path, cause) from error
    return builder.close()


def check_xml(path: Path, content: IO[bytes]) -> None:
    """Check XML that another library is about to parse unguarded. It passes on expat's errors."""
    _guarded_parser(path, lambda tag, attributes: None, lambda tag: None).ParseFile(content)


def _guarded_parser(
    path: Path, on_start: Callable[[str, dict[str, str]], object], on_end: Callable[[str], object]
) -> expat.XMLParserType:
    depth = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_DEPTH:
            cause = tr("its XML is nested deeper than the limit of {} levels").format(MAX_DEPTH)
            raise FileError(path, cause)
        on_start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        on_end(tag)

    def refuse_entity(*declaration: object) -> NoReturn:
        raise FileError(path, tr("its XML declares entities of its own, which are not read"))

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    return parser
