import csv
import io
import json
from xml.sax.saxutils import escape

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hrgr_core.datasets.collection import SPLITS
from hrgr_core.datasets.loading import read_collection
from hrgr_core.nlp.language import WORD_FILE, load_site_words
from hrgr_core.nlp.languages import language
from hrgr_core.templates.files import load_library_file, write_library_file
from hrgr_core.templates.importing import plan_import
from hrgr_core.templates.library import TemplateLibrary
from tests.support.damage import damages, read_damaged, with_files
from tests.support.deliveries import write_tar

for_each_layout = settings(with_files, max_examples=with_files.max_examples // 2)
EMPTY = TemplateLibrary([], language("en"))
WORD = st.text("ab1é肺𠮷,;|\"'<&%^=", min_size=1, max_size=5)
SENTENCE = st.lists(WORD, max_size=4).map(lambda words: " ".join(["Effusion", *words, "seen."]))
REPORTS = st.dictionaries(st.integers(1, 9999).map(str), SENTENCE, min_size=1, max_size=4)
ENCODINGS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])
SAVED = st.tuples(ENCODINGS, st.sampled_from(",;\t"), st.sampled_from(["\n", "\r\n"]))
PLAIN = ("utf-8", ",", "\n")
SAMPLE = {"1": "Effusion, 肺 seen.", "2": "The heart is normal.", "3": "No pneumothorax."}


def write_table(path, rows, saved):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
        return path
    encoding, separator, line_end = saved
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=line_end).writerows(rows)
    path.write_bytes(text.getvalue().encode(encoding))
    return path


def site(folder, reports, saved, name="site.csv"):
    rows = [[id_, f"P{id_}", f"{id_}.png", text] for id_, text in reports.items()]
    return write_table(folder / name, [["study", "patient", "images", "findings"], *rows], saved)


def site_workbook(folder, reports, saved):
    return site(folder, reports, saved, "site.xlsx")


def iu(folder, reports, saved):
    views = [
        ["uid", "filename", "projection"],
        *([id_, f"{id_}.png", "Frontal"] for id_ in reports),
    ]
    write_table(folder / "indiana_projections.csv", views, saved)
    rows = [[id_, "normal", text, ""] for id_, text in reports.items()]
    header = ["uid", "MeSH", "findings", "impression"]
    return write_table(folder / "indiana_reports.csv", [header, *rows], saved)


def r2gen(folder, reports, saved):
    entries = [{"id": id_, "image_path": [f"{id_}.png"], "report": t} for id_, t in reports.items()]
    text = json.dumps({"train": entries}, ensure_ascii=saved[1] == ";")
    (path := folder / "annotation.json").write_bytes(text.encode(saved[0]))
    return path


def open_i_xml(id_, text):
    section = f'<AbstractText Label="FINDINGS">{escape(text)}</AbstractText>'
    return f'<eCitation><uId id="CXR{id_}"/>{section}<parentImage id="{id_}"/></eCitation>'


def open_i(folder, reports, saved):
    files = [(f"{id_}.xml", open_i_xml(id_, t).encode(saved[0])) for id_, t in reports.items()]
    return write_tar(folder / "NLMCXR_reports.tgz", files)


def one_open_i_report(folder, reports, saved):
    (path := folder / "1.xml").write_text(open_i_xml("1", reports["1"]), encoding=saved[0])
    return path


def chestxray8(folder, reports, saved):
    rows = [
        [f"{id_}.png", "Effusion|Mass" if int(id_) % 2 else "No Finding", id_] for id_ in reports
    ]
    header = ["Image Index", "Finding Labels", "Patient ID"]
    return write_table(folder / "Data_Entry_2017.csv", [header, *rows], saved)


def findings(collection):
    return {study.id: study.findings for study in collection.studies}


