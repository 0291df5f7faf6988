"""The catalogues against the source. `python -m tools.translations` mends what it can."""

import pytest
from PySide6.QtCore import QTranslator

from hrgr_core.translation import LANGUAGES, SOURCE_LANGUAGE, catalogue_file
from tools.translations import catalogue
from tools.translations.sources import Message, marked_in, marked_in_project
from tools.translations.unmarked import unmarked_in, unmarked_in_project

each_catalogue = pytest.mark.parametrize(
    "file", [catalogue_file(code) for code in LANGUAGES if code != SOURCE_LANGUAGE], ids=str
)


@pytest.fixture(scope="module")
def marked():
    return marked_in_project()


def test_every_mark_in_the_source_can_work(marked):
    assert marked.faults == []


def test_no_text_for_the_window_is_left_unmarked():
    assert unmarked_in_project() == []


@each_catalogue
def test_the_catalogue_holds_the_sources_texts_and_no_others(file, marked):
    assert catalogue.read(file).keys() == marked.messages


@each_catalogue
def test_every_text_is_translated_with_its_fields(file):
    assert list(catalogue.faults(catalogue.read(file))) == []


@each_catalogue
def test_the_compiled_catalogue_says_the_same(file, qapp):
    compiled, written = QTranslator(), catalogue.read(file)
    assert compiled.load(str(file.with_suffix(".qm")))
    assert {message: compiled.translate(*message) or "" for message in written} == written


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
    (found,) = catalogue.faults({Message("Any", source): text})
    assert fault in found


def test_a_translation_may_reorder_its_fields():
    assert not list(catalogue.faults({Message("Any", "{} of {:.0%}"): "{1:.0%} 中的 {0}"}))


def test_an_update_keeps_moves_adds_and_drops(tmp_path):
    known = {Message("Old", "Sign <b>"): "签发 <b>", Message("Old", "Gone"): "已删除"}
    moved, new = Message("New", "Sign <b>"), Message("New", "Two\nlines ")
    catalogue.write(file := tmp_path / "a.ts", "zh_CN", catalogue.updated(known, {moved, new}))
    catalogue.compile_for_qt(file)
    assert catalogue.read(file) == {moved: "签发 <b>", new: ""}
    assert "签发".encode("utf-16-be") in file.with_suffix(".qm").read_bytes()


def test_texts_are_filed_where_they_are_looked_up():
    code = """
NAMES = [mark("A")]
class Page:
    def title(self):
        return f"{self.tr('B')}", tr("C" if self else "D"), tr(NAMES[0])
"""
    marked = marked_in(code, "page.py")
    assert marked.faults == []
    assert marked.messages == {("Page", "B"), *(("Messages", text) for text in "ACD")}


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
        ('button.setText("Save" if new else self.tr("Close"))', 1),
        ('QLineEdit(placeholderText="Your name")', 1),
        ('raise FileError(path, tr("line {} is empty").format(row["line number"]))', 0),
        ('label.setText(f"{name} · {day:%Y-%m-%d}")', 0),
        ('text_label(name, "heading")', 0),
        ('raise ValueError("for programmers")', 0),
    ],
)
def test_a_literal_that_bypasses_translation_is_found(code, count):
    assert len(unmarked_in(code, "page.py")) == count
