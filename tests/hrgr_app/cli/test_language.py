import json

from hrgr_core.imaging.sample import sample_study
from tests.support.chinese_site import english_words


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
