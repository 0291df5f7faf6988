import pytest

from hrgr_core.datasets.loading import read_collection
from hrgr_core.nlp.labeller import label_report
from hrgr_core.nlp.languages import language, language_of
from hrgr_core.reports.impression import suggest_impression

ENGLISH = language("en")
NORMAL = "No acute cardiopulmonary abnormality."
INCIDENTAL = {"scarring", "aorta", "granuloma", "surgical_changes", "scoliosis", "degenerative"}


@pytest.mark.parametrize(
    "findings",
    [
        "The lungs are clear. Heart size is normal. No pleural effusion or pneumothorax.",
        "Lungs: Clear. Pleura: No effusion. Heart: Normal size. Lines and tubes: None.",
        "Lungs:\nClear.\nHeart:\nNormal size.\nPneumothorax:\nNone.",
        "Lungs:\nThe lungs are clear.\nHeart and mediastinum:\nThe heart is normal.",
        "Both lung fields are clear. Both CP angles are free. Cardiac size is normal.",
        "Lungs clear. Normal heart. The imaged skeleton is unremarkable. The trachea is central.",
        "PA and lateral views were obtained. Stable cardiomediastinal silhouette. Clear lungs.",
        "The left lung is clear. The right lung is clear. The heart is not enlarged.",
    ],
)
def test_normal_findings(findings):
    assert suggest_impression(findings, ENGLISH) == NORMAL


@pytest.mark.parametrize(
    ("findings", "impression"),
    [
        ("", ""),
        ("The lungs are clear.", "No acute pulmonary abnormality."),
        ("Heart normal. No effusion.", "Heart normal. No effusion."),
        ("The left lung is clear.", "The left lung is clear."),
        ("The lung bases are clear.", "The lung bases are clear."),
    ],
)
def test_it_clears_only_what_the_findings_do(findings, impression):
    assert suggest_impression(findings, ENGLISH) == impression


def test_the_most_important_comes_first():
    findings = (
        "Degenerative changes of the spine. CT is recommended. The heart is mildly enlarged. "
        "Enchondroma in the left humerus. There is a small left pleural effusion. "
        "There is a large right pneumothorax. Lungs are otherwise clear."
    )
    assert suggest_impression(findings, ENGLISH).splitlines() == [
        "1. Large right pneumothorax.",
        "2. Small left pleural effusion.",
        "3. Enchondroma in the left humerus.",
        "4. The heart is mildly enlarged.",
        "5. Degenerative changes of the spine.",
        "6. CT is recommended.",
    ]


@pytest.mark.parametrize(
    ("findings", "impression"),
    [
        ("No pneumothorax, but a small left effusion is seen.", "Small left effusion."),
        ("Left basal opacity, pneumonia? Heart normal.", "Left basal opacity, pneumonia?"),
        ("Right lung:\nSmall nodule.\nHeart:\nNormal.", "Small nodule (right lung)."),
        ("Normal heart size and large left effusion.", "Large left effusion."),
        ("Pneumonia cannot be excluded. Heart normal.", "Pneumonia cannot be excluded."),
        ("There is a nodule. It is spiculated. No edema.", "Nodule. It is spiculated."),
        (
            "Left opacity. Heart normal. Findings suggest pneumonia.",
            "Left opacity. Findings suggest pneumonia.",
        ),
        ("The lungs are clear and hyperinflated.", "The lungs are clear and hyperinflated."),
        ("There is a 2 cm mass.", "A 2 cm mass."),
        ("Small effusion. There is a small effusion.", "Small effusion."),
        ("The azygos vein and heart are normal.", "The azygos vein and heart are normal."),
    ],
)
def test_sentences_are_shortened_without_a_change_of_meaning(findings, impression):
    assert suggest_impression(findings, ENGLISH) == impression


@pytest.mark.parametrize("sentence", ["Calcified granuloma.", "Mild thoracic spondylosis."])
def test_what_is_incidental_is_left_out_unless_it_is_all_there_is(sentence):
    findings = f"{sentence} The lungs are otherwise clear. Heart size is normal."
    assert suggest_impression(findings, ENGLISH) == NORMAL
    assert suggest_impression(f"{sentence} Left effusion.", ENGLISH) == "Left effusion."
    assert suggest_impression(sentence, ENGLISH) == sentence


def test_what_has_gone_follows_the_all_clear():
    findings = "The left effusion has resolved. The lungs are clear. Heart size is normal."
    assert suggest_impression(findings, ENGLISH) == (
        f"1. {NORMAL}\n2. The left effusion has resolved."
    )


@pytest.mark.parametrize(
    ("findings", "items"),
    [
        (
            "LINES AND TUBES: None.\nLUNGS: The lungs are clear.\nAIRWAYS: Normal.\n"
            "HEART AND MEDIASTINUM: The heart is normal.\nOTHER: None.",
            [NORMAL],
        ),
        (
            "SUPPORT DEVICES: A left PICC ends in the SVC. A pacemaker is in place.\n"
            "LUNGS:\nThere is a 20 mm nodule on the right. It is spiculated.\n"
            "PLEURA: Thickening at the left apex.\nHEART: Mildly enlarged.\nBONES:",
            [
                "1. A 20 mm nodule on the right. It is spiculated.",
                "2. Heart mildly enlarged.",
                "3. Left PICC ends in the SVC. Pacemaker is in place.",
                "4. Thickening at the left apex (pleura).",
            ],
        ),
        (
            "Right lung: Clear.\nLeft lung: Basal consolidation. A 9 mm nodule.\nHeart: Normal.",
            ["1. Basal consolidation (left lung).", "2. A 9 mm nodule (left lung)."],
        ),
        (
            "管路及装置：无。\n肺：两肺野清晰。\n心脏及纵隔：心影大小正常。心胸比率测量值约0.45。",
            ["心肺未见急性病变。"],
        ),
        (
            "管路及装置：同前。\n胸膜：左侧少量胸腔积液。未见气胸。\n心脏：增大。",
            ["1. 左侧少量胸腔积液。", "2. 心脏增大。", "3. 管路及装置同前。"],
        ),
    ],
)
def test_headings_are_left_out_but_not_the_subject_or_side_that_they_give(findings, items):
    assert suggest_impression(findings, language_of(findings)).splitlines() == items


