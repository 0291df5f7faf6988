import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QInputMethodEvent, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QApplication

from hrgr_app.ui.editor.form import ReportForm
from hrgr_app.ui.editor.marks import Mark, mark_format, marked_ranges
from hrgr_core.drafts import Draft, DraftSentence, Source
from hrgr_core.reports.provenance import TYPED, Origin, SourcedText
from hrgr_core.reports.report import StoredDraft
from tests.support.drafts import a_document, a_draft, draft_of
from tests.support.editing import enter_with_input_method, load_findings, paste
from tests.support.window import select

CONTROL = Qt.KeyboardModifier.ControlModifier
OFFERED = SourcedText.from_draft(a_draft())


@pytest.fixture
def form(qtbot, theme):
    widget = ReportForm(a_document())
    qtbot.addWidget(widget)
    widget.show()
    widget.document.apply_draft(StoredDraft(1, 1, a_draft()))
    return widget


@pytest.fixture
def editor(form):
    return form.findings


def typed(editor):
    return [text for text, origin in editor.sourced_text().pieces() if origin == TYPED]


@pytest.mark.parametrize("replacing", [False, True])
@pytest.mark.parametrize("way", ["keys", "input method", "paste"])
def test_entered_text_is_the_radiologists_through_undo_and_redo(qtbot, editor, way, replacing):
    select(editor, "normal")
    if not replacing:
        editor.moveCursor(QTextCursor.MoveOperation.Left)
    {"keys": qtbot.keyClicks, "input method": enter_with_input_method, "paste": paste}[way](
        editor, "ab"
    )
    edited = editor.sourced_text()
    assert edited.text.startswith("The heart is ab in" if replacing else "The heart is abnormal")
    assert typed(editor) == ["ab"]

    steps = 0
    while editor.document().isUndoAvailable():
        qtbot.keyClick(editor, Qt.Key.Key_Z, CONTROL)
        steps += 1
    assert editor.sourced_text() == OFFERED
    for _ in range(steps):
        editor.redo()
    assert editor.sourced_text() == edited


def test_a_typed_word_is_one_step_to_undo(qtbot, editor):
    editor.moveCursor(QTextCursor.MoveOperation.End)
    qtbot.keyClicks(editor, " Nodule")
    editor.undo()
    assert editor.sourced_text() == OFFERED


@pytest.mark.parametrize("insert", [ReportForm.insert_sentence, lambda f, t: paste(f.findings, t)])
def test_what_is_typed_after_an_insertion_is_undone_by_itself(qtbot, form, editor, insert):
    editor.moveCursor(QTextCursor.MoveOperation.End)
    qtbot.keyClicks(editor, " Nodule. ")
    before = editor.toPlainText()
    insert(form, "It measures 12 mm.")
    inserted = editor.toPlainText()
    qtbot.keyClicks(editor, "x")
    editor.undo()
    assert editor.toPlainText() == inserted
    editor.undo()
    assert editor.toPlainText() == before


def test_typing_where_the_cursor_starts_does_not_run_into_the_draft(qtbot, editor):
    qtbot.keyClicks(editor, "Rotated film.")
    assert editor.toPlainText() == f"Rotated film. {OFFERED.text}"
    assert typed(editor) == ["Rotated film."]


def test_undoing_a_deletion_brings_back_the_template(qtbot, editor):
    select(editor, "The heart is normal in size.")
    qtbot.keyClick(editor, Qt.Key.Key_Delete)
    editor.selectAll()
    qtbot.keyClick(editor, Qt.Key.Key_Z, CONTROL)
    assert editor.sourced_text() == OFFERED


def test_rich_text_is_pasted_as_plain_text(editor):
    editor.selectAll()
    paste(editor, "<b>Mass</b>\r\n5\u00a0cm\x00", html="<h1 style='color: red'>Mass</h1>")
    assert editor.sourced_text() == SourcedText.typed("<b>Mass</b>\n5\u00a0cm")


def test_a_character_outside_the_basic_plane_shifts_nothing(form, editor):
    sentences = (
        DraftSentence("𠮷 is first.", Source.TEMPLATE, "one"),
        DraftSentence("Second.", Source.GENERATED),
        DraftSentence("Third.", Source.TEMPLATE, "three"),
    )
    form.document.apply_draft(StoredDraft(1, 1, Draft("m", sentences)))
    start = editor.sourced_text().text.index("Second.")
    editor.replace(start, start + len("Second."), SourcedText.typed("Other."))

    assert editor.toPlainText() == "𠮷 is first. Other. Third."
    assert typed(editor) == ["Other."]
    painted = editor.document().firstBlock().layout().formats()
    assert [(run.start, run.length) for run in painted] == [(0, 12), (20, 6)]


