"""IHE MRRT templates as layouts. The files imitate real ones, in our own words."""

from xml.etree import ElementTree

import pytest

from hrgr_core.errors import FileError
from hrgr_core.nlp.languages import all_languages
from hrgr_core.reports.arranging import arranged
from hrgr_core.reports.editing import sentences_of
from hrgr_core.reports.layout_files import load_layout_file, write_layout_file
from hrgr_core.reports.layouts import Heading, Layout, stock_layouts
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.templates.library import TemplateLibrary

HEAD = """<!DOCTYPE html><html><head><meta charset="UTF-8"><title>Other</title>
<meta content="Ward film" name="dcterms.title"/><meta content="en" name="dcterms.language"/>
<script type="text/xml"><!-- <term><code meaning="left open"></term> --></script></head><body>"""


def section(title, content):
    return f'<section data-section-name="{title}"><header>{title}</header>{content}</section>'


def select(*options, selected=None):
    listed = (f'<option value="x"{" selected" * (o == selected)}>{o}' for o in options)
    return f"<select>{''.join(listed)}</select>"


@pytest.fixture
def load(tmp_path):
    def loaded(body, name="a.html", head=HEAD, encoding="utf-8"):
        (tmp_path / name).write_text(f"{head}{body}</body></html>", encoding=encoding)
        return load_layout_file(tmp_path / name)

    return loaded


def texts(loaded):
    return {heading.title: heading.default for heading in loaded.layout.headings}


def test_labels_become_headings_and_the_other_sections_are_noted(load):
    findings = """
        <p><label for="a">Heart:</label> <input type="text" id="a" value="Not enlarged."/>
        <p><label>Lungs &amp; pleura</label>: <textarea> Both lungs are clear. </textarea></p>
        <p><input name="Bones" value="Intact."></p>
        <table><tr><td>Lines and tubes</td><td><input type="text"></td></tr></table>
        <mark>Look at the apices.</mark><div hidden>Abdomen: Normal.</div>"""
    others = section("Comparison", "<textarea/>") + section(
        "Impression", "<textarea>Well.</textarea>"
    )
    loaded = load(section("Findings", findings) + others)
    assert loaded.layout == Layout(
        "Ward film",
        (
            Heading("Heart", ("heart",), "Not enlarged."),
            Heading("Lungs & pleura", ("lungs", "pleura"), "Both lungs are clear."),
            Heading("Bones", ("bones",), "Intact."),
            Heading("Lines and tubes", ("devices",), ""),
        ),
    )
    assert loaded.notes == ("Left out, since a layout holds only the findings: Impression “Well.”",)


def test_subsections_become_headings_and_controls_become_fields(load):
    tube = (
        f"<p>A {select('--select--', 'left', 'right')} line ends "
        '<input type="number" value="3"/> cm from <input type="text">\n.</p>'
    )
    heart = (
        "<p><label>Text:</label><textarea></textarea></p><p><label>Size:</label>"
        '<input type="radio" name="r" id="r1"><label for="r1">small</label>'
        '<input type="radio" name="r" value="large">'
    )
    nested = section("1. Devices:", tube) + section("Chest", section("Heart", heart))
    assert texts(load(section("Observations:", nested))) == {
        "Devices": "A [left|right] line ends [# cm] from [ ].",
        "Heart": "Size: [small|large].",
    }


@pytest.mark.parametrize(
    ("control", "default"),
    [
        (select("The lungs are clear.", "There is edema."), "The lungs are clear."),
        (f"There is {select('no', 'mild')} edema.", "There is no edema."),
        (f"They are {select('hazy', 'clear', selected='clear')}.", "They are clear."),
        (select("There is edema.", "They are clear."), "[There is edema.|They are clear.]"),
        (f"{select('Mild', 'Severe', selected='Severe')} edema.", "[Severe|Mild] edema."),
        (f"The {select('left', 'right', selected='left')} is clear.", "The [left|right] is clear."),
        (
            '<input type="checkbox" value="Edema."><input type="checkbox" checked value="Clear.">',
            "Clear.",
        ),
    ],
)
def test_only_a_normal_preset_becomes_default_text(load, control, default):
    lines = f"<p><label>Lungs:</label>{control}</p><p>Heart: Normal.</p>"
    assert texts(load(section("Findings", lines)))["Lungs"] == default


