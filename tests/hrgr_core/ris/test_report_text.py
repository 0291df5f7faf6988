"""A RIS's text loses its signature lines and nothing else, and its addenda stay apart."""

import pytest

from hrgr_core.ris.text import divide, into_sections

CLEAR = "The lungs are clear."


@pytest.mark.parametrize(
    ("lines", "signer", "date"),
    [
        (
            "\n\nElectronically signed by: Ann Lee, MD on 03/14/2024 10:05 AM",
            "Ann Lee, MD",
            "03/14/2024 10:05 AM",
        ),
        (
            " Electronically Signed By Dr. A. Lee, 2024-03-14 10:05.",
            "Dr. A. Lee",
            "2024-03-14 10:05",
        ),
        (
            "\nDictated by: Bo Chen MD\nTranscribed by: kp\nVerified by: LEE, ANN\n"
            "D: 3/14/24 T: 3/15/24",
            "LEE, ANN",
            "",
        ),
        (" Dictated by: Bo Chen Signed by: Ann Lee", "Ann Lee", ""),
        (
            "\nReported And Signed By: Ann van Lee, M.D.\nSigned on: 14 Mar 2024\n"
            "Workstation ID: R12",
            "Ann van Lee, M.D.",
            "14 Mar 2024",
        ),
        (
            "\n-----\nDr Ann Lee\nConsultant Radiologist\nGMC 1234567\n*** End of report ***",
            "Dr Ann Lee",
            "",
        ),
        ("\nAnn Lee, MD", "Ann Lee, MD", ""),
        ("\nAnn Lee, MD\nD: 03/14/2024 T: 03/14/2024 AL/jk", "Ann Lee, MD", ""),
        ("\nReported by Dr A Lee, Consultant Radiologist GMC 1234567", "Dr A Lee", ""),
        ("\n报告医生 王五 审核医生 赵六", "赵六", ""),
        ("\nI have personally reviewed the images and agree with the resident's report.", "", ""),
        (" This report was dictated using voice recognition software.", "", ""),
        (
            "\nThis report has been electronically signed by Ann Lee on Mar 14, 2024 at 10:05",
            "Ann Lee",
            "Mar 14, 2024 at 10:05",
        ),
        (
            "报告医师：张三审核医师：欧阳明 审核时间：2024年3月14日 10:05\n"
            "本报告仅供临床医生参考。",
            "欧阳明",
            "2024年3月14日 10:05",
        ),
    ],
)
def test_signature_lines_are_removed_and_read(lines, signer, date):
    report = divide(CLEAR + lines).report
    assert (report.text, report.signer, report.date) == (CLEAR, signer, date)


@pytest.mark.parametrize(
    "text",
    [
        "Reviewed by Dr Lee with the surgical team.",
        "Reported by patient: chest pain.",
        "Dr Lee was informed at 10:05.",
        "DR LEE INFORMED",
        "SIGNED BY ANN L. NO PNEUMOTHORAX.",
        "See addendum below.",
        "Correction of the scoliosis with rods: intact.",
        "Preliminary report: no pneumothorax.",
        "已电话报告医生：王五。",
        "Addendum to follow once the prior film arrives.",
        "Compared with the preliminary report, the effusion is larger.",
        "The nodule measures <5 mm, and the other >8 mm.",
    ],
)
def test_clinical_text_stays(text):
    divided = divide(f"{CLEAR}\n{text}")
    assert (divided.report.text, divided.addenda) == (f"{CLEAR}\n{text}", ())
    assert not divided.has_preliminary_title
    assert divided.is_preliminary == text.startswith("Preliminary")


def test_text_after_a_signature_on_the_same_line_stays():
    text = divide(f"{CLEAR} Dictated by: Dr. Lee. IMPRESSION: Small nodule.").report.text
    assert into_sections(text) == {"findings": CLEAR, "impression": "Small nodule."}


