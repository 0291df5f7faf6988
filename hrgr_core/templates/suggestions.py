"""Changes to a library that its signed reports speak for."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from hrgr_core.masking.allowlist import Allowlist
from hrgr_core.nlp.identifiers import has_identifier
from hrgr_core.nlp.language import Language
from hrgr_core.templates.duplicates import duplicates
from hrgr_core.templates.editing import LibraryEditor
from hrgr_core.templates.fields import fillings, has_broken_field
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.templates.mining import Group
from hrgr_core.templates.patch import Edit, Patch
from hrgr_core.templates.survey import Survey, meanings_in
from hrgr_core.templates.wordings import LONGEST_WORDING, quoted, wording_key
from hrgr_core.translation import mark

DEFAULT_THRESHOLD = 4
_FEWEST_REWRITES = 3
# A wording that one report alone holds may say something about that patient.
_FEWEST_FOR_A_VARIANT = 2
_IsFit = Callable[[str], bool]


class Kind(StrEnum):
    """In the order of the inbox."""

    REWRITE = "rewrite"
    DUPLICATE = "duplicate"
    NEW = "new"
    WORDINGS = "wordings"


@dataclass(frozen=True)
class Suggestion:
    kind: Kind
    wordings: tuple[tuple[str, int], ...]
    """What is proposed, each with the number of reports that hold it."""
    studies: tuple[int, ...]
    """The reports that speak for it."""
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
        """What a rejection remembers: wordings, since a new lexicon changes stored meanings."""
        if self.template and self.duplicate:
            return (_key(self.kind, *sorted((self.template.id, self.duplicate.id))),)
        subject = self.template.id if self.template else ""
        return tuple(_key(self.kind, subject, wording_key(w)) for w, _ in self.wordings)


def suggest(
    library: TemplateLibrary,
    survey: Survey,
    threshold: int,
    rejected: Set[str],
    allowlist: Allowlist | None = None,
) -> list[Suggestion]:
    """`threshold` is the number of reports that a new sentence or wording must be in."""
    is_fit = partial(_is_fit, allowlist or Allowlist())
    groups = [t for t in library if t.language == survey.language.code and not t.merged_into]
    filled = [f for t in groups for w in t.wordings for f in fillings(w)]
    known = set(map(wording_key, (*filled, *_clauses(filled, survey.language))))
    found = [
        *_rewrites(groups, survey, is_fit),
        *_duplicates(groups, survey),
        *_from_sentences(groups, survey, threshold, known, rejected, is_fit),
    ]
    standing = [suggestion for suggestion in found if rejected.isdisjoint(suggestion.keys)]
    return sorted(standing, key=lambda s: (list(Kind).index(s.kind), -len(s.studies)))


def accepting(library: TemplateLibrary, suggestions: Sequence[Suggestion]) -> Edit:
    editor = LibraryEditor(library)
    rewrites = {s.text for s in suggestions if s.kind is Kind.REWRITE}
    for suggestion in suggestions:
        wordings, template = [wording for wording, _ in suggestion.wordings], suggestion.template
        if template is None:
            if rewrites.isdisjoint(wordings):  # Else the reworded group says it.
                created = editor.create(wordings[0])
                editor.add_wordings(created, wordings[1:])
            continue
        # Another suggestion may have merged the group since this one was made.
        target = editor.heir(template.id)
        if suggestion.duplicate:
            editor.merge([editor.heir(suggestion.duplicate.id)], target)
        elif suggestion.kind is Kind.REWRITE:
            editor.reword(target, wordings[0])
        else:
            editor.add_wordings(target, wordings)
    return editor.finish(mark("Accepted {}").format(_named(suggestions)))


def rejecting(suggestions: Sequence[Suggestion]) -> Edit:
    keys = (key for suggestion in suggestions for key in suggestion.keys)
    return Edit(
        mark("Rejected {}").format(_named(suggestions)), Patch(rejected=dict.fromkeys(keys, True))
    )


def _clauses(wordings: Iterable[str], language: Language) -> Iterator[str]:
    """Reports are mined by the clause, and a template can chain several."""
    for sentence in (each for wording in wordings for each in language.sentences(wording)):
        if len(units := language.units(sentence)) > 1:
            yield from map(language.tidy, units)


def _rewrites(groups: list[Template], survey: Survey, is_fit: _IsFit) -> Iterator[Suggestion]:
    holders = {wording_key(w): t for t in groups for w in t.wordings}
    for template in groups:
        usage = survey.usage_of(template.id).get(wording_key(template.text))
        if template.retired or usage is None or not usage.rewrites:
            continue
        ((wording, times),) = usage.rewrites.most_common(1)
        is_usual = times >= _FEWEST_REWRITES and 2 * times > usage.retrieved
        holder = holders.get(wording_key(wording), template)
        reading = survey.language.read(wording)
        suits_a_draft = is_fit(wording) and not (reading.compares or reading.redacted)
        # Adding or dropping a finding corrects the model's call, and not the wording.
        keeps_findings = reading.stated == survey.language.read(template.text).stated
        if is_usual and suits_a_draft and keeps_findings and not holder.retired:
            studies = tuple(survey.offering(template.id))
            merged = None if holder is template else template
            yield Suggestion(
                Kind.REWRITE, ((wording, times),), studies, holder, merged, usage.retrieved
            )


def _duplicates(groups: list[Template], survey: Survey) -> Iterator[Suggestion]:
    for group, elder in duplicates([t for t in groups if not t.retired], survey.language):
        wordings = tuple((wording, survey.frequency(wording)) for wording in group.wordings)
        meanings = meanings_in(group.wordings, survey.language)
        studies = sorted({study for meaning in meanings for study in survey.saying(meaning)})
        yield Suggestion(Kind.DUPLICATE, wordings, tuple(studies), elder, group)


def _from_sentences(
    groups: list[Template],
    survey: Survey,
    threshold: int,
    known: Set[str],
    rejected: Set[str],
    is_fit: _IsFit,
) -> Iterator[Suggestion]:
    language = survey.language
    covered = meanings_in((wording for t in groups for wording in t.wordings), language)
    in_use = TemplateLibrary((t for t in reversed(groups) if not t.retired), language)
    for group in survey.tally.groups(threshold):
        studies = tuple(survey.saying(group.meaning))
        if template := in_use.match(group.wordings[0][0]):
            wordings = [
                (wording, count)
                for wording, count in _unknown(group, known, threshold, is_fit)
                if _key(Kind.WORDINGS, template.id, wording_key(wording)) not in rejected
            ]
            if wordings:
                yield Suggestion(Kind.WORDINGS, tuple(wordings), studies, template)
        elif group.meaning not in covered:
            keys = (_key(Kind.NEW, "", wording_key(wording)) for wording, _ in group.wordings)
            if rejected.isdisjoint(keys) and (wordings := _unknown(group, known, 1, is_fit)):
                others = [(w, count) for w, count in wordings[1:] if count >= _FEWEST_FOR_A_VARIANT]
                yield Suggestion(Kind.NEW, (wordings[0], *others), studies)


def _unknown(group: Group, known: Set[str], fewest: int, is_fit: _IsFit) -> list[tuple[str, int]]:
    return [
        (wording, count)
        for wording, count in group.wordings
        if count >= fewest and wording_key(wording) not in known and is_fit(wording)
    ]


def _is_fit(allowlist: Allowlist, wording: str) -> bool:
    too_long = len(wording) > LONGEST_WORDING
    is_flawed = too_long or has_broken_field(wording) or has_identifier(wording)
    return not is_flawed and allowlist.allows(wording)


def _key(kind: Kind, *parts: str) -> str:
    return "\t".join((kind, *parts))


def _named(suggestions: Sequence[Suggestion]) -> str:
    if len(suggestions) == 1:
        return mark("the suggestion {}").format(quoted(suggestions[0].text))
    return mark("{} suggestions").format(len(suggestions))
