import csv
import re
import sys
from pathlib import Path

import pytest

from benchmarks.refusals import refusals
from hrgr_app.cli.reports import label
from hrgr_app.services.importing import documents
from hrgr_core.datasets import iu_xray
from hrgr_core.errors import HrgrError
from hrgr_core.imaging import errors as images
from hrgr_core.io import archives, safe_xml, tables, text_files, workbooks
from hrgr_core.model import manifest, model_files
from hrgr_core.nlp import language, lexicon
from hrgr_core.nlp import sections as texts
from hrgr_core.templates import files, wordings

UNITS = {"": 1, "kB": 2**10, "MB": 2**20, "GB": 2**30, "megapixels": 10**6}


def test_the_manual_states_the_limits_that_hold():
    page = (Path(__file__).parents[1] / "docs" / "limits.md").read_text(encoding="utf-8")
    rows = re.findall(r"\| ([\d,]+) ?(\w*) \|$", page, re.MULTILINE)
    assert [int(number.replace(",", "")) * UNITS[unit] for number, unit in rows] == [
        images.MAX_FILE_BYTES,
        images.MAX_PIXELS,
        images.MAX_FRAMES,
        images.MAX_ELEMENTS,
        images.MAX_NESTING,
        images.MAX_VALUE_BYTES,
        documents.MAX_REPORT_BYTES,
        archives.MAX_ENTRIES,
        archives.MAX_UNPACKED_BYTES,
        archives.MAX_RATIO,
        archives.ANY_RATIO_BYTES,
        archives.MAX_FOLDER_DEPTH,
        text_files.MAX_TEXT_BYTES,
        workbooks.MAX_UNPACKED_BYTES,
        tables.MAX_ROWS,
        tables.MAX_CELLS,
        tables.MAX_ROW_CHARACTERS,
        csv.field_size_limit(),
        text_files.MAX_JSON_VALUES,
        iu_xray.MAX_REPORT_BYTES,
        safe_xml.MAX_DEPTH,
        files.MAX_LIBRARY_BYTES,
        files.MAX_WORDINGS,
        wordings.LONGEST_WORDING,
        wordings.LONGEST_MACRO,
        model_files.SIZE_LIMITS[manifest.MANIFEST],
        model_files.SIZE_LIMITS[manifest.AGENT],
        language.MAX_WORD_FILE_BYTES,
        texts.MAX_REPORT_CHARACTERS,
        texts.MAX_SECTION_CHARACTERS,
        lexicon.MAX_CHUNK_LENGTH,
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux holds a process to the cap.")
def test_each_refusal_names_its_file_and_limit_under_a_cap_on_memory(tmp_path):
    found = refusals(tmp_path)
    assert len(found) == len(list(tmp_path.iterdir())) - len(list(tmp_path.glob("*.out")))
    assert {each.name: each.message for each in found if not each.is_as_expected} == {}


def test_labelling_reads_no_more_of_its_input_than_the_limit_needs(monkeypatch, tmp_path):
    (path := tmp_path / "reports.txt").write_text("No effusion. " * 100_000)
    with path.open() as reports:
        monkeypatch.setattr(sys, "stdin", reports)
        with pytest.raises(HrgrError, match="limit of 100,000 characters"):
            label("-")
        assert reports.buffer.tell() < path.stat().st_size / 2
