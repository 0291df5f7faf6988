"""Templates, the library that holds them, and the stock templates that ship with the app."""

import tomllib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

from hrgr_core.nlp.language import Language
from hrgr_core.nlp.mentions import Meaning, ParsedSentence
from hrgr_core.templates.wordings import abridged, without_fields, wording_key
from hrgr_resources import RESOURCES

ANATOMY_ORDER = (
    "heart",
    "mediastinum",
    "lungs",
    "pleura",
    "abdomen",
    "bones",
    "devices",
    "general",
)
"""The headings that templates are filed under, in their default order."""
MACRO_ID_PREFIX = "macro-"
FINDING_ID_PREFIX = "finding-"


@dataclass(frozen=True)
class Template:
    """A group of wordings with one meaning. Its fields are stored, so their names must stay."""

    id: str
    """A stable id, to which a model's outputs and a report's sentences are tied."""
    wording: str
    """The leading wording, which drafts use. It may hold fields."""
    anatomy: str = "general"
    variants: tuple[str, ...] = ()
    """The group's other wordings."""
    frequency: int = 0
    """The number of training reports that hold one of its wordings."""
    manual: bool = False
    """Whether only a radiologist can choose it, and not the model."""
    default_rank: int | None = None
    """Set on the normal sentences that are added for topics left out. The lowest goes first."""
    retired: bool = False
    merged_into: str | None = None
    shortcut: str = ""
    """A word that expands to the wording in a report, or a name by which it is offered there."""
    language: str = "en"

    @property
    def wordings(self) -> tuple[str, ...]:
        return (self.wording, *self.variants)

    @property
    def is_in_use(self) -> bool:
        return not (self.retired or self.merged_into)

    @property
    def is_macro(self) -> bool:
        """Whether it has several lines, or was imported as a macro.

        A macro is a radiologist's block of text, and not a meaning. So the model never chooses or
        learns it, no sentence is matched to it, and it may repeat another template's wording.
        """
        return self.id.startswith(MACRO_ID_PREFIX) or "\n" in self.wording

    @property
    def site_finding(self) -> str:
        """The key of the site's own finding that it was made for, or "" if it is another."""
        is_own = self.id.startswith(FINDING_ID_PREFIX)
        return self.id.removeprefix(FINDING_ID_PREFIX) if is_own else ""

    @property
    def has_name(self) -> bool:
        """Whether its shortcut is made of ordinary words, which Space must not expand in prose."""
        return " " in self.shortcut or bool(self.shortcut and self.is_macro)

    def listed_as(self, wording: str = "") -> str:
        """Return its line in a list: its name if it has one, and then its wording or this one."""
        line = abridged(wording or self.wording)
        return f"{self.shortcut}  →  {line}" if self.has_name else line

    @property
    def text(self) -> str:
        """The leading wording without its fields."""
        return without_fields(self.wording)[0]


