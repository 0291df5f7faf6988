"""What signed reports say about templates. Reports are only ever added, so each is read once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from hrgr_core.drafts import Draft
from hrgr_core.nlp.headings import split_report
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.reading import Meaning
from hrgr_core.provenance import SourcedText
from hrgr_core.templates.fields import fillings
from hrgr_core.templates.mining import SentenceTally
from hrgr_core.templates.usage import Usage, outcomes
from hrgr_core.templates.wordings import wording_key


class Survey:
    def __init__(self, language: Language) -> None:
        self.language = language
        self.reports = 0
        self.left_out: Counter[Language] = Counter()
        """The reports in other languages."""
        self.tally = SentenceTally(language)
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
        for outcome in outcomes(drafts, findings, self.language):
            self._usage[outcome.template][wording_key(outcome.offered)].count(outcome)
            self._offering[outcome.template].append(study)

    def _chains(self, text: str) -> list[tuple[str, Meaning]]:
        """Sentences of several clauses are mined by the clause, but a template can be one whole."""
        language = self.language
        chains = (s for s in language.sentences(text) if len(language.unit_spans(s)) > 1)
        return [(chain, language.read(chain).meaning) for chain in map(language.tidy, chains)]

    def frequency(self, wording: str) -> int:
        """The number of reports that hold the wording, however its fields were chosen."""
        sentences = {wording_key(self.language.tidy(filling)) for filling in fillings(wording)}
        return sum(self._wordings[sentence] for sentence in sentences)

    def usage_of(self, template_id: str) -> Mapping[str, Usage]:
        """By the `wording_key` of the text in which it was offered."""
        return self._usage.get(template_id, {})

    def saying(self, meaning: Meaning) -> list[int]:
        return self._saying.get(meaning, [])

    def offering(self, template_id: str) -> list[int]:
        """The studies whose draft held the template."""
        return self._offering.get(template_id, [])


def meanings_in(wordings: Iterable[str], language: Language) -> set[Meaning]:
    """Everything that the wordings can be made to say."""
    return {language.read(f).meaning for wording in wordings for f in fillings(wording)}
