"""`hrgr findings`, and what a site's own finding does to the other commands and to the counts."""

import csv
import json
from dataclasses import replace

import pytest

from hrgr_app.services.annotations import save_annotation
from hrgr_app.services.approved_words import workspace_allowlist
from hrgr_app.services.export.reports import exportable_images
from hrgr_app.services.export.research import export_collection
from hrgr_app.services.findings import (
    FindingForm,
    add_finding,
    adopt_findings,
    edit_finding,
    set_retired,
)
from hrgr_app.services.reading import open_case, record_draft, sign_addendum
from hrgr_app.services.templates import open_library
from hrgr_app.services.training.examples import set_excluded
from hrgr_app.services.training.findings import BoxReason, list_findings, studies_to_box
from hrgr_app.services.training.overview import read_overview
from hrgr_core.annotations import Annotation, AnnotationKind
from hrgr_core.drafts import Draft
from hrgr_core.errors import HrgrError
from hrgr_core.nlp.findings import forget_site_findings
from hrgr_core.nlp.languages import language
from hrgr_core.templates.site_findings import define_finding
from hrgr_db import audit, report_labels, site_findings
from hrgr_db.annotations import AnnotationRefusedError
from tests.support.accounts import reader_named
from tests.support.clinic import Clinic
from tests.support.drafts import a_draft
from tests.support.site_findings import CHINESE_SENTENCE, SENTENCE, ring_shadow

RING = FindingForm("Ring shadow", [SENTENCE, CHINESE_SENTENCE], ["环形影"])


def test_a_finding_is_added_changed_retired_and_brought_back(hrgr, tmp_path):
    def run(*arguments):
        forget_site_findings()  # Each command is a process of its own.
        return hrgr(*arguments, "--workspace", tmp_path / "site")

    def labels(text):
        return json.loads(run("label", text, "--json")[1])["findings"]

    def listed():
        lines = run("findings", "list", "--json")[1].splitlines()
        return {each["name"]: each for each in map(json.loads, lines)}

    assert listed()["effusion"]["assessed"]
    assert not (tmp_path / "site").exists()
    status, out, _ = run(
        "findings",
        "add",
        "ring shadow",
        "--sentence",
        "A ring shadow is on the left.",
        "--word",
        "halo",
    )
    assert (status, "(ring_shadow, lungs)" in out) == (0, True)
    own = listed()["ring shadow"]
    assert (own["assessed"], own["cases"], own["cases_needed"]) == (False, 0, 15)
    assert labels("No halo.") == {"ring_shadow": "absent"}
    (tmp_path / "report.txt").write_text("There is a halo. No ring shadow.")
    assert "contradiction" in run("proofread", tmp_path / "report.txt")[1]

    for refused, cause in (
        (("add", "Ring Shadow", "--sentence", "A ring shadow."), "There is already"),
        (("add", "effusion", "--sentence", "An effusion."), "built-in finding"),
        (("edit", "effusion", "--word", "water"), "is built in"),
        (("retire", "rings"), "There is no finding"),
    ):
        status, out, error = run("findings", *refused)
        assert (status, out, cause in error) == (1, "", True)

    run("findings", "edit", "ring shadow", "--sentence", "可见环形影。", "--word", "环形影")
    assert len(listed()["ring shadow"]["sentences"]) == 2
    assert (labels("A halo."), labels("可见环形影。")) == ({}, {"ring_shadow": "present"})
    run("findings", "retire", "ring_shadow")
    assert (labels("A ring shadow."), listed()["ring shadow"]["retired"]) == ({}, True)
    run("findings", "add", "Circle", "--sentence", "A circle.", "--word", "环形影")
    assert "already means the finding “Circle”" in run("findings", "restore", "ring shadow")[2]
    run("findings", "retire", "circle")
    run("findings", "restore", "ring shadow")
    assert labels("A ring shadow.") == {"ring_shadow": "present"}


def test_it_has_a_template_in_each_language_and_its_words_are_not_masked(workspace):
    finding = add_finding(workspace, replace(RING, words=["环形影", "zorblet"]))
    curation = open_library(workspace)
    libraries = (curation.for_reports, curation.for_reports_in(language("zh")))
    wordings = [library.template_for("ring_shadow").wording for library in libraries]
    assert wordings == [SENTENCE, CHINESE_SENTENCE]
    assert workspace_allowlist(workspace).allows("There is a zorblet.")

    renamed = edit_finding(workspace, finding, FindingForm("Halo", ["There is a halo."]))
    assert open_library(workspace).library.template_for("ring_shadow").wording == "There is a halo."
    with pytest.raises(HrgrError, match="changed elsewhere"):
        edit_finding(workspace, finding, RING)
    assert (renamed.key, add_finding(workspace, RING).key) == ("ring_shadow", "ring_shadow_2")


