"""Report text that was once read as its opposite, or not at all."""

import pytest

from benchmarks import hard_sentences
from hrgr_core.nlp.labeller import label_report, passages
from hrgr_core.nlp.languages import language, language_of
from hrgr_core.reports.checks import proofread
from hrgr_core.reports.impression import suggest_impression

ENGLISH = language("en")
STATUSES = {"+": "present", "-": "absent", "?": "uncertain"}
CRITICAL = "critical_not_communicated"
NORMAL = {"en": "The lungs are clear. Heart size is normal. ", "zh": "两肺野清晰，心影不大。"}


def kinds(text):
    return [problem.kind for problem, _ in proofread(text, language_of(text)).problems]


def assert_read_as(text, expected):
    """`!` stands for a critical alarm."""
    wanted = {word[1:]: STATUSES[word[0]] for word in expected.split() if word != "!"}
    assert label_report(text, language_of(text)) == wanted
    assert (CRITICAL in kinds(text)) == ("!" in expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "A new pneumothorax has appeared since the chest tube was removed.",
            "+pneumothorax -device !",
        ),
        ("Pneumothorax post drain removal.", "+pneumothorax -device !"),
        ("The drain for the effusion was removed.", "+effusion -device"),
        ("New effusion since the pneumothorax resolved.", "+effusion -pneumothorax"),
        ("The effusion next to the mass has resolved.", "-effusion +mass !"),
        ("The opacity due to the mass has resolved.", "-opacity +mass !"),
        ("The effusion has resolved, but not the pneumothorax.", "-effusion +pneumothorax !"),
        ("Without treatment the pneumothorax has doubled.", "+pneumothorax !"),
        ("Removal of the ETT and right IJ catheter.", "-device"),
        ("Removal of the ETT and atelectasis.", "-device +atelectasis"),
        ("拔除胸腔引流管后右侧新发气胸。", "-device +pneumothorax !"),
    ],
)
def test_a_removal_is_tied_to_its_own_finding(text, expected):
    assert_read_as(text, expected)


@pytest.mark.parametrize(
    "text",
    [
        "Near-total resolution of the right apical pneumothorax.",
        "Gradual resolution of the pneumothorax.",
        "The pneumothorax has practically resolved.",
        "Most of the pneumothorax has resolved.",
        "The pneumothorax has resolved except for a small pocket.",
        "Neither the pneumothorax nor the air has resolved.",
        "The pneumothorax has gone from small to large.",
        "The pneumothorax resolved, then recurred.",
        "No pneumothorax enlargement.",
        "The pneumothorax has for the most part cleared.",
        "Resolution of the pneumothorax is incomplete.",
        "右侧气胸几乎完全吸收。",
        "未见气胸消失。",
        "气胸张力不明显。",
    ],
)
def test_what_is_not_wholly_gone_is_present(text):
    assert label_report(text, language_of(text)) == {"pneumothorax": "present"}


