"""Mining a workspace's signed reports."""

from collections import Counter
from dataclasses import dataclass, field

from hrgr_app.services.approved_words import read_allowlist
from hrgr_app.services.report_language import language_to_learn
from hrgr_app.services.settings import Setting, stored_settings
from hrgr_app.services.templates.loading import Curation, open_library
from hrgr_app.services.workspace import Workspace
from hrgr_core.masking.allowlist import Allowlist
from hrgr_core.nlp.language import Language
from hrgr_core.templates.overview import Entry, overview
from hrgr_core.templates.suggestions import DEFAULT_THRESHOLD, Suggestion, suggest
from hrgr_core.templates.survey import Survey
from hrgr_db import corrections, reports

THRESHOLD = Setting("template_threshold", DEFAULT_THRESHOLD, for_site=True)
_PAGE = 50
"""The worklist shares a thread with the survey, and waits for one page at most."""


@dataclass(frozen=True)
class Review:
    """A library as its signed reports see it."""

    curation: Curation
    threshold: int
    reports: int
    entries: list[Entry]
    suggestions: list[Suggestion]
    left_out: Counter[Language] = field(default_factory=Counter)
    """The reports in other languages."""
    approved_words: frozenset[str] = frozenset()


class Surveyor:
    """Keeps what it has read, so that only new reports cost time. For one thread at a time."""

    def __init__(self, workspace: Workspace, language: Language) -> None:
        self.language = language
        self._workspace = workspace
        self._survey = Survey(language)
        self._last = self._corrected = 0
        self.allowlist = Allowlist()
        """As it was at the last reading."""

    @property
    def reports(self) -> int:
        return self._survey.reports

    def read_more(self) -> bool:
        """Reads a page of reports, and tells whether more are waiting."""
        with self._workspace.db.read() as tx:
            if (corrected := corrections.revision(tx)) != self._corrected:
                # A report that was read may have been removed, or one that was not brought back.
                self._survey, self._last, self._corrected = Survey(self.language), 0, corrected
            self.allowlist = read_allowlist(tx)
            page = reports.signed_page(tx, self._last, _PAGE)
        for signed in page:
            self._survey.add(signed.study_id, signed.report.findings, signed.drafts)
            self._last = signed.id
        return len(page) == _PAGE

    def review(self, curation: Curation, threshold: int) -> Review:
        library, survey = curation.library, self._survey
        suggestions = suggest(library, survey, threshold, curation.rejected, self.allowlist)
        entries, left_out = overview(library, survey), survey.left_out.copy()
        return Review(
            curation,
            threshold,
            survey.reports,
            entries,
            suggestions,
            left_out,
            self.allowlist.approved,
        )


def mine(workspace: Workspace, curation: Curation, threshold: int | None = None) -> Review:
    """By default at the site's threshold."""
    surveyor = Surveyor(workspace, curation.library.language)
    while surveyor.read_more():
        pass
    return surveyor.review(curation, threshold or THRESHOLD.read(stored_settings(workspace, None)))


def mine_workspace(workspace: Workspace, threshold: int | None = None) -> Review:
    """In the language that fine-tuning would learn."""
    review = mine(workspace, open_library(workspace), threshold)
    usual = review.curation.library.language
    with workspace.db.read() as tx:
        wanted = language_to_learn(tx, review.left_out + Counter({usual: review.reports}))
    return (
        review if wanted is usual else mine(workspace, open_library(workspace, wanted), threshold)
    )
