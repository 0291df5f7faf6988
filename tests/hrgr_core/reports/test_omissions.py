from datetime import date

import pytest

from hrgr_core.annotations import Annotation, AnnotationKind, patient_side
from hrgr_core.imaging.header import Orientation
from hrgr_core.imaging.reading import read_image
from hrgr_core.nlp.languages import language_of
from hrgr_core.reports.checks import check_report
from hrgr_core.reports.prior_findings import PriorReport
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Report
from hrgr_core.reports.sides import AnnotatedSide
from hrgr_core.reports.signing import StudyContext, report_problems
from tests.support.images import phantom, write_dicom

NO_ACUTE = "No acute cardiopulmonary abnormality."
CLEAR = "The lungs are clear. The heart is normal."
CLEAR_ZH = "两肺野清晰，心影不大。"
TODAY = date(2026, 5, 3)


def problems(kind, findings, impression="See above.", indication="", **study):
    report = Report(indication, SourcedText.typed(findings), impression)
    context = StudyContext(views_shown=1, has_prior=True, performed_on=TODAY, **study)
    return [p for p in report_problems(report, language_of(findings), context) if p.kind == kind]


@pytest.mark.parametrize(
    ("findings", "impression", "omits"),
    [
        ("There is a 20 mm nodule in the right upper lobe.", NO_ACUTE, True),
        ("Stable 20 mm nodule in the right upper lobe.", NO_ACUTE, True),
        ("Stable 4 mm nodule in the right upper lobe.", NO_ACUTE, False),
        ("Stable nodule 4 cm from the hilum.", NO_ACUTE, False),
        ("A 2 cm right nodule. Left granuloma.", "Old granulomatous disease.", True),
        ("A 2 cm nodule on the right, and a calcified granuloma on the left.", NO_ACUTE, True),
        ("A 12 mm nodule on the right, likely a calcified granuloma.", NO_ACUTE, False),
        ("A 2 cm right nodule.", "1. Left effusion.\n2. Right lung lesion.", False),
        ("A thick-walled cavity at the left apex.", NO_ACUTE, True),
        ("Large pericardial effusion.", "Clear lungs.", True),
        ("LUNGS: Clear.\nHEART AND MEDIASTINUM: The mediastinum is widened.", NO_ACUTE, True),
        ("LUNGS AND SOFT TISSUES: A right lung nodule.\nHEART: Normal.", NO_ACUTE, True),
        ("肺：右上肺结节，直径约20mm，较前相仿。\n心脏：正常。", "心肺未见急性病变。", True),
        ("右上肺结节，直径约20mm。", "1. 心影增大。\n2. 右上肺结节。", False),
    ],
)
def test_a_significant_finding_must_be_in_the_impression(findings, impression, omits):
    assert bool(problems("omission", findings, impression)) == omits


@pytest.mark.parametrize(("impression", "count"), [("", 1), (" \n1. ", 1), ("正常", 0)])
def test_an_empty_impression(impression, count):
    assert len(problems("empty_impression", CLEAR, impression)) == count


def test_an_empty_heading():
    (problem,) = problems("empty_heading", "LUNGS:\nClear.\nPLEURA:\nBONES: None.")
    assert problem.message == "Nothing is written under “PLEURA”."


@pytest.mark.parametrize(
    ("indication", "findings", "asked", "answer"),
    [
        ("Chest pain, r/o PTX", CLEAR, "r/o PTX", "No pneumothorax."),
        ("?pneumothorax", CLEAR, "?pneumothorax", "The pleural spaces are clear."),
        ("Rib fracture?", CLEAR, "Rib fracture?", "No acute bony abnormality."),
        ("Evaluate for free air.", CLEAR, "Evaluate for free air", "No pneumoperitoneum."),
        ("Possible pneumonia", "Normal heart.", "Possible pneumonia", "The lungs are clear."),
        ("Line placement", CLEAR, "Line placement", "A right PICC ends in the SVC."),
        (
            "ETT position",
            "LINES AND TUBES: None.\nLUNGS: Clear.",
            "ETT position",
            "No ETT is seen.",
        ),
        ("胸痛，排除气胸", CLEAR_ZH, "排除气胸", "未见气胸。"),
        ("肋骨骨折待排", CLEAR_ZH, "肋骨骨折待排", "左侧第5肋骨骨折。"),
        ("深静脉置管术后", CLEAR_ZH, "深静脉置管术后", "深静脉置管末端位于上腔静脉。"),
        ("排除气胸", CLEAR, "排除气胸", "No pneumothorax."),
    ],
)
def test_the_indications_question_must_be_answered(indication, findings, asked, answer):
    (problem,) = problems("unanswered", findings, NO_ACUTE, indication)
    assert (problem.section, indication[problem.start : problem.end]) == ("indication", asked)
    assert not problems("unanswered", f"{findings}\n{answer}", NO_ACUTE, indication)


