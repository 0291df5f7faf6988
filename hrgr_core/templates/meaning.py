"""How two sentences differ in meaning, and the warnings for edits that cross such a difference."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from enum import StrEnum

from hrgr_core.names import finding_label, findings_in_words, join_list
from hrgr_core.nlp.findings import DEGREES, SIDES, all_findings, findings_named
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import all_languages, has_identifier
from hrgr_core.nlp.mentions import ParsedSentence
from hrgr_core.nlp.normality import abnormal
from hrgr_core.nlp.statements import Assertion
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.templates.patches import Patch
from hrgr_core.templates.wordings import quoted, without_fields
from hrgr_core.translation import mark, tr

_ORDER = frozenset({"left_first", "right_first"})
_SIDE_WORDS = SIDES | _ORDER | {"left_greater", "right_greater"}
_CERTAINTY_WORDS = frozenset({"definite", "probable", "unlikely"})
_VERBS = {
    Assertion.PRESENT: mark("states"),
    Assertion.ABSENT: mark("denies"),
    Assertion.UNCERTAIN: mark("suspects"),
}


class DifferenceKind(StrEnum):
    """The ways in which two sentences can differ, the most serious first."""

    NEGATION = "negation"
    CERTAINTY = "certainty"
    SIDE = "side"
    SEVERITY = "severity"
    FINDINGS = "findings"
    OTHER = "other"


# For each detail: that it differs, and that it is attached to other findings.
_DETAILS = {
    DifferenceKind.CERTAINTY: (
        mark("The certainty is {0} in the first, and {1} in the second."),
        mark("The certainty belongs to different findings in the two."),
    ),
    DifferenceKind.SIDE: (
        mark("The side is {0} in the first, and {1} in the second."),
        mark("The side belongs to different findings in the two."),
    ),
    DifferenceKind.SEVERITY: (
        mark("The severity is {0} in the first, and {1} in the second."),
        mark("The severity belongs to different findings in the two."),
    ),
}
_KIND_NAMES = {
    DifferenceKind.NEGATION: mark("negation"),
    DifferenceKind.CERTAINTY: mark("certainty"),
    DifferenceKind.SIDE: mark("side"),
    DifferenceKind.SEVERITY: mark("severity"),
    DifferenceKind.FINDINGS: mark("the findings named"),
    DifferenceKind.OTHER: mark("meaning"),
}


@dataclass(frozen=True)
class Difference:
    """One way in which two sentences differ."""

    kind: DifferenceKind
    description: str
    """A whole sentence, which calls the two "the first" and "the second"."""


def differences(one: str, other: str, language: Language) -> list[Difference]:
    """Return how two sentences differ, the most serious first.

    The list is empty only where the two have the same meaning.
    """
    first, second = language.parse(one), language.parse(other)
    if first.meaning == second.meaning:
        return []
    found = [
        *_assertion_differences(first, second, language),
        *_detail_differences(DifferenceKind.CERTAINTY, _CERTAINTY_WORDS, first, second, language),
        *_detail_differences(DifferenceKind.SIDE, _SIDE_WORDS, first, second, language),
        *_detail_differences(DifferenceKind.SEVERITY, DEGREES, first, second, language),
        *_finding_differences(first, second),
    ]
    order = list(DifferenceKind)
    return sorted(found, key=lambda each: order.index(each.kind)) or [
        _word_difference(first, second, language)
    ]


def rewording_warnings(library: TemplateLibrary, template: Template, wording: str) -> list[str]:
    """Return the warnings for giving a template a leading wording of another meaning."""
    if not (change := _describe_difference(library, template, wording)):
        return []
    if template.manual:
        return [change]
    return [
        tr("{} The model would go on choosing this template for the old meaning.").format(change)
    ]


def would_misstate(library: TemplateLibrary, template: Template, wording: str) -> bool:
    """Return whether drafts would say something seriously different if the wording led."""
    is_drafted = not template.manual and template.language == library.language.code
    return is_drafted and _differs_gravely(template, wording)


def meaning_changes(library: TemplateLibrary, patch: Patch) -> list[str]:
    """Describe each wording that the patch lets stand for one that says something else.

    That is another negation, certainty, side, severity or finding, in whatever language, or a
    normal sentence that no longer reads as one.
    """
    after, found = patch.applied_to(library), []
    for template_id in patch.templates:
        old, new, target = (
            library.get(template_id),
            after.get(template_id),
            after.merge_target(template_id),
        )
        if new is None or target is None:
            continue
        before = library.merge_target(template_id)
        if before and before.wording != target.wording and _differs_gravely(before, target.wording):
            line = tr("{0} would become {1}")
            found.append(line.format(quoted(before.wording), quoted(target.wording)))
        line = tr("{0} would be one template with {1}")
        found += [
            line.format(quoted(variant), quoted(new.wording))
            for variant in new.variants
            if variant not in (old.wordings if old else ()) and _differs_gravely(new, variant)
        ]
    return found


def merge_warnings(library: TemplateLibrary, source: Template, target: Template) -> list[str]:
    """Return the warnings for merging a template into one of another meaning."""
    if not (change := _describe_difference(library, source, target.wording)):
        return []
    warning = tr("{} The model would go on choosing the merged template for the old meaning.")
    warning = warning.format(change)
    if target.manual and not (source.manual or source.retired):
        more = tr("{0} Drafts would hold {1}, which was kept out of them.")
        warning = more.format(warning, quoted(target.wording))
    return [warning]


def variant_warnings(library: TemplateLibrary, template: Template, wording: str) -> list[str]:
    """Return the warnings for adding a wording of another meaning to a template."""
    if not (change := _describe_difference(library, template, wording)):
        return []
    return [tr("{} In one template, they would be learned as the same sentence.").format(change)]


def duplicate_warnings(library: TemplateLibrary, template: Template) -> list[str]:
    """Return a warning if a new template says the same as one that is in use."""
    match = library.match(template.text) if template.language == library.language.code else None
    twin = match and library.resolve(match.id)
    if twin is None or template.text != template.wording:
        return []
    warning = tr("{0} says the same as the template {1}")
    return [warning.format(quoted(template.wording), quoted(twin.wording))]


def content_warnings(library: TemplateLibrary, template: Template) -> list[str]:
    """Return the warnings for a wording that holds an identifier or compares with a prior study."""
    warnings = []
    if has_identifier(template.wording):
        warnings.append(
            tr("It seems to hold a name, a date or an ID, which other reports would get.")
        )
    is_drafted = not template.manual and template.language == library.language.code
    if is_drafted and library.parse(template).compares:
        warnings.append(tr("It compares with an earlier study, so no draft will hold it."))
    return warnings


def lost_finding_warnings(library: TemplateLibrary, patch: Patch) -> list[str]:
    """Return a warning for each finding that the patch leaves with no template of its own."""
    touched = (t for t in library.retrievable if t.id in patch.templates)
    lost = _described(touched, library)
    if lost:
        lost -= _described(patch.applied_to(library).retrievable, library)
    warning = tr(
        "{}: no other template describes this finding, "
        "so a draft may leave it out even when it is ticked."
    )
    return [warning.format(finding_label(finding)) for finding in sorted(lost)]


def _assertions(parsed: ParsedSentence, language: Language) -> dict[str, set[Assertion]]:
    """Return the assertions by finding. What is no known finding is keyed by its own words."""
    statuses = defaultdict(set)
    for mention in parsed.mentions:
        statuses[mention.finding].add(mention.status)
    for statement in parsed.meaning:
        if not findings_named(statement.concepts):
            words = statement.concepts - _SIDE_WORDS - DEGREES
            statuses[f"“{' '.join(map(language.concept_name, sorted(words)))}”"].add(
                statement.status
            )
    return statuses


def _assertion_differences(
    first: ParsedSentence, second: ParsedSentence, language: Language
) -> Iterator[Difference]:
    ours, theirs = _assertions(first, language), _assertions(second, language)
    for subject in sorted(ours.keys() & theirs.keys()):
        if changed := ours[subject] ^ theirs[subject]:
            kind = (
                DifferenceKind.NEGATION if Assertion.ABSENT in changed else DifferenceKind.CERTAINTY
            )
            name = findings_in_words([subject]) if subject in all_findings() else subject
            a, b = (
                tr(" and ").join(sorted(tr(_VERBS[s]) for s in x[subject])) for x in (ours, theirs)
            )
            yield Difference(kind, tr("The first {0} {1}; the second {2} it.").format(a, name, b))


def _detail_differences(
    kind: DifferenceKind,
    words: Set[str],
    first: ParsedSentence,
    second: ParsedSentence,
    language: Language,
) -> Iterator[Difference]:
    ours, theirs = _concepts(first) & words, _concepts(second) & words
    differs, is_moved = _DETAILS[kind]
    if ours != theirs and ours - _ORDER == theirs - _ORDER:
        yield Difference(kind, tr("The two name the sides in opposite order."))
    elif ours != theirs:
        a, b = (_listed(each - _ORDER, language) or tr("not given") for each in (ours, theirs))
        yield Difference(kind, tr(differs).format(a, b))
    elif first.stated == second.stated and _attached_details(first, words) != _attached_details(
        second, words
    ):
        yield Difference(kind, tr(is_moved))


def _attached_details(parsed: ParsedSentence, words: Set[str]) -> set[tuple[str, str]]:
    return {(m.finding, word) for m in parsed.mentions for word in m.concepts & words}


def _finding_differences(first: ParsedSentence, second: ParsedSentence) -> Iterator[Difference]:
    ours, theirs = ({m.finding for m in each.mentions} for each in (first, second))
    for description, only in (
        (tr("Only the first speaks of {}."), ours - theirs),
        (tr("Only the second speaks of {}."), theirs - ours),
    ):
        if names := [findings_in_words([f]) for f in all_findings() if f in only]:
            yield Difference(DifferenceKind.FINDINGS, description.format(tr("; ").join(names)))


def _word_difference(
    first: ParsedSentence, second: ParsedSentence, language: Language
) -> Difference:
    ours, theirs = _concepts(first), _concepts(second)
    parts = [
        description.format(_listed(only, language))
        for description, only in (
            (tr("Only the first has: {}."), ours - theirs),
            (tr("Only the second has: {}."), theirs - ours),
        )
        if only
    ]
    description = " ".join(parts) or tr("The two put the same words together differently.")
    return Difference(DifferenceKind.OTHER, description)


def _concepts(parsed: ParsedSentence) -> frozenset[str]:
    return frozenset(concept for statement in parsed.meaning for concept in statement.concepts)


def _listed(concepts: Set[str], language: Language) -> str:
    return join_list(sorted(map(language.concept_name, concepts)))


def _differs_gravely(template: Template, wording: str) -> bool:
    language = next((each for each in all_languages() if each.code == template.language), None)
    if language is None:
        return False
    text = without_fields(wording)[0]
    # "Hardly clear" differs from "clear" in no known way, and is no longer normal.
    ends_normal = abnormal(text, language) and not abnormal(template.text, language)
    found = differences(template.text, text, language)
    return any(ends_normal or each.kind is not DifferenceKind.OTHER for each in found)


def _described(templates: Iterable[Template], library: TemplateLibrary) -> set[str]:
    readings = (library.parse(t) for t in templates if t.language == library.language.code)
    usable = (r for r in readings if len(r.stated) == 1 and not (r.compares or r.redacted))
    return {finding for parsed in usable for finding in parsed.stated}


def _describe_difference(library: TemplateLibrary, template: Template, wording: str) -> str:
    """Describe how the wording differs from the template's. It is empty if they say the same."""
    if template.language != library.language.code:
        return ""
    found = differences(template.text, without_fields(wording)[0], library.language)
    if not found:
        return ""
    kinds = join_list(dict.fromkeys(tr(_KIND_NAMES[each.kind]) for each in found))
    heading = tr("{0} and {1} differ in {2}.").format(
        quoted(template.wording), quoted(wording), kinds
    )
    return " ".join((heading, *(each.description for each in found)))
