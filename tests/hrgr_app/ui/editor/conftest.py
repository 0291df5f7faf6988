from types import SimpleNamespace

import pytest
import shiboken6

from hrgr_app.jobs.window_jobs import WindowJobs
from hrgr_app.services.templates import Curation
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.common.template_store import TemplateStore
from hrgr_app.ui.editor.completion import CompletionController, TemplateSuggestions
from hrgr_app.ui.editor.fields import FieldController
from hrgr_app.ui.editor.form import ReportForm
from hrgr_app.ui.editor.sentence_menu import SentenceMenu
from hrgr_core.reports.report import StoredDraft
from tests.support.drafts import a_document, a_library


@pytest.fixture(scope="module")
def store(theme, tmp_path_factory):
    """Holds the tests' own library. Its queues are closed, so that nothing replaces that."""
    with Workspace(tmp_path_factory.mktemp("store") / "workspace") as workspace:
        jobs = WindowJobs(workspace)
        templates = TemplateStore(
            jobs.workspace,
            jobs.database,
            jobs.settings,
            jobs.active_model,
            Reader(jobs.workspace, jobs.database, jobs.settings, None),
        )
        jobs.close()
        library = a_library()
        templates.curation = Curation(library, frozenset(t.id for t in library if t.id != "air"))
        yield templates
        # Left to the collector, its timers could die on another thread, which crashes Qt.
        shiboken6.delete(jobs)


@pytest.fixture
def typing(qtbot, store):
    """The report's form with its aids, and no window around it."""
    form = ReportForm(a_document(store.library_in))
    qtbot.addWidget(form)
    form.resize(420, 600)
    form.show()
    form.activateWindow()
    qtbot.waitUntil(form.isActiveWindow)
    form.findings.setFocus()
    suggestions, fields = (
        TemplateSuggestions(form.document, store, form),
        FieldController(form.findings),
    )
    return SimpleNamespace(
        form=form,
        editor=form.findings,
        text=form.findings.toPlainText,
        suggestions=suggestions,
        choices=fields.choices.texts,
        completions=CompletionController(form.findings, fields, suggestions).choices.texts,
        sentence=SentenceMenu(form, fields, suggestions, store),
        begin=lambda draft: form.document.apply_draft(StoredDraft(1, 1, draft)),
    )
