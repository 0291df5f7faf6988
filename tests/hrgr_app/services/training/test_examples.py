"""Which reports teach, and what the overview says of them."""

from dataclasses import replace
from datetime import date, timedelta

import pytest

from hrgr_app.services.approved_words import change_approved_words
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.reading import open_case, save_report, sign_addendum
from hrgr_app.services.training.examples import set_excluded
from hrgr_app.services.training.overview import (
    Advice,
    OverviewCache,
    Period,
    edit_rates_by_period,
    read_overview,
)
from hrgr_app.services.training.runs import locked_run
from hrgr_core.annotations import Annotation, AnnotationKind
from hrgr_core.drafts import Draft, DraftSentence, Source
from hrgr_core.errors import HrgrError
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Report
from hrgr_core.training.tuning.snapshot import read_snapshot
from hrgr_db import annotations, reports, studies
from hrgr_db.draft_comparisons import EditCount
from tests.support.accounts import reader_named
from tests.support.clinic import SIGNED, Clinic


@pytest.fixture
def clinic(workspace, tmp_path):
    return Clinic(workspace, tmp_path)


def test_only_reports_that_stand_as_signed_teach(clinic, workspace):
    good = clinic.sign()
    unsigned = open_case(workspace, clinic.receive()).study
    save_report(workspace, unsigned, Report(findings=SourcedText.typed("Wrong.")), clinic.ann)
    sign_addendum(workspace, clinic.sign(), "A nodule was missed.", clinic.ann)
    set_excluded(workspace, excluded := clinic.sign(), True, "Ann")
    clinic.sign(text=" ")
    clinic.sign(clinic.receive("1.9", PatientID="late"))
    clinic.receive("1.9", PatientID="late")

    examples, (study,) = clinic.examples()
    assert (study.id, study.findings) == (str(good), SIGNED)
    assert [(workspace.folder / path).is_file() for path in study.images] == [True]
    assert study.images[0].startswith("images/")
    assert examples.left_out == {
        "with an addendum": 1,
        "excluded": 1,
        "without findings": 1,
        "with a view that arrived after signing": 1,
    }
    set_excluded(workspace, excluded, False, "Ann")
    assert [study.id for study in clinic.examples()[1]] == [str(good), str(excluded)]


def test_a_report_on_a_study_with_a_missing_view_does_not_teach(clinic, toy_collection, tmp_path):
    table = tmp_path / "site.csv"
    images = f"{toy_collection.with_name('0.png')};gone.png"
    table.write_text(f"study,patient,images,findings\na,a,{images},Clear.\nb,b,,Clear.\n")
    import_paths(clinic.workspace, [table])
    assert clinic.examples()[0].left_out == {"with a missing view": 1, "without images": 1}


def test_ticks_boxes_and_calipers_reach_the_snapshot_with_their_image(clinic, workspace):
    study = clinic.receive("1.5", PatientID="two")
    clinic.receive("1.5", PatientID="two")
    corners = ((1.0, 2.0), (30.0, 40.0))
    with workspace.db.write() as tx:
        _, second = studies.images_by_study(tx, [study])[study]
        for annotation in (
            Annotation(second.id, AnnotationKind.BOX, corners, finding="nodule"),
            Annotation(second.id, AnnotationKind.BOX, corners, "Tied to nothing"),
            Annotation(second.id, AnnotationKind.CARDIOTHORACIC, corners * 2),
        ):
            annotations.put(tx, study, annotation, clinic.ann, is_deleted=False)
        report = Report("", SourcedText.typed(SIGNED), "Normal.", ticks={"scoliosis": False})
        reports.sign(tx, studies.get_study(tx, study), report, clinic.ann)
    _, (signed,) = clinic.examples()
    assert [(m.image, m.kind, m.finding) for m in signed.marks] == [
        (1, "box", "nodule"),
        (1, "cardiothoracic", ""),
    ]
    assert (signed.labels["nodule"], signed.labels["scoliosis"]) == ("present", "absent")


def test_short_normal_reports_count_and_the_counts_agree(workspace, toy_collection, tmp_path):
    texts = ["No acute cardiopulmonary abnormality.,"] * 6 + [",Normal chest."] * 4
    rows = (
        f"s{n},p{n},{toy_collection.with_name(f'{n}.png')},{text}\n"
        for n, text in enumerate([*texts, "Kein Pleuraerguss.,"])
    )
    (tmp_path / "site.csv").write_text("study,patient,images,findings,impression\n" + "".join(rows))
    import_paths(workspace, [tmp_path / "site.csv"])
    with locked_run(workspace) as run:
        plan = run.start("Ann")
        assert (plan.reports, sum(plan.left_out.values())) == (10, 1)
        assert sum(study.is_impression for study in read_snapshot(run.folder).studies) == 4
        set_excluded(workspace, 1, True, "Ann")
        with pytest.raises(HrgrError, match=r"are 9\. Left out: 1 excluded, 1 with findings"):
            run.start("Ann")