@pytest.mark.parametrize(
    "text",
    [
        "No shift from pneumothorax.",
        "No effusion, pneumothorax is present.",
        "Consolidation without cavitation and pneumothorax.",
        "No dyspnea pneumothorax.",
        "No pneumothorax drainage.",
        "No effusion, tension pneumothorax.",
        "Resolution of the pneumothorax is awaited.",
        "The pneumothorax is not seen to be under tension.",
        "I cannot be sure that there is no pneumothorax.",
        "The pneumothorax may have resolved.",
        "It is unclear whether the pneumothorax has resolved.",
        "The chest is not free of pneumothorax.",
        "No pneumothorax can be ruled out.",
    ],
)
def test_where_a_denial_may_not_reach_a_finding_is_uncertain(text):
    assert label_report(text, ENGLISH)["pneumothorax"] == "uncertain"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Pneumothorax (-), effusion (+).", "-pneumothorax +effusion"),
        ("Pneumothorax: no, effusion: yes.", "-pneumothorax +effusion"),
        ("I do not think there is any consolidation.", "-opacity"),
        ("A skin fold mimics a pneumothorax.", "-pneumothorax"),
        ("A skin fold may mimic a pneumothorax.", "?pneumothorax !"),
        ("CT is advised to look for a nodule.", ""),
        ("CT is advised for evaluation of the nodule.", "+nodule"),
        ("Evaluation for pneumonia shows a pneumothorax.", "+pneumothorax !"),
        ("Recommend a chest tube for large pneumothorax.", "+pneumothorax !"),
        ("This small effusion may not be visible when supine.", "+effusion"),
        ("History of pneumothorax, now recurrent.", "+pneumothorax !"),
        ("Neither edema nor effusion can be excluded.", "?edema ?effusion"),
        ("Pneumothorax or effusion is not seen.", "-pneumothorax -effusion"),
        ("I would not be surprised if there were a pneumothorax.", "?pneumothorax !"),
        ("The pneumothorax has not resolved.", "+pneumothorax !"),
        ("Is there a pneumothorax? No.", "-pneumothorax"),
    ],
)
def test_other_ways_to_deny_or_only_mention(text, expected):
    assert_read_as(text, expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A sharp visceral pleural edge is visible on the left.", "+pneumothorax !"),
        ("A crescent of gas lies beneath the right hemidiaphragm.", "+pneumoperitoneum !"),
        ("Gas beneath the left hemidiaphragm is in the stomach.", ""),
        ("Right apical cavitation, worrying for TB.", "!"),
        ("Scarring from old TB.", "+scarring"),
        ("Still intubated.", "+device"),
        ("Swan-Ganz tip in the right pulmonary artery.", "+device"),
        ("A coin lesion in the left lung.", "+nodule"),
        ("A 4 cm lesion in the left lung.", "+mass !"),
        ("The ribs are broken.", "+fracture"),
        ("Ground-glass change in both lower zones.", "+opacity"),
        ("心影呈主动脉型，向左扩大。", "+cardiomegaly"),
    ],
)
def test_signs_and_other_words_for_a_finding(text, expected):
    assert_read_as(text, expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A cardiothoracic ratio of 0.6.", "+cardiomegaly"),
        ("CTR 19/31.", "+cardiomegaly"),
        ("CTR: 44%.", "-cardiomegaly"),
        ("CTR 0.51.", "?cardiomegaly"),
        ("The cardiothoracic ratio measures 0.56 on an AP view.", "?cardiomegaly"),
        ("心胸比约0.58。", "+cardiomegaly"),
    ],
)
def test_a_cardiothoracic_ratio_is_interpreted(text, expected):
    assert_read_as(text, expected)


@pytest.mark.parametrize(
    "text",
    [
        "The ETT has gone down the right main bronchus.",
        "The endotracheal tube is too low.",
        "The NG tube tip is in the mid oesophagus and is not safe for feeding.",
        "Right chest tube tip projects outside the thoracic cavity.",
        "The ETT ends 1 cm above the carina.",
        "The NG tube does not reach the stomach.",
        "The NG tube loops in the stomach, with its tip in the esophagus.",
        "There is a left PICC. Its tip is in the azygos vein.",
        "胃管末端位于食管中段。",
    ],
)
def test_a_misplaced_device_is_critical_and_keeps_its_warning(text):
    assert_read_as(text, "+device !")
    own = language_of(text)
    impression = suggest_impression(NORMAL[own.code] + text, own)
    assert impression.endswith(text[-20:])
    assert not impression.startswith(own.phrasebook.wordings["normal_impression"])


@pytest.mark.parametrize(
    "text",
    [
        "The ETT ends 4 cm above the carina.",
        "The NG tube passes down the esophagus into the stomach.",
        "The ETT has been pulled back from the right main bronchus.",
        "The NG tube is in place and the lungs are unchanged.",
        "A PICC enters via the left axillary vein, with its tip in the SVC.",
        "The right jugular line is unchanged.",
        "胃管经食管进入胃内。",
    ],
)
def test_a_well_placed_device_is_not_critical(text):
    assert_read_as(text, "+device")


@pytest.mark.parametrize(
    ("text", "contradicts"),
    [
        ("Right lower lobe consolidation. The lungs are of normal volume.", False),
        ("The mediastinum is shifted. Mediastinal contours are within normal limits.", True),
        ("The right hilum is elevated. The hila are normal.", True),
        ("No pneumothorax other than a sliver at the apex.", False),
        ("Clavicle fracture. The ribs are intact.", False),
        ("The prior study showed no effusion. There is now an effusion.", False),
        ("Left rib fracture. Shoulder: no fracture.", False),
        ("Left rib fracture.\nShoulder: No dislocation. No fracture.", False),
        ("Left rib fracture.\nShoulder: No dislocation.\nNo fracture.", True),
        ("Left effusion. Right: no pneumothorax or effusion.", False),
    ],
)
def test_a_reassurance_covers_its_own_part(text, contradicts):
    assert ("contradiction" in kinds(text)) == contradicts


