"""How signed reports use each template: how often it is written, kept, edited or deleted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from rapidfuzz import fuzz
from rapidfuzz.utils import default_process

from hrgr_core.drafts import Draft, DraftSentence
from hrgr_core.nlp.headings import headed_parts
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.mentions import Meaning, Mention, ParsedSentence
from hrgr_core.nlp.sections import findings_as_sentences
from hrgr_core.reports.arranging import draft_as_offered
from hrgr_core.reports.provenance import Fate, SourcedText
from hrgr_core.templates.library import Template, TemplateLibrary, anatomy_in_order
from hrgr_core.templates.mining import SentenceCounter
from hrgr_core.templates.wordings import field_expansions, wording_key

_Sources = set[tuple[int | None, int]]


@dataclass
class Usage:
    """The counts of what became of a template in the drafts that offered it."""

    fates: Counter[Fate] = field(default_factory=Counter)
    rewrites: Counter[str] = field(default_factory=Counter)

    @property
    def retrieved(self) -> int:
        return self.fates.total()

    @property
    def edited_or_deleted(self) -> int:
        return self.fates[Fate.EDITED] + self.fates[Fate.DELETED]

    def update(self, other: "Usage") -> None:
        self.fates.update(other.fates)
        self.rewrites.update(other.rewrites)


class ReportIndex:
    """An index of signed reports by sentence and by template.

    Signed reports are only ever added, so each is parsed once.
    """

    def __init__(self, language: Language) -> None:
        self.language = language
        self.reports = 0
        self.left_out: Counter[Language] = Counter()
        """The number of reports in each other language."""
        self.counter = SentenceCounter(language)
        self._usage: defaultdict[str, dict[str, Usage]] = defaultdict(lambda: defaultdict(Usage))
        self._wordings: Counter[str] = Counter()
        self._studies_by_meaning: defaultdict[Meaning, list[int]] = defaultdict(list)
        self._studies_by_template: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, study: int, findings: SourcedText, drafts: Mapping[int | None, Draft]) -> None:
        """Index a signed report's findings, and what it made of its drafts."""
        if (written_in := language_of(findings.text, self.language)) is not self.language:
            self.left_out[written_in] += 1
            return
        self.reports += 1
        drafts = {id_: draft for id_, draft in drafts.items() if draft.language == written_in.code}
        # An imported report may hold other sections under their headings.
        text = findings_as_sentences(findings.text, self.language)
        counted = [*self.counter.add(text), *self._compound_sentences(text)]
        self._wordings.update({wording_key(sentence) for sentence, _ in counted})
        for meaning in {meaning for _, meaning in counted}:
            self._studies_by_meaning[meaning].append(study)
        for template, offered, usage in _outcomes(drafts, findings, self.language):
            self._usage[template][wording_key(offered)].update(usage)
            self._studies_by_template[template].append(study)

    def _compound_sentences(self, text: str) -> list[tuple[str, Meaning]]:
        """Return the sentences of several clauses. Mining splits them, but a template may not."""
        language = self.language
        compound = (s for s in language.sentences(text) if len(language.unit_spans(s)) > 1)
        return [(s, language.parse(s).meaning) for s in map(language.normalise, compound)]

    def frequency(self, wording: str) -> int:
        """Return the number of reports that hold the wording, however its fields were filled."""
        sentences = map(self.language.normalise, field_expansions(wording))
        return sum(self._wordings[key] for key in set(map(wording_key, sentences)))

    def usage_of(self, template_id: str) -> Mapping[str, Usage]:
        """Return a template's usage, by the `wording_key` of the text in which it was offered."""
        return self._usage.get(template_id, {})

    def studies_saying(self, meaning: Meaning) -> list[int]:
        """Return the studies whose report has a sentence of this meaning."""
        return self._studies_by_meaning.get(meaning, [])

    def studies_offering(self, template_id: str) -> list[int]:
        """Return the studies whose draft held the template."""
        return self._studies_by_template.get(template_id, [])


@dataclass(frozen=True)
class TemplateStats:
    """A template with the figures that the Templates page sorts and searches it by."""

    template: Template
    mentions: tuple[Mention, ...]
    frequencies: tuple[int, ...]
    """For each wording, the number of signed reports that hold it."""
    studies: tuple[int, ...]
    """The studies whose signed report says what the template says, or whose draft offered it."""
    members: frozenset[str]
    """Its own id, and those of the templates merged into it."""
    usage: Usage
    """The usage of all its members, in every wording that they have had."""
    present_usage: Usage
    """The usage of the wording that now leads."""
    searched_text: str


def template_stats(library: TemplateLibrary, index: ReportIndex) -> list[TemplateStats]:
    """Return every template's figures: the most often changed first, then by anatomy and use."""
    members: defaultdict[str, list[str]] = defaultdict(list)
    for template in library:
        members[template.id].append(template.id)
        if template.merged_into and (target := library.merge_target(template.id)):
            members[target.id].append(template.id)
    stats = [_stats_of(template, members[template.id], library, index) for template in library]
    place = {anatomy: i for i, anatomy in enumerate(anatomy_in_order(library))}
    return sorted(
        stats,
        key=lambda e: (
            -e.usage.edited_or_deleted,
            place.get(e.template.anatomy, 0),
            -len(e.studies),
        ),
    )