def test_a_draft_that_was_prepared_before_a_finding_changed_is_not_offered(workspace, tmp_path):
    add_finding(workspace, RING)
    study = Clinic(workspace, tmp_path).receive()
    record_draft(workspace, open_case(workspace, study), a_draft("There is a ring shadow."))
    assert open_case(workspace, study).offer
    set_retired(workspace, "ring shadow", True)
    assert open_case(workspace, study).offer is None


def test_each_change_of_a_finding_is_in_the_audit_trail(workspace):
    reader_named(workspace, "Ann")
    finding = add_finding(workspace, RING)
    edit_finding(workspace, finding, replace(RING, words=["环形影", "halo"]))
    for is_retired in (True, True, False):
        set_retired(workspace, "ring shadow", is_retired)
    with workspace.db.read() as tx:
        entries = [each for each in audit.list_entries(tx) if each.detail == "finding=ring_shadow"]
    changes = ("added", "changed", "retired", "added")
    assert [(e.act, e.reader) for e in entries] == [(f"{c}_finding", "Ann") for c in changes]


def test_an_imported_models_findings_are_adopted_unless_their_words_are_taken(workspace):
    own = add_finding(workspace, FindingForm("Halo", ["A halo."], ["annular density"]))
    theirs = [define_finding(name, [f"A {name} is there."]) for name in ("halo", "azygos lobe")]
    adopt_findings(workspace, [*theirs, ring_shadow()])
    with workspace.db.read() as tx:
        assert site_findings.defined(tx) == (own, theirs[1], replace(ring_shadow(), retired=True))


@pytest.mark.both_databases
def test_cases_are_counted_from_reports_signed_before_and_boxes_change_no_report(
    workspace, tmp_path
):
    clinic, ring = Clinic(workspace, tmp_path), "A ring shadow is seen."
    seen = Draft("m", probabilities={"ring_shadow": 0.9}, described=("ring_shadow",))
    found = clinic.sign(text=ring, draft=seen)
    missed = clinic.sign(text=ring, draft=Draft("m", probabilities={"ring_shadow": 0.1}))
    undrafted = clinic.sign(text=f"Heart normal. {ring}")
    again = clinic.sign(text=ring, PatientID=f"p{missed}")
    excluded, corrected = clinic.sign(text=ring), clinic.sign(text=ring)
    clinic.sign(text="Possible ring shadow.")
    clinic.sign(text="可见环形影。")
    denied = clinic.sign(text="No ring shadow.")
    set_excluded(workspace, excluded, True, "Ann")
    sign_addendum(workspace, corrected, "There is no ring shadow. Small effusion.", clinic.ann)
    assert not any(status.cases for status in list_findings(workspace))

    add_finding(workspace, RING)
    own = read_overview(workspace).findings[0]
    assert (own.key, own.cases, own.boxed, own.last_run) == ("ring_shadow", 5, 0, None)
    examples, counts = clinic.examples()[0], read_overview(workspace).examples
    assert (counts.usable, counts.left_out) == (len(examples.usable), examples.left_out)
    with workspace.db.read() as tx:
        assert report_labels.of_studies(tx, [corrected])[corrected].present == {"effusion"}
    to_box = studies_to_box(workspace, "ring_shadow", "en")
    assert [(each.study.id, each.reason, each.sentence) for each in to_box] == [
        (missed, BoxReason.MISSED, ring),
        (undrafted, BoxReason.UNKNOWN, ring),
        (found, BoxReason.NOT_PLACED, ring),
        (again, BoxReason.UNKNOWN, ring),
    ]

    for study in (missed, missed, denied):
        case = open_case(workspace, study)
        box = Annotation(case.images[0].id, AnnotationKind.BOX, ((1, 1), (9, 9)), finding=own.key)
        with pytest.raises(AnnotationRefusedError):
            save_annotation(workspace, study, box, clinic.ann)
        save_annotation(workspace, study, replace(box, for_training=True), clinic.ann)
        assert open_case(workspace, study) == case
        assert exportable_images(workspace, study)[0][1] == []
    export_collection(workspace, tmp_path / "research")
    rows = (tmp_path / "research" / "annotations.csv").read_text("utf-8-sig").splitlines()
    assert [row["finding"] for row in csv.DictReader(rows)] == ["ring_shadow"] * 3
    own = read_overview(workspace).findings[0]
    assert (own.cases, own.boxed) == (6, 2)
    assert missed not in [each.study.id for each in studies_to_box(workspace, own.key, "en")]
