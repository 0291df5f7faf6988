from hrgr_app.ui.reading.writing import NormalReportDialog
from hrgr_core.reports.provenance import SourcedText
from tests.support.input_method import enter
from tests.support.report_driver import press


def test_a_finding_takes_only_its_own_clause_out_of_a_chained_normal_report(gui):
    gui.form.findings.replace(0, len(gui.findings), SourcedText.typed("心影增大。"))
    gui.window.commands["normal"].trigger()
    dialog = gui.window.findChild(NormalReportDialog)
    dialog.activateWindow()
    gui.wait(dialog.isActiveWindow)
    press("Ctrl+A")
    enter("胸廓对称，两肺野清晰，心影不大，双侧肋膈角锐利。")
    dialog.accept()
    assert gui.findings == "心影增大。胸廓对称。两肺野清晰。双侧肋膈角锐利。"
    assert gui.form.impression.toPlainText() == ""
