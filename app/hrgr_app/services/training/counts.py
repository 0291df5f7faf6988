"""How many signed reports a run could learn from, in all and for each finding."""

from collections import Counter
from dataclasses import dataclass

from hrgr_app.services.models import ModelRegistry
from hrgr_app.services.settings import language_to_learn, report_language
from hrgr_app.services.training.examples import OTHER_SIGNER, read_examples
from hrgr_core.errors import HrgrError
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language
from hrgr_core.training.tuning.snapshot import OTHER_LANGUAGE, check_enough_reports
from hrgr_db import example_counts
from hrgr_db.database import Transaction

_SURELY_ENOUGH = 200
"""So many reports are not all of a patient or two. A run checks that again as it starts."""


@dataclass(frozen=True)
class ExampleCounts:
    """The numbers of the reports that `read_examples` would list, without going through them."""

    usable: int
    new: int
    """Those signed since the active model's run began."""
    untried: int
    """Those of the new ones that no run from the active model has used either."""
    has_enough_patients: bool
    left_out: dict[str, int]
    """The number of unusable reports, by the exclusion reason."""
    signers: tuple[str, ...]
    language: str
    """The code of the usable reports' language."""
    cases: Counter[str]
    """By finding, the usable reports that state or suspect it, or have an annotation of it."""
    boxed: Counter[str]
    """By finding, those with an annotation of it."""


def count_examples(
    tx: Transaction, registry: ModelRegistry, signer: str | None = None
) -> ExampleCounts:
    """Count everyone's reports, or one signer's. One that awaits its labels has no findings yet."""
    groups = example_counts.group_examples(tx, *reports_seen(registry, signer))
    usual, left_out, by_language = report_language(tx).code, Counter[str](), Counter[Language]()
    candidates = []
    for group in groups:
        if reason := OTHER_SIGNER if signer not in (None, group.signer) else group.exclusion:
            left_out[str(reason)] += group.reports
        else:
            candidates.append(group)
            by_language[language(group.language or usual)] += group.reports
    learned_in = language_to_learn(tx, by_language)
    left_out += Counter({OTHER_LANGUAGE: by_language.total() - by_language[learned_in]})
    usable = [group for group in candidates if (group.language or usual) == learned_in.code]
    cases, boxed = Counter[str](), Counter[str]()
    for group in usable:
        for finding in group.stated:
            cases[finding] += group.reports
    for marked in example_counts.marked_examples(tx):
        if signer in (None, marked.signer) and (marked.language or usual) == learned_in.code:
            boxed[marked.finding] += 1
            cases[marked.finding] += not marked.is_stated
    return ExampleCounts(
        usable=by_language[learned_in],
        new=sum(group.reports for group in usable if group.newer_than >= 1),
        untried=sum(group.reports for group in usable if group.newer_than == 2),
        has_enough_patients=by_language[learned_in] > _SURELY_ENOUGH
        or _has_enough_patients(tx, signer),
        left_out=dict(left_out),
        signers=tuple(sorted({group.signer for group in groups if group.signer})),
        language=learned_in.code,
        cases=cases,
        boxed=boxed,
    )


def reports_seen(registry: ModelRegistry, signer: str | None) -> tuple[int, int]:
    """Return the id of the last report that the active model learned from, and that a run tried."""
    active = registry.active
    # A model of one signer's reports has seen nothing of anyone else's.
    learned = active.last_report if active.signer in (None, signer) else 0
    tries = (m for m in registry.models if (m.parent, m.signer) == (active.version, signer))
    return learned, max([learned, *(model.last_report for model in tries)])


def _has_enough_patients(tx: Transaction, signer: str | None) -> bool:
    try:
        examples = read_examples(tx, signer)
        check_enough_reports(len(examples.usable) - examples.held_out, examples.held_out)
    except HrgrError:
        return False
    return True
