import pytest

from hrgr_core.datasets.loading import read_collection
from hrgr_core.nlp.labeller import label_report
from hrgr_core.nlp.languages import language
from hrgr_core.reports.impression import suggest_impression

ENGLISH = language("en")
NORMAL = "No acute cardiopulmonary abnormality."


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
    assert ENGLISH.sentences(suggest_impression(findings, ENGLISH)) == [
        "Large right pneumothorax.",
        "Small left pleural effusion.",
        "Enchondroma in the left humerus.",
        "The heart is mildly enlarged.",
        "Degenerative changes of the spine.",
        "CT is recommended.",
    ]


@pytest.mark.parametrize(
    ("findings", "impression"),
    [
        ("No pneumothorax, but a small left effusion is seen.", "Small left effusion."),
        ("Left basal opacity, pneumonia? Heart normal.", "Left basal opacity, pneumonia?"),
        ("Right lung:\nSmall nodule.\nHeart:\nNormal.", "Right lung: Small nodule."),
        ("Normal heart size and large left effusion.", "Large left effusion."),
        ("Pneumonia cannot be excluded. Heart normal.", "Pneumonia cannot be excluded."),
        ("There is a nodule. It is spiculated. No edema.", "Nodule. It is spiculated."),
        (
            "Left opacity. Heart normal. Findings suggest pneumonia.",
            "Left opacity. Findings suggest pneumonia.",
        ),
        ("Small effusion. There is a small effusion.", "Small effusion."),
        ("The azygos vein and heart are normal.", "The azygos vein and heart are normal."),
    ],
)
def test_sentences_are_shortened_without_a_change_of_meaning(findings, impression):
    assert suggest_impression(findings, ENGLISH) == impression


@pytest.mark.parametrize(
    "sentence",
    ["Calcified granuloma.", "Mild thoracic spondylosis.", "The left effusion has resolved."],
)
def test_what_is_incidental_follows_the_all_clear(sentence):
    findings = f"{sentence} The lungs are otherwise clear. Heart size is normal."
    assert suggest_impression(findings, ENGLISH) == f"{NORMAL} {sentence}"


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


def test_real_findings_keep_every_finding_and_gain_none(shared_data):
    def stated(text):
        return {
            name: status
            for name, status in label_report(text, ENGLISH).items()
            if status != "absent"
        }

    for study in read_collection(shared_data / "iu-xray").split("val"):
        assert stated(suggest_impression(study.findings, ENGLISH)) == stated(study.findings)
