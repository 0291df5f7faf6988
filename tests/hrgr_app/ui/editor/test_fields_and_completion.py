import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAccessible, QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QApplication

from hrgr_app.services.templates import Curation
from hrgr_core.drafts import Draft, DraftSentence, Guess, Source
from hrgr_core.reports.provenance import Fate, Origin, SourcedText
from hrgr_core.templates.library import Template, TemplateLibrary
from tests.support.drafts import draft_of, fates_of, guessing_draft
from tests.support.editing import load_findings
from tests.support.report_driver import press, write


def send_key(editor, key, text, *, is_held=False):
    event = QKeyEvent(QEvent.Type.KeyPress, key, Qt.KeyboardModifier(0), text, is_held)
    QApplication.sendEvent(editor, event)


def test_a_guessed_side_is_a_field_that_tab_passes_and_only_enter_confirms(typing):
    typing.begin(guessing_draft())
    press("Tab")
    assert typing.choices()[1] == "2   right   (the model's guess)"
    press("Tab")
    assert typing.form.impression.hasFocus()
    assert "a [right|left|bilateral] pleural" in typing.text()

    press("Backtab", "Home", "Ctrl+Home", "Tab")
    send_key(typing.editor, Qt.Key.Key_Return, "\r", is_held=True)
    assert "[right|" in typing.text()
    press("Return")
    assert "a right pleural" in typing.text()
    assert set(fates_of(guessing_draft(), typing.editor.sourced_text())) == {Fate.KEPT}
    press("Ctrl+Z")
    assert "[right|" in typing.text()


@pytest.mark.parametrize(
    "field", ["[left|right]", "[right|left|bilateral]", "[bilateral|left|right]", "[right/left]"]
)
def test_right_is_always_the_same_key(typing, field):
    load_findings(typing.editor, SourcedText.typed(f"A {field} effusion."))
    press("Tab")
    assert typing.choices()[:2] == ["1   left", "2   right"]
    write("2")
    assert typing.text() == "A right effusion."


@pytest.mark.parametrize("size", ["2 cm", "1.5 cm", "0.8cm", "2mm", "3 mm deep"])
def test_a_dictated_size_chooses_no_side(typing, size):
    load_findings(typing.editor, SourcedText.typed("A [left|right|bilateral] rim. A [# mm] scar."))
    press("Tab")
    write(size)
    assert typing.text() == f"A {size} rim. A [# mm] scar."


@pytest.mark.parametrize("phrase", ["2 nodules", "1. Small", "2nd rib", "12 mm", "1-2 cm", "3 x 4"])
@pytest.mark.parametrize("rest", ["rim.", "[# cm] rim.", "[upper|lower] rim."])
def test_a_dictated_phrase_that_begins_with_a_digit_chooses_nothing(typing, phrase, rest):
    load_findings(typing.editor, SourcedText.typed(f"See [left|right|bilateral] {rest}"))
    press("Tab")
    write(phrase)
    assert typing.text() == f"See {phrase} {rest}"


def test_a_typist_chooses_and_types_on(typing):
    load_findings(typing.editor, SourcedText.typed("A [left|right] rim."))
    press("Tab")
    for number, character in enumerate("2 basal", 1):
        key = QKeyEvent(QEvent.Type.KeyPress, 0, Qt.KeyboardModifier(0), character)
        key.setTimestamp(150 * number)
        QApplication.sendEvent(typing.editor, key)
    assert typing.text() == "A right basal rim."


def test_digits_choose_in_one_field_after_another_but_not_past_the_last(typing):
    load_findings(
        typing.editor, SourcedText.typed("A [left|right] [# cm] mass. A [left|right] rim.")
    )
    press("Tab")
    write("12")
    press("Tab")
    write("12 mm")
    assert typing.text() == "A left 2 cm mass. A 12 mm rim."


def test_a_choice_is_never_taken_back_into_another_report(typing):
    load_findings(typing.editor, SourcedText.typed("A [left|right] rim."))
    press("Tab")
    write("1")
    load_findings(typing.editor, SourcedText())
    write("2 cm.")
    assert typing.text() == "2 cm."


def test_a_digit_that_is_no_choice_is_typed(typing):
    load_findings(typing.editor, SourcedText.typed("A [small|large] nodule."))
    press("Tab")
    write("7 mm")
    assert typing.text() == "A 7 mm nodule."


def test_enter_chooses_no_side_that_the_model_did_not_guess(typing):
    typing.begin(draft_of("fluid"))
    press("Tab", "Return")
    assert typing.text() == "There is [left|right] pleural effusion."
    write("2")
    assert typing.text() == "There is right pleural effusion."


@pytest.mark.parametrize(
    ("typed", "size"),
    [
        ("12", "a 12 mm"),
        ("8 mm", "an 8 mm"),
        ("18 mm", "an 18 mm"),
        ("110", "a 110 mm"),
        ("1.5cm", "a 1.5cm"),
        ("8 x 6", "an 8 x 6 mm"),
        ("tiny", "a tiny"),
    ],
)
def test_a_shortcut_expands_and_its_measurement_has_one_unit(typing, typed, size):
    write(f"nod {typed}")
    press("Tab")
    write("1")
    assert typing.text().strip() == f"There is {size} nodule in the left lung."


