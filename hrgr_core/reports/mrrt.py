"""Loads a layout from an IHE MRRT template, such as those in RSNA's RadReport library.

Only a template's findings make a layout. Their subsections and labels become its headings, and
their form controls become default text and fields. The profile asks for well-formed XML, but
real templates are not, so they are parsed as HTML. No script is run and nothing is fetched.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree.ElementTree import Element

from hrgr_core.io.html_trees import parse_html
from hrgr_core.nlp.headings import FEWEST_HEADINGS, LABEL, MAX_TITLE_CHARACTERS
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import all_languages, language_of
from hrgr_core.reports.fields import fields_in
from hrgr_core.reports.layouts import (
    GENERAL,
    Heading,
    Layout,
    LayoutError,
    anatomy_named,
    spare_heading,
    split_list,
)
from hrgr_core.templates.macros import choice_field, convert_fields
from hrgr_core.templates.wordings import CLOSING_MARKS, quoted
from hrgr_core.translation import tr

_BLOCKS = frozenset({"p", "div", "br", "li", "tr", "table", "ol", "ul", "fieldset", "hr"})
_HEADERS = frozenset({"header", "h1", "h2", "h3", "h4", "h5", "h6"})
_UNSEEN = frozenset(
    {"head", "script", "style", "button", "mark"}
)  # A mark is advice to the reader.
_CONTROLS = frozenset({"input", "select", "textarea"})
_FILLER_LABEL = re.compile(r"(?:text|findings?)?\W*", re.IGNORECASE)
_SENTENCE_LABEL = re.compile(
    r"^(?:the|there|an?|no) |\b(?:is|are|measures?)\b|[见为]\W*$", re.IGNORECASE
)
_PROMPT = re.compile(r"\W*(?:(?:please )?(?:select|choose)\b.*|请选择.*)?", re.IGNORECASE)
_DENIAL = re.compile(r"no|not|none|absent|无|未见", re.IGNORECASE)
_SIDE = re.compile(r"left|right|[左右]侧?", re.IGNORECASE)
ANATOMY_ATTRIBUTE, PROCEDURES_ATTRIBUTE = "data-hrgr-anatomy", "data-hrgr-procedures"
"""What an exported layout has that MRRT has no place for. Other programs ignore them."""


def parse_mrrt(path: Path, html: str) -> tuple[Layout, list[str]]:
    """Return a template's layout, and a note on each part that is not in it.

    The layout has the template's title, or else the name of its file.
    """
    root = parse_html(path, html)
    meta = {each.get("name", "").lower(): each.get("content", "") for each in root.iter("meta")}
    sections = list(_subsections(root))
    if not sections:
        raise LayoutError(tr("It is not an MRRT template, since it has no sections."))
    shown = (_text(section) + " ".join(_values(section)) for section in sections)
    language = _language(meta.get("dcterms.language", ""), " ".join(shown))
    findings, others = _find_findings(sections)
    reader = _FindingsReader(root, language)
    for section in findings:
        reader.read(section, None if _kind(section) == "findings" else _heading_of(section))
    for section in others:
        if text := _FindingsReader(root, language).plain_text(section):
            note = tr("Left out, since a layout holds only the findings: {}")
            reader.notes.append(note.format(f"{_title(section)} {quoted(text)}"))
    titles = (meta.get("dcterms.title", ""), *map(_text, root.iter("title")), path.stem)
    name = next(filter(None, (" ".join(title.split()) for title in titles)), "")
    procedures = split_list(findings[0].get(PROCEDURES_ATTRIBUTE, ""))
    return Layout(name, reader.headings(), language.code, procedures), reader.notes


@dataclass(frozen=True)
class _Piece:
    """A run of a line in a template."""

    text: str
    """What it adds to the default text. For a list, that is a field."""
    is_label: bool = False
    control: Element | None = None
    preset: str = ""
    """The choice of a list that may stand in place of its field."""


class _FindingsReader:
    """Turns sections into headings with their default text, and notes what it leaves out."""

    def __init__(self, root: Element, language: Language) -> None:
        self.notes: list[str] = []
        self._language = language
        self._found: list[Heading] = []
        boxes = [each for each in root.iter("input") if _type(each) in ("radio", "checkbox")]
        self._radios = [each for each in boxes if _type(each) == "radio"]
        labels = {each.get("for"): each for each in root.iter("label") if each.get("for")}
        self._box_labels = {box: labels[box.get("id")] for box in boxes if box.get("id") in labels}

    def read(self, section: Element, heading: Heading | None) -> None:
        """Add a section's text under `heading`, or under the labels with which its lines begin."""
        count, current = len(self._found), heading
        is_labelled = ANATOMY_ATTRIBUTE not in section.attrib
        for line in self._lines(section):
            if isinstance(line, Element):
                is_section = line.tag == "section"
                current = heading if is_section else _heading_named(_text(line))
                if is_section:
                    self.read(line, _heading_of(line) or heading)
                elif current:
                    self._found.append(current)
                continue
            title, rest = _split_label(line, by_name=not heading) if is_labelled else ("", line)
            label = _heading_named(title)
            # Under "Heart" the label "Size" is part of the text. Under "Lungs", "Pleura" is not.
            if label and heading and label.title.casefold() == heading.title.casefold():
                current, title = heading, ""
            elif label and (heading is None or label.anatomy not in ((GENERAL,), heading.anatomy)):
                current, title = label, ""
            under = current or Heading("", (GENERAL,))
            text = self._default_text(title or under.title, rest)
            if title and text:
                text = f"{title}: {text}"
                is_closed = text.rstrip("]").endswith(tuple(CLOSING_MARKS))
                text = text if is_closed else self._language.normalise(text)
            if text or current:
                self._found.append(replace(under, default=text))
        if heading and len(self._found) == count:
            self._found.append(heading)

    def plain_text(self, section: Element) -> str:
        """Return what a section says before anybody has filled it in."""
        lines = (line for line in self._lines(section) if isinstance(line, list))
        pieces = (piece for line in lines for piece in line if not piece.is_label)
        text = " ".join("".join(piece.preset or piece.text for piece in pieces).split())
        return text if any(map(str.isalnum, text)) else ""

    def headings(self) -> tuple[Heading, ...]:
        """Return each heading once, with all its text. With too few of them, it is prose."""
        join, merged = self._language.join, dict[str, Heading]()
        for each in self._found:
            first = merged.get(each.title.casefold(), replace(each, default=""))
            text = join(filter(None, (first.default, each.default)))
            merged[each.title.casefold()] = replace(first, default=text)
        found = [each for each in merged.values() if each.title or each.default]
        if sum(bool(each.title) for each in found) >= FEWEST_HEADINGS:
            spare = spare_heading(self._language)
            if "" in merged and merged[""].default:
                self._found = [h if h.title else replace(spare, default=h.default) for h in found]
                return self.headings()
            return tuple(found)
        texts = (f"{h.title}: {h.default}" if h.title else h.default for h in found if h.default)
        return (Heading("", (GENERAL,), prose),) if (prose := join(texts)) else ()

    def _default_text(self, title: str, pieces: list[_Piece]) -> str:
        """Return a line's text. Its lists give way to their presets if those make it normal.

        A finding then replaces it like any default text, and a normal study needs no keys.
        """
        filled = [piece for piece in pieces if piece.text.strip()]
        if len(filled) == 1 and filled[0].text == "[ ]" and not _is_required(filled[0].control):
            return ""  # An empty box on its own is only the place to write.
        preset = _tidy("".join(piece.preset or piece.text for piece in pieces))
        if any(piece.preset for piece in pieces) and self._is_normal(title, preset):
            note = tr(
                "{} is the default text. The list's other choices are left out, since the draft "
                "and your ticks write what is abnormal."
            )
            self.notes.append(note.format(quoted(preset)))
            return preset
        return _tidy("".join(piece.text for piece in pieces))

    def _is_normal(self, title: str, text: str) -> bool:
        label = f"{title}: " if title else ""
        parsed = [self._language.parse(label + each) for each in self._language.sentences(text)]
        return not fields_in(text) and all(each.is_normal for each in parsed)

    def _lines(self, section: Element) -> Iterator[list[_Piece] | Element]:
        """Yield a section's lines, with its subsections and its later headers between them."""
        line: list[_Piece] = []
        own_header = _header(section)
        for item in (*self._flatten(section), None):
            if isinstance(item, _Piece):
                line.append(item)
                continue
            if any(piece.text.strip() for piece in line):
                yield line
            line = []
            if item is not None and item is not own_header:
                yield item

    def _flatten(self, parent: Element) -> Iterator[_Piece | Element | None]:
        """Yield an element's content in order. None ends a line."""
        yield _Piece(parent.text or "")
        for child in parent:
            if _is_unseen(child) or child in self._box_labels.values():
                pass
            elif child.tag == "section" or child.tag in _HEADERS:
                yield child
            elif child.tag in _CONTROLS:
                yield from self._control(child)
            elif child.tag == "embed":
                note = tr("The embedded template {} is left out.")
                self.notes.append(note.format(child.get("src", "")))
            elif child.tag in ("label", "td", "th") and not _has_control(child):
                yield _Piece(f" {_text(child)} ", is_label=True)
            else:
                ends = [None] if child.tag in _BLOCKS else []
                yield from (*ends, *self._flatten(child), *ends)
            yield _Piece(child.tail or "")

    def _control(self, control: Element) -> Iterator[_Piece | None]:
        kind, value = _type(control), control.get("value", "")
        if control.tag == "select":
            options = {_text(each): "selected" in each.attrib for each in control.iter("option")}
            yield _list_piece(control, options)
        elif kind == "radio":
            group = [each for each in self._radios if each.get("name") == control.get("name")]
            if control is group[0]:
                yield _list_piece(
                    control, {self._box_text(e): "checked" in e.attrib for e in group}
                )
        elif kind == "checkbox":
            if "checked" in control.attrib:
                yield _Piece(f" {self._box_text(control)} ")
            else:
                note = tr("A box that is not ticked is left out: {}")
                self.notes.append(note.format(quoted(self._box_text(control))))
        elif kind == "number":  # A preset number is no patient's measurement.
            unit = control.get("data-field-units", "").strip()
            yield _Piece(f"[# {unit}]" if unit else "[#]", control=control)
        elif kind in ("date", "time") or not (text := _text(control) or value.strip()):
            yield _Piece(choice_field([], control.get("placeholder", "")), control=control)
        else:
            for number, line in enumerate((control.text or text).strip().splitlines()):
                yield from [None] * bool(number)
                yield _Piece(line, control=control)

    def _box_text(self, box: Element) -> str:
        label = self._box_labels.get(box)
        texts = (box.get("value", "").strip(), "" if label is None else _text(label))
        return max(texts, key=len)  # One of the two is often only a code.


