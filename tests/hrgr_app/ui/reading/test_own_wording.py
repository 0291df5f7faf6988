"""Each reader gets the one model's draft in their own wording."""

from hrgr_app.services.reading import open_case
from hrgr_app.services.settings import OWN_WORDING
from hrgr_core.drafts import Draft, DraftSentence, Source
from tests.support.accounts import reader_named
from tests.support.archive import Archive
from tests.support.report_driver import offer

MODELS = "The heart is normal in size. The lungs are clear."
ANNS, BOS = "Lungs clear. Normal heart size.", "Heart not enlarged. Both lungs are clear."


def test_a_prepared_draft_follows_the_reader_and_never_replaces_their_text(
    workspace, add_study, open_gui, tmp_path
):
    add_study(1)
    archive, signed = Archive(tmp_path), [("LEE, ANN, M.D.", ANNS), ("Dr Bo Chen", BOS)] * 3
    for number in range(2, 8):
        archive.film(number)
    archive.write("Accession,Radiologist,Report", *((n, *row) for n, row in enumerate(signed, 2)))
    archive.import_into(workspace)
    heart, lungs = MODELS.replace(". ", ".|").split("|")
    sentences = (
        DraftSentence(heart, Source.TEMPLATE, "heart-normal"),
        DraftSentence(lungs, Source.TEMPLATE, "lungs-clear"),
    )
    offer(workspace, Draft("1", sentences))
    bo = reader_named(workspace, "Bo Chen")
    gui = open_gui(reader="Ann Lee")
    gui.wait(lambda: gui.findings == ANNS)
    assert gui.panel.draft_status.text() == "Drafted by the model, in your wording"
    status = gui.panel.draft_status
    assert status.heightForWidth(status.width()) <= status.height()
    assert {span.origin.source for span in gui.document.findings.spans} == {Source.READER}

    gui.window.jobs.settings.set(OWN_WORDING, False)
    gui.wait(lambda: gui.findings == MODELS)
    gui.window.reader.admit(bo, {})
    gui.wait(lambda: gui.findings == BOS)
    gui.type(" No effusion.")
    typed = gui.findings
    gui.window.jobs.settings.set(OWN_WORDING, False)
    gui.wait(lambda: open_case(workspace, 1).report.findings.text == typed)
    gui.wait_for_database()
    assert gui.findings == typed
    assert " ".join(each.text for each in open_case(workspace, 1).draft.draft.sentences) == BOS