def test_a_denial_for_the_shoulder_says_nothing_of_the_ribs():
    assert label_report("Shoulder: no fracture.", ENGLISH) == {}


def test_a_sentence_that_refers_back_gives_the_side():
    text = "There is a pneumothorax. It is on the left."
    (passage,) = passages(text, ENGLISH)
    assert [mention.sides for mention in passage.parsed.mentions] == [{"left"}]
    assert "side" in kinds(f"FINDINGS: {text}\nIMPRESSION: Right pneumothorax.")


def test_a_pronoun_takes_a_finding_away_only_if_it_can_mean_no_other():
    assert label_report("There was an effusion. It has resolved.", ENGLISH) == {
        "effusion": "absent"
    }
    both = label_report("There was edema and an effusion. It has resolved.", ENGLISH)
    assert both == {"edema": "present", "effusion": "present"}


@pytest.mark.parametrize("joiner", [" AND ", "/", " / ", " & ", " and "])
@pytest.mark.parametrize("words", [("FINDINGS", "IMPRESSION"), ("Findings", "Impression")])
def test_a_joint_heading_holds_the_findings(words, joiner):
    result = proofread(f"{joiner.join(words)}: Small left effusion.", ENGLISH)
    assert (result.problems, result.impression) == ([], "Small left effusion.")


@pytest.mark.parametrize(
    "sentence",
    [
        "No gastric bubble.",
        "There is a shadow.",
        "There is a change.",
        "The aortic knuckle is not in its usual place.",
        "No effusion, Westermark oligaemia.",
        "No pneumothorax drainage.",
        "Der Mediastinalschatten ist verbreitert.",
        "未见胃泡。",
    ],
)
def test_what_is_not_understood_never_leads_to_a_normal_impression(sentence):
    own = language_of(sentence)
    impression = suggest_impression(NORMAL[own.code] + sentence, own)
    assert sentence[-6:] in impression
    assert not impression.startswith(own.phrasebook.wordings["normal_impression"])


@pytest.mark.parametrize(
    ("findings", "impression", "omits"),
    [
        ("Cardiomegaly. A 12 mm nodule in the left lung.", "Cardiomegaly.", True),
        ("Cardiomegaly. The ETT is in the right main bronchus.", "Cardiomegaly.", True),
        ("Stable left pneumothorax. Cardiomegaly.", "Cardiomegaly.", True),
        ("Acute fracture of the left sixth rib.", "No pneumothorax.", True),
        ("右肺见结节。心影增大。", "心影增大。", True),
        ("Right lower lobe consolidation.", "Right lower lobe pneumonia.", False),
        ("A 4 cm right upper lobe mass.", "Suspected lung cancer.", False),
        ("Cardiomegaly. Old rib fracture. Calcified granuloma.", "Cardiomegaly.", False),
        ("A 12 mm nodule in the left lung.", "See above.", False),
        ("A 12 mm nodule in the left lung.", "", False),
    ],
)
def test_a_significant_finding_that_the_impression_leaves_out(findings, impression, omits):
    headings = ("FINDINGS: ", "IMPRESSION: ") if findings.isascii() else ("所见：", "印象：")
    assert ("omission" in kinds(f"{headings[0]}{findings}\n{headings[1]}{impression}")) == omits


@pytest.mark.parametrize("name", ["first.txt", "further.txt"])
def test_the_sentences_that_the_rules_were_developed_on(name):
    examples = hard_sentences.read_examples(hard_sentences.SENTENCES / name)
    results = [hard_sentences.run(example) for example in examples]
    assert [each.example.text for each in results if each.denies_a_grave_finding] == []
    assert sum(each.is_right for each in results) > 0.98 * len(results)
    due = [each.alarmed for each in results if each.example.alarm_is_due]
    assert sum(due) > 0.98 * len(due)