def _list_piece(control: Element, options: dict[str, bool]) -> _Piece:
    """Return the field for a list, whose options are given with whether each is selected."""
    chosen = next((text for text, is_on in options.items() if is_on), next(iter(options), ""))
    choices = sorted((t for t in options if not _PROMPT.fullmatch(t)), key=lambda t: t != chosen)
    is_meant = (
        options.get(chosen) or chosen.endswith(tuple(CLOSING_MARKS)) or _DENIAL.fullmatch(chosen)
    )
    is_preset = is_meant and chosen in choices and not _SIDE.fullmatch(chosen)
    return _Piece(choice_field(choices), control=control, preset=chosen if is_preset else "")


def _split_label(line: list[_Piece], *, by_name: bool) -> tuple[str, list[_Piece]]:
    """Return the title with which a line begins, if it has one, and the rest of the line.

    With `by_name`, a control that stands alone takes its own name as its title.
    """
    start = next(index for index, piece in enumerate(line) if piece.text.strip())
    first, rest = line[start], line[start + 1 :]
    text = " ".join(first.text.split())
    if first.is_label and _FILLER_LABEL.fullmatch(text):
        return (
            _split_label(rest, by_name=by_name)
            if any(piece.text.strip() for piece in rest)
            else ("", [])
        )
    if (
        first.is_label
        and (text.endswith((":", "：")) or _names_anatomy(text))
        and not _SENTENCE_LABEL.search(text)
    ):
        return text.rstrip(":： "), rest
    if not (first.preset or first.is_label) and (label := LABEL.match(first.text.lstrip())):
        return label["title"], [replace(first, text=label.string[label.end() :]), *rest]
    name = "" if first.control is None else first.control.get("name", "").replace("_", " ")
    is_alone = not any(piece.text.strip() for piece in rest)
    is_one_line = first.control is not None and first.control.tag != "textarea"
    return (name if by_name and is_alone and is_one_line and _names_anatomy(name) else ""), line