def possible_meanings(wordings: Iterable[str], language: Language) -> set[Meaning]:
    """Return every meaning that the wordings can have once their fields are filled."""
    return {language.parse(f).meaning for wording in wordings for f in field_expansions(wording)}


def search_templates(stats: Iterable[TemplateStats], query: str) -> list[TemplateStats]:
    """Return those that hold every word of the query in a wording, a finding or the shortcut."""
    found = list(stats)
    for word in query.casefold().split():
        found = [each for each in found if word in each.searched_text]
    return found


def nearest_templates(library: TemplateLibrary, group: Template) -> list[Template]:
    """Return the templates that this one's wordings could move to, the most similar first."""

    def distance(other: Template) -> tuple[bool, float]:
        likeness = fuzz.token_sort_ratio(group.wording, other.wording, processor=default_process)
        return other.anatomy != group.anatomy, -likeness

    others = (t for t in library.in_use if t.id != group.id and t.language == group.language)
    return sorted((t for t in others if not t.is_macro), key=distance)


def _outcomes(
    drafts: Mapping[int | None, Draft], signed: SourcedText, language: Language
) -> Iterator[tuple[str, str, Usage]]:
    """Yield the id, offered text and usage of each template in the drafts.

    The drafts are keyed by `Origin.redraft`. Of a redraft, only what reached the report counts. Nor
    does a sentence count that the layout's default text stood in for.
    """
    text = signed.text
    for part in headed_parts(text):
        text = text[: part.start].ljust(part.body_start) + text[part.body_start :]
    offered = draft_as_offered(drafts[None], signed).spans if None in drafts else ()
    shown = {(None, span.origin.sentence) for span in offered}
    written = [
        (language.normalise(text[start:end]), _sources(signed, start, end))
        for start, end in (language.unit_spans(text) if drafts else ())
    ]
    counted: set[str] = set()
    for redraft, draft in drafts.items():
        for index, sentence in enumerate(draft.sentences):
            descendants = [unit for unit, sources in written if (redraft, index) in sources]
            if (
                sentence.template
                and sentence.template not in counted
                and (descendants or (redraft, index) in shown)
            ):
                counted.add(sentence.template)
                fate, rewritten_as = _fate(sentence, descendants, written, language)
                rewrites = Counter(filter(None, [rewritten_as]))
                yield sentence.template, sentence.text, Usage(Counter([fate]), rewrites)


def _fate(
    offered: DraftSentence,
    descendants: list[str],
    written: list[tuple[str, _Sources]],
    language: Language,
) -> tuple[Fate, str]:
    """Return a drafted sentence's fate, and the text that it was rewritten as.

    Filling in a field is no edit. Deleting a sentence to write on its topic is one.
    """
    candidates = [language.join(descendants), *(text for text, _ in written)]
    if any(_only_filled_in(offered, text, language) for text in candidates):
        return Fate.KEPT, ""
    parsed = language.parse(offered.text)
    own = (text for text, sources in written if not sources)
    typed = [text for text in own if _takes_the_place_of(language.parse(text), parsed)]
    if descendants or typed:
        return Fate.EDITED, language.join(descendants or typed)
    return Fate.DELETED, ""


def _takes_the_place_of(typed: ParsedSentence, offered: ParsedSentence) -> bool:
    reverses = typed.stated & offered.assumed_absent or typed.denied & offered.stated
    return bool(reverses or typed.topics & offered.topics)


def _sources(signed: SourcedText, start: int, end: int) -> _Sources:
    """Return the drafts' sentences that have left words between the offsets."""
    return {
        (span.origin.redraft, span.origin.sentence)
        for span in signed.spans
        if span.origin.sentence is not None
        and any(map(str.isalnum, signed.text[max(span.start, start) : min(span.end, end)]))
    }


def _only_filled_in(offered: DraftSentence, written: str, language: Language) -> bool:
    options = " ".join(word for guess in offered.guesses for word in (*guess.choices, guess.unit))
    free = set(language.words(options))
    measures = any(not guess.choices for guess in offered.guesses)

    def fixed_words(text: str) -> list[str]:
        words = language.words(text)
        return [word for word in words if word not in free and not (measures and word[0].isdigit())]

    return fixed_words(offered.text) == fixed_words(written)


def _stats_of(
    template: Template, members: list[str], library: TemplateLibrary, index: ReportIndex
) -> TemplateStats:
    usage, present, studies = Usage(), Usage(), set[int]()
    for member in members:
        studies.update(index.studies_offering(member))
        for key, as_offered in index.usage_of(member).items():
            usage.update(as_offered)
            if key == wording_key(template.text):
                present.update(as_offered)
    mentions: tuple[Mention, ...] = ()
    if template.language == library.language.code and not template.is_macro:
        mentions = library.parse(template).mentions
        studies.update(
            *map(index.studies_saying, possible_meanings(template.wordings, library.language))
        )
    named = (mention.finding for mention in mentions if not mention.implied)
    findings = (f"{finding} {library.language.finding_name(finding)}" for finding in named)
    searched = "\n".join((*template.wordings, template.shortcut, template.anatomy, *findings))
    return TemplateStats(
        template,
        mentions,
        tuple(0 if template.is_macro else index.frequency(w) for w in template.wordings),
        tuple(sorted(studies)),
        frozenset(members),
        usage,
        present,
        searched.casefold(),
    )
