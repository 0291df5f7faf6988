"""Parsing of untrusted HTML into an element tree. Nothing is fetched, and nesting is limited."""

from html.parser import HTMLParser
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from hrgr_core.errors import FileError
from hrgr_core.io.safe_xml import MAX_DEPTH
from hrgr_core.translation import tr

_VOID = frozenset({"area", "br", "col", "embed", "hr", "img", "input", "link", "meta", "wbr"})
_UNCLOSED = frozenset({"p", "li", "option", "td", "th", "tr"})
"""The elements that the next of their kind closes."""


def parse_html(path: Path, html: str) -> Element:
    """Parse decoded HTML, unless it ends inside a section. `path` is only named in errors."""
    parser = _TreeParser(path)
    parser.feed(html)
    parser.close()
    if any(each.tag == "section" for each in parser.open):
        raise FileError(path, tr("is cut short; download or save it again"))
    return parser.open[0]


class _TreeParser(HTMLParser):
    """Builds an element tree of HTML, closing the elements that HTML lets an author leave open."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self.open = [Element("document")]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "body":
            self.handle_endtag("head")
        while self.open[-1].tag == tag and tag in _UNCLOSED:
            self.open.pop()
        element = SubElement(self.open[-1], tag, {name: value or "" for name, value in attrs})
        if tag not in _VOID:
            self.open.append(element)
        if len(self.open) > 2 * MAX_DEPTH:
            raise FileError(self._path, tr("its HTML is nested too deeply"))

    def handle_endtag(self, tag: str) -> None:
        tags = [each.tag for each in self.open]
        if tag in tags[1:]:
            del self.open[len(tags) - 1 - tags[::-1].index(tag) :]

    def handle_data(self, data: str) -> None:
        parent = self.open[-1]
        if len(parent):
            parent[-1].tail = (parent[-1].tail or "") + data
        else:
            parent.text = (parent.text or "") + data
