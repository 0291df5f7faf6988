"""Finding the open study's priors, and showing one with its report beside the current images."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.annotations import annotations_of, stored_orientations
from hrgr_app.services.audit import record_viewing
from hrgr_app.services.corrections import with_corrected_header
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.image_store import read_stored_image
from hrgr_app.services.priors import Prior, names_another_part, priors_of
from hrgr_app.services.settings import FALLBACK_ENCODING, Setting
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.study_text import performed_text
from hrgr_app.ui.reading.priors import OpenPriors
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.viewer.canvas import ShownView
from hrgr_app.ui.viewer.panel import ViewerPanel
from hrgr_app.ui.viewer_controllers.annotations import load_annotations
from hrgr_core.errors import FileError
from hrgr_core.imaging.header import Orientation
from hrgr_core.translation import Message, tr
from hrgr_db.annotations import StoredAnnotation
from hrgr_db.outside_reports import OutsideReport
from hrgr_db.records import Image, Study, ViewBasis

HANG_PRIOR = Setting("images.hang_prior", True)


class PriorsController(QObject):
    """Lists the priors, and shows the latest comparable one or the one that the reader chooses."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        lister: TaskQueue,
        decoder: TaskQueue,
        settings: Settings,
        session: ReadingSession,
        viewer_panel: ViewerPanel,
        state: OpenPriors,
    ) -> None:
        super().__init__(viewer_panel)
        self._state = state
        self._is_hanging_due = False
        """Whether a prior is still to be shown unasked. Any choice of the reader's ends that."""
        self._workspace = workspace
        self._database = database
        self._lister = lister
        self._decoder = decoder
        self._settings = settings
        self._session = session
        self._viewer_panel = viewer_panel
        self._orientations: dict[int, Orientation] = {}
        session.opened.connect(self._on_study_changed)
        session.updated.connect(self._on_study_changed)
        state.wanted.connect(self._hang)
        viewer_panel.requested.connect(self._on_requested)
        viewer_panel.toolbar.priors_menu.aboutToShow.connect(self._fill_menu)
        viewer_panel.toolbar.priors_menu.triggered.connect(self._on_chosen)

    @property
    def priors(self) -> list[Prior]:
        return self._state.all

    @property
    def shown(self) -> Prior | None:
        return self._state.beside

    def show(self, prior: Prior | None) -> None:
        """Show a prior beside the open study, or close the comparison if it is None."""
        self._state.beside, case = prior, self._session.case
        self._state.is_loading = prior is not None and case is not None
        if prior is None or case is None:
            self._viewer_panel.comparison.close_prior()
        else:
            database = self._database
            self._viewer_panel.comparison.open_prior(
                prior.date,
                _prior_heading(prior, case.study),
                _current_heading(case.study),
                _report_text(prior),
            )
            read = partial(annotations_of, self._workspace, prior.study.id)
            database.submit(read, partial(self._on_annotations, prior))
            self._orientations = {}
            read_orientations = partial(stored_orientations, self._workspace, prior.study.id)
            database.submit(read_orientations, partial(self._on_orientations, prior))
            decode = partial(self._decode_all, prior, self._settings.get(FALLBACK_ENCODING))
            self._decoder.submit(
                decode, partial(self._on_decoded, prior), partial(self._on_failed, prior)
            )
        self._update_actions()

    def _choose(self, prior: Prior | None) -> None:
        self._is_hanging_due = False
        self.show(prior)

    def _hang_when_due(self) -> None:
        if self._is_hanging_due and self.shown is None:
            self._hang()

    def _hang(self) -> None:
        """Show the latest prior of the chest that has a view in common with the open study."""
        case, comparison = self._session.case, self._viewer_panel.comparison
        self._is_hanging_due = True
        if case is None or case.study.id != self._state.study_id:
            return
        if names_another_part(case.study.exam.description):
            return
        if prior := next((p for p in self._state.of_chest if p.shares_a_view(case.images)), None):
            self.show(prior)
            comparison.current.set_enlarged(False)  # Nobody asked for a view to be hidden.

    def _on_study_changed(self) -> None:
        case = self._session.case
        if case is None:
            return
        if case.study.id != self._state.study_id:
            self._state.begin(case.study.id)
            self._is_hanging_due = self._settings.get(HANG_PRIOR) and not case.is_closed
            self.show(None)
        find = partial(priors_of, self._workspace, case.study.id)
        self._database.submit(find, partial(self._on_found, case.study.id))

    def _on_found(self, study_id: int, priors: list[Prior]) -> None:
        if study_id != self._state.study_id:
            return
        self._state.all, self._state.is_listed = priors, True
        if self.shown and self.shown not in priors:
            # It has gained a view or a report; or a conflict, which takes it off the list.
            self.show(next((p for p in priors if p.study.id == self.shown.study.id), None))
        self._hang_when_due()
        self._update_actions()

    def _position(self) -> int:
        return self.priors.index(self.shown) if self.shown in self.priors else -1

    def _update_actions(self) -> None:
        position, viewer_panel = self._position(), self._viewer_panel
        viewer_panel.toolbar.set_prior_count(len(self.priors))
        viewer_panel.offer("compare", enabled=bool(self.priors), checked=self.shown is not None)
        viewer_panel.offer("older", enabled=position + 1 < len(self.priors))
        viewer_panel.offer("newer", enabled=position > 0)
        self._state.changed.emit()

    def _on_requested(self, action_id: str) -> None:
        if action_id == "compare":
            self._choose(None if self.shown else self.priors[0])
        elif action_id in ("older", "newer"):
            self._choose(self.priors[self._position() + (1 if action_id == "older" else -1)])

    def _fill_menu(self) -> None:
        menu = self._viewer_panel.toolbar.priors_menu
        menu.clear()
        for prior in self.priors:
            entry = menu.addAction(_menu_text(prior).replace("&", "&&"))
            entry.setData(prior.study.id)
            entry.setCheckable(True)
            entry.setChecked(prior == self.shown)
        menu.addSeparator()
        menu.addAction(tr("Close the prior")).setEnabled(self.shown is not None)

    def _on_chosen(self, entry: QAction) -> None:
        self._choose(next((each for each in self.priors if each.study.id == entry.data()), None))

    def _decode_all(self, prior: Prior, encoding: str) -> list[ShownView]:
        """Decode a prior's images on the decoder's thread, until the reader moves on."""
        wanted = (image for image in prior.images if prior is self.shown)
        return [self._decode(prior, image, encoding) for image in wanted]

    def _decode(self, prior: Prior, image: Image, encoding: str) -> ShownView:
        instance, radiograph = image.instance, None
        cause = str(Message.decode(instance.problem or ""))
        try:
            if instance.path:
                stored = read_stored_image(self._workspace, image, encoding)
                radiograph = with_corrected_header(stored, prior.study)
        except FileError as error:
            cause = error.cause
        problem = "" if radiograph else f"{instance.file_name}: {cause}"
        is_guess = instance.view_basis is ViewBasis.GUESS
        return ShownView(image.id, radiograph, problem, instance.view, is_guess, prior.date)

    def _on_decoded(self, prior: Prior, views: list[ShownView]) -> None:
        if prior is not self.shown or len(views) != len(prior.images):
            return
        state, workspace = self._state, self._workspace
        parts = [each.radiograph.header.body_part for each in views if each.radiograph]
        if parts and all(map(names_another_part, parts)):
            state.other_parts.add(prior.study.id)
            if self._is_hanging_due:
                self.show(None)
                self._hang()
                return
        self._viewer_panel.comparison.show_prior(views, self._orientations)
        if parts and prior in state.of_chest:
            state.seen.add(prior.study.id)
        viewed = partial(record_viewing, workspace, prior.study.id, for_comparison=True)
        self._lister.submit(viewed, lambda _: None)
        state.is_loading = False
        state.changed.emit()

    def _on_failed(self, prior: Prior, error: Exception) -> None:
        if prior is self.shown:
            self._viewer_panel.comparison.prior.show_views([], describe_failure(error))
            self._state.is_loading = False
            self._state.changed.emit()

    def _on_annotations(self, prior: Prior, stored: list[StoredAnnotation]) -> None:
        if prior is self.shown:
            load_annotations(self._viewer_panel.comparison.prior.annotations, stored)

    def _on_orientations(self, prior: Prior, orientations: dict[int, Orientation]) -> None:
        if prior is self.shown:
            self._orientations = orientations
            self._viewer_panel.comparison.prior.set_upright(orientations)