@pytest.mark.parametrize(
    ("text", "signer", "date"),
    [
        ("{r}\nADDENDUM: {a}", "", ""),
        ("{r} Addendum: {a}", "", ""),
        (
            "{r}\nAddendum by Dr. Bo Chen on 2024-03-15 09:00:\n{a}",
            "Dr. Bo Chen",
            "2024-03-15 09:00",
        ),
        ("{r}\nADDENDUM (15/03/2024, Dr Chen): {a}", "Dr Chen", "15/03/2024"),
        ("{r}\\.br\\Addendum 2\\.br\\{a}\\.br\\Signed by: Bo Chen", "Bo Chen", ""),
        (
            "**** ADDENDUM #1 ****\nAddendum: {a}\nSigned by: Bo Chen\n"
            "**** ORIGINAL REPORT ****\n{r}",
            "Bo Chen",
            "",
        ),
        ("Addendum Begins\n{a}\nAddendum Ends\n{r}", "", ""),
        ("ADDENDUM: {a}\n{r}", "", ""),
        ("{r}<br>【补充报告】{a}", "", ""),
        ("{r}\nADDENDUM BY Bo Chen, MD ON 3/16/24 09:00:\n{a}", "Bo Chen, MD", "3/16/24 09:00"),
        ("Addendum created by Dr Wu on 3/16/24 9:00 EST\n{a}\n{r}", "Dr Wu", "3/16/24 9:00"),
        ("{r}\nADDENDUM {a}", "", ""),
        ("{r}\nCORRECTION: {a}", "", ""),
        ("{r}\nSupplementary report: {a}", "", ""),
        ("{r}\nAMENDED REPORT 3/16/24: {a}", "", "3/16/24"),
        ("{r}\n补充报告（2024-03-15 赵六）：{a}", "赵六", "2024-03-15"),
        ("{r}\n更正：{a}", "", ""),
    ],
)
def test_an_addendum_is_kept_apart_wherever_it_stands(text, signer, date):
    report, added = f"FINDINGS: {CLEAR}\nIMPRESSION: Normal.", "There is a 5 mm nodule."
    divided = divide(text.format(r=f"{report}\nSigned by: Ann Lee.", a=added))
    assert (divided.report.text, divided.report.signer) == (report, "Ann Lee")
    assert [(each.text, each.signer, each.date) for each in divided.addenda] == [
        (added, signer, date)
    ]


@pytest.mark.parametrize("banner", ["*** PRELIMINARY REPORT ***\n", "Wet read: ", "【初步报告】"])
def test_a_report_may_call_itself_preliminary(banner):
    divided = divide(banner + CLEAR)
    assert (divided.is_preliminary, divided.report.text) == (True, CLEAR)


def test_a_report_that_is_titled_amended_is_no_addendum():
    divided = divide(f"AMENDED REPORT\nFINDINGS: {CLEAR}")
    assert (into_sections(divided.report.text)["findings"], divided.addenda) == (CLEAR, ())


def test_only_a_whole_final_report_replaces_the_preliminary_one_above_it():
    above = "PRELIMINARY REPORT: No pneumothorax.\nFINAL REPORT: "
    whole = "FINDINGS: Left pneumothorax.\nIMPRESSION: Pneumothorax."
    assert divide(above + whole).report.text == whole
    assert divide(f"{above}Agreed.").report.text == f"{above}Agreed."


@pytest.mark.parametrize(
    ("text", "sections"),
    [
        (
            f"Clinical details: ?Pneumothorax.\n{CLEAR}",
            {"indication": "?Pneumothorax.", "findings": CLEAR},
        ),
        (
            "CHEST\nCOMPARISON: None\n\nThere is a mass.\n\nIMPRESSION: Mass.",
            {
                "technique": "CHEST",
                "comparison": "None",
                "findings": "There is a mass.",
                "impression": "Mass.",
            },
        ),
        (
            "HISTORY: Cough.\nKnown mass.\nIMPRESSION: Normal.",
            {"indication": "Cough.\nKnown mass.", "impression": "Normal."},
        ),
    ],
)
def test_findings_without_a_heading_are_told_from_the_history(text, sections):
    assert into_sections(text) == sections


def test_no_text_is_lost_under_other_headings_and_the_letterhead_goes():
    text = (
        "Patient: Ann Lee   MRN: 0042\nExam date: 3/14/24 10:05\nCHEST TWO VIEWS\n"
        f"Clinical question: Pneumonia?\nFINDINGS: {CLEAR}\nIMPRESSION: Normal.\n"
        "RECOMMENDATION: CT."
    )
    assert into_sections(divide(text).report.text) == {
        "technique": "CHEST TWO VIEWS",
        "indication": "Clinical question: Pneumonia?",
        "findings": CLEAR,
        "impression": "Normal.\nRECOMMENDATION: CT.",
    }
