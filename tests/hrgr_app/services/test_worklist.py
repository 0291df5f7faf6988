from dataclasses import replace

import pytest

from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.reading import open_case, record_draft, sign_report
from hrgr_app.services.templates import make_change, open_library
from hrgr_app.services.triage import (
    mark_urgent,
    next_to_prepare,
    rate_study,
    rating_of,
    store_prepared_draft,
)
from hrgr_app.services.users import choose_user
from hrgr_app.services.worklist import all_studies, next_unread, upcoming_study, worklist_page
from hrgr_app.services.workspace import WorklistPass
from hrgr_core.drafts import Draft, DraftWarning, Question, WarningKind
from hrgr_core.reports.report import Report
from hrgr_core.templates.patches import LibraryEdit, Patch
from hrgr_core.translation import Message
from hrgr_db.worklist import UNRATED_RANK, RatedFindings, WorklistOrder, WorklistQuery
from tests.support.drafts import a_draft
from tests.support.images import phantom, write_dicom

pytestmark = pytest.mark.both_databases


@pytest.fixture
def four(workspace, tmp_path):
    files = [write_dicom(tmp_path / f"{n}.dcm", PatientID=f"P{n}") for n in (1, 2, 3, 4)]
    import_paths(workspace, files)
    return workspace


def walk(workspace, steps, start=0):
    visited = [start]
    for _ in range(steps):
        foreseen = upcoming_study(workspace, visited[-1])
        visited.append(next_unread(workspace, visited[-1]))
        assert visited[-1] == foreseen
    return visited[1:]


def sign(workspace, study_id, impression="Normal."):
    study, user = open_case(workspace, study_id).study, choose_user(workspace, "Reader One")
    sign_report(workspace, study, Report(impression=impression), user)


def test_next_unread_goes_round_without_the_signed(four):
    sign(four, 3)
    assert walk(four, 7) == [1, 2, 4, 1, 2, 4, 1]


def test_the_only_unread_study_is_not_its_own_next(four):
    for study_id in (1, 2, 3):
        sign(four, study_id)
    assert walk(four, 2) == [4, None]


def test_an_urgent_study_is_next_even_if_it_is_filtered_out(four):
    four.worklist_pass = WorklistPass(WorklistQuery("P3"))
    mark_urgent(four, 4, True)
    assert walk(four, 3) == [4, 3, 1]


def test_a_report_is_found_as_soon_as_it_is_signed(four):
    sign(four, 2, "Hiatal hernia.")
    assert [e.study.id for e in worklist_page(four, WorklistQuery("hernia"), 0, 9).entries] == [2]


def finding(*stated, asks=(), **changes):
    sentence = a_draft().sentences[0]
    questions = tuple(Question(name, 0, sentence, sentence) for name in asks)
    return replace(a_draft(), likely=stated, questions=questions, **changes)


def test_studies_rank_by_their_gravest_finding_and_then_by_their_wait(workspace, tmp_path):
    gravest_first = [
        finding("pneumothorax"),
        finding("cardiomegaly", asks=["pneumothorax"]),
        finding("mass"),
        finding("effusion", "cardiomegaly", "aorta", probabilities={"effusion": 0.99}),
        None,
        finding("cardiomegaly", asks=["effusion"]),
        finding("cardiomegaly", probabilities={"cardiomegaly": 0.99}),
        finding("a_sites_own_finding"),
        finding(),
        finding(),
    ]
    ids = [10, 9, 8, 7, 6, 5, 4, 3, 1, 2]
    files = [write_dicom(tmp_path / f"{n:02}.dcm", PatientID=f"P{n}") for n in sorted(ids)]
    import_paths(workspace, files)
    for study_id, draft in zip(ids, gravest_first, strict=True):
        rate_study(workspace, open_case(workspace, study_id), draft)
    entries = worklist_page(
        workspace, WorklistQuery(order=WorklistOrder.ABNORMALITY), 0, 20
    ).entries
    assert [entry.study.id for entry in entries] == ids
    assert entries[1].findings == RatedFindings(("cardiomegaly",), ("pneumothorax",))
    assert entries[3].findings == RatedFindings(("effusion", "cardiomegaly", "aorta"))


def test_a_stated_grave_finding_ranks_above_a_faint_question_but_not_a_strong_one():
    def rank(*stated, pneumothorax):
        probabilities = {"mass": 0.84, "pneumothorax": pneumothorax}
        return rating_of(finding(*stated, asks=["pneumothorax"], probabilities=probabilities))[0]

    mass, least_grave = (rating_of(finding(each))[0] for each in ("mass", "mediastinal_widening"))
    assert rank("mass", pneumothorax=0.05) == mass
    assert UNRATED_RANK < rank(pneumothorax=0.05) < least_grave < mass < rank(pneumothorax=0.4)


def test_a_study_that_was_partly_seen_can_rise_but_not_sink():
    lateral_only = {"warnings": (DraftWarning(WarningKind.NO_FRONTAL_VIEW, ""),)}
    assert rating_of(finding("cardiomegaly", **lateral_only))[0] is None
    assert rating_of(finding("mass", **lateral_only)) == rating_of(finding("mass"))
    assert rating_of(finding("mass", not_assessed=("mass",))) == (0, RatedFindings())


def test_a_late_view_takes_the_findings_off_the_row(four, tmp_path):
    case = open_case(four, 1)
    rate_study(four, case, finding("mass"))
    assert next(all_studies(four)).findings == RatedFindings(("mass",))
    late = {"PatientID": "P1", "StudyInstanceUID": case.study.exam.uid}
    import_paths(four, [write_dicom(tmp_path / "late.dcm", phantom(seed=9), **late)])
    assert next(all_studies(four)).findings is None


def test_studies_are_prepared_urgent_first_and_never_the_open_or_a_failed_one(four):
    mark_urgent(four, 4, True)
    order = []
    while work := next_to_prepare(four, open_study=1, failed={3}):
        order.append(work.case.study.id)
        assert store_prepared_draft(four, work, a_draft())
    assert order == [4, 2]
    assert [entry.is_rated for entry in all_studies(four)] == [False, True, False, True]


def test_a_declined_study_is_prepared_once_and_has_no_rating(four):
    store_prepared_draft(four, next_to_prepare(four, 0, ()), Draft("scripted-1"))
    first = next(all_studies(four))
    assert (first.is_rated, first.abnormality) == (True, None)
    assert next_to_prepare(four, 0, ()).case.study.id == 2


def test_a_prepared_draft_does_not_replace_one_that_a_reader_has_seen(four):
    work = next_to_prepare(four, 0, ())
    seen = record_draft(four, work.case, a_draft("Seen."))
    store_prepared_draft(four, work, a_draft("Late."))
    assert open_case(four, 1).offer == seen


def test_a_draft_that_a_template_edit_overtook_is_made_again(four):
    library = open_library(four).library
    work = next_to_prepare(four, 0, ())
    reworded = replace(next(iter(library)), wording="The heart is of normal size today.")
    make_change(
        four,
        library,
        LibraryEdit(Message("Reworded"), Patch({reworded.id: reworded})),
        "Reader One",
    )
    assert store_prepared_draft(four, work, a_draft())
    again = next_to_prepare(four, 0, ()).case
    assert (again.study.id, again.offer) == (1, None)
