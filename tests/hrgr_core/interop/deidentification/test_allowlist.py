import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hrgr_core.interop.deidentification.allowlist import Allowlist
from hrgr_core.nlp.languages import all_languages
from hrgr_core.templates.library import stock_templates

ALLOWLIST = Allowlist()

# What stands in angle brackets must be masked, and nothing else.
ENGLISH = """
Mr. <Muller> has a small effusion. Discussed with Dr. <Patel>.
<Kowalski> agrees. Seen by <nguyen> and <O'Brien>; <Müller-Lüdenscheidt> was informed.
Mr. <Small> has a small effusion. Small effusion, long segment. Dr. <Long> was told.
MR <SMALL> HAS A SMALL EFFUSION. DISCUSSED WITH DR. <FRANK LONG> AND THE TEAM.
mr <small> has a small effusion, told dr <long> at once.
Discussed with <Long> by telephone. Results called to <white> in the unit.
<Small> was informed. <Long>'s nodule. Nurse <Day> is aware, as is <Young>.
Signed by: <Mark Long>, MD. Radiologist: <Frank>. Patient: <Rich Green>
<John Small>, and <Small, John>. <Mark Patel> too. Reviewed by <A>. <Long>.
Dr. <No> was told. Dr. <Heart> agrees. Dr. <J>. <Right> agrees.
Transferred from <Riverside General> Hospital and <St Mary's> Hospital. <Central> Hospital films.
Lives at <12 Long Street>.
Write to <small.long@heart.org> or see <https://lung.example/a?b=1>.
Number <123-45-6789>, call <138-0013-8000>, (<555>) <010-4477> or +<44 20 7946 0958>.
Call <01 23 45 67 89> or <five five five zero one>.
A man aged <92>, born <1931>; <101>-year-old, <94M> or <ninety-two>; 89 yo, 65F.
Seen on <3/5> at <14:32>, on <3.5> at <2 pm>, at <14.32>, at <1432> hours and on <1/2>.
On <3/11/24, 11.03.2024>; <11 March 2024>; <Mar 11, 2024>; <11Mar24>; <10-11-12>.
On <11th of May>, since <May>; <on the 14th>; on <Tuesday>, born in '<31>.
<CR20931177>; <11010519491231002X>; MRN <12>, bed <4>; <A1234>; <AB12>.
Seen by <Иванов> and <김민수>. <Ｐａｔｅｌ> and <Mu\u0308ller> and <Ⓟⓐⓣ>.
Mr. <Hickman> has a Hickman line. <Hodgkin> was told of the Hodgkin's lymphoma.
<MARK LONG> HAS A SMALL EFFUSION. <small, frank>. Patient <LONG> was seen. Dictated: <Small>
<White> recommended CT, as at <Mass> General.
<Harding> and <Fielding> and <Walker>.
"""
CHINESE = """
<王>先生右肺见结节，已告知<高>医生及<白>主任。
患者<王小明>，男，<92>岁，<12>床，心影增大。
患者<高大中>右侧气胸，患者左肺见结节，患者高血压。
<李健康>的胸片未见异常，<张三>未见气胸。
姓名：<方向> 报告医师：<高度>
<北京协和>医院的旧片，<二〇二四年三月>，<3月11日14时32分>，<九十二>岁。
电话<138-0013-8000>，<身份证11010519491231002X>。
<左小平>心影增大，年过<九旬>。
<陳大文>先生雙肺紋理清晰。
"""
KEPT = [
    "Small effusion. No pneumothorax. Large hiatal hernia. Long-standing scar.",
    "Heart is normal. Lungs: Clear. Chest Wall: intact. Lung is clear. Line is in place.",
    "Mild Cardiomegaly and Small Pleural Effusion. Overall, Well-expanded lungs.",
    "NO PNEUMOTHORAX. SMALL LEFT EFFUSION WITH LOW LUNG VOLUMES.",
    "Severe MR. No effusion. MR imaging is advised. Discussed with the doctor. No mass.",
    "A 95 mm mass, 1.5 x 2.0 cm, 10x120mm, 3-4 cm, 1500 ml, 97%, a ratio of 0.55.",
    "Ribs 5-6-7, the 4th and 5th ribs, T11-T12, L4/5, T5-6, the distal 1/3, for 3/52, CTR 16/30.",
    "Rib 5 may be marked 2 cm, decreased 3. On the 5th rib. Repeat in 4-6 weeks.",
    "Swan-Ganz catheter, Kerley B lines, Hill-Sachs deformity, tetralogy of Fallot, COVID-19.",
    "The ETT has gone down the right main bronchus; the NG tube is in the mid oesophagus.",
    "A pnuemothorax with an efusion, and XXXX opacities. [Left|Right] nodule of [# mm].",
    "右肺上叶见1.2cm×0.8cm小结节，左侧第5-7肋骨骨折，心胸比约0.55，请结合临床。",
    "可见Kerley B线及Swan-Ganz导管。",
    "两肺纹理增多，左下肺见斑片状高密度影，咳嗽3天，65岁，已电话告知临床医生。",
]


