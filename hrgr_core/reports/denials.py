"""Taking a drafted denial out of the findings once the reader has written the opposite.

Only a normal sentence that nobody has touched gives way, and whatever else it denied is kept. Where
that cannot be worded, the sentence stays, and the checks mark the contradiction.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hrgr_core.drafts import Source
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.mentions import ParsedSentence
from hrgr_core.nlp.statements import Assertion, Statement
from hrgr_core.reports.changes import Aspect, Change
from hrgr_core.reports.contradictions import contradictions
from hrgr_core.reports.document import ReportDocument
from hrgr_core.reports.editing import Edit, Sentence, removal
from hrgr_core.reports.problems import CheckedSentence, Place
from hrgr_core.reports.provenance import Origin, SourcedText
from hrgr_core.reports.redrafting import is_as_drafted
from hrgr_core.reports.report import Section
from hrgr_core.templates.library import Template, TemplateLibrary

_CLOSED = re.compile(r"[.;!?。；！？]\Z")
_SEPARATOR = re.compile(r",? (?:or|nor|and) |, |[、，]|以及|[及或和]")
_WORD_EDGE = re.compile(r"(?<=\S)(?= )|(?<= )(?=\S)|(?=[^\x00-\x7f])|(?=\.\Z)")
_LAST_COMMA = re.compile(r", (?!.*(?:,| n?or | and ))")


class DenialRemover:
    """Watches a document, and removes the drafted denials of what its reader states.

    A denial is removed once. If the reader brings it back, it stays while their statement does.
    """

    def __init__(self, document: ReportDocument) -> None:
        self._document = document
        self._settled: frozenset[str] = frozenset()
        """The stated findings whose denials have been removed, or were there on loading."""
        self._shortened: set[str] = set()
        """What is left of drafted sentences, which is still not the reader's own text."""
        document.observe(self._on_changed)

    def remove(self, cursor: int) -> list[str]:
        """Remove the overruled denials as one step to undo, and return their texts.

        A sentence counts once it is finished and the `cursor` is out of it, since "Pneumothorax"
        may go on "is not seen".
        """
        document = self._document
        findings, sentences = document.findings, document.sentences()
        own = [each for each in sentences if each.parsed.stated and not self._is_untouched(each)]
        self._settled &= {finding for each in own for finding in each.parsed.stated}
        new = [
            each
            for each in own
            if each.parsed.stated - self._settled and _is_finished(each, findings.text, cursor)
        ]
        if not (new and document.can_edit()):
            return []
        stating = [each for each in sentences if each.parsed.stated]
        edits: list[Edit] = []
        removed: list[str] = []
        for old in reversed(sentences):
            if not (old.parsed.is_normal and self._is_untouched(old)):
                continue
            if not (against := [each for each in new if _clash(old.parsed, [each])]):
                continue
            if (rest := _remainder(old, stating, document.library)) is None:
                continue
            self._settled = self._settled.union(*(each.parsed.stated for each in against))
            self._shortened.add(rest.text)
            edit = Edit(old.start, old.end, rest)
            edits.append(edit if rest.text else removal(findings, old.start, old.end))
            findings = edits[-1].applied_to(findings)
            removed.insert(0, old.text)
        if edits:
            document.edit(Section.FINDINGS, edits)
        return removed

    def _is_untouched(self, sentence: Sentence) -> bool:
        document = self._document
        if sentence.text in self._shortened and sentence.origin.source is not Source.USER:
            return True
        return is_as_drafted(sentence, document.drafts, document.library)

    def _on_changed(self, change: Change) -> None:
        if Aspect.REPORT in change.aspects:
            stated = (each.parsed.stated for each in self._document.sentences())
            self._settled, self._shortened = frozenset().union(*stated), set()


def _is_finished(sentence: Sentence, text: str, cursor: int) -> bool:
    if sentence.start <= cursor < sentence.end:
        return False
    if cursor == sentence.end and sentence.text[-2:-1].isdigit():
        return False  # "1." may go on as "1.5 cm".
    return bool(_CLOSED.search(sentence.text)) or text.startswith("\n", sentence.end)