def test_a_composition_is_committed_as_it_stands(editor):
    editor.moveCursor(QTextCursor.MoveOperation.End)
    QApplication.sendEvent(editor, QInputMethodEvent("结节", []))
    assert editor.sourced_text() == OFFERED
    editor.commit_composition()
    assert (typed(editor), editor.composition()) == (["结节"], "")


def test_the_enter_that_signed_the_last_study_types_nothing(qtbot, editor):
    load_findings(editor, OFFERED)
    for _ in range(3):
        qtbot.keyClick(editor, Qt.Key.Key_Return)
    assert editor.sourced_text() == OFFERED
    qtbot.keyClick(editor, Qt.Key.Key_End, CONTROL)
    for _ in range(3):
        qtbot.keyClick(editor, Qt.Key.Key_Return)
    assert typed(editor) == ["\n\n\n"]


def test_undo_never_reaches_the_text_that_was_loaded_before(qtbot, editor):
    qtbot.keyClicks(editor, "First patient. ")
    load_findings(editor, SourcedText.typed("Second patient."))
    editor.undo()
    assert editor.toPlainText() == "Second patient."


def test_a_sentence_that_lost_a_word_no_longer_looks_like_the_models(qtbot, editor):
    def marks():
        return [each.marks for each in marked_ranges({None: a_draft()}, editor.sourced_text())]

    assert marks() == [(Mark.TEMPLATE,), (Mark.NOT_ASSESSED,)]
    select(editor, "normal ")
    qtbot.keyClick(editor, Qt.Key.Key_Backspace)
    assert marks() == [(Mark.NOT_ASSESSED,)]


def test_the_rest_of_an_unassessed_denial_is_still_marked_as_that():
    rest = SourcedText.from_pieces([("No pneumothorax.", Origin(Source.TEMPLATE, "no-air"))])
    assert marked_ranges({None: draft_of("neither")}, rest)[-1].marks == (Mark.NOT_ASSESSED,)


def test_no_two_marks_differ_by_colour_alone():
    formats = [mark_format(mark) for mark in Mark]
    shapes = {
        (f.background().style(), f.fontItalic(), f.underlineStyle(), f.fontWeight())
        for f in formats
    }
    assert len(shapes) == len(Mark)


EDITS = st.lists(
    st.tuples(
        st.sampled_from(["keys", "input method", "paste", "delete", "swap", "undo, redo"]),
        st.integers(0, 80),
        st.integers(0, 12),
        st.text("ab .𠮷结\n", min_size=1, max_size=4),
    ),
    max_size=6,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(edits=EDITS)
def test_provenance_follows_any_edits(qtbot, editor, edits):
    load_findings(editor, OFFERED)
    expected: list[tuple[str, Origin]] = [(c, o) for text, o in OFFERED.pieces() for c in text]
    for way, position, length, text in edits:
        start = min(position, len(expected))
        end = min(start + length, len(expected))
        units = [
            len("".join(c for c, _ in expected[:i]).encode("utf-16-le")) // 2 for i in (start, end)
        ]
        cursor = editor.textCursor()
        cursor.setPosition(units[0])
        cursor.setPosition(units[1], QTextCursor.MoveMode.KeepAnchor)
        editor.setTextCursor(cursor)
        origin = TYPED
        if way == "keys" and end == 0 and editor.report.is_untouched(editor.section):
            text = text.lstrip()
        opens_text = text and end == 0 and (way, text[0]) != ("keys", "\n")
        if opens_text and way in ("keys", "input method", "paste") and expected:
            first, source = expected[0][0], expected[0][1].source
            if source is not Source.USER and first not in " 𠮷结":
                expected.insert(0, (" ", Origin(source)))
        if way == "undo, redo":
            steps = min(length, editor.document().availableUndoSteps())
            for step in [editor.undo] * steps + [editor.redo] * steps:
                step()
                assert editor.sourced_text().text == editor.toPlainText()
            end, text = start, ""
        elif way == "swap":
            text, origin = text.replace("\n", " "), Origin(Source.TEMPLATE, "other")
            editor.replace(start, end, SourcedText.from_pieces([(text, origin)]))
        elif way == "delete":
            text = ""
            cursor.removeSelectedText()
        elif way == "keys":
            for character in text:
                key = Qt.Key.Key_Return if character == "\n" else 0
                press = QKeyEvent(QEvent.Type.KeyPress, key, Qt.KeyboardModifier(0), character)
                QApplication.sendEvent(editor, press)
        else:
            {"paste": paste, "input method": enter_with_input_method}[way](editor, text)
        expected[start:end] = [(character, origin) for character in text]
        assert editor.sourced_text() == SourcedText.from_pieces(expected)
    while editor.document().isUndoAvailable():
        editor.undo()
    assert editor.sourced_text() == OFFERED
    while editor.document().isRedoAvailable():
        editor.redo()
    assert editor.sourced_text() == SourcedText.from_pieces(expected)
