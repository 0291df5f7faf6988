"""The technique and comparison sections, from headers and priors."""

import re
from collections.abc import Iterable
from datetime import date
from typing import Protocol

from hrgr_core.imaging.views import View
from hrgr_core.nlp import languages
from hrgr_core.nlp.language import Language

_MAX_PRIORS_NAMED = 3


class Exposure(Protocol):
    """What an image's header, or its stored record, says of how it was taken."""

    @property
    def view(self) -> View: ...
    @property
    def projection(self) -> str: ...
    @property
    def portable(self) -> bool: ...


def technique(headers: Iterable[Exposure], language: Language | None = None) -> str:
    """Return a technique such as "PA and lateral views of the chest.", or "" without images."""
    language = language or languages.language("en")
    wordings = language.phrasebook.wordings
    images = sorted(headers, key=lambda image: image.view != View.FRONTAL)
    if not images:
        return ""
    number = "one" if len(images) == 1 else "many"
    if any(image.view == View.UNKNOWN for image in images):
        return wordings[f"unknown_{number}"].format(count=len(images))
    names = list(dict.fromkeys(_view_name(image, wordings) for image in images))
    views = language.phrasebook.listed(names)
    return language.normalise(wordings[f"technique_{number}"].format(views=views))


def comparison(prior_dates: Iterable[date | None], language: Language | None = None) -> str:
    """Return a comparison that names the latest priors, year first so that nobody misreads it."""
    phrasebook = (language or languages.language("en")).phrasebook
    priors = set(prior_dates)
    dates = sorted(filter(None, priors), reverse=True)[:_MAX_PRIORS_NAMED]
    if not dates:
        return phrasebook.wordings["comparison_undated" if priors else "no_comparison"]
    wording = phrasebook.wordings["comparison_one" if len(dates) == 1 else "comparison_many"]
    return wording.format(dates=phrasebook.listed([f"{day:%Y-%m-%d}" for day in dates]))


def dates_compared(text: str, language: Language) -> list[date] | None:
    """Return the dates of a comparison that `comparison` wrote, or None for any other text."""
    try:
        dates = [date.fromisoformat(each) for each in re.findall(r"\d{4}-\d\d-\d\d", text)]
    except ValueError:
        return None
    return dates if text == comparison(dates, language) else None


def _view_name(image: Exposure, wordings: dict[str, str]) -> str:
    name = wordings["lateral"]
    if image.view == View.FRONTAL:
        name = wordings.get(image.projection or "frontal", image.projection)
    return wordings["technique_portable"].format(view=name) if image.portable else name