def _clash(normal: ParsedSentence, stating: Sequence[Sentence]) -> bool:
    """Return whether the checks would say that these sentences contradict a normal one."""
    others = [
        CheckedSentence(Place(Section.FINDINGS, each.start, each.end), each.text, each.parsed)
        for each in stating
    ]
    own = CheckedSentence(Place(Section.FINDINGS, -1, -1), "", normal)
    return any(problem.start == -1 for problem in contradictions([*others, own]))


def _remainder(
    old: Sentence, stating: Sequence[Sentence], library: TemplateLibrary
) -> SourcedText | None:
    """Return what a normal sentence still says beside the findings, or None if nothing words it."""
    parts = {each: _alone(each, old.parsed) for each in old.parsed.statements}
    kept = frozenset(each for each, part in parts.items() if not _clash(part, stating))
    wanted = set(kept)
    for statement in parts.keys() - kept:
        wanted |= _weaker(statement, parts[statement], library)
    fitting = [each for each in library.in_use if _is_usable(each, library, wanted)]
    fitting.sort(key=lambda each: -len(library.parse(each).meaning))
    chosen = []
    for template in fitting:
        parsed = library.parse(template)
        if parsed.meaning <= wanted and not _clash(parsed, stating):
            wanted -= parsed.meaning
            origin = Origin(Source.TEMPLATE, template.id)
            chosen.append(SourcedText.from_pieces([(template.wording, origin)]))
    if not any(each.status == Assertion.ABSENT for each in wanted & kept):
        return SourcedText.joined(chosen, library.language)
    text = _shortened(old.text, kept, library.language)
    return SourcedText.from_pieces([(text, old.origin)]) if text else None


def _alone(statement: Statement, parsed: ParsedSentence) -> ParsedSentence:
    """Return a sentence's parse with only one of its statements, as far as the checks read it."""
    mentions = tuple(each for each in parsed.mentions if each.concepts == statement.concepts)
    return replace(parsed, statements=(statement,), mentions=mentions)


def _weaker(overruled: Statement, part: ParsedSentence, library: TemplateLibrary) -> set[Statement]:
    """Return the statements that may stand in for one that called a whole part normal.

    That is "otherwise clear" if a template says so, or else a denial of each finding by name.
    """
    otherwise = Statement(overruled.status, overruled.concepts | {"otherwise"})
    if any(library.parse(each).meaning == {otherwise} for each in library.in_use):
        return {otherwise}
    implied = (each for each in part.mentions if each.implied and not each.partial)
    return {Statement(Assertion.ABSENT, frozenset({each.finding})) for each in implied}


def _is_usable(template: Template, library: TemplateLibrary, wanted: set[Statement]) -> bool:
    parsed = library.parse(template)
    is_plain = parsed.is_normal and parsed.is_understood and "[" not in template.wording
    return is_plain and not template.manual and parsed.meaning <= wanted


def _shortened(text: str, meaning: frozenset[Statement], language: Language) -> str:
    """Cut items out of a list of denials until it has this meaning. Return "" if none will do."""
    while (present := language.parse(text).meaning) != meaning:
        cuts = (
            cut
            for cut in _without_one_item(text)
            if meaning <= language.parse(cut).meaning < present
        )
        if not (text := min(cuts, key=len, default="")):
            return ""
    return language.normalise(text)


def _without_one_item(text: str) -> Iterator[str]:
    """Yield the text without one of its separators and some of the words next to that."""
    separators = list(_SEPARATOR.finditer(text))
    edges = [each.start() for each in _WORD_EDGE.finditer(text)]
    for index, separator in enumerate(separators):
        start, end = separator.span()
        if index == 0 or separators[index - 1][0] == "，":  # The list begins in this clause.
            first = separators[index - 1].end() if index else 0
            yield from (text[:edge] + text[end:] for edge in edges if first < edge < start)
        if index + 1 < len(separators):
            yield text[:start] + text[separators[index + 1].start() :]
        else:
            head = _LAST_COMMA.sub(separator[0].replace(", or", " or"), text[:start])
            yield from (head + text[edge:] for edge in edges if edge > end)
