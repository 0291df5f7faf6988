"""What a program that was written against the first release may rely on."""

from types import SimpleNamespace

from hrgr_app.ui.templates.words import TemplateWords
from hrgr_core.text.english import English
from hrgr_core.text.language import Language
from hrgr_core.text.languages import language


def test_a_language_of_its_own_has_no_more_to_define():
    released = {
        "sentence_spans",
        "join",
        "tokens",
        "sentence",
        "tidy",
        "words",
        "without_comparison",
        "_stems",
    }
    assert Language.__abstractmethods__ <= released


def test_a_groups_findings_are_named_in_the_language_that_is_given(qapp):
    entry = SimpleNamespace(mentions=English().read("No pneumothorax.").mentions)
    assert TemplateWords().findings(entry, language("zh")).endswith("气胸")
