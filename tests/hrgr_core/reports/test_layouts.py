from dataclasses import replace

import pytest

from hrgr_core.errors import FileError
from hrgr_core.nlp.labeller import label_report
from hrgr_core.nlp.languages import language
from hrgr_core.reports.layout_files import load_layout_file, parse_layout, write_layout_file
from hrgr_core.reports.layouts import (
    Heading,
    Layout,
    LayoutError,
    LayoutSet,
    choose_layout,
    stock_layouts,
)

EN, ZH = language("en"), language("zh")
WARD = Layout(
    "Ward",
    (Heading("A", ("lungs", "pleura"), "Clear."), Heading("Heart", ("heart",), "[Normal|Large].")),
    procedures=("portable", "AP"),
)


@pytest.mark.parametrize("layout", [WARD, *stock_layouts(EN), *stock_layouts(ZH)])
def test_a_layout_comes_back_from_its_file(layout, tmp_path):
    write_layout_file(layout, tmp_path / "file.txt")
    loaded = load_layout_file(tmp_path / "file.txt", layout.name)
    assert (loaded.layout, loaded.notes) == (layout, ())


def test_a_whole_report_gives_the_headings_of_its_findings():
    loaded = parse_layout(
        "EXAM: Chest\n\nFINDINGS:\n1. Lines/tubes: [None.]\n**Lungs and pleura:**\nClear.\n"
        "No effusion.\nBONES\nIntact.\nAdditional findings: None.\n\nIMPRESSION:\nNormal.",
        "House",
    )
    assert loaded.layout.headings == (
        Heading("Lines/tubes", ("devices",), "None."),
        Heading("Lungs and pleura", ("lungs", "pleura"), "Clear. No effusion."),
        Heading("BONES", ("bones",), "Intact."),
        Heading("Additional findings", ("general",), "None."),
    )
    assert [note.split(": ", 1)[1] for note in loaded.notes] == [
        "EXAM: Chest",
        "IMPRESSION:",
        "Normal.",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no headings"),
        ("The lungs are clear.", "no headings"),
        ("LUNGS: Clear.", "at least two"),
        ("LUNGS: Clear.\nLungs: Clear.", "twice"),
        ("LUNGS {liver}: Clear.\nHEART:", "no anatomy “liver”"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(text, cause, tmp_path):
    (path := tmp_path / "house.txt").write_text(text)
    with pytest.raises(FileError, match=f"house.txt.*{cause}"):
        load_layout_file(path)


def test_the_procedure_chooses_before_the_reader_and_the_reader_before_the_department():
    department, reader = LayoutSet((WARD,), "Headed"), LayoutSet(in_use="Prose")
    assert choose_layout([reader, department], "XR CHEST_AP", EN) == WARD
    assert choose_layout([reader, department], "Chest radiograph", EN).name == "Prose"
    assert choose_layout([LayoutSet(), department], "", EN).name == "Headed"
    assert choose_layout([LayoutSet()], "", EN).name == "Prose"


def test_a_report_in_another_language_gets_the_stock_headings_of_that_language():
    assert choose_layout([LayoutSet((WARD,), "Ward")], "portable", ZH) == stock_layouts(ZH)[1]


def test_a_renamed_layout_stays_in_use_and_takes_no_others_name():
    layouts = LayoutSet((WARD, replace(WARD, name="Other")), "Ward")
    assert layouts.saving(replace(WARD, name="ICU"), "Ward").in_use == "ICU"
    for name in ("other", "prose"):
        with pytest.raises(LayoutError, match="Another layout"):
            layouts.saving(replace(WARD, name=name), "Ward")


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("LINES AND TUBES:", {}),
        ("LUNGS AND PLEURA: The lungs are clear.", {"opacity": "absent"}),
        ("Heart: enlarged, trachea midline.", {"cardiomegaly": "present"}),
        ("心脏及纵隔：心影增大。", {"cardiomegaly": "present"}),
    ],
)
def test_a_heading_says_nothing_by_itself(text, labels):
    assert label_report(text, EN) == labels
