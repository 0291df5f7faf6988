import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hrgr_core.errors import FileError
from hrgr_core.io.tables import read_table

COLUMNS = ("study", "findings")
CHINESE = "study,findings\n" + "1,两肺纹理增多，心影不大，双侧膈面光滑，肋膈角锐利。\n" * 5


@pytest.fixture
def read(tmp_path):
    def read(content, columns=COLUMNS):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, columns).rows

    return read


@pytest.mark.parametrize(
    "text",
    [
        'study,findings\n007,"Clear, normal."\n',
        'study,findings\r\n007,"Clear, normal."',
        'study,findings\r007,"Clear, normal."\r',
        'study,findings\n-----,--------\n007,"Clear, normal."\n',
        "sep=;\nstudy;findings\n007;Clear, normal.\n",
        "study\tfindings\n007\tClear,\xa0normal.\n",
        ' STUDY , Findings\n 007 , "Clear, normal."\n',
        'Export of 3 May,\n,\nstudy,findings\n\n,\n007,"Clear, normal."\n,\n',
        ',findings,note,study,\n,"Clear, normal.",x,007,\n',
        'study,findings\n007,"Clear, normal.",\n',
        '\ufeffstudy,findings\n007,"Clear, normal."\n\ufeffstudy,findings\n',
    ],
)
def test_every_way_of_saving_gives_the_same_row(read, text):
    assert [(row["study"], row["findings"]) for row in read(text)] == [("007", "Clear, normal.")]


@pytest.mark.parametrize(
    ("encoding", "findings"),
    [
        *[(e, "心影 ≥ Müller 𠮷") for e in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32")],
        ("gbk", "双肺纹理清晰，右肺见1.2cm结节。"),
        ("gbk", "CT示肺炎"),
        ("gbk", "Discussed with 陈静"),
        ("gbk", "Fever of 39℃"),
        ("cp949", "양측 폐야에 특이 소견 없음"),
        ("cp1253", "Φυσιολογική ακτινογραφία θώρακος"),
        ("cp1252", "Seen by José Muñoz"),
        ("cp1252", "épanchement pleural à droite"),
        ("cp1252", "Lungs clear – no change"),
        ("cp1252", "A nodule of 3×4 cm"),
        ("cp1252", "Angled at 45°"),
        ("big5", "兩側肺紋理增加，心臟大小正常。"),
        ("cp1251", "Пневмония слева"),
        ("cp1250", "Płuca bez zmian ogniskowych, sylwetka serca prawidłowa."),
        ("cp1250", "Srdeční stín nezvětšen, plíce bez ložiskových změn."),
        ("cp932", "肺野に異常なし"),
        ("gbk", "雙肺紋理清晰，心影不大。"),
        ("cp1252", "Dr. Müller"),
        ("cp1252", "Größe"),
        ("cp1252", "37°C, the patient’s café"),
    ],
)
@pytest.mark.parametrize("english_rows", [0, 5000])
def test_encodings_are_told_apart(read, encoding, findings, english_rows):
    english = "2;The heart is normal in size. The lungs are clear.\r\n" * english_rows
    *_, row = read(f"study;findings\r\n{english}1;{findings}\r\n".encode(encoding))
    assert row["findings"] == findings


@pytest.mark.parametrize("findings", ["nodule ≥ 5 mm", "nodule ≤3 mm"])
def test_a_sign_that_fits_several_encodings_is_not_guessed(read, findings):
    with pytest.raises(FileError, match="save it as UTF-8"):
        read(f"study;findings\r\n1;{findings}\r\n".encode("gbk"))
    (row,) = read(f"study;findings\r\n1;结节 {findings}\r\n".encode("gbk"))
    assert row["findings"] == f"结节 {findings}"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text('ab肺,;\t|"\n= '), max_size=4), st.sampled_from(",;\t"))
def test_any_text_stays_in_its_own_cell(read, texts, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([COLUMNS, *enumerate(texts)])
    assert [row["findings"] for row in read(file.getvalue())] == [text.strip() for text in texts]


def test_commas_stay_text_in_a_table_of_one_column(read):
    rows = read('Text\nClear, normal.\n"No mass; no edema."\n', ["text"])
    assert [row["text"] for row in rows] == ["Clear, normal.", "No mass; no edema."]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n", "is empty"),
        ("a,b\n1,2\n", "no header row with the columns study, findings"),
        ("Title\nstudy,report\n", "row 2 has no column named findings"),
        ("study,findings,Findings\n", 'column "findings" twice'),
        ("study,findings\n\n1,Clear, normal.\n", "row 3 has 3 cells under 2 columns"),
        ("study,findings,note\n1,Clear,\n2,No mass, or edema,\n", "row 3 has 4 cells"),
        ('study,findings\n1,"Clear\n2,"Mass"\n', "row 2 has a quotation mark"),
        ('study,findings\n1,"Two\nlines"\n2,"Cut sh', "row 3 has a quotation mark"),
        (CHINESE.encode()[:-2], "line 6 is not utf-8"),
        (CHINESE.encode() + b"2,\xff\n", "is damaged"),
        (CHINESE.encode() + CHINESE[:30].encode("gbk"), "is damaged"),
        (CHINESE.encode("gbk") + b"2,\xff\n", "line 7 is not gb18030"),
        ("study,findings\n1,a\0b\n", "is damaged"),
        (b"PK\x03\x04\x14\x00", "is a workbook"),
    ],
)
def test_a_table_that_cannot_be_read_rightly_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(FileError, match=f"table.csv: .*{cause}"):
        read(content)


def test_whole_numbers(read):
    *numbers, fraction, word = read("study,findings\n12\n12.0\n1.2E+01\n1.5\nNaN\n")
    assert [row.whole_number("study") for row in numbers] == [12, 12, 12]
    for row in (fraction, word):
        with pytest.raises(FileError, match=f"row {row.number} .* not a whole number"):
            row.whole_number("study")
