import pytest

from hrgr_core.names import finding_label, findings_in_words
from hrgr_core.stored_messages import tr_stored
from hrgr_core.translation import LANGUAGE_VARIABLE, tr


@pytest.fixture
def chinese(monkeypatch):
    monkeypatch.setenv(LANGUAGE_VARIABLE, "zh_CN")


@pytest.mark.parametrize("named", ["", "en", "fr", "../zh_CN"])
def test_without_a_known_language_all_is_english(monkeypatch, named):
    monkeypatch.setenv(LANGUAGE_VARIABLE, named)
    assert tr("the file is empty") == "the file is empty"
    assert tr_stored("Retired 2 groups") == "Retired 2 groups"
    assert findings_in_words(["effusion", "nodule"]) == "pleural effusion, nodule"


def test_findings_are_named_in_the_windows_language(chinese):
    assert finding_label("effusion") == "胸腔积液"
    assert findings_in_words(["pneumothorax", "fracture"]) == "气胸、骨折"


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("Changed the order of anatomy", "调整部位顺序"),
        ("Retired 2 groups", "停用2个模板组"),
        ("Filed “Retired {}” under heart", "将“Retired {}”归入心脏"),
        ("Reworded “Same as before” as “As is”", "将“Same as before”改写为“As is”"),
        ("Removed 3 wordings from “Free from air”", "从“Free from air”中移除3条表述"),
        (
            "The new model can no longer describe: effusion, pneumothorax.",
            "新模型无法再描述：胸腔积液、气胸。",
        ),
        (
            "The new model finds effusion less often: 3 of 9, against 7.",
            "新模型对胸腔积液的检出减少：9 例中检出 3 例，原模型为 7 例。",
        ),
        (
            "The new model can no longer describe: effusion. "
            "Left out, for not being in the workspace's language: 3.",
            "新模型无法再描述：胸腔积液。 另有 3 份因语言与工作区不符而未纳入。",
        ),
        ("Written by another version", "Written by another version"),
    ],
)
def test_a_stored_message_is_shown_in_chinese_with_quoted_words_untouched(chinese, stored, shown):
    assert tr_stored(stored) == shown
