"""A walk through the window's pages and dialogs, with a Chinese patient open."""

from PySide6.QtWidgets import QDialog

from hrgr_app.services.pacs.nodes import save_remote_node
from hrgr_app.services.settings import choose_report_language
from hrgr_core.drafts import Draft, DraftSentence, Guess, Source
from hrgr_core.interop.network.nodes import Login, NodeKind, RemoteNode
from hrgr_core.nlp.languages import language
from tests.support.accuracy import saying, sign_over
from tests.support.curating import TemplatesDriver
from tests.support.ports import free_port
from tests.support.report_driver import ask_to_sign, offer, press

_READING_DIALOGS = (
    "settings",
    "switch_user",
    "change_password",
    "accounts",
    "keys",
    "about",
    "backups",
    "import_archive",
    "edit_normal",
    "device",
    "edit_recommendations",
    "history",
    "critical_results",
    "cosigned",
    "dictation",
)
_CORRECTING_DIALOGS = ("audit_trail", "move_study", "remove_study", "removed_studies")
_DEPARTMENT_DIALOGS = (
    *("search_pacs", "pacs_sign_in", "outbox", "whole_audit_trail"),
    *("print_report", "export_report", "export_research", "masked_words", "letterhead"),
)
_TEMPLATE_DIALOGS = (
    *("new_template", "edit_template", "merge_templates", "refile_templates", "add_wording"),
    "order_anatomy",
)


def admit_patients(workspace, add_study):
    """Add studies 1 and 2. The first has a Chinese draft waiting."""
    with workspace.db.write() as tx:
        choose_report_language(tx, language("zh"))
    for number, name in enumerate(("欧阳^测试", "王^芳"), 1):
        add_study(
            number,
            SpecificCharacterSet="ISO_IR 192",
            PatientName=name,
            PatientSex="F",
            PatientBirthDate="19600102",
            StudyDate="20240304",
            StudyDescription="胸部正侧位",
        )
    guess = Guess(0, 2, ("左侧", "右侧", "双侧"))
    sentences = (
        DraftSentence("两肺野清晰。", Source.TEMPLATE, "lungs-clear"),
        DraftSentence("右侧胸腔积液。", Source.GENERATED, None, (), (guess,)),
        DraftSentence("未见气胸。", Source.DEFAULT, "no-pneumothorax", ("pneumothorax",)),
    )
    chances = {"cardiomegaly": 0.04, "effusion": 0.72, "pneumothorax": 0.02}
    offer(
        workspace,
        Draft(
            "1", sentences, chances, ("effusion",), not_assessed=("pneumothorax",), language="zh"
        ),
    )


def reading_stops(gui):
    """Tour the Reading page. Each stop is a name and the widget that is then in front."""
    gui.window.commands["told"].trigger()
    yield "reading", gui.window
    gui.form.findings.setFocus()
    ask_to_sign(gui)
    yield "checks", gui.panel.confirmation
    press("Escape")
    yield from _dialogs(gui, (*_READING_DIALOGS, *_CORRECTING_DIALOGS))


def template_stops(gui):
    driver = TemplatesDriver(gui)
    driver.select("lungs-clear")
    yield "templates", gui.window
    yield from _dialogs(gui, _TEMPLATE_DIALOGS)
    gui.window.commands["retire_templates"].trigger()
    driver.accept_any_warning()
    for name in ("suggestions", "changes", "layouts"):
        gui.window.commands["next_template_tab"].trigger()
        gui.wait_for_database()
        yield name, gui.window
    yield from _dialogs(gui, ["new_layout"])


def training_stops(gui):
    gui.window.commands["show_training"].trigger()
    gui.wait(lambda: gui.window.training.run_controller.overview)
    yield "training", gui.window
    yield from _dialogs(gui, ["model_history", "excluded_studies", "add_finding"])
    gui.window.commands["next_training_tab"].trigger()
    gui.wait(lambda: gui.window.training.findings.to_box is not None)
    yield "findings to learn", gui.window


def accuracy_stops(gui):
    sign_over(
        gui.window.jobs.workspace, 2, saying("两肺野清晰。", model="1"), "右侧胸腔积液。", "王芳"
    )
    gui.window.commands["show_accuracy"].trigger()
    gui.wait(gui.window.accuracy.view.studies.table.topLevelItemCount)
    yield "accuracy", gui.window


def department_stops(gui):
    """Tour the Department menu. Nothing is sent: the archive is only there to be listed."""
    jobs = gui.window.jobs
    archive = RemoteNode(name="主存档", kind=NodeKind.PACS, host="", port=0, login=Login.TOKEN)
    save_remote_node(jobs.workspace, archive.at_url(f"http://127.0.0.1:{free_port()}"))
    jobs.network.refresh()
    gui.wait(lambda: jobs.network.status.archives)
    yield from _dialogs(gui, _DEPARTMENT_DIALOGS)
    for name, connections in _dialogs(gui, ["connections"]):
        yield name, connections
        for button in ("add_pacs", "edit_button", "add_ris", "local_node_button"):
            yield from _opened_by(gui, button, getattr(connections, button).click, connections)


def _dialogs(gui, command_ids):
    for command_id in command_ids:
        gui.window.commands.update_enabled()
        assert gui.window.commands[command_id].isEnabled(), command_id
        yield from _opened_by(gui, command_id, gui.window.commands[command_id].trigger)


def _opened_by(gui, name, act, behind=None):
    def shown():
        dialogs = gui.window.findChildren(QDialog)
        return [each for each in dialogs if each.isVisible() and each is not behind]

    act()
    gui.wait(shown)
    (dialog,) = shown()
    dialog.activateWindow()
    gui.wait(dialog.isActiveWindow)
    gui.wait_for_database()  # For the rows that it lists.
    yield name, dialog
    dialog.reject()
    if behind is None:
        gui.activate()


TOURS = (reading_stops, template_stops, department_stops, training_stops, accuracy_stops)
