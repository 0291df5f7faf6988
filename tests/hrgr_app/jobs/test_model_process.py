import pytest

from hrgr_app.jobs.model_process import RESTART_LIMIT, ModelProcess, ModelState
from hrgr_core.nlp.languages import language
from hrgr_core.templates.library import Template, TemplateLibrary
from tests.support import scripted_model
from tests.support.window import PATIENCE_MS


class Client:
    def __init__(self, qtbot, command):
        self.qtbot = qtbot
        self.model = ModelProcess(command)
        self.answers = []
        self.states = []
        self.model.state_changed.connect(lambda: self.states.append(self.model.state))

    def ask(self, study):
        def on_draft(draft):
            self.answers.append((study, draft.sentences[1].text))

        self.model.ask(study, [], on_draft, lambda message: self.answers.append((study, message)))

    def wait_for_answers(self, count=1):
        self.qtbot.waitUntil(lambda: len(self.answers) == count, timeout=PATIENCE_MS)
        return self.answers


@pytest.fixture
def client(qtbot):
    clients = []

    def start(behaviour="draft", command=None):
        clients.append(Client(qtbot, command or scripted_model.command(behaviour)))
        return clients[-1]

    yield start
    for each in clients:
        each.model.stop()


def test_only_the_latest_question_is_answered(client):
    asker = client()
    asker.ask("a")
    asker.wait_for_answers()
    for study in "bcd":
        asker.ask(study)
    assert asker.wait_for_answers(2)[1] == ("d", "Study d has 0 views.")


def test_an_answer_that_names_another_study_is_dropped(client):
    asker = client("wrong_study")
    asker.ask("a")
    assert asker.wait_for_answers() == [("a", "No luck.")]


def test_restarts_have_a_limit(client):
    asker = client("crash")
    asker.ask("a")
    assert "stopped again" in asker.wait_for_answers()[0][1]
    assert asker.states.count(ModelState.RESTARTING) == RESTART_LIMIT
    assert asker.model.state is ModelState.FAILED


def test_a_draft_follows_templates_that_changed_while_it_was_made_and_after_a_restart(client):
    def library(wording):
        return TemplateLibrary([Template("heart", wording)], language("en"), ("lungs", "heart"))

    asker = client("quote_templates")
    asker.model.use_templates(library("Old."))
    asker.ask("a")
    asker.wait_for_answers()
    asker.ask("b")
    asker.model.use_templates(library("New."))
    asker.wait_for_answers(2)
    asker.model.stop_idle()
    asker.ask("c")
    drafts = [text for _, text in asker.wait_for_answers(3)]
    assert drafts == ["Old. lungs heart", "New. lungs heart", "New. lungs heart"]


def test_a_model_that_cannot_load_says_why_and_is_not_restarted(client):
    asker = client("fail_to_load")
    asker.ask("a")
    assert asker.wait_for_answers() == [("a", "The model's weights are damaged.")]
    assert asker.states == [ModelState.STARTING, ModelState.FAILED]


def test_a_program_that_is_missing_is_a_failure(client, tmp_path):
    asker = client(command=[str(tmp_path / "absent")])
    asker.ask("a")
    assert asker.wait_for_answers() == [("a", "The model could not be started; run `hrgr doctor`.")]


def test_stopping_is_not_taken_for_a_crash(client):
    asker = client()
    asker.ask("a")
    asker.wait_for_answers()
    asker.model.stop()
    assert asker.states == [ModelState.STARTING, ModelState.READY, ModelState.STOPPED]
    assert asker.model.process_id == 0
