"""The language in which a workspace's new reports are drafted and written."""

from collections import Counter

from hrgr_app.services.settings import Setting
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import all_languages, language
from hrgr_core.training.tuning.snapshot import MIN_REPORTS
from hrgr_db import models, users
from hrgr_db.database import Transaction

REPORT_LANGUAGE = Setting("report_language", "", for_site=True)
"""A language's code. Empty leaves it to the active model."""
_OF_THE_STARTER = "en"


def chosen_language(tx: Transaction) -> Language | None:
    code = REPORT_LANGUAGE.read(users.get_settings(tx, None))
    return next((each for each in all_languages() if each.code == code), None)


def report_language(tx: Transaction) -> Language:
    if chosen := chosen_language(tx):
        return chosen
    active = models.active(tx)
    manifest = models.manifest(tx, active.version) if active else None
    return language(manifest.settings.language if manifest else _OF_THE_STARTER)


def language_to_learn(tx: Transaction, signed: Counter[Language]) -> Language:
    """The workspace's. If none was chosen and it has next to no reports, that of most of them."""
    usual = report_language(tx)
    if chosen_language(tx) or signed[usual] >= MIN_REPORTS:
        return usual
    return max((usual, *signed), key=signed.__getitem__)


def choose_language(tx: Transaction, chosen: Language | None) -> None:
    users.store_settings(tx, None, {REPORT_LANGUAGE.name: chosen.code if chosen else ""})
