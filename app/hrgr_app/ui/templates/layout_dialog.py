"""The dialog that edits a layout, and the preview of a draft in it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QWidget,
)

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.layouts import LayoutSets, change_layouts
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.boxes import STRETCH, hbox, vbox
from hrgr_app.ui.common.dialogs import TaskDialog, button, choice
from hrgr_app.ui.common.widgets import named, text_label
from hrgr_app.ui.editor.editor import report_style
from hrgr_app.ui.editor.marks import MarkHighlighter
from hrgr_core.names import anatomy_label, finding_label, join_list
from hrgr_core.nlp.findings import all_findings
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import all_languages, language
from hrgr_core.reports.arranging import arranged_draft, example_draft
from hrgr_core.reports.layouts import Heading, Layout, LayoutError, anatomy_named, split_list
from hrgr_core.templates.library import ANATOMY_ORDER, TemplateLibrary
from hrgr_core.translation import tr
from hrgr_db.records import User

LibraryIn = Callable[[Language], TemplateLibrary]
_TITLE_WIDTH, _ANATOMY_WIDTH = 210, 180


class LayoutPreview(QWidget):
    """Shows how a layout drafts a normal study, or one with a chosen finding."""

    def __init__(self, library_in: LibraryIn) -> None:
        super().__init__()
        self._library_in = library_in
        self._layout: Layout | None = None
        examples = {"": tr("A normal study")} | {
            each: finding_label(each) for each in all_findings()
        }
        self.example = named(choice(examples, ""), tr("Finding in the preview"))
        self.text = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), tr("Preview"))
        self.text.setStyleSheet(report_style())
        self._marks = MarkHighlighter(self.text.document())
        self.example.currentIndexChanged.connect(lambda: self.show_layout(self._layout))
        title = hbox((text_label(tr("Preview"), "section"), 1), self.example)
        vbox(title, self.text, parent=self, margins=0)

    def show_layout(self, layout: Layout | None) -> None:
        self._layout = layout
        if layout is None:
            self.text.clear()
            return
        library = self._library_in(language(layout.language))
        draft = example_draft(library, self.example.currentData())
        findings = arranged_draft(draft, library, layout)
        self.text.setPlainText(findings.text)
        self._marks.show({None: draft}, findings, ())


class HeadingRow(QWidget):
    """The fields of one heading. Its anatomy follows its title until someone chooses it."""

    changed = Signal()

    def __init__(self, heading: Heading) -> None:
        super().__init__()
        self.title = named(QLineEdit(heading.title), tr("Heading"))
        self.default = named(QLineEdit(heading.default), tr("Default text"))
        self.default.setPlaceholderText(tr("The model's own sentences"))
        self.default.setCursorPosition(0)
        self.anatomy = named(QPushButton(autoDefault=False), tr("Anatomy"))
        self.anatomy.setMenu(menu := QMenu(self))
        self.choices = {each: menu.addAction(anatomy_label(each)) for each in ANATOMY_ORDER}
        for action in self.choices.values():
            action.setCheckable(True)
            action.triggered.connect(self._on_chosen)
        self._is_chosen = heading.anatomy != anatomy_named(heading.title)
        self._show_anatomy(heading.anatomy)
        self.title.textChanged.connect(self._on_retitled)
        self.default.textChanged.connect(self.changed)
        self.title.setFixedWidth(_TITLE_WIDTH)
        self.anatomy.setFixedWidth(_ANATOMY_WIDTH)
        self.row = hbox(self.title, self.anatomy, self.default, parent=self, margins=0)

    def heading(self) -> Heading:
        anatomy = tuple(each for each, action in self.choices.items() if action.isChecked())
        return replace(Heading.titled(self.title.text(), self.default.text()), anatomy=anatomy)

    def _show_anatomy(self, anatomy: tuple[str, ...]) -> None:
        for each, action in self.choices.items():
            action.setChecked(each in anatomy)
        names = join_list(map(anatomy_label, anatomy)) or tr("Default text only")
        self.anatomy.setText(names)
        self.anatomy.setToolTip(names)

    def _on_chosen(self) -> None:
        self._is_chosen = True
        self._show_anatomy(self.heading().anatomy)
        self.changed.emit()

    def _on_retitled(self, title: str) -> None:
        if not self._is_chosen:
            self._show_anatomy(anatomy_named(title))
        self.changed.emit()


class LayoutDialog(TaskDialog):
    """Edits a new or a stored layout, and stays open until it is saved."""

    saved = Signal(object, object, str)
    """Emitted with everyone's layouts, and the owner and the name of this one."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        library_in: LibraryIn,
        layout: Layout,
        owners: list[User | None],
        parent: QWidget,
    ) -> None:
        """A `layout` without a name is new. `owners` are those whose it may be."""
        super().__init__(database, tr("Edit layout") if layout.name else tr("New layout"), parent)
        self.resize(1080, 660)
        self._workspace = workspace
        self._stored_name = layout.name
        self._owners = owners
        self.name = QLineEdit(layout.name)
        self.owner = QComboBox()
        self.owner.addItems([each.name if each else tr("The department") for each in owners])
        self.owner.setEnabled(len(owners) > 1)
        self.language = choice({e.code: tr(e.name) for e in all_languages()}, layout.language)
        self.procedures = QLineEdit(", ".join(layout.procedures))
        self.procedures.setPlaceholderText(
            tr("Words of the study's description, with commas between them: portable, bedside")
        )
        self.rows: list[HeadingRow] = []
        self.preview = LayoutPreview(library_in)
        self._rows = vbox()
        self._lay_out()
        for heading in layout.headings:
            self.add_row(heading)
        self.language.currentIndexChanged.connect(self._update_preview)
        self._update_preview()

    def edited_layout(self) -> Layout:
        headings = (row.heading() for row in self.rows)
        return Layout(
            " ".join(self.name.text().split()),
            tuple(each for each in headings if each.title or each.default),
            self.language.currentData(),
            split_list(self.procedures.text()),
        )

    def add_row(self, heading: Heading) -> HeadingRow:
        row = HeadingRow(heading)
        row.changed.connect(self._update_preview)
        for text, name, places in (
            ("↑", tr("Move earlier"), -1),
            ("↓", tr("Move later"), 1),
            ("×", tr("Remove heading"), None),
        ):
            step = named(button(text, partial(self.move_row, row, places)), name)
            step.setToolTip(name)
            step.setProperty("role", "flat")
            row.row.addWidget(step)
        self.rows.append(row)
        self._rows.addWidget(row)
        return row

    def move_row(self, row: HeadingRow, places: int | None) -> None:
        """Move a heading up or down. With None for `places`, remove it."""
        index = self.rows.index(row)
        self.rows.remove(row)
        self._rows.removeWidget(row)
        if places is None:
            row.deleteLater()
        else:
            index = min(max(index + places, 0), len(self.rows))
            self.rows.insert(index, row)
            self._rows.insertWidget(index, row)
        self._update_preview()

    def save(self) -> None:
        layout, owner = self.edited_layout(), self._owners[self.owner.currentIndex()]
        stored_name = self._stored_name

        def finish(layouts: LayoutSets) -> None:
            self.saved.emit(layouts, owner, layout.name)
            self.accept()

        self.ask_database(
            lambda: change_layouts(self._workspace, owner, lambda s: s.saving(layout, stored_name)),
            finish,
        )

    def _lay_out(self) -> None:
        form, first = QFormLayout(), hbox((named(self.name, tr("Name")), 1))
        for title, box in ((tr("Belongs to"), self.owner), (tr("Language"), self.language)):
            first.addWidget(text_label(title))
            first.addWidget(named(box, title))
        form.addRow(tr("Name"), first)
        form.addRow(tr("Procedures"), self.procedures)
        labels = [
            text_label(e, "section") for e in (tr("Heading"), tr("Anatomy"), tr("Default text"))
        ]
        labels[0].setFixedWidth(_TITLE_WIDTH)
        labels[1].setFixedWidth(_ANATOMY_WIDTH)
        area = QScrollArea(widgetResizable=True)
        area.setFrameShape(QScrollArea.Shape.NoFrame)
        area.setWidget(content := QWidget())
        vbox(hbox(*labels), self._rows, STRETCH, parent=content, margins=0)
        self.column.addLayout(form)
        self.column.addWidget(area, 6)
        self.column.addWidget(self.preview, 5)
        self.column.addWidget(self.outcome)
        add = button(tr("Add heading"), lambda: self.add_row(Heading.titled("")).title.setFocus())
        save = button(tr("Save"), self.save, is_default=True)
        self.add_buttons([add], [button(tr("Cancel"), self.reject), save])

    def _update_preview(self) -> None:
        layout = replace(self.edited_layout(), name=tr("Preview"))
        try:
            layout.validate()
        except LayoutError as error:
            self.warn(str(error))
            return
        self.tell("")
        self.preview.show_layout(layout)
