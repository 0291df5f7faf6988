"""A site's recommendations, which are kept in the workspace's settings for each language."""

from dataclasses import dataclass
from pathlib import Path

from hrgr_app.services.roles import Permission
from hrgr_app.services.settings import Setting, stored_settings
from hrgr_app.services.workspace import Workspace, has_workspace, workspace_folder
from hrgr_core.nlp.language import Language
from hrgr_core.reports.recommendations import Recommendation, stock_recommendations


@dataclass(frozen=True)
class SiteRecommendations:
    """The recommendations of one language."""

    own: tuple[Recommendation, ...] | None = None
    """None until the site changes them, so that it gets the stock ones of each release."""

    def in_use(self, language: Language) -> tuple[Recommendation, ...]:
        return stock_recommendations(language) if self.own is None else self.own


def recommendations_setting(language: Language) -> Setting[SiteRecommendations]:
    """Return the setting that holds the site's recommendations in a language."""
    return Setting(
        f"recommendations_{language.code}",
        SiteRecommendations(),
        for_site=True,
        needs=Permission.CURATE,
    )


def peek_at_recommendations(chosen: Path | None, language: Language) -> tuple[Recommendation, ...]:
    """Return a workspace's recommendations, or the stock ones without creating a workspace."""
    folder = workspace_folder(chosen)
    if not has_workspace(folder):
        return stock_recommendations(language)
    with Workspace(folder) as workspace:
        stored = stored_settings(workspace, None)
    return recommendations_setting(language).read(stored).in_use(language)
