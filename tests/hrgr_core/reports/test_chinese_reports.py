from datetime import date
from types import SimpleNamespace

import pytest

from hrgr_core.imaging.views import View
from hrgr_core.measurements import (
    Measurement,
    RatioCaveat,
    Unit,
    find_size_field,
    measurement_sentence,
)
from hrgr_core.nlp.languages import language
from hrgr_core.reports import rules
from hrgr_core.reports.checks import check_report
from hrgr_core.reports.impression import suggest_impression
from hrgr_core.reports.sections import comparison, technique

ZH, EN = language("zh"), language("en")
NORMAL = "胸廓对称，两肺纹理清晰，未见实变影，心影不大，两膈面光整，肋膈角锐利。所见骨质未见异常。"


def problems(findings, impression="", language=ZH, comparison="", **options):
    sections = {"findings": findings, "impression": impression, "comparison": comparison}
    found = check_report(sections, language, **options)
    return [(p.kind, sections[p.section][p.start : p.end]) for p in found]


@pytest.mark.parametrize(
    ("findings", "impression", "kind", "place"),
    [
        (NORMAL, "心影增大。", "contradiction", "心影不大"),
        (NORMAL, "右下肺炎症。", "contradiction", "两肺纹理清晰，未见实变影"),
        (NORMAL, "右侧少量胸腔积液。", "contradiction", "肋膈角锐利。"),
        (NORMAL, "右侧第5肋骨折。", "contradiction", "所见骨质未见异常。"),
        ("心影不大，两肺野清晰，心影增大。", "", "contradiction", "心影不大"),
        ("右侧大量胸腔积液。", "心肺膈未见明显异常。", "contradiction", "心肺膈未见明显异常。"),
        ("右肺见结节。", "两肺未见异常。", "contradiction", "两肺未见异常。"),
        ("右下肺见斑片影。", "心肺膈未见明显异常。", "contradiction", "心肺膈未见明显异常。"),
        ("右下肺不张。", "未见明显异常X线征象。", "contradiction", "未见明显异常X线征象。"),
        ("右上肺见空洞。", "正常胸片。", "contradiction", "正常胸片。"),
        ("两肺野清晰。", "两上肺结核。", "contradiction", "两肺野清晰。"),
        ("右上肺结核。", "两肺未见活动性病变。", "contradiction", "两肺未见活动性病变。"),
        ("胸廓骨质未见异常。", "右侧肋骨骨折。", "contradiction", "胸廓骨质未见异常。"),
        ("诸肋骨质未见异常。", "右侧肋骨骨折。", "contradiction", "诸肋骨质未见异常。"),
        ("所见肋骨骨质连续。", "右侧第3肋骨破坏。", "contradiction", "所见肋骨骨质连续。"),
        ("纵隔居中。", "纵隔右移。", "contradiction", "纵隔居中。"),
        ("右上肺见斑片影，左侧肋膈角变钝。", "左上肺炎症。", "side", "左上肺炎症。"),
        ("右侧胸腔积液。", "双侧胸腔积液。", "side", "双侧胸腔积液。"),
        ("左肺中叶结节。", "", "side", "左肺中叶结节。"),
        ("[左侧|右侧]胸腔积液。", "", "unfilled_field", "[左侧|右侧]"),
        ("右侧气胸。", "请联系临床医生。", "critical_not_communicated", "右侧气胸。"),
        ("右侧气胸。", "电话通知病房，无人接听。", "critical_not_communicated", "右侧气胸。"),
        ("右侧气胸。", "报告医师：张三", "critical_not_communicated", "右侧气胸。"),
        ("气管插管误入右主支气管。", "", "critical_not_communicated", "气管插管误入右主支气管。"),
        ("心影不大，右肺结节较前增大。", "", "no_prior", "右肺结节较前增大。"),
    ],
)
def test_a_problem_points_at_its_clause(findings, impression, kind, place):
    assert [found for found in problems(findings, impression) if found[0] == kind] == [
        (kind, place)
    ]


