import json
import os
import subprocess
import sys
from xml.sax.saxutils import escape

import pytest
from PIL import Image

from hrgr_app.cli.export import FORMATS
from tests.support.exporting import CHINESE, Clinic, output_of, pdf_pages
from tests.support.images import phantom


@pytest.fixture
def clinic(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("HRGR_WORKSPACE", str(workspace.folder))
    return Clinic(workspace, tmp_path)


def without_display(*arguments, **variables):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, "-m", "hrgr_app.cli", *map(str, arguments)]
    return subprocess.run(
        command, env=environment | variables, capture_output=True, encoding="utf-8"
    )


def test_every_format_is_written_for_a_study_as_list_names_it(hrgr, clinic, tmp_path, qapp):
    clinic.annotate(study := clinic.add())
    clinic.sign(study, "Signed words.")
    name = json.loads(hrgr("list", "--json")[1])["study"]
    signs = (
        b"%PDF",
        b"FINDINGS",
        b"DCMR",
        b"application/pdf",
        b"POLYLINE",
        b"ORU^R01",
        b"resourceType",
    )
    for kind, sign in zip(FORMATS, signs, strict=True):
        out = tmp_path / "报告 1"
        assert hrgr("export", name, "--format", kind, "--out", out) == (0, f"{out}\n", "")
        assert sign in out.read_bytes()


def test_a_pdf_needs_no_display(clinic, tmp_path):
    clinic.write(clinic.add(), "Unsigned words.")
    out = tmp_path / "report.pdf"
    done = without_display("export", "1.2.3.1", "--format", "pdf", "--images", "1", "--out", out)
    assert (done.returncode, done.stderr) == (
        0,
        "Warning: The report is not signed, and is marked so.\n",
    )
    assert all(each in pdf_pages(out)[0] for each in ("DRAFT", "Unsigned words.", "Frontal view"))


@pytest.mark.skipif(sys.platform != "linux", reason="fonts are hidden through fontconfig")
def test_without_a_chinese_font_it_says_so_and_writes_nothing(clinic, tmp_path):
    fonts = tmp_path / "fonts"
    fonts.mkdir()
    (fonts / "latin.ttf").symlink_to(output_of("fc-match", "-f", "%{file}", "DejaVu Sans:lang=en"))
    (fonts / "fonts.conf").write_text(
        f"<fontconfig><dir>{escape(str(fonts))}</dir><cachedir>{escape(str(tmp_path))}</cachedir></fontconfig>"
    )
    clinic.sign(clinic.add(), CHINESE)
    arguments = "export", "1.2.3.1", "--format", "pdf", "--out", tmp_path / "report.pdf"
    done = without_display(*arguments, FONTCONFIG_FILE=str(fonts / "fonts.conf"))
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "no Chinese font is installed" in done.stderr
    assert not (tmp_path / "report.pdf").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("9.9", "--format", "text"), "There is no study '9.9'"),
        (("1.2.3.1", "--format", "docx"), "The format 'docx' is not known"),
        (("1.2.3.1", "--format", "sr"), "This report is a draft"),
        (("1.2.3.1", "--format", "text", "--version", "1"), "no version 1"),
        (("1.2.3.1", "--format", "pdf", "--images", "2"), "--images takes: 1, none"),
    ],
)
def test_a_refusal_is_one_line(hrgr, clinic, tmp_path, arguments, message):
    clinic.write(clinic.add())
    status, output, errors = hrgr("export", *arguments, "--out", tmp_path / "out")
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert message in errors
    assert not (tmp_path / "out").exists()


def test_of_two_studies_with_one_name_none_is_guessed(hrgr, clinic, tmp_path):
    for seed in (1, 2):
        Image.fromarray(phantom(seed=seed)).save(tmp_path / "chest.png")
        clinic.sign(clinic.take_in(tmp_path / "chest.png"), f"Report {seed}.")
    arguments = "export", "chest.png", "--format", "text", "--out", tmp_path / "out"
    assert "--match 1 for" in hrgr(*arguments)[2]
    assert hrgr(*arguments, "--match", "2")[0] == 0
    assert "Report 2." in (tmp_path / "out").read_text(encoding="utf-8")


def test_an_identity_conflict_names_the_way_on(hrgr, clinic, tmp_path):
    clinic.sign(clinic.add())
    clinic.add(PatientName="Roe^Richard", StudyInstanceUID="1.2.9")
    arguments = "export", "1.2.3.1", "--format", "hl7", "--out", tmp_path / "out"
    assert "add --identity-checked" in hrgr(*arguments)[2]
    assert hrgr(*arguments, "--identity-checked")[0] == 0


def test_the_research_export_warns_names_what_it_left_out_and_can_be_imported(
    hrgr, clinic, tmp_path
):
    clinic.sign(clinic.add())
    clinic.add(StudyInstanceUID="1.2.9")
    out = tmp_path / "out"
    status, output, errors = hrgr(
        "export-research", "--out", out, "--study", "1.2.3.1", "--study", "1.2.9"
    )
    assert (status, output.startswith("Studies: 1. Images: 1.")) == (1, True)
    assert "Left out 1.2.9: Its report is not signed." in errors
    assert "burned into" in errors
    status, output, errors = hrgr("import", out / "reports.csv", "--workspace", tmp_path / "other")
    assert (status, errors) == (0, "")
    assert "New studies: 1. New images: 1. New reports: 1." in output
