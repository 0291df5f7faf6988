"""What became of each template that a draft offered."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from rapidfuzz import fuzz
from rapidfuzz.utils import default_process

from hrgr_core.drafts import Draft, DraftSentence
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.mentions import Meaning, Mention, ParsedSentence
from hrgr_core.nlp.sections import split_report
from hrgr_core.reports.provenance import Fate, SourcedText
from hrgr_core.templates.library import Template, TemplateLibrary, anatomy_in_order
from hrgr_core.templates.mining import SentenceCounter
from hrgr_core.templates.wordings import field_expansions, wording_key

# MERGED usage: What became of each template that a draft offered.
_Sources = set[tuple[int | None, int]]


@dataclass(frozen=True)
class _Outcome:
    template: str
    offered: str
    fate: Fate
    rewritten_as: str = ""


@dataclass
class Usage:
    fates: Counter[Fate] = field(default_factory=Counter)
    rewrites: Counter[str] = field(default_factory=Counter)

    @property
    def retrieved(self) -> int:
        return self.fates.total()

    @property
    def corrections(self) -> int:
        return self.fates[Fate.EDITED] + self.fates[Fate.DELETED]

    def count(self, outcome: _Outcome) -> None:
        self.fates[outcome.fate] += 1
        if outcome.rewritten_as:
            self.rewrites[outcome.rewritten_as] += 1

    def absorb(self, other: "Usage") -> None:
        self.fates.update(other.fates)
        self.rewrites.update(other.rewrites)


def _outcomes(
    drafts: Mapping[int | None, Draft], signed: SourcedText, language: Language
) -> Iterator[_Outcome]:
    """`drafts` are by `Origin.redraft`. Of a redraft, only what reached the report counts."""
    written = [
        (language.normalise(signed.text[start:end]), _sources(signed, start, end))
        for start, end in (language.unit_spans(signed.text) if drafts else ())
    ]
    counted: set[str] = set()
    for redraft, draft in drafts.items():
        for index, sentence in enumerate(draft.sentences):
            heirs = [text for text, sources in written if (redraft, index) in sources]
            if sentence.template and sentence.template not in counted and (heirs or not redraft):
                counted.add(sentence.template)
                fate, rewritten_as = _fate(sentence, heirs, written, language)
                yield _Outcome(sentence.template, sentence.text, fate, rewritten_as)


def _fate(
    offered: DraftSentence,
    heirs: list[str],
    written: list[tuple[str, _Sources]],
    language: Language,
) -> tuple[Fate, str]:
    """Filling in a field is no correction. Deleting a sentence to write on its topic is an edit."""
    candidates = [language.join(heirs), *(text for text, _ in written)]
    if any(_only_filled_in(offered, text, language) for text in candidates):
        return Fate.KEPT, ""
    reading = language.parse(offered.text)
    own = (text for text, sources in written if not sources)
    typed = [text for text in own if _takes_the_place_of(language.parse(text), reading)]
    if heirs or typed:
        return Fate.EDITED, language.join(heirs or typed)
    return Fate.DELETED, ""


def _takes_the_place_of(typed: ParsedSentence, offered: ParsedSentence) -> bool:
    reverses = typed.stated & offered.assumed_absent or typed.denied & offered.stated
    return bool(reverses or typed.topics & offered.topics)


def _sources(signed: SourcedText, start: int, end: int) -> _Sources:
    """The drafts' sentences that have left words in this stretch."""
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