@pytest.mark.parametrize(
    "indication",
    [
        "History of pneumothorax. Cough.",
        "Evaluate for pneumonia, history of rib fracture",
        "Preoperative evaluation. Hip fracture.",
        "Preop for pacemaker placement",
        "Nursing home placement",
        "咳嗽，既往气胸病史",
    ],
)
def test_background_is_no_question(indication):
    sections = {"indication": indication, "findings": CLEAR, "impression": NO_ACUTE}
    assert check_report(sections, language_of(CLEAR)) == []


TUBES = "The endotracheal tube ends 4 cm above the carina. A left chest tube is in place."
NODULE = "There is a 9 mm nodule in the right upper lobe."


@pytest.mark.parametrize(
    ("prior", "findings", "left_over"),
    [
        (TUBES, CLEAR, ["endotracheal tube", "left chest tube"]),
        (TUBES, "LINES AND TUBES: None.\nLUNGS: Clear.", ["endotracheal tube", "left chest tube"]),
        (TUBES, "Interval extubation. A right chest tube is in place.", ["left chest tube"]),
        (TUBES, "The ETT is unchanged. The left chest tube has been removed.", []),
        (TUBES, "LINES AND TUBES: Unchanged.\nLUNGS: Clear.", []),
        (TUBES, "Lines and tubes are unchanged.", []),
        ("The chest tube has been removed. Small effusion.", CLEAR, []),
        (NODULE, "There is no pulmonary nodule or mass.", ["nodule"]),
        (NODULE, "There is a nodule in the left lung.", ["nodule"]),
        (NODULE, "The right nodule is no longer seen.", []),
        (NODULE, "There is a 3 cm mass in the right upper lobe.", []),
        ("右上肺见一结节。气管插管末端位于隆突上方4cm。", "气管插管已拔除。", ["结节"]),
    ],
)
def test_a_priors_device_or_nodule_must_be_accounted_for(prior, findings, left_over):
    found = problems("unanswered", findings, priors=[PriorReport(1, date(2026, 5, 2), prior)])
    assert len(found) == len(left_over)
    assert all(name in each.message for name, each in zip(left_over, found, strict=True))


def test_last_years_tubes_are_not_expected_but_its_pacemaker_and_nodule_are():
    prior = PriorReport(1, date(2025, 5, 2), f"{TUBES} A pacemaker is in place. {NODULE}")
    assert [p.finding for p in problems("unanswered", CLEAR, priors=[prior])] == [
        "device",
        "nodule",
    ]


@pytest.mark.parametrize(
    ("sentence", "drawn_on", "differs"),
    [
        ("There is a left upper lobe nodule.", "right", True),
        ("There is a left upper lobe nodule.", "left", False),
        ("右上肺见一结节。", "left", True),
        ("There are bilateral effusions.", "left", False),
        ("There is a nodule.", "left", False),
        ("A left PICC ends in the SVC.", "right", False),
    ],
)
def test_a_side_must_agree_with_its_annotation(sentence, drawn_on, differs):
    found = problems("side", sentence, annotated_sides=[AnnotatedSide(sentence, drawn_on)])
    assert [each.span for each in found] == [(0, len(sentence))] * differs


@pytest.mark.parametrize(
    ("kind", "across", "upright", "side"),
    [
        (AnnotationKind.BOX, (0.1, 0.3), Orientation(), "right"),
        (AnnotationKind.BOX, (0.1, 0.3), Orientation(mirrored=True), "left"),
        (AnnotationKind.BOX, (0.1, 0.3), Orientation(2), "left"),
        (AnnotationKind.BOX, (0.45, 0.6), Orientation(), None),
        (AnnotationKind.LENGTH, (0.05, 0.65), Orientation(), None),
        (AnnotationKind.ARROW, (0.1, 0.7), Orientation(), "left"),
    ],
)
def test_the_side_of_an_annotation_is_the_patients(tmp_path, kind, across, upright, side):
    header = read_image(write_dicom(tmp_path / "a.dcm", phantom())).header
    points = tuple((x * header.columns, header.rows / 3) for x in across)
    assert patient_side(Annotation(1, kind, points), header, upright) == side