@pytest.mark.parametrize(
    ("findings", "impression"),
    [
        (NORMAL, "心肺膈未见明显异常。"),
        ("两肺纹理清晰，右上肺见斑片影，余肺未见实变。", "右上肺炎症，建议与前片对比。"),
        ("右上肺陈旧性结核灶。", "两肺未见活动性病变。"),
        ("两肺野清晰，未见结核。所见骨质完整，未见破坏。", "心肺未见异常。"),
        ("右下肺见斑片影，余心肺未见异常。", "右下肺炎症。"),
        ("纵隔心影居中，心影增大。", "心影增大。"),
        ("左侧胸腔积液，右侧胸腔积液。", "双侧胸腔积液。"),
        ("右侧气胸，左侧未见气胸。", "右侧气胸，已电话通知急诊科王医生。"),
        ("右侧PICC管头端平T6。", ""),
    ],
)
def test_a_sound_report_raises_nothing(findings, impression):
    assert problems(findings, impression) == []


@pytest.mark.parametrize("claim", ["左侧胸腔积气同前。", "左侧胸腔液性密度影同前。"])
def test_air_or_fluid_in_the_pleura_is_denied_by_its_name(claim):
    denial = "未见气胸及胸腔积液。"
    assert problems(denial + claim, has_prior=True) == [("contradiction", denial)]


def test_checks_that_know_the_patient():
    assert problems("前列腺术后。", sex="F") == [("sex", "前列腺术后。")]
    assert problems("两肺野清晰。", likely=["atelectasis"]) == [("likely_denied", "两肺野清晰。")]
    assert problems("结节同前。", comparison="外院2023年胸片。") == []
    for none in (comparison([], ZH), comparison([], EN)):
        assert problems("结节同前。", comparison=none) == [("no_prior", "结节同前。")]


@pytest.mark.parametrize(
    ("denial", "claim", "expected"),
    [
        ("未见气胸。", "Large right pneumothorax.", ZH),
        ("No pneumothorax is seen.", "右侧气胸。", EN),
    ],
)
def test_the_other_language_is_checked_and_pointed_out(denial, claim, expected):
    assert problems(f"{denial} {claim}", language=expected) == [
        ("contradiction", denial),
        ("critical_not_communicated", claim),
        ("other_language", claim),
    ]


def test_a_finding_in_a_foreign_word_does_not_pass_unread():
    for text, expected in (("Small right 气胸.", EN), ("右肺上叶可见nodules。", ZH)):
        assert problems(text, language=expected) == [("other_language", text)]


def test_every_critical_finding_can_be_translated():
    assert set(rules.CRITICAL_NAMES) == set(rules.CRITICAL)


@pytest.mark.parametrize(
    ("findings", "impression"),
    [
        (NORMAL, "心肺未见急性病变。"),
        ("两肺野清晰，主动脉迂曲，心影不大。", "心肺未见急性病变。"),
        ("两肺纹理清晰，右肺见一个无明显分叶的肿块，心影不大。", "右肺无明显分叶的肿块。"),
        ("两肺野清晰，心影不大。右肺尖无壁透亮区。", "右肺尖无壁透亮区。"),
        ("两肺野清晰，气管右偏，心影不大。", "气管右偏。"),
        (
            "胸片示：两肺纹理增多，心影增大，右肺见结节，边缘光滑。其内见钙化。左侧气胸。",
            "1. 左侧气胸。\n2. 右肺结节，边缘光滑。其内见钙化。\n3. 心影增大。\n4. 两肺纹理增多。",
        ),
    ],
)
def test_the_impression(findings, impression):
    assert suggest_impression(findings, ZH) == impression


def test_technique_and_comparison():
    frontal = SimpleNamespace(view=View.FRONTAL, projection="PA", portable=False)
    lateral = SimpleNamespace(view=View.LATERAL, projection="", portable=False)
    bedside = SimpleNamespace(view=View.FRONTAL, projection="AP", portable=True)
    assert technique([lateral, frontal], ZH) == "胸部后前位及侧位片。"
    assert technique([bedside], ZH) == "胸部床旁前后位片。"
    assert comparison([date(2020, 1, 2), date(2021, 3, 4)], ZH) == "2021-03-04及2020-01-02胸片。"


def test_measurements_keep_what_qualifies_them_and_state_no_finding_of_their_own():
    length = Measurement((12,), Unit.MILLIMETRES, at_detector=True)
    assert (
        measurement_sentence(length, "右肺结节", language=ZH)
        == "右肺结节测量值约12 mm（探测器平面）。"
    )
    assert find_size_field("结节约[# 毫米]。", length) == ((3, 9), "12毫米")
    ratio = measurement_sentence(
        Measurement((0.48,), Unit.RATIO, caveat=RatioCaveat.AP), "", language=ZH
    )
    assert "0.48（前后位" in ratio
    assert not ZH.parse(ratio).stated
