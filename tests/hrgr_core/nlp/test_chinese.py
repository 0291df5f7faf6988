import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.nlp.labeller import label_report
from hrgr_core.nlp.language import WORD_FILE, load_site_words
from hrgr_core.nlp.languages import all_languages, has_identifier, language, language_of
from hrgr_core.nlp.sections import split_report
from hrgr_core.templates.meaning import DifferenceKind, differences

ZH, EN = language("zh"), language("en")
STATUSES = {"+": "present", "-": "absent", "?": "uncertain"}


def labelled():
    lines = Path(__file__).with_name("chinese_labels.txt").read_text(encoding="utf-8").splitlines()
    for words in (line.split() for line in lines if not line.startswith("#")):
        text = " ".join(word for word in words if word[0] not in STATUSES)
        yield text, {word[1:]: STATUSES[word[0]] for word in words if word[0] in STATUSES}


def test_the_labeller_reads_the_table_which_states_every_finding():
    table = dict(labelled())
    assert {text: label_report(text, ZH) for text in table} == table
    stated = {name for each in table.values() for name in each if each[name] == "present"}
    assert stated == set(FINDINGS)


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        (
            "右肺见1.2cm结节，边缘清。心影不大；双侧肋膈角锐利",
            "右肺见1.2cm结节，边缘清。|心影不大；|双侧肋膈角锐利",
        ),
        (
            "右肺见1.2cm结节,边缘清.心影不大;肋膈角锐利",
            "右肺见1.2cm结节,边缘清.|心影不大;|肋膈角锐利",
        ),
        ("结节约１．２ｃｍ．T11楔形变。", "结节约１．２ｃｍ．|T11楔形变。"),
        (
            "1.右肺炎症 2.左侧积液。3、心影增大\n（4）胸椎退变",
            "右肺炎症|左侧积液。|心影增大|胸椎退变",
        ),
        ("5、6肋骨折。", "5、6肋骨折。"),
        ("结节（炎性？）较小。炎症？结核？", "结节（炎性？）较小。|炎症？|结核？"),
        ("两肺未见\n实变。心影不大\n气胸：未见\n积液", "两肺未见\n实变。|心影不大|气胸：未见|积液"),
        ("。；\n", ""),
    ],
)
def test_sentences(text, sentences):
    assert "|".join(ZH.sentences(text)) == sentences


@pytest.mark.parametrize(
    "units",
    [
        "胸廓对称，|左肺上叶见斑片影，边缘模糊，考虑炎症，|心影不大。",
        "双肺见磨玻璃影，右肺下叶为著，|双侧胸腔未见积液。",
        "与前片比较，右肺结节增大。",
        "右肺纹理清晰，肋膈角锐利，|纵隔不宽。",
        "两膈面光整，|肋膈角锐利。",
        "见结节（较小，右肺下叶另有一枚）。",
    ],
)
def test_a_unit_is_a_subject_with_all_that_is_said_of_it(units):
    assert "|".join(ZH.units(units.replace("|", ""))) == units


def test_units_that_make_one_known_template_stay_together():
    text, known = "胸廓对称，心影不大，纵隔不宽，两肺野清晰。", {"心影不大，纵隔不宽。"}
    assert ZH.units(text, known.__contains__) == [
        "胸廓对称，",
        "心影不大，纵隔不宽，",
        "两肺野清晰。",
    ]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("右肺见未无不除外心影大及，。；、？（）【】:.,1 \nCT𠮷", max_size=30))
def test_any_text_is_cut_into_ordered_pieces_and_can_be_read(text):
    for spans in (ZH.sentence_spans(text), ZH.unit_spans(text)):
        edges = [edge for span in spans for edge in span]
        assert edges == sorted(edges)
        assert all(start < end <= len(text) for start, end in spans)
    assert "".join(ZH.units(text)).replace(" ", "").count("肺") == text.count("肺")
    assert label_report(text, ZH).keys() <= set(FINDINGS)
    split_report(text, ZH)


def test_joining_adds_no_space_and_runs_no_sentences_together():
    assert (
        ZH.join(["心影不大。", "两肺清晰；", "未见积液", "胸椎退变。"])
        == "心影不大。两肺清晰；未见积液\n胸椎退变。"
    )
    assert (
        ZH.normalise(" 右肺 见１２ mm结节 , 边缘清(CT值 30 HU); ")
        == "右肺见12 mm结节，边缘清（CT值30 HU）。"
    )
    assert ZH.normalise("[左|右]肺结节,约[# mm]") == "[左|右]肺结节，约[# mm]。"


def test_tokens_keep_terms_and_measurements_whole():
    sentence = "纵隔及肋膈角旁见1.2cm磨玻璃影，T11旁见Kerley B线。"
    tokens = ZH.tokenise(sentence)
    assert {"纵隔", "肋膈角", "磨玻璃影", "1.2", "cm", "T11", "，"} <= set(tokens)
    assert ZH.detokenise(tokens) == sentence


