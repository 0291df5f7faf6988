import pytest

from hrgr_core.nlp.languages import language
from hrgr_core.templates.library import TemplateLibrary, stock_templates
from hrgr_core.training.tuning.site_library import reusable_text, site_library

ENGLISH = language("en")
STOCK = TemplateLibrary(stock_templates(ENGLISH), ENGLISH)


def adapted(reports, curated=()):
    return site_library(STOCK, reports, set(curated), {"fracture"})


def test_a_group_takes_the_sites_wording_unless_someone_has_curated_it():
    reports = ["Clear lungs. Heart size normal."] * 3 + ["Lungs are clear."]
    library = adapted(reports, curated=["heart-normal"])
    lungs = library.get("lungs-clear")
    assert (lungs.wording, lungs.variants) == ("Clear lungs.", ("Lungs are clear.",))
    assert library.get("heart-normal") == STOCK.get("heart-normal")


def test_a_wording_with_fields_keeps_them():
    assert adapted(["Pleural effusion."] * 3).get("effusion") == STOCK.get("effusion")


@pytest.mark.parametrize(
    ("sentence", "times", "retrieved"),
    [
        ("Mild bibasilar atelectasis.", 3, True),
        ("The costophrenic angles and hila are normal.", 3, True),
        ("Two views were taken.", 10, True),
        ("Bilateral nipple rings.", 3, False),
        ("Healed fracture of the left clavicle.", 3, False),
        ("Right nipple ring.", 10, False),
    ],
)
def test_a_new_template_is_retrieved_only_if_the_model_can_stand_behind_it(
    sentence, times, retrieved
):
    library = adapted([sentence] * times + ["Clear lungs."] * (20 - times))
    assert library.match(sentence).wording == sentence
    assert (library.match(sentence) in library.retrievable) == retrieved


@pytest.mark.parametrize("sentence", ["Heart size is normal (CTR 45%).", "A 5 mm granuloma."])
def test_a_measurement_is_never_a_template(sentence):
    assert sentence not in [template.wording for template in adapted([sentence] * 9)]


def test_a_rare_sentence_is_no_template():
    assert adapted(["Mild bibasilar atelectasis."] * 2).match("Mild bibasilar atelectasis.") is None


def test_normal_sentences_are_added_only_on_topics_that_the_site_covers():
    defaults = {template.id for template in adapted(["Clear lungs. No effusion."] * 3).defaults}
    assert "no-effusion" in defaults
    assert defaults.isdisjoint({"no-pneumothorax", "heart-normal"})


def test_names_and_dates_are_not_learned():
    report = "Clear lungs. Discussed with Dr. Lee. Mild cardiomegaly, as on 03/04/2021."
    assert reusable_text(report, ENGLISH) == "Clear lungs."
