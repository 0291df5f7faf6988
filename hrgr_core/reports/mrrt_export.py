"""Writes a layout as an IHE MRRT template, which `mrrt.parse_mrrt` loads back whole."""

import re
import uuid
from datetime import date
from xml.etree.ElementTree import Element, SubElement, tostring

from hrgr_core.reports.fields import Field, fields_in
from hrgr_core.reports.layouts import GENERAL, Heading, Layout
from hrgr_core.reports.mrrt import ANATOMY_ATTRIBUTE, PROCEDURES_ATTRIBUTE

_SECTIONS = (
    ("procedure", "55111-9", "Current Imaging Procedure Description", "Procedure", "检查技术"),
    ("clinical", "55752-0", "Clinical Information", "Clinical information", "临床信息"),
    ("comparison", "18834-2", "Radiology Comparison Study", "Comparison", "对比"),
    ("findings", "59776-5", "Procedure Findings", "Findings", "检查所见"),
    ("impression", "19005-8", "Impressions", "Impression", "诊断意见"),
)
"""The sections of an exported template: id, LOINC code and its meaning, and the two titles."""


def mrrt_text(layout: Layout, today: date) -> str:
    """Return a layout as an MRRT template, which is both HTML and well-formed XML."""
    root = Element("html", lang=layout.language)
    head, body = SubElement(root, "head"), SubElement(root, "body")
    SubElement(head, "meta", charset="UTF-8")
    SubElement(head, "title").text = layout.name
    terms = {
        "title": layout.name,
        "identifier": f"2.25.{uuid.uuid5(uuid.NAMESPACE_OID, repr(layout)).int}",
        "type": "IMAGE_REPORT_TEMPLATE",
        "language": layout.language,
        "date": today.isoformat(),
        "creator": "HRGR",
        # Only the department knows these, and fills them in if it publishes the template.
        **dict.fromkeys(("publisher", "rights", "license"), ""),
    }
    for term, content in terms.items():
        SubElement(head, "meta", name=f"dcterms.{term}", content=content)
    SubElement(head, "script", type="text/xml").append(_template_attributes())
    for section_id, _, _, english, chinese in _SECTIONS:
        title = chinese if layout.language == "zh" else english
        section = _add_section(body, section_id, title, level=1)
        if section_id == "findings":
            _add_findings(section, layout)
        else:
            _add_text(section, title, "")
    xml = tostring(root, encoding="unicode", short_empty_elements=False)
    xml = re.sub(r"></(?:meta|input)>", "/>", xml)  # In HTML these two, and no others, close so.
    lines = re.sub(r"(?=<(?:head|body|meta|title|script|section|header|p)\b)", "\n", xml)
    return f"<!DOCTYPE html>\n{lines}\n"


def _template_attributes() -> Element:
    attributes = Element("template_attributes")
    SubElement(attributes, "top-level-flag").text = "true"
    SubElement(attributes, "status").text = "ACTIVE"
    coded = SubElement(attributes, "coded_content")
    schemes = SubElement(coded, "coding_schemes")
    SubElement(schemes, "coding_scheme", name="LOINC", designator="2.16.840.1.113883.6.1")
    for section_id, code, meaning, *_ in _SECTIONS:
        term = SubElement(SubElement(coded, "entry", ORIGTXT=section_id), "term")
        SubElement(term, "code", meaning=meaning, value=code, scheme="LOINC")
    return attributes


def _add_section(parent: Element, section_id: str, title: str, level: int) -> Element:
    attributes = {"id": section_id, "class": f"level{level}", "data-section-name": title}
    section = SubElement(parent, "section", attributes)
    SubElement(section, "header", {"class": f"level{level}"}).text = title
    return section


def _add_findings(findings: Element, layout: Layout) -> None:
    if layout.procedures:
        findings.set(PROCEDURES_ATTRIBUTE, ", ".join(layout.procedures))
    for number, heading in enumerate(layout.headings or [Heading("", (GENERAL,))], 1):
        section = findings
        if heading.title:
            section = _add_section(findings, f"heading{number}", heading.title, level=2)
        section.set(ANATOMY_ATTRIBUTE, ", ".join(heading.anatomy))
        _add_text(section, section.attrib["data-section-name"], heading.default)


def _add_text(section: Element, name: str, text: str) -> None:
    """Add a paragraph with one box for all the text, or with a control for each of its fields."""
    paragraph, fields = SubElement(section, "p"), fields_in(text)
    if not fields:
        attributes = {
            "id": f"{section.get('id')}-text",
            "name": name,
            "data-field-type": "TEXTAREA",
        }
        SubElement(paragraph, "textarea", attributes).text = text
        return
    paragraph.text = text[: fields[0].start]
    stops = [*(field.start for field in fields[1:]), len(text)]
    for number, (field, stop) in enumerate(zip(fields, stops, strict=True), 1):
        control = _control_for(field, text[field.start : field.end])
        control.attrib |= {"id": f"{section.get('id')}-{number}", "name": f"{name} {number}"}
        control.set("data-field-completion-action", "PROHIBIT")  # As here, it blocks signing.
        control.tail = text[field.end : stop]
        paragraph.append(control)


def _control_for(field: Field, written: str) -> Element:
    if field.choices:
        select = Element("select", {"data-field-type": "SELECTION_LIST"})
        for choice in ("", *field.choices):  # The empty one keeps the first from being a default.
            SubElement(select, "option", name=choice, value=choice).text = choice
        return select
    if written.startswith("[#"):
        units = {"data-field-units": field.unit} if field.unit else {}
        return Element("input", {"type": "number", "data-field-type": "NUMBER", **units})
    hint = {"placeholder": written[1:-3]} if written.endswith(": ]") else {}
    return Element("input", {"type": "text", "data-field-type": "TEXT", **hint})
