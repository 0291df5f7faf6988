import pytest
from hypothesis import given
from hypothesis import strategies as st

from hrgr_core.datasets.loading import read_collection
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.nlp.labeller import label_report, stated_findings
from hrgr_core.nlp.languages import language

ENGLISH = language("en")
STATUSES = {"+": "present", "-": "absent", "?": "uncertain"}


@pytest.mark.parametrize("ending", ["", "."])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "No sign of consolidation, pneumothorax or sizeable effusion",
            "-opacity -pneumothorax -effusion",
        ),
        ("Pneumonia cannot be excluded", "?opacity"),
        ("Cannot exclude a small pneumothorax", "?pneumothorax"),
        ("Pneumothorax: none", "-pneumothorax"),
        ("Pneumothorax: no", "-pneumothorax"),
        ("No change in the left effusion", "+effusion"),
        ("The effusion has resolved", "-effusion"),
        ("The effusion has not resolved", "+effusion"),
        ("The effusion has nearly resolved", "+effusion"),
        ("The effusion and edema have resolved", "-effusion -edema"),
        ("No pneumothorax, but a small effusion", "-pneumothorax +effusion"),
        ("No pneumothorax, small left effusion", "-pneumothorax +effusion"),
        ("No effusion, heart is enlarged", "-effusion +cardiomegaly"),
        ("No edema, large effusion, or pneumothorax", "-edema -effusion -pneumothorax"),
        ("No pneumothorax with the chest tube in place", "-pneumothorax +device"),
        ("Cardiomegaly without edema", "+cardiomegaly -edema"),
        ("The heart is not enlarged", "-cardiomegaly"),
        ("Heart size is normal", "-cardiomegaly"),
        ("The cardiac silhouette is mildly enlarged", "+cardiomegaly"),
        ("Borderline heart size", "?cardiomegaly"),
        ("Heart size is at the upper limits of normal", ""),
        ("The heart and mediastinum are normal", "-cardiomegaly -mediastinal_widening"),
        ("The lungs are clear", "-opacity"),
        ("The lungs are clear except for a left base opacity", "+opacity"),
        ("The lungs are hyperinflated but clear", "+hyperinflation -opacity"),
        ("Basilar opacity, likely atelectasis", "+opacity ?atelectasis"),
        ("Atelectasis versus pneumonia", "?atelectasis ?opacity"),
        ("No opacity to suggest pneumonia", "-opacity"),
        ("A fracture is not seen", "-fracture"),
        ("The aorta is tortuous and calcified", "+aorta"),
        ("Calcified nodule", "+granuloma"),
        ("Noncalcified nodule", "+nodule"),
        ("Nondisplaced rib fracture", "+fracture"),
        ("Pericardial effusion and subcutaneous emphysema", ""),
        ("No effusion. Small right effusion", "+effusion"),
        # Other hospitals' styles
        ("Sm L pl eff, no PTX", "+effusion -pneumothorax"),
        ("No e/o pna or CHF", "-opacity -edema"),
        ("?RLL pneumonia", "?opacity"),
        ("Lines/tubes: none", "-device"),
        ("Collapse/consolidation at the left base", "?atelectasis ?opacity"),
        ("Vertebral collapse", ""),
        ("Upper lobe diversion in keeping with pulmonary oedema", "+edema"),
        ("Air under the right hemidiaphragm", "+pneumoperitoneum"),
        ("Fluid in the right pleural space", "+effusion"),
        ("Large mass abutting the heart", "+mass"),
        ("No pnuemothorax, but a large efusion", "-pneumothorax +effusion"),
        # What a denial reaches
        ("No cavitation within the right upper lobe consolidation", "+opacity"),
        ("No pneumothorax around the right chest tube", "-pneumothorax +device"),
        ("Nothing to suggest pneumonia", "-opacity"),
        ("No effusion on the left, but there is one on the right", "+effusion"),
        ("No right pneumothorax now but the left persists", "+pneumothorax"),
        ("No recurrence of the effusion", "-effusion"),
        ("Resolution of edema, persistent left effusion", "-edema +effusion"),
        ("Pneumothorax, resolved", "-pneumothorax"),
        ("Resolved pneumothorax and new left effusion", "-pneumothorax +effusion"),
        ("The pneumothorax has not increased", "+pneumothorax"),
        # Spoken of, but neither stated nor denied
        ("If there is concern for fracture or pneumothorax, obtain a CT", ""),
        ("Radiographs are insensitive for rib fractures", ""),
        ("Opacity mimicking a mass", "+opacity -mass"),
    ],
)
def test_findings(text, expected, ending):
    wanted = {word[1:]: STATUSES[word[0]] for word in expected.split()}
    assert label_report(text + ending, ENGLISH) == wanted


def test_a_mention_knows_its_sides_and_whether_a_denial_is_partial():
    (effusion,) = ENGLISH.parse("Small left and right effusions.").mentions
    assert effusion.sides == {"left", "right"}
    assert ENGLISH.parse("No large effusion.").mentions[0].partial
    assert not ENGLISH.parse("No effusion.").mentions[0].partial


def test_clear_lungs_reassure_about_more_than_they_deny():
    reading = ENGLISH.parse("The lungs are clear.")
    assert reading.denied == {"opacity"}
    assert {"nodule", "mass", "atelectasis"} <= reading.assumed_absent
    assert ENGLISH.parse("No acute bony abnormality.").assumed_absent == {"fracture"}


WORDS = "no not or and , but with effusion heart enlarged normal left possible versus none : except"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=12))
def test_any_order_of_words_is_read(words):
    assert set(label_report(" ".join(words), ENGLISH)) <= set(FINDINGS)


def test_agrees_with_the_coders_of_the_iu_collection(shared_data):
    studies = read_collection(shared_data / "iu-xray").split("val")
    pairs = [
        (stated_findings(f"{s.findings} {s.impression}", ENGLISH), s.coded_findings)
        for s in studies
        if s.coded_findings is not None
    ]
    hits = sum(len(stated & coded) for stated, coded in pairs)
    assert 2 * hits / sum(len(stated) + len(coded) for stated, coded in pairs) > 0.85
