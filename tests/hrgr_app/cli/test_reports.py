import io
import json

import pytest

from hrgr_core.imaging.sample import sample_study
from hrgr_core.nlp.sections import MAX_REPORT_CHARACTERS
from tests.support.chinese_site import english_words


def test_json(hrgr):
    status, output, _ = hrgr("label", "No PTX.Pneumonia cannot be excluded. <b>&𠮷", "--json")
    assert status == 0
    assert json.loads(output) == {
        "sentences": ["No PTX.", "Pneumonia cannot be excluded.", "<b>&𠮷"],
        "findings": {"pneumothorax": "absent", "opacity": "uncertain"},
    }


def test_only_findings_and_impression_are_labelled(hrgr):
    text = "HISTORY: pneumothorax\nFINDINGS: Small effusion.\nIMPRESION: Mass."
    status, output, errors = hrgr("label", text)
    assert (status, output.split()) == (0, ["effusion", "present"])
    assert "IMPRESION" in errors


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_standard_input_however_it_was_saved(hrgr, monkeypatch, encoding):
    data = "Effusion – none.\r\nNo edema.".encode(encoding)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert json.loads(hrgr("label", "-", "--json")[1]) == {
        "sentences": ["Effusion – none.", "No edema."],
        "findings": {"edema": "absent", "effusion": "absent"},
    }


def test_chinese_needs_no_flag_even_when_piped_in_gbk(hrgr, monkeypatch):
    text = "【检查所见】右肺见1.2cm结节，边缘清。心影不大；未见积液【印象】不除外肺炎"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode("gbk"))))
    assert json.loads(hrgr("label", "-", "--json")[1]) == {
        "sentences": ["右肺见1.2cm结节，边缘清。", "心影不大；", "未见积液", "不除外肺炎"],
        "findings": {
            "opacity": "uncertain",
            "effusion": "absent",
            "nodule": "present",
            "cardiomegaly": "absent",
        },
    }


def test_the_language_of_the_headings_can_be_named(hrgr):
    text = "病史：pneumothorax last year\n印象：small effusion"
    assert hrgr("label", text, "--language", "zh")[1].split() == ["effusion", "present"]
    status, _, errors = hrgr("label", text, "--language", "fr")
    assert status == 1
    assert "en, zh" in errors


@pytest.fixture
def proofread(hrgr, tmp_path):
    def run(text, *options):
        path = tmp_path / "report.txt"
        path.write_text(text, encoding="utf-8")
        status, output, _ = hrgr("proofread", str(path), "--json", *options)
        assert status == 0
        return json.loads(output)

    return run


def kinds(result):
    return [problem["kind"] for problem in result["problems"]]


def test_a_sound_report_has_no_problems(proofread):
    assert proofread("The lungs are clear. Heart size is normal.") == {
        "problems": [],
        "impression": "No acute cardiopulmonary abnormality.",
    }


def test_every_kind_of_problem_is_named_with_its_words(proofread):
    result = proofread(
        "FINDINGS: Left pneumothorax of [# mm]. A 2 cm nodule. Small effusion. No effusion.\n"
        "IMPRESSION: Right pneumothorax. Small effusion."
    )
    assert [(each["kind"], each["quote"]) for each in result["problems"]] == [
        ("field", "[# mm]"),
        ("contradiction", "No effusion."),
        ("side", "Right pneumothorax."),
        ("critical", "Left pneumothorax of [# mm]."),
        ("omission", "A 2 cm nodule."),
    ]
    assert result["problems"][-1]["text"] == "The impression leaves out this finding: nodule."


@pytest.mark.parametrize("field", ["[ ]", "[Right/Left]", "***"])
@pytest.mark.parametrize("layout", ["Effusion on the {} side.", "Title {}\nFINDINGS: Clear lungs."])
def test_a_field_is_found_wherever_it_stands(proofread, field, layout):
    result = proofread(layout.format(field))
    assert [(each["kind"], each["quote"]) for each in result["problems"]] == [("field", field)]


