import zipfile

import pytest
from PIL import Image

from hrgr_app.services.draft_paths import find_studies
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.reading import open_case
from hrgr_app.services.worklist import all_studies
from tests.support.deliveries import write_disc, write_zip, zip_folder
from tests.support.images import phantom, write_dicom


@pytest.fixture
def disc(tmp_path):
    return tmp_path / "disc"


def picture(path, seed=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((phantom(seed=seed) // 16).astype("uint8")).save(path)


def cases(workspace):
    return [open_case(workspace, entry.study.id) for entry in all_studies(workspace)]


def views(workspace):
    return [(len(case.images), len(case.missing)) for case in cases(workspace)]


def leftovers(workspace):
    return [*workspace.cache.iterdir(), *workspace.images.glob(".incoming/*")]


@pytest.mark.parametrize("spell", [str.lower, "{};1".format, "{}.;1".format])
def test_a_disc_as_each_system_shows_its_names(workspace, disc, spell):
    write_disc(disc)
    for path in sorted(disc.rglob("*"), reverse=True):
        path.rename(path.with_name(spell(path.name) if path.is_file() else path.name.lower()))
    result = import_paths(workspace, [disc / spell("DICOMDIR")])
    assert (views(workspace), result.left_out, result.warnings) == ([(2, 0)], [], [])


@pytest.mark.parametrize("inner", ["", "DICOM"])
def test_a_discs_viewer_makes_no_studies_and_an_unlisted_image_does(workspace, disc, inner):
    picture(disc / "viewer" / "logo.png")
    write_disc(disc / inner)
    picture(disc / "IHE_PDI" / "copy.jpg")
    write_zip(disc / "viewer" / "runtime.zip", [("a.dll", b"MZ")])
    (disc / "viewer" / "splash.png").touch()
    (disc / "AUTORUN.INF").write_text("[autorun]\nopen=viewer.exe\n")
    write_dicom(disc / "EXTRA", PatientID="P002")
    result = import_paths(workspace, [disc])
    assert (sorted(views(workspace)), result.left_out) == ([(1, 0), (2, 0)], [])
    assert [error.cause[-3:] for error in result.passed_over] == [": 5"]
    assert sorted(len(study.images) for study in find_studies([disc]).studies) == [1, 2]


@pytest.mark.parametrize("harm", ["deleted", "blank"])
def test_a_listed_file_that_is_lost_is_a_missing_view_until_it_comes(workspace, disc, harm):
    _, lateral = write_disc(disc)
    content = lateral.read_bytes()
    lateral.unlink() if harm == "deleted" else lateral.write_bytes(bytes(len(content)))
    assert [error.path for error in import_paths(workspace, [disc]).left_out] == [lateral]
    assert views(workspace) == [(1, 1)]
    found = find_studies([disc])
    assert (found.left_out[0].path, found.studies[0].images[-1]) == (lateral, lateral)

    lateral.write_bytes(content)
    import_paths(workspace, [disc])
    assert views(workspace) == [(2, 0)]


def test_an_index_cannot_reach_outside_its_folder(workspace, disc, tmp_path):
    _, lateral = write_disc(disc)
    listed = "\\".join(lateral.relative_to(disc).parts).encode()
    lateral.rename(tmp_path / "OUTSIDE")
    index = disc / "DICOMDIR"
    index.write_bytes(index.read_bytes().replace(listed, b"..\\OUTSIDE".ljust(len(listed))))
    (error,) = import_paths(workspace, [index]).left_out
    assert ("outside its folder" in error.cause, views(workspace)) == (True, [(1, 1)])


def test_a_damaged_index_costs_no_image(workspace, disc):
    write_disc(disc)
    (disc / "DICOMDIR").write_bytes((disc / "DICOMDIR").read_bytes()[:-60])
    result = import_paths(workspace, [disc])
    assert (views(workspace), "index is damaged" in result.warnings[0]) == ([(2, 0)], True)


def test_a_zipped_disc_in_a_folder(workspace, disc, tmp_path):
    write_disc(disc)
    (tmp_path / "inbox").mkdir()
    archive = zip_folder(tmp_path / "inbox" / "胸片.ZIP", disc)
    assert import_paths(workspace, [archive.parent]).left_out == []
    assert (views(workspace), leftovers(workspace)) == ([(2, 0)], [])
    (study,) = find_studies([archive]).studies
    assert (study.name, [image.is_file() for image in study.images]) == ("1.2.3", [True, True])


def test_a_file_that_fails_its_checksum_is_a_missing_view(workspace, disc, tmp_path):
    write_dicom(disc / "a", StudyInstanceUID="1.2.3")
    write_dicom(disc / "b", phantom(300, 300), StudyInstanceUID="1.2.3")
    archive = zip_folder(tmp_path / "a.zip", disc, zipfile.ZIP_STORED)
    data = bytearray(archive.read_bytes())
    data[-5000] ^= 1
    archive.write_bytes(data)
    assert [e.path for e in import_paths(workspace, [archive]).left_out] == [archive / "disc" / "b"]
    assert views(workspace) == [(1, 1)]


def test_problems_are_told_by_their_place_in_the_archive(workspace, tmp_path):
    archive = write_zip(tmp_path / "a.zip", [("x/empty.dcm", b""), ("x/inner.zip", b"PK")])
    cut = tmp_path / "cut.zip"
    cut.write_bytes(archive.read_bytes()[:50])
    paths = [archive, cut, write_zip(tmp_path / "bare.zip", [])]
    expected = {archive / "x" / "empty.dcm", archive / "x" / "inner.zip", *paths[1:]}
    assert {error.path for error in import_paths(workspace, paths).left_out} == expected
    assert {error.path for error in find_studies(paths).left_out} == expected
    assert leftovers(workspace) == []


def test_stopping_while_unpacking_leaves_nothing(workspace, disc, tmp_path):
    write_disc(disc)
    archive, seen = zip_folder(tmp_path / "a.zip", disc), []
    result = import_paths(
        workspace, [archive], on_progress=seen.append, should_stop=lambda: len(seen) > 1
    )
    assert (result.stopped, views(workspace), leftovers(workspace)) == (True, [], [])


@pytest.fixture
def site(disc):
    picture(disc / "片" / "1.png")
    report = "FINDINGS: Clear. IMPRESSION: Normal. RECOMMENDATION: None."
    rows = f"study,patient,images,findings,split\n1,7,片/1.png,{report},val\n2,8,gone.png,,train\n"
    (disc / "reports.csv").write_text(rows, encoding="utf-8")
    return disc


def test_a_zip_of_a_collection(workspace, site, tmp_path):
    archive = zip_folder(tmp_path / "site.zip", site)
    result = import_paths(workspace, [archive])
    report = cases(workspace)[0].report
    assert (report.findings.text, report.impression) == ("Clear.", "Normal.")
    assert report.indication == "RECOMMENDATION: None."
    assert [error.path for error in result.left_out] == [archive / "disc" / "gone.png"]
    assert [warning.split(": ")[0] for warning in result.warnings] == [
        str(archive / "disc" / "reports.csv")
    ]
    again = import_paths(workspace, [archive])
    assert (again.new_studies, again.new_reports, leftovers(workspace)) == (0, 0, [])
    assert [study.name for study in find_studies([archive], "val").studies] == ["1"]


def test_a_zipped_collection_with_a_bad_table_brings_no_pictures_without_reports(
    workspace, site, tmp_path
):
    (site / "reports.csv").write_text('study,patient,images,findings\n1,7,,"Cut sh')
    (error,) = import_paths(workspace, [zip_folder(tmp_path / "site.zip", site)]).left_out
    assert (error.path, views(workspace)) == (tmp_path / "site.zip" / "disc" / "reports.csv", [])


def test_a_zipped_table_takes_its_own_images_and_not_those_now_at_its_paths(workspace, tmp_path):
    export = tmp_path / "export"
    picture(export / "1.png", seed=1)
    own = (export / "1.png").read_bytes()
    (export / "site.csv").write_text(f"study,patient,images,findings\n1,A,{export}/1.png,Mass.\n")
    archive = zip_folder(tmp_path / "monday.zip", export)
    picture(export / "1.png", seed=2)  # The next export counts from 1 again.
    import_paths(workspace, [archive])
    [case] = cases(workspace)
    assert workspace.image_file(case.images[0]).read_bytes() == own


@pytest.mark.parametrize("prefix", ["{}/", "../../../../../"])
def test_a_zipped_table_cannot_reach_outside_its_archive(workspace, prefix, tmp_path):
    picture(workspace.folder.parent / "private.png")
    table = f"study,patient,images,findings\n1,A,{prefix}private.png,Mass.\n"
    content = table.format(workspace.folder.parent).encode()
    result = import_paths(workspace, [write_zip(tmp_path / "a.zip", [("site.csv", content)])])
    [error] = result.left_out
    assert (error.path, cases(workspace)) == (tmp_path / "a.zip" / "site.csv", [])
    assert "outside the archive" in error.cause


def test_a_folder_says_that_its_table_was_not_read(workspace, site):
    assert "name it to import" in import_paths(workspace, [site]).warnings[0]