def test_a_side_heading_clears_only_its_side():
    findings = "Left lung: No effusion. The lung is clear.\nHeart: Normal."
    assert NORMAL not in suggest_impression(findings, ENGLISH)


@pytest.mark.parametrize(
    ("findings", "impression"),
    [
        ("Lungs clear. Heart normal. The cardiothoracic ratio measures 0.45.", NORMAL),
        ("Cardiomegaly. The cardiothoracic ratio measures 0.58.", "Cardiomegaly."),
        ("Cardiomegaly, with a cardiothoracic ratio of 0.6.", "Cardiomegaly."),
        ("Left effusion. The effusion measures 23 mm.", "Left effusion."),
        ("心影增大，心胸比率约0.58。", "心影增大。"),
        ("The cardiothoracic ratio measures 0.58.", None),
        ("Left nodule. The nodule measures 12 mm (uncalibrated).", None),
        ("Left effusion. The loculated effusion measures 23 mm.", None),
        (
            "Cardiomegaly. The cardiothoracic ratio measures 0.58 on an AP view, which magnifies "
            "the heart.",
            None,
        ),
    ],
)
def test_a_measurement_stays_only_if_it_matters_and_then_with_its_caveat(findings, impression):
    assert suggest_impression(findings, language_of(findings)) == (impression or findings)


def test_every_warning_is_kept():
    findings = (
        "LINES AND TUBES: A left PICC ends in the SVC. There is a feeding tube. The tip is in the "
        "right main bronchus. Not safe for feeding.\nLUNGS: The study is limited by rotation. "
        "Pneumonia cannot be excluded. Discussed with Dr. Lee."
    )
    assert suggest_impression(findings, ENGLISH).splitlines() == [
        "1. Feeding tube. The tip is in the right main bronchus. Not safe for feeding.",
        "2. Pneumonia cannot be excluded.",
        "3. Left PICC ends in the SVC.",
        "4. The study is limited by rotation.",
        "5. Discussed with Dr. Lee.",
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        "Absent left clavicle.",
        "Density in the left lung.",
        "Stable density in the left lung.",
        "Changes at the left base.",
        "Cavitating granuloma.",
        "Tortuous aneurysmal aorta.",
        "New scarring.",
        "No lung markings at the right apex.",
        "The left hemidiaphragm is not seen.",
        "Loss of the normal aortic knuckle.",
        "The pacemaker lead is not intact.",
        "The ETT is not in the trachea.",
        "The right lung has not re-expanded.",
        "No improvement in the effusion.",
        "<b>Chilaiditi</b> & =sign.",
    ],
)
def test_nothing_abnormal_or_unknown_is_called_normal(sentence):
    findings = f"Heart size is normal. {sentence} The lungs are otherwise clear."
    assert suggest_impression(findings, ENGLISH) == sentence


def test_real_findings_keep_every_finding_that_matters_and_gain_none(shared_data):
    def stated(text):
        return {
            name: status
            for name, status in label_report(text, ENGLISH).items()
            if status != "absent"
        }

    for study in read_collection(shared_data / "iu-xray").split("val"):
        kept, found = stated(suggest_impression(study.findings, ENGLISH)), stated(study.findings)
        assert kept.keys() <= found.keys()
        assert all(kept.get(name) == found[name] for name in found.keys() - INCIDENTAL)


@pytest.mark.parametrize(
    ("findings", "impression"),
    [
        ("LUNGS: There are low lung volumes.", "Low lung volumes."),
        ("LUNGS AND PLEURA: The lungs are hyperexpanded.", "The lungs are hyperexpanded."),
        ("LUNGS: Hyperinflated.", "Lungs hyperinflated."),
    ],
)
def test_a_heading_becomes_the_subject_only_of_a_sentence_that_lacks_it(findings, impression):
    assert suggest_impression(f"{findings}\nBONES: Normal.", ENGLISH) == impression


@pytest.mark.parametrize(
    ("second", "is_summed_up"),
    [
        ("An enteric tube ends in the stomach, unchanged.", True),
        ("A right internal jugular line ends in the superior vena cava, unchanged.", True),
        ("A right PICC ends in the superior vena cava.", False),
        ("A right PICC ends in the azygos vein, unchanged.", False),
        ("A right PICC loops in the axilla, unchanged.", False),
        ("The enteric tube is unchanged, and should be advanced.", False),
    ],
)
def test_devices_are_summed_up_only_if_all_are_unchanged_and_well_placed(second, is_summed_up):
    first = "The endotracheal tube ends above the carina, unchanged."
    impression = suggest_impression(f"{first} {second}", ENGLISH)
    assert (impression == "The lines, tubes and devices are unchanged.") == is_summed_up
    assert ("endotracheal" in impression) != is_summed_up
