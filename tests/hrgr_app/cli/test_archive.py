"""`hrgr import FOLDER --reports SHEET`."""

import json

from tests.support.archive import Archive


def test_an_unusual_sheet_is_previewed_mapped_and_imported(hrgr, tmp_path, monkeypatch):
    monkeypatch.setenv("HRGR_WORKSPACE", str(tmp_path / "new"))
    archive = Archive(tmp_path)
    for number in (1, 2):
        archive.film(number)
    rows = [
        (number, "P1", "ok", "Bo Chen", "07/08/2024", "The lungs are clear.") for number in "12"
    ]
    archive.write("Auftrag,MRN,Status,Signed by,Signed on,Report", *rows)
    command = ["import", archive.folder, "--reports", archive.sheet]
    for advice, option in (
        ("--column accession=NAME", ("--column", "accession=Auftrag")),
        ("--date-order day-first or month-first", ("--date-order", "day-first")),
        ("--status 'ok=final'", ("--status", "ok=final")),
    ):
        assert advice in hrgr(*command, "--dry-run")[2]
        command += option
    status, out, _ = hrgr(*command, "--dry-run", "--json")
    refused, signed = map(json.loads, out.splitlines())
    assert refused["reason"] == "The sheet has the patient ID P1, and the images have P2."
    assert (status, signed["outcome"], (tmp_path / "new").exists()) == (0, "signed", False)

    status, out, err = hrgr(*command)
    assert (status, "New studies: 2. New images: 2. New reports: 1." in out) == (1, True)
    assert f"Left out {archive.sheet}: row 3 (2): The sheet has the patient ID P1" in err
    assert hrgr("export", "1.2.1", "--format", "text", "--out", tmp_path / "report.txt")[0] == 0
    assert "by Bo Chen at 2024-08-07" in (tmp_path / "report.txt").read_text(encoding="utf-8")
