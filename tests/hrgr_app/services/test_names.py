import pytest
from pydicom.dataelem import DataElement

from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.importing.redecoding import redecode_names
from hrgr_app.services.reading import open_case, sign_report
from hrgr_app.services.settings import FALLBACK_ENCODING, store_settings
from hrgr_app.services.users import choose_user
from hrgr_app.services.worklist import all_studies, worklist_page
from hrgr_core.reports.report import Report
from hrgr_db.worklist import WorklistQuery
from tests.support.images import phantom, write_dicom

GBK = "测试^甲".encode("gbk")


@pytest.fixture
def add(workspace, tmp_path):
    def add_(name, character_set=None, seed=0, **attributes):
        raw = DataElement("PatientName", "PN", name)
        attributes |= {"PatientName": raw, "SpecificCharacterSet": character_set}
        file = write_dicom(tmp_path / "a.dcm", phantom(seed=seed), **attributes)
        assert name in file.read_bytes()
        return import_paths(workspace, [file])

    return add_


def names(workspace, search=""):
    entries = worklist_page(workspace, WorklistQuery(search), 0, 9).entries
    return [entry.study.patient.identity.name for entry in entries]


def fall_back_on(workspace, encoding):
    store_settings(workspace, None, {FALLBACK_ENCODING.name: encoding})
    return redecode_names(workspace)


@pytest.mark.parametrize(
    ("raw", "character_set", "search", "shown"),
    [
        ("=测试^甲".encode(), "ISO_IR 192", "试甲", "测试甲"),
        (b"Ce^Jia=" + GBK, "GB18030", "测试", "Ce, Jia (测试甲)"),
        (b"=\x1b$)A\xb2\xe2\xca\xd4^\x1b$)A\xbc\xd7", ["", "ISO 2022 IR 58"], "测试", "测试甲"),
        ("=山田^太郎".encode("iso2022_jp"), ["", "ISO 2022 IR 87"], "山田 太郎", "山田太郎"),
        (b"=\x1b$)C\xc8\xab^\x1b$)C\xb1\xe6\xb5\xbf", ["", "ISO 2022 IR 149"], "길동", "홍길동"),
        (GBK, None, "测试", "测试甲"),
        (GBK, "ISO_IR 100", "测试", "测试甲"),
        ("Müller^Jürgen".encode("latin-1"), "ISO_IR 100", "muller", "Müller, Jürgen"),
    ],
)
def test_a_name_is_shown_and_found(workspace, add, raw, character_set, search, shown):
    fall_back_on(workspace, "gb18030")
    add(raw, character_set)
    assert names(workspace, search) == [shown]


def test_names_that_came_before_the_setting_are_read_again(workspace, add):
    add(GBK, StudyInstanceUID="1.2", SOPInstanceUID="1.2.3")
    add("Müller".encode("latin-1"), "ISO_IR 100", PatientID="P2")
    report = Report(impression="Normal.")
    sign_report(workspace, open_case(workspace, 1).study, report, choose_user(workspace, "R"))
    assert names(workspace, "测试") == []

    assert fall_back_on(workspace, "gb18030") == 1
    assert names(workspace) == ["Müller", "测试甲"]
    assert open_case(workspace, 1).report == report
    assert add(GBK, StudyInstanceUID="1.2", SOPInstanceUID="1.2.3").duplicates == 1


def test_two_spellings_of_one_name_stop_being_a_conflict(workspace, add):
    add(GBK)
    add("测试^甲".encode(), "ISO_IR 192", seed=1)
    assert [entry.needs_attention for entry in all_studies(workspace)] == [True, True]
    fall_back_on(workspace, "gb18030")
    assert [entry.needs_attention for entry in all_studies(workspace)] == [False, False]
    assert len({entry.study.patient.id for entry in all_studies(workspace)}) == 1


def test_a_wrong_setting_can_be_taken_back(workspace, add):
    add(GBK)
    fall_back_on(workspace, "cp1251")
    assert names(workspace, "测试") == []
    fall_back_on(workspace, "gb18030")
    assert names(workspace) == ["测试甲"]
