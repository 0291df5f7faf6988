import pydicom
import pytest

from hrgr_core.interop.dicom.structured_report import parse_structured_report
from tests.support.images import item, write_dicom, write_structured_report


def name(value, meaning):
    return [item(CodeValue=value, CodingSchemeDesignator="DCM", CodeMeaning=meaning)]


def node(kind, concept, *children, relation="CONTAINS", **values):
    return item(
        RelationshipType=relation,
        ValueType=kind,
        ConceptNameCodeSequence=concept,
        ContentSequence=list(children) or None,
        **values,
    )


@pytest.fixture
def read(tmp_path):
    def read_(*content, encoding=None, **attributes):
        path = write_structured_report(tmp_path / "sr", ContentSequence=list(content), **attributes)
        return parse_structured_report(pydicom.dcmread(path), encoding)

    return read_


def test_other_writers_reports(shared_data):
    letter, nested, damaged = (
        parse_structured_report(pydicom.dcmread(shared_data / "dicom" / f"sr_{each}.dcm"))
        for each in ("report01", "comprehensive", "basic_text")
    )
    assert [each.heading for each in letter.sections] == ["Description", "Diagnosis", "Treatment"]
    assert (letter.is_verified, letter.is_complete, letter.section("findings")) == (
        False,
        False,
        "",
    )
    assert "A mass of" in nested.text
    assert "3 cm" in nested.text
    assert "Sample Text\nA\nB\nC" in nested.text
    assert (nested.authors[0], len(nested.predecessors)) == ("Riesmeier, Jörg", 1)
    assert damaged.text == "Section Heading\nReport Text: Enter text"


def test_sections_are_known_by_their_codes_inside_a_wrapper(read):
    lines = [node("TEXT", name("121071", "Finding"), TextValue=each) for each in ("One.", "Two.")]
    findings = node("CONTAINER", name("121070", "Befund"), *lines)
    history = node("CONTAINER", name("X1", "Old"), node("TEXT", None, TextValue="Pneumonia."))
    report = read(node("CONTAINER", name("X0", "Body"), history, findings))
    assert report.section("findings") == "One.\nTwo."
    assert report.text == "Old\nPneumonia.\n\nBefund\nOne.\nTwo."


def test_a_coded_finding_keeps_the_modifier_that_denies_it(read):
    absent = node(
        "CODE",
        name("X2", "Presence"),
        relation="HAS CONCEPT MOD",
        ConceptCodeSequence=name("X3", "Absent"),
    )
    finding = node(
        "CODE", name("121071", "Finding"), absent, ConceptCodeSequence=name("X4", "Pneumothorax")
    )
    assert read(finding).section("findings") == "Pneumothorax\nPresence: Absent"


def test_undeclared_chinese_is_read_with_the_sites_encoding(read):
    text = node("TEXT", name("121071", "Finding"), TextValue="心影增大\r\n未见积液".encode("gbk"))
    assert read(text, encoding="gbk").section("findings") == "心影增大\n未见积液"


def test_an_invalid_date_or_an_empty_report_is_no_failure(read):
    report = read(ContentDate="20241399")
    assert (report.text, report.written_at, report.authors) == ("", None, ())


def test_images_and_dose_records_are_not_reports(read, tmp_path):
    assert read(ConceptNameCodeSequence=name("113701", "X-Ray Radiation Dose Report")) is None
    assert parse_structured_report(pydicom.dcmread(write_dicom(tmp_path / "image"))) is None