def test_the_article_follows_a_choice_and_is_undone_with_it(typing):
    choices = Guess(2, 7, ("lower", "upper"))
    sentence = DraftSentence("A lower lobe mass.", Source.GENERATED, guesses=(choices,))
    draft = Draft("scripted-1", (sentence,))
    typing.begin(draft)
    press("Tab")
    write("1")
    assert typing.text() == "An upper lobe mass."
    assert fates_of(draft, typing.editor.sourced_text()) == [Fate.KEPT]
    press("Ctrl+Z")
    assert typing.text() == "A [lower|upper] lobe mass."


def test_a_shortcut_inside_a_word_or_in_pasted_text_stays_text(typing):
    write("Anod ")
    typing.editor.insertPlainText("cmg and ")
    assert typing.text() == "Anod cmg and "


def test_one_undo_gives_back_the_shortcut(typing):
    write("cmg ")
    assert typing.text() == "The heart is enlarged. "
    press("Ctrl+Z")
    assert typing.text() == "cmg"


def test_completion_follows_the_policy_and_tab_takes_it_as_the_radiologists(typing):
    typing.suggestions.probabilities = {"big-heart": 0.6, "heart": 0.3}
    write("The hea")
    assert typing.completions() == ["The heart is enlarged.", "The heart is normal in size."]
    press("Tab")
    chosen = ("The heart is enlarged.", Origin(Source.USER, "big-heart"))
    assert list(typing.editor.sourced_text().pieces()) == [chosen]
    assert typing.completions() == []


def test_a_sentence_that_the_section_has_is_not_offered_again(typing):
    typing.suggestions.probabilities = {"heart": 0.6, "big-heart": 0.3}
    write("The hea")
    press("Tab")
    write(" The hea")
    assert typing.text() == "The heart is normal in size. The hea"
    assert "The heart is normal in size." not in typing.completions()


def test_a_template_that_is_not_learned_says_so(typing):
    write("left pneumo")
    assert typing.completions() == ["There is a left pneumothorax."]


def test_enter_is_a_new_line_until_the_list_is_entered(typing):
    write("pneumo")
    press("Return")
    write("lungs")
    press("Down", "Return")
    assert typing.text() == "pneumo\nThe lungs are clear."


def test_tab_never_turns_a_typed_finding_into_its_denial(typing):
    write("Rib fracture")
    assert typing.completions() == ["No rib fracture."]
    press("Tab")
    assert (typing.text(), typing.form.impression.hasFocus()) == ("Rib fracture", True)


def test_typing_inside_a_drafts_sentence_offers_nothing(typing):
    typing.begin(draft_of("heart"))
    press("End", "Backspace")
    write(" lung")
    assert typing.completions() == []


def test_a_dead_key_arrives_while_the_list_is_open(typing):
    write("nod")
    assert typing.completions()
    send_key(typing.editor, Qt.Key.Key_Dead_Acute, "")
    send_key(typing.editor, Qt.Key.Key_Space, "´")
    send_key(typing.editor, Qt.Key.Key_Eacute, "é")
    assert typing.text() == "nod´é"


def test_an_input_method_keeps_its_keys_while_the_list_is_open(typing):
    write("nod")
    QApplication.sendEvent(typing.editor, QInputMethodEvent("jie", []))
    assert (typing.completions(), typing.editor.hasFocus()) == ([], True)
    commit = QInputMethodEvent()
    commit.setCommitString("结节 ")
    QApplication.sendEvent(typing.editor, commit)
    assert typing.editor.sourced_text() == SourcedText.typed("nod结节 ")


def test_a_list_does_not_outlive_its_patients_text(typing):
    write("The hea")
    load_findings(typing.editor, SourcedText.typed("Another patient."))
    assert typing.completions() == []
    press("Tab")
    assert typing.text() == "Another patient."


def test_to_assistive_software_the_findings_are_a_named_text_control(typing):
    write("Dictated.")
    control = QAccessible.queryAccessibleInterface(typing.editor)
    assert control.role() == QAccessible.Role.EditableText
    assert control.text(QAccessible.Text.Name) == "Findings"
    assert control.text(QAccessible.Text.Value) == "Dictated."


def test_a_macro_is_found_by_its_name_and_comes_with_its_lines_and_fields(
    typing, store, monkeypatch
):
    text = "A [left|right] tube.\n\nGap: [# mm]\nIMPRESSION: Tube in place"
    macro = Template("macro-1", text, shortcut="chest tube check", manual=True)
    library = TemplateLibrary([macro], typing.form.document.language)
    monkeypatch.setattr(store, "curation", Curation(library))
    write("Chest tube check ")
    assert typing.text() == "Chest tube check "
    assert typing.completions()[0].startswith("chest tube check  →  A [left|right] tube. ¶ Gap")
    press("Tab")
    write("2")
    write("12")
    assert typing.text() == "A right tube.\n\nGap: 12 mm"
    assert typing.form.document.report().impression == "Tube in place"


def test_completion_begins_after_a_heading_and_keeps_it(typing):
    typing.editor.insertPlainText("LUNGS: Clear.\nHEART: ")
    write("enlarged")
    press("Tab")
    assert typing.text() == "LUNGS: Clear.\nHEART: The heart is enlarged."
