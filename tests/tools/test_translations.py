"""The catalogues against the source. `python -m tools.translations` mends what it can."""

import json

import pytest

from hrgr_core.translation import LANGUAGES, SOURCE_LANGUAGE, translations
from tools.translations import (
    catalogue_faults,
    marked_in,
    marked_in_project,
    unmarked_in,
    unmarked_in_project,
    write_catalogue,
)

each_catalogue = pytest.mark.parametrize("language", sorted(LANGUAGES.keys() - {SOURCE_LANGUAGE}))


@pytest.fixture(scope="module")
def marked():
    return marked_in_project()


def test_every_mark_in_the_source_can_work(marked):
    assert marked.faults == []


def test_no_text_for_the_window_is_left_unmarked():
    assert unmarked_in_project() == []


@each_catalogue
def test_the_catalogue_holds_the_sources_texts_and_no_others(language, marked):
    assert translations(language).keys() == marked.texts


@each_catalogue
def test_every_text_is_translated_with_its_fields(language):
    assert catalogue_faults(translations(language)) == []


@pytest.mark.parametrize(
    ("source", "text", "fault"),
    [
        ("Saved", "", "not translated"),
        ("{} of {}", "第 {} 例", "other {} fields"),
        ("{} of {}", "{1} 例中的 {} 例", "cannot be filled"),
        ("{name}", "{姓名}", "other {} fields"),
        ("On {:%Y}", "于 {}", "other {} fields"),
        ("{} h", "{ 小时", "cannot be filled"),
        ("&File", "文件", "mnemonic"),
        ("Model (*.zip)", "模型", "file patterns"),
    ],
)
def test_a_faulty_translation_is_found(source, text, fault):
    (found,) = catalogue_faults({source: text})
    assert fault in found


def test_a_translation_may_reorder_its_fields():
    assert not catalogue_faults({"{} of {:.0%}": "{1:.0%} 中的 {0}"})


def test_an_update_keeps_adds_and_drops(tmp_path):
    known = {"Sign <b>": "签发 <b>", "Gone": "已删除"}
    write_catalogue(file := tmp_path / "zh_CN.json", known, {"Sign <b>", "Two\nlines "})
    assert json.loads(file.read_bytes()) == {"Sign <b>": "签发 <b>", "Two\nlines ": ""}


def test_every_kind_of_mark_is_collected():
    code = """
NAMES = [mark("A")]
def title(n):
    return f"{Message('B', ('x',))}", tr("C" if n else "D"), tr(NAMES[0])
"""
    marked = marked_in(code, "page.py")
    assert marked.faults == []
    assert marked.texts == set("ABCD")


@pytest.mark.parametrize(
    "code",
    [
        'TITLE = tr("Too early")',
        'def f(title=tr("Too early")): ...',
        'def f(n): return tr(f"{n} rows")',
        'def f(n): return tr("{} rows".format(n))',
        "def f(self, text): return self.tr(text)",
        'def f(page): return page.tr("Title")',
    ],
)
def test_a_mark_that_cannot_work_is_found(code):
    assert len(marked_in(code, "page.py").faults) == 1


@pytest.mark.parametrize(
    ("code", "count"),
    [
        ('raise HrgrError(f"There is no study {n}.")', 1),
        ('raise FileError(path, "is empty")', 1),
        ('button.setText("Save" if new else tr("Close"))', 1),
        ('QLineEdit(placeholderText="Your name")', 1),
        ('raise FileError(path, tr("line {} is empty").format(row["line number"]))', 0),
        ('label.setText(f"{name} · {day:%Y-%m-%d}")', 0),
        ('text_label(name, "heading")', 0),
        ('raise ValueError("for programmers")', 0),
    ],
)
def test_a_literal_that_bypasses_translation_is_found(code, count):
    assert len(unmarked_in(code, "page.py")) == count