@pytest.mark.parametrize("write", [site, site_workbook, iu, r2gen, open_i])
@for_each_layout
@given(reports=REPORTS, saved=SAVED)
def test_each_report_stays_with_its_study_and_image(new_folder, write, reports, saved):
    collection = read_collection(write(new_folder(), reports, saved))
    assert findings(collection) == reports
    for study in collection.studies:
        assert study.patient.removeprefix("P") == study.id
        assert [image.stem for image in study.missing_images] == [study.id]


@for_each_layout
@given(reports=REPORTS, saved=SAVED)
def test_chestxray8s_labels_stay_with_their_image(new_folder, reports, saved):
    studies = read_collection(chestxray8(new_folder(), reports, saved)).studies
    expected = {id_: {"effusion", "mass"} if int(id_) % 2 else set() for id_ in reports}
    assert {study.id: study.coded_findings for study in studies} == expected


@pytest.mark.parametrize(
    "write", [site, site_workbook, iu, r2gen, open_i, one_open_i_report, chestxray8]
)
@for_each_layout
@given(damage=damages)
def test_a_damaged_collection_is_sound_or_refused(new_folder, write, damage):
    path = write(new_folder(), SAMPLE, PLAIN)
    if collection := read_damaged(path, damage, read_collection):
        assert 0 < len(findings(collection)) == len(collection.studies)
        for study in collection.studies:
            assert all((study.id, study.patient, study.split in SPLITS))
            assert b"\0" not in (study.id + study.patient + study.findings).encode()
        if path.suffix in (".xlsx", ".tgz"):  # They have checksums.
            assert findings(collection) == SAMPLE


def imported(path):
    return plan_import(load_library_file(path), EMPTY).edit.patch.applied_to(EMPTY)


def write_templates(path, wordings, saved):
    if path.suffix == ".txt":
        path.write_bytes(saved[2].join(wordings).encode(saved[0]))
    elif path.suffix in (".json", ".jsonl"):
        items = [{"text": wording} for wording in wordings]
        text = json.dumps(items) if path.suffix == ".json" else "\n".join(map(json.dumps, items))
        path.write_bytes(text.encode(saved[0]))
    else:
        write_table(path, [["text", "manual"], *([each, "no"] for each in wordings)], saved)
    return path


TEMPLATE_SUFFIXES = st.sampled_from([".csv", ".xlsx", ".json", ".jsonl", ".txt"])


@with_files
@given(reports=REPORTS, suffix=TEMPLATE_SUFFIXES, saved=SAVED)
def test_templates_come_in_as_typed_and_survive_an_export(new_folder, reports, suffix, saved):
    folder, wordings = new_folder(), [f"No. {id_} {text}" for id_, text in reports.items()]
    library = imported(write_templates(folder / f"a{suffix}", wordings, saved))
    assert sorted(w for template in library for w in template.wordings) == sorted(wordings)
    for name in ("b.csv", "b.json"):
        write_library_file(library, folder / name)
        assert set(imported(folder / name)) == set(library)


@with_files
@given(suffix=TEMPLATE_SUFFIXES, is_export=st.booleans(), damage=damages)
def test_damaged_templates_are_sound_or_refused(new_folder, suffix, is_export, damage):
    path = write_templates(new_folder() / f"a{suffix}", SAMPLE.values(), PLAIN)
    if is_export and suffix in (".csv", ".json"):
        write_library_file(imported(path), path)
    for template in read_damaged(path, damage, imported) or ():
        assert any(map(str.isalnum, template.wording))
        assert b"\0" not in (template.id + template.wording + template.shortcut).encode()
        assert suffix != ".xlsx" or template.wording in SAMPLE.values()


@with_files
@given(words=st.lists(WORD, unique=True), encoding=ENCODINGS, damage=damages)
def test_a_sites_words_read_back_and_damaged_ones_are_usable(new_folder, words, encoding, damage):
    (path := new_folder() / WORD_FILE).write_text("\n".join(words), encoding=encoding)
    assert load_site_words(path.parent) == tuple(words)
    for word in read_damaged(path, damage, lambda file: load_site_words(file.parent)) or ():
        assert word.split() == [word]