def _current_heading(study: Study) -> str:
    return tr("Current · {}").format(performed_text(study))


def _prior_heading(prior: Prior, current: Study) -> str:
    days = ((current.exam.performed_on or prior.date) - prior.date).days
    return tr("PRIOR · {} · {}").format(performed_text(prior.study), _interval(days))


def _menu_text(prior: Prior) -> str:
    note = "" if prior.report else tr("no signed report")
    if prior.outside and not prior.report:
        note = tr("report from outside")
        if not prior.outside[0].is_final:
            note = tr("report from outside, not final")
    parts = (performed_text(prior.study), prior.description, note)
    return " · ".join(filter(None, parts))


def _report_text(prior: Prior) -> str:
    """Return the site's own report, and then any from outside."""
    own = [_own_report(prior)] if prior.report or not prior.outside else []
    return "\n\n".join([*own, *(_outside_report(prior, each) for each in prior.outside)])


def _outside_report(prior: Prior, report: OutsideReport) -> str:
    """Return an outside report, with its status first so that a narrow pane still shows it."""
    if any(each.is_final and report.sop_uid in each.predecessors for each in prior.outside):
        status = tr("OUTSIDE REPORT, SINCE AMENDED · {}")
    elif not report.is_verified:
        status = tr("OUTSIDE REPORT, NOT VERIFIED · {}")
    elif not report.is_complete:
        status = tr("OUTSIDE REPORT, NOT FINAL · {}")
    else:
        status = tr("OUTSIDE REPORT · {}")
    by = tr("verified by {}") if report.is_verified else tr("written by {}")
    written = report.written_at and report.written_at.astimezone().date()
    parts = (
        status.format(performed_text(prior.study)),
        report.title,
        by.format("; ".join(report.authors)) if report.authors else "",
        tr("dated {}").format(written) if written else "",
    )
    return "\n".join([" · ".join(filter(None, parts)), report.text])


def _own_report(prior: Prior) -> str:
    """Return the site's report. Addenda come first, since they may overturn the rest."""
    title = tr("PRIOR REPORT · {}").format(_menu_text(prior))
    if prior.report is None or prior.signature is None:
        return title
    if signer := prior.signature.signer or prior.signature.elsewhere.signer:
        title += " · " + tr("signed by {}").format(signer)
    if prior.is_signed_as_anothers:
        title += " · " + tr("signed under another identity")
    addenda = [
        tr("Addendum by {}, {}: {}").format(
            each.author, each.written_at.astimezone().date(), each.text
        )
        for each in prior.addenda
    ]
    sections = (
        (tr("Impression: {}"), prior.report.impression),
        (tr("Findings: {}"), prior.report.findings.text),
        (tr("Indication: {}"), prior.report.indication),
    )
    return "\n".join([title, *addenda, *(s.format(t) for s, t in sections if t.strip())])


def _interval(days: int) -> str:
    if days < 2:
        return tr("1 day before") if days else tr("the same day")
    if days < 61:
        return tr("{} days before").format(days)
    if days < 730:
        return tr("{} months before").format(round(days / 30.44))
    return tr("{} years before").format(f"{days / 365.25:.1f}".removesuffix(".0"))
