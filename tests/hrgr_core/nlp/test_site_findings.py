"""A site's own findings: how they are defined, and what the labeller makes of them."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from hrgr_core.errors import HrgrError
from hrgr_core.nlp.findings import (
    all_findings,
    trying_site_findings,
    use_model_findings,
    use_site_findings,
)
from hrgr_core.nlp.labeller import label_report, labeller_version, may_name_site_finding
from hrgr_core.nlp.languages import language, language_of
from hrgr_core.templates.site_findings import define_finding, sentence_in
from tests.support.site_findings import ring_shadow

EN, ZH = language("en"), language("zh")


def labels(text):
    return {key: str(status) for key, status in label_report(text, language_of(text)).items()}


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("There is a ring shadow in the right upper zone.", "present"),
        ("Bilateral RING-SHADOWS are again seen.", "present"),
        ("An annular density projects over the left base.", "present"),
        ("No change in the ring shadow.", "present"),
        ("No ring shadow.", "absent"),
        ("The ring shadow has resolved.", "absent"),
        ("Ring shadow: none.", "absent"),
        ("A ring shadow cannot be excluded.", "uncertain"),
        ("Possible ring shadow at the left apex.", "uncertain"),
        ("CT is advised to look for a ring shadow.", None),
        ("The patient wears a ring.", None),
        ("右肺上野见环形影。", "present"),
        ("雙肺見多發环形影。", "present"),
        ("两肺未见环形影。", "absent"),
        ("环形影已消失。", "absent"),
        ("左肺环形影不除外。", "uncertain"),
    ],
)
def test_the_labeller_reads_a_sites_finding(text, status):
    use_site_findings([ring_shadow()])
    assert labels(text) == ({"ring_shadow": status} if status else {})
    assert may_name_site_finding(text) or not status


@pytest.mark.parametrize(
    "text", ["No effusion, ring shadow or pneumothorax.", "未见胸腔积液、环形影及气胸。"]
)
def test_it_is_denied_in_a_list(text):
    use_site_findings([ring_shadow()])
    assert labels(text) == dict.fromkeys(("pneumothorax", "effusion", "ring_shadow"), "absent")


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("Abscess", "abscesses"),
        ("Bulla", "Bullae"),
        ("Pulmonary metastases", "pulmonary metastasis"),
        ("Ghon focus", "Ghon's foci"),
        ("Focus of gas", "foci of gas"),
        ("Hydropneumothorax", "hydro-pneumothoraces"),
        ("Air-fluid level", "air–fluid levels"),
        ("Air-fluid level", "air/fluid level"),
        ("Skin fold", "skinfolds"),
        ("Pacemaker", "PACE-MAKER"),
        ("Nonunion", "non-union"),
        ("Haematoma", "hematomata"),
    ],
)
def test_a_word_is_read_however_it_is_spelt(name, written):
    finding = define_finding(name, [f"{name} is seen."])
    use_site_findings([finding])
    assert labels(f"Left {written} seen.")[finding.key] == "present"
    for denial in (f"No {written}.", f"No {written} or fracture."):
        assert labels(denial)[finding.key] == "absent"
    assert may_name_site_finding(f"Left {written} seen.")


def test_letters_alone_make_no_word():
    use_site_findings([define_finding(each, [f"{each} is seen."]) for each in ("Ileus", "Ring")])
    assert labels("Gas in the ileum. There is scarring, in good order.").keys() <= {"scarring"}


def test_a_narrower_finding_leaves_the_built_in_one_as_it_was():
    kinds = [
        define_finding("Tension pneumothorax", ["There is a tension pneumothorax."]),
        define_finding("Pacemaker", ["A left pacemaker is in place."]),
        define_finding("Spot", ["There is a spot."]),
        define_finding("Cavity", ["There is a cavity in the lung."]),
    ]
    use_site_findings(kinds)
    assert [each.anatomy for each in kinds] == ["pleura", "devices", "lungs", "lungs"]
    assert labels("Left tension pneumothorax.").keys() == {"pneumothorax", "tension_pneumothorax"}
    assert labels("Small pneumothorax.").keys() == {"pneumothorax"}
    assert labels("The pacemaker was removed.") == {"device": "absent", "pacemaker": "absent"}
    assert labels("No spot.") == {"spot": "absent"}
    assert "cavity" not in labels("There is fluid in the pleural cavity.")


def test_a_word_may_hold_a_denial_or_a_side():
    breast = define_finding("Absent breast shadow", ["There is an absent breast shadow."])
    arch = define_finding("Right aortic arch", ["There is a right aortic arch."])
    use_site_findings([breast, arch])
    assert labels("Absent breast shadow on the left.") == {"absent_breast_shadow": "present"}
    assert arch.sentences == {"en": "There is a right aortic arch."}
    assert not EN.guesses(arch.sentences["en"])


def test_sides_and_zones_that_are_typed_as_words_become_fields():
    typed = ["a small ring shadow is in the right upper zone", "右肺上野见环形影"]
    assert define_finding("Ring shadow", typed, ["环形影"]).sentences == {
        "en": "A small ring shadow is in the [left|right|bilateral] [upper|middle|lower] zone.",
        "zh": "[左肺|右肺|双肺][上|中|下]野见环形影。",
    }


def test_it_has_a_name_and_a_sentence_in_each_language():
    only_english = define_finding("Ring shadow", ["There is a ring shadow."], ["环形影"])
    only_chinese = define_finding("奇叶", ["可见奇叶。"])
    use_site_findings([only_english, only_chinese])
    assert [each.finding_name("ring_shadow") for each in (EN, ZH)] == ["Ring shadow", "环形影"]
    assert sentence_in(only_english, ZH) == "[左|右]肺[上|中|下]野见环形影。"
    assert labels("未见奇叶。") == {"奇叶": "absent"}


@pytest.mark.parametrize(
    ("name", "sentence", "words", "complaint"),
    [
        ("Pneumothorax", "There is a pneumothorax.", [], "built-in finding “Pneumothorax”"),
        ("low volumes", "There are low volumes.", [], "built-in finding"),
        ("Halo", "There is a halo.", ["pleural effusions"], "built-in finding"),
        ("Halo", "There is a halo.", ["气胸"], "built-in finding “Pneumothorax”"),
        ("Halo", "There is a halo.", ["Ring shadows"], "means the finding “Ring shadow”"),
        ("Halo", "There is a halo.", ["ringshadow"], "means the finding “Ring shadow”"),
        ("Halo", "There is a halo.", ["lung"], "everyday word"),
        ("Halo", "There is a halo.", ["no"], "everyday word"),
        ("Halo", "There is a halo.", ["lungs are clear"], "would state the finding"),
        ("Halo", "There is a bright circle.", [], "must hold the finding's name"),
        ("Halo", "There is no halo.", [], "must say plainly"),
        ("Halo", "There may be a halo.", [], "must say plainly"),
        ("Halo", "There is a halo and no effusion.", [], "also speaks of “Pleural effusion”"),
        ("Halo", "There is a halo. It is big.", [], "more than one"),
        ("Halo", "There is a [left|right halo.", [], "field is not complete"),
        ("Halo", " ", [], "needs a sentence"),
        (" ", "There is a halo.", [], "needs a name"),
        ("=halo{0}", "There is a halo.", [], "cannot name a finding"),
        ("halo " * 10, "There is a halo.", [], "too long"),
    ],
)
def test_a_definition_that_would_mislead_is_refused(name, sentence, words, complaint):
    with pytest.raises(HrgrError, match=complaint):
        define_finding(name, [sentence], words, others=[ring_shadow()])


def test_a_change_takes_effect_at_once_and_a_retired_finding_keeps_only_its_name():
    text, versions = "There is a halo.", {labeller_version()}
    use_site_findings([ring_shadow()])
    versions.add(labeller_version())
    assert labels(text) == {}
    with_halo = replace(ring_shadow(), words=("halo",))
    use_site_findings([with_halo])
    versions.add(labeller_version())
    assert labels(text) == {"ring_shadow": "present"}
    assert len(versions) == 3

    use_model_findings([with_halo])
    use_site_findings([replace(with_halo, name="Halo sign", retired=True)])
    assert labels(text) == {}
    assert "ring_shadow" not in all_findings()
    assert EN.finding_name("ring_shadow") == "Halo sign"


def test_trying_a_definition_does_not_change_what_another_thread_parses():
    with trying_site_findings([ring_shadow()]), ThreadPoolExecutor(1) as pool:
        assert labels("A ring shadow.") == {"ring_shadow": "present"}
        assert pool.submit(labels, "A ring shadow.").result() == {}
