import msgspec
import pytest

from hrgr_core.drafts import DraftWarning, WarningKind
from hrgr_core.names import finding_label, finding_messages, findings_in_words
from hrgr_core.translation import LANGUAGE_VARIABLE, Message, tr


@pytest.fixture
def chinese(monkeypatch):
    monkeypatch.setenv(LANGUAGE_VARIABLE, "zh_CN")


@pytest.mark.parametrize("named", ["", "en", "fr", "../zh_CN"])
def test_without_a_known_language_all_is_english(monkeypatch, named):
    monkeypatch.setenv(LANGUAGE_VARIABLE, named)
    assert tr("the file is empty") == "the file is empty"
    assert str(Message("Retired {} groups", ("2",))) == "Retired 2 groups"
    assert findings_in_words(["effusion", "nodule"]) == "pleural effusion, nodule"


def test_findings_are_named_in_the_windows_language(chinese):
    assert finding_label("effusion") == "胸腔积液"
    assert findings_in_words(["pneumothorax", "fracture"]) == "气胸、骨折"


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (Message("Changed the order of anatomy"), "调整部位顺序"),
        (Message("Retired {}", (Message("{} templates", ("2",)),)), "停用2个模板"),
        (Message("Reworded {} as {}", ("“Signed”", "“As {}”")), "将“Signed”改写为“As {}”"),
        (
            Message(
                "The new model can no longer describe: {}.",
                (finding_messages(["effusion", "pneumothorax"]),),
            ),
            "新模型无法再描述：胸腔积液、气胸。",
        ),
    ],
)
def test_a_stored_message_is_shown_in_chinese_with_users_words_untouched(chinese, message, shown):
    assert str(Message.decode(message.encode())) == shown


@pytest.mark.parametrize("stored", ["Retired 2 groups", "Filed “{}” under heart", "[1]", "{", ""])
def test_text_that_was_stored_without_a_key_shows_as_it_is(chinese, stored):
    assert str(Message.decode(stored)) == stored


def test_a_drafts_warning_is_translated_whether_or_not_it_was_stored_with_a_key(chinese):
    old = b'{"kind": "unreadable_image", "message": "The study has no image."}'
    new = DraftWarning(WarningKind.UNREADABLE_IMAGE, Message("The study has no image."))
    shown = {
        msgspec.json.decode(each, type=DraftWarning).message
        for each in (old, msgspec.json.encode(new))
    }
    assert shown == {tr("The study has no image.")} != {"The study has no image."}