def cases():
    for line in (ENGLISH + CHINESE).strip().splitlines():
        if line:
            yield re.sub("[<>]", "", line), re.sub("<[^>]*>", "XXXX", line)


@pytest.mark.parametrize(("text", "expected"), list(cases()))
def test_names_dates_and_numbers_are_masked(text, expected):
    assert ALLOWLIST.mask(text) == expected
    assert not ALLOWLIST.allows(text)


@pytest.mark.parametrize("text", KEPT)
def test_report_language_is_kept(text):
    assert ALLOWLIST.mask(text) == text
    assert ALLOWLIST.allows(text)


@pytest.mark.parametrize("language", all_languages(), ids=lambda language: language.code)
def test_every_stock_template_is_report_language(language):
    wordings = [w for template in stock_templates(language) for w in template.wordings]
    assert [w for w in wordings if not ALLOWLIST.allows(w)] == []


def test_known_names_are_masked_where_they_read_as_names():
    names = ["Lung, Normal", "Müller, Jürgen", "高度", "Wang, Li (王平大)"]
    allowlist = Allowlist(["mueller", "Muller"])
    text = (
        "Lung is clear, normal heart. normal lung is well, said Lung. Muller, mueller. 高度及平大"
    )
    expected = "Lung is clear, normal heart. XXXX is well, said XXXX. XXXX. XXXX及XXXX"
    assert allowlist.mask(text, names) == expected


def test_approved_words_are_kept_but_not_behind_a_title():
    text = "A Galaxy sign, says Dr. Galaxy. 见鸟嘴征，鸟嘴先生。"
    assert [word for word, _ in ALLOWLIST.unlisted_words(text)] == ["galaxy", "鸟嘴"]
    expected = "A Galaxy sign, says Dr. XXXX. 见鸟嘴征，XXXX先生。"
    assert Allowlist(["GALAXY", "鸟嘴"]).mask(text) == expected


def test_names_and_addresses_are_not_offered_for_approval():
    text = "Dr. Patel, signed by Okafor; quixote has jdoe@example.org. 王小明先生"
    assert ALLOWLIST.unlisted_words(text, ["Quixote^Don"]) == []


def test_a_vocabularys_tokens_are_judged_without_context():
    kept = ["hickman", "and/or", "10th", "1.2", ",", "xxxx", "磨玻", "small"]
    assert all(map(ALLOWLIST.allows_token, kept))
    assert not any(map(ALLOWLIST.allows_token, ["patel", "dr-patel", "20931177", "王小明"]))


@given(st.text() | st.text("Dr. Smal王高大,1/-@\n", max_size=30))
def test_any_text_is_masked_in_place(text):
    spans = ALLOWLIST.masked_spans(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(set(edges))
    assert all(0 <= edge <= len(text) for edge in edges)
    assert (ALLOWLIST.mask(text) == text) or spans