def test_a_patient_keeps_one_key_through_a_new_name_and_nobody_is_pooled_without_an_id(clinic):
    clinic.sign(PatientID="7", PatientName="Smith^Jo")
    clinic.sign(PatientID="7", PatientName="Smyth^Jo")
    for _ in range(2):
        clinic.sign(PatientID="", PatientName="Doe^Jo")
    before = [study.patient for study in clinic.examples()[1]]
    assert before[0] == before[1]
    assert len(set(before)) == 3
    set_excluded(clinic.workspace, 1, True, "Ann")
    clinic.sign()
    assert [study.patient for study in clinic.examples()[1]][:3] == before[1:]


def test_a_run_can_be_limited_to_one_signer(clinic, workspace):
    clinic.sign()
    own = clinic.sign(signer=reader_named(workspace, "Bo Wu"))
    examples, (study,) = clinic.examples(" bo  wu")
    assert (study.id, examples.signer) == (str(own), "Bo Wu")
    assert examples.left_out == {"signed by someone else": 1}
    with pytest.raises(HrgrError, match="choose from: Ann Lee, Bo Wu"):
        clinic.examples("Cy")


def test_too_few_reports_start_no_run(clinic, workspace):
    clinic.sign()
    with locked_run(workspace) as run, pytest.raises(HrgrError, match=r"at least 10 .* is 1\."):
        run.start("Ann")
    assert not run.folder.exists()
    assert not any(workspace.models.iterdir())


def test_the_reports_are_gone_through_again_only_after_a_change_to_them(clinic, workspace):
    cache, signed, late = OverviewCache(), clinic.sign(), clinic.sign()
    waiting = open_case(workspace, clinic.receive()).study

    def examples():
        kept = read_overview(workspace, None, cache).examples
        assert kept == read_overview(workspace).examples
        return kept

    before = examples()
    save_report(workspace, waiting, Report(impression="Typing."), clinic.ann)
    assert examples() is before
    for change in (
        lambda: clinic.sign(waiting.id),
        lambda: set_excluded(workspace, signed, True, "Ann"),
        lambda: set_excluded(workspace, signed, False, "Ann"),
        lambda: sign_addendum(workspace, signed, "A nodule.", clinic.ann),
        lambda: clinic.receive("1.2.2", PatientID=f"p{late}"),
    ):
        change()
        assert before != (before := examples())


def test_the_overview_counts_corrections_and_advises(clinic, workspace):
    version = read_overview(workspace).registry.active.version
    perfect = Draft(version, (DraftSentence(SIGNED, Source.GENERATED),))
    wordy = replace(
        perfect, sentences=(*perfect.sentences, DraftSentence("No mass.", Source.DEFAULT))
    )
    clinic.sign(draft=wordy)
    clinic.sign(draft=replace(wordy, model="earlier"))
    clinic.sign(draft=Draft(version))
    overview = read_overview(workspace)
    assert (overview.advice, overview.examples.new) == (Advice.TOO_FEW, 3)
    # Full stops count as words.
    assert (overview.edit_rate.reports, overview.edit_rate.in_100_words) == (1, 100 * 3 / 7)
    assert [effort.reports for effort in overview.edit_rates.values()] == [2]

    for _ in range(11):
        clinic.sign(draft=perfect)
    assert read_overview(workspace).advice is Advice.LITTLE_TO_GAIN
    clinic.sign(draft=perfect, text="Large right pleural effusion with adjacent collapse.")
    assert read_overview(workspace).advice is Advice.WORTH_IT


@pytest.mark.parametrize(
    ("days", "period", "bars"),
    [(14, Period.DAY, 14), (28, Period.WEEK, 4), (700, Period.MONTH, 14)],
)
def test_effort_is_shown_in_the_shortest_period_that_fits(days, period, bars):
    monday = date(2024, 1, 1)
    chosen, efforts = edit_rates_by_period(
        [EditCount(monday + timedelta(n), "", 1, 1, 4) for n in range(days)]
    )
    assert (chosen, [effort.in_100_words for effort in efforts.values()]) == (period, [25] * bars)


def test_a_run_learns_from_masked_reports(clinic, workspace):
    text = "Kowalski protocol. A galaxy sign, as Normal knows. Normal heart."
    clinic.sign(text=text, PatientName="Normal^Jo")
    change_approved_words(workspace, approve=["galaxy"])
    _, (study,) = clinic.examples()
    assert study.findings == "XXXX protocol. A galaxy sign, as XXXX knows. Normal heart."
