import pytest

from hrgr_core.datasets.assembly import patient_split
from hrgr_core.datasets.collection import Outline
from hrgr_core.datasets.loading import is_collection, read_collection
from hrgr_core.errors import FileError
from hrgr_core.imaging.views import View

REPORTS = """uid,MeSH,Problems,image,indication,comparison,findings,impression
7,Pleural Effusion/left/small;Spine/degenerative,,,Cough,,Small effusion.,Effusion.
2,normal,,,,,,Normal.
3,No Indexing,,,,,Clear.,
"""
PROJECTIONS = """uid,filename,projection
7,7_b.dcm.png,Lateral
2.0,2_a.dcm.png,Frontal
7,7_a.dcm.png,Frontal
"""
DATA_ENTRY = """Image Index,Finding Labels,Follow-up #,Patient ID,View Position,
01_000.png,Infiltration|Pneumonia|Pleural_Thickening,0,1,PA,
01_001.png,No Finding,1,1,AP,
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


@pytest.fixture
def iu(tmp_path):
    write(tmp_path, {"indiana_reports.csv": REPORTS, "indiana_projections.csv": PROJECTIONS})
    return tmp_path


@pytest.mark.parametrize("stored", ["images/images_normalized/{}.dcm.png", "images/{}.dcm.jpg"])
def test_iu_keeps_every_study_in_order_with_its_codes(iu, stored):
    write(iu, {stored.format(name): "" for name in ("7_a", "7_b")})
    assert is_collection(iu)
    collection = read_collection(iu)
    abnormal, normal, uncoded = collection.studies
    assert [(image.path, image.view) for image in abnormal.images] == [
        (iu / stored.format("7_b"), View.LATERAL),
        (iu / stored.format("7_a"), View.FRONTAL),
    ]
    assert (abnormal.id, abnormal.findings, abnormal.indication) == (
        "7",
        "Small effusion.",
        "Cough",
    )
    assert abnormal.split == patient_split("7")
    assert abnormal.coded_findings == {"effusion", "degenerative"}
    assert {"left", "pleural effusion"} < abnormal.code_terms
    assert (normal.coded_findings, normal.images, len(normal.missing_images)) == (set(), (), 1)
    assert uncoded.coded_findings is None
    assert "2_a.dcm.png" in collection.warnings[0]
    assert "CC BY-NC-ND" in collection.credit
    assert read_collection(iu / "indiana_reports.csv") == collection


def test_iu_takes_its_splits_from_the_file_beside_it(iu):
    write(iu, {"split.csv": "uid,split\n2,train\n3,val\n7,test\n"})
    assert [study.split for study in read_collection(iu).studies] == ["test", "train", "val"]


def test_iu_names_a_missing_table(iu):
    (iu / "indiana_projections.csv").unlink()
    with pytest.raises(FileError, match=r"indiana_projections\.csv: the file cannot be read"):
        read_collection(iu)


def test_the_real_iu_collection(shared_data):
    collection = read_collection(shared_data / "iu-xray")
    assert [len(collection.split(name)) for name in ("train", "val", "test")] == [2678, 383, 383]
    assert {len(study.images) for study in collection.studies} == {1, 2, 3, 4, 5}
    assert sum("pneumothorax" in (s.coded_findings or ()) for s in collection.split("train")) >= 17
    assert collection.warnings == ()


def test_chestxray8_labels_become_findings(tmp_path):
    images = ["images/01_000.png", "images_002/images/01_001.png"]
    write(tmp_path, {"Data_Entry_2017_v2020.csv": DATA_ENTRY} | dict.fromkeys(images, ""))
    assert is_collection(tmp_path)
    abnormal, normal = studies = read_collection(tmp_path).studies
    assert abnormal.coded_findings == {"opacity", "pleural_thickening"}
    assert abnormal.code_terms == {"infiltration", "pneumonia", "pleural thickening"}
    assert normal.coded_findings == set()
    assert [study.images[0].path for study in studies] == [tmp_path / name for name in images]
    assert {(s.patient, s.split, s.findings) for s in studies} == {("1", patient_split("1"), "")}


def test_chestxray8_leaves_unknown_what_it_does_not_label_or_labels_badly(tmp_path):
    rows = "a.png,Infiltration|Emphysema,1,0\nb.png,Pneumothorax|Edema,2,1\nc.png,No Finding,3,0\n"
    outline = '{"film":"b","source":"chestx-det","label":"Mass","box":[0.1,0.2,0.3,0.4]}\n'
    files = {"Data_Entry_2017.csv": f"Image Index,Finding Labels,Patient ID,chestx_det\n{rows}"}
    files |= {
        "regions.jsonl": outline,
        "expert_labels.csv": "Image ID,Abnormal,Mass\nc.png,YES,YES\n",
    }
    write(tmp_path, files | {f"images/{name}.webp": "" for name in "abc"})
    vague, outlined, normal = read_collection(tmp_path).studies
    assert (vague.coded_findings, vague.images[0].path.name) == (set(), "a.webp")
    assert {"opacity", "hyperinflation", "fracture", "device"} <= vague.unknown_findings
    assert {"opacity", "pneumothorax"}.isdisjoint(normal.unknown_findings)
    assert normal.expert_labels == (("mass", True),)
    # The radiologists outlined a mass, and saw neither a fracture nor the mined pneumothorax.
    assert outlined.coded_findings == {"mass", "edema"}
    assert outlined.unknown_findings.isdisjoint({"pneumothorax", "fracture"})
    corners = ((0.1, 0.2), (0.3, 0.2), (0.3, 0.4), (0.1, 0.4))
    assert outlined.images[0].outlines == (Outline("mass", corners, complete=True),)


def test_nihs_own_list_of_boxes_is_read(tmp_path):
    boxes = (
        "Image Index,Finding Label,Bbox [x,y,w,h],,,\n01_000.png,Infiltrate,256,512,256,128,,,\n"
    )
    files = {
        "Data_Entry_2017.csv": DATA_ENTRY,
        "BBox_List_2017.csv": boxes,
        "images/01_000.png": "",
    }
    write(tmp_path, files)
    corners = ((0.25, 0.5), (0.5, 0.5), (0.5, 0.625), (0.25, 0.625))
    assert read_collection(tmp_path).studies[0].images[0].outlines == (Outline("opacity", corners),)


def test_a_film_without_its_masks_is_named(tmp_path):
    table = "film,split,cardiothoracic_ratio\nw1,train,0.5\nw2,val,0.4\n"
    write(tmp_path, {"films.csv": table, "images/w1.jpg": "", "masks/w1.png": ""})
    with pytest.raises(
        FileError, match="row 3 names a film that has no picture in the folder masks"
    ):
        read_collection(tmp_path / "films.csv")


def test_chestxray8_refuses_a_label_that_would_be_learned_as_normal(tmp_path):
    write(tmp_path, {"Data_Entry_2017.csv": DATA_ENTRY.replace("No Finding", "Fracture")})
    with pytest.raises(FileError, match="row 3 has the label 'fracture'"):
        read_collection(tmp_path)
