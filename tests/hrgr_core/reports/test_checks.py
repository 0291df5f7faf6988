import pytest
from hypothesis import given
from hypothesis import strategies as st

from hrgr_core.nlp.languages import language
from hrgr_core.reports.checks import check_report
from hrgr_core.reports.problems import ProblemKind

ENGLISH = language("en")


def sections_of(report):
    """`//` parts the findings from the impression."""
    findings, _, impression = report.partition(" // ")
    return {"findings": findings, "impression": impression}


def flagged(report, kind, **context):
    """The text that each problem of one kind points at."""
    sections = sections_of(report)
    problems = check_report(sections, ENGLISH, **context)
    return [sections[p.section][p.start : p.end] for p in problems if p.kind == kind]


def test_a_normal_report_has_no_problems():
    report = "The lungs are clear. Heart size is normal. No pneumothorax. // No acute disease."
    assert check_report(sections_of(report), ENGLISH, sex="F") == []


def test_only_an_unfilled_field_blocks_and_it_is_listed_first():
    sections = sections_of("𠮷 [sic]. Stable [left|right] pneumothorax of [# mm]. No pneumothorax.")
    problems = check_report(sections, ENGLISH)
    blocking = [sections["findings"][p.start : p.end] for p in problems if p.blocks]
    assert blocking == ["[left|right]", "[# mm]"]
    assert [p.blocks for p in problems[:3]] == [True, True, False]


def test_fields_are_found_in_every_section():
    (problem,) = check_report({"technique": "[PA|AP] view."}, ENGLISH)
    assert (problem.section, problem.span) == ("technique", (0, 7))


@pytest.mark.parametrize(
    ("claim", "denial"),
    [
        ("Small R apical PTX.", "No pneumothorax."),
        ("RLL consolidation.", "Lungs are clear."),
        ("Right lower lobe pneumonia.", "No focal consolidation."),
        ("Patchy right basal opacity.", "No focal airspace opacity."),
        ("Left basal consolidation.", "The left lung is clear."),
        ("Left basal consolidation.", "Lung bases are clear."),
        ("Left lower lobe collapse.", "The lungs are clear."),
        ("2 cm RUL nodule.", "The lungs are clear."),
        ("The heart is enlarged.", "Normal heart size."),
        ("Widened mediastinum.", "Normal cardiomediastinal silhouette."),
        ("Right hilar lymphadenopathy.", "The hila are normal."),
        ("Moderate left effusion.", "The CP angles are sharp."),
        ("Large left effusion.", "No large effusion."),
        ("Small left effusion.", "The effusion has resolved."),
        ("Displaced fracture of the left 6th rib.", "The bones are intact."),
        ("Acute left 6th rib fracture.", "No acute osseous abnormality."),
        ("Pulmonary vascular congestion.", "Pulmonary vasculature is normal."),
        ("Right PICC in the SVC.", "Lines and tubes: none."),
        ("The trachea is deviated to the left.", "The trachea is midline."),
        ("Pneumomediastinum.", "No pneumomediastinum."),
        ("Right lower lobe pneumonia.", "No acute cardiopulmonary abnormality."),
        ("Stable large right pneumothorax.", "Normal chest radiograph."),
        ("Large right pneumothorax.", "NAD."),
    ],
)
@pytest.mark.parametrize("layout", ["{claim} {denial}", "{denial} {claim}", "{claim} // {denial}"])
def test_a_contradiction_points_at_the_denial_and_names_the_claim(claim, denial, layout):
    sections = sections_of(layout.format(claim=claim, denial=denial))
    problems = check_report(sections, ENGLISH)
    (problem,) = [p for p in problems if p.kind == ProblemKind.CONTRADICTION]
    assert sections[problem.section][problem.start : problem.end] == denial
    assert sections[problem.other.section][problem.other.start : problem.other.end] == claim
    assert claim in problem.message


def test_an_impression_that_leaves_out_a_mass_has_overlooked_it():
    report = "There is a 4 cm right upper lobe mass. // No acute disease."
    assert flagged(report, ProblemKind.CONTRADICTION) == ["No acute disease."]


