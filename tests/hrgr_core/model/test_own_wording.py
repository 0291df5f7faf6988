"""A draft takes a reader's wording, and says no more than it did."""

from dataclasses import replace

import pytest

from hrgr_core.drafts import Draft, DraftSentence, Guess, Question, Source
from hrgr_core.model.own_wording import OwnWording, SignedFindings, learn_wording, reworded
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.nlp.languages import language

ENGLISH = language("en")
HEART, LUNGS = "The heart is normal in size.", "The lungs are clear."
PLEURA = "There is no pneumothorax or pleural effusion."
OWN = "No effusion or pneumothorax. Lungs clear. Normal heart size."


def wording(*texts, times=4, written_in=ENGLISH):
    reports = [SignedFindings(str(n), text) for n, text in enumerate(texts * times)]
    return learn_wording(reports, written_in)


def draft(*sentences, **fields):
    made = (each if isinstance(each, DraftSentence) else template(each) for each in sentences)
    unseen = ("fracture", "nodule", "device", "degenerative", "scoliosis")
    return Draft("1", tuple(made), dict.fromkeys(FINDINGS, 0.0), not_assessed=unseen, **fields)


def template(text, *guesses):
    return DraftSentence(text, Source.TEMPLATE, "some-template", guesses=guesses)


def text_of(made):
    return " ".join(each.text for each in made.sentences)


def test_a_normal_draft_becomes_the_readers_and_can_become_anothers():
    plain = draft(HEART, LUNGS, PLEURA, "No acute bony abnormality.")
    own = reworded(plain, wording(OWN))
    assert text_of(own) == OWN
    assert {(each.source, each.template) for each in own.sentences} == {("reader", None)}
    assert [each.not_assessed for each in own.sentences] == [(), ("nodule",), ()]
    others = reworded(own, wording(f"Heart not enlarged. {LUNGS}"))
    assert [(each.text, each.source) for each in others.sentences] == [
        ("Heart not enlarged.", "reader"),
        (LUNGS, "template"),
    ]
    assert reworded(others, OwnWording()) == plain


@pytest.mark.parametrize(
    "habit",
    [
        "No rib fracture.",
        "The bones are intact.",
        "No pulmonary nodule.",
        "No lines or tubes.",
        "The trachea is midline.",
        "No foreign body.",
        "Normal study.",
        "The left costophrenic angle is sharp.",
        "The mediastinum is unchanged.",
        "Degenerative changes of the spine.",
        "PA and lateral views were obtained.",
        "Discussed with Dr Lee.",
    ],
)
def test_a_habit_never_adds_what_the_model_did_not_rule_out(habit):
    assert text_of(reworded(draft(HEART, LUNGS, PLEURA), wording(f"{OWN} {habit}"))) == OWN


@pytest.mark.parametrize(
    ("code", "habit"),
    [
        ("en", "The transplanted lungs are clear."),
        ("en", "Her lungs are clear."),
        ("en", "The lungs are clear on both views."),
        ("en", "No post-procedure pneumothorax."),
        ("en", "Heart size is normal for this AP portable technique."),
        ("zh", "张三双肺清晰。"),
        ("zh", "穿刺后未见气胸。"),
    ],
)
def test_what_is_true_of_some_patients_or_films_is_no_habit(code, habit):
    assert wording(habit, written_in=language(code)).sentences == ()


def test_what_the_model_cannot_assess_is_not_denied_by_name():
    made = replace(draft("The mediastinum is normal."), not_assessed=("mediastinal_widening",))
    own = wording("The mediastinum is normal with no lymphadenopathy.")
    assert own.sentences
    assert reworded(made, own) == made


def test_the_heart_and_lungs_are_described_whatever_else_the_reader_reports():
    plain = draft(HEART, LUNGS, PLEURA)
    assert (
        text_of(reworded(plain, wording("Heart not enlarged."))) == f"Heart not enlarged. {LUNGS}"
    )
    with_hands = wording(OWN, "No fracture.", "No acute fracture.")
    assert text_of(reworded(plain, with_hands)) == OWN


def test_nothing_open_or_stated_is_denied_and_a_question_keeps_a_place():
    answers = template("There is a pneumothorax."), template("There is no pneumothorax.")
    asking = draft(
        "The heart is enlarged.",
        "There is no pleural effusion.",
        described=("cardiomegaly",),
        suspected=("pneumothorax", "opacity"),
        questions=(Question("pneumothorax", 2, *answers),),
    )
    own = reworded(
        asking,
        wording(OWN, "No pneumothorax. No pleural effusion. Lungs clear. Heart size is enlarged."),
    )
    assert text_of(own) == "No pleural effusion. Heart size is enlarged."
    (question,) = own.questions
    assert (question.position, question.if_absent.text) == (0, "No pneumothorax.")


def test_a_finding_is_reworded_only_with_its_own_side_size_and_fields():
    own = wording(
        "Left pleural effusion is present.", "Small right pleural effusion.", "Pleural effusion."
    )
    sides = ("left", "right")
    left = template("There is left pleural effusion.", Guess(9, 13, sides))
    (sentence,) = reworded(draft(left, described=("effusion",)), own).sentences
    assert (sentence.text, sentence.guesses) == (
        "Left pleural effusion is present.",
        (Guess(0, 4, sides),),
    )
    for kept in (
        template("There is right pleural effusion.", Guess(9, 14, sides)),
        template("There is pleural effusion.", Guess(9, 9, sides)),
    ):
        assert reworded(draft(kept, described=("effusion",)), own).sentences == (kept,)


def test_otherwise_clear_follows_its_finding():
    own = wording(OWN, "Lungs otherwise clear. Normal heart size. There is atelectasis.")
    made = draft(
        "There is atelectasis.", "The lungs are otherwise clear.", described=("atelectasis",)
    )
    assert "There is atelectasis. Lungs otherwise clear." in text_of(reworded(made, own))


def test_a_habit_needs_three_patients_and_more_than_letting_drafts_stand():
    assert not wording(OWN, times=2).sentences
    assert not learn_wording([SignedFindings("one patient", OWN)] * 9, ENGLISH).sentences
    accepted = [SignedFindings(str(n), LUNGS, frozenset([LUNGS])) for n in range(30)]
    assert not learn_wording(accepted, ENGLISH).sentences
    typed = [SignedFindings(f"t{n}", "Lungs clear.") for n in range(8)]
    assert not learn_wording(typed[:3] + accepted, ENGLISH).sentences
    assert learn_wording(accepted + typed, ENGLISH).sentences == ("Lungs clear.",)


def test_a_new_habit_replaces_the_one_that_was_being_offered():
    old = [
        SignedFindings(str(n), "Lungs clear.", offered=frozenset(["Lungs clear."]))
        for n in range(50)
    ]
    new = [replace(each, text="Clear lungs.") for each in old[:8]]
    assert learn_wording(old + new, ENGLISH).sentences == ("Clear lungs.",)


def test_chinese():
    own = wording("双肺野清晰，心影大小正常。", written_in=language("zh"))
    made = draft("心影不大。", "两肺野清晰。", language="zh")
    assert [each.text for each in reworded(made, own).sentences] == [
        "双肺野清晰。",
        "心影大小正常。",
    ]
