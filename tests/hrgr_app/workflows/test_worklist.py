from dataclasses import replace

import pytest

from hrgr_app.workflows.importing.paths import import_paths
from hrgr_app.workflows.reading import open_case, record_draft, sign_report
from hrgr_app.workflows.templates.changing import make_change
from hrgr_app.workflows.templates.loading import open_library
from hrgr_app.workflows.triage import abnormality, keep_prepared, mark_urgent, next_to_prepare
from hrgr_app.workflows.users import choose_user
from hrgr_app.workflows.worklist import all_studies, next_unread, upcoming_study, worklist_page
from hrgr_app.workflows.workspace import Round
from hrgr_core.drafts import Draft, DraftWarning, WarningKind
from hrgr_core.templates.patch import Edit, Patch
from hrgr_db.report_records import Report
from hrgr_db.worklist_query import WorklistQuery
from tests.support.drafts import a_draft
from tests.support.images import write_dicom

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
    four.round = Round(WorklistQuery("P3"))
    mark_urgent(four, 4, True)
    assert walk(four, 3) == [4, 3, 1]


def test_a_report_is_found_as_soon_as_it_is_signed(four):
    sign(four, 2, "Hiatal hernia.")
    assert [e.study.id for e in worklist_page(four, WorklistQuery("hernia"), 0, 9).entries] == [2]


@pytest.mark.parametrize(
    ("changes", "rating"),
    [
        ({}, 0.3),
        ({"not_assessed": ("effusion",)}, 0.1),
        ({"sentences": ()}, None),
        ({"warnings": (DraftWarning(WarningKind.NO_FRONTAL_VIEW, ""),)}, None),
    ],
)
def test_the_rating_is_the_likeliest_assessed_finding_of_a_whole_study(changes, rating):
    draft = replace(a_draft(), probabilities={"cardiomegaly": 0.1, "effusion": 0.3}, **changes)
    assert abnormality(draft) == rating


def test_studies_are_prepared_urgent_first_and_never_the_open_or_a_failed_one(four):
    mark_urgent(four, 4, True)
    order = []
    while work := next_to_prepare(four, open_study=1, failed={3}):
        order.append(work.case.study.id)
        assert keep_prepared(four, work, a_draft())
    assert order == [4, 2]
    assert [entry.is_rated for entry in all_studies(four)] == [False, True, False, True]


def test_a_declined_study_is_prepared_once_and_has_no_rating(four):
    keep_prepared(four, next_to_prepare(four, 0, ()), Draft("scripted-1"))
    first = next(all_studies(four))
    assert (first.is_rated, first.abnormality) == (True, None)
    assert next_to_prepare(four, 0, ()).case.study.id == 2


def test_a_prepared_draft_does_not_replace_one_that_a_reader_has_seen(four):
    work = next_to_prepare(four, 0, ())
    seen = record_draft(four, work.case, a_draft("Seen."))
    keep_prepared(four, work, a_draft("Late."))
    assert open_case(four, 1).offer == seen


def test_a_draft_that_a_template_edit_overtook_is_made_again(four):
    library = open_library(four).library
    work = next_to_prepare(four, 0, ())
    reworded = replace(next(iter(library)), wording="The heart is of normal size today.")
    make_change(four, library, Edit("Reworded", Patch({reworded.id: reworded})), "Reader One")
    assert keep_prepared(four, work, a_draft())
    again = next_to_prepare(four, 0, ()).case
    assert (again.study.id, again.offer) == (1, None)
