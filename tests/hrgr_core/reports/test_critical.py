import pytest

from hrgr_core.reports.critical import (
    MAJOR_DISCREPANCY,
    CriticalRecord,
    is_unanswered,
    subjects_in_words,
    untold,
)
from hrgr_core.reports.discrepancies import changed_sections
from hrgr_core.reports.provenance import DiffKind
from hrgr_core.reports.report import Report


@pytest.mark.parametrize(
    ("note", "is_told"),
    [
        ("Discussed with Dr Lee at 14:05.", True),
        ("Paged Dr Lee, no answer. Then phoned Dr Wu.", True),
        ("已电话通知急诊科王医生。", True),
        ("Findings and recommendations were discussed with Dr Lee by Dr Wu, radiologist.", True),
        ("Paged and discussed with the ED resident, Dr Lee.", True),
        ("The result was given to Nurse Kim.", True),
        ("放射科李医生已电话通知急诊科王医生。", True),
        ("I have personally reviewed the images and agree with the resident's report.", False),
        ("I discussed the case with the resident and agree with the findings.", False),
        ("Images reviewed with Dr Ann.", False),
        ("Discussed with Dr Ann, attending radiologist.", False),
        ("Given its size, referral to the surgical team is advised.", False),
        ("Recommend that this be discussed with the surgeon.", False),
        ("Result paged to Dr Lee.", False),
        ("本报告仅供临床医生参考。", False),
        ("已向上级医师汇报。", False),
        ("Paged Dr Lee, no answer.", False),
        ("Called Dr Lee. No answer.", False),
        ("Phoned the ward; the line was busy.", False),
        ("Called Dr Lee and left a voicemail.", False),
        ("Called Dr Lee, who did not pick up.", False),
        ("Contacted Dr Lee's office, awaiting a call back.", False),
        ("电话通知病房。无人接听。", False),
        ("电话联系王医生，关机。", False),
    ],
)
def test_only_a_sentence_that_reached_somebody_closes_a_result(note, is_told):
    sections = {"findings": "Right pneumothorax.", "impression": note}
    assert untold(sections, CriticalRecord()) == ([] if is_told else ["pneumothorax"])


@pytest.mark.parametrize(
    "words", ["Dr Will Page", "Dr Lee, who will call the surgeon", "Dr Lee (busy ED)", "王医生"]
)
def test_a_name_is_no_failed_attempt(words):
    assert not is_unanswered(words)


def test_neither_the_referrers_words_nor_the_preliminary_reports_close_a_new_result():
    sentence = "Discussed with Dr Lee."
    referred = {"indication": sentence, "findings": "Right pneumothorax."}
    assert untold(referred, CriticalRecord()) == ["pneumothorax"]
    record = CriticalRecord(closed=frozenset({"pneumothorax"}), earlier_texts=(sentence,))
    amended = {"findings": f"Right pneumothorax. Pneumoperitoneum. {sentence}"}
    assert untold(amended, record) == ["free abdominal air"]


@pytest.mark.parametrize(
    ("preliminary", "final", "subjects"),
    [
        ("The lungs are clear.", "Right lower lobe consolidation.", ["added:opacity"]),
        ("No pneumothorax.", "Left pneumothorax.", ["pneumothorax", "added:pneumothorax"]),
        ("Left pneumothorax.", "No pneumothorax.", ["withdrawn:pneumothorax"]),
        ("Right upper lobe mass.", "The lungs are clear.", ["withdrawn:mass"]),
        ("Large left effusion.", "Large right effusion.", ["side:effusion"]),
        (
            "The endotracheal tube is in the right main bronchus.",
            "The endotracheal tube is 4 cm above the carina.",
            ["withdrawn:misplaced tube or line"],
        ),
        ("两肺野清晰。", "右侧第5肋骨骨折。", ["added:fracture"]),
        ("Left effusion.", "There is a moderate left pleural effusion.", []),
        ("Bilateral effusions.", "Left effusion. Right effusion.", []),
        ("The lungs are clear.", "Old healed rib fracture. Mild scoliosis.", []),
        ("The lungs are clear.", "Calcified granuloma. Mild cardiomegaly.", []),
    ],
)
def test_a_grave_change_needs_a_call_only_if_the_preliminary_has_gone_out(
    preliminary, final, subjects
):
    record = CriticalRecord(gone_out=Report.of_addendum(preliminary))
    assert untold({"findings": final}, record) == subjects
    assert ":" not in subjects_in_words(subjects)
    assert untold({"findings": final}, CriticalRecord()) == [s for s in subjects if ":" not in s]


def test_the_attendings_grade_catches_a_change_that_the_parser_cannot_read():
    final = {"findings": "A ball of soft tissue fills the apex."}
    record = CriticalRecord(gone_out=Report.of_addendum("The lungs are clear."), is_major=True)
    assert untold(final, record) == [MAJOR_DISCREPANCY]
    assert untold(final, CriticalRecord(is_major=True)) == []


def test_changes_keep_a_few_words_around_them():
    same = "The heart is normal in size and the mediastinum is not widened. "
    before = Report(impression=f"{same}Left effusion.", technique="PA view.")
    after = Report(impression=f"{same}Right effusion.", technique="PA  view.")
    assert changed_sections(before, after) == {
        "impression": [
            (DiffKind.SAME, " … mediastinum is not widened."),
            (DiffKind.REMOVED, " Left"),
            (DiffKind.ADDED, " Right"),
            (DiffKind.SAME, " effusion."),
        ]
    }
