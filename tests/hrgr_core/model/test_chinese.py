"""Drafting, fine-tuning and training in Chinese."""

import csv
import json
from dataclasses import replace

import pytest
import torch

from hrgr_app.cli.main import main
from hrgr_core.datasets.loading import read_collection
from hrgr_core.drafts import Source, WarningKind
from hrgr_core.evaluation.baselines import studies_with_findings
from hrgr_core.evaluation.promotion import Verdict
from hrgr_core.imaging.sample import sample_study
from hrgr_core.model.agent import study_maps
from hrgr_core.model.bundle import load_model
from hrgr_core.model.conditioning import Conditioning
from hrgr_core.model.decoding import write_reports
from hrgr_core.model.drafter import Drafter
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.nlp.labeller import stated_findings
from hrgr_core.nlp.languages import language, language_of
from hrgr_core.reports.checks import contradictions_in
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.templates.multilingual import library_in_language
from hrgr_core.training.tuning import events
from hrgr_core.training.tuning.recipe import fine_tune
from hrgr_core.training.tuning.snapshot import SignedStudy, Snapshot
from hrgr_resources import STARTER_MODEL
from tests.support import toy_collection as toy
from tests.support.chinese_site import BIG_HEART, NORMAL, as_drafted, chinese_report, english_words
from tests.support.toy_site import QUICK_TUNING

ENGLISH, CHINESE = language("en"), language("zh")


def text_of(draft):
    return SourcedText.from_draft(draft).text


def snapshot_of(parent, reports, **changes):
    studies = (SignedStudy(f"s{n}", f"p{n}", (f"{n}.png",), r) for n, r in enumerate(reports))
    templates = tuple(library_in_language(load_model(parent).action_space.library, CHINESE))
    snapshot = Snapshot(str(parent), tuple(studies), templates, settings=QUICK_TUNING)
    return replace(snapshot, language="zh", **changes)


def sampled_sentences(model, image):
    """What the generator writes when it is pressed, in 64 tries."""
    features = Drafter(model).examiner.examine([image]).features
    maps = study_maps(features, model.agent.settings.grid).expand(64, -1, -1)
    torch.manual_seed(0)
    conditionings = [Conditioning(frozenset({"opacity"}))] * len(maps)
    reports = write_reports(model.agent, model.action_space, maps, conditionings, sample=True)
    said = (move.words for report in reports for move in report.actions if move.words)
    return {CHINESE.detokenise(model.action_space.vocabulary.decode(words)) for words in said}


@pytest.fixture(scope="module")
def root(toy_collection):
    return toy_collection.parent


@pytest.fixture(scope="module")
def tuned(toy_model, root, tmp_path_factory):
    reports = [f"{chinese_report(n)}No pneumothorax." for n in range(40)] + [toy.NORMAL] * 2
    snapshot = snapshot_of(toy_model, reports, site_words=("叶见",))
    run = tmp_path_factory.mktemp("run")
    return fine_tune(snapshot, run, root), load_model(run / events.CANDIDATE)


def test_the_starter_describes_every_finding_in_chinese_templates():
    drafter = Drafter(load_model(STARTER_MODEL))
    examination = drafter.examiner.examine([sample_study()])
    for asked in (None, [], *([finding] for finding in FINDINGS), FINDINGS[:14]):
        draft = drafter.write(examination, asked, CHINESE)
        wanted = drafter.write(examination).described if asked is None else asked
        assert (draft.language, set(draft.described)) == ("zh", set(wanted))
        assert WarningKind.NOT_DESCRIBED not in [warning.kind for warning in draft.warnings]
        assert Source.GENERATED not in [sentence.source for sentence in draft.sentences]
        others = [each.text for sentence in draft.sentences for each in sentence.alternatives]
        assert english_words(text_of(draft) + "".join(others)) == []
        assert contradictions_in({"findings": text_of(draft)}, CHINESE) == []


def test_an_agent_that_cannot_generate_its_finding_does_not_pad_the_draft_with_normals():
    model = load_model(STARTER_MODEL)
    with torch.no_grad():
        model.agent.policy.bias[0] = 10
    action_space = model.action_space.with_library(
        library_in_language(model.action_space.library, CHINESE)
    )
    maps = torch.zeros(1, model.agent.settings.grid**2, 256)
    (report,) = write_reports(
        model.agent, action_space, maps, [Conditioning(frozenset({"opacity"}))]
    )
    assert CHINESE.parse(report.actions[0].text).stated == {"opacity"}