def test_one_sentence_can_contradict_itself():
    report = "Small pneumothorax; no pneumothorax."
    assert flagged(report, ProblemKind.CONTRADICTION) == [report]


@pytest.mark.parametrize(
    "report",
    [
        "Small left effusion. No effusion on the right.",
        "Small left effusion. No large effusion.",
        "Small left effusion. The right costophrenic angle is sharp.",
        "RLL consolidation. The left lung is clear.",
        "RLL consolidation. Otherwise, the lungs are clear.",
        "RLL consolidation. The upper lobes are clear.",
        "RLL mass. No other infiltrates or masses.",
        "RLL consolidation. No new consolidation.",
        "Old healed rib fractures. No acute osseous abnormality.",
        "Calcified granuloma. The lungs are clear.",
        "Interval removal of the ETT. NG tube in the stomach.",
        "Pericardial effusion. No pleural effusion.",
        "Pulmonary vascular congestion. No overt pulmonary edema.",
        "Left base opacity, likely atelectasis. No focal consolidation. // No pneumonia.",
        "Normal size and mediastinal contours. Small effusion.",
        "Mild bibasilar atelectasis. // No acute cardiopulmonary process.",
        "Right upper lobe mass. // No acute disease. Right upper lobe mass.",
        "No pneumothorax. // If there is concern for pneumothorax, obtain an upright view.",
        "No fracture. // Radiographs are insensitive for nondisplaced fractures.",
        "No displaced rib fracture. // A nondisplaced fracture cannot be excluded.",
        "No consolidation. // No pneumonia. History of pneumonia.",
        "Lungs are clear. // Resolution of previously seen right lower lobe pneumonia.",
        "Left pneumothorax has resolved. New right pneumothorax. // New right pneumothorax.",
        "Small left effusion. Small right effusion. // Small bilateral effusions.",
        "Bilateral effusions, left greater than right. // Bilateral effusions, larger on the left.",
        "Right effusion. Left lower lobe atelectasis. // Right effusion. Left basal atelectasis.",
        "Left PICC. Tip in the right atrium. // PICC tip in the right atrium.",
        "Right pneumothorax with shift to the left. // Right pneumothorax with leftward shift.",
        "Lingular consolidation. // Left upper lobe pneumonia.",
    ],
)
def test_what_radiologists_rightly_write_side_by_side(report):
    assert flagged(report, ProblemKind.CONTRADICTION) == []
    assert flagged(report, ProblemKind.SIDE) == []


@pytest.mark.parametrize(
    "report",
    [
        "Small R apical PTX. // Small left apical pneumothorax.",
        "RLL consolidation. // LLL pneumonia.",
        "Left effusion. // Bilateral effusions.",
        "Bilateral effusions, L > R. // Bilateral effusions, larger on the right.",
        "Left effusion and right pneumothorax. // Right effusion and left pneumothorax.",
        "Blunting of the left CP angle. // Small right effusion.",
        "Cavity in the right apex. // Left apical cavity.",
        "Left-sided pacemaker with a lead in the right ventricle. // Right-sided pacemaker.",
        "Opacity in the left lung on both views. // Scarring in the right lung.",
        "Lungs otherwise clear. // Nodule in the left middle lobe.",
    ],
)
def test_a_wrong_side_points_at_the_impression(report):
    assert flagged(report, ProblemKind.SIDE) == [sections_of(report)["impression"]]


@pytest.mark.parametrize(
    ("sentence", "compares"),
    [
        ("Stable cardiomegaly.", True),
        ("No interval change.", True),
        ("Decreased size of the left effusion.", True),
        ("The left effusion is smaller.", True),
        ("Stable nodule; recommend follow-up CT.", True),
        ("No prior studies for comparison.", False),
        ("Prior sternotomy.", False),
        ("Increased interstitial markings.", False),
        ("The left effusion is smaller than the right.", False),
        ("Recommend follow-up to ensure that it has resolved.", False),
        ("If symptoms persist, repeat in 6 weeks.", False),
    ],
)
def test_comparison_words_need_a_prior(sentence, compares):
    assert flagged(sentence, ProblemKind.NO_PRIOR) == [sentence] * compares
    assert flagged(sentence, ProblemKind.NO_PRIOR, has_prior=True) == []


