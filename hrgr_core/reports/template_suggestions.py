"""Suggests changes to a library from its signed reports, and accepts or rejects them."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from itertools import chain, islice, takewhile

from rapidfuzz import fuzz
from rapidfuzz.utils import default_process

from hrgr_core.interop.deidentification.allowlist import Allowlist
from hrgr_core.nlp.findings import (
    ANATOMY,
    DEGREES,
    PLACES,
    QUALIFIERS,
    QUALITIES,
    SIDES,
    findings_named,
)
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import has_identifier
from hrgr_core.nlp.mentions import Meaning
from hrgr_core.reports.report_terms import ReportIndex, StudyIds, TermKind, meaning_key
from hrgr_core.reports.template_usage import meaning_keys, possible_meanings, prefetch_library
from hrgr_core.templates.editing import LibraryEditor
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.templates.patches import LibraryEdit, Patch
from hrgr_core.templates.wordings import (
    LONGEST_WORDING,
    field_expansions,
    has_broken_field,
    quoted,
    wording_key,
)
from hrgr_core.translation import Message, mark

DEFAULT_THRESHOLD = 4
_FEWEST_REWRITES = 3
# A wording that one report alone holds may say something about that patient.
_FEWEST_FOR_A_VARIANT = 2
_IsSuitable = Callable[[str], bool]
_MIN_SIMILARITY = 80
_MEANINGS_AT_A_TIME = 500
_DISTINGUISHING = ANATOMY | PLACES | SIDES | DEGREES | QUALITIES | QUALIFIERS


class SuggestionKind(StrEnum):
    """The kinds of suggestion, in the order in which they are listed."""

    REWRITE = "rewrite"
    DUPLICATE = "duplicate"
    NEW = "new"
    WORDINGS = "wordings"


@dataclass(frozen=True)
class Suggestion:
    """A proposed change to the library, with its evidence."""

    kind: SuggestionKind
    wordings: tuple[tuple[str, int], ...]
    """What is proposed, each with the number of reports that hold it."""
    studies: StudyIds
    """The studies whose reports support it."""
    template: Template | None = None
    """The group that would be reworded, or would take in the wordings or the duplicate."""
    duplicate: Template | None = None
    """The group that would be merged: it looks the same, or is usually rewritten as the other."""
    offered: int = 0
    """How often a template that is usually rewritten was in a draft."""

    @property
    def text(self) -> str:
        return self.wordings[0][0]

    @property
    def keys(self) -> tuple[str, ...]:
        """The keys under which a rejection is stored.

        They are made of wordings, since a new lexicon would change stored meanings.
        """
        if self.template and self.duplicate:
            return (_rejection_key(self.kind, *sorted((self.template.id, self.duplicate.id))),)
        subject = self.template.id if self.template else ""
        return tuple(_rejection_key(self.kind, subject, wording_key(w)) for w, _ in self.wordings)


def suggest(
    library: TemplateLibrary,
    index: ReportIndex,
    threshold: int,
    rejected: Set[str],
    allowlist: Allowlist | None = None,
    most_new: int | None = None,
) -> list[Suggestion]:
    """Return the suggestions that have not been rejected, by kind and then by support.

    `threshold` is the number of reports that a new sentence or wording must be in. With
    `most_new`, only so many new sentences are suggested: a hospital's reports have thousands.
    """
    prefetch_library(library, index)
    is_suitable = partial(_is_suitable, allowlist or Allowlist())
    own = (t for t in library if t.language == index.language.code)
    groups = [t for t in own if not (t.merged_into or t.is_macro)]
    filled = [f for t in groups for w in t.wordings for f in field_expansions(w)]
    known = set(map(wording_key, (*filled, *_clauses(filled, index.language))))

    def is_new(wording: str) -> bool:
        return wording_key(wording) not in known and is_suitable(wording)

    found = [
        *_suggest_rewrites(groups, index, is_suitable),
        *_suggest_merges(groups, index),
        *_suggest_wordings(groups, index, threshold, is_new, rejected),
        *islice(_suggest_sentences(groups, index, threshold, is_new, rejected), most_new),
    ]
    standing = [suggestion for suggestion in found if rejected.isdisjoint(suggestion.keys)]
    return sorted(standing, key=lambda s: (list(SuggestionKind).index(s.kind), -len(s.studies)))


def accept_suggestions(library: TemplateLibrary, suggestions: Sequence[Suggestion]) -> LibraryEdit:
    """Return the edit that carries out the suggestions."""
    editor = LibraryEditor(library)
    rewrites = {s.text for s in suggestions if s.kind is SuggestionKind.REWRITE}
    for suggestion in suggestions:
        wordings, template = [wording for wording, _ in suggestion.wordings], suggestion.template
        if template is None:
            if rewrites.isdisjoint(wordings):  # Else the reworded group says it.
                created = editor.create(wordings[0])
                editor.add_wordings(created, wordings[1:])
            continue
        # Another suggestion may have merged the group since this one was made.
        target = editor.merge_target(template.id)
        if suggestion.duplicate:
            editor.merge([editor.merge_target(suggestion.duplicate.id)], target)
        elif suggestion.kind is SuggestionKind.REWRITE:
            editor.reword(target, wordings[0])
        else:
            editor.add_wordings(target, wordings)
    return editor.finish(mark("Accepted {}"), _name_suggestions(suggestions))


def reject_suggestions(suggestions: Sequence[Suggestion]) -> LibraryEdit:
    """Return the edit that keeps the suggestions from being made again."""
    keys = (key for suggestion in suggestions for key in suggestion.keys)
    return LibraryEdit(
        Message(mark("Rejected {}"), (_name_suggestions(suggestions),)),
        Patch(rejected=dict.fromkeys(keys, True)),
    )


def find_duplicates(
    groups: Sequence[Template], language: Language
) -> list[tuple[Template, Template]]:
    """Return the templates that say the same as an older one, or seem to, each with that one.

    The older is the one to keep, since models are likelier to know it.
    """
    oldest: dict[frozenset[Meaning], int] = {}
    older_of: dict[int, int] = {}
    for place, group in enumerate(groups):
        meanings = frozenset(possible_meanings([group.wording], language))
        if all(meanings) and oldest.setdefault(meanings, place) != place:
            older_of[place] = oldest[meanings]
    for one, other in _one_word_apart(oldest):
        wordings = groups[one].wording, groups[other].wording
        if fuzz.token_set_ratio(*wordings, processor=default_process) >= _MIN_SIMILARITY:
            older_of.setdefault(max(one, other), min(one, other))
    return [(groups[place], groups[older]) for place, older in older_of.items()]


def _clauses(wordings: Iterable[str], language: Language) -> Iterator[str]:
    """Yield the clauses of compound wordings, since reports are mined by the clause."""
    for sentence in (each for wording in wordings for each in language.sentences(wording)):
        if len(units := language.units(sentence)) > 1:
            yield from map(language.normalise, units)


def _suggest_rewrites(
    groups: list[Template], index: ReportIndex, is_suitable: _IsSuitable
) -> Iterator[Suggestion]:
    holders = {wording_key(w): t for t in groups for w in t.wordings}
    for template in groups:
        usage = index.usage_of(template.id).get(wording_key(template.text))
        if template.retired or usage is None or not usage.rewrites:
            continue
        ((wording, times),) = usage.rewrites.most_common(1)
        is_usual = times >= _FEWEST_REWRITES and 2 * times > usage.retrieved
        holder = holders.get(wording_key(wording), template)
        parsed = index.language.parse(wording)
        suits_a_draft = is_suitable(wording) and not (parsed.compares or parsed.redacted)
        # Adding or dropping a finding corrects the model's call, and not the wording.
        keeps_findings = parsed.stated == index.language.parse(template.text).stated
        if is_usual and suits_a_draft and keeps_findings and not holder.retired:
            studies = index.studies_offering([template.id])
            merged = None if holder is template else template
            yield Suggestion(
                SuggestionKind.REWRITE,
                ((wording, times),),
                studies,
                holder,
                merged,
                usage.retrieved,
            )


def _suggest_merges(groups: list[Template], index: ReportIndex) -> Iterator[Suggestion]:
    for group, older in find_duplicates([t for t in groups if not t.retired], index.language):
        wordings = tuple((wording, index.frequency(wording)) for wording in group.wordings)
        studies = index.studies_saying(meaning_keys(group.wordings, index.language))
        yield Suggestion(SuggestionKind.DUPLICATE, wordings, studies, older, group)


def _suggest_wordings(
    groups: list[Template],
    index: ReportIndex,
    threshold: int,
    is_new: _IsSuitable,
    rejected: Set[str],
) -> Iterator[Suggestion]:
    """Yield the frequent wordings that say what a template in use says."""
    in_use = TemplateLibrary((t for t in reversed(groups) if not t.retired), index.language)
    by_key = {meaning_key(meaning): t for meaning, t in in_use.by_meaning.items()}
    index.prefetch(TermKind.WORDING, by_key)
    for key, template in by_key.items():
        wordings = tuple(
            (wording, count)
            for wording, count in index.wordings_of(key)
            if count >= threshold
            and is_new(wording)
            and _rejection_key(SuggestionKind.WORDINGS, template.id, wording_key(wording))
            not in rejected
        )
        if wordings:
            yield Suggestion(
                SuggestionKind.WORDINGS, wordings, index.studies_saying([key]), template
            )


def _suggest_sentences(
    groups: list[Template],
    index: ReportIndex,
    threshold: int,
    is_new: _IsSuitable,
    rejected: Set[str],
) -> Iterator[Suggestion]:
    """Yield the frequent sentences that no template says, the commonest first."""
    language = index.language
    covered = meaning_keys((wording for t in groups for wording in t.wordings), language)
    covered.update(map(meaning_key, TemplateLibrary(groups, language).by_meaning))
    uncovered = (key for key in index.common_meanings(threshold) if key not in covered)
    while keys := list(islice(uncovered, _MEANINGS_AT_A_TIME)):
        index.prefetch(TermKind.MEANING, keys)
        index.prefetch(TermKind.WORDING, keys)
        for key in keys:
            said = index.wordings_of(key)
            if any(
                _rejection_key(SuggestionKind.NEW, "", wording_key(w)) in rejected for w, _ in said
            ):
                continue
            new = ((wording, count) for wording, count in said if is_new(wording))
            if leading := next(new, None):
                others = takewhile(lambda each: each[1] >= _FEWEST_FOR_A_VARIANT, new)
                wordings = (leading, *others)
                yield Suggestion(SuggestionKind.NEW, wordings, index.studies_saying([key]))


def _is_suitable(allowlist: Allowlist, wording: str) -> bool:
    too_long = len(wording) > LONGEST_WORDING
    is_flawed = too_long or has_broken_field(wording) or has_identifier(wording)
    return not is_flawed and allowlist.allows(wording)


def _rejection_key(kind: SuggestionKind, *parts: str) -> str:
    return "\t".join((kind, *parts))


def _name_suggestions(suggestions: Sequence[Suggestion]) -> Message:
    if len(suggestions) == 1:
        return Message(mark("the suggestion {}"), (quoted(suggestions[0].text),))
    return Message(mark("{} suggestions"), (str(len(suggestions)),))


def _one_word_apart(places: Mapping[frozenset[Meaning], int]) -> Iterator[tuple[int, int]]:
    """Yield the pairs whose meanings differ by one unimportant word.

    That is a word which is no negation, certainty, side, severity, anatomy, number or finding.
    """
    by_signature = {_signature(meanings): place for meanings, place in places.items()}
    for (signature, others), place in by_signature.items():
        for word in sorted(others):
            if (plainer := by_signature.get((signature, others - {word}))) is not None:
                yield place, plainer


def _signature(meanings: frozenset[Meaning]) -> tuple[Hashable, frozenset[str]]:
    """Return what tells one meaning from another for certain, and the other words."""
    signature, others = set(), set[str]()
    for statement in chain.from_iterable(meanings):
        distinguishing = frozenset(
            c for c in statement.concepts if c in _DISTINGUISHING or c[0].isdigit()
        )
        signature.add((statement.status, findings_named(statement.concepts), distinguishing))
        others |= statement.concepts - distinguishing
    return frozenset(signature), frozenset(others)
