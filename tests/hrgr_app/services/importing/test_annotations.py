"""The annotations.csv beside a collection is imported with it."""

import csv

import pytest
from PIL import Image

from hrgr_app.services.annotations import annotations_of
from hrgr_app.services.export.research import export_collection
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.workspace import Workspace
from tests.support.images import phantom

BOX = "[[10, 12], [30, 40.5]]"


@pytest.fixture
def take_in(workspace, tmp_path):
    for seed, name in enumerate("ab"):
        Image.fromarray(phantom(96, 96, seed=seed)).save(tmp_path / f"{name}.png")
    table = tmp_path / "site.csv"
    table.write_text("study,patient,images,findings\n007,P1,a.png,Effusion.\nS2,P2,b.png,Clear.")

    def take(*rows):
        with (tmp_path / "annotations.csv").open("w", encoding="utf-8", newline="") as file:
            header = ("study", "image", "kind", "points", "label", "finding")
            csv.writer(file).writerows([header, *rows])
        return import_paths(workspace, [table])

    return take


def marks(workspace, study=1):
    return [each.annotation for each in annotations_of(workspace, study)]


def test_a_label_ties_an_annotation_to_the_finding_that_it_names(workspace, take_in):
    labels = (
        "Pleural_Thickening",
        "right pleural effusion",
        "气胸",
        "no mass",
        "mass and effusion",
        "",
    )
    result = take_in(*(("7", "a.png", "Box", BOX, label) for label in labels))
    assert (result.warnings, result.new_annotations) == ([], 6)
    tied = [each.finding for each in marks(workspace)]
    assert tied == ["pleural_thickening", "effusion", "pneumothorax", "", "", ""]
    assert marks(workspace)[0].points == ((10, 12), (30, 40.5))
    assert marks(workspace, 2) == []


def test_a_finding_may_be_typed_by_name_and_an_unknown_one_is_pointed_out(workspace, take_in):
    box = ("7", "a.png", "box", BOX)
    result = take_in((*box, "a", "Pleural Effusion"), (*box, "b", "azygos_lobe"))
    assert [each.finding for each in marks(workspace)] == ["effusion", ""]
    (warning,) = result.warnings
    assert "“azygos_lobe”, which is not a finding here" in warning


def test_a_second_import_adds_only_new_boxes_and_those_for_training(workspace, take_in):
    take_in(first := ("007", "a.png", "box", BOX, "effusion"))
    result = take_in(first, ("007", "a.png", "box", BOX, "mass"), ("007", "a.png", "box", BOX, "?"))
    assert result.new_annotations == 1
    kept = [(each.finding, each.for_training) for each in marks(workspace)]
    assert kept == [("effusion", False), ("mass", True)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (("S2", "a.png", "box", BOX, ""), "row 2 has the image a.png, which is not its study's"),
        (("007", "a.png", "blob", BOX, ""), "row 2 has the kind 'blob'"),
        (("007", "a.png", "box", "[[1, NaN], [2, 3]]", ""), "row 2 needs 2 points"),
        (("007", "a.png", "box", "[[0.1, 0.2], [0.5, 0.6]]", ""), "not pixels of this image"),
        (("007", "a.png", "box", "[[100, 200], [500, 600]]", ""), "not pixels of this image"),
    ],
)
def test_a_bad_annotation_is_named_and_keeps_no_report_out(workspace, take_in, row, cause):
    result = take_in(row)
    assert cause in " ".join(result.warnings)
    assert (result.new_reports, marks(workspace), marks(workspace, 2)) == (2, [], [])


def test_a_research_export_comes_back_with_its_annotations(workspace, take_in, tmp_path):
    take_in(("007", "a.png", "ellipse", BOX, "effusion"))
    export_collection(workspace, tmp_path / "out", [1])
    with Workspace(tmp_path / "other") as other:
        import_paths(other, [tmp_path / "out" / "reports.csv"])
        (mark,) = marks(other)
    assert (mark.kind, mark.points, mark.finding) == ("ellipse", ((10, 12), (30, 40.5)), "effusion")