def test_one_box_holds_prose_or_headed_lines(load):
    prose = load(section("Findings", "<textarea>No edema.\nNo effusion.</textarea>"))
    assert texts(prose) == {"": "No edema. No effusion."}
    headed = load(
        section("Findings", "<textarea>Good film.\nLUNGS: Clear.\nHEART:\nNormal.</textarea>")
    )
    assert texts(headed) == {"OTHER": "Good film.", "LUNGS": "Clear.", "HEART": "Normal."}


def test_a_chinese_template_in_its_code_page_and_under_any_name(load):
    lines = '<p><label>两肺：</label><input value="两肺纹理清晰。"></p><p>心脏：心影大小正常。</p>'
    loaded = load(section("影像所见", lines), "胸片.txt", encoding="gbk")
    assert loaded.layout.language == "zh"
    assert texts(loaded) == {"两肺": "两肺纹理清晰。", "心脏": "心影大小正常。"}


OWN = Layout(
    'A <b> & "c"',
    (
        Heading("Chest wall", ("bones", "abdomen"), "Lungs: <not> here & </textarea>."),
        Heading("Tubes", ("devices",), "A [left|right] tube ends [# mm] from [place: ], [#] [ ]."),
        Heading("Lungs", ("lungs",), "[The lungs are clear.|There is edema.]"),
        Heading("Other", ("general",), "[ ]"),
        Heading("Heart", ("heart",)),
    ),
    procedures=("portable", "AP chest"),
)
STOCK = [layout for language in all_languages() for layout in stock_layouts(language)]


@pytest.mark.parametrize(
    "layout", [OWN, Layout("P", (Heading("", ("general",), "Note: no edema."),)), *STOCK]
)
def test_an_export_is_well_formed_and_comes_back_whole(tmp_path, layout):
    write_layout_file(layout, path := tmp_path / "a.html")
    root = ElementTree.parse(path).getroot()
    assert root.find("head/meta[@name='dcterms.title']").get("content") == layout.name
    ids = [each.get("id") for each in root.iter() if each.get("id")]
    assert len(ids) == len(set(ids))
    assert {entry.get("ORIGTXT") for entry in root.iter("entry")} <= set(ids)
    loaded = load_layout_file(path)
    assert (loaded.layout, loaded.notes) == (layout, ())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEAD + "<p>Sign in</p>", "not an MRRT template"),
        (HEAD + section("Impression", "Well."), "no section of findings"),
        (HEAD + section("Findings", "<p>Lungs: No edema.</p>")[:-22], "cut short"),
        (HEAD.replace('"en"', '"de"') + section("Befund", "Gut."), "language 'de'"),
        (HEAD + "<div>" * 200, "nested too deeply"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, text, cause):
    (path := tmp_path / "a.html").write_text(text)
    with pytest.raises(FileError, match=rf"a\.html.*{cause}"):
        load_layout_file(path)


def test_a_draft_follows_a_template_and_never_cuts_a_field_in_two(load):
    lines = (
        f"<p>Heart: {select('The heart is normal in size.', 'There is cardiomegaly.')}</p>"
        f"<p>Pleura: {select('', 'No effusion. No pneumothorax.', 'An effusion. No mass.')}</p>"
        '<p>Bones: <input value="No fracture."></p>'
    )
    layout, english = load(section("Findings", lines)).layout, all_languages()[0]
    stated = sentences_of(SourcedText.typed("The heart is enlarged. A left pneumothorax."), english)
    assert arranged(stated, TemplateLibrary((), english), layout).text.split("\n") == [
        "Heart: The heart is enlarged.",
        "Pleura: A left pneumothorax.",
        "Bones: No fracture.",
    ]
