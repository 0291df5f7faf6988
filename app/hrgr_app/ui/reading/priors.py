"""What the report needs to know of the open study's priors."""

from PySide6.QtCore import QObject, Signal

from hrgr_app.services.priors import Prior
from hrgr_core.reports.prior_findings import PriorReport


class OpenPriors(QObject):
    """The open study's priors, and which of them the reader has been shown.

    The viewer's `PriorsController` keeps it current.
    """

    changed = Signal()
    wanted = Signal()
    """Emitted to ask the viewer to show the latest comparable prior."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.study_id = 0
        self.is_listed = False
        """Whether the database has answered for this study."""
        self.all: list[Prior] = []
        """The newest first."""
        self.beside: Prior | None = None
        """The one that is beside the study, even if its images are still loading."""
        self.is_loading = False
        self.seen: set[int] = set()
        """The ids of the chest studies of which an image has been shown beside this study."""
        self.other_parts: set[int] = set()
        """The ids of those whose headers turned out to name another part of the body."""

    def begin(self, study_id: int) -> None:
        """Forget the last study's priors."""
        self.study_id, self.is_listed, self.all = study_id, False, []
        self.seen, self.other_parts = set(), set()

    @property
    def is_settled(self) -> bool:
        """Return whether the priors are known, and any that is beside the study has loaded."""
        return self.is_listed and not self.is_loading

    @property
    def of_chest(self) -> list[Prior]:
        return [p for p in self.all if p.may_be_chest and p.study.id not in self.other_parts]

    @property
    def shown(self) -> list[Prior]:
        """Return those that the comparison may cite."""
        return [each for each in self.all if each.study.id in self.seen]

    @property
    def reports(self) -> list[PriorReport]:
        """Return the reports that text may be carried from, the newest first."""
        return [each.to_follow() for each in self.of_chest if not each.why_not_followed()]