def test_what_an_unconditioned_agent_would_generate_is_not_lost(toy_model, root):
    model = load_model(toy_model)
    settings = toy.quick_settings({"agent.conditioned": False})
    torch.manual_seed(0)
    agent = type(model.agent)(
        settings.agent,
        len(model.action_space.template_ids),
        len(model.action_space.vocabulary),
        len(FINDINGS),
    ).eval()
    with torch.no_grad():
        agent.generator.load_state_dict(model.agent.generator.state_dict())
        agent.policy.bias[0] = 100
    drafter = Drafter(
        replace(model, agent=agent, manifest=replace(model.manifest, settings=settings))
    )
    english = drafter.draft([root / "1.png"])
    generated = " ".join(s.text for s in english.sentences if s.source is Source.GENERATED)
    assert "cardiomegaly" in stated_findings(generated, ENGLISH)
    assert drafter.draft([root / "1.png"], language=CHINESE).described == english.described


def test_fine_tuning_learns_the_sites_chinese_and_skips_english(tuned, root):
    outcome, model = tuned
    drafter = Drafter(model)
    drafts = [text_of(drafter.draft([root / "44.png"], each)) for each in ([], ["cardiomegaly"])]
    assert drafts == [as_drafted(NORMAL), as_drafted(BIG_HEART)]
    assert (outcome.verdict, outcome.skipped) == (Verdict.BETTER, {"in another language": 2})
    assert {language_of(pair.active) for pair in outcome.drafts} == {CHINESE}
    assert ("胸廓",) in model.frequencies.counts
    assert {language_of(template.wording) for template in model.action_space.library} == {CHINESE}


def test_the_generator_writes_only_chinese_that_it_has_learned(tuned, root):
    model = tuned[1]
    assert "叶见" in model.action_space.vocabulary.words
    assert english_words(" ".join(model.action_space.vocabulary.words)) == []
    signed = {
        CHINESE.normalise(unit) for n in range(40) for unit in CHINESE.units(chinese_report(n))
    }
    written = sampled_sentences(model, root / "44.png")
    assert written
    assert written <= signed


def test_a_chinese_model_drafts_english_from_templates(tuned, root):
    draft = Drafter(tuned[1]).draft([root / "44.png"], ["opacity", "cardiomegaly"], ENGLISH)
    assert set(draft.described) == {"opacity", "cardiomegaly"}
    assert text_of(draft).isascii()


def test_with_nothing_but_templates_to_learn_the_generator_stays_silent(toy_model, root, tmp_path):
    quick = replace(QUICK_TUNING, min_steps=0, min_reinforce_steps=0, rehearsals=0)
    fine_tune(snapshot_of(toy_model, [NORMAL] * 12, settings=quick), tmp_path, root)
    model = load_model(tmp_path / events.CANDIDATE)
    assert sampled_sentences(model, root / "44.png") == set()
    assert Drafter(model).draft([root / "44.png"], ["opacity"]).described == ("opacity",)


def test_evaluation_takes_the_findings_out_of_a_whole_report(toy_collection):
    collection = read_collection(toy_collection)
    whole = (
        f"临床诊断：咳嗽。\n检查所见：{NORMAL}\n诊断意见：肺炎。",
        f"HISTORY: Cough. FINDINGS: {toy.NORMAL}",
    )
    pairs = zip(collection.split("test"), whole, strict=False)
    collection = replace(collection, studies=tuple(replace(s, findings=text) for s, text in pairs))
    assert [study.findings for study in studies_with_findings(collection, "test", CHINESE)] == [
        NORMAL
    ]
    assert [study.findings for study in studies_with_findings(collection, "test", ENGLISH)] == [
        toy.NORMAL
    ]


def test_the_commands_train_evaluate_and_draft_ct_in_chinese(shared_data, tmp_path, capsys):
    source, table = shared_data / "chinese" / "cov-ctr" / "reports.csv", tmp_path / "few.csv"
    with source.open(encoding="utf-8-sig") as whole, table.open("w", encoding="utf-8") as few:
        rows = list(csv.DictReader(whole))[::30]
        writer = csv.DictWriter(few, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(row | {"images": source.parent / row["images"]} for row in rows)

    def hrgr(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        assert stop.value.code == 0
        return capsys.readouterr().out

    quick = toy.QUICK | {"encoder.epoch_sizes": "64", "cross_entropy.epochs": "1"}
    model = tmp_path / "model"
    hrgr("train", table, "--out", model, *(f"--set={k}={v}" for k, v in quick.items()))
    settings = load_model(model).manifest.settings
    assert (settings.language, settings.agent.max_sentences, settings.agent.max_tokens) == (
        "zh",
        18,
        44,
    )
    scores = json.loads(hrgr("evaluate", table, "--model", model, "--json"))["systems"]["model"]
    assert scores["scores"]["bleu1"]["value"] > 0
    lines = hrgr("draft", table, "--split", "train", "--model", model, "--json").splitlines()
    assert {language_of(json.loads(line)["findings"]) for line in lines} == {CHINESE}