def _names_anatomy(label: str) -> bool:
    return anatomy_named(label) != (GENERAL,) and not _SENTENCE_LABEL.search(label)


def _tidy(text: str) -> str:
    """Return text without the spaces that HTML's indentation leaves, and with our own fields."""
    text = re.sub(r"\[#\] ?([cm]m\b|[毫厘]米)", r"[# \1]", " ".join(text.split()))
    return convert_fields(re.sub(r"^[:：] ?| (?=[.,;](?: |$)|[。，；])", "", text))


def _heading_named(title: str) -> Heading | None:
    """Return the heading for a title, without the figures and marks that a heading cannot have."""
    words = " ".join(re.sub(r"[^\w/&,、()（）'’+-]|[\d_]", " ", title).split())
    words = re.sub(r"^\W+|[(（][\W]*[)）]", "", words)[:MAX_TITLE_CHARACTERS]
    return Heading.titled(words) if words else None


def _heading_of(section: Element) -> Heading | None:
    heading, anatomy = _heading_named(_title(section)), section.get(ANATOMY_ATTRIBUTE)
    return (
        replace(heading, anatomy=split_list(anatomy))
        if heading and anatomy is not None
        else heading
    )


def _find_findings(sections: list[Element]) -> tuple[list[Element], list[Element]]:
    """Return the sections that hold the findings, and the others.

    Some templates wrap everything in one section, and some have anatomy in place of "Findings".
    """
    found = [each for each in sections if _kind(each) == "findings"]
    if not found and len(sections) == 1 and (inner := list(_subsections(sections[0]))):
        return _find_findings(inner)
    unknown = (each for each in sections if _kind(each) is None)
    named = [each for each in unknown if _names_anatomy(_title(each))]
    if not (found := found or named):
        raise LayoutError(tr("It has no section of findings."))
    return found, [each for each in sections if each not in found]


