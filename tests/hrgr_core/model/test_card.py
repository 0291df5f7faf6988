from dataclasses import replace

from hrgr_core.model.manifest import CARD, model_card, read_manifest
from hrgr_core.model.settings import PRESETS
from hrgr_resources import STARTER_MODEL

STARTER = read_manifest(STARTER_MODEL)


def test_the_starters_card_is_what_its_manifest_gives():
    assert (STARTER_MODEL / CARD).read_text(encoding="utf-8") == model_card(STARTER)


def test_only_an_agent_that_is_told_its_findings_is_said_to_keep_to_the_assessed_ones():
    assert "never reports these" in model_card(STARTER)
    assert "may report these" in model_card(replace(STARTER, settings=PRESETS["paper"]))


def test_a_model_on_anothers_encoder_does_not_claim_its_thresholds():
    card = model_card(replace(STARTER, parent="0123456789ab"))
    assert "figures below are from the model 0123456789ab" in card
    assert "epochs and thresholds" not in card