def test_scores_do_not_depend_on_whether_commas_or_stops_part_the_units():
    assert ZH.scored_tokens("胸廓对称，心影不大。") == ZH.scored_tokens("胸廓对称。心影不大。")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_a_sites_words_change_tokens_but_no_score(tmp_path, encoding):
    assert load_site_words(tmp_path) == ()
    (tmp_path / WORD_FILE).write_text("# 本院用词\n\n血管集束征 10 n\nC+征\n", encoding=encoding)
    site, sentence = ZH.with_words(load_site_words(tmp_path)), "可见血管集束征及C+征。"
    assert site.tokenise(sentence) == ["可见", "血管集束征", "及", "C+征"]
    assert "血管集束征" not in ZH.tokenise(sentence)
    assert site.scored_tokens(sentence) == ZH.scored_tokens(sentence)


@pytest.mark.skipif(sys.platform != "linux", reason="The cache folder is moved by XDG_CACHE_HOME.")
def test_jieba_loads_only_for_tokens_silently_and_into_the_users_cache(tmp_path):
    program = """
import sys
from hrgr_core.reports.checks import check_report
from hrgr_core.nlp.sections import split_report
from hrgr_core.nlp.languages import language
zh = language("zh")
check_report({"findings": "\\u6c14\\u80f8", "comparison": "\\u65e0"}, zh)
split_report("\\u5907\\u5fd8\\uff1a\\u65e0", zh)
assert "jieba" not in sys.modules
assert zh.tokenise("\\u6c14\\u80f8")
"""
    shared = tmp_path / "shared"
    shared.mkdir()
    places = {"XDG_CACHE_HOME": str(tmp_path / "own"), "TMPDIR": str(shared)}
    done = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | places, capture_output=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert list((tmp_path / "own" / "hrgr").rglob("jieba.cache"))
    assert not list(shared.iterdir())


@pytest.mark.parametrize(
    "text",
    [
        "【检查所见】心影增大。【诊断意见】心脏扩大。",
        "影像所见：\n心影增大。\n印　象：心脏扩大。",
        "一、影像表现\r\n心影增大。\r\n二、结论\r\n心脏扩大。",
        "[X线所见]: 心影增大。 印象:心脏扩大。",
    ],
)
def test_headings(text):
    assert split_report(text, ZH).sections == {"findings": "心影增大。", "impression": "心脏扩大。"}


@pytest.mark.parametrize("heading", ["外院CT结果：", "外院CT所见：", "检察所见\n", "【其他资料】"])
def test_text_under_an_unknown_heading_is_set_aside(heading):
    report = split_report(f"临床诊断：肺炎\n检查所见：\n心脏：不大。\n{heading}气胸。", ZH)
    assert report.sections == {"indication": "肺炎", "findings": "心脏：不大。"}
    assert report.set_aside == (f"{heading}气胸。",)


def test_the_language_of_a_text():
    assert language_of("右侧PICC管头端平T6，长约3 cm。") is ZH
    assert language_of("No pneumothorax. Discussed with Dr. 李明.") is EN
    assert (language_of("12"), language_of("12", ZH)) == (EN, ZH)
    assert label_report("No effusion. 右侧气胸。", EN) == {
        "pneumothorax": "present",
        "effusion": "absent",
    }


def test_every_language_has_the_same_names_and_wordings():
    for each in all_languages():
        assert set(each.phrasebook.finding_names) == set(FINDINGS)
        assert set(each.phrasebook.wordings) >= set(EN.phrasebook.wordings)


@pytest.mark.parametrize(
    ("one", "other", "kinds"),
    [
        ("双侧胸腔未见明显积液。", "两侧胸腔无积液", []),
        ("未见气胸及胸腔积液。", "未见胸腔积液、气胸征象。", []),
        ("左肺可见结节。", "右肺可见结节。", [DifferenceKind.SIDE]),
        ("左肺可见结节。", "左肺未见结节。", [DifferenceKind.NEGATION]),
        ("少量积液。", "大量积液。", [DifferenceKind.SEVERITY]),
        ("右肺炎症。", "右肺炎症待排。", [DifferenceKind.CERTAINTY]),
        ("肝内外胆管未见扩张。", "肝外胆管未见扩张。", [DifferenceKind.OTHER]),
    ],
)
def test_meaning(one, other, kinds):
    assert [each.kind for each in differences(one, other, ZH)] == kinds


@pytest.mark.parametrize(
    "sentence", ["右肺外带未见肺纹理。", "右膈面消失。", "左侧肋膈角未见显示。"]
)
def test_a_part_that_is_not_seen_is_not_normal(sentence):
    assert not ZH.parse(sentence).is_normal


def test_identifiers():
    for sentence in (
        "已告知王医生。",
        "对比2023年5月6日胸片。",
        "患者张三，65岁。",
        "住院号A12345。",
    ):
        assert has_identifier(sentence, ZH), sentence
    for sentence in ("右肺见1.2cm×0.8cm结节。", "第5、6肋骨折，请结合临床。", "T12楔形变。"):
        assert not has_identifier(sentence), sentence


def test_comparisons_are_dropped_only_where_the_rest_stands():
    assert ZH.without_comparison("与前片比较，右肺仍见结节，较前相仿。") == "右肺见结节。"
    assert ZH.parse(ZH.without_comparison("右肺结节较前增大。")).compares