class TemplateLibrary:
    """An immutable set of templates, looked up by id, by meaning or by finding."""

    def __init__(
        self,
        templates: Iterable[Template],
        language: Language,
        anatomy_order: Sequence[str] | None = None,
    ) -> None:
        """`anatomy_order` is None until a user sets one. Until then drafts keep their own order."""
        self._by_id = {template.id: template for template in templates}
        self.language = language
        self.anatomy_order = None if anatomy_order is None else tuple(anatomy_order)

    def __iter__(self) -> Iterator[Template]:
        return iter(self._by_id.values())

    def __len__(self) -> int:
        return len(self._by_id)

    def get(self, template_id: str) -> Template | None:
        return self._by_id.get(template_id)

    def resolve(self, template_id: str) -> Template | None:
        """Return the template that the id stands for after any merges, unless it is retired."""
        template = self.merge_target(template_id)
        return template if template and not template.retired else None

    def merge_target(self, template_id: str) -> Template | None:
        """Return the template, retired or not, that the id's merges end in.

        That is the template itself if it was never merged.
        """
        template = self._by_id.get(template_id)
        for _ in self._by_id:  # Bounded, so that merges in a circle cannot hang a draft.
            if template is None or template.merged_into is None:
                return template
            template = self._by_id.get(template.merged_into)
        return None

    @cached_property
    def in_use(self) -> list[Template]:
        """The templates that a radiologist is offered."""
        return [t for t in self if t.is_in_use]

    @cached_property
    def retrievable(self) -> list[Template]:
        """The templates that the model may choose."""
        return [t for t in self if t.is_in_use and not (t.manual or t.is_macro)]

    @cached_property
    def defaults(self) -> list[Template]:
        """The normal sentences that are added for topics which a draft left out, by rank."""
        ranked = sorted((t.default_rank, t.id) for t in self if t.default_rank is not None)
        return [t for _, id_ in ranked if (t := self.resolve(id_)) and not t.is_macro]

    def parse(self, template: Template) -> ParsedSentence:
        """Return what the template's leading wording says."""
        return self.language.parse(template.text)

    def match(self, sentence: str) -> Template | None:
        """Return the template, retired or not, that has the sentence's meaning."""
        return self.by_meaning.get(self.language.parse(sentence).meaning)

    def units(self, report: str) -> list[str]:
        """Split a report into units, keeping together the clauses that make up one template."""

        def is_one_template(clauses: str) -> bool:
            template = self.match(clauses)
            return template is not None and len(self.language.units(template.text)) > 1

        return self.language.units(report, is_one_template)

    def template_for(
        self, finding: str, suits: Callable[[Template], bool] = lambda template: True
    ) -> Template | None:
        """Return the commonest template that states this finding and no other, and that `suits`.

        Failing that, a site's finding has its own template, which may state a broader one too.
        """
        # It stops at the first, since parsing a large library whole would stall the window.
        stating = (t for t in self._commonest_first if self.parse(t).stated == {finding})
        return next(filter(suits, stating), None) or self._of_site_finding(finding)

    def broader_than(self, findings: Iterable[str]) -> frozenset[str]:
        """Return what these findings' sentences state besides, as a pacemaker's does a device."""
        own = ((finding, self._of_site_finding(finding)) for finding in findings)
        return frozenset().union(*(self.parse(t).stated - {finding} for finding, t in own if t))

    def anatomy_of(self, sentence: str) -> str:
        """Return the anatomy of the template that is closest to the sentence in topic."""
        subjects, known = _subjects(self.language.parse(sentence)), self._anatomy_by_subjects

        def overlap(others: frozenset[str]) -> float:
            return len(subjects & others) / max(len(subjects | others), 1)

        closest = max(known, key=overlap, default=frozenset())
        return known[closest] if overlap(closest) else "general"

    def _of_site_finding(self, finding: str) -> Template | None:
        own = self.resolve(FINDING_ID_PREFIX + finding)
        return own if own and finding in self.parse(own).stated else None

    @cached_property
    def _anatomy_by_subjects(self) -> dict[frozenset[str], str]:
        first: dict[frozenset[str], str] = {}
        for template in self._sentences:
            first.setdefault(_subjects(self.parse(template)), template.anatomy)
        return first

    @cached_property
    def _sentences(self) -> list[Template]:
        return [template for template in self if not template.is_macro]

    @cached_property
    def _commonest_first(self) -> list[Template]:
        return sorted(self.retrievable, key=lambda template: -template.frequency)

    @cached_property
    def by_meaning(self) -> dict[Meaning, Template]:
        """The template that `match` gives for each meaning."""
        by_meaning = {
            self.language.parse(v).meaning: t for t in self._sentences for v in t.variants
        }
        return by_meaning | {self.parse(template).meaning: template for template in self._sentences}


def stock_templates(language: Language) -> list[Template]:
    """Return the templates that ship with the app, from resources/hrgr_resources/templates."""
    data = _stock(language.code)
    ranks = {template_id: rank for rank, template_id in enumerate(data["default"])}
    return [
        Template(
            id_,
            wording,
            anatomy,
            manual=id_ in data["manual"],
            default_rank=ranks.get(id_),
            language=language.code,
        )
        for anatomy, wordings in data["templates"].items()
        for id_, wording in wordings.items()
    ]


def anatomy_in_order(library: TemplateLibrary) -> tuple[str, ...]:
    """Return the order of anatomy that a user set, or else that of the stock templates."""
    return library.anatomy_order or tuple(_stock(library.language.code)["templates"])


def defer_to_curated(own: TemplateLibrary, curated: Sequence[Template]) -> Iterator[Template]:
    """Yield a model's own templates, without the wordings and shortcuts that curated ones hold.

    The model may have been trained before the radiologists' changes, or at another site.
    """
    groups = [t for t in curated if not t.merged_into and t.language == own.language.code]
    holders = {wording_key(wording): t for t in groups if not t.is_macro for wording in t.wordings}
    shortcuts = {t.shortcut.casefold() for t in groups if t.is_in_use}
    present = {template.id for template in (*own, *curated)}
    for template in own:
        if template.merged_into in present:
            yield template
            continue
        holder = holders.get(wording_key(template.wording))
        yield replace(
            template,
            variants=tuple(v for v in template.variants if wording_key(v) not in holders),
            shortcut="" if template.shortcut.casefold() in shortcuts else template.shortcut,
            merged_into=holder.id if holder and _can_stand_for(holder, template, own) else None,
        )


def _subjects(parsed: ParsedSentence) -> frozenset[str]:
    return parsed.topics | parsed.denied


@cache
def _stock(language: str) -> dict[str, Any]:
    return tomllib.loads((RESOURCES / "templates" / f"{language}.toml").read_text(encoding="utf-8"))


def _can_stand_for(holder: Template, template: Template, library: TemplateLibrary) -> bool:
    """Return whether the model's template can be merged into the curated one with its wording.

    Nobody is asked, so drafts must neither change their meaning nor lose a finding.
    """
    parsed = library.parse(template)
    hides_finding = bool(parsed.stated) and (holder.retired or holder.manual)
    return parsed.meaning == library.parse(holder).meaning and not hides_finding