@pytest.mark.parametrize(
    ("comparison", "count"), [("None.", 1), ("Not available", 1), ("Outside CT of May.", 0)]
)
def test_the_comparison_section_can_name_a_prior_from_elsewhere(comparison, count):
    sections = {"comparison": comparison, "findings": "Stable cardiomegaly."}
    assert len(check_report(sections, ENGLISH)) == count


@pytest.mark.parametrize(
    ("sentence", "wrong_for"),
    [
        ("Bilateral breast implants.", "M"),
        ("Sclerotic foci from known prostate cancer.", "F"),
        ("Breast tissue overlies the bases.", None),
        ("Dr. Lee was told at her gui.", None),
    ],
)
@pytest.mark.parametrize("sex", ["F", "M", "O", ""])
def test_words_of_the_other_sex(sentence, wrong_for, sex):
    assert flagged(sentence, ProblemKind.SEX, sex=sex) == [sentence] * (sex == wrong_for)


@pytest.mark.parametrize(
    ("report", "likely", "denials"),
    [
        ("Lungs are clear. Heart size is normal.", "cardiomegaly", ["Heart size is normal."]),
        ("Lungs are clear. Heart size is normal.", "atelectasis", ["Lungs are clear."]),
        ("Lungs are clear. No edema.", "edema", ["No edema."]),
        ("Small left effusion. No right effusion.", "effusion", []),
        ("Lungs are clear.", "cardiomegaly", []),
    ],
)
def test_a_likely_finding_that_is_denied(report, likely, denials):
    assert flagged(report, ProblemKind.LIKELY_DENIED, likely=[likely]) == denials


@pytest.mark.parametrize(
    ("sentence", "critical"),
    [
        ("Possible small apical PTX.", True),
        ("Free gas under the right hemidiaphragm.", True),
        ("ETT tip is in the right mainstem.", True),
        ("NG tube coiled in the oesophagus.", True),
        ("Widened mediastinum concerning for aortic injury.", True),
        ("Spiculated nodule suspicious for malignancy.", True),
        ("The known pneumothorax has increased.", True),
        ("Stable cardiomegaly and right pneumothorax.", True),
        ("No pneumothorax.", False),
        ("Small right apical pneumothorax, unchanged.", False),
        ("The right pneumothorax has decreased.", False),
        ("Skin fold mimicking a pneumothorax.", False),
        ("ETT 4 cm above the carina, clear of the right main bronchus.", False),
    ],
)
def test_a_critical_finding_is_raised_once(sentence, critical):
    report = f"{sentence} // {sentence}"
    assert flagged(report, ProblemKind.CRITICAL_NOT_COMMUNICATED) == [sentence] * critical


@pytest.mark.parametrize(
    ("note", "told"),
    [
        ("Discussed with Dr. Lee at 3 p.m. today.", True),
        ("D/w Dr Patel 14:05.", True),
        ("Findings phoned to the ED registrar.", True),
        ("Result communicated to J. Smith, RN.", True),
        ("Ward informed.", True),
        ("Will discuss with Dr. Lee.", False),
        ("Dr. Lee was paged, no answer.", False),
        ("Please inform the team.", False),
        ("Reviewed with the prior study.", False),
    ],
)
def test_a_record_of_who_was_told_settles_it(note, told):
    raised = flagged(f"Right pneumothorax. // {note}", ProblemKind.CRITICAL_NOT_COMMUNICATED)
    assert raised == ([] if told else ["Right pneumothorax."])


WORDS = "no or , . with left right effusion lungs clear stable the tube removed [a|b] 𠮷 \n"
TEXTS = st.lists(st.sampled_from(WORDS.split(" ")), max_size=16).map(" ".join)


@given(TEXTS, TEXTS)
def test_every_problem_points_at_text(findings, impression):
    sections = {"findings": findings, "impression": impression}
    for problem in check_report(sections, ENGLISH, sex="F", likely=["effusion"]):
        assert 0 <= problem.start < problem.end <= len(sections[problem.section])
