import io
import json

import pytest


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