@pytest.mark.parametrize("heading", ["ADDENDUM", "WET READ"])
def test_text_under_another_heading_is_checked(proofread, heading):
    result = proofread(f"FINDINGS: The lungs are clear.\n{heading}: Tension pneumothorax.")
    assert kinds(result) == ["critical"]
    assert "pneumothorax" in result["impression"]


def test_the_request_and_the_signature_are_no_findings(proofread):
    result = proofread(
        "Clinical question: ?pneumothorax\nFINDINGS: Clear lungs.\nSigned by: A. Lee"
    )
    assert (kinds(result), result["impression"]) == (
        ["unanswered"],
        "No acute pulmonary abnormality.",
    )


def test_what_is_missing_is_named_and_recommendations_are_only_offered(proofread, tmp_path):
    prior = tmp_path / "prior.txt"
    prior.write_text("FINDINGS: A left chest tube is in place.\nIMPRESSION: Chest tube.")
    result = proofread(
        "INDICATION: Rib fracture?\nFINDINGS:\nLUNGS: There is a 9 mm right nodule.\n"
        "HEART: Enlarged.\nIMPRESSION:",
        "--prior",
        str(prior),
    )
    assert [(each["kind"], each["finding"]) for each in result["problems"]] == [
        ("unanswered", "fracture"),
        ("unanswered", "device"),
        ("omission", None),
    ]
    assert result["impression"] == "1. A 9 mm right nodule.\n2. Heart enlarged."
    assert result["recommendations"][0] == {
        "for": "nodule",
        "text": "CT of the chest is recommended.",
    }


def test_a_record_of_who_was_told_may_have_its_own_heading(proofread):
    assert kinds(proofread("Pneumothorax.\nCOMMUNICATION: Discussed with Dr. Lee.")) == []


def test_a_comparison_is_doubted_only_if_the_report_denies_a_prior(proofread):
    assert kinds(proofread("Stable cardiomegaly.")) == []
    assert kinds(proofread("COMPARISON: None.\nFINDINGS: Stable cardiomegaly.")) == ["no_prior"]


def test_the_sex_can_be_given(proofread):
    assert kinds(proofread("Bilateral breast implants.", "--sex", "M")) == ["sex"]


def test_chinese_from_a_pipe_is_printed_for_people(hrgr, monkeypatch):
    data = "检查所见：右侧气胸。\n诊断意见：左侧气胸。".encode("gbk")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    status, output, _ = hrgr("proofread", "-")
    lines = output.splitlines()
    assert (status, lines[0][:5], lines[1].strip()) == (0, "side:", "左侧气胸。")
    assert "Suggested impression: 右侧气胸。" in lines


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "report.txt"), (b" \n", "empty"), (b"a " * MAX_REPORT_CHARACTERS, "limit")],
    ids=["missing", "empty", "too long"],
)
def test_a_file_that_is_no_report_is_named(hrgr, tmp_path, content, cause):
    path = tmp_path / "report.txt"
    if content:
        path.write_bytes(content)
    status, output, errors = hrgr("proofread", str(path), "--json")
    assert (status, output) == (1, "")
    assert "report.txt" in errors
    assert cause in errors


def drafted(hrgr, *options):
    status, out, _ = hrgr("draft", sample_study(), "--json", "--finding", "effusion", *options)
    assert status == 0
    return json.loads(out)


def test_drafts_follow_the_option_and_then_the_workspace(hrgr):
    line = drafted(hrgr, "--language", "zh-CN")
    assert (line["language"], english_words(line["findings"])) == ("zh", [])
    assert "胸腔积液。" in line["findings"]
    assert hrgr("language")[:2] == (0, "en\n")
    assert hrgr("language", "zh")[:2] == (0, "zh\n")
    assert drafted(hrgr) == line
    assert drafted(hrgr, "--language", "en")["findings"].isascii()
    assert "心影增大。" in hrgr("templates", "list")[1]
    assert hrgr("language", "model")[:2] == (0, "en\n")


def test_an_unknown_language_is_refused(hrgr):
    status, _, error = hrgr("language", "fr")
    assert (status, "choose from: en, zh" in error) == (1, True)
