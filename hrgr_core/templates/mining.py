"""Mines templates from reports: sentences are grouped by meaning and kept by document frequency."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from hrgr_core.interop.deidentification.allowlist import Allowlist
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import has_identifier
from hrgr_core.nlp.languages import language as language_named
from hrgr_core.nlp.mentions import Meaning
from hrgr_core.templates.library import Template, TemplateLibrary, stock_templates

TemplateSource = Literal["stock", "mined", "both", "none"]


@dataclass(frozen=True)
class SentenceGroup:
    """The sentences of a corpus that have one meaning."""

    meaning: Meaning
    frequency: int
    """The number of reports that hold any of its wordings."""
    wordings: tuple[tuple[str, int], ...]
    """Each wording with its own document frequency, the commonest first."""


def minable_sentences(report: str, language: Language) -> list[tuple[str, Meaning]]:
    """Return each of a report's sentences once, with its meaning.

    Redacted sentences and comparisons are skipped, since they fit no other report.
    """
    found = {language.normalise(sentence) for sentence in language.units(report)}
    parses = [(sentence, language.parse(sentence)) for sentence in sorted(found)]
    return [(s, r.meaning) for s, r in parses if r.meaning and not (r.redacted or r.compares)]


def mine_groups(
    reports: Iterable[str], language: Language, min_frequency: int
) -> list[SentenceGroup]:
    """Return the reports' groups of at least that document frequency, the commonest first."""
    frequencies: Counter[Meaning] = Counter()
    wordings: defaultdict[Meaning, Counter[str]] = defaultdict(Counter)
    for report in reports:
        found = minable_sentences(report, language)
        frequencies.update({meaning for _, meaning in found})
        for sentence, meaning in found:
            wordings[meaning][sentence] += 1
    groups = [
        SentenceGroup(meaning, frequency, tuple(wordings[meaning].most_common()))
        for meaning, frequency in frequencies.items()
        if frequency >= min_frequency
    ]
    return sorted(groups, key=lambda group: (-group.frequency, group.wordings[0][0]))


def build_library(
    reports: Iterable[str], language: Language, source: TemplateSource, min_frequency: int
) -> TemplateLibrary:
    """Build the library to train with.

    `stock` holds no sentence of the reports, so a model built on it can be passed on. `both` adds
    the frequent groups that the stock lacks. `mined` is the paper's: frequent groups alone, in
    their own commonest wording. What a source leaves out of the stock stays as manual templates.
    """
    stock = TemplateLibrary(stock_templates(language), language)
    templates = {t.id: replace(t, manual=t.manual or source in ("mined", "none")) for t in stock}
    for group in mine_groups(reports, language, min_frequency=1):
        leading, *others = (wording for wording, _ in group.wordings)
        known = stock.match(leading)
        is_wanted = source == "mined" or (source == "both" and known is None)
        others = [wording for wording in others if not has_identifier(wording, language)]
        if is_wanted and group.frequency >= min_frequency and not has_identifier(leading, language):
            base = known or Template(
                mined_id(group), leading, stock.anatomy_of(leading), language=language.code
            )
            templates[base.id] = replace(
                base, wording=leading, variants=tuple(others), frequency=group.frequency
            )
        elif known:
            templates[known.id] = replace(templates[known.id], frequency=group.frequency)
    return TemplateLibrary(templates.values(), language)


def without_names(template: Template, allowlist: Allowlist) -> Template:
    """Return the template with only those of its wordings that are report language.

    If it has none, it gets the stock's wording, or else is masked and retired.
    """
    wordings = [wording for wording in template.wordings if allowlist.allows(wording)]
    if not allowlist.allows(template.shortcut):  # People name a macro after whoever uses it.
        template = replace(template, shortcut="")
    if len(wordings) == len(template.wordings):
        return template
    stock = stock_templates(language_named(template.language))
    wordings = wordings or [each.wording for each in stock if each.id == template.id]
    if not wordings:
        masked = allowlist.mask(template.wording)
        return replace(template, wording=masked, variants=(), retired=True)
    return replace(template, wording=wordings[0], variants=tuple(wordings[1:]))


def mined_id(group: SentenceGroup) -> str:
    """Return an id made from the group's meaning, so that mining it again gives the same id."""
    statements = sorted(f"{s.status}:{','.join(sorted(s.concepts))}" for s in group.meaning)
    return "mined-" + hashlib.sha256(";".join(statements).encode()).hexdigest()[:10]
