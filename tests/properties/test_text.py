import cProfile
import pstats

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.refusals import LONG_TEXTS, long_text, read_and_check
from hrgr_core.nlp.labeller import label_report
from hrgr_core.nlp.languages import language, sentences_by_language

EN, ZH = language("en"), language("zh")
SENTENCES = {
    EN: [
        "A 1.5 cm nodule lies beside T11.",
        "Discussed with Dr. Lee at 3 p.m. today.",
        "Atelectasis vs. pneumonia.",
        "No effusion.",
        "Is the tube in place?",
        "Mr. 𠮷 was told, e.g. by phone.",
        "It measures 12 mm.",
    ],
    ZH: [
        "右肺见1.2cm结节，边缘清。",
        "心影不大；",
        "T11楔形变。",
        "结节（炎性？）较小。",
        "已告知𠮷医生！",
        "约１．２ｃｍ。",
    ],
}
GAPS = {EN: [" ", "  ", "\n", "\r\n", "\n\n", "\n- ", "\n{}. "], ZH: ["", " ", "\n", "\n{}、"]}
TERMS = {
    EN: {
        "effusion": "pleural effusion",
        "pneumothorax": "pneumothorax",
        "nodule": "nodule",
        "atelectasis": "atelectasis",
        "fracture": "rib fracture",
        "opacity": "consolidation",
    },
    ZH: {
        "effusion": "胸腔积液",
        "pneumothorax": "气胸",
        "nodule": "结节",
        "atelectasis": "肺不张",
        "fracture": "肋骨骨折",
        "opacity": "实变",
    },
}
FRAMES = {
    EN: {
        "present": ["There is a small left {}.", "No change in the {}.", "{} has not resolved."],
        "absent": ["No {}.", "{}: none.", "The {} has resolved.", "NO EVIDENCE OF {}."],
        "uncertain": ["Possible {}.", "{} cannot be excluded."],
    },
    ZH: {
        "present": ["右侧见{}。", "{}较前无明显变化。", "左侧{}未见吸收；"],
        "absent": ["未见{}。", "无明显{}；", "{}已消失。", "{}：无。"],
        "uncertain": ["不除外{}。", "{}待排。", "可疑{}。"],
    },
}
WEAKEST_FIRST = ["absent", "uncertain", "present"]
FINDINGS = st.sampled_from(list(TERMS[EN]))
in_both = pytest.mark.parametrize("own", [EN, ZH], ids=["en", "zh"])


@in_both
@given(data=st.data())
def test_sentences_that_are_put_together_come_apart_again(own, data):
    sentences = data.draw(st.lists(st.sampled_from(SENTENCES[own]), max_size=6))
    gaps = (data.draw(st.sampled_from(GAPS[own])).format(n) for n in range(1, 7))
    text = "".join(gap + sentence for sentence, gap in zip(sentences, gaps, strict=False))
    assert own.sentences(text) == sentences
    assert own.sentences(own.join(sentences)) == sentences


@in_both
@given(st.text("abDr 肺未见积液𠮷12.?!。；，、（）()-\n\r\t\u3000", max_size=60))
def test_any_text_keeps_every_letter_in_trimmed_ordered_pieces(own, text):
    mixed = [(start, end) for start, end, _ in sentences_by_language(text, own)]
    for spans in (own.sentence_spans(text), own.unit_spans(text), mixed):
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        pieces = [text[start:end] for start, end in spans]
        assert edges == sorted(edges)
        assert all(piece and piece == piece.strip() for piece in pieces)
        assert list(filter(str.isalpha, "".join(pieces))) == list(filter(str.isalpha, text))


@given(st.data())
def test_a_report_states_the_strongest_of_its_sentences_in_any_order_or_language(data):
    said = data.draw(
        st.lists(
            st.tuples(st.sampled_from([EN, ZH]), FINDINGS, st.sampled_from(WEAKEST_FIRST)),
            max_size=6,
        )
    )
    sentences = [
        data.draw(st.sampled_from(FRAMES[own][status])).format(TERMS[own][finding])
        for own, finding, status in said
    ]
    by_strength = sorted(said, key=lambda each: WEAKEST_FIRST.index(each[2]))
    expected = {finding: status for _, finding, status in by_strength}
    assert (
        label_report(" ".join(sentences), EN) == label_report("\n".join(sentences), ZH) == expected
    )


@in_both
@given(findings=st.lists(FINDINGS, min_size=2, unique=True))
def test_a_denial_runs_through_its_list_and_no_further(own, findings):
    stated, *denied = (TERMS[own][finding] for finding in findings)
    text = f"No {', '.join(denied)}, but a {stated}" if own is EN else None
    expected = dict.fromkeys(findings, "absent") | {findings[0]: "present"}
    assert label_report(text or f"未见{'、'.join(denied)}，右侧见{stated}", own) == expected


@given(
    finding=FINDINGS,
    attribute=st.text("蒂膜隔律界脐棘晕壳", min_size=1, max_size=3),
    denial=st.sampled_from(["无", "无明显", "没有", "不伴"]),
    link=st.sampled_from(["", "的", "性"]),
    verb=st.sampled_from(["", "见", "可见一枚"]),
)
def test_a_denied_attribute_never_denies_its_finding(finding, attribute, denial, link, verb):
    labels = label_report(f"右侧{verb}{denial}{attribute}{link}{TERMS[ZH][finding]}。", ZH)
    assert labels[finding] == ("present" if verb else "uncertain")


@in_both
@given(count=st.integers(0, 120))
def test_a_finding_at_the_end_of_an_endless_sentence_is_still_stated(own, count):
    text = "no edema " * count + "but a nodule" if own is EN else "未见气胸" * count + "右肺见结节"
    assert label_report(text, own)["nodule"] == "present"


@pytest.mark.parametrize("pattern", LONG_TEXTS.values(), ids=LONG_TEXTS)
def test_the_work_on_a_text_grows_with_its_length_and_no_faster(pattern):
    def calls(length):
        profile = cProfile.Profile()
        profile.runcall(read_and_check, long_text(pattern, length, first_number=100 * length))
        return pstats.Stats(profile).total_calls

    read_and_check(pattern)
    unit = 1500 if pattern.isascii() else 500
    assert calls(4 * unit) < 5 * calls(unit)
