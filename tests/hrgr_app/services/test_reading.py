from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from hrgr_app.services.export.release import ExportFormat, ExportRequest, release_report
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.models import checked_active_folder
from hrgr_app.services.reading import (
    choose_view,
    mark_preliminary,
    open_case,
    record_draft,
    record_redraft,
    save_report,
    sign_addendum,
    sign_report,
)
from hrgr_app.services.users import account_users, choose_user
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.imaging.views import View
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.questions import draft_with_questions
from hrgr_core.reports.report import Report
from hrgr_db.errors import StaleReportError
from hrgr_db.records import ViewBasis
from hrgr_resources import STARTER_MODEL
from tests.support.accounts import reader_named
from tests.support.drafts import a_draft, asking_draft
from tests.support.images import phantom, write_dicom

pytestmark = pytest.mark.both_databases


@pytest.fixture
def case(workspace, tmp_path):
    file = write_dicom(tmp_path / "a.dcm", ViewPosition=None, ReasonForStudy="Cough")
    return open_case(workspace, import_paths(workspace, [file]).first_study)


@pytest.fixture
def user(workspace):
    return choose_user(workspace, "Reader One")


def test_an_indication_alone_is_an_empty_report(workspace, case, user):
    assert case.report.indication == "Cough"
    with pytest.raises(HrgrError, match="empty"):
        sign_report(workspace, case.study, replace(case.report, impression=" \n"), user)


@pytest.mark.parametrize("hand_in", [sign_report, mark_preliminary])
@pytest.mark.parametrize("text_of", [draft_with_questions, SourcedText.from_draft])
def test_an_open_question_is_refused_even_if_its_field_was_deleted(
    workspace, case, user, hand_in, text_of
):
    stored = record_draft(workspace, case, asking_draft())
    report = Report(findings=text_of(asking_draft()), draft_id=stored.id)
    with pytest.raises(HrgrError, match="open questions first: pneumothorax, pleural effusion"):
        hand_in(workspace, case.study, report, user)


def test_a_draft_with_an_open_question_is_not_exported(workspace, case, user):
    stored = record_draft(workspace, case, asking_draft())
    report = Report(findings=draft_with_questions(asking_draft()), draft_id=stored.id)
    save_report(workspace, case.study, report, user)
    with pytest.raises(HrgrError, match="open questions"):
        release_report(workspace, ExportRequest(case.study.id, ExportFormat.TEXT))


@pytest.mark.parametrize("placeholder", ["[ ]", "[Right/Left]", "***"])
def test_a_macros_placeholder_is_never_signed(workspace, case, user, placeholder):
    text = f"There is a {placeholder} effusion."
    with pytest.raises(HrgrError, match="is not filled"):
        sign_report(workspace, case.study, Report(impression=text), user)
    sign_report(workspace, case.study, Report(impression="Clear."), user)
    with pytest.raises(HrgrError, match="is not filled"):
        sign_addendum(workspace, case.study.id, text, user)


def test_the_models_guess_of_a_view_never_overrules_the_user(workspace, case):
    def view():
        instance = open_case(workspace, case.study.id).images[0].instance
        return instance.view, instance.view_basis

    guess = replace(a_draft(), views=(View.LATERAL,))
    record_draft(workspace, case, guess)
    assert view() == (View.LATERAL, ViewBasis.GUESS)
    choose_view(workspace, case.images[0].id, View.FRONTAL)
    record_draft(workspace, case, guess)
    assert view() == (View.FRONTAL, ViewBasis.USER)


def test_of_four_who_sign_at_once_one_succeeds(workspace, case, user):
    def sign(number):
        with Workspace(workspace.folder) as own:
            try:
                sign_report(own, case.study, Report(impression=str(number)), user)
            except StaleReportError:
                return None
            return str(number)

    with ThreadPoolExecutor(4) as threads:
        winners = list(filter(None, threads.map(sign, range(4))))
    assert winners == [open_case(workspace, case.study.id).report.impression]


def test_a_shared_account_remembers_its_users_latest_first(workspace):
    for name in ("Reader One", "Reader Two"):
        reader_named(workspace, name)
    choose_user(workspace, " reader  One ")
    assert [user.name for user in account_users(workspace)] == ["Reader One", "Reader Two"]
    with pytest.raises(HrgrError, match="name is needed"):
        choose_user(workspace, "  ")


def test_asking_for_the_model_creates_no_workspace(tmp_path):
    assert checked_active_folder(tmp_path / "new") == STARTER_MODEL
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("hand_in", [sign_report, mark_preliminary])
def test_no_report_with_an_open_field_is_released(workspace, case, user, hand_in):
    with pytest.raises(HrgrError, match=r"\[# mm\] is not filled"):
        hand_in(workspace, case.study, Report(impression="A [# mm] nodule."), user)


def test_a_redraft_of_another_study_cannot_be_signed(workspace, case, user, tmp_path):
    file = write_dicom(tmp_path / "b.dcm", phantom(seed=1), PatientID="other")
    other = open_case(workspace, import_paths(workspace, [file]).first_study)
    theirs = record_redraft(workspace, other.study, a_draft(), ["effusion"])
    report = Report(findings=SourcedText.from_sentence(a_draft(), 0, theirs.id))
    with pytest.raises(StaleReportError, match="another study"):
        sign_report(workspace, case.study, report, user)
    assert open_case(workspace, other.study.id).offer is None


def test_only_a_signed_report_takes_an_addendum_and_never_an_empty_one(workspace, case, user):
    with pytest.raises(HrgrError, match="Only a signed report"):
        sign_addendum(workspace, case.study.id, "Later.", user)
    sign_report(workspace, case.study, Report(impression="Clear."), user)
    with pytest.raises(HrgrError, match="empty addendum"):
        sign_addendum(workspace, case.study.id, " \n", user)