def _kind(section: Element) -> str | None:
    """Return which section of a report this is, in the phrasebooks' words."""
    names = (section.get("data-section-name", ""), _title(section), section.get("id", ""))
    kinds = (
        language.phrasebook.headings.get(name.lower().strip(" :："))
        for name in names
        for language in all_languages()
    )
    return next(filter(None, kinds), None)


def _language(stated: str, text: str) -> Language:
    """Return the language of the text, as a translated template often still says "en"."""
    if stated and stated[:2].lower() not in [each.code for each in all_languages()]:
        message = tr("It is in the language {!r}, in which reports cannot be written here.")
        raise LayoutError(message.format(stated))
    return language_of(text)


def _subsections(parent: Element) -> Iterator[Element]:
    for child in parent:
        if not _is_unseen(child):
            yield from [child] if child.tag == "section" else _subsections(child)


def _header(section: Element) -> Element | None:
    return section[0] if len(section) and section[0].tag in _HEADERS else None


def _title(section: Element) -> str:
    header = _header(section)
    return ("" if header is None else _text(header)) or section.get("data-section-name", "")


def _text(element: Element) -> str:
    text = " ".join("".join(element.itertext()).split())
    return text or (element.get("value", "").strip() if element.tag == "option" else "")


def _values(section: Element) -> Iterator[str]:
    return (each.get("value", "") for each in section.iter("input"))


def _type(control: Element) -> str:
    return control.get("type", "").lower()


def _has_control(element: Element) -> bool:
    return any(each.tag in _CONTROLS for each in element.iter())


def _is_unseen(element: Element) -> bool:
    is_button = element.tag == "input" and _type(element) in ("hidden", "button", "submit", "reset")
    return element.tag in _UNSEEN or "hidden" in element.attrib or is_button


def _is_required(control: Element | None) -> bool:
    action = "" if control is None else control.get("data-field-completion-action", "")
    return control is None or action.upper() == "PROHIBIT"