# MERGED survey: What signed reports say about templates. Reports are only ever added, so each is read once.
class ReportIndex:
    def __init__(self, language: Language) -> None:
        self.language = language
        self.reports = 0
        self.left_out: Counter[Language] = Counter()
        """The reports in other languages."""
        self.tally = SentenceCounter(language)
        self._usage: defaultdict[str, dict[str, Usage]] = defaultdict(lambda: defaultdict(Usage))
        self._wordings: Counter[str] = Counter()
        self._saying: defaultdict[Meaning, list[int]] = defaultdict(list)
        self._offering: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, study: int, findings: SourcedText, drafts: Mapping[int | None, Draft]) -> None:
        if (written_in := language_of(findings.text, self.language)) is not self.language:
            self.left_out[written_in] += 1
            return
        self.reports += 1
        drafts = {id_: draft for id_, draft in drafts.items() if draft.language == written_in.code}
        # An imported report may hold other sections under their headings.
        sections = split_report(findings.text, self.language).sections
        text = sections.get("findings", "")
        counted = [*self.tally.add(text), *self._chains(text)]
        self._wordings.update({wording_key(sentence) for sentence, _ in counted})
        for meaning in {meaning for _, meaning in counted}:
            self._saying[meaning].append(study)
        for outcome in _outcomes(drafts, findings, self.language):
            self._usage[outcome.template][wording_key(outcome.offered)].count(outcome)
            self._offering[outcome.template].append(study)

    def _chains(self, text: str) -> list[tuple[str, Meaning]]:
        """Sentences of several clauses are mined by the clause, but a template can be one whole."""
        language = self.language
        chains = (s for s in language.sentences(text) if len(language.unit_spans(s)) > 1)
        return [(chain, language.parse(chain).meaning) for chain in map(language.normalise, chains)]

    def frequency(self, wording: str) -> int:
        """The number of reports that hold the wording, however its fields were chosen."""
        sentences = {
            wording_key(self.language.normalise(filling)) for filling in field_expansions(wording)
        }
        return sum(self._wordings[sentence] for sentence in sentences)

    def usage_of(self, template_id: str) -> Mapping[str, Usage]:
        """By the `wording_key` of the text in which it was offered."""
        return self._usage.get(template_id, {})

    def saying(self, meaning: Meaning) -> list[int]:
        return self._saying.get(meaning, [])

    def offering(self, template_id: str) -> list[int]:
        """The studies whose draft held the template."""
        return self._offering.get(template_id, [])


def possible_meanings(wordings: Iterable[str], language: Language) -> set[Meaning]:
    """Everything that the wordings can be made to say."""
    return {language.parse(f).meaning for wording in wordings for f in field_expansions(wording)}


# MERGED overview: A library with the figures that a curator sorts and searches it by.
@dataclass(frozen=True)
class TemplateStats:
    template: Template
    mentions: tuple[Mention, ...]
    frequencies: tuple[int, ...]
    """For each wording, the number of signed reports that hold it."""
    studies: tuple[int, ...]
    """Those whose signed report says what the group says, or whose draft offered it."""
    members: frozenset[str]
    """Its own id, and those of the groups merged into it."""
    usage: Usage
    """Of all its members, in every wording that they have had."""
    present_usage: Usage
    """In the wording that now leads."""
    searched_text: str


def template_stats(library: TemplateLibrary, survey: ReportIndex) -> list[TemplateStats]:
    """The templates that cost the most corrections first, then by anatomy and frequency."""
    members: defaultdict[str, list[str]] = defaultdict(list)
    for template in library:
        members[template.id].append(template.id)
        if template.merged_into and (heir := library.merge_target(template.id)):
            members[heir.id].append(template.id)
    entries = [_stats_of(template, members[template.id], library, survey) for template in library]
    place = {anatomy: i for i, anatomy in enumerate(anatomy_in_order(library))}
    return sorted(
        entries,
        key=lambda e: (-e.usage.corrections, place.get(e.template.anatomy, 0), -len(e.studies)),
    )


def search_templates(entries: Iterable[TemplateStats], query: str) -> list[TemplateStats]:
    """Those that hold every word of the query, in a wording, a finding or the shortcut."""
    found = list(entries)
    for word in query.casefold().split():
        found = [entry for entry in found if word in entry.searched_text]
    return found


def nearest_groups(library: TemplateLibrary, group: Template) -> list[Template]:
    """The groups that this one's wordings could go to."""

    def distance(other: Template) -> tuple[bool, float]:
        likeness = fuzz.token_sort_ratio(group.wording, other.wording, processor=default_process)
        return other.anatomy != group.anatomy, -likeness

    others = (t for t in library.in_use if t.id != group.id and t.language == group.language)
    return sorted(others, key=distance)


def _stats_of(
    template: Template, members: list[str], library: TemplateLibrary, survey: ReportIndex
) -> TemplateStats:
    usage, present, studies = Usage(), Usage(), set[int]()
    for member in members:
        studies.update(survey.offering(member))
        for key, as_offered in survey.usage_of(member).items():
            usage.absorb(as_offered)
            if key == wording_key(template.text):
                present.absorb(as_offered)
    mentions: tuple[Mention, ...] = ()
    if template.language == library.language.code:
        mentions = library.parse(template).mentions
        studies.update(*map(survey.saying, possible_meanings(template.wordings, library.language)))
    named = (mention.finding for mention in mentions if not mention.implied)
    findings = (f"{finding} {library.language.finding_name(finding)}" for finding in named)
    searched = "\n".join((*template.wordings, template.shortcut, template.anatomy, *findings))
    return TemplateStats(
        template,
        mentions,
        tuple(map(survey.frequency, template.wordings)),
        tuple(sorted(studies)),
        frozenset(members),
        usage,
        present,
        searched.casefold(),
    )
